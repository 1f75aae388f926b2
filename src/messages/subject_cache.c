/*
 * subject_cache.c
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
#include "backend/member.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "catalog/config.h"
#include "catalog/parse.h"
#include "messages/subject_cache.h"

#define MAX_CACHE_BYTES ((Size) 8 * 1024 * 1024)

/* Whenever a transaction ends, later snapshots differ in one of these. */
typedef struct SnapshotMark
{
	TransactionId xmin;
	TransactionId xmax;
	int64 running;
} SnapshotMark;

typedef struct Cache
{
	MemoryContext memory;
	uint64 changes;
	bool snapshot_bound;
	SnapshotMark snapshot;
	Map subjects; /* by the context and subject as the caller wrote them */
	Map ids;	  /* by context, and guid or id; one with no context is known not to exist */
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
		memory = AllocSetContextCreate(CacheMemoryContext, "schemareg subjects",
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

static CachedSubject *
keep_subject(Subject subject, Rows rows)
{
	CachedSubject *cached = palloc(sizeof(CachedSubject));

	*cached = (CachedSubject){pstrdup(subject.qualified), pstrdup(subject.context),
							  palloc(sizeof(CachedVersion) * rows.count), rows.count};
	for (int i = 0; i < rows.count; i++)
	{
		Row row = rows.items[i];

		cached->versions[i] =
			(CachedVersion){row_int(row, 0), row_int(row, 1), *DatumGetUUIDP(row.values[2]),
							row_bool(row, 3), row_bool(row, 4)};
	}
	return cached;
}

const CachedSubject *
cached_subject(const char *context, const char *name)
{
	Bytes key = pair_key(context, name, strlen(name));

	refresh_cache();

	CachedSubject *cached = map_get(&cache.subjects, key.data, key.length);

	if (cached != NULL)
		return cached;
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

	bool asserts_formats =
		member_bool(config_in_effect(subject)->settings, "validateFormats", false);

	operation_end();

	MemoryContext caller = MemoryContextSwitchTo(cache.memory);

	cached = keep_subject(subject, rows);
	cached->asserts_formats = asserts_formats;
	map_put(&cache.subjects, string_copy(key.data, key.length), key.length, cached);
	MemoryContextSwitchTo(caller);
	return cached;
}

const CachedVersion *
cached_version(const CachedSubject *cached, int version, VersionState up_to)
{
	bool deleted_too = up_to != STATE_LIVE && version != LATEST_VERSION;
	bool any_visible = false;

	for (int i = 0; i < cached->count; i++)
	{
		const CachedVersion *candidate = &cached->versions[i];

		if (!candidate->live && !deleted_too)
			continue;
		if (version == LATEST_VERSION || version == candidate->version)
			return candidate;
		any_visible = true;
	}
	if (!any_visible)
		refuse(REFUSE_SUBJECT_NOT_FOUND, cached->subject);
	refuse(REFUSE_VERSION_NOT_FOUND, psprintf("%d", version), cached->subject);
}

const Schema *
cached_schema(const CachedSubject *cached, const CachedVersion *version)
{
	const Schema *schema = parse_id(cached->context, version->id);

	if (schema == NULL)
		refuse(REFUSE_ID_NOT_FOUND, psprintf("%d", version->id));
	return schema;
}

static Rows
find_framed(const char *context, Framed framed)
{
	if (framed.guid == NULL)
		return QUERY("SELECT context, id, schema IS NULL FROM schemareg.schemas "
					 "WHERE id = $1 AND context = $2",
					 arg_int(framed.id), arg_text(context));
	return QUERY("SELECT context, id, schema IS NULL FROM schemareg.schemas WHERE guid = $1 "
				 "ORDER BY context <> $2, context, id LIMIT 1",
				 ((Arg){UUIDOID, PointerGetDatum(framed.guid), false}), arg_text(context));
}

const CachedId *
cached_id(const char *context, Framed framed)
{
	Bytes key = framed.guid != NULL ? pair_key(context, framed.guid, sizeof(*framed.guid))
									: pair_key(context, &framed.id, sizeof(framed.id));

	refresh_cache();

	CachedId *found = map_get(&cache.ids, key.data, key.length);

	if (found == NULL)
	{
		prepare_to_fill();
		operation_begin();

		Rows rows = find_framed(context, framed);

		operation_end();

		MemoryContext caller = MemoryContextSwitchTo(cache.memory);

		found = palloc0(sizeof(CachedId));
		if (rows.count > 0)
			*found = (CachedId){row_text(rows.items[0], 0), row_int(rows.items[0], 1),
								row_bool(rows.items[0], 2)};
		map_put(&cache.ids, string_copy(key.data, key.length), key.length, found);
		MemoryContextSwitchTo(caller);
	}
	return found->context != NULL ? found : NULL;
}
