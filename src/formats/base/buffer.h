/*
 * buffer.h
 *	  Growing byte strings and arrays in the host's memory.
 */
#ifndef SCHEMAREG_BUFFER_H
#define SCHEMAREG_BUFFER_H

#include <stdarg.h>

#include <string.h>

#include "formats/base/host.h"

/* Start from {0}.  Once anything is appended, "data" ends in a zero byte. */
typedef struct Bytes
{
	char *data;
	size_t length;
	size_t capacity;
} Bytes;

/* Use it through bytes_reserve. */
extern void bytes_grow(Bytes *bytes, size_t more);

/* Make room for "more" bytes and the zero after them. */
static inline void
bytes_reserve(Bytes *bytes, size_t more)
{
	if (more >= bytes->capacity - bytes->length)
		bytes_grow(bytes, more);
}

static inline void
bytes_append(Bytes *bytes, const void *data, size_t length)
{
	bytes_reserve(bytes, length);
	if (length > 0)
		memcpy(bytes->data + bytes->length, data, length);
	bytes->length += length;
	bytes->data[bytes->length] = '\0';
}

static inline void
bytes_append_char(Bytes *bytes, char c)
{
	bytes_append(bytes, &c, 1);
}

static inline void
bytes_append_zeros(Bytes *bytes, size_t count)
{
	bytes_reserve(bytes, count);
	memset(bytes->data + bytes->length, 0, count + 1);
	bytes->length += count;
}

extern void bytes_append_text(Bytes *bytes, const char *text);
extern void bytes_printf(Bytes *bytes, const char *fmt, ...) HOST_PRINTF(2, 3);
extern void bytes_vprintf(Bytes *bytes, const char *fmt, va_list args) HOST_PRINTF(2, 0);
extern void bytes_truncate(Bytes *bytes, size_t length);

/* The contents as a C string, which is "" when nothing was appended. */
extern char *bytes_text(Bytes *bytes);

extern char *string_copy(const char *text, size_t length);
extern char *string_printf(const char *fmt, ...) HOST_PRINTF(1, 2);

/* Order UTF-8 strings by UTF-16 code unit, as Java does. */
extern int string_compare_utf16(const char *a, size_t a_length, const char *b, size_t b_length);

/* The length of the longest prefix that is valid UTF-8. */
extern size_t utf8_valid_length(const char *text, size_t length);

/* Make room for one more element, and zero it.  Use it through ARRAY_PUSH. */
extern void *array_grow(void *items, int count, size_t item_size);

/* So many elements, not zeroed, to which ARRAY_PUSH can add. */
extern void *array_sized(int count, size_t item_size);

/*
 * Add a zeroed element to an array that starts as NULL and 0 and only grows
 * this way, and give its address.  Elements may move.
 */
#define ARRAY_PUSH(items, count)                                                                   \
	((items) = array_grow((items), (count), sizeof(*(items))), &(items)[(count)++])

#endif
