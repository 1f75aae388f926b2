/*
 * fuzz_protobuf_message.c
 *	  A writer's schema, a reader's and a payload: what can be read can be written again.
 *
 * An empty schema stands for one with every kind of field, which is parsed once.
 */
#include "protobuf_input.h"

static const char every_kind[] =
	"syntax = 'proto3'; package google.protobuf;"
	"message M { int32 a = 1; uint64 b = 2; sint32 c = 3; fixed32 d = 4; sfixed64 e = 5;"
	"  float f = 6; optional double g = 7; string h = 8; bytes i = 9; bool j = 10; E k = 11;"
	"  repeated M m = 13; repeated sint64 n = 14; map<int32, M> o = 15; map<string, E> p = 16;"
	"  oneof q { M r = 17; string s = 18; } Any t = 19; Value u = 20; Timestamp v = 21;"
	"  Duration w = 22; FieldMask x = 23; .confluent.type.Decimal y = 24; BytesValue z = 25;"
	"  enum E { ZERO = 0; ONE = 1; } message N { map<bool, float> a = 1; } }";

static const Schema *fixed_schema;

typedef struct Reading
{
	const Schema *schema;
	const Jv *value;
} Reading;

static void
write_again(void *arg)
{
	const Reading *read = arg;
	Bytes payload = {0};

	protobuf_format.encode(read->schema, NULL, read->value, &payload);
	expect_same(
		jv_text(protobuf_format.decode(read->schema, NULL, NULL, payload.data, payload.length)),
		jv_text(read->value));
}

static const Schema *
schema_of(Bytes text, bool strict)
{
	return text.length > 0 ? parse_with(text.data, NULL, 0, strict) : fixed_schema;
}

static void
work(void *arg)
{
	const Bytes *parts = arg;
	Bytes payload = parts[2];

	if (payload.length == 0)
		return;

	const Schema *writer = schema_of(parts[0], false);
	const Schema *reader = schema_of(parts[1], false);
	bool is_json = payload.data[0] == '{';

	if (is_json)
	{
		const Jv *given = jv_parse(payload.data, payload.length, (JvSyntax){FAULT_INVALID_PAYLOAD});
		Findings violations = {0};
		bool valid = protobuf_format.validate(writer, NULL, given, &violations);

		EXPECT(valid == (violations.count == 0));
		expect_readable(violations);
		payload = (Bytes){0};
		protobuf_format.encode(writer, NULL, given, &payload);
		EXPECT(valid);
	}

	const Jv *value = protobuf_format.decode(writer, NULL, NULL, payload.data, payload.length);

	expect_utf8(jv_text(value));
	expect_utf8(
		jv_text(protobuf_format.decode(writer, reader, NULL, payload.data, payload.length)));
	if (payload.data[0] == 0)
		expect_success(write_again, &(Reading){schema_of(parts[0], true), value});
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (fixed_schema == NULL)
		fixed_schema = parse_with(every_kind, NULL, 0, true);
	return run_on_parts(work, 3, data, size);
}
