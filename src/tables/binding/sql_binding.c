/*
 * sql_binding.c
 *	  bind_table() and unbind_table().
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "backend/call.h"
#include "backend/member.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "catalog/config.h"
#include "catalog/owners.h"
#include "tables/binding/enforce.h"
#include "tables/row_type.h"
#include "tables/table_rights.h"

PG_FUNCTION_INFO_V1(schemareg_bind_table);
PG_FUNCTION_INFO_V1(schemareg_unbind_table);

static Binding
binding_from_call(FunctionCallInfo fcinfo, Oid relation)
{
	const char *subject = optional_text(fcinfo, 1);
	const Jv *options = optional_json(fcinfo, 4);
	const char *on_change = optional_text(fcinfo, 5);
	Binding binding = {.style = style_make(required_text(fcinfo, 2, "style"),
										   required_text(fcinfo, 3, "schema_type"), options),
					   .bound_by = GetUserNameFromId(operation_caller(), false)};

	if (subject == NULL && !binding.style.is_debezium)
		subject = member_text(options, "subject");
	binding.subject_follows = subject == NULL && binding.style.is_debezium;
	binding.subject =
		subject_parse(subject != NULL ? subject : style_subject(&binding.style, relation))
			.qualified;
	binding.on_change = on_change != NULL			? on_change_named(on_change)
						: binding.style.is_debezium ? ON_CHANGE_CHECK
													: ON_CHANGE_REGISTER;
	binding_aim(&binding, relation);
	return binding;
}

static void
require_writer_of(List *reviews, const char *action)
{
	ListCell *cell;

	foreach (cell, reviews)
	{
		Subject subject = ((TableReview *) lfirst(cell))->submission.subject;

		subject_check(subject);
		require_subject_writer(subject, action);
	}
}

/* The key of the table's own binding to the subject, which is then replaced; or 0. */
static int64
key_to_replace(const Binding *binding, Oid relation)
{
	const Binding *holder = binding_of_subject(binding->subject);
	Oid held = holder != NULL ? binding_relation(holder) : InvalidOid;

	if (OidIsValid(held) && held != relation)
		refuse_worded(REFUSE_INVALID_ARGUMENT,
					  (Wording){psprintf("subject \"%s\" is already bound to table %s",
										 binding->subject, relation_name(held)),
								.hint = "Call unbind_table() first."});
	return holder != NULL ? holder->key : 0;
}

Datum
schemareg_bind_table(PG_FUNCTION_ARGS)
{
	operation_begin();
	operation_set_reason(optional_text(fcinfo, 6));

	Oid relation = required_relation(fcinfo);

	require_table_owner(relation, "bind");
	if (get_rel_persistence(relation) == RELPERSISTENCE_TEMP)
		refuse(REFUSE_INVALID_ARGUMENT, "a temporary table cannot be bound");

	Binding binding = binding_from_call(fcinfo, relation);
	List *reviews = all_reviews(&binding, relation);

	require_writer_of(reviews, "bind a table to");

	/* A table that has no schema at all is the caller's mistake, even under "warn". */
	(void) style_schema(&binding.style, relation, PART_VALUE, NULL);

	operation_lock();
	binding.key = key_to_replace(&binding, relation);
	binding.digest = table_digest(&binding, relation);

	/* The gate raises the warnings of what it registers. */
	enforce_reviews(reviews, binding.on_change != ON_CHANGE_REGISTER);
	register_reviewed(reviews);
	binding_store(&binding, relation);
	operation_end();
	PG_RETURN_TEXT_P(cstring_to_text(binding.subject));
}

/* Of the table, the subject, or both. */
static List *
bindings_from_call(FunctionCallInfo fcinfo)
{
	const char *subject = optional_text(fcinfo, 1);
	Binding *named = subject != NULL ? binding_of_subject(subject_parse(subject).qualified) : NULL;

	if (PG_ARGISNULL(0) && subject != NULL)
	{
		if (named == NULL)
			refuse(REFUSE_NOT_FOUND, psprintf("no table is bound to \"%s\"", subject));
		return list_make1(named);
	}

	Oid relation = required_relation(fcinfo);
	List *bindings = subject == NULL										? bindings_of(relation)
					 : named != NULL && binding_relation(named) == relation ? list_make1(named)
																			: NIL;

	if (bindings == NIL)
		refuse(REFUSE_NOT_FOUND, psprintf("table %s is not bound%s", relation_name(relation),
										  subject != NULL ? psprintf(" to \"%s\"", subject) : ""));
	return bindings;
}

static void
require_unbinder(List *bindings)
{
	ListCell *cell;

	foreach (cell, bindings)
	{
		const Binding *binding = lfirst(cell);
		Oid relation = binding_relation(binding);

		require_subject_writer(config_follow_alias(subject_parse(binding->subject)),
							   "unbind a table from");
		if (OidIsValid(relation) && !caller_has_right(RIGHT_ADMIN))
			require_table_owner(relation, "unbind");
	}
}

Datum
schemareg_unbind_table(PG_FUNCTION_ARGS)
{
	ListCell *cell;

	operation_begin();
	operation_set_reason(optional_text(fcinfo, 2));
	require_unbinder(bindings_from_call(fcinfo));
	operation_lock();

	/* The writer that we waited for may have changed them. */
	List *bindings = bindings_from_call(fcinfo);

	require_unbinder(bindings);
	foreach (cell, bindings)
		binding_remove(lfirst(cell));
	operation_end();
	PG_RETURN_INT32(list_length(bindings));
}
