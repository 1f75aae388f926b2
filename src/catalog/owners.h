/*
 * owners.h
 *	  Which roles may write to which subjects.
 */
#ifndef SCHEMAREG_OWNERS_H
#define SCHEMAREG_OWNERS_H

#include "catalog/subject.h"

/* A subject with owners is theirs and the admins' to write; any other is every writer's. */
extern bool caller_may_write(Subject subject);

/* Refuse a caller who may not.  "action" is a verb, as in "register in". */
extern void require_subject_writer(Subject subject, const char *action);

/* Refuse a caller who is neither a writer nor the owner of any subjects. */
extern void require_some_writer(const char *action);

#endif
