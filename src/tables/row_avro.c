/*
 * row_avro.c
 *	  The Avro schema of a row.
 */
#include "postgres.h"

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif
#include "common/int.h"
#include "mb/pg_wchar.h"
#include "utils/date.h"
#include "utils/timestamp.h"

#include "formats/avro/message.h"
#include "tables/escape.h"
#include "tables/row_schema.h"

#define LITERAL_TYPE "schemareg.Literal"
#define UNIX_EPOCH_DAYS (POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE)

typedef struct AvroWriter
{
	const RowSchemaRequest *request;
	Map natural; /* the full name that each of the row's types has in SQL, to that type */
	Map former;	 /* the full names in the earlier schema */
	Map taken;
	Map defined; /* a type's oid, to the full name that it got */
	bool has_literal;
} AvroWriter;

static const struct
{
	const char *type;
	const char *logical;
} scalars[ROW_OTHER + 1] = {
	[ROW_BOOLEAN] = {"boolean"},
	[ROW_SMALLINT] = {"int"},
	[ROW_INTEGER] = {"int"},
	[ROW_BIGINT] = {"long"},
	[ROW_REAL] = {"float"},
	[ROW_DOUBLE] = {"double"},
	[ROW_DECIMAL] = {"bytes", "decimal"},
	[ROW_NUMERIC] = {"string"},
	[ROW_TEXT] = {"string"},
	[ROW_BYTES] = {"bytes"},
	[ROW_UUID] = {"string", "uuid"},
	[ROW_DATE] = {"int", "date"},
	[ROW_TIME] = {"long", "time-micros"},
	[ROW_TIMESTAMP] = {"long", "local-timestamp-micros"},
	[ROW_TIMESTAMPTZ] = {"long", "timestamp-micros"},
	[ROW_INTERVAL] = {"string"},
	[ROW_JSONB] = {"string"},
	[ROW_OTHER] = {"string"},
};

static Jv *write_type(AvroWriter *writer, const RowType *type, const AvroType *earlier);

static Jv *
typed(const char *type)
{
	Jv *object = jv_object();

	jv_set(object, "type", jv_string(type));
	return object;
}

static Jv *
write_scalar(const RowType *type)
{
	if (scalars[type->kind].logical == NULL)
		return jv_string(scalars[type->kind].type);

	Jv *object = typed(scalars[type->kind].type);

	jv_set(object, "logicalType", jv_string(scalars[type->kind].logical));
	if (type->kind == ROW_DECIMAL)
	{
		jv_set(object, "precision", jv_integer(type->precision));
		jv_set(object, "scale", jv_integer(type->scale));
	}
	return object;
}

/* A default of bytes has a character for each. */
static Jv *
bytes_default(const char *data, size_t length)
{
	Bytes text = {0};

	for (size_t i = 0; i < length; i++)
	{
		unsigned char character[MAX_MULTIBYTE_CHAR_LEN];

		bytes_append(&text, character,
					 pg_utf_mblen(unicode_to_utf8((unsigned char) data[i], character)));
	}
	return jv_string_of_length(bytes_text(&text), text.length);
}

static Jv *
decimal_default(const RowType *type, const char *text)
{
	const AvroType decimal = {.logical = avro_logical_named("decimal"),
							  .precision = type->precision,
							  .scale = type->scale};
	AvroRaw raw;

	if (strcmp(text, "NaN") == 0 || avro_decimal_from_json(&decimal, jv_number(text), &raw) != NULL)
		return NULL;
	return bytes_default(raw.data, raw.length);
}

static Jv *
spell_default(const RowType *type, Datum value)
{
	const char *text = row_value_text(type, value);
	int64 micros;

	switch (type->kind)
	{
		case ROW_REAL:
		case ROW_DOUBLE:
			return strpbrk(text, "NI") == NULL ? jv_number(text) : jv_string(text);
		case ROW_DECIMAL:
			return decimal_default(type, text);
		case ROW_BYTES:
			return bytes_default(VARDATA_ANY(DatumGetByteaPP(value)),
								 VARSIZE_ANY_EXHDR(DatumGetByteaPP(value)));
		case ROW_DATE:
			return jv_integer(DatumGetDateADT(value) +
							  (DATE_NOT_FINITE(DatumGetDateADT(value)) ? 0 : UNIX_EPOCH_DAYS));
		case ROW_TIME:
			return jv_integer(DatumGetTimeADT(value));
		case ROW_TIMESTAMP:
		case ROW_TIMESTAMPTZ:
			micros = DatumGetTimestamp(value);
			if (!TIMESTAMP_NOT_FINITE(micros) &&
				pg_add_s64_overflow(micros, UNIX_EPOCH_DAYS * USECS_PER_DAY, &micros))
				return NULL;
			return jv_integer(micros);
		case ROW_ENUM:
			return jv_string(name_escape(text));
		default:
			return jv_string(text);
	}
}

static const char *
full_name(const char *space, const char *name)
{
	for (AvroKind kind = AV_NULL; IS_PRIMITIVE(kind); kind++)
		if (strcmp(name, avro_kind_names[kind]) == 0)
			name = psprintf("%s" ESCAPED_NOTHING, name);
	return space[0] != '\0' ? psprintf("%s.%s", space, name) : name;
}

static const char *
natural_name(const RowType *type)
{
	return full_name(name_escape(type->schema), name_escape(type->name));
}

/* The enum or record that a field's earlier type held, through unions and arrays. */
static const AvroType *
named_within(const AvroType *type)
{
	for (int i = 0; type != NULL && type->kind == AV_UNION && i < type->count; i++)
		if (type->branches[i]->kind != AV_NULL)
			return named_within(type->branches[i]);
	if (type != NULL && type->kind == AV_ARRAY)
		return named_within(type->element);
	return type != NULL && IS_NAMED(type->kind) ? type : NULL;
}

/* Renaming a type in SQL changes no message, so it keeps the name that readers know. */
static const char *
choose_name(AvroWriter *writer, const RowType *type, const AvroType *earlier)
{
	const RowSchemaRequest *request = writer->request;
	const char *name = natural_name(type);

	if (type == request->row)
	{
		const char *own = earlier != NULL ? earlier->name : name_escape(type->name);
		const char *space = earlier != NULL ? earlier->space : name_escape(type->schema);

		name = full_name(request->space != NULL ? request->space : space,
						 request->name != NULL ? request->name : own);
	}
	else if (earlier != NULL && map_get_text(&writer->former, name) == NULL &&
			 map_get_text(&writer->natural, earlier->full_name) == NULL &&
			 map_get_text(&writer->taken, earlier->full_name) == NULL && earlier->space[0] != '\0')
		name = earlier->full_name;

	while (map_get_text(&writer->taken, name) != NULL)
		name = psprintf("%s" ESCAPED_NOTHING, name);
	map_put_text(&writer->taken, name, type);
	map_put(&writer->defined, &type->oid, sizeof(Oid), name);
	return name;
}

static Jv *
write_literal(AvroWriter *writer)
{
	static const char definition[] =
		"{\"type\":\"record\",\"name\":\"" LITERAL_TYPE "\",\"doc\":\"PostgreSQL's text for an "
		"array that has several dimensions, or does not start at 1\",\"fields\":[{\"name\":"
		"\"" LITERAL_MEMBER "\",\"type\":\"string\"}]}";

	if (writer->has_literal)
		return jv_string(LITERAL_TYPE);
	writer->has_literal = true;
	return jv_parse(definition, strlen(definition), (JvSyntax){FAULT_INVALID_SCHEMA});
}

/* A type with the other branches that its values need. */
static Jv *
write_branches(AvroWriter *writer, const RowType *type, bool nullable, const AvroType *earlier)
{
	Jv *branches = jv_array();

	if (nullable)
		jv_append(branches, jv_string("null"));
	jv_append(branches, write_type(writer, type, earlier));
	if (type->kind == ROW_ARRAY && writer->request->literals)
		jv_append(branches, write_literal(writer));
	return branches->count > 1 ? branches : branches->items[0];
}

static Jv *
write_field(AvroWriter *writer, const RowColumn *column, const AvroType *record)
{
	const char *name = name_escape(column->name);
	const AvroField *earlier = record != NULL ? map_get_text(&record->index, name) : NULL;
	const Jv *value = column->has_default
						  ? row_default(column->type, column->default_value, spell_default)
						  : NULL;
	Jv *field = jv_object();

	jv_set(field, "name", jv_string(name));
	jv_set(field, "type",
		   write_branches(writer, column->type, !column->not_null,
						  earlier != NULL ? named_within(earlier->type) : NULL));
	if (column->comment != NULL)
		jv_set(field, "doc", jv_string(column->comment));
	if (value != NULL || !column->not_null)
		jv_set(field, "default", value != NULL ? value : jv_null());
	return field;
}

static Jv *
write_named(AvroWriter *writer, const RowType *type, const AvroType *earlier)
{
	const char *defined = map_get(&writer->defined, &type->oid, sizeof(Oid));
	bool is_enum = type->kind == ROW_ENUM;

	if (defined != NULL)
		return jv_string(defined);
	if (earlier != NULL && earlier->kind != (is_enum ? AV_ENUM : AV_RECORD))
		earlier = NULL;

	Jv *object = typed(is_enum ? "enum" : "record");
	Jv *members = jv_array();

	jv_set(object, "name", jv_string(choose_name(writer, type, earlier)));
	if (type->comment != NULL)
		jv_set(object, "doc", jv_string(type->comment));
	for (int i = 0; i < type->nlabels; i++)
		jv_append(members, jv_string(name_escape(type->labels[i].name)));
	for (int i = 0; i < type->ncolumns; i++)
		jv_append(members, write_field(writer, &type->columns[i], earlier));
	jv_set(object, is_enum ? "symbols" : "fields", members);
	return object;
}

static Jv *
write_type(AvroWriter *writer, const RowType *type, const AvroType *earlier)
{
	host_check();
	if (type->name != NULL)
		return write_named(writer, type, earlier);
	if (type->kind != ROW_ARRAY)
		return write_scalar(type);

	Jv *array = typed("array");

	jv_set(array, "items", write_branches(writer, type->element, true, earlier));
	return array;
}

const char *
row_avro_schema(const RowSchemaRequest *request)
{
	const AvroType *earlier = request->earlier != NULL ? avro_root(request->earlier) : NULL;
	AvroWriter writer = {request};
	List *types = NIL;

	row_named_types(request->row, &(Map){0}, &types);
	for (int i = 0; i < list_length(types); i++)
		map_put_text(&writer.natural, natural_name(list_nth(types, i)), list_nth(types, i));
	map_put_text(&writer.taken, LITERAL_TYPE, request);
	if (earlier != NULL)
		writer.former = ((const AvroSchema *) request->earlier)->by_full_name;
	return jv_text(write_type(&writer, request->row, earlier));
}
