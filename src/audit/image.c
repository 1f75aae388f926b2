/*
 * image.c
 *	  A table's row as JSON that no setting or PostgreSQL version changes.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "audit/audit.h"
#include "backend/datum.h"
#include "backend/jsonb.h"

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
			jv_set(image, pstrdup(NameStr(column->attname)), datum_json(value, column->atttypid));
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
