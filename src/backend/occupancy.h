/*
 * occupancy.h
 *	  Which of governance's tables are empty, so that a feature not in use costs no query.
 */
#ifndef SCHEMAREG_OCCUPANCY_H
#define SCHEMAREG_OCCUPANCY_H

typedef enum Feature
{
	FEATURE_POLICIES,
	FEATURE_OWNERS,
	FEATURE_CONSUMERS,
	FEATURE_HOOKS,
	FEATURE_DEPRECATIONS,
} Feature;

/* True only if its table is certainly empty. */
extern bool feature_is_unused(Feature feature);

/* Call after a row has been inserted into one of the tables. */
extern void feature_note_use(void);

#endif
