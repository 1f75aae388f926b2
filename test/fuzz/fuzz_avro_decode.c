/*
 * fuzz_avro_decode.c
 *	  Avro messages.  An input is a writer's schema, a line that holds a reader's
 *	  schema or nothing, and a message: JSON to encode if it follows "=", else bytes.
 */
#include "avro_fuzzing.h"

/* What validates can be encoded, and what is encoded can be decoded. */
static Bytes
encode(FuzzInput *input, const Schema *schema, const Jv *value)
{
	Findings violations = {0};
	Bytes out = {0};
	bool is_valid = avro_format.validate(schema, NULL, value, &violations);

	expect_readable(violations);
	EXPECT(is_valid == (violations.count == 0));
	EXPECT(is_valid == avro_format.validate(schema, NULL, value, NULL));
	input->must_not_fail = is_valid;
	avro_format.encode(schema, NULL, value, &out);
	EXPECT(is_valid);
	bytes_text(&out);
	avro_format.decode(schema, NULL, NULL, out.data, out.length);
	input->must_not_fail = false;
	return out;
}

static void
expect_round_trip(FuzzInput *input, const Schema *schema, Bytes message, MessageOptions options)
{
	const Jv *value = avro_format.decode(schema, NULL, &options, message.data, message.length);
	Bytes out = {0};

	expect_utf8(jv_text(value));
	avro_format.check_payload(schema, message.data, message.length);
	input->must_not_fail = true;
	avro_format.encode(schema, &options, value, &out);
	EXPECT(
		jv_equal(avro_format.decode(schema, NULL, &options, bytes_text(&out), out.length), value));
	input->must_not_fail = false;
}

static void
check_message(void *arg)
{
	FuzzInput *input = arg;
	const Schema *writer = parse_text(take_line(input), false);
	const char *reader_text = take_line(input);
	const Schema *reader = reader_text[0] != '\0' ? parse_text(reader_text, false) : NULL;
	Bytes message = {(char *) input->data, input->length, 0};

	if (message.length > 0 && message.data[0] == '=')
		message =
			encode(input, writer, jv_parse(message.data + 1, message.length - 1, (JvSyntax){0}));

	const Jv *value = avro_format.decode(writer, reader, NULL, message.data, message.length);

	expect_utf8(jv_text(value));
	expect_round_trip(input, writer, message, (MessageOptions){.wrapped_unions = true});
	expect_round_trip(input, writer, message, (MessageOptions){.avro_json = true});
	encode(input, reader != NULL ? reader : writer, value);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return run_input(check_message, data, size);
}
