/*
 * pattern.h
 *	  JSON Schema's regular expressions, run by PCRE2.
 */
#ifndef SCHEMAREG_JSONSCHEMA_PATTERN_H
#define SCHEMAREG_JSONSCHEMA_PATTERN_H

#include "formats/base/format.h"

typedef struct JsPattern
{
	const char *text;
	size_t length;
	const void *code;	 /* NULL if PCRE2 could not compile it */
	const char *problem; /* then, why not */
	bool is_malformed;	 /* as opposed to well formed and beyond PCRE2 */
	size_t size;		 /* of the code, in bytes */
} JsPattern;

/* Scratch space for matching, made on first use.  Start from {0}. */
typedef struct JsMatcher
{
	void *data;
	void *context;
	Budget *budget;
	size_t position;
} JsMatcher;

extern const JsPattern *js_pattern_compile(const char *text, size_t length);

/* Whether it matches anywhere in the text.  Raises FAULT_OVER_LIMIT when it cannot tell. */
extern bool js_pattern_matches(const JsPattern *pattern, const char *text, size_t length,
							   JsMatcher *matcher, Budget *budget);

extern void js_matcher_release(JsMatcher *matcher);

#endif
