/*
 * test_protobuf_review.c
 *	  Warnings about Protobuf changes that pass: each one given, and withheld.
 */
#include <string.h>

#include "protobuf_support.h"

#define MOST_VERSIONS 4
#define ENUM(constants) M3("E e = 1; enum E {" constants "}")

typedef struct History
{
	const char *warnings;
	const char *versions[MOST_VERSIONS]; /* oldest first; the last is the proposal */
} History;

static Findings
review_of(const char *const *versions)
{
	const Schema *newest_first[MOST_VERSIONS] = {0};
	Findings findings = {0};
	int count = 0;

	while (count < MOST_VERSIONS && versions[count] != NULL)
		count++;
	for (int i = 0; i < count; i++)
		newest_first[i] = pb_parse(versions[count - 1 - i]);
	protobuf_format.review(newest_first[0], schema_history_of(newest_first + 1, count - 1),
						   &findings);
	return findings;
}

static void
check_histories(const History *histories, int count)
{
	for (int i = 0; i < count; i++)
	{
		test_case("case %d, from %s", i, histories[i].versions[0]);
		CHECK_TEXT(pb_summary(review_of(histories[i].versions)), histories[i].warnings);
	}
}

TEST(a_number_is_never_dropped_or_reused_in_silence)
{
	static const History histories[] = {
		{"number_not_reserved price", {M3("int64 price = 3;"), M3("")}},
		{"", {M3("int64 price = 3;"), M3("reserved 2 to 4;")}},
		{"number_reused qty", {M3("int64 price = 3;"), M3(""), M3("int64 qty = 3;")}},
		{"number_reused a", {M3("int64 a = 3;"), M3(""), M3(""), M3("string a = 3;")}},
		{"number_reused qty", {M3("int64 price = 3;"), M3("reserved 3;"), M3("int64 qty = 3;")}},
		{"", {M3("int64 price = 3;"), M3(""), M3("int64 price = 3;")}},
		{"", {M3("int64 price = 3;"), M3("reserved 3;"), M3("int64 price = 3;")}},
		{"", {M3("int64 price = 3;"), M3("int64 cost = 3;"), M3("int64 cost = 3; bool b = 4;")}},
		{"number_reused x", {M3("reserved 1;"), M3("int32 x = 1;")}},
		{"number_reused x", {M3("reserved 1;"), M3(""), M3("int32 x = 1;")}},
		{"reservation_dropped ", {M3("reserved 1 to 5;"), M3("reserved 1 to 2, 4 to 5;")}},
		{"", {M3("reserved 1 to 5;"), M3("reserved 1 to 2, 3, 4 to 9;")}},
		{"renumbered x", {M3("int32 x = 1;"), M3("int32 x = 2;")}},
		{"renumbered x; renumbered y",
		 {M3("int32 x = 1; int32 y = 2;"), M3("int32 x = 2; int32 y = 1;")}},
		{"", {M3("int32 x = 1;"), M3("string x = 2; int32 old_x = 1;")}},
		{"number_not_reserved l[].a",
		 {M3("repeated L l = 1; message L { bool a = 1; }"), M3("repeated L l = 1; message L {}")}},
		{"", {M3("int32 x = 1;")}},
	};

	check_histories(histories, lengthof(histories));
}

TEST(a_reused_number_names_the_version_and_the_field_that_had_it)
{
	Findings findings =
		review_of((const char *[]){M3("int64 price = 3;"), M3(""), M3(""), M3("string note = 3;")});

	if (!CHECK_INT(findings.count, 1))
		return;
	CHECK_INT(findings.items->severity, SEVERITY_WARNING);
	CHECK_INT(findings.items->version, 3);
	CHECK_CONTAINS(findings.items->message, "\"price\", of type int64");
	CHECK_CONTAINS(findings.items->hint, "reserved 3;");
}

TEST(a_type_or_label_that_loses_values_is_named)
{
	static const History histories[] = {
		{"lossy_promotion a", {M3("int64 a = 1;"), M3("int32 a = 1;")}},
		{"lossy_promotion a", {M3("int32 a = 1;"), M3("uint64 a = 1;")}},
		{"lossy_promotion a", {M3("fixed32 a = 1;"), M3("sfixed32 a = 1;")}},
		{"lossy_promotion a", {M3("map<int64, M> a = 1;"), M3("map<int32, M> a = 1;")}},
		{"lossy_promotion e", {ENUM("A = 0;"), M3("bool e = 1;")}},
		{"json_type_changed a; json_type_changed b; json_type_changed c",
		 {M3("uint32 a = 1; sint32 b = 2; bool c = 3;"),
		  M3("int64 a = 1; sint64 b = 2; int32 c = 3;")}},
		{"bytes_to_string a", {M3("bytes a = 1;"), M3("string a = 1;")}},
		{"json_type_changed a", {M3("string a = 1;"), M3("bytes a = 1;")}},
		{"repeated_to_singular a", {M3("repeated int32 a = 1;"), M3("int32 a = 1;")}},
		{"repeated_to_singular a", {M3("repeated M a = 1;"), M3("M a = 1;")}},
		{"json_type_changed a", {M3("string a = 1;"), M3("repeated string a = 1;")}},
		{"became_required a", {M2("optional string a = 1;"), M2("required string a = 1;")}},
		{"", {M2("required string a = 1;"), M2("optional string a = 1;")}},
		{"type_swapped t",
		 {M3("google.protobuf.Timestamp t = 1;"),
		  M3("Timestamp t = 1;") "message Timestamp { int64 seconds = 1; }"}},
		{"",
		 {M3("google.protobuf.Timestamp t = 1;"),
		  M3("Timestamp t = 1;") "message Timestamp { int64 seconds = 1; int32 nanos = 2; }"}},
		{"", {M3("int32 a = 1;"), M3("string a = 1;")}}, /* an error already */
	};

	check_histories(histories, lengthof(histories));
}

TEST(what_the_verdict_overlooks_in_oneofs_and_groups_is_named)
{
	static const History histories[] = {
		{"wire_type_changed x", {M3("int32 x = 1;"), M3("oneof o { string x = 1; }")}},
		{"wire_type_changed x", {M3("oneof o { int32 x = 1; }"), M3("oneof p { string x = 1; }")}},
		{"wire_type_changed x", {M3("oneof o { int32 x = 1; }"), M3("string x = 1;")}},
		{"", {M3("int32 x = 1;"), M3("oneof o { int32 x = 1; }")}},
		{"oneofs_merged o",
		 {M3("oneof o { bool a = 1; } oneof p { bool b = 2; }"),
		  M3("oneof o { bool a = 1; bool b = 2; }")}},
		{"",
		 {M3("oneof o { bool a = 1; bool b = 2; }"), M3("oneof p { bool a = 1; bool b = 2; }")}},
		{"wire_type_changed g", {M2("optional group G = 1 {}"), M2("optional string g = 1;")}},
		{"wire_type_changed g.a",
		 {M2("optional group G = 1 { optional int32 a = 1; }"),
		  M2("optional group G = 1 { optional string a = 1; }")}},
		{"became_required g.a",
		 {M2("optional group G = 1 {}"), M2("optional group G = 1 { required int32 a = 1; }")}},
		{"became_required g", {M2(""), M2("required group G = 1 {}")}},
		{"", {M2("optional group G = 1 {}"), M2("optional group G = 1 { optional bool a = 1; }")}},
	};

	check_histories(histories, lengthof(histories));
}

TEST(an_enum_keeps_the_meaning_of_its_numbers)
{
	static const History histories[] = {
		{"number_not_reserved e", {ENUM("A = 0; B = 1;"), ENUM("A = 0;")}},
		{"", {ENUM("A = 0; B = 1;"), ENUM("A = 0; reserved 1; C = 2;")}},
		{"renumbered e", {ENUM("A = 0; B = 1;"), ENUM("A = 0; B = 2;")}},
		{"number_reused e", {ENUM("A = 0; B = 1;"), ENUM("A = 0;"), ENUM("A = 0; C = 1;")}},
		{"json_name_changed e", {ENUM("A = 0; B = 1;"), ENUM("A = 0; C = 1;")}},
		{"", {ENUM("A = 0; B = 1;"), ENUM("option allow_alias = true; A = 0; B = 1; C = 1;")}},
		{"", {"enum Unused { A = 0; }", "enum Unused { B = 0; }"}},
		{"json_name_changed m",
		 {M3("map<bool, E> m = 1; enum E { A = 0; }"),
		  M3("map<bool, E> m = 1; enum E { B = 0; }")}},
		{"type_swapped e", {ENUM("A = 0; RED = 1;"), M3("F e = 1; enum F { B = 0; PAID = 1; }")}},
		{"", {ENUM("E_NONE = 0; E_RED = 1;"), M3("F e = 1; enum F { F_NONE = 0; F_RED = 1; }")}},
		{"first_constant_changed e",
		 {M2("optional E e = 1; enum E { A = 1; B = 2; }"),
		  M2("optional E e = 1; enum E { B = 2; A = 1; }")}},
		{"",
		 {M2("optional E e = 1 [default = A]; enum E { A = 1; B = 2; }"),
		  M2("optional E e = 1 [default = A]; enum E { B = 2; A = 1; }")}},
	};

	check_histories(histories, lengthof(histories));
}

static const char *
across_imports(const char *old_import, const char *new_import)
{
	const char *text = M2("optional E e = 1; optional B b = 2;");
	const Schema *old = pb_parse_with(text, pb_import("b.proto", old_import, 1));
	Findings findings = {0};

	protobuf_format.review(pb_parse_with(text, pb_import("b.proto", new_import, 2)),
						   schema_history_of(&old, 1), &findings);
	return pb_summary(findings);
}

TEST(an_imported_enum_is_watched_at_the_field_that_has_it)
{
	const char *old = "enum E { A = 0; RED = 1; } message B {}";

	CHECK_TEXT(across_imports(old, "enum E { A = 0; PAID = 1; } message B {}"), "type_swapped e");
	CHECK_TEXT(across_imports(old, "enum E { A = 0; RED = 1; BLUE = 2; } message B {}"), "");
}

TEST(json_names_and_syntax_are_watched)
{
	static const History histories[] = {
		{"json_name_changed a_b", {M3("bool a_b = 1;"), M3("bool a_b = 1 [json_name = 'a_b'];")}},
		{"", {M3("bool a_b = 1;"), M3("bool a_b = 1 [json_name = 'aB'];")}},
		{"syntax_changed ", {M2("optional bool a = 1;"), M3("optional bool a = 1;")}},
		{"", {"message M {}", M2("")}},
	};

	check_histories(histories, lengthof(histories));
}

/*
 * The corpus has several releases of some files, oldest first.
 */
TEST(well_kept_real_histories_raise_no_false_alarm)
{
	const Jv *cases = corpus_read("accept/protobuf.jsonl");
	Map latest = {0};
	int pairs = 0;

	if (cases == NULL)
		return;
	for (int i = 0; i < cases->count; i++)
	{
		const char *name = jv_get_text(cases->items[i], "name");
		const Jv *before = map_get_text(&latest, strchr(name, '/'));
		const Jv *now = cases->items[i];
		Findings findings = {0};

		map_put_text(&latest, strchr(name, '/'), now);
		if (before == NULL)
			continue;

		const Schema *old = pb_parse_with(jv_get_text(before, "schema"), jv_get(before, "imports"));

		protobuf_format.review(pb_parse_with(jv_get_text(now, "schema"), jv_get(now, "imports")),
							   schema_history_of(&old, 1), &findings);
		test_case("%s", name);

		/* Release 0.19 renamed instrumentation_library_* to scope_*, and so changed its JSON. */
		for (int j = 0; j < findings.count; j++)
			CHECK(strcmp(findings.items[j].rule, "json_name_changed") == 0 &&
				  strstr(findings.items[j].path, ".scope_") != NULL);
		pairs++;
	}
	CHECK(pairs >= 5);
}
