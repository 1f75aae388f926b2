/*
 * sql_rows.c
 *	  serialize_row() and deserialize_row().
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#include "backend/changes.h"
#include "backend/json_text.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "catalog/arguments.h"
#include "formats/base/connect.h"
#include "messages/message.h"
#include "messages/subject_cache.h"
#include "tables/rows/pairing.h"

#define MAX_CACHE_BYTES ((size_t) 16 * 1024 * 1024)

/* A row type with one schema. */
typedef struct Mapping
{
	Pairing *pairing;
	const ValueField *event_row; /* where the row is, in one of Debezium's change events */
} Mapping;

typedef struct MappingKey
{
	Oid type;
	int32 modifier;
	int id;
} MappingKey;

/* Belongs to one call in a query, which PL/pgSQL keeps through DDL and registrations. */
typedef struct CallCache
{
	MemoryContext memory;
	uint64 filled_at;
	Map mappings;
} CallCache;

static uint64 type_changes;

static void
note_relation_change(Datum unused, Oid relation)
{
	type_changes++;
}

static void
note_type_change(Datum unused, int cache, uint32 hash)
{
	type_changes++;
}

static CallCache *
fresh_cache(FmgrInfo *function)
{
	static bool is_watching;
	CallCache *cache = function->fn_extra;

	if (!is_watching)
	{
		CacheRegisterRelcacheCallback(note_relation_change, 0);
		CacheRegisterSyscacheCallback(TYPEOID, note_type_change, 0);
		CacheRegisterSyscacheCallback(ENUMOID, note_type_change, 0);
		is_watching = true;
	}
	if (cache == NULL)
	{
		cache = MemoryContextAllocZero(function->fn_mcxt, sizeof(CallCache));
		cache->memory =
			AllocSetContextCreate(function->fn_mcxt, "schemareg rows", ALLOCSET_DEFAULT_SIZES);
		function->fn_extra = cache;
	}
	if (cache->filled_at != type_changes + changes_seen().ids ||
		MemoryContextMemAllocated(cache->memory, false) > MAX_CACHE_BYTES)
	{
		cache->mappings = (Map){0};
		cache->filled_at = type_changes + changes_seen().ids;
		MemoryContextReset(cache->memory);
	}
	return cache;
}

static bool
has_column(const RowType *row, const char *name)
{
	for (int i = 0; i < row->ncolumns; i++)
		if (strcmp(row->columns[i].name, name) == 0)
			return true;
	return false;
}

static Mapping
map_types(MappingKey key, const Schema *schema, const char *message_name)
{
	const RowType *row = row_type_of_tuple(key.type, key.modifier);
	const ValueType *value = schema->format->value_type(schema, message_name);
	const ValueField *event_row = has_column(row, "after") ? NULL : connect_event_row(value);
	Mapping mapping = {pair_types(row, event_row != NULL ? event_row->type : value), event_row};

	if (mapping.pairing->slots == NULL)
		refuse(REFUSE_INVALID_PAYLOAD,
			   psprintf("schema %d is not a record, so its messages are not rows", key.id));
	return mapping;
}

static const Mapping *
mapping_for(FmgrInfo *function, MappingKey key, const char *context, const Schema *schema,
			const char *message_name)
{
	CallCache *cache = fresh_cache(function);
	Bytes name = {0};

	bytes_append(&name, &key, sizeof(key));
	bytes_append(&name, context, strlen(context) + 1);
	bytes_append_text(&name, message_name != NULL ? message_name : "");

	Mapping *mapping = map_get(&cache->mappings, name.data, name.length);

	if (mapping != NULL)
		return mapping;

	MemoryContext caller = MemoryContextSwitchTo(cache->memory);

	mapping = palloc(sizeof(Mapping));
	*mapping = map_types(key, schema, message_name);
	map_put(&cache->mappings, string_copy(name.data, name.length), name.length, mapping);
	MemoryContextSwitchTo(caller);
	return mapping;
}

static Oid
row_argument_type(FunctionCallInfo fcinfo, int n)
{
	Oid type = get_fn_expr_argtype(fcinfo->flinfo, n);

	if (!type_is_rowtype(type))
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("a row is needed, not a value of type %s", format_type_be(type)));
	return type;
}

PG_FUNCTION_INFO_V1(schemareg_serialize_row);
Datum
schemareg_serialize_row(PG_FUNCTION_ARGS)
{
	const char *subject = required_text(fcinfo, 0, "subject");
	int number = required_version(fcinfo, 2, "version");

	require_reader();
	row_argument_type(fcinfo, 1);

	const CachedSubject *cached = cached_subject(DEFAULT_CONTEXT, subject);
	const CachedVersion *version = cached_version(cached, number, STATE_LIVE);

	if (PG_ARGISNULL(1))
		PG_RETURN_NULL();

	HeapTupleHeader row = PG_GETARG_HEAPTUPLEHEADER(1);
	MappingKey key = {HeapTupleHeaderGetTypeId(row), HeapTupleHeaderGetTypMod(row), version->id};
	const char *context = pstrdup(cached->context);
	MessageOptions options = {.asserts_formats = cached->asserts_formats};
	const Schema *schema = cached_schema(cached, version);
	const Mapping *mapping = mapping_for(fcinfo->flinfo, key, context, schema, NULL);

	if (mapping->event_row != NULL)
		refuse(REFUSE_INVALID_PAYLOAD,
			   psprintf("the messages of \"%s\" are change events, and a row is only part of one",
						subject));
	PG_RETURN_BYTEA_P(message_make(schema, key.id, &options,
								   value_of_row(mapping->pairing, PointerGetDatum(row))));
}

static MappingKey
result_key(FunctionCallInfo fcinfo, Oid type)
{
	if (!PG_ARGISNULL(0))
	{
		HeapTupleHeader base = PG_GETARG_HEAPTUPLEHEADER(0);

		return (MappingKey){HeapTupleHeaderGetTypeId(base), HeapTupleHeaderGetTypMod(base)};
	}
	if (type == RECORDOID)
		refuse(REFUSE_INVALID_ARGUMENT,
			   "the row's type is unknown: write the first argument as NULL::a_table");
	return (MappingKey){getBaseType(type), -1};
}

/* 0 for the event of a delete, which like a tombstone leaves no row. */
static Datum
deserialize_row(FunctionCallInfo fcinfo, MappingKey key, const char *context)
{
	Opened message;

	message_open(context, PG_GETARG_BYTEA_PP(1), &message, NULL);
	key.id = message.id;

	const Format *format = message.writer->format;
	Framed framed = message.framed;
	const char *name = format->message_name != NULL
						   ? format->message_name(message.writer, framed.payload, framed.length)
						   : NULL;
	const Mapping *mapping =
		mapping_for(fcinfo->flinfo, key, message.context, message.writer, name);
	const Jv *value =
		format->payload_is_json ? json_text_try_parse(framed.payload, framed.length) : NULL;

	if (value == NULL)
		value = format->decode(message.writer, NULL, NULL, framed.payload, framed.length);
	if (mapping->event_row != NULL)
		value = jv_get(value, mapping->event_row->key);
	if (value == NULL || value->kind == JV_NULL)
		return 0;
	return row_of_value(mapping->pairing, value, PG_ARGISNULL(0) ? 0 : PG_GETARG_DATUM(0));
}

PG_FUNCTION_INFO_V1(schemareg_deserialize_row);
Datum
schemareg_deserialize_row(PG_FUNCTION_ARGS)
{
	const char *context = context_parse(required_text(fcinfo, 2, "context"));

	require_reader();

	Oid type = row_argument_type(fcinfo, 0);
	MappingKey key = result_key(fcinfo, type);
	Datum row = PG_ARGISNULL(1) ? 0 : deserialize_row(fcinfo, key, context);

	if (type != key.type && type != RECORDOID)
		domain_check(row, row == 0, type, NULL, NULL);
	if (row == 0)
		PG_RETURN_NULL();
	PG_RETURN_DATUM(row);
}
