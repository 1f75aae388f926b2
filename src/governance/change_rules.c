/*
 * change_rules.c
 *	  The policies that judge a change of level or mode, an import or a delete,
 *	  and the alert on a change that loosens what is checked.
 *
 * The checks of config and modes run in those tables' triggers, before the row
 * is written, so plain SQL meets them too.
 */
#include "postgres.h"

#include "backend/member.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "catalog/mode.h"
#include "governance/consumers.h"
#include "governance/governance.h"
#include "governance/policy.h"

/* What is in effect for a scope, now and from "until" on. */
typedef struct EffectiveConfig
{
	const Level *now;
	const Level *later;
	TimestampTz until; /* 0 without a temporary level */
	const Jv *settings;
} EffectiveConfig;

typedef struct InheritanceCheck
{
	Subject scope;
	bool by_config; /* a subject with a nearer config record does not inherit */
	bool found;
} InheritanceCheck;

static bool
is_none(const Level *level)
{
	return !level->backward && !level->forward;
}

static bool
is_global(Subject scope)
{
	return strcmp(scope.qualified, GLOBAL_SCOPE) == 0;
}

/* "record" is the scope's own, or NULL. */
static EffectiveConfig
effective_config(Subject scope, const Config *record)
{
	const Level *builtin = level_named("BACKWARD");
	EffectiveConfig effective = {builtin, builtin, 0, jv_object()};

	if (!is_global(scope))
	{
		Subject parent = subject_of(scope.name[0] != '\0' ? scope.context : GLOBAL_CONTEXT, "");

		effective = effective_config(parent, config_record(parent));
	}
	if (record == NULL)
		return effective;

	if (record->temporary == NULL || record->permanent != NULL || record->settings->count > 0)
		effective.later = record->permanent != NULL ? record->permanent : builtin;
	return (EffectiveConfig){record->level, effective.later, record->expires_at, record->settings};
}

static const Level *
level_at(EffectiveConfig effective, TimestampTz time)
{
	return time < effective.until ? effective.now : effective.later;
}

/* The first level that checks less than the one it replaces, at any time from now on, or NULL. */
static const Level *
looser_level(EffectiveConfig before, EffectiveConfig after, const Level *only_below)
{
	const TimestampTz times[] = {0, before.until, after.until};

	for (size_t i = 0; i < lengthof(times); i++)
	{
		const Level *level = level_at(after, times[i]);

		if (!level_includes(level, level_at(before, times[i])) &&
			(only_below == NULL || !level_includes(level, only_below)))
			return level;
	}
	return NULL;
}

static bool
gains_setting(EffectiveConfig before, EffectiveConfig after, const char *key)
{
	const Jv *value = jv_get(after.settings, key);

	return value != NULL && !jv_equal(value, jv_get(before.settings, key));
}

static EffectiveConfig
effective_through_alias(Subject scope, EffectiveConfig effective)
{
	const char *alias = jv_get_text(effective.settings, "alias");

	if (alias == NULL || scope.name[0] == '\0')
		return effective;

	Subject target = subject_parse_in(scope.context, alias);

	return effective_config(target, config_record(target));
}

static bool
is_loosening(Subject scope, EffectiveConfig before, EffectiveConfig after)
{
	/* An alias leaves the subject's own history behind. */
	if (gains_setting(before, after, "alias") && store_has_subject(scope.qualified, STATE_LIVE))
		return true;

	before = effective_through_alias(scope, before);
	after = effective_through_alias(scope, after);
	return looser_level(before, after, NULL) != NULL ||
		   gains_setting(before, after, "compatibilityGroup") ||
		   (gains_setting(before, after, "compatibilityPolicy") &&
			strcmp(jv_get_text(after.settings, "compatibilityPolicy"), "LENIENT") == 0);
}

static bool
note_if_inheriting(Row row, void *state)
{
	InheritanceCheck *search = state;
	Subject subject = subject_parse(row_text(row, 0));

	if (!is_global(search->scope) && strcmp(subject.context, search->scope.context) != 0)
		return true;
	search->found =
		!search->by_config ||
		(config_record(subject) == NULL &&
		 (!is_global(search->scope) || config_record(subject_of(subject.context, "")) == NULL));
	return !search->found;
}

/*
 * Whether a change to the scope bears on a subject that the policy covers.  One
 * that does not exist yet is held to the minimum when it is registered to.
 */
static bool
minimum_binds(const Policy *policy, Subject scope, bool by_config)
{
	InheritanceCheck search = {scope, by_config, pattern_matches(policy->pattern, scope.qualified)};

	if (!search.found && scope.name[0] == '\0')
		QUERY_EACH(note_if_inheriting, &search,
				   "SELECT DISTINCT subject FROM schemareg.versions "
				   "WHERE subject LIKE $1 AND state <> 'purged'",
				   arg_text(policy->pattern));
	return search.found;
}

/* A level that the change writes into the record, and that is below the minimum, or NULL. */
static const Level *
level_set_below(const Change *change, const Level *minimum)
{
	static const char *const columns[] = {"compatibility", "temporary_level"};

	for (size_t i = 0; i < lengthof(columns); i++)
	{
		const Jv *name = jv_get(change->after, columns[i]);

		if (name != NULL && !jv_equal(name, jv_get(change->before, columns[i])) &&
			!level_includes(level_named(name->text), minimum))
			return level_named(name->text);
	}
	return NULL;
}

static void
hold_to_minimum(const Policy *policy, const Change *change, Subject scope, EffectiveConfig before,
				EffectiveConfig after)
{
	const Level *minimum = policy_level(policy);
	const Level *low = level_set_below(change, minimum);
	const char *way_round = NULL;

	if (low == NULL)
		low = looser_level(before, after, minimum);
	if (gains_setting(before, after, "alias") && scope.name[0] != '\0')
		way_round = "an alias";
	if (gains_setting(before, after, "compatibilityGroup"))
		way_round = "a compatibilityGroup";

	if (is_none(minimum) || (low == NULL && way_round == NULL) ||
		!minimum_binds(policy, scope, true))
		return;

	if (way_round != NULL)
		policy_object(policy,
					  psprintf("%s on \"%s\" would be a way round the minimum level %s", way_round,
							   scope.qualified, minimum->name),
					  "An admin can waive one deliberate break with schemareg.waive().");
	else
		policy_object(
			policy,
			psprintf("the level of \"%s\" would be %s, which checks less than the minimum %s",
					 scope.qualified, low->name, minimum->name),
			jv_get(change->after, "settings") != NULL &&
					jv_get(change->after, "compatibility") == NULL
				? "A config record does not inherit a level, so give it one."
				: "An admin can waive one deliberate break with schemareg.waive().");
}

static bool
column_is_none(const Jv *image, const char *column)
{
	const char *name = jv_get_text(image, column);

	return name != NULL && is_none(level_named(name));
}

/* Turn the record's NONE into a temporary level that ends in time, over the level before it. */
static void
give_deadline(const Policy *policy, Change *change, Subject scope)
{
	const Config *record = config_from_image(change->after);
	TimestampTz deadline = policy_deadline(policy);
	const Jv *earlier = jv_get(change->before, "compatibility");

	if (record == NULL || !is_none(record->level))
		return;

	bool in_time = record->temporary != NULL && record->expires_at <= deadline;
	bool permanent = column_is_none(change->after, "compatibility");

	if (in_time && !permanent)
		return;
	if (policy->severity != SEVERITY_ERROR)
	{
		policy_object(policy, psprintf("NONE on \"%s\" does not end in time", scope.qualified),
					  NULL);
		return;
	}

	if (permanent && earlier != NULL && !column_is_none(change->before, "compatibility"))
		jv_set(change->after, "compatibility", earlier);
	else if (permanent)
		jv_remove(change->after, "compatibility");

	const char *end = time_text(in_time ? record->expires_at : deadline);

	jv_set(change->after, "temporary_level", jv_string("NONE"));
	jv_set(change->after, "expires_at", jv_string(end));
	tell_client(NOTICE, (Wording){.message = psprintf("by policy, NONE on \"%s\" ends at %s",
													  scope.qualified, end)});
}

static List *
policies_reaching(PolicyKind kind, Subject scope)
{
	List *policies = policies_of_kind(kind);
	ListCell *cell;

	foreach (cell, policies)
		if (!pattern_reaches(((const Policy *) lfirst(cell))->pattern, scope))
			policies = foreach_delete_current(policies, cell);
	return policies;
}

/* "act" is one of the values of the option "for". */
static void
require_reason(Subject scope, const char *act, const char *description)
{
	List *policies =
		operation_reason() == NULL ? policies_reaching(POLICY_REASON_REQUIRED, scope) : NIL;
	ListCell *cell;

	foreach (cell, policies)
	{
		const Policy *policy = lfirst(cell);
		const Jv *acts = jv_get(policy->options, "for");
		bool applies = acts == NULL;

		for (int i = 0; acts != NULL && i < acts->count; i++)
			applies = applies || strcmp(acts->items[i]->text, act) == 0;
		if (applies)
			policy_object(
				policy, psprintf("%s \"%s\" needs a reason", description, scope.qualified),
				"Give the argument \"reason\" in SQL, or that query parameter over HTTP.");
	}
}

void
governance_check_config(Change *change)
{
	Subject scope = scope_as_stored(change->subject);
	List *deadlines = policies_reaching(POLICY_NONE_EXPIRES, scope);
	List *minimums = policies_reaching(POLICY_MINIMUM_LEVEL, scope);
	ListCell *cell;

	if (jv_equal(change->before, change->after) &&
		(deadlines == NIL || !column_is_none(change->after, "compatibility")))
		return;

	require_reason(scope, "config", "changing the config of");
	foreach (cell, deadlines)
		give_deadline(lfirst(cell), change, scope);

	EffectiveConfig before = effective_config(scope, config_from_image(change->before));
	EffectiveConfig after = effective_config(scope, config_from_image(change->after));

	foreach (cell, minimums)
		hold_to_minimum(lfirst(cell), change, scope, before, after);
	foreach (cell, deadlines)
		if (((const Policy *) lfirst(cell))->severity == SEVERITY_ERROR && is_none(after.later) &&
			!is_none(before.later))
			policy_object(lfirst(cell),
						  psprintf("\"%s\" would be left on NONE with no end", scope.qualified),
						  "Give it a level of its own.");
	change->alert = is_loosening(scope, before, after);
}

static bool
mode_imports(Subject scope, const Jv *image)
{
	if (image != NULL)
		return mode_named(jv_get_text(image, "mode"))->imports;
	if (is_global(scope))
		return false;
	return mode_in_effect(subject_of(scope.name[0] != '\0' ? scope.context : GLOBAL_CONTEXT, ""))
		->imports;
}

static void
object_to_import(const Policy *policy, Subject scope)
{
	policy_object(policy,
				  psprintf("an import into \"%s\" would be a way round the minimum level %s",
						   scope.qualified, policy_level(policy)->name),
				  "Set the policy after the move.");
}

void
governance_check_mode(Change *change)
{
	Subject scope = scope_as_stored(change->subject);
	ListCell *cell;

	if (jv_equal(change->before, change->after))
		return;

	require_reason(scope, "mode", "changing the mode of");
	change->alert = mode_imports(scope, change->after) && !mode_imports(scope, change->before);

	List *minimums = change->alert ? policies_reaching(POLICY_MINIMUM_LEVEL, scope) : NIL;

	foreach (cell, minimums)
		if (minimum_binds(lfirst(cell), scope, false))
			object_to_import(lfirst(cell), scope);
}

void
governance_check_import(Subject subject)
{
	List *minimums = policies_reaching(POLICY_MINIMUM_LEVEL, subject);
	ListCell *cell;

	foreach (cell, minimums)
		object_to_import(lfirst(cell), subject);
}

static void
protect_declared_versions(const Policy *policy, Subject subject, Versions versions)
{
	List *consumers = consumers_of(subject.qualified);
	ListCell *cell;

	foreach (cell, consumers)
	{
		const Consumer *consumer = lfirst(cell);

		for (int i = 0; i < versions.count; i++)
			if (versions.items[i]->key == consumer->version_key)
				policy_object(policy,
							  psprintf("consumer \"%s\" reads with version %d of \"%s\"",
									   consumer->name, consumer->version, subject.qualified),
							  "Have it declare a later version, or drop it.");
	}
}

static bool
forbids_delete(const Policy *policy, bool permanent)
{
	return policy->kind == POLICY_NO_DELETE &&
		   (permanent || !member_bool(policy->options, "allow_soft", false));
}

void
governance_check_key_delete(Subject subject, bool permanent)
{
	List *policies = policies_matching(subject.qualified);
	ListCell *cell;

	foreach (cell, policies)
		if (forbids_delete(lfirst(cell), permanent))
			policy_object(lfirst(cell),
						  psprintf("the keys of \"%s\" may not be deleted%s", subject.qualified,
								   permanent ? " permanently" : ""),
						  NULL);
	if (policies != NIL)
		require_reason(subject, "delete", "deleting a key of");
}

void
governance_check_delete(Subject subject, Versions versions, bool permanent)
{
	List *policies = policies_matching(subject.qualified);
	ListCell *cell;

	foreach (cell, policies)
	{
		const Policy *policy = lfirst(cell);

		if (forbids_delete(policy, permanent))
			policy_object(policy,
						  psprintf("versions of \"%s\" may not be deleted%s", subject.qualified,
								   permanent ? " permanently" : ""),
						  NULL);
		else if (policy->kind == POLICY_MINIMUM_LEVEL && permanent)
			policy_object(policy,
						  psprintf("deleting versions of \"%s\" permanently would be a way round "
								   "the minimum level %s",
								   subject.qualified, policy_level(policy)->name),
						  "A soft-deleted version is out of sight, and still counts as history.");
		else if (policy->kind == POLICY_PROTECT_CONSUMERS)
			protect_declared_versions(policy, subject, versions);
	}
	if (policies != NIL)
		require_reason(subject, "delete", "deleting from");
}

bool
governance_keeps_deleted(Subject subject)
{
	return policy_find(policies_matching(subject.qualified), POLICY_NO_DELETE) != NULL;
}

/* The level that a row of policy_rules holds subjects to. */
static const Level *
enforced_minimum(const Jv *image)
{
	bool enforced = image != NULL && strcmp(jv_get_text(image, "rule"), "minimum_level") == 0 &&
					strcmp(jv_get_text(image, "severity"), "error") == 0;

	return level_named(enforced ? jv_get_text(jv_get(image, "options"), "level") : "NONE");
}

void
governance_check_policy(Change *change)
{
	change->alert =
		!level_includes(enforced_minimum(change->after), enforced_minimum(change->before));
}
