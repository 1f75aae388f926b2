/*
 * register.c
 *	  The gate: from a submission to a version, in the order that Confluent takes.
 */
#include "postgres.h"

#include "backend/changes.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "catalog/mode.h"
#include "catalog/owners.h"
#include "catalog/source.h"
#include "governance/governance.h"
#include "registry/derived.h"
#include "registry/registry.h"

/* A registration that is past its shortcut. */
typedef struct Registration
{
	const Submission *submission;
	Proposal proposal;
	int next_version;
	int id;			/* -1 until one is asked for, reused or drawn */
	Match existing; /* a version that turns out to hold it already */
} Registration;

static bool
normalizes(const Submission *submission, const Config *config)
{
	return !submission->as_written &&
		   (submission->normalize || member_bool(config->settings, "normalize", false));
}

static Proposal
propose(const Submission *submission, const Config *config, Content content, bool strict)
{
	Proposal proposal =
		proposal_make(submission->subject, config, content, normalizes(submission, config), strict);

	if (submission->file != NULL)
		proposal.source = *submission->file;
	return proposal;
}

static bool
edits_tags(const Submission *submission)
{
	return submission->tags_to_add.count > 0 || submission->tags_to_remove.count > 0;
}

/* Whether the text that was sent is the one to look for, as it is. */
static bool
has_shortcut(const Submission *submission, const Config *config)
{
	static const char *const layers[] = {"defaultMetadata", "overrideMetadata", "defaultRuleSet",
										 "overrideRuleSet"};

	/* An import takes no layers, and must be safe to repeat. */
	for (size_t i = 0; i < lengthof(layers) && !submission->has_id; i++)
		if (jv_get(config->settings, layers[i]) != NULL)
			return false;
	return !submission->as_written && !edits_tags(submission) && !submission->propagate_tags &&
		   !text_is_blank(submission->content.text);
}

/* A live version that already is what the caller asks for. */
static Match
find_registered(const Submission *submission, const Config *config)
{
	if (!has_shortcut(submission, config) || (submission->version > 0 && !submission->has_id))
		return (Match){0};

	Proposal proposal = propose(submission, config, submission->content, false);
	Match match = submission->version == 0
					  ? proposal_find(&proposal, STATE_LIVE)
					  : proposal_match(&proposal, store_version(submission->subject.qualified,
																submission->version, STATE_LIVE));

	if (match.version != NULL && submission->has_id && match.version->id != submission->id)
		return (Match){0};
	return match;
}

/* Take what is absent from the latest version, then put the config's layers around it. */
static Content
inherit(Content content, const Version *latest, const Config *config)
{
	const Jv *settings = config->settings;

	if (latest != NULL && content.metadata == NULL)
		content.metadata = latest->content.metadata;
	if (latest != NULL && content.rule_set == NULL)
		content.rule_set = latest->content.rule_set;

	content.metadata =
		metadata_merge(metadata_merge(jv_get(settings, "defaultMetadata"), content.metadata),
					   jv_get(settings, "overrideMetadata"));
	content.rule_set =
		rule_set_merge(rule_set_merge(jv_get(settings, "defaultRuleSet"), content.rule_set),
					   jv_get(settings, "overrideRuleSet"));
	content.rule_set = rule_set_name_keks(content.rule_set);
	return content;
}

static const char *
text_with_tags(const char *context, const Content *content, const TaggedEntities *add,
			   const TaggedEntities *remove)
{
	const Schema *schema = parse_content(context, content, (ParseOptions){0}).schema;

	return content->format->edit_tags(schema, add, remove);
}

/* Fill in a new version's text from its tags and from the latest version. */
static Content
complete_text(const Submission *submission, const Version *latest)
{
	const char *context = submission->subject.context;
	Content content = submission->content;

	if (text_is_blank(content.text))
	{
		if (latest == NULL)
			return content;
		content.format = latest->content.format;
		content.text = latest->content.text;
		content.references = latest->content.references;
	}
	else if (submission->propagate_tags && latest != NULL &&
			 latest->content.format == content.format)
	{
		TaggedEntities tagged = {0};

		content.format->list_tags(parse_version(latest), &tagged);
		content.text = text_with_tags(context, &content, &tagged, &(TaggedEntities){0});
	}

	if (edits_tags(submission))
		content.text = text_with_tags(context, &content, &submission->tags_to_add,
									  &submission->tags_to_remove);
	return content;
}

static bool
names_version(const Submission *submission)
{
	return submission->version != 0 || edits_tags(submission) || submission->as_written;
}

static Content
complete(const Submission *submission, const Config *config, const Version *latest,
		 int next_version)
{
	if (submission->has_id)
		return complete_text(submission, NULL);

	Content content = inherit(complete_text(submission, latest), latest, config);

	if (names_version(submission) || metadata_property(content.metadata, VERSION_PROPERTY) != NULL)
		content.metadata = metadata_with_property(content.metadata, VERSION_PROPERTY,
												  psprintf("%d", next_version));
	return content;
}

static Registration
registration_begin(const Submission *submission, const Config *config)
{
	const char *subject = submission->subject.qualified;
	Version *latest = store_version_before(subject, 0, STATE_DELETED);
	Registration registration = {
		submission, .next_version = version_after(subject, latest == NULL ? 0 : latest->version)};

	if (latest != NULL && latest->state != STATE_LIVE)
		latest = store_version(subject, LATEST_VERSION, STATE_LIVE);
	registration.proposal =
		propose(submission, config, complete(submission, config, latest, registration.next_version),
				!submission->has_id);
	if (latest != NULL && text_is_blank(submission->content.text) && !edits_tags(submission))
		registration.proposal.source.text = source_of(latest).text;
	registration.proposal.knows_latest = true;
	registration.proposal.latest = latest;
	registration.id = submission->has_id ? submission->id
										 : store_id_of_content(submission->subject.context,
															   &registration.proposal.content);

	if (!names_version(submission))
	{
		Match match = proposal_find(&registration.proposal, STATE_LIVE);

		if (match.version != NULL && (registration.id < 0 || registration.id == match.version->id ||
									  (match.exact && !submission->has_id)))
			registration.existing = match;
	}
	return registration;
}

static int
choose_version(const Registration *registration)
{
	const Submission *submission = registration->submission;

	if (submission->version <= 0)
		return registration->next_version;
	if (!submission->has_id && submission->version != registration->next_version)
		refuse(REFUSE_WRONG_VERSION, psprintf("%d", submission->version),
			   psprintf("%d", registration->next_version));

	const Version *occupant =
		store_version(submission->subject.qualified, submission->version, STATE_DELETED);

	if (occupant != NULL)
		refuse(REFUSE_IMPORT_CLASH,
			   psprintf(
				   "version %d of \"%s\" already %s id %d", occupant->version, occupant->subject,
				   occupant->state == STATE_LIVE ? "has" : "is soft-deleted, with", occupant->id));
	return submission->version;
}

/* Registering a soft-deleted schema again moves it to a new number. */
static void
purge_superseded(const Proposal *proposal, const Version *added)
{
	Versions alike = store_with_identity(added->subject, proposal->identity, STATE_DELETED);

	for (int i = 0; i < alike.count; i++)
	{
		const Version *old = alike.items[i];

		if (old->state == STATE_DELETED && old->id == added->id && old->version < added->version &&
			!governance_keeps_deleted(proposal->subject) &&
			store_referrer(old, STATE_DELETED, NULL) == NULL)
			store_set_state(old, STATE_PURGED);
	}
}

static Match
registration_store(const Registration *registration, const char *warnings)
{
	const Proposal *proposal = &registration->proposal;
	const char *context = proposal->subject.context;
	bool imported = registration->submission->has_id;
	int version = choose_version(registration);

	Assert(registration->existing.version == NULL);

	int id = registration->id < 0 ? store_draw_id() : registration->id;

	if (imported)
		store_claim_id(context, id, &proposal->content, proposal->parsed.targets);
	else if (registration->id < 0)
		store_add_schema(context, id, &proposal->content, proposal->parsed.targets);

	Version *added = derived_add_version(
		proposal->subject, version, id, &proposal->content, proposal->parsed.schema,
		(Arrival){proposal->source, imported, .warnings = warnings});

	if (registration->id >= 0)
	{
		changes_announce(true);
		purge_superseded(proposal, added);
	}
	return (Match){added, .exact = true, .created = true};
}

static Verdict
judge(const Proposal *proposal, Occasion occasion)
{
	Verdict verdict = proposal_judge(proposal);

	governance_judge(proposal, occasion, &verdict);
	return verdict;
}

/*
 * Nearly every call is a producer that starts up and sends a schema that is
 * already there, so the work is done twice over: first without the lock, which is
 * enough to find such a schema, and then under it, where alone a version is judged
 * and stored.  The id is drawn last, so that a refusal uses none up.
 */
Match
registry_register(const Submission *submission)
{
	Subject subject = submission->subject;

	subject_check(subject);
	require_subject_writer(subject, "register in");

	/* A known schema is answered without the lock, so in any mode and on a standby too. */
	uint64 changes_before = changes_seen().any;
	const Config *config = config_in_effect(subject);
	Match match = find_registered(submission, config);

	if (match.version == NULL && submission->version == 0 && !has_shortcut(submission, config))
		match = registration_begin(submission, config).existing;
	if (match.version != NULL)
		return match;

	/*
	 * Look again if another writer came first, whose signal is taken in with the
	 * lock, or if a temporary level may have lapsed during the wait.
	 */
	operation_lock();
	if (changes_seen().any != changes_before || operation_valid_until() != DT_NOEND)
	{
		config = config_in_effect(subject);
		match = find_registered(submission, config);
		if (match.version != NULL)
			return match;
	}
	mode_require_registration(subject, submission->has_id);

	Registration registration = registration_begin(submission, config);

	if (registration.existing.version != NULL)
		return registration.existing;
	if (submission->has_id)
	{
		governance_check_import(subject);
		return registration_store(&registration, NULL);
	}

	Verdict verdict = judge(&registration.proposal, OCCASION_REGISTER);

	if (!verdict.compatible)
		proposal_refuse(&registration.proposal, &verdict);
	return registration_store(&registration, verdict.warnings);
}

static Preview
preview(const Submission *submission, Occasion occasion)
{
	subject_check(submission->subject);

	const Config *config = config_in_effect(submission->subject);
	Match match = find_registered(submission, config);

	if (match.version == NULL)
	{
		Registration registration = registration_begin(submission, config);

		if (registration.existing.version == NULL)
			return (Preview){judge(&registration.proposal, occasion), registration.proposal,
							 .next_version = registration.next_version, .id = registration.id};
		match = registration.existing;
	}
	return (Preview){
		{.compatible = true, .messages = jv_array()}, {submission->subject, config}, match.version};
}

static void
note_already_registered(Preview *result)
{
	int version = result->existing->version;

	findings_add(
		&result->verdict.findings, SEVERITY_INFO, "already_registered", "",
		psprintf("The schema is already version %d, so registering it changes nothing.", version),
		NULL)
		->version = version;
}

Verdict
registry_review(const Submission *submission, bool with_warnings)
{
	Preview result = preview(submission, with_warnings ? OCCASION_REVIEW : OCCASION_VERDICT);

	if (result.existing != NULL)
		note_already_registered(&result);
	return result.verdict;
}

/* Most files of a set are unchanged.  That is worth a finding only if a later version hides it. */
Preview
registry_preview(const Submission *submission)
{
	Preview result = preview(submission, OCCASION_REVIEW);

	if (result.existing == NULL)
		return result;
	result.proposal.latest =
		store_version(submission->subject.qualified, LATEST_VERSION, STATE_LIVE);
	result.updates_source = !sources_read_alike(source_of(result.existing), *submission->file);
	if (result.proposal.latest->version != result.existing->version)
		note_already_registered(&result);
	return result;
}

bool
registry_update_source(const Version *version, Source source)
{
	Subject subject = subject_parse(version->subject);

	if (sources_read_alike(source_of(version), source))
		return false;
	require_subject_writer(subject, "register in");
	operation_lock();
	mode_require_registration(subject, false);
	source_replace(version, source);
	derived_after_new_source(version);
	return true;
}

Verdict
registry_check(const Submission *submission, int against)
{
	const char *subject = submission->subject.qualified;

	if (against == LATEST_VERSION && governance_checks_as_registration(submission->subject))
		return registry_review(submission, false);
	if (against > 0 && store_version(subject, against, STATE_LIVE) == NULL)
		refuse(REFUSE_VERSION_NOT_FOUND, psprintf("%d", against), subject);

	Proposal proposal =
		propose(submission, config_in_effect(submission->subject), submission->content, true);

	proposal.against = against;
	return judge(&proposal, OCCASION_CHECK);
}

static Match
lookup_in(Submission submission, Subject subject, VersionState up_to)
{
	const Config *config = config_in_effect(subject);

	submission.subject = subject;

	Proposal proposal = propose(&submission, config, submission.content, false);
	Match match = proposal_find(&proposal, up_to);

	if (match.version != NULL)
		return match;

	const Version *latest = store_version(subject.qualified, LATEST_VERSION, STATE_LIVE);

	if (latest == NULL)
		return match;

	/* It may have been stored with what it inherited, though never with today's stamp. */
	proposal.content = inherit(proposal.content, latest, config);
	if (metadata_property(submission.content.metadata, VERSION_PROPERTY) == NULL &&
		metadata_property(proposal.content.metadata, VERSION_PROPERTY) != NULL)
		proposal.content.metadata =
			metadata_with_property(proposal.content.metadata, VERSION_PROPERTY, NULL);
	return proposal_find(&proposal, up_to);
}

Match
registry_lookup(const Submission *submission, VersionState up_to)
{
	if (text_is_blank(submission->content.text))
		return (Match){0};

	Match match = lookup_in(*submission, submission->subject, up_to);
	const char **contexts = NULL;
	int count = 0;

	if (match.version == NULL && strcmp(submission->subject.context, DEFAULT_CONTEXT) == 0)
		count = store_contexts(&contexts);
	for (int i = 0; match.version == NULL && i < count; i++)
	{
		Subject namesake = subject_of(contexts[i], submission->subject.name);

		if (store_has_subject(namesake.qualified, up_to))
			match = lookup_in(*submission, namesake, up_to);
	}
	return match;
}
