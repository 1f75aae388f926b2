/*
 * test_avro_compare.c
 *	  Avro's compatibility verdicts, their wording, and the review's warnings.
 */
#include <string.h>

#include "avro_support.h"

#define NAMED(name, more, fields)                                                                  \
	"{'type':'record','name':'" name "'" more ",'fields':[" fields "]}"
#define INT(name) "{'name':'" name "','type':'int'}"
#define INT_WITH(name, more) "{'name':'" name "','type':'int'," more "}"

TEST(primitives_promote_as_the_specification_says)
{
	static const char *const kinds[] = {"null",	 "boolean", "int",	 "long",
										"float", "double",	"bytes", "string"};
	const char *promotions = "int>long int>float int>double long>float long>double float>double "
							 "string>bytes bytes>string";

	for (int w = 0; w < lengthof(kinds); w++)
	{
		for (int r = 0; r < lengthof(kinds); r++)
		{
			const char *pair = string_printf("%s>%s", kinds[w], kinds[r]);
			const Schema *writer = strict_schema(string_printf("'%s'", kinds[w]));
			int expected = w != r && strstr(promotions, pair) == NULL;

			test_case("%s", pair);
			CHECK_INT(
				compare_schemas(strict_schema(string_printf("'%s'", kinds[r])), writer, true).count,
				expected);
			CHECK_INT(
				compare_schemas(strict_schema(string_printf("['%s']", kinds[r])), writer, true)
					.count,
				expected);
		}
	}
}

TEST(differences_have_a_rule_a_path_and_a_location)
{
	/* The writer, the reader, our findings and Confluent's. */
	static const char *const cases[][4] = {
		{ENUM("'A'", ""), "'string'", "type_mismatch", "TYPE_MISMATCH /"},
		{FIXED(1), "'bytes'", "type_mismatch", "TYPE_MISMATCH /"},
		{FIELD_OF(ARRAY(MAP("'long'"))), FIELD_OF(ARRAY(MAP("'int'"))), "type_mismatch f[]{}",
		 "TYPE_MISMATCH /fields/0/type/items/values"},
		{FIELD_OF("['null','int']"), FIELD_OF("'int'"), "type_mismatch f",
		 "TYPE_MISMATCH /fields/0/type/0"},
		{FIXED(1), FIXED(2), "fixed_size_mismatch", "FIXED_SIZE_MISMATCH /size"},
		{ENUM("'A','B'", ""), ENUM("'A'", ""), "missing_enum_symbols",
		 "MISSING_ENUM_SYMBOLS /symbols"},
		{ENUM("'A','B'", ""), ENUM("'A'", ",'default':'A'"), "", ""},
		{ENUM("'A','B'", ""), ENUM("'C','B','A'", ""), "", ""},
		{NAMED("a.R", "", ""), NAMED("b.R", "", ""), "", ""},
		{NAMED("a.R", "", ""), NAMED("a.S", "", INT("x")), "name_mismatch; field_without_default x",
		 "NAME_MISMATCH /name; READER_FIELD_MISSING_DEFAULT_VALUE /fields/0"},
		{NAMED("a.R", "", ""), NAMED("b.S", ",'aliases':['a.R']", ""), "", ""},
		{NAMED("a.R", "", ""), "['null'," NAMED("b.S", ",'aliases':['a.R']", "") "]", "", ""},
		{NAMED("R", "", ""), "[" NAMED("S", ",'aliases':['R']", "") "]", "", ""},
		{NAMED("R", "", ""), NAMED("b.S", ",'aliases':['.R']", ""), "name_mismatch",
		 "NAME_MISMATCH /name"},
		{NAMED("R", ",'aliases':['S']", ""), NAMED("S", "", ""), "name_mismatch",
		 "NAME_MISMATCH /name"},
		{RECORD(INT("a") "," INT("b")), RECORD(INT("b")), "", ""},
		{RECORD(INT("a")), RECORD(INT_WITH("b", "'aliases':['a']")), "", ""},
		{RECORD(INT_WITH("a", "'aliases':['b']")), RECORD(INT("b")), "field_without_default b",
		 "READER_FIELD_MISSING_DEFAULT_VALUE /fields/0"},
		{RECORD(INT("a")), RECORD(INT_WITH("a", "'aliases':['a']")), "ambiguous_alias a", "? ?"},
		{RECORD(INT("a") "," INT("b")), RECORD(INT_WITH("c", "'aliases':['a','b']")),
		 "ambiguous_alias c", "? ?"},
		{RECORD(""), FIELD_OF(ENUM("'A'", ",'default':'A'")), "field_without_default f",
		 "TYPE_MISMATCH /fields/0/type"},
		{"['int','string']", "['long','null']", "missing_union_branch", "MISSING_UNION_BRANCH /1"},
		{"[]", "'int'", "", ""},
		{"'int'", "[]", "missing_union_branch", "MISSING_UNION_BRANCH /"},
		{FIELD_OF("['null'," NAMED("S", "", "") "]"),
		 FIELD_OF("['null'," NAMED("S", "", INT("x") "," INT("y")) "]"),
		 "field_without_default f.x; field_without_default f.y",
		 "MISSING_UNION_BRANCH /fields/0/type/1"},
		{RECORD("{'name':'a','type':" FIXED(1) "},{'name':'b','type':'F'}"),
		 RECORD("{'name':'a','type':" FIXED(2) "},{'name':'b','type':'F'}"),
		 "fixed_size_mismatch a; fixed_size_mismatch b",
		 "FIXED_SIZE_MISMATCH /fields/0/type/size; FIXED_SIZE_MISMATCH /fields/0/type/size"},
		{FIELD_OF("['null','R']"), FIELD_OF("['R','null']"), "", ""},
		{DECIMAL(9, 2), DECIMAL(9, 4), "", ""},
	};

	for (int i = 0; i < lengthof(cases); i++)
	{
		test_case("%s to %s", cases[i][0], cases[i][1]);

		Findings findings =
			compare_schemas(strict_schema(cases[i][1]), strict_schema(cases[i][0]), true);

		CHECK_TEXT(rule_summary(&findings), cases[i][2]);
		CHECK_TEXT(verbose_summary(&findings), cases[i][3]);
	}
}

static Finding
only_finding(const char *reader, const char *writer, bool reader_is_new)
{
	Findings findings =
		compare_schemas(strict_schema(reader), strict_schema(writer), reader_is_new);

	return CHECK_INT(findings.count, 1) ? findings.items[0] : (Finding){0};
}

TEST(a_finding_says_who_cannot_read_and_what_to_do)
{
	Finding backward = only_finding(RECORD(INT("amount_cents")), RECORD(INT("amount")), true);
	Finding forward = only_finding(RECORD(INT("amount")), RECORD(""), false);

	CHECK_TEXT(backward.message,
			   "Field \"amount_cents\" is new and has no default, so a consumer on "
			   "this schema cannot read existing messages.");
	CHECK_TEXT(backward.hint,
			   "Give the field a default, or add \"amount\" to its aliases if this is a rename.");
	CHECK_CONTAINS(backward.verbose, "The new schema cannot read data of the old schema");
	CHECK_CONTAINS(forward.message,
				   "is removed and had no default, so a consumer on the old schema");
	CHECK_CONTAINS(forward.verbose, "The old schema cannot read data of the new schema");
	CHECK_CONTAINS(only_finding(FIELD_OF("['null','int']"), RECORD(""), true).hint,
				   "\"default\": null");
}

TEST(additional_info_is_that_of_the_java_checker)
{
	static const char *const cases[][3] = {
		{"'long'", "'int'", "reader type: INT not compatible with writer type: LONG"},
		{NAMED("a.R", "", ""), NAMED("S", "", ""), "expected: a.R"},
		{FIXED(1), FIXED(2), "expected: 1, found: 2"},
		{ENUM("'C','A','B'", ""), ENUM("'A'", ""), "[B, C]"},
		{RECORD(""), RECORD(INT("x")), "x"},
		{RECORD(""), "[" RECORD(INT("x")) "]", "reader union lacking writer type: RECORD"},
	};

	for (int i = 0; i < lengthof(cases); i++)
		CHECK_CONTAINS(only_finding(cases[i][1], cases[i][0], true).verbose,
					   string_printf(", additionalInfo:'%s'}", cases[i][2]));
}

/* "history" is newest first, and ends in NULL. */
static Findings
review(const char *proposed, const char *const *history)
{
	const Schema **schemas = NULL;
	int count = 0;
	Findings findings = {0};

	for (; *history != NULL; history++)
		*ARRAY_PUSH(schemas, count) = strict_schema(*history);
	avro_format.review(strict_schema(proposed), schema_history_of(schemas, count), &findings);
	for (int i = 0; i < findings.count; i++)
	{
		const char *const *rule = avro_format.review_rules;

		while (*rule != NULL && strcmp(*rule, findings.items[i].rule) != 0)
			rule++;
		CHECK(*rule != NULL && findings.items[i].severity != SEVERITY_ERROR);
	}
	return findings;
}

#define MILLIS LOGICAL("long", "timestamp-millis")
#define MICROS LOGICAL("long", "timestamp-micros")
#define CONNECT(name) "{'type':'long','connect.name':'io.debezium.time." name "'}"

TEST(changes_that_pass_and_corrupt_are_warned_of)
{
	/* The old schema, the new one, and the warnings. */
	static const char *const cases[][3] = {
		{FIELD_OF(DECIMAL(9, 2)), FIELD_OF(DECIMAL(9, 4)), "decimal_changed f"},
		{DECIMAL(9, 2), DECIMAL(8, 2), "decimal_changed"},
		{DECIMAL(9, 2), DECIMAL(12, 2), ""},
		{FIELD_OF("['null'," MILLIS "]"), FIELD_OF("[" MICROS ",'null']"), "time_unit_changed f"},
		{LOGICAL("int", "time-millis"), LOGICAL("long", "time-micros"), "time_unit_changed"},
		{MILLIS, "['null'," MILLIS "]", ""},
		{MILLIS, LOGICAL("long", "local-timestamp-millis"), "logical_type_changed"},
		{LOGICAL("int", "date"), MILLIS, "logical_type_changed"},
		{"'bytes'", DECIMAL(9, 2), "logical_type_changed"},
		{MILLIS, "'long'", "logical_type_changed"},
		{"'string'", LOGICAL("string", "uuid"), "logical_type_changed"},
		{LOGICAL("string", "uuid"), "'string'", ""},
		{CONNECT("Timestamp"), CONNECT("MicroTimestamp"), "logical_type_changed"},
		{RECORD("{'name':'f','type':'long','logicalType':'timestamp-millis'}"), FIELD_OF(MILLIS),
		 ""},
		{FIELD_OF(ARRAY("'int'")), FIELD_OF(ARRAY("'float'")), "lossy_promotion f[]"},
		{"'long'", "'float'", "lossy_promotion"},
		{"'long'", "['null','double']", "lossy_promotion"},
		{"'long'", "['double','long']", "wrong_union_branch"},
		{"'long'", "['long','double']", ""},
		{"'int'", "'double'", ""},
		{"'int'", "'long'", ""},
		{"'float'", "'double'", ""},
		{"'bytes'", "'string'", "bytes_to_string"},
		{"'string'", "'bytes'", ""},
		{ENUM("'OPEN','VOID'", ""), ENUM("'OPEN'", ",'default':'OPEN'"),
		 "enum_default_swallows_symbol"},
		{ENUM("'OPEN'", ""), ENUM("'OPEN','VOID'", ",'default':'OPEN'"), ""},
		{ENUM("'OPEN'", ",'default':'OPEN'"), ENUM("'OPEN','VOID'", ""),
		 "new_symbol_reads_as_default"},
		{ENUM("'Unknown'", ",'default':'Unknown'"), ENUM("'Unknown','VOID'", ""), ""},
		{RECORD(INT("a")), RECORD(INT_WITH("b", "'aliases':['a']")), "one_way_alias b"},
		{RECORD(INT_WITH("a", "'aliases':['b']")), RECORD(INT_WITH("b", "'aliases':['a']")), ""},
		{RECORD(""), NAMED("S", ",'aliases':['R']", ""), "one_way_alias"},
		{RECORD(INT("a")), RECORD(INT("a") "," INT_WITH("b", "'aliases':['a']")), "shared_alias b"},
		{NAMED("a.R", "", "{'name':'f','type':" FIXED(1) "}"),
		 NAMED("b.R", "", "{'name':'f','type':" FIXED(1) "}"), "namespace_changed"},
		{NAMED("a.R", "", ""), NAMED("b.R", ",'aliases':['a.R']", ""), ""},
		{NAMED("a.R", "", ""), "[" NAMED("a.R", "", INT("x")) "," NAMED("b.R", "", "") "]",
		 "wrong_union_branch"},
		{NAMED("a.R", "", ""), "[" NAMED("b.R", "", INT("x")) "," NAMED("a.R", "", "") "]", ""},
	};

	for (int i = 0; i < lengthof(cases); i++)
	{
		test_case("%s to %s", cases[i][0], cases[i][1]);

		Findings findings = review(cases[i][1], (const char *[]){cases[i][0], NULL});

		CHECK_INT(
			compare_schemas(strict_schema(cases[i][1]), strict_schema(cases[i][0]), true).count, 0);
		CHECK_TEXT(rule_summary(&findings), cases[i][2]);
		CHECK(findings.count == 0 || findings.items[0].version == 1);
	}
}

TEST(a_mistake_in_one_schema_is_warned_of_once)
{
	static const char *const cases[][2] = {
		{RECORD(INT_WITH("f", "'logicalType':'date'")), "misplaced_logical_type f"},
		{RECORD("{'name':'f','type':" LOGICAL("int", "date") ",'logicalType':'date'}"), ""},
		{FIELD_OF(LOGICAL("int", "timestamp-millis")), "invalid_logical_type f"},
		{FIELD_OF(LOGICAL("long", "TIMESTAMP_MILLIS")), "invalid_logical_type f"},
		{DECIMAL(2, 3), "invalid_logical_type"},
		{LOGICAL("string", "iban"), ""},
		{RECORD("{'name':'f','type':" ENUM("'A'", "") ",'default':'Z'}"), "unusable_default f"},
		{RECORD("{'name':'f','type':" FIXED(2) ",'default':'abcd'}"), "unusable_default f"},
		{RECORD("{'name':'f','type':" FIXED(2) ",'default':'\\u0000ÿ'}"), ""},
		{RECORD("{'name':'f','type':'bytes','default':'€'}"), "unusable_default f"},
		{RECORD("{'name':'f','type':" DECIMAL(9, 2) ",'default':'0.00'}"), "unusable_default f"},
		{RECORD("{'name':'f','type':[" DECIMAL(9, 2) ",'null'],'default':''}"),
		 "unusable_default f"},
		{RECORD("{'name':'f','type':" DECIMAL(9, 2) ",'default':'\\u0000'}"), ""},
		{RECORD("{'name':'f','type':'bytes','default':'0'}"), ""},
		{RECORD("{'name':'f','type':['null','string'],'default':'x'}"),
		 "default_not_first_branch f"},
		{RECORD("{'name':'f','type':['float','null'],'default':0.123456789123}"), ""},
	};

	for (int i = 0; i < lengthof(cases); i++)
	{
		Findings first = review(cases[i][0], (const char *[]){NULL});

		test_case("%s", cases[i][0]);
		CHECK_TEXT(rule_summary(&first), cases[i][1]);
		CHECK_INT(review(cases[i][0], (const char *[]){cases[i][0], NULL}).count, 0);
	}
}

TEST(a_field_that_returns_with_another_unit_is_warned_of)
{
	Findings findings = review(
		FIELD_OF(MICROS), (const char *[]){RECORD(""), FIELD_OF(MILLIS), FIELD_OF(MILLIS), NULL});

	if (CHECK_TEXT(rule_summary(&findings), "time_unit_changed f"))
		CHECK_INT(findings.items[0].version, 2);
	CHECK_INT(
		review(FIELD_OF(MICROS), (const char *[]){FIELD_OF(MICROS), FIELD_OF(MILLIS), NULL}).count,
		0);
}
