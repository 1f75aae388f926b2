/*
 * promote.c
 *	  Copying a version, and what it refers to, to another subject or context.
 *
 * Each copy goes through the gate as any registration does.  A rehearsal does the very
 * same in a subtransaction and rolls it back, so it cannot disagree with the real thing.
 */
#include "postgres.h"

#include "nodes/pg_list.h"
#include "utils/memutils.h"

#include "backend/attempt.h"
#include "backend/call.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "backend/result.h"
#include "catalog/arguments.h"
#include "catalog/owners.h"
#include "catalog/source.h"
#include "registry/registry.h"

PG_FUNCTION_INFO_V1(schemareg_promote);

typedef struct Copy
{
	const Version *original;
	Subject subject;
	int version;
	int id;
	bool created;
} Copy;

typedef struct Promotion
{
	const Version *version;
	Subject target;
	bool has_reason;
	bool rehearses;
	Map reached; /* by key: each version that is referred to, directly or not */
	Map copies;	 /* by the original's key */
	List *done;	 /* of Copy, references first */
} Promotion;

static int
by_key(const ListCell *a, const ListCell *b)
{
	int64 first = ((const Version *) lfirst(a))->key;
	int64 second = ((const Version *) lfirst(b))->key;

	return (first > second) - (first < second);
}

static bool
is_at_target(const Promotion *promotion, const Version *version)
{
	return strcmp(version->context, promotion->target.context) == 0;
}

static void
reach_targets(Promotion *promotion, Version *version, List **reached)
{
	Versions *targets = palloc(sizeof(Versions));

	host_check();
	*targets = store_targets(version);
	version->targets = targets;
	for (int i = 0; i < targets->count; i++)
	{
		Version *target = targets->items[i];
		Version *known = map_get(&promotion->reached, &target->key, sizeof(int64));

		if (known != NULL)
		{
			pfree(unconstify(char *, target->content.text));
			targets->items[i] = known;
		}
		else if (!is_at_target(promotion, target))
		{
			map_put(&promotion->reached, &target->key, sizeof(int64), target);
			*reached = lappend(*reached, target);
			reach_targets(promotion, target, reached);
		}
	}
}

static const Copy *copy_reference(Promotion *promotion, const Version *version);

static const Jv *
references_at_target(Promotion *promotion, const Version *version)
{
	Jv *references =
		version->content.references != NULL ? jv_copy(version->content.references) : NULL;

	for (int i = 0; references != NULL && i < references->count; i++)
	{
		const Version *target = version->targets->items[i];

		if (is_at_target(promotion, target) && is_at_target(promotion, version))
			continue;

		const Copy *copy =
			is_at_target(promotion, target) ? NULL : copy_reference(promotion, target);

		jv_set(references->items[i], "subject",
			   jv_string((copy != NULL ? copy->subject : subject_parse(target->subject)).name));
		jv_set(references->items[i], "version",
			   jv_integer(copy != NULL ? copy->version : target->version));
	}
	return references;
}

/* A shared type that the context holds under another name is not brought again. */
static Match
find_elsewhere(const Submission *submission)
{
	const char *context = submission->subject.context;

	if (store_has_subject(submission->subject.qualified, STATE_LIVE))
		return (Match){0};

	int id = store_id_of_content(context, &submission->content);

	return (Match){id < 0 ? NULL : store_version_with_id(context, id, NULL, STATE_LIVE)};
}

/* A reference that is there already needs no right to its subject. */
static Match
find_or_register(const Submission *submission, bool is_reference)
{
	Match match = {0};

	if (is_reference)
		match = registry_lookup(submission, STATE_LIVE);
	if (match.version != NULL && strcmp(match.version->context, submission->subject.context) != 0)
		match.version = NULL;
	if (is_reference && match.version == NULL)
		match = find_elsewhere(submission);
	return match.version != NULL ? match : registry_register(submission);
}

static const Copy *
copy_version(Promotion *promotion, const Version *version, Subject subject, bool is_reference)
{
	Submission submission = {subject, version->content};

	submission.content.references = references_at_target(promotion, version);

	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "schemareg promotion", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	Source source = source_of(version);

	/* The stamp is the number that it had in the other subject. */
	if (metadata_property(version->content.metadata, VERSION_PROPERTY) != NULL)
		submission.content.metadata =
			metadata_with_property(version->content.metadata, VERSION_PROPERTY, NULL);
	submission.file = &source;
	operation_begin();
	if (!promotion->has_reason)
		operation_set_reason(
			psprintf("promoted from version %d of \"%s\"", version->version, version->subject));

	Match match = find_or_register(&submission, is_reference);

	operation_end();
	MemoryContextSwitchTo(caller);

	Copy *copy = palloc(sizeof(Copy));

	*copy = (Copy){version, subject_parse(pstrdup(match.version->subject)), match.version->version,
				   match.version->id, match.created};
	MemoryContextDelete(scratch);
	promotion->done = lappend(promotion->done, copy);
	return copy;
}

static const Copy *
copy_reference(Promotion *promotion, const Version *version)
{
	const Copy *copy = map_get(&promotion->copies, &version->key, sizeof(int64));

	host_check();
	if (copy == NULL)
	{
		copy = copy_version(
			promotion, version,
			subject_of(promotion->target.context, subject_parse(version->subject).name), true);
		map_put(&promotion->copies, &version->key, sizeof(int64), copy);
	}
	return copy;
}

/* In the order of their registration, so that two versions of one subject keep theirs. */
static void
promote(void *state)
{
	Promotion *promotion = state;
	List *reached = NIL;
	ListCell *cell;

	reach_targets(promotion, unconstify(Version *, promotion->version), &reached);
	list_sort(reached, by_key);
	foreach (cell, reached)
		copy_reference(promotion, lfirst(cell));
	copy_version(promotion, promotion->version, promotion->target, false);
}

static Subject
target_of(Subject source, const char *text)
{
	Subject target = subject_parse(text);

	if (text[0] != '\0' && target.name[0] == '\0')
		target = subject_of(target.context, source.name);
	subject_check(target);
	target = config_follow_alias(target);
	if (strcmp(target.qualified, source.qualified) == 0)
		refuse_worded(
			REFUSE_INVALID_ARGUMENT,
			(Wording){.message = psprintf("\"%s\" cannot be promoted to itself", source.qualified),
					  .hint = "Name another subject, or a context as in :.prod:."});
	return target;
}

Datum
schemareg_promote(PG_FUNCTION_ARGS)
{
	ResultSet *result = result_of_call(fcinfo);
	ListCell *cell;

	operation_begin();
	operation_set_reason(optional_text(fcinfo, 3));

	Subject subject = required_subject(fcinfo, 0);
	Promotion promotion = {.target = target_of(subject, required_text(fcinfo, 1, "target")),
						   .has_reason = operation_reason() != NULL,
						   .rehearses = DatumGetBool(required_datum(fcinfo, 4, "dry_run"))};

	require_subject_writer(promotion.target, "promote to");
	operation_lock();
	promotion.version = store_require_version(subject.qualified,
											  required_version(fcinfo, 2, "version"), STATE_LIVE);

	if (promotion.rehearses)
		rehearse(promote, &promotion);
	else
		promote(&promotion);
	foreach (cell, promotion.done)
	{
		const Copy *copy = lfirst(cell);
		Arg id = arg_int(copy->id);

		/* The id that a rehearsal drew will never be issued. */
		id.is_null = promotion.rehearses && copy->created;
		RESULT_ROW(result, arg_text(copy->original->subject), arg_int(copy->original->version),
				   arg_text(copy->subject.qualified), arg_int(copy->version), id,
				   arg_text(copy->created ? "created" : "unchanged"));
	}
	operation_end();
	return (Datum) 0;
}
