/*
 * inventory.h
 *	  What another registry holds, gathered in memory before any of it is stored.
 *
 * The functions that add to an inventory copy what they keep into its memory,
 * so a reader can free each record as it goes.
 */
#ifndef SCHEMAREG_INVENTORY_H
#define SCHEMAREG_INVENTORY_H

#include "nodes/pg_list.h"

#include "catalog/mode.h"
#include "catalog/store.h"

typedef struct Entry
{
	Subject subject;
	int version;
	int id; /* -1 on a purged entry that does not say which id it had */
	VersionState state;
	Content content;
	bool started; /* the loader has come to it */
} Entry;

/* What the source says about a scope.  A record that it has removed is given and NULL. */
typedef struct ScopeEntry
{
	Subject scope;
	bool config_given;
	const Jv *config; /* Confluent's Config */
	bool mode_given;
	const Mode *mode;
	bool context_exists;
} ScopeEntry;

typedef enum ItemKind
{
	ITEM_KEK,
	ITEM_DEK,
	ITEM_ASSOCIATION,
} ItemKind;

/* A key or an association. */
typedef struct InventoryItem
{
	ItemKind kind;
	const char *name; /* for errors */
	const Jv *value;  /* in the shape that REST gives it; NULL if the source has dropped it */
} InventoryItem;

typedef struct Inventory
{
	MemoryContext memory;
	List *entries; /* in the order given, purged ones too */
	Map by_number;
	List *scopes;
	Map by_scope;
	List *items;
	Map by_item;
	int max_id;
} Inventory;

extern Inventory *inventory_create(void);

/* Read Confluent's Version entity, apart from its subject and version. */
extern Entry entry_from_json(Subject subject, int version, const Jv *value);

/* The entry takes the place of any other with its subject and version. */
extern Entry *inventory_add(Inventory *inventory, Entry entry);

/* The last entry added under that number, or NULL. */
extern Entry *inventory_find(const Inventory *inventory, const char *subject, int version);

/* A NULL name is the default context.  A NULL config or mode removes the record. */
extern void inventory_set_config(Inventory *inventory, const char *scope, const Jv *config);
extern void inventory_set_mode(Inventory *inventory, const char *scope, const char *mode);
extern void inventory_set_context(Inventory *inventory, const char *context, bool exists);

/* The item takes the place of any other with its name. */
extern void inventory_set_item(Inventory *inventory, InventoryItem item);

/* Members that a record cannot do without. */
extern const char *record_text(const Jv *record, const char *key);
extern int record_int(const Jv *record, const char *key, int least);

/* The readers: of a jsonb[] in import_registry's shape, and of a dump of _schemas. */
extern void inventory_read_records(Inventory *inventory, Datum records);
extern void inventory_read_topic(Inventory *inventory, const char *dump, size_t length);

/* No new schema is to get this id, or a lower one. */
extern void inventory_reserve_id(Inventory *inventory, int id);

#endif
