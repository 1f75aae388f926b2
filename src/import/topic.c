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

	if (held != NULL && strcmp(held->content.text, entry.content.text) != 0)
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
	int up_to = record_int(record.value, "version", 0);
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

static const KeyType key_types[] = {
	{"SCHEMA", apply_schema},
	{"DELETE_SUBJECT", apply_delete_subject},
	{"CLEAR_SUBJECT", apply_clear_subject},
	{"CONFIG", apply_config},
	{"MODE", apply_mode},
	{"CONTEXT", apply_context},
	{"NOOP", NULL},
};

static void
apply(Replay *replay, TopicRecord record)
{
	const char *type = jv_get_text(record.key, "keytype");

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
		apply(&replay, record);
		error_context_stack = place.previous;
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}
