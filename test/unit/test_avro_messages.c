/*
 * test_avro_messages.c
 *	  Avro's binary encoding and its JSON spelling.
 *
 * The bytes are worked out from the Avro specification, except that a schema that
 * is only bytes has no length, as Confluent's serializers write it.
 */
#include <string.h>

#include "avro_support.h"

#define ON_FIXED(size, name, more)                                                                 \
	"{'type':'fixed','name':'F','size':" #size ",'logicalType':'" name "'" more "}"
#define MILLIS LOGICAL("long", "timestamp-millis")
#define NANOS LOGICAL("long", "timestamp-nanos")
#define A_OR_B                                                                                     \
	"[{'type':'record','name':'n.A','fields':[{'name':'x','type':'int'}]},"                        \
	"{'type':'record','name':'n.B','fields':[{'name':'x','type':'long'},{'name':'y','type':'int','default':1}]}]"

static const char *
encoded(const char *schema, const char *json)
{
	Bytes out = {0};

	avro_format.encode(strict_schema(schema), NULL, test_json(requote(json)), &out);
	return to_hex(&out);
}

static const char *
decoded(const char *writer, const char *reader, const char *hex)
{
	Bytes bytes = from_hex(hex);

	/* An exact copy, so that reading one byte too far is caught. */
	char *data = memcpy(host_alloc(bytes.length), bytes.data, bytes.length);

	return jv_text(avro_format.decode(strict_schema(writer),
									  reader != NULL ? strict_schema(reader) : NULL, NULL, data,
									  bytes.length));
}

TEST(values_have_the_bytes_of_the_specification)
{
	/* The schema, the value, its bytes and, if it differs, the value read back. */
	static const char *const cases[][4] = {
		{"'null'", "null", ""},
		{"'boolean'", "true", "01"},
		{"'int'", "-64", "7f"},
		{"'int'", "64", "8001"},
		{"'int'", "5.00", "0a", "5"},
		{"'int'", "-2147483648", "ffffffff0f"},
		{"'long'", "9223372036854775807", "feffffffffffffffff01"},
		{"'long'", "-9223372036854775808", "ffffffffffffffffff01"},
		{"'float'", "0.1", "cdcccc3d"},
		{"'float'", "0.10000000149011612", "cdcccc3d", "0.1"},
		{"'float'", "16777216", "0000804b"},
		{"'float'", "'-Infinity'", "000080ff"},
		{"'double'", "-2.5", "00000000000004c0"},
		{"'double'", "0.30000000000000004", "343333333333d33f"},
		{"'double'", "0.10000000000000001", "9a9999999999b93f", "0.1"},
		{"'double'", "1e23", "f64ae1c7022db544", "100000000000000000000000"},
		{"'double'", "'NaN'", "000000000000f87f"},
		{"'string'", "'foo'", "06666f6f"},
		{"'bytes'", "'\\\\x00ff'", "00ff"},
		{"['bytes']", "'\\\\x00ff'", "000400ff"},
		{FIXED(2), "'\\\\x0A0b'", "0a0b", "'\\\\x0a0b'"},
		{ENUM("'A','B'", ""), "'B'", "02"},
		{ARRAY("'long'"), "[3,27]", "04063600"},
		{MAP("'int'"), "{'a':1}", "0202610200"},
		{RECORD("{'name':'a','type':'long'},{'name':'b','type':'string'}"), "{'b':'foo','a':27}",
		 "3606666f6f", "{'a':27,'b':'foo'}"},
		{RECORD("{'name':'d','type':" DECIMAL(4, 2) ",'default':'\\u0001ÿ'}"), "{}", "0401ff",
		 "{'d':5.11}"},
		{DECIMAL(4, 2), "12.3", "04ce", "12.30"},
		{DECIMAL(4, 2), "-1.28", "80"},
		{DECIMAL(4, 2), "1.28", "0080"},
		{DECIMAL(2, 2), "0", "00", "0.00"},
		{DECIMAL(38, 0), "18446744073709551616", "010000000000000000"},
		{ON_FIXED(4, "decimal", ",'precision':9,'scale':3"), "-0.001", "ffffffff"},
		{LOGICAL("bytes", "big-decimal"), "1.25", "027d04"},
		{ON_FIXED(16, "uuid", ""), "'00112233-4455-6677-8899-aabbccddeeff'",
		 "00112233445566778899aabbccddeeff"},
		{ON_FIXED(12, "duration", ""), "{'months':1,'days':2,'milliseconds':4294967295}",
		 "0100000002000000ffffffff"},
		{LOGICAL("int", "date"), "'1969-12-31'", "01"},
		{LOGICAL("int", "date"), "'2000-02-29'", "90ac01"},
		{LOGICAL("int", "date"), "2147483647", "feffffff0f"},
		{LOGICAL("int", "time-millis"), "'00:00:01.5'", "b817", "'00:00:01.500'"},
		{LOGICAL("int", "time-millis"), "86400000", "80f0b252"},
		{MILLIS, "'1969-12-31T23:59:59.999Z'", "01"},
		{MILLIS, "'1970-01-01T05:30:00.001+05:30'", "02", "'1970-01-01T00:00:00.001Z'"},
		{MILLIS, "'1970-01-01 00:00:01'", "d00f", "'1970-01-01T00:00:01.000Z'"},
		{MILLIS, "1000", "d00f", "'1970-01-01T00:00:01.000Z'"},
		{NANOS, "'1677-09-21T00:12:43.145224192Z'", "ffffffffffffffffff01"},
		{LOGICAL("long", "local-timestamp-micros"), "'1970-01-01T00:00:00.000001'", "02"},
		{"['null','string']", "null", "00"},
		{"['null','string']", "'a'", "020261"},
		{"['null','string']", "{'string':'a'}", "020261", "'a'"},
		{"['int','long']", "1", "0002"},
		{"['int','long']", "{'long':1}", "0202", "1"},
		{"['int','long']", "2147483648", "028080808010"},
		{"['double','long']", "1", "0202"},
		{"['float','double']", "-2.5", "0200000000000004c0"},
		{"['string'," MAP("'string'") "]", "{'string':''}", "02020c737472696e670000"},
		{A_OR_B, "{'x':1}", "0002"},
		{A_OR_B, "{'x':1,'y':2}", "020204"},
		{A_OR_B, "{'n.B':{'x':1}}", "020202", "{'x':1,'y':1}"},
		{A_OR_B, "{'B':{'x':1}}", "020202", "{'x':1,'y':1}"},
	};

	for (int i = 0; i < lengthof(cases); i++)
	{
		test_case("%s %s", cases[i][0], cases[i][1]);
		CHECK(avro_format.validate(strict_schema(cases[i][0]), NULL,
								   test_json(requote(cases[i][1])), NULL));
		CHECK_TEXT(encoded(cases[i][0], cases[i][1]), cases[i][2]);
		CHECK_TEXT(decoded(cases[i][0], NULL, cases[i][2]),
				   requote(cases[i][cases[i][3] != NULL ? 3 : 1]));
	}
}

TEST(nothing_is_rounded_or_dropped)
{
	static const char *const cases[][3] = {
		{"'int'", "2147483648", "the value must be an integer within 32 bits, but is 2147483648"},
		{"'int'", "1.5", "must be an integer"},
		{"'long'", "9223372036854775808", "within 64 bits"},
		{"'long'", "'1'", "but is \"1\""},
		{"'boolean'", "1", "true or false"},
		{"'float'", "16777217", "would round to 16777216"},
		{"'float'", "1e39", "would round to \"Infinity\""},
		{"'double'", "9007199254740993", "would round to 9007199254740992"},
		{"'double'", "1e-400", "would round to 0"},
		{"'double'", "'1.5'", "must be a number"},
		{"'string'", "null", "must be a string"},
		{"'bytes'", "'ab'", "hex form"},
		{"'bytes'", "'\\\\x0g'", "hex form"},
		{FIXED(2), "'\\\\x00'", "must have 2 bytes, but has 1"},
		{ENUM("'A'", ",'default':'A'"), "'B'", "must be a symbol of enum \"E\""},
		{DECIMAL(4, 2), "1.234", "at most 2 decimal places"},
		{DECIMAL(4, 2), "100", "at most 2 digits before"},
		{DECIMAL(4, 2), "1e999999999999999999999", "at most 2 digits before"},
		{LOGICAL("string", "uuid"), "'00112233-4455-6677-8899+aabbccddeeff'", "must be a UUID"},
		{ON_FIXED(12, "duration", ""), "{'months':-1,'days':0,'milliseconds':0}", "each from 0"},
		{LOGICAL("int", "date"), "'1900-02-29'", "must be a date"},
		{LOGICAL("int", "time-millis"), "90000000", "within one day"},
		{LOGICAL("int", "time-millis"), "'24:00:00'", "must be a time"},
		{MILLIS, "'2024-01-01T00:00:00.0001Z'", "at most 3 decimals"},
		{MILLIS, "'infinity'", "must be a timestamp"},
		{NANOS, "'2263-01-01T00:00:00Z'", "within the range"},
		{LOGICAL("long", "local-timestamp-millis"), "'2024-01-01T00:00:00Z'", "with no offset"},
		{FIELD_OF("['null','int']"), "{}", "field \"f\" is missing"},
		{FIELD_OF("'int'"), "{'f':1,'g':2}", "field \"g\" is not in the schema"},
		{FIELD_OF(ARRAY(MAP("'int'"))), "{'f':[{},{'k':null}]}", "field \"f[1].k\" must be"},
		{RECORD("{'name':'f','type':" FIXED(2) ",'default':''}"), "{}",
		 "its default does not suit"},
		{RECORD("{'name':'f','type':" DECIMAL(4, 2) ",'default':''}"), "{}",
		 "its default does not suit"},
		{"['null','int']", "'x'", "must fit a branch of union<null,int>"},
		{"['int','long']", "{'int':2147483648}", "within 32 bits"},
		{A_OR_B, "{'x':1,'y':'z'}", "field \"y\" must be an integer"},
	};

	for (int i = 0; i < lengthof(cases); i++)
	{
		const Schema *schema = strict_schema(cases[i][0]);
		const Jv *value = test_json(requote(cases[i][1]));
		Findings violations = {0};

		test_case("%s %s", cases[i][0], cases[i][1]);
		CHECK_FAULT(FAULT_INVALID_PAYLOAD, cases[i][2], encoded(cases[i][0], cases[i][1]));
		CHECK(!avro_format.validate(schema, NULL, value, NULL));
		CHECK(!avro_format.validate(schema, NULL, value, &violations));
		CHECK_INT(violations.count, 1);
	}
}

TEST(every_violation_is_listed_with_its_path)
{
	Findings violations = {0};

	avro_format.validate(
		strict_schema(ARRAY("['null'," RECORD("{'name':'sku','type':'string'}") "]")), NULL,
		test_json(requote("[null,{'sku':1},{'qty':1}]")), &violations);
	CHECK_TEXT(rule_summary(&violations),
			   "invalid_value [1].sku; missing_field [2].sku; unknown_field [2].qty");
}

#define INT(name, more) "{'name':'" name "','type':'int'" more "}"

TEST(a_reader_sees_defaults_aliases_and_promotions)
{
	/* The writer, the reader, the bytes, and what the reader sees. */
	static const char *const cases[][4] = {
		{"'int'", "'long'", "02", "1"},
		{"'int'", "'float'", "82808010", "16777216"},
		{"'float'", "'double'", "cdcccc3d", "0.10000000149011612"},
		{"'string'", "'bytes'", "0261", "'\\\\x61'"},
		{"'bytes'", "['null','string']", "61", "'a'"},
		{"['null','int']", "'long'", "0202", "1"},
		{"'int'", "['string','float','long']", "82808010", "16777216"},
		{"'int'", "['float','int']", "82808010", "16777217"},
		{DECIMAL(9, 2), DECIMAL(9, 4), "04d2", "0.1234"},
		{ENUM("'A','B'", ""), ENUM("'B','A'", ""), "02", "'B'"},
		{ENUM("'A','B'", ""), ENUM("'A'", ",'default':'A'"), "02", "'A'"},
		{ARRAY("'int'"), ARRAY("'long'"), "03 04 0204 02 06 00", "[1,2,3]"},
		{RECORD("{'name':'gone','type':" MAP("['null','string']") "}," INT("a", "")),
		 RECORD(INT("b", ",'aliases':['a']") ",{'name':'t','type':['null'," MILLIS
											 "],'default':0}"),
		 "02 026b 02 0261 00 0a", "{'b':5,'t':'1970-01-01T00:00:00.000Z'}"},
		{RECORD(INT("a", "")), RECORD(INT("b", ",'aliases':['a']") "," INT("a", "")), "0a",
		 "{'b':5,'a':5}"},
	};

	for (int i = 0; i < lengthof(cases); i++)
	{
		test_case("%s as %s", cases[i][0], cases[i][1]);
		CHECK_TEXT(decoded(cases[i][0], cases[i][1], cases[i][2]), requote(cases[i][3]));
	}
	CHECK_FAULT(FAULT_INVALID_PAYLOAD, "written as null, and the reader expects long",
				decoded("['null','int']", "'long'", "00"));
	CHECK_FAULT(FAULT_INVALID_PAYLOAD, "neither the symbol \"B\"",
				decoded(ENUM("'A','B'", ""), ENUM("'A'", ""), "02"));
	CHECK_FAULT(FAULT_INVALID_PAYLOAD, "field \"f\": the writer has no such",
				decoded(RECORD(""), FIELD_OF("'int'"), ""));
	CHECK_FAULT(FAULT_INVALID_PAYLOAD, "the reader expects fixed(2)",
				decoded(FIXED(1), FIXED(2), "00"));
}

TEST(hostile_bytes_get_a_quick_error)
{
	static const struct
	{
		const char *schema;
		const char *hex;
		FaultKind kind;
		const char *message;
	} cases[] = {
		{"'long'", "80", FAULT_INVALID_PAYLOAD, "ends too soon"},
		{"'double'", "0000", FAULT_INVALID_PAYLOAD, "8 bytes are needed and 2 are left"},
		{"'int'", "0000", FAULT_INVALID_PAYLOAD, "at byte 1: 1 bytes are left over"},
		{"'int'", "8080808010", FAULT_INVALID_PAYLOAD, "out of range for an int"},
		{"'long'", "ffffffffffffffffff02", FAULT_INVALID_PAYLOAD, "past 64 bits"},
		{"'boolean'", "02", FAULT_INVALID_PAYLOAD, "must be 0 or 1"},
		{"'string'", "808080808080808020", FAULT_INVALID_PAYLOAD, "1152921504606846976 bytes"},
		{"['bytes']", "0001", FAULT_INVALID_PAYLOAD, "negative"},
		{FIELD_OF(ARRAY("'string'")), "04 00 02ff 00", FAULT_INVALID_PAYLOAD,
		 "\"f[1]\": a string is not valid UTF-8"},
		{MAP("'null'"), "02 02ff 00", FAULT_INVALID_PAYLOAD, "not valid UTF-8"},
		{MAP("'null'"), "04 0261 0261 00", FAULT_INVALID_PAYLOAD, "the key \"a\" twice"},
		{ENUM("'A'", ""), "02", FAULT_INVALID_PAYLOAD, "index 1 is out of range"},
		{"['null']", "01", FAULT_INVALID_PAYLOAD, "index -1 is out of range"},
		{DECIMAL(4, 2), "", FAULT_INVALID_PAYLOAD, "must hold a decimal"},
		{ARRAY("'null'"), "ffffffffffffffffff01 00", FAULT_INVALID_PAYLOAD, "negative size"},
		{ARRAY("'null'"), "80a8d6b907 00", FAULT_OVER_LIMIT, "more values than the limit"},
		{FIELD_OF("'R'"), "", FAULT_OVER_LIMIT, "500 levels"},
	};

	for (int i = 0; i < lengthof(cases); i++)
	{
		uint64_t before = host_bytes_allocated();
		Bytes bytes = from_hex(cases[i].hex);

		test_case("%s %s", cases[i].schema, cases[i].hex);
		CHECK_FAULT(cases[i].kind, cases[i].message,
					avro_format.check_payload(
						strict_schema(cases[i].schema),
						memcpy(host_alloc(bytes.length), bytes.data, bytes.length), bytes.length));
		CHECK(host_bytes_allocated() - before < 100000);
	}
}

TEST(recursion_in_a_message_is_bounded)
{
	const Schema *schema = strict_schema(FIELD_OF("['null','R']"));
	char *data = memset(host_alloc(100001), 2, 100000);

	CHECK_FAULT(FAULT_OVER_LIMIT, "500 levels",
				avro_format.decode(schema, NULL, NULL, data, 100001));
	CHECK_FAULT(FAULT_OVER_LIMIT, "500 levels",
				avro_format.decode(schema, strict_schema(RECORD("")), NULL, data, 100001));
	CHECK_INT(
		avro_format.decode(schema, NULL, NULL, data + 100001 - MAX_NESTING, MAX_NESTING)->count, 1);
}

TEST(many_small_blocks_of_nulls_add_up_to_the_limit)
{
	CHECK_FAULT(
		FAULT_OVER_LIMIT, "more values than the limit",
		decoded(FIELD_OF(ARRAY("'null'")), RECORD(""),
				"c09a0c c09a0c c09a0c c09a0c c09a0c c09a0c c09a0c c09a0c c09a0c c09a0c c09a0c 00"));
}
