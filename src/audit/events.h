/*
 * events.h
 *	  Passing each audit row on: to hooks, to listeners, and to the server log.
 */
#ifndef SCHEMAREG_EVENTS_H
#define SCHEMAREG_EVENTS_H

#include "audit/audit.h"

/* Call for a row just added to the log.  "head" is the one that it made. */
extern void events_announce(const AuditEntry *entry, const AuditHead *head);

extern void events_define_settings(void);

#endif
