/*
 * records.c
 *	  Reading the records that import_registry() takes and export_registry() gives.
 */
#include "postgres.h"

#include "utils/array.h"
#include "utils/memutils.h"

#include "backend/jsonb.h"
#include "backend/refusal.h"
#include "import/inventory.h"

static void
read_version(Inventory *inventory, const Jv *record)
{
	Subject subject = subject_parse(record_text(record, "subject"));
	int version = record_int(record, "version", 1);

	if (member_bool(record, "purged", false))
	{
		inventory_add(inventory, (Entry){.subject = subject,
										 .version = version,
										 .id = member_int(record, "id", -1),
										 .state = STATE_PURGED});
		return;
	}

	Entry entry = entry_from_json(subject, version, record);
	const Entry *earlier = inventory_find(inventory, subject.qualified, version);

	if (earlier != NULL && earlier->state != STATE_PURGED)
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("version %d of subject \"%s\" is given twice, with ids %d and %d", version,
						subject.qualified, earlier->id, entry.id));
	inventory_add(inventory, entry);
}

static bool
read_item(Inventory *inventory, const Jv *record, int position)
{
	static const char *const members[] = {
		[ITEM_KEK] = "kek", [ITEM_DEK] = "dek", [ITEM_ASSOCIATION] = "association"};

	for (ItemKind kind = 0; kind < lengthof(members); kind++)
	{
		const Jv *value = member_of_kind(record, members[kind], JV_OBJECT);

		if (value == NULL)
			continue;
		inventory_set_item(inventory,
						   (InventoryItem){kind, psprintf("record %d", position), value});
		return true;
	}
	return false;
}

static void
read_record(Inventory *inventory, const Jv *record, int position)
{
	bool has_config = jv_get(record, "config") != NULL;
	bool has_mode = jv_get(record, "mode") != NULL;

	if (jv_get(record, "version") != NULL)
		read_version(inventory, record);
	else if (has_config || has_mode)
	{
		const char *scope = member_text(record, "subject");

		if (has_config)
			inventory_set_config(inventory, scope, member_of_kind(record, "config", JV_OBJECT));
		if (has_mode)
			inventory_set_mode(inventory, scope, member_text(record, "mode"));
	}
	else if (jv_get(record, "context") != NULL)
		inventory_set_context(inventory, record_text(record, "context"), true);
	else if (jv_get(record, "maxId") != NULL)
		inventory_reserve_id(inventory, record_int(record, "maxId", 0));
	else if (!read_item(inventory, record, position))
		refuse(REFUSE_INVALID_ARGUMENT,
			   "a record must be an object with \"version\", \"config\", \"mode\", \"context\", "
			   "\"kek\", \"dek\", \"association\" or \"maxId\"");
}

static void
name_record(void *position)
{
	errcontext("record %d of the import", *(int *) position);
}

void
inventory_read_records(Inventory *inventory, Datum records)
{
	ArrayIterator iterator = array_create_iterator(DatumGetArrayTypeP(records), 0, NULL);
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "schemareg record", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	int position = 1;
	ErrorContextCallback place = {error_context_stack, name_record, &position};
	Datum record;
	bool is_null;

	error_context_stack = &place;
	for (; array_iterate(iterator, &record, &is_null); position++)
	{
		read_record(inventory, is_null ? NULL : jv_from_jsonb(record), position);
		MemoryContextReset(scratch);
	}
	error_context_stack = place.previous;
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}
