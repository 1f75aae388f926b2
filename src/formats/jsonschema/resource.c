/*
 * resource.c
 *	  The documents of one schema, and finding what a "$ref" points at.
 *
 * A URI is only ever a key in a table here.  Nothing is fetched.
 */
#include <stdlib.h>
#include <string.h>

#include "formats/jsonschema/metaschemas.h"
#include "formats/jsonschema/resource.h"
#include "formats/jsonschema/uri.h"

static const char *
resolve(const JsCatalog *catalog, const char *base, const char *reference)
{
	const char *uri = js_uri_resolve(base, reference);

	if (uri != base)
		budget_spend(catalog->budget, (int64_t) (strlen(base) + strlen(reference)));
	return uri;
}

/* The first resource to claim a URI keeps it. */
static void
claim_uri(JsCatalog *catalog, const char *uri, const JsResource *resource)
{
	if (map_get_text(&catalog->by_uri, uri) == NULL)
		map_put_text(&catalog->by_uri, uri, resource);
}

static const char *
id_of(const Jv *json, JsDraft draft)
{
	return jv_get_text(json, draft == DRAFT_4 ? "id" : "$id");
}

static JsResource *
add_resource(JsCatalog *catalog, const Jv *json, const JsResource *outer)
{
	JsResource *resource = host_alloc(sizeof(JsResource));

	resource->json = json;
	resource->top = outer->top != NULL ? outer->top : resource;
	resource->document = outer->document;
	resource->draft = js_draft_of(json, outer->draft);

	const char *id = id_of(json, resource->draft);

	resource->uri = id != NULL ? resolve(catalog, outer->uri, id) : outer->uri;
	resource->dynamic_names = jv_object();
	if (json->kind == JV_OBJECT)
		map_put_pair(&catalog->by_json, json, NULL, resource);
	return resource;
}

static void
note_anchors(JsResource *resource, const Jv *json, const char *id)
{
	const char *anchor = jv_get_text(json, "$anchor");
	const char *dynamic = jv_get_text(json, "$dynamicAnchor");
	const Jv *recursive = jv_get(json, "$recursiveAnchor");

	if (id != NULL)
	{
		Bytes fragment = js_uri_fragment(id);

		if (fragment.length > 0)
			map_put(&resource->anchors, fragment.data, fragment.length, json);
	}
	if (anchor != NULL && js_is_modern(resource->draft))
		map_put_text(&resource->anchors, anchor, json);
	if (dynamic != NULL && js_is_modern(resource->draft))
	{
		map_put_text(&resource->anchors, dynamic, json);
		if (resource->draft == DRAFT_2020)
			jv_set(resource->dynamic_names, dynamic, json);
	}
	if (resource->draft == DRAFT_2019 && json == resource->json && recursive != NULL &&
		recursive->kind == JV_BOOLEAN && recursive->boolean)
		jv_set(resource->dynamic_names, "", json);
}

static void scan(JsCatalog *catalog, JsResource *resource, const Jv *json);

/* Only where a subschema can stand: an "$id" inside "enum" or "default" is data. */
static void
scan_member(JsCatalog *catalog, JsResource *resource, const JvMember *member)
{
	const JsKeyword *keyword = js_keyword(member, resource->draft);
	const Jv *value = member->value;
	JsOperand takes = keyword != NULL ? keyword->takes : TAKES_ANY;

	if (strcmp(member->key, "$defs") == 0)
		takes = TAKES_DEFINITIONS;

	if (value->kind == JV_ARRAY && (takes == TAKES_SCHEMA_LIST || takes == TAKES_ITEMS))
	{
		for (int i = 0; i < value->count; i++)
			scan(catalog, resource, value->items[i]);
	}
	else if (value->kind == JV_OBJECT && (takes == TAKES_SCHEMA_MAP || takes == TAKES_DEFINITIONS))
	{
		for (int i = 0; i < value->count; i++)
			scan(catalog, resource, value->members[i].value);
	}
	else if (takes == TAKES_SCHEMA || takes == TAKES_ITEMS)
		scan(catalog, resource, value);
}

static void
scan(JsCatalog *catalog, JsResource *resource, const Jv *json)
{
	if (json->kind != JV_OBJECT)
		return;
	host_check();

	const char *id = id_of(json, resource->draft);

	if (!js_is_modern(resource->draft) && jv_get(json, "$ref") != NULL)
		id = NULL;
	if (id != NULL && json != resource->json &&
		strcmp(resolve(catalog, resource->uri, id), resource->uri) != 0)
	{
		resource = add_resource(catalog, json, resource);
		claim_uri(catalog, resource->uri, resource);
	}
	note_anchors(resource, json, id);
	for (int i = 0; i < json->count; i++)
		scan_member(catalog, resource, &json->members[i]);
}

static void
respell_numbers(Jv *value)
{
	host_check();
	if (value->kind == JV_NUMBER)
		*value = js_number_respell(value);
	for (int i = 0; value->kind == JV_ARRAY && i < value->count; i++)
		respell_numbers(value->items[i]);
	for (int i = 0; value->kind == JV_OBJECT && i < value->count; i++)
		respell_numbers(value->members[i].value);
}

static const Jv *
parse_document(const char *text, size_t length)
{
	JvSyntax syntax = {.fault = FAULT_INVALID_SCHEMA, .trailing_text = true, .non_finite = true};
	Jv *json = jv_parse(text, length, syntax);
	const Jv *metaschema = jv_get(json, "$schema");

	if (json->kind != JV_OBJECT && json->kind != JV_BOOLEAN)
		host_raise(FAULT_INVALID_SCHEMA, "a JSON Schema must be an object, true or false, not %s",
				   jv_kind_name(json));
	if (metaschema != NULL && metaschema->kind != JV_STRING)
		host_raise(FAULT_INVALID_SCHEMA, "\"$schema\" must be a string, not %s",
				   jv_kind_name(metaschema));
	respell_numbers(json);
	return json;
}

void
js_catalog_fill(JsCatalog *catalog, const SchemaSource *source)
{
	JsResource *root = add_resource(catalog, parse_document(source->text, source->length),
									&(JsResource){.uri = "", .draft = DRAFT_7});
	JsResource **documents = host_alloc((source->ndependencies + 1) * sizeof(JsResource *));

	catalog->root = root;
	claim_uri(catalog, root->uri, root);
	scan(catalog, root, root->json);

	/* The names that the user gave come before the identifiers inside the documents. */
	for (int i = 0; i < source->ndependencies; i++)
	{
		const Dependency *dependency = &source->dependencies[i];
		JsResource outer = {.uri = resolve(catalog, root->uri, dependency->name),
							.document = string_printf("%s", dependency->name),
							.draft = root->draft};

		documents[i] = add_resource(
			catalog, parse_document(dependency->text, strlen(dependency->text)), &outer);
		claim_uri(catalog, outer.uri, documents[i]);
		map_put_text(&catalog->documents, resolve(catalog, "", dependency->name), documents[i]);
	}
	for (int i = 0; i < source->ndependencies; i++)
	{
		claim_uri(catalog, documents[i]->uri, documents[i]);
		scan(catalog, documents[i], documents[i]->json);
	}
}

JsResource *
js_resource_at(const JsCatalog *catalog, const Jv *json, JsResource *enclosing)
{
	JsResource *own = map_get_pair(&catalog->by_json, json, NULL);

	return own != NULL ? own : enclosing;
}

/* Take the next token off a JSON pointer, undoing ~0 and ~1. */
static Bytes
next_token(const char **at, const char *end)
{
	Bytes token = {0};

	for (++*at; *at < end && **at != '/'; ++*at)
	{
		if (**at == '~' && ((*at)[1] == '0' || (*at)[1] == '1'))
			bytes_append_char(&token, *++*at == '0' ? '~' : '/');
		else
			bytes_append_char(&token, **at);
	}
	return token;
}

static const Jv *
child_named(const Jv *json, Bytes *token)
{
	const char *text = bytes_text(token);

	if (json->kind != JV_ARRAY)
		return jv_get_of_length(json, text, token->length);
	if (token->length == 0 || strspn(text, "0123456789") != token->length)
		return NULL;

	long index = strtol(text, NULL, 10);

	return index < json->count ? json->items[index] : NULL;
}

static JsTarget
follow_pointer(const JsCatalog *catalog, JsResource *resource, const char *at, const char *end)
{
	JsTarget target = {.resource = resource, .json = resource->json};

	while (at < end && target.json != NULL)
	{
		Bytes token = next_token(&at, end);

		target.json = child_named(target.json, &token);
		target.resource = js_resource_at(catalog, target.json, target.resource);
	}
	return target;
}

static JsResource *
add_metaschema(JsCatalog *catalog, const char *uri)
{
	const char *text = js_metaschema(uri);

	if (text == NULL)
		return NULL;

	JsResource *resource = add_resource(catalog, parse_document(text, strlen(text)),
										&(JsResource){.uri = uri, .document = uri});

	claim_uri(catalog, uri, resource);
	scan(catalog, resource, resource->json);
	return resource;
}

static JsResource *
find_document(JsCatalog *catalog, JsResource *from, const char *reference)
{
	if (reference[0] == '#' || reference[0] == '\0')
		return from;

	const char *uri = resolve(catalog, from->uri, reference);
	JsResource *found = map_get_text(&catalog->by_uri, uri);

	/* Confluent matches a name as written, wherever the document that uses it lives. */
	if (found == NULL)
		found = map_get_text(&catalog->documents, resolve(catalog, "", reference));
	return found != NULL ? found : add_metaschema(catalog, uri);
}

static JsTarget
find_fragment(const JsCatalog *catalog, JsResource *resource, const char *reference)
{
	static const char defs[] = "/$defs/";
	Bytes fragment = js_uri_fragment(reference);
	const char *text = bytes_text(&fragment);

	if (fragment.length > 0 && text[0] != '/')
		return (JsTarget){resource, map_get(&resource->anchors, text, fragment.length), text};

	JsTarget target = follow_pointer(catalog, resource, text, text + fragment.length);

	/* Confluent lets "$defs" stand for "definitions", and "#/" for the root. */
	if (target.json == NULL && strncmp(text, defs, strlen(defs)) == 0)
	{
		text = string_printf("/definitions/%s", text + strlen(defs));
		return follow_pointer(catalog, resource, text, text + strlen(text));
	}
	if (target.json == NULL && fragment.length == 1)
		target.json = resource->json;
	return target;
}

/*
 * A file without an "$id" may point into itself by its file's name, which no registry
 * knows.  It has only one name, so the first that fits is taken.
 */
static JsTarget
find_in_own_file(JsCatalog *catalog, JsResource *from, const char *reference)
{
	JsResource *top = from->top;

	if (strncmp(reference, "file:", strlen("file:")) != 0 || strstr(reference, "#/") == NULL ||
		id_of(top->json, top->draft) != NULL || top->assumed_name != NULL)
		return (JsTarget){0};

	JsTarget target = find_fragment(catalog, top, reference);

	if (target.json == NULL || target.json == top->json)
		return (JsTarget){0};
	top->assumed_name = resolve(catalog, from->uri, reference);
	claim_uri(catalog, top->assumed_name, top);
	return target;
}

JsTarget
js_catalog_find(JsCatalog *catalog, JsResource *from, const char *reference)
{
	JsResource *resource = find_document(catalog, from, reference);

	if (resource == NULL)
		return find_in_own_file(catalog, from, reference);

	JsTarget target = find_fragment(catalog, resource, reference);

	/*
	 * Many older schemas use "$id" as a mere label, and still point from the top of the
	 * document.  Confluent reads them that way.
	 */
	if (target.json == NULL && reference[0] == '#' && !js_is_modern(from->draft))
		return find_fragment(catalog, from->top, reference);
	return target;
}
