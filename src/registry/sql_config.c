/*
 * sql_config.c
 *	  The SQL functions for levels, config and modes.
 *
 * The forms for the default scope are SQL wrappers that pass ":.:".
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "backend/call.h"
#include "backend/jsonb.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "catalog/content.h"
#include "catalog/mode.h"
#include "registry/scopes.h"

/* Opens the operation.  "reason" is that argument's position, or 0 for a read. */
static Subject
begin_on_scope(FunctionCallInfo fcinfo, int reason)
{
	const char *text = required_text(fcinfo, 0, "subject");

	if (text[0] == '\0')
		refuse(REFUSE_INVALID_SUBJECT, text, "the name is empty");
	operation_begin();
	if (reason != 0)
		operation_set_reason(optional_text(fcinfo, reason));
	return subject_parse(text);
}

static Datum
end_with_text(const char *text)
{
	operation_end();
	PG_RETURN_TEXT_P(cstring_to_text(text));
}

static Datum
end_with_config(Subject scope)
{
	const Config *config = config_in_effect(scope);

	operation_end();
	return jv_to_jsonb(config_json(config, "compatibility"));
}

PG_FUNCTION_INFO_V1(schemareg_get_compatibility);
Datum
schemareg_get_compatibility(PG_FUNCTION_ARGS)
{
	return end_with_text(config_in_effect(begin_on_scope(fcinfo, 0))->level->name);
}

PG_FUNCTION_INFO_V1(schemareg_set_compatibility);
Datum
schemareg_set_compatibility(PG_FUNCTION_ARGS)
{
	Subject scope = begin_on_scope(fcinfo, 2);
	Jv *patch = jv_object();

	/* The time that stands for "no expiry" is the first instant of 2000, which is past too. */
	TimestampTz expires_at = PG_ARGISNULL(3) ? 0 : PG_GETARG_TIMESTAMPTZ(3);

	if (!PG_ARGISNULL(3) && expires_at == 0)
		expires_at = 1;
	jv_set(patch, "compatibility", jv_string(required_text(fcinfo, 1, "level")));
	return end_with_text(config_update(scope, patch, expires_at)->level->name);
}

/* A record that holds only a level goes, so that the broader scope applies again. */
PG_FUNCTION_INFO_V1(schemareg_reset_compatibility);
Datum
schemareg_reset_compatibility(PG_FUNCTION_ARGS)
{
	Subject scope = begin_on_scope(fcinfo, 1);

	require_right(RIGHT_ADMIN, "change a compatibility level or config");
	operation_lock();

	const Config *record = config_record(scope);

	if (record == NULL || record->settings->count == 0)
		config_delete(scope);
	else
	{
		Jv *patch = jv_object();

		jv_set(patch, "compatibility", jv_null());
		config_update(scope, patch, 0);
	}
	return end_with_text(config_in_effect(scope)->level->name);
}

PG_FUNCTION_INFO_V1(schemareg_get_subject_config);
Datum
schemareg_get_subject_config(PG_FUNCTION_ARGS)
{
	return end_with_config(begin_on_scope(fcinfo, 0));
}

PG_FUNCTION_INFO_V1(schemareg_set_subject_config);
Datum
schemareg_set_subject_config(PG_FUNCTION_ARGS)
{
	Subject scope = begin_on_scope(fcinfo, 2);
	const Jv *patch = value_of_kind(optional_json(fcinfo, 1), "config", JV_OBJECT);

	if (patch == NULL)
		refuse(REFUSE_NULL_ARGUMENT, "config");
	config_check_names(patch);
	config_update(scope, patch, 0);
	return end_with_config(scope);
}

PG_FUNCTION_INFO_V1(schemareg_reset_subject_config);
Datum
schemareg_reset_subject_config(PG_FUNCTION_ARGS)
{
	Subject scope = begin_on_scope(fcinfo, 1);

	config_delete(scope);
	return end_with_config(scope);
}

PG_FUNCTION_INFO_V1(schemareg_get_mode);
Datum
schemareg_get_mode(PG_FUNCTION_ARGS)
{
	return end_with_text(mode_in_effect(begin_on_scope(fcinfo, 0))->name);
}

PG_FUNCTION_INFO_V1(schemareg_set_mode);
Datum
schemareg_set_mode(PG_FUNCTION_ARGS)
{
	Subject scope = begin_on_scope(fcinfo, 3);
	const Mode *mode = mode_named(required_text(fcinfo, 1, "mode"));

	mode_set(scope, mode, optional_bool(fcinfo, 2));
	return end_with_text(mode->name);
}

PG_FUNCTION_INFO_V1(schemareg_reset_mode);
Datum
schemareg_reset_mode(PG_FUNCTION_ARGS)
{
	Subject scope = begin_on_scope(fcinfo, 1);

	mode_delete(scope, optional_bool(fcinfo, 2));
	return end_with_text(mode_in_effect(scope)->name);
}
