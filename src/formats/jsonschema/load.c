/*
 * load.c
 *	  From JSON to the graph of nodes.
 *
 * References are followed from a queue, so that loading recurses only as deep as
 * the text nests.  As in Confluent, there is no metaschema: a schema is refused
 * only where a keyword that is in use cannot be understood.
 */
#include <string.h>

#include "formats/base/text_place.h"
#include "formats/jsonschema/resource.h"

/* A step is about a byte of compiled patterns or of resolved URIs. */
#define LOAD_STEPS ((int64_t) 128 * 1024 * 1024)

/* A reference that is not yet followed. */
typedef struct PendingReference
{
	JsReference *reference;
	JsResource *from;
	bool is_dynamic;
} PendingReference;

typedef struct Loader
{
	JsCatalog catalog;
	Budget budget;
	bool strict;
	Map nodes;	  /* keyed by the pair (json, NULL) */
	Map patterns; /* by text */
	JsSchema *schema;
	PendingReference *pending;
	int npending;
	JsResource **entered;
	int nentered;
} Loader;

/* The schema object being loaded. */
typedef struct Site
{
	Loader *loader;
	JsResource *resource;
	const JsPath *path;
	const Jv **values; /* by JsKeywordId */
} Site;

static const JsNode *load_node(Loader *loader, JsResource *resource, const Jv *json,
							   const JsPath *path);

static void __attribute__((noreturn))
refuse(const JsResource *resource, const JsPath *path, const char *problem)
{
	const char *document = resource->document;

	if (document == NULL)
		fault_site_in(js_path_pointer(path));
	host_raise(FAULT_INVALID_SCHEMA, "%s, at %s%s%s", problem, js_path_pointer(path),
			   document != NULL ? " in the reference " : "",
			   document != NULL ? js_quote(document, strlen(document)) : "");
}

static JsPath
path_to(const Site *site, JsKeywordId keyword)
{
	return (JsPath){.parent = site->path, .keyword = js_keywords[keyword].name};
}

static const JsNode *
load_child(const Site *site, JsKeywordId keyword)
{
	JsPath path = path_to(site, keyword);

	if (site->values[keyword] == NULL)
		return NULL;
	return load_node(site->loader, site->resource, site->values[keyword], &path);
}

static JsNodes
load_list(const Site *site, JsKeywordId keyword)
{
	const Jv *list = site->values[keyword];
	JsPath path = path_to(site, keyword);
	JsNodes nodes = {0};

	for (int i = 0; list != NULL && i < list->count; i++)
	{
		path.position = i + 1;

		const JsNode *node = load_node(site->loader, site->resource, list->items[i], &path);

		*ARRAY_PUSH(nodes.items, nodes.count) = node;
	}
	return nodes;
}

/* "capacity" is fixed by the first call, so that entries never move. */
static JsEntry *
add_entry(JsEntries *entries, int capacity, const char *name, size_t length)
{
	if (entries->items == NULL)
		entries->items = host_alloc(capacity * sizeof(JsEntry));

	JsEntry *entry = &entries->items[entries->count++];

	entry->name = name;
	entry->length = length;
	map_put(&entries->by_name, name, length, entry);
	return entry;
}

static void
check_names(const Site *site, const Jv *names, const JsPath *path)
{
	if (names->kind != JV_ARRAY)
		refuse(site->resource, path,
			   string_printf("expected an array of property names, not %s", jv_kind_name(names)));
	for (int i = 0; i < names->count; i++)
	{
		if (names->items[i]->kind != JV_STRING)
			refuse(site->resource, path,
				   string_printf("a property name must be a string, not %s",
								 jv_kind_name(names->items[i])));
	}
}

/* A member goes into "schemas" or into "names", whichever is given and suits it. */
static void
load_entries(const Site *site, JsKeywordId keyword, JsEntries *schemas, JsEntries *names)
{
	const Jv *object = site->values[keyword];
	JsPath path = path_to(site, keyword);

	for (int i = 0; object != NULL && i < object->count; i++)
	{
		const JvMember *member = &object->members[i];

		path.name = member->key;
		if (schemas == NULL || (names != NULL && member->value->kind == JV_ARRAY))
		{
			check_names(site, member->value, &path);
			add_entry(names, object->count, member->key, member->key_length)->names = member->value;
		}
		else
			add_entry(schemas, object->count, member->key, member->key_length)->node =
				load_node(site->loader, site->resource, member->value, &path);
	}
}

/* Outside strict mode a malformed pattern is kept, since Java may have understood it. */
static const JsPattern *
load_pattern(const Site *site, JsKeywordId keyword, const char *text, size_t length)
{
	Loader *loader = site->loader;
	const JsPattern *pattern = map_get(&loader->patterns, text, length);
	JsPath path = path_to(site, keyword);

	if (pattern != NULL)
		return pattern;

	pattern = js_pattern_compile(text, length);
	if (pattern->is_malformed && loader->strict)
		refuse(site->resource, &path,
			   string_printf("%s is no regular expression: %s", js_quote(text, length),
							 pattern->problem));
	budget_spend(&loader->budget, (int64_t) pattern->size);
	map_put(&loader->patterns, text, length, pattern);
	if (pattern->code == NULL)
		*ARRAY_PUSH(loader->schema->unmatchable, loader->schema->nunmatchable) = pattern;
	return pattern;
}

static JsCount
load_count(const Jv *value)
{
	return (JsCount){value != NULL, value != NULL ? js_number_truncate(value) : 0};
}

static JsRange
load_range(const Site *site, JsKeywordId min, JsKeywordId max)
{
	return (JsRange){load_count(site->values[min]), load_count(site->values[max])};
}

static void
load_required(const Site *site, JsObjectRules *rules)
{
	const Jv *names = site->values[KW_REQUIRED];
	JsPath path = path_to(site, KW_REQUIRED);

	if (names == NULL)
		return;
	check_names(site, names, &path);
	for (int i = 0; i < names->count; i++)
	{
		const Jv *name = names->items[i];
		JsEntry *property = map_get(&rules->properties.by_name, name->text, name->length);

		if (js_entry(&rules->required, name->text, name->length) == NULL)
			add_entry(&rules->required, names->count, name->text, name->length);
		if (property != NULL)
			property->is_required = true;
	}
}

static const JsObjectRules *
load_object_rules(const Site *site)
{
	JsObjectRules *rules = host_alloc(sizeof(JsObjectRules));

	load_entries(site, KW_PROPERTIES, &rules->properties, NULL);
	load_entries(site, KW_PATTERN_PROPERTIES, &rules->patterns, NULL);
	for (int i = 0; i < rules->patterns.count; i++)
	{
		JsEntry *entry = &rules->patterns.items[i];

		entry->pattern = load_pattern(site, KW_PATTERN_PROPERTIES, entry->name, entry->length);
	}
	load_required(site, rules);
	load_entries(site, KW_DEPENDENCIES, &rules->dependent_schemas, &rules->dependent_names);
	load_entries(site, KW_DEPENDENT_SCHEMAS, &rules->dependent_schemas, NULL);
	load_entries(site, KW_DEPENDENT_REQUIRED, NULL, &rules->dependent_names);
	rules->additional = load_child(site, KW_ADDITIONAL_PROPERTIES);
	rules->unevaluated = load_child(site, KW_UNEVALUATED_PROPERTIES);
	rules->names = load_child(site, KW_PROPERTY_NAMES);
	rules->size = load_range(site, KW_MIN_PROPERTIES, KW_MAX_PROPERTIES);
	return rules;
}

static const JsArrayRules *
load_array_rules(const Site *site)
{
	JsArrayRules *rules = host_alloc(sizeof(JsArrayRules));
	const Jv *items = site->values[KW_ITEMS];
	bool items_are_tuple = items != NULL && items->kind == JV_ARRAY;

	rules->has_tuple = items_are_tuple || site->values[KW_PREFIX_ITEMS] != NULL;
	rules->tuple = load_list(site, items_are_tuple ? KW_ITEMS : KW_PREFIX_ITEMS);
	rules->additional = load_child(site, KW_ADDITIONAL_ITEMS);
	rules->rest = items_are_tuple ? rules->additional : load_child(site, KW_ITEMS);
	rules->unevaluated = load_child(site, KW_UNEVALUATED_ITEMS);
	rules->contains = load_child(site, KW_CONTAINS);
	if (rules->contains != NULL)
	{
		rules->matches = load_range(site, KW_MIN_CONTAINS, KW_MAX_CONTAINS);
		if (!rules->matches.min.is_set)
			rules->matches.min = (JsCount){true, 1};
	}
	rules->size = load_range(site, KW_MIN_ITEMS, KW_MAX_ITEMS);
	rules->unique = site->values[KW_UNIQUE_ITEMS] != NULL && site->values[KW_UNIQUE_ITEMS]->boolean;
	return rules;
}

static const JsStringRules *
load_string_rules(const Site *site)
{
	JsStringRules *rules = host_alloc(sizeof(JsStringRules));
	const Jv *pattern = site->values[KW_PATTERN];

	rules->length = load_range(site, KW_MIN_LENGTH, KW_MAX_LENGTH);
	if (pattern != NULL)
		rules->pattern = load_pattern(site, KW_PATTERN, pattern->text, pattern->length);
	if (site->values[KW_FORMAT] != NULL)
		rules->format = site->values[KW_FORMAT]->text;
	return rules;
}

static JsBound
load_bound(const Jv *inclusive, const Jv *exclusive)
{
	if (exclusive != NULL && exclusive->kind == JV_BOOLEAN)
		return (JsBound){.inclusive = inclusive, .flagged = exclusive->boolean};
	return (JsBound){.inclusive = inclusive, .exclusive = exclusive};
}

static const JsNumberRules *
load_number_rules(const Site *site)
{
	JsNumberRules *rules = host_alloc(sizeof(JsNumberRules));

	rules->min = load_bound(site->values[KW_MINIMUM], site->values[KW_EXCLUSIVE_MINIMUM]);
	rules->max = load_bound(site->values[KW_MAXIMUM], site->values[KW_EXCLUSIVE_MAXIMUM]);
	rules->multiple_of = site->values[KW_MULTIPLE_OF];
	if (rules->multiple_of != NULL && !js_is_modern(site->resource->draft) &&
		digits_of_number(rules->multiple_of).count == 0)
		refuse(site->resource, site->path, "\"multipleOf\" must not be zero");
	return rules;
}

static const JsChoices *
load_choices(const Site *site, JsKeywordId keyword)
{
	if (site->values[keyword] == NULL)
		return NULL;

	JsChoices *choices = host_alloc(sizeof(JsChoices));

	choices->list = site->values[keyword];
	if (keyword == KW_CONST)
	{
		Jv *list = jv_array();

		jv_append(list, site->values[keyword]);
		choices->list = list;
	}
	for (int i = 0; i < choices->list->count; i++)
		js_set_add(&choices->set, choices->list->items[i], &site->loader->budget);
	return choices;
}

static const JsLogic *
load_logic(const Site *site)
{
	JsLogic *logic = host_alloc(sizeof(JsLogic));

	logic->all_of = load_list(site, KW_ALL_OF);
	logic->any_of = load_list(site, KW_ANY_OF);
	logic->one_of = load_list(site, KW_ONE_OF);
	logic->negated = load_child(site, KW_NOT);
	logic->condition = load_child(site, KW_IF);
	logic->then = load_child(site, KW_THEN);
	logic->otherwise = load_child(site, KW_ELSE);
	return logic;
}

static int
load_types(const Site *site)
{
	const Jv *type = site->values[KW_TYPE];
	int types = 0;

	if (type == NULL)
		return JS_ANY_TYPE;
	for (int i = 0; i < (type->kind == JV_ARRAY ? type->count : 1); i++)
	{
		const Jv *name = type->kind == JV_ARRAY ? type->items[i] : type;

		if (js_types_named(name) == 0)
			refuse(site->resource, site->path,
				   string_printf("\"type\" must be %s or integer, not %s",
								 js_types_text(JS_ANY_TYPE, ", "), js_value_excerpt(name)));
		types |= js_types_named(name);
	}
	return types;
}

static const JsReference *
queue_reference(const Site *site, JsKeywordId keyword)
{
	Loader *loader = site->loader;

	if (site->values[keyword] == NULL)
		return NULL;

	JsReference *reference = host_alloc(sizeof(JsReference));

	reference->text = site->values[keyword]->text;
	*ARRAY_PUSH(loader->pending, loader->npending) =
		(PendingReference){reference, site->resource, keyword != KW_REF};
	return reference;
}

/* Sort the members into site->values, and give the families that they belong to. */
static int
read_keywords(const Site *site, const Jv *json)
{
	JsDraft draft = site->resource->draft;
	bool only_ref = !js_is_modern(draft) && jv_get(json, "$ref") != NULL;
	int families = 0;

	for (int i = 0; i < json->count; i++)
	{
		const JsKeyword *keyword = js_keyword(&json->members[i], draft);
		const Jv *value = json->members[i].value;

		if (keyword == NULL || (only_ref && keyword->family != FAMILY_REFERENCE))
			continue;

		const char *expected = js_keyword_misuse(keyword, value, draft);

		if (expected != NULL)
			refuse(site->resource, site->path,
				   string_printf("\"%s\" must be %s, not %s", keyword->name, expected,
								 js_value_excerpt(value)));
		site->values[keyword - js_keywords] = value;
		families |= 1 << keyword->family;
	}
	return families;
}

/* The modern drafts refuse a bad definition even if nothing uses it. */
static void
load_definitions(const Site *site, const Jv *json)
{
	const Jv *definitions = site->values[KW_DEFINITIONS];

	load_entries(site, KW_DEFS, &(JsEntries){0}, NULL);
	if (js_is_modern(site->resource->draft) && json == site->resource->json &&
		definitions != NULL && definitions->kind == JV_OBJECT)
		load_entries(site, KW_DEFINITIONS, &(JsEntries){0}, NULL);
}

static void
load_keywords(const Site *site, JsNode *node)
{
	node->families = read_keywords(site, node->json);
	node->types = load_types(site);
	node->object = js_has(node, FAMILY_OBJECT) ? load_object_rules(site) : NULL;
	node->array = js_has(node, FAMILY_ARRAY) ? load_array_rules(site) : NULL;
	node->string = js_has(node, FAMILY_STRING) ? load_string_rules(site) : NULL;
	node->number = js_has(node, FAMILY_NUMBER) ? load_number_rules(site) : NULL;
	node->choices = load_choices(site, KW_ENUM);
	node->constant = load_choices(site, KW_CONST);
	if (js_has(node, FAMILY_ALL_OF) || js_has(node, FAMILY_ANY_OF) || js_has(node, FAMILY_ONE_OF) ||
		js_has(node, FAMILY_NOT) || js_has(node, FAMILY_CONDITIONAL))
		node->logic = load_logic(site);
	node->ref = queue_reference(site, KW_REF);
	node->dynamic_ref = queue_reference(site, site->resource->draft == DRAFT_2019 ? KW_RECURSIVE_REF
																				  : KW_DYNAMIC_REF);
	load_definitions(site, node->json);
}

static const JsNode *
load_node(Loader *loader, JsResource *resource, const Jv *json, const JsPath *path)
{
	JsNode *node = map_get_pair(&loader->nodes, json, NULL);

	if (node != NULL)
		return node;
	if (json->kind != JV_OBJECT && json->kind != JV_BOOLEAN)
		refuse(resource, path,
			   string_printf("a schema must be an object, true or false, not %s",
							 js_value_excerpt(json)));
	host_check();

	resource = js_resource_at(&loader->catalog, json, resource);
	if (!resource->is_entered)
		*ARRAY_PUSH(loader->entered, loader->nentered) = resource;
	resource->is_entered = true;

	node = host_alloc(sizeof(JsNode));
	node->json = json;
	node->resource = resource;
	map_put_pair(&loader->nodes, json, NULL, node);

	if (json->kind == JV_BOOLEAN)
		node->types = json->boolean ? JS_ANY_TYPE : 0;
	else
		load_keywords(&(Site){loader, resource, path, (const Jv *[KEYWORD_COUNT]){0}}, node);
	return node;
}

/*
 * Outside strict mode a missing document is let through, since Confluent fetches
 * such URLs and its history must be importable.
 */
static void
follow_reference(Loader *loader, PendingReference pending)
{
	JsReference *reference = pending.reference;
	JsTarget target = js_catalog_find(&loader->catalog, pending.from, reference->text);
	const char *fragment = strstr(reference->text, "#/");

	if (target.resource == NULL && !loader->strict)
		return;
	if (target.resource == NULL || target.json == NULL)
	{
		if (pending.from->document == NULL)
			fault_site_in(js_reference_key(reference->text));
		host_raise(
			FAULT_INVALID_SCHEMA, "\"$ref\": %s %s",
			js_quote(reference->text, strlen(reference->text)),
			target.resource != NULL
				? "points at nothing in its document"
				: "is not the name of any of the schema's references, and URLs are never "
				  "fetched: register that schema, and list it as a reference with this name");
	}

	JsPath path = {.name = fragment != NULL ? fragment + 2 : target.anchor};
	const char *anchor = target.anchor != NULL ? target.anchor : "";

	reference->target = load_node(loader, target.resource, target.json, &path);
	if (pending.is_dynamic && jv_get(target.resource->dynamic_names, anchor) == target.json)
		reference->anchor = anchor;
}

/* A dynamic reference may land on an anchor that nothing else points at. */
static void
load_dynamic_anchors(Loader *loader, JsResource *resource)
{
	for (int i = 0; i < resource->dynamic_names->count; i++)
	{
		const JvMember *anchor = &resource->dynamic_names->members[i];

		map_put_text(&resource->dynamic_anchors, anchor->key,
					 load_node(loader, resource, anchor->value, &(JsPath){.name = anchor->key}));
	}
}

static void
check_reserved_names(const JsNode *root)
{
	for (int i = 0; root->object != NULL && i < root->object->properties.count; i++)
	{
		const JsEntry *property = &root->object->properties.items[i];

		if (strncmp(property->name, "$$", 2) == 0)
			host_raise(FAULT_INVALID_SCHEMA,
					   "the property name %s begins with $$, which validateFields forbids",
					   js_quote(property->name, property->length));
	}
}

const Schema *
js_parse(const SchemaSource *source)
{
	JsSchema *schema = host_alloc(sizeof(JsSchema));
	Loader loader = {.strict = source->strict,
					 .budget = {LOAD_STEPS, "compiling the schema's patterns and URIs"}};

	loader.catalog.budget = &loader.budget;
	js_catalog_fill(&loader.catalog, source);

	schema->base.format = &jsonschema_format;
	loader.schema = schema;
	schema->json = loader.catalog.root->json;
	schema->draft = loader.catalog.root->draft;
	schema->root = load_node(&loader, loader.catalog.root, schema->json, NULL);

	for (int followed = 0, entered = 0; followed < loader.npending || entered < loader.nentered;)
	{
		host_check();
		if (followed < loader.npending)
			follow_reference(&loader, loader.pending[followed++]);
		else
			load_dynamic_anchors(&loader, loader.entered[entered++]);
	}
	schema->nnodes = (int64_t) loader.nodes.count;

	if (source->validate_fields)
		check_reserved_names(schema->root);
	return &schema->base;
}
