/*
 * parse.h
 *	  From a text and its references to a parsed schema.
 */
#ifndef SCHEMAREG_PARSE_H
#define SCHEMAREG_PARSE_H

#include "catalog/store.h"

#define MAX_DEPENDENCIES 2000

typedef struct ParseOptions
{
	bool strict; /* a new schema: every check, and live references */
	bool validate_fields;
} ParseOptions;

typedef struct Parsed
{
	const Schema *schema;
	const Jv *references; /* with -1 replaced by the latest version */
	Versions targets;	  /* what each of them names */
} Parsed;

/* For a caller's text.  Unqualified references are read in "context". */
extern Parsed parse_content(const char *context, const Content *content, ParseOptions options);

/* For a text whose references are already resolved. */
extern const Schema *parse_with_targets(const Content *content, Versions targets,
										ParseOptions options);

/*
 * A stored schema, from this backend's bounded cache.  It lasts as long as the
 * current memory context.  An erased one is refused.
 */
extern const Schema *parse_version(const Version *version);

/*
 * The same, but not kept if the cache is nearly full.  For walking a history: one
 * longer than the cache would push out everything, its own start included.
 */
extern const Schema *parse_version_in_passing(const Version *version);

/*
 * The same by id, purged ones too, or NULL if there is none.  It needs no
 * operation, and checks no rights unless it has to read the tables.
 */
extern const Schema *parse_id(const char *context, int id);

#endif
