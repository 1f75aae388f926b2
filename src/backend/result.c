/*
 * result.c
 *	  The rows that a capability gives, on their way to SQL or to JSON.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/namespace.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/catcache.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"
#include "utils/tuplestore.h"
#include "utils/typcache.h"

#include "backend/datum.h"
#include "backend/release.h"
#include "backend/result.h"

struct ResultSet
{
	TupleDesc desc;
	Tuplestorestate *store; /* for SQL */
	JsonVisitor visit;		/* otherwise */
	void *state;
	MemoryContext row_memory;
	MemoryContext caller; /* while a row is being added */
};

Arg
arg_nonzero(int32 value)
{
	return (Arg){INT4OID, Int32GetDatum(value), value == 0};
}

Arg
arg_texts(const Jv *strings)
{
	if (strings == NULL)
		return (Arg){TEXTARRAYOID, 0, true};

	Datum *items = palloc(sizeof(Datum) * strings->count);

	for (int i = 0; i < strings->count; i++)
		items[i] = CStringGetTextDatum(strings->items[i]->text);
	return (Arg){
		TEXTARRAYOID,
		PointerGetDatum(construct_array(items, strings->count, TEXTOID, -1, false, TYPALIGN_INT)),
		false};
}

static ResultSet *
result_make(ResultSet fields)
{
	ResultSet *result = palloc(sizeof(ResultSet));

	*result = fields;
	result->row_memory =
		AllocSetContextCreate(CurrentMemoryContext, "schemareg result", ALLOCSET_DEFAULT_SIZES);
	return result;
}

ResultSet *
result_of_call(FunctionCallInfo fcinfo)
{
	InitMaterializedSRF(fcinfo, 0);

	const ReturnSetInfo *info = (ReturnSetInfo *) fcinfo->resultinfo;

	return result_make((ResultSet){.desc = info->setDesc, .store = info->setResult});
}

/* Overloads of a function have the same columns, so any of them will do. */
static TupleDesc
declared_columns(const char *name)
{
	Oid schema = get_namespace_oid("schemareg", false);
	Oid relation = get_relname_relid(name, schema);

	if (OidIsValid(relation))
		return lookup_rowtype_tupdesc_copy(get_rel_type_id(relation), -1);

	CatCList *functions = SearchSysCacheList1(PROCNAMEARGSNSP, CStringGetDatum(name));
	TupleDesc desc = NULL;

	for (int i = 0; desc == NULL && i < functions->n_members; i++)
	{
		HeapTuple function = &functions->members[i]->tuple;

		if (((Form_pg_proc) GETSTRUCT(function))->pronamespace == schema)
			desc = build_function_result_tupdesc_t(function);
	}
	ReleaseSysCacheList(functions);
	if (desc != NULL)
		return desc;
	require_current_sql();
	elog(ERROR, "no view or function schemareg.%s declares the columns of a result", name);
}

ResultSet *
result_as_json(const char *declared_by, JsonVisitor visit, void *state)
{
	return result_make(
		(ResultSet){.desc = declared_columns(declared_by), .visit = visit, .state = state});
}

static Row
row_of_columns(TupleDesc desc, const Arg *columns)
{
	Row row = {palloc(sizeof(Datum) * desc->natts), palloc(sizeof(bool) * desc->natts)};

	for (int i = 0; i < desc->natts; i++)
	{
		/* The library may be newer or older than the installed declarations. */
		if (columns[i].type != TupleDescAttr(desc, i)->atttypid)
			elog(ERROR, "column %d of the result is not of the declared type", i + 1);
		row.values[i] = columns[i].value;
		row.nulls[i] = columns[i].is_null;
	}
	return row;
}

static Jv *
row_as_object(TupleDesc desc, Row row)
{
	Jv *object = jv_object();

	for (int i = 0; i < desc->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(desc, i);

		jv_set(object, NameStr(column->attname),
			   row.nulls[i] ? jv_null() : datum_json(row.values[i], column->atttypid));
	}
	return object;
}

static bool
visit_selected(Row row, void *state)
{
	const ResultSet *result = state;

	/* The visitor runs no query, so this is still the batch that the row came in. */
	result->visit(row_as_object(SPI_tuptable->tupdesc, row), result->state);
	return true;
}

void
query_as_json(JsonVisitor visit, void *state, const char *sql, const Arg *args)
{
	query_visit(visit_selected, &(ResultSet){.visit = visit, .state = state}, sql, args);
}

void
result_begin_row(ResultSet *result)
{
	CHECK_FOR_INTERRUPTS();
	result->caller = MemoryContextSwitchTo(result->row_memory);
}

void
result_end_row(ResultSet *result, const Arg *columns)
{
	Assert(CurrentMemoryContext == result->row_memory);

	Row row = row_of_columns(result->desc, columns);

	if (result->store != NULL)
		tuplestore_putvalues(result->store, result->desc, row.values, row.nulls);
	else
		result->visit(row_as_object(result->desc, row), result->state);
	MemoryContextSwitchTo(result->caller);
	MemoryContextReset(result->row_memory);
}

void
result_add_findings(ResultSet *result, const Findings *findings)
{
	for (int severity = SEVERITY_ERROR; severity >= SEVERITY_INFO; severity--)
		for (int i = 0; i < findings->count; i++)
		{
			const Finding *finding = &findings->items[i];

			if ((int) finding->severity == severity)
				RESULT_ROW(result, arg_text(severity_name(finding->severity)),
						   arg_text(finding->rule), arg_text(finding->path),
						   arg_nonzero(finding->version), arg_text(finding->message),
						   arg_text(finding->hint));
		}
}

Datum
result_record(FunctionCallInfo fcinfo, const Arg *columns)
{
	TupleDesc desc;

	if (get_call_result_type(fcinfo, NULL, &desc) != TYPEFUNC_COMPOSITE)
		elog(ERROR, "the function must be declared to return a row");

	Row row = row_of_columns(BlessTupleDesc(desc), columns);

	return HeapTupleGetDatum(heap_form_tuple(desc, row.values, row.nulls));
}
