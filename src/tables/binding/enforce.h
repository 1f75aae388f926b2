/*
 * enforce.h
 *	  Holding a bound table to its subjects, as its binding says.
 */
#ifndef SCHEMAREG_ENFORCE_H
#define SCHEMAREG_ENFORCE_H

#include "tables/binding/table_review.h"

/* Carry out each review, and refuse a break unless the binding only warns.  Takes no lock. */
extern void enforce_reviews(List *reviews, bool with_warnings);

/* Register the schemas that have passed, where the binding does that.  Needs the writer's lock. */
extern void register_reviewed(List *reviews);

#endif
