/*
 * sample.c
 *	  A plausible value of a JSON Schema.
 *
 * Keywords can combine in ways that no generator foresees, so each part is made up
 * from the keywords that are plain, and then put to the validator.  A part that
 * fails gives way to the smallest value that fits there.
 */
#include <math.h>
#include <string.h>

#include "formats/base/digits.h"
#include "formats/jsonschema/number.h"
#include "formats/jsonschema/search.h"

#define SAMPLE_STEPS 10000000

/* Of the whole value, and of the ways to satisfy one place. */
#define MAX_ATTEMPTS 8

#define MAX_SAMPLED_ITEMS 300

typedef struct Generator
{
	Sampler *sampler;
	JsValidator validator;
	JsExamples examples;
} Generator;

static const Jv *sample_value(Generator *gen, JsNodes nodes, const char *name);

static const Jv *
sample_string(Generator *gen, JsNodes nodes, const char *name)
{
	const char *text = sample_text(gen->sampler, name);

	for (int i = 0; i < nodes.count; i++)
	{
		const JsStringRules *rules = nodes.items[i]->string;
		const char *formatted = rules != NULL ? js_format_example(rules->format) : NULL;

		if (formatted == NULL)
			continue;
		if (strcmp(rules->format, "uuid") == 0 || strcmp(rules->format, "date") == 0)
			return jv_string(sample_text(gen->sampler, rules->format));
		return jv_string(strcmp(rules->format, "date-time") == 0
							 ? sample_time(gen->sampler, ISO_TIMESTAMP)
							 : formatted);
	}
	return jv_string(text);
}

static void
narrow(double *end, const Jv *limit, double (*nearer)(double, double))
{
	if (limit != NULL)
		*end = nearer(*end, js_number_double(limit));
}

static const Jv *
sample_number(Generator *gen, JsNodes nodes, const char *name, bool is_whole)
{
	double number = is_whole ? (double) sample_integer(gen->sampler, name, true)
							 : sample_real(gen->sampler, name);
	double lowest = -INFINITY;
	double highest = INFINITY;
	const Jv *step = NULL;

	for (int i = 0; i < nodes.count; i++)
	{
		const JsNumberRules *rules = nodes.items[i]->number;

		if (rules == NULL)
			continue;
		narrow(&lowest, rules->min.inclusive, fmax);
		narrow(&lowest, rules->min.exclusive, fmax);
		narrow(&highest, rules->max.inclusive, fmin);
		narrow(&highest, rules->max.exclusive, fmin);
		step = rules->multiple_of != NULL ? rules->multiple_of : step;
	}

	double quarters = (double) (1 + sample_below(gen->sampler, 3));

	if (number <= lowest || number >= highest)
		number = isinf(highest)	 ? lowest + number
				 : isinf(lowest) ? highest - number
								 : lowest + (highest - lowest) * quarters / 4;

	double times = round(number / (step != NULL ? js_number_double(step) : 1));

	if (!(fabs(times) < 1e15))
		return NULL;
	if (step != NULL)
		return js_multiple(step, (int64_t) times);
	return is_whole ? jv_integer((int64_t) times) : float_to_json(number, false);
}

static void
sample_property(Generator *gen, JsNodes nodes, Jv *object, const char *name, size_t length,
				bool is_required)
{
	JsValidator *validator = &gen->validator;

	if (jv_get_of_length(object, name, length) != NULL ||
		(!is_required && !sample_presence(gen->sampler)))
		return;

	const Jv *value = sample_value(
		gen, js_property_schemas(nodes, name, length, &validator->matcher, &validator->budget),
		name);

	if (is_required || value != &js_wildcard)
		jv_add(object, name, length, value);
}

static const Jv *
sample_object(Generator *gen, JsNodes nodes)
{
	Jv *object = jv_object();

	gen->sampler->depth++;
	for (int i = 0; i < nodes.count; i++)
	{
		const JsObjectRules *rules = nodes.items[i]->object;

		if (rules == NULL)
			continue;
		budget_spend(&gen->validator.budget,
					 (int64_t) rules->required.count + rules->properties.count);
		for (int j = 0; j < rules->required.count; j++)
			sample_property(gen, nodes, object, rules->required.items[j].name,
							rules->required.items[j].length, true);
		for (int j = 0; j < rules->properties.count; j++)
			sample_property(gen, nodes, object, rules->properties.items[j].name,
							rules->properties.items[j].length, false);

		/* An object that names no property is a map. */
		if (rules->properties.count == 0 && rules->additional != NULL)
			sample_property(gen, nodes, object, "key1", strlen("key1"), false);
	}
	gen->sampler->depth--;
	return object;
}

static const Jv *
sample_array(Generator *gen, JsNodes nodes, const char *name)
{
	Jv *array = jv_array();
	int64_t count = sample_count(gen->sampler);

	for (int i = 0; i < nodes.count; i++)
	{
		const JsArrayRules *rules = nodes.items[i]->array;

		if (rules != NULL && rules->tuple.count > 0)
			count = rules->tuple.count;
		if (rules != NULL && rules->size.min.value > count)
			count = rules->size.min.value;
		if (rules != NULL && rules->size.max.is_set && rules->size.max.value < count)
			count = rules->size.max.value;
	}
	for (int i = 0; i < count && i < MAX_SAMPLED_ITEMS; i++)
		jv_append(array,
				  sample_value(gen, js_item_schemas(nodes, i, &gen->validator.budget), name));
	return array;
}

/* A type that the nodes allow: one that they have keywords for if possible, and null last. */
static int
choose_type(JsNodes nodes)
{
	static const int order[] = {JS_STRING,	JS_FRACTION, JS_INTEGER,
								JS_BOOLEAN, JS_OBJECT,	 JS_ARRAY};
	int allowed = JS_ANY_TYPE;
	int described = 0;

	for (int i = 0; i < nodes.count; i++)
	{
		const JsNode *node = nodes.items[i];

		allowed &= node->types;
		described |= (node->object != NULL ? JS_OBJECT : 0) | (node->array != NULL ? JS_ARRAY : 0) |
					 (node->string != NULL ? JS_STRING : 0) |
					 (node->number != NULL ? JS_NUMBER : 0);
	}
	if ((allowed & described) != 0)
		allowed &= described;
	for (size_t i = 0; i < sizeof(order) / sizeof(*order); i++)
		if ((allowed & order[i]) != 0)
			return order[i];
	return JS_NULL;
}

/* One of the values that the nodes list, as their choices or as the author's examples. */
static const Jv *
listed_value(Generator *gen, JsNodes nodes)
{
	const Jv *list = js_annotation(nodes, "examples");

	for (int i = 0; i < nodes.count; i++)
	{
		const JsNode *node = nodes.items[i];

		if (node->constant != NULL || node->choices != NULL)
			list = (node->constant != NULL ? node->constant : node->choices)->list;
	}
	if (list == NULL || list->kind != JV_ARRAY || list->count == 0)
		return NULL;
	return list->items[sample_below(gen->sampler, list->count)];
}

/* NULL if none comes to mind. */
static const Jv *
guess(Generator *gen, JsNodes nodes, const char *name)
{
	const Jv *listed = listed_value(gen, nodes);
	int type = choose_type(nodes);

	if (listed != NULL)
		return listed;
	switch (type)
	{
		case JS_STRING:
			return sample_string(gen, nodes, name);
		case JS_INTEGER:
		case JS_FRACTION:
			return sample_number(gen, nodes, name, type == JS_INTEGER);
		case JS_BOOLEAN:
			return jv_boolean(sample_below(gen->sampler, 2));
		case JS_OBJECT:
			return sample_object(gen, nodes);
		case JS_ARRAY:
			return sample_array(gen, nodes, name);
		default:
			return jv_null();
	}
}

static const Jv *
sample_value(Generator *gen, JsNodes nodes, const char *name)
{
	if (!sampler_has_room(gen->sampler))
		return js_example(&gen->examples, nodes);

	int count;
	JsNodes *variants = js_variants(nodes, &count, &gen->validator.budget);
	const Jv *null = NULL;

	/* The first variant takes none of the alternatives, and is for when there are none. */
	for (int attempt = 0;
		 attempt < (count > 1 ? MAX_ATTEMPTS : 2) && sampler_has_room(gen->sampler); attempt++)
	{
		const Jv *value = guess(gen,
								variants[count > 1 && attempt < MAX_ATTEMPTS - 1
											 ? 1 + sample_below(gen->sampler, count - 1)
											 : 0],
								name);

		if (value == NULL || !js_fits_all(&gen->validator, nodes, value))
			continue;
		if (value->kind != JV_NULL)
			return value;
		null = value;
	}
	return null != NULL ? null : js_example(&gen->examples, nodes);
}

const Jv *
js_sample(const Schema *schema, Sampler *sampler)
{
	const JsNode *root = ((const JsSchema *) schema)->root;
	Generator gen = {.validator = {.budget = {SAMPLE_STEPS, "making up a value"},
								   .depth = JS_MAX_VALIDATION_DEPTH - MAX_NESTING,
								   .wildcard = &js_wildcard},
					 .examples.validator = &gen.validator};

	for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++)
	{
		Sampler own = sampler_seeded(sample_below(sampler, INT64_MAX));

		/* The last attempt is for the smallest value. */
		own.values_left = attempt < MAX_ATTEMPTS - 1 ? 2 * own.values_left : 0;
		gen.sampler = &own;

		const Jv *value = sample_value(&gen, (JsNodes){&root, 1}, NULL);

		if (js_really_fits(&gen.validator, root, value))
			return value;
	}
	return NULL;
}
