/*
 * attention.h
 *	  What needs a look from whoever runs the registry.
 */
#ifndef SCHEMAREG_ATTENTION_H
#define SCHEMAREG_ATTENTION_H

#include "formats/base/json.h"

/* Gets a row as an object, which is freed when it returns. */
typedef void (*JsonVisitor)(const Jv *row, void *state);

/* The rows of the view "attention".  "kind" may be NULL for all. */
extern void attention_list(const char *kind, JsonVisitor visit, void *state);

/* Up to "limit" rows of the audit log that follow position "after".  "subject" may be NULL. */
extern void audit_list(int64 after, int limit, const char *subject, JsonVisitor visit, void *state);

#endif
