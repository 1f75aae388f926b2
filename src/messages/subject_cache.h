/*
 * subject_cache.h
 *	  What each message needs to know of the registry, cached in this backend.
 *
 * These need no operation.  A result is good until the next call of any of them.
 */
#ifndef SCHEMAREG_SUBJECT_CACHE_H
#define SCHEMAREG_SUBJECT_CACHE_H

#include "utils/uuid.h"

#include "catalog/store.h"
#include "messages/frame.h"

typedef struct CachedVersion
{
	int version;
	int id;
	pg_uuid_t guid;
	bool live;
	bool erased;
} CachedVersion;

typedef struct CachedSubject
{
	const char *subject; /* qualified, and past any alias */
	const char *context;
	CachedVersion *versions; /* newest first, without purged ones */
	int count;
	bool asserts_formats; /* the config field validateFormats */
} CachedSubject;

/* An unqualified subject is read in "context".  One without versions is refused. */
extern const CachedSubject *cached_subject(const char *context, const char *name);

/* A number or LATEST_VERSION.  Refuses as store_require_version does. */
extern const CachedVersion *cached_version(const CachedSubject *cached, int version,
										   VersionState up_to);

/* The schema of one of the subject's versions. */
extern const Schema *cached_schema(const CachedSubject *cached, const CachedVersion *version);

typedef struct CachedId
{
	const char *context;
	int id;
	bool erased;
} CachedId;

/* What a frame names, or NULL.  A guid is found in "context" if it is there, else anywhere. */
extern const CachedId *cached_id(const char *context, Framed framed);

#endif
