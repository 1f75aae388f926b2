/*
 * policy.c
 *	  House rules: which apply to a subject, and what each one takes.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "mb/pg_wchar.h"
#include "regex/regex.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "backend/call.h"
#include "backend/occupancy.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "backend/user_function.h"
#include "governance/policy.h"
#include "review/warnings.h"

PG_FUNCTION_INFO_V1(schemareg_set_policy);
PG_FUNCTION_INFO_V1(schemareg_drop_policy);

#define MAX_OPTIONS 3
#define MAX_PATTERN_BYTES (2 * MAX_SUBJECT_BYTES)
#define SELECT_POLICIES                                                                            \
	"SELECT pattern, rule, options, severity, author FROM schemareg.policy_rules "

typedef struct Option
{
	const char *name;
	bool (*accepts)(const Jv *value);
	const char *expected; /* completes "must be ..." */
	bool required;
} Option;

static bool
is_text(const Jv *value)
{
	return value->kind == JV_STRING && value->length > 0;
}

static bool
is_list_of(const Jv *value, bool (*accepts)(const Jv *item))
{
	if (value->kind != JV_ARRAY)
		return false;
	for (int i = 0; i < value->count; i++)
		if (!accepts(value->items[i]))
			return false;
	return value->count > 0;
}

static bool
is_text_list(const Jv *value)
{
	return is_list_of(value, is_text);
}

static bool
is_text_or_list(const Jv *value)
{
	return is_text(value) || is_text_list(value);
}

static bool
is_boolean(const Jv *value)
{
	return value->kind == JV_BOOLEAN;
}

static bool
is_count(const Jv *value)
{
	return value->kind == JV_INTEGER && value->integer >= 1 && value->integer <= PG_INT32_MAX;
}

static bool
is_level(const Jv *value)
{
	return is_text(value) && level_named(value->text) != NULL;
}

static TimestampTz
time_after(TimestampTz start, const char *interval)
{
	Datum span = DirectFunctionCall3(interval_in, CStringGetDatum(interval),
									 ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1));

	return DatumGetTimestampTz(
		DirectFunctionCall2(timestamptz_pl_interval, TimestampTzGetDatum(start), span));
}

static bool
is_duration(const Jv *value)
{
	TimestampTz now = GetCurrentTimestamp();
	TimestampTz end = is_text(value) ? time_after(now, value->text) : now;

	return end > now && !TIMESTAMP_NOT_FINITE(end);
}

static bool
is_words_or_regex(const Jv *value)
{
	if (!is_text(value))
		return is_text_list(value);
	return RE_compile_and_cache(cstring_to_text(value->text), REG_ADVANCED | REG_ICASE,
								C_COLLATION_OID) != NULL;
}

static bool
is_act(const Jv *value)
{
	static const char *const acts[] = {"config", "mode", "delete"};

	for (size_t i = 0; is_text(value) && i < lengthof(acts); i++)
		if (strcmp(value->text, acts[i]) == 0)
			return true;
	return false;
}

static bool
is_act_list(const Jv *value)
{
	return is_list_of(value, is_act);
}

static const struct
{
	const char *name;
	Option options[MAX_OPTIONS];
} rules[POLICY_WARNING + 1] = {
	[POLICY_MINIMUM_LEVEL] = {"minimum_level",
							  {{"level", is_level, "a compatibility level", true}}},
	[POLICY_NONE_EXPIRES] = {"none_expires",
							 {{"after", is_duration, "an interval such as \"4 hours\"", true}}},
	[POLICY_REASON_REQUIRED] = {"reason_required",
								{{"for", is_act_list,
								  "a list from \"config\", \"mode\" and \"delete\""}}},
	[POLICY_DEPRECATE_BEFORE_REMOVE] = {"deprecate_before_remove",
										{{"versions", is_count, "a positive whole number"}}},
	[POLICY_NO_FLOAT_MONEY] = {"no_float_money",
							   {{"names", is_words_or_regex,
								 "a list of words or a regular expression"}}},
	[POLICY_REQUIRED_FIELD] = {"required_field",
							   {{"path", is_text_or_list, "a path or a list of paths", true},
								{"type", is_text_or_list, "a type or a list of types"},
								{"symbols", is_text_list, "a list of strings"}}},
	[POLICY_PROTECT_CONSUMERS] = {"protect_consumers"},
	[POLICY_NO_DELETE] = {"no_delete", {{"allow_soft", is_boolean, "true or false"}}},
	[POLICY_CHECK_AS_REGISTRATION] = {"check_as_registration"},
};

/* A function's name is stored with its schema, so it has a dot and no other rule's does. */
static PolicyKind
kind_of_rule(const char *rule)
{
	for (PolicyKind kind = 0; kind < POLICY_WARNING; kind++)
		if (strcmp(rules[kind].name, rule) == 0)
			return kind;
	return strchr(rule, '.') != NULL ? POLICY_FUNCTION : POLICY_WARNING;
}

static Severity
severity_named(const char *name)
{
	for (Severity severity = SEVERITY_INFO; severity <= SEVERITY_ERROR; severity++)
		if (pg_strcasecmp(severity_name(severity), name) == 0)
			return severity;
	refuse(REFUSE_INVALID_ARGUMENT,
		   psprintf("severity must be error, warning or info, not \"%s\"", name));
}

static List *
policies_from_rows(Rows rows)
{
	List *policies = NIL;

	for (int i = 0; i < rows.count; i++)
	{
		Row row = rows.items[i];
		Policy *policy = palloc(sizeof(Policy));

		*policy = (Policy){.pattern = row_text(row, 0),
						   .rule = row_text(row, 1),
						   .options = row_json(row, 2),
						   .severity = severity_named(row_text(row, 3)),
						   .author = row_text(row, 4)};
		policy->kind = kind_of_rule(policy->rule);
		policies = lappend(policies, policy);
	}
	return policies;
}

List *
policies_matching(const char *subject)
{
	if (feature_is_unused(FEATURE_POLICIES))
		return NIL;
	return policies_from_rows(
		QUERY(SELECT_POLICIES "WHERE $1 LIKE pattern ORDER BY pattern, rule", arg_text(subject)));
}

List *
policies_of_kind(PolicyKind kind)
{
	if (feature_is_unused(FEATURE_POLICIES))
		return NIL;
	return policies_from_rows(
		QUERY(SELECT_POLICIES "WHERE rule = $1 ORDER BY pattern", arg_text(rules[kind].name)));
}

const Policy *
policy_find(List *policies, PolicyKind kind)
{
	ListCell *cell;

	foreach (cell, policies)
		if (((const Policy *) lfirst(cell))->kind == kind)
			return lfirst(cell);
	return NULL;
}

const Level *
policy_level(const Policy *policy)
{
	return level_named(jv_get_text(policy->options, "level"));
}

TimestampTz
policy_deadline(const Policy *policy)
{
	return time_after(GetCurrentTimestamp(), jv_get_text(policy->options, "after"));
}

void
policy_object(const Policy *policy, const char *message, const char *hint)
{
	const char *detail =
		psprintf("The policy %s applies to subjects like \"%s\".", policy->rule, policy->pattern);

	if (policy->severity == SEVERITY_ERROR)
		refuse_worded(REFUSE_POLICY, (Wording){message, detail, hint, NULL});
	ereport(policy->severity == SEVERITY_WARNING ? WARNING : NOTICE,
			errmsg("against policy: %s", message), errdetail("%s", detail));
}

void
pattern_check(const char *pattern)
{
	size_t length = strlen(pattern);

	if (length == 0 || length > MAX_PATTERN_BYTES)
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("a pattern must have from 1 to %d bytes", MAX_PATTERN_BYTES));
	for (const char *c = pattern; *c != '\0'; c++)
		if (*c == '\\' && *++c == '\0')
			refuse(REFUSE_INVALID_ARGUMENT,
				   psprintf("pattern \"%s\" ends with the escape character", pattern));
	if (strncmp(pattern, ":.:", 3) == 0)
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("pattern \"%s\" can match nothing: subjects of the default context are "
						"stored without \":.:\"",
						pattern));
}

bool
pattern_matches(const char *pattern, const char *subject)
{
	return DatumGetBool(DirectFunctionCall2Coll(
		textlike, C_COLLATION_OID, CStringGetTextDatum(subject), CStringGetTextDatum(pattern)));
}

/* Whether some text that starts with "prefix" matches. */
static bool
pattern_admits_prefix(const char *pattern, const char *prefix)
{
	while (*prefix != '\0' && *pattern != '%')
	{
		if (*pattern == '_')
			prefix += pg_utf_mblen((const unsigned char *) prefix);
		else
		{
			pattern += *pattern == '\\';
			if (*pattern != *prefix++)
				return false;
		}
		pattern++;
	}
	return true;
}

bool
pattern_reaches(const char *pattern, Subject scope)
{
	if (scope.name[0] != '\0')
		return pattern_matches(pattern, scope.qualified);
	if (strcmp(scope.context, GLOBAL_CONTEXT) == 0)
		return true;
	if (strcmp(scope.context, DEFAULT_CONTEXT) == 0)
		return strncmp(pattern, ":.", 2) != 0;
	return pattern_admits_prefix(pattern, scope.qualified);
}

static void
check_warning_name(const char *rule)
{
	const Jv *warnings = warning_rules();
	Bytes known = {0};

	for (PolicyKind kind = 0; kind < POLICY_WARNING; kind++)
		bytes_printf(&known, "%s%s", kind > 0 ? ", " : "", rules[kind].name);
	for (int i = 0; i < warnings->count; i++)
	{
		if (strcmp(warnings->items[i]->text, rule) == 0)
			return;
		bytes_printf(&known, ", %s", warnings->items[i]->text);
	}
	refuse_worded(REFUSE_INVALID_ARGUMENT,
				  (Wording){psprintf("there is no rule \"%s\"", rule),
							psprintf("The rules are %s.", bytes_text(&known)),
							"Name a function of your own with its schema, as in public.my_rule.",
							NULL});
}

/* PostgreSQL's readers of intervals and regular expressions raise errors of their own. */
static void
check_option(const char *rule, const Option *option, const Jv *value)
{
	MemoryContext memory = CurrentMemoryContext;
	Wording wording = {.message = psprintf("option \"%s\" of rule %s must be %s", option->name,
										   rule, option->expected)};
	volatile bool accepted = false;

	PG_TRY();
	{
		accepted = value == NULL ? !option->required : option->accepts(value);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(memory);
		if (ERRCODE_TO_CATEGORY(geterrcode()) != ERRCODE_DATA_EXCEPTION)
			PG_RE_THROW();
		wording.detail = psprintf("Cause: %s.", CopyErrorData()->message);
		FlushErrorState();
	}
	PG_END_TRY();
	if (!accepted)
		refuse_worded(REFUSE_INVALID_ARGUMENT, wording);
}

static void
check_options(const char *rule, const Option *known, const Jv *options)
{
	Jv *unknown = jv_copy(options);

	for (const Option *option = known; option < known + MAX_OPTIONS && option->name; option++)
		jv_remove(unknown, option->name);
	if (unknown->count > 0)
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("rule %s has no option \"%s\"", rule, unknown->members[0].key));

	for (const Option *option = known; option < known + MAX_OPTIONS && option->name; option++)
		check_option(rule, option, jv_get(options, option->name));
}

static Policy
policy_from_call(FunctionCallInfo fcinfo)
{
	Policy policy = {.pattern = required_text(fcinfo, 0, "pattern"),
					 .rule = required_text(fcinfo, 1, "rule"),
					 .options = PG_ARGISNULL(2) ? jv_object() : optional_json(fcinfo, 2),
					 .severity = severity_named(required_text(fcinfo, 3, "severity"))};

	pattern_check(policy.pattern);
	if (policy.options->kind != JV_OBJECT)
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("options must be an object, not %s", jv_kind_name(policy.options)));

	policy.kind = kind_of_rule(policy.rule);
	if (policy.kind == POLICY_FUNCTION)
	{
		UserFunction function = user_function_adopt(policy.rule, FUNCTION_RULE);

		policy.rule = function.name;
		policy.author = function.author;
		return policy;
	}
	if (policy.kind == POLICY_WARNING)
		check_warning_name(policy.rule);
	check_options(policy.rule, rules[policy.kind].options, policy.options);
	return policy;
}

Datum
schemareg_set_policy(PG_FUNCTION_ARGS)
{
	operation_begin();
	require_right(RIGHT_ADMIN, "set a policy");
	operation_set_reason(optional_text(fcinfo, 4));

	Policy policy = policy_from_call(fcinfo);
	const Arg columns[] = {arg_text(policy.pattern), arg_text(policy.rule),
						   arg_json(policy.options), arg_text(severity_name(policy.severity)),
						   arg_text(policy.author),	 {0}};

	operation_lock();
	query_run("UPDATE schemareg.policy_rules SET options = $3, severity = $4, author = $5 "
			  "WHERE pattern = $1 AND rule = $2 "
			  "AND (options, severity, author) IS DISTINCT FROM ($3, $4, $5)",
			  columns);
	query_run("INSERT INTO schemareg.policy_rules (pattern, rule, options, severity, author) "
			  "SELECT $1, $2, $3, $4, $5 WHERE NOT EXISTS "
			  "(SELECT FROM schemareg.policy_rules WHERE pattern = $1 AND rule = $2)",
			  columns);
	feature_note_use();
	operation_end();
	PG_RETURN_VOID();
}

Datum
schemareg_drop_policy(PG_FUNCTION_ARGS)
{
	const char *pattern = required_text(fcinfo, 0, "pattern");
	const char *rule = required_text(fcinfo, 1, "rule");

	operation_begin();
	require_right(RIGHT_ADMIN, "drop a policy");
	operation_set_reason(optional_text(fcinfo, 2));
	if (kind_of_rule(rule) == POLICY_FUNCTION)
		rule = user_function_stored_name(rule);

	operation_lock();
	if (QUERY("DELETE FROM schemareg.policy_rules WHERE pattern = $1 AND rule = $2",
			  arg_text(pattern), arg_text(rule))
			.count == 0)
		refuse(REFUSE_NOT_FOUND, psprintf("there is no policy %s on \"%s\"", rule, pattern));
	operation_end();
	PG_RETURN_VOID();
}
