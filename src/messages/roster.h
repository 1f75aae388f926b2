/*
 * roster.h
 *	  What each message needs to know of the registry, cached in this backend.
 *
 * These need no operation.  A result is good until the next call of any of them.
 */
#ifndef SCHEMAREG_ROSTER_H
#define SCHEMAREG_ROSTER_H

#include "utils/uuid.h"

#include "catalog/store.h"

typedef struct RosterVersion
{
	int version;
	int id;
	pg_uuid_t guid;
	bool live;
	bool erased;
} RosterVersion;

typedef struct Roster
{
	const char *subject; /* qualified, and past any alias */
	const char *context;
	RosterVersion *versions; /* newest first, without purged ones */
	int count;
} Roster;

/* An unqualified subject is read in "context".  One without versions is refused. */
extern const Roster *roster_of(const char *context, const char *name);

/* A number or LATEST_VERSION.  Refuses as store_require_version does. */
extern const RosterVersion *roster_version(const Roster *roster, int version, VersionState up_to);

/* The schema of one of the roster's versions. */
extern const Schema *roster_schema(const Roster *roster, const RosterVersion *version);

/* The schema with that guid, in "context" if it is there, else anywhere.  NULL if there is none. */
extern const Schema *roster_guid_schema(const char *context, const pg_uuid_t *guid);

#endif
