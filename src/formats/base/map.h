/*
 * map.h
 *	  A hash table from byte strings to pointers.
 *
 * The hash is keyed anew in each process, so a schema cannot be built to
 * collide.  Reading allocates nothing.
 */
#ifndef SCHEMAREG_MAP_H
#define SCHEMAREG_MAP_H

#include <stddef.h>

/* Start from {0}.  Adding to a copy spoils the original. */
typedef struct Map
{
	struct MapSlot *slots;
	size_t count;
	size_t capacity;
} Map;

/* NULL if the key is absent. */
extern void *map_get(const Map *map, const void *key, size_t length);

/* Add or replace.  The key is not copied, so it must outlive the map. */
extern void map_put(Map *map, const void *key, size_t length, const void *value);

extern void *map_get_text(const Map *map, const char *key);
extern void map_put_text(Map *map, const char *key, const void *value);

/* Keyed by two addresses, to remember what a pair of nodes came to. */
extern void *map_get_pair(const Map *map, const void *first, const void *second);
extern void map_put_pair(Map *map, const void *first, const void *second, const void *value);

#endif
