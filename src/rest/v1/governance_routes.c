/*
 * governance_routes.c
 *	  The routes that judge a change: reviews, consumers and levels.
 *
 * Their members are named as the columns of the SQL functions and views are.
 */
#include "postgres.h"

#include "backend/datum.h"
#include "backend/member.h"
#include "backend/refusal.h"
#include "governance/impact.h"
#include "registry/scopes.h"
#include "rest/route.h"

static void
review(Call *call)
{
	Submission submission = body_submission(call);
	Verdict verdict = registry_review(&submission, true);

	bytes_printf(&call->answer,
				 "{\"is_compatible\":%s,\"findings\":", verdict.compatible ? "true" : "false");
	result_add_findings(answer_rows_begin(call, "review"), &verdict.findings);
	answer_list_end(call);
	bytes_append_char(&call->answer, '}');
}

static void
impact(Call *call)
{
	Submission submission = body_submission(call);

	impact_list(&submission, answer_rows_begin(call, "impact"));
	answer_list_end(call);
}

static void
diff(Call *call)
{
	const char *from = query_text(call, "from");
	const char *to = query_text(call, "to");

	if (from == NULL)
		refuse(REFUSE_INVALID_ARGUMENT, "the query parameter \"from\" must name a version");
	ANSWER_QUERY(call, "SELECT * FROM schemareg.diff($1, $2, $3)",
				 arg_text(path_scope(call).qualified), arg_int(version_parse(from)),
				 arg_int(to != NULL ? version_parse(to) : LATEST_VERSION));
}

static void
list_consumers(Call *call)
{
	if (path_text(call, "subject") == NULL)
		ANSWER_QUERY(
			call, "SELECT * FROM schemareg.consumers ORDER BY subject, consumer LIMIT $1 OFFSET $2",
			arg_nonzero(Max(call->page.limit, 0)), page_offset(call));
	else
		ANSWER_QUERY(
			call,
			"SELECT * FROM schemareg.consumers WHERE subject = $1 ORDER BY consumer LIMIT $2 OFFSET $3",
			arg_text(path_subject(call).qualified), arg_nonzero(Max(call->page.limit, 0)),
			page_offset(call));
}

static void
answer_consumer(Call *call, const Consumer *consumer)
{
	ResultSet *result = answer_one_row(call, "consumers");

	RESULT_ROW(result, arg_text(consumer->subject), arg_text(consumer->name),
			   arg_int(consumer->version), arg_texts(consumer->fields),
			   arg_text(consumer->declared_by), arg_time(consumer->declared_at));
}

static void
put_consumer(Call *call)
{
	const char *version = member_text(call->body, "version");

	BODY_TAKES(call, "version", "fields");
	answer_consumer(call,
					consumer_declare(path_subject(call), path_text(call, "consumer"),
									 version != NULL ? version_parse(version) : LATEST_VERSION,
									 member_of_kind(call->body, "fields", JV_ARRAY)));
}

static void
delete_consumer(Call *call)
{
	answer_consumer(call, consumer_drop(path_subject(call), path_text(call, "consumer")));
}

static void
put_level(Call *call)
{
	Jv *patch = jv_object();

	BODY_TAKES(call, "compatibility", "expires_at");
	jv_set(patch, "compatibility", jv_string(body_text(call, "compatibility")));

	const Config *config = config_update(path_scope(call), patch, body_time(call, "expires_at"));
	Jv *answer = jv_object();

	set_text_or_null(answer, "compatibility", config->level->name);
	set_text_or_null(answer, "expires_at",
					 config->expires_at != 0 ? time_text(config->expires_at) : NULL);
	answer_json(call, answer);
}

/* Users' rules and the clock bear on some answers, and the rest are rarely asked twice. */
const Route governance_routes[] = {
	{"POST", "/schemareg/v1/subjects/{subject}/review", review, TAKES_BODY, REST_CACHE_NEVER},
	{"POST", "/schemareg/v1/subjects/{subject}/impact", impact, TAKES_BODY, REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/subjects/{subject}/diff", diff, TAKES_NOTHING, REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/subjects/{subject}/consumers", list_consumers, TAKES_PAGE,
	 REST_CACHE_NEVER},
	{"PUT", "/schemareg/v1/subjects/{subject}/consumers/{consumer}", put_consumer, TAKES_BODY,
	 REST_CACHE_NEVER},
	{"DELETE", "/schemareg/v1/subjects/{subject}/consumers/{consumer}", delete_consumer,
	 TAKES_NOTHING, REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/consumers", list_consumers, TAKES_PAGE, REST_CACHE_NEVER},
	{"PUT", "/schemareg/v1/config", put_level, TAKES_BODY, REST_CACHE_NEVER},
	{"PUT", "/schemareg/v1/config/{subject}", put_level, TAKES_BODY, REST_CACHE_NEVER},
	{0},
};
