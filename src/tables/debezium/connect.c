/*
 * connect.c
 *	  Building Kafka Connect's schemas, and writing them as the Avro converter does.
 *
 * The order of keys is the converter's too, so that the text is the same.
 */
#include "postgres.h"

#include "tables/debezium/connect.h"

#include <math.h>

#include "formats/base/digits.h"

typedef struct Conversion
{
	bool meta_data;
	Map defined; /* the records' full names */
} Conversion;

static const char *const avro_types[] = {
	[CONNECT_BOOLEAN] = "boolean", [CONNECT_INT16] = "int",		[CONNECT_INT32] = "int",
	[CONNECT_INT64] = "long",	   [CONNECT_FLOAT32] = "float", [CONNECT_FLOAT64] = "double",
	[CONNECT_STRING] = "string",   [CONNECT_BYTES] = "bytes",	[CONNECT_ARRAY] = "array",
	[CONNECT_MAP] = "map",		   [CONNECT_STRUCT] = "record",
};

static const struct
{
	const char *connect;
	const char *avro;
} logical_types[] = {
	{CONNECT_DECIMAL, "decimal"},
	{CONNECT_DATE, "date"},
	{CONNECT_TIME, "time-millis"},
	{CONNECT_TIMESTAMP, "timestamp-millis"},
};

static Jv *convert(Conversion *conversion, const ConnectSchema *schema, const char *space);

ConnectSchema *
connect_schema(ConnectType type)
{
	ConnectSchema *schema = palloc0(sizeof(ConnectSchema));

	schema->type = type;
	return schema;
}

ConnectSchema *
connect_named(ConnectType type, const char *name)
{
	ConnectSchema *schema = connect_schema(type);

	schema->name = name;
	schema->version = 1;
	return schema;
}

ConnectSchema *
connect_optional(const ConnectSchema *schema)
{
	ConnectSchema *copy = connect_schema(schema->type);

	*copy = *schema;
	copy->optional = true;
	return copy;
}

void
connect_add_field(ConnectSchema *record, const char *name, const ConnectSchema *schema)
{
	ConnectField *field = palloc(sizeof(ConnectField));

	*field = (ConnectField){name, schema};
	record->fields = lappend(record->fields, field);
}

void
connect_set_parameter(ConnectSchema *schema, const char *name, const char *value)
{
	if (schema->parameters == NULL)
		schema->parameters = jv_object();
	jv_set(schema->parameters, name, jv_string(value));
}

const ConnectSchema *
connect_field(const ConnectSchema *record, const char *name)
{
	ListCell *cell;

	foreach (cell, record->fields)
	{
		const ConnectField *field = lfirst(cell);

		if (strcmp(field->name, name) == 0)
			return field->schema;
	}
	return NULL;
}

Jv *
connect_float(double value, bool single)
{
	if (!isfinite(value))
		return float_to_json(value, single);
	if (value == 0)
		return jv_number(signbit(value) ? "-0.0" : "0.0");

	Digits digits = digits_of_float(value, single);
	int power = (int) (digits.count + digits.exponent - 1);

	if (power >= -3 && power < 7)
		return digits_to_number(digits, 1);
	digits.exponent -= power;
	return jv_number(psprintf("%sE%d", digits_to_number(digits, 1)->text, power));
}

static Jv *
convert_field(Conversion *conversion, const ConnectField *field, const char *space)
{
	const Jv *value = field->schema->default_value;
	Jv *avro = jv_object();

	jv_set(avro, "name", jv_string(field->name));
	jv_set(avro, "type", convert(conversion, field->schema, space));
	if (value != NULL || field->schema->optional)
		jv_set(avro, "default", value != NULL ? value : jv_null());
	return avro;
}

/* A record is defined once and then named, in short where it is in the enclosing namespace. */
static Jv *
convert_record(Conversion *conversion, const ConnectSchema *schema, const char *outer_space)
{
	const char *dot = strrchr(schema->name, '.');

	Assert(dot != NULL);

	const char *space = pnstrdup(schema->name, dot - schema->name);
	bool is_local = strcmp(space, outer_space) == 0;

	if (map_get_text(&conversion->defined, schema->name) != NULL)
		return jv_string(is_local ? dot + 1 : schema->name);
	map_put_text(&conversion->defined, schema->name, schema);

	Jv *avro = jv_object();
	Jv *fields = jv_array();
	ListCell *cell;

	jv_set(avro, "type", jv_string("record"));
	jv_set(avro, "name", jv_string(dot + 1));
	if (!is_local)
		jv_set(avro, "namespace", jv_string(space));
	foreach (cell, schema->fields)
		jv_append(fields, convert_field(conversion, lfirst(cell), space));
	jv_set(avro, "fields", fields);
	return avro;
}

/* Avro's maps have only strings for keys, so another map becomes an array of entries. */
static Jv *
convert_map_entry(Conversion *conversion, const ConnectSchema *map, const char *space)
{
	ConnectSchema *entry = connect_named(CONNECT_STRUCT, "io.confluent.connect.avro.MapEntry");

	connect_add_field(entry, "key", map->keys);
	connect_add_field(entry, "value", map->items);
	return convert_record(conversion, entry, space);
}

static bool
is_called(const ConnectSchema *schema, const char *name)
{
	return schema->name != NULL && strcmp(schema->name, name) == 0;
}

static Jv *
convert_structure(Conversion *conversion, const ConnectSchema *schema, const char *space)
{
	if (schema->type == CONNECT_STRUCT)
		return convert_record(conversion, schema, space);

	Jv *avro = jv_object();

	jv_set(avro, "type", jv_string(avro_types[schema->type]));
	if (schema->type == CONNECT_MAP && schema->keys->type != CONNECT_STRING)
	{
		jv_set(avro, "type", jv_string("array"));
		jv_set(avro, "items", convert_map_entry(conversion, schema, space));
	}
	else if (schema->items != NULL)
		jv_set(avro, schema->type == CONNECT_MAP ? "values" : "items",
			   convert(conversion, schema->items, space));
	else if (is_called(schema, CONNECT_DECIMAL))
	{
		jv_set(avro, "scale", jv_integer(schema->scale));
		jv_set(avro, "precision", jv_integer(schema->precision > 0 ? schema->precision : 64));
	}
	return avro;
}

static void
add_meta_data(Jv *avro, const ConnectSchema *schema)
{
	if (schema->doc != NULL)
		jv_set(avro, "connect.doc", jv_string(schema->doc));
	if (schema->version > 0)
		jv_set(avro, "connect.version", jv_integer(schema->version));
	if (schema->parameters != NULL)
		jv_set(avro, "connect.parameters", schema->parameters);
	if (schema->default_value != NULL)
		jv_set(avro, "connect.default", schema->default_value);
	if (schema->name != NULL)
		jv_set(avro, "connect.name", jv_string(schema->name));
	if (schema->type == CONNECT_INT16)
		jv_set(avro, "connect.type", jv_string("int16"));
}

static Jv *
convert_required(Conversion *conversion, const ConnectSchema *schema, const char *space)
{
	Jv *avro = convert_structure(conversion, schema, space);

	if (avro->kind == JV_STRING)
		return avro;
	if (conversion->meta_data)
		add_meta_data(avro, schema);
	for (size_t i = 0; i < lengthof(logical_types); i++)
	{
		if (is_called(schema, logical_types[i].connect))
			jv_set(avro, "logicalType", jv_string(logical_types[i].avro));
	}
	return avro->count == 1 ? avro->members[0].value : avro;
}

/* A union starts with the branch that its default belongs to. */
static Jv *
convert(Conversion *conversion, const ConnectSchema *schema, const char *space)
{
	host_check();

	Jv *avro = convert_required(conversion, schema, space);

	if (!schema->optional)
		return avro;

	Jv *branches = jv_array();

	jv_append(branches, schema->default_value != NULL ? avro : jv_string("null"));
	jv_append(branches, schema->default_value != NULL ? jv_string("null") : avro);
	return branches;
}

char *
connect_to_avro(const ConnectSchema *schema, bool meta_data)
{
	Conversion conversion = {.meta_data = meta_data};

	return jv_text(convert(&conversion, schema, ""));
}
