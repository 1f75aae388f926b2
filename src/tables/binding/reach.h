/*
 * reach.h
 *	  From the objects that DDL touched to the bindings that it bears on.
 */
#ifndef SCHEMAREG_REACH_H
#define SCHEMAREG_REACH_H

#include "nodes/pg_list.h"

typedef struct Address
{
	Oid catalog;
	Oid object;
} Address;

/* An object that a statement made, altered or dropped. */
typedef struct Touch
{
	Address address;
	Oid actor;
	SubTransactionId subtransaction;
} Touch;

/* From a list of Touch, oldest first, to a list of Migration.  Needs no operation. */
extern List *migrations_reached_by(List *touches);

#endif
