/*
 * to_datum.c
 *	  From the JSON value that a format decodes to a row.
 *
 * Most scalars go through their type's input function, so a column's length,
 * scale and domain act on them as on an INSERT.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "utils/array.h"
#include "utils/builtins.h"

#include "backend/jsonb.h"
#include "backend/refusal.h"
#include "formats/base/connect.h"
#include "formats/base/digits.h"
#include "tables/row_schema.h"
#include "tables/rows/moments.h"
#include "tables/rows/pairing.h"

#define MAX_SHOWN_BYTES 80

static Datum tuple_of(Pairing *pairing, const Jv *value, Datum base, const Place *outer);

__attribute__((noreturn)) static void
refuse_value(const Pairing *pairing, const Jv *value, const Place *place)
{
	const char *text = jv_text(value);
	int shown = (int) utf8_valid_length(text, Min(strlen(text), MAX_SHOWN_BYTES));

	refuse(REFUSE_INVALID_PAYLOAD,
		   psprintf("column \"%s\", of type %s, cannot hold the message's %.*s%s",
					place_text(place),
					format_type_with_typemod(pairing->row->oid, pairing->row->modifier), shown,
					text, text[shown] != '\0' ? "..." : ""));
}

static void
name_column(void *place)
{
	errcontext("column \"%s\" of the message's row", place_text(place));
}

static Datum
from_text(Pairing *pairing, const char *text, const Place *place)
{
	ErrorContextCallback context = {error_context_stack, name_column, unconstify(Place *, place)};

	error_context_stack = &context;

	Datum datum = pairing_input(pairing, text);

	error_context_stack = context.previous;
	return datum;
}

/* Debezium drops the zeros that a bit string starts with, so its column says how many it has. */
static const char *
text_of_bits(const Pairing *pairing, const Jv *value)
{
	size_t length;
	const char *bytes = value_to_bytes(value, &length);
	size_t least = pairing->row->oid == BITOID ? Max(pairing->row->modifier, 0) : 0;
	size_t count = Max(length * BITS_PER_BYTE, least);
	Bytes text = {0};

	if (bytes == NULL)
		return NULL;
	while (count-- > 0)
	{
		bool is_set = count / BITS_PER_BYTE < length &&
					  (bytes[count / BITS_PER_BYTE] >> count % BITS_PER_BYTE & 1);

		if (is_set || text.length > 0 || count < least)
			bytes_append_char(&text, is_set ? '1' : '0');
	}
	return bytes_text(&text);
}

static const char *
member_text_of(const Jv *object, const char *name)
{
	const Jv *member = jv_get(object, name);

	return member == NULL ? "" : member->kind == JV_STRING ? member->text : jv_text(member);
}

static const char *
text_of_parts(const ValueType *type, const Jv *value)
{
	Moment moment;

	if (type->kind == VALUE_POINT)
		return psprintf("(%s,%s)", member_text_of(value, "x"), member_text_of(value, "y"));
	if (type->kind == VALUE_DURATION)
		return psprintf("%s months %s days %s milliseconds", member_text_of(value, "months"),
						member_text_of(value, "days"), member_text_of(value, "milliseconds"));
	if (!value_is_temporal(type) || !value_to_moment(type, value, &moment))
		return NULL;

	const Jv *text = value_from_moment(&(ValueType){type->kind, .scale = 9}, moment);

	return text != NULL ? text->text : NULL;
}

/* What the column's input function is to read, or NULL. */
static const char *
text_of(const Pairing *pairing, const Jv *value)
{
	const ValueType *type = pairing->value;
	RowKind kind = pairing->row->kind;
	int64_t whole;

	if (type->kind == VALUE_BITS)
		return text_of_bits(pairing, value);
	if (type->spelling == SPELLED_PARTS && type->kind != VALUE_DECIMAL)
		return text_of_parts(type, value);
	if (type->is_connect)
		value = connect_to_plain(type, value);
	if (value->kind == JV_STRING)
		return strlen(value->text) == value->length ? value->text : NULL;
	if (value->kind == JV_NUMBER && kind >= ROW_SMALLINT && kind <= ROW_BIGINT &&
		pairing->row->oid != MONEYOID && digits_to_int64(digits_of_number(value), &whole))
		return psprintf(INT64_FORMAT, (int64) whole);

	/* The shortest digits of a float are not those of the same number as a double. */
	if (value->kind == JV_NUMBER && kind == ROW_DOUBLE && type->kind == VALUE_FLOAT &&
		type->bits == 32)
		return jv_text(float_to_json(strtof(value->text, NULL), false));
	return value->kind < JV_STRING || kind == ROW_TEXT ? jv_text(value) : NULL;
}

static Datum
bytes_of(Pairing *pairing, const Jv *value, const Place *place)
{
	size_t length = value->length;
	const char *data = value->kind == JV_STRING && pairing->value->kind >= VALUE_STRING &&
							   !pairing->value->has_free_names
						   ? value->text
						   : value_to_bytes(value, &length);

	if (data == NULL)
		refuse_value(pairing, value, place);
	return PointerGetDatum(cstring_to_text_with_len(data, (int) length));
}

/* Debezium's name for it says that a string is JSON, and so does a row's own schema. */
static Datum
json_of(Pairing *pairing, const Jv *value, const Place *place)
{
	ValueKind kind = pairing->value->kind;

	if (value->kind == JV_STRING && (kind == VALUE_STRING || kind == VALUE_JSON_TEXT))
	{
		if (strlen(value->text) != value->length)
			refuse_value(pairing, value, place);
		return from_text(pairing, value->text, place);
	}
	value = connect_to_plain(pairing->value, value);
	return pairing->row->kind == ROW_JSONB ? jv_to_jsonb(value)
										   : from_text(pairing, jv_text(value), place);
}

static void
check_domain(Slot *slot, Oid base, MemoryContext memory, Datum datum, bool is_null)
{
	if (slot->declared_type != base)
		domain_check(datum, is_null, slot->declared_type, &slot->domain_cache, memory);
}

/* Only JSON Schema tells a jsonb null from an absent value. */
static bool
take(Pairing *pairing, const Jv *value, const Place *place, Datum *datum)
{
	*datum = 0;
	if (value->kind == JV_NULL &&
		(pairing->row->kind != ROW_JSONB || pairing->value->kind != VALUE_ANY ||
		 !pairing->value->has_free_names))
		return false;
	return datum_of_value(pairing, value, place, datum);
}

static Datum
array_of(Pairing *pairing, const Jv *value, const Place *place)
{
	Slot *slot = pairing->slots;
	Pairing *element = slot->pairing;
	Datum *datums = host_alloc(sizeof(Datum) * value->count);
	bool *nulls = host_alloc(sizeof(bool) * value->count);

	for (int i = 0; i < value->count; i++)
	{
		nulls[i] = !take(element, value->items[i], place, &datums[i]);
		check_domain(slot, element->row->oid, pairing->memory, datums[i], nulls[i]);
	}
	return PointerGetDatum(construct_md_array(datums, nulls, 1, (int[]){value->count}, (int[]){1},
											  slot->declared_type, element->length,
											  element->by_value, element->alignment));
}

/* False for Protobuf's constant that stands for no value, unless a label has its name. */
static bool
enum_of(Pairing *pairing, const Jv *value, const Place *place, Datum *datum)
{
	const char *label = map_get(&pairing->labels, value->text, value->length);
	const ValueType *type = pairing->value;

	if (label == NULL && type->has_symbol_prefixes && strcmp(value->text, type->symbols[0]) == 0)
		return false;
	if (label == NULL)
		refuse_value(pairing, value, place);
	*datum = from_text(pairing, label, place);
	return true;
}

bool
datum_of_value(Pairing *pairing, const Jv *value, const Place *place, Datum *datum)
{
	const RowType *row = pairing->row;
	const ValueType *type = pairing->value;
	const char *text = type->takes_literal ? jv_get_text(value, LITERAL_MEMBER) : NULL;
	Moment moment;

	host_check();
	if (text != NULL && row->kind != ROW_JSONB)
		*datum = from_text(pairing, text, place);
	else if (row->kind == ROW_JSONB || row->oid == JSONOID)
		*datum = json_of(pairing, value, place);
	else if (row->kind == ROW_COMPOSITE && value->kind == JV_OBJECT && pairing->slots != NULL)
		*datum = tuple_of(pairing, value, 0, place);
	else if (row->kind == ROW_ARRAY && value->kind == JV_ARRAY && pairing->slots != NULL)
		*datum = array_of(pairing, value, place);
	else if (row->kind == ROW_ENUM && type->kind == VALUE_ENUM && value->kind == JV_STRING)
		return enum_of(pairing, value, place, datum);
	else if (row->kind == ROW_BYTES)
		*datum = bytes_of(pairing, value, place);
	else if (row->kind == ROW_BIGINT && value->kind == JV_INTEGER &&
			 (row->oid != MONEYOID || type->kind == VALUE_INTEGER))
		*datum = Int64GetDatum(value->integer);
	else if (moments_correspond(row, type) && value_to_moment(type, value, &moment))
	{
		if (!datum_of_moment(row, moment, datum))
			refuse_value(pairing, value, place);
	}
	else if ((text = text_of(pairing, value)) != NULL)
		*datum = from_text(pairing, text, place);
	else
		refuse_value(pairing, value, place);
	return true;
}

/* False, with the datum as it was, if the message does not have the field. */
static bool
fill_column(Pairing *pairing, const Slot *slot, const Jv *value, const Place *place, Datum *datum,
			bool *is_null)
{
	const ValueField *field = slot->field;
	const char *key = pairing->value->literals_key;
	const char *literal = key != NULL ? jv_get_text(jv_get(value, key), field->name) : NULL;
	const Jv *member = jv_get_of_length(value, field->key, field->key_length);

	if (literal != NULL)
	{
		*is_null = strcmp(literal, NULL_LITERAL) == 0;
		*datum = *is_null ? 0 : from_text(slot->pairing, literal, place);
	}
	else if (member != NULL)
		*is_null = !take(slot->pairing, member, place, datum);
	return literal != NULL || member != NULL;
}

static Datum
tuple_of(Pairing *pairing, const Jv *value, Datum base, const Place *outer)
{
	TupleDesc desc = pairing->desc;
	Datum *datums = palloc0(sizeof(Datum) * desc->natts);
	bool *nulls = memset(palloc(sizeof(bool) * desc->natts), true, desc->natts);

	if (base != 0)
	{
		HeapTupleHeader header = DatumGetHeapTupleHeader(base);

		heap_deform_tuple(
			&(HeapTupleData){.t_len = HeapTupleHeaderGetDatumLength(header), .t_data = header},
			desc, datums, nulls);
	}
	for (int i = 0; i < pairing->row->ncolumns; i++)
	{
		const RowColumn *column = &pairing->row->columns[i];
		Slot *slot = &pairing->slots[i];
		int at = column->number - 1;
		bool is_given =
			slot->field != NULL && fill_column(pairing, slot, value, &(Place){outer, column->name},
											   &datums[at], &nulls[at]);

		/* A message from before the column existed gets what the older rows got. */
		if (!is_given && nulls[at] && column->has_default)
		{
			datums[at] = column->default_value;
			nulls[at] = false;
		}
		check_domain(slot, column->type->oid, pairing->memory, datums[at], nulls[at]);
	}
	return HeapTupleGetDatum(heap_form_tuple(desc, datums, nulls));
}

Datum
row_of_value(Pairing *pairing, const Jv *value, Datum base)
{
	if (value->kind != JV_OBJECT)
		refuse(REFUSE_INVALID_PAYLOAD,
			   psprintf("the message is %s, and only an object can be a row", jv_kind_name(value)));
	return tuple_of(pairing, value, base, NULL);
}
