/*
 * occupancy.c
 *	  Which of governance's tables are empty, so that a feature not in use costs no query.
 *
 * The answer is kept until the signal for ids comes, which a plain registration
 * does not send.  A delete need not send it, since that only leaves a query to run.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/inval.h"

#include "backend/changes.h"
#include "backend/occupancy.h"
#include "backend/query.h"
#include "backend/release.h"

static bool occupied[FEATURE_DEPRECATIONS + 1];
static uint64 filled_at = PG_UINT64_MAX;

bool
feature_is_unused(Feature feature)
{
	/* Such a snapshot may be older than the signals that have been taken in. */
	if (IsolationUsesXactSnapshot() || IsInParallelMode())
		return false;

	AcceptInvalidationMessages();

	uint64 seen = changes_seen().ids;

	if (filled_at != seen)
	{
		Row row = QUERY("SELECT EXISTS (SELECT FROM schemareg.policy_rules), "
						"EXISTS (SELECT FROM schemareg.subject_owners), "
						"EXISTS (SELECT FROM schemareg.subject_consumers), "
						"EXISTS (SELECT FROM schemareg.audit_hooks)")
					  .items[0];

		for (int i = 0; i <= FEATURE_HOOKS; i++)
			occupied[i] = row_bool(row, i);
		occupied[FEATURE_DEPRECATIONS] =
			!sql_is_current() ||
			QUERY("SELECT FROM schemareg.subject_deprecations LIMIT 1").count > 0;
		filled_at = seen;
	}
	return !occupied[feature];
}

/* The audit trigger's own signal comes too early: it runs before the row is stored. */
void
feature_note_use(void)
{
	changes_announce(true);
}
