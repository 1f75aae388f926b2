/*
 * restore.c
 *	  Bringing back what was soft-deleted.
 */
#include "postgres.h"

#include "audit/audit.h"
#include "backend/call.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "backend/result.h"
#include "catalog/arguments.h"
#include "catalog/mode.h"
#include "catalog/owners.h"
#include "review/proposal.h"

PG_FUNCTION_INFO_V1(schemareg_restore_version);
PG_FUNCTION_INFO_V1(schemareg_restore_subject);

typedef struct Restoration
{
	Subject subject;
	const Config *config;
	Versions versions;	/* in ascending order */
	int64 *deleted_seq; /* of each: the audit position of its delete */
} Restoration;

static void
begin_restore(Subject subject)
{
	require_subject_writer(subject, "restore in");
	operation_lock();
	if (!store_has_subject(subject.qualified, STATE_DELETED))
		refuse(REFUSE_SUBJECT_NOT_FOUND, subject.qualified);
	mode_require_writable(subject);
}

#define DELETED_VERSIONS SELECT_VERSIONS "WHERE v.subject = $1 AND v.state = 'deleted' "

/*
 * Where the rows do not say which delete took them, the log tells: a subject's delete
 * writes its rows one after another, upward, in one transaction and in no time.  An
 * import's deletes count as one.
 */
static Versions
last_unmarked_delete(const char *subject)
{
	Rows rows = QUERY(
		"SELECT d.*, lag(a.seq) OVER later = a.seq + 1 AND lag(v.version) OVER later > v.version "
		"AND lag(a.xmin::text) OVER later = a.xmin::text AND lag(a.at) OVER later - a.at < '1 s' "
		"AND lag(a.reason) OVER later IS NOT DISTINCT FROM a.reason AND v.deleted_with IS NULL "
		"AND lag(v.deleted_with) OVER later IS NULL OR v.imported AND v.deleted_with IS NULL "
		"AND lag(v.imported AND v.deleted_with IS NULL) OVER later "
		"FROM (" DELETED_VERSIONS ") d JOIN schemareg.versions v ON v.key = d.key "
		"JOIN schemareg.audit_log a ON a.seq = v.audit_seq "
		"WINDOW later AS (ORDER BY a.seq DESC) ORDER BY a.seq DESC",
		arg_text(subject));
	int count = Min(rows.count, 1);

	while (count < rows.count && row_bool(rows.items[count], VERSION_COLUMNS))
		count++;
	return versions_from_rows((Rows){rows.items, count});
}

static int
oldest_first(const void *a, const void *b)
{
	return (*(Version *const *) a)->version - (*(Version *const *) b)->version;
}

/* What the last delete of the subject took.  If it went a version at a time, the last of those. */
static Versions
taken_with_subject(const char *subject)
{
	Versions taken = versions_from_rows(
		QUERY(DELETED_VERSIONS "AND v.deleted_with = (SELECT max(deleted_with) "
							   "FROM schemareg.versions WHERE subject = $1 AND state = 'deleted' "
							   "AND deleted_with > 0)",
			  arg_text(subject)));

	if (taken.count == 0 && !store_has_subject(subject, STATE_LIVE))
		taken = last_unmarked_delete(subject);
	if (taken.count == 0)
		refuse_worded(
			REFUSE_NOT_FOUND,
			(Wording){.message = psprintf("subject \"%s\" has no delete to undo", subject),
					  .hint = "restore_version() brings back a version that was deleted "
							  "on its own."});
	qsort(taken.items, taken.count, sizeof(Version *), oldest_first);
	return taken;
}

static void
require_live_targets(const Version *version)
{
	Versions targets = store_targets(version);

	for (int i = 0; i < targets.count; i++)
		if (targets.items[i]->state != STATE_LIVE)
			refuse_worded(REFUSE_REFERENCED,
						  (Wording){.message = psprintf(
										"version %d of \"%s\" refers to version %d of \"%s\", "
										"which is deleted",
										version->version, version->subject,
										targets.items[i]->version, targets.items[i]->subject),
									.hint = "Restore that first."});
}

/* It gets back the time that it had, which is "ts" over REST.  Gives the position of its delete. */
static int64
make_live(const Version *version)
{
	Rows rows =
		QUERY("SELECT audit_seq FROM schemareg.versions WHERE key = $1", arg_bigint(version->key));

	QUERY("UPDATE schemareg.versions v SET state = 'live', deleted_with = NULL, changed_at = "
		  "coalesce((SELECT (before ->> 'changed_at')::timestamptz FROM schemareg.audit_log "
		  "WHERE seq = v.audit_seq), created_at) WHERE key = $1",
		  arg_bigint(version->key));
	return row_bigint(rows.items[0], 0);
}

/* Whether one of the two was deleted when the other was registered, so that the gate never saw
 * both. */
static bool
never_met(const Version *restored, int64 deleted_seq, int64 other_key, int64 other_seq)
{
	if (other_key > deleted_seq)
		return true;
	if (other_seq < deleted_seq)
		return false;

	Rows last = QUERY("SELECT after ->> 'state' <> 'live' FROM schemareg.audit_log "
					  "WHERE subject = $1 AND seq < $3 AND relation = 'versions' "
					  "AND (after -> 'key')::bigint = $2 ORDER BY seq DESC LIMIT 1",
					  arg_text(restored->subject), arg_bigint(Min(restored->key, other_key)),
					  arg_bigint(Max(restored->key, other_key)));

	return last.count > 0 && row_bool(last.items[0], 0);
}

static void
judge_pair(const Restoration *restoration, int restored, int other)
{
	const char *subject = restoration->subject.qualified;
	const Version *later = store_version(subject, Max(restored, other), STATE_LIVE);
	Proposal proposal =
		proposal_make(restoration->subject, restoration->config, later->content, false, false);

	proposal.against = Min(restored, other);

	Verdict verdict = proposal_judge(&proposal);
	Bytes detail = {0};

	if (verdict.broken == NULL)
		return;
	for (int i = 0; i < Min(verdict.findings.count, 10); i++)
		bytes_printf(&detail, "%s%s", i > 0 ? "\n" : "", verdict.findings.items[i].message);
	refuse_worded(
		REFUSE_INCOMPATIBLE,
		(Wording){.message = psprintf(
					  "version %d of \"%s\" cannot be restored: version %d is not %s "
					  "compatible with version %d",
					  restored, subject, later->version, verdict.broken->name, proposal.against),
				  .detail = detail.data,
				  .hint = psprintf("Version %d came while it was deleted. Delete that first, or "
								   "have an admin lower the level for a time.",
								   other)});
}

typedef struct Judging
{
	const Restoration *restoration;
	int position;
} Judging;

static bool
judge_against_row(Row row, void *state)
{
	const Judging *judging = state;
	const Version *restored = judging->restoration->versions.items[judging->position];

	if (never_met(restored, judging->restoration->deleted_seq[judging->position],
				  row_bigint(row, 1), row_bigint(row, 2)))
		judge_pair(judging->restoration, restored->version, row_int(row, 0));
	return true;
}

#define LIVE_OTHERS                                                                                \
	"SELECT version, key, audit_seq FROM schemareg.versions WHERE subject = $1 AND state = 'live' "

/* Against the versions that the level would have held it to, or held to it, and that were live
 * before. */
static void
judge_history(const Restoration *restoration, int64 head)
{
	for (int i = 0; i < restoration->versions.count; i++)
		QUERY_EACH(
			judge_against_row, (&(Judging){restoration, i}),
			restoration->config->level->transitive
				? LIVE_OTHERS "AND version <> $2 AND audit_seq <= $3"
				: "SELECT * FROM ((" LIVE_OTHERS "AND version < $2 ORDER BY version DESC LIMIT 1) "
				  "UNION ALL (" LIVE_OTHERS "AND version > $2 ORDER BY version LIMIT 1)) near "
				  "WHERE audit_seq <= $3",
			arg_text(restoration->subject.qualified),
			arg_int(restoration->versions.items[i]->version), arg_bigint(head));
}

/* A soft delete leaves the config alone, but someone may have changed it since. */
static const char *
fate_of_config(const Restoration *restoration)
{
	const char *subject = restoration->subject.qualified;
	const char *scope = restoration->config->scope;
	bool is_own = scope != NULL && strcmp(scope, subject) == 0;
	Rows changes = QUERY("SELECT actor FROM schemareg.audit_log WHERE subject = $1 AND seq > $2 "
						 "AND relation = 'config' ORDER BY seq DESC LIMIT 1",
						 arg_text(subject), arg_bigint(restoration->deleted_seq[0]));

	if (changes.count > 0)
		return psprintf("Its config was %s by \"%s\" after the delete, and stays so.",
						is_own ? "changed" : "removed", row_text(changes.items[0], 0));
	return is_own ? "It kept its own config."
				  : "It had no config of its own, and still inherits one.";
}

static void
restore(Subject subject, Versions versions, ResultSet *result)
{
	Restoration restoration = {subject, config_in_effect(subject), versions,
							   palloc(sizeof(int64) * versions.count)};
	int64 head = audit_head().seq;

	for (int i = 0; i < versions.count; i++)
	{
		require_live_targets(versions.items[i]);
		restoration.deleted_seq[i] = make_live(versions.items[i]);
	}
	judge_history(&restoration, head);

	const char *fate = fate_of_config(&restoration);

	for (int i = 0; i < versions.count; i++)
	{
		Rows row = QUERY("SELECT created_at FROM schemareg.versions WHERE key = $1",
						 arg_bigint(versions.items[i]->key));

		RESULT_ROW(result, arg_int(versions.items[i]->version), arg_int(versions.items[i]->id),
				   arg_time(row_bigint(row.items[0], 0)), arg_text(restoration.config->level->name),
				   arg_text(fate));
	}
}

Datum
schemareg_restore_version(PG_FUNCTION_ARGS)
{
	operation_begin();
	operation_set_reason(optional_text(fcinfo, 2));

	Subject subject = required_subject(fcinfo, 0);
	int number = required_version(fcinfo, 1, "version");

	begin_restore(subject);

	Version *version = number == LATEST_VERSION
						   ? store_version_before(subject.qualified, 0, STATE_DELETED)
						   : store_require_version(subject.qualified, number, STATE_DELETED);

	if (version->state == STATE_LIVE)
		refuse(REFUSE_NOT_FOUND, psprintf("version %d of \"%s\" is not deleted", version->version,
										  subject.qualified));
	restore(subject, (Versions){&version, 1}, result_of_call(fcinfo));
	operation_end();
	return (Datum) 0;
}

Datum
schemareg_restore_subject(PG_FUNCTION_ARGS)
{
	operation_begin();
	operation_set_reason(optional_text(fcinfo, 1));

	Subject subject = required_subject(fcinfo, 0);

	begin_restore(subject);
	restore(subject, taken_with_subject(subject.qualified), result_of_call(fcinfo));
	operation_end();
	return (Datum) 0;
}
