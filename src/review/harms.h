/*
 * harms.h
 *	  What the review learns from a search for harmful messages.
 */
#ifndef SCHEMAREG_HARMS_H
#define SCHEMAREG_HARMS_H

#include "review/review.h"

/*
 * Warn of each harmful message that neither the level's check nor one of "findings"
 * accounts for, in the directions that the level promises.  Call it after
 * warn_of_changes, with the same versions.
 */
extern void warn_of_harms(Review *review, Versions versions, bool thorough, Findings *findings);

/* If the level refuses the schema against this version and no message shows why, say so. */
extern void state_lack_of_proof(Review *review, int version, Findings *findings);

#endif
