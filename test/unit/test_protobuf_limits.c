/*
 * test_protobuf_limits.c
 *	  Schemas and messages that are built to explode, and growth below the limits.
 *
 * Work is measured in bytes allocated, which no clock disturbs.
 */
#include <string.h>

#include "formats/base/base64.h"
#include "formats/protobuf/wire.h"
#include "protobuf_support.h"

#define MEGABYTE ((uint64_t) 1 << 20)

static char *
repeated(const char *text, int count)
{
	Bytes out = {0};

	for (int i = 0; i < count; i++)
		bytes_append_text(&out, text);
	return bytes_text(&out);
}

static const char *
nested_messages(int depth)
{
	return string_printf("%s%s", repeated("message M {", depth), repeated("}", depth));
}

/* Length-delimited records inside each other, each as "head" and a length.  Built from the end. */
static Bytes
nested_records(const char *head, int depth)
{
	size_t size = (size_t) depth * (strlen(head) + 4);
	char *end = (char *) host_alloc(size + 1) + size;
	char *start = end;
	Bytes prefix = {0};

	for (int i = 0; i < depth; i++)
	{
		bytes_truncate(&prefix, 0);
		bytes_append_text(&prefix, head);
		wire_write_varint(&prefix, end - start);
		start -= prefix.length;
		memcpy(start, prefix.data, prefix.length);
	}
	return (Bytes){start, end - start};
}

static const char *
nested_descriptor(int depth)
{
	Bytes inner = nested_records("\x0a\x01M\x1a", depth);
	Bytes file = {0};
	Bytes text = {0};

	wire_write_tag(&file, 4, WIRE_LENGTH);
	wire_write_scalar(&file, TYPE_BYTES, (Scalar){.text = inner.data, .length = inner.length});
	base64_encode(&text, file.data, file.length);
	return text.data;
}

/* All that registering does with a schema.  Gives the number of fields listed. */
static int
use_fully(const char *text, const Jv *imports, const Jv *old_imports)
{
	const Schema *schema = pb_parse_with(text, imports);
	const Schema *old = pb_parse_with(pb_serialized(schema), old_imports);
	Findings findings = pb_compare(schema, old, true);
	SchemaFields fields = {0};

	CHECK(protobuf_format.equivalent(old, schema));
	CHECK(pb_normalized(schema)[0] != '\0');
	protobuf_format.review(schema, schema_history_of(&old, 1), &findings);
	CHECK_INT(findings.count, 0);
	protobuf_format.list_fields(schema, &fields);
	return fields.count;
}

TEST(nesting_is_limited_in_text_options_and_descriptors)
{
	use_fully(nested_messages(MAX_NESTING), NULL, NULL);
	CHECK_FAULT(FAULT_OVER_LIMIT, "500 levels", pb_parse(nested_messages(MAX_NESTING + 1)));
	CHECK_FAULT(FAULT_OVER_LIMIT, "500 levels", pb_parse(nested_messages(100000)));
	CHECK_FAULT(FAULT_OVER_LIMIT, "500 levels", pb_parse(nested_descriptor(MAX_NESTING + 1)));
	CHECK_FAULT(FAULT_OVER_LIMIT, "500 levels", pb_parse(nested_descriptor(100000)));
	CHECK_FAULT(
		FAULT_OVER_LIMIT, "500 levels",
		pb_parse(string_printf("message M {%s", repeated("optional group G = 1 {", 100000))));
	CHECK_FAULT(FAULT_OVER_LIMIT, "500 levels",
				pb_parse(string_printf("option a = %s", repeated("{a:[", 100000))));
	CHECK_FAULT(FAULT_OVER_LIMIT, "500 levels",
				pb_parse(string_printf("option a%s = 1;", repeated(".a", 100000))));
}

/* Each layer has two files, and both use both of the layer below. */
static Jv *
diamonds(int layers, const char *bottom, int version)
{
	Jv *imports = jv_array();

	for (int i = 0; i < 2 * layers; i++)
	{
		int below = i / 2 * 2 - 2;
		const char *text = below < 0
							   ? string_printf(PROTO3 "message T%d { %s x = 1; }", i, bottom)
							   : string_printf(PROTO3 "import public '%d'; import public '%d';"
													  "message T%d { T%d a = 1; T%d b = 2; }",
											   below, below + 1, i, below, below + 1);

		jv_append(imports, pb_import(string_printf("%d", i), text, version)->items[0]);
	}
	return imports;
}

TEST(diamond_imports_are_walked_once)
{
	const char *text = M3("T199 t = 1;") "import '199';";
	uint64_t before = host_bytes_allocated();

	CHECK(use_fully(text, diamonds(100, "int32", 2), diamonds(100, "int32", 1)) >= 397);
	CHECK_INT(pb_compare(pb_parse_with(text, diamonds(100, "string", 2)),
						 pb_parse_with(text, diamonds(100, "int32", 1)), true)
				  .count,
			  397);
	CHECK(host_bytes_allocated() - before < 200 * MEGABYTE);
}

TEST(a_chain_of_imported_types_ends_in_a_limit)
{
	const char *text = M3("T1999 t = 1;") "import '1999';";

	CHECK_FAULT(FAULT_OVER_LIMIT, "500 levels",
				pb_compare(pb_parse_with(text, diamonds(1000, "int32", 2)),
						   pb_parse_with(text, diamonds(1000, "int32", 1)), true));
}

TEST(a_long_name_cannot_be_multiplied)
{
	Bytes text = {0};
	uint64_t before = host_bytes_allocated();

	bytes_printf(&text, "package %s;", repeated("p", 1000000));
	for (int i = 0; i < 50000; i++)
		bytes_printf(&text, "message M%d {}", i);
	CHECK_FAULT(FAULT_OVER_LIMIT, "resolving names", pb_parse(text.data));
	CHECK(host_bytes_allocated() - before < 500 * MEGABYTE);
}

static const char *
wide_schema(int fields)
{
	static const char *const types[] = {"string", "repeated E", "map<string, M>", "optional int64"};
	Bytes text = {0};

	bytes_append_text(&text, PROTO3 "package com.example.orders; enum E { Z = 0; } message M {\n");
	for (int i = 0; i < fields; i++)
		bytes_printf(
			&text,
			"  %s field_of_an_order_%d = %d; // what the customer asked for, in their words\n",
			types[i % lengthof(types)], i, 20000 + i);
	bytes_append_text(&text, "}");
	return text.data;
}

static uint64_t
cost_of(int fields)
{
	uint64_t before = host_bytes_allocated();

	CHECK_INT(use_fully(wide_schema(fields), NULL, NULL), fields);
	return host_bytes_allocated() - before;
}

TEST(five_megabytes_load_and_cost_grows_with_the_fields)
{
	CHECK(strlen(wide_schema(60000)) > 5 * MEGABYTE);
	CHECK(cost_of(60000) < 14 * cost_of(6000));
}

static Jv *
decode(const char *schema, Bytes body)
{
	Bytes payload = {0};

	bytes_append_char(&payload, 0);
	bytes_append(&payload, body.data, body.length);
	return protobuf_format.decode(pb_parse(schema), NULL, NULL, payload.data, payload.length);
}

TEST(nesting_is_limited_in_messages)
{
	const char *groups =
		string_printf("%s%s", repeated("\x0b\x0b", 50000), repeated("\x0c", 100000));
	Jv *value = decode(M3("M m = 1;"), nested_records("\x0a", MAX_NESTING));
	Jv *deeper = jv_object();

	CHECK(protobuf_format.validate(pb_parse(M3("M m = 1;")), NULL, value, NULL));
	jv_set(deeper, "m", value);
	CHECK_FAULT(FAULT_OVER_LIMIT, "500 levels",
				protobuf_format.validate(pb_parse(M3("M m = 1;")), NULL, deeper, NULL));
	CHECK_FAULT(FAULT_OVER_LIMIT, "500 levels",
				decode(M3("M m = 1;"), nested_records("\x0a", 100000)));
	CHECK_FAULT(FAULT_OVER_LIMIT, "500 levels",
				decode(M3("string url = 1; google.protobuf.Any a = 2;"),
					   nested_records("\x0a\x14/google.protobuf.Any\x12", 100000)));
	CHECK_FAULT(FAULT_INVALID_PAYLOAD, "wire type 3",
				decode(M2("optional group G = 1 { optional M m = 1; }"),
					   (Bytes){(char *) groups, strlen(groups)}));
}

TEST(empty_messages_cannot_stand_for_a_billion_values)
{
	Bytes schema = {0};
	Bytes body = {0};
	uint64_t before = host_bytes_allocated();

	bytes_append_text(&schema, PROTO3 "message M { repeated M m = 1;");
	for (int i = 2; i <= 10000; i++)
		bytes_printf(&schema, "int32 f%d = %d;", i, i);
	bytes_append_text(&schema, "}");
	for (int i = 0; i < 100000; i++)
		bytes_append(&body, "\x0a\x00", 2);
	CHECK_FAULT(FAULT_OVER_LIMIT, "decoding the message", decode(schema.data, body));
	CHECK(host_bytes_allocated() - before < 1000 * MEGABYTE);
}
