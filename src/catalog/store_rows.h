/*
 * store_rows.h
 *	  What reading and writing the store share.
 */
#ifndef SCHEMAREG_STORE_ROWS_H
#define SCHEMAREG_STORE_ROWS_H

#include "catalog/store.h"

extern const char *const state_names[STATE_PURGED + 1];

/* From the columns schema_type, schema, refs, metadata and rule_set. */
extern Content content_from_row(Row row, int first);

extern Arg arg_guid(const Content *content);

#endif
