/*
 * call.c
 *	  Reading the arguments of SQL-callable functions.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "backend/call.h"
#include "backend/jsonb.h"
#include "backend/refusal.h"

/* An earlier release's declaration of a function, or an overload, may have fewer arguments. */
static bool
is_absent(FunctionCallInfo fcinfo, int n)
{
	return n >= PG_NARGS() || PG_ARGISNULL(n);
}

Datum
required_datum(FunctionCallInfo fcinfo, int n, const char *name)
{
	if (is_absent(fcinfo, n))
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
	return is_absent(fcinfo, n) ? NULL : TextDatumGetCString(PG_GETARG_DATUM(n));
}

Jv *
optional_json(FunctionCallInfo fcinfo, int n)
{
	return is_absent(fcinfo, n) ? NULL : jv_from_jsonb(PG_GETARG_DATUM(n));
}

bool
optional_bool(FunctionCallInfo fcinfo, int n)
{
	return !is_absent(fcinfo, n) && PG_GETARG_BOOL(n);
}
