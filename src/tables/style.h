/*
 * style.h
 *	  The ways of turning a table into schemas, and the subjects that they go under.
 */
#ifndef SCHEMAREG_STYLE_H
#define SCHEMAREG_STYLE_H

#include "formats/base/format.h"

typedef enum Part
{
	PART_VALUE,
	PART_KEY,
} Part;

typedef struct Style
{
	const char *name; /* row, debezium or debezium_flat */
	bool is_debezium;
	bool is_flat;
	const Format *format;
	const Jv *options; /* only those that bear on a schema, so never a connector's password */
} Style;

extern const char *const part_names[];

/* These take names in any letter case, and refuse what they do not know. */
extern Style style_make(const char *name, const char *schema_type, const Jv *options);
extern Part part_named(const char *name);

/*
 * NULL for the key of a table that has none.  A row's schema follows on from
 * the latest version of "subject", which may be NULL.  Needs an operation.
 */
extern const char *style_schema(const Style *style, Oid relation, Part part, const char *subject);

/* The subject that the values go under, unless a binding names another. */
extern const char *style_subject(const Style *style, Oid relation);

/* The column that a path lies in, which the table may have lost; NULL if it is in none. */
extern const char *style_column(const Style *style, Oid relation, Part part, const char *path);

#endif
