/*
 * sampler.c
 *	  Plausible values for made-up messages.
 */
#include "formats/base/sampler.h"

#include <ctype.h>
#include <string.h>

#define SAMPLE_VALUES 400
#define SAMPLE_DEPTH 8
#define START_OF_2024 1704067200
#define DAYS_OF_2024 366

/* A longer name is judged by its end, where English puts the noun. */
#define NAME_BYTES 60

/* The first row that has a word of the name decides.  A # in a choice stands for a digit. */
static const struct
{
	const char *words;
	const char *choices;
} texts[] = {
	{" email mail ", "ada@example.com|grace@example.org|alan@example.net"},
	{" url uri link href website ", "https://example.com/items/###|https://example.org/docs"},
	{" host hostname domain ", "app#.example.com|db#.example.org"},
	{" ip ", "192.0.2.1#|198.51.100.2#"},
	{" phone mobile ", "+1-202-555-01##"},
	{" currency ", "EUR|USD|GBP|JPY"},
	{" country ", "DE|US|FR|JP"},
	{" language locale lang ", "en|de|fr|ja"},
	{" city town ", "Lisbon|Osaka|Denver|Leipzig"},
	{" street address ", "1# Harbour Road|2# Mill Lane"},
	{" zip postcode postal ", "1####"},
	{" sku code ", "A-1##|B-2##|C-3##"},
	{" status state ", "active|pending|closed"},
	{" version ", "1.#.#"},
	{" id key ref reference token ", "1#######"},
	{" firstname first given ", "Ada|Grace|Alan"},
	{" lastname last surname family ", "Moreau|Okafor|Tanaka"},
	{" name customer user author owner ", "Ada Moreau|Grace Okafor|Alan Tanaka"},
	{" description comment note notes text message reason title ",
	 "Leave it at the door|Checked and packed|Second attempt"},
};

static const char *const plain_words = "amber|birch|cedar|delta|ember|fjord|grove|harbor";

static const struct
{
	const char *words;
	int lowest;
	int highest;
} numbers[] = {
	{" year ", 2020, 2025},
	{" month ", 1, 12},
	{" day hour ", 1, 23},
	{" age ", 18, 80},
	{" port ", 1024, 9999},
	{" count quantity qty version priority retries ", 1, 9},
	{" percent percentage rate score lat latitude lon lng longitude ", 1, 89},
	{" id cents ", 1000, 99999},
};

Sampler
sampler_seeded(uint64_t seed)
{
	return (Sampler){.state = seed, .values_left = SAMPLE_VALUES};
}

bool
sampler_has_room(Sampler *sampler)
{
	if (sampler->values_left == 0)
		return false;
	sampler->values_left--;
	return sampler->depth < SAMPLE_DEPTH;
}

/* SplitMix64. */
int64_t
sample_below(Sampler *sampler, int64_t bound)
{
	uint64_t bits = sampler->state += UINT64_C(0x9E3779B97F4A7C15);

	bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
	bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
	return (int64_t) ((bits ^ bits >> 31) % (uint64_t) bound);
}

bool
sample_presence(Sampler *sampler)
{
	return sampler->values_left > 0 && sample_below(sampler, SAMPLE_DEPTH) >= sampler->depth;
}

int
sample_count(Sampler *sampler)
{
	if (sampler->depth > 1 && !sample_presence(sampler))
		return 0;
	return 1 + (int) sample_below(sampler, 2);
}

/* totalAmount and total_amount both give " total amount ". */
static const char *
words_of(const char *name)
{
	size_t length = name != NULL ? strlen(name) : 0;
	Bytes words = {0};

	bytes_append_char(&words, ' ');
	for (size_t i = length > NAME_BYTES ? length - NAME_BYTES : 0; i < length; i++)
	{
		unsigned char c = name[i];
		bool is_letter = c < 0x80 && isalpha(c);

		if (is_letter && c < 'a' && i > 0 && name[i - 1] >= 'a')
			bytes_append_char(&words, ' ');
		bytes_append_char(&words, (char) (is_letter ? c | 0x20 : ' '));
	}
	bytes_append_char(&words, ' ');
	return words.data;
}

/* Both lists have a space around each word. */
static bool
share_a_word(const char *words, const char *list)
{
	for (const char *end; (end = strchr(list + 1, ' ')) != NULL; list = end)
		if (memmem(words, strlen(words), list, end - list + 1) != NULL)
			return true;
	return false;
}

static const char *
one_of(Sampler *sampler, const char *choices)
{
	int count = 1;

	for (const char *at = choices; *at != '\0'; at++)
		count += *at == '|';
	for (int64_t skipped = sample_below(sampler, count); skipped > 0; skipped--)
		choices += strcspn(choices, "|") + 1;

	char *text = string_copy(choices, strcspn(choices, "|"));

	for (char *at = text; (at = strchr(at, '#')) != NULL;)
		*at = (char) ('0' + sample_below(sampler, 10));
	return text;
}

static bool
means_an_instant(const char *words)
{
	return share_a_word(words, " at timestamp ts time ");
}

const char *
sample_text(Sampler *sampler, const char *name)
{
	const char *words = words_of(name);

	if (share_a_word(words, " uuid guid "))
		return sample_uuid(sampler);
	if (means_an_instant(words))
		return sample_time(sampler, ISO_TIMESTAMP);
	if (share_a_word(words, " date birthday "))
		return sample_time(sampler, ISO_DATE);
	for (size_t i = 0; i < sizeof(texts) / sizeof(*texts); i++)
		if (share_a_word(words, texts[i].words))
			return one_of(sampler, texts[i].choices);
	return one_of(sampler, plain_words);
}

int64_t
sample_integer(Sampler *sampler, const char *name, bool is_wide)
{
	const char *words = words_of(name);

	if (means_an_instant(words))
		return sample_moment(sampler, ISO_TIMESTAMP).seconds * (is_wide ? 1000 : 1);
	for (size_t i = 0; i < sizeof(numbers) / sizeof(*numbers); i++)
		if (share_a_word(words, numbers[i].words))
			return numbers[i].lowest +
				   sample_below(sampler, numbers[i].highest - numbers[i].lowest + 1);
	return 1 + sample_below(sampler, 99);
}

double
sample_real(Sampler *sampler, const char *name)
{
	int64_t whole = sample_integer(sampler, name, false) % 100000;

	return (double) whole + (double) sample_below(sampler, 4) / 4;
}

char *
sample_bytes(Sampler *sampler, size_t length)
{
	char *bytes = host_alloc(length + 1);

	for (size_t i = 0; i < length; i++)
		bytes[i] = (char) sample_below(sampler, 256);
	return bytes;
}

const char *
sample_uuid(Sampler *sampler)
{
	char *text = string_printf("xxxxxxxx-xxxx-4xxx-axxx-xxxxxxxxxxxx");

	for (char *at = text; (at = strchr(at, 'x')) != NULL;)
		*at = "0123456789abcdef"[sample_below(sampler, 16)];
	return text;
}

Moment
sample_moment(Sampler *sampler, IsoForm form)
{
	int64_t day = sample_below(sampler, DAYS_OF_2024);
	int64_t second = form != ISO_DATE ? sample_below(sampler, SECONDS_PER_DAY) : 0;

	return (Moment){second + (form != ISO_TIME ? START_OF_2024 + day * SECONDS_PER_DAY : 0), 0};
}

const char *
sample_time(Sampler *sampler, IsoForm form)
{
	return iso_format(sample_moment(sampler, form), form, 0);
}
