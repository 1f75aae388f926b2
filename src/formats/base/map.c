/*
 * map.c
 *	  A hash table from byte strings to pointers: open addressing over SipHash-1-3.
 *
 * The keys are names that callers choose.  With a hash that they could predict,
 * they could choose names that collide and make every lookup a scan, so it has a
 * random key for each process.  Nothing is ever removed, which lets a probe end at
 * the first free slot.  A small table, in which even a scan is short, has a cheap hash.
 */
#include "formats/base/map.h"

#include <stdint.h>
#include <string.h>
#include <sys/random.h>

#include "formats/base/host.h"
#include "formats/base/invariant.h"

#define FIRST_SLOTS 8
#define SMALL_SLOTS 32

typedef struct MapSlot
{
	const void *key; /* NULL in a free slot */
	const void *value;
	uint32_t length;
	uint32_t hash;
} MapSlot;

static uint64_t hash_key[2];

__attribute__((constructor)) static void
choose_hash_key(void)
{
	/* Should the kernel refuse, the key stays zero and the table still works. */
	(void) !getentropy(hash_key, sizeof(hash_key));
}

static inline uint64_t
rotate(uint64_t word, int bits)
{
	return (word << bits) | (word >> (64 - bits));
}

static inline void
sip_round(uint64_t v[4])
{
	v[0] += v[1];
	v[2] += v[3];
	v[1] = rotate(v[1], 13) ^ v[0];
	v[3] = rotate(v[3], 16) ^ v[2];
	v[0] = rotate(v[0], 32) + v[3];
	v[2] += v[1];
	v[1] = rotate(v[1], 17) ^ v[2];
	v[3] = rotate(v[3], 21) ^ v[0];
	v[2] = rotate(v[2], 32);
}

static inline void
sip_absorb(uint64_t v[4], uint64_t word)
{
	v[3] ^= word;
	sip_round(v);
	v[0] ^= word;
}

static uint32_t
hash_bytes(const unsigned char *key, size_t length)
{
	uint64_t v[4] = {hash_key[0] ^ 0x736f6d6570736575, hash_key[1] ^ 0x646f72616e646f6d,
					 hash_key[0] ^ 0x6c7967656e657261, hash_key[1] ^ 0x7465646279746573};
	uint64_t last = (uint64_t) length << 56;
	size_t at = 0;

	for (; at + 8 <= length; at += 8)
	{
		uint64_t word;

		memcpy(&word, key + at, 8);
		sip_absorb(v, word);
	}
	for (int shift = 0; at < length; at++, shift += 8)
		last |= (uint64_t) key[at] << shift;
	sip_absorb(v, last);
	v[2] ^= 0xff;
	sip_round(v);
	sip_round(v);
	sip_round(v);
	return (uint32_t) (v[0] ^ v[1] ^ v[2] ^ v[3]);
}

static inline uint32_t
hash_in(const Map *map, const unsigned char *key, size_t length)
{
	if (map->capacity > SMALL_SLOTS)
		return hash_bytes(key, length);
	return length == 0
			   ? 0
			   : (uint32_t) length * 11 + key[0] * 5 + key[length / 2] * 3 + key[length - 1];
}

/* The slot that holds the key, or the free one where it belongs. */
static MapSlot *
find_slot(const Map *map, const void *key, size_t length, uint32_t hash)
{
	Assert(map->count < map->capacity && (map->capacity & (map->capacity - 1)) == 0);
	for (size_t at = hash;; at++)
	{
		MapSlot *slot = &map->slots[at & (map->capacity - 1)];

		if (slot->key == NULL || (slot->hash == hash && slot->length == length &&
								  (length == 0 || memcmp(slot->key, key, length) == 0)))
			return slot;
	}
}

static void
grow(Map *map)
{
	Map larger = {.count = map->count};

	larger.capacity = map->capacity > 0 ? map->capacity * 2 : FIRST_SLOTS;
	larger.slots = host_alloc(larger.capacity * sizeof(MapSlot));
	for (size_t i = 0; i < map->capacity; i++)
	{
		MapSlot slot = map->slots[i];

		if (slot.key == NULL)
			continue;
		if (map->capacity == SMALL_SLOTS)
			slot.hash = hash_in(&larger, slot.key, slot.length);
		*find_slot(&larger, slot.key, slot.length, slot.hash) = slot;
	}
	if (map->slots != NULL)
		host_free(map->slots);
	*map = larger;
}

void *
map_get(const Map *map, const void *key, size_t length)
{
	if (map->count == 0)
		return NULL;
	return (void *) find_slot(map, key, length, hash_in(map, key, length))->value;
}

void
map_put(Map *map, const void *key, size_t length, const void *value)
{
	if (map->count * 4 >= map->capacity * 3)
		grow(map);

	uint32_t hash = hash_in(map, key, length);
	MapSlot *slot = find_slot(map, key, length, hash);

	if (slot->key == NULL)
	{
		*slot = (MapSlot){.key = length > 0 ? key : "", .length = length, .hash = hash};
		map->count++;
	}
	slot->value = value;
}

void *
map_get_text(const Map *map, const char *key)
{
	return map_get(map, key, strlen(key));
}

void
map_put_text(Map *map, const char *key, const void *value)
{
	map_put(map, key, strlen(key), value);
}

void *
map_get_pair(const Map *map, const void *first, const void *second)
{
	const uintptr_t key[2] = {(uintptr_t) first, (uintptr_t) second};

	return map_get(map, key, sizeof(key));
}

void
map_put_pair(Map *map, const void *first, const void *second, const void *value)
{
	uintptr_t *key = host_alloc(2 * sizeof(*key));

	key[0] = (uintptr_t) first;
	key[1] = (uintptr_t) second;
	map_put(map, key, 2 * sizeof(*key), value);
}
