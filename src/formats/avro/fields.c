/*
 * fields.c
 *	  The fields of an Avro schema at every depth.
 */
#include "formats/avro/schema.h"

#include <string.h>

/* A field costs this much plus its text, which makes a step about a byte of memory. */
#define FIELD_STEPS 128
#define LISTING_STEPS 100000000

typedef struct Listing
{
	SchemaFields *fields;
	bool *is_entered; /* by a record's number */
	Budget budget;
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
	for (int i = 0; i < type->count; i++)
		if (type->branches[i]->kind != AV_NULL)
			*ARRAY_PUSH(rest->branches, rest->count) = type->branches[i];
	return rest;
}

static const Jv *
symbols_of(const AvroType *type)
{
	while (type->kind == AV_ARRAY || type->kind == AV_MAP)
		type = without_null(type->element);
	if (type->kind != AV_ENUM)
		return NULL;

	Jv *symbols = jv_array();

	symbols->items = type->symbols;
	symbols->count = type->count;
	return symbols;
}

static void
list_field(Listing *listing, const AvroType *record, const AvroField *field, const char *parent,
		   int depth)
{
	const AvroType *type = without_null(field->type);
	const Jv *deprecated = jv_get(field->properties, "deprecated");
	SchemaField *item = ARRAY_PUSH(listing->fields->items, listing->fields->count);

	*item = (SchemaField){
		.path = parent[0] != '\0' ? string_printf("%s.%s", parent, field->name) : field->name,
		.name = field->name,
		.type = avro_type_text(type),
		.depth = depth,
		.nullable = field->type->kind == AV_NULL ||
					(field->type->kind == AV_UNION && field->type->unnamed[AV_NULL] != NULL),
		.required = field->default_value == NULL,
		.deprecated = deprecated != NULL && deprecated->kind != JV_NULL &&
					  (deprecated->kind != JV_BOOLEAN || deprecated->boolean),
		.floating = is_floating(field->type),
		.default_value = field->default_value,
		.doc = field->doc != NULL ? field->doc->text : NULL,
		.aliases = field->aliases,
		.symbols = symbols_of(type),
		.node = record,
	};
	budget_spend(&listing->budget,
				 FIELD_STEPS + (int64_t) (strlen(item->path) + 4 * strlen(item->type)));
	list_within(listing, field->type, item->path, depth + 1);
}

static void
list_within(Listing *listing, const AvroType *type, const char *path, int depth)
{
	budget_spend(&listing->budget, 4);
	avro_check_depth(++listing->type_depth);
	if (type->kind == AV_UNION)
	{
		for (int i = 0; i < type->count; i++)
			list_within(listing, type->branches[i], path, depth);
	}
	else if ((type->kind == AV_ARRAY || type->kind == AV_MAP) && !IS_PRIMITIVE(type->element->kind))
	{
		budget_spend(&listing->budget, (int64_t) strlen(path));
		list_within(listing, type->element,
					string_printf("%s%s", path, type->kind == AV_ARRAY ? "[]" : "{}"), depth);
	}
	else if (type->kind == AV_RECORD && !listing->is_entered[type->number])
	{
		listing->is_entered[type->number] = true;
		for (int i = 0; i < type->count; i++)
			list_field(listing, type, &type->fields[i], path, depth);
		listing->is_entered[type->number] = false;
	}
	listing->type_depth--;
}

void
avro_list_fields(const Schema *schema, SchemaFields *fields)
{
	Listing listing = {fields,
					   host_alloc(((const AvroSchema *) schema)->nnamed * sizeof(bool)),
					   {LISTING_STEPS, "listing the schema's fields"},
					   0};

	list_within(&listing, avro_root(schema), "", 0);
}
