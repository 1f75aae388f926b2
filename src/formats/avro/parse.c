/*
 * parse.c
 *	  From the JSON of an Avro schema to its graph of types.
 *
 * A name may be used before it is defined, so whatever needs to look inside a
 * named type waits until the end of the text.
 */
#include "formats/avro/parser.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "formats/base/text_place.h"

#define PARSE_STEPS 30000000

static const char *const type_keys[] = {"type",		 "name",	"fields", "doc",
										"namespace", "items",	"values", "symbols",
										"size",		 "aliases", NULL};
static const char *const field_keys[] = {"name",  "type",	 "doc", "default",
										 "order", "aliases", NULL};

static const AvroType bare_primitives[] = {
	{.kind = AV_NULL},	{.kind = AV_BOOLEAN}, {.kind = AV_INT},	  {.kind = AV_LONG},
	{.kind = AV_FLOAT}, {.kind = AV_DOUBLE},  {.kind = AV_BYTES}, {.kind = AV_STRING},
};

static const AvroType *parse_type(Parser *parser, const Jv *json, const char *space);

void
avro_refuse(const Parser *parser, const char *fmt, ...)
{
	const Place *place = &parser->place;
	const char *field = place->field != NULL ? place->field : place->unchecked_field;
	Bytes where = {0};
	char problem[4096];
	va_list args;

	va_start(args, fmt);
	vsnprintf(problem, sizeof(problem), fmt, args);
	va_end(args);
	problem[utf8_valid_length(problem, strlen(problem))] = '\0';

	if (place->reference != NULL)
		bytes_printf(&where, "reference %s: ", avro_quoted(place->reference));
	if (place->field != NULL)
		bytes_printf(&where, "field %s of ", avro_quoted(place->field));
	if (place->type != NULL)
		bytes_printf(&where, "%s %s: ", avro_kind_names[place->type->kind],
					 avro_quoted(place->type->full_name));
	if (place->reference == NULL && place->type != NULL)
		fault_site_in(string_printf("%s.%s", place->type->full_name, field != NULL ? field : ""));
	host_raise(FAULT_INVALID_SCHEMA, "%s%s", bytes_text(&where), problem);
}

static bool
is_listed(const char *key, const char *const *keys)
{
	for (; *keys != NULL; keys++)
		if (key[0] == (*keys)[0] && strcmp(key, *keys) == 0)
			return true;
	return false;
}

/* The members that Avro gives no meaning, or NULL.  "also_known" may be NULL. */
static const Jv *
parse_properties(const Jv *json, const char *const *known, const char *also_known)
{
	Jv *properties = NULL;

	for (int i = 0; i < json->count; i++)
	{
		const JvMember *member = &json->members[i];

		if (is_listed(member->key, known) ||
			(also_known != NULL && strcmp(member->key, also_known) == 0))
			continue;
		if (properties == NULL)
			properties = jv_object();
		jv_add(properties, member->key, member->key_length, avro_respell_numbers(member->value));
	}
	return properties;
}

static const Jv *
array_member(const Parser *parser, const Jv *json, const char *key)
{
	const Jv *array = jv_get(json, key);

	if (array == NULL || array->kind != JV_ARRAY)
		avro_refuse(parser, "\"%s\" must be an array, but is %s", key,
					array != NULL ? avro_shown(array) : "missing");
	return array;
}

static AvroOrder
parse_order(const Parser *parser, const Jv *json)
{
	const Jv *given = jv_get(json, "order");

	if (given == NULL)
		return ORDER_ASCENDING;
	for (AvroOrder order = 0; given->kind == JV_STRING && order <= ORDER_IGNORE; order++)
		if (strcasecmp(given->text, avro_order_names[order]) == 0)
			return order;
	avro_refuse(parser, "\"order\" must be ascending, descending or ignore, not %s",
				avro_shown(given));
}

static const Jv *
parse_default(const Parser *parser, const Jv *json, const AvroType *type)
{
	Jv *given = jv_get(json, "default");

	if (given == NULL)
		return NULL;
	if (given->kind != JV_STRING || (type->kind != AV_FLOAT && type->kind != AV_DOUBLE))
		return avro_respell_numbers(given);

	const Jv *number = avro_float_default(given);

	if (number == NULL)
		avro_refuse(parser, "the default, %s, is not a valid %s", avro_shown(given),
					avro_kind_names[type->kind]);
	return number;
}

static void
parse_field(Parser *parser, AvroType *record, AvroField *field, const Jv *json)
{
	const Jv *name = avro_string_member(json, "name");
	const Jv *type = jv_get(json, "type");
	Map alias_set = {0};

	parser->place.field = NULL;
	if (name == NULL)
		avro_refuse(parser, "field number %d must be an object with a \"name\" that is a string",
					(int) (field - record->fields) + 1);
	parser->place.unchecked_field = name->text;
	avro_check_identifier(parser, "field name", name);
	parser->place.unchecked_field = NULL;

	size_t names_before = record->index.count;

	map_put(&record->index, name->text, name->length, field);
	if (record->index.count == names_before)
		avro_refuse(parser, "two fields are called %s", avro_shown(name));
	parser->place.field = name->text;
	if (type == NULL)
		avro_refuse(parser, "\"type\" is missing");

	field->name = name->text;
	field->name_length = name->length;
	field->type = parse_type(parser, type, record->space);
	if (json->count == 2)
		return;
	field->doc = avro_string_member(json, "doc");
	field->default_value = parse_default(parser, json, field->type);
	field->order = parse_order(parser, json);
	field->properties = parse_properties(json, field_keys, NULL);
	field->aliases = avro_parse_aliases(parser, json, NULL, &alias_set);
	for (int i = 0; field->aliases != NULL && i < field->aliases->count; i++)
		map_put_text(&record->field_by_alias, field->aliases->items[i]->text, field);
}

static void
parse_fields(Parser *parser, AvroType *record, const Jv *json)
{
	const Jv *fields = array_member(parser, json, "fields");

	record->count = fields->count;
	record->fields = host_alloc(fields->count * sizeof(AvroField));
	for (int i = 0; i < fields->count; i++)
		parse_field(parser, record, &record->fields[i], fields->items[i]);
}

static void
parse_symbols(const Parser *parser, AvroType *type, const Jv *json)
{
	const Jv *symbols = array_member(parser, json, "symbols");

	type->count = symbols->count;
	type->symbols = symbols->items;
	for (int i = 0; i < symbols->count; i++)
	{
		const Jv *symbol = symbols->items[i];

		host_check();
		if (symbol->kind != JV_STRING)
			avro_refuse(parser, "a symbol must be a string, not %s", avro_shown(symbol));
		avro_check_identifier(parser, "symbol", symbol);
		map_put(&type->index, symbol->text, symbol->length, &type->symbols[i]);
		if (type->index.count == (size_t) i)
			avro_refuse(parser, "symbol %s is repeated", avro_shown(symbol));
	}

	const Jv *fallback = avro_string_member(json, "default");

	if (fallback != NULL && map_get(&type->index, fallback->text, fallback->length) == NULL)
		avro_refuse(parser, "the default, %s, is not one of the symbols", avro_shown(fallback));
	type->default_symbol = fallback;
}

static void
parse_size(const Parser *parser, AvroType *type, const Jv *json)
{
	const Jv *size = jv_get(json, "size");

	if (size == NULL || size->kind != JV_INTEGER || size->integer < 0 || size->integer > INT_MAX)
		avro_refuse(parser, "\"size\" must be an integer from 0 to %d, but is %s", INT_MAX,
					size != NULL ? avro_shown(size) : "missing");
	type->count = (int) size->integer;
}

static const AvroType *
parse_named(Parser *parser, AvroKind kind, const Jv *json, const char *space)
{
	Place outer = parser->place;
	AvroType *type = avro_define_name(parser, kind, json, space);

	if (kind == AV_RECORD)
	{
		type->is_error = strcmp(jv_get_text(json, "type"), "error") == 0;
		parse_fields(parser, type, json);
	}
	else if (kind == AV_ENUM)
		parse_symbols(parser, type, json);
	else
		parse_size(parser, type, json);
	type->properties = parse_properties(json, type_keys, kind == AV_ENUM ? "default" : NULL);
	avro_recognize_logical(type);
	parser->place = outer;
	return parser->schema->named[type->number];
}

static const AvroType *
parse_unnamed(Parser *parser, AvroKind kind, const Jv *json, const char *space)
{
	const Jv *properties = parse_properties(json, type_keys, NULL);

	if (IS_PRIMITIVE(kind) && properties == NULL)
		return &bare_primitives[kind];

	AvroType *type = host_alloc(sizeof(AvroType));

	type->kind = kind;
	type->properties = properties;
	avro_recognize_logical(type);
	if (!IS_PRIMITIVE(kind))
	{
		const char *key = kind == AV_ARRAY ? "items" : "values";
		const Jv *element = jv_get(json, key);

		if (element == NULL)
			avro_refuse(parser, "the %s has no \"%s\"", avro_kind_names[kind], key);
		type->element = parse_type(parser, element, space);
	}
	return type;
}

static const AvroType *
parse_union(Parser *parser, const Jv *json, const char *space)
{
	AvroType *type = host_alloc(sizeof(AvroType));
	bool has_named = false;

	type->kind = AV_UNION;
	type->count = json->count;
	type->branches = host_alloc(json->count * sizeof(AvroType *));
	for (int i = 0; i < json->count; i++)
	{
		const AvroType *branch = parse_type(parser, json->items[i], space);
		const char *name =
			IS_NAMED(branch->kind) ? branch->full_name : avro_kind_names[branch->kind];

		if (branch->kind == AV_UNION)
			avro_refuse(parser, "a union cannot directly contain another union");
		type->branches[i] = branch;
		map_put_text(&type->index, name, &type->branches[i]);
		if (type->index.count == (size_t) i)
			avro_refuse(parser, "the union has two branches of type %s", avro_quoted(name));
		if (IS_NAMED(branch->kind))
			has_named = true;
		else
			type->unnamed[branch->kind] = branch;
	}
	if (has_named)
		*ARRAY_PUSH(parser->pending, parser->npending) = (Pending){type, parser->place};
	return type;
}

static const AvroType *
parse_object(Parser *parser, const Jv *json, const char *space)
{
	const Jv *word = jv_get(json, "type");

	if (word == NULL || word->kind != JV_STRING)
		avro_refuse(parser, "the \"type\" of a schema object must be a string, but is %s",
					word != NULL ? avro_shown(word) : "missing");
	for (AvroKind kind = AV_NULL; kind < AV_UNDEFINED && word->length == strlen(word->text); kind++)
	{
		if (kind == AV_UNION || (strcmp(word->text, avro_kind_names[kind]) != 0 &&
								 (kind != AV_RECORD || strcmp(word->text, "error") != 0)))
			continue;
		return IS_NAMED(kind) ? parse_named(parser, kind, json, space)
							  : parse_unnamed(parser, kind, json, space);
	}
	return avro_use_name(parser, word, space);
}

static const AvroType *
parse_type(Parser *parser, const Jv *json, const char *space)
{
	host_check();
	if (json->kind == JV_ARRAY)
		return parse_union(parser, json, space);
	if (json->kind == JV_OBJECT)
		return parse_object(parser, json, space);
	if (json->kind != JV_STRING)
		avro_refuse(parser, "a type must be a string, an object or an array, not %s%s",
					avro_shown(json), json->kind == JV_NULL ? " without quotes" : "");

	AvroKind kind = avro_primitive_named(json->text);

	if (kind != AV_UNDEFINED && json->length == strlen(json->text))
		return &bare_primitives[kind];
	return avro_use_name(parser, json, space);
}

static bool same_definition(const AvroType *a, const AvroType *b);

static bool
same_type(const AvroType *a, const AvroType *b)
{
	return a == b || (!IS_NAMED(a->kind) && same_definition(a, b));
}

static bool
same_field(const AvroField *a, const AvroField *b)
{
	return strcmp(a->name, b->name) == 0 && a->order == b->order && same_type(a->type, b->type) &&
		   jv_equal(a->default_value, b->default_value) && jv_equal(a->properties, b->properties);
}

/* Docs and aliases aside. */
static bool
same_definition(const AvroType *a, const AvroType *b)
{
	host_check();
	if (a->kind != b->kind || a->count != b->count || !jv_equal(a->properties, b->properties))
		return false;
	if (a->kind == AV_ARRAY || a->kind == AV_MAP)
		return same_type(a->element, b->element);
	for (int i = 0; a->kind != AV_FIXED && i < a->count; i++)
	{
		if (a->kind == AV_RECORD ? !same_field(&a->fields[i], &b->fields[i])
			: a->kind == AV_ENUM ? !jv_equal(a->symbols[i], b->symbols[i])
								 : !same_type(a->branches[i], b->branches[i]))
			return false;
	}
	return true;
}

static void
add_namesake(Parser *parser, AvroType *type, const char *name, const AvroType *branch)
{
	AvroNamesakes *namesakes = map_get_text(&type->namesakes, name);

	budget_spend(&parser->budget, 10 + (int64_t) strlen(name) / 16);
	if (namesakes == NULL)
	{
		namesakes = host_alloc(sizeof(AvroNamesakes));
		map_put_text(&type->namesakes, name, namesakes);
	}
	*ARRAY_PUSH(namesakes->types, namesakes->count) = branch;
}

static void
index_namesakes(Parser *parser, AvroType *type)
{
	for (int i = 0; i < type->count; i++)
	{
		const AvroType *branch = type->branches[i];

		if (!IS_NAMED(branch->kind))
			continue;
		add_namesake(parser, type, branch->name, branch);
		for (int j = 0; branch->aliases != NULL && j < branch->aliases->count; j++)
			add_namesake(parser, type, branch->aliases->items[j]->text, branch);
	}
}

static void
check_defaults(Parser *parser, const AvroType *record, Map *verdicts)
{
	const AvroField *field = avro_find_invalid_default(record, verdicts, &parser->budget);

	if (field == NULL)
		return;
	parser->place.type = record;
	parser->place.field = field->name;
	avro_refuse(parser, "the default, %s, is not a valid %s", avro_shown(field->default_value),
				avro_type_phrase(field->type));
}

/* The checks that had to wait for every name to be defined. */
static void
finish_pending(Parser *parser)
{
	Map verdicts = {0};

	for (int i = 0; i < parser->npending; i++)
	{
		parser->place = parser->pending[i].place;
		if (parser->pending[i].type->kind == AV_UNDEFINED)
			avro_refuse(parser, "type %s is not defined, here or in a reference",
						avro_quoted(parser->pending[i].type->full_name));
	}
	for (int i = 0; i < parser->npending; i++)
	{
		AvroType *type = parser->pending[i].type;

		parser->place = parser->pending[i].place;
		if (type->kind == AV_UNION)
			index_namesakes(parser, type);
		else if (!same_type(type, parser->schema->named[type->number]) &&
				 !same_definition(type, parser->schema->named[type->number]))
			avro_refuse(parser, "type %s is defined twice, in different ways",
						avro_quoted(type->full_name));
		else if (type->kind == AV_RECORD && parser->strict)
			check_defaults(parser, type, &verdicts);
	}
	parser->npending = 0;
}

static const AvroType *
parse_text(Parser *parser, const char *text, size_t length, const char *reference)
{
	const Jv *json =
		jv_parse(text, length, (JvSyntax){.fault = FAULT_INVALID_SCHEMA, .comments = true});

	parser->place = (Place){.reference = reference};

	const AvroType *root = parse_type(parser, json, "");

	finish_pending(parser);
	return root;
}

const Schema *
avro_parse(const SchemaSource *source)
{
	AvroSchema *schema = host_alloc(sizeof(AvroSchema));
	Parser parser = {.schema = schema,
					 .strict = source->strict,
					 .any_names = source->any_names,
					 .budget = {PARSE_STEPS, "parsing the schema"}};

	schema->base.format = &avro_format;
	for (int i = 0; i < source->ndependencies; i++)
	{
		const Dependency *dependency = &source->dependencies[i];
		const AvroType *root =
			parse_text(&parser, dependency->text, strlen(dependency->text), dependency->name);

		if (IS_NAMED(root->kind))
			schema->named[root->number]->is_referenced = true;
	}
	schema->root = parse_text(&parser, source->text, source->length, NULL);
	return &schema->base;
}
