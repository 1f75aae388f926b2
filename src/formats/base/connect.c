/*
 * connect.c
 *	  The types that Kafka Connect and Debezium give by a name, on top of a format's own.
 */
#include "formats/base/connect.h"

#include <stdlib.h>
#include <string.h>

#define CONNECT "org.apache.kafka.connect.data."
#define TIME "io.debezium.time."
#define DATA "io.debezium.data."

static const struct
{
	const char *name;
	ValueKind written_as;
	ValueKind kind;
	Spelling spelling;
	int scale;
} named_types[] = {
	{CONNECT "Date", VALUE_INTEGER, VALUE_DATE, SPELLED_COUNT, 0},
	{CONNECT "Time", VALUE_INTEGER, VALUE_TIME, SPELLED_COUNT, 3},
	{CONNECT "Timestamp", VALUE_INTEGER, VALUE_TIMESTAMP, SPELLED_COUNT, 3},
	{CONNECT "Decimal", VALUE_BYTES, VALUE_DECIMAL, SPELLED_UNSCALED, 0},
	{TIME "Date", VALUE_INTEGER, VALUE_DATE, SPELLED_COUNT, 0},
	{TIME "Time", VALUE_INTEGER, VALUE_TIME, SPELLED_COUNT, 3},
	{TIME "MicroTime", VALUE_INTEGER, VALUE_TIME, SPELLED_COUNT, 6},
	{TIME "NanoTime", VALUE_INTEGER, VALUE_TIME, SPELLED_COUNT, 9},
	{TIME "Timestamp", VALUE_INTEGER, VALUE_LOCAL_TIMESTAMP, SPELLED_COUNT, 3},
	{TIME "MicroTimestamp", VALUE_INTEGER, VALUE_LOCAL_TIMESTAMP, SPELLED_COUNT, 6},
	{TIME "NanoTimestamp", VALUE_INTEGER, VALUE_LOCAL_TIMESTAMP, SPELLED_COUNT, 9},
	{TIME "MicroDuration", VALUE_INTEGER, VALUE_DURATION, SPELLED_COUNT, 6},
	{TIME "NanoDuration", VALUE_INTEGER, VALUE_DURATION, SPELLED_COUNT, 9},
	{TIME "IsoDate", VALUE_STRING, VALUE_DATE, SPELLED_PLAINLY, 0},
	{TIME "IsoTime", VALUE_STRING, VALUE_TIME, SPELLED_PLAINLY, 9},
	{TIME "IsoTimestamp", VALUE_STRING, VALUE_LOCAL_TIMESTAMP, SPELLED_PLAINLY, 9},
	{TIME "ZonedTimestamp", VALUE_STRING, VALUE_TIMESTAMP, SPELLED_PLAINLY, 9},
	{TIME "ZonedTime", VALUE_STRING, VALUE_ZONED_TIME, SPELLED_PLAINLY, 0},
	{TIME "Interval", VALUE_STRING, VALUE_DURATION, SPELLED_PLAINLY, 9},
	{DATA "Uuid", VALUE_STRING, VALUE_UUID, SPELLED_PLAINLY, 0},
	{DATA "Json", VALUE_STRING, VALUE_JSON_TEXT, SPELLED_PLAINLY, 0},
	{DATA "Xml", VALUE_STRING, VALUE_XML, SPELLED_PLAINLY, 0},
	{DATA "Bits", VALUE_BYTES, VALUE_BITS, SPELLED_PLAINLY, 0},
	{DATA "geometry.Point", VALUE_RECORD, VALUE_POINT, SPELLED_PARTS, 0},
	{VARIABLE_SCALE_DECIMAL, VALUE_RECORD, VALUE_DECIMAL, SPELLED_PARTS, 0},
};

typedef const Jv *(*Respelling)(const ValueType *type, const Jv *value);

/* Parameters are strings.  0 for one that is absent, or is no integer within 32 bits. */
static int
parameter(const Jv *properties, const char *name)
{
	const char *text = jv_get_text(jv_get(properties, "connect.parameters"), name);
	long long value = text != NULL ? strtoll(text, NULL, 10) : 0;

	return value > INT32_MIN && value < INT32_MAX ? (int) value : 0;
}

static void
refine_primitive(ValueType *type, const char *name)
{
	if (type->kind == VALUE_INTEGER && strncmp(name, "int", 3) == 0)
		type->bits = strcmp(name, "int64") == 0 ? 64 : strcmp(name, "int32") == 0 ? 32 : 16;
	else if (type->kind == VALUE_STRING && strcmp(name, "bytes") == 0)
		type->kind = VALUE_BYTES;
	else if (type->kind == VALUE_DECIMAL && strncmp(name, "float", 5) == 0)
	{
		type->kind = VALUE_FLOAT;
		type->bits = strcmp(name, "float32") == 0 ? 32 : 64;
	}
}

void
connect_refine(ValueType *type, const char *name, const Jv *properties)
{
	const char *primitive = jv_get_text(properties, "connect.type");

	if (primitive != NULL)
		refine_primitive(type, primitive);
	for (size_t i = 0; name != NULL && i < sizeof(named_types) / sizeof(named_types[0]); i++)
	{
		if (type->kind != named_types[i].written_as || strcmp(name, named_types[i].name) != 0)
			continue;

		type->kind = named_types[i].kind;
		type->spelling = named_types[i].spelling;
		type->scale = named_types[i].scale;
		type->precision = 0;
		type->is_connect = true;
		if (type->kind == VALUE_BITS)
			type->bits = parameter(properties, "length");
		if (type->spelling == SPELLED_UNSCALED)
		{
			type->scale = parameter(properties, "scale");
			type->precision = parameter(properties, "connect.decimal.precision");
		}
	}
}

const ValueField *
connect_event_row(const ValueType *type)
{
	const ValueField *after = value_field_named(type, "after");

	if (after == NULL || after->type->kind != VALUE_RECORD ||
		value_field_named(type, "before") == NULL || value_field_named(type, "source") == NULL ||
		value_field_named(type, "op") == NULL)
		return NULL;
	return after;
}

/* The same kind, as it is spelled where no Connect name applies. */
static ValueType
plain_twin(const ValueType *type)
{
	if (type->kind == VALUE_DURATION)
		return (ValueType){.kind = type->kind, .spelling = SPELLED_SECONDS, .scale = 9};
	return (ValueType){.kind = type->kind, .scale = 9};
}

static const Jv *
to_plain(const ValueType *type, const Jv *value)
{
	ValueType plain = plain_twin(type);
	Moment moment;

	if (type->kind == VALUE_DECIMAL)
		return value_to_number(type, value);
	if (type->spelling != SPELLED_COUNT || !value_to_moment(type, value, &moment))
		return NULL;
	return value_from_moment(&plain, moment);
}

static const Jv *
from_plain(const ValueType *type, const Jv *value)
{
	ValueType plain = plain_twin(type);
	Moment moment;

	if (type->kind == VALUE_DECIMAL)
		return value->kind == JV_INTEGER || value->kind == JV_NUMBER
				   ? value_from_number(type, value)
				   : NULL;
	if (type->spelling != SPELLED_COUNT || !value_to_moment(&plain, value, &moment))
		return NULL;
	return value_from_moment(type, moment);
}

static const Jv *respell(const ValueType *type, const Jv *value, Respelling spell);

static const Jv *
respell_members(const ValueType *type, const Jv *value, Respelling spell)
{
	Jv *object = jv_object();
	Map types = {0};

	for (int i = 0; i < type->count; i++)
		map_put_text(&types, type->fields[i].name, type->fields[i].type);
	for (int i = 0; i < type->count; i++)
		map_put(&types, type->fields[i].key, type->fields[i].key_length, type->fields[i].type);
	for (const JvMember *member = value->members; member < value->members + value->count; member++)
	{
		const ValueType *own = map_get(&types, member->key, member->key_length);

		jv_add(object, member->key, member->key_length,
			   respell(own != NULL ? own : type->element, member->value, spell));
	}
	return object;
}

static const Jv *
respell(const ValueType *type, const Jv *value, Respelling spell)
{
	if (type == NULL)
		return value;
	if (type->is_connect)
	{
		const Jv *spelled = spell(type, value);

		return spelled != NULL ? spelled : value;
	}
	if (value->count == 0)
		return value;

	host_check();
	if (value->kind == JV_OBJECT && (type->kind == VALUE_RECORD || type->kind == VALUE_MAP))
		return respell_members(type, value, spell);
	if (value->kind != JV_ARRAY || type->kind != VALUE_ARRAY)
		return value;

	Jv *array = jv_array();

	for (int i = 0; i < value->count; i++)
		jv_append(array, respell(type->element, value->items[i], spell));
	return array;
}

const Jv *
connect_to_plain(const ValueType *type, const Jv *value)
{
	return respell(type, value, to_plain);
}

const Jv *
connect_from_plain(const ValueType *type, const Jv *value)
{
	return respell(type, value, from_plain);
}
