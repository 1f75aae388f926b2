/*
 * field_tags.h
 *	  The tags of each field: from the text and from metadata, through references too.
 */
#ifndef SCHEMAREG_FIELD_TAGS_H
#define SCHEMAREG_FIELD_TAGS_H

#include "catalog/store.h"
#include "review/alignment.h"

/* For each of the fields of a schema with that content, an array of distinct strings or NULL. */
extern const Jv **tags_of_fields(AlignedFields fields, const Content *content, Versions targets);

#endif
