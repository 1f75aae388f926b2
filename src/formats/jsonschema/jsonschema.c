/*
 * jsonschema.c
 *	  JSON Schema's entry in the table of formats.
 */
#include <string.h>

#include "formats/jsonschema/search.h"
#include "formats/jsonschema/schema.h"

/* The submitted JSON without its white space.  Normalizing only sorts keys. */
static const char *
print(const Schema *schema, PrintStyle style)
{
	const Jv *json = ((const JsSchema *) schema)->json;

	return jv_text(style == PRINT_NORMALIZED ? jv_sorted(json) : json);
}

/* JSON Schema has no other forms. */
static const char *
print_as(const Schema *schema, const char *name)
{
	(void) schema;
	(void) name;
	return NULL;
}

static bool
equivalent(const Schema *submitted, const Schema *stored)
{
	return strcmp(print(submitted, PRINT_CANONICAL), print(stored, PRINT_CANONICAL)) == 0;
}

static const char *
summary(const Schema *schema)
{
	const char *title = jv_get_text(((const JsSchema *) schema)->json, "title");
	const char *doc = jv_get_text(((const JsSchema *) schema)->json, "description");

	return title != NULL && doc != NULL ? string_printf("%s %s", title, doc)
										: (title != NULL ? title : doc);
}

const Format jsonschema_format = {
	.name = "JSON",
	.parse = js_parse,
	.print = print,
	.print_as = print_as,
	.equivalent = equivalent,
	.compare = js_compare,
	.review = js_review,
	.review_rules = js_review_rules,
	.reviews_history = false,
	.list_fields = js_list_fields,
	.summary = summary,
	.fields_go_by_path = true,
	.list_tags = js_list_tags,
	.edit_tags = js_edit_tags,
	.validate = js_validate,
	.encode = js_encode,
	.decode = js_decode,
	.value_type = js_value_type_of,
	.find_counterexamples = js_find_counterexamples,
	.sample = js_sample,
	.payload_is_json = true,
};
