/*
 * unscaled.c
 *	  Decimals as an integer in big-endian two's complement, and a scale.
 */
#include "formats/base/unscaled.h"

#include <string.h>

/* The most that a PostgreSQL column can declare.  Changing base takes quadratic time. */
#define MAX_DIGITS 1000
#define MAX_BYTES 416

#define CHUNK_DIGITS 9
#define CHUNK 1000000000

static void
negate(unsigned char *bytes, size_t length)
{
	unsigned carry = 1;

	while (length-- > 0)
	{
		carry += (unsigned char) ~bytes[length];
		bytes[length] = (unsigned char) carry;
		carry >>= 8;
	}
}

/* Without the leading bytes that only repeat the sign. */
static Unscaled
shortest(const unsigned char *bytes, size_t length)
{
	for (; length > 1 && bytes[0] == (bytes[1] < 0x80 ? 0x00 : 0xFF); length--)
		bytes++;
	return (Unscaled){.data = (const char *) bytes, .length = length};
}

/* The digits, followed by zeros up to "count". */
static Unscaled
twos_complement(Digits digits, int count)
{
	size_t length = count / 2 + 2;
	unsigned char *bytes = host_alloc(length);

	for (int at = 0; at < count;)
	{
		uint64_t carry = 0;
		uint64_t factor = 1;

		for (; at < count && factor < CHUNK; at++, factor *= 10)
			carry = carry * 10 + (at < digits.count ? digits.text[at] - '0' : 0);
		for (size_t i = length; i-- > 0; carry >>= 8)
		{
			carry += bytes[i] * factor;
			bytes[i] = (unsigned char) carry;
		}
	}
	if (digits.negative)
		negate(bytes, length);
	return shortest(bytes, length);
}

/* Divide in place, and give the remainder. */
static uint32_t
divide_by_chunk(unsigned char *bytes, size_t length)
{
	uint64_t remainder = 0;

	for (size_t i = 0; i < length; i++)
	{
		remainder = remainder << 8 | bytes[i];
		bytes[i] = (unsigned char) (remainder / CHUNK);
		remainder %= CHUNK;
	}
	return (uint32_t) remainder;
}

static Jv *
scaled_number(Unscaled raw, int32_t scale)
{
	unsigned char magnitude[MAX_BYTES];
	char text[MAX_BYTES * 5 / 2 + CHUNK_DIGITS];
	char *end = text + sizeof(text);
	char *start = end;
	bool negative = (unsigned char) raw.data[0] >= 0x80;

	memcpy(magnitude, raw.data, raw.length);
	if (negative)
		negate(magnitude, raw.length);
	for (size_t first = 0; first < raw.length;)
	{
		uint32_t chunk = divide_by_chunk(magnitude + first, raw.length - first);

		for (int i = 0; i < CHUNK_DIGITS; i++, chunk /= 10)
			*--start = (char) ('0' + chunk % 10);
		while (first < raw.length && magnitude[first] == 0)
			first++;
	}
	return digits_to_number(
		digits_trimmed((Digits){negative, start, end - start, -(int64_t) scale}),
		scale > 0 ? scale : 0);
}

const char *
unscaled_from_digits(Digits digits, int64_t scale, Unscaled *unscaled)
{
	int64_t count = unscaled_precision(digits, scale);

	if (count > MAX_DIGITS || scale > INT32_MAX)
		return string_printf("must be within the limit of %d digits", MAX_DIGITS);
	*unscaled = twos_complement(digits, (int) count);
	return NULL;
}

Jv *
unscaled_to_number(Unscaled unscaled, int32_t scale, const char **problem)
{
	unscaled = shortest((const unsigned char *) unscaled.data, unscaled.length);
	if (unscaled.length > MAX_BYTES)
	{
		*problem = string_printf("the decimal is over the limit of %d digits", MAX_DIGITS);
		return NULL;
	}
	return scaled_number(unscaled, scale);
}

int64_t
unscaled_precision(Digits digits, int64_t scale)
{
	return digits.count > 0 ? digits.count + digits.exponent + scale : 0;
}
