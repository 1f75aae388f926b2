/*
 * migration.h
 *	  What becomes of bindings when DDL commits.
 */
#ifndef SCHEMAREG_MIGRATION_H
#define SCHEMAREG_MIGRATION_H

#include "tables/binding/binding.h"

/* A binding whose table a transaction's DDL may have changed. */
typedef struct Migration
{
	int64 key;		  /* the binding's */
	Oid actor;		  /* who ran the last such statement */
	List *partitions; /* those that the DDL reached, as oids */
} Migration;

/* Judge each on its final state, and bring its binding up to date.  For the commit hook. */
extern void migrations_commit(List *migrations, bool is_prepare);

#endif
