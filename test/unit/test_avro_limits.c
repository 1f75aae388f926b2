/*
 * test_avro_limits.c
 *	  Avro schemas built to explode, and growth below the limits.
 *
 * Work is measured in memory asked for and in checks made, never in time.
 */
#include <string.h>

#include "avro_support.h"

/* A union of records T0 to Tn, in which each has "width" fields of the one before. */
static const char *
layered(int levels, int width, const char *leaf, const char *field_extras)
{
	Bytes text = {0};

	bytes_printf(&text, "[{'type':'record','name':'T0','fields':[{'name':'x','type':%s}]}", leaf);
	for (int level = 1; level <= levels; level++)
	{
		bytes_printf(&text, ",{'type':'record','name':'T%d','fields':[", level);
		for (int i = 0; i < width; i++)
			bytes_printf(&text, "%s{'name':'f%d','type':'T%d'%s}", i > 0 ? "," : "", i, level - 1,
						 field_extras);
		bytes_append_text(&text, "]}");
	}
	bytes_append_text(&text, "]");
	return text.data;
}

/* The top layer, with the layers as a reference. */
static const Schema *
top_of(int levels, int width, const char *leaf, const char *field_extras)
{
	Dependency layers = {.name = "layers",
						 .text = requote(layered(levels, width, leaf, field_extras))};
	const char *text = string_printf("\"T%d\"", levels);

	return avro_format.parse(&(SchemaSource){text, strlen(text), &layers, 1, true});
}

TEST(a_type_reached_by_two_to_the_sixty_paths_gets_a_verdict)
{
	const Schema *ints = top_of(60, 2, "'int'", "");
	const Schema *longs = top_of(60, 2, "'long'", "");
	Findings findings = compare_schemas(ints, longs, true);
	Findings warnings = {0};

	CHECK_INT(compare_schemas(longs, ints, true).count, 0);
	CHECK_INT(findings.count, 1001);
	CHECK_TEXT(findings.items[1000].rule, "more_differences");
	avro_format.review(top_of(60, 2, "'double'", ""), schema_history_of(&longs, 1), &warnings);
	CHECK_INT(warnings.count, 1);

	/* Each record is listed once: two fields for each level, and the leaf. */
	SchemaFields fields = {0};

	avro_format.list_fields(ints, &fields);
	CHECK_INT(fields.count, 2 * 60 + 1);
}

TEST(defaults_that_double_at_each_level_are_valid_but_cannot_be_written)
{
	const Schema *schema = top_of(60, 2, "'null','default':null", ",'default':{}");
	Findings warnings = {0};

	avro_format.review(schema, schema_history_of(NULL, 0), &warnings);
	CHECK_INT(warnings.count, 0);
	CHECK_FAULT(FAULT_OVER_LIMIT, "fitting the value",
				avro_format.validate(schema, NULL, jv_object(), NULL));
	CHECK_FAULT(FAULT_OVER_LIMIT, "more values", avro_format.decode(schema, NULL, NULL, "", 0));
}

TEST(a_long_chain_of_names_works_up_to_the_limit)
{
	const Schema *chain = top_of(2000, 1, "'int'", "");
	const Schema *other = top_of(2000, 1, "'string'", "");
	const Schema *too_long = top_of(10000, 1, "'int'", "");
	SchemaFields fields = {0};

	CHECK(!avro_format.equivalent(chain, other));
	CHECK_INT(compare_schemas(chain, other, true).count, 1);
	avro_format.list_fields(chain, &fields);
	CHECK_INT(fields.count, 2001);
	CHECK_FAULT(FAULT_OVER_LIMIT, "500 levels", avro_format.print(chain, PRINT_CANONICAL));
	CHECK_FAULT(FAULT_OVER_LIMIT, "2500 levels", compare_schemas(too_long, too_long, true));
	CHECK_FAULT(FAULT_OVER_LIMIT, "2500 levels", avro_format.list_fields(too_long, &fields));
	CHECK_FAULT(FAULT_OVER_LIMIT, "2500 levels",
				avro_format.review(too_long, schema_history_of(NULL, 0), &(Findings){0}));
}

TEST(nested_unions_of_lookalike_records_take_linear_work)
{
	const Schema *schema = strict_schema(
		"[{'type':'record','name':'A','fields':[{'name':'x','type':['null','A','B']},{'name':'y','type':'int'}]},"
		"{'type':'record','name':'B','fields':[{'name':'x','type':['null','A','B']},{'name':'y','type':'string'}]}]");
	const Jv *value = jv_null();
	Bytes out = {0};

	for (int i = 0; i < 400; i++)
	{
		Jv *outer = test_json("{\"y\":\"\"}");

		jv_set(outer, "x", value);
		value = outer;
	}

	uint64_t before = host_checks();

	avro_format.encode(schema, NULL, value, &out);
	CHECK_INT(out.length, 2 * 400 + 1);
	CHECK(host_checks() - before < 50 * 400);
}

TEST(a_huge_namespace_on_many_names_is_over_a_limit)
{
	Bytes text = {0};

	bytes_printf(&text, "{'type':'record','name':'R','namespace':'n%01000000d','fields':[", 0);
	for (int i = 0; i < 1000; i++)
		bytes_printf(&text, "%s{'name':'f%d','type':'R'}", i > 0 ? "," : "", i);
	bytes_append_text(&text, "]}");
	CHECK_FAULT(FAULT_OVER_LIMIT, "parsing the schema", strict_schema(text.data));
}

/* Fields, symbols and union branches, "count" of each. */
static const char *
wide_schema(int count)
{
	Bytes text = {0};

	bytes_append_text(&text, "{'type':'record','name':'R','fields':[");
	for (int i = 0; i < count; i++)
		bytes_printf(&text,
					 "{'name':'f%d','type':['null','double'],'default':1.5,'aliases':['g%d']},", i,
					 i);
	bytes_append_text(&text, "{'name':'u','type':[");
	for (int i = 0; i < count; i++)
		bytes_printf(&text, "{'type':'record','name':'B%d','fields':[]},", i);
	bytes_append_text(&text, "{'type':'enum','name':'E','symbols':['S'");
	for (int i = 0; i < count; i++)
		bytes_printf(&text, ",'S%d'", i);
	bytes_append_text(&text, "]}]}]}");
	return text.data;
}

static void
use_in_every_way(const char *text)
{
	const Schema *schema = strict_schema(text);
	const Schema *normalized = schema_with(avro_format.print(schema, PRINT_NORMALIZED), NULL);
	Bytes out = {0};

	CHECK(avro_format.equivalent(schema, normalized));
	CHECK_INT(compare_schemas(schema, normalized, true).count, 0);
	avro_format.review(schema, schema_history_of(&normalized, 1), &(Findings){0});
	avro_format.list_fields(schema, &(SchemaFields){0});
	avro_format.encode(schema, NULL, test_json("{\"u\":\"S\"}"), &out);
	CHECK_TEXT(jv_get_text(avro_format.decode(schema, normalized, NULL, out.data, out.length), "u"),
			   "S");
}

TEST(ten_times_the_schema_is_about_ten_times_the_work)
{
	uint64_t bytes[2];
	uint64_t checks[2];

	for (int i = 0; i < 2; i++, host_reset())
	{
		const char *text = wide_schema(i == 0 ? 4200 : 42000);

		CHECK(i == 0 || strlen(text) > 5000000);
		bytes[i] = host_bytes_allocated();
		checks[i] = host_checks();
		use_in_every_way(text);
		bytes[i] = host_bytes_allocated() - bytes[i];
		checks[i] = host_checks() - checks[i];
	}
	CHECK(bytes[1] < 13 * bytes[0]);
	CHECK(checks[1] < 11 * checks[0]);
}
