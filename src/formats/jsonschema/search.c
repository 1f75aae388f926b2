/*
 * search.c
 *	  Looking for a witness: a message that one JSON Schema accepts and another refuses.
 *
 * It walks both schemas together, skips what is provably safe, makes up values
 * around the limits at each other place, wraps each in the smallest message that
 * reaches the place, and asks the validator.  So whatever it reports is true, though
 * it can miss a witness.  Below, "olds" are the writer's subschemas and "news" the
 * reader's.
 */
#include "formats/jsonschema/search.h"

#include <string.h>

#define MAX_EXTRA_PROPERTIES 300

/* With more of the reader's subschemas at one place, they are not each paired with the writer's. */
#define MAX_COMBINED_HINTS 16

/* A place in a message, and the smallest message that reaches it.  NULL is the root. */
typedef struct Spot
{
	const struct Spot *parent;
	const Jv *container;
	JsPath path;
	size_t name_length;
	int depth;

	/* The container's schema cares what stands here, whatever the member's own schema says. */
	bool is_watched;
} Spot;

static void explore(JsSearch *search, JsNodes olds, JsNodes news, const Spot *spot);

static Jv *
with_member(JsSearch *search, const Spot *spot, const Jv *value)
{
	const Jv *container = spot->container;
	Jv *copy = container->kind == JV_ARRAY ? jv_array() : jv_object();

	budget_spend(&search->validator.budget, 4 + container->count);
	for (int i = 0; container->kind == JV_ARRAY && i < container->count; i++)
		jv_append(copy, i == spot->path.position - 1 ? value : container->items[i]);
	if (container->kind == JV_ARRAY)
		return copy;

	jv_add(copy, spot->path.name, spot->name_length, value);
	for (int i = 0; i < container->count; i++)
	{
		const JvMember *member = &container->members[i];

		if (jv_get_of_length(copy, member->key, member->key_length) == NULL)
			jv_add(copy, member->key, member->key_length, member->value);
	}
	return copy;
}

/* From lines[2].sku to lines[].sku. */
static const char *
without_indexes(const char *path)
{
	Bytes text = {0};

	while (*path != '\0')
	{
		size_t digits = *path == '[' ? strspn(path + 1, "0123456789") : 0;

		bytes_append_char(&text, *path++);
		if (digits > 0 && path[digits] == ']')
			path += digits;
	}
	return bytes_text(&text);
}

static void
try_value(JsSearch *search, JsNodes olds, JsNodes news, const Spot *spot, const Jv *value)
{
	Findings violations = {0};

	if (!js_fits_all(&search->validator, olds, value) ||
		((spot == NULL || !spot->is_watched) && js_fits_all(&search->validator, news, value)))
		return;

	for (; spot != NULL; spot = spot->parent)
		value = with_member(search, spot, value);
	if (js_fits(&search->validator, search->reader->root, value, NULL) ||
		!js_fits(&search->validator, search->writer->root, value, NULL))
		return;

	js_fits(&search->validator, search->reader->root, value, &violations);
	for (int i = 0; i < violations.count; i++)
	{
		violations.items[i].path = without_indexes(violations.items[i].path);
		search->on_witness(search, value, &violations.items[i]);
	}
}

static void
try_values(JsSearch *search, JsNodes olds, JsNodes news, const Spot *spot, const Jv *values)
{
	for (int i = 0; i < values->count; i++)
		try_value(search, olds, news, spot, values->items[i]);
}

/* Every subschema that bears on a value, those that are only tested included. */
JsNodes
js_bearing_on(JsSearch *search, JsNodes nodes)
{
	JsFlattening flat = {.budget = &search->validator.budget};

	js_flatten(&flat, nodes, true);
	for (int i = 0; i < flat.nodes.count; i++)
	{
		const JsLogic *logic = flat.nodes.items[i]->logic;

		if (logic != NULL)
			js_flatten(&flat, (JsNodes){(const JsNode *[]){logic->condition, logic->negated}, 2},
					   true);
	}
	return flat.nodes;
}

static bool
watches_members(JsNodes nodes)
{
	for (int i = 0; i < nodes.count; i++)
	{
		const JsNode *node = nodes.items[i];
		const JsObjectRules *object = node->object;

		if (js_has(node, FAMILY_CONDITIONAL) || js_has(node, FAMILY_NOT) ||
			js_has(node, FAMILY_ONE_OF) ||
			(node->array != NULL && (node->array->contains || node->array->unevaluated)) ||
			(object != NULL &&
			 (object->names || object->unevaluated || object->size.max.is_set ||
			  object->dependent_names.count + object->dependent_schemas.count > 0)))
			return true;
	}
	return false;
}

static Spot
spot_within(const Spot *parent, const Jv *container, JsNodes hints)
{
	return (Spot){
		.parent = parent,
		.container = container,
		.path.parent = parent != NULL ? &parent->path : NULL,
		.depth = parent != NULL ? parent->depth + 1 : 1,
		.is_watched = watches_members(hints),
	};
}

/* "names" is an object used as an ordered set. */
static void
add_name(Jv *names, const char *name, size_t length)
{
	if (jv_get_of_length(names, name, length) == NULL)
		jv_add(names, name, length, jv_null());
}

/* Names at and around the limits of a "propertyNames". */
static void
add_names_near(JsSearch *search, Jv *names, const JsNode *node)
{
	Jv *values = jv_array();

	js_add_scalar_examples(&search->examples, values, js_bearing_on(search, (JsNodes){&node, 1}));
	for (int i = 0; i < values->count; i++)
		if (values->items[i]->kind == JV_STRING &&
			strlen(values->items[i]->text) == values->items[i]->length)
			add_name(names, values->items[i]->text, values->items[i]->length);
}

static void
add_names(JsSearch *search, Jv *names, JsNodes nodes)
{
	for (int i = 0; i < nodes.count; i++)
	{
		const JsObjectRules *rules = nodes.items[i]->object;

		if (rules == NULL)
			continue;
		budget_spend(&search->validator.budget, (int64_t) rules->properties.count +
													rules->dependent_names.count +
													rules->dependent_schemas.count);
		for (int j = 0; j < rules->properties.count; j++)
			add_name(names, rules->properties.items[j].name, rules->properties.items[j].length);
		for (int j = 0; j < rules->dependent_names.count; j++)
			add_name(names, rules->dependent_names.items[j].name,
					 rules->dependent_names.items[j].length);
		for (int j = 0; j < rules->dependent_schemas.count; j++)
			add_name(names, rules->dependent_schemas.items[j].name,
					 rules->dependent_schemas.items[j].length);
		if (rules->names != NULL)
			add_names_near(search, names, rules->names);
		for (int j = 0; j < rules->patterns.count; j++)
		{
			const Jv *name =
				js_pattern_example(rules->patterns.items[j].pattern, (JsPatternChoice){0});

			budget_spend(&search->validator.budget, (int64_t) rules->patterns.items[j].length);
			add_name(names, name->text, name->length);
		}
	}
}

static void
explore_object(JsSearch *search, JsNodes variant, JsNodes hints, const Jv *object,
			   const Spot *parent)
{
	JsValidator *validator = &search->validator;
	Spot spot = spot_within(parent, object, hints);
	Jv *names = jv_object();

	/* Under LENIENT, a property that the old schema never declared is taken never to occur. */
	add_names(search, names, variant);
	if (search->tries_undeclared)
	{
		add_names(search, names, hints);
		add_name(names, "other", strlen("other"));
	}

	spot.path.step = STEP_PROPERTY;
	for (int i = 0; i < names->count; i++)
	{
		const char *name = names->members[i].key;
		size_t length = names->members[i].key_length;

		spot.path.name = name;
		spot.name_length = length;
		spot.container = js_with_dependencies(&search->examples, variant, object, name, length);
		explore(search,
				js_property_schemas(variant, name, length, &validator->matcher, &validator->budget),
				js_property_schemas(hints, name, length, &validator->matcher, &validator->budget),
				&spot);
	}
}

static void
explore_array(JsSearch *search, JsNodes variant, JsNodes hints, const Spot *parent)
{
	Budget *budget = &search->validator.budget;
	int declared = 0;

	for (int i = 0; i < variant.count + hints.count; i++)
	{
		const JsNode *node = i < variant.count ? variant.items[i] : hints.items[i - variant.count];

		if (node->array != NULL && node->array->tuple.count > declared)
			declared = node->array->tuple.count;
	}
	for (int i = 0; i <= declared; i++)
	{
		Spot spot = spot_within(parent, js_array_example(&search->examples, variant, i + 1), hints);

		spot.path.step = STEP_ANY_ITEM;
		spot.path.position = i + 1;
		explore(search, js_item_schemas(variant, i, budget), js_item_schemas(hints, i, budget),
				&spot);
	}
}

/* Arrays and objects just past the sizes that the new schema allows. */
static void
add_oversized(JsSearch *search, Jv *values, JsNodes variant, JsNodes hints)
{
	for (int i = 0; i < hints.count; i++)
	{
		const JsArrayRules *array = hints.items[i]->array;
		const JsObjectRules *object = hints.items[i]->object;

		if (array != NULL && array->unique)
			jv_append(values, js_array_example(&search->examples, variant, 2));
		if (array != NULL && array->size.max.is_set)
			jv_append(values,
					  js_array_example(&search->examples, variant, array->size.max.value + 1));
		if (object == NULL || !object->size.max.is_set ||
			object->size.max.value > MAX_EXTRA_PROPERTIES)
			continue;

		Jv *large = js_object_example(&search->examples, variant);

		js_grow_object(&search->examples, variant, large, object->size.max.value + 1);
		jv_append(values, large);
	}
}

static bool
all_allow(JsNodes nodes, int type)
{
	for (int i = 0; i < nodes.count; i++)
	{
		if ((nodes.items[i]->types & type) == 0)
			return false;
	}
	return true;
}

/* Arrays of one value over and over, which have too few or too many of what the reader counts. */
static void
add_uniform_arrays(JsSearch *search, Jv *values, JsNodes variant, JsNodes hints)
{
	for (int i = 0; i < hints.count; i++)
	{
		const JsArrayRules *rules = hints.items[i]->array;

		if (rules == NULL || rules->contains == NULL)
			continue;

		int shortest = js_array_example(&search->examples, variant, 1)->count;
		int longest =
			js_array_example(&search->examples, variant, rules->matches.max.value + 1)->count;
		JsNodes item = js_item_schemas(variant, shortest, &search->validator.budget);
		Jv *items = jv_array();

		js_nodes_add(&item, rules->contains);
		js_add_scalar_examples(&search->examples, items, js_bearing_on(search, item));
		jv_append(items, js_example(&search->examples, item));
		for (int j = 0; j < 2 * items->count; j++)
		{
			Jv *array = jv_array();

			while (array->count < (j % 2 == 0 ? shortest : longest))
				jv_append(array, items->items[j / 2]);
			budget_spend(&search->validator.budget, 4 + array->count);
			jv_append(values, array);
		}
	}
}

static bool
holds(const Jv *array, const Jv *value)
{
	for (int i = 0; i < array->count; i++)
		if (jv_equal(array->items[i], value))
			return true;
	return false;
}

/*
 * The writer's smallest object, and then those that also fit one of the reader's
 * subschemas.  These meet its conditions, and fall in two branches of its oneOf.
 */
static Jv *
objects_for(JsSearch *search, JsNodes olds, JsNodes variant, JsNodes hints)
{
	Jv *objects = jv_array();

	jv_append(objects, js_object_example(&search->examples, variant));
	if (hints.count > MAX_COMBINED_HINTS || !watches_members(hints) ||
		!all_allow(variant, JS_OBJECT))
		return objects;

	for (int i = 0; i < hints.count; i++)
	{
		JsFlattening both = {.budget = &search->validator.budget};

		if (hints.items[i]->object == NULL)
			continue;
		js_flatten(&both, variant, false);
		js_flatten(&both, (JsNodes){&hints.items[i], 1}, false);

		const Jv *object = js_object_example(&search->examples, both.nodes);

		if (!holds(objects, object) && js_fits_all(&search->validator, olds, object))
			jv_append(objects, object);
	}
	return objects;
}

static bool
is_provably_safe(JsSearch *search, JsNodes olds, JsNodes news)
{
	for (int i = 0; i < news.count; i++)
		if (!js_proves_inclusion(&search->prover, olds.count > 0 ? olds.items[0] : NULL,
								 news.items[i]))
			return false;
	return true;
}

static bool
is_first_visit(JsSearch *search, JsNodes olds, JsNodes news)
{
	Bytes key = {0};

	bytes_append(&key, &olds.count, sizeof(olds.count));
	bytes_append(&key, olds.items, olds.count * sizeof(JsNode *));
	bytes_append(&key, news.items, news.count * sizeof(JsNode *));
	if (map_get(&search->visited, key.data, key.length) != NULL)
		return false;
	map_put(&search->visited, key.data, key.length, search);
	return true;
}

static void
explore_variant(JsSearch *search, JsNodes olds, JsNodes news, JsNodes variant, JsNodes hints,
				const Spot *spot, bool descends)
{
	const Jv *objects = objects_for(search, olds, variant, hints);
	Jv *values = jv_array();

	jv_append(values, js_array_example(&search->examples, variant, 0));
	add_oversized(search, values, variant, hints);
	add_uniform_arrays(search, values, variant, hints);
	try_values(search, olds, news, spot, objects);
	try_values(search, olds, news, spot, values);

	for (int i = 0; descends && i < objects->count && all_allow(variant, JS_OBJECT); i++)
		explore_object(search, variant, hints, objects->items[i], spot);
	if (descends && all_allow(variant, JS_ARRAY))
		explore_array(search, variant, hints, spot);
}

/*
 * All of "olds" apply at the spot; any of "news" may.  What lies below a pair of them
 * is searched once.  A watched spot has its own values tried in each container.
 */
static void
explore(JsSearch *search, JsNodes olds, JsNodes news, const Spot *spot)
{
	bool is_watched = spot != NULL && spot->is_watched;

	budget_spend(&search->validator.budget, 1);
	if (search->is_done || (spot != NULL && spot->depth > MAX_SEARCH_DEPTH) ||
		(!is_watched && is_provably_safe(search, olds, news)))
		return;

	bool is_first = is_first_visit(search, olds, news);

	if (!is_first && !is_watched)
		return;

	JsNodes hints = js_bearing_on(search, news);
	JsNodes both = js_bearing_on(search, olds);
	int nvariants;
	JsNodes *variants = js_variants(olds, &nvariants, &search->validator.budget);
	Jv *scalars = jv_array();

	for (int i = 0; i < hints.count; i++)
		js_nodes_add(&both, hints.items[i]);
	js_add_scalar_examples(&search->examples, scalars, both);
	try_values(search, olds, news, spot, scalars);

	/* The variant without any alternative goes last: its containers are the least likely to fit. */
	for (int i = 1; i <= nvariants; i++)
		explore_variant(search, olds, news, variants[i % nvariants], hints, spot,
						is_first && hints.count > 0);
	if (search->on_place != NULL)
		search->on_place(search, olds, hints, spot != NULL ? &spot->path : NULL);
}

void
js_search_prepare(JsSearch *search, Budget budget)
{
	search->validator = (JsValidator){.budget = budget, .wildcard = &js_wildcard};

	/* The search and the prover need their share of the stack. */
	search->validator.depth = JS_MAX_VALIDATION_DEPTH - MAX_NESTING;
	search->examples.validator = &search->validator;
	search->prover =
		(JsProver){.validator = &search->validator, .steps_left = budget.steps_left / 8};
}

void
js_search(JsSearch *search)
{
	const JsNode *old = search->writer->root;
	const JsNode *new = search->reader->root;

	explore(search, (JsNodes){&old, 1}, (JsNodes){&new, 1}, NULL);
}

static void
keep_witness(JsSearch *search, const Jv *message, const Finding *violation)
{
	Counterexamples *found = search->arg;
	Counterexample example = {.path = violation->path, .effect = EFFECT_BREAKS, .value = message};

	if (found->lenient && strcmp(violation->rule, "not_allowed") == 0)
		return;
	if (!counterexample_is_wanted(found, &example) ||
		!js_really_fits(&search->validator, search->writer->root, message) ||
		js_really_fits(&search->validator, search->reader->root, message))
		return;
	jv_write(&example.payload, message);
	example.detail =
		string_printf("The reader refuses it%s%s%s. %s", example.path[0] != '\0' ? " at \"" : "",
					  example.path, example.path[0] != '\0' ? "\"" : "", violation->message);
	counterexample_add(found, example);
}

void
js_find_counterexamples(const Schema *reader, const Schema *writer, Counterexamples *found)
{
	JsSearch search = {.reader = (const JsSchema *) reader,
					   .writer = (const JsSchema *) writer,
					   .tries_undeclared = !found->lenient,
					   .on_witness = keep_witness,
					   .arg = found};

	js_search_prepare(&search, found->budget);
	found->may_miss =
		!js_proves_inclusion(&search.prover, search.writer->root, search.reader->root);
	if (found->may_miss)
		js_search(&search);
}
