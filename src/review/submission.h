/*
 * submission.h
 *	  A schema as a caller gave it, on any front.
 */
#ifndef SCHEMAREG_SUBMISSION_H
#define SCHEMAREG_SUBMISSION_H

#include "fmgr.h"

#include "catalog/store.h"

/* A caller's schema.  Start from {0}, and set what the caller gave. */
typedef struct Submission
{
	Subject subject;
	Content content; /* cleaned; the text may be NULL or blank */
	int version;	 /* 0 if absent; LATEST_VERSION; or the number that it must get */
	bool has_id;
	int id;
	bool normalize;
	TaggedEntities tags_to_add;
	TaggedEntities tags_to_remove;
	bool propagate_tags;
	bool as_written;	/* an edit of a stored version: never looked up first or normalized */
	const Source *file; /* the file that it is, whose warnings its set reports; else NULL */
} Submission;

/* The type may be in any letter case. */
extern Content content_from_sql(const char *text, const char *schema_type, const Jv *references);

/* From the first four arguments: subject, schema, schema_type and refs.  Needs an operation. */
extern Submission submission_from_call(FunctionCallInfo fcinfo);

#endif
