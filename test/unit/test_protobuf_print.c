/*
 * test_protobuf_print.c
 *	  The stored text, the normal form, descriptors, and which of them are one version.
 */
#include <string.h>

#include "formats/base/base64.h"
#include "protobuf_support.h"

#define HEAD3 "syntax = \"proto3\";\n"

static const char cart[] =
	"syntax='proto3'; package shop; enum Tier{NONE=0;GOLD=2;IRON=1;} message Cart{ oneof pay{string "
	"card=5;} Line top=2 [json_name=\"t\",deprecated=true]; reserved 9,3 to 4; map<string,Line> "
	"lines=1; message Line{} } // done";

static const char *
stored(const char *text)
{
	return pb_canonical(pb_parse(text));
}

static const char *
normal(const char *text)
{
	return pb_normalized(pb_parse(text));
}

static const char *
compiled(const char *text)
{
	Bytes set;

	return CHECK(protoc_compile(text, &set)) ? protoc_descriptor(set) : "";
}

/* A FileDescriptorProto in base64, from protoc's text format. */
static const char *
descriptor(const char *text)
{
	Bytes bytes;
	Bytes encoded = {0};

	CHECK(protoc_run((Bytes){string_printf("%s", text), strlen(text)}, &bytes,
					 "--encode=google.protobuf.FileDescriptorProto",
					 "google/protobuf/descriptor.proto", NULL));
	base64_encode(&encoded, bytes.data, bytes.length);
	return bytes_text(&encoded);
}

TEST(the_stored_text_is_laid_out_as_confluents)
{
	CHECK_TEXT(stored(cart),
			   HEAD3 "package shop;\n\n"
					 "message Cart {\n  reserved 9, 3 to 4;\n\n"
					 "  Line top = 2 [\n    deprecated = true,\n    json_name = \"t\"\n  ];\n"
					 "  map<string, Line> lines = 1;\n\n"
					 "  oneof pay {\n    string card = 5;\n  }\n\n"
					 "  message Line {}\n}\n"
					 "enum Tier {\n  NONE = 0;\n  GOLD = 2;\n  IRON = 1;\n}\n");
}

TEST(a_files_sections_have_a_fixed_order)
{
	CHECK_TEXT(
		stored("service S { rpc A (M) returns (stream M); option deprecated = true;"
			   "  rpc B (M) returns (M) { option deprecated = true; } rpc C (M) returns (M) {} }"
			   "extend M { optional int32 x = 0x10; } message M { extensions 10 to 536870911; }"
			   "option java_package = 'a' \"b\"; import public 'p'; import weak 'w'; import 'q';"),
		"\nimport \"q\";\nimport public \"p\";\n"
		"\noption java_package = \"ab\";\n"
		"\nmessage M {\n  extensions 10 to max;\n}\n"
		"\nextend M {\n  optional int32 x = 16;\n}\n"
		"\nservice S {\n  option deprecated = true;\n\n"
		"  rpc A (M) returns (stream M);\n"
		"  rpc B (M) returns (M) {\n    option deprecated = true;\n  };\n"
		"  rpc C (M) returns (M);\n}\n");
}

TEST(empty_lines_in_a_nested_message_are_indented)
{
	CHECK_TEXT(
		stored("message M { message N { enum E { A = 1; option deprecated = true; reserved 2; }"
			   "extensions 9; optional group G = 2 { optional bool b = 1; }"
			   "optional bool a = 1; option deprecated = true; } }"),
		"\nmessage M {\n  message N {\n    option deprecated = true;\n  \n"
		"    optional bool a = 1;\n  \n"
		"    optional group G = 2 {\n      optional bool b = 1;\n    }\n  \n"
		"    extensions 9;\n  \n"
		"    enum E {\n      reserved 2;\n      option deprecated = true;\n      A = 1;\n"
		"    }\n  }\n}\n");
}

TEST(options_keep_their_spelling)
{
	CHECK_TEXT(stored("option (a).b = { k: 0x1F; m { } k: 1.50, [x.y]: [] };"),
			   "\noption (a).b = {\n  k: [\n    0x1F,\n    1.50\n  ],\n  m: {\n  },\n"
			   "  [x.y]: [\n  ]\n};\n");
	CHECK_TEXT(stored("option a = '\\a\\x41\\101\\'\"\\q\xC3\xA9\\0\\xff';"),
			   "\noption a = \"\\aAA\\'\\\"q\xC3\xA9\\000\\377\";\n");
	CHECK_CONTAINS(stored(M2("optional bytes a = 1 [json_name = 'j', default = 'a b', (x) = 1];")),
				   "[\n    (x) = 1,\n    default = \"a b\",\n    json_name = \"j\"\n  ];");
}

TEST(the_normal_form_sorts_and_qualifies)
{
	CHECK_TEXT(
		normal(cart),
		HEAD3 "package shop;\n\n"
			  "message Cart {\n  reserved 3 to 4;\n  reserved 9;\n\n"
			  "  map<string, .shop.Cart.Line> lines = 1;\n"
			  "  .shop.Cart.Line top = 2 [\n    deprecated = true,\n    json_name = \"t\"\n  ];\n\n"
			  "  oneof pay {\n    string card = 5;\n  }\n\n"
			  "  message Line {}\n}\n"
			  "enum Tier {\n  NONE = 0;\n  IRON = 1;\n  GOLD = 2;\n}\n");
	CHECK_TEXT(normal(PROTO2 "import 'b'; import 'a'; import 'b'; message Z { reserved 'y', 'x';"
							 "reserved 6, 5 to 5; } message A {}"),
			   "\nimport \"a\";\nimport \"b\";\n\nmessage Z {\n  reserved 5;\n  reserved 6;\n"
			   "  reserved \"x\";\n  reserved \"y\";\n}\nmessage A {}\n");
	CHECK_TEXT(normal(M3("oneof a { bool x = 9; bool y = 2; } oneof b { bool z = 1; }")),
			   HEAD3 "\nmessage M {\n  oneof b {\n    bool z = 1;\n  }\n"
					 "  oneof a {\n    bool y = 2;\n    bool x = 9;\n  }\n}\n");
	CHECK_CONTAINS(normal(M2("extensions 1 to 2;") "extend M { optional bool b = 2; }"
												   "extend .M { optional bool a = 1; }"),
				   "extend .M {\n  optional bool a = 1;\n  optional bool b = 2;\n}\n");
}

TEST(the_normal_form_merges_and_sorts_options)
{
	CHECK_TEXT(normal("option z = 0x10; option (y) = 010; option a = { c: [1.0] b: [] a: inf };"),
			   "\noption a = {\n  a: inf,\n  c: 1\n};\noption (y) = 8;\noption z = 16;\n");
	CHECK_CONTAINS(
		normal(M3("bool a = 1 [(field_meta).tags = 'b', (.confluent.field_meta).doc = 'd',"
				  "(field_meta) = { tags: 'a' }];") "package confluent.x;"
													"import 'confluent/meta.proto';"),
		"[(confluent.field_meta) = {\n    doc: \"d\",\n    tags: [\n      \"b\",\n"
		"      \"a\"\n    ]\n  }];");
}

TEST(normalizing_never_changes_meaning)
{
	CHECK_CONTAINS(normal(M2("optional double a = 1 [default = 1e-5];")), "[default = 0.00001]");
	CHECK_CONTAINS(normal("enum E { B = 2; C = 3; A = 1; }"), "B = 2;\n  A = 1;\n  C = 3;");
	CHECK_CONTAINS(normal("enum E { option allow_alias = true; B = 0; A = 0; }"),
				   "B = 0;\n  A = 0;");
}

TEST(ignore_extensions_keeps_only_confluents)
{
	const Schema *schema = pb_parse(
		"message M { optional bool a = 1 [(x) = 1, (confluent.field_meta).doc = 'd']; extensions 5; }"
		"extend M { optional bool b = 5; }");

	CHECK_TEXT(protobuf_format.print_as(schema, "ignore_extensions"),
			   "\nmessage M {\n  optional bool a = 1 [(confluent.field_meta).doc = \"d\"];\n}\n");
	CHECK(protobuf_format.print_as(schema, "other") == NULL);
}

TEST(a_descriptor_is_stored_as_confluents_text)
{
	CHECK_TEXT(
		stored(descriptor(
			"name: 'a.proto' package: 'p' syntax: 'proto3'"
			"options { go_package: 'g' java_multiple_files: true java_package: 'j' }"
			"message_type { name: 'M' reserved_name: 'r' reserved_range { start: 5 end: 7 }"
			"  reserved_range { start: 9 end: 10 } oneof_decl { name: '_a' }"
			"  field { name: 'a' number: 1 label: LABEL_OPTIONAL type: TYPE_BOOL oneof_index: 0"
			"          proto3_optional: true json_name: 'a' }"
			"  field { name: 'm' number: 2 label: LABEL_REPEATED type_name: '.p.M.MEntry' }"
			"  nested_type { name: 'MEntry' options { map_entry: true }"
			"    field { name: 'key' number: 1 type: TYPE_STRING }"
			"    field { name: 'value' number: 2 type_name: '.p.M' } } }")),
		HEAD3 "package p;\n\noption java_package = \"j\";\noption java_multiple_files = true;\n"
			  "option go_package = \"g\";\n\n"
			  "message M {\n  reserved 5 to 6;\n  reserved 9;\n  reserved \"r\";\n\n"
			  "  optional bool a = 1 [json_name = \"a\"];\n  repeated .p.M.MEntry m = 2;\n\n"
			  "  message MEntry {\n    option map_entry = true;\n  \n"
			  "    string key = 1;\n    .p.M value = 2;\n  }\n}\n");
}

TEST(a_bad_descriptor_is_refused_with_its_reason)
{
	static const char *const cases[][2] = {
		{"name: 'a' syntax: 'editions'", "edition is neither 2023 nor 2024"},
		{"message_type { name: 'M {} message N' }", "invalid name"},
		{"name: 'a' package: 'a;b'", "invalid name"},
		{"name: 'a' public_dependency: 0", "an import that it does not have"},
		{"message_type { name: 'M' field { name: 'a' number: 1 } }", "lacks the name of a type"},
		{"message_type { name: 'M' field { name: 'a' number: 1 type_name: 'X' } }", "unknown type"},
		{"message_type { name: 'M' field { name: 'a' number: 1 type: TYPE_BOOL oneof_index: 0 } }",
		 "oneof that does not exist"},
		{"message_type { name: 'M' field { name: 'a' number: 1 type: TYPE_INT32"
		 " default_value: '1]; //' } }",
		 "is malformed"},
		{"message_type { name: 'M' field { name: 'a' type: TYPE_BOOL } }", "has number 0"},
	};

	for (int i = 0; i < lengthof(cases); i++)
	{
		test_case("%s", cases[i][0]);
		CHECK_FAULT(FAULT_INVALID_SCHEMA, cases[i][1], pb_parse(descriptor(cases[i][0])));
	}
	CHECK_FAULT(FAULT_INVALID_SCHEMA, "neither .proto text nor", pb_parse("CgVh"));
}

TEST(a_served_descriptor_lists_the_imports_that_a_client_needs)
{
	CHECK_TEXT(
		pb_serialized(pb_parse(M3("google.protobuf.Empty e = 1;") "import 'missing.proto';")),
		descriptor("name: 'default' dependency: 'google/protobuf/empty.proto' syntax: 'proto3'"
				   "message_type { name: 'M' field { name: 'e' number: 1 label: LABEL_OPTIONAL"
				   "  type: TYPE_MESSAGE type_name: '.google.protobuf.Empty' } }"));
}

TEST(text_descriptor_and_what_comes_back_are_one_version)
{
	const Schema *text = pb_parse(cart);
	const Schema *forms[] = {pb_parse(compiled(cart)), pb_parse(stored(compiled(cart))),
							 pb_parse(pb_serialized(text)), pb_parse(stored(pb_serialized(text))),
							 pb_parse(stored(cart))};

	for (int i = 0; i < lengthof(forms); i++)
	{
		test_case("form %d", i);
		CHECK(pb_finds(text, forms[i], NULL));
		for (int j = 0; j < lengthof(forms); j++)
			CHECK(pb_finds(forms[i], forms[j], NULL));
	}
}

TEST(files_that_differ_are_two_versions_in_any_form)
{
	static const char *const pairs[][2] = {
		{M3("int32 a = 1;"), M3("int64 a = 1;")},
		{M3("int32 a = 1;"), M3("optional int32 a = 1;")},
		{M3("int32 a = 1;"), M3("int32 a = 1 [deprecated = true];")},
		{M3("int32 a = 1;"), M3("int32 a = 1 [json_name = 'b'];")},
		{M2("optional int32 a = 1 [default = 1];"), M2("optional int32 a = 1 [default = 2];")},
		{M2("optional int32 a = 1;"), M3("optional int32 a = 1;")},
		{M3(""), M3("reserved 1;")},
		{"message A {} message B {}", "message B {} message A {}"},
		{M3("") "import 'confluent/meta.proto'; option (confluent.file_meta).doc = 'a';",
		 M3("") "import 'confluent/meta.proto'; option (confluent.file_meta).doc = 'b';"},
	};

	for (int i = 0; i < lengthof(pairs); i++)
	{
		test_case("%s  and  %s", pairs[i][0], pairs[i][1]);
		CHECK(!pb_finds(pb_parse(pairs[i][0]), pb_parse(pairs[i][1]), NULL));
		CHECK(!pb_finds(pb_parse(compiled(pairs[i][0])), pb_parse(pairs[i][1]), NULL));
		CHECK(!pb_finds(pb_parse(pairs[i][0]), pb_parse(compiled(pairs[i][1])), NULL));
	}
}
