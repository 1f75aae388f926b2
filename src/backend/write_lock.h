/*
 * write_lock.h
 *	  Who may hold the writer's lock, and what waits for it.
 *
 * operation_lock(), in operation.h, is all that most code needs.
 */
#ifndef SCHEMAREG_WRITE_LOCK_H
#define SCHEMAREG_WRITE_LOCK_H

#include "nodes/pg_list.h"

#include "formats/base/json.h"

/* Refuses a caller who may not do "action" to "object". */
typedef void (*RightCheck)(const char *object, const char *action);

/* The caller has passed this check.  operation_lock() will make it again once it has the lock. */
extern void write_lock_recheck(RightCheck check, const char *object, const char *action);

/* For the start of an outermost operation. */
extern void write_lock_forget_checks(void);

/*
 * A change that a role may make though it may only read.  Such a role must not
 * hold the lock for as long as it likes, so its change is made as the transaction
 * commits, or when the transaction takes the lock for another reason.  "apply"
 * runs under the lock, with the present caller and reason, and must check again
 * whatever the change depends on.
 */
typedef void (*ChangeApplier)(const Jv *change);

extern void write_lock_apply_or_defer(ChangeApplier apply, const Jv *change);

/* The changes, as Jv, that still wait for "apply", oldest first.  Needs no operation. */
extern List *write_lock_deferred(ChangeApplier apply);

/*
 * The hook runs as each transaction commits or is prepared, before what the lock
 * itself does then.  A transaction callback has no such place in the order.
 */
typedef void (*CommitHook)(bool is_prepare);

extern void write_lock_set_commit_hook(CommitHook hook);

/* From the hook: run work that takes the lock, out of the client's reach.  It hears no warning. */
extern void write_lock_at_commit(void (*work)(void *state), void *state);

#endif
