/*
 * oversight_routes.c
 *	  The routes for whoever runs the registry: attention, the log, policies, waivers and owners.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "backend/member.h"
#include "backend/refusal.h"
#include "catalog/owners.h"
#include "rest/route.h"

static void
describe_caller(Call *call)
{
	const char *subject = query_text(call, "subject");
	Jv *answer = jv_object();

	jv_set(answer, "role", jv_string(GetUserNameFromId(operation_caller(), false)));
	jv_set(answer, "is_writer", jv_boolean(caller_has_right(RIGHT_WRITE)));
	jv_set(answer, "is_admin", jv_boolean(caller_has_right(RIGHT_ADMIN)));
	if (subject != NULL)
		jv_set(answer, "may_write",
			   jv_boolean(caller_may_write(
				   config_follow_alias(subject_parse_in(path_context(call), subject)))));
	answer_json(call, answer);
}

#define OF_SUBJECT " WHERE ($1 IS NULL OR subject = $1) "
#define PAGE "LIMIT $2 OFFSET $3"

/* Without a limit it lists all.  The function refuses an unknown kind, where the view gives no
 * rows. */
static void
list_attention(Call *call)
{
	const char *kind = query_text(call, "kind");
	const char *sql =
		"SELECT * FROM (SELECT $4 AS kind, * FROM schemareg.attention_items($4)) items" OF_SUBJECT
			PAGE;

	if (kind == NULL)
		sql = "SELECT * FROM schemareg.attention" OF_SUBJECT PAGE;
	else if (strcmp(kind, "accepted_warning") == 0)
		sql = "SELECT * FROM schemareg.attention" OF_SUBJECT "AND kind = 'accepted_warning' " PAGE;
	ANSWER_QUERY(call, sql, arg_text(query_text(call, "subject")),
				 arg_nonzero(Max(call->page.limit, 0)), page_offset(call), arg_text(kind));
}

#define AUDIT_ROWS(condition, order)                                                                \
	"SELECT * FROM schemareg.audit_log WHERE seq > $1 AND seq < $2 AND ($3 IS NULL OR actor = $3) " \
	"AND ($4 IS NULL OR action = $4) AND (alert OR NOT $5) " condition "ORDER BY " order            \
	" LIMIT $6"

static void
list_audit(Call *call)
{
	static const char *const statements[2][2] = {
		{AUDIT_ROWS("", "seq"), AUDIT_ROWS("", "seq DESC")},
		{AUDIT_ROWS("AND subject = $7 ", "seq"), AUDIT_ROWS("AND subject = $7 ", "seq DESC")},
	};
	const char *subject = query_text(call, "subject");

	ANSWER_QUERY(call, statements[subject != NULL][query_flag(call, "newest_first")],
				 arg_bigint(query_count(call, "after", 0)),
				 arg_bigint(query_count(call, "before", PG_INT64_MAX)),
				 arg_text(query_text(call, "actor")), arg_text(query_text(call, "action")),
				 arg_bool(query_flag(call, "alerts")), arg_bigint(query_limit(call)),
				 arg_text(subject));
}

static void
verify_audit(Call *call)
{
	const char *hash = query_text(call, "head_hash");
	Arg seq = arg_bigint(query_count(call, "head_seq", 0));

	seq.is_null = query_text(call, "head_seq") == NULL;
	if (hash != NULL && (strlen(hash) != 64 || strspn(hash, "0123456789abcdefABCDEF") != 64))
		refuse(REFUSE_INVALID_ARGUMENT, "\"head_hash\" must be 64 hexadecimal digits");

	bytes_append_text(&call->answer, "{\"head\":");
	ANSWER_ROW(call, "SELECT * FROM schemareg.audit_head()");
	bytes_append_text(&call->answer, ",\"problems\":");
	ANSWER_QUERY(call, "SELECT * FROM schemareg.verify_audit($1, decode($2, 'hex')) LIMIT $3", seq,
				 arg_text(hash), arg_int(MAX_PAGE_ROWS));
	bytes_append_char(&call->answer, '}');
}

static void
list_policies(Call *call)
{
	ANSWER_QUERY(call,
				 "SELECT * FROM schemareg.policies WHERE ($1 IS NULL OR $1 LIKE pattern) "
				 "ORDER BY pattern, rule " PAGE,
				 arg_text(query_text(call, "subject")), page_limit(call), page_offset(call));
}

static void
set_policy(Call *call)
{
	BODY_TAKES(call, "pattern", "rule", "options", "severity");
	QUERY("SELECT schemareg.set_policy($1, $2, coalesce($3, '{}'), coalesce($4, 'error'))",
		  arg_text(body_text(call, "pattern")), arg_text(body_text(call, "rule")),
		  arg_json(member_of_kind(call->body, "options", JV_OBJECT)),
		  arg_text(member_text(call->body, "severity")));
	answer_json(call, jv_object());
}

static void
drop_policy(Call *call)
{
	QUERY("SELECT schemareg.drop_policy($1, $2)", arg_text(query_required(call, "pattern")),
		  arg_text(query_required(call, "rule")));
	answer_json(call, jv_object());
}

static void
list_waivers(Call *call)
{
	ANSWER_QUERY(call,
				 "SELECT * FROM schemareg.waivers" OF_SUBJECT "ORDER BY subject, fingerprint " PAGE,
				 arg_text(query_text(call, "subject")), page_limit(call), page_offset(call));
}

static void
waive(Call *call)
{
	Arg subject = arg_text(path_subject(call).qualified);

	BODY_TAKES(call, "schema", "schemaType", "references");

	Rows granted = QUERY("SELECT schemareg.waive($1, $2, coalesce($3, ''), $4, $5)", subject,
						 arg_text(body_text(call, "schema")), arg_text(operation_reason()),
						 arg_text(member_text(call->body, "schemaType")),
						 arg_json(member_of_kind(call->body, "references", JV_ARRAY)));

	ANSWER_ROW(call, "SELECT * FROM schemareg.waivers WHERE subject = $1 AND fingerprint = $2",
			   subject, arg_text(row_text(granted.items[0], 0)));
}

static void
drop_waiver(Call *call)
{
	QUERY("SELECT schemareg.drop_waiver($1, $2)", arg_text(path_subject(call).qualified),
		  arg_text(path_text(call, "fingerprint")));
	answer_json(call, jv_object());
}

static void
list_owners(Call *call)
{
	ANSWER_QUERY(call,
				 "SELECT * FROM schemareg.owners WHERE ($1 IS NULL OR $1 LIKE pattern) "
				 "ORDER BY pattern, role " PAGE,
				 arg_text(query_text(call, "subject")), page_limit(call), page_offset(call));
}

static void
grant_subjects(Call *call)
{
	BODY_TAKES(call, "pattern", "role", "contact");
	QUERY("SELECT schemareg.grant_subjects($1, $2, $3)", arg_text(body_text(call, "pattern")),
		  arg_text(body_text(call, "role")), arg_text(member_text(call->body, "contact")));
	answer_json(call, jv_object());
}

static void
revoke_subjects(Call *call)
{
	QUERY("SELECT schemareg.revoke_subjects($1, $2)", arg_text(query_required(call, "pattern")),
		  arg_text(query_required(call, "role")));
	answer_json(call, jv_object());
}

const Route oversight_routes[] = {
	{"GET", "/schemareg/v1/me", describe_caller, TAKES_NOTHING, REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/attention", list_attention, TAKES_PAGE, REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/audit", list_audit, TAKES_NOTHING, REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/audit/verification", verify_audit, TAKES_NOTHING, REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/policies", list_policies, TAKES_PAGE, REST_CACHE_NEVER},
	{"PUT", "/schemareg/v1/policies", set_policy, TAKES_BODY, REST_CACHE_NEVER},
	{"DELETE", "/schemareg/v1/policies", drop_policy, TAKES_NOTHING, REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/waivers", list_waivers, TAKES_PAGE, REST_CACHE_NEVER},
	{"POST", "/schemareg/v1/subjects/{subject}/waivers", waive, TAKES_BODY, REST_CACHE_NEVER},
	{"DELETE", "/schemareg/v1/subjects/{subject}/waivers/{fingerprint}", drop_waiver, TAKES_NOTHING,
	 REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/owners", list_owners, TAKES_PAGE, REST_CACHE_NEVER},
	{"PUT", "/schemareg/v1/owners", grant_subjects, TAKES_BODY, REST_CACHE_NEVER},
	{"DELETE", "/schemareg/v1/owners", revoke_subjects, TAKES_NOTHING, REST_CACHE_NEVER},
	{0},
};
