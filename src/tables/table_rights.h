/*
 * table_rights.h
 *	  The table that a call names, and what the caller may do with it.
 */
#ifndef SCHEMAREG_TABLE_RIGHTS_H
#define SCHEMAREG_TABLE_RIGHTS_H

#include "fmgr.h"

/* The first argument, which must be a table, view or composite type.  Takes AccessShareLock. */
extern Oid required_relation(FunctionCallInfo fcinfo);

/* These need an operation.  "action" completes "permission denied to ... table". */
extern void require_table_owner(Oid relation, const char *action);

/* SQL shows anyone the catalogs, but a REST caller has no SQL. */
extern void require_table_visible(Oid relation);

#endif
