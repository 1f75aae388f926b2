/*
 * diff.h
 *	  What changed between two versions.
 */
#ifndef SCHEMAREG_DIFF_H
#define SCHEMAREG_DIFF_H

#include "nodes/pg_list.h"

#include "backend/result.h"
#include "catalog/store.h"

typedef struct Difference
{
	const char *path; /* in the later version, unless the field was removed */
	const char *change;
	const char *before; /* NULL where that side has nothing */
	const char *after;
} Difference;

/* A list of Difference.  They may be of different subjects, and "after" may be planned. */
extern List *diff_versions(const Version *before, const Version *after);

/* diff_contexts.c: the rows of diff_contexts().  "pattern" may be NULL. */
extern void diff_contexts(const char *from, const char *to, const char *pattern, ResultSet *result);

#endif
