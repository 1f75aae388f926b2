/*
 * judge.c
 *	  Everything that policies and the review have to say about one schema.
 */
#include "postgres.h"

#include "tcop/tcopprot.h"
#include "utils/guc.h"
#include "utils/memutils.h"

#include "backend/attempt.h"
#include "backend/refusal.h"
#include "governance/accepted.h"
#include "governance/deprecation.h"
#include "governance/embedding.h"
#include "governance/governance.h"
#include "governance/impact.h"
#include "governance/judge.h"
#include "governance/schema_rules.h"
#include "governance/waivers.h"
#include "review/harms.h"
#include "review/lookback.h"
#include "review/warnings.h"

#define MAX_RAISED_WARNINGS 20

typedef struct Advice
{
	Review *review;
	bool thorough; /* the whole history, and the rollout order even without a warning */
	Findings findings;
} Advice;

/* The strictest that any policy gives this warning, or NULL. */
static const Policy *
policy_for_warning(List *policies, const char *rule)
{
	const Policy *strictest = NULL;
	ListCell *cell;

	foreach (cell, policies)
	{
		const Policy *policy = lfirst(cell);

		if (policy->kind == POLICY_WARNING && strcmp(policy->rule, rule) == 0 &&
			(strictest == NULL || policy->severity > strictest->severity))
			strictest = policy;
	}
	return strictest;
}

static bool
is_made_an_error(List *policies, const char *rule)
{
	const Policy *policy = policy_for_warning(policies, rule);

	return policy != NULL && policy->severity == SEVERITY_ERROR;
}

static bool
some_warning_is_an_error(List *policies, bool of_older_versions)
{
	ListCell *cell;

	foreach (cell, policies)
	{
		const Policy *policy = lfirst(cell);

		if (policy->kind == POLICY_WARNING && policy->severity == SEVERITY_ERROR &&
			(!of_older_versions || warning_needs_history(policy->rule)))
			return true;
	}
	return false;
}

Findings
policies_judge(Review *review, List *policies)
{
	Findings findings = {0};
	Findings warnings = {0};
	ListCell *cell;

	foreach (cell, policies)
		schema_rule_apply(review, lfirst(cell), &findings);

	if (some_warning_is_an_error(policies, true))
		warn_of_changes(review, lookback_whole(review), &warnings);
	else if (some_warning_is_an_error(policies, false))
		warn_of_changes(review, lookback_latest(review), &warnings);
	if (is_made_an_error(policies, "harms_old_consumers") ||
		is_made_an_error(policies, "harms_new_consumers"))
		warn_of_harms(review, lookback_whole(review), true, &warnings);
	if (some_warning_is_an_error(policies, false))
		warn_of_deprecations(review, &warnings);
	if (review->proposal != NULL && is_made_an_error(policies, "breaks_referrer"))
		embeddings_report(review->proposal, &warnings);
	for (int i = 0; i < warnings.count; i++)
		if (is_made_an_error(policies, warnings.items[i].rule))
			findings_restate(&findings, &warnings.items[i], SEVERITY_ERROR);
	if (review->version == 0 && is_made_an_error(policies, "consumer_affected"))
		impact_report(review, "consumer_affected", SEVERITY_ERROR, &findings);
	return findings;
}

static void
gather_advice(void *arg)
{
	Advice *advice = arg;
	const Proposal *proposal = advice->review->proposal;
	Versions versions =
		advice->thorough ? lookback_whole(advice->review) : lookback_recent(advice->review);

	warn_of_changes(advice->review, versions, &advice->findings);
	warn_of_harms(advice->review, versions, advice->thorough, &advice->findings);
	if (proposal != NULL)
	{
		impact_report(advice->review, "consumer_affected", SEVERITY_WARNING, &advice->findings);
		impact_report_embedded(proposal, &advice->findings);
		warn_of_deprecations(advice->review, &advice->findings);
	}
	if (advice->thorough || advice->findings.count > 0)
		state_rollout_order(advice->review, &advice->findings);
	if (advice->thorough && proposal != NULL)
		embeddings_report(proposal, &advice->findings);
}

static void
note_early_stop(Findings *findings, const char *cause)
{
	findings_add(findings, SEVERITY_WARNING, "review_incomplete", "",
				 psprintf("The review stopped early: %s.", cause), NULL);
}

static void
gather_until_fault(void *arg)
{
	Advice *advice = arg;
	Fault fault;

	if (!host_try(gather_advice, advice, &fault))
		note_early_stop(&advice->findings, fault.message);
}

/*
 * Advice never changes a verdict, so a schema that is too much for it still
 * registers.  It has a review and memory of its own, which are given back.
 */
static Findings
advice_on(const Review *given, bool thorough)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "schemareg advice", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	Review review = given->proposal != NULL
						? review_of_proposal(given->proposal)
						: (Review){given->subject, given->schema, given->config, given->version};
	Advice advice = {&review, thorough, {0}};
	ErrorData *error = attempt(gather_until_fault, &advice);
	const char *cause = error != NULL ? MemoryContextStrdup(caller, error->message) : NULL;
	Findings findings = {0};

	MemoryContextSwitchTo(caller);
	if (error != NULL && ERRCODE_TO_CATEGORY(error->sqlerrcode) != ERRCODE_PROGRAM_LIMIT_EXCEEDED)
		ReThrowError(error);
	for (int i = 0; error == NULL && i < advice.findings.count; i++)
		findings_copy(&findings, &advice.findings.items[i]);
	MemoryContextDelete(scratch);
	if (cause != NULL)
		note_early_stop(&findings, cause);
	return findings;
}

void
add_advice(const Review *review, List *policies, bool thorough, Findings *findings)
{
	bool consumers_judged = policy_find(policies, POLICY_PROTECT_CONSUMERS) != NULL;
	Findings advice = advice_on(review, thorough);

	for (int i = 0; i < advice.count; i++)
	{
		const Finding *item = &advice.items[i];
		const Policy *policy = policy_for_warning(policies, item->rule);

		/* No policy refuses for another subject's consumers, who are not harmed yet. */
		if (item->consumer != NULL && item->version == 0)
			policy = policy != NULL && policy->severity < SEVERITY_ERROR ? policy : NULL;
		else if (is_made_an_error(policies, item->rule) ||
				 (consumers_judged && strcmp(item->rule, "consumer_affected") == 0))
			continue;
		findings_restate(findings, item, policy != NULL ? policy->severity : item->severity);
	}
}

static const char *
place_of(const Finding *finding)
{
	return psprintf("%d %s", finding->version, finding->path);
}

/* Where the level in effect has failed already, a minimum level would only say so again. */
static void
add_objections(const Findings *objections, Verdict *verdict)
{
	Map failed = {0};

	for (int i = 0; i < verdict->findings.count; i++)
		map_put_text(&failed, place_of(&verdict->findings.items[i]), verdict);

	for (int i = 0; i < objections->count; i++)
	{
		const Finding *item = &objections->items[i];

		if (strcmp(item->rule, "minimum_level") == 0 && map_get_text(&failed, place_of(item)))
			continue;
		findings_restate(&verdict->findings, item, item->severity);
		if (item->severity != SEVERITY_ERROR)
			continue;
		verdict->compatible = false;
		jv_append(verdict->messages,
				  jv_string(psprintf("Against the policy %s: %s", item->rule, item->message)));
	}
}

static void
apply_waiver(const Proposal *proposal, Occasion occasion, Verdict *verdict)
{
	const char *reason = waiver_reason(proposal);

	if (reason == NULL)
		return;
	if (occasion == OCCASION_REGISTER)
		waiver_use(proposal);

	for (int i = 0; i < verdict->findings.count; i++)
	{
		Finding *item = &verdict->findings.items[i];

		if (item->severity != SEVERITY_ERROR)
			continue;
		item->severity = SEVERITY_WARNING;
		item->hint = psprintf("An admin has waived this: %s", reason);
	}
	verdict->compatible = true;
	verdict->messages = jv_array();
}

static void
tell_finding(int level, const Finding *finding)
{
	tell_client(level, (Wording){.message = psprintf("%s: %s", finding->rule, finding->message),
								 .hint = finding->hint});
}

static void
raise_warnings(const Findings *findings)
{
	int count = 0;

	for (int i = 0; i < findings->count; i++)
	{
		const Finding *item = &findings->items[i];

		if (item->severity == SEVERITY_WARNING && ++count <= MAX_RAISED_WARNINGS)
			tell_finding(WARNING, item);
	}
	if (count > MAX_RAISED_WARNINGS)
		ereport(WARNING, errmsg("%d more warnings are not shown", count - MAX_RAISED_WARNINGS));

	for (int i = 0; count > 0 && i < findings->count; i++)
		if (strcmp(findings->items[i].rule, "rollout_order") == 0)
			tell_finding(NOTICE, &findings->items[i]);
}

/* Confluent's REST answer has no place for a warning, and its executor has no client. */
static bool
client_hears_warnings(void)
{
	return whereToSendOutput == DestRemote && client_min_messages <= WARNING;
}

void
governance_judge(const Proposal *proposal, Occasion occasion, Verdict *verdict)
{
	Review review = review_of_proposal(proposal);
	List *policies = policies_matching(proposal->subject.qualified);

	/* Policies judge what is new.  Only Confluent's check comes here with what is not. */
	if (policies != NIL &&
		(occasion != OCCASION_CHECK || proposal_find(proposal, STATE_LIVE).version == NULL))
	{
		Findings objections = policies_judge(&review, policies);

		add_objections(&objections, verdict);
	}

	/* What an admin has waived has had its look. */
	Findings unseen = {0};

	accepted_note(&unseen, &verdict->findings, 0);
	if (!verdict->compatible)
		apply_waiver(proposal, occasion, verdict);

	bool registers = occasion == OCCASION_REGISTER && verdict->compatible;
	int first_advice = verdict->findings.count;

	if (occasion == OCCASION_REVIEW || registers)
		add_advice(&review, policies, !registers, &verdict->findings);
	if (occasion == OCCASION_REVIEW && !verdict->compatible && verdict->broken != NULL)
		state_lack_of_proof(&review, verdict->broken_version, &verdict->findings);
	if (!registers)
		return;

	accepted_note(&unseen, &verdict->findings, first_advice);
	verdict->warnings = accepted_text(&unseen);

	/* A set of files has reported its warnings already, with their lines. */
	if (proposal->source.path == NULL && client_hears_warnings())
		raise_warnings(&verdict->findings);
}

bool
governance_checks_as_registration(Subject subject)
{
	return policy_find(policies_matching(subject.qualified), POLICY_CHECK_AS_REGISTRATION) != NULL;
}
