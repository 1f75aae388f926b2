/*
 * counterexample.c
 *	  What the formats' searches for harmful messages share.
 */
#include "formats/base/counterexample.h"

#include <string.h>

#define SEARCH_STEPS 10000000
#define SEARCH_BYTES 25000000

/* For one pair of schemas, and as many absences again. */
#define MAX_COUNTEREXAMPLES 100

#define EXCERPT_BYTES 80

typedef struct Search
{
	const Schema *reader;
	const Schema *writer;
	Counterexamples *found;
} Search;

typedef struct Decoding
{
	Jv *(*decode)(void *arg);
	void *arg;
	const Jv *value;
} Decoding;

static void
run_search(void *arg)
{
	Search *search = arg;

	search->reader->format->find_counterexamples(search->reader, search->writer, search->found);
}

void
counterexamples_search(const Schema *reader, const Schema *writer, Counterexamples *found)
{
	Fault fault;

	found->budget = search_budget(SEARCH_STEPS, SEARCH_BYTES);
	if (!host_try(run_search, &(Search){reader, writer, found}, &fault))
		found->cut_short = fault.message;
}

const char *
effect_name(Effect effect)
{
	static const char *const names[] = {
		[EFFECT_BREAKS] = "breaks", [EFFECT_MISREADS] = "misreads", [EFFECT_STARVES] = "starves"};

	return names[effect];
}

static const char *
key_of(const Counterexample *example)
{
	return string_printf("%d %s", (int) example->effect, example->path);
}

bool
counterexample_is_wanted(Counterexamples *found, const Counterexample *example)
{
	if (example->is_absence && (!found->with_absences || found->absences == MAX_COUNTEREXAMPLES))
		return false;
	budget_spend(&found->budget, 1 + (int64_t) strlen(example->path));
	return map_get_text(&found->taken, key_of(example)) == NULL;
}

void
counterexample_add(Counterexamples *found, Counterexample example)
{
	if (!counterexample_is_wanted(found, &example))
		return;
	if (!example.is_absence && found->count - found->absences == MAX_COUNTEREXAMPLES)
		host_raise(FAULT_OVER_LIMIT, "there are more than %d counterexamples", MAX_COUNTEREXAMPLES);

	map_put_text(&found->taken, key_of(&example), found);
	found->absences += example.is_absence;
	*ARRAY_PUSH(found->items, found->count) = example;
}

static void
run_decoding(void *arg)
{
	Decoding *decoding = arg;

	decoding->value = decoding->decode(decoding->arg);
}

Reading
reading_of(Jv *(*decode)(void *arg), void *arg)
{
	Decoding decoding = {decode, arg, NULL};
	Fault fault;

	if (host_try(run_decoding, &decoding, &fault))
		return (Reading){.value = decoding.value};
	if (fault.kind != FAULT_INVALID_PAYLOAD)
		host_raise(fault.kind, "%s", fault.message);
	return (Reading){.error = fault.message};
}

const char *
example_excerpt(const Jv *value)
{
	const char *text = jv_text(value);

	if (strlen(text) <= EXCERPT_BYTES)
		return text;
	return string_printf("%.*s...", (int) utf8_valid_length(text, EXCERPT_BYTES), text);
}

static const char *
place_phrase(const char *preposition, const char *path)
{
	return path[0] != '\0' ? string_printf(" %s \"%s\"", preposition, path) : "";
}

const char *
detail_of_failure(const char *path, const char *cause)
{
	return string_printf("The reader fails%s: %s.", place_phrase("at", path), cause);
}

const char *
detail_of_reading(const char *path, const Jv *read, const Jv *written)
{
	return string_printf("The reader gets %s%s, where %s was written.",
						 read != NULL ? example_excerpt(read) : "no value",
						 place_phrase("for", path),
						 written != NULL ? example_excerpt(written) : "none");
}
