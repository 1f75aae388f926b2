/*
 * message.c
 *	  Validating, writing and reading messages, whose payload is the JSON text.
 */
#include "formats/jsonschema/flatten.h"
#include "formats/jsonschema/validate.h"

/* The budget grows with the payload, so that size alone never uses it up. */
#define BASE_STEPS 10000000
#define STEPS_PER_VALUE 200
#define STEPS_PER_BYTE 20

static int64_t
steps_for(const Jv *value, int depth)
{
	int64_t steps = STEPS_PER_VALUE;

	if (value->kind == JV_STRING || value->kind == JV_NUMBER)
		return steps + STEPS_PER_BYTE * (int64_t) value->length;
	if (value->kind != JV_ARRAY && value->kind != JV_OBJECT)
		return steps;
	if (depth >= MAX_NESTING)
		host_raise(FAULT_OVER_LIMIT, "the value is nested more than %d levels deep", MAX_NESTING);

	host_check();
	for (int i = 0; i < value->count; i++)
	{
		if (value->kind == JV_ARRAY)
			steps += steps_for(value->items[i], depth + 1);
		else
			steps += steps_for(value->members[i].value, depth + 1) +
					 STEPS_PER_BYTE * (int64_t) value->members[i].key_length;
	}
	return steps;
}

static JsValidator
validator_for(const Jv *value)
{
	return (JsValidator){.budget = {BASE_STEPS + steps_for(value, 0), "validating the value"}};
}

static const JsNode *
root_of(const Schema *schema)
{
	return ((const JsSchema *) schema)->root;
}

bool
js_validate(const Schema *schema, const MessageOptions *options, const Jv *value,
			Findings *violations)
{
	JsValidator validator = validator_for(value);

	validator.asserts_formats = message_options(options).asserts_formats;

	bool valid = js_fits(&validator, root_of(schema), value, violations);

	js_matcher_release(&validator.matcher);
	return valid;
}

static void
require_valid(const Schema *schema, const MessageOptions *options, const Jv *value,
			  const char *problem)
{
	Findings violations = {0};

	if (js_validate(schema, options, value, &violations))
		return;

	const Finding *first = &violations.items[0];

	host_raise(FAULT_INVALID_PAYLOAD, "%s%s%s: %s", problem, *first->path != '\0' ? " at " : "",
			   first->path, first->message);
}

void
js_encode(const Schema *schema, const MessageOptions *options, const Jv *value, Bytes *out)
{
	require_valid(schema, options, value, "the value does not fit the schema");
	jv_write(out, value);
}

/* The reader's subschemas that surely apply to a value: of a union, the first branch that fits. */
static JsNodes
applying_to(JsValidator *validator, JsNodes nodes, const Jv *value)
{
	JsFlattening flat = {.budget = &validator->budget};

	js_flatten(&flat, nodes, false);
	for (int i = 0; i < flat.nodes.count; i++)
	{
		const JsLogic *logic = flat.nodes.items[i]->logic;

		for (int which = 0; logic != NULL && which < 2; which++)
		{
			JsNodes branches = which == 0 ? logic->any_of : logic->one_of;
			int j = 0;

			while (j < branches.count && !js_fits(validator, branches.items[j], value, NULL))
				j++;
			if (j < branches.count)
				js_flatten(&flat, (JsNodes){&branches.items[j], 1}, false);
		}
	}
	return flat.nodes;
}

/* A default that its own schema refuses, such as null for a string, is only documentation. */
static void
add_missing_properties(JsValidator *validator, const JsEntries *properties, Jv *object)
{
	for (int i = 0; i < properties->count; i++)
	{
		const JsEntry *property = &properties->items[i];

		budget_spend(&validator->budget, 1);
		if (jv_get_of_length(object, property->name, property->length) != NULL)
			continue;

		JsFlattening flat = {.budget = &validator->budget};

		js_flatten(&flat, (JsNodes){(const JsNode *[]){property->node}, 1}, false);

		const Jv *value = js_annotation(flat.nodes, "default");

		if (value == NULL || !js_fits(validator, property->node, value, NULL))
			continue;

		budget_spend(&validator->budget, steps_for(value, 0) / STEPS_PER_BYTE);
		jv_add(object, property->name, property->length, value);
	}
}

static void
fill_defaults(JsValidator *validator, JsNodes nodes, Jv *value)
{
	if ((value->kind != JV_OBJECT && value->kind != JV_ARRAY) || nodes.count == 0)
		return;

	nodes = applying_to(validator, nodes, value);
	for (int i = 0; i < value->count; i++)
	{
		if (value->kind == JV_ARRAY)
			fill_defaults(validator, js_item_schemas(nodes, i, &validator->budget),
						  value->items[i]);
		else
			fill_defaults(validator,
						  js_property_schemas(nodes, value->members[i].key,
											  value->members[i].key_length, &validator->matcher,
											  &validator->budget),
						  value->members[i].value);
	}
	for (int i = 0; value->kind == JV_OBJECT && i < nodes.count; i++)
	{
		if (nodes.items[i]->object != NULL)
			add_missing_properties(validator, &nodes.items[i]->object->properties, value);
	}
}

Jv *
js_decode(const Schema *writer, const Schema *reader, const MessageOptions *options,
		  const char *data, size_t length)
{
	Jv *value =
		jv_parse(data, length, (JvSyntax){.fault = FAULT_INVALID_PAYLOAD, .non_finite = true});

	/* JSON can be read without the schema that it was written with. */
	(void) writer;
	if (reader == NULL)
		return value;

	JsValidator validator = validator_for(value);
	Jv *filled = jv_copy(value);

	fill_defaults(&validator, (JsNodes){(const JsNode *[]){root_of(reader)}, 1}, filled);
	js_matcher_release(&validator.matcher);

	/* Defaults can themselves break a rule, such as maxProperties, that the message keeps. */
	if (!js_validate(reader, NULL, filled, NULL) && js_validate(reader, NULL, value, NULL))
		return value;
	require_valid(reader, options, filled, "the message does not fit the reader's schema");
	return filled;
}
