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

/* Aliases that are tried in one alignment, beyond one for each field. */
#define MAX_ALIAS_TRIES 500000

/* A shorter text is read again faster than it is looked up. */
#define LONG_TEXT_BYTES 128

/* Fields with one key.  There are several where the branches of a union share a name. */
typedef struct SameKeyFields
{
	List *fields;
	int taken; /* all before this one have partners */
} SameKeyFields;

/* What one record lost and gained. */
typedef struct RecordChanges
{
	List *removed;
	List *added;
} RecordChanges;

/* The "before" side, ready to be searched. */
typedef struct FieldIndex
{
	AlignedFields fields;
	Map by_key;			/* to SameKeyFields */
	Map names;			/* filled when the first alias is met */
	Map useful_aliases; /* an array of aliases, to those of them that are among the names */
	Budget budget;
} FieldIndex;

/*
 * A type that is used at many paths brings the same long values to each.  So what
 * is asked about them is remembered by their addresses, with these as the answers.
 */
static const bool answers[] = {false, true};

static bool
remember(Map *memo, const void *first, const void *second, bool answer)
{
	map_put_pair(memo, first, second, &answers[answer]);
	return answer;
}

static bool
is_long(const char *text)
{
	return strnlen(text, LONG_TEXT_BYTES) == LONG_TEXT_BYTES;
}

/* The word must be in capitals, since "replaces the deprecated total" marks nothing. */
static bool
says_deprecated(Map *memo, const char *doc)
{
	const bool *known = map_get_pair(memo, doc, NULL);

	if (known != NULL)
		return *known;

	bool answer = strstr(doc, "DEPRECATED") != NULL;

	return is_long(doc) ? remember(memo, doc, NULL, answer) : answer;
}

static bool
texts_differ(Map *memo, const char *a, const char *b)
{
	if (a == NULL || b == NULL)
		return a != b;
	if (!is_long(a))
		return strcmp(a, b) != 0;

	const bool *known = map_get_pair(memo, a, b);

	return known != NULL ? *known : remember(memo, a, b, strcmp(a, b) != 0);
}

static bool
values_differ(Map *memo, const Jv *a, const Jv *b)
{
	if (a == NULL || b == NULL || a->kind == JV_NULL || a->kind == JV_INTEGER)
		return !jv_equal(a, b);

	const bool *known = map_get_pair(memo, a, b);

	return known != NULL ? *known : remember(memo, a, b, !jv_equal(a, b));
}

static void
compare_partners(AlignedFields fields)
{
	Map memo = {0};

	for (AlignedField *item = fields.items; item < fields.items + fields.count; item++)
	{
		if (item->partner == NULL)
			continue;

		const SchemaField *a = item->field;
		const SchemaField *b = item->partner->field;

		host_check();
		item->differs = item->partner->differs = (Differs){
			.type = texts_differ(&memo, a->type, b->type),
			.doc = texts_differ(&memo, a->doc, b->doc),
			.default_value = values_differ(&memo, a->default_value, b->default_value),
			.aliases = values_differ(&memo, a->aliases, b->aliases),
			.symbols = values_differ(&memo, a->symbols, b->symbols),
		};
	}
}

void
fields_mark_deprecated(AlignedFields fields)
{
	Map docs = {0};

	for (AlignedField *item = fields.items; item < fields.items + fields.count; item++)
		item->deprecated = item->field->deprecated ||
						   (item->field->doc != NULL && says_deprecated(&docs, item->field->doc));
}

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
	fields_mark_deprecated(result);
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
		SameKeyFields *same_key = map_get_text(&index, key);

		host_check();
		if (same_key == NULL)
		{
			same_key = palloc0(sizeof(SameKeyFields));
			map_put_text(&index, key, same_key);
		}
		same_key->fields = lappend(same_key->fields, item);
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
seek_partner(const FieldIndex *index, AlignedField *item, const char *label)
{
	const AlignedField *parent = item->parent == NULL ? NULL : item->parent->partner;
	char *key = key_within(parent, item, label);
	SameKeyFields *candidates = map_get_text(&index->by_key, key);

	host_free(key);
	while (candidates != NULL && item->partner == NULL &&
		   candidates->taken < list_length(candidates->fields))
		pair_if_single(item, list_nth(candidates->fields, candidates->taken++));
}

/* Sifted once, however many paths lead to the field. */
static const Jv *
useful_aliases(FieldIndex *index, const Jv *aliases)
{
	Jv *useful = map_get_pair(&index->useful_aliases, aliases, NULL);

	if (useful != NULL)
		return useful;

	if (index->names.count == 0)
		for (int i = 0; i < index->fields.count; i++)
			map_put_text(&index->names, wire_label(index->fields.items[i].field), index);

	useful = jv_array();
	for (int i = 0; i < aliases->count; i++)
		if (map_get_text(&index->names, aliases->items[i]->text) != NULL)
			jv_append(useful, aliases->items[i]);
	map_put_pair(&index->useful_aliases, aliases, NULL, useful);
	return useful;
}

static void
seek_partner_by_alias(FieldIndex *index, AlignedField *item)
{
	if (item->field->aliases == NULL)
		return;

	const Jv *aliases = useful_aliases(index, item->field->aliases);

	for (int i = 0; i < aliases->count && item->partner == NULL; i++)
	{
		budget_spend(&index->budget, 1 + (int64_t) aliases->items[i]->length / LONG_TEXT_BYTES);
		seek_partner(index, item, aliases->items[i]->text);
	}
}

/* A level at a time, so that parents are settled first and a name comes before an alias. */
static void
pair_fields(Alignment *alignment)
{
	FieldIndex index = {
		.fields = alignment->before,
		.by_key = index_by_label(alignment->before),
		.budget = {MAX_ALIAS_TRIES + alignment->after.count, "pairing fields by their aliases"},
	};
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

/* How much speaks for a rename, from 0 for too little. */
static int
rename_evidence(const AlignedField *removed, FieldName before, const AlignedField *added,
				FieldName after, bool only_pair, Map *memo)
{
	const char *doc = added->field->doc;
	bool same_type = !texts_differ(memo, removed->field->type, added->field->type);
	bool same_place = removed->position == added->position;
	bool same_doc = doc != NULL && doc[0] != '\0' && !texts_differ(memo, removed->field->doc, doc);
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
pair_lookalikes(const RecordChanges *changes, int *pairs_left, Map *memo)
{
	int nadded = list_length(changes->added);
	bool only_pair = list_length(changes->removed) == 1 && nadded == 1;
	ListCell *cell;

	if (nadded == 0 || nadded > *pairs_left)
	{
		*pairs_left -= nadded;
		return;
	}

	FieldName *names = host_alloc(nadded * sizeof(FieldName));

	foreach (cell, changes->added)
		names[foreach_current_index(cell)] =
			field_name_parse(((const AlignedField *) lfirst(cell))->field->name);

	foreach (cell, changes->removed)
	{
		AlignedField *removed = lfirst(cell);
		int best = 0;

		*pairs_left -= nadded;
		if (*pairs_left < 0)
			return;

		FieldName name = field_name_parse(removed->field->name);

		for (int i = 0; i < nadded; i++)
		{
			AlignedField *added = list_nth(changes->added, i);
			int evidence = added->lookalike
							   ? 0
							   : rename_evidence(removed, name, added, names[i], only_pair, memo);

			host_check();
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
	Map memo = {0};
	List *records = NIL;
	int pairs_left = MAX_LOOKALIKE_PAIRS;
	ListCell *cell;

	for (int i = 0; i < alignment->before.count; i++)
	{
		AlignedField *item = &alignment->before.items[i];

		if (!field_is_unmatched(item))
			continue;

		RecordChanges *changes = map_get_pair(&by_parent, item->parent, NULL);

		if (changes == NULL)
		{
			changes = palloc0(sizeof(RecordChanges));
			map_put_pair(&by_parent, item->parent, NULL, changes);
			records = lappend(records, changes);
		}
		changes->removed = lappend(changes->removed, item);
	}

	for (int i = 0; i < alignment->after.count; i++)
	{
		AlignedField *item = &alignment->after.items[i];
		RecordChanges *changes =
			map_get_pair(&by_parent, item->parent == NULL ? NULL : item->parent->partner, NULL);

		if (changes != NULL && field_is_unmatched(item))
			changes->added = lappend(changes->added, item);
	}

	foreach (cell, records)
		pair_lookalikes(lfirst(cell), &pairs_left, &memo);
}

Alignment
align_schemas(const Schema *before, const Schema *after)
{
	return align_fields(fields_of(before), fields_of(after));
}

Alignment
align_fields(AlignedFields before, AlignedFields after)
{
	Alignment alignment = {before, after};

	mark_shared_tops(alignment.before, alignment.after);
	mark_shared_tops(alignment.after, alignment.before);
	pair_fields(&alignment);
	if (pair_moved_tops(alignment.before, alignment.after))
		pair_fields(&alignment);
	if (pair_moved_tops(alignment.after, alignment.before))
		pair_fields(&alignment);
	compare_partners(alignment.after);
	find_lookalikes(&alignment);
	return alignment;
}

bool
field_is_unmatched(const AlignedField *field)
{
	return field->partner == NULL && (field->parent == NULL || field->parent->partner != NULL);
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
