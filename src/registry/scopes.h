/*
 * scopes.h
 *	  Changing the config and the mode of a subject or context.
 */
#ifndef SCHEMAREG_SCOPES_H
#define SCHEMAREG_SCOPES_H

#include "audit/audit.h"
#include "catalog/config.h"
#include "catalog/mode.h"

/*
 * Patch a record with a ConfigUpdate.  If "expires_at" is not 0, the level in
 * the patch is temporary.  Checks rights and the mode, and returns the record.
 */
extern Config *config_update(Subject scope, const Jv *patch, TimestampTz expires_at);

/* Returns the record that was removed, or NULL. */
extern Config *config_delete(Subject scope);

/* The check on each change to schemareg.config. */
extern void config_check_change(Change *change);

extern void mode_set(Subject scope, const Mode *mode, bool force);

/* Returns the mode that was removed, or NULL.  "recursive" clears a context's subjects too. */
extern const Mode *mode_delete(Subject scope, bool recursive);

/* The check on each change to schemareg.modes. */
extern void mode_check_change(Change *change);

#endif
