/*
 * arguments.h
 *	  Subjects and versions as arguments of SQL-callable functions.
 */
#ifndef SCHEMAREG_ARGUMENTS_H
#define SCHEMAREG_ARGUMENTS_H

#include "backend/call.h"
#include "catalog/store.h"

/* A positive number or LATEST_VERSION. */
extern int required_version(FunctionCallInfo fcinfo, int n, const char *name);

/* Follows an alias, so it needs an open operation. */
extern Subject required_subject(FunctionCallInfo fcinfo, int n);

/* A version, of any state, that holds the first two arguments: an id and its context. */
extern const Version *required_id(FunctionCallInfo fcinfo);

#endif
