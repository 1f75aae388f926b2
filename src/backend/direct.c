/*
 * direct.c
 *	  Reading through an index, inserting and deleting, with no plan and no executor run.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/relscan.h"
#include "access/table.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/index.h"
#include "catalog/pg_type.h"
#include "commands/trigger.h"
#include "executor/executor.h"
#include "rewrite/rewriteHandler.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "backend/changes.h"
#include "backend/direct.h"
#include "backend/operation.h"
#include "backend/release.h"
#include "backend/work.h"

struct Inserter
{
	EState *estate;
	ResultRelInfo *target;
	TupleTableSlot *slot;
};

Oid
own_relation(const char *name)
{
	Oid relation = get_relname_relid(name, get_rel_namespace(changes_watch()->write_lock));

	Assert(operation_is_open());
	if (OidIsValid(relation))
		return relation;
	require_current_sql();
	elog(ERROR, "relation schemareg.%s is missing", name);
}

static void
set_key(ScanKey key, Relation index, int position, StrategyNumber strategy, Arg value)
{
	Oid type = index->rd_opcintype[position];
	Oid operator= get_opfamily_member(index->rd_opfamily[position], type, type, (int16) strategy);

	if (value.type != type || value.is_null)
		elog(ERROR, "key %d does not suit index \"%s\"", position + 1,
			 RelationGetRelationName(index));
	ScanKeyInit(key, index->rd_index->indkey.values[position], strategy, get_opcode(operator),
				value.value);
}

/* As a statement would, it sees the transaction's own changes and takes a fresh snapshot. */
static Snapshot
fresh_snapshot(void)
{
	if (IsInParallelMode())
		return RegisterSnapshot(GetActiveSnapshot());
	CommandCounterIncrement();
	return RegisterSnapshot(GetTransactionSnapshot());
}

static Rows
collect(SysScanDesc scan, TupleDesc desc, const Probe *probe)
{
	ScanDirection direction = probe->backward ? BackwardScanDirection : ForwardScanDirection;
	Rows rows = {0};

	while (probe->limit == 0 || rows.count < probe->limit)
	{
		HeapTuple tuple = systable_getnext_ordered(scan, direction);

		if (tuple == NULL)
			break;
		tuple = heap_copytuple(tuple);

		Row row = row_of_tuple(tuple, desc);

		if (probe->accepts == NULL || probe->accepts(row, probe->state))
			*ARRAY_PUSH(rows.items, rows.count) = row;
		else
		{
			pfree(row.values);
			pfree(row.nulls);
			heap_freetuple(tuple);
		}
	}
	return rows;
}

static void
delete_found(SysScanDesc scan, Snapshot snapshot)
{
	for (HeapTuple tuple; (tuple = systable_getnext_ordered(scan, ForwardScanDirection)) != NULL;)
		simple_table_tuple_delete(scan->heap_rel, &tuple->t_self, snapshot);
}

static Rows
scan_index(Probe probe, const Arg *keys, bool deletes)
{
	Oid index_id = own_relation(probe.index);

	/* An operation of its own, so that no fault jumps past the open scan. */
	operation_begin();

	Relation table =
		table_open(IndexGetRelation(index_id, false), deletes ? RowExclusiveLock : AccessShareLock);
	Relation index = index_open(index_id, AccessShareLock);
	ScanKeyData scan_keys[INDEX_MAX_KEYS];
	int count = 0;

	for (; OidIsValid(keys[count].type); count++)
		set_key(&scan_keys[count], index, count, BTEqualStrategyNumber, keys[count]);
	if (OidIsValid(probe.at_most.type))
	{
		set_key(&scan_keys[count], index, count, BTLessEqualStrategyNumber, probe.at_most);
		count++;
	}

	Snapshot snapshot = fresh_snapshot();
	SysScanDesc scan = systable_beginscan_ordered(table, index, snapshot, count, scan_keys);
	Rows rows = {0};

	if (deletes)
		delete_found(scan, snapshot);
	else
		rows = collect(scan, RelationGetDescr(table), &probe);
	systable_endscan_ordered(scan);
	UnregisterSnapshot(snapshot);
	index_close(index, NoLock);
	table_close(table, NoLock);
	operation_end();
	return rows;
}

Rows
direct_read(Probe probe, const Arg *keys)
{
	return scan_index(probe, keys, false);
}

void
direct_delete(const char *index, const Arg *keys)
{
	host_check();
	scan_index((Probe){index}, keys, true);
	CommandCounterIncrement();
}

Inserter *
direct_insert_begin(const char *table)
{
	Oid table_id = own_relation(table);

	operation_begin();

	Relation relation = table_open(table_id, RowExclusiveLock);
	Inserter *inserter = palloc(sizeof(Inserter));

	*inserter = (Inserter){CreateExecutorState(), makeNode(ResultRelInfo),
						   table_slot_create(relation, NULL)};
	CommandCounterIncrement();
	inserter->estate->es_output_cid = GetCurrentCommandId(true);
	InitResultRelInfo(inserter->target, relation, 0, NULL, 0);
	ExecOpenIndices(inserter->target, false);
	AfterTriggerBeginQuery();
	return inserter;
}

static Datum
default_of(Inserter *inserter, int column, bool *is_null)
{
	Node *expression = build_column_default(inserter->target->ri_RelationDesc, column);

	*is_null = true;
	if (expression == NULL)
		return (Datum) 0;
	return ExecEvalExprSwitchContext(ExecPrepareExpr((Expr *) expression, inserter->estate),
									 GetPerTupleExprContext(inserter->estate), is_null);
}

Row
direct_insert(Inserter *inserter, const Arg *columns)
{
	TupleTableSlot *slot = ExecClearTuple(inserter->slot);
	TupleDesc desc = slot->tts_tupleDescriptor;

	host_check();
	ResetPerTupleExprContext(inserter->estate);

	int i = 0;

	for (; OidIsValid(columns[i].type); i++)
	{
		if (i == desc->natts || columns[i].type != TupleDescAttr(desc, i)->atttypid)
			elog(ERROR, "column %d of \"%s\" is not of the expected type", i + 1,
				 RelationGetRelationName(inserter->target->ri_RelationDesc));
		slot->tts_values[i] = columns[i].value;
		slot->tts_isnull[i] = columns[i].is_null;
	}
	for (; i < desc->natts; i++)
		slot->tts_values[i] = default_of(inserter, i + 1, &slot->tts_isnull[i]);
	ExecSimpleRelationInsert(inserter->target, inserter->estate, ExecStoreVirtualTuple(slot));
	slot_getallattrs(slot);
	return (Row){slot->tts_values, slot->tts_isnull};
}

void
direct_insert_end(Inserter *inserter)
{
	AfterTriggerEndQuery(inserter->estate);
	ExecDropSingleTupleTableSlot(inserter->slot);
	ExecCloseIndices(inserter->target);
	ExecCloseResultRelations(inserter->estate);
	ExecResetTupleTable(inserter->estate->es_tupleTable, false);
	FreeExecutorState(inserter->estate);
	table_close(inserter->target->ri_RelationDesc, NoLock);
	CommandCounterIncrement();
	operation_end();
}
