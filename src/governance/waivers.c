/*
 * waivers.c
 *	  An admin's leave for one schema to be registered once, whatever it breaks.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"

#include "backend/digest.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "catalog/arguments.h"
#include "governance/governance.h"
#include "governance/waivers.h"

PG_FUNCTION_INFO_V1(schemareg_waive);
PG_FUNCTION_INFO_V1(schemareg_drop_waiver);

/* Of the normalized text, so that it holds whether or not the client normalizes. */
static const char *
fingerprint(const Parsed *parsed)
{
	const Format *format = parsed->schema->format;
	Jv *targets = jv_object();
	Bytes bytes = {0};

	for (int i = 0; i < parsed->targets.count; i++)
		jv_set(targets, jv_get_text(parsed->references->items[i], "name"),
			   jv_integer(parsed->targets.items[i]->key));

	bytes_printf(&bytes, "%s %s ", format->name, jv_text(jv_sorted(targets)));
	bytes_append_text(&bytes, format->print(parsed->schema, PRINT_NORMALIZED));
	return sha256_hex(bytes.data, bytes.length);
}

const char *
waiver_reason(const Proposal *proposal)
{
	Rows rows = QUERY("SELECT fingerprint, reason FROM schemareg.schema_waivers "
					  "WHERE subject = $1 AND used_by_version IS NULL",
					  arg_text(proposal->subject.qualified));
	const char *wanted = rows.count > 0 ? fingerprint(&proposal->parsed) : NULL;

	for (int i = 0; i < rows.count; i++)
		if (strcmp(row_text(rows.items[i], 0), wanted) == 0)
			return row_text(rows.items[i], 1);
	return NULL;
}

void
waiver_use(const Proposal *proposal)
{
	const char *subject = proposal->subject.qualified;

	QUERY("UPDATE schemareg.schema_waivers SET used_by_version = $3 "
		  "WHERE subject = $1 AND fingerprint = $2",
		  arg_text(subject), arg_text(fingerprint(&proposal->parsed)),
		  arg_int(store_next_version(subject)));
}

void
governance_check_waiver(Change *change)
{
	if (jv_get(change->after, "used_by_version") != NULL)
		change->action = "use_waiver";
}

/* Without a type, the schema is taken to be in the subject's format. */
static Content
content_from_call(FunctionCallInfo fcinfo, Subject subject)
{
	const Version *latest = store_version_before(subject.qualified, 0, STATE_DELETED);
	Content content = {.format = format_for_type(optional_text(fcinfo, 3)),
					   .text = required_text(fcinfo, 1, "schema"),
					   .references = references_clean(optional_json(fcinfo, 4))};

	if (PG_ARGISNULL(3) && latest != NULL)
		content.format = latest->content.format;
	return content;
}

Datum
schemareg_waive(PG_FUNCTION_ARGS)
{
	operation_begin();
	require_right(RIGHT_ADMIN, "waive a schema");
	operation_set_reason(required_text(fcinfo, 2, "reason"));
	if (operation_reason() == NULL)
		refuse(REFUSE_INVALID_ARGUMENT, "a waiver needs a reason");
	operation_lock();

	Subject subject = required_subject(fcinfo, 0);

	subject_check(subject);

	Proposal proposal = proposal_make(subject, config_in_effect(subject),
									  content_from_call(fcinfo, subject), false, true);
	const char *print = fingerprint(&proposal.parsed);
	const Arg columns[] = {arg_text(subject.qualified),
						   arg_text(print),
						   arg_text(operation_reason()),
						   arg_text(GetUserNameFromId(operation_caller(), false)),
						   {0}};

	if (query_run("UPDATE schemareg.schema_waivers SET reason = $3, granted_by = $4, "
				  "granted_at = clock_timestamp(), used_by_version = NULL "
				  "WHERE subject = $1 AND fingerprint = $2",
				  columns)
			.count == 0)
		query_run("INSERT INTO schemareg.schema_waivers "
				  "(subject, fingerprint, reason, granted_by, granted_at) "
				  "VALUES ($1, $2, $3, $4, clock_timestamp())",
				  columns);
	operation_end();
	PG_RETURN_TEXT_P(cstring_to_text(print));
}

Datum
schemareg_drop_waiver(PG_FUNCTION_ARGS)
{
	const char *print = required_text(fcinfo, 1, "fingerprint");

	operation_begin();
	require_right(RIGHT_ADMIN, "drop a waiver");
	operation_set_reason(optional_text(fcinfo, 2));
	operation_lock();

	Subject subject = required_subject(fcinfo, 0);

	if (QUERY("DELETE FROM schemareg.schema_waivers WHERE subject = $1 AND fingerprint = $2",
			  arg_text(subject.qualified), arg_text(print))
			.count == 0)
		refuse(REFUSE_NOT_FOUND,
			   psprintf("subject \"%s\" has no waiver %s", subject.qualified, print));
	operation_end();
	PG_RETURN_VOID();
}
