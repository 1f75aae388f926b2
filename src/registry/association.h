/*
 * association.h
 *	  Which subject a topic's keys or values use, where it is not the one named for the topic.
 *
 * These are Confluent's WEAK associations: links that topics may share, and that
 * own nothing.  Its "resource" is always a topic.
 */
#ifndef SCHEMAREG_ASSOCIATION_H
#define SCHEMAREG_ASSOCIATION_H

#include "nodes/pg_list.h"

#include "catalog/listing.h"

typedef struct Association
{
	const char *resource_id;
	const char *type; /* "key" or "value" */
	const char *topic;
	const char *namespace;
	const char *subject; /* qualified */
	const char *guid;	 /* these two once it is stored */
	TimestampTz created_at;
} Association;

/* What is NULL matches all. */
typedef struct AssociationFilter
{
	const char *resource_id;
	const char *topic;
	const char *namespace;
	const char *subject;
	const Jv *types; /* an array of strings; an empty one matches all too */
} AssociationFilter;

/* From Confluent's Resource and one of its Items, which may be one object.  No alias is followed.
 */
extern Association *association_from_json(const Jv *resource, const Jv *item, const char *context);

/* Refuse an Item that asks for more than a WEAK association. */
extern void association_require_weak(const Jv *item);

extern Jv *association_json(const Association *association);

/* Of Association, in Confluent's order. */
extern List *associations_find(AssociationFilter filter, Paging page);

/* All or none, and returns those that were not there yet. */
extern List *associations_create(List *associations, bool dry_run);

extern void associations_delete(const char *resource_id, const Jv *types, bool dry_run);

/* Refuse to leave an association without a schema, by deleting the subject or its last version. */
extern void require_unassociated(Subject subject, bool whole_subject);

/* Bring it to another registry's state, and say if that was a change.  Needs the lock. */
extern bool association_import(const Association *association, bool removed);

#endif
