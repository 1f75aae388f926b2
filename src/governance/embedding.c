/*
 * embedding.c
 *	  The subjects that embed a shared type, as they would be on a new version of it.
 *
 * A reference is pinned, so a new version harms nobody until its referrers move to it.
 * To see what would happen then, a referrer's text is parsed with the proposal in the
 * place of whichever version it has now, and so are the types in between.
 */
#include "postgres.h"

#include "backend/attempt.h"
#include "backend/occupancy.h"
#include "governance/embedding.h"

#define MAX_REPORTED_EMBEDDINGS 100

typedef struct Move
{
	const Version *proposed;
	Map moved; /* by key */
	Embedding embedding;
} Move;

typedef struct Walk
{
	Version proposed;
	EmbeddingVisitor visit;
	void *state;
} Walk;

static Versions *
moved_targets(Move *move, const Version *version)
{
	Versions *targets = palloc(sizeof(Versions));

	host_check();
	*targets = store_targets(version);
	for (int i = 0; i < targets->count; i++)
	{
		Version *target = targets->items[i];
		Version *known = strcmp(target->subject, move->proposed->subject) == 0
							 ? unconstify(Version *, move->proposed)
							 : map_get(&move->moved, &target->key, sizeof(int64));

		if (known != NULL)
		{
			pfree(unconstify(char *, target->content.text));
			targets->items[i] = known;
			continue;
		}
		map_put(&move->moved, &target->key, sizeof(int64), target);
		target->targets = moved_targets(move, target);
	}
	return targets;
}

static void
parse_moved(void *state)
{
	Move *move = state;
	const Version *latest = move->embedding.latest;

	move->embedding.review.schema = parse_with_targets(
		&latest->content, *moved_targets(move, latest), (ParseOptions){.strict = true});
}

static bool
visit_row(Row row, void *state)
{
	Walk *walk = state;
	const Version *latest = version_from_row(row);
	const Map *in_set = walk->proposed.content.subjects_in_set;

	/* Its own file is judged too, as it will be. */
	if (in_set != NULL && map_get_text(in_set, latest->subject) != NULL)
		return true;

	Subject subject = subject_parse(latest->subject);
	Move move = {&walk->proposed,
				 .embedding = {latest, {.subject = subject, .config = config_in_effect(subject)}}};
	const ErrorData *error = attempt(parse_moved, &move);

	if (error != NULL && ERRCODE_TO_CATEGORY(error->sqlerrcode) != ERRCODE_DATA_EXCEPTION)
		ReThrowError(unconstify(ErrorData *, error));
	move.embedding.problem = error != NULL ? error->message : NULL;
	return walk->visit(&move.embedding, walk->state);
}

void
embeddings_visit(const Proposal *proposal, EmbeddingChoice choice, EmbeddingVisitor visit,
				 void *state)
{
	Walk walk = {{.subject = proposal->subject.qualified,
				  .context = proposal->subject.context,
				  .content = proposal->content,
				  .targets = &proposal->parsed.targets},
				 visit,
				 state};

	if (choice == EMBEDDINGS_WITH_CONSUMERS && feature_is_unused(FEATURE_CONSUMERS))
		return;

	/* The fences keep each step to probes of the indexes. */
	QUERY_EACH(visit_row, &walk,
			   "WITH RECURSIVE reached (key, subject, version) AS (SELECT key, subject, version "
			   "FROM schemareg.versions WHERE subject = $1 AND state = 'live' UNION "
			   "SELECT referrer.* FROM reached, LATERAL (SELECT id, context FROM schemareg.schemas "
			   "WHERE ref_keys @> ARRAY[reached.key] OFFSET 0) s, LATERAL (SELECT key, subject, "
			   "version FROM schemareg.versions WHERE id = s.id AND context = s.context "
			   "AND state = 'live' OFFSET 0) referrer) "
			   "SELECT latest.* FROM (SELECT key FROM reached r WHERE subject <> $1 AND NOT EXISTS "
			   "(SELECT FROM schemareg.versions WHERE subject = r.subject AND version > r.version "
			   "AND state = 'live') AND ($2 OR EXISTS (SELECT FROM schemareg.subject_consumers "
			   "WHERE subject = r.subject)) ORDER BY subject OFFSET 0) chosen, "
			   "LATERAL (" SELECT_VERSIONS "WHERE v.key = chosen.key OFFSET 0) latest",
			   arg_text(proposal->subject.qualified), arg_bool(choice == EMBEDDINGS_ALL));
}

typedef struct Report
{
	Findings *findings;
	MemoryContext memory;
	int count;
} Report;

static Finding
finding_about(Embedding *embedding)
{
	const char *subject = embedding->latest->subject;
	const Level *level = embedding->review.config->level;
	Findings breaks = {0};

	if (embedding->problem != NULL)
		return (Finding){SEVERITY_WARNING,
						 "breaks_referrer",
						 "",
						 0,
						 psprintf("Subject \"%s\" embeds this type, and could not move to this "
								  "version as it is written: %s.",
								  subject, embedding->problem),
						 "Keep what it uses, or change it when it moves."};

	review_level(&embedding->review, level, &breaks);
	if (breaks.count > 0)
		return (Finding){SEVERITY_WARNING,
						 "breaks_referrer",
						 "",
						 0,
						 psprintf("Subject \"%s\" embeds this type, and its level %s would refuse "
								  "the move to this version. %s",
								  subject, level->name, breaks.items[0].message),
						 breaks.items[0].hint};
	return (Finding){
		SEVERITY_INFO, "embedded_in", "", 0,
		psprintf("Subject \"%s\" embeds this type, and can move to this version.", subject)};
}

static bool
report_embedding(Embedding *embedding, void *state)
{
	Report *report = state;
	bool has_room = ++report->count <= MAX_REPORTED_EMBEDDINGS;
	Finding finding = has_room ? finding_about(embedding)
							   : (Finding){SEVERITY_INFO,
										   "embedded_in",
										   "",
										   0,
										   "More subjects embed this type, and were not checked.",
										   "The view referrers lists them."};
	MemoryContext scratch = MemoryContextSwitchTo(report->memory);

	findings_copy(report->findings, &finding);
	MemoryContextSwitchTo(scratch);
	return has_room;
}

void
embeddings_report(const Proposal *proposal, Findings *findings)
{
	embeddings_visit(proposal, EMBEDDINGS_ALL, report_embedding,
					 &(Report){findings, CurrentMemoryContext});
}
