/*
 * older_versions.c
 *	  Breaks with the versions that a non-transitive level skips.
 *
 * A break stays in a history for ever, so it is said once: by the review of the
 * version that makes it, against the nearest version that shows it.  What the
 * latest version already broke is old news.  So is whatever lies at or under a
 * broken place, by any rule, since the messages that it could harm are refused as
 * it is.
 *
 * A place can change its path while the break stays: a field is renamed, or a
 * message comes to be held by another.  The first is followed through the
 * alignment with the latest version.  The second leaves Confluent's own account of
 * the break as it was.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "catalog/parse.h"
#include "review/older_versions.h"

/* Start from {0}. */
typedef struct Breaks
{
	Map paths;
	Map accounts;
} Breaks;

/* Confluent places an Avro field by its position, so the field's name goes with its account. */
static const char *
account_of(const Finding *finding)
{
	const char *dot = strrchr(finding->path, '.');

	return psprintf("%s %s", dot != NULL ? dot + 1 : finding->path,
					finding->verbose != NULL ? finding->verbose : finding->message);
}

static void
note_break(Breaks *breaks, const Finding *finding)
{
	map_put_text(&breaks->paths, pstrdup(finding->path), breaks);
	map_put_text(&breaks->accounts, account_of(finding), breaks);
}

static void
note_breaks(Breaks *breaks, const Findings *findings)
{
	for (int i = 0; i < findings->count; i++)
		if (findings->items[i].severity == SEVERITY_ERROR)
			note_break(breaks, &findings->items[i]);
}

static bool
lies_within(const Breaks *breaks, const char *path)
{
	for (size_t length = 0;; length += 1 + strcspn(path + length + 1, ".[{"))
	{
		host_check();
		if (map_get(&breaks->paths, path, length) != NULL)
			return true;
		if (path[length] == '\0')
			return false;
	}
}

static bool
is_among(const Breaks *breaks, const Finding *finding, const char *former_path)
{
	return lies_within(breaks, finding->path) ||
		   (former_path != NULL && lies_within(breaks, former_path)) ||
		   map_get_text(&breaks->accounts, account_of(finding)) != NULL;
}

/* From a field's path to the one that it has in the latest version. */
static Map *
former_paths(const Alignment *alignment)
{
	Map *paths = palloc0(sizeof(Map));

	for (int i = 0; i < alignment->after.count; i++)
	{
		const AlignedField *item = &alignment->after.items[i];

		if (item->partner != NULL)
			map_put_text(paths, item->field->path, item->partner->field->path);
	}
	return paths;
}

/* What outlives the comparison with one version. */
typedef struct Walk
{
	Review *review;
	const Version *latest;
	MemoryContext memory;
	Breaks said;
	Map *former; /* NULL until a break needs it */
	Findings *findings;
} Walk;

static void
warn_of_break(Walk *walk, Finding cause)
{
	cause.severity = SEVERITY_WARNING;
	cause.rule = "breaks_older_version";
	cause.message = psprintf("%s does not check version %d, and this fails against it. %s",
							 walk->review->config->level->name, cause.version, cause.message);
	findings_copy(walk->findings, &cause);
}

static void
compare_with(Walk *walk, const Version *earlier)
{
	Review *review = walk->review;
	Findings found = {0};
	Findings of_latest = {0};
	Breaks old_news = {0};

	review_compare(review, review->schema, earlier, review->config->level, &found);
	if (found.count == 0)
		return;
	if (earlier != walk->latest)
		review_compare(review, parse_version(walk->latest), earlier, review->config->level,
					   &of_latest);
	note_breaks(&old_news, &of_latest);

	MemoryContext scratch = MemoryContextSwitchTo(walk->memory);

	if (earlier == walk->latest)
		note_breaks(&walk->said, &found);
	else if (walk->former == NULL)
		walk->former = former_paths(review_alignment(review, walk->latest));

	for (int i = 0; earlier != walk->latest && i < found.count; i++)
	{
		const Finding *item = &found.items[i];
		const char *former_path = map_get_text(walk->former, item->path);

		MemoryContextSwitchTo(scratch);
		if (is_among(&old_news, item, former_path) || is_among(&walk->said, item, former_path))
			continue;
		MemoryContextSwitchTo(walk->memory);
		warn_of_break(walk, *item);
		note_break(&walk->said, item);
	}
	MemoryContextSwitchTo(scratch);
}

void
warn_of_older_versions(Review *review, Versions versions, Findings *findings)
{
	if (versions.count < 2)
		return;

	Walk walk = {review, versions.items[0], CurrentMemoryContext, .findings = findings};

	for (int n = 0;
		 n < versions.count && versions.items[n]->content.format == review->schema->format; n++)
	{
		MemoryContext scratch =
			AllocSetContextCreate(walk.memory, "schemareg older version", ALLOCSET_DEFAULT_SIZES);

		MemoryContextSwitchTo(scratch);
		compare_with(&walk, versions.items[n]);
		MemoryContextSwitchTo(walk.memory);
		MemoryContextDelete(scratch);
	}
}
