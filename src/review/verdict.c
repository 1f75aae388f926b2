/*
 * verdict.c
 *	  Judging a proposal by its level, and wording the refusal.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "utils/memutils.h"
#include "utils/varlena.h"

#include "backend/refusal.h"
#include "review/proposal.h"

#define RESERVED_PROPERTY "confluent:reserved"
#define MAX_QUOTED_SCHEMA 10240 /* characters, as in Confluent's messages */
#define MAX_DETAIL_FINDINGS 10

static bool
in_same_group(const Proposal *proposal, const Version *version)
{
	if (proposal->group == NULL)
		return true;

	const char *ours = metadata_property(proposal->content.metadata, proposal->group);
	const char *theirs = metadata_property(version->content.metadata, proposal->group);

	return ours == NULL || theirs == NULL ? ours == theirs : strcmp(ours, theirs) == 0;
}

Version *
proposal_candidate(const Proposal *proposal, const Version *previous)
{
	const char *subject = proposal->subject.qualified;

	if (proposal->against != 0)
	{
		Version *named =
			previous == NULL ? store_version(subject, proposal->against, STATE_LIVE) : NULL;

		return named != NULL && in_same_group(proposal, named) ? named : NULL;
	}

	for (int below = previous == NULL ? 0 : previous->version;;)
	{
		Version *version = below == 0 && proposal->knows_latest
							   ? proposal->latest
							   : store_version_before(subject, below, STATE_LIVE);

		if (version == NULL || in_same_group(proposal, version))
			return version;
		below = version->version;
	}
}

static void
add_message(Verdict *verdict, const char *message)
{
	jv_append(verdict->messages, jv_string(message));
}

/* Mark the findings from "first" on as being about the version.  True if there are any. */
static bool
claim_findings(Verdict *verdict, int first, const Version *version)
{
	for (int i = first; i < verdict->findings.count; i++)
	{
		Finding *finding = &verdict->findings.items[i];

		finding->version = version->version;
		if (finding->verbose != NULL)
			add_message(verdict, finding->verbose);
	}
	return verdict->findings.count > first;
}

static bool
compare_one_way(const Proposal *proposal, const Version *version, const Schema *stored,
				bool backward, Verdict *verdict)
{
	const char *policy = jv_get_text(proposal->config->settings, "compatibilityPolicy");
	CompareOptions options = {backward, policy != NULL && strcmp(policy, "LENIENT") == 0};
	const Schema *proposed = proposal->parsed.schema;
	int first = verdict->findings.count;

	proposed->format->compare(backward ? proposed : stored, backward ? stored : proposed, options,
							  &verdict->findings);
	return claim_findings(verdict, first, version);
}

static void
report_other_format(const Proposal *proposal, const Version *version, Verdict *verdict)
{
	Finding *finding = findings_add(
		&verdict->findings, SEVERITY_ERROR, "schema_type_changed", "",
		psprintf(
			"The schema is %s and version %d is %s, so neither side can read the other's messages.",
			proposal->content.format->name, version->version, version->content.format->name),
		"Register it under a new subject.");

	finding->verbose = "Incompatible because of different schema type";
	claim_findings(verdict, verdict->findings.count - 1, version);
}

static void
quote_version(const Version *version, Verdict *verdict)
{
	const char *text = version->content.text;
	int length = (int) strlen(text);
	int kept = pg_mbcharcliplen(text, length, MAX_QUOTED_SCHEMA);

	add_message(verdict, psprintf("{oldSchemaVersion: %d}", version->version));
	add_message(verdict, psprintf("{oldSchema: '%.*s%s'}", kept, text, kept < length ? "..." : ""));
}

static void
compare_version(const Proposal *proposal, const Version *version, const Level *level,
				bool in_passing, Verdict *verdict)
{
	int first = verdict->findings.count;

	if (!level->backward && !level->forward)
		return;
	if (verdict->messages == NULL)
		verdict->messages = jv_array();

	if (version->content.format != proposal->content.format)
		report_other_format(proposal, version, verdict);
	else
	{
		const Schema *stored =
			in_passing ? parse_version_in_passing(version) : parse_version(version);
		bool forward_fails =
			level->forward && compare_one_way(proposal, version, stored, false, verdict);
		bool backward_fails =
			level->backward && compare_one_way(proposal, version, stored, true, verdict);

		if (level->backward ? backward_fails : forward_fails)
			quote_version(version, verdict);
	}

	if (verdict->findings.count > first)
	{
		verdict->compatible = false;
		verdict->broken = level;
		verdict->broken_version = version->version;
	}
}

void
proposal_compare(const Proposal *proposal, const Version *version, const Level *level,
				 Verdict *verdict)
{
	compare_version(proposal, version, level, true, verdict);
}

static void
compare_with_history(const Proposal *proposal, Verdict *verdict)
{
	const Level *level = proposal->level;
	MemoryContext outer = CurrentMemoryContext;
	Version previous = {0};

	/* A version that passes leaves nothing behind, so a long history takes no more memory. */
	for (bool more = level->backward || level->forward; more;)
	{
		MemoryContext scratch =
			AllocSetContextCreate(outer, "schemareg comparison", ALLOCSET_DEFAULT_SIZES);
		Verdict one = {.compatible = true};

		MemoryContextSwitchTo(scratch);
		const Version *version =
			proposal_candidate(proposal, previous.version > 0 ? &previous : NULL);

		if (version != NULL)
		{
			compare_version(proposal, version, level, previous.version > 0, &one);
			previous.version = version->version;
		}
		MemoryContextSwitchTo(outer);

		if (!one.compatible)
		{
			*verdict = one;
			return;
		}
		more = version != NULL && level->transitive;
		MemoryContextDelete(scratch);
	}
}

static Jv *
reserved_names(const Jv *metadata)
{
	const char *property = metadata_property(metadata, RESERVED_PROPERTY);
	Jv *names = jv_object();
	List *items = NIL;
	ListCell *item;

	if (property != NULL && SplitGUCList(pstrdup(property), ',', &items))
		foreach (item, items)
			jv_set(names, lfirst(item), jv_null());
	return names;
}

static void
report_reserved(Verdict *verdict, const char *name, const char *message, const char *hint)
{
	findings_add(&verdict->findings, SEVERITY_ERROR, "reserved_field", name, message, hint)
		->verbose = message;
	add_message(verdict, message);
	verdict->compatible = false;
}

static void
check_reserved_fields(const Proposal *proposal, Verdict *verdict)
{
	const Jv *reserved = reserved_names(proposal->content.metadata);
	const Version *newest = proposal_candidate(proposal, NULL);
	const Jv *earlier = reserved_names(newest == NULL ? NULL : newest->content.metadata);
	SchemaFields fields = {0};

	for (int i = 0; i < earlier->count; i++)
		if (jv_get(reserved, earlier->members[i].key) == NULL)
			report_reserved(
				verdict, earlier->members[i].key,
				psprintf("The new schema has reserved field %s removed from its metadata.",
						 earlier->members[i].key),
				"Keep the name in the property " RESERVED_PROPERTY ".");

	if (reserved->count > 0)
		proposal->content.format->list_fields(proposal->parsed.schema, &fields);
	for (int i = 0; i < fields.count; i++)
		if (fields.items[i].depth == 0 && jv_get(reserved, fields.items[i].name) != NULL)
			report_reserved(
				verdict, fields.items[i].path,
				psprintf("The new schema has a field that conflicts with the reserved field %s.",
						 fields.items[i].name),
				"Give the field another name.");
}

Verdict
proposal_judge(const Proposal *proposal)
{
	bool validate_fields = member_bool(proposal->config->settings, "validateFields", false);
	Verdict verdict = {.compatible = true, .messages = jv_array()};

	compare_with_history(proposal, &verdict);
	if (validate_fields)
		check_reserved_fields(proposal, &verdict);
	if (!verdict.compatible)
		add_message(&verdict, psprintf("{validateFields: '%s', compatibility: '%s'}",
									   validate_fields ? "true" : "false", proposal->level->name));
	return verdict;
}

/* A sentence on which side deploys first. */
static const char *
level_rollout(const Level *level)
{
	if (level->backward && level->forward)
		return psprintf("Under %s, producers and consumers may deploy in any order.", level->name);
	if (level->backward)
		return psprintf("Under %s, consumers deploy first.", level->name);
	if (level->forward)
		return psprintf("Under %s, producers deploy first.", level->name);
	return "Under NONE, no order of deployment is known to be safe.";
}

static void
add_line(Bytes *text, const char *line)
{
	if (line != NULL && strstr(bytes_text(text), line) == NULL)
		bytes_printf(text, "%s%s", text->length > 0 ? "\n" : "", line);
}

static const char *
rest_wording(const Proposal *proposal, const Verdict *verdict)
{
	Bytes text = {0};

	bytes_printf(&text,
				 "Schema being registered is incompatible with an earlier schema for subject "
				 "\"%s\", details: [",
				 proposal->subject.qualified);
	for (int i = 0; i < verdict->messages->count; i++)
		bytes_printf(&text, "%s%s", i > 0 ? ", " : "", verdict->messages->items[i]->text);
	bytes_append_char(&text, ']');
	return text.data;
}

void
proposal_refuse(const Proposal *proposal, const Verdict *verdict)
{
	const char *subject = proposal->subject.qualified;
	const char *first_rule = NULL;
	Bytes detail = {0};
	Bytes hint = {0};
	int errors = 0;

	Assert(!verdict->compatible);
	for (int i = 0; i < verdict->findings.count; i++)
	{
		const Finding *finding = &verdict->findings.items[i];

		if (finding->severity != SEVERITY_ERROR || ++errors > MAX_DETAIL_FINDINGS)
			continue;
		first_rule = first_rule != NULL ? first_rule : finding->rule;
		add_line(&detail, finding->message);
		add_line(&hint, finding->hint);
	}
	if (errors > MAX_DETAIL_FINDINGS)
		add_line(&detail, psprintf("There are %d more, which review() lists.",
								   errors - MAX_DETAIL_FINDINGS));
	if (verdict->broken != NULL)
		add_line(&hint, level_rollout(verdict->broken));

	refuse_worded(verdict->broken != NULL ? REFUSE_INCOMPATIBLE : REFUSE_POLICY,
				  (Wording){verdict->broken != NULL
								? psprintf("schema is not %s compatible with version %d of \"%s\"",
										   verdict->broken->name, verdict->broken_version, subject)
								: psprintf("schema breaks rule %s of \"%s\"", first_rule, subject),
							detail.data, hint.data,
							psprintf("%s%s%s", rest_wording(proposal, verdict),
									 hint.length > 0 ? "\n" : "", bytes_text(&hint))});
}
