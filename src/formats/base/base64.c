/*
 * base64.c
 *	  RFC 4648 base64.
 */
#include "formats/base/base64.h"

#include <stdint.h>

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void
base64_encode(Bytes *out, const char *data, size_t length)
{
	for (size_t i = 0; i < length; i += 3)
	{
		uint32_t bits = 0;
		char group[4];

		for (size_t j = 0; j < 3; j++)
			bits = bits << 8 | (i + j < length ? (unsigned char) data[i + j] : 0);
		for (size_t j = 0; j < 4; j++)
			group[j] = (char) (i + j <= length ? alphabet[(bits >> (18 - 6 * j)) & 63] : '=');
		bytes_append(out, group, sizeof(group));
	}
}

static int
sextet(char c)
{
	if (c >= 'A' && c <= 'Z')
		return c - 'A';
	if (c >= 'a' && c <= 'z')
		return c - 'a' + 26;
	if (c >= '0' && c <= '9')
		return c - '0' + 52;
	return c == '+' || c == '-' ? 62 : c == '/' || c == '_' ? 63 : -1;
}

bool
base64_decode(Bytes *out, const char *text, size_t length)
{
	uint32_t bits = 0;
	size_t count = 0;
	size_t padding = 0;

	for (const char *c = text; c < text + length; c++)
	{
		padding += *c == '=';
		if (*c == '=' || *c == '\r' || *c == '\n')
			continue;
		if (sextet(*c) < 0 || padding > 0)
			return false;
		bits = bits << 6 | sextet(*c);
		if (count++ % 4 != 0)
			bytes_append_char(out, (char) (bits >> (2 * (-count % 4))));
	}
	return count % 4 != 1 && (padding == 0 || padding == -count % 4);
}
