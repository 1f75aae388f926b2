/*
 * comments.h
 *	  Comments as docs, for the formats whose canonical text drops them.
 *
 * A parsed schema is shared by every version that has its id, so it holds no
 * comments.  Whatever reads docs adds them to its own listing, and only that pays
 * for reading the sources.
 */
#ifndef SCHEMAREG_COMMENTS_H
#define SCHEMAREG_COMMENTS_H

#include "catalog/store.h"
#include "review/alignment.h"

/* A field without a doc has its comment in "source", or in the source of an import. */
extern AlignedFields fields_with_comments(const Schema *schema, const char *source,
										  Versions targets);

/* The same for a version, stored or planned. */
extern AlignedFields fields_of_version(const Version *version);

#endif
