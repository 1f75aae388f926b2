/*
 * names.c
 *	  Names, namespaces and aliases while parsing an Avro schema.
 */
#include "formats/avro/parser.h"

#include <string.h>

AvroKind
avro_primitive_named(const char *name)
{
	for (AvroKind kind = AV_NULL; IS_PRIMITIVE(kind); kind++)
		if (name[0] == avro_kind_names[kind][0] && strcmp(name, avro_kind_names[kind]) == 0)
			return kind;
	return AV_UNDEFINED;
}

const Jv *
avro_string_member(const Jv *json, const char *key)
{
	const Jv *value = jv_get(json, key);

	return value != NULL && value->kind == JV_STRING ? value : NULL;
}

/* Older registries took letters of any script, so stored schemas may have them. */
static bool
is_identifier(const Parser *parser, const char *text, size_t length)
{
	if (parser->any_names)
		return memchr(text, '\0', length) == NULL;
	for (size_t i = 0; i < length; i++)
	{
		unsigned char c = text[i];

		if (!((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
			  (c >= '0' && c <= '9' && i > 0) || (c >= 0x80 && !parser->strict)))
			return false;
	}
	return length > 0;
}

__attribute__((noreturn)) static void
refuse_name(const Parser *parser, const char *what, const Jv *name)
{
	avro_refuse(parser,
				"%s %s is not valid: a name has only the letters A to Z, digits and underscores, "
				"and does not start with a digit",
				what, avro_shown(name));
}

void
avro_check_identifier(const Parser *parser, const char *what, const Jv *name)
{
	if (!is_identifier(parser, name->text, name->length))
		refuse_name(parser, what, name);
}

/* Even unchecked names are handled as C strings. */
static const char *
name_text(const Parser *parser, const char *what, const Jv *name)
{
	if (strlen(name->text) != name->length)
		refuse_name(parser, what, name);
	return name->text;
}

static void
check_namespace(const Parser *parser, const char *space)
{
	for (const char *at = space; parser->strict && space[0] != '\0'; at++)
	{
		size_t length = strcspn(at, ".");

		if (!is_identifier(parser, at, length))
			refuse_name(parser, "namespace", jv_string(space));
		at += length;
		if (*at == '\0')
			break;
	}
}

static const char *
last_segment(const char *name)
{
	const char *dot = strrchr(name, '.');

	return dot != NULL ? dot + 1 : name;
}

/*
 * The full name, good until the next call.  A long namespace is repeated in
 * every name within it, so that counts against the budget.
 */
static const char *
qualify(Parser *parser, const char *name, const char *space)
{
	const char *segment = last_segment(name);

	if (segment == name + 1)
		return segment;
	if (segment != name || space[0] == '\0')
		return name;
	bytes_truncate(&parser->full_name, 0);
	bytes_append_text(&parser->full_name, space);
	bytes_append_char(&parser->full_name, '.');
	bytes_append_text(&parser->full_name, name);
	budget_spend(&parser->budget, (int64_t) parser->full_name.length / 4);
	return parser->full_name.data;
}

static AvroType *
new_named_type(const char *full_name)
{
	AvroType *type = host_alloc(sizeof(AvroType));

	type->kind = AV_UNDEFINED;
	type->full_name = string_copy(full_name, strlen(full_name));
	type->name = last_segment(type->full_name);
	type->space = type->name == type->full_name
					  ? ""
					  : string_copy(full_name, type->name - type->full_name - 1);
	return type;
}

static AvroType *
add_named_type(Parser *parser, const char *full_name)
{
	AvroSchema *schema = parser->schema;
	AvroType *type = new_named_type(full_name);

	type->number = schema->nnamed;
	*ARRAY_PUSH(schema->named, schema->nnamed) = type;
	map_put_text(&schema->by_full_name, type->full_name, type);
	*ARRAY_PUSH(parser->pending, parser->npending) = (Pending){type, parser->place};
	return type;
}

const AvroType *
avro_use_name(Parser *parser, const Jv *name, const char *space)
{
	const char *full_name = qualify(parser, name_text(parser, "type name", name), space);
	const AvroType *type = map_get_text(&parser->schema->by_full_name, full_name);

	if (type == NULL || type->kind == AV_UNDEFINED)
	{
		const AvroType *global = map_get_text(&parser->schema->by_full_name, name->text);

		if (global != NULL && global->kind != AV_UNDEFINED)
			return global;
	}
	return type != NULL ? type : add_named_type(parser, full_name);
}

/*
 * The stored text writes an alias that has no namespace without its leading dot,
 * and so in the type's own namespace.  It is read that way from the start.
 */
static const Jv *
qualified_alias(Parser *parser, const Jv *alias, const char *space)
{
	const char *segment = last_segment(alias->text);

	if (parser->strict && !is_identifier(parser, segment, strlen(segment)))
		refuse_name(parser, "alias", alias);

	const char *full_name =
		qualify(parser, segment == alias->text + 1 ? segment : alias->text, space);

	return jv_string(string_copy(full_name, strlen(full_name)));
}

/* "space" is NULL for a field, whose aliases are neither qualified nor checked. */
const Jv *
avro_parse_aliases(Parser *parser, const Jv *json, const char *space, Map *set)
{
	const Jv *given = jv_get(json, "aliases");

	if (given == NULL)
		return NULL;
	if (given->kind != JV_ARRAY)
		avro_refuse(parser, "\"aliases\" must be an array of strings, not %s", avro_shown(given));

	Jv *aliases = jv_array();

	for (int i = 0; i < given->count; i++)
	{
		const Jv *alias = given->items[i];

		host_check();
		if (alias->kind != JV_STRING)
			avro_refuse(parser, "an alias must be a string, not %s", avro_shown(alias));
		name_text(parser, "alias", alias);
		if (space != NULL)
			alias = qualified_alias(parser, alias, space);
		if (map_get(set, alias->text, alias->length) == NULL)
		{
			map_put(set, alias->text, alias->length, alias);
			jv_append(aliases, alias);
		}
	}
	return aliases->count > 0 ? aliases : NULL;
}

static const char *
defined_name(Parser *parser, AvroKind kind, const Jv *json, const char *space)
{
	const Jv *name = avro_string_member(json, "name");
	const Jv *own_space = avro_string_member(json, "namespace");

	if (name == NULL)
		avro_refuse(parser, "the %s needs a \"name\" that is a string", avro_kind_names[kind]);

	const char *segment = last_segment(name_text(parser, "type name", name));

	if (!is_identifier(parser, segment, strlen(segment)))
		refuse_name(parser, "type name", name);
	if (own_space != NULL)
		space = name_text(parser, "namespace", own_space);

	const char *full_name = qualify(parser, name->text, space);

	if (avro_primitive_named(full_name) != AV_UNDEFINED)
		avro_refuse(parser, "the %s cannot be called \"%s\", which is a primitive type",
					avro_kind_names[kind], full_name);
	return full_name;
}

AvroType *
avro_define_name(Parser *parser, AvroKind kind, const Jv *json, const char *space)
{
	const char *full_name = defined_name(parser, kind, json, space);
	AvroType *type = map_get_text(&parser->schema->by_full_name, full_name);

	if (type == NULL)
		type = add_named_type(parser, full_name);
	else if (type->kind != AV_UNDEFINED)
	{
		int first = type->number;

		type = new_named_type(full_name);
		type->number = first;
		*ARRAY_PUSH(parser->pending, parser->npending) = (Pending){type, parser->place};
	}
	type->kind = kind;
	parser->place.type = type;
	parser->place.field = NULL;
	check_namespace(parser, type->space);
	type->doc = avro_string_member(json, "doc");
	type->aliases = avro_parse_aliases(parser, json, type->space, &type->alias_set);
	return type;
}
