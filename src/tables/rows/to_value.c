/*
 * to_value.c
 *	  From a row to the JSON value that a format encodes.
 *
 * Each step gives NULL for a datum that the schema's type cannot hold exactly.
 * The nearest place that takes a literal then holds PostgreSQL's text for it, and
 * where there is none, the row is refused.  A value of a plainly wrong type is
 * passed on, for the format to refuse in its own words.
 */
#include "postgres.h"

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif
#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/geo_decls.h"
#include "utils/timestamp.h"
#include "utils/varbit.h"

#include "backend/jsonb.h"
#include "backend/refusal.h"
#include "formats/base/connect.h"
#include "formats/base/digits.h"
#include "tables/row_schema.h"
#include "tables/rows/moments.h"
#include "tables/rows/pairing.h"

#define MAX_SHOWN_BYTES 80

static const Jv *value_of(Pairing *pairing, Datum datum, const Place *place);

static const Jv *
own_text(Pairing *pairing, Datum datum)
{
	return jv_string(pairing_output(pairing, datum));
}

static const Jv *
as_number(const ValueType *type, const Jv *number)
{
	if (number->kind == JV_STRING)
		return type->spelling == SPELLED_PLAINLY ? number : NULL;
	if (type->kind == VALUE_STRING)
		return jv_string(jv_text(number));
	return type->kind == VALUE_DECIMAL ? value_from_number(type, number) : number;
}

/* NaN and the infinities stay strings. */
static const Jv *
of_numeric(const ValueType *type, Datum numeric)
{
	const char *text = DatumGetCString(DirectFunctionCall1(numeric_out, numeric));

	return as_number(type, strpbrk(text, "NI") == NULL ? jv_number(text) : jv_string(text));
}

/* A real that travels as a double is widened first, or it would come back as another number. */
static const Jv *
of_float(const ValueType *type, double number, bool single)
{
	return as_number(type, float_to_json(number, single && type->bits != 64));
}

static const Jv *
of_moment(Pairing *pairing, Datum datum)
{
	static const ValueKind natural[ROW_TIMESTAMPTZ + 1] = {
		[ROW_DATE] = VALUE_DATE,
		[ROW_TIME] = VALUE_TIME,
		[ROW_TIMESTAMP] = VALUE_LOCAL_TIMESTAMP,
		[ROW_TIMESTAMPTZ] = VALUE_TIMESTAMP,
	};
	const ValueType *type = pairing->value;
	bool is_typed = moments_correspond(pairing->row, type);
	Moment moment;

	moment_of_datum(pairing->row, datum, &moment);

	const Jv *value = value_from_moment(
		is_typed ? type : &(ValueType){natural[pairing->row->kind], .scale = 9}, moment);

	/* A plain string can say infinity or BC, and so can one whose format is an annotation. */
	if (value == NULL && (!is_typed || (type->has_free_names && !type->is_connect)))
		return own_text(pairing, datum);
	return value;
}

static const Jv *
of_interval(Pairing *pairing, Datum datum)
{
	const Interval *interval = DatumGetIntervalP(datum);
	const ValueType *type = pairing->value;
	Moment moment;

	if (type->kind != VALUE_DURATION || type->spelling == SPELLED_PLAINLY)
		return own_text(pairing, datum);
	if (type->spelling != SPELLED_PARTS)
		return moment_of_datum(pairing->row, datum, &moment) ? value_from_moment(type, moment)
															 : NULL;

	Jv *parts = jv_object();

	jv_set(parts, "months", jv_integer(interval->month));
	jv_set(parts, "days", jv_integer(interval->day));
	jv_set(parts, "milliseconds", jv_integer(interval->time / 1000));
	return interval->time % 1000 == 0 ? parts : NULL;
}

static const Jv *
of_bits(const ValueType *type, const VarBit *bits)
{
	int count = VARBITLEN(bits);
	char *bytes = palloc0(VARBITBYTES(bits) + 1);

	for (int i = 0; i < count; i++)
		if (VARBITS(bits)[i / BITS_PER_BYTE] & (HIGHBIT >> i % BITS_PER_BYTE))
			bytes[(count - 1 - i) / BITS_PER_BYTE] |= (char) (1 << (count - 1 - i) % BITS_PER_BYTE);
	return value_from_bytes(type, bytes, VARBITBYTES(bits));
}

static bool
takes_text(const ValueType *type)
{
	return type->kind >= VALUE_STRING && type->kind <= VALUE_ENUM;
}

static const Jv *
of_other(Pairing *pairing, Datum datum)
{
	const ValueType *type = pairing->value;
	Oid oid = pairing->row->oid;

	if (type->kind == VALUE_BITS && (oid == BITOID || oid == VARBITOID))
		return of_bits(type, DatumGetVarBitP(datum));
	if (type->kind == VALUE_POINT && oid == POINTOID)
	{
		Jv *point = jv_object();

		jv_set(point, "x", float_to_json(DatumGetPointP(datum)->x, false));
		jv_set(point, "y", float_to_json(DatumGetPointP(datum)->y, false));
		return point;
	}

	const char *text = pairing_output(pairing, datum);

	if (oid == JSONOID && !takes_text(type))
		return connect_from_plain(type,
								  jv_parse(text, strlen(text), (JvSyntax){FAULT_INVALID_PAYLOAD}));
	return jv_string(text);
}

static const Jv *
of_enum(Pairing *pairing, Datum datum)
{
	const char *label = pairing_output(pairing, datum);
	const char *symbol = map_get_text(&pairing->symbols, label);

	return jv_string(symbol != NULL ? symbol : label);
}

static const Jv *
as_literal(Pairing *pairing, Datum datum)
{
	Jv *object = jv_object();

	jv_set(object, LITERAL_MEMBER, own_text(pairing, datum));
	return object;
}

/* Where a jsonb null is written as null, an SQL NULL needs another way. */
static bool
null_is_a_value(const Pairing *pairing)
{
	return pairing->row->kind == ROW_JSONB && pairing->value->kind == VALUE_ANY &&
		   pairing->value->has_free_names;
}

static const Jv *
of_array(Pairing *pairing, Datum datum, const Place *place)
{
	ArrayType *array = DatumGetArrayTypeP(datum);
	Jv *items = jv_array();
	bool is_null;

	if (pairing->slots == NULL)
		return own_text(pairing, datum);
	if (ARR_NDIM(array) > 1 || (ARR_NDIM(array) == 1 && ARR_LBOUND(array)[0] != 1))
		return NULL;

	Pairing *element = pairing->slots->pairing;
	ArrayMetaState layout = {
		.element_type = ARR_ELEMTYPE(array),
		.typlen = element->length,
		.typbyval = element->by_value,
		.typalign = element->alignment,
	};

	for (ArrayIterator each = array_create_iterator(array, 0, &layout);
		 array_iterate(each, &datum, &is_null);)
	{
		const Jv *item = !is_null ? value_of(element, datum, place)
						 : element->value->nullable && !null_is_a_value(element) ? jv_null()
																				 : NULL;

		if (item == NULL)
			return NULL;
		jv_append(items, item);
	}
	return items;
}

__attribute__((noreturn)) static void
refuse_value(Pairing *pairing, Datum datum, const Place *place, const ValueField *field)
{
	const char *text = pairing_output(pairing, datum);
	int shown = (int) utf8_valid_length(text, Min(strlen(text), MAX_SHOWN_BYTES));

	refuse(REFUSE_INVALID_PAYLOAD,
		   psprintf("field \"%s\" cannot hold exactly the value of column \"%s\", %.*s%s",
					field->name, place_text(place), shown, text, text[shown] != '\0' ? "..." : ""));
}

static void
add_null(const Slot *slot, Jv *object, Jv *literals)
{
	const ValueField *field = slot->field;

	if (literals != NULL && field->type->kind == VALUE_ARRAY)
		jv_set(literals, field->name, jv_string(NULL_LITERAL));
	else if (!field->may_be_absent || (field->type->nullable && field->type->kind != VALUE_ANY))
		jv_add(object, field->key, field->key_length, jv_null());
}

static void
add_column(const Slot *slot, Datum datum, const Place *place, Jv *object, Jv *literals)
{
	if (slot->field == NULL)
		refuse(REFUSE_INVALID_PAYLOAD,
			   psprintf("the schema has no field for column \"%s\"", place_text(place)));

	const Jv *value = value_of(slot->pairing, datum, place);

	if (value != NULL)
		jv_add(object, slot->field->key, slot->field->key_length, value);
	else if (literals != NULL)
		jv_set(literals, slot->field->name, own_text(slot->pairing, datum));
	else
		refuse_value(slot->pairing, datum, place, slot->field);
}

static const Jv *
of_composite(Pairing *pairing, Datum datum, const Place *outer)
{
	if (pairing->slots == NULL)
		return own_text(pairing, datum);

	HeapTupleHeader header = DatumGetHeapTupleHeader(datum);
	HeapTupleData tuple = {.t_len = HeapTupleHeaderGetDatumLength(header), .t_data = header};
	Datum *datums = palloc(sizeof(Datum) * pairing->desc->natts);
	bool *nulls = palloc(sizeof(bool) * pairing->desc->natts);
	const char *literals_key = pairing->value->literals_key;
	Jv *literals = literals_key != NULL ? jv_object() : NULL;
	Jv *object = jv_object();

	host_check();
	heap_deform_tuple(&tuple, pairing->desc, datums, nulls);
	for (int i = 0; i < pairing->row->ncolumns; i++)
	{
		const RowColumn *column = &pairing->row->columns[i];

		if (!nulls[column->number - 1])
			add_column(&pairing->slots[i], datums[column->number - 1],
					   &(Place){outer, column->name}, object, literals);
		else if (pairing->slots[i].field != NULL)
			add_null(&pairing->slots[i], object, literals);
	}
	if (literals != NULL && literals->count > 0)
		jv_set(object, literals_key, literals);
	return object;
}

static const Jv *
natural_value(Pairing *pairing, Datum datum, const Place *place)
{
	const ValueType *type = pairing->value;
	const struct varlena *bytes;

	switch (pairing->row->kind)
	{
		case ROW_BOOLEAN:
			return jv_boolean(DatumGetBool(datum));
		case ROW_SMALLINT:
			return as_number(type, jv_integer(DatumGetInt16(datum)));
		case ROW_INTEGER:
			return as_number(type, jv_integer(DatumGetInt32(datum)));
		case ROW_BIGINT:
			if (pairing->row->oid == MONEYOID && type->kind != VALUE_INTEGER)
				return of_numeric(type, DirectFunctionCall1(cash_numeric, datum));
			return as_number(type, jv_integer(DatumGetInt64(datum)));
		case ROW_REAL:
			return of_float(type, DatumGetFloat4(datum), true);
		case ROW_DOUBLE:
			return of_float(type, DatumGetFloat8(datum), false);
		case ROW_DECIMAL:
		case ROW_NUMERIC:
			return of_numeric(type, datum);
		case ROW_BYTES:
			bytes = PG_DETOAST_DATUM_PACKED(datum);
			return value_from_bytes(type, VARDATA_ANY(bytes), VARSIZE_ANY_EXHDR(bytes));
		case ROW_DATE:
		case ROW_TIME:
		case ROW_TIMESTAMP:
		case ROW_TIMESTAMPTZ:
			return of_moment(pairing, datum);
		case ROW_INTERVAL:
			return of_interval(pairing, datum);
		case ROW_JSONB:
			return takes_text(type) ? own_text(pairing, datum)
									: connect_from_plain(type, jv_from_jsonb(datum));
		case ROW_OTHER:
			return of_other(pairing, datum);
		case ROW_ENUM:
			return of_enum(pairing, datum);
		case ROW_ARRAY:
			return of_array(pairing, datum, place);
		case ROW_COMPOSITE:
			return of_composite(pairing, datum, place);
		default:
			return own_text(pairing, datum);
	}
}

static const Jv *
value_of(Pairing *pairing, Datum datum, const Place *place)
{
	const Jv *value = natural_value(pairing, datum, place);

	return value == NULL && pairing->value->takes_literal ? as_literal(pairing, datum) : value;
}

const Jv *
value_of_row(Pairing *pairing, Datum row)
{
	return of_composite(pairing, row, NULL);
}
