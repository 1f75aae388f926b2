/*
 * enforce.c
 *	  Holding a bound table to its subjects: the refusal, the warnings and the new version.
 */
#include "postgres.h"

#include "utils/acl.h"
#include "utils/builtins.h"

#include "backend/operation.h"
#include "backend/refusal.h"
#include "catalog/owners.h"
#include "registry/registry.h"
#include "tables/binding/enforce.h"
#include "tables/row_type.h"

#define MAX_SHOWN_FINDINGS 10

/* The call that gives the reviewed schema, for a waiver to name.  Defaults are left out. */
static const char *
schema_call(const TableReview *review)
{
	const Binding *binding = review->binding;
	const Style *style = &binding->style;
	const Binding *implied = binding_in_style(review->relation, style->name, style->format->name);
	Jv *options = jv_copy(style->options);
	Bytes call = {0};

	if (!style->is_debezium)
		jv_set(options, "subject", jv_string(review->submission.subject.qualified));
	bytes_printf(&call, "schemareg.table_schema(%s, '%s'",
				 quote_literal_cstr(relation_name(review->relation)), style->name);
	if (style->format != &avro_format)
		bytes_printf(&call, ", '%s'", style->format->name);
	if (review->part != PART_VALUE)
		bytes_printf(&call, ", part => '%s'", part_names[review->part]);
	if (implied == NULL || implied->key != binding->key)
		bytes_printf(&call, ", options => %s", quote_literal_cstr(jv_text(options)));
	bytes_append_char(&call, ')');
	return call.data;
}

static void
add_once(Bytes *lines, const char *line)
{
	if (line != NULL && strstr(bytes_text(lines), line) == NULL)
		bytes_printf(lines, "%s%s", lines->length > 0 ? "\n" : "", line);
}

static Wording
word_break(const TableReview *review)
{
	const char *table = relation_name(review->relation);
	const char *subject = review->submission.subject.qualified;
	const Finding *first = NULL;
	Bytes detail = {0};
	Bytes hint = {0};
	int errors = 0;

	for (int i = 0; i < review->findings.count; i++)
	{
		const Finding *finding = &review->findings.items[i];

		if (finding->severity != SEVERITY_ERROR || ++errors > MAX_SHOWN_FINDINGS)
			continue;
		first = first != NULL ? first : finding;
		add_once(&detail, finding->message);
		add_once(&hint, finding->hint);
	}
	if (first == NULL)
		elog(ERROR, "a table's review has no error to word");
	if (errors > MAX_SHOWN_FINDINGS)
		add_once(&detail, psprintf("There are %d more, which check_tables() lists.",
								   errors - MAX_SHOWN_FINDINGS));
	if (review->binding->on_change != ON_CHANGE_WARN && review->submission.content.text != NULL)
		add_once(&hint, psprintf("To go ahead regardless, an admin can end the transaction with "
								 "SELECT schemareg.waive(%s, %s, 'why').",
								 quote_literal_cstr(subject), schema_call(review)));

	const char *column = finding_column(review, first);
	const char *culprit = column != NULL ? psprintf("column \"%s\" of table %s", column, table)
										 : psprintf("table %s", table);

	return (Wording){review->broken_level != NULL
						 ? psprintf("%s is not %s compatible with version %d of \"%s\"", culprit,
									review->broken_level, first->version, subject)
						 : psprintf("%s breaks rule %s of \"%s\"", culprit, first->rule, subject),
					 detail.data, hint.data};
}

static void
warn_of(const TableReview *review)
{
	int shown = 0;

	for (int i = 0; i < review->findings.count && shown < MAX_SHOWN_FINDINGS; i++)
	{
		const Finding *finding = &review->findings.items[i];

		if (finding->severity != SEVERITY_WARNING)
			continue;
		shown++;
		tell_client(WARNING, (Wording){psprintf("%s: %s", finding->rule, finding->message),
									   psprintf("Table %s is bound to \"%s\".",
												relation_name(review->relation),
												review->submission.subject.qualified),
									   finding->hint});
	}
}

/* With the rights of whoever bound the table, as they are now; failing that, the actor's own. */
static void
register_vouched(const TableReview *review)
{
	const Binding *binding = review->binding;
	const Oid vouchers[] = {get_role_oid(binding->bound_by, true), operation_caller()};

	for (size_t i = 0; i < lengthof(vouchers); i++)
	{
		if (!OidIsValid(vouchers[i]))
			continue;
		operation_begin_vouched(operation_caller(), vouchers[i]);

		bool may_write = caller_may_write(review->submission.subject);

		if (may_write)
			registry_register(&review->submission);
		operation_end();
		if (may_write)
			return;
	}
	refuse_worded(
		REFUSE_NOT_ALLOWED,
		(Wording){psprintf("permission denied to register the schema of table %s in \"%s\"",
						   relation_name(review->relation), review->submission.subject.qualified),
				  psprintf("Role \"%s\" bound the table, and may not write to that subject now.",
						   binding->bound_by),
				  "Have a role that may call bind_table() again, or an admin unbind_table()."});
}

void
enforce_reviews(List *reviews, bool with_warnings)
{
	ListCell *cell;

	foreach (cell, reviews)
	{
		TableReview *review = lfirst(cell);

		table_review(review, with_warnings);
		if (!findings_have_error(&review->findings))
			continue;
		if (review->binding->on_change != ON_CHANGE_WARN)
			refuse_worded(review->broken_level != NULL ? REFUSE_INCOMPATIBLE : REFUSE_POLICY,
						  word_break(review));
		if (with_warnings)
			tell_client(WARNING, word_break(review));
	}
	for (int i = 0; with_warnings && i < list_length(reviews); i++)
		warn_of(list_nth(reviews, i));
}

void
register_reviewed(List *reviews)
{
	ListCell *cell;

	foreach (cell, reviews)
	{
		const TableReview *review = lfirst(cell);

		if (review->binding->on_change == ON_CHANGE_REGISTER &&
			review->submission.content.text != NULL && !review->is_registered)
			register_vouched(review);
	}
}
