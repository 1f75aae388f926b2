/*
 * debezium.h
 *	  The Avro schemas that Debezium's PostgreSQL connector registers for a table.
 *
 * "options" is an object of the connector's own settings.  One that is wrong,
 * or that changes a schema in a way that is not followed here, is refused.
 * These functions read only the catalogs, and check no rights.
 */
#ifndef SCHEMAREG_DEBEZIUM_H
#define SCHEMAREG_DEBEZIUM_H

#include "formats/base/json.h"

typedef enum DebeziumPart
{
	DEBEZIUM_KEY,
	DEBEZIUM_VALUE,
} DebeziumPart;

/*
 * "flat" is after ExtractNewRecordState.  NULL for the key of a table that has
 * none.  A table that the connector would fail on is refused.
 */
extern char *debezium_schema(Oid relation, DebeziumPart part, bool flat, const Jv *settings);

/* The subject that the converter registers it under, whether or not there is a key. */
extern char *debezium_subject(Oid relation, DebeziumPart part, const Jv *settings);

/*
 * The column behind a path of dotted field names, such as "after.total".  Where
 * the table has no such column any longer, this is the field's own name.  NULL
 * for a path outside the row, such as "source.lsn".
 */
extern char *debezium_column(Oid relation, DebeziumPart part, bool flat, const Jv *settings,
							 const char *path);

/* Checks the options, and gives only those that bear on a schema: no password is among them. */
extern Jv *debezium_kept_options(const Jv *options);

#endif
