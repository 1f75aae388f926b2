/*
 * load.h
 *	  Storing an inventory.  These need the writer's lock.
 *
 * Imported history is not judged: no level, policy or mode applies to it.
 */
#ifndef SCHEMAREG_LOAD_H
#define SCHEMAREG_LOAD_H

#include "import/inventory.h"

typedef struct Tally
{
	int added; /* the first five count versions */
	int deleted;
	int purged;
	int unchanged;
	int skipped;
	int configs;
	int modes;
	int contexts;
} Tally;

/* With "skip_invalid", a schema that does not parse is a warning instead of an error. */
extern void load_versions(Inventory *inventory, bool skip_invalid, Tally *tally);

extern void load_contexts(const Inventory *inventory, Tally *tally);

/* Configs and modes. */
extern void load_scopes(Inventory *inventory, Tally *tally);

/* Encryption keys and associations. */
extern void load_keys(const Inventory *inventory, bool skip_invalid);

#endif
