/*
 * answers.c
 *	  What a set of files came to, and the SQL functions that ask.
 */
#include "postgres.h"

#include "backend/call.h"
#include "backend/operation.h"
#include "files/answers.h"

/* In an error's detail, or as warnings. */
#define MAX_FINDINGS_TOLD 20

PG_FUNCTION_INFO_V1(schemareg_review_files);
PG_FUNCTION_INFO_V1(schemareg_register_files);

static const char *const action_names[] = {
	[ACTION_BLOCKED] = "blocked",	  [ACTION_REFUSED] = "refused",
	[ACTION_UNCHANGED] = "unchanged", [ACTION_SOURCE_UPDATED] = "source_updated",
	[ACTION_UPDATED] = "updated",	  [ACTION_CREATED] = "created",
};

static int
by_place(const ListCell *a_cell, const ListCell *b_cell)
{
	const FileFinding *a = lfirst(a_cell);
	const FileFinding *b = lfirst(b_cell);
	int order = strcmp(a->where.file->path, b->where.file->path);

	if (order == 0)
		order = a->where.place.line - b->where.place.line;
	if (order == 0)
		order = (int) b->finding.severity - (int) a->finding.severity;
	if (order == 0)
		order = a->where.place.column - b->where.place.column;
	return order != 0 ? order : strcmp(a->finding.message, b->finding.message);
}

static List *
sorted_findings(const SchemaFiles *set)
{
	List *findings = list_copy(set->findings);

	list_sort(findings, by_place);
	return findings;
}

void
file_set_list_findings(const SchemaFiles *set, ResultSet *result)
{
	List *findings = sorted_findings(set);
	ListCell *cell;

	foreach (cell, findings)
	{
		const FileFinding *item = lfirst(cell);
		const Finding *finding = &item->finding;

		RESULT_ROW(result, arg_text(item->where.file->path), arg_int(item->where.place.line),
				   arg_int(item->where.place.column), arg_text(item->subject),
				   arg_text(severity_name(finding->severity)), arg_text(finding->rule),
				   arg_text(finding->path), arg_text(finding->message), arg_text(finding->hint),
				   arg_text(finding->consumer), arg_json(item->related), arg_json(item->example));
	}
}

void
file_outcome_add_row(const SchemaFile *file, const Outcome *outcome, ResultSet *result)
{
	bool holds = outcome != NULL && outcome->action >= ACTION_UNCHANGED;
	Arg id = arg_int(holds ? outcome->version->id : -1);

	id.is_null = !holds || outcome->version->id < 0;
	RESULT_ROW(result, arg_text(file->path),
			   arg_text(outcome != NULL ? outcome->subject.qualified : NULL),
			   arg_text(outcome != NULL ? file->format->format->name : NULL),
			   arg_text(outcome != NULL ? action_names[outcome->action] : "skipped"),
			   arg_nonzero(holds ? outcome->version->version : 0), id);
}

static const char *
finding_line(const FileFinding *item)
{
	return psprintf("%s:%d:%d: %s", item->where.file->path, item->where.place.line,
					item->where.place.column, item->finding.message);
}

Wording
file_set_refusal(const SchemaFiles *set)
{
	List *findings = sorted_findings(set);
	Bytes detail = {0};
	int errors = 0;
	ListCell *cell;

	foreach (cell, findings)
	{
		const FileFinding *item = lfirst(cell);

		if (item->finding.severity == SEVERITY_ERROR && ++errors <= MAX_FINDINGS_TOLD)
			bytes_printf(&detail, "%s%s", errors > 1 ? "\n" : "", finding_line(item));
	}
	return (Wording){.message = psprintf("no file was registered, since the set has %d %s", errors,
										 errors == 1 ? "error" : "errors"),
					 .detail = detail.data,
					 .hint = "review_files() lists every finding, with what to do about it."};
}

static void
raise_warnings(const SchemaFiles *set)
{
	List *findings = sorted_findings(set);
	int count = 0;
	ListCell *cell;

	foreach (cell, findings)
	{
		const FileFinding *item = lfirst(cell);

		if (item->finding.severity == SEVERITY_WARNING && ++count <= MAX_FINDINGS_TOLD)
			tell_client(WARNING,
						(Wording){.message = finding_line(item), .hint = item->finding.hint});
	}
	if (count > MAX_FINDINGS_TOLD)
		ereport(WARNING, errmsg("%d more warnings are not shown", count - MAX_FINDINGS_TOLD));
}

static SchemaFiles *
review_call(FunctionCallInfo fcinfo, int context_argument)
{
	required_datum(fcinfo, 0, "files");

	SchemaFiles *set =
		file_set_read(optional_json(fcinfo, 0),
					  context_parse(required_text(fcinfo, context_argument, "context")));

	file_set_review(set);
	return set;
}

Datum
schemareg_review_files(PG_FUNCTION_ARGS)
{
	operation_begin();
	file_set_list_findings(review_call(fcinfo, 1), result_of_call(fcinfo));
	operation_end();
	return (Datum) 0;
}

Datum
schemareg_register_files(PG_FUNCTION_ARGS)
{
	ResultSet *result = result_of_call(fcinfo);
	ListCell *cell;

	operation_begin();
	operation_set_reason(optional_text(fcinfo, 1));

	SchemaFiles *set = review_call(fcinfo, 2);

	if (set->has_error)
		refuse_worded(set->has_invalid_file ? REFUSE_INVALID_SCHEMA : REFUSE_INCOMPATIBLE,
					  file_set_refusal(set));
	file_set_register(set);
	raise_warnings(set);
	foreach (cell, set->files)
	{
		const SchemaFile *file = lfirst(cell);

		if (file->noutcomes == 0)
			file_outcome_add_row(file, NULL, result);
		for (int i = 0; i < file->noutcomes; i++)
			file_outcome_add_row(file, &file->outcomes[i], result);
	}
	operation_end();
	return (Datum) 0;
}
