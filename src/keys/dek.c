/*
 * dek.c
 *	  Data encryption keys, each wrapped by a client with a KEK.
 *
 * A DEK is its subject's: who may register there may add, soft-delete and
 * undelete one.  The subject need not exist, and its mode does not count, since
 * a producer of a read-only subject still has to rotate its keys.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "backend/member.h"
#include "backend/datum.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "backend/result.h"
#include "catalog/config.h"
#include "catalog/owners.h"
#include "governance/governance.h"
#include "keys/dek.h"

/* The first is the default. */
static const char *const algorithms[] = {"AES256_GCM", "AES128_GCM", "AES256_SIV"};

/* The versions of one key, and the first three arguments of a statement on them. */
#define OF_THE_KEY "kek_name = $1 AND subject = $2 AND algorithm = $3 "
#define KEY_ARGS(id)                                                                               \
	arg_text((id).kek_name), arg_text((id).subject.qualified), arg_text((id).algorithm)

typedef struct Deks
{
	Dek *items;
	int count;
} Deks;

DekId
dek_id(const char *kek_name, Subject subject, const char *algorithm, int version)
{
	if (subject.name[0] == '\0' || has_control_character(subject.qualified))
		refuse(REFUSE_INVALID_KEY, "subject", "it is empty or has a control character");
	subject_check(subject);

	for (size_t i = 0; i < lengthof(algorithms); i++)
		if (algorithm == NULL || strcmp(algorithm, algorithms[i]) == 0)
			return (DekId){kek_name, subject, algorithms[i], version};
	refuse(REFUSE_INVALID_KEY, "algorithm", "it must be AES128_GCM, AES256_GCM or AES256_SIV");
}

Subject
dek_subject(Subject subject)
{
	const Config *config = subject.name[0] != '\0' ? config_record(subject) : NULL;
	const char *alias = config != NULL ? jv_get_text(config->settings, "aliasForDeks") : NULL;

	return text_is_blank(alias) ? config_follow_alias(subject)
								: subject_parse_in(subject.context, alias);
}

Dek
dek_from_json(const char *kek_name, Subject subject, const Jv *json)
{
	int version = member_int(json, "version", 1);

	if (version < 1)
		refuse(REFUSE_INVALID_KEY, "version", "it must be 1 or more");
	return (Dek){.id = dek_id(kek_name, subject, member_text(json, "algorithm"), version),
				 .encrypted_key_material = key_member(json, "encryptedKeyMaterial"),
				 .deleted = member_bool(json, "deleted", false)};
}

Jv *
dek_json(const Dek *dek)
{
	Jv *json = jv_object();

	jv_set(json, "kekName", jv_string(dek->id.kek_name));
	jv_set(json, "subject", jv_string(dek->id.subject.qualified));
	jv_set(json, "version", jv_integer(dek->id.version));
	jv_set(json, "algorithm", jv_string(dek->id.algorithm));
	jv_set(json, "encryptedKeyMaterial", jv_string(dek->encrypted_key_material));
	jv_set(json, "ts", jv_integer(time_milliseconds(dek->created_at)));
	if (dek->deleted)
		jv_set(json, "deleted", jv_boolean(true));
	return json;
}

static const char *
described(DekId id)
{
	return psprintf("%sthe %s DEK of \"%s\" under KEK \"%s\"",
					id.version > 0 ? psprintf("version %d of ", id.version) : "", id.algorithm,
					id.subject.qualified, id.kek_name);
}

/* The versions that "id" stands for, the highest first. */
static Deks
find(DekId id, bool deleted_too)
{
	Rows rows = QUERY(
		"SELECT version, encrypted_key_material, deleted, created_at FROM schemareg.deks "
		"WHERE " OF_THE_KEY "AND version BETWEEN $4 AND $5 AND (NOT deleted OR $6) "
		"ORDER BY version DESC LIMIT $7",
		KEY_ARGS(id), arg_int(id.version), arg_int(id.version > 0 ? id.version : PG_INT32_MAX),
		arg_bool(deleted_too), arg_nonzero(id.version != ALL_VERSIONS));
	Deks deks = {0};

	for (int i = 0; i < rows.count; i++)
	{
		Row row = rows.items[i];

		id.version = row_int(row, 0);
		*ARRAY_PUSH(deks.items, deks.count) =
			(Dek){id, row_text(row, 1), row_bool(row, 2), row_bigint(row, 3)};
	}
	return deks;
}

static Deks
require_some(DekId id, bool deleted_too)
{
	Deks deks = find(id, deleted_too);

	if (deks.count == 0)
		refuse(REFUSE_KEY_NOT_FOUND, id.subject.qualified, described(id));
	return deks;
}

Dek *
dek_require(DekId id, bool deleted_too)
{
	kek_require(id.kek_name, deleted_too);
	return require_some(id, deleted_too).items;
}

void
dek_list_subjects(const char *kek_name, bool deleted_too, Paging page, NameVisitor visit,
				  void *state)
{
	kek_require(kek_name, deleted_too);

	Rows rows = QUERY("SELECT DISTINCT subject FROM schemareg.deks WHERE kek_name = $1 "
					  "AND (NOT deleted OR $2) ORDER BY subject OFFSET $3 LIMIT $4",
					  arg_text(kek_name), arg_bool(deleted_too), arg_int(page.offset),
					  arg_nonzero(Max(page.limit, 0)));

	for (int i = 0; i < rows.count; i++)
		visit(row_text(rows.items[i], 0), state);
}

void
dek_list_versions(DekId id, bool deleted_too, Paging page, NumberVisitor visit, void *state)
{
	kek_require(id.kek_name, deleted_too);

	Rows rows = QUERY("SELECT version FROM schemareg.deks WHERE " OF_THE_KEY
					  "AND (NOT deleted OR $4) ORDER BY version OFFSET $5 LIMIT $6",
					  KEY_ARGS(id), arg_bool(deleted_too), arg_int(page.offset),
					  arg_nonzero(Max(page.limit, 0)));

	for (int i = 0; i < rows.count; i++)
		visit(row_int(rows.items[i], 0), state);
}

static void
insert(const Dek *dek)
{
	QUERY("INSERT INTO schemareg.deks (kek_name, subject, algorithm, version, "
		  "encrypted_key_material, deleted, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7)",
		  KEY_ARGS(dek->id), arg_int(dek->id.version), arg_text(dek->encrypted_key_material),
		  arg_bool(dek->deleted),
		  arg_time(dek->created_at != 0 ? dek->created_at : GetCurrentTimestamp()));
}

static void
set_deleted(DekId id, bool deleted)
{
	Assert(id.version > 0);
	QUERY("UPDATE schemareg.deks SET deleted = $5 WHERE " OF_THE_KEY "AND version = $4",
		  KEY_ARGS(id), arg_int(id.version), arg_bool(deleted));
}

static bool
has_same_material(const Dek *a, const Dek *b)
{
	return strcmp(a->encrypted_key_material, b->encrypted_key_material) == 0;
}

Dek *
dek_create(Dek dek)
{
	require_subject_writer(dek.id.subject, "create a DEK for");
	operation_lock();
	kek_require(dek.id.kek_name, dek.deleted);

	const Dek *old = find(dek.id, true).items;

	if (old == NULL)
		insert(&dek);
	else if (!has_same_material(old, &dek) || old->deleted == dek.deleted)
		refuse(REFUSE_KEY_EXISTS, dek.id.subject.qualified, described(dek.id));
	else if (dek.deleted)
		dek_delete(dek.id, false);
	else
		dek_undelete(dek.id);
	return dek_require(dek.id, true);
}

Dek *
dek_rewrap(Dek dek)
{
	require_right(RIGHT_ADMIN, psprintf("rewrap a DEK of \"%s\"", dek.id.subject.qualified));
	operation_lock();
	kek_require(dek.id.kek_name, false);
	require_some(dek.id, true);

	QUERY("UPDATE schemareg.deks SET encrypted_key_material = $5 WHERE " OF_THE_KEY
		  "AND version = $4",
		  KEY_ARGS(dek.id), arg_int(dek.id.version), arg_text(dek.encrypted_key_material));
	return dek_require(dek.id, true);
}

void
dek_delete(DekId id, bool permanent)
{
	if (permanent)
		require_right(RIGHT_ADMIN,
					  psprintf("delete a DEK of \"%s\" permanently", id.subject.qualified));
	else
		require_subject_writer(id.subject, "delete a DEK of");
	operation_lock();
	kek_require(id.kek_name, true);

	Deks deks = require_some(id, true);

	governance_check_key_delete(id.subject, permanent);
	for (const Dek *dek = deks.items; dek < deks.items + deks.count; dek++)
	{
		if (!permanent)
			set_deleted(dek->id, true);
		else if (!dek->deleted)
			refuse(REFUSE_KEY_IS_LIVE, id.subject.qualified, described(dek->id));
		else
			QUERY("DELETE FROM schemareg.deks WHERE " OF_THE_KEY "AND version = $4", KEY_ARGS(id),
				  arg_int(dek->id.version));
	}
}

void
dek_undelete(DekId id)
{
	require_subject_writer(id.subject, "undelete a DEK of");
	operation_lock();
	if (kek_require(id.kek_name, true)->deleted)
		refuse(REFUSE_KEK_WAS_DELETED, id.kek_name);

	Deks deks = require_some(id, true);

	for (int i = 0; i < deks.count; i++)
		set_deleted(deks.items[i].id, false);
}

bool
dek_import(Dek dek)
{
	kek_require(dek.id.kek_name, true);

	const Dek *old = find(dek.id, true).items;

	if (old == NULL)
		insert(&dek);
	else if (!has_same_material(old, &dek))
		refuse_worded(
			REFUSE_IMPORT_CLASH,
			(Wording){.message = psprintf("%s is another key in the source", described(dek.id)),
					  .detail = "Messages may have been encrypted with either.",
					  .hint = "If the source has only rewrapped it, call rewrap_dek() first."});
	else if (old->deleted != dek.deleted)
		set_deleted(dek.id, dek.deleted);
	else
		return false;
	return true;
}
