/*
 * review.h
 *	  Warnings about Avro schemas that pass the check and still harm data.
 */
#ifndef SCHEMAREG_AVRO_REVIEW_H
#define SCHEMAREG_AVRO_REVIEW_H

#include "formats/avro/schema.h"
#include "formats/base/warnings.h"

#define REVIEW_STEPS 20000000

/* The state of one walk, over a schema or a pair of them. */
typedef struct AvroReview
{
	Warnings warnings;
	Map visited; /* named types, or pairs of them */
	Map moves;	 /* the changes of namespace reported so far */
	Budget budget;
	int depth;
} AvroReview;

extern const char *const avro_review_rules[];

extern void avro_review(const Schema *proposed, SchemaHistory history, Findings *findings);

/* The message is a sentence about the field at "at", whose subject is left out. */
extern Finding *avro_warn(AvroReview *review, const char *rule, const AvroPath *at,
						  const char *predicate, const char *hint);

/* Whether an enum's symbol is there to be fallen back on, as UNKNOWN is. */
extern bool avro_is_catch_all(const Jv *symbol);

/* What is wrong with one schema in itself. */
extern void avro_review_mistakes(AvroReview *review, const AvroType *type, const AvroPath *at);

/* What changes meaning from one schema to the next. */
extern void avro_review_changes(AvroReview *review, const AvroType *new, const AvroType *old,
								const AvroPath *at);

#endif
