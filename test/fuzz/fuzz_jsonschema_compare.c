/*
 * fuzz_jsonschema_compare.c
 *	  Two schemas and a reference: comparing and reviewing them must end, and be consistent.
 */
#include "jsonschema_input.h"

static bool
reads(const Schema *reader, const Schema *writer, bool reader_is_new, bool lenient)
{
	Findings findings = {0};

	jsonschema_format.compare(reader, writer, (CompareOptions){reader_is_new, lenient}, &findings);
	expect_readable(findings);
	return findings.count == 0;
}

static void
work(void *arg)
{
	const char **lines = arg;
	const Schema *old = parse_with(lines[0], lines[2], false);
	const Schema *new = parse_with(lines[1], lines[2], false);
	Findings warnings = {0};

	EXPECT(reads(old, old, true, false));
	EXPECT(reads(new, old, true, false) == reads(new, old, false, false));
	reads(old, new, true, true);
	jsonschema_format.review(new, schema_history_of(&old, 1), &warnings);
	expect_readable(warnings);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return run_on_lines(work, data, size);
}
