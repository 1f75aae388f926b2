/*
 * kek.h
 *	  Key encryption keys: the names under which clients find a key in their KMS.
 *
 * The registry does no cryptography and never calls a KMS.  It stores what
 * clients need in order to do so themselves.
 */
#ifndef SCHEMAREG_KEK_H
#define SCHEMAREG_KEK_H

#include "catalog/listing.h"

typedef struct Kek
{
	const char *name;
	const char *kms_type;
	const char *kms_key_id;
	const Jv *kms_props; /* an object of strings; may hold a login to the KMS */
	const char *doc;	 /* may be NULL */
	bool deleted;
	TimestampTz changed_at;
} Kek;

/* Confluent's NewKek, checked and in its stored spelling.  "shared" is for the caller to read. */
extern Kek kek_from_json(const Jv *json);
extern Jv *kek_json(const Kek *kek);

/* Refuse a body that asks for the registry to hold the key's secret. */
extern void kek_require_unshared(const Jv *json);

/* NULL if there is none.  A name that no KEK can have is refused. */
extern Kek *kek_find(const char *name, bool deleted_too);
extern Kek *kek_require(const char *name, bool deleted_too);

/* With "prefixes", an array of strings, only those that have a DEK for such a subject. */
extern void kek_list(const Jv *prefixes, bool deleted_too, Paging page, NameVisitor visit,
					 void *state);

/* Refuses one that exists, even if it is the same: clients settle their races by that. */
extern Kek *kek_create(Kek kek);

/* "changes" may have kmsProps and doc.  A null clears one. */
extern Kek *kek_update(const char *name, const Jv *changes);

extern void kek_delete(const char *name, bool permanent);
extern void kek_undelete(const char *name);

/* Bring it to another registry's state, and say if that was a change.  Needs the lock. */
extern bool kek_import(Kek kek);

/* For both kinds of key: a member that must be there, and not too long to keep. */
extern const char *key_member(const Jv *json, const char *name);

#endif
