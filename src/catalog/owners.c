/*
 * owners.c
 *	  Which roles may write to which subjects.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/acl.h"

#include "backend/occupancy.h"
#include "backend/operation.h"
#include "backend/query.h"
#include "backend/refusal.h"
#include "backend/write_lock.h"
#include "catalog/owners.h"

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

		if (OidIsValid(role) && has_privs_of_role(operation_voucher(), role))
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

static void
require_named_subject_writer(const char *subject, const char *action)
{
	require_subject_writer(subject_parse(subject), action);
}

void
require_subject_writer(Subject subject, const char *action)
{
	if (caller_may_write(subject))
	{
		write_lock_recheck(require_named_subject_writer, subject.qualified, action);
		return;
	}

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
recheck_some_writer(const char *unused, const char *action)
{
	require_some_writer(action);
}

void
require_some_writer(const char *action)
{
	if (caller_has_right(RIGHT_WRITE) ||
		caller_is_among(QUERY("SELECT DISTINCT role FROM schemareg.subject_owners")))
		write_lock_recheck(recheck_some_writer, "", action);
	else
		require_right(RIGHT_WRITE, action);
}
