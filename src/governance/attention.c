/*
 * attention.c
 *	  What needs a look from whoever runs the registry.
 */
#include "postgres.h"

#include "funcapi.h"

#include "audit/audit.h"
#include "backend/call.h"
#include "backend/member.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "backend/user_function.h"
#include "catalog/parse.h"
#include "governance/attention.h"
#include "governance/judge.h"

PG_FUNCTION_INFO_V1(schemareg_attention_items);

/* Absent parts are NULL or 0. */
typedef struct Concern
{
	const char *subject;
	int version;
	const char *rule;
	TimestampTz since;
	const char *actor;
	const char *reason;
	TimestampTz expires_at;
	const char *detail;
} Concern;

typedef struct Survey Survey;

struct Survey
{
	const char *kind;
	void (*emit)(const Survey *survey, const Concern *item);
	FunctionCallInfo fcinfo; /* for SQL */
	JsonVisitor visit;		 /* for REST */
	void *state;
};

/* A stored version being judged as if it were new. */
typedef struct Retrial
{
	const Version *version;
	Review review;
	Findings findings;
} Retrial;

/* Fill in when, by whom and why from an audit row's at, actor and reason, if there is one. */
static void
attribute(Concern *item, Rows rows)
{
	if (rows.count == 0)
		return;
	item->since = row_bigint(rows.items[0], 0);
	item->actor = row_text(rows.items[0], 1);
	item->reason = row_text(rows.items[0], 2);
}

/* Later changes that left it on NONE do not make it newer. */
static bool
survey_none(Row row, void *state)
{
	const Survey *survey = state;
	Subject subject = subject_parse(row_text(row, 0));
	const Config *config = config_in_effect(subject);
	Concern item = {.subject = subject.qualified, .expires_at = config->expires_at};

	if (config->level->backward || config->level->forward)
		return true;

	attribute(&item,
			  QUERY("SELECT at, actor, reason FROM schemareg.audit_log "
					"WHERE subject = $1 AND relation = 'config' "
					"ORDER BY after->>'compatibility' IS DISTINCT FROM 'NONE' "
					"     AND after->>'temporary_level' IS DISTINCT FROM 'NONE', "
					"  CASE WHEN (before->>'expires_at')::timestamptz > at AND $2 "
					"       THEN before->>'temporary_level' ELSE before->>'compatibility' END "
					"  IS NOT DISTINCT FROM 'NONE', seq DESC LIMIT 1",
					arg_text(config->scope), arg_bool(config->temporary != NULL)));
	item.detail = strcmp(config->scope, subject.qualified) == 0
					  ? "The level is NONE."
					  : psprintf("The level is NONE, inherited from \"%s\".", config->scope);
	survey->emit(survey, &item);
	return true;
}

static bool
survey_lapsing(Row row, void *state)
{
	const Survey *survey = state;
	Concern item = {.subject = row_text(row, 0),
					.expires_at = row_bigint(row, 2),
					.detail =
						psprintf("The temporary level %s is about to lapse.", row_text(row, 1))};

	attribute(&item, QUERY("SELECT at, actor, reason FROM schemareg.audit_log "
						   "WHERE subject = $1 AND relation = 'config' "
						   "AND after->'expires_at' IS DISTINCT FROM before->'expires_at' "
						   "ORDER BY seq DESC LIMIT 1",
						   arg_text(item.subject)));
	survey->emit(survey, &item);
	return true;
}

static void
retry_by_policy(void *arg)
{
	Retrial *retrial = arg;

	retrial->review.schema = parse_version(retrial->version);
	retrial->findings =
		policies_judge(&retrial->review, policies_matching(retrial->version->subject));
}

static void
retry_by_level(void *arg)
{
	Retrial *retrial = arg;
	Review *review = &retrial->review;

	review->schema = parse_version(retrial->version);
	if (jv_get(review->config->settings, "compatibilityGroup") == NULL)
		review_level(review, review->config->level, &retrial->findings);
}

static void
report_retrial(const Survey *survey, Row row, void (*retry)(void *arg))
{
	const Version *version = version_from_row(row);
	Subject subject = subject_parse(version->subject);
	Retrial retrial = {
		version,
		{.subject = subject, .config = config_in_effect(subject), .version = version->version},
		{0}};
	Concern item = {.subject = version->subject, .version = version->version};
	Fault fault;

	if (!host_try(retry, &retrial, &fault))
		findings_add(&retrial.findings, SEVERITY_WARNING, "review_incomplete", "",
					 psprintf("The review stopped early: %s.", fault.message), NULL);
	if (retrial.findings.count > 0)
		attribute(&item, QUERY("SELECT at, actor, reason FROM schemareg.audit_log WHERE seq = $1",
							   arg_bigint(version->key)));

	for (int i = 0; i < retrial.findings.count; i++)
	{
		const Finding *finding = &retrial.findings.items[i];

		item.rule = finding->rule;
		item.detail = finding->message;
		if (retry == retry_by_level && finding->version != 0)
			item.detail =
				psprintf("It is not %s compatible with version %d. %s",
						 retrial.review.config->level->name, finding->version, item.detail);
		survey->emit(survey, &item);
	}
}

static bool
survey_violations(Row row, void *state)
{
	report_retrial(state, row, retry_by_policy);
	return true;
}

static bool
survey_imported(Row row, void *state)
{
	report_retrial(state, row, retry_by_level);
	return true;
}

/* A config that was there before the policy was. */
static bool
survey_below_minimum(Row row, void *state)
{
	const Survey *survey = state;
	Subject subject = subject_parse(row_text(row, 0));
	const Level *minimum = level_named(row_text(row, 1));
	const Level *level = config_in_effect(subject)->level;
	Subject target = config_follow_alias(subject);
	Concern item = {.subject = subject.qualified, .rule = "minimum_level"};

	if (strcmp(target.qualified, subject.qualified) != 0)
		item.detail = psprintf("It is an alias of \"%s\", so the minimum level %s is not applied.",
							   target.qualified, minimum->name);
	else if (!level_includes(level, minimum))
		item.detail = psprintf("The level is %s, though new versions are held to the minimum %s.",
							   level->name, minimum->name);
	if (item.detail != NULL)
		survey->emit(survey, &item);
	return true;
}

static bool
survey_consumer(Row row, void *state)
{
	const Survey *survey = state;
	Concern item = {.subject = row_text(row, 0),
					.version = row_int(row, 1),
					.detail = psprintf("Consumer \"%s\" reads with a version that is %s.",
									   row_text(row, 2), row_text(row, 3))};

	attribute(&item, QUERY("SELECT at, actor, reason FROM schemareg.audit_log WHERE seq = $1",
						   arg_bigint(row_bigint(row, 4))));
	survey->emit(survey, &item);
	return true;
}

static bool
survey_function(Row row, void *state)
{
	const Survey *survey = state;
	Concern item = {
		.subject = row_text(row, 0), .rule = row_text(row, 1), .actor = row_text(row, 2)};

	item.detail = user_function_problem((UserFunction){
		item.subject != NULL ? FUNCTION_RULE : FUNCTION_HOOK, item.rule, item.actor});
	if (item.detail != NULL)
		survey->emit(survey, &item);
	return true;
}

#define KNOWN_SCOPES                                                                               \
	"(SELECT subject FROM schemareg.versions WHERE state = 'live' "                                \
	"UNION SELECT scope FROM schemareg.config) s "
#define LIVE_VERSIONS SELECT_VERSIONS "WHERE v.state = 'live' AND s.schema IS NOT NULL "

/* The view lists the same kinds. */
static const struct
{
	const char *kind;
	RowVisitor survey;
	const char *candidates;
} kinds[] = {
	{"level_none", survey_none,
	 "SELECT subject FROM " KNOWN_SCOPES "WHERE EXISTS (SELECT FROM schemareg.config c "
	 "WHERE 'NONE' IN (compatibility, temporary_level) AND c.scope = s.subject) "
	 "OR EXISTS (SELECT FROM schemareg.config c "
	 "WHERE 'NONE' IN (compatibility, temporary_level) AND c.scope LIKE ':%:') ORDER BY 1"},
	{"override_lapsing", survey_lapsing,
	 "SELECT scope, temporary_level, expires_at FROM schemareg.config "
	 "WHERE expires_at - clock_timestamp() BETWEEN '0' AND '7 days' ORDER BY 1"},
	{"policy_violation", survey_violations,
	 LIVE_VERSIONS "AND EXISTS (SELECT FROM schemareg.policy_rules WHERE v.subject LIKE pattern) "
				   "AND NOT EXISTS (SELECT FROM schemareg.schema_waivers w "
				   "WHERE w.subject = v.subject AND w.used_by_version = v.version) "
				   "ORDER BY v.subject, v.version"},
	{"below_minimum_level", survey_below_minimum,
	 "SELECT subject, options->>'level' FROM " KNOWN_SCOPES "JOIN schemareg.policy_rules "
	 "ON rule = 'minimum_level' AND subject LIKE pattern ORDER BY 1, 2"},
	{"imported_break", survey_imported,
	 LIVE_VERSIONS "AND v.imported ORDER BY v.subject, v.version"},
	{"consumer_on_deleted", survey_consumer,
	 "SELECT c.subject, c.version, c.consumer, v.state, v.audit_seq "
	 "FROM schemareg.subject_consumers c JOIN schemareg.versions v ON v.key = c.version_key "
	 "WHERE v.state <> 'live' ORDER BY 1, 3"},
	{"function_missing", survey_function,
	 "SELECT pattern, rule, author FROM schemareg.policy_rules WHERE author IS NOT NULL "
	 "UNION ALL SELECT NULL, function, author FROM schemareg.audit_hooks ORDER BY 1, 2"},
};

static void
run_survey(const char *kind, Survey survey)
{
	for (size_t i = 0; i < lengthof(kinds); i++)
	{
		if (kind != NULL && strcmp(kind, kinds[i].kind) != 0)
			continue;
		survey.kind = kinds[i].kind;
		QUERY_EACH(kinds[i].survey, &survey, kinds[i].candidates);
	}
	if (survey.kind == NULL)
		refuse(REFUSE_INVALID_ARGUMENT, psprintf("there is no kind of item \"%s\"", kind));
}

static void
emit_json(const Survey *survey, const Concern *item)
{
	Jv *row = jv_object();

	set_text_or_null(row, "kind", survey->kind);
	set_text_or_null(row, "subject", item->subject);
	jv_set(row, "version", item->version != 0 ? jv_integer(item->version) : jv_null());
	set_text_or_null(row, "rule", item->rule);
	set_text_or_null(row, "since", item->since != 0 ? time_text(item->since) : NULL);
	set_text_or_null(row, "actor", item->actor);
	set_text_or_null(row, "reason", item->reason);
	set_text_or_null(row, "expires_at", item->expires_at != 0 ? time_text(item->expires_at) : NULL);
	set_text_or_null(row, "detail", item->detail);
	survey->visit(row, survey->state);
}

void
attention_list(const char *kind, JsonVisitor visit, void *state)
{
	run_survey(kind, (Survey){.emit = emit_json, .visit = visit, .state = state});
}

static void
emit_row(const Survey *survey, const Concern *item)
{
	Arg version = arg_int(item->version);

	version.is_null = item->version == 0;
	RESULT_ROW(survey->fcinfo, arg_text(item->subject), version, arg_text(item->rule),
			   arg_time(item->since), arg_text(item->actor), arg_text(item->reason),
			   arg_time(item->expires_at), arg_text(item->detail));
}

Datum
schemareg_attention_items(PG_FUNCTION_ARGS)
{
	InitMaterializedSRF(fcinfo, 0);
	operation_begin();
	run_survey(required_text(fcinfo, 0, "kind"), (Survey){.emit = emit_row, .fcinfo = fcinfo});
	operation_end();
	return (Datum) 0;
}

static bool
visit_audit_row(Row row, void *state)
{
	const Survey *survey = state;
	Jv *entry = row_json(row, 0);

	jv_set(entry, "at", jv_string(time_text(row_bigint(row, 1))));
	survey->visit(entry, survey->state);
	return true;
}

#define SELECT_AUDIT                                                                               \
	"SELECT to_jsonb(a) || jsonb_build_object('hash', encode(hash, 'hex')), at "                   \
	"FROM schemareg.audit_log a WHERE seq > $1 "

void
audit_list(int64 after, int limit, const char *subject, JsonVisitor visit, void *state)
{
	Survey survey = {.visit = visit, .state = state};

	QUERY_EACH(visit_audit_row, &survey,
			   subject == NULL ? SELECT_AUDIT "ORDER BY seq LIMIT $2"
							   : SELECT_AUDIT "AND subject = $3 ORDER BY seq LIMIT $2",
			   arg_bigint(after), arg_int(limit), arg_text(subject));
}
