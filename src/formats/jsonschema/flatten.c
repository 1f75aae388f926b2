/*
 * flatten.c
 *	  All the subschemas that speak of one place in the data.
 */
#include "formats/jsonschema/flatten.h"

/* Up to this many nodes, looking through them is quicker than a map. */
#define FEW_NODES 8

void
js_nodes_add(JsNodes *nodes, const JsNode *node)
{
	if (node != NULL)
		*ARRAY_PUSH(nodes->items, nodes->count) = node;
}

static void
add_once(JsFlattening *flat, const JsNode *node)
{
	if (node == NULL)
		return;

	budget_spend(flat->budget, 2);
	for (int i = 0; i < flat->nodes.count && i < FEW_NODES; i++)
	{
		if (flat->nodes.items[i] == node)
			return;
	}
	if (flat->nodes.count >= FEW_NODES)
	{
		if (map_get_pair(&flat->seen, node, NULL) != NULL)
			return;
		map_put_pair(&flat->seen, node, NULL, node);
	}
	js_nodes_add(&flat->nodes, node);
}

static void
add_each(JsFlattening *flat, JsNodes nodes)
{
	for (int i = 0; i < nodes.count; i++)
		add_once(flat, nodes.items[i]);
}

static void
add_alternatives(JsFlattening *flat, const JsNode *node)
{
	for (int i = 0; node->object != NULL && i < node->object->dependent_schemas.count; i++)
		add_once(flat, node->object->dependent_schemas.items[i].node);
	if (node->logic == NULL)
		return;
	add_each(flat, node->logic->any_of);
	add_each(flat, node->logic->one_of);
	if (node->logic->condition != NULL)
	{
		add_once(flat, node->logic->then);
		add_once(flat, node->logic->otherwise);
	}
}

/*
 * The list is its own work queue: each node that is added is visited in turn for
 * those that it brings in.  No node is added twice, so a cycle of references ends,
 * and a long chain of them takes no stack.
 */
void
js_flatten(JsFlattening *flat, JsNodes nodes, bool alternatives)
{
	int next = flat->nodes.count;

	add_each(flat, nodes);
	for (; next < flat->nodes.count; next++)
	{
		const JsNode *node = flat->nodes.items[next];

		if (node->ref != NULL)
			add_once(flat, node->ref->target);
		if (node->dynamic_ref != NULL)
			add_once(flat, node->dynamic_ref->target);
		if (node->logic != NULL)
			add_each(flat, node->logic->all_of);
		if (alternatives)
			add_alternatives(flat, node);
	}
}

const Jv *
js_annotation(JsNodes nodes, const char *keyword)
{
	const Jv *value = NULL;

	for (int i = 0; i < nodes.count && value == NULL; i++)
		value = jv_get(nodes.items[i]->json, keyword);
	return value;
}

JsNodes
js_property_schemas(JsNodes nodes, const char *name, size_t length, JsMatcher *matcher,
					Budget *budget)
{
	JsNodes schemas = {0};

	budget_spend(budget, nodes.count * (1 + (int64_t) length / 16));
	for (int i = 0; i < nodes.count; i++)
	{
		const JsObjectRules *rules = nodes.items[i]->object;
		int before = schemas.count;

		if (rules == NULL)
			continue;

		const JsEntry *declared = js_entry(&rules->properties, name, length);

		if (declared != NULL)
			js_nodes_add(&schemas, declared->node);
		for (int j = 0; j < rules->patterns.count; j++)
		{
			if (js_pattern_matches(rules->patterns.items[j].pattern, name, length, matcher, budget))
				js_nodes_add(&schemas, rules->patterns.items[j].node);
		}
		if (schemas.count == before)
			js_nodes_add(&schemas, rules->additional);
	}
	return schemas;
}

JsNodes
js_item_schemas(JsNodes nodes, int index, Budget *budget)
{
	JsNodes schemas = {0};

	budget_spend(budget, nodes.count);
	for (int i = 0; i < nodes.count; i++)
	{
		const JsArrayRules *rules = nodes.items[i]->array;

		if (rules != NULL)
			js_nodes_add(&schemas,
						 index < rules->tuple.count ? rules->tuple.items[index] : rules->rest);
	}
	return schemas;
}

static int
types_of_choices(const JsChoices *choices)
{
	int types = 0;

	if (choices == NULL)
		return JS_ANY_TYPE;
	for (int i = 0; i < choices->list->count; i++)
		types |= js_value_type(choices->list->items[i]);
	return types;
}

static int
types_at_depth(const JsNode *node, Map *known, Budget *budget, int depth)
{
	int *types = map_get_pair(known, node, NULL);

	budget_spend(budget, 1);
	if (types != NULL)
		return *types;

	/* Inside a cycle, and far down a chain, the node's own keywords have to do. */
	types = host_alloc(sizeof(int));
	*types = node->types & types_of_choices(node->choices) & types_of_choices(node->constant);
	map_put_pair(known, node, NULL, types);
	if (depth >= MAX_NESTING)
		return *types;

	if (node->ref != NULL && node->ref->target != NULL)
		*types &= types_at_depth(node->ref->target, known, budget, depth + 1);
	if (node->logic == NULL)
		return *types;
	for (int i = 0; i < node->logic->all_of.count; i++)
		*types &= types_at_depth(node->logic->all_of.items[i], known, budget, depth + 1);
	for (JsFamily family = FAMILY_ANY_OF; family <= FAMILY_ONE_OF; family++)
	{
		if (!js_has(node, family))
			continue;

		JsNodes branches = family == FAMILY_ANY_OF ? node->logic->any_of : node->logic->one_of;
		int any = 0;

		for (int i = 0; i < branches.count; i++)
			any |= types_at_depth(branches.items[i], known, budget, depth + 1);
		*types &= any;
	}
	return *types;
}

/*
 * The types that a value could have and still fit.  It errs on the side of too
 * many: "not" and conditions are passed over, and a cycle is cut short.
 */
int
js_possible_types(const JsNode *node, Map *known, Budget *budget)
{
	return types_at_depth(node, known, budget, 0);
}
