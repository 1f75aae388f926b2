/*
 * escape.c
 *	  Names and labels that Avro and Protobuf forbid, mapped there and back.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "formats/base/buffer.h"
#include "tables/escape.h"

#define MIN_DIGITS 4
#define MAX_DIGITS 6

/* How many hexadecimal digits follow "_x"; 0 if the text does not start so. */
static size_t
escape_digits(const char *text)
{
	return text[0] == '_' && text[1] == 'x' ? strspn(text + 2, "0123456789ABCDEF") : 0;
}

static bool
stands_for_itself(const char *at, bool is_first)
{
	if (*at == '_')
		return escape_digits(at) < MIN_DIGITS;
	return (*at >= 'a' && *at <= 'z') || (*at >= 'A' && *at <= 'Z') ||
		   (*at >= '0' && *at <= '9' && !is_first);
}

char *
name_escape(const char *name)
{
	Bytes out = {0};

	for (const char *at = name; *at != '\0'; at += pg_utf_mblen((const unsigned char *) at))
	{
		if (stands_for_itself(at, at == name))
			bytes_append_char(&out, *at);
		else
			bytes_printf(&out, "_x%04X_", (unsigned) utf8_to_unicode((const unsigned char *) at));
	}
	return out.length > 0 ? out.data : pstrdup(ESCAPED_NOTHING);
}

char *
name_unescape(const char *spelling)
{
	Bytes out = {0};

	for (const char *at = spelling; *at != '\0';)
	{
		size_t digits = escape_digits(at);
		bool is_escape = digits >= MIN_DIGITS && digits <= MAX_DIGITS && at[2 + digits] == '_';
		pg_wchar code = is_escape ? (pg_wchar) strtoul(at + 2, NULL, 16) : 0;
		unsigned char character[MAX_MULTIBYTE_CHAR_LEN];

		if (!is_escape || code > 0x10FFFF || is_utf16_surrogate_first(code) ||
			is_utf16_surrogate_second(code))
		{
			bytes_append_char(&out, *at++);
			continue;
		}
		if (code != 0)
			bytes_append(&out, character, pg_utf_mblen(unicode_to_utf8(code, character)));
		at += digits + 3;
	}
	return bytes_text(&out);
}

char *
constant_unescape(const char *enum_name, const char *constant)
{
	size_t length = strlen(enum_name);

	if (pg_strncasecmp(constant, enum_name, length) != 0 || constant[length] != '_')
		return NULL;
	return name_unescape(constant + length + 1);
}
