/*
 * load_keys.c
 *	  Storing an inventory's encryption keys and associations.
 *
 * No import removes a key: one that the source has dropped may still be the only
 * way to read a message.
 */
#include "postgres.h"

#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "backend/member.h"
#include "backend/datum.h"
#include "backend/refusal.h"
#include "import/load.h"
#include "keys/dek.h"
#include "registry/association.h"

/* Each returns whether it has changed anything. */
typedef bool (*Loader)(const Jv *value, bool skip_invalid);

static bool
load_kek(const Jv *value, bool skip_invalid)
{
	Kek kek = kek_from_json(value);
	Wording shared = {
		.message = psprintf("KEK \"%s\" is shared in the source, and cannot be here", kek.name),
		.detail = "Clients will have to reach the KMS themselves.",
	};

	if (member_bool(value, "shared", false) && skip_invalid)
		tell_client(WARNING, shared);
	else if (member_bool(value, "shared", false))
	{
		shared.hint = "Once they can, unshare it there, or import it as it is with skip_invalid.";
		refuse_worded(REFUSE_INVALID_KEY, shared);
	}
	return kek_import(kek);
}

static bool
load_dek(const Jv *value, bool skip_invalid)
{
	Dek dek = dek_from_json(record_text(value, "kekName"),
							subject_parse(record_text(value, "subject")), value);
	const Jv *ts = jv_get(value, "ts");

	/* Clients rotate a key by its age, so that is kept. */
	if (ts != NULL && ts->kind == JV_INTEGER && ts->integer > 0 &&
		ts->integer < time_milliseconds(GetCurrentTimestamp()))
		dek.created_at = (ts->integer - time_milliseconds(0)) * 1000;
	return dek_import(dek);
}

static bool
load_association(const Jv *value, bool skip_invalid)
{
	const Association *association = association_from_json(value, value, DEFAULT_CONTEXT);
	const char *lifecycle = member_text(value, "lifecycle");
	bool removed = member_bool(value, "deleted", false);
	bool changed = association_import(association, removed);

	if (changed && !removed && lifecycle != NULL && strcmp(lifecycle, "STRONG") == 0)
		tell_client(
			WARNING,
			(Wording){
				.message = psprintf("the STRONG association of topic %s with \"%s\" is WEAK here",
									association->topic, association->subject),
				.detail = "Serializers find the same subject, which will outlast the topic."});
	return changed;
}

static const Loader loaders[] = {
	[ITEM_KEK] = load_kek,
	[ITEM_DEK] = load_dek,
	[ITEM_ASSOCIATION] = load_association,
};

static void
name_item(void *item)
{
	errcontext("importing %s", ((InventoryItem *) item)->name);
}

static int
load_items(const Inventory *inventory, ItemKind kind, bool skip_invalid)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "schemareg import", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	ErrorContextCallback place = {error_context_stack, name_item, NULL};
	int changed = 0;
	ListCell *cell;

	foreach (cell, inventory->items)
	{
		InventoryItem *item = lfirst(cell);

		if (item->kind != kind || item->value == NULL)
			continue;
		place.arg = item;
		error_context_stack = &place;
		changed += loaders[kind](item->value, skip_invalid);
		error_context_stack = place.previous;
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return changed;
}

/* Confluent keeps keys in a topic of their own, which is easily left behind. */
static void
warn_of_missing_keys(void)
{
	Rows rows = QUERY("SELECT v.subject FROM schemareg.schemas s JOIN schemareg.versions v "
					  "ON v.id = s.id AND v.context = s.context "
					  "WHERE NOT EXISTS (SELECT FROM schemareg.keks) AND v.state <> 'purged' "
					  "AND s.rule_set @? '$.*[*] ? (@.type starts with \"ENCRYPT\")' LIMIT 1");

	if (rows.count > 0)
		tell_client(
			WARNING,
			(Wording){.message = psprintf("\"%s\" has a rule that encrypts, and there are no keys",
										  row_text(rows.items[0], 0)),
					  .hint =
						  "If this was a dump, import one of the topic _dek_registry_keys too."});
}

void
load_keys(const Inventory *inventory, bool skip_invalid)
{
	int keks = load_items(inventory, ITEM_KEK, skip_invalid);
	int deks = load_items(inventory, ITEM_DEK, skip_invalid);
	int associations = load_items(inventory, ITEM_ASSOCIATION, skip_invalid);

	/* The released type of an import's result has no room for these. */
	if (keks + deks + associations > 0)
		tell_client(NOTICE, (Wording){.message = psprintf(
										  "new or changed: %d KEKs, %d DEKs, %d associations", keks,
										  deks, associations)});
	if (inventory->entries != NIL)
		warn_of_missing_keys();
}
