/*
 * query.h
 *	  Prepared statements over SPI, with results in the caller's memory.
 *
 * Call these inside an operation, which supplies the owner's rights and a safe
 * search_path.  Name our own objects with their schema.
 */
#ifndef SCHEMAREG_QUERY_H
#define SCHEMAREG_QUERY_H

#include "access/htup.h"
#include "access/tupdesc.h"
#include "datatype/timestamp.h"

#include "formats/base/json.h"

typedef struct Arg
{
	Oid type;
	Datum value;
	bool is_null;
} Arg;

/* A NULL pointer, or a zero time, is SQL's NULL. */
extern Arg arg_text(const char *text);
extern Arg arg_bytea(const void *data, size_t length);
extern Arg arg_json(const Jv *value);
extern Arg arg_time(TimestampTz time);
extern Arg arg_int(int32 value);
extern Arg arg_bigint(int64 value);
extern Arg arg_bool(bool value);

typedef struct Row
{
	Datum *values;
	bool *nulls;
} Row;

typedef struct Rows
{
	Row *items; /* NULL if the statement returns no rows */
	int count;	/* of rows returned, or else of rows changed */
} Rows;

/* It points into the tuple. */
extern Row row_of_tuple(HeapTuple tuple, TupleDesc desc);

/* Columns count from 0.  SQL's NULL is NULL, 0 or false. */
extern char *row_text(Row row, int column);
extern Jv *row_json(Row row, int column);
extern int32 row_int(Row row, int column);
extern int64 row_bigint(Row row, int column); /* a timestamptz too */
extern bool row_bool(Row row, int column);

/* Return false to stop.  What the visitor allocates is freed after each row. */
typedef bool (*RowVisitor)(Row row, void *state);

extern Rows query_run(const char *sql, const Arg *args);

/* Sees every committed change, whatever the isolation level. */
extern Rows query_run_latest(const char *sql, const Arg *args);

extern void query_visit(RowVisitor visit, void *state, const char *sql, const Arg *args);

/*
 * The plan is kept under the address of "sql", which must never be freed or
 * changed.  It is one generic plan that prefers indexes, so write a statement
 * per case instead of "$1 IS NULL OR ...".  Each run takes a fresh snapshot,
 * where the isolation level allows one.
 */
#define QUERY(sql, ...) query_run(sql, (const Arg[]){__VA_ARGS__ __VA_OPT__(, ){0}})

/* The same for results of any size, through a cursor. */
#define QUERY_EACH(visit, state, sql, ...)                                                         \
	query_visit(visit, state, sql, (const Arg[]){__VA_ARGS__ __VA_OPT__(, ){0}})

#endif
