/*
 * diff_contexts.c
 *	  How the latest versions of two contexts differ.
 */
#include "postgres.h"

#include "backend/call.h"
#include "backend/operation.h"
#include "backend/result.h"
#include "review/diff.h"

PG_FUNCTION_INFO_V1(schemareg_diff_contexts);

typedef struct Contexts
{
	const char *from;
	const char *to;
	ResultSet *result;
} Contexts;

/* Each context numbers its own versions, so the numbers in references and stamps say nothing. */
static Version *
comparable_latest(const char *context, const char *name)
{
	Version *version =
		store_version(subject_of(context, name).qualified, LATEST_VERSION, STATE_LIVE);

	if (version == NULL)
		return NULL;
	version->content.metadata =
		metadata_with_property(version->content.metadata, VERSION_PROPERTY, NULL);
	if (version->content.references != NULL)
	{
		Jv *references = jv_copy(version->content.references);

		for (int i = 0; i < references->count; i++)
			jv_remove(references->items[i], "version");
		version->content.references = references;
	}
	return version;
}

static void
add_row(ResultSet *result, const char *name, const Version *before, const Version *after,
		const Difference *item)
{
	RESULT_ROW(result, arg_text(name), arg_nonzero(before != NULL ? before->version : 0),
			   arg_nonzero(after != NULL ? after->version : 0), arg_text(item->path),
			   arg_text(item->change), arg_text(item->before), arg_text(item->after));
}

static bool
compare_subject(Row row, void *state)
{
	const Contexts *contexts = state;
	const char *name = row_text(row, 0);
	const Version *before = comparable_latest(contexts->from, name);
	const Version *after = comparable_latest(contexts->to, name);
	List *differences = before != NULL && after != NULL ? diff_versions(before, after) : NIL;
	ListCell *cell;

	if ((before == NULL) != (after == NULL))
		add_row(contexts->result, name, before, after,
				&(Difference){"", before == NULL ? "added" : "removed"});
	foreach (cell, differences)
		add_row(contexts->result, name, before, after, lfirst(cell));
	return true;
}

void
diff_contexts(const char *from, const char *to, const char *pattern, ResultSet *result)
{
	Contexts contexts = {context_parse(from), context_parse(to), result};

	QUERY_EACH(compare_subject, &contexts,
			   "SELECT DISTINCT name FROM schemareg.versions, LATERAL (SELECT CASE context "
			   "WHEN '.' THEN subject ELSE substr(subject, length(context) + 3) END) n (name) "
			   "WHERE state = 'live' AND context IN ($1, $2) AND name LIKE $3 ORDER BY name",
			   arg_text(contexts.from), arg_text(contexts.to),
			   arg_text(pattern != NULL ? pattern : "%"));
}

Datum
schemareg_diff_contexts(PG_FUNCTION_ARGS)
{
	operation_begin();
	diff_contexts(required_text(fcinfo, 0, "from_context"), required_text(fcinfo, 1, "to_context"),
				  optional_text(fcinfo, 2), result_of_call(fcinfo));
	operation_end();
	return (Datum) 0;
}
