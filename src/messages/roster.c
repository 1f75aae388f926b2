/*
 * roster.c
 *	  What each message needs to know of the registry, cached in this backend.
 *
 * The whole cache goes when anything in the registry changes, or when it is
 * full.  That is not enough for what was read on an old snapshot, as under
 * REPEATABLE READ or in a parallel query: the signal of a change that the
 * snapshot lacks may have come and gone.  So a cache that holds such answers
 * also goes when the snapshot does.
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/inval.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "backend/changes.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "catalog/config.h"
#include "catalog/parse.h"
#include "messages/roster.h"

#define MAX_CACHE_BYTES ((Size) 8 * 1024 * 1024)

/* Whenever a transaction ends, later snapshots differ in one of these. */
typedef struct SnapshotMark
{
	TransactionId xmin;
	TransactionId xmax;
	int64 running;
} SnapshotMark;

typedef struct SchemaKey
{
	const char *context;
	int id;
} SchemaKey;

typedef struct Cache
{
	MemoryContext memory;
	uint64 changes;
	bool snapshot_bound;
	SnapshotMark snapshot;
	Map rosters; /* by the context and subject as the caller wrote them */
	Map guids;	 /* SchemaKeys, by context and guid */
} Cache;

static Cache cache;

static SnapshotMark
mark_snapshot(void)
{
	Snapshot snapshot = GetActiveSnapshot();

	return (SnapshotMark){snapshot->xmin, snapshot->xmax,
						  (int64) snapshot->xcnt + snapshot->subxcnt};
}

static bool
cache_is_fresh(void)
{
	if (cache.memory == NULL || cache.changes != changes_seen().any)
		return false;
	if (!cache.snapshot_bound)
		return true;

	SnapshotMark now = mark_snapshot();

	return now.xmin == cache.snapshot.xmin && now.xmax == cache.snapshot.xmax &&
		   now.running == cache.snapshot.running;
}

static void
reset_cache(void)
{
	MemoryContext memory = cache.memory;

	if (memory == NULL)
		memory = AllocSetContextCreate(CacheMemoryContext, "schemareg rosters",
									   ALLOCSET_START_SMALL_SIZES);
	MemoryContextReset(memory);
	cache = (Cache){.memory = memory, .changes = changes_seen().any};
}

/* A transaction that holds its locks already would not hear of a change by itself. */
static void
refresh_cache(void)
{
	AcceptInvalidationMessages();
	changes_watch();
	if (!cache_is_fresh())
		reset_cache();
}

/* Call before reading what is to be cached. */
static void
prepare_to_fill(void)
{
	if (MemoryContextMemAllocated(cache.memory, false) > MAX_CACHE_BYTES)
		reset_cache();
	if (IsolationUsesXactSnapshot() || IsInParallelMode())
	{
		cache.snapshot_bound = true;
		cache.snapshot = mark_snapshot();
	}
}

/* Two names as one key.  A context holds no zero byte, so no two pairs give the same. */
static Bytes
pair_key(const char *context, const void *name, size_t length)
{
	Bytes key = {0};

	bytes_append(&key, context, strlen(context) + 1);
	bytes_append(&key, name, length);
	return key;
}

static Roster *
keep_roster(Subject subject, Rows rows)
{
	Roster *roster = palloc(sizeof(Roster));

	*roster = (Roster){pstrdup(subject.qualified), pstrdup(subject.context),
					   palloc(sizeof(RosterVersion) * rows.count), rows.count};
	for (int i = 0; i < rows.count; i++)
	{
		Row row = rows.items[i];

		roster->versions[i] =
			(RosterVersion){row_int(row, 0), row_int(row, 1), *DatumGetUUIDP(row.values[2]),
							row_bool(row, 3), row_bool(row, 4)};
	}
	return roster;
}

const Roster *
roster_of(const char *context, const char *name)
{
	Bytes key = pair_key(context, name, strlen(name));

	refresh_cache();

	Roster *roster = map_get(&cache.rosters, key.data, key.length);

	if (roster != NULL)
		return roster;
	prepare_to_fill();
	operation_begin();

	Subject subject = config_follow_alias(subject_parse_in(context, name));
	Rows rows = QUERY("SELECT v.version, v.id, s.guid, v.state = 'live', s.schema IS NULL "
					  "FROM schemareg.versions v "
					  "JOIN schemareg.schemas s ON s.id = v.id AND s.context = v.context "
					  "WHERE v.subject = $1 AND v.state <> 'purged' ORDER BY v.version DESC",
					  arg_text(subject.qualified));

	if (rows.count == 0)
		refuse(REFUSE_SUBJECT_NOT_FOUND, subject.qualified);
	operation_end();

	MemoryContext caller = MemoryContextSwitchTo(cache.memory);

	roster = keep_roster(subject, rows);
	map_put(&cache.rosters, string_copy(key.data, key.length), key.length, roster);
	MemoryContextSwitchTo(caller);
	return roster;
}

const RosterVersion *
roster_version(const Roster *roster, int version, VersionState up_to)
{
	bool deleted_too = up_to != STATE_LIVE && version != LATEST_VERSION;
	bool any_visible = false;

	for (int i = 0; i < roster->count; i++)
	{
		const RosterVersion *candidate = &roster->versions[i];

		if (!candidate->live && !deleted_too)
			continue;
		if (version == LATEST_VERSION || version == candidate->version)
			return candidate;
		any_visible = true;
	}
	if (!any_visible)
		refuse(REFUSE_SUBJECT_NOT_FOUND, roster->subject);
	refuse(REFUSE_VERSION_NOT_FOUND, psprintf("%d", version), roster->subject);
}

const Schema *
roster_schema(const Roster *roster, const RosterVersion *version)
{
	const Schema *schema = parse_id(roster->context, version->id);

	if (schema == NULL)
		refuse(REFUSE_ID_NOT_FOUND, psprintf("%d", version->id));
	return schema;
}

const Schema *
roster_guid_schema(const char *context, const pg_uuid_t *guid)
{
	Bytes key = pair_key(context, guid, sizeof(*guid));

	refresh_cache();

	SchemaKey *found = map_get(&cache.guids, key.data, key.length);

	if (found == NULL)
	{
		prepare_to_fill();
		operation_begin();

		Rows rows = QUERY("SELECT context, id FROM schemareg.schemas WHERE guid = $1 "
						  "ORDER BY context <> $2, context, id LIMIT 1",
						  ((Arg){UUIDOID, PointerGetDatum(guid), false}), arg_text(context));

		operation_end();
		if (rows.count == 0)
			return NULL;

		MemoryContext caller = MemoryContextSwitchTo(cache.memory);

		found = palloc(sizeof(SchemaKey));
		*found = (SchemaKey){row_text(rows.items[0], 0), row_int(rows.items[0], 1)};
		map_put(&cache.guids, string_copy(key.data, key.length), key.length, found);
		MemoryContextSwitchTo(caller);
	}
	return parse_id(found->context, found->id);
}
