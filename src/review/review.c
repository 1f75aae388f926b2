/*
 * review.c
 *	  A schema under review, and what has been worked out about it so far.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "review/comments.h"
#include "review/review.h"

Review
review_of_proposal(const Proposal *proposal)
{
	Review review = {.subject = proposal->subject,
					 .schema = proposal->parsed.schema,
					 .config = proposal->config,
					 .proposal = proposal};

	if (proposal->knows_latest)
		review_start_history(&review, proposal->latest);
	return review;
}

void
review_start_history(Review *review, Version *latest)
{
	History *history = &review->histories[STATE_LIVE];

	history->complete = latest == NULL;
	if (latest != NULL)
		*ARRAY_PUSH(history->loaded.items, history->loaded.count) = latest;
}

const Version *
review_earlier(Review *review, VersionState up_to, int n)
{
	History *history = &review->histories[up_to];
	Versions *loaded = &history->loaded;
	int below = loaded->count > 0 ? loaded->items[loaded->count - 1]->version : review->version;

	while (n >= loaded->count && !history->complete)
	{
		Version *version = store_version_before(review->subject.qualified, below, up_to);

		history->complete = version == NULL;
		if (version == NULL)
			break;
		below = version->version;
		if (version->content.text != NULL)
			*ARRAY_PUSH(loaded->items, loaded->count) = version;
	}
	return n < loaded->count ? loaded->items[n] : NULL;
}

bool
review_reaches(const Review *review, int n)
{
	return review->max_earlier == 0 || n < review->max_earlier;
}

static AlignedFields
list_with_comments(const Review *review)
{
	const Proposal *proposal = review->proposal;

	if (proposal != NULL)
		return fields_with_comments(review->schema, proposal->source.text,
									proposal->parsed.targets);

	const Version *stored = review->version > 0 ? store_version(review->subject.qualified,
																review->version, STATE_DELETED)
												: NULL;

	return stored != NULL ? fields_of_version(stored) : fields_of(review->schema);
}

AlignedFields
review_fields(Review *review)
{
	if (review->fields == NULL)
	{
		AlignedFields fields = list_with_comments(review);

		review->fields = palloc(sizeof(AlignedFields));
		*review->fields = fields;
	}
	return *review->fields;
}

const Alignment *
review_alignment(Review *review, const Version *earlier)
{
	Alignment *alignment = map_get(&review->alignments, &earlier->key, sizeof(earlier->key));

	if (alignment == NULL)
	{
		alignment = palloc(sizeof(Alignment));
		*alignment = align_fields(fields_of_version(earlier), list_with_comments(review));
		map_put(&review->alignments, &earlier->key, sizeof(earlier->key), alignment);
	}
	return alignment;
}

static const char *
copy_of(const char *text)
{
	return text == NULL ? NULL : string_copy(text, strlen(text));
}

void
findings_copy(Findings *findings, const Finding *finding)
{
	Finding *copy =
		findings_add(findings, finding->severity, copy_of(finding->rule), copy_of(finding->path),
					 copy_of(finding->message), copy_of(finding->hint));

	copy->version = finding->version;
	copy->consumer = copy_of(finding->consumer);
}

void
review_compare(const Review *review, const Schema *schema, const Version *earlier,
			   const Level *level, Findings *findings)
{
	Proposal proposal = {.subject = review->subject,
						 .config = review->config,
						 .content.format = schema->format,
						 .parsed.schema = schema};
	Verdict verdict = {0};
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "schemareg comparison", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	proposal_compare(&proposal, earlier, level, &verdict);
	MemoryContextSwitchTo(caller);
	for (int i = 0; i < verdict.findings.count; i++)
		findings_copy(findings, &verdict.findings.items[i]);
	MemoryContextDelete(scratch);
}

void
review_level(Review *review, const Level *level, Findings *findings)
{
	int first = findings->count;

	for (int n = 0; findings->count == first && (n == 0 || level->transitive); n++)
	{
		const Version *earlier =
			review_reaches(review, n) ? review_earlier(review, STATE_LIVE, n) : NULL;

		if (earlier == NULL)
			break;
		review_compare(review, review->schema, earlier, level, findings);
	}
}

Finding *
findings_restate(Findings *findings, const Finding *finding, Severity severity)
{
	Finding *copy =
		findings_add(findings, severity, finding->rule, finding->path, finding->message, NULL);

	*copy = *finding;
	copy->severity = severity;
	return copy;
}
