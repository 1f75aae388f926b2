/*
 * warnings.h
 *	  Collecting the warnings of a format's review.
 */
#ifndef SCHEMAREG_FORMAT_WARNINGS_H
#define SCHEMAREG_FORMAT_WARNINGS_H

#include "formats/base/format.h"

/* Set the first two members, and any of the next three. */
typedef struct Warnings
{
	Findings *findings;
	Budget *budget;
	int version; /* what each warning gets: a position in the history, or 0 */
	int limit;	 /* on their number, or 0 */
	bool once_per_path;

	int count;
	Map paths;
} Warnings;

extern bool warnings_are_full(const Warnings *warnings);

/* NULL if it was left out.  The result is good until the next addition. */
extern Finding *warnings_add(Warnings *warnings, const char *rule, const char *path,
							 const char *message, const char *hint);

#endif
