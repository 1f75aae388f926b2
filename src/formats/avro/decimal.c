/*
 * decimal.c
 *	  The logical types decimal and big-decimal, exactly.
 *
 * Both hold an unscaled integer in big-endian two's complement.  A big-decimal
 * wraps that as Avro bytes and follows it with its scale.
 */
#include "formats/avro/message.h"

#include <string.h>

#include "formats/base/digits.h"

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
static AvroRaw
shortest(const unsigned char *bytes, size_t length)
{
	for (; length > 1 && bytes[0] == (bytes[1] < 0x80 ? 0x00 : 0xFF); length--)
		bytes++;
	return (AvroRaw){.data = (const char *) bytes, .length = length};
}

/* The digits, followed by zeros up to "count". */
static AvroRaw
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

const char *
avro_decimal_from_json(const AvroType *type, const Jv *value, AvroRaw *raw)
{
	if (value->kind != JV_INTEGER && value->kind != JV_NUMBER)
		return "must be a number";

	bool is_big = type->logical->meaning == MEANING_BIG_DECIMAL;
	Digits digits = digits_of_number(value);
	int64_t scale = !is_big ? type->scale : digits.exponent < 0 ? -digits.exponent : 0;
	int64_t count = digits.count > 0 ? digits.count + digits.exponent + scale : 0;

	if (-digits.exponent > scale)
		return string_printf("must have at most %d decimal places", type->scale);
	if (!is_big && count > type->precision)
		return string_printf("must have at most %d digits before the decimal point",
							 type->precision - type->scale);
	if (count > MAX_DIGITS || scale > INT32_MAX)
		return string_printf("must be within the limit of %d digits", MAX_DIGITS);
	*raw = twos_complement(digits, (int) count);
	if (is_big)
	{
		Bytes wrapped = {0};

		avro_put_long(&wrapped, (int64_t) raw->length);
		bytes_append(&wrapped, raw->data, raw->length);
		avro_put_long(&wrapped, scale);
		*raw = (AvroRaw){.data = wrapped.data, .length = wrapped.length};
	}
	return NULL;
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
scaled_number(AvroRaw raw, int32_t scale)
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

static bool
unwrap_big_decimal(AvroRaw *raw, int64_t *scale)
{
	const char *at = raw->data;
	const char *end = at + raw->length;
	int64_t length;

	if (!avro_scan_long(&at, end, &length) || length < 0 || length > end - at)
		return false;
	*raw = (AvroRaw){.data = at, .length = length};
	at += length;
	return avro_scan_long(&at, end, scale) && at == end && *scale == (int32_t) *scale;
}

Jv *
avro_decimal_to_json(const AvroType *type, AvroRaw raw, const char **problem)
{
	int64_t scale = type->scale;

	if ((type->logical->meaning == MEANING_BIG_DECIMAL && !unwrap_big_decimal(&raw, &scale)) ||
		raw.length == 0)
	{
		*problem = "the bytes do not hold a decimal";
		return NULL;
	}
	raw = shortest((const unsigned char *) raw.data, raw.length);
	if (raw.length > MAX_BYTES)
	{
		*problem = string_printf("the decimal is over the limit of %d digits", MAX_DIGITS);
		return NULL;
	}
	return scaled_number(raw, (int32_t) scale);
}
