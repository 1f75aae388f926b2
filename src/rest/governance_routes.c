/*
 * governance_routes.c
 *	  The routes under /schemareg/v1, which Confluent does not have.
 *
 * Their members are named as the columns of the SQL functions and views are.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "audit/audit.h"
#include "backend/member.h"
#include "backend/refusal.h"
#include "governance/attention.h"
#include "governance/impact.h"
#include "registry/scopes.h"
#include "rest/route.h"
#include "review/diff.h"

#define MAX_AUDIT_PAGE 1000

typedef struct Expiry
{
	const char *text;
	TimestampTz time;
} Expiry;

static void
answer_row(const Jv *row, void *call)
{
	answer_list_add(call, row);
}

static void
review(Call *call)
{
	Submission submission = body_submission(call);
	Verdict verdict = registry_review(&submission, true);
	Jv *findings = jv_array();
	Jv *answer = jv_object();

	for (int i = 0; i < verdict.findings.count; i++)
	{
		const Finding *finding = &verdict.findings.items[i];
		Jv *row = jv_object();

		set_text_or_null(row, "severity", severity_name(finding->severity));
		set_text_or_null(row, "rule", finding->rule);
		set_text_or_null(row, "path", finding->path);
		jv_set(row, "version", finding->version != 0 ? jv_integer(finding->version) : jv_null());
		set_text_or_null(row, "message", finding->message);
		set_text_or_null(row, "hint", finding->hint);
		jv_append(findings, row);
	}
	jv_set(answer, "is_compatible", jv_boolean(verdict.compatible));
	jv_set(answer, "findings", findings);
	answer_json(call, answer);
}

static void
impact(Call *call)
{
	Submission submission = body_submission(call);
	List *impacts = impact_of_submission(&submission);
	ListCell *cell;

	answer_list_begin(call);
	foreach (cell, impacts)
	{
		const Impact *item = lfirst(cell);
		Jv *row = jv_object();

		set_text_or_null(row, "consumer", item->consumer->name);
		set_text_or_null(row, "path", item->path);
		set_text_or_null(row, "effect", item->effect);
		jv_set(row, "version", jv_integer(item->consumer->version));
		set_text_or_null(row, "declared_by", item->consumer->declared_by);
		set_text_or_null(row, "message", item->message);
		answer_list_add(call, row);
	}
	answer_list_end(call);
}

static void
diff(Call *call)
{
	const char *from = query_text(call, "from");
	const char *to = query_text(call, "to");
	ListCell *cell;

	if (from == NULL)
		refuse(REFUSE_INVALID_ARGUMENT, "the query parameter \"from\" must name a version");

	List *differences = diff_versions(path_subject(call), version_parse(from),
									  to != NULL ? version_parse(to) : LATEST_VERSION);

	answer_list_begin(call);
	foreach (cell, differences)
	{
		const Difference *item = lfirst(cell);
		Jv *row = jv_object();

		set_text_or_null(row, "path", item->path);
		set_text_or_null(row, "change", item->change);
		set_text_or_null(row, "before", item->before);
		set_text_or_null(row, "after", item->after);
		answer_list_add(call, row);
	}
	answer_list_end(call);
}

static Jv *
consumer_json(const Consumer *consumer)
{
	Jv *row = jv_object();

	set_text_or_null(row, "subject", consumer->subject);
	set_text_or_null(row, "consumer", consumer->name);
	jv_set(row, "version", jv_integer(consumer->version));
	jv_set(row, "fields", consumer->fields != NULL ? consumer->fields : jv_null());
	set_text_or_null(row, "declared_by", consumer->declared_by);
	set_text_or_null(row, "declared_at", time_text(consumer->declared_at));
	return row;
}

static void
list_consumers(Call *call)
{
	List *consumers =
		consumers_of(path_text(call, "subject") != NULL ? path_subject(call).qualified : NULL);
	ListCell *cell;

	answer_list_begin(call);
	foreach (cell, consumers)
		answer_list_add(call, consumer_json(lfirst(cell)));
	answer_list_end(call);
}

/* A misspelt "fields" or "expires_at" would otherwise mean the whole schema, or for ever. */
static void
check_members(const Call *call, const char *first, const char *second)
{
	for (int i = 0; i < call->body->count; i++)
	{
		const char *key = call->body->members[i].key;

		if (strcmp(key, first) != 0 && strcmp(key, second) != 0 && strcmp(key, "reason") != 0)
			refuse(REFUSE_INVALID_ARGUMENT,
				   psprintf("unknown member \"%s\": the body takes \"%s\", \"%s\" and \"reason\"",
							key, first, second));
	}
	operation_set_reason(member_text(call->body, "reason"));
}

static void
put_consumer(Call *call)
{
	const char *version = member_text(call->body, "version");

	check_members(call, "version", "fields");
	answer_json(call, consumer_json(consumer_declare(
						  path_subject(call), path_text(call, "consumer"),
						  version != NULL ? version_parse(version) : LATEST_VERSION,
						  member_of_kind(call->body, "fields", JV_ARRAY))));
}

static void
delete_consumer(Call *call)
{
	answer_json(call,
				consumer_json(consumer_drop(path_subject(call), path_text(call, "consumer"))));
}

static void
list_attention(Call *call)
{
	answer_list_begin(call);
	attention_list(query_text(call, "kind"), answer_row, call);
	answer_list_end(call);
}

static int64
query_count(const Call *call, const char *name, int64 absent)
{
	const char *text = query_text(call, name);
	char *end;

	if (text == NULL)
		return absent;

	int64 count = strtoll(text, &end, 10);

	if (end == text || *end != '\0' || count < 0)
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("\"%s\" must be a whole number from 0, not \"%s\"", name, text));
	return count;
}

static void
list_audit(Call *call)
{
	int64 limit = query_count(call, "limit", MAX_AUDIT_PAGE);

	answer_list_begin(call);
	audit_list(query_count(call, "after", 0), (int) Min(limit, MAX_AUDIT_PAGE),
			   query_text(call, "subject"), answer_row, call);
	answer_list_end(call);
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
	{"GET", "/schemareg/v1/consumers", list_consumers, TAKES_NOTHING, REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/attention", list_attention, TAKES_NOTHING, REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/audit", list_audit, TAKES_NOTHING, REST_CACHE_NEVER},
	{"PUT", "/schemareg/v1/config", put_level, TAKES_BODY, REST_CACHE_NEVER},
	{"PUT", "/schemareg/v1/config/{subject}", put_level, TAKES_BODY, REST_CACHE_NEVER},
	{0},
};
