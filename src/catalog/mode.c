/*
 * mode.c
 *	  Whether a subject or context takes new schemas, imports, or neither.
 */
#include "postgres.h"

#include "audit/audit.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "catalog/mode.h"
#include "registry/registry.h"

static const Mode modes[] = {
	{"READWRITE", true, false},
	{"IMPORT", false, true},
	{"FORWARD", false, true},
	{"READONLY", false, false},
	{"READONLY_OVERRIDE", false, false},
};

#define READWRITE_MODE (&modes[0])
#define IMPORT_MODE (&modes[1])
#define FORWARD_MODE (&modes[2])

const Mode *
mode_named(const char *name)
{
	for (size_t i = 0; i < lengthof(modes); i++)
		if (pg_strcasecmp(name, modes[i].name) == 0)
			return &modes[i];
	refuse(REFUSE_INVALID_MODE,
		   psprintf("\"%s\" is none of READWRITE, READONLY, READONLY_OVERRIDE and IMPORT", name));
}

const Mode *
mode_record(Subject scope)
{
	Rows rows =
		QUERY("SELECT mode FROM schemareg.modes WHERE scope = $1", arg_text(scope.qualified));

	return rows.count == 0 ? NULL : mode_named(row_text(rows.items[0], 0));
}

const Mode *
mode_in_effect(Subject scope)
{
	const char *const scopes[] = {scope.qualified, subject_of(scope.context, "").qualified,
								  GLOBAL_SCOPE};
	Rows rows = QUERY("SELECT scope, mode FROM schemareg.modes WHERE scope IN ($1, $2, $3)",
					  arg_text(scopes[0]), arg_text(scopes[1]), arg_text(scopes[2]));

	for (size_t i = 0; i < lengthof(scopes); i++)
		for (int j = 0; j < rows.count; j++)
			if (strcmp(row_text(rows.items[j], 0), scopes[i]) == 0)
				return mode_named(row_text(rows.items[j], 1));
	return READWRITE_MODE;
}

static void
refuse_by_mode(Subject scope, const char *condition)
{
	refuse(REFUSE_BY_MODE, scope.qualified,
		   strcmp(scope.context, DEFAULT_CONTEXT) == 0 ? "" : scope.context, condition);
}

static const Mode *
writable_mode(Subject scope)
{
	const Mode *mode = mode_in_effect(scope);

	if (!mode->registers && !mode->imports)
		refuse_by_mode(scope, "in read-only mode");
	return mode;
}

void
mode_require_writable(Subject scope)
{
	writable_mode(scope);
}

void
mode_require_registration(Subject subject, bool has_id)
{
	if (writable_mode(subject)->imports != has_id)
		refuse_by_mode(subject, has_id ? "not in import mode" : "not in read-write mode");
}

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

	bool enters_import = mode == IMPORT_MODE && mode_in_effect(scope) != IMPORT_MODE;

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
	Subject scope = scope_of_change(change);

	if (change->after == NULL)
		return;

	const char *name = jv_get_text(change->after, "mode");

	if (name == NULL)
		refuse(REFUSE_NULL_ARGUMENT, "mode");

	const Mode *mode = mode_named(name);

	if (mode == FORWARD_MODE && strcmp(scope.qualified, GLOBAL_SCOPE) != 0)
		refuse_worded(REFUSE_INVALID_MODE,
					  (Wording){.message = "mode FORWARD can only be set on " GLOBAL_SCOPE,
								.rest = "Forward mode only supported on global level"});
	jv_set(change->after, "mode", jv_string(mode->name));
}
