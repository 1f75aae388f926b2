/*
 * review.c
 *	  Which of Avro's warnings a proposed schema gets, given the subject's history.
 *
 * A warning that the latest version has already earned is not repeated.
 */
#include "formats/avro/review.h"

#include <string.h>

#define MAX_WARNINGS 1000

const char *const avro_review_rules[] = {
	"decimal_changed",
	"time_unit_changed",
	"logical_type_changed",
	"lossy_promotion",
	"bytes_to_string",
	"enum_default_swallows_symbol",
	"new_symbol_reads_as_default",
	"one_way_alias",
	"shared_alias",
	"namespace_changed",
	"wrong_union_branch",
	"misplaced_logical_type",
	"invalid_logical_type",
	"unusable_default",
	"default_not_first_branch",
	NULL,
};

/* The first so many rules are about what stored values mean, and hold against any version. */
#define RULES_OF_MEANING 3

Finding *
avro_warn(AvroReview *review, const char *rule, const AvroPath *at, const char *predicate,
		  const char *hint)
{
	budget_spend(&review->budget, 20);
	if (warnings_are_full(&review->warnings))
		return NULL;

	const char *path = avro_path_text(at);

	return warnings_add(&review->warnings, rule, path,
						at != NULL ? string_printf("Field %s %s", avro_quoted(path), predicate)
								   : string_printf("The schema %s", predicate),
						hint);
}

/* The changes since "old" or, if that is NULL, the schema's own mistakes. */
static Findings
walk(const Schema *schema, const Schema *old)
{
	Findings findings = {0};
	AvroReview review = {.warnings = {&findings, &review.budget, .limit = MAX_WARNINGS},
						 .budget = {REVIEW_STEPS, "reviewing the schema"}};

	if (old != NULL)
		avro_review_changes(&review, avro_root(schema), avro_root(old), NULL);
	else
		avro_review_mistakes(&review, avro_root(schema), NULL);
	return findings;
}

static const char *
key_of(const Finding *finding)
{
	return string_printf("%s %s", finding->rule, finding->path);
}

static void
remember(Map *known, Findings findings)
{
	for (int i = 0; i < findings.count; i++)
		map_put_text(known, key_of(&findings.items[i]), known);
}

static bool
is_about_meaning(const Finding *finding)
{
	for (int i = 0; i < RULES_OF_MEANING; i++)
		if (strcmp(finding->rule, avro_review_rules[i]) == 0)
			return true;
	return false;
}

static void
add_news(Findings *findings, Findings found, const Map *known, int version)
{
	for (int i = 0; i < found.count; i++)
	{
		Finding finding = found.items[i];

		finding.version = version;
		if ((version <= 1 || is_about_meaning(&finding)) &&
			map_get_text(known, key_of(&finding)) == NULL)
			*ARRAY_PUSH(findings->items, findings->count) = finding;
	}
}

void
avro_review(const Schema *proposed, SchemaHistory history, Findings *findings)
{
	const Schema *latest = history.count > 0 ? history.at(history.arg, 0) : NULL;
	Findings mistakes = walk(proposed, NULL);
	Map known = {0};

	if (mistakes.count > 0 && latest != NULL)
		remember(&known, walk(latest, NULL));
	add_news(findings, mistakes, &known, 0);

	/* An older version can show a field that was dropped, and now returns with another meaning. */
	for (int i = 0; i < history.count; i++)
	{
		const Schema *earlier = history.at(history.arg, i);
		Findings changes = walk(proposed, earlier);

		if (changes.count > 0 && i > 0)
			remember(&known, walk(latest, earlier));
		add_news(findings, changes, &known, i + 1);
		remember(&known, changes);
	}
}
