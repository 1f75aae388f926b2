/*
 * types.c
 *	  The Connect schema that Debezium gives each type of PostgreSQL.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_enum.h"
#include "catalog/pg_type.h"
#include "lib/stringinfo.h"
#include "utils/catcache.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "tables/debezium/table.h"

#define DATA "io.debezium.data."
#define TIME "io.debezium.time."

/* What becomes of an array of a type. */
typedef enum ArrayKind
{
	ITEMS_REQUIRED,
	ITEMS_NULLABLE,
	ARRAY_LEFT_OUT,
	ARRAY_AS_ITEM, /* Debezium gives it the schema of one element */
} ArrayKind;

typedef ConnectSchema *(*Builder)(int32 typmod, const DebeziumOptions *options);

typedef struct Mapping
{
	const char *type;
	ArrayKind array;
	ConnectType connect;
	const char *name;
	Builder build; /* in place of the last two */
	int since;	   /* the first release that knows the type */
} Mapping;

static ConnectSchema *
collection(ConnectType type, const ConnectSchema *keys, const ConnectSchema *items)
{
	ConnectSchema *schema = connect_schema(type);

	schema->keys = keys;
	schema->items = items;
	return schema;
}

static ConnectSchema *
documented_struct(const char *name, const char *doc)
{
	ConnectSchema *schema = connect_named(CONNECT_STRUCT, name);

	schema->doc = doc;
	return schema;
}

static ConnectSchema *
binary(int32 typmod, const DebeziumOptions *options)
{
	return connect_schema(options->binary_as_string ? CONNECT_STRING : CONNECT_BYTES);
}

static ConnectSchema *
bits(int32 typmod, const DebeziumOptions *options)
{
	if (typmod <= 1)
		return connect_schema(CONNECT_BOOLEAN);

	ConnectSchema *schema = connect_named(CONNECT_BYTES, DATA "Bits");

	connect_set_parameter(schema, "length", psprintf("%d", typmod));
	return schema;
}

static ConnectSchema *
varying_bits(int32 typmod, const DebeziumOptions *options)
{
	return bits(typmod < 0 ? PG_INT32_MAX : typmod, options);
}

static ConnectSchema *
decimal(int precision, int scale, const DebeziumOptions *options)
{
	ConnectSchema *schema;

	if (options->decimals != DECIMALS_PRECISE)
		schema =
			connect_schema(options->decimals == DECIMALS_DOUBLE ? CONNECT_FLOAT64 : CONNECT_STRING);
	else
	{
		schema = connect_named(CONNECT_BYTES, CONNECT_DECIMAL);
		connect_set_parameter(schema, "scale", psprintf("%d", scale));
		if (precision > 0)
			connect_set_parameter(schema, "connect.decimal.precision", psprintf("%d", precision));
	}
	schema->precision = precision;
	schema->scale = scale;
	return schema;
}

static ConnectSchema *
money(int32 typmod, const DebeziumOptions *options)
{
	return decimal(0, options->money_scale, options);
}

/* The JDBC driver does not extend the sign of a negative scale, so -2 arrives as 2046. */
static ConnectSchema *
numeric(int32 typmod, const DebeziumOptions *options)
{
	if (typmod >= VARHDRSZ)
		return decimal((typmod - VARHDRSZ) >> 16, (typmod - VARHDRSZ) & 0xFFFF, options);
	if (options->decimals != DECIMALS_PRECISE)
		return decimal(0, 0, options);

	ConnectSchema *schema =
		documented_struct(DATA "VariableScaleDecimal", "Variable scaled decimal");

	connect_add_field(schema, "scale", connect_schema(CONNECT_INT32));
	connect_add_field(schema, "value", connect_schema(CONNECT_BYTES));
	return schema;
}

static ConnectSchema *
date(int32 typmod, const DebeziumOptions *options)
{
	if (options->times == TIMES_ISOSTRING)
		return connect_named(CONNECT_STRING, TIME "IsoDate");
	return connect_named(CONNECT_INT32,
						 options->times == TIMES_CONNECT ? CONNECT_DATE : TIME "Date");
}

static bool
fits_milliseconds(int32 typmod)
{
	return typmod >= 0 && typmod <= 3;
}

static ConnectSchema *
time_of_day(int32 typmod, const DebeziumOptions *options)
{
	if (options->times == TIMES_ISOSTRING)
		return connect_named(CONNECT_STRING, TIME "IsoTime");
	if (options->times == TIMES_CONNECT)
		return connect_named(CONNECT_INT32, CONNECT_TIME);
	if (options->times == TIMES_NANOSECONDS)
		return connect_named(CONNECT_INT64, TIME "NanoTime");
	if (options->times == TIMES_ADAPTIVE && fits_milliseconds(typmod))
		return connect_named(CONNECT_INT32, TIME "Time");
	return connect_named(CONNECT_INT64, TIME "MicroTime");
}

static ConnectSchema *
timestamp(int32 typmod, const DebeziumOptions *options)
{
	if (options->times == TIMES_ISOSTRING)
		return connect_named(CONNECT_STRING, TIME "IsoTimestamp");
	if (options->times == TIMES_CONNECT)
		return connect_named(CONNECT_INT64, CONNECT_TIMESTAMP);
	if (options->times == TIMES_NANOSECONDS)
		return connect_named(CONNECT_INT64, TIME "NanoTimestamp");
	if (options->times != TIMES_MICROSECONDS && fits_milliseconds(typmod))
		return connect_named(CONNECT_INT64, TIME "Timestamp");
	return connect_named(CONNECT_INT64, TIME "MicroTimestamp");
}

static ConnectSchema *
interval(int32 typmod, const DebeziumOptions *options)
{
	if (options->interval_as_string)
		return connect_named(CONNECT_STRING, TIME "Interval");
	return connect_named(CONNECT_INT64, TIME "MicroDuration");
}

static ConnectSchema *
hstore(int32 typmod, const DebeziumOptions *options)
{
	ConnectSchema *string = connect_schema(CONNECT_STRING);

	if (options->hstore_as_map)
		return collection(CONNECT_MAP, string, connect_optional(string));
	return connect_named(CONNECT_STRING, DATA "Json");
}

static ConnectSchema *
with_wkb(ConnectSchema *shape, const ConnectSchema *wkb)
{
	connect_add_field(shape, "wkb", wkb);
	connect_add_field(shape, "srid", connect_optional(connect_schema(CONNECT_INT32)));
	return shape;
}

static ConnectSchema *
point(int32 typmod, const DebeziumOptions *options)
{
	ConnectSchema *schema = documented_struct(DATA "geometry.Point", "Geometry (POINT)");

	connect_add_field(schema, "x", connect_schema(CONNECT_FLOAT64));
	connect_add_field(schema, "y", connect_schema(CONNECT_FLOAT64));
	return with_wkb(schema, connect_optional(connect_schema(CONNECT_BYTES)));
}

static ConnectSchema *
circle(int32 typmod, const DebeziumOptions *options)
{
	ConnectSchema *schema = documented_struct(DATA "geometry.Circle", "Geometry (CIRCLE)");

	connect_add_field(schema, "center", point(typmod, options));
	connect_add_field(schema, "radius", connect_schema(CONNECT_FLOAT64));
	return connect_optional(schema);
}

static ConnectSchema *
line(int32 typmod, const DebeziumOptions *options)
{
	ConnectSchema *schema = documented_struct(DATA "geometry.Line", "Geometry (LINE)");

	connect_add_field(schema, "a", connect_schema(CONNECT_FLOAT64));
	connect_add_field(schema, "b", connect_schema(CONNECT_FLOAT64));
	connect_add_field(schema, "c", connect_schema(CONNECT_FLOAT64));
	return connect_optional(schema);
}

/* Nullable even where the column is not, as are the two above. */
static ConnectSchema *
geometry(int32 typmod, const DebeziumOptions *options)
{
	ConnectSchema *schema = with_wkb(documented_struct(DATA "geometry.Geometry", "Geometry"),
									 connect_schema(CONNECT_BYTES));
	ConnectSchema *string = connect_schema(CONNECT_STRING);

	if (options->release >= 307)
	{
		schema->version = 2;
		connect_add_field(schema, "extensions",
						  connect_optional(collection(CONNECT_MAP, string, string)));
	}
	return connect_optional(schema);
}

static ConnectSchema *
geography(int32 typmod, const DebeziumOptions *options)
{
	return with_wkb(documented_struct(DATA "geometry.Geography", "Geography"),
					connect_schema(CONNECT_BYTES));
}

static ConnectSchema *
vector_of(ConnectType item, const char *name)
{
	ConnectSchema *schema = connect_named(CONNECT_ARRAY, name);

	schema->items = connect_schema(item);
	return schema;
}

static ConnectSchema *
vector(int32 typmod, const DebeziumOptions *options)
{
	return vector_of(CONNECT_FLOAT64, DATA "DoubleVector");
}

static ConnectSchema *
half_vector(int32 typmod, const DebeziumOptions *options)
{
	return vector_of(CONNECT_FLOAT32, DATA "FloatVector");
}

static ConnectSchema *
sparse_vector(int32 typmod, const DebeziumOptions *options)
{
	ConnectSchema *schema = documented_struct(DATA "SparseDoubleVector", "Sparse double vector");
	ConnectSchema *int16 = connect_schema(CONNECT_INT16);

	connect_add_field(schema, "dimensions", int16);
	connect_add_field(schema, "vector",
					  collection(CONNECT_MAP, int16, connect_schema(CONNECT_FLOAT64)));
	return schema;
}

static const Mapping built_in_types[] = {
	{"bool", ITEMS_NULLABLE, CONNECT_BOOLEAN},
	{"int2", ITEMS_NULLABLE, CONNECT_INT16},
	{"int4", ITEMS_NULLABLE, CONNECT_INT32},
	{"int8", ITEMS_NULLABLE, CONNECT_INT64},
	{"oid", ITEMS_NULLABLE, CONNECT_INT64},
	{"float4", ITEMS_NULLABLE, CONNECT_FLOAT32},
	{"float8", ITEMS_NULLABLE, CONNECT_FLOAT64},
	{"numeric", ITEMS_NULLABLE, .build = numeric},
	{"money", ARRAY_LEFT_OUT, .build = money},
	{"text", ITEMS_NULLABLE, CONNECT_STRING},
	{"varchar", ITEMS_NULLABLE, CONNECT_STRING},
	{"bpchar", ITEMS_NULLABLE, CONNECT_STRING},
	{"char", ITEMS_NULLABLE, CONNECT_STRING},
	{"name", ARRAY_LEFT_OUT, CONNECT_STRING},
	{"inet", ITEMS_NULLABLE, CONNECT_STRING},
	{"cidr", ITEMS_NULLABLE, CONNECT_STRING},
	{"macaddr", ITEMS_NULLABLE, CONNECT_STRING},
	{"macaddr8", ITEMS_NULLABLE, CONNECT_STRING},
	{"int4range", ITEMS_NULLABLE, CONNECT_STRING},
	{"int8range", ITEMS_NULLABLE, CONNECT_STRING},
	{"numrange", ITEMS_NULLABLE, CONNECT_STRING},
	{"daterange", ITEMS_NULLABLE, CONNECT_STRING},
	{"tsrange", ITEMS_NULLABLE, CONNECT_STRING},
	{"tstzrange", ITEMS_NULLABLE, CONNECT_STRING},
	{"uuid", ITEMS_NULLABLE, CONNECT_STRING, DATA "Uuid"},
	{"json", ITEMS_NULLABLE, CONNECT_STRING, DATA "Json"},
	{"jsonb", ITEMS_NULLABLE, CONNECT_STRING, DATA "Json"},
	{"xml", ARRAY_LEFT_OUT, CONNECT_STRING, DATA "Xml"},
	{"tsvector", ITEMS_REQUIRED, CONNECT_STRING, DATA "Tsvector"},
	{"bytea", ITEMS_NULLABLE, .build = binary},
	{"bit", ARRAY_AS_ITEM, .build = bits},
	{"varbit", ARRAY_LEFT_OUT, .build = varying_bits},
	{"date", ITEMS_NULLABLE, .build = date},
	{"time", ITEMS_NULLABLE, .build = time_of_day},
	{"timestamp", ITEMS_NULLABLE, .build = timestamp},
	{"timetz", ITEMS_NULLABLE, CONNECT_STRING, TIME "ZonedTime"},
	{"timestamptz", ITEMS_NULLABLE, CONNECT_STRING, TIME "ZonedTimestamp"},
	{"interval", ARRAY_LEFT_OUT, .build = interval},
	{"point", ARRAY_LEFT_OUT, .build = point},
	{"box", ITEMS_NULLABLE, .build = geometry, .since = 307},
	{"lseg", ITEMS_NULLABLE, .build = geometry, .since = 307},
	{"path", ITEMS_NULLABLE, .build = geometry, .since = 307},
	{"polygon", ITEMS_NULLABLE, .build = geometry, .since = 307},
	{"circle", ITEMS_NULLABLE, .build = circle, .since = 307},
	{"line", ITEMS_NULLABLE, .build = line, .since = 307},
	{NULL},
};

/* Debezium knows these by name alone, in whichever schema they are. */
static const Mapping extension_types[] = {
	{"citext", ITEMS_NULLABLE, CONNECT_STRING},
	{"isbn", ITEMS_REQUIRED, CONNECT_STRING},
	{"ltree", ITEMS_NULLABLE, CONNECT_STRING, DATA "Ltree"},
	{"hstore", ITEMS_NULLABLE, .build = hstore},
	{"geometry", ITEMS_NULLABLE, .build = geometry},
	{"geography", ITEMS_NULLABLE, .build = geography},
	{"vector", ITEMS_REQUIRED, .build = vector},
	{"halfvec", ITEMS_REQUIRED, .build = half_vector},
	{"sparsevec", ITEMS_REQUIRED, .build = sparse_vector},
	{NULL},
};

static const Mapping *
find_mapping(Oid type, int release)
{
	HeapTuple tuple = SearchSysCache1(TYPEOID, ObjectIdGetDatum(type));

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for type %u", type);

	const char *name = NameStr(((Form_pg_type) GETSTRUCT(tuple))->typname);
	const Mapping *mapping = type < FirstGenbkiObjectId ? built_in_types : extension_types;

	while (mapping->type != NULL && strcmp(mapping->type, name) != 0)
		mapping++;
	ReleaseSysCache(tuple);
	return mapping->type != NULL && mapping->since <= release ? mapping : NULL;
}

static int
compare_labels(const ListCell *a, const ListCell *b)
{
	float4 first = ((Form_pg_enum) lfirst(a))->enumsortorder;
	float4 second = ((Form_pg_enum) lfirst(b))->enumsortorder;

	return (first > second) - (first < second);
}

static ConnectSchema *
enumeration(Oid type)
{
	CatCList *rows = SearchSysCacheList1(ENUMTYPOIDNAME, ObjectIdGetDatum(type));
	ConnectSchema *schema = connect_named(CONNECT_STRING, DATA "Enum");
	List *labels = NIL;
	StringInfoData allowed;
	ListCell *cell;

	for (int i = 0; i < rows->n_members; i++)
		labels = lappend(labels, GETSTRUCT(&rows->members[i]->tuple));
	list_sort(labels, compare_labels);
	initStringInfo(&allowed);
	foreach (cell, labels)
		appendStringInfo(&allowed, "%s%s", foreach_current_index(cell) > 0 ? "," : "",
						 NameStr(((Form_pg_enum) lfirst(cell))->enumlabel));
	ReleaseSysCacheList(rows);
	connect_set_parameter(schema, "allowed", allowed.data);
	return schema;
}

/* A domain is unknown here, as it is to Debezium inside an array. */
static ConnectSchema *
scalar(Oid type, int32 typmod, const DebeziumOptions *options)
{
	const Mapping *mapping = find_mapping(type, options->release);

	if (mapping != NULL && mapping->build != NULL)
		return mapping->build(typmod, options);
	if (mapping != NULL && mapping->name != NULL)
		return connect_named(mapping->connect, mapping->name);
	if (mapping != NULL)
		return connect_schema(mapping->connect);
	if (type_is_enum(type))
		return enumeration(type);
	return options->includes_unknown_types ? binary(typmod, options) : NULL;
}

ConnectSchema *
debezium_type(Oid type, int32 typmod, const DebeziumOptions *options)
{
	type = getBaseTypeAndTypmod(type, &typmod);

	Oid element = get_element_type(type);

	if (!OidIsValid(element))
		return scalar(type, typmod, options);

	/* int2vector and oidvector have an element, but are not its array. */
	const Mapping *mapping =
		get_array_type(element) == type ? find_mapping(element, options->release) : NULL;
	ArrayKind kind = mapping != NULL ? mapping->array : ITEMS_REQUIRED;
	ConnectSchema *item = type_is_array(element) ? debezium_type(element, typmod, options)
												 : scalar(element, typmod, options);

	if (item == NULL || kind == ARRAY_LEFT_OUT || element == REFCURSOROID)
		return NULL;
	if (kind == ARRAY_AS_ITEM)
		return item;
	return collection(CONNECT_ARRAY, NULL, kind == ITEMS_NULLABLE ? connect_optional(item) : item);
}
