/*
 * fuzz_avro_parse.c
 *	  An accepted Avro schema must print to text that means the same.
 */
#include "avro_fuzzing.h"

static void
check_schema(void *arg)
{
	FuzzInput *input = arg;
	bool strict = input->length % 2 == 0;
	SchemaSource source = {
		.text = string_copy(input->data, input->length), .length = input->length, .strict = strict};
	const Schema *schema = avro_format.parse(&source);

	input->must_not_fail = true;

	const char *canonical = avro_format.print(schema, PRINT_CANONICAL);
	const char *normalized = avro_format.print(schema, PRINT_NORMALIZED);
	const Schema *reparsed = parse_text(canonical, strict);
	Findings warnings = {0};
	TaggedEntities tags = {0};

	expect_utf8(canonical);
	EXPECT(strcmp(avro_format.print(reparsed, PRINT_CANONICAL), canonical) == 0);
	EXPECT(avro_format.equivalent(schema, reparsed));
	EXPECT(strcmp(avro_format.print(parse_text(normalized, strict), PRINT_NORMALIZED),
				  normalized) == 0);
	avro_format.review(schema, schema_history_of(NULL, 0), &warnings);
	expect_readable(warnings);
	avro_format.list_tags(schema, &tags);
	parse_text(avro_format.edit_tags(schema, &tags, &tags), strict);
	avro_format.list_fields(schema, &(SchemaFields){0});
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return run_input(check_schema, data, size);
}
