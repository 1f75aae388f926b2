/*
 * review.h
 *	  A schema under review, and what has been worked out about it so far.
 *
 * History and fields are fetched only when a check asks, so that a registration
 * pays for the checks that apply to it and no others.
 */
#ifndef SCHEMAREG_REVIEW_H
#define SCHEMAREG_REVIEW_H

#include "catalog/config.h"
#include "catalog/store.h"
#include "review/alignment.h"
#include "review/proposal.h"

typedef struct History
{
	Versions loaded; /* newest first */
	bool complete;
} History;

/* Start from {0}, and set the first four members. */
typedef struct Review
{
	Subject subject;
	const Schema *schema;
	const Config *config;
	int version; /* of a stored schema, whose history ends there; 0 for a proposed one */

	/* For a proposed one's comments; NULL to do without them. */
	const Proposal *proposal;

	int max_earlier; /* how many versions stand for the whole history; 0 for all */
	History histories[STATE_DELETED + 1];
	AlignedFields *fields;
	Map alignments;
	Map counterexamples;
} Review;

extern Review review_of_proposal(const Proposal *proposal);

/* Spare it the query for the latest live version, which is NULL if there is none. */
extern void review_start_history(Review *review, Version *latest);

/* The nth version back, from 0, or NULL.  Erased versions are passed over. */
extern const Version *review_earlier(Review *review, VersionState up_to, int n);

/* Whether a check of the whole history goes back as far as the nth version. */
extern bool review_reaches(const Review *review, int n);

extern AlignedFields review_fields(Review *review);

/* With the earlier version as "before". */
extern const Alignment *review_alignment(Review *review, const Version *earlier);

/*
 * Add an error for each reason why "schema" and an earlier version fail a level's
 * directions.  Nothing else stays in memory, so a history of any length can be walked.
 */
extern void review_compare(const Review *review, const Schema *schema, const Version *earlier,
						   const Level *level, Findings *findings);

/* Add the level's errors against the live history, stopping at the first version that fails. */
extern void review_level(Review *review, const Level *level, Findings *findings);

/* Add a copy that outlives the original's memory, without its wording for REST. */
extern void findings_copy(Findings *findings, const Finding *finding);

/* Add a copy of a finding with another severity. */
extern Finding *findings_restate(Findings *findings, const Finding *finding, Severity severity);

#endif
