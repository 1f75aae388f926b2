/*
 * direct.h
 *	  Reading through an index, inserting and deleting, with no plan and no executor run.
 *
 * This is how PostgreSQL treats its catalogs, and it is for the same reason: starting a
 * statement costs more than the one probe that it makes.  It is only for the tables that
 * every registration touches.  A row has all of its table's columns, in order.  Call
 * these inside an operation, since they check no privileges.
 */
#ifndef SCHEMAREG_DIRECT_H
#define SCHEMAREG_DIRECT_H

#include "backend/query.h"

/* A table, index or sequence of schema schemareg. */
extern Oid own_relation(const char *name);

/* How to read the entries of a btree index whose leading columns equal some keys. */
typedef struct Probe
{
	const char *index; /* of schema schemareg */
	bool backward;
	Arg at_most; /* a bound on the column after the keys, or {0} */

	/* These may be 0 and NULL. */
	int limit;
	bool (*accepts)(Row row, const void *state);
	const void *state;
} Probe;

/* The keys are of text under the collation "C", integer, bigint or uuid, and end in {0}. */
extern Rows direct_read(Probe probe, const Arg *keys);
#define DIRECT_READ(probe, ...) direct_read(probe, (const Arg[]){__VA_ARGS__ __VA_OPT__(, ){0}})

/* No trigger fires, so this is for derived tables alone.  Needs the writer's lock. */
extern void direct_delete(const char *index, const Arg *keys);
#define DIRECT_DELETE(index, ...) direct_delete(index, (const Arg[]){__VA_ARGS__, {0}})

typedef struct Inserter Inserter;

/* Row triggers and constraints apply, and statement triggers do not.  Needs the writer's lock. */
extern Inserter *direct_insert_begin(const char *table);
extern void direct_insert_end(Inserter *inserter);

/* Further columns get their defaults.  Gives the row as its triggers left it, until the next call.
 */
extern Row direct_insert(Inserter *inserter, const Arg *columns);
#define DIRECT_INSERT(inserter, ...) direct_insert(inserter, (const Arg[]){__VA_ARGS__, {0}})

#endif
