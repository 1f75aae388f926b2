/*
 * accepted.c
 *	  The warnings that a version was accepted with, until someone has seen them.
 *
 * They are stored at the registration, since they depend on the level, the consumers
 * and the history of that moment, and so that listing them judges nothing.
 */
#include "postgres.h"

#include "backend/call.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "backend/result.h"
#include "catalog/arguments.h"
#include "catalog/owners.h"
#include "governance/accepted.h"
#include "governance/judge.h"

PG_FUNCTION_INFO_V1(schemareg_acknowledge);
PG_FUNCTION_INFO_V1(schemareg_review_version);

#define MAX_KEPT_WARNINGS 20
#define MAX_MESSAGE_BYTES 1000

void
accepted_note(Findings *noted, const Findings *findings, int first)
{
	for (int i = first; i < findings->count && noted->count < MAX_KEPT_WARNINGS; i++)
		if (findings->items[i].severity == SEVERITY_WARNING)
			findings_restate(noted, &findings->items[i], SEVERITY_WARNING);
}

const char *
accepted_text(const Findings *noted)
{
	Jv *list = jv_array();

	for (int i = 0; i < noted->count; i++)
	{
		const char *message = noted->items[i].message;
		size_t length = utf8_valid_length(message, strnlen(message, MAX_MESSAGE_BYTES));
		Jv *item = jv_object();

		jv_set(item, "rule", jv_string(noted->items[i].rule));
		jv_set(item, "message", jv_string(pnstrdup(message, length)));
		jv_append(list, item);
	}
	return list->count > 0 ? jv_text(list) : NULL;
}

Datum
schemareg_acknowledge(PG_FUNCTION_ARGS)
{
	operation_begin();
	operation_set_reason(optional_text(fcinfo, 2));

	Subject subject = required_subject(fcinfo, 0);

	require_subject_writer(subject, "acknowledge the warnings of");
	operation_lock();

	const Version *version = store_require_version(
		subject.qualified, required_version(fcinfo, 1, "version"), STATE_LIVE);

	if (QUERY(
			"UPDATE schemareg.versions SET warnings = NULL WHERE key = $1 AND warnings IS NOT NULL",
			arg_bigint(version->key))
			.count == 0)
		refuse(REFUSE_NOT_FOUND, psprintf("version %d of \"%s\" has no warnings to acknowledge",
										  version->version, subject.qualified));
	operation_end();
	PG_RETURN_VOID();
}

Datum
schemareg_review_version(PG_FUNCTION_ARGS)
{
	operation_begin();

	Subject subject = required_subject(fcinfo, 0);
	const Version *version = store_require_version(
		subject.qualified, required_version(fcinfo, 1, "version"), STATE_LIVE);
	Review review = {subject, parse_version(version), config_in_effect(subject), version->version};
	List *policies = policies_matching(subject.qualified);
	Findings findings = policies_judge(&review, policies);

	/* A compatibility group exists so that versions may break with each other. */
	if (jv_get(review.config->settings, "compatibilityGroup") == NULL)
		review_level(&review, review.config->level, &findings);
	add_advice(&review, policies, true, &findings);
	result_add_findings(result_of_call(fcinfo), &findings);
	operation_end();
	return (Datum) 0;
}
