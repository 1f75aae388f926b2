/*
 * outline.c
 *	  The names that an Avro file defines and uses.
 *
 * A type's key is its full name, and a field's is that of its record, a dot and its
 * own.  What is malformed is passed over here, and left for the parser to refuse.
 */
#include "formats/base/outline.h"

#include <string.h>

#include "formats/avro/parser.h"

#define FNV_OFFSET UINT64_C(0xCBF29CE484222325)
#define FNV_PRIME UINT64_C(0x100000001B3)

typedef struct Walk
{
	Outline *outline;
	JsonPlaces places;
	Map defined;
	OutlineImport *uses;
	int nuses;
} Walk;

/* Each kind of named type, with the member that no such type can be without. */
static const struct
{
	const char *word;
	const char *member;
} named_kinds[] = {
	{"record", "fields"}, {"error", "fields"}, {"enum", "symbols"}, {"fixed", "size"}};

static void outline_type(Walk *walk, const Jv *json, const char *space, TextPlace place,
						 bool is_top);

/* NULL unless the JSON defines a named type. */
static const char *
defining_member(const Jv *json)
{
	const char *word = jv_get_text(json, "type");

	for (size_t i = 0; word != NULL && i < sizeof(named_kinds) / sizeof(named_kinds[0]); i++)
		if (strcmp(word, named_kinds[i].word) == 0)
			return named_kinds[i].member;
	return NULL;
}

static const char *
full_name_of(Walk *walk, const char *name, const char *space)
{
	const char *dot = strrchr(name, '.');

	budget_spend(&walk->outline->budget, (int64_t) (strlen(name) + strlen(space)));
	if (dot == name)
		return name + 1;
	return dot != NULL || space[0] == '\0' ? name : string_printf("%s.%s", space, name);
}

static uint64_t
digest_bytes(uint64_t digest, const char *bytes, size_t length)
{
	for (size_t i = 0; i < length; i++)
		digest = (digest ^ (unsigned char) bytes[i]) * FNV_PRIME;
	return digest * FNV_PRIME;
}

/* Neither docs, nor the order of keys, nor where a namespace is spelled out counts. */
static uint64_t
digest_of(Budget *budget, const Jv *json)
{
	uint64_t digest = FNV_OFFSET + json->kind;

	budget_spend(budget, 1);
	if (json->kind != JV_ARRAY && json->kind != JV_OBJECT)
	{
		const char *text = json->kind == JV_STRING ? json->text : jv_text(json);

		budget_spend(budget, (int64_t) strlen(text) / 8);
		return digest_bytes(digest, text, strlen(text));
	}
	for (int i = 0; json->kind == JV_ARRAY && i < json->count; i++)
		digest = (digest ^ digest_of(budget, json->items[i])) * FNV_PRIME;
	for (int i = 0; json->kind == JV_OBJECT && i < json->count; i++)
	{
		const JvMember *member = &json->members[i];

		if (strcmp(member->key, "doc") != 0 && strcmp(member->key, "namespace") != 0)
			digest +=
				digest_bytes(digest_of(budget, member->value), member->key, member->key_length);
	}
	return digest;
}

static void
outline_fields(Walk *walk, const Jv *fields, const char *record, const char *space)
{
	for (int i = 0; fields != NULL && fields->kind == JV_ARRAY && i < fields->count; i++)
	{
		const Jv *field = fields->items[i];
		const char *name = jv_get_text(field, "name");
		TextPlace place = json_place_of_member(&walk->places, field, "name",
											   json_place_of(&walk->places, &fields->items[i]));

		if (name != NULL)
			outline_declare(walk->outline, string_printf("%s.%s", record, name), place);
		outline_type(walk, jv_get(field, "type"), space,
					 json_place_of_member(&walk->places, field, "type", place), false);
	}
}

static void
outline_named(Walk *walk, const Jv *json, const char *space, TextPlace place, bool is_top)
{
	Outline *outline = walk->outline;
	const char *name = jv_get_text(json, "name");
	const char *own_space = jv_get_text(json, "namespace");

	if (name == NULL)
		return;
	name = full_name_of(walk, name, own_space != NULL ? own_space : space);
	place = json_place_of_member(&walk->places, json, "name", place);
	outline_declare(outline, "", place);
	outline_declare(outline, name, place);
	if (map_get_text(&walk->defined, name) == NULL)
		*ARRAY_PUSH(outline->definitions, outline->ndefinitions) =
			(OutlineDefinition){name, is_top, digest_of(&outline->budget, json) | 1, place};
	map_put_text(&walk->defined, name, json);

	const char *dot = strrchr(name, '.');

	outline_fields(walk, jv_get(json, "fields"), name,
				   dot != NULL ? string_copy(name, dot - name) : "");
}

/* A bare name may also mean a type that has no namespace. */
static void
note_use(Walk *walk, const char *name, const char *space, TextPlace place)
{
	if (avro_primitive_named(name) != AV_UNDEFINED)
		return;

	const char *full_name = full_name_of(walk, name, space);

	*ARRAY_PUSH(walk->uses, walk->nuses) =
		(OutlineImport){.written = full_name, .names = {full_name, name}, .place = place};
}

static void
outline_type(Walk *walk, const Jv *json, const char *space, TextPlace place, bool is_top)
{
	const char *word = jv_get_text(json, "type");

	host_check();
	if (json == NULL)
		return;
	if (json->kind == JV_STRING)
		note_use(walk, json->text, space, place);
	for (int i = 0; json->kind == JV_ARRAY && i < json->count; i++)
		outline_type(walk, json->items[i], space, json_place_of(&walk->places, &json->items[i]),
					 is_top);
	if (word == NULL)
		return;

	const char *key = strcmp(word, "array") == 0 ? "items"
					  : strcmp(word, "map") == 0 ? "values"
												 : NULL;

	if (defining_member(json) != NULL)
		outline_named(walk, json, space, place, is_top);
	else if (key != NULL)
		outline_type(walk, jv_get(json, key), space,
					 json_place_of_member(&walk->places, json, key, place), false);
	else
		note_use(walk, word, space, json_place_of_member(&walk->places, json, "type", place));
}

static void
avro_outline(const char *path, const char *text, Outline *outline)
{
	const Jv *json =
		jv_parse(text, strlen(text), (JvSyntax){.fault = FAULT_INVALID_SCHEMA, .comments = true});
	Walk walk = {outline, json_places(text, json)};
	Map listed = {0};

	(void) path;
	outline_type(&walk, json, "", walk.places.root, true);
	if (defining_member(json) != NULL && outline->ndefinitions > 0)
		outline->name = outline->definitions[0].name;

	/* A name may be used before it is defined, so only now is it known what is imported. */
	for (int i = 0; i < walk.nuses; i++)
	{
		const OutlineImport *use = &walk.uses[i];

		if (map_get_text(&walk.defined, use->names[0]) != NULL ||
			map_get_text(&walk.defined, use->names[1]) != NULL ||
			map_get_text(&listed, use->names[0]) != NULL)
			continue;
		map_put_text(&listed, use->names[0], use);
		*ARRAY_PUSH(outline->imports, outline->nimports) = *use;
	}
}

static void
avro_key_fields(const Schema *schema, SchemaFields fields, FieldKeys *keys)
{
	Budget budget = outline_budget();

	(void) schema;
	for (int i = 0; i < fields.count; i++)
	{
		const AvroType *record = fields.items[i].node;

		keys[i] = (FieldKeys){string_printf("%s.%s", record->full_name, fields.items[i].name),
							  record->full_name};
		budget_spend(&budget, (int64_t) strlen(keys[i].field));
	}
}

static bool
avro_recognizes(const char *path, const char *text, const Jv *json)
{
	(void) path;
	if (json == NULL)
		return strstr(text, "\"record\"") != NULL && strstr(text, "\"fields\"") != NULL;
	for (int i = 0; json->kind == JV_ARRAY && i < json->count; i++)
		if (json->items[i]->kind == JV_OBJECT)
			json = json->items[i];

	const char *member = defining_member(json);

	return member != NULL && jv_get(json, member) != NULL;
}

const FileFormat avro_file_format = {
	.format = &avro_format,
	.extension = ".avsc",
	.owns_extension = true,
	.recognizes = avro_recognizes,
	.outline = avro_outline,
	.key_fields = avro_key_fields,
	.name_is_subject = true,
};
