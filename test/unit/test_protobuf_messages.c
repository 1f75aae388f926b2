/*
 * test_protobuf_messages.c
 *	  JSON to Protobuf's wire format and back.
 *
 * Each payload starts with its message indexes.  Expected bytes follow Protobuf's
 * encoding guide, and test_protobuf_oracle.c has protoc judge random values.
 */
#include <string.h>

#include "protobuf_support.h"

#define KNOWN(type) M3("google.protobuf." type " a = 1;")

typedef struct Example
{
	const char *schema;
	const char *json;
	const char *hex;
	const char *decoded; /* where it is not "json" */
} Example;

static const char *
encoded(const char *schema, const char *message_name, const char *json)
{
	Bytes out = {0};

	protobuf_format.encode(pb_parse(schema), &(MessageOptions){message_name}, test_json(json),
						   &out);
	return pb_hex(out);
}

static const char *
decoded(const char *writer, const char *reader, const char *hex)
{
	Bytes bytes = pb_unhex(hex);

	return jv_text(protobuf_format.decode(pb_parse(writer), reader ? pb_parse(reader) : NULL, NULL,
										  bytes.data, bytes.length));
}

/* The JSON is the value of the field "a", and the bytes are those after the indexes. */
static void
check_examples(const Example *examples, int count)
{
	for (const Example *example = examples; example < examples + count; example++)
	{
		const char *hex = pb_hex(pb_unhex(string_printf("00 %s", example->hex)));

		test_case("%s %s", example->schema, example->json);
		CHECK_TEXT(encoded(example->schema, NULL, string_printf("{\"a\":%s}", example->json)), hex);
		CHECK_TEXT(
			decoded(example->schema, NULL, hex),
			string_printf("{\"a\":%s}", example->decoded ? example->decoded : example->json));
	}
}

TEST(scalars_are_exact)
{
	static const Example examples[] = {
		{M3("int32 a = 1;"), "150", "08 9601"},
		{M3("int32 a = 1;"), "-2", "08 feffffffffffffffff01"},
		{M3("int32 a = 1;"), "1.0e2", "08 64", "100"},
		{M3("int32 a = 1;"), "0", ""},
		{M3("int32 a = 1;"), "null", "", "0"},
		{M3("optional int32 a = 1;"), "0", "08 00"},
		{M3("int64 a = 1;"), "\"-9223372036854775808\"", "08 80808080808080808001",
		 "-9223372036854775808"},
		{M3("uint64 a = 1;"), "18446744073709551615", "08 ffffffffffffffffff01"},
		{M3("sint32 a = 1;"), "-2147483648", "08 ffffffff0f"},
		{M3("sfixed32 a = 1;"), "-2", "0d feffffff"},
		{M3("fixed64 a = 1;"), "258", "09 0201000000000000"},
		{M3("float a = 1;"), "0.1", "0d cdcccc3d"},
		{M3("double a = 1;"), "\"-Infinity\"", "09 000000000000f0ff"},
		{M3("bool a = 1;"), "true", "08 01"},
		{M3("string a = 1;"), "\"\xC3\xA9\"", "0a 02 c3a9"},
		{M3("bytes a = 1;"), "\"+/8=\"", "0a 02 fbff"},
		{M3("bytes a = 1;"), "\"-_8\"", "0a 02 fbff", "\"+/8=\""},
		{M3("bytes a = 1;"), "\"\\\\xfbff\"", "0a 02 fbff", "\"+/8=\""},
		{M3("E a = 1; enum E { Z = 0; B = 2; }"), "2", "08 02", "\"B\""},
		{M3("E a = 1; enum E { Z = 0; }"), "7", "08 07"},
	};

	check_examples(examples, lengthof(examples));
}

TEST(repeated_fields_maps_and_groups_are_framed)
{
	static const Example examples[] = {
		{M3("repeated int32 a = 1;"), "[3,270]", "0a 03 03 8e02"},
		{M2("repeated int32 a = 1;"), "[3,0]", "08 03 08 00"},
		{M3("repeated int32 a = 1;"), "[]", ""},
		{M3("map<int32, string> a = 1;"), "{\"0\":\"\"}", "0a 04 0800 1200"},
		{M3("map<bool, bool> a = 1;"), "{\"true\":false}", "0a 04 0801 1000"},
		{M2("optional group A = 1 { optional bool b = 2; }"), "{\"b\":true}", "0b 1001 0c"},
		{M3("M a = 1;"), "{\"a\":{}}", "0a 02 0a00"},
	};

	check_examples(examples, lengthof(examples));
}

TEST(well_known_types_have_their_own_json)
{
	static const Example examples[] = {
		{KNOWN("Timestamp"), "\"1970-01-01T01:00:01.5+01:00\"", "0a 08 0801 1080cab5ee01",
		 "\"1970-01-01T00:00:01.500Z\""},
		{KNOWN("Duration"), "\"-0.000000001s\"", "0a 0b 10ffffffffffffffffff01"},
		{KNOWN("FieldMask"), "\"aB,c\"", "0a 08 0a03615f62 0a0163"},
		{KNOWN("Int32Value"), "0", "0a 00"},
		{KNOWN("Value"), "null", "0a 02 0800"},
		{KNOWN("Struct"), "{\"k\":[true]}", "0a 0d 0a0b 0a016b 1206 3204 0a02 2001"},
		{KNOWN("Empty"), "{}", "0a 00"},
		{KNOWN("Any"), "{\"@type\":\"/M\",\"a\":{}}", "0a 08 0a022f4d 1202 0a00"},
		{KNOWN("Any"), "{\"@type\":\"/X\",\"@bytes\":\"AQ==\"}", "0a 07 0a022f58 120101"},
		{M3("confluent.type.Decimal a = 1;"), "-1.50", "0a 08 0a02ff6a 1003 1802"},
	};

	check_examples(examples, lengthof(examples));
}

TEST(a_field_goes_in_by_either_name_and_comes_out_by_its_json_name)
{
	const char *schema = M2(
		"optional bool a_b = 1; optional bool c = 2 [json_name = 'd']; extensions 3;") "extend M { optional bool x = 3; }";

	CHECK_TEXT(encoded(schema, NULL, "{\"c\":true,\"a_b\":true}"), "0008011001");
	CHECK_TEXT(decoded(schema, NULL, "00 0801 1001 1801"), "{\"aB\":true,\"d\":true,\"[x]\":true}");
}

TEST(message_indexes_count_declared_messages)
{
	const char *schema =
		PROTO3 "package p; message A { map<bool, bool> m = 1; message N { bool n = 1; } }"
			   "enum E { Z = 0; } message B { bool b = 1; }";

	CHECK_TEXT(encoded(schema, "A", "{}"), "00");
	CHECK_TEXT(encoded(schema, "p.B", "{}"), "0202");
	CHECK_TEXT(encoded(schema, "A.N", "{}"), "040000");
	CHECK_TEXT(decoded(schema, NULL, "0200"), "{\"m\":{}}");
	CHECK_TEXT(decoded(schema, NULL, "0202"), "{\"b\":false}");
	CHECK_TEXT(decoded(schema, NULL, "040000"), "{\"n\":false}");
	CHECK_FAULT(FAULT_INVALID_PAYLOAD, "name no message", decoded(schema, NULL, "0204"));
	CHECK_FAULT(FAULT_INVALID_ARGUMENT, "no message named \"E\"", encoded(schema, "E", "{}"));
	CHECK_FAULT(FAULT_INVALID_ARGUMENT, "declares no message", encoded(PROTO3, NULL, "{}"));
}

TEST(an_index_that_counts_map_entries_is_followed_where_it_is_sure)
{
	const char *one = M3("map<bool, bool> m = 1; message N { bool n = 1; }");
	const char *two = M3("map<bool, bool> m = 1; message N {} message O {}");

	CHECK_TEXT(decoded(one, NULL, "040002 0801"), "{\"n\":true}");
	CHECK_FAULT(FAULT_INVALID_PAYLOAD, "M.MEntry, the entry of a map",
				decoded(two, NULL, "040004"));
}

TEST(a_value_that_does_not_fit_is_refused_with_its_path)
{
	static const char *const cases[][3] = {
		{M3("int32 a = 1;"), "{\"a\":2147483648}", "invalid_value a"},
		{M3("int32 a = 1;"), "{\"a\":1.5,\"b\":1}", "unknown_field b; invalid_value a"},
		{M3("uint64 a = 1;"), "{\"a\":-1}", "invalid_value a"},
		{M3("float a = 1;"), "{\"a\":16777217}", "invalid_value a"},
		{M3("double a = 1;"), "{\"a\":1e999}", "invalid_value a"},
		{M3("string a = 1;"), "{\"a\":1}", "invalid_value a"},
		{M3("bool a = 1;"), "{\"a\":\"true\"}", "invalid_value a"},
		{M3("bytes a = 1;"), "{\"a\":\"*\"}", "invalid_value a"},
		{M2("optional E a = 1; enum E { A = 1; }"), "{\"a\":2}", "invalid_value a"},
		{M2("required bool a = 1;"), "{\"a\":null}", "missing_field a"},
		{M3("bool a_b = 1;"), "{\"a_b\":true,\"aB\":true}", "duplicate_field aB"},
		{M3("oneof o { bool a = 1; bool b = 2; }"), "{\"a\":true,\"b\":true}", "oneof_conflict b"},
		{M3("repeated M a = 1;"), "{\"a\":[{},{\"a\":[null]}]}", "invalid_value a[1].a[0]"},
		{M3("map<int32, bool> a = 1;"), "{\"a\":{\"x\":true}}", "invalid_value a{x}"},
		{M3("map<int32, bool> a = 1;"), "{\"a\":{\"1\":true,\"1.0\":true}}",
		 "duplicate_field a{1.0}"},
		{KNOWN("Timestamp"), "{\"a\":\"2023-02-29T00:00:00Z\"}", "invalid_value a"},
		{KNOWN("Duration"), "{\"a\":\"1.0000000001s\"}", "invalid_value a"},
		{KNOWN("Any"), "{\"a\":{\"@type\":\"/X\"}}", "invalid_value a.@type"},
		{M3(""), "[]", "invalid_value "},
	};

	for (int i = 0; i < lengthof(cases); i++)
	{
		const Schema *schema = pb_parse(cases[i][0]);
		Findings violations = {0};

		test_case("%s %s", cases[i][0], cases[i][1]);
		CHECK(!protobuf_format.validate(schema, NULL, test_json(cases[i][1]), NULL));
		if (!CHECK(!protobuf_format.validate(schema, NULL, test_json(cases[i][1]), &violations)))
			continue;
		CHECK_TEXT(pb_summary(violations), cases[i][2]);
		CHECK_FAULT(FAULT_INVALID_PAYLOAD, violations.items->path,
					encoded(cases[i][0], NULL, cases[i][1]));
	}
}

TEST(other_writers_spellings_are_read)
{
	CHECK_TEXT(decoded(M3("int32 a = 1; bool b = 2;"), NULL, "00 1002 0801 08ffffffff0f"),
			   "{\"a\":-1,\"b\":true}");
	CHECK_TEXT(decoded(M3("repeated int32 a = 1;"), NULL, "00 0801 0a020203 0804"),
			   "{\"a\":[1,2,3,4]}");
	CHECK_TEXT(decoded(M2("optional M m = 1; repeated int32 a = 2;"), NULL, "00 0a021001 0a021002"),
			   "{\"m\":{\"a\":[1,2]},\"a\":[]}");
	CHECK_TEXT(decoded(M3("oneof o { int32 a = 1; int32 b = 2; }"), NULL, "00 1001 0802"),
			   "{\"a\":2}");
	CHECK_TEXT(decoded(M3("map<int32, int32> a = 1;"), NULL, "00 0a021001 0a021002"),
			   "{\"a\":{\"0\":2}}");
}

TEST(malformed_bytes_are_refused)
{
	static const char *const cases[][3] = {
		{M3("int32 a = 1;"), "", "ends too early"},
		{M3("int32 a = 1;"), "00 0880", "ends too early"},
		{M3("int32 a = 1;"), "00 0801 00", "tag is invalid"},
		{M3("int32 a = 1;"), "00 08ffffffffffffffffff02", "longer than 64 bits"},
		{M3("int32 a = 1;"), "00 088080808010", "does not fit int32"},
		{M3("int32 a = 1;"), "00 1001", "field number 2, which is not in message M"},
		{M3("int32 a = 1;"), "00 0a00", "has wire type 2"},
		{M3("int32 a = 1;"), "808080808080808020 00", "ends too early"},
		{M3("int32 a = 1;"), "01", "name no message"},
		{M3("bytes a = 1;"), "00 0a 808080808080808010", "runs past the end"},
		{M3("repeated fixed32 a = 1;"), "00 0a05 0000000000", "\"a[1]\""},
		{M3("M m = 1; string a = 2;"), "00 0a03 1201ff",
		 "\"m.a\" of the Protobuf message is not valid UTF-8"},
		{M2("optional E a = 1; enum E { A = 1; }"), "00 0802", "no constant of enum M.E"},
		{M2("required bool a = 1;"), "00", "is required"},
		{M2("optional group A = 1 {}"), "00 0b 14", "closed by another number"},
		{M2("optional group A = 1 {}"), "00 0c", "never opened"},
		{KNOWN("Timestamp"), "00 0a0a 08ffffffffffffffff7f", "years 1 to 9999"},
	};

	for (int i = 0; i < lengthof(cases); i++)
	{
		Bytes bytes = pb_unhex(cases[i][1]);

		test_case("%s %s", cases[i][0], cases[i][1]);
		CHECK_FAULT(FAULT_INVALID_PAYLOAD, cases[i][2],
					protobuf_format.check_payload(pb_parse(cases[i][0]), bytes.data, bytes.length));
	}
}

TEST(a_reader_sees_what_its_consumer_would)
{
	const char *writer = M3("int64 a = 1; string gone = 2;");

	CHECK_TEXT(decoded(writer,
					   "message First {} message M { optional int32 b = 1;"
					   "optional string c = 3 [default = 'x']; optional bool d = 4; }",
					   "00 0805 120161"),
			   "{\"b\":5,\"c\":\"x\"}");
	CHECK_FAULT(FAULT_INVALID_PAYLOAD, "does not fit int32",
				decoded(writer, M3("int32 a = 1;"), "00 088080808008"));
	CHECK_FAULT(FAULT_INVALID_PAYLOAD, "does not declare", decoded(writer, "message N {}", "00"));
	CHECK_TEXT(decoded(M3("int32 a = 1;"), M3("int32 a = 1;"), "00 08ffffffff0f"), "{\"a\":-1}");
	CHECK_TEXT(decoded(M3("bool a = 1;"), M3("bool a = 1;"), "00 0802"), "{\"a\":true}");
}
