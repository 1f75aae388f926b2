/*
 * compare.c
 *	  Whether a reader's Avro schema can decode what a writer's produces.
 *
 * The verdicts and locations are those of Apache Avro's Java checker, which
 * Confluent uses.  Each pair of named types is judged once, and a pair met again
 * while it is being judged counts as compatible.
 */
#include "formats/avro/difference.h"

#include <string.h>

#include "formats/base/invariant.h"

#define COMPARE_STEPS 20000000

typedef struct Comparison
{
	Map outcomes; /* a pair of named types to its Outcome */
	Map renamed;  /* a writer's type to the reader's of another name that it is being judged with */
	Budget budget;
	int depth;
	Difference *ambiguity; /* the first; it fails the check even from a branch only tried */
} Comparison;

typedef struct Outcome
{
	Difference *first;
	Difference *last;
} Outcome;

/* Segments of Confluent's location, chained on the stack.  The root is NULL. */
typedef struct Location
{
	const struct Location *parent;
	const char *before; /* each may be NULL */
	int index;			/* or -1 */
	const char *after;
} Location;

static const Difference *compare_types(Comparison *cmp, const AvroType *reader,
									   const AvroType *writer, const Location *at);

static void
append_location(Bytes *out, const Location *at)
{
	if (at == NULL)
		return;
	host_check();
	append_location(out, at->parent);
	if (at->before != NULL)
		bytes_append_text(out, at->before);
	if (at->index >= 0)
		bytes_printf(out, "/%d", at->index);
	if (at->after != NULL)
		bytes_append_text(out, at->after);
}

static Difference *
add(Comparison *cmp, Outcome *outcome, Difference difference)
{
	Difference *added = host_alloc(sizeof(Difference));

	budget_spend(&cmp->budget, 8);
	*added = difference;
	if (outcome->last != NULL)
		outcome->last->next = added;
	else
		outcome->first = added;
	outcome->last = added;
	return added;
}

static Difference *
report(Comparison *cmp, Outcome *outcome, Difference difference, const Location *at)
{
	Bytes location = {0};

	append_location(&location, at);
	budget_spend(&cmp->budget, (int64_t) location.length / 2);
	difference.location = location.length > 0 ? location.data : "/";
	return add(cmp, outcome, difference);
}

static void
add_within(Comparison *cmp, Outcome *outcome, const Difference *inner, const AvroField *field,
		   const char *suffix)
{
	if (inner != NULL)
		add(cmp, outcome, (Difference){.field = field, .suffix = suffix, .inner = inner});
}

static bool
lacks_a_symbol(Comparison *cmp, const AvroType *reader, const AvroType *writer)
{
	for (int i = 0; i < writer->count; i++)
	{
		const Jv *symbol = writer->symbols[i];

		budget_spend(&cmp->budget, 1 + (int64_t) symbol->length / 16);
		if (map_get(&reader->index, symbol->text, symbol->length) == NULL)
			return true;
	}
	return false;
}

static void
compare_field(Comparison *cmp, Outcome *outcome, const AvroType *reader, const AvroType *writer,
			  int index, const Location *at)
{
	const AvroField *field = &reader->fields[index];
	bool is_ambiguous = false;
	const AvroField *source = avro_writer_field(field, writer, &is_ambiguous);
	Location here = {at, "/fields", index, "/type"};

	budget_spend(&cmp->budget, 1 + (int64_t) field->name_length / 16 +
								   (field->aliases != NULL ? field->aliases->count : 0));
	if (is_ambiguous)
	{
		Difference *added = report(cmp, outcome,
								   (Difference){.kind = DIFFERENCE_AMBIGUOUS_ALIAS,
												.reader = reader,
												.writer = writer,
												.field = field},
								   at);

		if (cmp->ambiguity == NULL)
			cmp->ambiguity = added;
	}
	else if (source != NULL)
		add_within(cmp, outcome, compare_types(cmp, field->type, source->type, &here), field, NULL);
	else if (field->default_value == NULL)
	{
		/* The Java checker places this at the type if that is an enum with a default. */
		if (field->type->kind != AV_ENUM || field->type->default_symbol == NULL)
			here.after = NULL;
		report(
			cmp, outcome,
			(Difference){
				.kind = DIFFERENCE_NO_DEFAULT, .reader = reader, .writer = writer, .field = field},
			&here);
	}
}

/*
 * Two records, enums or fixeds.
 *
 * The empty outcome that is entered first is what a recursive type finds when it
 * meets itself, which ends the recursion.  That is safe to assume: whatever is
 * wrong inside the type is reported by the visit that is still open.  Keeping the
 * final outcome makes the work linear in the pairs of types, where following every
 * path through shared types would be exponential.
 */
static const Difference *
compare_named(Comparison *cmp, const AvroType *reader, const AvroType *writer, const Location *at)
{
	Outcome *known = map_get_pair(&cmp->outcomes, reader, writer);
	Outcome outcome = {0};

	Assert(reader->kind == writer->kind && IS_NAMED(reader->kind));
	if (known != NULL)
		return known->first;
	known = host_alloc(sizeof(Outcome));
	map_put_pair(&cmp->outcomes, reader, writer, known);
	budget_spend(&cmp->budget, 10 + (int64_t) strlen(writer->full_name) / 16);

	bool is_renamed = !avro_names_match(reader, writer);

	if (is_renamed)
	{
		map_put_pair(&cmp->renamed, writer, NULL, reader);
		report(cmp, &outcome,
			   (Difference){.kind = DIFFERENCE_NAME, .reader = reader, .writer = writer},
			   &(Location){at, "/name", -1, NULL});
	}
	if (reader->kind == AV_FIXED && reader->count != writer->count)
		report(cmp, &outcome,
			   (Difference){.kind = DIFFERENCE_SIZE, .reader = reader, .writer = writer},
			   &(Location){at, "/size", -1, NULL});
	if (reader->kind == AV_ENUM && reader->default_symbol == NULL &&
		lacks_a_symbol(cmp, reader, writer))
		report(cmp, &outcome,
			   (Difference){.kind = DIFFERENCE_SYMBOLS, .reader = reader, .writer = writer},
			   &(Location){at, "/symbols", -1, NULL});
	for (int i = 0; reader->kind == AV_RECORD && i < reader->count; i++)
		compare_field(cmp, &outcome, reader, writer, i, at);
	if (is_renamed)
		map_put_pair(&cmp->renamed, writer, NULL, NULL);
	*known = outcome;
	return outcome.first;
}

/*
 * Some branch of the reader's union must read the writer's type, which is no
 * union.
 *
 * Only the branches that could are tried, by name or promotion, since trying all
 * would be quadratic in wide unions.  The differences of the first are kept to
 * explain a failure.
 */
static void
compare_with_branches(Comparison *cmp, Outcome *outcome, const AvroType *reader,
					  const AvroType *writer, const Location *at)
{
	const Difference *closest = NULL;
	const AvroType *branch = map_get_pair(&cmp->renamed, writer, NULL);

	Assert(reader->kind == AV_UNION && writer->kind != AV_UNION);

	/* A recursive type's new name is reported once, not again where it recurs. */
	if (branch != NULL && map_get_text(&reader->index, branch->full_name) != NULL)
		return;
	if (IS_NAMED(writer->kind))
		budget_spend(&cmp->budget, (int64_t) strlen(writer->full_name) / 16);
	for (int cursor = 0; (branch = avro_candidate_branch(reader, writer, &cursor)) != NULL;)
	{
		const Difference *differences = compare_types(cmp, branch, writer, NULL);

		if (differences == NULL)
			return;
		if (closest == NULL)
			closest = differences;
	}
	report(cmp, outcome,
		   (Difference){
			   .kind = DIFFERENCE_NO_BRANCH, .reader = reader, .writer = writer, .inner = closest},
		   at);
}

static const Difference *
compare_types(Comparison *cmp, const AvroType *reader, const AvroType *writer, const Location *at)
{
	Outcome outcome = {0};

	if (IS_PRIMITIVE(reader->kind) &&
		(reader->kind == writer->kind || avro_promotes(writer->kind, reader->kind)))
		return NULL;
	budget_spend(&cmp->budget, 1);
	avro_check_depth(++cmp->depth);

	if (writer->kind == AV_UNION)
	{
		for (int i = 0; i < writer->count; i++)
		{
			const AvroType *branch = writer->branches[i];
			Location here = {at, NULL, i, NULL};

			if (reader->kind == AV_UNION)
				compare_with_branches(cmp, &outcome, reader, branch, &here);
			else
				add_within(cmp, &outcome, compare_types(cmp, reader, branch, &here), NULL, NULL);
		}
	}
	else if (reader->kind == AV_UNION)
		compare_with_branches(cmp, &outcome, reader, writer, at);
	else if (reader->kind != writer->kind)
		report(cmp, &outcome,
			   (Difference){.kind = DIFFERENCE_TYPE, .reader = reader, .writer = writer}, at);
	else if (IS_NAMED(reader->kind))
		outcome.first = (Difference *) compare_named(cmp, reader, writer, at);
	else
	{
		Location here = {at, reader->kind == AV_ARRAY ? "/items" : "/values", -1, NULL};

		add_within(cmp, &outcome, compare_types(cmp, reader->element, writer->element, &here), NULL,
				   reader->kind == AV_ARRAY ? "[]" : "{}");
	}
	cmp->depth--;
	return outcome.first;
}

void
avro_compare(const Schema *reader, const Schema *writer, CompareOptions options, Findings *findings)
{
	Comparison cmp = {.budget = {COMPARE_STEPS, "comparing the schemas"}};
	const Difference *differences = compare_types(&cmp, avro_root(reader), avro_root(writer), NULL);

	avro_explain(differences != NULL ? differences : cmp.ambiguity, options.reader_is_new,
				 findings);
}

bool
avro_can_read(const AvroType *reader, const AvroType *writer, Budget *budget)
{
	Comparison cmp = {.budget = *budget};
	bool can_read = compare_types(&cmp, reader, writer, NULL) == NULL;

	*budget = cmp.budget;
	return can_read;
}
