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

/* "what" completes "The ... does not follow from its schema". */
typedef void (*StaleVisitor)(const char *relation, const char *what, void *state);

/* Visit whatever is not as this release would compute it. */
extern void derived_check(StaleVisitor visit, void *state);

/* store_add_version, with all that is derived from the version. */
extern Version *derived_add_version(Subject subject, int version, int id, const Content *content,
									const Schema *schema, Arrival arrival);

/* These need the writer's lock. */
extern void derived_after_new_source(const Version *version);
extern void derived_after_erasure(int id);

/*
 * Rows have been restored: compute what they make computable.  "numbers" is an array
 * of the ids of schemas or else, of bigint, of the keys of versions.  Takes the lock.
 */
extern void derived_after_restore(Arg numbers, bool is_one_version);

#endif
