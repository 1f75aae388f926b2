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
#include "backend/digest.h"
#include "backend/jsonb.h"

static bool
is_listed(const char *const *names, const char *name)
{
	for (; names != NULL && *names != NULL; names++)
		if (strcmp(*names, name) == 0)
			return true;
	return false;
}

Jv *
row_image(const AuditedTable *table, HeapTuple tuple, TupleDesc desc)
{
	Jv *image = jv_object();

	for (int i = 0; i < desc->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(desc, i);
		const char *name = NameStr(column->attname);
		bool is_null;
		Datum value = heap_getattr(tuple, i + 1, desc, &is_null);

		if (is_null)
			continue;
		if (is_listed(table->columns, name))
			jv_set(image, pstrdup(name), datum_json(value, column->atttypid));
		else if (is_listed(table->hashed_columns, name))
		{
			const Jv *json = datum_json(value, column->atttypid);
			const char *source = column->atttypid == TEXTOID ? json->text : jv_text(json);

			jv_set(image, psprintf("%s_sha256", name),
				   jv_string(sha256_hex(source, strlen(source))));
		}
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
