/*
 * table.h
 *	  A table as the connector sees it while it streams, and the schema of each column.
 */
#ifndef SCHEMAREG_DEBEZIUM_TABLE_H
#define SCHEMAREG_DEBEZIUM_TABLE_H

#include "tables/debezium/connect.h"
#include "tables/debezium/options.h"

typedef struct DebeziumColumn
{
	const char *name;
	Oid type;
	int32 typmod;
	bool nullable;
	const char *default_text; /* as PostgreSQL prints the expression, or NULL */
} DebeziumColumn;

typedef struct DebeziumTable
{
	const char *schema;
	const char *name;
	List *columns; /* of DebeziumColumn, as are the next two */
	List *value_columns;
	List *key_columns;
} DebeziumTable;

/* table.c */
extern DebeziumTable *debezium_read_table(Oid id, const DebeziumOptions *options);

/* types.c: NULL for a type that is left out. */
extern ConnectSchema *debezium_type(Oid type, int32 typmod, const DebeziumOptions *options);

/* defaults.c: the default of a column whose type became "schema", or NULL. */
extern Jv *debezium_default(const DebeziumColumn *column, const ConnectSchema *schema, int release);

/* Whether an expression starts like a function call, which is all that Debezium looks for. */
extern bool debezium_is_call(const char *expression);

/* times.c: the same for the text of a date, time or interval. */
extern Jv *debezium_time_default(const char *text, const DebeziumColumn *column,
								 const ConnectSchema *schema);

#endif
