/*
 * query.c
 *	  Prepared statements over SPI, with results in the caller's memory.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "access/htup_details.h"
#include "access/xact.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/hsearch.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "backend/jsonb.h"
#include "backend/operation.h"
#include "backend/query.h"
#include "backend/release.h"
#include "backend/work.h"

#define MAX_ARGS 16
#define ROWS_PER_FETCH 256

typedef struct KeptPlan
{
	const char *sql;
	SPIPlanPtr plan;
} KeptPlan;

typedef struct Bound
{
	SPIPlanPtr plan;
	Datum values[MAX_ARGS];
	char nulls[MAX_ARGS];
} Bound;

static HTAB *plans;

Arg
arg_text(const char *text)
{
	if (text == NULL)
		return (Arg){TEXTOID, 0, true};

	Datum value = CStringGetTextDatum(text);

	work_count(VARSIZE(DatumGetPointer(value)));
	return (Arg){TEXTOID, value, false};
}

Arg
arg_bytea(const void *data, size_t length)
{
	if (data == NULL)
		return (Arg){BYTEAOID, 0, true};
	return (Arg){BYTEAOID, PointerGetDatum(cstring_to_text_with_len(data, (int) length)), false};
}

Arg
arg_json(const Jv *value)
{
	return (Arg){JSONBOID, value == NULL ? 0 : jv_to_jsonb(value), value == NULL};
}

Arg
arg_time(TimestampTz time)
{
	return (Arg){TIMESTAMPTZOID, TimestampTzGetDatum(time), time == 0};
}

Arg
arg_int(int32 value)
{
	return (Arg){INT4OID, Int32GetDatum(value), false};
}

Arg
arg_bigint(int64 value)
{
	return (Arg){INT8OID, Int64GetDatum(value), false};
}

Arg
arg_bool(bool value)
{
	return (Arg){BOOLOID, BoolGetDatum(value), false};
}

char *
row_text(Row row, int column)
{
	if (row.nulls[column])
		return NULL;

	work_count(toast_raw_datum_size(row.values[column]));
	host_check();
	return TextDatumGetCString(row.values[column]);
}

Jv *
row_json(Row row, int column)
{
	return row.nulls[column] ? NULL : jv_from_jsonb(row.values[column]);
}

int32
row_int(Row row, int column)
{
	return row.nulls[column] ? 0 : DatumGetInt32(row.values[column]);
}

int64
row_bigint(Row row, int column)
{
	return row.nulls[column] ? 0 : DatumGetInt64(row.values[column]);
}

bool
row_bool(Row row, int column)
{
	return !row.nulls[column] && DatumGetBool(row.values[column]);
}

/* On an older release's SQL, a name that is missing is one that the update brings. */
static SPIPlanPtr
prepare(const char *sql, int nargs, Oid *types)
{
	const char *other_release = sql_other_release();
	MemoryContext memory = CurrentMemoryContext;
	SPIPlanPtr volatile plan = NULL;

	PG_TRY();
	{
		plan = SPI_prepare_cursor(sql, nargs, types, CURSOR_OPT_GENERIC_PLAN);
	}
	PG_CATCH();
	{
		int code = geterrcode();

		if (other_release == NULL ||
			(code != ERRCODE_UNDEFINED_TABLE && code != ERRCODE_UNDEFINED_COLUMN &&
			 code != ERRCODE_UNDEFINED_FUNCTION))
			PG_RE_THROW();
		MemoryContextSwitchTo(memory);
		FlushErrorState();
		refuse_other_release(other_release);
	}
	PG_END_TRY();
	return plan;
}

static SPIPlanPtr
plan_for(const char *sql, int nargs, Oid *types)
{
	if (plans == NULL)
	{
		HASHCTL control = {.keysize = sizeof(const char *), .entrysize = sizeof(KeptPlan)};

		plans = hash_create("schemareg plans", 64, &control, HASH_ELEM | HASH_BLOBS);
	}

	KeptPlan *kept = hash_search(plans, &sql, HASH_FIND, NULL);

	if (kept != NULL)
		return kept->plan;

	SPIPlanPtr plan = prepare(sql, nargs, types);

	if (plan == NULL || SPI_keepplan(plan) != 0)
		elog(ERROR, "could not prepare \"%s\": %s", sql, SPI_result_code_string(SPI_result));
	kept = hash_search(plans, &sql, HASH_ENTER, NULL);
	kept->plan = plan;
	return plan;
}

/* Connects to SPI, which the caller finishes. */
static void
bind_arguments(Bound *bound, const char *sql, const Arg *args)
{
	Oid types[MAX_ARGS];
	int count = 0;

	for (; OidIsValid(args[count].type); count++)
	{
		if (count == MAX_ARGS)
			elog(ERROR, "too many arguments for \"%s\"", sql);
		types[count] = args[count].type;
		bound->values[count] = args[count].value;
		bound->nulls[count] = args[count].is_null ? 'n' : ' ';
	}
	SPI_connect();
	bound->plan = plan_for(sql, count, types);
}

Row
row_of_tuple(HeapTuple tuple, TupleDesc desc)
{
	Row row = {palloc(sizeof(Datum) * desc->natts), palloc(sizeof(bool) * desc->natts)};

	work_count(tuple->t_len);
	CHECK_FOR_INTERRUPTS();
	heap_deform_tuple(tuple, desc, row.values, row.nulls);
	return row;
}

static Rows
run(const char *sql, const Arg *args, Snapshot snapshot)
{
	MemoryContext caller = CurrentMemoryContext;
	Bound bound;

	bind_arguments(&bound, sql, args);

	/*
	 * Read-only SPI keeps the statement's snapshot, and so would miss the writer
	 * that we waited for.  A parallel query allows nothing else, and never writes.
	 */
	int status = SPI_execute_snapshot(bound.plan, bound.values, bound.nulls, snapshot,
									  InvalidSnapshot, IsInParallelMode(), true, 0);

	if (status < 0)
		elog(ERROR, "could not run \"%s\": %s", sql, SPI_result_code_string(status));

	Rows rows = {NULL, (int) SPI_processed};

	if (SPI_tuptable != NULL && rows.count > 0)
	{
		MemoryContextSwitchTo(caller);
		rows.items = palloc(sizeof(Row) * rows.count);
		for (int i = 0; i < rows.count; i++)
			rows.items[i] =
				row_of_tuple(heap_copytuple(SPI_tuptable->vals[i]), SPI_tuptable->tupdesc);
	}
	SPI_finish();
	host_check();
	return rows;
}

Rows
query_run(const char *sql, const Arg *args)
{
	return run(sql, args, InvalidSnapshot);
}

Rows
query_run_latest(const char *sql, const Arg *args)
{
	Snapshot snapshot = RegisterSnapshot(GetLatestSnapshot());
	Rows rows = run(sql, args, snapshot);

	UnregisterSnapshot(snapshot);
	return rows;
}

void
query_visit(RowVisitor visit, void *state, const char *sql, const Arg *args)
{
	/* Not below SPI's context, where it would be counted apart from the call. */
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "schemareg row", ALLOCSET_DEFAULT_SIZES);
	Bound bound;

	/* An operation of its own, so that no fault of the visitor's jumps past the open cursor. */
	Assert(operation_is_open());
	operation_begin();
	bind_arguments(&bound, sql, args);

	Portal cursor =
		SPI_cursor_open(NULL, bound.plan, bound.values, bound.nulls, IsInParallelMode());

	for (bool more = true; more;)
	{
		SPI_cursor_fetch(cursor, true, ROWS_PER_FETCH);

		SPITupleTable *batch = SPI_tuptable;
		uint64 count = SPI_processed;

		for (uint64 i = 0; more && i < count; i++)
		{
			MemoryContext outer = MemoryContextSwitchTo(scratch);

			more = visit(row_of_tuple(batch->vals[i], batch->tupdesc), state);
			MemoryContextSwitchTo(outer);
			MemoryContextReset(scratch);
		}
		SPI_freetuptable(batch);
		more = more && count == ROWS_PER_FETCH;
	}
	SPI_cursor_close(cursor);
	SPI_finish();
	operation_end();
	MemoryContextDelete(scratch);
}
