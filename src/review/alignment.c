/*
 * alignment.c
 *	  Which field of one schema is which field of another.
 */
#include "postgres.h"

#include "nodes/pg_list.h"

#include "review/alignment.h"
#include "review/field_names.h"

/* Pairs of a removed and an added field whose names are weighed, in one alignment. */
#define MAX_LOOKALIKE_PAIRS 20000

/* Fields with one key.  There are several where the branches of a union share a name. */
typedef struct Namesakes
{
	List *fields;
	int taken; /* all before this one have partners */
} Namesakes;

/* What one record lost and gained. */
typedef struct Turnover
{
	List *removed;
	List *added;
} Turnover;

AlignedFields
fields_of(const Schema *schema)
{
	SchemaFields fields = {0};

	schema->format->list_fields(schema, &fields);

	AlignedFields result = {host_alloc(sizeof(AlignedField) * fields.count), fields.count};

	for (int i = 0; i < fields.count; i++)
	{
		AlignedField *item = &result.items[i];
		AlignedField *earlier = i > 0 ? item - 1 : NULL;

		item->field = &fields.items[i];
		while (earlier != NULL && earlier->field->depth >= item->field->depth)
		{
			item->position = earlier->position + 1;
			earlier = earlier->parent;
		}
		item->parent = earlier;
	}
	return result;
}

/*
 * A field's label within "parent", which is on the "before" side.  What its path
 * has between the two names tells an array's items from a map's values.
 */
static char *
key_within(const AlignedField *parent, const AlignedField *item, const char *label)
{
	const char *path = item->field->path;
	int start = item->parent == NULL ? 0 : (int) strlen(item->parent->field->path);
	int length = (int) strlen(path) - (int) strlen(item->field->name) - start;

	if (item->top != NULL)
		return string_printf("%s %s", item->top, label);

	/* By number, one message and a list of them are written alike. */
	if (item->field->number != 0 && item->parent != NULL)
		length = 0;
	return string_printf("%p %.*s %s", (const void *) parent, Max(length, 0),
						 length > 0 ? path + start : "", label);
}

static const char *
wire_label(const SchemaField *field)
{
	return field->number != 0 ? string_printf("%d", field->number) : field->name;
}

static Map
index_by_label(AlignedFields fields)
{
	Map index = {0};

	for (int i = 0; i < fields.count; i++)
	{
		AlignedField *item = &fields.items[i];
		const char *key = key_within(item->parent, item, wire_label(item->field));
		Namesakes *namesakes = map_get_text(&index, key);

		host_check();
		if (namesakes == NULL)
		{
			namesakes = palloc0(sizeof(Namesakes));
			map_put_text(&index, key, namesakes);
		}
		namesakes->fields = lappend(namesakes->fields, item);
	}
	return index;
}

static bool
pair_if_single(AlignedField *a, AlignedField *b)
{
	if (a->partner != NULL || b == NULL || b->partner != NULL)
		return false;
	a->partner = b;
	b->partner = a;
	return true;
}

static void
seek_partner(const Map *index, AlignedField *item, const char *label)
{
	if (item->partner != NULL)
		return;

	const AlignedField *parent = item->parent == NULL ? NULL : item->parent->partner;
	Namesakes *namesakes = map_get_text(index, key_within(parent, item, label));

	while (namesakes != NULL && item->partner == NULL &&
		   namesakes->taken < list_length(namesakes->fields))
		pair_if_single(item, list_nth(namesakes->fields, namesakes->taken++));
}

static void
seek_partner_by_alias(const Map *index, AlignedField *item)
{
	const Jv *aliases = item->field->aliases;

	for (int i = 0; aliases != NULL && i < aliases->count; i++)
		seek_partner(index, item, aliases->items[i]->text);
}

/* A level at a time, so that parents are settled first and a name comes before an alias. */
static void
pair_fields(Alignment *alignment)
{
	Map index = index_by_label(alignment->before);
	int nlevels = 0;
	ListCell *cell;

	for (int i = 0; i < alignment->after.count; i++)
		nlevels = Max(nlevels, alignment->after.items[i].field->depth + 1);

	List **levels = palloc0(sizeof(List *) * nlevels);

	for (int i = 0; i < alignment->after.count; i++)
	{
		AlignedField *item = &alignment->after.items[i];

		levels[item->field->depth] = lappend(levels[item->field->depth], item);
	}

	for (int depth = 0; depth < nlevels; depth++)
	{
		foreach (cell, levels[depth])
		{
			AlignedField *item = lfirst(cell);

			host_check();
			if (field_is_unmatched(item))
				seek_partner(&index, item, wire_label(item->field));
		}
		foreach (cell, levels[depth])
			if (field_is_unmatched(lfirst(cell)))
				seek_partner_by_alias(&index, lfirst(cell));
	}
}

/* A type that both sides declare is known by its name, wherever it stands in the file. */
static void
mark_shared_tops(AlignedFields fields, AlignedFields others)
{
	Map owners = {0};

	for (int i = 0; i < others.count && others.items[i].field->owner != NULL; i++)
		map_put_text(&owners, others.items[i].field->owner, &others.items[i]);
	for (int i = 0; i < fields.count && fields.items[i].field->owner != NULL; i++)
		if (fields.items[i].parent == NULL && map_get_text(&owners, fields.items[i].field->owner))
			fields.items[i].top = fields.items[i].field->owner;
}

static const char *
key_by_owner(const AlignedField *item)
{
	return string_printf("%s %d", item->field->owner, item->field->number);
}

/* Follow the types at the top to where the other side uses them.  False if none has moved. */
static bool
pair_moved_tops(AlignedFields fields, AlignedFields others)
{
	Map unpaired = {0};
	bool sought = false;
	bool moved = false;

	for (int i = 0; i < fields.count; i++)
		if (fields.items[i].top != NULL && fields.items[i].partner == NULL)
		{
			map_put_text(&unpaired, key_by_owner(&fields.items[i]), &fields.items[i]);
			sought = true;
		}

	for (int i = 0; sought && i < others.count; i++)
	{
		AlignedField *other = &others.items[i];

		host_check();
		if (other->partner == NULL)
			moved |= pair_if_single(other, map_get_text(&unpaired, key_by_owner(other)));
	}
	return moved;
}

static bool
have_same_doc(const SchemaField *a, const SchemaField *b)
{
	return a->doc != NULL && b->doc != NULL && a->doc[0] != '\0' && strcmp(a->doc, b->doc) == 0;
}

/* How much speaks for a rename, from 0 for too little. */
static int
rename_evidence(const AlignedField *removed, const AlignedField *added, bool only_pair)
{
	FieldName before = field_name_parse(removed->field->name);
	FieldName after = field_name_parse(added->field->name);
	bool same_type = strcmp(removed->field->type, added->field->type) == 0;
	bool same_place = removed->position == added->position;
	bool same_doc = have_same_doc(removed->field, added->field);
	int support = (int) same_type + (int) same_place + (int) same_doc;

	if (field_names_resemble(before, after))
	{
		if (strcmp(before.stem, after.stem) == 0)
			return 8 + support;
		return support > 0 ? 4 + support : 0;
	}

	/* Where the wire goes by number, a rename keeps it, so a new number needs a like name. */
	if (!same_type || added->field->number != 0)
		return 0;
	return same_doc || (only_pair && same_place) ? support : 0;
}

static void
pair_lookalikes(const Turnover *turnover, int *pairs_left)
{
	bool only_pair = list_length(turnover->removed) == 1 && list_length(turnover->added) == 1;
	ListCell *removed_cell;
	ListCell *added_cell;

	foreach (removed_cell, turnover->removed)
	{
		AlignedField *removed = lfirst(removed_cell);
		int best = 0;

		host_check();
		*pairs_left -= list_length(turnover->added);
		if (*pairs_left < 0)
			return;

		foreach (added_cell, turnover->added)
		{
			AlignedField *added = lfirst(added_cell);
			int evidence = added->lookalike ? 0 : rename_evidence(removed, added, only_pair);

			if (evidence > best)
			{
				best = evidence;
				removed->lookalike = added;
			}
		}
		if (removed->lookalike != NULL)
			removed->lookalike->lookalike = removed;
	}
}

static void
find_lookalikes(Alignment *alignment)
{
	Map by_parent = {0};
	List *turnovers = NIL;
	int pairs_left = MAX_LOOKALIKE_PAIRS;
	ListCell *cell;

	for (int i = 0; i < alignment->before.count; i++)
	{
		AlignedField *item = &alignment->before.items[i];

		if (!field_is_unmatched(item))
			continue;

		Turnover *turnover = map_get_pair(&by_parent, item->parent, NULL);

		if (turnover == NULL)
		{
			turnover = palloc0(sizeof(Turnover));
			map_put_pair(&by_parent, item->parent, NULL, turnover);
			turnovers = lappend(turnovers, turnover);
		}
		turnover->removed = lappend(turnover->removed, item);
	}

	for (int i = 0; i < alignment->after.count; i++)
	{
		AlignedField *item = &alignment->after.items[i];
		Turnover *turnover =
			map_get_pair(&by_parent, item->parent == NULL ? NULL : item->parent->partner, NULL);

		if (turnover != NULL && field_is_unmatched(item))
			turnover->added = lappend(turnover->added, item);
	}

	foreach (cell, turnovers)
		pair_lookalikes(lfirst(cell), &pairs_left);
}

Alignment
align_schemas(const Schema *before, const Schema *after)
{
	Alignment alignment = {fields_of(before), fields_of(after)};

	mark_shared_tops(alignment.before, alignment.after);
	mark_shared_tops(alignment.after, alignment.before);
	pair_fields(&alignment);
	if (pair_moved_tops(alignment.before, alignment.after))
		pair_fields(&alignment);
	if (pair_moved_tops(alignment.after, alignment.before))
		pair_fields(&alignment);
	find_lookalikes(&alignment);
	return alignment;
}

bool
field_is_unmatched(const AlignedField *field)
{
	return field->partner == NULL && (field->parent == NULL || field->parent->partner != NULL);
}

/* The word must be in capitals, since "replaces the deprecated total" marks nothing. */
bool
field_is_deprecated(const SchemaField *field)
{
	return field->deprecated || (field->doc != NULL && strstr(field->doc, "DEPRECATED") != NULL);
}

bool
path_is_within(const char *path, const char *ancestor)
{
	size_t length = strlen(ancestor);

	if (length == 0)
		return true;
	return strncmp(path, ancestor, length) == 0 &&
		   (path[length] == '\0' || strchr(".[{", path[length]) != NULL);
}
