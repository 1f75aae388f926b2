/*
 * pull.h
 *	  The registry as a folder: sources and all that they import, each at its path.
 */
#ifndef SCHEMAREG_FILES_PULL_H
#define SCHEMAREG_FILES_PULL_H

#include "backend/result.h"

/* The rows of get_files().  An unqualified pattern is read in "context", and NULL is all of it. */
extern void files_list(const char *context, const char *pattern, ResultSet *result);

#endif
