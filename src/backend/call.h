/*
 * call.h
 *	  Reading the arguments of SQL-callable functions.
 */
#ifndef SCHEMAREG_CALL_H
#define SCHEMAREG_CALL_H

#include "commands/trigger.h"
#include "fmgr.h"

#include "backend/query.h"

/* Refuse a NULL, naming the argument. */
extern Datum required_datum(FunctionCallInfo fcinfo, int n, const char *name);
extern char *required_text(FunctionCallInfo fcinfo, int n, const char *name);

/* Refuse a call that is not a trigger's. */
extern TriggerData *required_trigger(FunctionCallInfo fcinfo);

/* NULL, or false, for SQL's NULL. */
extern char *optional_text(FunctionCallInfo fcinfo, int n);
extern Jv *optional_json(FunctionCallInfo fcinfo, int n);
extern bool optional_bool(FunctionCallInfo fcinfo, int n);

#endif
