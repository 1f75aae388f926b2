/*
 * changes.h
 *	  How a process learns that what it has cached may be stale.
 *
 * A writer invalidates an empty table's relcache entry.  PostgreSQL delivers
 * that on commit to every backend, on standbys too, and on abort to the writer.
 */
#ifndef SCHEMAREG_CHANGES_H
#define SCHEMAREG_CHANGES_H

/* Counters that only grow.  Read them before computing what is to be cached. */
typedef struct Changes
{
	uint64 any; /* something changed */
	uint64 ids; /* an answer about an existing id may have changed; "any" moves too */
} Changes;

/* The tables that carry the signals, and their owner.  All zero without the extension. */
typedef struct Sentinels
{
	Oid write_lock;
	Oid id_changes;
	Oid owner;
} Sentinels;

/* Needs a transaction but no operation.  Starts the counting. */
extern const Sentinels *changes_watch(void);

/*
 * Needs no transaction.  As fresh as the last AcceptInvalidationMessages().
 * Once the extension is dropped, or until changes_watch() has found it, every
 * relcache invalidation moves both counters.
 */
extern Changes changes_seen(void);

/* Whether a query would see every committed change.  Needs an operation. */
extern bool changes_are_all_visible(void);

/*
 * Call, in an operation, before caching what a query has read.  If its snapshot
 * is old, the counters move when the transaction ends.
 */
extern void changes_note_caching(void);

/* Moves this process's counters at once, and those of the others at the commit. */
extern void changes_announce(bool ids);

#endif
