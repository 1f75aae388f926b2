/*
 * config.c
 *	  Compatibility levels and the other settings of a subject or context.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "audit/audit.h"
#include "backend/direct.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "catalog/config.h"
#include "catalog/content.h"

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

const Level *
optional_level(const char *name)
{
	return name == NULL ? NULL : level_named(name);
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
	{"validateFormats", read_flag},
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

Config *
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

/* The first record among the scopes, the last of which may be NULL. */
static Config *
first_record(const char *first, const char *second, const char *third)
{
	const char *const scopes[] = {first, second, third};
	Config *config = NULL;

	for (size_t i = 0; config == NULL && i < lengthof(scopes) && scopes[i] != NULL; i++)
	{
		Rows rows = DIRECT_READ((Probe){"config_pkey"}, arg_text(scopes[i]));

		if (rows.count > 0)
			config = config_now((Config){
				.scope = scopes[i],
				.permanent = optional_level(row_text(rows.items[0], 1)),
				.temporary = optional_level(row_text(rows.items[0], 2)),
				.expires_at = row_bigint(rows.items[0], 3),
				.settings = row_json(rows.items[0], 4),
			});
	}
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

Config *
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
