/*
 * grants.c
 *	  Giving subjects to owners, and taking them back.
 */
#include "postgres.h"

#include "utils/acl.h"

#include "backend/call.h"
#include "backend/occupancy.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "governance/policy.h"

PG_FUNCTION_INFO_V1(schemareg_grant_subjects);
PG_FUNCTION_INFO_V1(schemareg_revoke_subjects);

static void
check_grantee(const char *name)
{
	Oid role = get_role_oid(name, true);

	if (!OidIsValid(role))
		refuse(REFUSE_INVALID_ARGUMENT, psprintf("role \"%s\" does not exist", name));
	if (!has_privs_of_role(role, get_role_oid("schemareg_reader", true)))
		tell_client(
			NOTICE,
			(Wording){.message = psprintf("role \"%s\" cannot read the registry yet", name),
					  .hint = "Grant schemareg_reader to it, or to the roles that belong to it."});
}

Datum
schemareg_grant_subjects(PG_FUNCTION_ARGS)
{
	const char *pattern = required_text(fcinfo, 0, "pattern");
	const char *role = required_text(fcinfo, 1, "role");
	const Arg columns[] = {
		arg_text(pattern), arg_text(role), arg_text(optional_text(fcinfo, 2)), {0}};

	operation_begin();
	require_right(RIGHT_ADMIN, "grant subjects");
	operation_set_reason(optional_text(fcinfo, 3));
	pattern_check(pattern);
	check_grantee(role);

	operation_lock();
	query_run("UPDATE schemareg.subject_owners SET contact = $3 "
			  "WHERE pattern = $1 AND role = $2 AND contact IS DISTINCT FROM $3",
			  columns);
	query_run("INSERT INTO schemareg.subject_owners (pattern, role, contact) SELECT $1, $2, $3 "
			  "WHERE NOT EXISTS "
			  "(SELECT FROM schemareg.subject_owners WHERE pattern = $1 AND role = $2)",
			  columns);
	feature_note_use();
	operation_end();
	PG_RETURN_VOID();
}

Datum
schemareg_revoke_subjects(PG_FUNCTION_ARGS)
{
	const char *pattern = required_text(fcinfo, 0, "pattern");
	const char *role = required_text(fcinfo, 1, "role");

	operation_begin();
	require_right(RIGHT_ADMIN, "revoke subjects");
	operation_set_reason(optional_text(fcinfo, 2));

	operation_lock();
	if (QUERY("DELETE FROM schemareg.subject_owners WHERE pattern = $1 AND role = $2",
			  arg_text(pattern), arg_text(role))
			.count == 0)
		refuse(REFUSE_NOT_FOUND, psprintf("role \"%s\" does not own \"%s\"", role, pattern));
	operation_end();
	PG_RETURN_VOID();
}
