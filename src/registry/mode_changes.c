/*
 * mode_changes.c
 *	  Changing the mode of a subject or context, by a function or by plain SQL.
 */
#include "postgres.h"

#include "backend/operation.h"
#include "backend/refusal.h"
#include "registry/registry.h"
#include "registry/scopes.h"

/* An import starts from nothing, so that it cannot clash with what is there. */
static void
clear_for_import(Subject scope)
{
	Versions live = store_in_scope(scope, STATE_LIVE, 1);

	if (live.count > 0)
		refuse_worded(
			REFUSE_IMPORT_CLASH,
			(Wording){.message = psprintf("cannot enter IMPORT mode while \"%s\" has live versions",
										  live.items[0]->subject),
					  .hint = "Pass force => true to import beside them.",
					  .rest = "Cannot import since found existing subjects"});
	registry_purge_deleted(scope);
}

void
mode_set(Subject scope, const Mode *mode, bool force)
{
	scope_check(scope);
	require_right(RIGHT_ADMIN, "change a mode");
	operation_lock();

	bool enters_import =
		mode == mode_named("IMPORT") && mode_in_effect(scope) != mode_named("IMPORT");

	if (mode_record(scope) == NULL)
		QUERY("INSERT INTO schemareg.modes (scope, mode) VALUES ($1, $2)",
			  arg_text(scope.qualified), arg_text(mode->name));
	else
		QUERY("UPDATE schemareg.modes SET mode = $2 WHERE scope = $1", arg_text(scope.qualified),
			  arg_text(mode->name));
	if (enters_import && !force)
		clear_for_import(scope);
}

const Mode *
mode_delete(Subject scope, bool recursive)
{
	require_right(RIGHT_ADMIN, "change a mode");
	operation_lock();

	const Mode *previous = mode_record(scope);
	Rows scopes = QUERY("SELECT scope FROM schemareg.modes WHERE $1 ORDER BY scope",
						arg_bool(recursive && scope.name[0] == '\0'));

	QUERY("DELETE FROM schemareg.modes WHERE scope = $1", arg_text(scope.qualified));
	for (int i = 0; i < scopes.count; i++)
	{
		Subject other = subject_parse(row_text(scopes.items[i], 0));

		if (other.name[0] != '\0' && strcmp(other.context, scope.context) == 0)
			mode_delete(other, false);
	}
	return previous;
}

void
mode_check_change(Change *change)
{
	Subject scope = scope_as_stored(change->subject);

	if (change->after == NULL)
		return;

	const char *name = jv_get_text(change->after, "mode");

	if (name == NULL)
		refuse(REFUSE_NULL_ARGUMENT, "mode");

	const Mode *mode = mode_named(name);

	if (mode == mode_named("FORWARD") && strcmp(scope.qualified, GLOBAL_SCOPE) != 0)
		refuse_worded(REFUSE_INVALID_MODE,
					  (Wording){.message = "mode FORWARD can only be set on " GLOBAL_SCOPE,
								.rest = "Forward mode only supported on global level"});
	jv_set(change->after, "mode", jv_string(mode->name));
}
