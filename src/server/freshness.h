/*
 * freshness.h
 *	  How the listener learns of commits, without asking an executor.
 */
#ifndef SCHEMAREG_FRESHNESS_H
#define SCHEMAREG_FRESHNESS_H

#include "backend/changes.h"

/* What is stamped before it is computed stays true for as long as the counters stand still. */
typedef struct Stamp
{
	Changes registry;
	uint64 access; /* roles, their rights, or the settings */
	bool has_extension;
} Stamp;

extern void freshness_init(void);

/* Reflects every transaction whose commit has returned, or been replayed. */
extern Stamp freshness_stamp(void);

extern void freshness_note_reload(void);

#endif
