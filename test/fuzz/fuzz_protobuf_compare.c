/*
 * fuzz_protobuf_compare.c
 *	  Two files: comparing and reviewing them must end, and be consistent.
 *
 * With a third part, that is the schema, and the two are versions of its reference.
 */
#include "protobuf_input.h"

static int
breaks(const Schema *reader, const Schema *writer, bool reader_is_new)
{
	Findings findings = {0};

	protobuf_format.compare(reader, writer, (CompareOptions){reader_is_new}, &findings);
	expect_readable(findings);
	return findings.count;
}

static const Schema *
version_of(const Bytes *parts, int i)
{
	if (parts[2].data != NULL)
		return parse_with(parts[2].data, parts[i].data, i + 1, false);
	return parse_with(parts[i].data != NULL ? parts[i].data : "", NULL, 0, false);
}

static void
work(void *parts)
{
	const Schema *old = version_of(parts, 0);
	const Schema *new = version_of(parts, 1);
	Findings warnings = {0};

	EXPECT(breaks(old, old, true) == 0);
	EXPECT(breaks(new, old, true) == breaks(new, old, false));
	breaks(old, new, true);
	protobuf_format.review(new, schema_history_of((const Schema *[]){old, new}, 2), &warnings);
	protobuf_format.review(old, schema_history_of((const Schema *[]){new, old}, 2), &warnings);
	expect_readable(warnings);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return run_on_parts(work, 3, data, size);
}
