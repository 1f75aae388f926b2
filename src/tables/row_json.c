/*
 * row_json.c
 *	  The JSON Schema of a row.
 *
 * Objects are closed, since a new property is compatible only in a closed one.
 * A closed one in turn may lose no property, so a dropped column stays, optional
 * and deprecated.
 */
#include "postgres.h"

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif
#include "fmgr.h"
#include "utils/json.h"

#include "backend/jsonb.h"
#include "formats/base/base64.h"
#include "tables/row_schema.h"

/* Composites are written out at each use, so their number can double with each level. */
#define MAX_PROPERTIES 100000

#define NUMBER "{\"type\":\"number\"}"
#define NOT_FINITE "{\"type\":\"string\",\"enum\":[\"NaN\",\"Infinity\",\"-Infinity\"]}"
#define STRING "{\"type\":\"string\"}"
#define FORMATTED(format) "{\"type\":\"string\",\"format\":\"" format "\"}"
#define LITERAL                                                                                    \
	"{\"type\":\"object\",\"properties\":{\"" LITERAL_MEMBER "\":" STRING "},"                     \
	"\"required\":[\"" LITERAL_MEMBER "\"],\"additionalProperties\":false}"

typedef struct JsonWriter
{
	bool literals;
	Budget budget;
} JsonWriter;

/* The standard's formats for times need an offset, so those without one have none. */
static const char *const scalars[ROW_OTHER + 1] = {
	[ROW_BOOLEAN] = "{\"type\":\"boolean\"}",
	[ROW_SMALLINT] = "{\"type\":\"integer\",\"minimum\":-32768,\"maximum\":32767}",
	[ROW_INTEGER] = "{\"type\":\"integer\",\"minimum\":-2147483648,\"maximum\":2147483647}",
	[ROW_BIGINT] = "{\"type\":\"integer\"}",
	[ROW_REAL] = NUMBER,
	[ROW_DOUBLE] = NUMBER,
	[ROW_DECIMAL] = NUMBER,
	[ROW_NUMERIC] = NUMBER,
	[ROW_TEXT] = STRING,
	[ROW_BYTES] = "{\"type\":\"string\",\"contentEncoding\":\"base64\"}",
	[ROW_UUID] = FORMATTED("uuid"),
	[ROW_DATE] = FORMATTED("date"),
	[ROW_TIME] = STRING,
	[ROW_TIMESTAMP] = STRING,
	[ROW_TIMESTAMPTZ] = FORMATTED("date-time"),
	[ROW_INTERVAL] = FORMATTED("duration"),
	[ROW_JSONB] = "{}",
	[ROW_OTHER] = STRING,
};

static Jv *write_branches(JsonWriter *writer, const RowType *type, bool nullable,
						  const Jv *earlier);

static Jv *
parsed(const char *text)
{
	return jv_parse(text, strlen(text), (JvSyntax){FAULT_INVALID_SCHEMA});
}

static bool
may_be_not_finite(const RowType *type)
{
	return type->kind >= ROW_REAL && type->kind <= ROW_NUMERIC;
}

static Jv *
spell_default(const RowType *type, Datum value)
{
	const char *text = row_value_text(type, value);
	Bytes encoded = {0};

	switch (type->kind)
	{
		case ROW_BYTES:
			base64_encode(&encoded, VARDATA_ANY(DatumGetByteaPP(value)),
						  VARSIZE_ANY_EXHDR(DatumGetByteaPP(value)));
			return jv_string(bytes_text(&encoded));
		case ROW_TIMESTAMP:
		case ROW_TIMESTAMPTZ:
			return jv_string(JsonEncodeDateTime(NULL, value, type->oid, &(int){0}));
		case ROW_JSONB:
			return jv_from_jsonb(value);
		default:
			if (!may_be_not_finite(type))
				return jv_string(text);
			return strpbrk(text, "NI") == NULL ? jv_number(text) : NULL;
	}
}

/* A keyword of a schema, or of the first of its branches that has it. */
static const Jv *
keyword_of(const Jv *schema, const char *keyword)
{
	const Jv *branches = jv_get(schema, "oneOf");

	for (int i = 0; branches != NULL && branches->kind == JV_ARRAY && i < branches->count; i++)
		if (jv_get(branches->items[i], keyword) != NULL)
			return jv_get(branches->items[i], keyword);
	return jv_get(schema, keyword);
}

static void
keep_dropped(Jv *properties, const Jv *earlier)
{
	for (int i = 0; earlier != NULL && earlier->kind == JV_OBJECT && i < earlier->count; i++)
	{
		const JvMember *member = &earlier->members[i];

		if (jv_get(properties, member->key) != NULL || strcmp(member->key, LITERAL_MEMBER) == 0)
			continue;

		Jv *kept = jv_copy(member->value);

		if (kept->kind == JV_OBJECT)
		{
			jv_remove(kept, "default");
			jv_set(kept, "deprecated", jv_boolean(true));
		}
		jv_set(properties, member->key, kept);
	}
}

static void
write_columns(JsonWriter *writer, const RowType *type, const Jv *earlier, Jv *object)
{
	const Jv *earlier_properties = keyword_of(earlier, "properties");
	Jv *properties = jv_object();
	Jv *required = jv_array();

	budget_spend(&writer->budget, type->ncolumns);
	for (int i = 0; i < type->ncolumns; i++)
	{
		const RowColumn *column = &type->columns[i];
		Jv *property = write_branches(writer, column->type, !column->not_null,
									  jv_get(earlier_properties, column->name));
		const Jv *value = column->has_default
							  ? row_default(column->type, column->default_value, spell_default)
							  : NULL;

		if (column->comment != NULL)
			jv_set(property, "description", jv_string(column->comment));
		if (value != NULL)
			jv_set(property, "default", value);
		if (column->not_null)
			jv_append(required, jv_string(column->name));
		jv_set(properties, column->name, property);
	}
	keep_dropped(properties, earlier_properties);

	jv_set(object, "type", jv_string("object"));
	jv_set(object, "properties", properties);
	if (required->count > 0)
		jv_set(object, "required", required);
	jv_set(object, "additionalProperties", jv_boolean(false));
}

static Jv *
write_type(JsonWriter *writer, const RowType *type, const Jv *earlier)
{
	if (type->kind <= ROW_OTHER)
		return parsed(scalars[type->kind]);

	Jv *object = jv_object();

	if (type->comment != NULL)
		jv_set(object, "description", jv_string(type->comment));
	if (type->kind == ROW_COMPOSITE)
		write_columns(writer, type, earlier, object);
	else if (type->kind == ROW_ARRAY)
	{
		jv_set(object, "type", jv_string("array"));
		jv_set(object, "items",
			   write_branches(writer, type->element, true, keyword_of(earlier, "items")));
	}
	else
	{
		Jv *labels = jv_array();

		budget_spend(&writer->budget, type->nlabels / 10);
		for (int i = 0; i < type->nlabels; i++)
			jv_append(labels, jv_string(type->labels[i].name));
		jv_set(object, "type", jv_string("string"));
		jv_set(object, "enum", labels);
	}
	return object;
}

/* A type with the other branches that its values need.  For jsonb, NULL is an absent property. */
static Jv *
write_branches(JsonWriter *writer, const RowType *type, bool nullable, const Jv *earlier)
{
	Jv *branches = jv_array();
	Jv *choice = jv_object();

	if (nullable && type->kind != ROW_JSONB)
		jv_append(branches, parsed("{\"type\":\"null\"}"));
	jv_append(branches, write_type(writer, type, earlier));
	if (writer->literals && may_be_not_finite(type))
		jv_append(branches, parsed(NOT_FINITE));
	if (writer->literals && type->kind == ROW_ARRAY)
		jv_append(branches, parsed(LITERAL));

	jv_set(choice, "oneOf", branches);
	return branches->count > 1 ? choice : branches->items[0];
}

const char *
row_json_schema(const RowSchemaRequest *request)
{
	const Schema *schema = request->earlier;
	const Jv *earlier =
		schema != NULL ? parsed(schema->format->print(schema, PRINT_CANONICAL)) : NULL;
	const char *title = request->name != NULL ? request->name : jv_get_text(earlier, "title");
	JsonWriter writer = {request->literals, {MAX_PROPERTIES, "describing the row"}};
	Jv *top = jv_object();

	jv_set(top, "$schema", jv_string("http://json-schema.org/draft-07/schema#"));
	jv_set(top, "title", jv_string(title != NULL ? title : request->row->name));
	if (request->row->comment != NULL)
		jv_set(top, "description", jv_string(request->row->comment));
	write_columns(&writer, request->row, earlier, top);
	return jv_text(top);
}
