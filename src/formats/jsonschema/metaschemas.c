/*
 * metaschemas.c
 *	  The schemas of schemas, which a "$ref" may name without a reference.
 *
 * The drafts say nearly the same of each keyword, so one table makes all twenty
 * documents.  They accept what the published ones do and have the same parts, for a
 * pointer to land on.  They have no titles, comments or defaults.
 */
#include "formats/jsonschema/metaschemas.h"

#include <string.h>

#include "formats/base/buffer.h"
#include "formats/jsonschema/keyword.h"

#define SINCE(draft) (~0u << (draft))
#define UNTIL(draft) (~SINCE((draft) + 1))
#define ONLY(draft) (1u << (draft))
#define ALL (~0u)

/* In these texts a quote is written ', and @ is "any schema". */
#define DEFINED(name) "{'$ref':'#/%" name "'}"
#define TYPED(type) "{'type':'" type "'}"
#define FORMATTED(format) "{'type':'string','format':'" format "'}"
#define MAP_OF(schema) "{'type':'object','additionalProperties':" schema "}"
#define NAMES "{'type':'array','items':{'type':'string'},'uniqueItems':true"
#define ANCHOR "{'type':'string','pattern':'^[A-Za-z_][-A-Za-z0-9._]*$'}"
#define ID_WITHOUT_FRAGMENT "{'type':'string','format':'uri-reference','pattern':'^[^#]*#?$'}"

typedef struct Part
{
	const char *vocabulary; /* from 2019-09 on; "" is the draft's own document */
	unsigned drafts;
	const char *names; /* with spaces between */
	const char *schema;
} Part;

static const Part keywords[] = {
	{"core", ONLY(DRAFT_4), "id $schema", TYPED("string")},
	{"core", SINCE(DRAFT_6) & UNTIL(DRAFT_7), "$id", FORMATTED("uri-reference")},
	{"core", SINCE(DRAFT_2019), "$id", ID_WITHOUT_FRAGMENT},
	{"core", SINCE(DRAFT_6), "$schema", FORMATTED("uri")},
	{"core", SINCE(DRAFT_6), "$ref", FORMATTED("uri-reference")},
	{"core", SINCE(DRAFT_7), "$comment", TYPED("string")},
	{"core", SINCE(DRAFT_2019), "$defs", MAP_OF("@")},
	{"core", SINCE(DRAFT_2019), "$vocabulary",
	 "{'type':'object','propertyNames':" FORMATTED("uri") ",'additionalProperties':" TYPED(
		 "boolean") "}"},
	{"core", ONLY(DRAFT_2019), "$anchor",
	 "{'type':'string','pattern':'^[A-Za-z][-A-Za-z0-9.:_]*$'}"},
	{"core", ONLY(DRAFT_2019), "$recursiveRef", FORMATTED("uri-reference")},
	{"core", ONLY(DRAFT_2019), "$recursiveAnchor", TYPED("boolean")},
	{"core", ONLY(DRAFT_2020), "$anchor $dynamicAnchor", ANCHOR},
	{"core", ONLY(DRAFT_2020), "$dynamicRef", FORMATTED("uri-reference")},

	{"applicator", ONLY(DRAFT_4), "additionalItems additionalProperties",
	 "{'anyOf':[" TYPED("boolean") ",@]}"},
	{"applicator", SINCE(DRAFT_6) & UNTIL(DRAFT_2019), "additionalItems", "@"},
	{"applicator", SINCE(DRAFT_6), "additionalProperties contains propertyNames", "@"},
	{"applicator", UNTIL(DRAFT_2019), "items", "{'anyOf':[@," DEFINED("schemaArray") "]}"},
	{"applicator", ONLY(DRAFT_2020), "items", "@"},
	{"applicator", ONLY(DRAFT_2020), "prefixItems", DEFINED("schemaArray")},
	{"applicator", ALL, "properties", MAP_OF("@")},
	{"applicator", ONLY(DRAFT_4), "patternProperties", MAP_OF("@")},
	{"applicator", SINCE(DRAFT_6), "patternProperties",
	 "{'type':'object','additionalProperties':@,'propertyNames':{'format':'regex'}}"},
	{"applicator", SINCE(DRAFT_2019), "dependentSchemas", MAP_OF("@")},
	{"applicator", SINCE(DRAFT_7), "if then else", "@"},
	{"applicator", ALL, "allOf anyOf oneOf", DEFINED("schemaArray")},
	{"applicator", ALL, "not", "@"},
	{"applicator", ONLY(DRAFT_2019), "unevaluatedItems unevaluatedProperties", "@"},
	{"unevaluated", ONLY(DRAFT_2020), "unevaluatedItems unevaluatedProperties", "@"},

	{"validation", ALL, "type",
	 "{'anyOf':[" DEFINED("simpleTypes") ",{'type':'array','items':" DEFINED(
		 "simpleTypes") ",'minItems':1,'uniqueItems':true}]}"},
	{"validation", ONLY(DRAFT_4), "enum", "{'type':'array','minItems':1,'uniqueItems':true}"},
	{"validation", SINCE(DRAFT_6), "enum", TYPED("array")},
	{"validation", SINCE(DRAFT_6), "const", "{}"},
	{"validation", ALL, "maximum minimum", TYPED("number")},
	{"validation", ONLY(DRAFT_4), "exclusiveMaximum exclusiveMinimum", TYPED("boolean")},
	{"validation", SINCE(DRAFT_6), "exclusiveMaximum exclusiveMinimum", TYPED("number")},
	{"validation", ONLY(DRAFT_4), "multipleOf",
	 "{'type':'number','minimum':0,'exclusiveMinimum':true}"},
	{"validation", SINCE(DRAFT_6), "multipleOf", "{'type':'number','exclusiveMinimum':0}"},
	{"validation", ALL, "maxLength minLength maxItems minItems maxProperties minProperties",
	 "{'type':'integer','minimum':0}"},
	{"validation", SINCE(DRAFT_2019), "maxContains minContains", "{'type':'integer','minimum':0}"},
	{"validation", ALL, "pattern", FORMATTED("regex")},
	{"validation", ALL, "uniqueItems", TYPED("boolean")},
	{"validation", ALL, "required", DEFINED("stringArray")},
	{"validation", SINCE(DRAFT_2019), "dependentRequired", MAP_OF(DEFINED("stringArray"))},

	{"meta-data", ALL, "title description", TYPED("string")},
	{"meta-data", ALL, "default", "{}"},
	{"meta-data", SINCE(DRAFT_6), "examples", TYPED("array")},
	{"meta-data", SINCE(DRAFT_7), "readOnly", TYPED("boolean")},
	{"meta-data", SINCE(DRAFT_2019), "writeOnly deprecated", TYPED("boolean")},
	{"format", UNTIL(DRAFT_2019), "format", TYPED("string")},
	{"format-annotation", ONLY(DRAFT_2020), "format", TYPED("string")},
	{"format-assertion", ONLY(DRAFT_2020), "format", TYPED("string")},
	{"content", SINCE(DRAFT_7), "contentMediaType contentEncoding", TYPED("string")},
	{"content", SINCE(DRAFT_2019), "contentSchema", "@"},

	{"", ALL, "definitions", MAP_OF("@")},
	{"", UNTIL(DRAFT_7), "dependencies", MAP_OF("{'anyOf':[@," DEFINED("stringArray") "]}")},
	{"", SINCE(DRAFT_2019), "dependencies", MAP_OF("{'anyOf':[@," NAMES "}]}")},
	{"", ONLY(DRAFT_2020), "$recursiveAnchor", ANCHOR},
	{"", ONLY(DRAFT_2020), "$recursiveRef", FORMATTED("uri-reference")},
	{NULL},
};

static const Part definitions[] = {
	{"core", ONLY(DRAFT_2020), "anchorString", ANCHOR},
	{"core", ONLY(DRAFT_2020), "uriString", FORMATTED("uri")},
	{"core", ONLY(DRAFT_2020), "uriReferenceString", FORMATTED("uri-reference")},
	{"applicator", ALL, "schemaArray", "{'type':'array','minItems':1,'items':@}"},
	{"validation", ONLY(DRAFT_4), "positiveInteger positiveIntegerDefault0",
	 "{'type':'integer','minimum':0}"},
	{"validation", SINCE(DRAFT_6), "nonNegativeInteger nonNegativeIntegerDefault0",
	 "{'type':'integer','minimum':0}"},
	{"validation", ALL, "simpleTypes",
	 "{'enum':['array','boolean','integer','null','number','object','string']}"},
	{"validation", ONLY(DRAFT_4), "stringArray", NAMES ",'minItems':1}"},
	{"validation", SINCE(DRAFT_6), "stringArray", NAMES "}"},
	{NULL},
};

static const struct
{
	const char *folder; /* of its URIs, without the scheme */
	const char *any_schema;
	const char *opening;
	const char *vocabularies; /* that the draft's own document is made of */
} drafts[] = {
	[DRAFT_4] =
		{"json-schema.org/draft-04/", "{'$ref':'#'}",
		 "'type':'object','dependencies':{'exclusiveMaximum':['maximum'],'exclusiveMinimum':['minimum']}"},
	[DRAFT_6] = {"json-schema.org/draft-06/", "{'$ref':'#'}", "'type':['object','boolean']"},
	[DRAFT_7] = {"json-schema.org/draft-07/", "{'$ref':'#'}", "'type':['object','boolean']"},
	[DRAFT_2019] = {"json-schema.org/draft/2019-09/", "{'$recursiveRef':'#'}",
					"'type':['object','boolean'],'$recursiveAnchor':true",
					"core applicator validation meta-data format content"},
	[DRAFT_2020] = {"json-schema.org/draft/2020-12/", "{'$dynamicRef':'#meta'}",
					"'type':['object','boolean'],'$dynamicAnchor':'meta'",
					"core applicator unevaluated validation meta-data format-annotation content"},
};

static void
put_text(Bytes *out, JsDraft draft, const char *text)
{
	for (; *text != '\0'; text++)
	{
		if (*text == '@')
			put_text(out, draft, drafts[draft].any_schema);
		else if (*text == '%')
			bytes_append_text(out, js_is_modern(draft) ? "$defs/" : "definitions/");
		else
			bytes_append_char(out, *text == '\'' ? '"' : *text);
	}
}

/* Add an item for each word to the object or array that is open. */
static void
put_each(Bytes *out, JsDraft draft, const char *words, const char *before, const char *after)
{
	for (size_t length; *words != '\0'; words += length + (words[length] == ' '))
	{
		length = strcspn(words, " ");
		if (strchr("{[", out->data[out->length - 1]) == NULL)
			bytes_append_char(out, ',');
		put_text(out, draft, string_printf("%s%.*s%s", before, (int) length, words, after));
	}
}

/* False if the document has none of the parts. */
static bool
put_parts(Bytes *out, JsDraft draft, const char *vocabulary, const char *member, const Part *parts)
{
	bytes_printf(out, ",\"%s\":{", member);

	size_t start = out->length;

	for (const Part *part = parts; part->vocabulary != NULL; part++)
		if ((part->drafts & ONLY(draft)) != 0 &&
			(!js_is_modern(draft) || strcmp(part->vocabulary, vocabulary) == 0))
			put_each(out, draft, part->names, "'", string_printf("':%s", part->schema));
	bytes_append_char(out, '}');
	return out->length > start + 1;
}

static const char *
document_of(JsDraft draft, const char *vocabulary)
{
	Bytes out = {0};

	bytes_printf(&out, "{\"$schema\":\"%s://%sschema%s\",", js_is_modern(draft) ? "https" : "http",
				 drafts[draft].folder, js_is_modern(draft) ? "" : "#");
	put_text(&out, draft, drafts[draft].opening);
	if (js_is_modern(draft) && vocabulary[0] == '\0')
	{
		bytes_append_text(&out, ",\"allOf\":[");
		put_each(&out, draft, drafts[draft].vocabularies, "{'$ref':'meta/", "'}");
		bytes_append_char(&out, ']');
	}
	put_parts(&out, draft, vocabulary, js_is_modern(draft) ? "$defs" : "definitions", definitions);
	if (!put_parts(&out, draft, vocabulary, "properties", keywords))
		return NULL;
	bytes_append_char(&out, '}');
	return out.data;
}

static const char *
after(const char *text, const char *prefix)
{
	return text != NULL && strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix)
																	  : NULL;
}

const char *
js_metaschema(const char *uri)
{
	const char *place =
		after(uri, "http://") != NULL ? after(uri, "http://") : after(uri, "https://");

	for (JsDraft draft = DRAFT_4; draft <= DRAFT_2020; draft++)
	{
		const char *name = after(place, drafts[draft].folder);
		const char *vocabulary = js_is_modern(draft) ? after(name, "meta/") : NULL;

		if (name != NULL && strcmp(name, "schema") == 0)
			return document_of(draft, "");
		if (vocabulary != NULL && vocabulary[0] != '\0')
			return document_of(draft, vocabulary);
	}
	return NULL;
}
