/*
 * validate.c
 *	  The keywords that apply subschemas.
 *
 * "unevaluatedProperties" and "unevaluatedItems" need to know which members the
 * other keywords looked at.  Only a node that has one of them makes an array of
 * marks, one for each member, and it hands that down to every subschema that
 * applies to the same value.  Everywhere else "marks" is NULL.
 */
#include <string.h>

#include "formats/base/invariant.h"
#include "formats/jsonschema/validate.h"

/* A value and where it stands. */
typedef struct Instance
{
	const Jv *value;
	const JsPath *path;
	bool *marks;
} Instance;

static bool check(JsValidator *validator, const JsNode *node, Instance at);

static void
mark(Instance at, int index)
{
	Assert(index < at.value->count);
	if (at.marks != NULL)
		at.marks[index] = true;
}

static bool *
new_marks(JsValidator *validator, const Jv *value)
{
	budget_spend(&validator->budget, 2 + value->count / 16);
	return host_alloc(value->count + 1);
}

static void
merge_marks(Instance into, const bool *marks)
{
	for (int i = 0; into.marks != NULL && i < into.value->count; i++)
		into.marks[i] |= marks[i];
}

/* A check whose failure is no violation, and leaves no marks. */
static bool
attempt(JsValidator *validator, const JsNode *node, Instance at)
{
	Findings *violations = validator->violations;
	bool *marks = at.marks != NULL ? new_marks(validator, at.value) : NULL;

	validator->violations = NULL;

	bool valid = check(validator, node, (Instance){at.value, at.path, marks});

	validator->violations = violations;
	if (marks != NULL)
	{
		if (valid)
			merge_marks(at, marks);
		host_free(marks);
	}
	return valid;
}

static JsPath
member_path(Instance at, int index)
{
	if (at.value->kind == JV_ARRAY)
		return (JsPath){.parent = at.path, .step = STEP_ITEM, .position = index + 1};
	return (JsPath){.parent = at.path, .step = STEP_PROPERTY, .name = at.value->members[index].key};
}

static bool
check_member(JsValidator *validator, const JsNode *node, Instance at, int index)
{
	JsPath path = member_path(at, index);
	bool is_item = at.value->kind == JV_ARRAY;

	mark(at, index);
	if (js_is_false(node))
		return VIOLATION(validator, &path, "not_allowed", "The schema does not allow this %s.",
						 is_item ? "item" : "property");
	return check(
		validator, node,
		(Instance){is_item ? at.value->items[index] : at.value->members[index].value, &path, NULL});
}

static bool
check_name(JsValidator *validator, const JsNode *names, Instance at, int index)
{
	const JvMember *member = &at.value->members[index];
	Jv name = {.kind = JV_STRING, .text = member->key, .length = member->key_length};
	JsPath path = member_path(at, index);

	return attempt(validator, names, (Instance){&name, &path, NULL}) ||
		   VIOLATION(validator, &path, "property_names",
					 "The name %s does not fit \"propertyNames\".", js_value_excerpt(&name));
}

static bool
check_property(JsValidator *validator, const JsObjectRules *rules, Instance at, int index,
			   int *required_found)
{
	const JvMember *member = &at.value->members[index];
	const JsEntry *declared = js_entry(&rules->properties, member->key, member->key_length);
	bool is_additional = declared == NULL;
	bool valid = true;

	/* Paid for without the call to the host; the next check will notice a debt. */
	validator->budget.steps_left -= 1 + (int64_t) member->key_length / 16;
	*required_found += declared != NULL && declared->is_required;
	if (declared != NULL)
		REQUIRE(validator, valid, check_member(validator, declared->node, at, index));
	for (int i = 0; i < rules->patterns.count; i++)
	{
		const JsEntry *entry = &rules->patterns.items[i];

		if (!js_pattern_matches(entry->pattern, member->key, member->key_length,
								&validator->matcher, &validator->budget))
			continue;
		is_additional = false;
		REQUIRE(validator, valid, check_member(validator, entry->node, at, index));
	}
	if (is_additional && rules->additional != NULL)
		REQUIRE(validator, valid, check_member(validator, rules->additional, at, index));
	if (rules->names != NULL)
		REQUIRE(validator, valid, check_name(validator, rules->names, at, index));
	return valid;
}

static bool
has_property(JsValidator *validator, Instance at, const char *name, size_t length)
{
	budget_spend(&validator->budget, 1 + (int64_t) length / 16);
	return jv_get_of_length(at.value, name, length) != NULL;
}

static bool
check_required(JsValidator *validator, const JsEntries *required, Instance at)
{
	bool valid = true;

	for (int i = 0; i < required->count; i++)
	{
		const JsEntry *entry = &required->items[i];
		JsPath path = {.parent = at.path, .step = STEP_PROPERTY, .name = entry->name};

		REQUIRE(validator, valid,
				has_property(validator, at, entry->name, entry->length) ||
					VIOLATION(validator, &path, "required", "The required property %s is missing.",
							  js_quote(entry->name, entry->length)));
	}
	return valid;
}

static bool
check_dependencies(JsValidator *validator, const JsObjectRules *rules, Instance at)
{
	bool valid = true;

	for (int i = 0; i < rules->dependent_names.count; i++)
	{
		const JsEntry *entry = &rules->dependent_names.items[i];
		bool applies = has_property(validator, at, entry->name, entry->length);

		for (int j = 0; applies && j < entry->names->count; j++)
		{
			const Jv *name = entry->names->items[j];
			JsPath path = {.parent = at.path, .step = STEP_PROPERTY, .name = name->text};

			REQUIRE(validator, valid,
					has_property(validator, at, name->text, name->length) ||
						VIOLATION(validator, &path, "dependent_required",
								  "The property %s is missing, and %s needs it.",
								  js_value_excerpt(name), js_quote(entry->name, entry->length)));
		}
	}
	for (int i = 0; i < rules->dependent_schemas.count; i++)
	{
		const JsEntry *entry = &rules->dependent_schemas.items[i];

		if (has_property(validator, at, entry->name, entry->length))
			REQUIRE(validator, valid, check(validator, entry->node, at));
	}
	return valid;
}

static bool
is_container(const Jv *value)
{
	return value->kind == JV_OBJECT || value->kind == JV_ARRAY;
}

/*
 * With no violations to list in order, scalars go first.  One of them usually tells the
 * branches of a union apart, and a recursive union would take exponential time if each
 * wrong branch were followed down before that.
 */
static bool
check_object(JsValidator *validator, const JsObjectRules *rules, Instance at)
{
	int count = at.value->count;
	int first_deferred = count;
	int required_found = 0;
	bool valid = true;

	REQUIRE(validator, valid,
			js_check_range(validator, rules->size, count, at.path, "properties", "properties"));
	for (int i = 0; i < count; i++)
	{
		if (validator->violations != NULL || !is_container(at.value->members[i].value))
			REQUIRE(validator, valid, check_property(validator, rules, at, i, &required_found));
		else
		{
			validator->budget.steps_left--;
			first_deferred = i < first_deferred ? i : first_deferred;
		}
	}
	for (int i = first_deferred; i < count; i++)
	{
		if (is_container(at.value->members[i].value))
			REQUIRE(validator, valid, check_property(validator, rules, at, i, &required_found));
	}
	if (required_found < rules->required.count)
		REQUIRE(validator, valid, check_required(validator, &rules->required, at));
	return check_dependencies(validator, rules, at) && valid;
}

static bool
check_unique(JsValidator *validator, Instance at)
{
	JsValueSet seen = {0};
	bool valid = true;

	for (int i = 0; at.value->count > 1 && i < at.value->count; i++)
	{
		JsPath path = member_path(at, i);

		REQUIRE(validator, valid,
				js_set_add(&seen, at.value->items[i], &validator->budget) ||
					VIOLATION(validator, &path, "unique_items",
							  "The item %s is repeated, and items must be unique.",
							  js_value_excerpt(at.value->items[i])));
	}
	return valid;
}

static bool
check_contains(JsValidator *validator, const JsNode *node, Instance at)
{
	const JsArrayRules *rules = node->array;
	int64_t matches = 0;

	for (int i = 0; i < at.value->count; i++)
	{
		if (!attempt(validator, rules->contains, (Instance){at.value->items[i], NULL, NULL}))
			continue;
		matches++;
		if (node->resource->draft == DRAFT_2020)
			mark(at, i);
	}
	return js_check_range(validator, rules->matches, matches, at.path, "contains",
						  "items that fit \"contains\"");
}

static bool
check_array(JsValidator *validator, const JsNode *node, Instance at)
{
	const JsArrayRules *rules = node->array;
	bool valid = true;

	REQUIRE(validator, valid,
			js_check_range(validator, rules->size, at.value->count, at.path, "items", "items"));
	for (int i = 0; i < at.value->count; i++)
	{
		const JsNode *item = i < rules->tuple.count ? rules->tuple.items[i] : rules->rest;

		if (item == NULL)
			break;
		REQUIRE(validator, valid, check_member(validator, item, at, i));
	}
	if (rules->unique)
		REQUIRE(validator, valid, check_unique(validator, at));
	if (rules->contains != NULL)
		REQUIRE(validator, valid, check_contains(validator, node, at));
	return valid;
}

/* The one branch that takes values of this type, as in a nullable object, or NULL. */
static const JsNode *
intended_branch(JsNodes branches, const Jv *value)
{
	int type = js_value_type(value);
	const JsNode *intended = NULL;

	for (int i = 0; i < branches.count; i++)
	{
		const JsNode *branch = branches.items[i];
		const JsNode *target = branch->ref != NULL ? branch->ref->target : NULL;

		if ((branch->types & type) == 0 || (target != NULL && (target->types & type) == 0))
			continue;
		if (intended != NULL)
			return NULL;
		intended = branch;
	}
	return intended;
}

/*
 * The first branch that fits settles an "anyOf", unless marks are wanted: then
 * every branch that fits counts as having looked at its members.
 *
 * When none fits, "fits no branch" tells the caller little.  If the value's type
 * leaves only one branch that can have been meant, its violations are given
 * instead.
 */
static bool
check_union(JsValidator *validator, JsNodes branches, bool exactly_one, Instance at)
{
	const char *keyword = exactly_one ? "oneOf" : "anyOf";
	const char *rule = exactly_one ? "one_of" : "any_of";
	int fitting = 0;

	for (int i = 0; i < branches.count; i++)
	{
		if (!attempt(validator, branches.items[i], at))
			continue;
		if (!exactly_one && at.marks == NULL)
			return true;
		if (++fitting > 1 && exactly_one)
			return VIOLATION(validator, at.path, rule,
							 "The value %s fits more than one branch of \"oneOf\".",
							 js_value_excerpt(at.value));
	}
	if (fitting > 0 || validator->violations == NULL)
		return fitting > 0;

	const JsNode *intended = intended_branch(branches, at.value);

	if (intended != NULL)
		return check(validator, intended, at);
	return VIOLATION(validator, at.path, rule, "The value %s fits no branch of \"%s\".",
					 js_value_excerpt(at.value), keyword);
}

static bool
check_logic(JsValidator *validator, const JsNode *node, Instance at)
{
	const JsLogic *logic = node->logic;
	bool valid = true;

	for (int i = 0; i < logic->all_of.count; i++)
		REQUIRE(validator, valid, check(validator, logic->all_of.items[i], at));
	if (js_has(node, FAMILY_ANY_OF))
		REQUIRE(validator, valid, check_union(validator, logic->any_of, false, at));
	if (js_has(node, FAMILY_ONE_OF))
		REQUIRE(validator, valid, check_union(validator, logic->one_of, true, at));
	if (logic->negated != NULL &&
		attempt(validator, logic->negated, (Instance){at.value, at.path, NULL}))
		REQUIRE(validator, valid,
				VIOLATION(validator, at.path, "not", "The value %s is excluded by \"not\".",
						  js_value_excerpt(at.value)));
	if (logic->condition != NULL)
	{
		const JsNode *consequence =
			attempt(validator, logic->condition, at) ? logic->then : logic->otherwise;

		if (consequence != NULL)
			REQUIRE(validator, valid, check(validator, consequence, at));
	}
	return valid;
}

/* A dynamic reference goes to the outermost resource in scope that has its anchor. */
static const JsNode *
target_of(JsValidator *validator, const JsReference *reference)
{
	const JsNode *target = reference->target;

	if (target == NULL)
		host_raise(FAULT_INVALID_SCHEMA,
				   "the schema refers to %s, which is none of its references and is never fetched",
				   js_quote(reference->text, strlen(reference->text)));
	for (const JsScope *scope = validator->scope; reference->anchor != NULL && scope != NULL;
		 scope = scope->outer)
	{
		const JsNode *found = map_get_text(&scope->resource->dynamic_anchors, reference->anchor);

		budget_spend(&validator->budget, 1 + (int64_t) strlen(reference->anchor) / 16);
		if (found != NULL)
			target = found;
	}
	return target;
}

static bool
check_keywords(JsValidator *validator, const JsNode *node, Instance at)
{
	bool valid = true;

	REQUIRE(validator, valid, js_check_scalars(validator, node, at.value, at.path));
	if (node->object != NULL && at.value->kind == JV_OBJECT)
		REQUIRE(validator, valid, check_object(validator, node->object, at));
	if (node->array != NULL && at.value->kind == JV_ARRAY)
		REQUIRE(validator, valid, check_array(validator, node, at));
	if (node->ref != NULL)
		REQUIRE(validator, valid, check(validator, target_of(validator, node->ref), at));
	if (node->dynamic_ref != NULL)
		REQUIRE(validator, valid, check(validator, target_of(validator, node->dynamic_ref), at));
	if (node->logic != NULL)
		REQUIRE(validator, valid, check_logic(validator, node, at));
	return valid;
}

static bool
check_with_unevaluated(JsValidator *validator, const JsNode *node, const JsNode *unevaluated,
					   Instance outer)
{
	Instance at = {outer.value, outer.path, new_marks(validator, outer.value)};
	bool valid = true;

	REQUIRE(validator, valid, check_keywords(validator, node, at));
	for (int i = 0; i < at.value->count; i++)
	{
		if (!at.marks[i])
			REQUIRE(validator, valid, check_member(validator, unevaluated, at, i));
	}
	merge_marks(outer, at.marks);
	host_free(at.marks);
	return valid;
}

static bool
check(JsValidator *validator, const JsNode *node, Instance at)
{
	JsScope scope = {validator->scope, node->resource};
	const JsNode *unevaluated = NULL;

	budget_spend(&validator->budget, 1);
	if (at.value == validator->wildcard)
		return node->types != 0;
	if (++validator->depth > JS_MAX_VALIDATION_DEPTH)
		host_raise(FAULT_OVER_LIMIT,
				   "validating goes more than %d subschemas deep; does a \"$ref\" lead back to "
				   "itself?",
				   JS_MAX_VALIDATION_DEPTH);
	if (scope.outer == NULL || scope.outer->resource != node->resource)
		validator->scope = &scope;

	if (at.value->kind == JV_OBJECT && node->object != NULL)
		unevaluated = node->object->unevaluated;
	else if (at.value->kind == JV_ARRAY && node->array != NULL)
		unevaluated = node->array->unevaluated;

	bool valid = unevaluated != NULL ? check_with_unevaluated(validator, node, unevaluated, at)
									 : check_keywords(validator, node, at);

	validator->scope = scope.outer;
	validator->depth--;
	return valid;
}

bool
js_fits(JsValidator *validator, const JsNode *node, const Jv *value, Findings *violations)
{
	validator->violations = violations;
	return check(validator, node, (Instance){value, NULL, NULL});
}

bool
js_fits_all(JsValidator *validator, JsNodes nodes, const Jv *value)
{
	for (int i = 0; i < nodes.count; i++)
	{
		if (!js_fits(validator, nodes.items[i], value, NULL))
			return false;
	}
	return true;
}
