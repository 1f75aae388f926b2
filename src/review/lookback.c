/*
 * lookback.c
 *	  Which earlier versions a review compares a schema with.
 *
 * A registration looks at recent versions only, so that its cost does not grow
 * with the history, and parses only those that could show something new.
 */
#include "postgres.h"

#include "nodes/pg_list.h"

#include "review/lookback.h"

#define RECENT_VERSIONS 10

/* With more than this, searching the texts saves too little. */
#define MAX_SOUGHT_NAMES 16

Versions
lookback_whole(Review *review)
{
	int count = 0;

	while (review_reaches(review, count) && review_earlier(review, STATE_LIVE, count) != NULL)
		count++;
	return (Versions){review->histories[STATE_LIVE].loaded.items, count};
}

Versions
lookback_latest(Review *review)
{
	int count = review_earlier(review, STATE_LIVE, 0) != NULL;

	return (Versions){review->histories[STATE_LIVE].loaded.items, count};
}

static bool
is_altered(const AlignedField *item)
{
	const SchemaField *before = item->partner->field;
	const SchemaField *after = item->field;

	return strcmp(before->name, after->name) != 0 || before->nullable != after->nullable ||
		   before->required != after->required ||
		   (before->default_value == NULL) != (after->default_value == NULL) ||
		   item->differs.type || item->differs.symbols || item->differs.aliases;
}

/*
 * A version that only adds and removes fields can clash with an older one only
 * where a name comes back.  If it is such a version, set "names" to those that it
 * adds.
 */
static bool
only_adds_and_removes(const Alignment *alignment, const Level *level, List **names)
{
	bool removes = false;

	for (int i = 0; i < alignment->before.count; i++)
		removes = removes || alignment->before.items[i].partner == NULL;

	for (int i = 0; i < alignment->after.count; i++)
	{
		const AlignedField *item = &alignment->after.items[i];
		const SchemaField *field = item->field;

		if (item->partner != NULL && is_altered(item))
			return false;
		if (item->partner != NULL)
			continue;

		/* A number cannot be sought in a text: 16 is also 0x10 and 020. */
		if (field->number != 0 || field->aliases != NULL || list_length(*names) == MAX_SOUGHT_NAMES)
			return false;
		*names = lappend(*names, pstrdup(field->name));
	}

	/* An older reader may need what the latest could do without. */
	return removes ? !level->forward : *names != NIL;
}

/* A name may also be in a referenced schema, or be spelled with escapes. */
static bool
may_mention(const Version *version, List *names)
{
	ListCell *cell;

	foreach (cell, names)
		if (strstr(version->content.text, lfirst(cell)) != NULL)
			return true;
	return version->content.references != NULL || strstr(version->content.text, "\\u") != NULL;
}

Versions
lookback_recent(Review *review)
{
	if (review_earlier(review, STATE_LIVE, 0) == NULL)
		return (Versions){0};

	Version *latest = review->histories[STATE_LIVE].loaded.items[0];
	Versions recent = {0};
	List *names = NIL;

	*ARRAY_PUSH(recent.items, recent.count) = latest;
	if (latest->version == 1 || latest->content.format != review->schema->format)
		return recent;

	bool selective =
		only_adds_and_removes(review_alignment(review, latest), review->config->level, &names);

	if (selective && names == NIL)
		return recent;

	Versions older =
		store_live_between(latest->subject, latest->version - RECENT_VERSIONS, latest->version);

	for (int i = 0; i < older.count && older.items[i]->content.format == latest->content.format;
		 i++)
		if (!selective || may_mention(older.items[i], names))
			*ARRAY_PUSH(recent.items, recent.count) = older.items[i];
	return recent;
}
