/*
 * protobuf.c
 *	  Protobuf's entry in the table of formats.
 */
#include "formats/protobuf/generate.h"
#include "formats/protobuf/protobuf.h"

#include <string.h>

#include "formats/protobuf/descriptor.h"
#include "formats/protobuf/print.h"

static const Schema *
parse(const SchemaSource *source)
{
	return &proto_load(source)->base;
}

static const char *
print(const Schema *base, PrintStyle style)
{
	const ProtoSchema *schema = (const ProtoSchema *) base;
	OptionTypes types = {.resolver = proto_resolver(schema)};

	if (style == PRINT_IDENTITY)
		return proto_identity(schema);
	if (style == PRINT_CANONICAL)
		return proto_print(schema, (PrintPlan){0});
	return proto_print(schema, (PrintPlan){.resolved = true,
										   .collapsed = true,
										   .sorted = true,
										   .rewrite = proto_normalize_options,
										   .arg = &types});
}

static Options
without_custom_options(void *arg, const Options *options)
{
	Options kept = {0};

	(void) arg;
	for (int i = 0; i < options->count; i++)
		if (!proto_option_is_custom(&options->items[i]))
			*ARRAY_PUSH(kept.items, kept.count) = options->items[i];
	return kept;
}

static const char *
print_as(const Schema *base, const char *name)
{
	const ProtoSchema *schema = (const ProtoSchema *) base;

	if (strcmp(name, "serialized") == 0)
		return proto_write_descriptor(schema);
	if (strcmp(name, "ignore_extensions") == 0)
		return proto_print(schema,
						   (PrintPlan){.no_extensions = true, .rewrite = without_custom_options});
	return NULL;
}

static const char *
summary(const Schema *schema)
{
	Messages messages = ((const ProtoSchema *) schema)->file->top.nested;

	return messages.count > 0 ? messages.items[0]->full_name : NULL;
}

const Format protobuf_format = {
	.name = "PROTOBUF",
	.parse = parse,
	.print = print,
	.print_as = print_as,
	.equivalent = proto_equivalent,
	.compare = proto_compare,
	.review = proto_review,
	.review_rules = proto_review_rules,
	.reviews_history = true,
	.list_fields = proto_list_fields,
	.summary = summary,
	.list_tags = proto_list_tags,
	.edit_tags = proto_edit_tags,
	.validate = proto_validate,
	.encode = proto_encode,
	.decode = proto_decode,
	.check_payload = proto_check_payload,
	.value_type = proto_value_type,
	.message_name = proto_message_name,
	.find_counterexamples = proto_find_counterexamples,
	.sample = proto_sample,
};
