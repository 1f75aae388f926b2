/*
 * test_jsonschema_properties.c
 *	  What must hold for any JSON Schema, tried on seeded random ones.
 */
#include <string.h>

#include "formats/jsonschema/inclusion.h"
#include "jsonschema_support.h"

#define ROUNDS 1500
#define PICK(array) ((array)[random_below(lengthof(array))])

/* @ stands for a subschema, and ^ for one that applies to a member and so may be recursive. */
static const char *const keywords[] = {
	"'type':'object'",
	"'type':'array'",
	"'type':'string'",
	"'type':'integer'",
	"'type':['number','null']",
	"'enum':[1,'a',null]",
	"'enum':['a','bb',[],{}]",
	"'const':2",
	"'maximum':2",
	"'maximum':1.50",
	"'exclusiveMaximum':2",
	"'minimum':1e0",
	"'multipleOf':2",
	"'multipleOf':0.5",
	"'maxLength':1",
	"'minLength':1",
	"'pattern':'^a'",
	"'required':['a']",
	"'maxProperties':1",
	"'properties':{'a':^}",
	"'properties':{'b':^,'a':^}",
	"'patternProperties':{'^b':^}",
	"'patternProperties':{'a|c':^}",
	"'additionalProperties':^",
	"'unevaluatedProperties':^",
	"'propertyNames':@",
	"'dependentRequired':{'a':['b']}",
	"'dependentSchemas':{'a':@}",
	"'dependencies':{'b':@}",
	"'items':^",
	"'prefixItems':[^]",
	"'unevaluatedItems':^",
	"'contains':^",
	"'maxContains':1",
	"'minItems':1",
	"'uniqueItems':true",
	"'allOf':[@,@]",
	"'anyOf':[@,@]",
	"'oneOf':[@,@]",
	"'not':@",
	"'if':@,'then':@",
	"'if':@,'else':@",
	"'default':1",
};

/* The choices that make a schema.  Changing one gives a near relation. */
typedef struct Genome
{
	int genes[256];
} Genome;

static void
write_schema(Bytes *out, const Genome *genome, unsigned place, int depth, bool may_recurse)
{
	int gene = genome->genes[place % lengthof(genome->genes)];

	if (depth >= 3 || (depth > 0 && gene % 8 == 0))
	{
		static const char *const leaves[] = {"true", "false", "{'type':'string'}", "{'$ref':'#'}"};

		bytes_append_text(out, leaves[gene / 8 % (may_recurse ? 4 : 3)]);
		return;
	}

	bytes_append_text(out, depth == 0 && genome->genes[1] % 2 == 0 ? "{M20," : "{");
	for (int i = 0; i <= gene % 3; i++)
	{
		unsigned own = place * 13 + 2 + 4 * i;
		const char *at =
			keywords[genome->genes[own % lengthof(genome->genes)] % lengthof(keywords)];

		for (bytes_append_text(out, i > 0 ? "," : ""); *at != '\0'; at++)
		{
			if ((*at == '@' || *at == '^') && at[-1] != '\'')
				write_schema(out, genome, ++own, depth + 1, may_recurse || *at == '^');
			else
				bytes_append_char(out, *at);
		}
	}
	bytes_append_char(out, '}');
}

static const char *
text_of(const Genome *genome)
{
	Bytes text = {0};

	write_schema(&text, genome, 0, 0, false);
	return text.data;
}

static Jv *
random_value(int depth)
{
	static const char *const scalars[] = {"null", "true", "0",	  "1",	   "2",		"3",
										  "1.5",  "0.25", "\"\"", "\"a\"", "\"bb\""};
	static const char *const names[] = {"a", "b", "c", "bc", "d"};
	int kind = random_below(depth < 3 ? 4 : 1);
	Jv *value = kind == 0 ? test_json(PICK(scalars)) : kind == 1 ? jv_array() : jv_object();

	for (int n = kind == 0 ? 0 : random_below(3); n > 0; n--)
	{
		if (kind == 1)
			jv_append(value, random_value(depth + 1));
		else
			jv_set(value, PICK(names), random_value(depth + 1));
	}
	return value;
}

/* Call "check" on pairs of schemas that differ a little. */
static void
for_random_pairs(void (*check)(const Schema *old, const Schema *new))
{
	for (int round = 0; round < ROUNDS; round++)
	{
		uint64_t mark = host_mark();
		Genome genome;

		for (int i = 0; i < lengthof(genome.genes); i++)
			genome.genes[i] = random_below(1000000);

		const char *old = text_of(&genome);
		const char *new = old;

		while (strcmp(old, new) == 0)
		{
			genome.genes[random_below(lengthof(genome.genes))] = random_below(1000000);
			new = text_of(&genome);
		}
		test_case("%s to %s", old, new);
		check(load(old), load(new));
		host_release(mark);
	}
}

static void
check_printing(const Schema *schema, const Schema *other)
{
	for (PrintStyle style = PRINT_CANONICAL; style <= PRINT_NORMALIZED; style++)
	{
		const char *text = jsonschema_format.print(schema, style);
		const Schema *again = load_text(text, NULL);
		const Jv *value = random_value(0);

		CHECK_TEXT(jsonschema_format.print(again, style), text);
		CHECK_TEXT(differences(backward(schema, again, false)), "");
		CHECK_TEXT(differences(backward(again, schema, false)), "");
		CHECK_INT(accepts(again, value), accepts(schema, value));
	}
}

TEST(printing_and_normalizing_change_nothing_the_second_time)
{
	for_random_pairs(check_printing);
}

static void
check_directions(const Schema *old, const Schema *new)
{
	Findings forward = {0};

	jsonschema_format.compare(old, new, (CompareOptions){.reader_is_new = false}, &forward);
	CHECK_TEXT(differences(forward), differences(backward(new, old, false)));
	CHECK(forward.count > 0 || backward(new, old, true).count == 0);
}

TEST(forward_is_backward_swapped_and_lenient_is_no_stricter)
{
	for_random_pairs(check_directions);
}

static int proofs;
static int refuted;
static int noticed;

static void
check_review(const Schema *old, const Schema *new)
{
	JsValidator validator = {.budget = {10000000, "proving"}};
	JsProver prover = {.validator = &validator, .steps_left = 1000000};
	bool proved = js_proves_inclusion(&prover, ((const JsSchema *) old)->root,
									  ((const JsSchema *) new)->root);
	const Jv *witness = NULL;

	for (int i = 0; i < 60 && witness == NULL; i++)
	{
		const Jv *value = random_value(0);

		if (accepts(old, value) && !accepts(new, value))
			witness = value;
	}
	proofs += proved;
	if (proved && witness != NULL)
		FAIL("inclusion was proved, but %s refutes it", jv_text(witness));
	if (witness != NULL && backward(old, new, false).count == 0)
	{
		refuted++;
		noticed += strstr(rules_and_paths(review_of(old, new)), "hidden_narrowing") != NULL ||
				   strstr(rules_and_paths(review_of(old, new)), "newly_required") != NULL;
	}
}

TEST(proofs_hold_and_the_review_finds_most_of_what_random_values_do)
{
	for_random_pairs(check_review);
	test_case("%d proofs; %d of %d wrong passes noticed", proofs, noticed, refuted);
	CHECK(proofs > ROUNDS / 10);
	CHECK(refuted > ROUNDS / 50);
	CHECK(noticed * 10 >= refuted * 8);
}

static void
check_round_trip(const Schema *schema, const Schema *other)
{
	const Jv *value = random_value(0);
	Findings violations = {0};
	Bytes payload = {0};
	bool valid = jsonschema_format.validate(schema, NULL, value, &violations);

	CHECK_INT(accepts(schema, value), valid);
	CHECK_INT(violations.count == 0, valid);
	if (!valid)
	{
		CHECK_FAULT(FAULT_INVALID_PAYLOAD, violations.items[0].message,
					jsonschema_format.encode(schema, NULL, value, &payload));
		return;
	}
	jsonschema_format.encode(schema, NULL, value, &payload);
	CHECK(jv_equal(jsonschema_format.decode(schema, NULL, NULL, payload.data, payload.length),
				   value));
	CHECK(accepts(schema,
				  jsonschema_format.decode(schema, schema, NULL, payload.data, payload.length)));
}

TEST(what_is_valid_is_written_and_read_back)
{
	for_random_pairs(check_round_trip);
}
