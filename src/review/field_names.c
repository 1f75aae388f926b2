/*
 * field_names.c
 *	  What the name of a field says about its values.
 */
#include "postgres.h"

#include "utils/varlena.h"

#include "formats/base/buffer.h"
#include "review/field_names.h"

/* Longer names are compared only for equality, since the other tests are quadratic. */
#define MAX_RESEMBLING_BYTES 100

/*
 * Words that mostly mean something else are left out: "min" is a minimum, "us"
 * a country and "m" anything at all.
 */
static const struct
{
	const char *unit;
	const char *spellings;
} units[] = {
	{"cents", " cents cent pence pennies minor "},
	{"dollars", " dollars usd "},
	{"euros", " euros eur "},
	{"pounds sterling", " gbp "},
	{"yen", " yen jpy "},
	{"nanoseconds", " nanoseconds nanos nano nsec ns "},
	{"microseconds", " microseconds micros micro usec "},
	{"milliseconds", " milliseconds millis milli msec ms "},
	{"seconds", " seconds secs sec "},
	{"minutes", " minutes mins "},
	{"hours", " hours hrs "},
	{"days", " days "},
	{"weeks", " weeks "},
	{"months", " months "},
	{"years", " years "},
	{"bits", " bits "},
	{"bytes", " bytes "},
	{"kilobytes", " kilobytes kb kib "},
	{"megabytes", " megabytes mb mib "},
	{"gigabytes", " gigabytes gb gib "},
	{"millimetres", " millimetres millimeters mm "},
	{"centimetres", " centimetres centimeters cm "},
	{"metres", " metres meters "},
	{"kilometres", " kilometres kilometers km "},
	{"inches", " inches "},
	{"feet", " feet ft "},
	{"miles", " miles mi "},
	{"milligrams", " milligrams mg "},
	{"grams", " grams "},
	{"kilograms", " kilograms kilos kg "},
	{"ounces", " ounces oz "},
	{"pounds", " pounds lbs lb "},
	{"millilitres", " millilitres milliliters "},
	{"litres", " litres liters "},
	{"kilometres per hour", " kmh kph "},
	{"miles per hour", " mph "},
	{"degrees Celsius", " celsius "},
	{"degrees Fahrenheit", " fahrenheit "},
	{"kelvins", " kelvin "},
	{"degrees", " degrees deg "},
	{"radians", " radians rad "},
	{"watt-hours", " wh "},
	{"kilowatt-hours", " kwh "},
	{"percent", " percent percentage pct "},
	{"basis points", " bps "},
};

/* Units that are only believed at the end of a name, as in timeout_s. */
static const struct
{
	const char *unit;
	const char *spelling;
} final_units[] = {
	{"seconds", " s "},
	{"microseconds", " us "},
	{"metres", " m "},
	{"grams", " g "},
};

static const char money_words[] =
	" amount amounts amt price prices cost costs fee fees balance balances salary wage wages tax"
	" taxes payment payments revenue refund money cents subtotal usd eur gbp ";
static const char money_names[] = "| total | order total | grand total | line total |";

/* A tax_rate is about money, but is not a sum of it. */
static const char proportion_words[] =
	" rate ratio percent percentage pct factor multiplier weight score probability index ";

static bool
is_upper(char c)
{
	return c >= 'A' && c <= 'Z';
}

static bool
is_lower(char c)
{
	return (c >= 'a' && c <= 'z') || IS_HIGHBIT_SET(c);
}

static bool
is_digit(char c)
{
	return c >= '0' && c <= '9';
}

/* Whether a word starts at "c", which follows a letter or digit: userId, HTTPCode, line2. */
static bool
starts_word(const char *c)
{
	if (is_digit(c[0]) != is_digit(c[-1]))
		return true;
	return is_upper(c[0]) && (is_lower(c[-1]) || is_lower(c[1]));
}

static char *
split_words(const char *name)
{
	char *words = palloc(2 * strlen(name) + 3);
	char *end = words;

	*end++ = ' ';
	for (const char *c = name; *c != '\0'; c++)
	{
		bool in_word = is_upper(*c) || is_lower(*c) || is_digit(*c);

		if (end[-1] != ' ' && (!in_word || starts_word(c)))
			*end++ = ' ';
		if (in_word)
			*end++ = (char) pg_ascii_tolower((unsigned char) *c);
	}
	if (end[-1] != ' ')
		*end++ = ' ';
	*end = '\0';
	return words;
}

/* The word at *cursor with its two spaces, or NULL at the end.  Moves the cursor on. */
static char *
next_word(const char **cursor)
{
	const char *start = *cursor;

	if (start[1] == '\0')
		return NULL;
	*cursor = strchr(start + 1, ' ');
	return string_copy(start, *cursor - start + 1);
}

static const char *
unit_spelled(const char *word, bool is_final)
{
	for (size_t i = 0; i < lengthof(units); i++)
		if (strstr(units[i].spellings, word) != NULL)
			return units[i].unit;
	for (size_t i = 0; is_final && i < lengthof(final_units); i++)
		if (strcmp(final_units[i].spelling, word) == 0)
			return final_units[i].unit;
	return NULL;
}

FieldName
field_name_parse(const char *name)
{
	FieldName result = {.words = split_words(name)};
	const char *cursor = result.words;
	char *stem = palloc(strlen(result.words) + 1);
	char *end = stpcpy(stem, " ");

	for (const char *word; (word = next_word(&cursor)) != NULL;)
	{
		const char *unit = unit_spelled(word, cursor[1] == '\0' && end > stem + 1);

		if (unit != NULL)
			result.unit = unit;
		else if (strcmp(word, " in ") != 0 && strcmp(word, " units ") != 0)
			end = stpcpy(end, word + 1);
	}
	result.stem = stem;
	return result;
}

static char *
without_spaces(const char *words)
{
	char *letters = palloc(strlen(words) + 1);
	char *end = letters;

	for (const char *c = words; *c != '\0'; c++)
		if (*c != ' ')
			*end++ = *c;
	*end = '\0';
	return letters;
}

/* "qty" for "quantity" and "desc" for "description": its start, or that and some consonants. */
static bool
word_abbreviates(const char *brief, const char *full)
{
	size_t length = strlen(brief) - 2;

	if (strcmp(brief, full) == 0)
		return true;
	if (length < 2 || brief[1] != full[1] || is_digit(brief[1]))
		return false;
	if (length >= 3 && strncmp(brief, full, length + 1) == 0)
		return true;

	for (size_t i = 1; i <= length; i++)
	{
		full = strchr(full + 1, brief[i]);
		if (full == NULL || (i > 1 && strchr("aeiou", brief[i]) != NULL))
			return false;
	}
	return true;
}

/* Whether each word of "brief" stands for one of "full", in any order. */
static bool
words_abbreviate(const char *brief, const char *full)
{
	bool found = true;

	for (char *word; found && (word = next_word(&brief)) != NULL; host_free(word))
	{
		const char *cursor = full;

		found = false;
		for (char *other; !found && (other = next_word(&cursor)) != NULL; host_free(other))
			found = word_abbreviates(word, other);
	}
	return found;
}

/* One slip in a long name.  A different digit makes another field: line1, line2. */
static bool
is_misspelling(const char *a, const char *b)
{
	int a_length = (int) strlen(a);
	int b_length = (int) strlen(b);
	int slips = Min(a_length, b_length) >= 12 ? 2 : 1;

	if (Min(a_length, b_length) < 6 || strpbrk(a, "0123456789") != NULL ||
		strpbrk(b, "0123456789") != NULL)
		return false;
	return varstr_levenshtein_less_equal(a, a_length, b, b_length, 1, 1, 1, slips, true) <= slips;
}

bool
field_names_resemble(FieldName a, FieldName b)
{
	if (strcmp(a.stem, " ") == 0 || strcmp(b.stem, " ") == 0)
		return strcmp(a.stem, b.stem) == 0 && a.unit != NULL && b.unit != NULL;
	if (strnlen(a.stem, MAX_RESEMBLING_BYTES + 1) > MAX_RESEMBLING_BYTES ||
		strnlen(b.stem, MAX_RESEMBLING_BYTES + 1) > MAX_RESEMBLING_BYTES)
		return strcmp(a.stem, b.stem) == 0;

	const char *a_letters = without_spaces(a.stem);
	const char *b_letters = without_spaces(b.stem);

	return strcmp(a_letters, b_letters) == 0 || is_misspelling(a_letters, b_letters) ||
		   words_abbreviate(a.stem, b.stem) || words_abbreviate(b.stem, a.stem);
}

bool
field_names_differ_in_unit(FieldName a, FieldName b)
{
	if (a.unit == NULL || b.unit == NULL)
		return a.unit != b.unit && field_names_resemble(a, b);
	return strcmp(a.unit, b.unit) != 0;
}

bool
field_name_contains(FieldName name, const char *phrase)
{
	return strstr(name.words, split_words(phrase)) != NULL;
}

bool
field_name_means_money(FieldName name)
{
	const char *cursor = name.words;
	bool money = strstr(money_names, psprintf("|%s|", name.words)) != NULL;

	for (const char *word; (word = next_word(&cursor)) != NULL;)
	{
		if (strstr(money_words, word) != NULL)
			money = true;
		else if (strstr(proportion_words, word) != NULL)
			money = false;
	}
	return money;
}
