/*
 * deprecation.c
 *	  Subjects that are on their way out.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "backend/call.h"
#include "backend/datum.h"
#include "backend/occupancy.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "backend/release.h"
#include "catalog/arguments.h"
#include "catalog/owners.h"
#include "governance/deprecation.h"

PG_FUNCTION_INFO_V1(schemareg_deprecate_subject);
PG_FUNCTION_INFO_V1(schemareg_undeprecate_subject);

const Deprecation *
deprecation_of(const char *subject)
{
	if (feature_is_unused(FEATURE_DEPRECATIONS) || !sql_is_current())
		return NULL;

	Rows rows = QUERY("SELECT deprecated_at, sunset, successor FROM schemareg.subject_deprecations "
					  "WHERE subject = $1",
					  arg_text(subject));

	if (rows.count == 0)
		return NULL;

	Deprecation *deprecation = palloc(sizeof(Deprecation));

	*deprecation = (Deprecation){row_bigint(rows.items[0], 0), row_bigint(rows.items[0], 1),
								 row_text(rows.items[0], 2)};
	return deprecation;
}

const char *
deprecation_text(const char *subject, const Deprecation *deprecation)
{
	Bytes text = {0};

	bytes_printf(&text, "\"%s\" is deprecated", subject);
	if (deprecation->sunset != 0)
		bytes_printf(&text, ", with its sunset on %.10s", time_text(deprecation->sunset));
	bytes_append_char(&text, '.');
	if (deprecation->successor != NULL)
		bytes_printf(&text, " Its successor is \"%s\".", deprecation->successor);
	return text.data;
}

static Map
subjects_referred_to(const Version *version)
{
	Versions targets = version != NULL ? store_targets(version) : (Versions){0};
	Map subjects = {0};

	for (int i = 0; i < targets.count; i++)
		map_put_text(&subjects, targets.items[i]->subject, version);
	return subjects;
}

void
warn_of_deprecations(Review *review, Findings *findings)
{
	if (review->proposal == NULL || feature_is_unused(FEATURE_DEPRECATIONS))
		return;

	const char *subject = review->subject.qualified;
	const Deprecation *deprecation = deprecation_of(subject);
	Versions targets = review->proposal->parsed.targets;
	Map old =
		subjects_referred_to(targets.count > 0 ? review_earlier(review, STATE_LIVE, 0) : NULL);

	if (deprecation != NULL)
		findings_add(findings, SEVERITY_WARNING, "subject_deprecated", "",
					 psprintf("Subject %s", deprecation_text(subject, deprecation)),
					 "Make the change in its successor, or withdraw the deprecation.");
	for (int i = 0; i < targets.count; i++)
	{
		const char *target = targets.items[i]->subject;

		if (map_get_text(&old, target) != NULL || (deprecation = deprecation_of(target)) == NULL)
			continue;
		map_put_text(&old, target, review);
		findings_add(findings, SEVERITY_WARNING, "reference_deprecated", "",
					 psprintf("The schema has a new reference, though subject %s",
							  deprecation_text(target, deprecation)),
					 "Refer to a subject that will stay.");
	}
}

bool
deprecation_forget(Subject subject)
{
	return QUERY("DELETE FROM schemareg.subject_deprecations WHERE subject = $1",
				 arg_text(subject.qualified))
			   .count > 0;
}

static Subject
begin_change(FunctionCallInfo fcinfo, int reason_argument, const char *action)
{
	operation_begin();
	operation_set_reason(optional_text(fcinfo, reason_argument));

	Subject subject = required_subject(fcinfo, 0);

	require_subject_writer(subject, action);
	operation_lock();
	return subject;
}

/* An HTTP date has four digits for its year. */
static Arg
sunset_argument(FunctionCallInfo fcinfo)
{
	Arg sunset = arg_time(PG_ARGISNULL(1) ? 0 : PG_GETARG_TIMESTAMPTZ(1));

	if (!PG_ARGISNULL(1) && (PG_GETARG_TIMESTAMPTZ(1) <= 0 ||
							 PG_GETARG_TIMESTAMPTZ(1) >= time_from_text("9999-12-31T00:00:00Z")))
		refuse(REFUSE_INVALID_ARGUMENT, "a sunset must be after the year 2000 and before 9999");
	return sunset;
}

static Arg
successor_argument(Subject subject, const char *text)
{
	if (text == NULL)
		return arg_text(NULL);

	const char *successor = config_follow_alias(subject_parse_in(subject.context, text)).qualified;

	if (strcmp(successor, subject.qualified) == 0)
		refuse(REFUSE_INVALID_ARGUMENT, "a subject cannot be its own successor");
	if (!store_has_subject(successor, STATE_LIVE))
		refuse(REFUSE_SUBJECT_NOT_FOUND, successor);
	return arg_text(successor);
}

Datum
schemareg_deprecate_subject(PG_FUNCTION_ARGS)
{
	Subject subject = begin_change(fcinfo, 3, "deprecate");

	if (!store_has_subject(subject.qualified, STATE_LIVE))
		refuse(REFUSE_SUBJECT_NOT_FOUND, subject.qualified);

	const Arg columns[] = {arg_text(subject.qualified),
						   sunset_argument(fcinfo),
						   successor_argument(subject, optional_text(fcinfo, 2)),
						   {0}};

	if (query_run("UPDATE schemareg.subject_deprecations SET sunset = $2, successor = $3 "
				  "WHERE subject = $1",
				  columns)
			.count == 0)
		query_run("INSERT INTO schemareg.subject_deprecations (subject, sunset, successor, "
				  "deprecated_at) VALUES ($1, $2, $3, clock_timestamp())",
				  columns);
	feature_note_use();
	operation_end();
	PG_RETURN_VOID();
}

Datum
schemareg_undeprecate_subject(PG_FUNCTION_ARGS)
{
	Subject subject = begin_change(fcinfo, 1, "withdraw the deprecation of");

	if (!deprecation_forget(subject))
		refuse(REFUSE_NOT_FOUND, psprintf("subject \"%s\" is not deprecated", subject.qualified));
	operation_end();
	PG_RETURN_VOID();
}
