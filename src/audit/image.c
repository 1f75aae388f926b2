/*
 * image.c
 *	  A table's row as JSON that no setting or PostgreSQL version changes.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/datetime.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "audit/audit.h"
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

static Jv *value_image(Datum value, Oid type);

static Jv *
array_image(Datum value)
{
	ArrayType *array = DatumGetArrayTypeP(value);
	ArrayIterator iterator = array_create_iterator(array, 0, NULL);
	Jv *items = jv_array();
	Datum item;
	bool is_null;

	while (array_iterate(iterator, &item, &is_null))
		jv_append(items, is_null ? jv_null() : value_image(item, ARR_ELEMTYPE(array)));
	return items;
}

static Jv *
value_image(Datum value, Oid type)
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
		default:
			if (!type_is_array(type))
				elog(ERROR, "a column of type %s cannot be audited", format_type_be(type));
			return array_image(value);
	}
}

static bool
is_in_image(Form_pg_attribute column)
{
	return !column->attisdropped && strcmp(NameStr(column->attname), "audit_seq") != 0;
}

Jv *
row_image(HeapTuple tuple, TupleDesc desc)
{
	Jv *image = jv_object();

	for (int i = 0; i < desc->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(desc, i);
		bool is_null;
		Datum value = heap_getattr(tuple, i + 1, desc, &is_null);

		if (!is_null && is_in_image(column))
			jv_set(image, pstrdup(NameStr(column->attname)), value_image(value, column->atttypid));
	}
	return image;
}

static Datum
value_from_image(const Jv *value, Oid type)
{
	Oid input;
	Oid parameter;

	if (type == JSONBOID)
		return jv_to_jsonb(value);
	getTypeInputInfo(type, &input, &parameter);
	return OidInputFunctionCall(
		input, value->kind == JV_STRING ? pstrdup(value->text) : jv_text(value), parameter, -1);
}

HeapTuple
row_amend(HeapTuple tuple, TupleDesc desc, const Jv *original, const Jv *image)
{
	Datum *values = palloc0(sizeof(Datum) * desc->natts);
	bool *nulls = palloc0(sizeof(bool) * desc->natts);
	bool *replace = palloc0(sizeof(bool) * desc->natts);

	for (int i = 0; i < desc->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(desc, i);
		const Jv *value = jv_get(image, NameStr(column->attname));

		replace[i] = !jv_equal(value, jv_get(original, NameStr(column->attname)));
		nulls[i] = value == NULL;
		if (replace[i] && value != NULL)
			values[i] = value_from_image(value, column->atttypid);
	}
	return heap_modify_tuple(tuple, desc, values, nulls, replace);
}
