/*
 * functions.c
 *	  The SQL functions that import a registry.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "funcapi.h"

#include "backend/attempt.h"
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

typedef struct Import
{
	Inventory *inventory;
	bool skip_invalid;
	Tally tally;
} Import;

static void
load(void *state)
{
	Import *import = state;

	operation_lock();
	load_contexts(import->inventory, &import->tally);
	load_versions(import->inventory, import->skip_invalid, &import->tally);
	load_scopes(import->inventory, &import->tally);
	load_keys(import->inventory, import->skip_invalid);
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
	Import import = {inventory, optional_bool(fcinfo, ARG_SKIP_INVALID)};

	if (dry_run)
		rehearse(load, &import);
	else
	{
		load(&import);
		reserve_ids(inventory->max_id);
	}
	operation_end();

	Tally tally = import.tally;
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
