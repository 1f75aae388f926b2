/*
 * test_protobuf_parse.c
 *	  What .proto text is accepted and refused.  protoc is asked about every refusal.
 */
#include <string.h>

#include "formats/protobuf/model.h"
#include "protobuf_support.h"

#define OPTIONS_IMPORT "import 'google/protobuf/descriptor.proto';"

typedef struct Refusal
{
	const char *text;
	const char *reason;
} Refusal;

static void
check_refusals(const Refusal *refusals, int count, bool stored_text_loads)
{
	for (int i = 0; i < count; i++)
	{
		Bytes output;

		test_case("%s", refusals[i].text);
		CHECK_FAULT(FAULT_INVALID_SCHEMA, refusals[i].reason, pb_parse(refusals[i].text));
		CHECK(!protoc_compile(refusals[i].text, &output));
		if (stored_text_loads)
			pb_canonical(pb_parse_lenient(refusals[i].text));
		else
			CHECK_FAULT(FAULT_INVALID_SCHEMA, refusals[i].reason,
						pb_parse_lenient(refusals[i].text));
	}
}

TEST(bad_syntax_and_unknown_types_are_always_refused)
{
	static const Refusal refusals[] = {
		{"message M {\n  optional int32 a = ;\n}", "but found \";\" at line 2, column 22"},
		{"message M {\r\n\r\n  optional X a = 1;\r\n}", "unknown type \"X\" at line 3, column 3"},
		{"/* \xC3\xA9 */ x", "at line 1, column 9"},
		{"message M {", "the end of the text"},
		{"/* open", "unterminated comment"},
		{"option a = 'open\n';", "unterminated string"},
		{"option a = \xE2\x80\x9Cx\xE2\x80\x9D;", "unexpected character \"\xE2\x80\x9C\""},
		{"\xFF\xFEm", "unexpected byte 0xFF"},
		{"{\"type\": \"record\"}", "expected a message"},
		{"not a schema", "expected a message"},
		{"syntax = 'proto4';", "neither \"proto2\" nor \"proto3\""},
		{"package a; syntax = 'proto3';", "first statement"},
		{PROTO3 PROTO3, "first statement"},
		{"// c\nedition = \"2022\";", "is neither"},
		{"message M { int32 a = 1; }", "has no syntax = \"proto3\""},
		{M2("int32 a = 1;"), "needs \"optional\""},
		{M3("required int32 a = 1;"), "cannot be required in proto3"},
		{M3("repeated map<int32, M> a = 1;"), "takes no label"},
		{M3("oneof o { optional int32 a = 1; }"), "takes no label"},
		{M3("oneof o { map<int32, M> a = 1; }"), "cannot be in a oneof"},
		{M3("map<bytes, M> a = 1;"), "a map's key"},
		{M3("map<double, M> a = 1;"), "a map's key"},
		{M3("map<E, M> a = 1; enum E { Z = 0; }"), "a map's key"},
		{M3("int32 1a = 1;"), "malformed number"},
		{M3("int32 a = 2147483648;"), "a 32-bit integer"},
		{M3("int32 a = 1.0;"), "a 32-bit integer"},
		{M3("reserved a;"), "a quoted name"},
		{M3("N.M a = 1;"), "unknown type \"N.M\""},
		{M3(".N a = 1; message N {}"), "unknown type \".N\""},
		{"import 'b.proto'; message M { optional B b = 1; }", "no reference is named \"b.proto\""},
		{"service S { rpc R (A) returns (A); }", "unknown type \"A\""},
		{"enum A { Z = 0; } service S { rpc R (A) returns (A); }", "is an enum"},
		{"extend A { optional int32 a = 1; }", "unknown type \"A\""},
	};

	check_refusals(refusals, lengthof(refusals), false);
}

TEST(bad_names_and_numbers_are_refused_unless_already_stored)
{
	static const Refusal refusals[] = {
		{M3("int32 a = 1; int32 b = 1;"), "number 1 of \"M\" is used by both \"a\" and \"b\""},
		{M3("int32 a = 1; oneof o { int32 b = 1; }"), "used by both"},
		{M3("int32 a = 1; int32 a = 2;"), "\"M.a\" is defined twice"},
		{M3("int32 o = 1; oneof o { int32 b = 2; }"), "defined twice"},
		{M3("message A {} enum A { Z = 0; }"), "defined twice"},
		{M3("map<bool, M> a = 1; message AEntry {}"), "defined twice"},
		{M3("") "message M {}", "defined twice"},
		{"service S {} service S {}", "defined twice"},
		{M3("") "service S { rpc R (M) returns (M); rpc R (M) returns (M); }", "defined twice"},
		{"enum A { Z = 0; } enum B { Z = 0; }", "\"Z\" is defined twice"},
		{"package a; package b;", "stated twice"},
		{"message a-b {}", "hyphen"},
		{"package a-b;", "hyphen"},
		{M3("int32 a = 0;"), "not from 1 to 536870911"},
		{M3("int32 a = -1;"), "not from 1 to 536870911"},
		{M3("int32 a = 536870912;"), "not from 1 to 536870911"},
		{M3("int32 a = 19000;"), "reserved for Protobuf itself"},
		{M3("int32 a = 19999;"), "reserved for Protobuf itself"},
		{M3("reserved 2 to max; int32 a = 7;"), "uses reserved number 7"},
		{M3("reserved 'a'; int32 a = 7;"), "name \"a\" is reserved"},
		{M3("reserved 'a', 'a';"), "reserved twice"},
		{M3("reserved 1 to 5, 5;"), "overlap"},
		{M3("reserved 0;"), "starts below 1"},
		{M2("extensions 5 to 3;"), "ends before it starts"},
		{M2("extensions 5 to 9; reserved 9;"), "overlap"},
		{M2("extensions 5 to 536870912;"), "ends above 536870911"},
		{M2("extensions 5; optional int32 a = 5;"), "kept for extensions"},
		{M3("int32 a_b = 1; int32 aB = 2;"), "same JSON name"},
		{M3("map<string, X> a = 1;"), "unknown type \"X\""},
	};

	check_refusals(refusals, lengthof(refusals), true);
}

TEST(bad_enums_options_and_extensions_are_refused_unless_already_stored)
{
	static const Refusal refusals[] = {
		{"enum E {}", "has no constants"},
		{PROTO3 "enum E { A = 1; }", "must be zero"},
		{"enum E { A = 1; B = 1; }", "without option allow_alias"},
		{"enum E { option allow_alias = true; A = 1; }", "has no aliases"},
		{"enum E { reserved -3 to 3; A = -1; }", "uses reserved number -1"},
		{PROTO3 "enum Tier { TIER_GOLD = 0; GOLD = 1; }", "differ only in case or"},
		{M3("oneof o {}"), "has no fields"},
		{M3("int32 a = 1 [default = 1];"), "default in proto3"},
		{M2("repeated int32 a = 1 [default = 1];"), "cannot have a default"},
		{M2("optional uint32 a = 1 [default = -1];"), "no value of type uint32"},
		{M2("optional string a = 1 [default = 1];"), "no value of type string"},
		{M2("optional bool a = 1 [default = 1];"), "no value of type bool"},
		{M2("optional E a = 1 [default = B]; enum E { A = 1; }"), "no value of type M.E"},
		{M2("optional int32 a = 1 [default = 1, default = 2];"), "\"default\" is set twice"},
		{M3("int32 a = 1 [deprecated = 'yes'];"),
		 "takes a value of type bool at line 1, column 44"},
		{"option optimize_for = FAST;", "takes a value of type"},
		{"option optimize_for = 1;", "takes a value of type"},
		{"enum E { option allow_alias = 1; A = 1; }", "takes a value of type bool"},
		{M3("int32 a = 1 [deprecated = True];"), "takes a value of type bool"},
		{M2("optional bool a = 1 [default = t];"), "no value of type bool"},
		{"option java_package = a.b;", "takes a value of type string"},
		{"option go_package = 'a'; option go_package = 'b';", "set twice"},
		{M3("int32 a = 1 [json_name = 5];"), "is not text"},
		{M3("repeated string a = 1 [packed = true];"), "cannot be packed"},
		{M3("option map_entry = true; repeated M m = 1;"), "write map<K, V> instead"},
		{M3("repeated group G = 1 {}"), "not allowed in proto3"},
		{M2("optional group gG = 1 {}"), "must start with a capital"},
		{M2("map<int32, E> a = 1; enum E { A = 1; }"), "must be zero"},
		{M3("extensions 5;"), "not allowed in proto3"},
		{M2("") "extend M { optional int32 a = 5; }", "does not declare 5"},
		{M2("extensions 5;") "extend M { required int32 a = 5; }", "cannot be required"},
		{M2("extensions 5;") "extend M { optional int32 a = 5; optional int32 b = 5; }", "by both"},
		{M3("") "extend M { int32 a = 5; }", "may only extend options"},
		{M3("google.protobuf.FieldOptions.CType c = 1;") OPTIONS_IMPORT, "proto2 enum"},
	};

	check_refusals(refusals, lengthof(refusals), true);
}

TEST(what_confluent_takes_and_harms_nobody_is_accepted)
{
	static const char *const texts[] = {
		"",
		"// only a comment",
		";; message M { ; oneof o { ; int32 a = 1; } } ;",
		"import 'missing.proto'; import 'missing.proto';",
		"option anything = [1, 'two', three]; option (no.such).thing = { a: 1 };",
		"option features.field_presence = EXPLICIT;",
		M3("int32 a = 18999; int32 b = 20000; int32 c = 536870911;"),
		M3("google.protobuf.Timestamp t = 1; confluent.type.Decimal d = 2;"),
		M2("optional bytes a = 1 [default = bare];"),
	};

	for (int i = 0; i < lengthof(texts); i++)
	{
		test_case("%s", texts[i]);

		const char *canonical = pb_canonical(pb_parse(texts[i]));

		CHECK_TEXT(pb_canonical(pb_parse(canonical)), canonical);
	}
}

TEST(a_byte_order_mark_and_any_line_ending_change_nothing)
{
	const char *clean = pb_canonical(pb_parse(M3("\nint32 a = 1;\n")));

	CHECK_TEXT(pb_canonical(pb_parse("\xEF\xBB\xBF" M3("// x\r\nint32 a = 1; /* y\r\n */\r\n"))),
			   clean);
	CHECK_TEXT(pb_canonical(pb_parse(M3("// x\rint32 a = 1;\r"))), clean);
	CHECK_TEXT(pb_canonical(pb_parse(M3("// caf\xE9\nint32/**/a\t=\f1;"))), clean);
	CHECK_TEXT(
		pb_canonical(pb_parse(string_printf("\xEF\xBB\xBF%s\r\n", pb_serialized(pb_parse(clean))))),
		clean);
}

static const char *
type_of_first_field(const char *text, const Jv *imports)
{
	SchemaFields fields = {0};

	protobuf_format.list_fields(pb_parse_with(text, imports), &fields);
	return fields.items->type;
}

TEST(a_name_is_sought_from_the_innermost_scope_outward)
{
	const Jv *outer = pb_import("t.proto", "package a; message T { message U {} }", 1);

	CHECK_TEXT(type_of_first_field(M3("T t = 1; message T {}") "message T {}", NULL), "M.T");
	CHECK_TEXT(type_of_first_field(M3(".T t = 1; message T {}") "message T {}", NULL), "T");
	CHECK_TEXT(type_of_first_field(M3("T t = 1;") "package a.b;", outer), "a.T");
	CHECK_TEXT(type_of_first_field(M3("T t = 1;") "package a.b; message T {}", outer), "a.b.T");
	CHECK_TEXT(type_of_first_field(M3("T.U u = 1; message T {}") "package a;", outer), "a.T.U");
	CHECK_TEXT(type_of_first_field(M3("T T = 1;") "package a;", outer), "a.T");
}

TEST(a_reference_replaces_the_built_in_of_its_name)
{
	const Jv *own = pb_import("google/type/date.proto", "package google.type; message Day {}", 1);

	CHECK_TEXT(type_of_first_field(M3("google.type.Day d = 1;"), own), "google.type.Day");
	CHECK_FAULT(FAULT_INVALID_SCHEMA, "unknown type",
				pb_parse_with(M3("google.type.Date d = 1;"), own));
}

TEST(a_fault_in_a_reference_names_it)
{
	CHECK_FAULT(FAULT_INVALID_SCHEMA, "at line 1, column 9 in import \"b.proto\"",
				pb_parse_with(M3(""), pb_import("b.proto", "message {", 1)));
	CHECK_FAULT(FAULT_INVALID_SCHEMA, "already defined by import \"b.proto\"",
				pb_parse_with(M3("") "import 'b.proto';", pb_import("b.proto", M3(""), 1)));
}

static const Schema *
parse_validating(const char *text)
{
	Jv *imports = pb_import("c.proto", "message C {}", 1);

	jv_append(imports, pb_import("plain.proto", "import 'c.proto';", 1)->items[0]);
	jv_append(imports, pb_import("public.proto", "import public 'c.proto';", 1)->items[0]);

	SchemaSource source = pb_source(text, imports, true);

	source.validate_fields = true;
	return protobuf_format.parse(&source);
}

TEST(validate_fields_asks_that_what_is_used_be_imported)
{
	CHECK(parse_validating(M3("C c = 1;") "import 'c.proto';") != NULL);
	CHECK(parse_validating(M3("C c = 1;") "import 'public.proto';") != NULL);
	CHECK_FAULT(FAULT_INVALID_SCHEMA, "\"c.proto\" is used without importing",
				parse_validating(M3("C c = 1;") "import 'plain.proto';"));
	CHECK_FAULT(FAULT_INVALID_SCHEMA, "without importing",
				parse_validating(M3("google.protobuf.Any a = 1;")));
}

static const char *
listing(const char *text)
{
	SchemaFields fields = {0};
	Bytes out = {0};

	protobuf_format.list_fields(pb_parse(text), &fields);
	for (const SchemaField *field = fields.items; field < fields.items + fields.count; field++)
		bytes_printf(&out, "%s %s%s%s%s%s%s%s; ", field->path, field->type,
					 field->nullable ? "?" : "", field->required ? "!" : "",
					 field->deprecated ? " deprecated" : "", field->floating ? " floating" : "",
					 field->default_value ? jv_text(field->default_value) : "",
					 field->doc ? field->doc : "");
	return bytes_text(&out);
}

TEST(fields_are_listed_by_path_from_the_first_message)
{
	CHECK_TEXT(listing(M3("repeated L lines = 1; map<string, L> by = 2; M self = 3;"
						  "message L { string sku = 1; }") "message Other { bool b = 1; }"),
			   "lines repeated M.L; lines[].sku string; by map<string, M.L>; by{}.sku string; "
			   "self M?; Other.b bool; ");
	CHECK_TEXT(listing(M2("required int32 a = 1 [default = 0x10, deprecated = true];"
						  "optional google.protobuf.FloatValue f = 2;"
						  "optional bool d = 3 [(confluent.field_meta).doc = 'Done'];")),
			   "a int32! deprecated16; f google.protobuf.FloatValue? floating; d bool?Done; ");
}

TEST(tags_are_added_listed_and_removed)
{
	TaggedEntity tagged[] = {{"M", true, test_json("[\"A\"]")},
							 {"p.M.a", false, test_json("[\"PII\", \"x\\\"\"]")}};
	TaggedEntities edit = {tagged, 2};
	TaggedEntities found = {0};
	const Schema *schema =
		pb_parse(M3("string a = 1 [(confluent.field_meta).doc = 'kept'];") "package p;");
	const char *text = protobuf_format.edit_tags(schema, &edit, NULL);
	Bytes output;

	CHECK(protoc_compile(text, &output));
	protobuf_format.list_tags(pb_parse(text), &found);
	if (!CHECK_INT(found.count, 2))
		return;
	CHECK_TEXT(found.items[1].path, "M.a");
	CHECK(jv_equal(found.items[1].tags, tagged[1].tags));

	text = protobuf_format.edit_tags(pb_parse(text), NULL, &edit);
	CHECK(strstr(text, "tags") == NULL);
	CHECK_CONTAINS(text, "kept");

	tagged[1].path = "M.b";
	CHECK_FAULT(FAULT_INVALID_SCHEMA, "no field with the path \"M.b\"",
				protobuf_format.edit_tags(schema, &edit, NULL));
}
