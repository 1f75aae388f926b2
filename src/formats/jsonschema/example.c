/*
 * example.c
 *	  Making up values that a schema may accept, or may only just refuse.
 */
#include "formats/jsonschema/example.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "formats/base/digits.h"
#include "formats/jsonschema/number.h"

#define MAX_STRING_LENGTH 70000
#define MAX_ARRAY_LENGTH 300
#define MAX_EXAMPLE_DEPTH 30

/* A pattern or a "multipleOf" is tried at the limits of so many of the nodes around it. */
#define MAX_CROSSED_NODES 8

/* Doubles count exactly up to here, with room for a fraction. */
#define MAX_PLAIN_NUMBER 1e12

const Jv js_wildcard = {.kind = JV_STRING, .text = "...", .length = 3};

bool
js_really_fits(JsValidator *validator, const JsNode *node, const Jv *value)
{
	const Jv *wildcard = validator->wildcard;

	validator->wildcard = NULL;

	bool fits = js_fits(validator, node, value, NULL);

	validator->wildcard = wildcard;
	return fits;
}

const char *
js_format_example(const char *format)
{
	static const char *const examples[][2] = {
		{"date", "2024-02-29"},
		{"date-time", "2024-02-29T13:45:10Z"},
		{"time", "13:45:10Z"},
		{"duration", "P1D"},
		{"email", "ada@example.com"},
		{"idn-email", "ada@example.com"},
		{"hostname", "example.com"},
		{"idn-hostname", "example.com"},
		{"ipv4", "192.0.2.1"},
		{"ipv6", "2001:db8::1"},
		{"json-pointer", "/a"},
		{"relative-json-pointer", "0"},
		{"uri", "https://example.com/"},
		{"iri", "https://example.com/"},
		{"uuid", "095d71cf-1255-4b9d-ae33-0ad575b3df5d"},
	};

	for (size_t i = 0; format != NULL && i < sizeof(examples) / sizeof(*examples); i++)
		if (strcmp(examples[i][0], format) == 0)
			return examples[i][1];
	return NULL;
}

static void
add_string_of_length(JsExamples *examples, Jv *values, int64_t length)
{
	if (length < 0 || length > MAX_STRING_LENGTH)
		return;
	budget_spend(&examples->validator->budget, length / 8);
	jv_append(values, jv_string(memset(host_alloc(length + 1), 'a', length)));
}

static void
add_pattern_example(JsExamples *examples, Jv *values, const JsPattern *pattern,
					JsPatternChoice choice)
{
	const Jv *text = js_pattern_example(pattern, choice);

	budget_spend(&examples->validator->budget, (int64_t) (pattern->length + text->length));
	jv_append(values, text);
}

static void
add_pattern_examples(JsExamples *examples, Jv *values, const JsPattern *pattern, JsNodes nodes)
{
	add_pattern_example(examples, values, pattern, (JsPatternChoice){0});

	int64_t shortest = (int64_t) values->items[values->count - 1]->length;

	for (int i = 0; i < nodes.count && i < MAX_CROSSED_NODES; i++)
	{
		JsRange length =
			nodes.items[i]->string != NULL ? nodes.items[i]->string->length : (JsRange){0};

		for (int last = 0; last < 2 && length.min.value > shortest; last++)
			add_pattern_example(examples, values, pattern,
								(JsPatternChoice){last, length.min.value - shortest});
		if (length.max.is_set && length.max.value < MAX_STRING_LENGTH)
			add_pattern_example(examples, values, pattern,
								(JsPatternChoice){false, length.max.value + 1 - shortest});
	}
	add_pattern_example(examples, values, pattern, (JsPatternChoice){true, 0});
	add_pattern_example(examples, values, pattern, (JsPatternChoice){false, 1});
	add_pattern_example(examples, values, pattern, (JsPatternChoice){true, 20});
}

static void
add_strings(JsExamples *examples, Jv *values, const JsStringRules *rules, JsNodes nodes)
{
	if (rules->pattern != NULL)
		add_pattern_examples(examples, values, rules->pattern, nodes);
	if (rules->length.min.is_set)
		add_string_of_length(examples, values, rules->length.min.value);

	/* For a reader's pattern, which a run of letters is likely to match. */
	if (rules->length.min.value > 1 && rules->length.min.value < MAX_ARRAY_LENGTH)
		jv_append(values, jv_string(string_printf("%*s", (int) rules->length.min.value, "Z")));
	if (rules->length.max.is_set && rules->length.max.value < MAX_STRING_LENGTH)
		add_string_of_length(examples, values, rules->length.max.value + 1);
}

const Jv *
js_multiple(const Jv *step, int64_t times)
{
	Digits digits = digits_of_number(step);
	int64_t product;

	if (!digits_to_int64((Digits){false, digits.text, digits.count, 0}, &product) ||
		__builtin_mul_overflow(product, times, &product) || product == INT64_MIN)
		return step;

	const char *text = string_printf("%" PRId64, product < 0 ? -product : product);

	return digits_to_number(
		digits_trimmed((Digits){product < 0, text, (int64_t) strlen(text), digits.exponent}), 0);
}

static void
add_numbers_near(Jv *values, const Jv *limit, JsNodes nodes)
{
	double number = js_number_double(limit);

	jv_append(values, limit);
	jv_append(values, jv_integer(js_number_truncate(limit) + 1));
	jv_append(values, jv_integer(js_number_truncate(limit) - 1));
	if (!(fabs(number) < MAX_PLAIN_NUMBER))
		return;
	jv_append(values, jv_integer(js_number_truncate(limit)));
	jv_append(values, float_to_json(number + 0.25, false));
	jv_append(values, float_to_json(number - 0.25, false));

	for (int i = 0; i < nodes.count && i < MAX_CROSSED_NODES; i++)
	{
		const Jv *step =
			nodes.items[i]->number != NULL ? nodes.items[i]->number->multiple_of : NULL;
		double times = step != NULL ? floor(number / js_number_double(step)) : NAN;

		for (int offset = -1; fabs(times) < MAX_PLAIN_NUMBER && offset <= 2; offset++)
			jv_append(values, js_multiple(step, (int64_t) times + offset));
	}
}

static void
add_numbers(Jv *values, const JsNumberRules *rules, JsNodes nodes)
{
	const Jv *limits[] = {rules->multiple_of, rules->min.inclusive, rules->min.exclusive,
						  rules->max.inclusive, rules->max.exclusive};
	const Jv *lowest = rules->min.exclusive != NULL ? rules->min.exclusive : rules->min.inclusive;
	const Jv *highest = rules->max.exclusive != NULL ? rules->max.exclusive : rules->max.inclusive;

	for (size_t i = 0; i < sizeof(limits) / sizeof(*limits); i++)
		if (limits[i] != NULL)
			add_numbers_near(values, limits[i], nodes);

	double middle = lowest != NULL && highest != NULL
						? (js_number_double(lowest) + js_number_double(highest)) / 2
						: NAN;

	if (isfinite(middle))
		jv_append(values, float_to_json(middle, false));
}

void
js_add_scalar_examples(JsExamples *examples, Jv *values, JsNodes nodes)
{
	static const Jv usual[] = {
		{.kind = JV_STRING, .text = "a", .length = 1},
		{.kind = JV_INTEGER, .integer = 1},
		{.kind = JV_BOOLEAN, .boolean = true},
		{.kind = JV_NULL},
		{.kind = JV_STRING, .text = "", .length = 0},
		{.kind = JV_INTEGER, .integer = 0},
		{.kind = JV_INTEGER, .integer = -1},
		{.kind = JV_NUMBER, .text = "0.5", .length = 3},
		{.kind = JV_BOOLEAN, .boolean = false},
		{.kind = JV_STRING, .text = "Z 9", .length = 3},
	};
	int before = values->count;

	/* These go first, so that a validator which enforces formats takes the message too. */
	for (int i = 0; i < nodes.count; i++)
	{
		const JsStringRules *rules = nodes.items[i]->string;

		if (rules != NULL && js_format_example(rules->format) != NULL)
			jv_append(values, jv_string(js_format_example(rules->format)));
	}
	for (size_t i = 0; i < sizeof(usual) / sizeof(*usual); i++)
		jv_append(values, &usual[i]);
	for (int i = 0; i < nodes.count; i++)
	{
		const JsNode *node = nodes.items[i];
		const JsChoices *choices = node->constant != NULL ? node->constant : node->choices;

		for (int j = 0; choices != NULL && j < choices->list->count; j++)
			jv_append(values, choices->list->items[j]);
		if (node->string != NULL)
			add_strings(examples, values, node->string, nodes);
		if (node->number != NULL)
			add_numbers(values, node->number, nodes);
	}
	budget_spend(&examples->validator->budget,
				 4 * (int64_t) (values->count - before) + nodes.count);
}

static void add_property(JsExamples *examples, JsNodes nodes, Jv *object, const char *name,
						 size_t length);

/* Add the properties that the presence of "name" makes required. */
static void
add_dependencies(JsExamples *examples, JsNodes nodes, Jv *object, const char *name, size_t length)
{
	for (int i = 0; i < nodes.count; i++)
	{
		const JsObjectRules *rules = nodes.items[i]->object;
		const JsEntry *names =
			rules != NULL ? js_entry(&rules->dependent_names, name, length) : NULL;
		const JsEntry *schema =
			rules != NULL ? js_entry(&rules->dependent_schemas, name, length) : NULL;
		const JsObjectRules *more = schema != NULL ? schema->node->object : NULL;

		for (int j = 0; names != NULL && j < names->names->count; j++)
			if (names->names->items[j]->kind == JV_STRING)
				add_property(examples, nodes, object, names->names->items[j]->text,
							 names->names->items[j]->length);
		for (int j = 0; more != NULL && j < more->required.count; j++)
			add_property(examples, nodes, object, more->required.items[j].name,
						 more->required.items[j].length);
	}
}

static JsNodes
property_schemas(JsExamples *examples, JsNodes nodes, const char *name, size_t length)
{
	return js_property_schemas(nodes, name, length, &examples->validator->matcher,
							   &examples->validator->budget);
}

static void
add_property(JsExamples *examples, JsNodes nodes, Jv *object, const char *name, size_t length)
{
	budget_spend(&examples->validator->budget, 1);
	if (jv_get_of_length(object, name, length) != NULL)
		return;
	jv_add(object, name, length,
		   js_example(examples, property_schemas(examples, nodes, name, length)));
	if (examples->depth++ < MAX_EXAMPLE_DEPTH)
		add_dependencies(examples, nodes, object, name, length);
	examples->depth--;
}

const Jv *
js_with_dependencies(JsExamples *examples, JsNodes nodes, const Jv *object, const char *name,
					 size_t length)
{
	Jv *needed = jv_object();

	add_dependencies(examples, nodes, needed, name, length);
	if (needed->count == 0)
		return object;

	budget_spend(&examples->validator->budget, 4 * (int64_t) object->count);
	for (int i = 0; i < object->count; i++)
		jv_set(needed, object->members[i].key, object->members[i].value);
	return needed;
}

static void
add_if_possible(JsExamples *examples, JsNodes nodes, Jv *object, const char *name, size_t length)
{
	if (js_example(examples, property_schemas(examples, nodes, name, length)) != &js_wildcard)
		add_property(examples, nodes, object, name, length);
}

void
js_grow_object(JsExamples *examples, JsNodes nodes, Jv *object, int64_t count)
{
	const JsPattern *pattern = NULL;

	for (int i = 0; i < nodes.count; i++)
	{
		const JsObjectRules *rules = nodes.items[i]->object;

		for (int j = 0; rules != NULL && j < rules->properties.count && object->count < count; j++)
			add_if_possible(examples, nodes, object, rules->properties.items[j].name,
							rules->properties.items[j].length);
		if (rules != NULL && rules->patterns.count > 0)
			pattern = rules->patterns.items[0].pattern;
		if (rules != NULL && rules->names != NULL && rules->names->string != NULL &&
			rules->names->string->pattern != NULL)
			pattern = rules->names->string->pattern;
	}
	for (int n = 0; object->count < count && n <= count && n < MAX_ARRAY_LENGTH; n++)
	{
		const char *name = pattern != NULL
							   ? js_pattern_example(pattern, (JsPatternChoice){false, n})->text
							   : string_printf("p%d", n + 1);

		budget_spend(&examples->validator->budget,
					 8 + (pattern != NULL ? (int64_t) pattern->length + n : 0));
		add_if_possible(examples, nodes, object, name, strlen(name));
	}
}

Jv *
js_object_example(JsExamples *examples, JsNodes nodes)
{
	Jv *object = jv_object();
	int64_t fewest = 0;

	for (int i = 0; i < nodes.count; i++)
	{
		const JsObjectRules *rules = nodes.items[i]->object;

		for (int j = 0; rules != NULL && j < rules->required.count; j++)
			add_property(examples, nodes, object, rules->required.items[j].name,
						 rules->required.items[j].length);
		if (rules != NULL && rules->size.min.value > fewest)
			fewest = rules->size.min.value;
	}
	js_grow_object(examples, nodes, object, fewest);
	return object;
}

/* A value that fits the nodes and is not in the set yet, or else one that is. */
static const Jv *
distinct_example(JsExamples *examples, JsNodes nodes, JsValueSet *taken, int position)
{
	Budget *budget = &examples->validator->budget;
	const Jv *usual = js_example(examples, nodes);
	JsFlattening flat = {.budget = budget};
	Jv *values = jv_array();

	if (js_set_add(taken, usual, budget))
		return usual;

	js_flatten(&flat, nodes, true);
	js_add_scalar_examples(examples, values, flat.nodes);
	jv_append(values, jv_integer((js_is_number(usual) ? js_number_truncate(usual) : 0) + position));
	jv_append(values, jv_string(string_printf("%s%c", usual->kind == JV_STRING ? usual->text : "",
											  'a' + position % 26)));
	if (usual->kind == JV_OBJECT)
	{
		Jv *larger = js_object_example(examples, flat.nodes);

		js_grow_object(examples, flat.nodes, larger, usual->count + position);
		jv_append(values, larger);
	}
	if (usual->kind == JV_ARRAY && examples->depth++ < MAX_EXAMPLE_DEPTH)
		jv_append(values, js_array_example(examples, flat.nodes, usual->count + position));
	examples->depth -= usual->kind == JV_ARRAY;

	for (int i = 0; i < values->count; i++)
		if (js_fits_all(examples->validator, nodes, values->items[i]) &&
			js_set_add(taken, values->items[i], budget))
			return values->items[i];
	return usual;
}

Jv *
js_array_example(JsExamples *examples, JsNodes nodes, int64_t at_least)
{
	Jv *array = jv_array();
	const JsNode *contained = NULL;
	int64_t matches = 0;
	bool is_unique = false;
	JsValueSet taken = {0};

	for (int i = 0; i < nodes.count; i++)
	{
		const JsArrayRules *rules = nodes.items[i]->array;

		if (rules == NULL)
			continue;
		is_unique |= rules->unique;
		if (rules->size.min.value > at_least)
			at_least = rules->size.min.value;
		if (rules->contains != NULL)
		{
			contained = rules->contains;
			matches = rules->matches.min.value;
		}
	}
	for (int i = 0; (i < at_least || i < matches) && i < MAX_ARRAY_LENGTH; i++)
	{
		JsNodes item = js_item_schemas(nodes, i, &examples->validator->budget);

		js_nodes_add(&item, i < matches ? contained : NULL);
		jv_append(array, is_unique ? distinct_example(examples, item, &taken, i)
								   : js_example(examples, item));
	}
	return array;
}

JsNodes *
js_variants(JsNodes nodes, int *count, Budget *budget)
{
	JsFlattening certain = {.budget = budget};
	JsFlattening possible = {.budget = budget};

	js_flatten(&certain, nodes, false);
	js_flatten(&possible, certain.nodes, true);

	JsNodes *variants = host_alloc((possible.nodes.count + 1) * sizeof(JsNodes));

	variants[0] = certain.nodes;
	*count = 1;
	for (int i = certain.nodes.count; i < possible.nodes.count; i++)
	{
		JsFlattening variant = {.budget = budget};

		js_flatten(&variant, certain.nodes, false);
		js_flatten(&variant, (JsNodes){&possible.nodes.items[i], 1}, false);
		variants[(*count)++] = variant.nodes;
	}
	return variants;
}

static const Jv *
example_of_variant(JsExamples *examples, JsNodes nodes, JsNodes variant)
{
	Jv *values = jv_array();
	const Jv *value;

	js_add_scalar_examples(examples, values, variant);
	for (int i = 0; i < values->count; i++)
	{
		if (js_fits_all(examples->validator, nodes, values->items[i]))
			return values->items[i];
	}
	value = js_object_example(examples, variant);
	if (js_fits_all(examples->validator, nodes, value))
		return value;
	value = js_array_example(examples, variant, 0);
	return js_fits_all(examples->validator, nodes, value) ? value : NULL;
}

const Jv *
js_example(JsExamples *examples, JsNodes nodes)
{
	const Jv *wildcard = examples->validator->wildcard;
	size_t key_length = nodes.count * sizeof(JsNode *);
	const Jv *value = map_get(&examples->known, nodes.items, key_length);

	if (value != NULL || examples->depth >= MAX_EXAMPLE_DEPTH)
		return value != NULL ? value : wildcard;

	int count;
	JsNodes *variants = js_variants(nodes, &count, &examples->validator->budget);

	/* The wildcard ends a recursive schema. */
	map_put(&examples->known, nodes.items, key_length, wildcard);
	examples->depth++;
	for (int i = 0; i < count && value == NULL; i++)
		value = example_of_variant(examples, nodes, variants[i]);
	examples->depth--;

	if (value != NULL)
		map_put(&examples->known, nodes.items, key_length, value);
	return value != NULL ? value : wildcard;
}
