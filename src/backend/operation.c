/*
 * operation.c
 *	  Who is calling, and with what rights.
 */
#include "postgres.h"

#include "access/xact.h"
#include "commands/dbcommands.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "backend/attempt.h"
#include "backend/changes.h"
#include "backend/member.h"
#include "backend/operation.h"
#include "backend/pinned_settings.h"
#include "backend/refusal.h"
#include "backend/settings.h"
#include "backend/write_lock.h"

#define MAX_FRAMES 64

typedef struct Frame
{
	Oid caller;
	Oid voucher; /* whose rights count: the caller, unless another vouches for it */
	const char *reason;
	Origin origin;
	bool delegated;		  /* a user's function is what runs */
	bool inside_delegate; /* here or in an outer frame */
	SubTransactionId subtransaction;

	/* What to go back to.  The nest level is 0 if the frame changed nothing. */
	Oid outer_user;
	int outer_security;
	int guc_level;
} Frame;

static Frame frames[MAX_FRAMES];
static int nframes;
static TimestampTz valid_until;

static const char *const right_roles[] = {
	[RIGHT_READ] = "schemareg_reader",
	[RIGHT_WRITE] = "schemareg_writer",
	[RIGHT_ADMIN] = "schemareg_admin",
};

/* An abort restores the user and the settings by itself. */
static void
on_transaction(XactEvent event, void *arg pg_attribute_unused())
{
	if (event == XACT_EVENT_ABORT || event == XACT_EVENT_PARALLEL_ABORT)
		nframes = 0;
}

static void
on_subtransaction(SubXactEvent event, SubTransactionId subtransaction,
				  SubTransactionId parent pg_attribute_unused(), void *arg pg_attribute_unused())
{
	if (event == SUBXACT_EVENT_ABORT_SUB)
		while (nframes > 0 && frames[nframes - 1].subtransaction >= subtransaction)
			nframes--;
}

static Frame *
current_frame(void)
{
	if (nframes == 0)
		elog(ERROR, "no registry operation is open");
	return &frames[nframes - 1];
}

static Frame *
push_frame(void)
{
	static bool watching;

	if (!watching)
	{
		RegisterXactCallback(on_transaction, NULL);
		RegisterSubXactCallback(on_subtransaction, NULL);
		watching = true;
	}
	if (nframes == MAX_FRAMES)
		refuse(REFUSE_OVER_LIMIT, "rules or hooks call the registry too many levels deep");

	Frame *frame = &frames[nframes];

	if (nframes == 0)
	{
		*frame = (Frame){.origin.front = "sql"};
		valid_until = DT_NOEND;
		write_lock_forget_checks();
	}
	else
		*frame = frames[nframes - 1];
	frame->guc_level = 0;
	frame->subtransaction = GetCurrentSubTransactionId();
	nframes++;
	return frame;
}

static void
switch_user(Frame *frame, Oid role, int security)
{
	GetUserIdAndSecContext(&frame->outer_user, &frame->outer_security);
	SetUserIdAndSecContext(role, frame->outer_security | SECURITY_LOCAL_USERID_CHANGE | security);
	frame->guc_level = NewGUCNestLevel();
}

Oid
extension_owner(void)
{
	Oid owner = changes_watch()->owner;

	if (!OidIsValid(owner))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_SCHEMA),
				errmsg("extension \"pg_schemareg\" is not installed in database \"%s\"",
					   get_database_name(MyDatabaseId)),
				errhint("Run CREATE EXTENSION pg_schemareg there."));
	return owner;
}

static void
become_owner(Frame *frame, Oid owner)
{
	frame->delegated = false;
	switch_user(frame, owner, 0);
	pin_settings_for_registry();
}

void
operation_begin(void)
{
	if (operation_is_open())
	{
		push_frame();
		return;
	}

	Oid owner = extension_owner();
	Frame *frame = push_frame();

	frame->caller = frame->voucher = GetUserId();
	require_right(RIGHT_READ, "read the registry");
	become_owner(frame, owner);
}

Actor
operation_actor(void)
{
	const char *reason = operation_reason();

	/* A blank reason keeps a later schemareg.reason from standing in. */
	return (Actor){operation_caller(), reason != NULL ? reason : "", operation_origin()};
}

void
operation_begin_as(Actor actor)
{
	Oid owner = extension_owner();
	Frame *frame = push_frame();

	frame->caller = frame->voucher = actor.role;
	frame->reason = actor.reason;
	frame->origin = actor.origin;
	require_right(RIGHT_READ, "read the registry");
	become_owner(frame, owner);
}

void
operation_begin_vouched(Oid caller, Oid voucher)
{
	Oid owner = extension_owner();
	Frame *frame = push_frame();

	frame->caller = caller;
	frame->voucher = voucher;
	become_owner(frame, owner);
}

void
operation_delegate(Oid role)
{
	Assert(operation_is_open());
	Assert(!host_is_trying());

	Frame *frame = push_frame();

	frame->delegated = frame->inside_delegate = true;
	switch_user(frame, role, SECURITY_RESTRICTED_OPERATION);
	pin_settings_for_delegate();

	/* No signal tells of a change to a user's function, or to what it reads. */
	operation_expires_at(GetCurrentTimestamp());
}

void
operation_end(void)
{
	Frame *frame = current_frame();

	if (frame->guc_level != 0)
	{
		AtEOXact_GUC(false, frame->guc_level);
		SetUserIdAndSecContext(frame->outer_user, frame->outer_security);
	}
	nframes--;
}

bool
operation_is_open(void)
{
	return nframes > 0 && !frames[nframes - 1].delegated;
}

bool
operation_is_inside_delegate(void)
{
	return current_frame()->inside_delegate;
}

int
operation_depth(void)
{
	return nframes;
}

Oid
operation_caller(void)
{
	return current_frame()->caller;
}

Oid
operation_voucher(void)
{
	return current_frame()->voucher;
}

static bool
role_has_right(Oid caller, Right right)
{
	/* A grant between the three roles may have been revoked, so ask about each. */
	for (size_t i = right; i < lengthof(right_roles); i++)
	{
		Oid role = get_role_oid(right_roles[i], true);

		if (OidIsValid(role) && has_privs_of_role(caller, role))
			return true;
	}
	return has_privs_of_role(caller, extension_owner());
}

bool
caller_has_right(Right right)
{
	return role_has_right(operation_voucher(), right);
}

void
require_reader(void)
{
	if (role_has_right(GetUserId(), RIGHT_READ))
		return;

	/* This words the refusal. */
	operation_begin();
	operation_end();
}

static void
require_role(const char *role, const char *action)
{
	for (Right right = RIGHT_READ; right <= RIGHT_ADMIN; right++)
		if (strcmp(right_roles[right], role) == 0)
			require_right(right, action);
}

void
require_right(Right right, const char *action)
{
	if (!caller_has_right(right))
		refuse_worded(REFUSE_NOT_ALLOWED,
					  (Wording){.message = psprintf("permission denied to %s", action),
								.detail = psprintf("Role \"%s\" is not a member of %s.",
												   GetUserNameFromId(operation_caller(), false),
												   right_roles[right])});
	if (right != RIGHT_READ)
		write_lock_recheck(require_role, right_roles[right], action);
}

void
operation_set_reason(const char *reason)
{
	if (reason != NULL)
		current_frame()->reason = reason;
}

const char *
operation_reason(void)
{
	const char *reason = current_frame()->reason;

	if (reason == NULL)
		reason = reason_setting;
	return text_is_blank(reason) ? NULL : reason;
}

TimestampTz
operation_valid_until(void)
{
	return valid_until;
}

void
operation_expires_at(TimestampTz time)
{
	valid_until = Min(valid_until, time);
}

void
operation_set_origin(Origin origin)
{
	current_frame()->origin = origin;
}

Origin
operation_origin(void)
{
	return current_frame()->origin;
}
