/*
 * parse_cache.c
 *	  Each backend's bounded cache of parsed schemas.
 *
 * Handing a schema out pins it until the caller's memory context is reset, so
 * an eviction never frees what is in use.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "lib/ilist.h"
#include "utils/hsearch.h"
#include "utils/inval.h"
#include "utils/memutils.h"

#include "backend/changes.h"
#include "backend/operation.h"
#include "backend/settings.h"
#include "backend/work.h"
#include "catalog/parse.h"

typedef struct SlotKey
{
	int32 id;
	uint32 context_hash;
} SlotKey;

/* Lives in its own memory context. */
typedef struct Cached
{
	SlotKey key;
	const char *context;
	const Schema *schema;
	MemoryContext memory;
	size_t size;
	int pins; /* the cache's own is one */
	dlist_node recency;
} Cached;

typedef struct Slot
{
	SlotKey key;
	Cached *cached;
} Slot;

static HTAB *slots;
static dlist_head by_recency = DLIST_STATIC_INIT(by_recency);
static size_t total_size;
static uint64 filled_at; /* the count of id changes that the contents are good for */

static void
unpin(void *arg)
{
	Cached *cached = arg;

	if (--cached->pins == 0)
		MemoryContextDelete(cached->memory);
}

static const Schema *
hand_out(Cached *cached)
{
	MemoryContextCallback *pin = palloc(sizeof(MemoryContextCallback));

	*pin = (MemoryContextCallback){.func = unpin, .arg = cached};
	cached->pins++;
	MemoryContextRegisterResetCallback(CurrentMemoryContext, pin);
	return cached->schema;
}

static void
evict(Cached *cached)
{
	hash_search(slots, &cached->key, HASH_REMOVE, NULL);
	dlist_delete(&cached->recency);
	total_size -= cached->size;
	MemoryContextSetParent(cached->memory, work_shared_memory());
	unpin(cached);
}

/* The newest stays whatever its size, or one large schema would be parsed for every row. */
static void
shrink_to(size_t size, const Cached *newest)
{
	while (total_size > size && dlist_tail_element(Cached, recency, &by_recency) != newest)
		evict(dlist_tail_element(Cached, recency, &by_recency));
}

static SlotKey
key_of(const char *context, int id)
{
	return (SlotKey){id, hash_bytes((const unsigned char *) context, (int) strlen(context))};
}

static Cached *
find(const char *context, int id)
{
	if (slots == NULL)
	{
		HASHCTL control = {.keysize = sizeof(SlotKey), .entrysize = sizeof(Slot)};

		slots = hash_create("schemareg schemas", 64, &control, HASH_ELEM | HASH_BLOBS);
	}

	/* An id's meaning changes only by an erasure, or by an import that is rolled back. */
	if (filled_at != changes_seen().ids)
		shrink_to(0, NULL);
	filled_at = changes_seen().ids;

	SlotKey key = key_of(context, id);
	Slot *slot = hash_search(slots, &key, HASH_FIND, NULL);

	if (slot == NULL)
		return NULL;
	if (strcmp(slot->cached->context, context) != 0)
	{
		evict(slot->cached);
		return NULL;
	}
	dlist_move_head(&by_recency, &slot->cached->recency);
	return slot->cached;
}

/* Its memory belongs to the caller until the parse has succeeded. */
static Cached *
compile(const Version *version)
{
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "schemareg schema", ALLOCSET_START_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	Cached *cached = palloc(sizeof(Cached));
	Content content = {version->content.format, pstrdup(version_text(version)),
					   version->content.references == NULL ? NULL
														   : jv_copy(version->content.references),
					   NULL, NULL};

	*cached = (Cached){
		.key = key_of(version->context, version->id),
		.context = pstrdup(version->context),
		.schema = parse_with_targets(&content, store_targets(version), (ParseOptions){0}),
		.memory = memory,
		.pins = 1,
	};
	cached->size = MemoryContextMemAllocated(memory, true);
	MemoryContextSwitchTo(caller);
	return cached;
}

const Schema *
parse_version(const Version *version)
{
	/* A planned version has no id to be kept under. */
	if (version->key == 0)
		return parse_with_targets(&version->content, store_targets(version), (ParseOptions){0});

	Cached *cached = find(version->context, version->id);

	if (cached != NULL)
		return hand_out(cached);

	changes_note_caching();
	cached = compile(version);
	((Slot *) hash_search(slots, &cached->key, HASH_ENTER, NULL))->cached = cached;
	MemoryContextSetParent(cached->memory, CacheMemoryContext);
	dlist_push_head(&by_recency, &cached->recency);
	total_size += cached->size;
	shrink_to((size_t) schema_cache_kb * 1024, cached);
	return hand_out(cached);
}

const Schema *
parse_version_in_passing(const Version *version)
{
	if (total_size < (size_t) schema_cache_kb * 1024 / 8 * 7 ||
		find(version->context, version->id) != NULL)
		return parse_version(version);

	Content content = version->content;

	content.text = version_text(version);
	return parse_with_targets(&content, store_targets(version), (ParseOptions){0});
}

const Schema *
parse_id(const char *context, int id)
{
	/* A transaction that holds its locks already would not hear of an erasure by itself. */
	AcceptInvalidationMessages();

	Cached *cached = find(context, id);

	if (cached != NULL)
		return hand_out(cached);

	operation_begin();
	const Version *version = store_version_with_id(context, id, NULL, STATE_PURGED);
	const Schema *schema = version == NULL ? NULL : parse_version(version);
	operation_end();
	return schema;
}
