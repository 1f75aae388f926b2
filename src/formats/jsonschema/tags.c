/*
 * tags.c
 *	  Inline tags: the keyword confluent:tags on an object's schema or a property's.
 *
 * Confluent's path has a word for each schema on the way down: "object" and then
 * a property's name, "array", "allof.0", "conditional.then", "not", or
 * "definitions" and then a name.  A record's path ends in "object".
 */
#include <string.h>

#include "formats/base/tag_list.h"
#include "formats/jsonschema/schema.h"

#define PATH_STEPS 200000000 /* a step is a byte of a path */

/* Calls "visit" for each record and field, with "path" set. */
typedef struct TagWalk
{
	void (*visit)(struct TagWalk *walk, Jv *json, bool is_record);
	Bytes path; /* begins with a dot */
	Budget budget;
	TaggedEntities *entities;
	Map sought[2]; /* for fields and for records: a path to its Jv pointer */
} TagWalk;

/* The keywords that hold one schema or a list, and their words in a path. */
static const struct
{
	const char *keyword;
	const char *word;
} routes[] = {
	{"items", "array"},			  {"prefixItems", "array"},		{"allOf", "allof"},
	{"anyOf", "anyof"},			  {"oneOf", "oneof"},			{"if", "conditional.if"},
	{"then", "conditional.then"}, {"else", "conditional.else"}, {"not", "not"},
};

static void walk_schema(TagWalk *walk, Jv *json, bool is_field);

static void
walk_below(TagWalk *walk, const char *word, Jv *json, bool is_field)
{
	size_t length = walk->path.length;

	bytes_printf(&walk->path, ".%s", word);
	if (json->kind == JV_OBJECT)
		walk_schema(walk, json, is_field);
	for (int i = 0; json->kind == JV_ARRAY && i < json->count; i++)
		walk_below(walk, string_printf("%d", i), json->items[i], false);
	bytes_truncate(&walk->path, length);
}

static void
walk_members(TagWalk *walk, const char *word, const Jv *object, bool are_fields)
{
	for (int i = 0; object != NULL && object->kind == JV_OBJECT && i < object->count; i++)
		walk_below(walk, string_printf("%s.%s", word, object->members[i].key),
				   object->members[i].value, are_fields);
}

static bool
describes_object(const Jv *json)
{
	const Jv *type = jv_get(json, "type");

	for (int i = 0; type != NULL && type->kind == JV_ARRAY && i < type->count; i++)
	{
		if (js_types_named(type->items[i]) == JS_OBJECT)
			return true;
	}
	return type != NULL ? js_types_named(type) == JS_OBJECT : jv_get(json, "properties") != NULL;
}

static void
walk_schema(TagWalk *walk, Jv *json, bool is_field)
{
	size_t length = walk->path.length;
	bool is_object = describes_object(json);

	budget_spend(&walk->budget, (int64_t) length);
	if (is_field)
		walk->visit(walk, json, false);
	if (is_object)
	{
		bytes_append_text(&walk->path, ".object");

		/* A property that is an object has one list of tags, which is listed as the field's. */
		if (!is_field || walk->entities == NULL)
			walk->visit(walk, json, true);
		bytes_truncate(&walk->path, length);
	}

	walk_members(walk, "object", jv_get(json, "properties"), true);
	for (size_t i = 0; i < sizeof(routes) / sizeof(*routes); i++)
	{
		Jv *child = jv_get(json, routes[i].keyword);

		if (child != NULL)
			walk_below(walk, routes[i].word, child, false);
	}
	walk_members(walk, is_object ? "object.definitions" : "definitions",
				 jv_get(json, "definitions"), false);
	walk_members(walk, is_object ? "object.$defs" : "$defs", jv_get(json, "$defs"), false);
}

static void
list_entity(TagWalk *walk, Jv *json, bool is_record)
{
	const Jv *given = jv_get(json, TAGS_KEY);

	if (given == NULL)
		return;

	Jv *tags = tags_edited(given, NULL, false);

	if (tags->count > 0)
		*ARRAY_PUSH(walk->entities->items, walk->entities->count) =
			(TaggedEntity){string_printf("%s", walk->path.data + 1), is_record, tags};
}

void
js_list_tags(const Schema *schema, TaggedEntities *entities)
{
	TagWalk walk = {.visit = list_entity,
					.budget = {PATH_STEPS, "listing the schema's tags"},
					.entities = entities};

	walk_schema(&walk, (Jv *) ((const JsSchema *) schema)->json, false);
}

static void
find_entity(TagWalk *walk, Jv *json, bool is_record)
{
	Jv **found = map_get_text(&walk->sought[is_record], walk->path.data + 1);

	if (found != NULL && *found == NULL)
		*found = json;
}

static const char *
path_of(const TaggedEntity *entity)
{
	return entity->path + (entity->path[0] == '.');
}

static void
seek_entities(TagWalk *walk, const TaggedEntities *entities)
{
	for (int i = 0; entities != NULL && i < entities->count; i++)
		map_put_text(&walk->sought[entities->items[i].is_record], path_of(&entities->items[i]),
					 host_alloc(sizeof(Jv *)));
}

static void
edit_entities(const TagWalk *walk, const TaggedEntities *entities, bool removing)
{
	for (int i = 0; entities != NULL && i < entities->count; i++)
	{
		const TaggedEntity *entity = &entities->items[i];
		Jv *json = *(Jv **) map_get_text(&walk->sought[entity->is_record], path_of(entity));

		if (json == NULL)
			host_raise(FAULT_INVALID_SCHEMA, "the schema defines no %s with the path %s",
					   entity->is_record ? "record" : "field",
					   js_quote(entity->path, strlen(entity->path)));

		Jv *tags = tags_edited(jv_get(json, TAGS_KEY), entity->tags, removing);

		if (tags->count > 0)
			jv_set(json, TAGS_KEY, tags);
		else
			jv_remove(json, TAGS_KEY);
	}
}

const char *
js_edit_tags(const Schema *schema, const TaggedEntities *add, const TaggedEntities *remove)
{
	Jv *json = jv_copy(((const JsSchema *) schema)->json);
	TagWalk walk = {.visit = find_entity, .budget = {PATH_STEPS, "editing the schema's tags"}};

	seek_entities(&walk, add);
	seek_entities(&walk, remove);
	walk_schema(&walk, json, false);
	edit_entities(&walk, add, false);
	edit_entities(&walk, remove, true);
	return jv_text(json);
}
