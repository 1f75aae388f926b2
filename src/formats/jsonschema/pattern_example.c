/*
 * pattern_example.c
 *	  A short string that a regular expression is likely to match.
 *
 * It reads only the common syntax, and ignores what looks ahead or back.
 */
#include <stdlib.h>
#include <string.h>

#include "formats/jsonschema/example.h"

#define MAX_GROUP_DEPTH 30
#define MAX_EXAMPLE_BYTES 1100

typedef struct Writer
{
	Bytes out;
	JsPatternChoice choice; /* its "extra" is used up as the string grows */
} Writer;

static const char *append_group(Writer *writer, const char *at, int depth);

/* A character that the escape \c matches. */
static char
escaped_example(char c, bool takes_last)
{
	static const char classes[] = "dswDSWnt";
	const char *found = strchr(classes, c);

	if (found == NULL)
		return c;
	return (takes_last ? "9 _z~~\n\t" : "0 aaa-\n\t")[found - classes];
}

/* The closing bracket, or the end of the pattern. */
static const char *
class_end(const char *at)
{
	while (*at != '\0' && *at != ']')
		at += at[0] == '\\' && at[1] != '\0' ? 2 : 1;
	return at;
}

static bool
class_may_hold(const char *at, const char *end, char c)
{
	for (; at < end; at++)
		if (*at == c || (at + 2 < end && at[1] == '-' && at[0] <= c && c <= at[2]) ||
			(at[0] == '\\' && at[1] == 'w' && c != '-') ||
			(at[0] == '\\' && at[1] == 'd' && c == '0'))
			return true;
	return false;
}

/* Append one character as it is, or what its escape matches, and give its end. */
static const char *
append_character(Writer *writer, const char *at)
{
	if (at[0] == '\\' && at[1] != '\0')
	{
		if (at[1] != 'b')
			bytes_append_char(&writer->out, escaped_example(at[1], writer->choice.takes_last));
		return at + 2;
	}
	do
		bytes_append_char(&writer->out, *at++);
	while ((*at & 0xC0) == 0x80);
	return at;
}

/* "at" is past the opening bracket. */
static const char *
append_class(Writer *writer, const char *at)
{
	const char *end = class_end(at);
	size_t start = writer->out.length;

	if (*at == '^')
	{
		const char *candidate = writer->choice.takes_last ? "Z0a-" : "a0Z-";

		while (candidate[1] != '\0' && class_may_hold(at + 1, end, *candidate))
			candidate++;
		bytes_append_char(&writer->out, *candidate);
	}
	else
	{
		while (at < end && (writer->out.length == start || writer->choice.takes_last))
		{
			bytes_truncate(&writer->out, start);
			at = append_character(writer, at);
		}
	}
	return end + (*end == ']');
}

/* Append an example of one atom, and give its end. */
static const char *
append_atom(Writer *writer, const char *at, int depth)
{
	if (at[0] == '(' && depth < MAX_GROUP_DEPTH)
	{
		size_t start = writer->out.length;
		bool is_plain = at[1] != '?' || at[2] == ':';

		at = append_group(writer, at + (at[1] == '?' && at[2] != '\0' ? 3 : 1), depth + 1);
		if (!is_plain)
			bytes_truncate(&writer->out, start);
		return at + (*at == ')');
	}
	if (*at == '[')
		return append_class(writer, at + 1);
	if (*at == '.')
		bytes_append_char(&writer->out, writer->choice.takes_last ? 'Z' : 'a');
	return strchr(".^$", *at) != NULL ? at + 1 : append_character(writer, at);
}

/* Repeat what starts at "start" as the quantifier and the choice allow, and give its end. */
static const char *
apply_quantifier(Writer *writer, size_t start, const char *at)
{
	Bytes *out = &writer->out;
	size_t length = out->length - start;
	long times = *at == '+';
	long most = *at == '?' ? 1 : MAX_EXAMPLE_BYTES;

	if (*at == '{')
	{
		char *rest;

		times = strtol(at + 1, &rest, 10);
		most = *rest != ',' ? times : rest[1] == '}' ? most : strtol(rest + 1, NULL, 10);
		at += strspn(at + 1, "0123456789,") + 1;
	}
	else if (*at != '+' && *at != '*' && *at != '?')
		return at;

	for (; times >= 0 && times < most && times < MAX_EXAMPLE_BYTES && length > 0 &&
		   writer->choice.extra > 0;
		 times++)
		writer->choice.extra -= (int64_t) length;
	if (times < 1)
		bytes_truncate(out, start);

	const char *atom = times > 1 ? string_copy(out->data + start, length) : NULL;

	for (long i = 1; i < times && length > 0 && out->length < MAX_EXAMPLE_BYTES; i++)
		bytes_append(out, atom, length);
	at += *at != '\0';
	return at + (*at == '?');
}

/* Keeps the first alternative or the last, and stops at the closing parenthesis. */
static const char *
append_group(Writer *writer, const char *at, int depth)
{
	size_t first = writer->out.length;
	size_t kept = SIZE_MAX;

	while (*at != '\0' && *at != ')')
	{
		size_t start = writer->out.length;

		host_check();
		if (*at != '|')
		{
			at = apply_quantifier(writer, start, append_atom(writer, at, depth));
			continue;
		}
		if (writer->choice.takes_last)
			bytes_truncate(&writer->out, first);
		else if (kept == SIZE_MAX)
			kept = start;
		at++;
	}
	if (kept < writer->out.length)
		bytes_truncate(&writer->out, kept);
	return at;
}

const Jv *
js_pattern_example(const JsPattern *pattern, JsPatternChoice choice)
{
	Writer writer = {.choice = choice};
	Bytes *text = &writer.out;

	bytes_append(text, "", 0);
	append_group(&writer, pattern->text, 0);

	/* A pattern that is not anchored lets anything follow. */
	for (; writer.choice.extra > 0 && text->length < MAX_EXAMPLE_BYTES; writer.choice.extra--)
		bytes_append_char(text, 'a');
	bytes_truncate(text, utf8_valid_length(text->data, strlen(text->data)));
	return jv_string(text->data);
}
