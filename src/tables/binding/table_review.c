/*
 * table_review.c
 *	  A bound table's schemas before the gate.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "catalog/pg_inherits.h"
#include "common/string.h"
#include "storage/lmgr.h"
#include "utils/lsyscache.h"

#include "backend/attempt.h"
#include "backend/digest.h"
#include "catalog/mode.h"
#include "registry/registry.h"
#include "tables/binding/table_review.h"

#define VALUE_SUFFIX "-value"

typedef struct Job
{
	TableReview *review;
	bool with_warnings;
	Bytes texts;
} Job;

/* NULL where the values' subject gives no clue to the keys'. */
static const char *
key_subject(const char *subject)
{
	if (!pg_str_endswith(subject, VALUE_SUFFIX))
		return NULL;
	return psprintf("%.*s-key", (int) (strlen(subject) - strlen(VALUE_SUFFIX)), subject);
}

static List *
add_review(List *reviews, const Binding *binding, Oid relation, Part part, const char *subject)
{
	if (subject == NULL)
		return reviews;

	TableReview *review = palloc(sizeof(TableReview));

	*review = (TableReview){binding,
							relation,
							part,
							{config_follow_alias(subject_parse(subject)), {binding->style.format}}};
	return lappend(reviews, review);
}

static List *
add_parts(List *reviews, const Binding *binding, Oid relation, const char *subject)
{
	reviews = add_review(reviews, binding, relation, PART_VALUE, subject);
	if (binding->style.is_debezium)
		reviews = add_review(reviews, binding, relation, PART_KEY, key_subject(subject));
	return reviews;
}

List *
table_reviews(const Binding *binding, Oid relation)
{
	return add_parts(NIL, binding, relation, binding->subject);
}

List *
partition_reviews(const Binding *binding, List *partitions)
{
	List *reviews = NIL;

	for (int i = 0; binding->subject_follows && i < list_length(partitions); i++)
	{
		Oid partition = list_nth_oid(partitions, i);

		LockRelationOid(partition, AccessShareLock);
		if (get_rel_relkind(partition) != RELKIND_RELATION)
			continue;

		const char *subject = style_subject(&binding->style, partition);

		/* One that has a binding of its own answers to that. */
		if (store_has_subject(subject, STATE_LIVE) && binding_of_subject(subject) == NULL)
			reviews = add_parts(reviews, binding, partition, subject);
	}
	return reviews;
}

List *
all_reviews(const Binding *binding, Oid relation)
{
	List *partitions = get_rel_relkind(relation) == RELKIND_PARTITIONED_TABLE
						   ? list_delete_first(find_all_inheritors(relation, NoLock, NULL))
						   : NIL;

	return list_concat(table_reviews(binding, relation), partition_reviews(binding, partitions));
}

/* The error of a table that has no schema in its style, or NULL.  Any other is raised. */
static const ErrorData *
attempt_schema(void (*work)(void *job), Job *job)
{
	ErrorData *error = attempt(work, job);

	if (error != NULL && ERRCODE_TO_CATEGORY(error->sqlerrcode) != ERRCODE_DATA_EXCEPTION &&
		error->sqlerrcode != ERRCODE_PROGRAM_LIMIT_EXCEEDED)
		ReThrowError(error);
	return error;
}

static void
write_texts(void *state)
{
	Job *job = state;
	const Style *style = &job->review->binding->style;

	for (Part part = PART_VALUE; part <= (style->is_debezium ? PART_KEY : PART_VALUE); part++)
	{
		const char *text = style_schema(style, job->review->relation, part, NULL);

		bytes_append_text(&job->texts, text != NULL ? text : "");
	}
}

const char *
table_digest(const Binding *binding, Oid relation)
{
	Job job = {&(TableReview){binding, relation}};
	const ErrorData *error = attempt_schema(write_texts, &job);
	const char *text = error != NULL ? error->message : job.texts.data;

	return sha256_hex(text, strlen(text));
}

static const Finding *
already_registered(const Findings *findings)
{
	bool is_so = findings->count == 1 && strcmp(findings->items[0].rule, "already_registered") == 0;

	return is_so ? &findings->items[0] : NULL;
}

/*
 * The gate takes a schema that any live version has, unchecked.  But whoever
 * serializes a row uses the latest version, so a table that returns to an earlier
 * shape needs a new one, which has to pass like any other.
 */
static Verdict
verdict_on(TableReview *review, bool with_warnings)
{
	const Binding *binding = review->binding;
	Submission *submission = &review->submission;
	Verdict verdict = registry_review(submission, with_warnings);
	const Finding *known = already_registered(&verdict.findings);

	if (known == NULL || binding->style.is_debezium || binding->on_change != ON_CHANGE_REGISTER ||
		known->version ==
			store_version(submission->subject.qualified, LATEST_VERSION, STATE_LIVE)->version)
		return verdict;

	submission->version = LATEST_VERSION;
	return registry_review(submission, with_warnings);
}

static void
judge(void *state)
{
	const Job *job = state;
	TableReview *review = job->review;
	Subject subject = review->submission.subject;

	review->submission.content.text =
		style_schema(&review->binding->style, review->relation, review->part, subject.qualified);
	if (review->submission.content.text == NULL)
	{
		if (store_has_subject(subject.qualified, STATE_LIVE))
			findings_add(
				&review->findings, SEVERITY_WARNING, "key_removed", "",
				"The table has no key now, so its messages will have none, and the changes "
				"of one row may arrive out of order.",
				"Give the table a primary key.");
		return;
	}

	Verdict verdict = verdict_on(review, job->with_warnings);
	const Mode *mode = mode_in_effect(subject);

	review->is_registered = already_registered(&verdict.findings) != NULL;
	if (review->is_registered)
		return;

	review->findings = verdict.findings;
	review->broken_level = verdict.broken != NULL ? verdict.broken->name : NULL;
	advise_on_columns(review);
	if (!mode->registers)
		findings_add(&review->findings, SEVERITY_ERROR, "refused_by_mode", "",
					 psprintf("The subject is in mode %s, so the table's new schema cannot be "
							  "registered.",
							  mode->name),
					 "An admin can change the mode with set_mode().");
}

void
table_review(TableReview *review, bool with_warnings)
{
	const ErrorData *error = attempt_schema(judge, &(Job){review, with_warnings});

	if (error != NULL)
		findings_add(&review->findings, SEVERITY_ERROR, "no_schema", "",
					 psprintf("The table has no schema in the style %s: %s.",
							  review->binding->style.name, error->message),
					 error->hint);
}
