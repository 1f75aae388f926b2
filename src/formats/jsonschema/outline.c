/*
 * outline.c
 *	  The other documents that a JSON Schema file refers to, and the URIs that it claims.
 *
 * A key is a pointer as js_path_pointer spells it.  The first use of each reference
 * also has a key of its own, which js_reference_key makes.
 */
#include "formats/base/outline.h"

#include <string.h>

#include "formats/jsonschema/resource.h"
#include "formats/jsonschema/uri.h"

/* What the members or items of a value are. */
typedef enum Role
{
	ROLE_KEYWORDS,
	ROLE_SCHEMAS,
	ROLE_DATA,
} Role;

typedef struct Walk
{
	Outline *outline;
	const char *path;
	JsCatalog catalog;
	JsonPlaces places;
	Map imported; /* by reference name, to its position in the outline */
	bool is_rewritten;
} Walk;

/* A value on the walk, and what holds for it. */
typedef struct Step
{
	const Jv *json;
	const char *pointer;
	JsResource *resource;
	Role role;
	bool is_certain; /* it is a schema wherever references lead: no unknown keyword is above it */
} Step;

static bool
is_absolute(const char *uri)
{
	return uri[strcspn(uri, ":/")] == ':';
}

static bool
is_definitions(const char *key)
{
	return strcmp(key, "$defs") == 0 || strcmp(key, "definitions") == 0;
}

static void
add_import(Walk *walk, OutlineImport import)
{
	Outline *outline = walk->outline;
	int *position = map_get_text(&walk->imported, import.reference);

	if (position == NULL)
	{
		position = host_alloc(sizeof(int));
		*position = outline->nimports;
		map_put_text(&walk->imported, import.reference, position);
		*ARRAY_PUSH(outline->imports, outline->nimports) = import;
	}
	else if (outline->imports[*position].is_optional)
		outline->imports[*position] = import;
}

/*
 * A registered schema has no file name, so a reference to the file itself is cut down
 * to its fragment.  Every client can follow that.
 */
static void
note_reference(Walk *walk, const Step *step, Jv *reference, TextPlace place)
{
	const char *text = reference->text;
	const char *document = string_copy(text, strcspn(text, "#"));
	const char *uri = js_uri_resolve(step->resource->uri, document);
	Bytes decoded = js_uri_fragment(string_printf("#%s", document));
	const char *unescaped = bytes_text(&decoded);
	bool is_text = utf8_valid_length(unescaped, strlen(unescaped)) == decoded.length;
	const char *path = is_text && !is_absolute(document) ? unescaped : NULL;
	const char *file = path != NULL ? path_beside(walk->path, path) : NULL;

	budget_spend(&walk->outline->budget, (int64_t) (strlen(uri) + strlen(walk->path)));
	if (document[0] == '\0' || map_get_text(&walk->catalog.by_uri, uri) != NULL)
		outline_declare(walk->outline, js_reference_key(text), place);
	else if (file != NULL && strcmp(file, walk->path) == 0 && step->resource == walk->catalog.root)
	{
		*reference = *jv_string(text[strlen(document)] == '#' ? text + strlen(document) : "#");
		walk->is_rewritten = true;
		outline_declare(walk->outline, js_reference_key(reference->text), place);
	}
	else
	{
		outline_declare(walk->outline, js_reference_key(text), place);
		add_import(walk, (OutlineImport){.written = document,
										 .reference = is_absolute(uri) ? uri : document,
										 .names = {uri},
										 .path = path,
										 .prefers_path = !is_absolute(uri),
										 .is_optional = !step->is_certain,
										 .place = place});
	}
}

static Step
step_to_keyword(Step step, const JvMember *member)
{
	const JsKeyword *keyword = js_keyword(member, step.resource->draft);
	JsOperand takes = keyword != NULL ? keyword->takes : TAKES_ANY;

	if (takes == TAKES_SCHEMA_MAP || takes == TAKES_OBJECT || is_definitions(member->key))
		step.role = ROLE_SCHEMAS;
	else if (strcmp(member->key, "enum") == 0 || strcmp(member->key, "const") == 0 ||
			 strcmp(member->key, "default") == 0 || strcmp(member->key, "examples") == 0)
		step.role = ROLE_DATA;
	step.is_certain = step.is_certain && keyword != NULL && !is_definitions(member->key);
	return step;
}

static void
note_identifier(Walk *walk, const Step *step, TextPlace place)
{
	Outline *outline = walk->outline;
	const JsResource *resource = step->resource;

	if (resource->json != step->json || resource->uri[0] == '\0')
		return;
	place = json_place_of_member(&walk->places, step->json,
								 resource->draft == DRAFT_4 ? "id" : "$id", place);
	*ARRAY_PUSH(outline->definitions, outline->ndefinitions) =
		(OutlineDefinition){resource->uri, resource == walk->catalog.root, 0, place};
}

static void
outline_value(Walk *walk, Step step, TextPlace place)
{
	const Jv *json = step.json;

	outline_declare(walk->outline, step.pointer, place);
	if (step.role == ROLE_DATA)
		return;
	for (int i = 0; json->kind == JV_ARRAY && i < json->count; i++)
		outline_value(walk,
					  (Step){json->items[i], string_printf("%s/%d", step.pointer, i), step.resource,
							 ROLE_KEYWORDS, step.is_certain},
					  json_place_of(&walk->places, &json->items[i]));
	if (json->kind != JV_OBJECT)
		return;

	step.resource = js_resource_at(&walk->catalog, json, step.resource);
	note_identifier(walk, &step, place);
	for (int i = 0; i < json->count; i++)
	{
		const JvMember *member = &json->members[i];
		TextPlace at = json_place_of(&walk->places, &member->value);
		Step next = {member->value, string_printf("%s/%s", step.pointer, member->key),
					 step.resource, ROLE_KEYWORDS, step.is_certain};

		if (step.role == ROLE_KEYWORDS && member->value->kind == JV_STRING &&
			(strcmp(member->key, "$ref") == 0 || strcmp(member->key, "$dynamicRef") == 0))
			note_reference(walk, &step, member->value, at);
		outline_value(walk, step.role == ROLE_KEYWORDS ? step_to_keyword(next, member) : next, at);
	}
}

static void
js_outline(const char *path, const char *text, Outline *outline)
{
	Walk walk = {outline, path, .catalog.budget = &outline->budget};

	js_catalog_fill(&walk.catalog, &(SchemaSource){.text = text, .length = strlen(text)});

	JsResource *root = walk.catalog.root;

	walk.places = json_places(text, root->json);
	outline_declare(outline, "", walk.places.root);
	outline_value(&walk, (Step){root->json, "#", root, ROLE_KEYWORDS, true}, walk.places.root);
	outline->name = root->uri[0] != '\0' ? root->uri : NULL;
	outline->text = walk.is_rewritten ? jv_text(root->json) : NULL;
}

/* Map the address of each property's name to its keys.  "holder" is the pointer above this. */
static void
key_properties(const Jv *json, const char *pointer, const char *holder, Map *keys, Budget *budget)
{
	budget_spend(budget, (int64_t) strlen(pointer));
	for (int i = 0; json->kind == JV_ARRAY && i < json->count; i++)
		key_properties(json->items[i], string_printf("%s/%d", pointer, i), pointer, keys, budget);
	for (int i = 0; json->kind == JV_OBJECT && i < json->count; i++)
	{
		FieldKeys *member = host_alloc(sizeof(FieldKeys));

		*member = (FieldKeys){string_printf("%s/%s", pointer, json->members[i].key), holder};
		map_put_pair(keys, json->members[i].key, NULL, member);
		key_properties(json->members[i].value, member->field, pointer, keys, budget);
	}
}

static void
js_key_fields(const Schema *schema, SchemaFields fields, FieldKeys *keys)
{
	Budget budget = outline_budget();
	Map by_name = {0};

	key_properties(((const JsSchema *) schema)->json, "#", "#", &by_name, &budget);
	for (int i = 0; i < fields.count; i++)
	{
		const FieldKeys *found = map_get_pair(&by_name, fields.items[i].name, NULL);

		keys[i] = found != NULL ? *found : (FieldKeys){0};
	}
}

/* Whether a member says something that data or a settings file is unlikely to say. */
static bool
is_telling(const JvMember *member)
{
	static const char *const lists[] = {"allOf", "anyOf", "oneOf", "enum"};
	const Jv *value = member->value;

	if (strcmp(member->key, "type") == 0)
	{
		value = value->kind == JV_ARRAY && value->count > 0 ? value->items[0] : value;
		return value->kind == JV_STRING && js_types_named(value) != 0;
	}
	if (strcmp(member->key, "properties") == 0 || is_definitions(member->key))
		return value->kind == JV_OBJECT && value->count > 0 &&
			   value->members[0].value->kind == JV_OBJECT;
	for (size_t i = 0; i < sizeof(lists) / sizeof(lists[0]); i++)
		if (strcmp(member->key, lists[i]) == 0)
			return value->kind == JV_ARRAY;
	return strcmp(member->key, "$ref") == 0;
}

/* A settings file has a "$schema" too, but that names no metaschema. */
static bool
js_recognizes(const char *path, const char *text, const Jv *json)
{
	const char *metaschema = jv_get_text(json, "$schema");
	int keywords = 0;
	int telling = 0;

	if (path_ends_with(path, ".schema.json") || path_ends_with(path, ".jsonschema"))
		return true;
	if (json == NULL)
		return strstr(text, "json-schema.org") != NULL || strstr(text, "\"properties\"") != NULL ||
			   strstr(text, "\"$ref\"") != NULL;
	if (metaschema != NULL && (strstr(metaschema, "json-schema.org") != NULL ||
							   strstr(metaschema, "/jsonschema/") != NULL))
		return true;

	for (int i = 0; json->kind == JV_OBJECT && i < json->count; i++)
	{
		const JvMember *member = &json->members[i];

		telling += is_telling(member);
		keywords += is_telling(member) || member->key[0] == '$' ||
					strcmp(member->key, "title") == 0 || strcmp(member->key, "description") == 0 ||
					js_keyword(member, DRAFT_7) != NULL;
	}
	return telling > 1 || (telling == 1 && keywords * 2 > json->count);
}

const FileFormat jsonschema_file_format = {
	.format = &jsonschema_format,
	.extension = ".json",
	.recognizes = js_recognizes,
	.outline = js_outline,
	.key_fields = js_key_fields,
};
