/*
 * check_tables.c
 *	  check_tables(): the findings on bound tables as they are now.
 *
 * The view attention calls it for every table, perhaps from a monitor, and two
 * migrations may each call it while they hold their own tables.  So then it waits
 * for no table, and it never keeps the lock on one.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "storage/lmgr.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "backend/attempt.h"
#include "backend/operation.h"
#include "backend/result.h"
#include "tables/binding/table_review.h"
#include "tables/table_rights.h"

PG_FUNCTION_INFO_V1(schemareg_check_tables);

typedef struct TableFinding
{
	const char *subject;
	const char *column; /* or NULL */
	Finding finding;
} TableFinding;

typedef struct Check
{
	Binding binding;
	List *findings; /* of TableFinding */
	bool is_done;
} Check;

static const Finding table_missing = {
	SEVERITY_ERROR,
	"table_missing",
	"",
	0,
	"The table does not exist.",
	"Committing its DROP unbinds it. If that is past, call unbind_table() with the subject."};

static const Finding not_watched = {
	SEVERITY_ERROR,
	"not_watched",
	"",
	0,
	"The event triggers schemareg_ddl and schemareg_drop are disabled or gone, so migrations are "
	"not judged.",
	"Enable them, or call bind_table() again."};

static const Finding table_locked = {
	SEVERITY_INFO,
	"table_locked",
	"",
	0,
	"Another transaction has locked the table, so it was not checked.",
	"Give check_tables() the table's name, and it waits."};

static void
add_finding(Check *check, const char *subject, const char *column, const Finding *finding)
{
	TableFinding *item = palloc(sizeof(TableFinding));

	*item = (TableFinding){subject, column, *finding};
	check->findings = lappend(check->findings, item);
}

static void
check_review(Check *check, TableReview *review)
{
	Findings *findings = &review->findings;

	table_review(review, true);
	if (review->submission.content.text != NULL && !review->is_registered &&
		!findings_have_error(findings))
		findings_add(findings, SEVERITY_INFO, "not_registered", "",
					 "The table's schema would pass, but is not registered yet.", NULL);

	for (int severity = SEVERITY_ERROR; severity >= SEVERITY_INFO; severity--)
		for (int i = 0; i < findings->count; i++)
			if ((int) findings->items[i].severity == severity)
				add_finding(check, review->submission.subject.qualified,
							finding_column(review, &findings->items[i]), &findings->items[i]);
}

static void
check_binding(Check *check)
{
	Binding *binding = &check->binding;
	Oid named =
		get_relname_relid(binding->table_name, get_namespace_oid(binding->schema_name, true));

	if (OidIsValid(named) && !ConditionalLockRelationOid(named, AccessShareLock))
	{
		add_finding(check, binding->subject, NULL, &table_locked);
		return;
	}

	Oid relation = binding_relation(binding);

	if (!OidIsValid(relation))
	{
		add_finding(check, binding->subject, NULL, &table_missing);
		return;
	}
	binding_aim(binding, relation);

	List *reviews = all_reviews(binding, relation);

	for (int i = 0; i < list_length(reviews); i++)
		check_review(check, list_nth(reviews, i));
}

/* Only an abort gives up the locks that a subtransaction took. */
static void
check_and_abort(void *check)
{
	check_binding(check);
	((Check *) check)->is_done = true;
	elog(ERROR, "the table has been checked");
}

static void
list_findings(ResultSet *result, const Binding *binding, bool is_watched)
{
	Check check = {*binding};
	ListCell *cell;

	if (!is_watched)
		add_finding(&check, binding->subject, NULL, &not_watched);

	ErrorData *error = attempt(check_and_abort, &check);

	if (!check.is_done)
		ReThrowError(error);
	foreach (cell, check.findings)
	{
		const TableFinding *item = lfirst(cell);
		const Finding *finding = &item->finding;

		RESULT_ROW(result, arg_text(binding_table(&check.binding)), arg_text(item->subject),
				   arg_text(severity_name(finding->severity)), arg_text(finding->rule),
				   arg_text(item->column), arg_text(finding->path), arg_nonzero(finding->version),
				   arg_text(finding->message), arg_text(finding->hint));
	}
}

Datum
schemareg_check_tables(PG_FUNCTION_ARGS)
{
	ResultSet *result = result_of_call(fcinfo);
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "schemareg table", ALLOCSET_DEFAULT_SIZES);
	ListCell *cell;

	operation_begin();

	List *bindings = PG_ARGISNULL(0) ? bindings_all() : bindings_of(required_relation(fcinfo));
	bool is_watched = bindings_are_watched();

	foreach (cell, bindings)
	{
		MemoryContext outer = MemoryContextSwitchTo(scratch);

		list_findings(result, lfirst(cell), is_watched);
		MemoryContextSwitchTo(outer);
		MemoryContextReset(scratch);
	}
	operation_end();
	return (Datum) 0;
}
