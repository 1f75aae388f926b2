/*
 * derived.h
 *	  Data that is computed from the stored schemas.
 *
 * It is outside the audit log, so a release may compute it differently.  In
 * return it is computed again by every upgrade and restore, and verify_audit()
 * compares it with its source.
 */
#ifndef SCHEMAREG_DERIVED_H
#define SCHEMAREG_DERIVED_H

#include "catalog/store.h"

typedef void (*StaleVisitor)(const Version *version, const char *relation, const char *what,
							 void *state);

/* Visit whatever is not as this release would compute it. */
extern void derived_check(StaleVisitor visit, void *state);

/*
 * Rows of versions or schemas with these ids, an integer array, have been
 * restored: compute what they make computable.  Takes the writer's lock.
 */
extern void derived_after_restore(Arg ids);

#endif
