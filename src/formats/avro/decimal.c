/*
 * decimal.c
 *	  The logical types decimal and big-decimal, exactly.
 *
 * Both hold an unscaled integer in big-endian two's complement.  A big-decimal
 * wraps that as Avro bytes and follows it with its scale.
 */
#include "formats/avro/message.h"

#include "formats/base/unscaled.h"

const char *
avro_decimal_from_json(const AvroType *type, const Jv *value, AvroRaw *raw)
{
	if (value->kind != JV_INTEGER && value->kind != JV_NUMBER)
		return "must be a number";

	bool is_big = type->logical->meaning == MEANING_BIG_DECIMAL;
	Digits digits = digits_of_number(value);
	int64_t scale = !is_big ? type->scale : digits.exponent < 0 ? -digits.exponent : 0;

	if (-digits.exponent > scale)
		return string_printf("must have at most %d decimal places", type->scale);
	if (!is_big && unscaled_precision(digits, scale) > type->precision)
		return string_printf("must have at most %d digits before the decimal point",
							 type->precision - type->scale);

	Unscaled unscaled;
	const char *problem = unscaled_from_digits(digits, scale, &unscaled);

	if (problem != NULL)
		return problem;
	*raw = (AvroRaw){.data = unscaled.data, .length = unscaled.length};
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
	return unscaled_to_number((Unscaled){raw.data, raw.length}, (int32_t) scale, problem);
}
