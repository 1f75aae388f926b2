/*
 * ddl.c
 *	  The event triggers, which note what DDL touches so that the commit can judge it.
 *
 * They only note addresses.  All else waits for the commit, when the tables have
 * their final shape.  That is a transaction callback and not a deferred trigger,
 * which SET CONSTRAINTS would fire half-way through a migration.
 *
 * This runs for every role's DDL on every table.  So until a binding is found it
 * runs no query, opens no operation and asks for no right.
 */
#include "postgres.h"

#include "access/xact.h"
#include "commands/event_trigger.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/fmgroids.h"
#include "utils/memutils.h"
#include "utils/tuplestore.h"

#include "backend/refusal.h"
#include "backend/write_lock.h"
#include "tables/binding/migration.h"
#include "tables/binding/reach.h"

PG_FUNCTION_INFO_V1(schemareg_note_ddl);

/* Of Touch, in TopTransactionContext, oldest first. */
static List *touches;

/* An audit hook may itself run DDL, so there can be more than one round. */
static void
judge_touches(bool is_prepare)
{
	while (touches != NIL)
	{
		MemoryContext memory =
			AllocSetContextCreate(TopTransactionContext, "schemareg DDL", ALLOCSET_DEFAULT_SIZES);
		MemoryContext outer = MemoryContextSwitchTo(memory);
		List *migrations = migrations_reached_by(touches);

		touches = NIL;
		if (migrations != NIL)
			migrations_commit(migrations, is_prepare);
		MemoryContextSwitchTo(outer);
		MemoryContextDelete(memory);
	}
}

static void
on_transaction(XactEvent event, void *unused)
{
	if (event == XACT_EVENT_COMMIT || event == XACT_EVENT_ABORT || event == XACT_EVENT_PREPARE)
		touches = NIL;
}

static void
on_subtransaction(SubXactEvent event, SubTransactionId subtransaction, SubTransactionId parent,
				  void *unused)
{
	while (event == SUBXACT_EVENT_ABORT_SUB && touches != NIL &&
		   ((Touch *) llast(touches))->subtransaction >= subtransaction)
		touches = list_delete_last(touches);
}

static void
note_touch(Oid catalog, Oid object)
{
	MemoryContext outer = MemoryContextSwitchTo(TopTransactionContext);
	Touch *touch = palloc(sizeof(Touch));

	*touch = (Touch){{catalog, object}, GetUserId(), GetCurrentSubTransactionId()};
	touches = lappend(touches, touch);
	MemoryContextSwitchTo(outer);
}

/* Of one of the server's functions whose rows start with classid and objid. */
static void
note_rows_of(Oid function)
{
	LOCAL_FCINFO(call, 0);
	FmgrInfo info;
	ReturnSetInfo result = {.type = T_ReturnSetInfo,
							.econtext = CreateStandaloneExprContext(),
							.allowedModes = SFRM_Materialize};

	fmgr_info(function, &info);
	InitFunctionCallInfoData(*call, &info, 0, InvalidOid, NULL, (Node *) &result);
	(void) FunctionCallInvoke(call);

	TupleTableSlot *slot = MakeSingleTupleTableSlot(result.setDesc, &TTSOpsMinimalTuple);

	while (tuplestore_gettupleslot(result.setResult, true, false, slot))
	{
		slot_getsomeattrs(slot, 2);
		if (!slot->tts_isnull[1])
			note_touch(DatumGetObjectId(slot->tts_values[0]),
					   DatumGetObjectId(slot->tts_values[1]));
	}
	ExecDropSingleTupleTableSlot(slot);
	tuplestore_end(result.setResult);
	FreeExprContext(result.econtext, true);
}

Datum
schemareg_note_ddl(PG_FUNCTION_ARGS)
{
	static bool watching;

	if (!CALLED_AS_EVENT_TRIGGER(fcinfo))
		refuse(REFUSE_INVALID_ARGUMENT, "this function can only be called as an event trigger");

	const EventTriggerData *trigger = (EventTriggerData *) fcinfo->context;

	/* A restore refreshes materialized views after it has made the event triggers. */
	if (IsBinaryUpgrade || trigger->tag == CMDTAG_REFRESH_MATERIALIZED_VIEW)
		PG_RETURN_VOID();
	if (!watching)
	{
		RegisterXactCallback(on_transaction, NULL);
		RegisterSubXactCallback(on_subtransaction, NULL);
		write_lock_set_commit_hook(judge_touches);
		watching = true;
	}
	note_rows_of(strcmp(trigger->event, "sql_drop") == 0 ? F_PG_EVENT_TRIGGER_DROPPED_OBJECTS
														 : F_PG_EVENT_TRIGGER_DDL_COMMANDS);
	PG_RETURN_VOID();
}
