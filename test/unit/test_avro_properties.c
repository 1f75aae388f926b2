/*
 * test_avro_properties.c
 *	  What must hold of any Avro schema and value, tried on seeded random ones.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <avro.h>

#include "avro_support.h"
#include "formats/avro/schema.h"
#include "formats/base/digits.h"
#include "formats/base/iso8601.h"

#define ROUNDS 1000
#define PICK(array) ((array)[random_below(lengthof(array))])

/* Two generators with one seed make the same schema, but for the choices that one mutates. */
typedef struct Generator
{
	uint64_t seed;
	int mutate_one_in; /* or 0 */
	Bytes out;
} Generator;

static int
choose(Generator *gen, uint64_t place, int bound)
{
	uint64_t bits = (gen->seed + place) * 0x9e3779b97f4a7c15;

	if (gen->mutate_one_in > 0 && random_below(gen->mutate_one_in) == 0)
		return random_below(bound);
	return (int) ((bits ^ bits >> 29) * 0xbf58476d1ce4e5b9 >> 33) % bound;
}

static void generate_type(Generator *gen, uint64_t place, int depth, int shape);

static void
generate_record(Generator *gen, uint64_t place, int depth)
{
	static const char *const spaces[] = {"", "", ",'namespace':'a'", ",'namespace':'a.b'"};
	int count = 1 + choose(gen, place + 1, 4);

	bytes_printf(&gen->out,
				 "{'z':1.50,'type':'record','name':'R%llx'%s,'a':{'y':1,'x':2},'fields':[",
				 (unsigned long long) place, spaces[choose(gen, place + 2, 4)]);
	for (int i = 0; i < count; i++)
	{
		int shape = choose(gen, place + 3 + i, 10);

		bytes_printf(&gen->out, "%s{'name':'f%d','type':", i > 0 ? "," : "", i);
		if (shape == 9)
			bytes_printf(&gen->out, "['null','R%llx'],'default':null", (unsigned long long) place);
		else if (shape == 8)
			bytes_printf(&gen->out, "'double','default':%d,'aliases':['z%d','g%d']", i, i, i);
		else
			generate_type(gen, (place + i + 1) * 16, depth + 1, shape);
		bytes_append_text(&gen->out, "}");
	}
	bytes_append_text(&gen->out, "]}");
}

static void
generate_type(Generator *gen, uint64_t place, int depth, int shape)
{
	static const char *const leaves[] = {"'boolean'",
										 "'int'",
										 "'long'",
										 "'float'",
										 "'double'",
										 "'string'",
										 "'bytes'",
										 DECIMAL(30, 4),
										 LOGICAL("int", "date"),
										 LOGICAL("long", "timestamp-micros"),
										 LOGICAL("long", "time-micros")};
	int inner = choose(gen, place + 8, 8);

	if (depth > 3 || shape < 2)
		bytes_append_text(&gen->out, leaves[choose(gen, place + 9, lengthof(leaves))]);
	else if (shape == 2)
		bytes_printf(&gen->out, "{'type':'enum','name':'E%llx','symbols':['A','B'%s]%s}",
					 (unsigned long long) place, inner % 2 ? ",'C'" : "",
					 inner < 4 ? ",'default':'A'" : "");
	else if (shape == 3)
		bytes_printf(&gen->out, "{'type':'fixed','name':'F%llx','size':%d}",
					 (unsigned long long) place, 1 + inner);
	else if (shape == 7)
		generate_record(gen, place, depth);
	else
	{
		static const char *const openings[] = {
			"{'type':'array','items':", "{'type':'map','values':", "['null',"};

		bytes_append_text(&gen->out, openings[shape - 4]);
		generate_type(gen, place * 16, depth + 1, shape == 6 && inner == 6 ? 7 : inner);
		bytes_append_text(&gen->out, shape == 6 ? "]" : "}");
	}
}

static const Schema *
generate_schema(uint64_t seed, int mutate_one_in)
{
	Generator gen = {.seed = seed, .mutate_one_in = mutate_one_in};

	generate_record(&gen, 16, 0);
	test_case("%s", gen.out.data);
	return strict_schema(gen.out.data);
}

static Jv *
random_hex(int length)
{
	Bytes text = {0};

	bytes_append_text(&text, "\\x");
	while (length-- > 0)
		bytes_printf(&text, "%02x", random_below(128));
	return jv_string(text.data);
}

static Jv *
generate_value(const AvroType *type, int depth)
{
	static const char *const strings[] = {"", "plain", "é€😀", "\"\n"};
	int64_t integer = (int64_t) random_next() >> random_below(64);
	Jv *value = type->kind == AV_ARRAY ? jv_array() : jv_object();

	switch (type->kind)
	{
		case AV_NULL:
			return jv_null();
		case AV_BOOLEAN:
			return jv_boolean(integer & 1);
		case AV_INT:
		case AV_LONG:
			if (type->logical != NULL && type->logical->meaning == MEANING_TIME)
				return jv_integer(random_below(86400000));
			return jv_integer(type->kind == AV_INT ? (int32_t) integer : integer);
		case AV_FLOAT:
		case AV_DOUBLE:
			return jv_number(
				string_printf("%de%d", (int) (integer % 100000), random_below(40) - 20));
		case AV_STRING:
			return jv_string(PICK(strings));
		case AV_BYTES:
			return type->logical != NULL ? jv_number(string_printf("%llde%d", (long long) integer,
																   random_below(10) - 4))
										 : random_hex(1 + random_below(4));
		case AV_FIXED:
			return random_hex(type->count);
		case AV_ENUM:
			return type->symbols[random_below(type->count)];
		case AV_UNION:
			return generate_value(type->branches[depth > 5 ? 0 : random_below(type->count)], depth);
		case AV_RECORD:
			for (int i = 0; i < type->count; i++)
				jv_set(value, type->fields[i].name,
					   generate_value(type->fields[i].type, depth + 1));
			return value;
		default:
			for (int i = random_below(3); i > 0; i--)
			{
				Jv *element = generate_value(type->element, depth + 1);

				if (type->kind == AV_ARRAY)
					jv_append(value, element);
				else
					jv_set(value, strings[i], element);
			}
			return value;
	}
}

static Bytes
encoded(const Schema *schema, const Jv *value)
{
	Bytes out = {0};

	bytes_text(&out);
	avro_format.encode(schema, NULL, value, &out);
	return out;
}

TEST(printing_and_normalizing_are_stable)
{
	for (int round = 0; round < ROUNDS; round++, host_reset())
	{
		const Schema *schema = generate_schema(random_next(), 0);
		const char *canonical = avro_format.print(schema, PRINT_CANONICAL);
		const char *normalized = avro_format.print(schema, PRINT_NORMALIZED);
		const Schema *reparsed = schema_with(canonical, NULL);

		CHECK_TEXT(avro_format.print(reparsed, PRINT_CANONICAL), canonical);
		CHECK(avro_format.equivalent(schema, reparsed));
		CHECK_TEXT(avro_format.print(schema_with(normalized, NULL), PRINT_NORMALIZED), normalized);
		CHECK_INT(compare_schemas(schema, reparsed, true).count, 0);
		CHECK_INT(compare_schemas(schema_with(normalized, NULL), schema, true).count, 0);
	}
}

TEST(forward_is_backward_with_the_sides_swapped_and_a_pass_means_readable)
{
	int passes = 0;

	for (int round = 0; round < ROUNDS; round++, host_reset())
	{
		uint64_t seed = random_next();
		const Schema *writer = generate_schema(seed, 0);
		const Schema *reader = generate_schema(seed, 8);
		Findings backward = compare_schemas(reader, writer, true);
		Findings forward = compare_schemas(reader, writer, false);

		CHECK_TEXT(rule_summary(&forward), rule_summary(&backward));
		CHECK_TEXT(verbose_summary(&forward), verbose_summary(&backward));

		/* A change of logical type can pass and still be unreadable, but is warned of. */
		Findings warnings = {0};

		avro_format.review(reader, schema_history_of(&writer, 1), &warnings);
		if (backward.count > 0 || warnings.count > 0)
			continue;

		Bytes bytes = encoded(writer, generate_value(avro_root(writer), 0));

		passes++;
		CHECK(avro_format.validate(
			reader, NULL, avro_format.decode(writer, reader, NULL, bytes.data, bytes.length),
			NULL));
	}
	CHECK(passes > ROUNDS / 10 && passes < ROUNDS * 9 / 10);
}

/* Has avro-c read the bytes, and write out what it understood. */
static const char *
rewritten_by_avro_c(const Schema *schema, Bytes bytes)
{
	const char *text = avro_format.print(schema, PRINT_CANONICAL);
	avro_schema_t theirs;
	avro_value_t value;

	if (avro_schema_from_json_length(text, strlen(text), &theirs) != 0)
		return string_printf("%s", avro_strerror());

	avro_value_iface_t *class = avro_generic_class_from_schema(theirs);
	Bytes out = {.data = host_alloc(bytes.length + 1)};
	avro_reader_t reader = avro_reader_memory(bytes.data, (int64_t) bytes.length);
	avro_writer_t writer = avro_writer_memory(out.data, (int64_t) bytes.length);

	avro_generic_value_new(class, &value);
	CHECK_INT(avro_value_read(reader, &value), 0);
	CHECK_INT(avro_value_write(writer, &value), 0);
	out.length = avro_writer_tell(writer);
	avro_writer_free(writer);
	avro_reader_free(reader);
	avro_value_decref(&value);
	avro_value_iface_decref(class);
	avro_schema_decref(theirs);
	return to_hex(&out);
}

TEST(what_is_encoded_is_read_back_by_us_and_by_avro_c)
{
	for (int round = 0; round < ROUNDS; round++, host_reset())
	{
		const Schema *schema = generate_schema(random_next(), 0);
		Bytes bytes = encoded(schema, generate_value(avro_root(schema), 0));
		Bytes again =
			encoded(schema, avro_format.decode(schema, NULL, NULL, bytes.data, bytes.length));

		CHECK_TEXT(to_hex(&again), to_hex(&bytes));
		CHECK_TEXT(rewritten_by_avro_c(schema, bytes), to_hex(&bytes));
		CHECK_FAULT(
			FAULT_INVALID_PAYLOAD, "ends too soon",
			avro_format.decode(schema, NULL, NULL, bytes.data, random_below((int) bytes.length)));
	}
}

TEST(any_float_survives_its_spelling)
{
	for (int round = 0; round < 20 * ROUNDS; round++, host_reset())
	{
		uint64_t bits = random_next() >> (round % 10 == 0 ? 20 : 0);
		bool single = round % 2;
		double value;
		double back;
		float narrow;

		memcpy(&value, &bits, sizeof(value));
		memcpy(&narrow, &bits, sizeof(narrow));
		if (round % 3 == 0)
			narrow = (float) (value = (double) (bits % 100000000) / 1000);
		value = single ? narrow : value;
		test_case("%a", value);
		CHECK(float_from_json(float_to_json(value, single), single, &back));
		CHECK(back == value || (isnan(back) && isnan(value)));
	}
}

TEST(timestamps_agree_with_the_c_library)
{
	for (int round = 0; round < 20 * ROUNDS; round++, host_reset())
	{
		time_t seconds = (time_t) (random_next() % 315537897600) - 62135596800;
		struct tm parts;
		Moment back;

		gmtime_r(&seconds, &parts);

		const char *expected = string_printf("%04d-%02d-%02dT%02d:%02d:%02d.250Z",
											 parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday,
											 parts.tm_hour, parts.tm_min, parts.tm_sec);

		CHECK_TEXT(iso_format((Moment){seconds, 250000000}, ISO_TIMESTAMP, 3), expected);
		CHECK(iso_parse(expected, strlen(expected), ISO_TIMESTAMP, &back));
		CHECK_INT(back.seconds, seconds);
	}
	CHECK_TEXT(iso_format((Moment){253402300799, 0}, ISO_TIMESTAMP, 0), "9999-12-31T23:59:59Z");
	CHECK_TEXT(iso_format((Moment){253402300800, 0}, ISO_TIMESTAMP, 0), NULL);
}
