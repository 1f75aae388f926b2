/*
 * config.c
 *	  Compatibility levels and the other settings of a subject or context.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "audit/audit.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "catalog/config.h"
#include "catalog/content.h"
#include "catalog/mode.h"
#include "governance/governance.h"

static const Level levels[] = {
	{"BACKWARD", true, false, false}, {"BACKWARD_TRANSITIVE", true, false, true},
	{"FORWARD", false, true, false},  {"FORWARD_TRANSITIVE", false, true, true},
	{"FULL", true, true, false},	  {"FULL_TRANSITIVE", true, true, true},
	{"NONE", false, false, false},
};

#define DEFAULT_LEVEL (&levels[0])

const Level *
level_named(const char *name)
{
	for (size_t i = 0; i < lengthof(levels); i++)
		if (pg_strcasecmp(name, levels[i].name) == 0)
			return &levels[i];
	refuse(REFUSE_INVALID_LEVEL, name);
}

bool
level_includes(const Level *level, const Level *other)
{
	return level->backward >= other->backward && level->forward >= other->forward &&
		   level->transitive >= other->transitive;
}

static const Level *
optional_level(const char *name)
{
	return name == NULL ? NULL : level_named(name);
}

static Arg
arg_level(const Level *level)
{
	return arg_text(level == NULL ? NULL : level->name);
}

/* Each of these reads one field of a caller's config, giving NULL to leave it unset. */

static const Jv *
read_text(const Jv *config, const char *key)
{
	const char *text = member_text(config, key);

	return text == NULL || text[0] == '\0' ? NULL : jv_string(text);
}

static const Jv *
read_flag(const Jv *config, const char *key)
{
	return member_text(config, key) == NULL ? NULL : jv_boolean(member_bool(config, key, false));
}

static const Jv *
read_policy(const Jv *config, const char *key)
{
	static const char *const policies[] = {"STRICT", "LENIENT"};
	const char *text = member_text(config, key);

	for (size_t i = 0; text != NULL && i < lengthof(policies); i++)
		if (pg_strcasecmp(text, policies[i]) == 0)
			return jv_string(policies[i]);
	return NULL;
}

static const Jv *
read_metadata(const Jv *config, const char *key)
{
	return metadata_clean(jv_get(config, key));
}

static const Jv *
read_rule_set(const Jv *config, const char *key)
{
	return rule_set_clean(jv_get(config, key));
}

static const struct
{
	const char *key;
	const Jv *(*read)(const Jv *config, const char *key);
} config_fields[] = {
	{"alias", read_text},
	{"aliasForDeks", read_text},
	{"normalize", read_flag},
	{"validateFields", read_flag},
	{"validateNewSchemas", read_flag},
	{"validateRules", read_flag},
	{"compatibilityPolicy", read_policy},
	{"compatibilityGroup", read_text},
	{"defaultMetadata", read_metadata},
	{"overrideMetadata", read_metadata},
	{"defaultRuleSet", read_rule_set},
	{"overrideRuleSet", read_rule_set},
};

Jv *
settings_clean(const Jv *given)
{
	Jv *settings = jv_object();

	for (size_t i = 0; i < lengthof(config_fields); i++)
	{
		const Jv *value = config_fields[i].read(given, config_fields[i].key);

		if (value != NULL)
			jv_set(settings, config_fields[i].key, value);
	}
	return settings;
}

void
config_check_names(const Jv *patch)
{
	const Jv *known = settings_clean(patch);

	for (int i = 0; i < patch->count; i++)
	{
		const JvMember *member = &patch->members[i];
		bool is_field = strcmp(member->key, "compatibility") == 0;

		for (size_t field = 0; field < lengthof(config_fields); field++)
			is_field = is_field || strcmp(member->key, config_fields[field].key) == 0;
		if (!is_field)
			refuse(REFUSE_INVALID_ARGUMENT, psprintf("unknown config field \"%s\"", member->key));
	}
	if (member_text(patch, "compatibilityPolicy") != NULL &&
		jv_get(known, "compatibilityPolicy") == NULL)
		refuse(REFUSE_INVALID_ARGUMENT, "\"compatibilityPolicy\" must be STRICT or LENIENT");
}

static Config *
config_make(Config fields)
{
	Config *config = palloc(sizeof(Config));

	*config = fields;
	if (config->settings == NULL)
		config->settings = jv_object();
	config->level = config->temporary != NULL	? config->temporary
					: config->permanent != NULL ? config->permanent
												: DEFAULT_LEVEL;
	return config;
}

/* Once a temporary level has lapsed, a record that holds nothing else is absent. */
static Config *
config_now(Config stored)
{
	if (stored.temporary != NULL && stored.expires_at > GetCurrentTimestamp())
		operation_expires_at(stored.expires_at);
	else if (stored.temporary != NULL)
	{
		if (stored.permanent == NULL && stored.settings == NULL)
			return NULL;
		stored.temporary = NULL;
		stored.expires_at = 0;
	}
	return config_make(stored);
}

Config *
config_from_image(const Jv *image)
{
	if (image == NULL)
		return NULL;
	return config_now((Config){
		.scope = jv_get_text(image, "scope"),
		.permanent = optional_level(jv_get_text(image, "compatibility")),
		.temporary = optional_level(jv_get_text(image, "temporary_level")),
		.expires_at = time_from_text(jv_get_text(image, "expires_at")),
		.settings = jv_get(image, "settings"),
	});
}

/* The first record among the scopes, some of which may be NULL. */
static Config *
first_record(const char *first, const char *second, const char *third)
{
	const char *const scopes[] = {first, second, third};
	Rows rows = QUERY("SELECT scope, compatibility, temporary_level, expires_at, settings "
					  "FROM schemareg.config WHERE scope IN ($1, $2, $3)",
					  arg_text(first), arg_text(second), arg_text(third));
	Config *config = NULL;

	for (size_t i = 0; i < lengthof(scopes); i++)
		for (int j = 0; config == NULL && scopes[i] != NULL && j < rows.count; j++)
			if (strcmp(row_text(rows.items[j], 0), scopes[i]) == 0)
				config = config_now((Config){
					.scope = scopes[i],
					.permanent = optional_level(row_text(rows.items[j], 1)),
					.temporary = optional_level(row_text(rows.items[j], 2)),
					.expires_at = row_bigint(rows.items[j], 3),
					.settings = row_json(rows.items[j], 4),
				});
	return config;
}

Config *
config_record(Subject scope)
{
	return first_record(scope.qualified, NULL, NULL);
}

Config *
config_in_effect(Subject scope)
{
	Config *config =
		first_record(scope.qualified, subject_of(scope.context, "").qualified, GLOBAL_SCOPE);

	return config != NULL ? config : config_make((Config){0});
}

/* What would be in effect without the scope's own record. */
static Config *
config_inherited(Subject scope)
{
	if (strcmp(scope.qualified, GLOBAL_SCOPE) == 0)
		return config_make((Config){0});
	return config_in_effect(subject_of(scope.name[0] != '\0' ? scope.context : GLOBAL_CONTEXT, ""));
}

Jv *
config_json(const Config *config, const char *level_key)
{
	Jv *json = object_merge(config->settings, NULL);

	jv_set(json, level_key, jv_string(config->level->name));
	return json;
}

Subject
config_follow_alias(Subject subject)
{
	const Config *config = config_record(subject);
	const char *alias = config == NULL ? NULL : jv_get_text(config->settings, "alias");

	return alias == NULL || subject.name[0] == '\0' ? subject
													: subject_parse_in(subject.context, alias);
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
	Subject scope = scope_of_change(change);

	mode_require_writable(scope);
	if (change->after != NULL)
		tidy_record(change);
	governance_check_config(change);

	const Config *own = config_from_image(change->after);

	change->old_level = config_in_effect(scope)->level->name;
	change->new_level = (own != NULL ? own : config_inherited(scope))->level->name;
	change->touches_ids = true;
}
