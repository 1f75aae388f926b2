/*
 * counterexamples.c
 *	  The search for Avro messages that harm a reader.
 *
 * The walk pairs types as the decoder does.  It goes breadth first and enters each
 * pair of named types once, so an example takes the shortest way to its place.  A
 * value is first read alone, which shows what that place does to it, and then in
 * its message, which shows that nothing elsewhere gets in the way.
 */
#include <string.h>

#include "formats/avro/generate.h"
#include "formats/avro/review.h"
#include "formats/base/digits.h"

/* The least integers that a float and a double cannot hold. */
#define PAST_FLOAT 16777217
#define PAST_DOUBLE INT64_C(9007199254740993)

/* A wider decimal is tried with this many digits. */
#define MAX_TRIED_DIGITS 500

/* A place in the writer's messages, and the reader's type there. */
typedef struct Place
{
	const struct Place *outer;
	const AvroType *writer;
	const AvroType *reader;
	int index; /* of the field or branch in the outer writer's type */
	int depth;
	const AvroPath *path;
	AvroPath step;
	bool is_first_match; /* the reader is not the branch that our decoder takes */
	struct Place *next;
} Place;

typedef struct Search
{
	const Place *root;
	Place *last;
	Map visited;
	AvroGenerator gen;
	Counterexamples *found;
} Search;

static Place *
enqueue(Search *search, const Place *outer, const AvroType *writer, const AvroType *reader,
		int index)
{
	Place *place = host_alloc(sizeof(Place));

	budget_spend(&search->found->budget, 16);
	*place = (Place){outer, writer, reader, index, outer->depth, outer->path};
	place->is_first_match = outer->is_first_match;
	search->last = search->last->next = place;
	return place;
}

static void
step_into(Place *place, const char *name, const char *suffix)
{
	place->step = (AvroPath){place->path, name, suffix, 0};
	place->path = &place->step;
	place->depth++;
}

/* Make "value", which stands at the place, the smallest message that holds it there. */
static bool
wrap(Search *search, const Place *place, Bytes *value)
{
	for (; place->outer != NULL; place = place->outer)
	{
		const AvroType *type = place->outer->writer;
		const AvroType *reader = place->outer->reader;
		bool is_record = type->kind == AV_RECORD;
		Bytes outer = {0};

		/* This step chose the reader's branch, and has no bytes. */
		if (type == place->writer && reader->kind == AV_UNION && place->path == place->outer->path)
			continue;

		if (!is_record)
			avro_put_long(&outer, type->kind == AV_UNION ? place->index : 1);
		else if (!avro_put_smallest_fields(&search->gen, type, reader, 0, place->index, &outer))
			return false;
		if (type->kind == AV_MAP)
			bytes_append(&outer, "\x02k", 2);

		budget_spend(&search->found->budget, 16 + (int64_t) value->length);
		bytes_append(&outer, bytes_text(value), value->length);

		if (type->kind == AV_ARRAY || type->kind == AV_MAP)
			avro_put_long(&outer, 0);
		if (is_record && !avro_put_smallest_fields(&search->gen, type, reader, place->index + 1,
												   type->count, &outer))
			return false;
		*value = outer;
	}
	return true;
}

/* Keep the example if the whole message does to the reader what its value does alone. */
static void
confirm(Search *search, const Place *place, Bytes value, Counterexample example)
{
	Budget *budget = &search->found->budget;
	const Place *root = search->root;

	if (!counterexample_is_wanted(search->found, &example) || !wrap(search, place, &value))
		return;

	bool fails = avro_try_reading(root->writer, root->reader, value, budget).error != NULL;

	if (fails != (example.effect == EFFECT_BREAKS && !place->is_first_match) &&
		!(fails && search->found->field_by_field))
		return;
	if (place->is_first_match)
		example.detail = string_printf("%s That is so in libraries that take the first branch of "
									   "a union that matches, as fastavro does.",
									   example.detail);
	example.payload = value;
	example.value = avro_try_reading(root->writer, root->writer, value, budget).value;
	if (example.value != NULL)
		counterexample_add(search->found, example);
}

static bool
is_number(const Jv *value)
{
	return value->kind == JV_INTEGER || value->kind == JV_NUMBER;
}

static bool
mean_the_same(const Place *place, const Jv *written, const Jv *read)
{
	/* Text read as plain bytes is spelled another way, and is all there. */
	if (place->writer->kind == AV_STRING && place->reader->kind == AV_BYTES)
		return place->reader->logical == NULL;
	if (place->writer->kind == AV_BYTES && place->reader->kind == AV_STRING)
		return place->writer->logical == NULL;
	if (!is_number(written) || !is_number(read))
		return jv_equal(written, read);

	Digits a = digits_of_number(written);
	Digits b = digits_of_number(read);

	return a.count == b.count &&
		   (a.count == 0 || (a.negative == b.negative && a.exponent == b.exponent &&
							 memcmp(a.text, b.text, a.count) == 0));
}

/* False if the value comes through. */
static bool
try_bytes(Search *search, const Place *place, Bytes value)
{
	Budget *budget = &search->found->budget;
	Reading read = avro_try_reading(place->writer, place->reader, value, budget);
	const Jv *written = avro_try_reading(place->writer, place->writer, value, budget).value;

	if (written == NULL || (read.value != NULL && mean_the_same(place, written, read.value)))
		return false;

	Counterexample example = {.path = avro_path_text(place->path), .effect = EFFECT_MISREADS};

	if (read.value != NULL)
	{
		example.is_foreseen = place->reader->kind == AV_ENUM && avro_is_catch_all(read.value);
		example.effect = example.is_foreseen ? EFFECT_STARVES : EFFECT_MISREADS;
		example.detail = detail_of_reading(example.path, read.value, written);
	}
	else
	{
		/* The decoder's own words for the place count bytes from the value's start. */
		const char *cause = strstr(read.error, ": ");

		example.effect = EFFECT_BREAKS;
		example.detail = detail_of_failure(example.path, cause != NULL ? cause + 2 : read.error);
	}
	confirm(search, place, value, example);
	return true;
}

static bool
try_value(Search *search, const Place *place, const Jv *value)
{
	Bytes bytes = {0};

	avro_put_leaf(&search->gen, place->writer, value, &bytes);
	return try_bytes(search, place, bytes);
}

static bool
try_smallest(Search *search, const Place *place)
{
	Bytes bytes = {0};

	return avro_put_smallest(&search->gen, place->writer, place->reader, &bytes) &&
		   try_bytes(search, place, bytes);
}

static void
try_symbols(Search *search, const Place *place)
{
	for (int i = 0; i < place->writer->count; i++)
	{
		const Jv *symbol = place->writer->symbols[i];

		budget_spend(&search->found->budget, 1 + (int64_t) symbol->length / 16);
		if (map_get(&place->reader->index, symbol->text, symbol->length) == NULL &&
			try_value(search, place, symbol))
			return;
	}
}

/* Values of the writer's type that another type is likeliest to harm, the plainest first. */
static Jv *
edge_values(const AvroType *type)
{
	static const char *const times[] = {
		[MEANING_DATE] = "2024-02-29",
		[MEANING_TIME] = "13:45:10",
		[MEANING_LOCAL_TIMESTAMP] = "2024-02-29T13:45:10",
		[MEANING_TIMESTAMP] = "2024-02-29T13:45:10Z",
	};
	Jv *values = jv_array();

	if (avro_is_decimal(type))
	{
		int most = type->precision < MAX_TRIED_DIGITS ? type->precision : MAX_TRIED_DIGITS;

		jv_append(values, avro_repeated_digits(type, '1', most > 0 && most < 4 ? most : 4));
		jv_append(values, avro_repeated_digits(type, '9', most > 0 ? most : 4));
	}
	else if (type->logical != NULL && type->logical->meaning >= MEANING_DATE)
		jv_append(values, jv_string(times[type->logical->meaning]));
	else if (type->kind == AV_INT || type->kind == AV_LONG)
	{
		jv_append(values, jv_integer(1));
		jv_append(values, jv_integer(type->kind == AV_INT ? PAST_FLOAT : PAST_DOUBLE));
	}
	else if (type->logical == NULL && (type->kind == AV_BYTES || type->kind == AV_STRING))
		jv_append(values, jv_string(type->kind == AV_BYTES ? "\\xff" : "a"));
	return values;
}

static bool
are_alike(const AvroType *writer, const AvroType *reader)
{
	return writer->kind == reader->kind && writer->logical == reader->logical &&
		   writer->scale == reader->scale && writer->precision <= reader->precision &&
		   writer->count == reader->count;
}

static void
search_leaf(Search *search, const Place *place)
{
	const Jv *values = edge_values(place->writer);
	bool is_harmed = false;

	for (int i = 0; i < values->count; i++)
		is_harmed |= try_value(search, place, values->items[i]);

	/* Libraries differ on whether no bytes at all are a decimal. */
	if (!is_harmed && place->writer->kind != AV_BYTES && place->writer->kind != AV_STRING)
		try_smallest(search, place);
}

static void
try_absent_field(Search *search, const Place *place, const AvroField *field)
{
	bool has_default = field->default_value != NULL;
	Counterexample example = {.effect = has_default ? EFFECT_STARVES : EFFECT_BREAKS,
							  .is_absence = has_default};
	Bytes value = {0};

	if (has_default && !search->found->with_absences)
		return;
	example.path = avro_path_text(&(AvroPath){place->path, field->name, NULL, 0});
	if (!counterexample_is_wanted(search->found, &example) ||
		!avro_put_smallest(&search->gen, place->writer, place->reader, &value))
		return;

	Reading read = avro_try_reading(place->writer, place->reader, value, &search->found->budget);

	if (has_default != (read.value != NULL))
		return;
	example.detail =
		has_default
			? detail_of_reading(example.path, jv_get(read.value, field->name), NULL)
			: detail_of_failure(example.path, "the message lacks the field, which has no default");
	confirm(search, place, value, example);
}

/* A default that does not suit its type fails only when it is needed. */
static void
try_unusable_default(Search *search, const Place *place, const AvroField *field)
{
	Counterexample example = {.path =
								  avro_path_text(&(AvroPath){place->path, field->name, NULL, 0}),
							  .effect = EFFECT_BREAKS};
	Bytes value = {0};

	example.detail = detail_of_failure(
		example.path, "the message lacks the field, and its default does not suit its type");
	if (avro_put_smallest(&search->gen, place->writer, place->reader, &value))
		confirm(search, place, value, example);
}

static void
search_fields(Search *search, const Place *place)
{
	Budget *budget = &search->found->budget;

	for (int i = 0; i < place->reader->count; i++)
	{
		const AvroField *field = &place->reader->fields[i];
		const AvroField *source = avro_writer_field(field, place->writer, NULL);

		budget_spend(budget, 1 + (int64_t) field->name_length / 16 +
								 (field->aliases != NULL ? field->aliases->count : 0));
		if (source != NULL)
		{
			if (!IS_PRIMITIVE(source->type->kind) || !are_alike(source->type, field->type))
				step_into(enqueue(search, place, source->type, field->type,
								  (int) (source - place->writer->fields)),
						  field->name, NULL);
		}
		else if (field->default_value != NULL &&
				 !avro_encode_default(field->type, field->default_value, NULL, budget))
			try_unusable_default(search, place, field);
		else
			try_absent_field(search, place, field);
	}
}

static void
search_reader_branches(Search *search, const Place *place)
{
	const AvroType *taken = avro_candidate_branch(place->reader, place->writer, &(int){0});
	const AvroType *first = IS_PRIMITIVE(place->writer->kind)
								? avro_first_matching_branch(place->reader, place->writer)
								: taken;

	/* Where libraries take different branches, an example is for those that take the first. */
	if (taken == NULL)
		try_smallest(search, place);
	else if (first == taken)
		enqueue(search, place, place->writer, taken, 0);

	/* What the writer's own union does to its values is not the reader's doing. */
	const AvroType *outer = place->outer != NULL ? place->outer->writer : NULL;

	if (taken != NULL && first != taken &&
		!(outer != NULL && outer->kind == AV_UNION && avro_is_shadowed(outer, place->writer)))
		enqueue(search, place, place->writer, first, 0)->is_first_match = true;
}

static void
search_named(Search *search, const Place *place)
{
	const AvroType *writer = place->writer;
	const AvroType *reader = place->reader;

	if (map_get_pair(&search->visited, writer, reader) != NULL)
		return;
	map_put_pair(&search->visited, writer, reader, place);
	budget_spend(&search->found->budget, (int64_t) strlen(writer->full_name) / 16);

	if (!avro_names_match(reader, writer))
		try_smallest(search, place);
	else if (writer->kind == AV_RECORD)
		search_fields(search, place);
	else if (writer->kind == AV_ENUM)
		try_symbols(search, place);
	else if (!are_alike(writer, reader))
		search_leaf(search, place);
}

static void
search_place(Search *search, const Place *place)
{
	const AvroType *writer = place->writer;
	const AvroType *reader = place->reader;

	if (writer->kind == AV_UNION)
	{
		for (int i = 0; i < writer->count; i++)
			enqueue(search, place, writer->branches[i], reader, i);
	}
	else if (reader->kind == AV_UNION)
		search_reader_branches(search, place);
	else if (writer->kind == reader->kind && IS_NAMED(writer->kind))
		search_named(search, place);
	else if (writer->kind == reader->kind && !IS_PRIMITIVE(writer->kind))
		step_into(enqueue(search, place, writer->element, reader->element, 0), NULL,
				  writer->kind == AV_ARRAY ? "[]" : "{}");
	else if (!are_alike(writer, reader))
		search_leaf(search, place);
}

void
avro_find_counterexamples(const Schema *reader, const Schema *writer, Counterexamples *found)
{
	Place root = {.writer = avro_root(writer), .reader = avro_root(reader)};
	Search search = {.root = &root, .last = &root, .gen.budget = &found->budget, .found = found};

	for (const Place *place = &root; place != NULL; place = place->next)
	{
		if (place->depth > MAX_SEARCH_DEPTH)
			found->cut_short = "the schemas nest deeper than the search goes";
		else
			search_place(&search, place);
	}
}
