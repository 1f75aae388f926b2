/*
 * datum.c
 *	  SQL values as JSON that no setting or PostgreSQL version changes.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/datetime.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "backend/datum.h"
#include "backend/jsonb.h"
#include "backend/refusal.h"

char *
time_text(TimestampTz time)
{
	struct pg_tm tm;
	fsec_t microseconds;

	if (TIMESTAMP_NOT_FINITE(time))
		return pstrdup(TIMESTAMP_IS_NOBEGIN(time) ? "-infinity" : "infinity");
	if (timestamp2tm(time, NULL, &tm, &microseconds, NULL, NULL) != 0 || tm.tm_year < 1)
		refuse(REFUSE_INVALID_ARGUMENT, "a time before the year 1 cannot be stored");
	return psprintf("%04d-%02d-%02dT%02d:%02d:%02d.%06dZ", tm.tm_year, tm.tm_mon, tm.tm_mday,
					tm.tm_hour, tm.tm_min, tm.tm_sec, microseconds);
}

TimestampTz
time_from_text(const char *text)
{
	if (text == NULL)
		return 0;
	return DatumGetTimestampTz(DirectFunctionCall3(
		timestamptz_in, CStringGetDatum(text), ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1)));
}

static Jv *
array_json(Datum value)
{
	ArrayType *array = DatumGetArrayTypeP(value);
	ArrayIterator iterator = array_create_iterator(array, 0, NULL);
	Jv *items = jv_array();
	Datum item;
	bool is_null;

	while (array_iterate(iterator, &item, &is_null))
		jv_append(items, is_null ? jv_null() : datum_json(item, ARR_ELEMTYPE(array)));
	return items;
}

Jv *
datum_json(Datum value, Oid type)
{
	switch (type)
	{
		case TEXTOID:
			return jv_string(TextDatumGetCString(value));
		case INT4OID:
			return jv_integer(DatumGetInt32(value));
		case INT8OID:
			return jv_integer(DatumGetInt64(value));
		case BOOLOID:
			return jv_boolean(DatumGetBool(value));
		case UUIDOID:
			return jv_string(DatumGetCString(DirectFunctionCall1(uuid_out, value)));
		case TIMESTAMPTZOID:
			return jv_string(time_text(DatumGetTimestampTz(value)));
		case JSONBOID:
			return jv_from_jsonb(value);
		case BYTEAOID:
			return jv_string(TextDatumGetCString(
				DirectFunctionCall2(binary_encode, value, CStringGetTextDatum("hex"))));
		default:
			if (!type_is_array(type))
				elog(ERROR, "a column of type %s has no spelling in JSON", format_type_be(type));
			return array_json(value);
	}
}

int64
time_milliseconds(TimestampTz time)
{
	return time / 1000 + (int64) (POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE) * SECS_PER_DAY * 1000;
}
