/*
 * index.h
 *	  The derived tables behind the view "fields" and search().
 */
#ifndef SCHEMAREG_INDEX_H
#define SCHEMAREG_INDEX_H

#include "search/field_rows.h"

/* Spans stay within so many version numbers, as the view "fields" knows too. */
#define BLOCK_OF(version) ((version) / 16)

/* From the columns path, name, type, nullable, default_value, doc, deprecated and tags. */
extern FieldRow field_row_from(Row row, int first, bool has_tags);

/* Whether the tables hold what follows from a subject's versions.  It parses them all. */
extern bool index_is_current(const char *subject);

/* The rest need the writer's lock. */

/* For a version that has just been stored, with its source and targets. */
extern void index_add(const Version *version, const Schema *schema);

/* The same for a row of SELECT_VERSIONS, which may be unreadable. */
extern void index_add_stored(Row row);

extern void index_rebuild(const char *subject);

#endif
