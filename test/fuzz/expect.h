/*
 * expect.h
 *	  What every fuzz target asks of a result.  A failure aborts.
 */
#ifndef SCHEMAREG_FUZZ_EXPECT_H
#define SCHEMAREG_FUZZ_EXPECT_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats/base/format.h"

#define EXPECT(condition)                                                                          \
	((condition) ? (void) 0 : (fprintf(stderr, "failed: %s\n", #condition), abort()))

/* PostgreSQL takes every message and text as UTF-8 on trust. */
static inline void
expect_utf8(const char *text)
{
	EXPECT(text == NULL || utf8_valid_length(text, strlen(text)) == strlen(text));
}

static inline void
expect_same(const char *text, const char *expected)
{
	if (strcmp(text, expected) != 0)
		fprintf(stderr, "%s\n--- against\n%s\n", text, expected);
	EXPECT(strcmp(text, expected) == 0);
}

static inline void
expect_readable(Findings findings)
{
	for (int i = 0; i < findings.count; i++)
	{
		EXPECT(findings.items[i].message != NULL);
		expect_utf8(findings.items[i].path);
		expect_utf8(findings.items[i].message);
		expect_utf8(findings.items[i].hint);
		expect_utf8(findings.items[i].verbose);
	}
}

#endif
