/*
 * diff.h
 *	  What changed between two versions of a subject.
 */
#ifndef SCHEMAREG_DIFF_H
#define SCHEMAREG_DIFF_H

#include "nodes/pg_list.h"

#include "catalog/subject.h"

typedef struct Difference
{
	const char *path; /* in the later version, unless the field was removed */
	const char *change;
	const char *before; /* NULL where that side has nothing */
	const char *after;
} Difference;

/* A list of Difference.  Soft-deleted versions can be named too. */
extern List *diff_versions(Subject subject, int from, int to);

#endif
