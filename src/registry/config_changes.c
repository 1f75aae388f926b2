/*
 * config_changes.c
 *	  Changing the config of a subject or context, by a function or by plain SQL.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "backend/operation.h"
#include "backend/refusal.h"
#include "catalog/content.h"
#include "catalog/owners.h"
#include "governance/governance.h"
#include "registry/scopes.h"

static Arg
arg_level(const Level *level)
{
	return arg_text(level == NULL ? NULL : level->name);
}

static Config *
apply_patch(Subject scope, const Config *record, const Jv *patch, TimestampTz expires_at)
{
	Config next = record != NULL ? *record : (Config){.scope = scope.qualified};
	const Level *level = optional_level(member_text(patch, "compatibility"));

	if (expires_at != 0 && level == NULL)
		refuse(REFUSE_INVALID_ARGUMENT, "an expiry needs a compatibility level");
	if (expires_at != 0)
	{
		next.temporary = level;
		next.expires_at = expires_at;
	}
	else if (jv_get(patch, "compatibility") != NULL)
	{
		next.permanent = level;
		next.temporary = NULL;
		next.expires_at = 0;
	}
	next.settings = settings_clean(object_merge(next.settings, patch));
	return config_make(next);
}

/* KafkaJS puts the level that is already in effect after every first registration. */
static bool
restates_level(Subject scope, const Jv *patch, TimestampTz expires_at)
{
	const char *name = member_text(patch, "compatibility");

	return name != NULL && patch->count == 1 && expires_at == 0 &&
		   level_named(name) == config_in_effect(scope)->level;
}

Config *
config_update(Subject scope, const Jv *patch, TimestampTz expires_at)
{
	scope_check(scope);
	if (!caller_has_right(RIGHT_ADMIN) && caller_may_write(scope) &&
		restates_level(scope, patch, expires_at))
		return apply_patch(scope, config_record(scope), patch, 0);

	require_right(RIGHT_ADMIN, "change a compatibility level or config");
	operation_lock();

	const Config *next = apply_patch(scope, config_record(scope), patch, expires_at);
	const Arg columns[] = {
		arg_text(scope.qualified),	arg_level(next->permanent), arg_level(next->temporary),
		arg_time(next->expires_at), arg_json(next->settings),	{0},
	};

	if (query_run("UPDATE schemareg.config SET compatibility = $2, temporary_level = $3, "
				  "expires_at = $4, settings = $5 WHERE scope = $1",
				  columns)
			.count == 0)
		query_run("INSERT INTO schemareg.config (scope, compatibility, temporary_level, "
				  "expires_at, settings) SELECT $1, $2, $3, $4, $5 "
				  "WHERE NOT EXISTS (SELECT FROM schemareg.config WHERE scope = $1)",
				  columns);

	/* A policy may have given the level a deadline. */
	Config *stored = config_record(scope);

	return stored != NULL ? stored : config_in_effect(scope);
}

Config *
config_delete(Subject scope)
{
	require_right(RIGHT_ADMIN, "change a compatibility level or config");
	operation_lock();
	mode_require_writable(scope);

	Config *previous = config_record(scope);

	QUERY("DELETE FROM schemareg.config WHERE scope = $1", arg_text(scope.qualified));
	return previous;
}

static void
tidy_level(Jv *image, const char *column)
{
	const char *name = jv_get_text(image, column);

	if (name != NULL)
		jv_set(image, column, jv_string(level_named(name)->name));
}

static void
check_expiry(const Change *change)
{
	const Jv *given = jv_get(change->after, "expires_at");

	if ((given == NULL) != (jv_get(change->after, "temporary_level") == NULL))
		refuse(REFUSE_INVALID_ARGUMENT, "temporary_level and expires_at must be set together");
	if (given == NULL || jv_equal(given, jv_get(change->before, "expires_at")))
		return;

	TimestampTz expires_at = time_from_text(given->text);

	if (TIMESTAMP_NOT_FINITE(expires_at) || expires_at <= GetCurrentTimestamp())
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("expires_at must be a time in the future, not %s", given->text));
}

static void
tidy_record(const Change *change)
{
	const Jv *settings = member_of_kind(change->after, "settings", JV_OBJECT);

	tidy_level(change->after, "compatibility");
	tidy_level(change->after, "temporary_level");
	check_expiry(change);
	if (settings != NULL)
		config_check_names(settings);
	set_unless_empty(change->after, "settings", settings_clean(settings));
}

void
config_check_change(Change *change)
{
	Subject scope = scope_as_stored(change->subject);

	mode_require_writable(scope);
	if (change->after != NULL)
		tidy_record(change);
	governance_check_config(change);

	const Config *own = config_from_image(change->after);

	change->old_level = config_in_effect(scope)->level->name;
	change->new_level = (own != NULL ? own : config_inherited(scope))->level->name;
	change->touches_ids = true;
}
