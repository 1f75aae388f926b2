/*
 * answers.h
 *	  What a set of files came to, as the rows of every front.
 */
#ifndef SCHEMAREG_FILES_ANSWERS_H
#define SCHEMAREG_FILES_ANSWERS_H

#include "backend/refusal.h"
#include "backend/result.h"
#include "files/set.h"

/* The rows of review_files(): by file and line. */
extern void file_set_list_findings(const SchemaFiles *set, ResultSet *result);

/* One row of register_files().  "outcome" is NULL for a file that is not a schema. */
extern void file_outcome_add_row(const SchemaFile *file, const Outcome *outcome, ResultSet *result);

/* For a set with errors: the first few, each after its place. */
extern Wording file_set_refusal(const SchemaFiles *set);

#endif
