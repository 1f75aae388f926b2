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

char *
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

FieldName
field_name_parse(const char *name)
{
	FieldName result = {.words = split_words(name)};
	const char *cursor = result.words;
	char *stem = palloc(strlen(result.words) + 1);
	char *end = stpcpy(stem, " ");

	for (const char *word; (word = next_word(&cursor)) != NULL;)
	{
		const Unit *unit = unit_in_name(word, cursor[1] == '\0' && end > stem + 1);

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

static UnitSet
units_of(const SchemaField *field, FieldName name)
{
	return name.unit != NULL || field->doc == NULL ? unit_set_of(name.unit)
												   : units_in_doc(field->doc);
}

/* Whether a word ends in one that stands for the unit, as "unixnano" does. */
static bool
has_joined_unit(FieldName name, const Unit *unit)
{
	const char *cursor = unit->words;

	for (const char *word; (word = next_word(&cursor)) != NULL;)
		if (strlen(word) >= strlen(" nano ") && strstr(name.words, word + 1) != NULL)
			return true;
	return false;
}

/*
 * A name that gains or loses a unit mostly clarifies or shortens, and the values
 * stay.  So it takes more: another type, no doc in which the author could have
 * said so, or money, where cents replace whole units as often as not.
 */
static bool
suggests_another_unit(const SchemaField *before, const SchemaField *after, const Unit *unit)
{
	return unit->measure == MEASURE_MONEY || strcmp(before->type, after->type) != 0 ||
		   (before->doc == NULL && after->doc == NULL);
}

bool
fields_differ_in_unit(const SchemaField *before, const SchemaField *after, UnitChange *change)
{
	if (strcmp(before->name, after->name) == 0 &&
		(before->doc == NULL || after->doc == NULL || strcmp(before->doc, after->doc) == 0))
		return false;

	FieldName old_name = field_name_parse(before->name);
	FieldName new_name = field_name_parse(after->name);
	UnitSet old_units = units_of(before, old_name);
	UnitSet new_units = units_of(after, new_name);

	if ((old_units & new_units) != 0)
		return false;

	/* A doc that goes from metres to seconds corrects a mistake, or speaks of something else. */
	*change = (UnitChange){old_name.unit, new_name.unit};
	if (old_units != 0 && new_units != 0)
	{
		if (change->before == NULL)
			change->before = unit_from_set(old_units, change->after);
		if (change->after == NULL)
			change->after = unit_from_set(new_units, change->before);
		return change->before != NULL && change->after != NULL;
	}

	const Unit *named = old_name.unit != NULL ? old_name.unit : new_name.unit;

	return named != NULL && field_names_resemble(old_name, new_name) &&
		   !has_joined_unit(old_name.unit != NULL ? new_name : old_name, named) &&
		   suggests_another_unit(before, after, named);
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
