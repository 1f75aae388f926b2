/*
 * guard.c
 *	  The triggers on the base tables: who may write, and the audit row for each change.
 *
 * Triggers also fire while a dump is restored.  A row that already has its
 * audit position, and comes from the owner, is being restored and passes as it
 * is.  verify_audit() finds such a row if the log does not account for it.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "commands/trigger.h"
#include "executor/executor.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "replication/logicalworker.h"
#include "replication/origin.h"
#include "utils/acl.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/tuplestore.h"

#include "audit/audit.h"
#include "backend/call.h"
#include "backend/changes.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "registry/derived.h"

/* Anyone may put these functions on a table of their own, which must not reach the log. */
static TriggerData *
trigger_on_own_table(FunctionCallInfo fcinfo)
{
	TriggerData *trigger = required_trigger(fcinfo);

	if (RelationGetNamespace(trigger->tg_relation) !=
			get_rel_namespace(changes_watch()->write_lock) ||
		trigger->tg_relation->rd_rel->relowner != extension_owner())
		refuse(REFUSE_NOT_ALLOWED, "this trigger is only for the registry's own tables");
	return trigger;
}

static const AuditedTable *
audited_table_of(const TriggerData *trigger)
{
	for (const AuditedTable *table = audited_tables; table->relation != NULL; table++)
		if (strcmp(table->relation, RelationGetRelationName(trigger->tg_relation)) == 0)
			return table;
	return NULL;
}

static bool
user_may_restore(void)
{
	return !operation_is_open() && has_privs_of_role(GetUserId(), extension_owner());
}

/* Whether rows are arriving from a publisher, whose registry has checked and audited them. */
static bool
is_replicating(void)
{
	return SessionReplicationRole == SESSION_REPLICATION_ROLE_REPLICA &&
		   (IsLogicalWorker() || replorigin_session_origin != InvalidRepOriginId);
}

static void refuse_direct_write(const TriggerData *trigger) __attribute__((noreturn));

static void
refuse_direct_write(const TriggerData *trigger)
{
	refuse_worded(
		REFUSE_NOT_ALLOWED,
		(Wording){.message = psprintf("table schemareg.%s cannot be changed directly",
									  RelationGetRelationName(trigger->tg_relation)),
				  .hint =
					  "Use the registry's functions, such as register() and delete_version()."});
}

/* BEFORE each statement, on every table. */
PG_FUNCTION_INFO_V1(schemareg_guard_statement);
Datum
schemareg_guard_statement(PG_FUNCTION_ARGS)
{
	const TriggerData *trigger = trigger_on_own_table(fcinfo);
	const AuditedTable *table = audited_table_of(trigger);

	if (operation_is_open())
		return PointerGetDatum(NULL);
	if (is_replicating())
	{
		changes_announce(true);
		return PointerGetDatum(NULL);
	}

	bool may_be_restore = TRIGGER_FIRED_BY_INSERT(trigger->tg_event) && user_may_restore();

	if (table != NULL && table->plain_dml && !TRIGGER_FIRED_BY_TRUNCATE(trigger->tg_event))
	{
		if (SessionReplicationRole == SESSION_REPLICATION_ROLE_REPLICA && !may_be_restore)
			refuse_worded(
				REFUSE_NOT_ALLOWED,
				(Wording){
					.message = psprintf(
						"table schemareg.%s cannot be changed while session_replication_role is replica",
						table->relation),
					.detail = "The change would not be audited.",
					.hint = "Reset the setting, or use the registry's functions."});
		operation_begin();
		require_right(RIGHT_ADMIN, psprintf("change schemareg.%s", table->relation));
		operation_lock();
		operation_end();
	}
	else if (!may_be_restore)
		refuse_direct_write(trigger);

	/* A listener may be running while a dump is restored. */
	if (user_may_restore())
		changes_announce(true);
	return PointerGetDatum(NULL);
}

/* AFTER each row, on every table of a subscriber, where no statement trigger fires. */
PG_FUNCTION_INFO_V1(schemareg_signal_replicated);
Datum
schemareg_signal_replicated(PG_FUNCTION_ARGS)
{
	(void) trigger_on_own_table(fcinfo);
	if (is_replicating())
		changes_announce(true);
	return PointerGetDatum(NULL);
}

static HeapTuple
with_audit_seq(HeapTuple tuple, TupleDesc desc, int64 seq)
{
	int column = SPI_fnumber(desc, "audit_seq");

	return heap_modify_tuple_by_cols(tuple, desc, 1, &column, &(Datum){Int64GetDatum(seq)},
									 &(bool){false});
}

/* Such an INSERT fails, does nothing, or comes back as the UPDATE of ON CONFLICT. */
static bool
scope_is_taken(const Change *change)
{
	return QUERY("SELECT FROM schemareg.config WHERE scope = $1 AND $2 = 'config' UNION ALL "
				 "SELECT FROM schemareg.modes WHERE scope = $1 AND $2 = 'modes'",
				 arg_text(change->subject), arg_text(change->relation))
			   .count > 0;
}

static void
require_same_key(const AuditedTable *table, const Change *change)
{
	for (const char *const *column = table->key; *column != NULL; column++)
		if (!jv_equal(jv_get(change->before, *column), jv_get(change->after, *column)))
			refuse(REFUSE_INVALID_ARGUMENT,
				   psprintf("column \"%s\" of schemareg.%s cannot be changed; delete the row and "
							"insert another",
							*column, table->relation));
}

static Jv *
extended(const AuditedTable *table, const Jv *image)
{
	if (image == NULL)
		return NULL;

	Jv *copy = jv_copy(image);

	if (table->extend != NULL)
		table->extend(copy);
	return copy;
}

/* Check and log a change, and return the row to store.  Either row may be NULL. */
static HeapTuple
audit_change(const AuditedTable *table, HeapTuple old, HeapTuple new, TupleDesc desc, bool plain)
{
	AuditHead head = audit_head();
	const Jv *given = new == NULL ? NULL : row_image(table, new, desc);
	Change change = {
		.seq = head.seq + 1,
		.relation = table->relation,
		.action = new == NULL ? table->drop_action : table->set_action,
		.before = old == NULL ? NULL : row_image(table, old, desc),
		.after = new == NULL ? NULL : jv_copy(given),
	};

	if (table->subject_column != NULL)
		change.subject = jv_get_text(new == NULL ? change.before : given, table->subject_column);
	if (old != NULL && new != NULL)
		require_same_key(table, &change);
	if (old == NULL && plain && scope_is_taken(&change))
		return with_audit_seq(new, desc, 0);

	if (table->check != NULL)
		table->check(&change);

	/* There is nothing to log, but our own code may have changed a derived column. */
	if (jv_equal(change.before, change.after))
		return plain ? heap_copytuple(old) : row_amend(new, desc, given, change.after);

	HeapTuple stored =
		new == NULL ? old
					: with_audit_seq(row_amend(new, desc, given, change.after), desc, change.seq);

	change.before = extended(table, change.before);
	change.after = extended(table, change.after);
	audit_append(&head, &change);
	return stored;
}

/* BEFORE each row, on the audited tables. */
PG_FUNCTION_INFO_V1(schemareg_audit_row);
Datum
schemareg_audit_row(PG_FUNCTION_ARGS)
{
	const TriggerData *trigger = trigger_on_own_table(fcinfo);
	const AuditedTable *table = audited_table_of(trigger);
	TupleDesc desc = RelationGetDescr(trigger->tg_relation);
	bool inserts = TRIGGER_FIRED_BY_INSERT(trigger->tg_event);
	HeapTuple old = inserts ? NULL : trigger->tg_trigtuple;
	HeapTuple new = inserts ? trigger->tg_trigtuple : trigger->tg_newtuple;
	bool plain = !operation_is_open();
	bool positioned = inserts && !heap_attisnull(new, SPI_fnumber(desc, "audit_seq"), desc);

	if (table == NULL)
		elog(ERROR, "table \"%s\" is not audited", RelationGetRelationName(trigger->tg_relation));
	if (positioned && user_may_restore())
		return PointerGetDatum(new);
	if (plain && (positioned || !table->plain_dml))
		refuse_direct_write(trigger);

	operation_begin();
	HeapTuple stored = audit_change(table, old, new, desc, plain);
	operation_end();
	return PointerGetDatum(stored);
}

/* BEFORE each update of schemas, which only an erasure makes. */
PG_FUNCTION_INFO_V1(schemareg_audit_erasure);
Datum
schemareg_audit_erasure(PG_FUNCTION_ARGS)
{
	const TriggerData *trigger = trigger_on_own_table(fcinfo);
	TupleDesc desc = RelationGetDescr(trigger->tg_relation);

	if (!operation_is_open())
		refuse_direct_write(trigger);

	AuditHead head = audit_head();
	const AuditedTable schemas = {"schemas", .columns = COLUMNS("id", "context", "sha256")};
	Change change = {head.seq + 1, schemas.relation, "erase",
					 .after = row_image(&schemas, trigger->tg_newtuple, desc), .touches_ids = true};

	audit_append(&head, &change);
	return PointerGetDatum(with_audit_seq(trigger->tg_newtuple, desc, change.seq));
}

/* AFTER each statement that inserts into versions, sources or schemas, with the new rows. */
PG_FUNCTION_INFO_V1(schemareg_derive_restored);
Datum
schemareg_derive_restored(PG_FUNCTION_ARGS)
{
	const TriggerData *trigger = trigger_on_own_table(fcinfo);
	TupleDesc desc = RelationGetDescr(trigger->tg_relation);

	if (operation_is_open())
		return PointerGetDatum(NULL);

	const char *table = RelationGetRelationName(trigger->tg_relation);
	bool of_versions = strcmp(table, "versions") == 0;
	int column = SPI_fnumber(desc, of_versions					   ? "key"
								   : strcmp(table, "sources") == 0 ? "version_key"
																   : "id");

	if (trigger->tg_newtable == NULL || column <= 0)
		elog(ERROR, "trigger \"%s\" needs the new rows' ids", trigger->tg_trigger->tgname);

	Oid type = SPI_gettypeid(desc, column);
	ArrayBuildState *ids = initArrayResult(type, CurrentMemoryContext, false);
	TupleTableSlot *slot = MakeSingleTupleTableSlot(desc, &TTSOpsMinimalTuple);

	/* Other triggers may read the same rows, so this takes a position of its own. */
	tuplestore_select_read_pointer(
		trigger->tg_newtable,
		tuplestore_alloc_read_pointer(trigger->tg_newtable, EXEC_FLAG_REWIND));
	tuplestore_rescan(trigger->tg_newtable);
	while (tuplestore_gettupleslot(trigger->tg_newtable, true, false, slot))
	{
		bool is_null;
		Datum id = slot_getattr(slot, column, &is_null);

		accumArrayResult(ids, id, is_null, type, CurrentMemoryContext);
	}
	ExecDropSingleTupleTableSlot(slot);

	operation_begin();
	derived_after_restore(
		(Arg){get_array_type(type), makeArrayResult(ids, CurrentMemoryContext), false},
		of_versions && ids->nelems == 1);
	operation_end();
	return PointerGetDatum(NULL);
}
