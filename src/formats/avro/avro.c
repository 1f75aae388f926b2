/*
 * avro.c
 *	  Avro's entry in the table of formats.
 */
#include "formats/avro/generate.h"
#include "formats/avro/message.h"
#include "formats/avro/review.h"

#include <string.h>

/* The identity leaves out exactly what does not count, references included. */
static bool
avro_equivalent(const Schema *submitted, const Schema *stored)
{
	return strcmp(avro_print(submitted, PRINT_IDENTITY), avro_print(stored, PRINT_IDENTITY)) == 0;
}

static const char *
summary(const Schema *schema)
{
	const AvroType *root = avro_root(schema);

	if (!IS_NAMED(root->kind))
		return NULL;
	return string_printf("%s %s", root->full_name, root->doc != NULL ? root->doc->text : "");
}

const Format avro_format = {
	.name = "AVRO",
	.parse = avro_parse,
	.print = avro_print,
	.print_as = avro_print_as,
	.equivalent = avro_equivalent,
	.compare = avro_compare,
	.review = avro_review,
	.review_rules = avro_review_rules,
	.reviews_history = true,
	.list_fields = avro_list_fields,
	.summary = summary,
	.list_tags = avro_list_tags,
	.edit_tags = avro_edit_tags,
	.validate = avro_validate,
	.encode = avro_encode,
	.decode = avro_decode,
	.check_payload = avro_check_payload,
	.value_type = avro_value_type,
	.find_counterexamples = avro_find_counterexamples,
	.sample = avro_sample,
};
