/*
 * subject_routes.c
 *	  The routes under /subjects and /compatibility.
 */
#include "postgres.h"

#include "backend/attempt.h"
#include "backend/refusal.h"
#include "registry/tagging.h"
#include "rest/handlers.h"

#define INVALID_SCHEMA_CODE 42201

static Selection
query_selection(const Call *call)
{
	if (query_flag(call, "deletedOnly"))
		return SELECT_DELETED;
	return query_flag(call, "deleted") ? SELECT_ALL : SELECT_LIVE;
}

static void
require_subject(Subject subject, VersionState up_to)
{
	if (!store_has_subject(subject.qualified, up_to))
		refuse(REFUSE_SUBJECT_NOT_FOUND, subject.qualified);
}

static Version *
require_version(const Call *call, VersionState up_to)
{
	return search_version(path_subject(call), path_version(call), up_to);
}

/*
 * Confluent answers an exact match from its index, which has no time or state.
 */
static Jv *
match_json(const Call *call, Match match)
{
	Jv *json = version_json_as_asked(call, match.version);

	if (match.exact)
	{
		jv_remove(json, "ts");
		jv_remove(json, "deleted");
	}
	return json;
}

static void
answer_registered(Call *call, Match match)
{
	Jv *json = match_json(call, match);

	jv_remove(json, "subject");
	answer_json(call, json);
}

void
rest_list_subjects(Call *call)
{
	answer_list_begin(call);
	list_subjects(query_subject_prefix(call, ALL_CONTEXTS), query_selection(call), call->page,
				  answer_list_text, call);
	answer_list_end(call);
}

void
rest_register(Call *call)
{
	Submission submission = body_submission(call);
	Match match = registry_register(&submission);

	if (!match.created)
		call->caching = REST_CACHE_UNTIL_ANY_CHANGE;
	answer_registered(call, match);
}

void
rest_lookup(Call *call)
{
	Submission submission = body_submission(call);
	Match match = registry_lookup(&submission, query_visibility(call));

	if (match.version == NULL)
	{
		require_subject(submission.subject, query_visibility(call));
		refuse(REFUSE_SCHEMA_NOT_FOUND, submission.subject.qualified);
	}
	answer_json(call, match_json(call, match));
}

void
rest_delete_subject(Call *call)
{
	Versions deleted = registry_delete_subject(path_subject(call), query_flag(call, "permanent"));

	answer_list_begin(call);
	for (int i = 0; i < deleted.count; i++)
		answer_list_number(deleted.items[i]->version, call);
	answer_list_end(call);
}

void
rest_find_by_metadata(Call *call)
{
	Subject subject = path_subject(call);
	const Jv *keys = query_values(call, "key");
	const Jv *values = query_values(call, "value");
	Jv *properties = jv_object();

	for (int i = 0; i < Min(keys->count, values->count); i++)
		jv_set(properties, keys->items[i]->text, values->items[i]);

	Version *version = search_metadata(subject, properties, query_visibility(call));

	if (version == NULL)
	{
		require_subject(subject, query_visibility(call));
		refuse(REFUSE_SCHEMA_NOT_FOUND, subject.qualified);
	}
	answer_json(call, version_json_as_asked(call, version));
}

void
rest_list_versions(Call *call)
{
	Subject subject = path_subject(call);
	Selection selection = query_selection(call);

	require_subject(subject, selection == SELECT_LIVE ? STATE_LIVE : STATE_DELETED);
	if (query_flag(call, "deletedAsNegative"))
		selection = SELECT_SIGNED;

	answer_list_begin(call);
	list_versions(subject, selection, call->page, answer_list_number, call);
	answer_list_end(call);
}

void
rest_get_version(Call *call)
{
	answer_json(call, version_json_as_asked(call, require_version(call, query_visibility(call))));
}

void
rest_get_version_text(Call *call)
{
	Version *version = require_version(call, query_visibility(call));

	bytes_append_text(&call->answer, version_text_as_asked(call, version));
}

void
rest_list_referrers(Call *call)
{
	Version *version = require_version(call, STATE_DELETED);

	answer_list_begin(call);
	list_referrers(version, query_visibility(call), page_capped(call->page), answer_list_number,
				   call);
	answer_list_end(call);
}

void
rest_delete_version(Call *call)
{
	Versions deleted = registry_delete_version(path_subject(call), path_version(call),
											   query_flag(call, "permanent"));

	answer_json(call, jv_integer(deleted.items[0]->version));
}

void
rest_edit_tags(Call *call)
{
	answer_registered(call, tags_edit(path_subject(call), path_version(call), call->body));
}

typedef struct Check
{
	const Call *call;
	Verdict verdict;
} Check;

static void
run_check(void *state)
{
	Check *check = state;
	int against = path_text(check->call, "version") != NULL ? path_version(check->call) : 0;
	Submission submission = body_submission(check->call);

	check->verdict = registry_check(&submission, against);
}

/*
 * A verbose check gives an invalid schema a verdict instead of an error.
 */
static void
run_verbose_check(Check *check)
{
	ErrorData *error = attempt(run_check, check);

	if (error == NULL)
		return;

	RestError refusal = refusal_for_rest(error);

	if (refusal.code != INVALID_SCHEMA_CODE)
		ReThrowError(error);

	check->verdict = (Verdict){.compatible = false, .messages = jv_array()};
	jv_append(check->verdict.messages, jv_string(refusal.message));
}

void
rest_check_compatibility(Call *call)
{
	bool verbose = query_flag(call, "verbose");
	Check check = {.call = call};
	Jv *answer = jv_object();

	if (verbose)
		run_verbose_check(&check);
	else
		run_check(&check);

	jv_set(answer, "is_compatible", jv_boolean(check.verdict.compatible));
	if (verbose)
		jv_set(answer, "messages", check.verdict.messages);
	answer_json(call, answer);
}
