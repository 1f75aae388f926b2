/*
 * test_jsonschema_review.c
 *	  Changes on which Confluent's verdict is wrong, and harmless ones that must pass in silence.
 */
#include <string.h>

#include "jsonschema_support.h"

static void
check_review(const char *old, const char *new, bool passes, const char *expected)
{
	test_case("%s to %s", old, new);
	CHECK_INT(backward(load(old), load(new), false).count == 0, passes);
	CHECK_TEXT(rules_and_paths(review_of(load(old), load(new))), expected);
}

#define NARROWS(old, new, path) check_review(old, new, true, "hidden_narrowing" path)
#define IS_SAFE(old, new) check_review(old, new, false, "refused_though_safe")
#define IS_QUIET(old, new) check_review(old, new, true, "")

#define S "{'type':'string'}"
#define I "{'type':'integer'}"
#define N "{'type':'null'}"

TEST(a_requirement_that_the_check_overlooks)
{
	check_review("{'type':'object'}", "{'type':'object','required':['a']}", true,
				 "newly_required a");
	check_review("{'items':{'properties':{'a':" S "}}}",
				 "{'items':{'properties':{'a':{'type':'string','default':'x'}},'required':['a']}}",
				 true, "newly_required [].a");
}

TEST(keywords_that_the_check_overlooks)
{
	NARROWS("{'patternProperties':{'^x\\\\d':" S "}}", "{'patternProperties':{'^x\\\\d':" I "}}",
			" x0");
	NARROWS("{'patternProperties':{'^x':" S "},'additionalProperties':false}",
			"{'additionalProperties':false}", " x");
	NARROWS("{'patternProperties':{'^x':{}}}",
			"{'patternProperties':{'^x':{}},'properties':{'b':" I "}}", " b");
	NARROWS("{'type':'object'}", "{'type':'object','propertyNames':{'maxLength':1}}", "");
	NARROWS("{'type':'array'}", "{'type':'array','contains':" S "}", "");
	NARROWS("{'if':" S ",'then':{'maxLength':9}}", "{'if':" S ",'then':false}", "");
	NARROWS(
		"{'properties':{'k':{'enum':[7,8]}},'if':{'properties':{'k':{'const':7}},'required':['k']},"
		"'then':{'minProperties':1}}",
		"{'properties':{'k':{'enum':[7,8]}},'if':{'properties':{'k':{'const':7}},'required':['k']},"
		"'then':{'minProperties':2}}",
		"");
	NARROWS("{M20,'type':'object','$defs':{}}",
			"{M20,'type':'object','$defs':{},'unevaluatedProperties':false}", " other");
	check_review("{'properties':{'to':" S "}}",
				 "{'properties':{'to':{'type':'string','format':'email'}}}", true,
				 "format_added to");
}

TEST(types_and_unions_that_the_check_misjudges)
{
	NARROWS("{'maxLength':3}", "{'maxLength':3,'type':'string'}", "");
	NARROWS(I, "{'oneOf':[" I ",{'type':'number'}]}", "");
	NARROWS("{M20,'anyOf':[" S "," N "]}", "{M20,'anyOf':[{'type':'string','enum':['a']}," N "]}",
			"");
}

TEST(references_that_the_check_stops_following)
{
	const char *chain =
		"{'required':['id'],'properties':{'id':{'type':'string','pattern':'^\\\\p{Lu}$'},"
		"'p':{'$ref':'#/definitions/a'}},"
		"'definitions':{'a':{'$ref':'#/definitions/b'},'b':%s}}";

	NARROWS(string_printf(chain, S), string_printf(chain, I), " p");
	NARROWS("{'properties':{'n':{'$ref':'#'}}}",
			"{'properties':{'n':{'properties':{'n':{'maxProperties':0}}}}}", " n.n");
}

TEST(numbers_that_the_check_misjudges)
{
	NARROWS("{'exclusiveMaximum':10,'maximum':20}", "{'exclusiveMaximum':5,'maximum':20}", "");
	NARROWS("{M4,'maximum':5}", "{M4,'maximum':5,'exclusiveMaximum':true}", "");
	NARROWS("{'multipleOf':4}", "{'multipleOf':2.5}", "");
	NARROWS("{'maximum':9007199254740993}", "{'maximum':9007199254740992}", "");
}

TEST(a_warning_shows_its_witness)
{
	Findings findings =
		review_of(load("{'type':'object'}"), load("{'type':'object','required':['a']}"));

	CHECK_INT(findings.items[0].severity, SEVERITY_WARNING);
	CHECK_INT(findings.items[0].version, 1);
	CHECK_CONTAINS(findings.items[0].message,
				   "such as {}. The required property \"a\" is missing.");
}

TEST(a_needless_refusal_is_pointed_out)
{
	IS_SAFE("{'const':'a'}", "{'enum':['a','b']}");
	IS_SAFE("{'enum':['a']}", S);
	IS_SAFE(I, "{'type':'integer','format':'int32'}");
	IS_SAFE("{'type':'string','enum':['a']}", "{'anyOf':[" N ",{'type':'string','enum':['a']}]}");
	IS_SAFE("{'anyOf':[" I ",{'type':'number'}]}", "{'anyOf':[{'type':'number'}]}");
	IS_SAFE("{'anyOf':[" S "," I "]}", "{'oneOf':[" S "," I "]}");
	IS_SAFE(S, "{'type':'string','minLength':0}");
	IS_SAFE("{'type':'object'}", "{'type':'object','additionalProperties':{}}");
	IS_SAFE("{'maximum':5}", "{'exclusiveMaximum':6}");
	IS_SAFE("{'multipleOf':1}", "{'multipleOf':0.5}");
	IS_SAFE("{'enum':[1]}", "{'enum':[1.0]}");
	IS_SAFE(S,
			"{'$ref':'#/definitions/a','definitions':{'a':{'$ref':'#/definitions/b'},'b':" S "}}");
	check_review("{'type':'array'}", "{'type':'array','items':{}}", false,
				 "refused_though_safe []");
}

TEST(harmless_changes_and_plain_errors_get_no_warning)
{
	IS_QUIET(S, "{'oneOf':[" N "," S "]}");
	IS_QUIET("{'type':'string','format':'email'}", "{'type':['string','null'],'format':'email'}");
	IS_QUIET(S, "{'type':'string','format':'x-colour'}");
	IS_QUIET("{'additionalProperties':false}",
			 "{'additionalProperties':false,'properties':{'a':{'format':'email'}}}");
	check_review(S, I, false, "");

	/* What LENIENT allows on purpose. */
	check_review("{'type':'object'}", "{'type':'object','properties':{'a':" S "}}", false, "");
	check_review("{'properties':{'a':" S "}}", "{'additionalProperties':false}", false, "");
}
