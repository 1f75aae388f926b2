/*
 * lookback.h
 *	  Which earlier versions a review compares a schema with.
 */
#ifndef SCHEMAREG_LOOKBACK_H
#define SCHEMAREG_LOOKBACK_H

#include "review/review.h"

/* Live versions, newest first.  All start with the latest, if there is one. */
extern Versions lookback_whole(Review *review);
extern Versions lookback_recent(Review *review);
extern Versions lookback_latest(Review *review);

#endif
