/*
 * waivers.h
 *	  An admin's leave for one schema to be registered once, whatever it breaks.
 */
#ifndef SCHEMAREG_WAIVERS_H
#define SCHEMAREG_WAIVERS_H

#include "review/proposal.h"

/* The reason of its unused waiver, or NULL if it has none. */
extern const char *waiver_reason(const Proposal *proposal);

/* Needs the writer's lock. */
extern void waiver_use(const Proposal *proposal);

#endif
