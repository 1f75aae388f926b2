/*
 * buffer.c
 *	  Growing byte strings and arrays in the host's memory.
 */
#include "formats/base/buffer.h"

#include <limits.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define FIRST_BYTES 16
#define FIRST_ITEMS 4

void
bytes_grow(Bytes *bytes, size_t more)
{
	if (more > SIZE_MAX / 4 - bytes->length)
		host_raise(FAULT_OVER_LIMIT, "a string is too long to hold in memory");

	size_t capacity = bytes->capacity > 0 ? bytes->capacity * 2 : FIRST_BYTES;

	if (capacity <= bytes->length + more)
		capacity = bytes->length + more + 1;
	bytes->data = host_realloc(bytes->data, capacity);
	bytes->capacity = capacity;
	bytes->data[bytes->length] = '\0';
}

void
bytes_append_text(Bytes *bytes, const char *text)
{
	bytes_append(bytes, text, strlen(text));
}

void
bytes_vprintf(Bytes *bytes, const char *fmt, va_list args)
{
	char first_try[256];
	va_list again;

	va_copy(again, args);

	int length = vsnprintf(first_try, sizeof(first_try), fmt, again);

	va_end(again);
	if (length < 0)
		host_raise(FAULT_OVER_LIMIT, "a string is too long to hold in memory");
	if ((size_t) length < sizeof(first_try))
	{
		bytes_append(bytes, first_try, length);
		return;
	}
	bytes_reserve(bytes, length);
	bytes->length += vsnprintf(bytes->data + bytes->length, (size_t) length + 1, fmt, args);
}

void
bytes_printf(Bytes *bytes, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	bytes_vprintf(bytes, fmt, args);
	va_end(args);
}

void
bytes_truncate(Bytes *bytes, size_t length)
{
	if (length >= bytes->length)
		return;
	bytes->length = length;
	bytes->data[length] = '\0';
}

char *
bytes_text(Bytes *bytes)
{
	if (bytes->data == NULL)
		bytes_append(bytes, "", 0);
	return bytes->data;
}

char *
string_copy(const char *text, size_t length)
{
	char *copy = host_realloc(NULL, length + 1);

	if (length > 0)
		memcpy(copy, text, length);
	copy[length] = '\0';
	return copy;
}

char *
string_printf(const char *fmt, ...)
{
	Bytes bytes = {0};
	va_list args;

	va_start(args, fmt);
	bytes_vprintf(&bytes, fmt, args);
	va_end(args);
	return bytes.data;
}

/*
 * The two orders differ only in that UTF-16 puts U+E000 to U+FFFF, whose UTF-8
 * starts with 0xEE or 0xEF, after the supplementary planes.
 */
static int
utf16_rank(unsigned char byte)
{
	return byte == 0xEE || byte == 0xEF ? byte + 0x100 : byte;
}

int
string_compare_utf16(const char *a, size_t a_length, const char *b, size_t b_length)
{
	size_t shared = a_length < b_length ? a_length : b_length;

	for (size_t i = 0; i < shared; i++)
		if (a[i] != b[i])
			return utf16_rank(a[i]) - utf16_rank(b[i]);
	return (a_length > b_length) - (a_length < b_length);
}

/* The length of the well-formed sequence of two or more bytes at "s", or 0. */
static size_t
utf8_sequence_length(const unsigned char *s, size_t available)
{
	if (s[0] < 0xC2 || s[0] > 0xF4)
		return 0;

	size_t length = s[0] < 0xE0 ? 2 : s[0] < 0xF0 ? 3 : 4;

	/* These bounds rule out overlong forms, surrogates and values past U+10FFFF. */
	unsigned char lowest = s[0] == 0xE0 ? 0xA0 : s[0] == 0xF0 ? 0x90 : 0x80;
	unsigned char highest = s[0] == 0xED ? 0x9F : s[0] == 0xF4 ? 0x8F : 0xBF;

	if (available < length || s[1] < lowest || s[1] > highest)
		return 0;
	for (size_t i = 2; i < length; i++)
		if ((s[i] & 0xC0) != 0x80)
			return 0;
	return length;
}

size_t
utf8_valid_length(const char *text, size_t length)
{
	const unsigned char *s = (const unsigned char *) text;
	size_t at = 0;

	while (at < length)
	{
		size_t step = s[at] < 0x80 ? 1 : utf8_sequence_length(s + at, length - at);

		if (step == 0)
			break;
		at += step;
	}
	return at;
}

/* The capacity is implied: the least power of two that holds the count. */
void *
array_grow(void *items, int count, size_t item_size)
{
	if (count > INT_MAX / 2)
		host_raise(FAULT_OVER_LIMIT, "a list is too long to hold in memory");
	if (count == 0)
		items = host_realloc(items, FIRST_ITEMS * item_size);
	else if (count >= FIRST_ITEMS && (count & (count - 1)) == 0)
		items = host_realloc(items, (size_t) count * 2 * item_size);
	memset((char *) items + (size_t) count * item_size, 0, item_size);
	return items;
}

void *
array_sized(int count, size_t item_size)
{
	size_t capacity = FIRST_ITEMS;

	while (capacity < (size_t) count)
		capacity *= 2;
	return host_realloc(NULL, capacity * item_size);
}
