/*
 * consumers.h
 *	  Who reads a subject, with which version, and which of its fields.
 */
#ifndef SCHEMAREG_CONSUMERS_H
#define SCHEMAREG_CONSUMERS_H

#include "nodes/pg_list.h"

#include "catalog/store.h"

typedef struct Consumer
{
	const char *subject;
	const char *name;
	int version;
	int64 version_key; /* still names that version after a purge has freed its number */
	const Jv *fields;  /* an array of paths, or NULL for the whole schema */
	const char *declared_by;
	TimestampTz declared_at;
} Consumer;

/* A list of Consumer, by subject and name.  A NULL subject gives every subject's. */
extern List *consumers_of(const char *subject);

/* These check the caller's rights.  LATEST_VERSION is replaced by the version that it is now. */
extern Consumer *consumer_declare(Subject subject, const char *name, int number, const Jv *fields);
extern Consumer *consumer_drop(Subject subject, const char *name);

#endif
