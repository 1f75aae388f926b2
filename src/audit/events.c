/*
 * events.c
 *	  Passing each audit row on: to hooks, to listeners, and to the server log.
 */
#include "postgres.h"

#include "access/xact.h"
#include "commands/async.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/memutils.h"

#include "audit/events.h"
#include "backend/call.h"
#include "backend/member.h"
#include "backend/occupancy.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "backend/user_function.h"

PG_FUNCTION_INFO_V1(schemareg_add_audit_hook);
PG_FUNCTION_INFO_V1(schemareg_drop_audit_hook);

#define CHANNEL "schemareg"

/* A payload has under 8,000 bytes.  Escapes can make this six times as long. */
#define MAX_NOTIFIED_REASON_BYTES 600

typedef struct LogLine
{
	SubTransactionId subtransaction;
	char text[FLEXIBLE_ARRAY_MEMBER];
} LogLine;

static bool notify_setting = true;
static bool log_setting = false;

/* Of LogLine, in the transaction's memory until it commits. */
static List *pending_lines;

void
events_define_settings(void)
{
	DefineCustomBoolVariable("schemareg.notify", "Sends each audit event to NOTIFY schemareg.",
							 NULL, &notify_setting, true, PGC_SUSET, 0, NULL, NULL, NULL);
	DefineCustomBoolVariable("schemareg.log_audit",
							 "Writes each committed audit event to the server log as JSON.", NULL,
							 &log_setting, false, PGC_SUSET, 0, NULL, NULL, NULL);
}

static void
on_transaction(XactEvent event, void *arg)
{
	List *lines = pending_lines;
	ListCell *cell;

	/* The process that commits it would not have the lines. */
	if (event == XACT_EVENT_PRE_PREPARE && lines != NIL)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot PREPARE a change to the registry while schemareg.log_audit is on"));
	if (event != XACT_EVENT_COMMIT && event != XACT_EVENT_ABORT)
		return;

	pending_lines = NIL;
	if (event == XACT_EVENT_COMMIT)
		foreach (cell, lines)
			ereport(LOG_SERVER_ONLY,
					errmsg_internal("schemareg audit: %s", ((LogLine *) lfirst(cell))->text),
					errhidestmt(true), errhidecontext(true));
}

static void
on_subtransaction(SubXactEvent event, SubTransactionId subtransaction, SubTransactionId parent,
				  void *arg)
{
	while (event == SUBXACT_EVENT_ABORT_SUB && pending_lines != NIL &&
		   ((LogLine *) llast(pending_lines))->subtransaction >= subtransaction)
		pending_lines = list_delete_last(pending_lines);
}

static void
log_at_commit(const char *text)
{
	static bool watching;

	if (!watching)
	{
		RegisterXactCallback(on_transaction, NULL);
		RegisterSubXactCallback(on_subtransaction, NULL);
		watching = true;
	}

	MemoryContext outer = MemoryContextSwitchTo(TopTransactionContext);
	size_t size = strlen(text) + 1;
	LogLine *line = palloc(offsetof(LogLine, text) + size);

	line->subtransaction = GetCurrentSubTransactionId();
	strlcpy(line->text, text, size);
	pending_lines = lappend(pending_lines, line);
	MemoryContextSwitchTo(outer);
}

/* Any role that can connect may LISTEN, so this much holds no address and no row. */
static Jv *
event_summary(const AuditEntry *entry)
{
	const Change *change = &entry->change;
	const Jv *version = jv_get(change->after != NULL ? change->after : change->before, "version");
	Jv *event = jv_object();

	jv_set(event, "seq", jv_integer(change->seq));
	set_text_or_null(event, "at", time_text(entry->at));
	set_text_or_null(event, "actor", entry->actor);
	set_text_or_null(event, "action", change->action);
	set_text_or_null(event, "subject", change->subject);
	jv_set(event, "version", version != NULL ? version : jv_null());
	jv_set(event, "alert", jv_boolean(change->alert));
	return event;
}

static void
notify(const AuditEntry *entry)
{
	const char *reason = entry->reason;
	Jv *event = event_summary(entry);

	if (reason != NULL)
		reason =
			pnstrdup(reason, pg_mbcliplen(reason, (int) strlen(reason), MAX_NOTIFIED_REASON_BYTES));
	set_text_or_null(event, "reason", reason);
	Async_Notify(CHANNEL, jv_text(event));
}

static void
log_event(const AuditEntry *entry, const AuditHead *head)
{
	const Change *change = &entry->change;
	char hash[2 * AUDIT_HASH_BYTES + 1] = "";
	Jv *event = event_summary(entry);

	hex_encode((const char *) head->hash, AUDIT_HASH_BYTES, hash);
	set_text_or_null(event, "reason", entry->reason);
	set_text_or_null(event, "login", entry->login);
	set_text_or_null(event, "client_addr", entry->client_addr);
	set_text_or_null(event, "front", entry->front);
	set_text_or_null(event, "relation", change->relation);
	jv_set(event, "before", change->before != NULL ? change->before : jv_null());
	jv_set(event, "after", change->after != NULL ? change->after : jv_null());
	set_text_or_null(event, "old_level", change->old_level);
	set_text_or_null(event, "new_level", change->new_level);
	set_text_or_null(event, "hash", hash);
	log_at_commit(jv_text(event));
}

/*
 * A hook's error undoes the change, as a trigger's would.  So a hook is not
 * called for its own removal, and one that is gone is only warned of.
 */
static void
run_hooks(const Change *change)
{
	Rows hooks = QUERY("SELECT function, author FROM schemareg.audit_hooks ORDER BY function");
	const char *leaving = strcmp(change->relation, "audit_hooks") == 0
							  ? jv_get_text(change->before, "function")
							  : NULL;

	for (int i = 0; i < hooks.count; i++)
	{
		UserFunction hook = {FUNCTION_HOOK, row_text(hooks.items[i], 0),
							 row_text(hooks.items[i], 1)};

		if (leaving != NULL && strcmp(leaving, hook.name) == 0)
			continue;

		const char *problem = user_function_problem(hook);

		if (problem != NULL)
		{
			tell_client(WARNING,
						(Wording){.message = psprintf("audit hook %s was not called", hook.name),
								  .detail = problem,
								  .hint = "An admin can add it again, or drop it."});
			continue;
		}

		Rows entry =
			QUERY("SELECT a, pg_typeof(a)::bigint FROM schemareg.audit_log a WHERE seq = $1",
				  arg_bigint(change->seq));

		user_function_run(hook, (const Arg[]){arg_selected(entry), {0}});
	}
}

void
events_announce(const AuditEntry *entry, const AuditHead *head)
{
	if (!feature_is_unused(FEATURE_HOOKS))
		run_hooks(&entry->change);
	if (notify_setting)
		notify(entry);
	if (log_setting)
		log_event(entry, head);
}

Datum
schemareg_add_audit_hook(PG_FUNCTION_ARGS)
{
	const char *name = user_function_qualify(required_text(fcinfo, 0, "function"), FUNCTION_HOOK);

	operation_begin();
	require_right(RIGHT_ADMIN, "add an audit hook");
	operation_set_reason(optional_text(fcinfo, 1));

	UserFunction hook = user_function_adopt(name, FUNCTION_HOOK);

	operation_lock();
	QUERY("UPDATE schemareg.audit_hooks SET author = $2 WHERE function = $1 AND author <> $2",
		  arg_text(hook.name), arg_text(hook.author));
	QUERY("INSERT INTO schemareg.audit_hooks (function, author) SELECT $1, $2 "
		  "WHERE NOT EXISTS (SELECT FROM schemareg.audit_hooks WHERE function = $1)",
		  arg_text(hook.name), arg_text(hook.author));
	feature_note_use();
	operation_end();
	PG_RETURN_VOID();
}

Datum
schemareg_drop_audit_hook(PG_FUNCTION_ARGS)
{
	const char *name = user_function_qualify(required_text(fcinfo, 0, "function"), FUNCTION_HOOK);

	operation_begin();
	require_right(RIGHT_ADMIN, "drop an audit hook");
	operation_set_reason(optional_text(fcinfo, 1));

	operation_lock();
	if (QUERY("DELETE FROM schemareg.audit_hooks WHERE function = $1", arg_text(name)).count == 0)
		refuse(REFUSE_NOT_FOUND, psprintf("there is no audit hook %s", name));
	operation_end();
	PG_RETURN_VOID();
}
