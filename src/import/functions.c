/*
 * functions.c
 *	  The SQL functions that import a registry.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "funcapi.h"
#include "utils/resowner.h"

#include "backend/call.h"
#include "backend/operation.h"
#include "import/load.h"

PG_FUNCTION_INFO_V1(schemareg_import_registry);
PG_FUNCTION_INFO_V1(schemareg_import_schemas_topic);

/* The arguments that both functions have after their input. */
enum
{
	ARG_DRY_RUN = 1,
	ARG_SKIP_INVALID,
	ARG_REASON,
};

static Inventory *
begin_import(FunctionCallInfo fcinfo)
{
	operation_begin();
	require_right(RIGHT_ADMIN, "import a registry");
	operation_set_reason(optional_text(fcinfo, ARG_REASON));
	return inventory_create();
}

static Tally
load(Inventory *inventory, bool skip_invalid)
{
	Tally tally = {0};

	operation_lock();
	load_contexts(inventory, &tally);
	load_versions(inventory, skip_invalid, &tally);
	load_scopes(inventory, &tally);
	return tally;
}

/* A real import that is rolled back, so that it meets whatever the real one would. */
static Tally
rehearse(Inventory *inventory, bool skip_invalid)
{
	MemoryContext caller = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *volatile error = NULL;
	Tally *tally = palloc0(sizeof(Tally));

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(caller);
	PG_TRY();
	{
		*tally = load(inventory, skip_invalid);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(caller);
		error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();
	RollbackAndReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(caller);
	CurrentResourceOwner = owner;
	if (error != NULL)
		ReThrowError(error);
	return *tally;
}

/*
 * Old messages may carry ids that the source has since deleted, and those must
 * never name anything else.  No rollback undoes this, so it comes last.
 */
static void
reserve_ids(int max_id)
{
	QUERY("SELECT setval('schemareg.schema_ids', $1) FROM schemareg.schema_ids "
		  "WHERE last_value <= $1",
		  arg_int(max_id));
}

static Datum
finish_import(FunctionCallInfo fcinfo, Inventory *inventory)
{
	bool dry_run = optional_bool(fcinfo, ARG_DRY_RUN);
	Tally tally = (dry_run ? rehearse : load)(inventory, optional_bool(fcinfo, ARG_SKIP_INVALID));

	if (!dry_run)
		reserve_ids(inventory->max_id);
	operation_end();

	Datum values[] = {
		Int32GetDatum(tally.added),		Int32GetDatum(tally.deleted),  Int32GetDatum(tally.purged),
		Int32GetDatum(tally.unchanged), Int32GetDatum(tally.skipped),  Int32GetDatum(tally.configs),
		Int32GetDatum(tally.modes),		Int32GetDatum(tally.contexts),
	};
	bool nulls[lengthof(values)] = {0};
	TupleDesc columns;

	get_call_result_type(fcinfo, NULL, &columns);
	return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(columns), values, nulls));
}

Datum
schemareg_import_registry(PG_FUNCTION_ARGS)
{
	Inventory *inventory = begin_import(fcinfo);

	inventory_read_records(inventory, required_datum(fcinfo, 0, "records"));
	return finish_import(fcinfo, inventory);
}

Datum
schemareg_import_schemas_topic(PG_FUNCTION_ARGS)
{
	Inventory *inventory = begin_import(fcinfo);
	const text *dump = DatumGetTextPP(required_datum(fcinfo, 0, "dump"));

	inventory_read_topic(inventory, VARDATA_ANY(dump), VARSIZE_ANY_EXHDR(dump));
	return finish_import(fcinfo, inventory);
}
