/*
 * schema_rules.c
 *	  The policies that judge a schema.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "regex/regex.h"
#include "utils/builtins.h"

#include "backend/member.h"
#include "backend/user_function.h"
#include "governance/impact.h"
#include "governance/schema_rules.h"
#include "review/field_names.h"
#include "review/field_tags.h"
#include "review/repeats.h"

static Finding *
object(Findings *findings, const Policy *policy, const char *path, const char *message,
	   const char *hint)
{
	return findings_add(findings, policy->severity, policy->rule, path, message, hint);
}

/* An option that may be one string or several, as an array.  Empty if it is absent. */
static const Jv *
option_list(const Policy *policy, const char *name)
{
	const Jv *value = jv_get(policy->options, name);
	Jv *list = jv_array();

	if (value != NULL && value->kind == JV_ARRAY)
		return value;
	if (value != NULL)
		jv_append(list, value);
	return list;
}

/*
 * Whatever the level in effect is.  Soft-deleted versions count and groups do
 * not, so that neither hides an earlier version.  Without transitivity, both the
 * newest version and the newest live one count as the latest.
 */
static void
apply_minimum_level(Review *review, const Policy *policy, Findings *findings)
{
	const Level *level = policy_level(policy);
	Findings breaks = {0};

	for (int n = 0; breaks.count == 0 && (!level->transitive || review_reaches(review, n)); n++)
	{
		const Version *earlier = review_earlier(review, STATE_DELETED, n);

		if (earlier == NULL)
			break;
		if (n == 0 || level->transitive || earlier->state == STATE_LIVE)
			review_compare(review, review->schema, earlier, level, &breaks);
		if (!level->transitive && earlier->state == STATE_LIVE)
			break;
	}

	for (int i = 0; i < breaks.count; i++)
	{
		const Finding *item = &breaks.items[i];

		object(findings, policy, item->path,
			   psprintf("The schema must be %s compatible with version %d. %s", level->name,
						item->version, item->message),
			   item->hint)
			->version = item->version;
	}
}

static bool
is_deprecated(const AlignedField *item)
{
	for (; item != NULL; item = item->parent)
		if (item->deprecated)
			return true;
	return false;
}

/* The paths that the nth version back marks as deprecated. */
static Map *
deprecated_paths(Review *review, int n)
{
	const Version *earlier = review_earlier(review, STATE_DELETED, n);
	Map *paths = palloc0(sizeof(Map));

	if (earlier == NULL)
		return paths;

	AlignedFields fields = review_alignment(review, earlier)->before;

	for (int i = 0; i < fields.count; i++)
		if (is_deprecated(&fields.items[i]))
			map_put_text(paths, fields.items[i].field->path, earlier);
	return paths;
}

static void
apply_deprecate_before_remove(Review *review, const Policy *policy, Findings *findings)
{
	const Version *latest = review_earlier(review, STATE_DELETED, 0);
	int needed = member_int(policy->options, "versions", 1);
	List *marked = NIL;

	if (latest == NULL)
		return;

	AlignedFields fields = review_alignment(review, latest)->before;

	for (int i = 0; i < fields.count; i++)
	{
		const char *path = fields.items[i].field->path;
		int count = 0;

		if (!field_is_unmatched(&fields.items[i]))
			continue;
		for (; count < needed; count++)
		{
			if (count == list_length(marked))
				marked = lappend(marked, deprecated_paths(review, count));
			if (map_get_text(list_nth(marked, count), path) == NULL)
				break;
		}
		if (count < needed)
			object(
				findings, policy, path,
				psprintf("Field \"%s\" is removed after being deprecated in %d of the %d %s that "
						 "the policy asks for.",
						 path, count, needed, needed == 1 ? "version" : "versions"),
				"Keep the field, with DEPRECATED in its doc or the format's own marker.")
				->version = latest->version;
	}
}

static bool
names_money(const Policy *policy, const char *name)
{
	const Jv *names = jv_get(policy->options, "names");

	if (names == NULL)
		return field_name_means_money(field_name_parse(name));
	if (names->kind == JV_STRING)
		return RE_compile_and_execute(cstring_to_text(names->text), pstrdup(name),
									  (int) strlen(name), REG_ADVANCED | REG_ICASE, C_COLLATION_OID,
									  0, NULL);

	FieldName parsed = field_name_parse(name);

	for (int i = 0; i < names->count; i++)
		if (field_name_contains(parsed, names->items[i]->text))
			return true;
	return false;
}

static void
apply_no_float_money(Review *review, const Policy *policy, Findings *findings)
{
	AlignedFields fields = review_fields(review);

	for (int i = 0; i < fields.count; i++)
	{
		const SchemaField *field = fields.items[i].field;
		const AlignedField *parent = fields.items[i].parent;

		/* price.value takes its meaning from its parent. */
		bool is_value = parent != NULL && pg_strcasecmp(field->name, "value") == 0;

		host_check();
		if (!field->floating || (is_value && parent->field->floating))
			continue;
		if (names_money(policy, field->name) ||
			(is_value && names_money(policy, parent->field->name)))
			object(findings, policy, field->path,
				   psprintf("Field \"%s\" holds money as %s, and binary floating point cannot hold "
							"0.10 exactly.",
							field->path, field->type),
				   "Use a decimal, a whole number of minor units, or a string.");
	}
}

static bool
has_type(const SchemaField *field, const Jv *types)
{
	for (int i = 0; i < types->count; i++)
		if (strcmp(types->items[i]->text, field->type) == 0 ||
			(strcmp(types->items[i]->text, "enum") == 0 && field->symbols != NULL))
			return true;
	return types->count == 0;
}

static bool
is_subset(const Jv *some, const Jv *all)
{
	Map members = {0};

	for (int i = 0; i < all->count; i++)
		map_put_text(&members, jv_text(all->items[i]), all);
	for (int i = 0; i < some->count; i++)
		if (map_get_text(&members, jv_text(some->items[i])) == NULL)
			return false;
	return true;
}

/* What is wrong with the field at "path", or NULL. */
static const char *
required_field_problem(AlignedFields fields, const char *path, const Policy *policy)
{
	const Jv *types = option_list(policy, "type");
	const Jv *symbols = jv_get(policy->options, "symbols");
	const SchemaField *field = NULL;

	for (int i = 0; field == NULL && i < fields.count; i++)
		if (strcmp(fields.items[i].field->path, path) == 0)
			field = fields.items[i].field;

	if (field == NULL)
		return psprintf("The schema must have a field \"%s\".", path);
	if (!has_type(field, types))
		return psprintf("Field \"%s\" must have the type %s, not \"%s\".", path,
						jv_text(jv_get(policy->options, "type")), field->type);
	if (symbols != NULL && (field->symbols == NULL || !is_subset(symbols, field->symbols) ||
							!is_subset(field->symbols, symbols)))
		return psprintf("Field \"%s\" must be an enum of exactly %s.", path, jv_text(symbols));
	return NULL;
}

static void
apply_required_field(Review *review, const Policy *policy, Findings *findings)
{
	const Jv *paths = option_list(policy, "path");

	for (int i = 0; i < paths->count; i++)
	{
		const char *path = paths->items[i]->text;
		const char *problem = required_field_problem(review_fields(review), path, policy);

		if (problem != NULL)
			object(findings, policy, path, problem, NULL);
	}
}

static const Jv **
field_tags_under_review(const Review *review, AlignedFields fields)
{
	if (review->proposal != NULL)
		return tags_of_fields(fields, &review->proposal->content, review->proposal->parsed.targets);

	const Version *stored =
		store_require_version(review->subject.qualified, review->version, STATE_DELETED);

	return tags_of_fields(fields, &stored->content, store_targets(stored));
}

/* The schema as rows of the view "fields". */
static Arg
fields_argument(Review *review)
{
	AlignedFields fields = review_fields(review);
	const char *subject = review->subject.qualified;
	int version = review->version != 0 ? review->version : store_next_version(subject);
	Jv *rows = jv_array();
	Repeats repeats = {0};
	const Jv **tags = field_tags_under_review(review, fields);

	for (int i = 0; i < fields.count; i++)
	{
		const SchemaField *field = fields.items[i].field;
		Jv *row = jv_object();

		jv_set(row, "subject", jv_string(subject));
		jv_set(row, "version", jv_integer(version));
		jv_set(row, "path", jv_string(field->path));
		jv_set(row, "name", jv_string(field->name));
		jv_set(row, "type", jv_string(repeats_text(&repeats, field->type)));
		jv_set(row, "nullable", jv_boolean(field->nullable));
		set_text_or_null(row, "default_value", repeats_json(&repeats, field->default_value));
		set_text_or_null(row, "doc", repeats_text(&repeats, field->doc));
		jv_set(row, "deprecated", jv_boolean(field->deprecated));
		jv_set(row, "tags", tags[i] != NULL ? tags[i] : jv_array());
		jv_append(rows, row);
	}
	return arg_selected(
		QUERY("SELECT ARRAY(SELECT jsonb_populate_recordset(NULL::schemareg.fields, "
			  "$1)), 'schemareg.fields[]'::regtype::bigint",
			  arg_json(rows)));
}

static void
apply_function(Review *review, const Policy *policy, Findings *findings)
{
	UserFunction function = {FUNCTION_RULE, policy->rule, policy->author};
	const char *problem = user_function_problem(function);

	if (problem != NULL)
	{
		object(findings, policy, "", problem, "An admin can set the policy again, or drop it.");
		return;
	}

	const Jv *rows = user_function_run(function, (const Arg[]){arg_text(review->subject.qualified),
															   fields_argument(review),
															   arg_json(policy->options),
															   {0}});

	for (int i = 0; i < rows->count; i++)
	{
		const Jv *row = rows->items[i];
		const char *path = jv_get_text(row, "path");
		const char *message = row->kind == JV_STRING ? row->text : jv_get_text(row, "message");

		if (message != NULL || path != NULL)
			object(findings, policy, path != NULL ? path : "",
				   message != NULL ? message : psprintf("Field \"%s\" is against the rule.", path),
				   NULL);
	}
}

/* Consumers declare what they read now, which says nothing about a stored version. */
static void
apply_protect_consumers(Review *review, const Policy *policy, Findings *findings)
{
	if (review->version == 0)
		impact_report(review, policy->rule, policy->severity, findings);
}

void
schema_rule_apply(Review *review, const Policy *policy, Findings *findings)
{
	static void (*const judges[POLICY_FUNCTION + 1])(Review *, const Policy *, Findings *) = {
		[POLICY_MINIMUM_LEVEL] = apply_minimum_level,
		[POLICY_DEPRECATE_BEFORE_REMOVE] = apply_deprecate_before_remove,
		[POLICY_NO_FLOAT_MONEY] = apply_no_float_money,
		[POLICY_REQUIRED_FIELD] = apply_required_field,
		[POLICY_PROTECT_CONSUMERS] = apply_protect_consumers,
		[POLICY_FUNCTION] = apply_function,
	};

	if (judges[policy->kind] != NULL)
		judges[policy->kind](review, policy, findings);
}
