/*
 * value_type.c
 *	  What the values of a JSON Schema stand for.
 *
 * The result may allow more than the schema does, but never less.  A union is
 * followed only if one branch is left once those for null, for a literal and for
 * the names of non-finite numbers are set aside.
 */
#include <string.h>

#include "formats/base/connect.h"
#include "formats/jsonschema/flatten.h"
#include "formats/jsonschema/number.h"

#define BASE_STEPS 10000000
#define STEPS_PER_NODE 500

static const struct
{
	const char *format;
	ValueKind kind;
} formats[] = {
	{"date", VALUE_DATE},		  {"date-time", VALUE_TIMESTAMP}, {"time", VALUE_ZONED_TIME},
	{"duration", VALUE_DURATION}, {"uuid", VALUE_UUID},
};

static const ValueType any_type = {VALUE_ANY, .nullable = true, .in_base64 = true};

typedef struct Description
{
	Map described; /* by node */
	Map types;	   /* see js_possible_types */
	Budget budget;
	int depth;
} Description;

static const ValueType *describe(Description *all, const JsNode *node);

static const char *
annotation_text(JsNodes nodes, const char *keyword)
{
	const Jv *value = js_annotation(nodes, keyword);

	return value != NULL && value->kind == JV_STRING ? value->text : NULL;
}

static bool
is_literal(const JsNode *node)
{
	return node->object != NULL && node->object->properties.count == 1 &&
		   strcmp(node->object->properties.items[0].name, LITERAL_MEMBER) == 0;
}

static bool
names_non_finite(const JsNode *node)
{
	const Jv *list = node->choices != NULL ? node->choices->list : NULL;

	for (int i = 0; list != NULL && i < list->count; i++)
		if (list->items[i]->kind != JV_STRING ||
			!float_from_json(list->items[i], false, &(double){0}))
			return false;
	return list != NULL;
}

/* The one branch of a union that says what its values are, or NULL. */
static const JsNode *
main_branch(Description *all, JsNodes branches, bool *takes_literal)
{
	const JsNode *only = NULL;
	bool is_number = false;
	bool is_object = false;
	bool has_literal = false;

	for (int i = 0; i < branches.count; i++)
	{
		const JsNode *branch = branches.items[i];
		int types = js_possible_types(branch, &all->types, &all->budget) & ~JS_NULL;

		if (types == 0 || (is_number && names_non_finite(branch)))
			continue;
		if (only != NULL && !is_object && is_literal(branch))
			has_literal = true;
		else if (only != NULL)
			return NULL;
		else
		{
			only = branch;
			is_number = (types & ~JS_NUMBER) == 0;
			is_object = (types & JS_OBJECT) != 0;
		}
	}
	*takes_literal |= has_literal;
	return only;
}

/* The subschemas that apply to a value that is not null. */
static JsNodes
applying(Description *all, const JsNode *node, bool *takes_literal)
{
	JsFlattening flat = {.budget = &all->budget};

	js_flatten(&flat, (JsNodes){&node, 1}, false);
	for (int i = 0; i < flat.nodes.count; i++)
	{
		const JsLogic *logic = flat.nodes.items[i]->logic;

		for (int which = 0; logic != NULL && which < 2; which++)
		{
			const JsNode *branch =
				main_branch(all, which == 0 ? logic->any_of : logic->one_of, takes_literal);

			js_flatten(&flat, (JsNodes){&branch, 1}, false);
		}
	}
	return flat.nodes;
}

/* The bits of a signed integer that holds a bound; 64 if there is none, as clients assume. */
static int
bits_for(JsBound bound)
{
	const Jv *limit = bound.inclusive != NULL ? bound.inclusive : bound.exclusive;

	if (limit == NULL || limit->kind != JV_INTEGER)
		return limit != NULL && js_number_is_whole(limit) ? 65 : 64;
	return limit->integer == (int16_t) limit->integer	? 16
		   : limit->integer == (int32_t) limit->integer ? 32
														: 64;
}

static void
describe_integer(JsNodes nodes, ValueType *result)
{
	result->kind = VALUE_INTEGER;
	result->bits = 64;
	for (int i = 0; i < nodes.count && result->bits == 64; i++)
	{
		const JsNumberRules *rules = nodes.items[i]->number;

		if (rules != NULL)
			result->bits = bits_for(rules->min) > bits_for(rules->max) ? bits_for(rules->min)
																	   : bits_for(rules->max);
	}
}

static void
describe_symbols(Description *all, const Jv *list, ValueType *result)
{
	budget_spend(&all->budget, list->count);
	result->kind = VALUE_ENUM;
	result->symbols = host_alloc(sizeof(char *) * list->count + 1);
	for (int i = 0; i < list->count; i++)
		if (list->items[i]->kind == JV_STRING)
			result->symbols[result->count++] =
				string_copy(list->items[i]->text, list->items[i]->length);
}

static void
describe_string(Description *all, JsNodes nodes, ValueType *result)
{
	const char *format = annotation_text(nodes, "format");
	const char *encoding = annotation_text(nodes, "contentEncoding");

	result->kind = encoding != NULL && strcmp(encoding, "base64") == 0 ? VALUE_BYTES : VALUE_STRING;
	result->scale = 9;
	for (size_t i = 0; format != NULL && i < sizeof(formats) / sizeof(formats[0]); i++)
		if (strcmp(format, formats[i].format) == 0)
			result->kind = formats[i].kind;
	for (int i = 0; i < nodes.count && result->kind == VALUE_STRING; i++)
	{
		const JsStringRules *rules = nodes.items[i]->string;

		if (nodes.items[i]->choices != NULL)
			describe_symbols(all, nodes.items[i]->choices->list, result);
		else if (rules != NULL && rules->length.max.is_set && rules->length.max.value < INT32_MAX)
			result->precision = (int) rules->length.max.value;
	}
}

static void
describe_array(Description *all, JsNodes nodes, ValueType *result)
{
	result->kind = VALUE_ARRAY;
	result->element = &any_type;
	for (int i = 0; i < nodes.count && result->element == &any_type; i++)
	{
		const JsArrayRules *rules = nodes.items[i]->array;

		if (rules != NULL && rules->tuple.count == 0 && rules->rest != NULL)
			result->element = describe(all, rules->rest);
	}
}

static ValueField
describe_property(Description *all, JsNodes parents, const JsEntry *property)
{
	JsNodes nodes = applying(all, property->node, &(bool){false});
	const char *doc = annotation_text(nodes, "description");
	const Jv *given = js_annotation(nodes, "default");
	const char *name = string_copy(property->name, property->length);
	ValueField field = {
		.name = name,
		.key = name,
		.key_length = property->length,
		.type = describe(all, property->node),
		.doc = doc != NULL ? string_copy(doc, strlen(doc)) : NULL,
		.default_value = given != NULL && given->count == 0 ? jv_copy(given) : NULL,
		.may_be_absent = true,
	};

	budget_spend(&all->budget, parents.count + (int64_t) (doc != NULL ? strlen(doc) / 16 : 0));
	for (int i = 0; i < parents.count; i++)
		if (parents.items[i]->object != NULL &&
			js_entry(&parents.items[i]->object->required, name, property->length) != NULL)
			field.may_be_absent = false;
	return field;
}

static void
describe_object(Description *all, JsNodes nodes, ValueType *result)
{
	ValueField *fields = NULL;
	int count = 0;
	Map seen = {0};

	result->element = &any_type;
	for (int i = 0; i < nodes.count; i++)
	{
		const JsObjectRules *rules = nodes.items[i]->object;

		for (int j = 0; rules != NULL && j < rules->properties.count; j++)
		{
			const JsEntry *property = &rules->properties.items[j];

			if (map_get(&seen, property->name, property->length) != NULL)
				continue;
			map_put(&seen, property->name, property->length, property);

			ValueField field = describe_property(all, nodes, property);

			*ARRAY_PUSH(fields, count) = field;
		}
		if (rules != NULL && rules->additional != NULL && rules->patterns.count == 0)
			result->element =
				js_is_false(rules->additional) ? NULL : describe(all, rules->additional);
	}
	result->kind = count > 0 || result->element == NULL ? VALUE_RECORD : VALUE_MAP;
	result->fields = fields;
	result->count = count;
}

static const ValueType *
describe(Description *all, const JsNode *node)
{
	ValueType *result = map_get_pair(&all->described, node, NULL);

	if (result != NULL || all->depth >= MAX_NESTING)
		return result != NULL ? result : &any_type;
	result = value_type_new((ValueType){.in_base64 = true, .has_free_names = true});
	map_put_pair(&all->described, node, NULL, result);

	JsNodes nodes = applying(all, node, &result->takes_literal);
	int types = js_possible_types(node, &all->types, &all->budget);
	bool has_properties = false;

	result->nullable = (types & JS_NULL) != 0;
	types &= ~JS_NULL;
	for (int i = 0; i < nodes.count; i++)
	{
		types &= js_possible_types(nodes.items[i], &all->types, &all->budget);
		has_properties |= nodes.items[i]->object != NULL;
	}

	/* Many schemas list an object's properties and leave its type unsaid. */
	all->depth++;
	if (types == JS_OBJECT || (types == (JS_ANY_TYPE & ~JS_NULL) && has_properties))
		describe_object(all, nodes, result);
	else if (types == JS_ARRAY)
		describe_array(all, nodes, result);
	else if (types == JS_STRING)
		describe_string(all, nodes, result);
	else if (types == JS_INTEGER)
		describe_integer(nodes, result);
	else if (types == JS_BOOLEAN)
		result->kind = VALUE_BOOLEAN;
	else if (types != 0 && (types & ~JS_NUMBER) == 0)
		result->kind = VALUE_DECIMAL;
	all->depth--;

	/* Confluent's converter writes Connect's name as the title. */
	for (int i = 0; i < nodes.count; i++)
		connect_refine(result, jv_get_text(nodes.items[i]->json, "title"), nodes.items[i]->json);
	return result;
}

const ValueType *
js_value_type_of(const Schema *schema, const char *message_name)
{
	const JsSchema *loaded = (const JsSchema *) schema;
	Description all = {
		.budget = {BASE_STEPS + STEPS_PER_NODE * loaded->nnodes, "describing the schema"}};

	return describe(&all, loaded->root);
}
