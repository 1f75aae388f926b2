/*
 * pinned_settings.h
 *	  The settings that a caller cannot choose for the registry's queries.
 *
 * Both functions need a new GUC nest level, whose end undoes them.
 */
#ifndef SCHEMAREG_PINNED_SETTINGS_H
#define SCHEMAREG_PINNED_SETTINGS_H

extern void pin_settings_for_registry(void);

/* For a user's function that the registry calls.  Its own SET clauses still apply. */
extern void pin_settings_for_delegate(void);

#endif
