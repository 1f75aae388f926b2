/*
 * former.h
 *	  The catalogs as they would be without this transaction's own changes.
 *
 * That is how a rename is told from a drop and an addition, and how a dropped
 * object is traced to its table, with no record kept while the DDL runs.
 */
#ifndef SCHEMAREG_FORMER_H
#define SCHEMAREG_FORMER_H

#include "access/skey.h"
#include "nodes/pg_list.h"

/* Copies of the tuples that an index finds, now or, with "former", before this transaction. */
extern List *catalog_tuples(Oid catalog, Oid index, bool former, int nkeys, ScanKey keys);

extern ScanKeyData oid_key(AttrNumber column, Oid value);

/* Each is NULL, or false, for what this transaction made. */
extern const char *former_column_name(Oid relation, AttrNumber column);
extern const char *former_label(Oid label);
extern bool former_relation_name(Oid relation, const char **schema, const char **name);

/* The relation that had this name, or InvalidOid. */
extern Oid former_relation_named(const char *schema, const char *name);

#endif
