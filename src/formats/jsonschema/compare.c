/*
 * compare.c
 *	  Whether a reader's schema accepts a writer's data, by Confluent's rules.
 *
 * Confluent tries every branch against every other and remembers nothing, which
 * takes exponential time.  Here each pair of shapes is judged once.  Recursion
 * complicates that: a writer's shape met again inside itself is assumed to pass,
 * so what passed on that assumption is forgotten if it turns out to be wrong.
 */
#include <string.h>

#include "formats/base/invariant.h"
#include "formats/jsonschema/comparison.h"

/* The budget grows with the schemas, so that size alone never uses it up. */
#define BASE_STEPS 3000000
#define STEPS_PER_NODE 20

#define MAX_FINDINGS 1000

/* A broken definition is reported at this many of the places that use it. */
#define MAX_REPORTS_PER_PAIR 20

typedef enum Outcome
{
	UNKNOWN,
	PASSES,
	PASSES_PROVISIONALLY,
	FAILS,
} Outcome;

typedef struct Pair
{
	Outcome outcome;
	int reports;
	int unwrapping_at; /* cmp->visits + 1 while its branches are being tried, else 0 */
} Pair;

/* A writer's shape whose insides are being compared. */
typedef struct Visit
{
	const Shape *reader;
	bool was_assumed;
	bool met_other_reader;
} Visit;

Shape *
js_shape_behind(Shape *shape)
{
	if (shape->kind != SHAPE_REFERENCE || shape->node->ref->target == NULL)
		return shape;
	return js_shape(shape->cache, shape->node->ref->target);
}

/*
 * Compare on the side, so that a failure is not the caller's own.  Unions need
 * this: a branch that does not fit is no difference while another may.
 */
static bool
compare_apart(Comparison *cmp, Shape *writer, Shape *reader, const JsPath *path, Findings *findings)
{
	Findings *outer_findings = cmp->findings;
	int outer_room = cmp->room;
	bool outer_failed = cmp->failed;

	cmp->findings = findings;
	cmp->room = findings != NULL ? 1 : 0;
	cmp->failed = false;

	bool passes = js_compare_shapes(cmp, writer, reader, path);

	cmp->findings = outer_findings;
	cmp->room = outer_room;
	cmp->failed = outer_failed;
	return passes;
}

bool
js_try_shapes(Comparison *cmp, Shape *writer, Shape *reader)
{
	return compare_apart(cmp, writer, reader, NULL, NULL);
}

const Finding *
js_first_cause(Comparison *cmp, Shape *writer, Shape *reader, const JsPath *path)
{
	Findings causes = {0};

	if (cmp->room > 0)
		compare_apart(cmp, writer, reader, path, &causes);
	return causes.items;
}

/* With one side combined and the other plain, a single branch may settle the pair. */
static bool
settled_by_branch(Comparison *cmp, Shape *writer, Shape *reader)
{
	bool reader_is_combined = reader->kind == SHAPE_COMBINED;
	const Shape *combined = reader_is_combined ? reader : writer;

	if (combined->kind != SHAPE_COMBINED)
		return false;
	if (combined->branches.count != 1 &&
		(combined->combinator == FAMILY_ALL_OF) == reader_is_combined)
		return false;
	for (int i = 0; i < combined->branches.count; i++)
	{
		Shape *branch = combined->branches.items[i];

		if (js_try_shapes(cmp, reader_is_combined ? writer : branch,
						  reader_is_combined ? branch : reader))
			return true;
	}
	return false;
}

static bool
is_connect_bytes(const Shape *shape)
{
	const Jv *type = js_shape_annotation(shape, "connect.type");

	return type != NULL && type->kind == JV_STRING && strcmp(type->text, "bytes") == 0;
}

static void
compare_unlike(Comparison *cmp, Shape *writer, Shape *reader, const JsPath *path, Pair *pair)
{
	Particulars particulars = {.writer = writer, .reader = reader};
	int outer = pair->unwrapping_at;

	if (writer->kind == SHAPE_FALSE || reader->kind == SHAPE_EMPTY ||
		(is_connect_bytes(writer) && is_connect_bytes(reader)))
		return;

	/* A union that lists itself as a branch gains nothing by it. */
	if (outer != cmp->visits + 1)
	{
		pair->unwrapping_at = cmp->visits + 1;

		bool settled = settled_by_branch(cmp, writer, reader);

		if (!settled && reader->kind == SHAPE_COMBINED && reader->combinator != FAMILY_ALL_OF)
			particulars.cause = js_cause_among(cmp, writer, reader->branches, path);
		pair->unwrapping_at = outer;
		if (settled)
			return;
	}
	js_report(cmp, DIFF_TYPE_CHANGED, path, particulars);
}

/* What the reader excludes, the writer must exclude too. */
static void
compare_negations(Comparison *cmp, Shape *writer, Shape *reader, const JsPath *path)
{
	if (!js_try_shapes(cmp, js_shape(reader->cache, reader->node->logic->negated),
					   js_shape(writer->cache, writer->node->logic->negated)))
		js_report(cmp, DIFF_NOT_EXTENDED, &(JsPath){.parent = path, .keyword = "not"},
				  (Particulars){0});
}

/* The kinds left out have nothing that Confluent compares. */
static void (*const comparers[SHAPE_REFERENCE + 1])(Comparison *, Shape *, Shape *,
													const JsPath *) = {
	[SHAPE_STRING] = js_compare_strings, [SHAPE_NUMBER] = js_compare_numbers,
	[SHAPE_OBJECT] = js_compare_objects, [SHAPE_ARRAY] = js_compare_arrays,
	[SHAPE_ENUM] = js_compare_choices,	 [SHAPE_CONST] = js_compare_choices,
	[SHAPE_NOT] = compare_negations,	 [SHAPE_COMBINED] = js_compare_combined,
};

/*
 * Two shapes of one kind.  While their insides are compared the writer's is
 * marked, and meeting it again counts as a pass.  Each pair that passed by leaning
 * on that is provisional.  If this comparison then fails, or the mark was met with
 * another reader than the one it stood for, those pairs are forgotten and will be
 * judged afresh.
 */
static void
compare_alike(Comparison *cmp, Shape *writer, Shape *reader, const JsPath *path)
{
	Visit visit = {.reader = reader};
	int mark = cmp->nprovisional;

	Assert(writer->kind == reader->kind && writer->visit == NULL);
	writer->visit = &visit;
	cmp->visits++;
	comparers[writer->kind](cmp, writer, reader, path);
	cmp->visits--;
	writer->visit = NULL;

	if (visit.was_assumed && (cmp->failed || visit.met_other_reader))
	{
		while (cmp->nprovisional > mark)
		{
			Pair *pair = cmp->provisional[--cmp->nprovisional];

			if (pair->outcome == PASSES_PROVISIONALLY)
				pair->outcome = UNKNOWN;
		}
	}
}

static void
remember(Comparison *cmp, Pair *pair, bool is_provisional)
{
	pair->outcome = cmp->failed ? FAILS : is_provisional ? PASSES_PROVISIONALLY : PASSES;
	if (pair->outcome != PASSES_PROVISIONALLY)
		return;
	if (cmp->nprovisional == cmp->provisional_capacity)
		ARRAY_PUSH(cmp->provisional, cmp->provisional_capacity)[0] = NULL;
	cmp->provisional[cmp->nprovisional++] = pair;
}

/*
 * Judge a pair, or recall it.  A pair that failed is judged again only to report
 * it at another path, and only so many times.  A rise in cmp->assumptions during
 * the work shows that a pass is provisional.
 */
static void
compare_once(Comparison *cmp, Shape *writer, Shape *reader, const JsPath *path)
{
	Pair *pair = map_get_pair(&cmp->pairs, writer, reader);
	int64_t assumptions = cmp->assumptions;

	if (pair == NULL)
	{
		budget_spend(&cmp->budget, 3);
		pair = host_alloc(sizeof(Pair));
		map_put_pair(&cmp->pairs, writer, reader, pair);
	}
	cmp->assumptions += pair->outcome == PASSES_PROVISIONALLY;
	if (pair->outcome == PASSES || pair->outcome == PASSES_PROVISIONALLY)
		return;
	if (pair->outcome == FAILS && (cmp->room == 0 || pair->reports >= MAX_REPORTS_PER_PAIR))
	{
		cmp->failed = true;
		return;
	}

	if (++cmp->depth > JS_MAX_COMPARISON_DEPTH)
		host_raise(FAULT_OVER_LIMIT,
				   "comparing the schemas leads through references more than %d levels deep",
				   JS_MAX_COMPARISON_DEPTH);
	if (writer->kind == reader->kind)
		compare_alike(cmp, writer, reader, path);
	else
		compare_unlike(cmp, writer, reader, path, pair);
	cmp->depth--;
	pair->reports += cmp->failed && cmp->findings != NULL;
	remember(cmp, pair, cmp->assumptions != assumptions);
}

bool
js_compare_shapes(Comparison *cmp, Shape *writer, Shape *reader, const JsPath *path)
{
	bool outer_failed = cmp->failed;

	budget_spend(&cmp->budget, 1);
	if (outer_failed && cmp->room == 0)
		return false;

	writer = js_shape_behind(writer);
	reader = js_shape_behind(reader);
	cmp->failed = false;

	if (writer->kind == reader->kind && writer->visit != NULL)
	{
		writer->visit->was_assumed = true;
		writer->visit->met_other_reader |= writer->visit->reader != reader;
		cmp->assumptions++;
	}
	else if (writer->kind == reader->kind && writer->kind < SHAPE_OBJECT)
	{
		/* Scalars are quicker to judge again than to remember. */
		if (comparers[writer->kind] != NULL)
			comparers[writer->kind](cmp, writer, reader, path);
	}
	else if (writer->kind != reader->kind || comparers[writer->kind] != NULL)
		compare_once(cmp, writer, reader, path);

	bool passes = !cmp->failed;

	cmp->failed |= outer_failed;
	return passes;
}

void
js_compare(const Schema *reader_schema, const Schema *writer_schema, CompareOptions options,
		   Findings *findings)
{
	const JsSchema *reader = (const JsSchema *) reader_schema;
	const JsSchema *writer = (const JsSchema *) writer_schema;
	Comparison cmp = {
		.options = options,
		.budget = {BASE_STEPS + STEPS_PER_NODE * (reader->nnodes + writer->nnodes),
				   "comparing the schemas"},
		.findings = findings,
		.room = MAX_FINDINGS,
	};
	Map spellings = {0};
	ShapeCache readers = {js_is_modern(reader->draft), {0}, &spellings, &cmp.budget};
	ShapeCache writers = {js_is_modern(writer->draft), {0}, &spellings, &cmp.budget};
	Shape *writer_root = js_shape(&writers, writer->root);
	Shape *reader_root = js_shape(&readers, reader->root);
	int before = findings->count;

	/* A pair that has used up its reports fails in silence, and that must not read as a pass. */
	if (!js_compare_shapes(&cmp, writer_root, reader_root, NULL) && findings->count == before)
		js_report(&cmp, DIFF_SUBSCHEMAS_CHANGED, NULL, (Particulars){0});
	Assert(cmp.depth == 0 && cmp.visits == 0);
	js_matcher_release(&cmp.matcher);
}
