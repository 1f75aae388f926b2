/*
 * repeats.h
 *	  Keeping what is said about a schema's fields in proportion to the schema.
 *
 * A type that is used at many paths brings its docs, defaults and symbols to each
 * of them.  Once such repeats add up to a limit, further ones are cut short.
 */
#ifndef SCHEMAREG_REPEATS_H
#define SCHEMAREG_REPEATS_H

#include "formats/base/json.h"
#include "formats/base/map.h"

/* Start from {0}.  Values are known by their addresses. */
typedef struct Repeats
{
	Map seen;
	size_t bytes;
} Repeats;

/* The text or, past the limit, its start and "...".  NULL gives NULL. */
extern const char *repeats_text(Repeats *repeats, const char *text);
extern const char *repeats_json(Repeats *repeats, const Jv *value);

#endif
