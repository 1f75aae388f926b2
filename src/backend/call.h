/*
 * call.h
 *	  Reading the arguments of SQL-callable functions, and returning rows.
 */
#ifndef SCHEMAREG_CALL_H
#define SCHEMAREG_CALL_H

#include "commands/trigger.h"
#include "fmgr.h"

#include "backend/query.h"
#include "formats/base/finding.h"

/* Refuse a NULL, naming the argument. */
extern Datum required_datum(FunctionCallInfo fcinfo, int n, const char *name);
extern char *required_text(FunctionCallInfo fcinfo, int n, const char *name);

/* Refuse a call that is not a trigger's. */
extern TriggerData *required_trigger(FunctionCallInfo fcinfo);

/* NULL, or false, for SQL's NULL. */
extern char *optional_text(FunctionCallInfo fcinfo, int n);
extern Jv *optional_json(FunctionCallInfo fcinfo, int n);
extern bool optional_bool(FunctionCallInfo fcinfo, int n);

/* A set-returning function calls InitMaterializedSRF(fcinfo, 0), then this for each row. */
extern void result_add(FunctionCallInfo fcinfo, const Arg *columns);
#define RESULT_ROW(fcinfo, ...) result_add(fcinfo, (const Arg[]){__VA_ARGS__, {0}})

/* As review() gives them, errors first. */
extern void result_add_findings(FunctionCallInfo fcinfo, const Findings *findings);

/* For a function that returns one row.  The columns end in {0}. */
extern Datum result_record(FunctionCallInfo fcinfo, const Arg *columns);

#endif
