/*
 * reader_harms.h
 *	  What a writer's schema does to a reader of one version, by path.
 */
#ifndef SCHEMAREG_READER_HARMS_H
#define SCHEMAREG_READER_HARMS_H

#include "nodes/pg_list.h"

#include "review/review.h"

typedef struct Harm
{
	const char *path;	/* in the reader's version */
	const char *effect; /* "breaks", "starves" or "misreads" */
	const char *message;
	int position;				  /* in the order of finding */
	const struct Harm *enclosing; /* the nearest one whose path this lies under */
} Harm;

/* One harm to a path at most. */
typedef struct Harms
{
	List *found;   /* of Harm, in the order of finding */
	List *by_path; /* the same, each followed by those under it */
} Harms;

/*
 * What "writer" does to the version with that key, without what "baseline" does to
 * it already, unless that is NULL.  Only the result stays in memory.
 */
extern Harms *harms_to_version(const Review *review, const Schema *writer, const Version *baseline,
							   int64 key);

/* Those at, above or under one of an array of paths, in the order of finding.  NULL gives all. */
extern List *harms_touching(const Harms *harms, const Jv *paths);

#endif
