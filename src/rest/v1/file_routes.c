/*
 * file_routes.c
 *	  The routes under /schemareg/v1 for sets of files, sources, and comparing contexts.
 */
#include "postgres.h"

#include "backend/operation.h"
#include "catalog/source.h"
#include "files/answers.h"
#include "files/pull.h"
#include "rest/route.h"
#include "review/diff.h"

/* The outcome whose row is being written. */
typedef struct Listing
{
	Call *call;
	const Outcome *outcome;
} Listing;

static SchemaFiles *
review_body(const Call *call)
{
	SchemaFiles *set = file_set_read(jv_get(call->body, "files"), path_context(call));

	set->with_changes = member_bool(call->body, "diff", false);
	file_set_review(set);
	return set;
}

static void
list_outcome(const Jv *row, void *state)
{
	const Listing *listing = state;
	Jv *item = object_merge(row, NULL);

	if (listing->outcome != NULL && listing->outcome->changes != NULL)
		jv_set(item, "changes", listing->outcome->changes);
	answer_list_add(listing->call, item);
}

static void
answer_outcomes(Call *call, const SchemaFiles *set)
{
	Listing listing = {call};
	ResultSet *result = result_as_json("register_files", list_outcome, &listing);
	ListCell *cell;

	answer_list_begin(call);
	foreach (cell, set->files)
	{
		const SchemaFile *file = lfirst(cell);

		for (int i = 0; i < Max(file->noutcomes, 1); i++)
		{
			listing.outcome = file->noutcomes > 0 ? &file->outcomes[i] : NULL;
			file_outcome_add_row(file, listing.outcome, result);
		}
	}
	answer_list_end(call);
}

/* A refusal has the findings too, so that a client need not ask again. */
static void
answer_set(Call *call, const SchemaFiles *set, bool is_refusal)
{
	bytes_append_char(&call->answer, '{');
	if (is_refusal)
	{
		Wording wording = file_set_refusal(set);
		int code = set->has_invalid_file ? 42201 : 40901;

		call->status = code / 100;
		bytes_printf(&call->answer, "\"error_code\":%d,\"message\":", code);
		answer_json(call, jv_string(psprintf("%s: %s", wording.message, wording.detail)));
		bytes_append_char(&call->answer, ',');
	}
	bytes_printf(&call->answer,
				 "\"is_compatible\":%s,\"files\":", set->has_error ? "false" : "true");
	answer_outcomes(call, set);
	bytes_append_text(&call->answer, ",\"findings\":");
	file_set_list_findings(set, answer_rows_begin(call, "review_files"));
	answer_list_end(call);
	bytes_append_char(&call->answer, '}');
}

static void
review_files(Call *call)
{
	BODY_TAKES(call, "files", "diff");
	answer_set(call, review_body(call), false);
}

static void
register_files(Call *call)
{
	BODY_TAKES(call, "files", "dry_run");

	bool dry_run = member_bool(call->body, "dry_run", false);
	SchemaFiles *set = review_body(call);

	if (!set->has_error && dry_run)
		file_set_require_writable(set);
	else if (!set->has_error)
		file_set_register(set);
	answer_set(call, set, set->has_error && !dry_run);
}

static void
get_files(Call *call)
{
	files_list(path_context(call), query_text(call, "pattern"),
			   answer_rows_begin(call, "get_files"));
	answer_list_end(call);
}

static const Version *
live_version(const Call *call)
{
	return store_require_version(path_subject(call).qualified, path_version(call), STATE_LIVE);
}

static void
get_source(Call *call)
{
	Jv *answer = jv_object();

	jv_set(answer, "source", jv_string(source_of(live_version(call)).text));
	answer_json(call, answer);
}

static void
get_fields(Call *call)
{
	const Version *version = live_version(call);

	ANSWER_QUERY(call, "SELECT * FROM schemareg.version_fields($1, $2)", arg_text(version->subject),
				 arg_int(version->version));
}

static void
compare_contexts(Call *call)
{
	const char *from = query_text(call, "from");
	const char *to = query_text(call, "to");

	if (from == NULL || to == NULL)
		refuse(REFUSE_INVALID_ARGUMENT,
			   "the query parameters \"from\" and \"to\" must name contexts");
	diff_contexts(from, to, query_text(call, "pattern"), answer_rows_begin(call, "diff_contexts"));
	answer_list_end(call);
}

const Route file_routes[] = {
	{"POST", "/schemareg/v1/files/review", review_files, TAKES_BODY, REST_CACHE_NEVER},
	{"POST", "/schemareg/v1/files/register", register_files, TAKES_BODY, REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/files", get_files, TAKES_NOTHING, REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/subjects/{subject}/versions/{version}/source", get_source, TAKES_NOTHING,
	 REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/subjects/{subject}/versions/{version}/fields", get_fields, TAKES_NOTHING,
	 REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/diff", compare_contexts, TAKES_NOTHING, REST_CACHE_NEVER},
	{0},
};
