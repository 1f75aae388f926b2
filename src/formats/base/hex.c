/*
 * hex.c
 *	  Bytes as hexadecimal digits.
 */
#include "formats/base/hex.h"

#include <string.h>

static const char hex_digits[] = "0123456789abcdef";

static int
hex_value(char c)
{
	if (c >= '0' && c <= '9')
		return c - '0';
	return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
}

bool
read_hex(const char *text, size_t nbytes, char *bytes)
{
	for (size_t i = 0; i < nbytes; i++)
	{
		int high = hex_value(text[2 * i]);
		int low = hex_value(text[2 * i + 1]);

		if (high < 0 || low < 0)
			return false;
		bytes[i] = (char) (high << 4 | low);
	}
	return true;
}

void
write_hex(char *text, const char *bytes, size_t nbytes)
{
	for (size_t i = 0; i < nbytes; i++)
	{
		text[2 * i] = hex_digits[(unsigned char) bytes[i] >> 4];
		text[2 * i + 1] = hex_digits[bytes[i] & 0xF];
	}
}

const char *
bytea_from_json(const Jv *value, size_t *length)
{
	if (value->kind != JV_STRING || value->length % 2 != 0 || strncmp(value->text, "\\x", 2) != 0)
		return NULL;

	char *bytes = host_alloc(value->length / 2);

	*length = value->length / 2 - 1;
	return read_hex(value->text + 2, *length, bytes) ? bytes : NULL;
}
