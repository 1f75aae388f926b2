/*
 * impact.c
 *	  What messages in a proposed schema would do to each declared consumer.
 */
#include "postgres.h"

#include "backend/call.h"
#include "backend/operation.h"
#include "backend/result.h"
#include "governance/embedding.h"
#include "governance/impact.h"
#include "governance/reader_harms.h"
#include "review/proposal.h"

PG_FUNCTION_INFO_V1(schemareg_impact);

/* Any reader can declare consumers, and a registration reports on them under the lock. */
#define MAX_REPORTED_IMPACTS 1000

/* A list of Impact, of at most "limit".  What the latest version does too is not new. */
static List *
impacts_on_consumers(Review *review, bool only_new, int limit)
{
	List *consumers = consumers_of(review->subject.qualified);
	const Version *baseline =
		only_new && consumers != NIL ? review_earlier(review, STATE_LIVE, 0) : NULL;
	List *impacts = NIL;
	Map by_version = {0};
	ListCell *consumer_cell;
	ListCell *harm_cell;

	foreach (consumer_cell, consumers)
	{
		const Consumer *consumer = lfirst(consumer_cell);
		const Harms *harms = map_get(&by_version, &consumer->version_key, sizeof(int64));

		if (harms == NULL)
		{
			harms = harms_to_version(review, review->schema, baseline, consumer->version_key);
			map_put(&by_version, &consumer->version_key, sizeof(int64), harms);
		}

		List *touching = harms_touching(harms, consumer->fields);

		foreach (harm_cell, touching)
		{
			const Harm *harm = lfirst(harm_cell);
			Impact *impact = host_alloc(sizeof(Impact));

			*impact = (Impact){consumer, harm->path, harm->effect, harm->message};
			impacts = lappend(impacts, impact);
			if (list_length(impacts) == limit)
				return impacts;
		}
	}
	return impacts;
}

typedef struct Collection
{
	List *impacts;
	int limit;
	MemoryContext memory;
} Collection;

static bool
collect_embedded(Embedding *embedding, void *state)
{
	Collection *collection = state;
	const char *subject = embedding->latest->subject;
	List *impacts =
		embedding->problem != NULL
			? NIL
			: impacts_on_consumers(&embedding->review, true,
								   collection->limit - list_length(collection->impacts));
	MemoryContext scratch = MemoryContextSwitchTo(collection->memory);
	ListCell *cell;

	foreach (cell, impacts)
	{
		const Impact *found = lfirst(cell);
		Consumer *consumer = host_alloc(sizeof(Consumer));
		Impact *impact = host_alloc(sizeof(Impact));

		*consumer =
			(Consumer){pstrdup(subject), pstrdup(found->consumer->name), found->consumer->version,
					   .declared_by = pstrdup(found->consumer->declared_by)};
		*impact =
			(Impact){consumer, pstrdup(found->path), found->effect,
					 psprintf("It reads \"%s\", which embeds this type. Once that moves to this "
							  "version: %s",
							  subject, found->message)};
		collection->impacts = lappend(collection->impacts, impact);
	}
	MemoryContextSwitchTo(scratch);
	return list_length(collection->impacts) < collection->limit;
}

/* Those on the consumers of the subjects that embed it, which their own subjects do not have now.
 */
static List *
impacts_through_references(const Proposal *proposal, int limit)
{
	Collection collection = {NIL, limit, CurrentMemoryContext};

	embeddings_visit(proposal, EMBEDDINGS_WITH_CONSUMERS, collect_embedded, &collection);
	return collection.impacts;
}

List *
impact_of_submission(const Submission *submission)
{
	Subject subject = submission->subject;
	Proposal proposal =
		proposal_make(subject, config_in_effect(subject), submission->content, false, true);
	Review review = {
		.subject = subject, .schema = proposal.parsed.schema, .config = proposal.config};
	List *direct = impacts_on_consumers(&review, false, PG_INT32_MAX);

	return list_concat(direct, impacts_through_references(&proposal, PG_INT32_MAX));
}

/* A finding names a version only if it is one of "subject". */
static void
report(List *impacts, const char *subject, const char *rule, Severity severity, Findings *findings)
{
	for (int i = 0; i < Min(list_length(impacts), MAX_REPORTED_IMPACTS); i++)
	{
		const Impact *impact = list_nth(impacts, i);
		const Consumer *consumer = impact->consumer;

		Finding *finding = findings_add(
			findings, severity, rule, impact->path,
			psprintf("Consumer \"%s\" %s. %s", consumer->name, impact->effect, impact->message),
			psprintf("It reads with version %d, and was declared by \"%s\".", consumer->version,
					 consumer->declared_by));

		finding->version = strcmp(consumer->subject, subject) == 0 ? consumer->version : 0;
		finding->consumer = consumer->name;
	}
	if (list_length(impacts) > MAX_REPORTED_IMPACTS)
		findings_add(
			findings, severity, rule, "",
			psprintf("Consumers are affected in more than these %d ways.", MAX_REPORTED_IMPACTS),
			"impact() lists them all.");
}

void
impact_report(Review *review, const char *rule, Severity severity, Findings *findings)
{
	report(impacts_on_consumers(review, true, MAX_REPORTED_IMPACTS + 1), review->subject.qualified,
		   rule, severity, findings);
}

void
impact_report_embedded(const Proposal *proposal, Findings *findings)
{
	report(impacts_through_references(proposal, MAX_REPORTED_IMPACTS + 1),
		   proposal->subject.qualified, "consumer_affected", SEVERITY_WARNING, findings);
}

void
impact_list(const Submission *submission, ResultSet *result)
{
	List *impacts = impact_of_submission(submission);
	ListCell *cell;

	foreach (cell, impacts)
	{
		const Impact *impact = lfirst(cell);

		RESULT_ROW(result, arg_text(impact->consumer->name), arg_text(impact->path),
				   arg_text(impact->effect), arg_int(impact->consumer->version),
				   arg_text(impact->consumer->declared_by), arg_text(impact->message));
	}
}

Datum
schemareg_impact(PG_FUNCTION_ARGS)
{
	operation_begin();

	Submission submission = submission_from_call(fcinfo);

	impact_list(&submission, result_of_call(fcinfo));
	operation_end();
	return (Datum) 0;
}
