/*
 * mode.c
 *	  Whether a subject or context takes new schemas, imports, or neither.
 */
#include "postgres.h"

#include "backend/direct.h"
#include "backend/query.h"
#include "backend/refusal.h"
#include "catalog/mode.h"

static const Mode modes[] = {
	{"READWRITE", true, false},
	{"IMPORT", false, true},
	{"FORWARD", false, true},
	{"READONLY", false, false},
	{"READONLY_OVERRIDE", false, false},
};

#define READWRITE_MODE (&modes[0])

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

	for (size_t i = 0; i < lengthof(scopes); i++)
	{
		Rows rows = DIRECT_READ((Probe){"modes_pkey"}, arg_text(scopes[i]));

		if (rows.count > 0)
			return mode_named(row_text(rows.items[0], 1));
	}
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
