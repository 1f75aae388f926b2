/*
 * fuzz_json.c
 *	  Whatever the JSON parser accepts must survive being written and read again.
 */
#include <stdlib.h>
#include <string.h>

#include "formats/base/json.h"
#include "host.h"

typedef struct Attempt
{
	const char *text;
	size_t length;
	JvSyntax syntax;
	Jv *value;
} Attempt;

static void
parse(void *arg)
{
	Attempt *attempt = arg;

	attempt->value = jv_parse(attempt->text, attempt->length, attempt->syntax);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	JvSyntax syntax = {.comments = size & 1, .trailing_text = size & 2, .non_finite = size & 4};
	Attempt attempt = {(const char *) data, size, syntax};
	Fault fault;

	if (host_try(parse, &attempt, &fault))
	{
		const char *text = jv_text(attempt.value);

		if (!jv_equal(jv_parse(text, strlen(text), (JvSyntax){0}), jv_sorted(attempt.value)))
			abort();
	}
	else if (utf8_valid_length(fault.message, strlen(fault.message)) != strlen(fault.message))
		abort();
	host_reset();
	return 0;
}
