/*
 * fields.c
 *	  The fields of an Avro schema at every depth.
 *
 * Records that use one another can have more paths than anyone could store.  Such
 * a schema is listed again, entering each record at the first path that reaches it.
 */
#include "formats/avro/schema.h"
#include "formats/base/tag_list.h"

#include <string.h>

/* A field costs this much plus its text, which makes a step about a byte of memory. */
#define FIELD_STEPS 128
#define LISTING_STEPS 100000000

/* What may go to records that were listed before: about 100,000 fields. */
#define REPEATED_STEPS 16000000

typedef enum RecordState
{
	RECORD_UNSEEN,
	RECORD_CLOSED, /* the walk is inside it, or is not to enter it again */
	RECORD_LISTED,
} RecordState;

typedef struct Listing
{
	SchemaFields fields;
	RecordState *states; /* by a record's number */
	Map described;		 /* a type, to a field with what depends on the type alone */
	Map symbols;		 /* of each enum */
	Budget budget;
	int64_t repeats_left; /* in steps */
	bool once;
	bool repeating; /* the walk is inside a record that was listed before */
	int type_depth;
} Listing;

static void list_within(Listing *listing, const AvroType *type, const char *path, int depth);

static bool
is_floating(const AvroType *type)
{
	host_check();
	if (type->kind == AV_ARRAY || type->kind == AV_MAP)
		return is_floating(type->element);
	for (AvroKind kind = AV_FLOAT; type->kind == AV_UNION && kind < AV_UNION; kind++)
		if (type->unnamed[kind] != NULL && is_floating(type->unnamed[kind]))
			return true;
	return type->kind == AV_FLOAT || type->kind == AV_DOUBLE;
}

/* A union without its null branch, or the one branch that this leaves.  Only for describing. */
static const AvroType *
without_null(const AvroType *type)
{
	if (type->kind != AV_UNION || type->count == 0)
		return type;
	if (type->count == 1)
		return type->branches[0];
	if (type->unnamed[AV_NULL] == NULL)
		return type;
	if (type->count == 2)
		return type->branches[type->branches[0]->kind == AV_NULL];

	AvroType *rest = host_alloc(sizeof(AvroType));

	rest->kind = AV_UNION;
	memcpy(rest->unnamed, type->unnamed, sizeof(rest->unnamed));
	rest->unnamed[AV_NULL] = NULL;
	for (int i = 0; i < type->count; i++)
		if (type->branches[i]->kind != AV_NULL)
			*ARRAY_PUSH(rest->branches, rest->count) = type->branches[i];
	return rest;
}

static const Jv *
symbols_of(Listing *listing, const AvroType *type)
{
	/* As in a row's schema, where the record is for an array's literal. */
	if (type->kind == AV_UNION && type->count == 2 && type->unnamed[AV_ARRAY] != NULL &&
		type->branches[type->branches[0]->kind == AV_ARRAY]->kind == AV_RECORD)
		type = type->unnamed[AV_ARRAY];
	while (type->kind == AV_ARRAY || type->kind == AV_MAP)
		type = without_null(type->element);
	if (type->kind != AV_ENUM)
		return NULL;

	Jv *symbols = map_get_pair(&listing->symbols, type, NULL);

	if (symbols != NULL)
		return symbols;
	symbols = jv_array();
	map_put_pair(&listing->symbols, type, NULL, symbols);
	symbols->items = type->symbols;
	symbols->count = type->count;
	return symbols;
}

static void
spend(Listing *listing, size_t steps)
{
	budget_spend(&listing->budget, (int64_t) steps);
	if (listing->repeating)
		listing->repeats_left -= (int64_t) steps;
}

/* The fields of one type share its text, which can be as long as the schema. */
static SchemaField
describe_type(Listing *listing, const AvroType *declared)
{
	SchemaField *known = map_get_pair(&listing->described, declared, NULL);

	if (known != NULL)
		return *known;

	const AvroType *type = without_null(declared);
	SchemaField item = {
		.type = avro_type_text(type),
		.nullable = declared->kind == AV_NULL ||
					(declared->kind == AV_UNION && declared->unnamed[AV_NULL] != NULL),
		.floating = is_floating(declared),
		.symbols = symbols_of(listing, type),
	};

	spend(listing, 4 * strlen(item.type));
	if (!IS_PRIMITIVE(type->kind))
	{
		known = host_alloc(sizeof(SchemaField));
		*known = item;
		map_put_pair(&listing->described, declared, NULL, known);
	}
	return item;
}

static void
list_field(Listing *listing, const AvroType *record, const AvroField *field, const char *parent,
		   int depth)
{
	const Jv *deprecated = jv_get(field->properties, "deprecated");
	SchemaField item = describe_type(listing, field->type);

	item.path = parent[0] != '\0' ? string_printf("%s.%s", parent, field->name) : field->name;
	item.name = field->name;
	item.depth = depth;
	item.required = field->default_value == NULL;
	item.deprecated = deprecated != NULL && deprecated->kind != JV_NULL &&
					  (deprecated->kind != JV_BOOLEAN || deprecated->boolean);
	item.default_value = field->default_value;
	item.doc = field->doc != NULL ? field->doc->text : NULL;
	item.aliases = field->aliases;
	item.tags = jv_get(field->properties, TAGS_KEY);
	item.record = record->full_name;
	item.declaration = field;
	item.node = record;
	*ARRAY_PUSH(listing->fields.items, listing->fields.count) = item;
	spend(listing, FIELD_STEPS + strlen(item.path));
	list_within(listing, field->type, item.path, depth + 1);
}

static void
list_record(Listing *listing, const AvroType *record, const char *path, int depth)
{
	RecordState *state = &listing->states[record->number];
	bool was_repeating = listing->repeating;

	if (*state == RECORD_CLOSED)
		return;

	listing->repeating |= *state == RECORD_LISTED;
	*state = RECORD_CLOSED;
	for (int i = 0; i < record->count && listing->repeats_left >= 0; i++)
		list_field(listing, record, &record->fields[i], path, depth);
	*state = listing->once ? RECORD_CLOSED : RECORD_LISTED;
	listing->repeating = was_repeating;
}

static void
list_within(Listing *listing, const AvroType *type, const char *path, int depth)
{
	spend(listing, 4);
	avro_check_depth(++listing->type_depth);
	if (type->kind == AV_UNION)
	{
		for (int i = 0; i < type->count; i++)
			list_within(listing, type->branches[i], path, depth);
	}
	else if ((type->kind == AV_ARRAY || type->kind == AV_MAP) && !IS_PRIMITIVE(type->element->kind))
	{
		spend(listing, strlen(path));
		list_within(listing, type->element,
					string_printf("%s%s", path, type->kind == AV_ARRAY ? "[]" : "{}"), depth);
	}
	else if (type->kind == AV_RECORD)
		list_record(listing, type, path, depth);
	listing->type_depth--;
}

static Listing
list_schema(const Schema *schema, bool once)
{
	Listing listing = {
		.states = host_alloc(((const AvroSchema *) schema)->nnamed * sizeof(RecordState)),
		.budget = {LISTING_STEPS, "listing the schema's fields"},
		.repeats_left = REPEATED_STEPS,
		.once = once,
	};

	list_within(&listing, avro_root(schema), "", 0);
	return listing;
}

void
avro_list_fields(const Schema *schema, SchemaFields *fields)
{
	Listing listing = list_schema(schema, false);

	if (listing.repeats_left < 0)
	{
		host_free(listing.fields.items);
		listing = list_schema(schema, true);
	}
	for (int i = 0; i < listing.fields.count; i++)
		*ARRAY_PUSH(fields->items, fields->count) = listing.fields.items[i];
	if (listing.fields.items != NULL)
		host_free(listing.fields.items);
}
