/*
 * warnings.h
 *	  Changes that pass a compatibility check and still harm data.
 */
#ifndef SCHEMAREG_WARNINGS_H
#define SCHEMAREG_WARNINGS_H

#include "review/review.h"

/* Add the warnings of every kind, against earlier versions from lookback.h. */
extern void warn_of_changes(Review *review, Versions versions, Findings *findings);

/* Add a note on which side deploys first, if there is an earlier version, after the warnings. */
extern void state_rollout_order(Review *review, Findings *findings);

/* The name of every warning, in any format. */
extern const Jv *warning_rules(void);

/* Whether a version before the latest may give rise to that warning. */
extern bool warning_needs_history(const char *rule);

#endif
