/*
 * rule_set.c
 *	  A schema's rule set, which we check and store for clients to run.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "backend/refusal.h"
#include "catalog/content.h"

#define MAX_RULE_NAME 256

const char *const rule_lists[] = {"migrationRules", "domainRules", "encodingRules", NULL};

static const char *const rule_kinds[] = {"TRANSFORM", "CONDITION", NULL};
static const char *const rule_modes[] = {"WRITEREAD", "WRITE",	"READ", "UPGRADE",
										 "DOWNGRADE", "UPDOWN", NULL};
static const char *const places[] = {"ALL", "CLIENT", "GATEWAY", "SERVER", "NONE", NULL};

/* The first choice is the default. */
static const char *
member_choice(const Jv *object, const char *key, const char *const *choices)
{
	const char *given = member_text(object, key);

	for (int i = 0; choices[i] != NULL; i++)
		if (given == NULL || strcmp(given, choices[i]) == 0)
			return choices[i];
	refuse(REFUSE_INVALID_ARGUMENT, psprintf("\"%s\" cannot be \"%s\" in a rule set", key, given));
}

static void
copy_text(Jv *to, const Jv *from, const char *key)
{
	const char *text = member_text(from, key);

	if (text != NULL && text[0] != '\0')
		jv_set(to, key, jv_string(text));
}

/* Every character beyond ASCII counts as a letter. */
static bool
is_letter(char c)
{
	return IS_HIGHBIT_SET(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static bool
is_name_character(char c)
{
	return is_letter(c) || c == '-' || (c >= '0' && c <= '9');
}

bool
is_rule_name(const char *name)
{
	for (const char *c = name; *c != '\0'; c++)
		if (!is_name_character(*c))
			return false;
	return is_letter(name[0]) && pg_mbstrlen(name) <= MAX_RULE_NAME;
}

static void
check_name(const char *name, Map *seen)
{
	if (name == NULL)
		refuse(REFUSE_INVALID_RULE_SET, "a rule has no name");
	if (pg_mbstrlen(name) > MAX_RULE_NAME)
		refuse(REFUSE_INVALID_RULE_SET,
			   psprintf("a rule name is longer than %d characters", MAX_RULE_NAME));
	if (!is_rule_name(name))
		refuse(REFUSE_INVALID_RULE_SET,
			   psprintf("rule name \"%s\" must start with a letter or _, and go on with "
						"letters, digits, _ or -",
						name));
	if (map_get_text(seen, name) != NULL)
		refuse(REFUSE_INVALID_RULE_SET, psprintf("two rules have the name \"%s\"", name));
	map_put_text(seen, name, name);
}

static void
check_rule(const Jv *rule, const char *list)
{
	static const char *const actions[] = {"onSuccess", "onFailure"};
	const char *name = jv_get_text(rule, "name");
	const char *mode = jv_get_text(rule, "mode");
	bool migrates = strstr(mode, "UP") != NULL || strstr(mode, "DOWN") != NULL;
	bool two_way = strcmp(mode, "WRITEREAD") == 0 || strcmp(mode, "UPDOWN") == 0;

	if (jv_get(rule, "type") == NULL)
		refuse(REFUSE_INVALID_RULE_SET, psprintf("rule \"%s\" has no type", name));
	if (migrates != (list == rule_lists[0]))
		refuse(REFUSE_INVALID_RULE_SET,
			   psprintf("rule \"%s\" cannot have mode %s in %s", name, mode, list));
	for (size_t i = 0; i < lengthof(actions); i++)
	{
		const char *action = jv_get_text(rule, actions[i]);

		if (action != NULL && strchr(action, ',') != NULL && !two_way)
			refuse(
				REFUSE_INVALID_RULE_SET,
				psprintf("rule \"%s\" has two actions in %s, which needs mode WRITEREAD or UPDOWN",
						 name, actions[i]));
	}
}

static Jv *
clean_rule(const Jv *given)
{
	Jv *rule = jv_object();

	copy_text(rule, given, "name");
	copy_text(rule, given, "doc");
	jv_set(rule, "kind", jv_string(member_choice(given, "kind", rule_kinds)));
	jv_set(rule, "mode", jv_string(member_choice(given, "mode", rule_modes)));
	copy_text(rule, given, "type");
	set_unless_empty(rule, "tags", member_set(given, "tags"));
	set_unless_empty(rule, "params", member_map(given, "params"));
	copy_text(rule, given, "expr");
	copy_text(rule, given, "onSuccess");
	copy_text(rule, given, "onFailure");
	jv_set(rule, "disabled", jv_boolean(member_bool(given, "disabled", false)));
	return rule;
}

Jv *
rule_set_clean(const Jv *rule_set)
{
	if (value_of_kind(rule_set, "ruleSet", JV_OBJECT) == NULL)
		return NULL;

	Jv *clean = jv_object();
	Map names = {0};

	for (const char *const *list = rule_lists; *list != NULL; list++)
	{
		const Jv *given = member_of_kind(rule_set, *list, JV_ARRAY);
		Jv *rules = jv_array();

		for (int i = 0; given != NULL && i < given->count; i++)
		{
			Jv *rule = clean_rule(value_of_kind(given->items[i], "a rule", JV_OBJECT));

			check_name(jv_get_text(rule, "name"), &names);
			check_rule(rule, *list);
			jv_append(rules, rule);
		}
		set_unless_empty(clean, *list, rules);
	}
	if (member_text(rule_set, "enableAt") != NULL)
		jv_set(clean, "enableAt", jv_string(member_choice(rule_set, "enableAt", places)));
	return clean;
}

/* The earlier rules whose names do not recur, then the later ones. */
static Jv *
merge_rules(const Jv *earlier, const Jv *later)
{
	Jv *rules = jv_array();
	Map replaced = {0};

	for (int i = 0; later != NULL && i < later->count; i++)
		map_put_text(&replaced, jv_get_text(later->items[i], "name"), later->items[i]);
	for (int i = 0; earlier != NULL && i < earlier->count; i++)
		if (map_get_text(&replaced, jv_get_text(earlier->items[i], "name")) == NULL)
			jv_append(rules, earlier->items[i]);
	for (int i = 0; later != NULL && i < later->count; i++)
		jv_append(rules, later->items[i]);
	return rules;
}

const Jv *
rule_set_merge(const Jv *earlier, const Jv *later)
{
	if (earlier == NULL || later == NULL)
		return earlier == NULL ? later : earlier;

	Jv *merged = object_merge(earlier, later);

	for (const char *const *list = rule_lists; *list != NULL; list++)
		set_unless_empty(merged, *list, merge_rules(jv_get(earlier, *list), jv_get(later, *list)));
	return merged;
}

static const Jv *
rule_with_kek_name(const Jv *rule)
{
	const Jv *given = jv_get(rule, "params");
	const char *key_id = jv_get_text(given, "encrypt.kms.key.id");

	if (key_id == NULL || jv_get(given, "encrypt.kek.name") != NULL)
		return rule;

	bool is_arn = strncmp(key_id, "arn:", strlen("arn:")) == 0;
	char *name = pstrdup(is_arn ? key_id + strlen("arn:") : key_id);
	Jv *params = object_merge(given, NULL);
	Jv *named = object_merge(rule, NULL);

	for (char *c = name; *c != '\0'; c++)
		if (!is_name_character(*c))
			*c = '-';
	jv_set(params, "encrypt.kek.name", jv_string(name));
	if (is_arn && jv_get(params, "encrypt.kms.type") == NULL)
		jv_set(params, "encrypt.kms.type", jv_string("aws-kms"));
	jv_set(named, "params", jv_sorted(params));
	return named;
}

const Jv *
rule_set_name_keks(const Jv *rule_set)
{
	const Jv *given = jv_get(rule_set, "domainRules");

	if (given == NULL)
		return rule_set;

	Jv *named = object_merge(rule_set, NULL);
	Jv *rules = jv_array();

	for (int i = 0; i < given->count; i++)
		jv_append(rules, rule_with_kek_name(given->items[i]));
	jv_set(named, "domainRules", rules);
	return named;
}
