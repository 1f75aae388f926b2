/*
 * digits.c
 *	  Numbers as exact decimal digits, and their binary floating-point neighbours.
 */
#include "formats/base/digits.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Exponents saturate here, far beyond anything that can be stored. */
#define HUGE_EXPONENT 1000000000000000

/* The most zeros written out before an exponent is used. */
#define MAX_PADDING 1000

/* No double has more significant digits than this. */
#define MAX_EXACT_DIGITS 767

Digits
digits_trimmed(Digits digits)
{
	for (; digits.count > 0 && digits.text[0] == '0'; digits.count--)
		digits.text++;
	for (; digits.count > 0 && digits.text[digits.count - 1] == '0'; digits.count--)
		digits.exponent++;
	if (digits.count == 0)
		digits.exponent = 0;
	return digits;
}

static Digits
digits_of_integer(bool negative, uint64_t magnitude, int exponent)
{
	char *end = (char *) host_alloc(20) + 20;
	char *start = end;

	for (; magnitude > 0; magnitude /= 10)
		*--start = (char) ('0' + magnitude % 10);
	return digits_trimmed((Digits){negative, start, end - start, exponent});
}

static Digits
digits_of_spelling(const char *spelling)
{
	char *text = host_alloc(strlen(spelling) + 1);
	Digits digits = {.negative = spelling[0] == '-', .text = text};
	const char *at = spelling + digits.negative;

	for (bool in_fraction = false; *at != '\0' && *at != 'e' && *at != 'E'; at++)
	{
		if (*at == '.')
			in_fraction = true;
		else
		{
			text[digits.count++] = *at;
			digits.exponent -= in_fraction;
		}
	}
	if (*at != '\0')
	{
		int64_t exponent = strtoll(at + 1, NULL, 10);

		if (exponent > HUGE_EXPONENT || exponent < -HUGE_EXPONENT)
			exponent = exponent > 0 ? HUGE_EXPONENT : -HUGE_EXPONENT;
		digits.exponent += exponent;
	}
	return digits_trimmed(digits);
}

Digits
digits_of_number(const Jv *number)
{
	if (number->kind == JV_NUMBER)
		return digits_of_spelling(number->text);

	uint64_t bits = number->integer;

	return digits_of_integer(number->integer < 0, number->integer < 0 ? -bits : bits, 0);
}

bool
digits_to_int64(Digits digits, int64_t *result)
{
	uint64_t magnitude = 0;

	if (digits.exponent < 0 || digits.count + digits.exponent > 19)
		return false;
	for (int64_t i = 0; i < digits.count + digits.exponent; i++)
		magnitude = magnitude * 10 + (i < digits.count ? digits.text[i] - '0' : 0);
	if (magnitude > (uint64_t) INT64_MAX + digits.negative)
		return false;
	*result = (int64_t) (digits.negative ? -magnitude : magnitude);
	return true;
}

static double
read_float(const char *spelling, bool single)
{
	return single ? strtof(spelling, NULL) : strtod(spelling, NULL);
}

Digits
digits_of_float(double value, bool single)
{
	double magnitude = fabs(value);
	double power = 1;
	char spelling[32];

	/*
	 * Most values are a short integer over a power of ten.  Both are exact, so
	 * dividing them rounds just as reading the decimal would.
	 */
	for (int decimals = 0; decimals <= 10 && magnitude * power < (single ? 1e7 : 1e15); decimals++)
	{
		uint64_t scaled = (uint64_t) llrint(magnitude * power);

		if ((single ? (float) scaled / (float) power : (double) scaled / power) == magnitude)
			return digits_of_integer(signbit(value), scaled, -decimals);
		power *= 10;
	}

	bool is_subnormal = magnitude < (single ? FLT_MIN : DBL_MIN);

	for (int count = is_subnormal ? 1 : single ? FLT_DIG : DBL_DIG;; count++)
	{
		snprintf(spelling, sizeof(spelling), "%.*e", count - 1, value);
		if (count == DBL_DECIMAL_DIG || read_float(spelling, single) == value)
			return digits_of_spelling(spelling);
	}
}

Jv *
digits_to_number(Digits digits, int scale)
{
	int64_t whole = digits.count + digits.exponent;
	int64_t decimals = -digits.exponent > scale ? -digits.exponent : scale;

	if (digits.exponent > MAX_PADDING || decimals > digits.count + MAX_PADDING)
	{
		if (digits.count == 0)
			return jv_integer(0);
		return jv_number(string_printf("%s%.*se%lld", digits.negative ? "-" : "",
									   (int) digits.count, digits.text,
									   (long long) digits.exponent));
	}

	char *text = host_alloc((whole > 0 ? whole : 1) + decimals + 3);
	char *at = text;

	if (digits.negative)
		*at++ = '-';
	for (int64_t i = whole > 0 ? 0 : whole - 1; i < whole + decimals; i++)
	{
		if (i == whole)
			*at++ = '.';
		*at++ = (char) (i >= 0 && i < digits.count ? digits.text[i] : '0');
	}
	return jv_number(text);
}

Jv *
float_to_json(double value, bool single)
{
	if (isnan(value))
		return jv_string("NaN");
	if (isinf(value))
		return jv_string(value > 0 ? "Infinity" : "-Infinity");
	if (value == 0 && signbit(value))
		return jv_number("-0e0"); /* an integer has no sign of zero */
	return digits_to_number(digits_of_float(value, single), 0);
}

static bool
same_digits(Digits a, Digits b)
{
	return a.count == b.count && a.exponent == b.exponent && memcmp(a.text, b.text, a.count) == 0;
}

static bool
is_word(const Jv *string, const char *word)
{
	return string->length == strlen(word) && strcmp(string->text, word) == 0;
}

/* The reverse of the shortcut in digits_of_float. */
static bool
divides_exactly(Digits digits, double *result)
{
	double scaled = 0;
	double power = 1;

	if (digits.count > DBL_DIG || digits.exponent > 0 || digits.exponent < -DBL_DIG)
		return false;
	for (int64_t i = 0; i < digits.count; i++)
		scaled = scaled * 10 + (digits.text[i] - '0');
	for (int64_t i = digits.exponent; i < 0; i++)
		power *= 10;
	*result = (digits.negative ? -scaled : scaled) / power;
	return true;
}

bool
float_from_json(const Jv *value, bool single, double *result)
{
	if (value->kind == JV_STRING)
	{
		*result = is_word(value, "NaN") ? NAN : value->text[0] == '-' ? -INFINITY : INFINITY;
		return isnan(*result) || is_word(value, "Infinity") || is_word(value, "-Infinity");
	}
	if (value->kind != JV_INTEGER && value->kind != JV_NUMBER)
		return false;

	Digits given = digits_of_number(value);

	if (value->kind == JV_INTEGER)
		*result = single ? (float) value->integer : (double) value->integer;
	else if (single || !divides_exactly(given, result))
		*result = read_float(value->text, single);
	if (given.count == 0)
		return true;
	if (isinf(*result) || given.count > MAX_EXACT_DIGITS)
		return false;
	if (given.count <= (single ? FLT_DIG : DBL_DIG) &&
		fabs(*result) >= (single ? FLT_MIN : DBL_MIN))
		return true;
	return same_digits(given, digits_of_float(*result, single)) ||
		   same_digits(given, digits_of_float(*result, false)) ||
		   same_digits(given,
					   digits_of_spelling(string_printf("%.*e", (int) given.count - 1, *result)));
}
