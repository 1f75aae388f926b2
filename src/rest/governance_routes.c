/*
 * governance_routes.c
 *	  The routes under /schemareg/v1, which Confluent does not have.
 *
 * Their members are named as the columns of the SQL functions and views are.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "backend/attempt.h"
#include "backend/datum.h"
#include "backend/member.h"
#include "backend/refusal.h"
#include "governance/impact.h"
#include "registry/scopes.h"
#include "rest/route.h"

typedef struct Expiry
{
	const char *text;
	TimestampTz time;
} Expiry;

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
		ANSWER_QUERY(call, "SELECT * FROM schemareg.consumers ORDER BY subject, consumer");
	else
		ANSWER_QUERY(call, "SELECT * FROM schemareg.consumers WHERE subject = $1 ORDER BY consumer",
					 arg_text(path_subject(call).qualified));
}

/* A misspelt "fields" or "expires_at" would otherwise mean the whole schema, or for ever. */
static void
check_members(const Call *call, const char *first, const char *second)
{
	const char *key =
		member_unknown(call->body, (const char *const[]){first, second, "reason", NULL});

	if (key != NULL)
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("unknown member \"%s\": the body takes \"%s\", \"%s\" and \"reason\"", key,
						first, second));
	operation_set_reason(member_text(call->body, "reason"));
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

	check_members(call, "version", "fields");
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
list_attention(Call *call)
{
	const char *kind = query_text(call, "kind");

	/* The function refuses a kind that it does not know, where the view would give no rows. */
	if (kind != NULL)
		ANSWER_QUERY(call, "SELECT $1 AS kind, * FROM schemareg.attention_items($1)",
					 arg_text(kind));
	else
		ANSWER_QUERY(call, "SELECT * FROM schemareg.attention");
}

/* The prefix's context, which a client's base URL may hold, wins over the parameter. */
static void
page_subjects(Call *call)
{
	const char *after = query_text(call, "after");

	ANSWER_QUERY(call,
				 "SELECT * FROM schemareg.subjects WHERE subject > $1 "
				 "AND ($2 IS NULL OR context = $2) "
				 "AND ($3 IS NULL OR regexp_replace(subject, '^:\\.[^:]*:', '') LIKE $3) "
				 "AND ($4 IS NULL OR schema_type = $4) AND ($5 IS NULL OR compatibility = $5) "
				 "AND ($6 IS NULL OR $6 = ANY (owners)) ORDER BY subject LIMIT $7",
				 arg_text(after != NULL ? after : ""),
				 arg_text(call->context != NULL ? call->context : query_text(call, "context")),
				 arg_text(query_text(call, "pattern")), arg_text(query_text(call, "schema_type")),
				 arg_text(query_text(call, "level")), arg_text(query_text(call, "owner")),
				 arg_bigint(query_limit(call)));
}

static void
list_owners(Call *call)
{
	ANSWER_QUERY(call, "SELECT * FROM schemareg.owners ORDER BY pattern, role");
}

#define AUDIT_AFTER "SELECT * FROM schemareg.audit_log WHERE seq > $1 "

static void
list_audit(Call *call)
{
	const char *subject = query_text(call, "subject");

	ANSWER_QUERY(call,
				 subject == NULL ? AUDIT_AFTER "ORDER BY seq LIMIT $2"
								 : AUDIT_AFTER "AND subject = $3 ORDER BY seq LIMIT $2",
				 arg_bigint(query_count(call, "after", 0)), arg_bigint(query_limit(call)),
				 arg_text(subject));
}

static void
parse_expiry(void *state)
{
	Expiry *expiry = state;

	expiry->time = time_from_text(expiry->text);
}

static void
put_level(Call *call)
{
	const char *level = member_text(call->body, "compatibility");
	Expiry expiry = {member_text(call->body, "expires_at"), 0};
	Jv *patch = jv_object();

	check_members(call, "compatibility", "expires_at");
	if (level == NULL)
		refuse(REFUSE_INVALID_ARGUMENT, "the body needs the member \"compatibility\"");
	if (expiry.text != NULL && (attempt(parse_expiry, &expiry) != NULL || expiry.time <= 0))
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf(
				   "\"expires_at\" must be a future time such as 2040-01-31T18:00:00Z, not \"%s\"",
				   expiry.text));

	jv_set(patch, "compatibility", jv_string(level));

	const Config *config = config_update(path_scope(call), patch, expiry.time);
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
	{"GET", "/schemareg/v1/subjects/{subject}/consumers", list_consumers, TAKES_NOTHING,
	 REST_CACHE_NEVER},
	{"PUT", "/schemareg/v1/subjects/{subject}/consumers/{consumer}", put_consumer, TAKES_BODY,
	 REST_CACHE_NEVER},
	{"DELETE", "/schemareg/v1/subjects/{subject}/consumers/{consumer}", delete_consumer,
	 TAKES_NOTHING, REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/subjects", page_subjects, TAKES_NOTHING, REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/owners", list_owners, TAKES_NOTHING, REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/consumers", list_consumers, TAKES_NOTHING, REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/attention", list_attention, TAKES_NOTHING, REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/audit", list_audit, TAKES_NOTHING, REST_CACHE_NEVER},
	{"PUT", "/schemareg/v1/config", put_level, TAKES_BODY, REST_CACHE_NEVER},
	{"PUT", "/schemareg/v1/config/{subject}", put_level, TAKES_BODY, REST_CACHE_NEVER},
	{0},
};
