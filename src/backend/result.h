/*
 * result.h
 *	  The rows that a capability gives, on their way to SQL or to JSON.
 *
 * A result's columns are declared once, by its SQL function or view.  C code
 * gives each row's values in that order, and the names in a REST answer are
 * read from the declaration, as those in docs/openapi.yaml are.
 */
#ifndef SCHEMAREG_RESULT_H
#define SCHEMAREG_RESULT_H

#include "fmgr.h"

#include "backend/query.h"
#include "formats/base/finding.h"

typedef struct ResultSet ResultSet;

/* Gets a row as an object, which is freed when it returns. */
typedef void (*JsonVisitor)(const Jv *row, void *state);

extern Arg arg_nonzero(int32 value);	 /* 0 is NULL */
extern Arg arg_texts(const Jv *strings); /* text[], from an array */

/* What a set-returning function returns.  The function itself then returns 0. */
extern ResultSet *result_of_call(FunctionCallInfo fcinfo);

/* Rows for a visitor, with the columns of this view or function of schema schemareg. */
extern ResultSet *result_as_json(const char *declared_by, JsonVisitor visit, void *state);

/*
 * Add a row.  The values are worked out in memory that is freed at once, so a
 * long result takes no more of it; none of them may fill a cache.
 */
#define RESULT_ROW(result, ...)                                                                    \
	(result_begin_row(result), result_end_row(result, (const Arg[]){__VA_ARGS__, {0}}))

extern void result_begin_row(ResultSet *result);
extern void result_end_row(ResultSet *result, const Arg *columns);

/* As review() gives them, errors first. */
extern void result_add_findings(ResultSet *result, const Findings *findings);

/* For a function that returns one row.  The columns end in {0}. */
extern Datum result_record(FunctionCallInfo fcinfo, const Arg *columns);

/* Each row of a query as an object of its columns.  The visitor may run no query itself. */
extern void query_as_json(JsonVisitor visit, void *state, const char *sql, const Arg *args);

#endif
