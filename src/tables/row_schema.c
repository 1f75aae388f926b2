/*
 * row_schema.c
 *	  What the three formats' schemas of a row have in common.
 */
#include "postgres.h"

#include "utils/array.h"

#include "tables/row_schema.h"

void
row_named_types(const RowType *type, Map *found, List **types)
{
	host_check();
	if (type->kind == ROW_ARRAY)
		type = type->element;
	if (type->name == NULL || map_get(found, &type->oid, sizeof(Oid)) != NULL)
		return;

	map_put(found, &type->oid, sizeof(Oid), type);
	*types = lappend(*types, unconstify(RowType *, type));
	for (int i = 0; i < type->ncolumns; i++)
		row_named_types(type->columns[i].type, found, types);
}

static Jv *
array_default(const RowType *element, ArrayType *array, ScalarSpelling spell)
{
	Jv *items = jv_array();
	Datum value;
	bool is_null;

	if (ARR_NDIM(array) > 1 || (ARR_NDIM(array) == 1 && ARR_LBOUND(array)[0] != 1))
		return NULL;

	for (ArrayIterator each = array_create_iterator(array, 0, NULL);
		 array_iterate(each, &value, &is_null);)
	{
		const Jv *item = is_null ? jv_null() : row_default(element, value, spell);

		if (item == NULL)
			return NULL;
		jv_append(items, item);
	}
	return items;
}

Jv *
row_default(const RowType *type, Datum value, ScalarSpelling spell)
{
	switch (type->kind)
	{
		case ROW_BOOLEAN:
			return jv_boolean(DatumGetBool(value));
		case ROW_SMALLINT:
			return jv_integer(DatumGetInt16(value));
		case ROW_INTEGER:
			return jv_integer(DatumGetInt32(value));
		case ROW_BIGINT:
			return jv_integer(DatumGetInt64(value));
		case ROW_ARRAY:
			return array_default(type->element, DatumGetArrayTypeP(value), spell);
		case ROW_COMPOSITE:
			return NULL;
		default:
			return spell(type, value);
	}
}
