/*
 * fuzz_string_formats.c
 *	  JSON Schema's formats.  The input is one string, which each of them judges.
 */
#include <string.h>

#include "expect.h"
#include "formats/jsonschema/string_formats.h"
#include "host.h"

static bool
has(const char *format, const Jv *string)
{
	return js_has_format(format, string, &(Budget){INT64_MAX, "checking a format"});
}

static void
work(void *string)
{
	static const char *const others[] = {
		"date-time", "date", "time", "duration",	 "uuid",
		"email",	 "ipv4", "ipv6", "json-pointer", "relative-json-pointer",
		"regex"};

	EXPECT(!has("uri", string) || (has("uri-reference", string) && has("iri", string)));
	EXPECT(!has("hostname", string) || has("iri-reference", string));
	for (size_t i = 0; i < sizeof(others) / sizeof(*others); i++)
		has(others[i], string);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *text = string_copy((const char *) data, size);

	if (utf8_valid_length(text, size) == size)
		host_try(work, jv_string_of_length(text, size), &(Fault){0});
	host_reset();
	return 0;
}
