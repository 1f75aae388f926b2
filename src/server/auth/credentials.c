/*
 * credentials.c
 *	  Checks a login against pg_authid.  Executors do this, since it is slow.
 */
#include "postgres.h"

#include <gnutls/crypto.h>

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_authid.h"
#include "libpq/crypt.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/syscache.h"
#include "utils/timestamp.h"

#include "server/auth/credentials.h"

Digest
digest_of(const char *text)
{
	Digest digest;

	if (gnutls_hash_fast(GNUTLS_DIG_SHA256, text, strlen(text), digest.bytes) < 0)
		elog(ERROR, "could not compute SHA-256");
	return digest;
}

bool
role_has_rights_of(Oid role, const char *group)
{
	Oid group_oid = get_role_oid(group, true);

	return OidIsValid(role) && OidIsValid(group_oid) && has_privs_of_role(role, group_oid);
}

static bool
may_connect(Oid role)
{
	return DatumGetBool(DirectFunctionCall3(has_database_privilege_id_id, ObjectIdGetDatum(role),
											ObjectIdGetDatum(MyDatabaseId),
											CStringGetTextDatum("CONNECT")));
}

/*
 * This and the next give the reason for a refusal, or NULL.
 */
static const char *
check_password(const Credentials *credentials, HeapTuple role, LoginVerdict *verdict)
{
	bool is_null;
	Datum stored = SysCacheGetAttr(AUTHNAME, role, Anum_pg_authid_rolpassword, &is_null);

	if (is_null)
		return "The role has no password.";

	const char *verifier = TextDatumGetCString(stored);
	const char *detail;

	if (get_password_type(verifier) != PASSWORD_TYPE_SCRAM_SHA_256)
		return "The role's password is not stored as SCRAM-SHA-256.";

	/* A change to any role has every login checked again, so skip the slow part if we can. */
	verdict->verifier = digest_of(verifier);
	if (memcmp(&verdict->verifier, &credentials->matched, sizeof(Digest)) != 0 &&
		plain_crypt_verify(credentials->user, verifier, credentials->password, &detail) !=
			STATUS_OK)
		return "The password does not match.";
	return NULL;
}

static const char *
check_role(const Credentials *credentials, HeapTuple role, LoginVerdict *verdict)
{
	Form_pg_authid form = (Form_pg_authid) GETSTRUCT(role);

	if (form->rolsuper)
		return "The role is a superuser.";

	/* The registry itself refuses an anonymous role without rights. */
	if (credentials->method == LOGIN_ANONYMOUS)
		return NULL;

	if (!form->rolcanlogin && credentials->method != LOGIN_TOKEN)
		return "The role lacks LOGIN.";
	if (!role_has_rights_of(form->oid, "schemareg_reader"))
		return "The role does not belong to schemareg_reader.";
	if (!may_connect(form->oid))
		return "The role lacks CONNECT on the database.";

	bool is_null;
	Datum valid_until = SysCacheGetAttr(AUTHNAME, role, Anum_pg_authid_rolvaliduntil, &is_null);

	if (!is_null)
		verdict->valid_until = DatumGetTimestampTz(valid_until);
	if (verdict->valid_until <= GetCurrentTimestamp())
		return "The role's VALID UNTIL has passed.";

	return credentials->method == LOGIN_PASSWORD ? check_password(credentials, role, verdict)
												 : NULL;
}

/*
 * The syscache would remember for ever each wrong name that a stranger tries.
 */
static HeapTuple
find_role(const char *name)
{
	ScanKeyData key;

	ScanKeyInit(&key, Anum_pg_authid_rolname, BTEqualStrategyNumber, F_NAMEEQ,
				CStringGetDatum(name));

	Relation roles = table_open(AuthIdRelationId, AccessShareLock);
	SysScanDesc scan = systable_beginscan(roles, AuthIdRolnameIndexId, true, NULL, 1, &key);
	HeapTuple role = heap_copytuple(systable_getnext(scan));

	systable_endscan(scan);
	table_close(roles, AccessShareLock);
	return role;
}

LoginVerdict
credentials_check(const Credentials *credentials)
{
	LoginVerdict verdict = {.valid_until = DT_NOEND};
	HeapTuple role = find_role(credentials->user);

	if (role == NULL)
		return (LoginVerdict){.reason = "The role does not exist."};

	const char *reason = check_role(credentials, role, &verdict);

	if (reason == NULL)
		verdict.role = ((Form_pg_authid) GETSTRUCT(role))->oid;
	else
		strlcpy(verdict.reason, reason, sizeof(verdict.reason));
	return verdict;
}
