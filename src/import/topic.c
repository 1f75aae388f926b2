/*
 * topic.c
 *	  Replaying the _schemas topic, to learn what its registry held at the end.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "backend/refusal.h"
#include "import/dump.h"
#include "import/inventory.h"

/* The metadata property that marks encrypted values. */
#define ENCRYPTED_MARK "__enc__"

/* Entries that have something in common.  Some may have changed state since. */
typedef struct Group
{
	List *entries;
} Group;

typedef struct Replay
{
	Inventory *inventory;
	Dump dump;
	Map by_id;		/* Groups, by context and id */
	Map by_subject; /* Groups of those that were live */
	List *deleted;
	Map unknown_types;
	int64 least_offset; /* that the next record can have */
	bool warned_of_offsets;
} Replay;

typedef struct KeyType
{
	const char *name;
	void (*apply)(Replay *replay, TopicRecord record); /* NULL if it changes nothing */
} KeyType;

static Group *
group_named(const Replay *replay, Map *groups, const char *name)
{
	Group *group = map_get_text(groups, name);

	if (group == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(replay->inventory->memory);

		group = palloc0(sizeof(Group));
		map_put_text(groups, pstrdup(name), group);
		MemoryContextSwitchTo(caller);
	}
	return group;
}

static void
remember(const Replay *replay, List **entries, Entry *entry)
{
	MemoryContext caller = MemoryContextSwitchTo(replay->inventory->memory);

	*entries = lappend(*entries, entry);
	MemoryContextSwitchTo(caller);
}

/* An entry that still holds the group's id, or NULL. */
static const Entry *
holder(Group *group)
{
	while (group->entries != NIL && ((Entry *) llast(group->entries))->state == STATE_PURGED)
		group->entries = list_delete_last(group->entries);
	return group->entries != NIL ? llast(group->entries) : NULL;
}

static void
set_state(Replay *replay, Entry *entry, VersionState state)
{
	entry->state = state;
	if (state == STATE_DELETED)
		remember(replay, &replay->deleted, entry);
	else
		remember(replay,
				 &group_named(replay, &replay->by_subject, entry->subject.qualified)->entries,
				 entry);
}

/* Two texts of one format, and whether they have proved to be one schema. */
typedef struct Spellings
{
	const Content *first;
	const Content *second;
	bool same;
} Spellings;

static Jv *
text_as_json(const Content *content)
{
	return jv_parse(content->text, strlen(content->text),
					(JvSyntax){.fault = FAULT_INVALID_SCHEMA});
}

static void
compare_as_json(void *argument)
{
	Spellings *texts = argument;

	texts->same = jv_equal(text_as_json(texts->first), text_as_json(texts->second));
}

static const char *
normalized_text(const Content *content)
{
	SchemaSource source = {.text = content->text, .length = strlen(content->text)};

	return content->format->print(content->format->parse(&source), PRINT_NORMALIZED);
}

static void
compare_normalized(void *argument)
{
	Spellings *texts = argument;

	texts->same = strcmp(normalized_text(texts->first), normalized_text(texts->second)) == 0;
}

/*
 * Karapace prints a text in its own way whenever it writes it again.  No reference is stored yet,
 * which an Avro schema needs in order to parse, so JSON is compared as such first.
 */
static bool
is_respelling(const Content *first, const Content *second)
{
	Spellings texts = {first, second, false};
	Fault fault;

	if (first->format != second->format)
		return false;
	return (host_try(compare_as_json, &texts, &fault) && texts.same) ||
		   (host_try(compare_normalized, &texts, &fault) && texts.same);
}

static void
apply_version(Replay *replay, Entry entry, Entry *standing)
{
	if (metadata_property(entry.content.metadata, ENCRYPTED_MARK) != NULL)
		refuse_worded(REFUSE_INVALID_ARGUMENT,
					  (Wording){.message = "the dump holds encrypted metadata",
								.hint = "Import this registry over REST, which decrypts it."});

	Group *holders =
		group_named(replay, &replay->by_id, psprintf("%d %s", entry.id, entry.subject.context));
	const Entry *held = holder(holders);
	bool differs = held != NULL && strcmp(held->content.text, entry.content.text) != 0;

	if (differs && is_respelling(&held->content, &entry.content))
		entry.content.text = held->content.text;
	else if (differs)
	{
		tell_client(
			WARNING,
			(Wording){.message = psprintf(
						  "version %d of subject \"%s\" is left out, as its registry left it out",
						  entry.version, entry.subject.qualified),
					  .detail =
						  psprintf("It gives id %d another text than version %d of \"%s\" does.",
								   entry.id, held->version, held->subject.qualified)});
		return;
	}

	if (standing != NULL && standing->id == entry.id && standing->state != STATE_PURGED &&
		content_equal(&standing->content, &entry.content))
	{
		set_state(replay, standing, entry.state);
		return;
	}
	if (standing != NULL)
		standing->state = STATE_PURGED;

	Entry *added = inventory_add(replay->inventory, entry);

	remember(replay, &holders->entries, added);
	set_state(replay, added, entry.state);
}

static void
apply_schema(Replay *replay, TopicRecord record)
{
	Subject subject = subject_parse(record_text(record.key, "subject"));
	int version = record_int(record.key, "version", 1);
	Entry *standing = inventory_find(replay->inventory, subject.qualified, version);

	if (record.value != NULL)
		apply_version(replay, entry_from_json(subject, version, record.value), standing);
	else if (standing != NULL)
		standing->state = STATE_PURGED;
	else
		inventory_add(
			replay->inventory,
			(Entry){.subject = subject, .version = version, .id = -1, .state = STATE_PURGED});
}

static void
apply_delete_subject(Replay *replay, TopicRecord record)
{
	if (record.value == NULL)
		return;

	Subject subject = subject_parse(record_text(record.key, "subject"));

	/* Redpanda names no version, and means them all. */
	int up_to = jv_get(record.value, "version") != NULL ? record_int(record.value, "version", 0)
														: PG_INT32_MAX;
	Group *group = group_named(replay, &replay->by_subject, subject.qualified);
	int kept = 0;

	for (int i = 0; i < list_length(group->entries); i++)
	{
		Entry *entry = list_nth(group->entries, i);

		if (entry->state == STATE_LIVE && entry->version <= up_to)
			set_state(replay, entry, STATE_DELETED);
		else if (entry->state == STATE_LIVE)
			lfirst(list_nth_cell(group->entries, kept++)) = entry;
	}
	group->entries = list_truncate(group->entries, kept);
}

static void
apply_clear_subject(Replay *replay, TopicRecord record)
{
	if (record.value == NULL)
		return;

	const char *name = member_text(record.key, "subject");
	Subject scope = subject_parse(name != NULL ? name : "");
	int kept = 0;

	for (int i = 0; i < list_length(replay->deleted); i++)
	{
		Entry *entry = list_nth(replay->deleted, i);
		bool in_scope = name == NULL ||
						(strcmp(entry->subject.context, scope.context) == 0 &&
						 (scope.name[0] == '\0' || strcmp(entry->subject.name, scope.name) == 0));

		if (entry->state == STATE_DELETED && in_scope)
			entry->state = STATE_PURGED;
		else if (entry->state == STATE_DELETED)
			lfirst(list_nth_cell(replay->deleted, kept++)) = entry;
	}
	replay->deleted = list_truncate(replay->deleted, kept);
}

static void
apply_config(Replay *replay, TopicRecord record)
{
	inventory_set_config(replay->inventory, member_text(record.key, "subject"), record.value);
}

static void
apply_mode(Replay *replay, TopicRecord record)
{
	inventory_set_mode(replay->inventory, member_text(record.key, "subject"),
					   record.value != NULL ? member_text(record.value, "mode") : NULL);
}

static void
apply_context(Replay *replay, TopicRecord record)
{
	inventory_set_context(replay->inventory, record_text(record.key, "context"),
						  record.value != NULL);
}

static void
apply_item(Replay *replay, TopicRecord record)
{
	const char *type = record_type(record.key);
	ItemKind kind = strcmp(type, "KEK") == 0   ? ITEM_KEK
					: strcmp(type, "DEK") == 0 ? ITEM_DEK
											   : ITEM_ASSOCIATION;

	inventory_set_item(replay->inventory,
					   (InventoryItem){kind, jv_text(jv_sorted(record.key)), record.value});
}

static const KeyType key_types[] = {
	{"SCHEMA", apply_schema},
	{"DELETE_SUBJECT", apply_delete_subject},
	{"CLEAR_SUBJECT", apply_clear_subject},
	{"CONFIG", apply_config},
	{"MODE", apply_mode},
	{"CONTEXT", apply_context},
	{"ASSOC", apply_item},
	{"KEK", apply_item},
	{"DEK", apply_item},
	{"NOOP", NULL},
};

/*
 * Each node of Redpanda puts into the key, as "seq", the offset at which it expects the record to
 * land.  One that lands later has lost a race, and every node ignores it.  Tombstones repeat an old
 * key, and always count.
 *
 * Without offsets in the dump, each record is still known to lie past the one before it.  That
 * settles every race unless compaction has left a gap, in which the winner may have stood.
 */
static bool
lost_its_race(Replay *replay, TopicRecord record)
{
	const Jv *seq = jv_get(record.key, "seq");
	bool has_seq = record.value != NULL && seq != NULL && seq->kind == JV_INTEGER;
	int64 offset = record.offset >= 0 ? record.offset : replay->least_offset;

	if (has_seq && record.offset < 0 && seq->integer > offset)
	{
		offset = seq->integer;
		if (!replay->warned_of_offsets)
			tell_client(WARNING,
						(Wording){.message = "the dump has gaps and no offsets, so it may hold "
											 "records that Redpanda ignored",
								  .hint = "Dump the topic with \"kcat -C -J -e\", or add "
										  "\"--property print.offset=true\"."});
		replay->warned_of_offsets = true;
	}
	replay->least_offset = Min(offset, PG_INT64_MAX - 1) + 1;
	if (!has_seq || seq->integer == offset)
		return false;

	tell_client(WARNING,
				(Wording){.message = psprintf("the record %s is left out, as Redpanda left it out",
											  jv_text(record.key)),
						  .detail = "Its \"seq\" is not its offset."});
	return true;
}

static void
apply(Replay *replay, TopicRecord record)
{
	const char *type = record_type(record.key);

	for (size_t i = 0; i < lengthof(key_types); i++)
	{
		if (strcmp(key_types[i].name, type) != 0)
			continue;
		if (key_types[i].apply != NULL)
			key_types[i].apply(replay, record);
		return;
	}
	if (map_get_text(&replay->unknown_types, type) == NULL)
		tell_client(WARNING, (Wording){.message = psprintf(
										   "records of type \"%s\" are not imported", type)});
	group_named(replay, &replay->unknown_types, type);
}

static void
name_line(void *dump)
{
	errcontext("line %d of the dump", ((Dump *) dump)->line);
}

void
inventory_read_topic(Inventory *inventory, const char *dump, size_t length)
{
	Replay replay = {.inventory = inventory, .dump = {.next = dump, .end = dump + length}};
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "schemareg record", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	ErrorContextCallback place = {error_context_stack, name_line, &replay.dump};
	TopicRecord record;

	while (dump_next(&replay.dump, &record))
	{
		error_context_stack = &place;
		if (!lost_its_race(&replay, record))
			apply(&replay, record);
		error_context_stack = place.previous;
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}
