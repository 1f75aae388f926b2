/*
 * places.h
 *	  From the path of a finding to a line of a file.
 */
#ifndef SCHEMAREG_FILES_PLACES_H
#define SCHEMAREG_FILES_PLACES_H

#include "files/set.h"
#include "review/review.h"

/* Start with the first three.  The rest is worked out when a finding needs it. */
typedef struct Locator
{
	const SchemaFiles *set;
	const SchemaFile *file;
	Review *review;
	Map outlines; /* by the file's path */
	Map listings; /* by version, 0 being the proposed one: from a field's path to its keys */
} Locator;

typedef struct Location
{
	FilePlace own;		/* the field, or what leads to it or held it, in the file under review */
	FilePlace imported; /* the field in another file of the set; else its file is NULL */
} Location;

extern Location locate_finding(Locator *locator, const Finding *finding);

#endif
