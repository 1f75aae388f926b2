/*
 * reader_harms.c
 *	  What a writer's schema does to a reader of one version, by path.
 *
 * The search for counterexamples says what the reader's library does.  The lists of
 * fields add what no decoder can see: that a value is another field's, or in another
 * unit.  Confluent's rules refuse much that harms nobody, so they speak only where
 * the search could not finish.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "catalog/parse.h"
#include "governance/reader_harms.h"
#include "review/counterexamples.h"
#include "review/field_names.h"
#include "review/repeats.h"

/* The harms so far. */
typedef struct HarmSet
{
	List *items; /* of Harm */
	Map paths;
	Repeats repeats;
} HarmSet;

/* The first harm found at a path stands for all of them. */
static void
add_harm(HarmSet *harms, const char *path, const char *effect, const char *message)
{
	if (map_get_text(&harms->paths, path) != NULL)
		return;

	Harm *harm = host_alloc(sizeof(Harm));

	*harm = (Harm){.path = path, .effect = effect, .message = message};
	harms->items = lappend(harms->items, harm);
	map_put_text(&harms->paths, path, harm);
}

/* The reader is on the "after" side, since only its aliases count. */
static void
find_missing_fields(const Alignment *alignment, HarmSet *harms)
{
	for (int i = 0; i < alignment->after.count; i++)
	{
		const SchemaField *field = alignment->after.items[i].field;

		if (!field_is_unmatched(&alignment->after.items[i]))
			continue;
		if (field->required && field->default_value == NULL)
			add_harm(
				harms, field->path, "breaks",
				psprintf("New messages lack \"%s\", which it cannot do without.", field->path));
		else
			add_harm(harms, field->path, "starves",
					 psprintf("New messages lack \"%s\", so it reads %s and sees no error.",
							  field->path,
							  field->default_value != NULL
								  ? repeats_json(&harms->repeats, field->default_value)
								  : "no value"));
	}
}

static bool
is_retyped(const AlignedField *item)
{
	return item->differs.type || item->differs.symbols;
}

/* What a field and its partner have in common with those at other paths. */
static void
spread_from(const AlignedField *item, const void *read, const void *written, Map *causes,
			HarmSet *harms)
{
	const Harm *here = map_get_text(&harms->paths, item->field->path);
	const Harm *elsewhere = map_get_pair(causes, read, written);

	if (elsewhere == NULL && here != NULL)
		map_put_pair(causes, read, written, here);
	else if (elsewhere != NULL && here == NULL)
		add_harm(harms, item->field->path, elsewhere->effect,
				 repeats_text(&harms->repeats, elsewhere->message));
}

/*
 * A format speaks of a named type once, at the first path that leads to it.  A
 * consumer may read it by another, so repeat the harm wherever the same two fields
 * meet, or the same two enums.
 */
static void
spread_harms(const Alignment *alignment, HarmSet *harms)
{
	Map causes = {0};

	for (int i = 0; harms->items != NIL && i < alignment->after.count; i++)
	{
		const AlignedField *item = &alignment->after.items[i];

		if (item->partner == NULL)
			continue;
		spread_from(item, item->field->declaration, item->partner->field->declaration, &causes,
					harms);
		if (item->differs.symbols && !item->differs.type)
			spread_from(item, item->field->symbols, item->partner->field->symbols, &causes, harms);
	}
}

/* By number or by alias, a field can be fed from one with another name. */
static void
find_wrong_sources(const Alignment *alignment, HarmSet *harms)
{
	Map written = {0};

	for (int i = 0; i < alignment->before.count; i++)
		map_put_text(&written, alignment->before.items[i].field->path, alignment);

	for (int i = 0; i < alignment->after.count; i++)
	{
		const SchemaField *field = alignment->after.items[i].field;
		const AlignedField *source = alignment->after.items[i].partner;

		if (source == NULL)
			continue;

		bool is_renamed = strcmp(source->field->name, field->name) != 0;
		UnitChange units;
		bool in_other_unit = (is_renamed || source->differs.doc) &&
							 fields_differ_in_unit(field, source->field, &units);

		if (is_renamed && (in_other_unit || map_get_text(&written, field->path) != NULL))
			add_harm(harms, field->path, "misreads",
					 psprintf("It takes the value of \"%s\" for \"%s\".", source->field->path,
							  field->path));
		else if (in_other_unit)
			add_harm(harms, field->path, "misreads",
					 psprintf("\"%s\" is written in %s and read in %s, with no error.", field->path,
							  units.after->name, units.before->name));
	}
}

static void
add_examples(const Counterexamples *found, HarmSet *harms)
{
	for (Effect effect = EFFECT_BREAKS; effect <= EFFECT_STARVES; effect++)
		for (const Counterexample *item = found->items; item < found->items + found->count; item++)
			if (item->effect == effect)
				add_harm(harms, path_of_field(item->path), effect_name(effect), item->detail);
}

/* Whether the writer lacks the reader's first message.  A deserializer looks for it by name. */
static bool
has_lost_its_top(AlignedFields reader)
{
	return reader.count == 0 ||
		   (reader.items[0].field->owner != NULL && reader.items[0].top == NULL);
}

/*
 * Confluent's forward check refuses some additions that a reader skips.  NULL
 * if this is one, and the reader misses nothing.
 */
static const char *
effect_of_break(const Finding *finding, AlignedFields reader)
{
	/* A new first message is an addition only if the reader's own is still there. */
	bool replaces = finding->path[0] == '\0' && has_lost_its_top(reader);

	if (strcmp(finding->rule, "oneof_field_removed") == 0)
		return "starves";
	if (strcmp(finding->rule, "required_field_removed") == 0 ||
		(strcmp(finding->rule, "message_removed") == 0 && !replaces))
		return NULL;
	return "breaks";
}

/* The check repeats a finding in an imported type at each field that leads to it. */
static bool
is_echo(const Finding *finding, const Map *unchanged)
{
	return strcmp(finding->rule, "field_named_type_changed") == 0 &&
		   map_get_text(unchanged, path_of_field(finding->path)) != NULL;
}

static void
add_breaks(const Findings *breaks, AlignedFields reader, HarmSet *harms)
{
	Map unchanged = {0};
	const char *broken = NULL; /* the path of the last break */

	for (int i = 0; breaks->count > 0 && i < reader.count; i++)
		if (reader.items[i].partner != NULL && !is_retyped(&reader.items[i]))
			map_put_text(&unchanged, reader.items[i].field->path, breaks);

	/* An echo comes after its cause, and adds nothing where the cause lies under it. */
	for (int i = 0; i < breaks->count; i++)
	{
		const Finding *item = &breaks->items[i];
		const char *effect = effect_of_break(item, reader);

		if (effect == NULL ||
			(is_echo(item, &unchanged) &&
			 (broken == NULL || path_is_within(broken, path_of_field(item->path)))))
			continue;
		if (strcmp(effect, "breaks") == 0)
			broken = item->path;
		add_harm(harms, path_of_field(item->path), effect, item->message);
	}
}

static HarmSet
find_harms(const Review *review, const Schema *writer, const Version *version)
{
	const Schema *reader = parse_version(version);
	bool same_format = reader->format == writer->format;
	Alignment alignment = same_format ? align_schemas(writer, reader) : (Alignment){0};
	Counterexamples found = counterexamples_start(review);
	HarmSet harms = {0};

	found.field_by_field = true;
	if (same_format)
		counterexamples_search(reader, writer, &found);
	find_missing_fields(&alignment, &harms);
	add_examples(&found, &harms);
	if (!same_format || found.cut_short != NULL || (found.may_miss && found.count == 0) ||
		has_lost_its_top(alignment.after))
	{
		Findings breaks = {0};

		review_compare(review, writer, version, level_named("FORWARD"), &breaks);
		add_breaks(&breaks, alignment.after, &harms);
	}
	find_wrong_sources(&alignment, &harms);
	spread_harms(&alignment, &harms);
	return harms;
}

/* A list of Harm, or NIL if the version cannot be read. */
static List *
find_new_harms(const Review *review, const Schema *writer, const Version *baseline, int64 key)
{
	const Version *version =
		versions_from_rows(QUERY(SELECT_VERSIONS "WHERE v.key = $1", arg_bigint(key))).items[0];
	List *news = NIL;
	ListCell *cell;

	/* Once a version is purged, its text or that of a reference may have been erased. */
	if (version->content.text == NULL ||
		(version->state == STATE_PURGED && version->content.references != NULL))
		return NIL;

	HarmSet harms = find_harms(review, writer, version);

	if (harms.items == NIL || baseline == NULL || baseline->key == key)
		return harms.items;

	HarmSet known = find_harms(review, parse_version(baseline), version);

	foreach (cell, harms.items)
	{
		Harm *harm = lfirst(cell);
		const Harm *old = map_get_text(&known.paths, harm->path);

		if (old == NULL || strcmp(old->message, harm->message) != 0)
			news = lappend(news, harm);
	}
	return news;
}

/* What ends a field's name comes first, so that the paths under a path follow it directly. */
static int
rank_of(char c)
{
	return c == '\0' ? 0 : (c == '.' || c == '[' || c == '{' ? 0 : 256) + (unsigned char) c;
}

static int
path_order(const char *a, const char *b)
{
	while (*a != '\0' && *a == *b)
	{
		a++;
		b++;
	}
	return rank_of(*a) - rank_of(*b);
}

static int
compare_paths(const ListCell *a, const ListCell *b)
{
	host_check();
	return path_order(((const Harm *) lfirst(a))->path, ((const Harm *) lfirst(b))->path);
}

static int
compare_positions(const ListCell *a, const ListCell *b)
{
	return ((const Harm *) lfirst(a))->position - ((const Harm *) lfirst(b))->position;
}

/* Whatever encloses a path encloses the harm that sorts before it too, or is that harm. */
static const Harm *
nearest_enclosing(const Harm *preceding, const char *path)
{
	while (preceding != NULL && !path_is_within(path, preceding->path))
		preceding = preceding->enclosing;
	return preceding;
}

Harms *
harms_to_version(const Review *review, const Schema *writer, const Version *baseline, int64 key)
{
	Harms *harms = palloc0(sizeof(Harms));
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "schemareg harms", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	List *found = find_new_harms(review, writer, baseline, key);
	const Harm *preceding = NULL;
	ListCell *cell;

	MemoryContextSwitchTo(caller);
	foreach (cell, found)
	{
		const Harm *harm = lfirst(cell);
		Harm *copy = host_alloc(sizeof(Harm));

		*copy = (Harm){pstrdup(harm->path), harm->effect, pstrdup(harm->message),
					   foreach_current_index(cell), NULL};
		harms->found = lappend(harms->found, copy);
	}
	MemoryContextDelete(scratch);

	harms->by_path = list_copy(harms->found);
	list_sort(harms->by_path, compare_paths);
	foreach (cell, harms->by_path)
	{
		Harm *harm = lfirst(cell);

		harm->enclosing = nearest_enclosing(preceding, harm->path);
		preceding = harm;
	}
	return harms;
}

/* The index of the first harm that does not sort before the path. */
static int
first_from(List *by_path, const char *path)
{
	int low = 0;
	int high = list_length(by_path);

	while (low < high)
	{
		int middle = low + (high - low) / 2;

		if (path_order(((const Harm *) list_nth(by_path, middle))->path, path) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void
take(List **taken, Map *seen, const Harm *harm)
{
	if (map_get_pair(seen, harm, NULL) != NULL)
		return;
	map_put_pair(seen, harm, NULL, harm);
	*taken = lappend(*taken, unconstify(Harm *, harm));
}

List *
harms_touching(const Harms *harms, const Jv *paths)
{
	List *taken = NIL;
	Map seen = {0};

	if (paths == NULL || harms->found == NIL)
		return harms->found;

	for (int i = 0; i < paths->count; i++)
	{
		const char *path = paths->items[i]->text;
		int at = first_from(harms->by_path, path);

		host_check();
		for (const Harm *harm =
				 nearest_enclosing(at > 0 ? list_nth(harms->by_path, at - 1) : NULL, path);
			 harm != NULL; harm = harm->enclosing)
			take(&taken, &seen, harm);
		for (; at < list_length(harms->by_path); at++)
		{
			const Harm *harm = list_nth(harms->by_path, at);

			host_check();
			if (!path_is_within(harm->path, path))
				break;
			take(&taken, &seen, harm);
		}
	}
	list_sort(taken, compare_positions);
	return taken;
}
