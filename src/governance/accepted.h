/*
 * accepted.h
 *	  The warnings that a version was accepted with, until someone has seen them.
 */
#ifndef SCHEMAREG_ACCEPTED_H
#define SCHEMAREG_ACCEPTED_H

#include "formats/base/finding.h"

/* Add the warnings among "findings", from "first" on, for which there is room. */
extern void accepted_note(Findings *noted, const Findings *findings, int first);

/* What versions.warnings holds: NULL for none. */
extern const char *accepted_text(const Findings *noted);

#endif
