/*
 * changes.c
 *	  Signals that cached answers are stale, carried by relcache invalidation.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "backend/query.h"
#include "catalog/dependency.h"
#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "backend/changes.h"

static Changes counters;
static Sentinels sentinels;
static bool sentinels_are_current;

/*
 * The subtransaction that last queued each signal.  One signal for each keeps a
 * bulk import from flooding every other backend's queue.
 */
static SubTransactionId announced_any;
static SubTransactionId announced_ids;

/*
 * A snapshot may be older than a signal that has been counted, so what is read
 * on it and cached would pass for fresh.  No snapshot outlives its transaction,
 * so such a signal is counted again when the transaction ends.
 */
static bool recount_any;
static bool recount_ids;

/* Whether this transaction's snapshot has been compared with the latest. */
static bool snapshot_is_checked;

static void
count_change(bool ids)
{
	counters.any++;
	if (ids)
		counters.ids++;
}

static void
on_invalidation(Datum arg pg_attribute_unused(), Oid relation)
{
	bool unknown = !OidIsValid(relation) || !OidIsValid(sentinels.write_lock);

	if (unknown || relation == sentinels.write_lock || relation == sentinels.id_changes)
	{
		bool ids = unknown || relation == sentinels.id_changes;

		count_change(ids);
		recount_any |= FirstSnapshotSet;
		recount_ids |= FirstSnapshotSet && ids;
		sentinels_are_current = false;
	}
}

/* What this backend cached of its own changes is wrong once they are gone. */
static void
forget_own_changes(void)
{
	if (announced_any != InvalidSubTransactionId)
		count_change(true);
}

static void
on_transaction(XactEvent event, void *arg pg_attribute_unused())
{
	if (event == XACT_EVENT_ABORT || event == XACT_EVENT_PREPARE)
		forget_own_changes();
	if (event != XACT_EVENT_ABORT && event != XACT_EVENT_PREPARE && event != XACT_EVENT_COMMIT)
		return;

	if (recount_any)
		count_change(recount_ids);
	recount_any = recount_ids = snapshot_is_checked = false;
	announced_any = announced_ids = InvalidSubTransactionId;
}

static void
on_subtransaction(SubXactEvent event, SubTransactionId subtransaction,
				  SubTransactionId parent pg_attribute_unused(), void *arg pg_attribute_unused())
{
	if (event == SUBXACT_EVENT_ABORT_SUB && announced_any >= subtransaction)
		forget_own_changes();
}

static Sentinels
find_sentinels(void)
{
	Oid schema = get_namespace_oid("schemareg", true);
	Sentinels found = {get_relname_relid("write_lock", schema),
					   get_relname_relid("id_changes", schema), InvalidOid};

	/* Without the extension, anyone might have made a table of that name. */
	if (found.write_lock != sentinels.write_lock &&
		!OidIsValid(getExtensionOfObject(RelationRelationId, found.write_lock)))
		return (Sentinels){0};

	HeapTuple table = SearchSysCache1(RELOID, ObjectIdGetDatum(found.write_lock));

	if (!HeapTupleIsValid(table))
		return (Sentinels){0};
	found.owner = ((Form_pg_class) GETSTRUCT(table))->relowner;
	ReleaseSysCache(table);
	return found;
}

const Sentinels *
changes_watch(void)
{
	static bool watching;

	if (!watching)
	{
		CacheRegisterRelcacheCallback(on_invalidation, 0);
		RegisterXactCallback(on_transaction, NULL);
		RegisterSubXactCallback(on_subtransaction, NULL);
		watching = true;

		/* There queries keep the statement's snapshot, which is older than the counting. */
		recount_any = recount_ids = IsInParallelMode();
	}

	/* Looking may itself take in an invalidation. */
	while (!sentinels_are_current)
	{
		uint64 before = counters.any;

		sentinels = find_sentinels();
		sentinels_are_current = counters.any == before;
	}
	return &sentinels;
}

Changes
changes_seen(void)
{
	return counters;
}

/* Every change adds an audit row, so a snapshot that has the last one has them all. */
bool
changes_are_all_visible(void)
{
	static const char *const sql = "SELECT max(seq) FROM schemareg.audit_log";
	Rows latest = query_run_latest(sql, (const Arg[]){{0}});

	return row_bigint(latest.items[0], 0) == row_bigint(QUERY(sql).items[0], 0);
}

/* The snapshot may be imported, or older than the counting: no signal would then have come. */
void
changes_note_caching(void)
{
	if (!IsolationUsesXactSnapshot() || snapshot_is_checked)
		return;

	if (IsInParallelMode() || !changes_are_all_visible())
		recount_any = recount_ids = true;
	snapshot_is_checked = true;
}

static void
announce_once(Oid sentinel, SubTransactionId *announced)
{
	if (*announced != GetCurrentSubTransactionId())
		CacheInvalidateRelcacheByRelid(sentinel);
	*announced = GetCurrentSubTransactionId();
}

void
changes_announce(bool ids)
{
	announce_once(changes_watch()->write_lock, &announced_any);
	if (ids)
		announce_once(changes_watch()->id_changes, &announced_ids);
	count_change(ids);
}
