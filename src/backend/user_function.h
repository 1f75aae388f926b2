/*
 * user_function.h
 *	  Rules and audit hooks that users write.
 *
 * They are stored by name, with the role that owned them when they were adopted.
 * One runs only while that role still owns it, so that neither a namesake nor a
 * REASSIGN OWNED lends its code anyone else's rights.
 */
#ifndef SCHEMAREG_USER_FUNCTION_H
#define SCHEMAREG_USER_FUNCTION_H

#include "backend/query.h"

typedef enum FunctionRole
{
	FUNCTION_RULE,
	FUNCTION_HOOK,
} FunctionRole;

typedef struct UserFunction
{
	FunctionRole role;
	const char *name; /* with its schema, and quoted where it has to be */
	const char *author;
} UserFunction;

/* Refuses a function of the wrong shape, or one that the caller may not execute. */
extern UserFunction user_function_adopt(const char *name, FunctionRole role);

/* A name that has its schema, as user_function_adopt spells it.  The function may be gone. */
extern const char *user_function_stored_name(const char *name);

/* The name with its schema, if the current search_path finds it.  Call outside an operation. */
extern const char *user_function_qualify(const char *name, FunctionRole role);

/* Why it cannot run, as a sentence; NULL if it can. */
extern const char *user_function_problem(UserFunction function);

/* Run one that has no problem, as its author.  Each row that it returns comes back as JSON. */
extern Jv *user_function_run(UserFunction function, const Arg *args);

/* An argument of one of our row types, from a query of its value and its type's oid as bigint. */
extern Arg arg_selected(Rows rows);

#endif
