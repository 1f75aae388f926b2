/*
 * fields.c
 *	  The properties of a JSON Schema at every depth.
 *
 * A path is listed once, however many branches declare it.  Definitions that
 * refer to one another can have more paths than anyone could store; such a schema
 * is listed again, entering each object at the first path that reaches it only.
 */
#include <string.h>

#include "formats/base/tag_list.h"
#include "formats/jsonschema/flatten.h"

/* How many more places than the schema has nodes may be visited before that happens. */
#define SPARE_PLACES 20000

/* A step is about a byte of memory. */
#define BASE_STEPS 100000000
#define STEPS_PER_NODE 500

typedef struct Listing
{
	SchemaFields fields;
	Budget budget;
	Map types;	 /* see js_possible_types */
	Map entered; /* node to its flag */
	Map symbols; /* by the enums and consts that they come from */
	bool once_only;
	int64_t places_left;
	int nesting;
} Listing;

/* Every declaration of one name in an object. */
typedef struct Declared
{
	const JsEntry *first;
	JsNodes certain; /* from the subschemas that always apply */
	JsNodes all;
} Declared;

/* The subschemas at one place: the first "ncertain" always apply, and the rest may. */
typedef struct Place
{
	JsNodes nodes;
	int ncertain;
} Place;

static Place
place_of(Listing *listing, JsNodes certain, JsNodes all)
{
	JsFlattening sure = {.budget = &listing->budget};
	JsFlattening possible = {.budget = &listing->budget};

	js_flatten(&sure, certain, false);
	js_flatten(&possible, sure.nodes, true);
	js_flatten(&possible, all, true);
	budget_spend(&listing->budget, 8 * (int64_t) possible.nodes.count);
	return (Place){possible.nodes, sure.nodes.count};
}

static int
types_of(Listing *listing, JsNodes certain, JsNodes all)
{
	JsNodes nodes = certain.count > 0 ? certain : all;
	int types = certain.count > 0 ? JS_ANY_TYPE : 0;

	for (int i = 0; i < nodes.count; i++)
	{
		int own = js_possible_types(nodes.items[i], &listing->types, &listing->budget);

		types = certain.count > 0 ? types & own : types | own;
	}
	return types;
}

/* What describes the items of an array, or else the values of a map, at a place. */
static JsNodes
element_schemas(Place place, bool of_array)
{
	JsNodes found = {0};

	for (int i = 0; i < place.nodes.count; i++)
	{
		const JsArrayRules *array = of_array ? place.nodes.items[i]->array : NULL;
		const JsObjectRules *object = of_array ? NULL : place.nodes.items[i]->object;
		const JsNode *others = array != NULL	? array->rest
							   : object != NULL ? object->additional
												: NULL;

		for (int j = 0; array != NULL && j < array->tuple.count; j++)
			js_nodes_add(&found, array->tuple.items[j]);
		for (int j = 0; object != NULL && j < object->patterns.count; j++)
			js_nodes_add(&found, object->patterns.items[j].node);
		if (others != NULL && others->json->kind == JV_OBJECT)
			js_nodes_add(&found, others);
	}
	return found;
}

static const char *
type_text(int types)
{
	if ((types & JS_FRACTION) != 0)
		types |= JS_NUMBER;
	if (types == JS_ANY_TYPE || types == 0)
		return types == 0 ? "false" : "any";
	return js_types_text(types == JS_NULL ? types : types & ~JS_NULL, " | ");
}

static const Jv *
distinct_symbols(Listing *listing, const JsChoices *const *sources, int count)
{
	Jv *symbols = jv_array();
	JsValueSet seen = {0};

	for (int i = 0; i < count; i++)
	{
		for (int j = 0; j < sources[i]->list->count; j++)
		{
			const Jv *value = sources[i]->list->items[j];

			budget_spend(&listing->budget, 8);
			if (value->kind != JV_NULL && js_set_add(&seen, value, &listing->budget))
				jv_append(symbols, value);
		}
	}
	return symbols;
}

/* The values of the nearest enum, or those of a union of enums and consts; never null. */
static const Jv *
symbols_of(Listing *listing, Place place)
{
	const JsChoices **sources = NULL;
	int count = 0;

	for (int i = 0; i < place.nodes.count; i++)
	{
		const JsNode *node = place.nodes.items[i];
		const JsChoices *choices = node->constant != NULL ? node->constant : node->choices;

		if (choices == NULL)
			continue;
		*ARRAY_PUSH(sources, count) = choices;
		if (i < place.ncertain)
			break;
	}
	if (count == 0)
		return NULL;

	/* Many fields may share one long enum. */
	const Jv *symbols = map_get(&listing->symbols, sources, count * sizeof(*sources));

	if (symbols == NULL)
	{
		symbols = distinct_symbols(listing, sources, count);
		map_put(&listing->symbols, sources, count * sizeof(*sources), symbols);
	}
	return symbols->count > 0 ? symbols : NULL;
}

/* A JSON number is decimal text, but consumers read one into a double unless told a scale. */
static bool
is_floating(Place place, int types)
{
	bool says_number = false;

	for (int i = 0; i < place.nodes.count; i++)
	{
		const JsNode *node = place.nodes.items[i];

		if (node->number != NULL && node->number->multiple_of != NULL)
			return false;
		says_number |= js_has(node, FAMILY_TYPE) && (node->types & JS_FRACTION) != 0;
	}
	return says_number && (types & JS_FRACTION) != 0;
}

/* A tag on any branch counts, since a value may be of that branch. */
static void
add_tags(Listing *listing, SchemaField *field, Place place)
{
	for (int i = 0; i < place.nodes.count; i++)
	{
		const Jv *tags = jv_get(place.nodes.items[i]->json, TAGS_KEY);

		if (tags == NULL || tags->kind != JV_ARRAY)
			continue;
		if (field->tags != NULL)
			budget_spend(&listing->budget, 16 * (int64_t) (field->tags->count + tags->count));
		field->tags = field->tags != NULL ? tags_edited(field->tags, tags, false) : tags;
	}
}

static void
describe(Listing *listing, SchemaField *field, Place place, int types)
{
	const Jv *doc = js_annotation(place.nodes, "description");
	const Jv *deprecated = js_annotation(place.nodes, "deprecated");

	field->type = type_text(types);
	field->nullable = (types & JS_NULL) != 0;
	field->deprecated = deprecated != NULL && deprecated->kind == JV_BOOLEAN && deprecated->boolean;
	field->default_value = js_annotation((JsNodes){place.nodes.items, place.ncertain}, "default");
	field->doc = doc != NULL && doc->kind == JV_STRING ? doc->text : NULL;
	add_tags(listing, field, place);

	JsNodes items = element_schemas(place, true);

	if ((types & ~JS_NULL) == JS_ARRAY && items.count > 0)
	{
		types = types_of(listing, (JsNodes){0}, items);
		place = place_of(listing, (JsNodes){0}, items);
		field->type = string_printf("array<%s>", type_text(types));
		add_tags(listing, field, place);
	}
	field->floating = is_floating(place, types);
	field->symbols = symbols_of(listing, place);
}

static bool
is_required(Place place, const JsEntry *property)
{
	for (int i = 0; i < place.ncertain; i++)
	{
		const JsObjectRules *rules = place.nodes.items[i]->object;

		if (rules != NULL && js_entry(&rules->required, property->name, property->length) != NULL)
			return true;
	}
	return false;
}

static void list_within(Listing *listing, Place place, const char *path, int depth);

static void
list_field(Listing *listing, Place parent, const Declared *declared, const char *prefix, int depth)
{
	JsNodes main = declared->certain;

	/* What a single branch declares is still the whole truth about the property. */
	if (declared->all.count == 1)
		main = declared->all;

	Place place = place_of(listing, main, declared->all);
	const char *name = declared->first->name;
	SchemaField field = {
		.path = *prefix != '\0' ? string_printf("%s.%s", prefix, name) : name,
		.name = name,
		.depth = depth,
		.required = is_required(parent, declared->first),
		.record = declared->first->node->resource->document,
		.declaration = declared->first,
	};

	budget_spend(&listing->budget, 128 + parent.ncertain + (int64_t) strlen(field.path));
	describe(listing, &field, place, types_of(listing, main, declared->all));
	*ARRAY_PUSH(listing->fields.items, listing->fields.count) = field;
	list_within(listing, place, field.path, depth + 1);
}

static void
list_properties(Listing *listing, Place place, const char *path, int depth)
{
	Declared **names = NULL;
	int count = 0;
	Map by_name = {0};

	for (int i = 0; i < place.nodes.count; i++)
	{
		const JsObjectRules *rules = place.nodes.items[i]->object;

		for (int j = 0; rules != NULL && j < rules->properties.count; j++)
		{
			const JsEntry *entry = &rules->properties.items[j];
			Declared *declared = map_get(&by_name, entry->name, entry->length);

			budget_spend(&listing->budget, 16 + (int64_t) entry->length);
			if (declared == NULL)
			{
				declared = host_alloc(sizeof(Declared));
				declared->first = entry;
				map_put(&by_name, entry->name, entry->length, declared);
				*ARRAY_PUSH(names, count) = declared;
			}
			js_nodes_add(&declared->all, entry->node);
			js_nodes_add(&declared->certain, i < place.ncertain ? entry->node : NULL);
		}
	}
	for (int i = 0; i < count && listing->places_left >= 0; i++)
		list_field(listing, place, names[i], path, depth);
}

static bool *
entered_flag(Listing *listing, const JsNode *node)
{
	bool *flag = map_get_pair(&listing->entered, node, NULL);

	if (flag == NULL)
	{
		flag = host_alloc(sizeof(bool));
		map_put_pair(&listing->entered, node, NULL, flag);
	}
	return flag;
}

/* The nodes of a place that have members and are not yet entered, which they now are. */
static Place
enter(Listing *listing, Place place)
{
	Place fresh = {0};

	for (int i = 0; i < place.nodes.count; i++)
	{
		const JsNode *node = place.nodes.items[i];

		if (node->object == NULL && node->array == NULL)
			continue;

		bool *flag = entered_flag(listing, node);

		if (*flag)
			continue;
		*flag = true;
		js_nodes_add(&fresh.nodes, node);
		fresh.ncertain += i < place.ncertain;
	}
	return fresh;
}

static void
list_within(Listing *listing, Place place, const char *path, int depth)
{
	listing->places_left -= !listing->once_only;
	if (listing->places_left < 0 || listing->nesting >= MAX_NESTING)
		return;

	place = enter(listing, place);
	listing->nesting++;
	list_properties(listing, place, path, depth);
	for (int of_array = 0; of_array <= 1; of_array++)
	{
		JsNodes elements = element_schemas(place, of_array);

		if (elements.count == 0)
			continue;
		budget_spend(&listing->budget, (int64_t) strlen(path));
		list_within(listing,
					place_of(listing, elements.count == 1 ? elements : (JsNodes){0}, elements),
					string_printf("%s%s", path, of_array ? "[]" : "{}"), depth);
	}
	listing->nesting--;

	for (int i = 0; i < place.nodes.count && !listing->once_only; i++)
		*entered_flag(listing, place.nodes.items[i]) = false;
}

void
js_list_fields(const Schema *schema, SchemaFields *fields)
{
	const JsSchema *loaded = (const JsSchema *) schema;
	JsNodes root = {(const JsNode *[]){loaded->root}, 1};
	Listing listing = {.places_left = -1};

	for (int pass = 0; listing.places_left < 0; pass++)
	{
		listing = (Listing){
			.budget = {BASE_STEPS + STEPS_PER_NODE * loaded->nnodes, "listing the schema's fields"},
			.once_only = pass > 0,
			.places_left = loaded->nnodes + SPARE_PLACES,
		};
		list_within(&listing, place_of(&listing, root, root), "", 0);
	}
	for (int i = 0; i < listing.fields.count; i++)
		*ARRAY_PUSH(fields->items, fields->count) = listing.fields.items[i];
}
