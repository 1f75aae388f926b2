/*
 * inventory.c
 *	  What another registry holds, gathered in memory before any of it is stored.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "backend/refusal.h"
#include "import/inventory.h"

Inventory *
inventory_create(void)
{
	Inventory *inventory = palloc0(sizeof(Inventory));

	inventory->memory = CurrentMemoryContext;
	return inventory;
}

const char *
record_text(const Jv *record, const char *key)
{
	const char *text = member_text(record, key);

	if (text == NULL)
		refuse(REFUSE_INVALID_ARGUMENT, psprintf("the record has no \"%s\"", key));
	return text;
}

int
record_int(const Jv *record, const char *key, int least)
{
	int number = member_int(record, key, least - 1);

	if (number < least)
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("the record needs \"%s\" as a number from %d up", key, least));
	return number;
}

Entry
entry_from_json(Subject subject, int version, const Jv *value)
{
	subject_check(subject);
	return (Entry){
		.subject = subject,
		.version = version,
		.id = record_int(value, "id", 0),
		.state = member_bool(value, "deleted", false) ? STATE_DELETED : STATE_LIVE,
		.content =
			{
				.format = format_for_type(member_text(value, "schemaType")),
				.text = record_text(value, "schema"),
				.references = references_clean(jv_get(value, "references")),
				.metadata = metadata_clean(jv_get(value, "metadata")),
				.rule_set = rule_set_clean(jv_get(value, "ruleSet")),
			},
	};
}

static Subject
copy_subject(Subject subject)
{
	char *qualified = pstrdup(subject.qualified);

	return (Subject){
		.context = pstrdup(subject.context),
		.name = qualified + strlen(qualified) - strlen(subject.name),
		.qualified = qualified,
	};
}

static char *
number_key(const char *subject, int version)
{
	size_t size = strlen(subject) + sizeof("-2147483648 ");
	char *key = palloc(size);

	snprintf(key, size, "%d %s", version, subject);
	return key;
}

void
inventory_reserve_id(Inventory *inventory, int id)
{
	if (id < FIRST_HIGH_ID)
		inventory->max_id = Max(inventory->max_id, id);
}

Entry *
inventory_add(Inventory *inventory, Entry entry)
{
	MemoryContext caller = MemoryContextSwitchTo(inventory->memory);
	Entry *kept = palloc(sizeof(Entry));

	*kept = entry;
	kept->subject = copy_subject(entry.subject);
	kept->content.text = entry.content.text != NULL ? pstrdup(entry.content.text) : NULL;
	kept->content.references = jv_copy(entry.content.references);
	kept->content.metadata = jv_copy(entry.content.metadata);
	kept->content.rule_set = jv_copy(entry.content.rule_set);

	inventory->entries = lappend(inventory->entries, kept);
	inventory_reserve_id(inventory, entry.id);

	/* A purge names what was there before, and does not displace a version that stands. */
	Entry *standing = inventory_find(inventory, entry.subject.qualified, entry.version);

	if (standing == NULL || entry.state != STATE_PURGED)
		map_put_text(&inventory->by_number, number_key(entry.subject.qualified, entry.version),
					 kept);
	MemoryContextSwitchTo(caller);
	return kept;
}

Entry *
inventory_find(const Inventory *inventory, const char *subject, int version)
{
	char *key = number_key(subject, version);
	Entry *entry = map_get_text(&inventory->by_number, key);

	pfree(key);
	return entry;
}

static ScopeEntry *
scope_entry(Inventory *inventory, const char *name)
{
	Subject scope = name != NULL ? subject_parse(name) : subject_of(DEFAULT_CONTEXT, "");
	ScopeEntry *entry = map_get_text(&inventory->by_scope, scope.qualified);

	if (entry != NULL)
		return entry;
	scope_check(scope);

	MemoryContext caller = MemoryContextSwitchTo(inventory->memory);

	entry = palloc0(sizeof(ScopeEntry));
	entry->scope = copy_subject(scope);
	inventory->scopes = lappend(inventory->scopes, entry);
	map_put_text(&inventory->by_scope, entry->scope.qualified, entry);
	MemoryContextSwitchTo(caller);
	return entry;
}

void
inventory_set_config(Inventory *inventory, const char *scope, const Jv *config)
{
	ScopeEntry *entry = scope_entry(inventory, scope);
	MemoryContext caller = MemoryContextSwitchTo(inventory->memory);

	entry->config_given = true;
	entry->config = jv_copy(config);
	MemoryContextSwitchTo(caller);
}

void
inventory_set_mode(Inventory *inventory, const char *scope, const char *mode)
{
	ScopeEntry *entry = scope_entry(inventory, scope);

	entry->mode_given = true;
	entry->mode = mode != NULL ? mode_named(mode) : NULL;
}

void
inventory_set_context(Inventory *inventory, const char *context, bool exists)
{
	scope_entry(inventory, subject_of(context_parse(context), "").qualified)->context_exists =
		exists;
}

void
inventory_set_item(Inventory *inventory, InventoryItem item)
{
	MemoryContext caller = MemoryContextSwitchTo(inventory->memory);
	InventoryItem *kept = map_get_text(&inventory->by_item, item.name);

	if (kept == NULL)
	{
		kept = palloc(sizeof(InventoryItem));
		*kept = (InventoryItem){item.kind, pstrdup(item.name), NULL};
		inventory->items = lappend(inventory->items, kept);
		map_put_text(&inventory->by_item, kept->name, kept);
	}
	kept->value = jv_copy(item.value);
	MemoryContextSwitchTo(caller);
}
