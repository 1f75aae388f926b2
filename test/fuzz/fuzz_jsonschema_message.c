/*
 * fuzz_jsonschema_message.c
 *	  A schema, a payload and a reference: validating, writing and reading must agree.
 */
#include "jsonschema_input.h"

static void
work(void *arg)
{
	const char **lines = arg;
	const Schema *schema = parse_with(lines[0], lines[2], false);
	const Jv *value = jsonschema_format.decode(schema, NULL, NULL, lines[1], strlen(lines[1]));
	bool valid = jsonschema_format.validate(schema, NULL, value, NULL);
	Findings violations = {0};
	Bytes payload = {0};

	EXPECT(jsonschema_format.validate(schema, NULL, value, &violations) == valid);
	EXPECT((violations.count == 0) == valid);
	expect_readable(violations);

	jsonschema_format.encode(schema, NULL, value, &payload);
	EXPECT(valid);
	EXPECT(jv_equal(jsonschema_format.decode(schema, NULL, NULL, payload.data, payload.length),
					value));
	EXPECT(jsonschema_format.validate(
		schema, NULL, jsonschema_format.decode(schema, schema, NULL, payload.data, payload.length),
		NULL));
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return run_on_lines(work, data, size);
}
