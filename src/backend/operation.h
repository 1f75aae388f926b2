/*
 * operation.h
 *	  Who is calling, with what rights, and the writer's lock.
 *
 * Entry points are SECURITY INVOKER, so that they can see the caller.  Each
 * opens an operation, which remembers the caller and switches to the extension's
 * owner with pinned settings.  Everything else in this layer expects to run
 * inside one.  The abort of a transaction or subtransaction closes the
 * operations opened in it.
 */
#ifndef SCHEMAREG_OPERATION_H
#define SCHEMAREG_OPERATION_H

#include "datatype/timestamp.h"

typedef enum Right
{
	RIGHT_READ,
	RIGHT_WRITE,
	RIGHT_ADMIN,
} Right;

/* Refuses a caller who may not read.  A nested operation keeps the caller and reason. */
extern void operation_begin(void);

/* For a caller who acts on another role's rights.  The audit log names the caller. */
extern void operation_begin_vouched(Oid caller, Oid voucher);

/* Ends operation_begin or operation_delegate. */
extern void operation_end(void);

/*
 * Run a user's function as "role" until operation_end: as a restricted
 * operation, in a new GUC nest level, and unable to write through the gate.
 */
extern void operation_delegate(Oid role);

/* Whether the registry's own code is what is running now. */
extern bool operation_is_open(void);

/* Whether a user's function has called it. */
extern bool operation_is_inside_delegate(void);

/* How many operations are open, one inside another.  Needs none. */
extern int operation_depth(void);

extern Oid operation_caller(void);
extern Oid operation_voucher(void); /* whose rights count; as a rule, the caller */
extern Oid extension_owner(void);
extern bool caller_has_right(Right right);

/* "action" completes "permission denied to ...". */
extern void require_right(Right right, const char *action);

/* The check that operation_begin makes, for answers from a cache.  Needs no operation. */
extern void require_reader(void);

/* Why the changes are made.  Without one, the setting schemareg.reason applies. */
extern void operation_set_reason(const char *reason);
extern const char *operation_reason(void);

/*
 * Become the only writer, until the transaction ends.  Call before reading
 * anything that a change depends on, and after require_right() or the like:
 * those checks are repeated once the lock is held, and a mere reader who has
 * passed none is refused.  Raises 25006 in a read-only transaction, and 40001 if
 * the transaction's snapshot lacks an earlier writer's change.
 */
extern void operation_lock(void);

/* When what was read since the outermost begin lapses, as a temporary level does; or DT_NOEND. */
extern TimestampTz operation_valid_until(void);
extern void operation_expires_at(TimestampTz time);

/* Where changes come from, for the audit log. */
typedef struct Origin
{
	const char *front;		 /* "sql", "http" or "postgrest" */
	const char *login;		 /* NULL for the session's user */
	const char *client_addr; /* NULL for the session's peer */
} Origin;

/* Holds, with its strings uncopied, until the open operation ends. */
extern void operation_set_origin(Origin origin);
extern Origin operation_origin(void);

/* All that the audit log takes from an operation, for a change that is made after it has ended. */
typedef struct Actor
{
	Oid role;
	const char *reason;
	Origin origin;
} Actor;

extern Actor operation_actor(void);
extern void operation_begin_as(Actor actor);

#endif
