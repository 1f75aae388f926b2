/*
 * kek.c
 *	  Key encryption keys: the names under which clients find a key in their KMS.
 *
 * A KEK belongs to no subject.  Producers create the one that a rule names, so
 * whoever may write anywhere may add one; only an admin may change it afterwards.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "backend/member.h"
#include "backend/datum.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "backend/result.h"
#include "catalog/owners.h"
#include "keys/kek.h"

#define MAX_MEMBER_BYTES 65536

/* The KMS types whose key ids have a known form. */
static const struct
{
	const char *type;
	const char *family; /* a type that starts with this stands for it */
	const char *id_starts[2];
} kms_types[] = {
	{"aws-kms", "aws", {"arn:aws"}},
	{"azure-kms", "azure", {"https://"}},
	{"gcp-kms", "gcp", {"projects/"}},
	{"hcvault", NULL, {"http://", "https://"}},
};

static void
check_length(const char *text, const char *name)
{
	if (text != NULL && strlen(text) > MAX_MEMBER_BYTES)
		refuse(REFUSE_OVER_LIMIT, psprintf("\"%s\" of the key has %zu bytes, and the limit is %d",
										   name, strlen(text), MAX_MEMBER_BYTES));
}

const char *
key_member(const Jv *json, const char *name)
{
	const char *text = member_text(json, name);

	if (text_is_blank(text))
		refuse(REFUSE_INVALID_KEY, name, "it is missing or empty");
	check_length(text, name);
	return text;
}

static void
check_name(const char *name)
{
	if (!is_rule_name(name))
		refuse(REFUSE_INVALID_KEY, "name",
			   "it must be a letter or _, then up to 255 letters, digits, _ or -");
}

static bool
starts_with(const char *text, const char *start)
{
	return start != NULL && strncmp(text, start, strlen(start)) == 0;
}

static const char *
stored_kms_type(const char *type, const char *key_id)
{
	for (size_t i = 0; i < lengthof(kms_types); i++)
	{
		const char *family = kms_types[i].family;
		const char *const *starts = kms_types[i].id_starts;

		if (strcmp(type, kms_types[i].type) != 0 &&
			(family == NULL || pg_strncasecmp(type, family, strlen(family)) != 0))
			continue;
		if (!starts_with(key_id, starts[0]) && !starts_with(key_id, starts[1]))
			refuse(REFUSE_INVALID_KEY, "kmsKeyId",
				   psprintf("for %s it must start with %s", kms_types[i].type,
							starts[starts[1] != NULL]));
		return kms_types[i].type;
	}
	return type;
}

/* Take the members that can change, where "json" has them. */
static void
read_details(Kek *kek, const Jv *json)
{
	if (kek->kms_props == NULL || jv_get(json, "kmsProps") != NULL)
		kek->kms_props = member_map(json, "kmsProps");
	if (jv_get(json, "doc") != NULL)
		kek->doc = text_is_blank(member_text(json, "doc")) ? NULL : member_text(json, "doc");
	check_length(jv_text(kek->kms_props), "kmsProps");
	check_length(kek->doc, "doc");
}

Kek
kek_from_json(const Jv *json)
{
	Kek kek = {.name = key_member(json, "name"), .deleted = member_bool(json, "deleted", false)};
	const char *type = key_member(json, "kmsType");

	check_name(kek.name);
	kek.kms_key_id = key_member(json, "kmsKeyId");
	kek.kms_type = stored_kms_type(type, kek.kms_key_id);
	read_details(&kek, json);
	return kek;
}

Jv *
kek_json(const Kek *kek)
{
	Jv *json = jv_object();

	jv_set(json, "name", jv_string(kek->name));
	jv_set(json, "kmsType", jv_string(kek->kms_type));
	jv_set(json, "kmsKeyId", jv_string(kek->kms_key_id));
	jv_set(json, "kmsProps", jv_sorted(kek->kms_props));
	if (kek->doc != NULL)
		jv_set(json, "doc", jv_string(kek->doc));
	jv_set(json, "shared", jv_boolean(false));
	jv_set(json, "ts", jv_integer(time_milliseconds(kek->changed_at)));
	if (kek->deleted)
		jv_set(json, "deleted", jv_boolean(true));
	return json;
}

void
kek_require_unshared(const Jv *json)
{
	if (member_bool(json, "shared", false))
		refuse_worded(REFUSE_INVALID_KEY,
					  (Wording){.message = "a shared KEK is not supported",
								.detail = "The registry never calls a KMS or sees a clear key.",
								.hint = "Set \"shared\" to false, and let clients reach the KMS."});
}

Kek *
kek_find(const char *name, bool deleted_too)
{
	check_name(name);

	Rows rows = QUERY("SELECT kms_type, kms_key_id, kms_props, doc, deleted, changed_at "
					  "FROM schemareg.keks WHERE name = $1 AND (NOT deleted OR $2)",
					  arg_text(name), arg_bool(deleted_too));

	if (rows.count == 0)
		return NULL;

	Row row = rows.items[0];
	Kek *kek = palloc(sizeof(Kek));

	*kek = (Kek){name,
				 row_text(row, 0),
				 row_text(row, 1),
				 row_json(row, 2),
				 row_text(row, 3),
				 row_bool(row, 4),
				 row_bigint(row, 5)};
	return kek;
}

Kek *
kek_require(const char *name, bool deleted_too)
{
	Kek *kek = kek_find(name, deleted_too);

	if (kek == NULL)
		refuse(REFUSE_KEY_NOT_FOUND, name, psprintf("KEK \"%s\"", name));
	return kek;
}

void
kek_list(const Jv *prefixes, bool deleted_too, Paging page, NameVisitor visit, void *state)
{
	Rows rows = QUERY(
		"SELECT name FROM schemareg.keks WHERE (NOT deleted OR $2) AND (cardinality($1) = 0 OR "
		"EXISTS (SELECT FROM schemareg.deks d WHERE kek_name = name AND (NOT d.deleted OR $2) "
		"AND subject ^@ ANY ($1))) ORDER BY name OFFSET $3 LIMIT $4",
		arg_texts(prefixes), arg_bool(deleted_too), arg_int(page.offset),
		arg_nonzero(Max(page.limit, 0)));

	for (int i = 0; i < rows.count; i++)
		visit(row_text(rows.items[i], 0), state);
}

static bool
names_same_key(const Kek *a, const Kek *b)
{
	return strcmp(a->kms_type, b->kms_type) == 0 && strcmp(a->kms_key_id, b->kms_key_id) == 0;
}

static bool
has_same_details(const Kek *a, const Kek *b)
{
	return jv_equal(a->kms_props, b->kms_props) &&
		   strcmp(a->doc != NULL ? a->doc : "", b->doc != NULL ? b->doc : "") == 0;
}

/* "old" is NULL for a new one.  False if there was nothing to change. */
static bool
store(const Kek *old, const Kek *kek)
{
	Assert(old == NULL || names_same_key(old, kek));

	if (old != NULL && has_same_details(old, kek) && old->deleted == kek->deleted)
		return false;
	QUERY(old == NULL ? "INSERT INTO schemareg.keks (name, kms_props, doc, deleted, changed_at, "
						"kms_type, kms_key_id) VALUES ($1, $2, $3, $4, $5, $6, $7)"
					  : "UPDATE schemareg.keks SET kms_props = $2, doc = $3, deleted = $4, "
						"changed_at = $5 WHERE name = $1",
		  arg_text(kek->name), arg_json(kek->kms_props), arg_text(kek->doc), arg_bool(kek->deleted),
		  arg_time(GetCurrentTimestamp()), arg_text(kek->kms_type), arg_text(kek->kms_key_id));
	return true;
}

static void
set_deleted(const Kek *old, bool deleted)
{
	Kek kek = *old;

	kek.deleted = deleted;
	store(old, &kek);
}

static Kek *
begin_change(const char *name, const char *verb, bool deleted_too)
{
	require_right(RIGHT_ADMIN, psprintf("%s KEK \"%s\"", verb, name));
	operation_lock();
	return kek_require(name, deleted_too);
}

Kek *
kek_create(Kek kek)
{
	require_some_writer(psprintf("create KEK \"%s\"", kek.name));
	operation_lock();

	const Kek *old = kek_find(kek.name, true);

	if (old == NULL)
		store(NULL, &kek);
	else if (!names_same_key(old, &kek) || !has_same_details(old, &kek) ||
			 old->deleted == kek.deleted)
		refuse(REFUSE_KEY_EXISTS, kek.name, psprintf("KEK \"%s\"", kek.name));
	else if (kek.deleted)
		kek_delete(kek.name, false);
	else
		kek_undelete(kek.name);
	return kek_require(kek.name, true);
}

Kek *
kek_update(const char *name, const Jv *changes)
{
	const Kek *old = begin_change(name, "change", false);
	Kek kek = *old;

	kek_require_unshared(changes);
	read_details(&kek, changes);
	store(old, &kek);
	return kek_require(name, false);
}

void
kek_delete(const char *name, bool permanent)
{
	const Kek *kek = begin_change(name, "delete", true);
	Rows deks = QUERY("SELECT subject FROM schemareg.deks WHERE kek_name = $1 "
					  "AND (NOT deleted OR $2) ORDER BY subject LIMIT 1",
					  arg_text(name), arg_bool(permanent));

	if (deks.count > 0)
		refuse(REFUSE_KEK_HAS_DEKS, name, row_text(deks.items[0], 0));
	if (!permanent)
		set_deleted(kek, true);
	else if (!kek->deleted)
		refuse(REFUSE_KEY_IS_LIVE, name, psprintf("KEK \"%s\"", name));
	else
		QUERY("DELETE FROM schemareg.keks WHERE name = $1", arg_text(name));
}

void
kek_undelete(const char *name)
{
	set_deleted(begin_change(name, "undelete", true), false);
}

bool
kek_import(Kek kek)
{
	const Kek *old = kek_find(kek.name, true);

	if (old != NULL && !names_same_key(old, &kek))
		refuse(REFUSE_IMPORT_CLASH,
			   psprintf("KEK \"%s\" is the %s key \"%s\" here, and the %s key \"%s\" in the source",
						kek.name, old->kms_type, old->kms_key_id, kek.kms_type, kek.kms_key_id));
	return store(old, &kek);
}
