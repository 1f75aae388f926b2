/*
 * call.c
 *	  Reading the arguments of SQL-callable functions, and returning rows.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "funcapi.h"
#include "utils/builtins.h"
#include "utils/tuplestore.h"

#include "backend/call.h"
#include "backend/jsonb.h"
#include "backend/refusal.h"

Datum
required_datum(FunctionCallInfo fcinfo, int n, const char *name)
{
	if (PG_ARGISNULL(n))
		refuse(REFUSE_NULL_ARGUMENT, name);
	return PG_GETARG_DATUM(n);
}

char *
required_text(FunctionCallInfo fcinfo, int n, const char *name)
{
	return TextDatumGetCString(required_datum(fcinfo, n, name));
}

TriggerData *
required_trigger(FunctionCallInfo fcinfo)
{
	if (!CALLED_AS_TRIGGER(fcinfo))
		refuse(REFUSE_INVALID_ARGUMENT, "this function can only be called as a trigger");
	return (TriggerData *) fcinfo->context;
}

char *
optional_text(FunctionCallInfo fcinfo, int n)
{
	return PG_ARGISNULL(n) ? NULL : TextDatumGetCString(PG_GETARG_DATUM(n));
}

Jv *
optional_json(FunctionCallInfo fcinfo, int n)
{
	return PG_ARGISNULL(n) ? NULL : jv_from_jsonb(PG_GETARG_DATUM(n));
}

bool
optional_bool(FunctionCallInfo fcinfo, int n)
{
	return !PG_ARGISNULL(n) && PG_GETARG_BOOL(n);
}

static HeapTuple
form_row(TupleDesc desc, const Arg *columns)
{
	Datum *values = palloc(sizeof(Datum) * desc->natts);
	bool *nulls = palloc(sizeof(bool) * desc->natts);

	for (int i = 0; i < desc->natts; i++)
	{
		/* The library may be newer or older than the installed declarations. */
		if (columns[i].type != TupleDescAttr(desc, i)->atttypid)
			elog(ERROR, "column %d of the result is not of the declared type", i + 1);
		values[i] = columns[i].value;
		nulls[i] = columns[i].is_null;
	}
	return heap_form_tuple(desc, values, nulls);
}

void
result_add(FunctionCallInfo fcinfo, const Arg *columns)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;

	tuplestore_puttuple(result->setResult, form_row(result->setDesc, columns));
}

Datum
result_record(FunctionCallInfo fcinfo, const Arg *columns)
{
	TupleDesc desc;

	if (get_call_result_type(fcinfo, NULL, &desc) != TYPEFUNC_COMPOSITE)
		elog(ERROR, "the function must be declared to return a row");
	return HeapTupleGetDatum(form_row(BlessTupleDesc(desc), columns));
}

void
result_add_findings(FunctionCallInfo fcinfo, const Findings *findings)
{
	for (int severity = SEVERITY_ERROR; severity >= SEVERITY_INFO; severity--)
		for (int i = 0; i < findings->count; i++)
		{
			const Finding *finding = &findings->items[i];
			Arg version = arg_int(finding->version);

			version.is_null = finding->version == 0;
			if ((int) finding->severity == severity)
				RESULT_ROW(fcinfo, arg_text(severity_name(finding->severity)),
						   arg_text(finding->rule), arg_text(finding->path), version,
						   arg_text(finding->message), arg_text(finding->hint));
		}
}
