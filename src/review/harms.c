/*
 * harms.c
 *	  What the review learns from a search for harmful messages.
 *
 * The formats' rules name what can go wrong for a new reader of old messages.  No
 * second set of rules does that for old readers: there the search speaks, since it
 * misses less and never guesses.  A thorough review searches backward too, for what
 * no rule foresaw.
 */
#include "postgres.h"

#include "catalog/parse.h"
#include "review/counterexamples.h"
#include "review/harms.h"

/* Warnings about JSON, or about a later version, leave the harm to messages unsaid. */
static bool
is_about_messages(const Finding *finding)
{
	return strncmp(finding->rule, "json_", strlen("json_")) != 0 &&
		   strcmp(finding->rule, "number_not_reserved") != 0;
}

/* The fields that some finding about a change already speaks of. */
static Map
explained_paths(const Findings *findings)
{
	Map paths = {0};

	for (int i = 0; i < findings->count; i++)
	{
		const Finding *finding = &findings->items[i];

		if (finding->version != 0 && finding->severity != SEVERITY_INFO &&
			is_about_messages(finding))
			map_put_text(&paths, path_of_field(finding->path), findings);
	}
	return paths;
}

/* One cause has one finding, so these give way to an example of harm at their field. */
static bool
is_lesser(const Finding *finding)
{
	return strcmp(finding->rule, "new_symbol_reads_as_default") == 0 ||
		   strcmp(finding->rule, "json_type_changed") == 0;
}

static void
drop_lesser(const Map *warned, Findings *findings)
{
	int kept = 0;

	for (int i = 0; i < findings->count; i++)
	{
		const Finding *finding = &findings->items[i];

		if (!is_lesser(finding) || map_get_text(warned, path_of_field(finding->path)) == NULL)
			findings->items[kept++] = *finding;
	}
	findings->count = kept;
}

static void
warn_of_example(const Counterexample *example, int version, bool backward, Findings *findings)
{
	const char *message = psprintf(
		backward ? "The compatibility check lets this pass, but a message of version %d, such as "
				   "%s, harms a consumer on the new schema. %s"
				 : "The compatibility check lets this pass, but a consumer on version %d is harmed "
				   "by a new message such as %s. %s",
		version, example_excerpt(example->value), example->detail);

	findings_add(findings, example->is_foreseen ? SEVERITY_INFO : SEVERITY_WARNING,
				 backward ? "harms_new_consumers" : "harms_old_consumers", example->path, message,
				 backward ? "Undo the change, unless no existing message is like that."
						  : "Upgrade every consumer before a producer writes such a message.")
		->version = version;
}

static bool
is_refused(const Review *review, const Version *earlier, bool backward)
{
	Findings breaks = {0};

	review_compare(review, review->schema, earlier, level_named(backward ? "BACKWARD" : "FORWARD"),
				   &breaks);
	return breaks.count > 0;
}

static void
warn_one_way(Review *review, const Version *earlier, bool backward, Map *warned, Findings *findings)
{
	const Schema *stored = parse_version(earlier);
	Counterexamples found = counterexamples_start(review);

	counterexamples_search(backward ? review->schema : stored, backward ? stored : review->schema,
						   &found);
	if ((found.count == 0 && found.cut_short == NULL) || is_refused(review, earlier, backward))
		return;

	Map explained = explained_paths(findings);

	for (int i = 0; i < found.count; i++)
	{
		const char *path = path_of_field(found.items[i].path);

		if (map_get_text(&explained, path) != NULL || map_get_text(warned, path) != NULL)
			continue;
		map_put_text(warned, path, review);
		warn_of_example(&found.items[i], earlier->version, backward, findings);
	}

	/* Backward, the rules have had their say. */
	if (found.cut_short != NULL && !backward)
		findings_add(findings, SEVERITY_INFO, "review_incomplete", "",
					 psprintf("The search for new messages that harm old consumers was cut "
							  "short: %s.",
							  found.cut_short),
					 NULL)
			->version = earlier->version;
}

void
warn_of_harms(Review *review, Versions versions, bool thorough, Findings *findings)
{
	const Level *level = review->config->level;
	Map warned = {0};

	/* A compatibility group exists so that versions may break with each other. */
	bool looks_past_latest =
		level->transitive && jv_get(review->config->settings, "compatibilityGroup") == NULL;

	for (int n = 0; n < versions.count && (n == 0 || looks_past_latest); n++)
	{
		const Version *earlier = versions.items[n];

		if (earlier->content.format != review->schema->format)
			break;
		if (level->backward && thorough)
			warn_one_way(review, earlier, true, &warned, findings);
		if (level->forward)
			warn_one_way(review, earlier, false, &warned, findings);
	}
	drop_lesser(&warned, findings);
}

void
state_lack_of_proof(Review *review, int version, Findings *findings)
{
	const Level *level = review->config->level;
	const Version *earlier = store_version(review->subject.qualified, version, STATE_LIVE);
	const char *cut_short = NULL;

	if (earlier == NULL || earlier->content.format != review->schema->format)
		return;

	for (int backward = 0; backward <= 1; backward++)
	{
		if (!(backward ? level->backward : level->forward) ||
			!is_refused(review, earlier, backward))
			continue;

		const Counterexamples *found = counterexamples_against(review, earlier, backward);

		if (found->count > found->absences)
			return;
		cut_short = cut_short != NULL ? cut_short : found->cut_short;
	}

	findings_add(findings, SEVERITY_INFO, "no_counterexample", "",
				 cut_short != NULL
					 ? psprintf("No example was found of a message that this change harms, but the "
								"search was cut short: %s.",
								cut_short)
					 : "No example was found of a message that this change harms. The refusal "
					   "stands, since it follows Confluent's rules.",
				 cut_short != NULL ? NULL : "If you judge it safe, an admin can waive the refusal.")
		->version = version;
}
