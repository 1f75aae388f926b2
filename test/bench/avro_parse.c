/*
 * avro_parse.c
 *	  Times our parsing and comparing of two Avro schemas, or avro-c's parsing of them.
 *
 * usage: avro_parse ours|avro-c SECONDS OLD NEW
 *
 * Prints pairs per second of processor time.  Both sides take every block of
 * memory from malloc and give it back; in a backend ours has palloc, which is faster.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <avro.h>

#include "formats/base/format.h"
#include "host.h"

#define PAIRS_PER_BATCH 100

__attribute__((noreturn)) static void
fail(const char *problem)
{
	fprintf(stderr, "%s\n", problem);
	exit(EXIT_FAILURE);
}

static const Schema *
parse_strictly(const char *text)
{
	return avro_format.parse(&(SchemaSource){.text = text, .length = strlen(text), .strict = true});
}

static void
run_ours(const char *old, const char *new)
{
	Findings findings = {0};

	avro_format.compare(parse_strictly(new), parse_strictly(old),
						(CompareOptions){.reader_is_new = true}, &findings);
	if (findings.count > 0)
		fail(findings.items[0].message);
	host_reset();
}

static void
parse_with_avro_c(const char *text)
{
	avro_schema_t schema;

	if (avro_schema_from_json_length(text, strlen(text), &schema) != 0)
		fail(avro_strerror());
	avro_schema_decref(schema);
}

static void
run_avro_c(const char *old, const char *new)
{
	parse_with_avro_c(old);
	parse_with_avro_c(new);
}

static double
seconds_used(void)
{
	return (double) clock() / CLOCKS_PER_SEC;
}

int
main(int argc, char **argv)
{
	if (argc != 5 || (strcmp(argv[1], "ours") != 0 && strcmp(argv[1], "avro-c") != 0))
		fail("usage: avro_parse ours|avro-c SECONDS OLD NEW");

	void (*run)(const char *, const char *) = strcmp(argv[1], "ours") == 0 ? run_ours : run_avro_c;
	double start = seconds_used();
	double end = start + strtod(argv[2], NULL);
	double pairs = 0;

	do
	{
		for (int i = 0; i < PAIRS_PER_BATCH; i++)
			run(argv[3], argv[4]);
		pairs += PAIRS_PER_BATCH;
	} while (seconds_used() < end);
	printf("%.0f\n", pairs / (seconds_used() - start));
	return EXIT_SUCCESS;
}
