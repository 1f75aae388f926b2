/*
 * write_lock.c
 *	  Who may hold the writer's lock, and what waits for it.
 *
 * A right is checked twice.  The check before the lock keeps a role without the
 * right out of the queue.  The one after it decides, since the writer that we
 * waited for may have taken the right away.  So that no caller can forget the
 * second, each check is noted and the lock repeats it.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/guc.h"
#include "utils/memutils.h"
#include "utils/portal.h"
#include "utils/snapmgr.h"

#include "backend/attempt.h"
#include "backend/changes.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "backend/release.h"
#include "backend/write_lock.h"

/* Bounds how long a reader's commit holds the lock. */
#define MAX_DEFERRED_CHANGES 1000

typedef struct PassedCheck
{
	RightCheck check;
	const char *object;
	const char *action;
} PassedCheck;

typedef struct DeferredChange
{
	ChangeApplier apply;
	const Jv *change;
	Actor actor;
	SubTransactionId asked_in;
} DeferredChange;

/* Of PassedCheck, since the outermost operation began. */
static List *passed_checks;
static MemoryContext check_memory;

/*
 * Of DeferredChange, in the transaction's memory.  They are all applied when the
 * lock is taken, so they wait exactly while it is not held.  They stay listed,
 * because a rollback to a savepoint gives the lock up and undoes them together.
 */
static List *deferred_changes;
static SubTransactionId locked_in;
static CommitHook commit_hook;

static bool
lock_is_held(void)
{
	return locked_in != InvalidSubTransactionId;
}

void
write_lock_recheck(RightCheck check, const char *object, const char *action)
{
	if (lock_is_held() || operation_is_inside_delegate())
		return;
	if (check_memory == NULL)
		check_memory =
			AllocSetContextCreate(TopMemoryContext, "schemareg checks", ALLOCSET_SMALL_SIZES);

	MemoryContext caller = MemoryContextSwitchTo(check_memory);
	PassedCheck *passed = palloc(sizeof(PassedCheck));

	*passed = (PassedCheck){check, pstrdup(object), pstrdup(action)};
	passed_checks = lappend(passed_checks, passed);
	MemoryContextSwitchTo(caller);
}

void
write_lock_forget_checks(void)
{
	if (passed_checks != NIL)
		MemoryContextReset(check_memory);
	passed_checks = NIL;
}

static void
require_writable_transaction(void)
{
	if (operation_is_inside_delegate())
		refuse(REFUSE_NOT_ALLOWED, "a rule or an audit hook cannot change the registry");
	PreventCommandIfReadOnly("a change to the registry");
	PreventCommandIfParallelMode("a change to the registry");
	require_current_sql();
}

static void watch_transactions(void);

static void
take_lock(void)
{
	bool was_held = lock_is_held();
	ListCell *cell;

	watch_transactions();
	LockRelationOid(changes_watch()->write_lock, ExclusiveLock);
	if (!was_held)
		locked_in = GetCurrentSubTransactionId();
	if (IsolationUsesXactSnapshot() && !changes_are_all_visible())
		ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg("could not serialize access due to a concurrent change to the registry"),
				errhint("Retry the transaction."));

	/* With synchronous_commit off, a crash could forget an id that messages already carry. */
	ForceSyncCommit();
	if (was_held)
		return;

	require_right(RIGHT_READ, "read the registry");
	foreach (cell, passed_checks)
	{
		const PassedCheck *passed = lfirst(cell);

		passed->check(passed->object, passed->action);
	}
	foreach (cell, deferred_changes)
	{
		const DeferredChange *deferred = lfirst(cell);

		operation_begin_as(deferred->actor);
		deferred->apply(deferred->change);
		operation_end();
	}
}

void
operation_lock(void)
{
	require_writable_transaction();
	if (!lock_is_held() && passed_checks == NIL)
		require_right(RIGHT_WRITE, "change the registry");
	take_lock();
}

static const char *
copy_text(const char *text)
{
	return text == NULL ? NULL : pstrdup(text);
}

static void
defer(ChangeApplier apply, const Jv *change)
{
	if (list_length(deferred_changes) >= MAX_DEFERRED_CHANGES)
		refuse(REFUSE_OVER_LIMIT,
			   psprintf("a role that is not a writer may make %d changes in one transaction",
						MAX_DEFERRED_CHANGES));
	watch_transactions();

	Actor actor = operation_actor();
	MemoryContext caller = MemoryContextSwitchTo(TopTransactionContext);
	DeferredChange *deferred = palloc(sizeof(DeferredChange));
	const char *text = jv_text(change);

	actor.reason = copy_text(actor.reason);
	actor.origin = (Origin){copy_text(actor.origin.front), copy_text(actor.origin.login),
							copy_text(actor.origin.client_addr)};
	*deferred = (DeferredChange){apply, jv_parse(text, strlen(text), (JvSyntax){0}), actor,
								 GetCurrentSubTransactionId()};
	deferred_changes = lappend(deferred_changes, deferred);
	MemoryContextSwitchTo(caller);
}

void
write_lock_apply_or_defer(ChangeApplier apply, const Jv *change)
{
	require_writable_transaction();

	/* The listener's executor commits at once, whatever its client does. */
	if (lock_is_held() || caller_has_right(RIGHT_WRITE) ||
		strcmp(operation_origin().front, "http") == 0)
	{
		take_lock();
		apply(change);
	}
	else
		defer(apply, change);
}

List *
write_lock_deferred(ChangeApplier apply)
{
	List *changes = NIL;
	ListCell *cell;

	foreach (cell, deferred_changes)
	{
		const DeferredChange *deferred = lfirst(cell);

		if (!lock_is_held() && deferred->apply == apply)
			changes = lappend(changes, unconstify(Jv *, deferred->change));
	}
	return changes;
}

static void
lock_for_deferred(void *state pg_attribute_unused())
{
	PushActiveSnapshot(GetTransactionSnapshot());
	operation_begin_as(((DeferredChange *) linitial(deferred_changes))->actor);
	require_writable_transaction();
	take_lock();
	operation_end();
	PopActiveSnapshot();
}

/*
 * Nothing that the client controls may come between here and the commit.  Its
 * deferred triggers have run.  A client that stops reading could still stall a
 * message, so no notice is sent, and an error is raised only once the lock is given up.
 */
void
write_lock_at_commit(void (*work)(void *state), void *state)
{
	int guc_level = NewGUCNestLevel();

	(void) set_config_option("client_min_messages", "error", PGC_USERSET, PGC_S_SESSION,
							 GUC_ACTION_SAVE, true, 0, false);

	ErrorData *error = attempt(work, state);

	AtEOXact_GUC(false, guc_level);
	if (error != NULL)
		ReThrowError(error);

	/* A hook may have left a cursor open. */
	PreCommit_Portals(false);
}

void
write_lock_set_commit_hook(CommitHook hook)
{
	Assert(commit_hook == NULL || commit_hook == hook);
	commit_hook = hook;
	watch_transactions();
}

static void
on_transaction(XactEvent event, void *arg pg_attribute_unused())
{
	if (commit_hook != NULL && (event == XACT_EVENT_PRE_COMMIT || event == XACT_EVENT_PRE_PREPARE))
		commit_hook(event == XACT_EVENT_PRE_PREPARE);

	bool changes_wait = deferred_changes != NIL && !lock_is_held();

	if (event == XACT_EVENT_PRE_PREPARE && changes_wait)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot PREPARE a change to the registry by a role that is not a writer"));
	if (event == XACT_EVENT_PRE_COMMIT && changes_wait)
		write_lock_at_commit(lock_for_deferred, NULL);

	/* Or a failover to a synchronous standby could forget an id. */
	if (event == XACT_EVENT_PRE_COMMIT && lock_is_held() &&
		synchronous_commit < SYNCHRONOUS_COMMIT_REMOTE_WRITE)
		(void) set_config_option("synchronous_commit", "on", PGC_USERSET, PGC_S_SESSION,
								 GUC_ACTION_LOCAL, true, 0, false);

	if (event == XACT_EVENT_COMMIT || event == XACT_EVENT_ABORT || event == XACT_EVENT_PREPARE)
	{
		deferred_changes = NIL;
		locked_in = InvalidSubTransactionId;
	}
}

static void
on_subtransaction(SubXactEvent event, SubTransactionId subtransaction,
				  SubTransactionId parent pg_attribute_unused(), void *arg pg_attribute_unused())
{
	if (event != SUBXACT_EVENT_ABORT_SUB)
		return;
	if (locked_in >= subtransaction)
		locked_in = InvalidSubTransactionId;
	while (deferred_changes != NIL &&
		   ((DeferredChange *) llast(deferred_changes))->asked_in >= subtransaction)
		deferred_changes = list_delete_last(deferred_changes);
}

static void
watch_transactions(void)
{
	static bool watching;

	if (watching)
		return;
	RegisterXactCallback(on_transaction, NULL);
	RegisterSubXactCallback(on_subtransaction, NULL);
	watching = true;
}
