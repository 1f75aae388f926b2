/*
 * older_versions.h
 *	  Breaks with the versions that a non-transitive level skips.
 */
#ifndef SCHEMAREG_OLDER_VERSIONS_H
#define SCHEMAREG_OLDER_VERSIONS_H

#include "review/review.h"

/* "versions" are newest first, and start with the latest. */
extern void warn_of_older_versions(Review *review, Versions versions, Findings *findings);

#endif
