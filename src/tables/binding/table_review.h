/*
 * table_review.h
 *	  A bound table's schemas before the gate, with findings in the table's terms.
 */
#ifndef SCHEMAREG_TABLE_REVIEW_H
#define SCHEMAREG_TABLE_REVIEW_H

#include "review/submission.h"
#include "tables/binding/binding.h"

/* The key or value of one table, and the subject that it goes under. */
typedef struct TableReview
{
	const Binding *binding;
	Oid relation; /* the bound table, or one of its partitions */
	Part part;
	Submission submission; /* without a text if the table has no such part */

	/* What table_review() fills in. */
	Findings findings;
	bool is_registered;
	const char *broken_level; /* or NULL */
} TableReview;

/* These give what there is to review, as a list of TableReview.  First, the table's own parts. */
extern List *table_reviews(const Binding *binding, Oid relation);

/*
 * Debezium gives each partition a topic unless the publication says otherwise,
 * so one of "partitions" is included if its subject has a version.
 */
extern List *partition_reviews(const Binding *binding, List *partitions);

/* The table's own, and those of its partitions at every level. */
extern List *all_reviews(const Binding *binding, Oid relation);

/* Changes when the table's own schemas do.  It depends on nothing in the registry. */
extern const char *table_digest(const Binding *binding, Oid relation);

/* Writes nothing, and takes no lock on the registry. */
extern void table_review(TableReview *review, bool with_warnings);

/* advice.c: name each finding's column, and say what to do to the table instead. */
extern void advise_on_columns(TableReview *review);
extern const char *finding_column(const TableReview *review, const Finding *finding);

#endif
