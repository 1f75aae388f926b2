/*
 * attention.c
 *	  What needs a look from whoever runs the registry.
 */
#include "postgres.h"

#include "audit/audit.h"
#include "backend/attempt.h"
#include "backend/call.h"
#include "backend/member.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "backend/release.h"
#include "backend/result.h"
#include "backend/user_function.h"
#include "catalog/parse.h"
#include "governance/deprecation.h"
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

/*
 * To hold every version against all before it would take the square of a history's
 * length.  So only the latest is, and each of the others against this many.
 */
#define NEARBY_VERSIONS 10

/* A stored version being judged as if it were new. */
typedef struct StoredReview
{
	const Version *version;
	Review review;
	Findings findings;
} StoredReview;

static void
add_concern(ResultSet *result, const Concern *item)
{
	RESULT_ROW(result, arg_text(item->subject), arg_nonzero(item->version), arg_text(item->rule),
			   arg_time(item->since), arg_text(item->actor), arg_text(item->reason),
			   arg_time(item->expires_at), arg_text(item->detail));
}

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
list_none(Row row, void *state)
{
	ResultSet *result = state;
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
	add_concern(result, &item);
	return true;
}

static bool
list_lapsing(Row row, void *state)
{
	ResultSet *result = state;
	Concern item = {.subject = row_text(row, 0),
					.expires_at = row_bigint(row, 2),
					.detail =
						psprintf("The temporary level %s is about to lapse.", row_text(row, 1))};

	attribute(&item, QUERY("SELECT at, actor, reason FROM schemareg.audit_log "
						   "WHERE subject = $1 AND relation = 'config' "
						   "AND after->'expires_at' IS DISTINCT FROM before->'expires_at' "
						   "ORDER BY seq DESC LIMIT 1",
						   arg_text(item.subject)));
	add_concern(result, &item);
	return true;
}

static void
judge_by_policy(void *arg)
{
	StoredReview *stored = arg;

	stored->review.schema = parse_version(stored->version);
	stored->findings = policies_judge(&stored->review, policies_matching(stored->version->subject));
}

static void
judge_by_level(void *arg)
{
	StoredReview *stored = arg;
	Review *review = &stored->review;

	review->schema = parse_version(stored->version);
	if (jv_get(review->config->settings, "compatibilityGroup") == NULL)
		review_level(review, review->config->level, &stored->findings);
}

static bool
is_latest(const Version *version)
{
	Rows later = QUERY("SELECT FROM schemareg.versions WHERE subject = $1 AND version > $2 "
					   "AND state = 'live' ORDER BY version LIMIT 1",
					   arg_text(version->subject), arg_int(version->version));

	return later.count == 0;
}

static void
review_stored(ResultSet *result, Row row, void (*judge)(void *arg))
{
	const Version *version = version_from_row(row);
	Subject subject = subject_parse(version->subject);
	StoredReview stored = {
		version,
		{.subject = subject, .config = config_in_effect(subject), .version = version->version},
		{0}};
	Concern item = {.subject = version->subject, .version = version->version};

	if (!is_latest(version))
		stored.review.max_earlier = NEARBY_VERSIONS;

	/* A rule is a user's function, and its failure on one version must not hide the others. */
	const ErrorData *error = attempt(judge, &stored);

	if (error != NULL)
		findings_add(&stored.findings, SEVERITY_WARNING, "review_incomplete", "",
					 psprintf("The review stopped early: %s.", error->message), NULL);
	if (stored.findings.count > 0)
		attribute(&item, QUERY("SELECT at, actor, reason FROM schemareg.audit_log WHERE seq = $1",
							   arg_bigint(version->key)));

	for (int i = 0; i < stored.findings.count; i++)
	{
		const Finding *finding = &stored.findings.items[i];

		item.rule = finding->rule;
		item.detail = finding->message;
		if (judge == judge_by_level && finding->version != 0)
			item.detail =
				psprintf("It is not %s compatible with version %d. %s",
						 stored.review.config->level->name, finding->version, item.detail);
		add_concern(result, &item);
	}
}

static bool
list_violations(Row row, void *state)
{
	review_stored(state, row, judge_by_policy);
	return true;
}

static bool
list_imported(Row row, void *state)
{
	review_stored(state, row, judge_by_level);
	return true;
}

/* A config that was there before the policy was. */
static bool
list_below_minimum(Row row, void *state)
{
	ResultSet *result = state;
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
		add_concern(result, &item);
	return true;
}

static bool
list_consumer(Row row, void *state)
{
	ResultSet *result = state;
	Concern item = {.subject = row_text(row, 0),
					.version = row_int(row, 1),
					.detail = psprintf("Consumer \"%s\" reads with a version that is %s.",
									   row_text(row, 2), row_text(row, 3))};

	attribute(&item, QUERY("SELECT at, actor, reason FROM schemareg.audit_log WHERE seq = $1",
						   arg_bigint(row_bigint(row, 4))));
	add_concern(result, &item);
	return true;
}

static bool
list_remaining(Row row, void *state)
{
	const char *subject = row_text(row, 0);
	const Deprecation *deprecation = deprecation_of(subject);

	if (deprecation == NULL)
		return true;

	Concern item = {.subject = subject,
					.version = row_int(row, 1),
					.expires_at = deprecation->sunset,
					.detail = psprintf("Consumer \"%s\" remains, though subject %s",
									   row_text(row, 2), deprecation_text(subject, deprecation))};

	attribute(&item, QUERY("SELECT at, actor, reason FROM schemareg.audit_log WHERE seq = $1",
						   arg_bigint(row_bigint(row, 3))));
	add_concern(state, &item);
	return true;
}

static bool
list_function(Row row, void *state)
{
	ResultSet *result = state;
	Concern item = {
		.subject = row_text(row, 0), .rule = row_text(row, 1), .actor = row_text(row, 2)};

	item.detail = user_function_problem((UserFunction){
		item.subject != NULL ? FUNCTION_RULE : FUNCTION_HOOK, item.rule, item.actor});
	if (item.detail != NULL)
		add_concern(result, &item);
	return true;
}

static bool
list_drift(Row row, void *state)
{
	add_concern(state,
				&(Concern){.subject = row_text(row, 0),
						   .version = row_int(row, 1),
						   .rule = row_text(row, 2),
						   .detail = psprintf("Table %s: %s", row_text(row, 3), row_text(row, 4))});
	return true;
}

#define KNOWN_SCOPES                                                                               \
	"(SELECT subject FROM schemareg.versions WHERE state = 'live' "                                \
	"UNION SELECT scope FROM schemareg.config) s "
#define LIVE_VERSIONS SELECT_VERSIONS "WHERE v.state = 'live' AND s.schema IS NOT NULL "

#define HAS_POLICY(condition) "EXISTS (SELECT FROM schemareg.policy_rules WHERE " condition ") "
#define IS_STRICTER(level) "coalesce(" level ", 'NONE') NOT IN ('NONE', 'BACKWARD')"
#define STRICTER_SCOPES                                                                            \
	"SELECT scope FROM schemareg.config WHERE (" IS_STRICTER("compatibility") " OR " IS_STRICTER(  \
		"temporary_level") ") "

/*
 * The imported versions that may fail today's level: those not known to read the number
 * before them, those that follow a gap, and any under a level that checks more.
 */
#define SUSPECT_KEYS                                                                               \
	"SELECT key FROM schemareg.versions WHERE imported AND passes_backward IS NOT TRUE UNION "     \
	"SELECT (SELECT key FROM schemareg.versions WHERE subject = gone.subject "                     \
	"AND version > gone.version AND state = 'live' "                                               \
	"ORDER BY version LIMIT 1) FROM schemareg.versions gone WHERE state <> 'live' UNION "          \
	"SELECT key FROM (" STRICTER_SCOPES ") c, LATERAL (SELECT key FROM schemareg.versions "        \
	"WHERE subject = c.scope AND state = 'live' OFFSET 0) own UNION "                              \
	"SELECT key FROM schemareg.versions WHERE imported AND EXISTS (" STRICTER_SCOPES               \
	"AND scope LIKE ':%:')"

/*
 * The view lists the same kinds.  A query reads every version only behind a condition
 * that is false where the feature is not in use.
 */
static const struct
{
	const char *kind;
	RowVisitor list;
	const char *candidates;
	const char *until_update; /* on the previous release's tables, if that differs */
} kinds[] = {
	{"level_none", list_none,
	 "SELECT scope FROM schemareg.config WHERE 'NONE' IN (compatibility, temporary_level) UNION "
	 "SELECT subject FROM " KNOWN_SCOPES "WHERE EXISTS (SELECT FROM schemareg.config c "
	 "WHERE 'NONE' IN (compatibility, temporary_level) AND c.scope LIKE ':%:') ORDER BY 1"},
	{"override_lapsing", list_lapsing,
	 "SELECT scope, temporary_level, expires_at FROM schemareg.config "
	 "WHERE expires_at - clock_timestamp() BETWEEN '0' AND '7 days' ORDER BY 1"},
	{"policy_violation", list_violations,
	 LIVE_VERSIONS "AND " HAS_POLICY("true") "AND " HAS_POLICY(
		 "v.subject LIKE pattern") "AND NOT EXISTS (SELECT FROM schemareg.schema_waivers w "
								   "WHERE w.subject = v.subject AND w.used_by_version = v.version) "
								   "ORDER BY v.subject, v.version"},
	{"below_minimum_level", list_below_minimum,
	 "SELECT subject, options->>'level' FROM " KNOWN_SCOPES "JOIN schemareg.policy_rules "
	 "ON rule = 'minimum_level' AND subject LIKE pattern WHERE " HAS_POLICY(
		 "rule = 'minimum_level'") "ORDER BY 1, 2"},
	{"imported_break", list_imported,
	 "SELECT imported.* FROM (" SUSPECT_KEYS ") suspect, LATERAL (" LIVE_VERSIONS "AND v.imported "
	 "AND v.key = suspect.key OFFSET 0) imported ORDER BY subject, version",
	 LIVE_VERSIONS "AND v.imported ORDER BY v.subject, v.version"},
	{"consumer_on_deprecated", list_remaining,
	 "SELECT subject, c.version, c.consumer, d.audit_seq FROM schemareg.subject_deprecations d "
	 "JOIN schemareg.subject_consumers c USING (subject) ORDER BY 1, 3"},
	{"consumer_on_deleted", list_consumer,
	 "SELECT c.subject, c.version, c.consumer, v.state, v.audit_seq "
	 "FROM schemareg.subject_consumers c JOIN schemareg.versions v ON v.key = c.version_key "
	 "WHERE v.state <> 'live' ORDER BY 1, 3"},
	{"function_missing", list_function,
	 "SELECT pattern, rule, author FROM schemareg.policy_rules WHERE author IS NOT NULL "
	 "UNION ALL SELECT NULL, function, author FROM schemareg.audit_hooks ORDER BY 1, 2"},
	{"table_drift", list_drift,
	 "SELECT subject, version, rule, relation, message FROM schemareg.check_tables() f "
	 "WHERE severity = 'error' OR rule = 'not_registered' AND EXISTS (SELECT FROM "
	 "schemareg.bound_tables b WHERE b.subject = f.subject AND on_change = 'register')"},
};

Datum
schemareg_attention_items(PG_FUNCTION_ARGS)
{
	const char *kind = required_text(fcinfo, 0, "kind");

	for (size_t i = 0; i < lengthof(kinds); i++)
		if (strcmp(kind, kinds[i].kind) == 0)
		{
			operation_begin();
			QUERY_EACH(kinds[i].list, result_of_call(fcinfo),
					   kinds[i].until_update != NULL && !sql_is_current() ? kinds[i].until_update
																		  : kinds[i].candidates);
			operation_end();
			return (Datum) 0;
		}
	refuse(REFUSE_INVALID_ARGUMENT, psprintf("there is no kind of item \"%s\"", kind));
}
