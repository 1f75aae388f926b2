/*
 * fields.c
 *	  Listing a schema's fields at every depth.
 */
#include <string.h>

#include "formats/protobuf/codec.h"
#include "formats/protobuf/paths.h"
#include "formats/protobuf/protobuf.h"

/*
 * Types that use each other freely have more paths than could be listed.  Past
 * this many, each type's fields are listed only where it is first met.
 */
#define MOST_REPEATED_FIELDS 20000

typedef struct Listing
{
	SchemaFields fields;
	Map entered; /* each message, to whether it is closed to the walk */
	Map symbols; /* of each enum */
	int repeats_left;
	bool once;
	Budget budget;
} Listing;

static const Jv *
enum_symbols(Listing *listing, const Enum *enumeration)
{
	Jv *symbols = map_get_pair(&listing->symbols, enumeration, NULL);

	if (symbols != NULL)
		return symbols;
	symbols = jv_array();
	for (int i = 0; i < enumeration->nconstants; i++)
		jv_append(symbols, jv_string(enumeration->constants[i].name));
	map_put_pair(&listing->symbols, enumeration, NULL, symbols);
	return symbols;
}

static SchemaField
describe(Listing *listing, const Field *field, const char *prefix, int depth)
{
	const Field *value = proto_is_map(field) ? proto_map_value(field) : field;
	Literal doc = proto_meta(&field->options, "confluent.field_meta", "doc");
	SchemaField item = {
		.path = string_printf("%s%s", prefix, field->name),
		.name = field->name,
		.type = field->repeated && value == field
					? string_printf("repeated %s", proto_type_text(field))
					: proto_type_text(field),
		.owner = proto_local_name(field->parent),
		.depth = depth,
		.number = field->number,
		.nullable = field->has_presence && field->label != LABEL_REQUIRED,
		.required = field->label == LABEL_REQUIRED,
		.deprecated = proto_option_is_true(&field->options, "deprecated"),
		.default_value = proto_declared_default(field),
		.tags = proto_field_tags(field),
		.record = field->parent->full_name,
		.declaration = field,
		.node = field,
	};

	if (value->message != NULL && value->message->well_known == KNOWN_WRAPPER)
		value = value->message->numbered.items[0];
	item.floating = value->type == TYPE_FLOAT || value->type == TYPE_DOUBLE;
	if (value->enumeration != NULL)
		item.symbols = enum_symbols(listing, value->enumeration);
	if (doc.count > 0 && literal_is_text(&doc.items[doc.count - 1]))
		item.doc = doc.items[doc.count - 1].text;
	budget_spend(&listing->budget,
				 (int64_t) (strlen(item.path) + strlen(item.type)) + field->options.count);
	return item;
}

static void
list_message(Listing *listing, const Message *message, const char *prefix, int depth)
{
	bool *closed = map_get_pair(&listing->entered, message, NULL);

	if (closed == NULL)
	{
		closed = host_alloc(sizeof(bool));
		map_put_pair(&listing->entered, message, NULL, closed);
	}
	else if (!*closed)
		listing->repeats_left -= message->fields.count;
	if (*closed || listing->repeats_left < 0)
		return;

	*closed = true;
	for (int i = 0; i < message->fields.count; i++)
	{
		const Field *field = message->fields.items[i];
		const Message *child = proto_value_message(field);
		SchemaField item = describe(listing, field, prefix, depth);

		*ARRAY_PUSH(listing->fields.items, listing->fields.count) = item;
		if (child != NULL && child->well_known == KNOWN_NONE && depth + 1 < MAX_NESTING)
			list_message(listing, child,
						 string_printf("%s%s.", item.path, proto_path_suffix(field)), depth + 1);
	}
	*closed = listing->once;
}

static Listing
list_roots(const ProtoSchema *schema, Messages roots, bool once)
{
	Listing listing = {.repeats_left = MOST_REPEATED_FIELDS,
					   .once = once,
					   .budget = proto_budget(schema->size, "listing the schema's fields")};

	for (int i = 0; i < roots.count; i++)
		list_message(&listing, roots.items[i],
					 i == 0 ? "" : string_printf("%s.", proto_local_name(roots.items[i])), 0);
	return listing;
}

void
proto_list_fields(const Schema *schema, SchemaFields *fields)
{
	Paths paths = {.schema = (const ProtoSchema *) schema};
	Listing listing = list_roots(paths.schema, proto_path_roots(&paths), false);

	if (listing.repeats_left < 0)
		listing = list_roots(paths.schema, paths.roots, true);
	for (int i = 0; i < listing.fields.count; i++)
		*ARRAY_PUSH(fields->items, fields->count) = listing.fields.items[i];
}
