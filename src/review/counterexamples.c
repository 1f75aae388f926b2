/*
 * counterexamples.c
 *	  Messages that show what a schema under review does to readers.
 *
 * The formats do the searching.  This chooses the versions and the directions.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "backend/call.h"
#include "backend/jsonb.h"
#include "backend/operation.h"
#include "review/counterexamples.h"
#include "review/proposal.h"

PG_FUNCTION_INFO_V1(schemareg_counterexamples);

/* The rows of one call. */
typedef struct Listing
{
	Review *review;
	ResultSet *result;
	Map listed;
	MemoryContext memory; /* of "listed" */
} Listing;

const char *
path_of_field(const char *path)
{
	size_t length = strlen(path);

	while (length > 0 && strchr("[]{}", path[length - 1]) != NULL)
		length--;
	return pnstrdup(path, length);
}

Counterexamples
counterexamples_start(const Review *review)
{
	const char *policy = jv_get_text(review->config->settings, "compatibilityPolicy");

	return (Counterexamples){.lenient = policy != NULL && strcmp(policy, "LENIENT") == 0};
}

static Counterexamples
search(const Review *review, const Schema *stored, int version, bool backward)
{
	Counterexamples found = counterexamples_start(review);

	found.with_absences = true;
	if (stored->format == review->schema->format)
		counterexamples_search(backward ? review->schema : stored,
							   backward ? stored : review->schema, &found);
	for (int i = 0; i < found.count; i++)
	{
		found.items[i].version = version;
		found.items[i].reader_is_new = backward;
	}
	return found;
}

const Counterexamples *
counterexamples_against(Review *review, const Version *earlier, bool backward)
{
	const char *key = psprintf("%d %d", earlier->version, backward);
	Counterexamples *found = map_get_text(&review->counterexamples, key);

	if (found == NULL)
	{
		found = palloc(sizeof(Counterexamples));
		*found = search(review, parse_version(earlier), earlier->version, backward);
		map_put_text(&review->counterexamples, key, found);
	}
	return found;
}

/* 0 if the example says nothing of the finding.  The same field is best, and then the worst. */
static int
relevance(const Counterexample *example, const Finding *finding)
{
	const char *found = path_of_field(example->path);
	const char *sought = path_of_field(finding->path);
	bool is_same = strcmp(found, sought) == 0;

	if (!is_same && (example->is_absence || !path_is_within(found, sought)))
		return 0;
	return (is_same ? 8 : 4) - (int) example->effect;
}

const Counterexample *
counterexample_for(Review *review, const Finding *finding)
{
	const Level *level = review->config->level;
	bool is_for_consumer = strcmp(finding->rule, "consumer_affected") == 0;
	const Version *earlier = NULL;
	const Counterexample *best = NULL;
	int best_relevance = 0;

	if (finding->severity != SEVERITY_INFO && finding->version > 0)
		earlier = store_version(review->subject.qualified, finding->version, STATE_LIVE);
	if (earlier == NULL || earlier->content.text == NULL)
		return NULL;

	for (int backward = 1; backward >= 0; backward--)
	{
		bool is_promised = backward ? level->backward || !level->forward : level->forward;

		if (is_for_consumer ? backward : !is_promised)
			continue;

		const Counterexamples *found = counterexamples_against(review, earlier, backward);

		for (int i = 0; i < found->count; i++)
			if (relevance(&found->items[i], finding) > best_relevance)
			{
				best = &found->items[i];
				best_relevance = relevance(best, finding);
			}
	}
	return best;
}

typedef struct Conversion
{
	const Jv *value;
	Arg column;
} Conversion;

static void
convert(void *arg)
{
	Conversion *conversion = arg;

	conversion->column = arg_json(conversion->value);
}

/* jsonb cannot hold every value, such as a string with a zero byte.  The payload still does. */
static Arg
value_column(const Jv *value)
{
	Conversion conversion = {value, arg_json(NULL)};

	host_try(convert, &conversion, &(Fault){0});
	return conversion.column;
}

static void
add_row(ResultSet *result, const Counterexample *example)
{
	Bytes payload = example->payload;

	RESULT_ROW(result, arg_text(example->path), arg_int(example->version),
			   arg_text(example->reader_is_new ? "backward" : "forward"),
			   arg_text(effect_name(example->effect)), value_column(example->value),
			   arg_bytea(bytes_text(&payload), payload.length), arg_text(example->detail));
}

typedef struct KeptRow
{
	MemoryContext memory;
	const char *text;
} KeptRow;

static void
keep_row(const Jv *row, void *state)
{
	KeptRow *kept = state;

	kept->text = MemoryContextStrdup(kept->memory, jv_text(row));
}

Jv *
counterexample_json(const Counterexample *example)
{
	KeptRow kept = {CurrentMemoryContext};

	add_row(result_as_json("counterexamples", keep_row, &kept), example);
	return jv_parse(kept.text, strlen(kept.text), (JvSyntax){FAULT_INVALID_ARGUMENT});
}

/* A new reader's field that old messages lack is how schemas grow, unless it is an old one renamed.
 */
static Map
renamed_paths(const Review *review, const Schema *stored, const Counterexamples *found)
{
	Map paths = {0};

	if (found->absences == 0)
		return paths;

	Alignment alignment = align_schemas(stored, review->schema);

	for (int i = 0; i < alignment.after.count; i++)
		if (alignment.after.items[i].partner == NULL && alignment.after.items[i].lookalike != NULL)
			map_put_text(&paths, alignment.after.items[i].field->path, found);
	return paths;
}

/* What a nearer version has shown is not shown again. */
static bool
is_news(Listing *listing, const Counterexample *example)
{
	const char *key =
		psprintf("%d %d %s", example->reader_is_new, (int) example->effect, example->path);

	if (map_get_text(&listing->listed, key) != NULL)
		return false;

	MemoryContext outer = MemoryContextSwitchTo(listing->memory);

	map_put_text(&listing->listed, pstrdup(key), listing);
	MemoryContextSwitchTo(outer);
	return true;
}

static void
list_one_way(Listing *listing, const Schema *stored, int version, bool backward)
{
	Counterexamples found = search(listing->review, stored, version, backward);
	Map renamed = backward ? renamed_paths(listing->review, stored, &found) : (Map){0};

	for (Effect effect = EFFECT_BREAKS; effect <= EFFECT_STARVES; effect++)
		for (int i = 0; i < found.count; i++)
		{
			const Counterexample *example = &found.items[i];

			if (example->effect == effect &&
				(!backward || !example->is_absence || map_get_text(&renamed, example->path)) &&
				is_news(listing, example))
				add_row(listing->result, example);
		}
}

void
counterexamples_list(const Submission *submission, ResultSet *result)
{
	Subject subject = submission->subject;
	Proposal proposal =
		proposal_make(subject, config_in_effect(subject), submission->content, false, true);
	Review review = {
		.subject = subject, .schema = proposal.parsed.schema, .config = proposal.config};
	Listing listing = {&review, result, .memory = CurrentMemoryContext};
	const Level *level = proposal.level;
	Version previous = {0};

	/* A version leaves nothing behind but its rows, so a long history takes no more memory. */
	for (bool more = true; more;)
	{
		MemoryContext scratch =
			AllocSetContextCreate(listing.memory, "schemareg search", ALLOCSET_DEFAULT_SIZES);

		MemoryContextSwitchTo(scratch);
		const Version *version =
			proposal_candidate(&proposal, previous.version > 0 ? &previous : NULL);

		if (version != NULL && version->content.text != NULL)
		{
			const Schema *stored = parse_version_in_passing(version);

			if (level->backward || !level->forward)
				list_one_way(&listing, stored, version->version, true);
			if (level->forward)
				list_one_way(&listing, stored, version->version, false);
		}
		more = version != NULL && level->transitive;
		previous.version = more ? version->version : 0;
		MemoryContextSwitchTo(listing.memory);
		MemoryContextDelete(scratch);
	}
}

Datum
schemareg_counterexamples(PG_FUNCTION_ARGS)
{
	operation_begin();

	Submission submission = submission_from_call(fcinfo);

	counterexamples_list(&submission, result_of_call(fcinfo));
	operation_end();
	return (Datum) 0;
}
