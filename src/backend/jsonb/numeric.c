/*
 * numeric.c
 *	  Between numeric and the formats' JSON numbers.
 *
 * numeric_in and numeric_out would be a third of the time that a message takes.  So a
 * number of everyday size is read and written as it is stored, in the "short" form of
 * PostgreSQL's numeric.c, which pg_upgrade keeps from changing: 16 bits of sign, scale and
 * weight, then digits in base 10,000 with no zeros at either end.
 */
#include "postgres.h"

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif
#include "utils/builtins.h"
#include "utils/numeric.h"

#include "backend/jsonb/numeric.h"

/* The digits that a numeric holds before and after the decimal point. */
#define NUMERIC_WHOLE_DIGITS 131072
#define NUMERIC_FRACTION_DIGITS 16383

/* A number padded with more zeros than any double has is spelled with an exponent. */
#define MAX_PADDING_ZEROS 400

#define FORM_MASK 0xC000
#define FORM_SHORT 0x8000
#define NEGATIVE 0x2000
#define SCALE_SHIFT 7
#define SCALE_MASK 0x3F
#define WEIGHT_MASK 0x7F /* in two's complement */
#define WEIGHT_SIGN 0x40

#define BASE 10000
#define BASE_DIGITS 4

/* On either side of the point, in base 10,000.  So many fit in 64 bits. */
#define EVERYDAY_PLACES 4

/*
 * A numeric of a few bytes can print as a hundred thousand zeros, so a value
 * full of them must not be kept as printed.  Takes over "printed".
 */
static char *
without_padding(char *printed)
{
	size_t start = strspn(printed, "-0.");
	size_t length = strlen(printed);
	size_t end = length;

	while (end > start && (printed[end - 1] == '0' || printed[end - 1] == '.'))
		end--;
	if (length - (end - start) <= MAX_PADDING_ZEROS)
		return printed;

	int point = (int) strcspn(printed, ".");
	int exponent = point - (int) end + ((int) end > point ? 1 : 0);
	Bytes spelling = {0};

	if (start == end)
		bytes_append_text(&spelling, "0.0");
	else
	{
		if (printed[0] == '-')
			bytes_append_char(&spelling, '-');
		for (size_t i = start; i < end; i++)
			if (printed[i] != '.')
				bytes_append_char(&spelling, printed[i]);
		bytes_printf(&spelling, "e%d", exponent);
	}
	pfree(printed);
	return bytes_text(&spelling);
}

static Jv *
from_printed(const char *numeric)
{
	Size size = VARSIZE_ANY(numeric);
	Datum aligned = PointerGetDatum(memcpy(palloc(size), numeric, size));

	return jv_number(without_padding(DatumGetCString(DirectFunctionCall1(numeric_out, aligned))));
}

static uint16
word_at(const char *words, int count, int position)
{
	uint16 word = 0;

	if (position >= 0 && position < count)
		memcpy(&word, words + position * sizeof(word), sizeof(word));
	return word;
}

void
numeric_to_jv(const char *numeric, Jv *out)
{
	uint16 header = word_at(VARDATA_ANY(numeric), 1, 0);
	const char *digits = VARDATA_ANY(numeric) + sizeof(header);
	int count = (int) (VARSIZE_ANY_EXHDR(numeric) / sizeof(header)) - 1;
	int weight = (header & WEIGHT_MASK) - 2 * (header & WEIGHT_SIGN);
	int scale = header >> SCALE_SHIFT & SCALE_MASK;
	int64 whole = 0;

	if ((header & FORM_MASK) != FORM_SHORT || weight >= EVERYDAY_PLACES ||
		scale > EVERYDAY_PLACES * BASE_DIGITS)
	{
		*out = *from_printed(numeric);
		return;
	}
	for (int i = 0; i <= weight; i++)
		whole = whole * BASE + word_at(digits, count, i);
	if (scale == 0)
	{
		*out = (Jv){.kind = JV_INTEGER, .integer = header & NEGATIVE ? -whole : whole};
		return;
	}

	char *text = host_realloc(NULL, 2 * EVERYDAY_PLACES * BASE_DIGITS + sizeof("-."));
	int length = 0;

	if (header & NEGATIVE)
		text[length++] = '-';
	length += pg_lltoa(whole, text + length);
	text[length++] = '.';
	for (int i = 0; i < scale; i += BASE_DIGITS)
		for (int word = word_at(digits, count, weight + 1 + i / BASE_DIGITS), j = BASE_DIGITS;
			 j-- > 0; word /= 10)
			text[length + i + j] = (char) ('0' + word % 10);
	text[length + scale] = '\0';
	*out = (Jv){.kind = JV_NUMBER, .text = text, .length = length + scale};
}

/* "fraction" has EVERYDAY_PLACES digits in base 10,000. */
static void
append_short(Bytes *out, bool negative, uint64 whole, uint64 fraction, int scale)
{
	uint16 words[1 + (EVERYDAY_PLACES + 1) + EVERYDAY_PLACES] = {0};
	const int point = (int) lengthof(words) - EVERYDAY_PLACES;
	int first = 1;
	int end = (int) lengthof(words);
	uint32 size_header;

	for (int i = end; fraction > 0; fraction /= BASE)
		words[--i] = fraction % BASE;
	for (int i = point; whole > 0; whole /= BASE)
		words[--i] = whole % BASE;
	while (first < end && words[first] == 0)
		first++;
	while (end > first && words[end - 1] == 0)
		end--;
	words[first - 1] = FORM_SHORT | scale << SCALE_SHIFT;
	if (end > first)
		words[first - 1] |= (negative ? NEGATIVE : 0) | ((point - 1 - first) & WEIGHT_MASK);

	size_t size = (end - first + 1) * sizeof(*words);

	SET_VARSIZE(&size_header, VARHDRSZ + size);
	bytes_append(out, &size_header, VARHDRSZ);
	bytes_append(out, &words[first - 1], size);
}

/* Gives the number of digits, of which it reads those of an everyday number. */
static int
read_digits(const char *text, uint64 *value)
{
	int count = 0;

	for (; text[count] >= '0' && text[count] <= '9' && count < EVERYDAY_PLACES * BASE_DIGITS;
		 count++)
		*value = *value * 10 + (text[count] - '0');
	return count;
}

static bool
append_everyday(Bytes *out, const char *spelling)
{
	const char *at = spelling + (spelling[0] == '-');
	uint64 whole = 0;
	uint64 fraction = 0;

	at += read_digits(at, &whole);
	if (*at++ != '.')
		return false;

	int scale = read_digits(at, &fraction);

	if (at[scale] != '\0')
		return false;
	for (int i = scale; i < EVERYDAY_PLACES * BASE_DIGITS; i++)
		fraction *= 10;
	append_short(out, spelling[0] == '-', whole, fraction, scale);
	return true;
}

static bool
append_parsed(Bytes *out, const char *spelling)
{
	const char *digits = spelling + (spelling[0] == '-' ? 1 : 0);
	size_t whole = strcspn(digits, ".eE");
	size_t mantissa = strcspn(digits, "eE");
	size_t fraction = mantissa > whole ? mantissa - whole - 1 : 0;
	double exponent = digits[mantissa] == '\0' ? 0 : strtod(digits + mantissa + 1, NULL);

	/* numeric_in would refuse these too, but without saying where they are. */
	if ((double) whole + exponent > NUMERIC_WHOLE_DIGITS ||
		(double) fraction - exponent > NUMERIC_FRACTION_DIGITS)
		return false;

	Numeric parsed = DatumGetNumeric(DirectFunctionCall3(
		numeric_in, CStringGetDatum(spelling), ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1)));

	bytes_append(out, parsed, VARSIZE(parsed));
	pfree(parsed);
	return true;
}

bool
numeric_append(Bytes *out, const Jv *number)
{
	if (number->kind == JV_NUMBER)
		return append_everyday(out, number->text) || append_parsed(out, number->text);

	uint64 bits = number->integer;

	append_short(out, number->integer < 0, number->integer < 0 ? -bits : bits, 0, 0);
	return true;
}
