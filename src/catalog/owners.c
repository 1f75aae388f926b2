/*
 * owners.c
 *	  Which roles may write to which subjects.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/acl.h"

#include "backend/call.h"
#include "backend/occupancy.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "governance/governance.h"
#include "governance/policy.h"

PG_FUNCTION_INFO_V1(schemareg_grant_subjects);
PG_FUNCTION_INFO_V1(schemareg_revoke_subjects);

static Rows
owners_of(Subject subject)
{
	if (feature_is_unused(FEATURE_OWNERS))
		return (Rows){0};
	return QUERY("SELECT role, contact FROM schemareg.subject_owners WHERE $1 LIKE pattern "
				 "ORDER BY pattern, role",
				 arg_text(subject.qualified));
}

/* An owner that has been dropped or renamed lets nobody in. */
static bool
caller_is_among(Rows owners)
{
	for (int i = 0; i < owners.count; i++)
	{
		Oid role = get_role_oid(row_text(owners.items[i], 0), true);

		if (OidIsValid(role) && has_privs_of_role(operation_caller(), role))
			return true;
	}
	return false;
}

bool
caller_may_write(Subject subject)
{
	if (caller_has_right(RIGHT_ADMIN))
		return true;

	Rows owners = owners_of(subject);

	return owners.count > 0 ? caller_is_among(owners) : caller_has_right(RIGHT_WRITE);
}

void
require_subject_writer(Subject subject, const char *action)
{
	if (caller_may_write(subject))
		return;

	Rows owners = owners_of(subject);
	Bytes names = {0};

	action = psprintf("%s \"%s\"", action, subject.qualified);
	if (owners.count == 0)
		require_right(RIGHT_WRITE, action);

	for (int i = 0; i < owners.count; i++)
	{
		const char *contact = row_text(owners.items[i], 1);

		bytes_printf(&names, "%s\"%s\"", i > 0 ? " and " : "", row_text(owners.items[i], 0));
		if (contact != NULL)
			bytes_printf(&names, " (%s)", contact);
	}
	refuse_worded(REFUSE_NOT_ALLOWED,
				  (Wording){.message = psprintf("permission denied to %s", action),
							.detail = psprintf(
								"The subject belongs to %s, and the caller is \"%s\".",
								bytes_text(&names), GetUserNameFromId(operation_caller(), false))});
}

static void
check_grantee(const char *name)
{
	Oid role = get_role_oid(name, true);

	if (!OidIsValid(role))
		refuse(REFUSE_INVALID_ARGUMENT, psprintf("role \"%s\" does not exist", name));
	if (!has_privs_of_role(role, get_role_oid("schemareg_reader", true)))
		ereport(NOTICE, errmsg("role \"%s\" cannot read the registry yet", name),
				errhint("Grant schemareg_reader to it, or to the roles that belong to it."));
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
