/*
 * row_schema.h
 *	  The natural schema of a row, in each format.  docs/rows.md has the types.
 *
 * A schema follows on from the subject's latest version, which is the only
 * memory that survives a dump and restore: it gives Protobuf its numbers, keeps
 * the names of types that SQL has renamed, and keeps what a reader of old
 * messages still needs of dropped columns.
 */
#ifndef SCHEMAREG_ROW_SCHEMA_H
#define SCHEMAREG_ROW_SCHEMA_H

#include "nodes/pg_list.h"

#include "formats/base/format.h"
#include "formats/base/value_type.h"
#include "tables/row_type.h"

/* The number of LITERALS_FIELD in Protobuf. */
#define LITERALS_NUMBER 18999

/* The literal of a NULL array, which a repeated field cannot tell from an empty one. */
#define NULL_LITERAL "NULL"

typedef struct RowSchemaRequest
{
	const RowType *row;
	const char *name;  /* of the top type; NULL for the earlier schema's, else the row's */
	const char *space; /* likewise, its namespace or package */
	bool literals;

	const Schema *earlier; /* in the same format, or NULL */
	bool follow_renames;   /* "earlier" has the names from before this transaction */
} RowSchemaRequest;

extern const char *row_avro_schema(const RowSchemaRequest *request);
extern const char *row_json_schema(const RowSchemaRequest *request);
extern const char *row_protobuf_schema(const RowSchemaRequest *request);

/* Add the enums and composites in a type that "found" lacks, keyed by oid, outermost first. */
extern void row_named_types(const RowType *type, Map *found, List **types);

/* A default as JSON, given how a format spells a scalar.  NULL if it cannot be spelled. */
typedef Jv *(*ScalarSpelling)(const RowType *type, Datum value);
extern Jv *row_default(const RowType *type, Datum value, ScalarSpelling spell);

#endif
