/*
 * dek.h
 *	  Data encryption keys, each wrapped by a client with a KEK.
 *
 * Messages cannot be read without their DEK, and the registry has the only
 * copy.  So nothing but an admin's rewrap or permanent delete takes stored key
 * material away, and the audit log marks both.
 */
#ifndef SCHEMAREG_DEK_H
#define SCHEMAREG_DEK_H

#include "keys/kek.h"

/* For deleting and undeleting. */
#define ALL_VERSIONS 0

typedef struct DekId
{
	const char *kek_name;
	Subject subject;
	const char *algorithm;
	int version; /* or LATEST_VERSION, where an existing one is meant */
} DekId;

typedef struct Dek
{
	DekId id;
	const char *encrypted_key_material;
	bool deleted;
	TimestampTz created_at; /* clients rotate keys by it; 0 stands for now */
} Dek;

/* Checked.  A NULL algorithm is AES256_GCM. */
extern DekId dek_id(const char *kek_name, Subject subject, const char *algorithm, int version);

/* The subject whose DEKs this one uses: its aliasForDeks, its alias, or itself. */
extern Subject dek_subject(Subject subject);

/* From Confluent's NewDek. */
extern Dek dek_from_json(const char *kek_name, Subject subject, const Jv *json);
extern Jv *dek_json(const Dek *dek);

extern Dek *dek_require(DekId id, bool deleted_too);

extern void dek_list_subjects(const char *kek_name, bool deleted_too, Paging page,
							  NameVisitor visit, void *state);
extern void dek_list_versions(DekId id, bool deleted_too, Paging page, NumberVisitor visit,
							  void *state);

/* Refuses one that exists, as kek_create does. */
extern Dek *dek_create(Dek dek);

/* Store the same key as the KEK wraps it now, in place of the old material. */
extern Dek *dek_rewrap(Dek dek);

extern void dek_delete(DekId id, bool permanent);
extern void dek_undelete(DekId id);

/* As kek_import.  Material that differs from the stored is refused. */
extern bool dek_import(Dek dek);

#endif
