/*
 * field_rows.h
 *	  A version's fields, as the view "fields" shows them.
 */
#ifndef SCHEMAREG_FIELD_ROWS_H
#define SCHEMAREG_FIELD_ROWS_H

#include "catalog/store.h"

typedef struct FieldRow
{
	const char *path; /* NULL, as the name is, in the row that has the schema's own doc */
	const char *name;
	const char *type;
	bool nullable;
	const char *default_value; /* as text, since jsonb cannot hold the zero bytes of Avro's */
	const char *doc;
	bool deprecated;
	const Jv *tags; /* NULL for none */
} FieldRow;

typedef struct FieldRows
{
	FieldRow *items; /* parents before their children */
	int count;
	const char *summary; /* of the whole schema, or NULL */
	const char *problem; /* the limit that kept them from being listed, or NULL */
} FieldRows;

extern FieldRows field_rows_of(const Version *version, const Schema *schema);

/* As an argument of type text[], which is never NULL. */
extern Arg arg_tags(const Jv *tags);

#endif
