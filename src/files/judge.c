/*
 * judge.c
 *	  Putting a set of files through the gate: first in thought, and then for real.
 *
 * A review must work for a reader and on a standby, so it cannot register and roll
 * back.  Instead each file that would become a version leaves a planned one behind,
 * which the references of later files resolve to as if it were stored.  Registering
 * takes nothing from that plan but the order: each file meets the gate again, under
 * the lock, with references to what was really stored.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "backend/operation.h"
#include "catalog/mode.h"
#include "catalog/owners.h"
#include "catalog/source.h"
#include "files/places.h"
#include "registry/registry.h"
#include "review/counterexamples.h"
#include "review/diff.h"

typedef struct Step
{
	SchemaFiles *set;
	SchemaFile *file;
	Outcome *outcome;
} Step;

/* NULL if it needs no reference, or leads to a file that does not parse. */
static Version *
link_target(const Link *link)
{
	return link->file != NULL ? link->file->outcomes[0].version : link->stored;
}

static bool
is_blocked(const SchemaFile *file)
{
	for (int i = 0; i < file->nlinks; i++)
		if (file->links[i].file != NULL && link_target(&file->links[i]) == NULL)
			return true;
	return false;
}

/* The order is part of what an id stands for, so a subject that was registered by hand keeps its
 * own. */
static const Jv *
in_former_order(const Jv *references, Subject subject)
{
	const Version *latest = store_version(subject.qualified, LATEST_VERSION, STATE_LIVE);
	const Jv *former = latest != NULL ? latest->content.references : NULL;
	Jv *ordered = jv_array();
	Map by_name = {0};

	for (int i = 0; i < references->count; i++)
		map_put_text(&by_name, jv_get_text(references->items[i], "name"), references->items[i]);
	for (int i = 0; former != NULL && i < former->count; i++)
	{
		const char *name = jv_get_text(former->items[i], "name");

		if (map_get_text(&by_name, name) != NULL)
			jv_append(ordered, map_get_text(&by_name, name));
		map_put_text(&by_name, name, NULL);
	}
	return ordered->count == references->count ? ordered : references;
}

/* Several Avro names may be those of one file, which one reference covers. */
static const Jv *
references_of(const SchemaFile *file, Subject own)
{
	const char *context = own.context;
	Jv *references = jv_array();
	Map listed = {0};

	for (int i = 0; i < file->nlinks; i++)
	{
		const Link *link = &file->links[i];

		if (link->name == NULL || map_get_text(&listed, link->name) != NULL)
			continue;

		const Version *target = link_target(link);
		Subject subject = subject_parse(target->subject);
		Jv *reference = jv_object();

		map_put_text(&listed, link->name, link);
		jv_set(reference, "name", jv_string(link->name));
		jv_set(reference, "subject",
			   jv_string(strcmp(subject.context, context) == 0
							 ? subject.name
							 : psprintf(":%s:%s", subject.context, subject.name)));
		jv_set(reference, "version", jv_integer(target->version));
		jv_append(references, reference);
	}
	if (references->count > 1)
		return in_former_order(references, own);
	return references->count > 0 ? references : NULL;
}

/* A name that is too long for an index cannot be found by a later set, and is no other loss. */
static Source *
source_of_file(const SchemaFile *file)
{
	Source *source = palloc(sizeof(Source));

	*source =
		(Source){file->text, file->import_path,
				 file->name != NULL && strlen(file->name) <= MAX_PATH_BYTES ? file->name : NULL};
	return source;
}

static Submission
submission_of(const SchemaFile *file, Subject subject, const Map *planned)
{
	return (Submission){
		.subject = subject,
		.content = {file->format->format, file->schema_text, references_of(file, subject),
					.planned = planned},
		.file = source_of_file(file),
	};
}

/*
 * A schema's references share one space of names with those of all that it imports, so
 * "common.json" cannot be one file here and another there.  The second would silently
 * be read as the first.
 */
static const Link *
find_name_clash(const SchemaFile *file, Map *by_name, const Link **earlier)
{
	host_check();
	for (int i = 0; i < file->nlinks; i++)
	{
		const Link *link = &file->links[i];
		const Link *clash = NULL;

		if (link->name == NULL)
			continue;
		*earlier = map_get_text(by_name, link->name);
		if (*earlier != NULL &&
			strcmp(link_target(*earlier)->subject, link_target(link)->subject) != 0)
			return link;
		if (*earlier != NULL)
			continue;
		map_put_text(by_name, link->name, link);
		if (link->file != NULL)
			clash = find_name_clash(link->file, by_name, earlier);
		if (clash != NULL)
			return clash;
	}
	return NULL;
}

static void
check_reference_names(void *state)
{
	const Step *step = state;
	const Link *earlier = NULL;
	const Link *clash = find_name_clash(step->file, &(Map){0}, &earlier);

	if (clash != NULL)
		file_reject(
			step->set, step->file, step->file->start, "reference_name_clash",
			psprintf("Among the imports of this file, \"%s\" stands for both \"%s\" and \"%s\".",
					 clash->name, link_target(earlier)->subject, link_target(clash)->subject),
			"A schema's references share their names. Rename one of the two files, or refer to "
			"it by a longer path.");
}

/* A copy in the set's memory, with all that parsing an importer asks of it. */
static Version *
keep_version(const Step *step, const Version *version)
{
	MemoryContext scratch = MemoryContextSwitchTo(step->set->memory);
	const Jv *references = version->content.references;
	Version *copy = host_alloc(sizeof(Version));
	Versions *targets = host_alloc(sizeof(Versions));

	*copy = (Version){
		.key = version->key,
		.subject = step->outcome->subject.qualified,
		.context = step->outcome->subject.context,
		.version = version->version,
		.id = version->id,
		.content = {version->content.format, pstrdup(version->content.text),
					references != NULL ? jv_copy(references) : NULL},
		.source = source_of_file(step->file),
		.targets = targets,
	};

	MemoryContextSwitchTo(scratch);

	Map by_name = {0};

	for (int i = step->file->nlinks - 1; i >= 0; i--)
		if (step->file->links[i].name != NULL)
			map_put_text(&by_name, step->file->links[i].name, link_target(&step->file->links[i]));

	MemoryContextSwitchTo(step->set->memory);
	for (int i = 0; references != NULL && i < references->count; i++)
		*ARRAY_PUSH(targets->items, targets->count) =
			map_get_text(&by_name, jv_get_text(references->items[i], "name"));
	MemoryContextSwitchTo(scratch);

	/* A stored version that stands for the file may have references that the file does not need. */
	for (int i = 0; i < targets->count; i++)
		if (targets->items[i] == NULL)
			copy->targets = NULL;
	Assert(copy->targets != NULL || copy->key != 0);
	return copy;
}

static Jv *
keep_json(const SchemaFiles *set, const Jv *value)
{
	MemoryContext scratch = MemoryContextSwitchTo(set->memory);
	Jv *copy = jv_copy(value);

	MemoryContextSwitchTo(scratch);
	return copy;
}

static Jv *
changes_from(const Version *latest, const Version *proposed)
{
	List *differences = diff_versions(latest, proposed);
	Jv *changes = jv_array();
	ListCell *cell;

	foreach (cell, differences)
	{
		const Difference *difference = lfirst(cell);
		Jv *change = jv_object();

		set_text_or_null(change, "path", difference->path);
		set_text_or_null(change, "change", difference->change);
		set_text_or_null(change, "before", difference->before);
		set_text_or_null(change, "after", difference->after);
		jv_append(changes, change);
	}
	return changes;
}

typedef struct Detail
{
	Locator *locator;
	const Finding *finding;
	Location location;
	const Jv *example;
} Detail;

static void
find_detail(void *arg)
{
	Detail *detail = arg;

	detail->location = locate_finding(detail->locator, detail->finding);

	const Counterexample *example = counterexample_for(detail->locator->review, detail->finding);

	detail->example = example != NULL ? counterexample_json(example) : NULL;
}

/*
 * A finding about an imported field stays with the importer, since the imported file has
 * its own.  But a consumer is known only to the importer's subject, and is shown on the
 * line that harms it.  A schema that is too much to list keeps its findings, at its start.
 */
static void
report_findings(const Step *step, const Preview *preview)
{
	const Findings *findings = &preview->verdict.findings;
	Review review = review_of_proposal(&preview->proposal);
	Locator locator = {step->set, step->file, &review};
	bool has_detail = true;

	for (int i = 0; i < findings->count; i++)
	{
		const Finding *finding = &findings->items[i];
		Detail detail = {&locator, finding, {{step->file, step->file->start}}};

		/* The order of a rollout is news only beside a warning. */
		if (strcmp(finding->rule, "rollout_order") == 0 &&
			(findings->count == 1 || !preview->verdict.compatible))
			continue;
		has_detail = has_detail && host_try(find_detail, &detail, &(Fault){0});

		Location at = detail.location;
		bool moves = finding->consumer != NULL && at.imported.file != NULL;
		FileFinding *added = file_set_report(step->set, moves ? at.imported : at.own,
											 step->outcome->subject.qualified, finding);

		if (at.imported.file != NULL)
			file_finding_relate(step->set, added, moves ? at.own : at.imported);
		if (detail.example != NULL)
			added->example = keep_json(step->set, detail.example);
	}
}

static FileAction
action_of(const Preview *preview)
{
	if (!preview->verdict.compatible)
		return ACTION_REFUSED;
	if (preview->existing != NULL)
		return preview->updates_source ? ACTION_SOURCE_UPDATED : ACTION_UNCHANGED;
	return preview->proposal.latest != NULL ? ACTION_UPDATED : ACTION_CREATED;
}

/* A file that is refused is planned too, so that its importers are judged against it. */
static void
review_outcome(void *state)
{
	const Step *step = state;
	Outcome *outcome = step->outcome;
	Submission submission = submission_of(step->file, outcome->subject, &step->set->planned);

	submission.content.subjects_in_set = &step->set->subjects;

	Preview preview = registry_preview(&submission);
	const Version *latest = preview.proposal.latest;
	Version proposed = preview.existing != NULL
						   ? *preview.existing
						   : (Version){.version = preview.next_version,
									   .id = preview.id,
									   .content = preview.proposal.content,
									   .targets = &preview.proposal.parsed.targets};

	proposed.source = submission.file;
	report_findings(step, &preview);
	if (step->set->with_changes && latest != NULL)
		outcome->changes = keep_json(step->set, changes_from(latest, &proposed));

	outcome->action = action_of(&preview);
	outcome->version = keep_version(step, &proposed);
}

static void
review_file(SchemaFiles *set, SchemaFile *file)
{
	if (!file->is_broken && is_blocked(file))
		return;
	if (!file->is_broken)
		file_attempt(set, file, check_reference_names, &(Step){set, file});
	for (int i = 0; i < file->noutcomes; i++)
	{
		Outcome *outcome = &file->outcomes[i];

		if (!file->is_broken)
			file_attempt(set, file, review_outcome, &(Step){set, file, outcome});
		if (outcome->version == NULL)
			outcome->action = ACTION_REFUSED;
		else if (outcome->version->key == 0)
			map_put_text(&set->planned, outcome->subject.qualified, outcome->version);
	}
}

void
file_set_review(SchemaFiles *set)
{
	ListCell *cell;

	file_set_find_roots(set);
	file_set_link(set);
	foreach (cell, set->files)
	{
		const SchemaFile *file = lfirst(cell);

		for (int i = 0; i < file->noutcomes; i++)
			map_put_text(&set->subjects, file->outcomes[i].subject.qualified, file);
	}
	foreach (cell, set->files)
		review_file(set, lfirst(cell));
}

/* Others' subjects may be in the set, if they stay as they are. */
bool
file_set_require_writable(const SchemaFiles *set)
{
	bool changes = false;
	ListCell *cell;

	Assert(!set->has_error);
	foreach (cell, set->files)
	{
		const SchemaFile *file = lfirst(cell);

		for (int i = 0; i < file->noutcomes; i++)
		{
			if (file->outcomes[i].action == ACTION_UNCHANGED)
				continue;
			require_subject_writer(file->outcomes[i].subject, "register in");
			mode_require_registration(file->outcomes[i].subject, false);
			changes = true;
		}
	}
	return changes;
}

static void
register_outcome(const SchemaFile *file, Outcome *outcome)
{
	Submission submission = submission_of(file, outcome->subject, NULL);
	Match match = {0};

	/* The gate would ask for the right to write even so. */
	if (outcome->action == ACTION_UNCHANGED)
		match.version = registry_preview(&submission).existing;
	if (match.version == NULL)
	{
		match = registry_register(&submission);
		if (match.created)
			outcome->action = outcome->action == ACTION_CREATED ? ACTION_CREATED : ACTION_UPDATED;
		else
			outcome->action = registry_update_source(match.version, *submission.file)
								  ? ACTION_SOURCE_UPDATED
								  : ACTION_UNCHANGED;
	}

	/* From here on, importers need no more of it than these. */
	outcome->version->version = match.version->version;
	outcome->version->id = match.version->id;
}

void
file_set_register(SchemaFiles *set)
{
	ListCell *cell;

	if (!file_set_require_writable(set))
		return;
	operation_lock();

	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "schemareg file", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	foreach (cell, set->files)
	{
		SchemaFile *file = lfirst(cell);

		for (int i = 0; i < file->noutcomes; i++)
		{
			register_outcome(file, &file->outcomes[i]);
			MemoryContextReset(scratch);
		}
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}
