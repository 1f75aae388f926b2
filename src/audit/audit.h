/*
 * audit.h
 *	  The tables whose changes are audited, and the hash chain of the log.
 */
#ifndef SCHEMAREG_AUDIT_H
#define SCHEMAREG_AUDIT_H

#include "access/htup.h"
#include "access/tupdesc.h"

#include "backend/datum.h"
#include "backend/query.h"

#define AUDIT_HASH_BYTES 32

/*
 * One row's change, which becomes one row of the log.  An image is an object of
 * a row's audited columns, without NULLs, spelled the same under any setting.
 */
typedef struct Change
{
	int64 seq;
	const char *relation;
	const char *action;
	const char *subject; /* may be NULL */
	const Jv *before;	 /* NULL for an insert */
	Jv *after;			 /* NULL for a delete */
	bool alert;
	const char *old_level; /* in effect for the subject, around a change of config */
	const char *new_level;
	bool touches_ids; /* it may alter an answer about an existing id */
} Change;

/*
 * A table of schema schemareg with the column "audit_seq bigint NOT NULL", which
 * the last parts of the install script put triggers on.
 *
 * Old rows are compared with the images that earlier releases logged.  So a
 * column may join a released table's lists only if it is NULL in every old row,
 * and one that leaves them moves to "former_columns".
 */
typedef struct AuditedTable
{
	const char *relation;
	const char *key[5]; /* its primary key, ending in NULL; never updated */

	/* Of text, integer, bigint, boolean, uuid, timestamptz, jsonb, or arrays of them. */
	const char *const *columns;

	/* Values that stay out of the log: an image has NAME_sha256 instead.  May be NULL. */
	const char *const *hashed_columns;

	/* In old images only, where verifying ignores them.  May be NULL. */
	const char *const *former_columns;

	const char *subject_column; /* may be NULL */
	const char *set_action;		/* of an insert or update */
	const char *drop_action;	/* of a delete */
	bool plain_dml;				/* an admin may write to it with plain SQL */

	/*
	 * Called before the row is written, however the change came.  It may refuse,
	 * and may alter the change; what it alters in "after" is stored.  May be NULL.
	 */
	void (*check)(Change *change);

	/* Add to an image what the row only points to.  May be NULL. */
	void (*extend)(Jv *image);
} AuditedTable;

#define COLUMNS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Ends with a NULL relation. */
extern const AuditedTable audited_tables[];

extern Jv *row_image(const AuditedTable *table, HeapTuple tuple, TupleDesc desc);

/* A copy of the tuple with each column in which "image" differs from "original" replaced. */
extern HeapTuple row_amend(HeapTuple tuple, TupleDesc desc, const Jv *original, const Jv *image);

typedef struct AuditHead
{
	int64 seq; /* 0, with a hash of zeros, for an empty log */
	uint8 hash[AUDIT_HASH_BYTES];
} AuditHead;

extern AuditHead audit_head(void);

/* From the first two columns: seq and hash. */
extern AuditHead audit_head_from_row(Row row);

/* A row of the log. */
typedef struct AuditEntry
{
	Change change;
	TimestampTz at;
	const char *actor;
	const char *login;
	const char *client_addr;
	const char *front;
	const char *reason;
} AuditEntry;

/* Give the head that follows "previous" once the entry is added. */
extern AuditHead audit_chain(const AuditHead *previous, const AuditEntry *entry);

/* Needs the writer's lock.  "head" is the current one, and change->seq follows it. */
extern void audit_append(const AuditHead *head, const Change *change);

#endif
