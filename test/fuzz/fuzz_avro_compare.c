/*
 * fuzz_avro_compare.c
 *	  Comparing and reviewing two Avro schemas, one on each line.
 */
#include "avro_fuzzing.h"

static Findings
compare(const Schema *reader, const Schema *writer, bool reader_is_new)
{
	Findings findings = {0};

	avro_format.compare(reader, writer, (CompareOptions){.reader_is_new = reader_is_new},
						&findings);
	expect_readable(findings);
	return findings;
}

static void
check_pair(void *arg)
{
	FuzzInput *input = arg;
	const Schema *old = parse_text(take_line(input), false);
	const Schema *new = parse_text(take_line(input), false);
	Findings warnings = {0};

	input->must_not_fail = true;
	EXPECT((compare(new, old, true).count == 0) == (compare(new, old, false).count == 0));
	compare(old, new, false);

	/* Only an alias that matches twice can set a schema against itself. */
	if (strstr(avro_format.print(new, PRINT_IDENTITY), "\"aliases\"") == NULL)
		EXPECT(compare(new, new, true).count == 0);
	avro_format.review(new, schema_history_of((const Schema *[]){old, new, old}, 3), &warnings);
	expect_readable(warnings);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return run_input(check_pair, data, size);
}
