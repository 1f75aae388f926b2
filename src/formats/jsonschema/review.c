/*
 * review.c
 *	  Where Confluent's verdict on a JSON Schema is not the truth.
 *
 * Its check overlooks many ways of accepting less.  Rather than guess at each,
 * the review searches for a witness: a message that the previous version accepts
 * and the proposed one refuses.  So a warning always comes with its proof.
 */
#include <string.h>

#include "formats/base/warnings.h"
#include "formats/jsonschema/search.h"

#define BASE_STEPS 3000000
#define STEPS_PER_NODE 40
#define BYTES_PER_STEP 24
#define MAX_WARNINGS 25

const char *const js_review_rules[] = {
	"hidden_narrowing",	 "newly_required",	 "format_added",		"refused_though_safe",
	"review_incomplete", "own_file_assumed", "unmatchable_pattern", NULL,
};

static void
warn(JsSearch *search, const char *rule, const char *path, const char *message, const char *hint)
{
	warnings_add(search->arg, rule, path, message, hint);
	search->is_done = warnings_are_full(search->arg);
}

/* A name that "propertyNames" refuses is made up, and one of many: the cause is in its object. */
static const char *
path_of_cause(const Finding *violation)
{
	const char *dot = strrchr(violation->path, '.');

	if (strcmp(violation->rule, "property_names") != 0)
		return violation->path;
	return string_copy(violation->path, dot == NULL ? 0 : dot - violation->path);
}

static void
warn_of_witness(JsSearch *search, const Jv *message, const Finding *violation)
{
	bool is_required = strcmp(violation->rule, "required") == 0;

	/* Closing an object is what LENIENT is chosen to allow. */
	if (!search->tries_undeclared && strcmp(violation->rule, "not_allowed") == 0)
		return;
	warn(search, is_required ? "newly_required" : "hidden_narrowing", path_of_cause(violation),
		 string_printf("The compatibility check lets this pass, but a consumer on the new schema "
					   "refuses messages that the old one accepts, such as %s. %s",
					   js_value_excerpt(message), violation->message),
		 is_required ? "Leave the property optional, unless every message has it. Most validators "
					   "do not fill in a default."
					 : "Undo the restriction, unless no existing message breaks it.");
}

/* No witness is possible here, since our own validator takes a format as an annotation. */
static void
warn_of_format(JsSearch *search, JsNodes olds, JsNodes hints, const JsPath *path)
{
	JsNodes before = js_bearing_on(search, olds);
	const char *format = NULL;
	bool was_string = false;

	for (int i = 0; i < hints.count && format == NULL; i++)
		format = js_enforced_format(hints.items[i]);
	for (int i = 0; i < before.count && format != NULL; i++)
	{
		const JsNode *node = before.items[i];

		if (js_enforced_format(node) == format || node->choices != NULL || node->constant != NULL)
			return;
		was_string |= js_has(node, FAMILY_TYPE) && (node->types & JS_STRING) != 0;
	}
	if (was_string)
		warn(search, "format_added", js_path_dotted(path),
			 string_printf("The new schema gives this string the format \"%s\", which the "
						   "compatibility check ignores. A consumer that enforces formats refuses "
						   "existing values of another form.",
						   format),
			 "Leave the format out, unless every existing value has it.");
}

static bool
passes(const JsSearch *search, bool lenient, Findings *errors)
{
	js_compare(&search->reader->base, &search->writer->base,
			   (CompareOptions){.reader_is_new = true, .lenient = lenient}, errors);
	return errors->count == 0;
}

static void
run_search(void *arg)
{
	JsSearch *search = arg;
	const Warnings *warnings = search->arg;
	Findings errors = {0};
	bool passes_strictly = passes(search, false, &errors);

	/* If the strict check passes, even what it is meant to catch is news. */
	search->tries_undeclared = passes_strictly;
	if (!passes_strictly &&
		js_proves_inclusion(&search->prover, search->writer->root, search->reader->root))
		findings_add(
			warnings->findings, SEVERITY_INFO, "refused_though_safe", errors.items[0].path,
			"The strict backward check refuses this change for how it is written, although "
			"every message that the old schema accepts is valid under the new one.",
			"Write that part as it was before, or have an admin waive the refusal.")
			->version = 1;
	else if (passes_strictly || passes(search, true, &(Findings){0}))
		js_search(search);
}

static const char *
assumed_name(const Schema *schema)
{
	return ((const JsSchema *) schema)->root->resource->assumed_name;
}

static void
warn_of_assumed_name(const char *name, const char *former, Findings *findings)
{
	if (name != NULL && (former == NULL || strcmp(name, former) != 0))
		findings_add(
			findings, SEVERITY_WARNING, "own_file_assumed", "",
			string_printf("No reference is named %s, so a \"$ref\" to it is taken to point "
						  "into this schema, which has such a part.",
						  js_quote(name, strlen(name))),
			"If it is another file, list it as a reference. If it is this one, say so with "
			"\"$id\".");
}

/* "former" may be NULL. */
static void
warn_of_patterns(const JsSchema *schema, const JsSchema *former, Findings *findings)
{
	Map known = {0};
	int given = 0;

	for (int i = 0; former != NULL && i < former->nunmatchable; i++)
		map_put(&known, former->unmatchable[i]->text, former->unmatchable[i]->length, former);
	for (int i = 0; i < schema->nunmatchable && given < MAX_WARNINGS; i++)
	{
		const JsPattern *pattern = schema->unmatchable[i];

		if (map_get(&known, pattern->text, pattern->length) != NULL)
			continue;
		given++;
		findings_add(
			findings, SEVERITY_WARNING, "unmatchable_pattern", "",
			string_printf(
				"The registry cannot match the pattern %s (%s), so validating a value that meets it is an error.",
				js_quote(pattern->text, pattern->length), pattern->problem),
			"Write it more simply. For a bound on the length, use \"maxLength\".");
	}
}

void
js_review(const Schema *proposed, SchemaHistory history, Findings *findings)
{
	warn_of_assumed_name(assumed_name(proposed),
						 history.count > 0 ? assumed_name(history.at(history.arg, 0)) : NULL,
						 findings);
	warn_of_patterns((const JsSchema *) proposed,
					 history.count > 0 ? (const JsSchema *) history.at(history.arg, 0) : NULL,
					 findings);
	if (history.count == 0)
		return;

	JsSearch search = {.reader = (const JsSchema *) proposed,
					   .writer = (const JsSchema *) history.at(history.arg, 0),
					   .on_witness = warn_of_witness,
					   .on_place = warn_of_format};
	Warnings warnings = {findings, &search.validator.budget, .version = 1, .limit = MAX_WARNINGS,
						 .once_per_path = true};
	int64_t steps = BASE_STEPS + STEPS_PER_NODE * (search.writer->nnodes + search.reader->nnodes);
	Fault fault;

	search.arg = &warnings;
	js_search_prepare(&search, search_budget(steps, (uint64_t) steps * BYTES_PER_STEP));

	/* Advice must never be what stops a registration. */
	if (!host_try(run_search, &search, &fault))
		findings_add(
			findings, SEVERITY_INFO, "review_incomplete", "",
			string_printf("The search for old messages that the new schema refuses was cut "
						  "short: %s.",
						  fault.message),
			NULL)
			->version = 1;
}
