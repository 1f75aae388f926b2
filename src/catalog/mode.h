/*
 * mode.h
 *	  Whether a subject or context takes new schemas, imports, or neither.
 */
#ifndef SCHEMAREG_MODE_H
#define SCHEMAREG_MODE_H

#include "catalog/subject.h"

typedef struct Mode
{
	const char *name;
	bool registers; /* takes schemas without an id */
	bool imports;	/* takes schemas with one */
} Mode;

/* In any letter case.  An unknown name is refused. */
extern const Mode *mode_named(const char *name);

/* The scope's own record, or NULL. */
extern const Mode *mode_record(Subject scope);
extern const Mode *mode_in_effect(Subject scope);

/* Refuse if the mode in effect is read-only. */
extern void mode_require_writable(Subject scope);

/* Refuse unless it takes schemas with an id, or without one, as the case is. */
extern void mode_require_registration(Subject subject, bool has_id);

#endif
