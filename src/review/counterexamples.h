/*
 * counterexamples.h
 *	  Messages that show what a schema under review does to readers.
 */
#ifndef SCHEMAREG_COUNTEREXAMPLES_H
#define SCHEMAREG_COUNTEREXAMPLES_H

#include "backend/result.h"
#include "formats/base/counterexample.h"
#include "review/review.h"
#include "review/submission.h"

/* A search under the subject's settings, ready for counterexamples_search. */
extern Counterexamples counterexamples_start(const Review *review);

/* Against one version in one direction, searched once.  There are none between two formats. */
extern const Counterexamples *counterexamples_against(Review *review, const Version *earlier,
													  bool backward);

/* The example to show under a finding, or NULL. */
extern const Counterexample *counterexample_for(Review *review, const Finding *finding);

/* With the columns of counterexamples() as its members. */
extern Jv *counterexample_json(const Counterexample *example);

/* The rows of counterexamples(). */
extern void counterexamples_list(const Submission *submission, ResultSet *result);

/* From lines[] or prices{} to the field that holds the items or values. */
extern const char *path_of_field(const char *path);

#endif
