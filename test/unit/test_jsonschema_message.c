/*
 * test_jsonschema_message.c
 *	  Validating, writing and reading values, beyond what the official suite covers.
 */
#include <inttypes.h>
#include <string.h>

#include "jsonschema_support.h"

static Jv *
value_of(const char *shorthand)
{
	return test_json(spelled_out(shorthand));
}

static Findings
violations_of(const char *schema, const char *value)
{
	Findings violations = {0};

	jsonschema_format.validate(load(schema), NULL, value_of(value), &violations);
	return violations;
}

static void
check_fit(const char *schema, const char *fitting, const char *unfitting)
{
	test_case("%s", schema);
	CHECK_TEXT(rules_and_paths(violations_of(schema, fitting)), "");
	CHECK(!accepts(load(schema), value_of(unfitting)));
}

TEST(each_violation_has_a_row_with_its_path)
{
	Findings violations = violations_of(
		"{'required':['id'],'additionalProperties':false,'properties':{'id':{},"
		"'buyer':{'oneOf':[{'type':'null'},{'type':'object','properties':{'age':{'minimum':0}}}]},"
		"'kind':{'anyOf':[{'const':1},{'const':2}]},"
		"'lines':{'uniqueItems':true,'items':{'properties':{'sku':{'type':'string','maxLength':2}}}}}}",
		"{'lines':[{'sku':'ab'},{'sku':7},{'sku':'abc'},{'sku':'ab'}],'buyer':{'age':-1},'kind':3,"
		"'x':1}");

	CHECK_TEXT(rules_and_paths(violations),
			   "type lines[1].sku; max_length lines[2].sku; unique_items lines[3]; "
			   "minimum buyer.age; any_of kind; not_allowed x; required id");
	CHECK_TEXT(violations.items[0].message, "The value 7 is not of type string.");
}

TEST(arithmetic_is_exact)
{
	check_fit("{'multipleOf':0.01}", "19.99", "19.991");
	check_fit("{'multipleOf':0.1}", "0.3", "0.30000000000000004");
	check_fit("{'multipleOf':1024}", "1e1000000000", "1e9");
	check_fit("{'multipleOf':3}", "-3e400", "1e400");
	check_fit("{'multipleOf':18446744073709551617}", "36893488147419103234",
			  "36893488147419103233");
	check_fit("{M20,'multipleOf':0}", "-0.0", "1");
	check_fit("{'maximum':18446744073709551615}", "18446744073709551615", "18446744073709551616");
	check_fit("{'exclusiveMinimum':0}", "1e-400", "-0.0");
	check_fit("{'minimum':-1.5}", "-1.50", "-1.5000000000000000000001");
	check_fit("{'type':'integer'}", "1.5e1", "1.55e1");
	check_fit("{M4,'type':'integer'}", "18446744073709551616", "1.0");
	check_fit("{'enum':[0,100]}", "-0.0", "1e3");
	check_fit("{'uniqueItems':true}", "[9007199254740993,9007199254740992]", "[[100],[1e2]]");
}

TEST(decimals_agree_with_integer_arithmetic)
{
	for (int i = 0; i < 2000; i++)
	{
		int64_t step = 1 + random_below(300);
		int64_t value = (random_below(2000) - 1000) * (i % 2 ? step : 1);
		int shift = random_below(5);
		int64_t scaled = value;

		for (int j = 0; j < shift; j++)
			scaled *= 10;

		const Jv *number = test_json(string_printf("%" PRId64 "e%d", value, shift - 3));

		test_case("%s against %" PRId64 "e-3", jv_text(number), step);
		CHECK_INT(accepts(load(string_printf("{'multipleOf':%" PRId64 "e-3}", step)), number),
				  scaled % step == 0);
		CHECK_INT(accepts(load(string_printf("{'maximum':%" PRId64 "e-3}", step)), number),
				  scaled <= step);
	}
}

TEST(patterns_are_read_as_ecmascript_reads_them)
{
	static const char *const patterns[][3] = {
		{"^[\\\\w-.]+$", "a-b.c", "a,b"},
		{"^[+-\\\\d]$", "-", ","},
		{"^a$", "a", "a\\n"},
		{"^\\\\d\\\\w$", "1a", "\\u0661a"},
		{"^\\\\s$", "\\u00a0", "a"},
		{"^[\\\\S]\\\\S$", "\\u00e9a", "\\ufeffa"},
		{"^[^]$", "\\n", ""},
		{"^[[:a]+$", "[:", "b"},
		{"^[.a.]$", ".", "b"},
		{"^\\\\u00e9\\\\ud83d\\\\udc32\\\\u{41}$", "\\u00e9\\ud83d\\udc32A", "eA"},
		{"^.$", "\\ud83d\\udc32", "ab"},
		{"^\\\\p{Uppercase_Letter}\\\\p{IsAlphabetic}$", "\\u00c9a", "aa"},
		{"^\\\\p{Script=Greek}$", "\\u03b1", "a"},
		{"^a\\u0000b$", "a\\u0000b", "a"},
	};

	for (int i = 0; i < lengthof(patterns); i++)
		check_fit(string_printf("{'pattern':'%s'}", patterns[i][0]),
				  string_printf("'%s'", patterns[i][1]), string_printf("'%s'", patterns[i][2]));
	CHECK_FAULT(FAULT_OVER_LIMIT, "cannot be run",
				accepts(load("{'pattern':'a{70000}'}"), jv_string("a")));
}

TEST(patterns_that_only_java_allows_are_run)
{
	check_fit("{'pattern':'^*.json$+'}", "'a.json'", "'a.jsonl'");
	check_fit("{'pattern':'a\\\\b{1}'}", "'a b'", "'ab'");
	check_fit("{'pattern':'^[$*^+]\\\\$+$'}", "'^$$'", "'($'");
	check_fit("{'pattern':'(?iu)^\\u00e9(?d-i:u)(?u)d$'}", "'\\u00c9ud'", "'\\u00c9Ud'");
}

TEST(a_format_is_not_enforced)
{
	check_fit("{'type':'string','format':'email'}", "'nobody'", "1");
}

TEST(encoding_writes_the_json_of_a_valid_value)
{
	const Schema *schema = load("{'properties':{'n':{'type':'number'}}}");
	Bytes payload = {0};

	jsonschema_format.encode(schema, NULL, value_of("{ 'n': 1.50, 's': 'a\\nb' }"), &payload);
	CHECK_TEXT(payload.data, "{\"n\":1.50,\"s\":\"a\\nb\"}");
	CHECK_FAULT(FAULT_INVALID_PAYLOAD, "at n: The value null is not of type number",
				jsonschema_format.encode(schema, NULL, value_of("{'n':null}"), &payload));
}

static const char *
read_as(const char *reader, const char *payload)
{
	payload = spelled_out(payload);
	return jv_text(jsonschema_format.decode(load("{}"), reader != NULL ? load(reader) : NULL, NULL,
											payload, strlen(payload)));
}

TEST(decoding_refuses_what_is_not_json)
{
	CHECK_TEXT(read_as(NULL, " [1.10] "), "[1.10]");
	CHECK_FAULT(FAULT_INVALID_PAYLOAD, "line 1", read_as(NULL, "{'a':"));
	CHECK_FAULT(FAULT_INVALID_PAYLOAD, "line 1", read_as(NULL, "{} x"));
	CHECK_FAULT(FAULT_INVALID_PAYLOAD, "line 1", read_as(NULL, "nan"));
	CHECK_FAULT(FAULT_INVALID_PAYLOAD, "line 1", read_as(NULL, "'\xFF'"));
}

TEST(a_reader_fills_in_its_defaults)
{
	const char *reader =
		"{'required':['n'],'properties':{'n':{'default':1},'bad':{'type':'string','default':null},"
		"'lines':{'items':{'oneOf':[{'type':'null'},{'$ref':'#/definitions/line'}]}}},"
		"'definitions':{'line':{'type':'object','properties':{'qty':{'default':2}}}}}";

	CHECK_TEXT(read_as(reader, "{'lines':[{},null,{'qty':5}],'x':0}"),
			   spelled_out("{'lines':[{'qty':2},null,{'qty':5}],'x':0,'n':1}"));
	CHECK_TEXT(read_as("{'maxProperties':0,'properties':{'n':{'default':1}}}", "{}"), "{}");
	CHECK_FAULT(FAULT_INVALID_PAYLOAD, "reader's schema at bad", read_as(reader, "{'bad':1}"));
}
