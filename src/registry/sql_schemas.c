/*
 * sql_schemas.c
 *	  The SQL functions that register, find, check and delete schemas.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "audit/audit.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "backend/result.h"
#include "catalog/arguments.h"
#include "catalog/parse.h"
#include "catalog/source.h"
#include "registry/registry.h"

/* The arguments that follow refs: metadata, rule_set and normalize. */
static Submission
full_submission(FunctionCallInfo fcinfo, int first)
{
	Submission submission = submission_from_call(fcinfo);

	submission.content.metadata = metadata_clean(optional_json(fcinfo, first));
	submission.content.rule_set = rule_set_clean(optional_json(fcinfo, first + 1));
	submission.normalize = optional_bool(fcinfo, first + 2);
	return submission;
}

static void
ask_for(Submission *submission, int version, int id)
{
	if (version < LATEST_VERSION)
		refuse(REFUSE_INVALID_VERSION, psprintf("%d", version));
	submission->version = version;
	submission->has_id = id >= 0;
	submission->id = id;
}

PG_FUNCTION_INFO_V1(schemareg_register);
Datum
schemareg_register(PG_FUNCTION_ARGS)
{
	operation_begin();
	operation_set_reason(optional_text(fcinfo, 4));

	Submission submission = full_submission(fcinfo, 5);

	ask_for(&submission, PG_ARGISNULL(8) ? 0 : PG_GETARG_INT32(8),
			PG_ARGISNULL(9) ? -1 : PG_GETARG_INT32(9));

	Match match = registry_register(&submission);

	operation_end();
	PG_RETURN_INT32(match.version->id);
}

/* The version's row of subject_versions, as a composite value. */
static Datum
view_row(FunctionCallInfo fcinfo, const Version *version)
{
	Rows rows =
		version == NULL
			? (Rows){0}
			: QUERY(
				  "SELECT v FROM schemareg.subject_versions v WHERE subject = $1 AND version = $2",
				  arg_text(version->subject), arg_int(version->version));

	if (rows.count == 0)
		PG_RETURN_NULL();
	return PointerGetDatum(PG_DETOAST_DATUM_COPY(rows.items[0].values[0]));
}

/* INSTEAD OF each insert into subject_versions. */
PG_FUNCTION_INFO_V1(schemareg_insert_version);
Datum
schemareg_insert_version(PG_FUNCTION_ARGS)
{
	const TriggerData *trigger = required_trigger(fcinfo);
	Relation view = trigger->tg_relation;

	operation_begin();
	if (view->rd_rel->relowner != extension_owner() || !TRIGGER_FIRED_INSTEAD(trigger->tg_event))
		refuse(REFUSE_NOT_ALLOWED, "this trigger is only for schemareg.subject_versions");

	const AuditedTable submitted = {.columns = COLUMNS("subject", "version", "id", "schema_type",
													   "schema", "refs", "metadata", "rule_set")};
	const Jv *row = row_image(&submitted, trigger->tg_trigtuple, RelationGetDescr(view));
	const char *subject = jv_get_text(row, "subject");
	const char *text = jv_get_text(row, "schema");
	const char *type = jv_get_text(row, "schema_type");

	if (subject == NULL || text == NULL)
		refuse(REFUSE_NULL_ARGUMENT, subject == NULL ? "subject" : "schema");

	Submission submission = {
		.subject = config_follow_alias(subject_parse(subject)),
		.content = content_from_sql(text, type != NULL ? type : "AVRO", jv_get(row, "refs")),
	};

	submission.content.metadata = metadata_clean(jv_get(row, "metadata"));
	submission.content.rule_set = rule_set_clean(jv_get(row, "rule_set"));
	ask_for(&submission, member_int(row, "version", 0), member_int(row, "id", -1));

	Datum stored = view_row(fcinfo, registry_register(&submission).version);

	operation_end();

	/* Only a concurrent delete of a known schema leaves no row to return. */
	if (fcinfo->isnull)
	{
		fcinfo->isnull = false;
		return PointerGetDatum(NULL);
	}

	HeapTupleHeader header = DatumGetHeapTupleHeader(stored);

	return PointerGetDatum(heap_copytuple(
		&(HeapTupleData){.t_len = HeapTupleHeaderGetDatumLength(header), .t_data = header}));
}

static Verdict
review_call(FunctionCallInfo fcinfo, bool with_warnings)
{
	operation_begin();
	Submission submission = full_submission(fcinfo, 4);
	Verdict verdict = registry_review(&submission, with_warnings);
	operation_end();
	return verdict;
}

PG_FUNCTION_INFO_V1(schemareg_is_compatible);
Datum
schemareg_is_compatible(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(review_call(fcinfo, false).compatible);
}

PG_FUNCTION_INFO_V1(schemareg_review);
Datum
schemareg_review(PG_FUNCTION_ARGS)
{
	Verdict verdict = review_call(fcinfo, true);

	result_add_findings(result_of_call(fcinfo), &verdict.findings);
	return (Datum) 0;
}

PG_FUNCTION_INFO_V1(schemareg_lookup);
Datum
schemareg_lookup(PG_FUNCTION_ARGS)
{
	operation_begin();
	Submission submission = full_submission(fcinfo, 4);
	Datum row = view_row(fcinfo, registry_lookup(&submission, STATE_LIVE).version);
	operation_end();
	return row;
}

PG_FUNCTION_INFO_V1(schemareg_get_version);
Datum
schemareg_get_version(PG_FUNCTION_ARGS)
{
	operation_begin();
	Subject subject = required_subject(fcinfo, 0);
	Datum row = view_row(fcinfo, store_version(subject.qualified,
											   required_version(fcinfo, 1, "version"), STATE_LIVE));
	operation_end();
	return row;
}

PG_FUNCTION_INFO_V1(schemareg_get_schema);
Datum
schemareg_get_schema(PG_FUNCTION_ARGS)
{
	operation_begin();
	const char *text = version_text(required_id(fcinfo));
	operation_end();
	PG_RETURN_TEXT_P(cstring_to_text(text));
}

PG_FUNCTION_INFO_V1(schemareg_get_source);
Datum
schemareg_get_source(PG_FUNCTION_ARGS)
{
	operation_begin();
	Subject subject = required_subject(fcinfo, 0);
	const Version *version =
		store_version(subject.qualified, required_version(fcinfo, 1, "version"), STATE_LIVE);
	const char *text = version != NULL ? source_of(version).text : NULL;
	operation_end();

	if (text == NULL)
		PG_RETURN_NULL();
	PG_RETURN_TEXT_P(cstring_to_text(text));
}

static Datum
version_numbers(Versions versions)
{
	Datum *numbers = palloc(sizeof(Datum) * versions.count);

	for (int i = 0; i < versions.count; i++)
		numbers[i] = Int32GetDatum(versions.items[i]->version);
	PG_RETURN_ARRAYTYPE_P(
		construct_array(numbers, versions.count, INT4OID, sizeof(int32), true, TYPALIGN_INT));
}

PG_FUNCTION_INFO_V1(schemareg_delete_version);
Datum
schemareg_delete_version(PG_FUNCTION_ARGS)
{
	operation_begin();
	operation_set_reason(optional_text(fcinfo, 3));
	Subject subject = required_subject(fcinfo, 0);
	Versions deleted =
		registry_delete_version(subject, required_version(fcinfo, 1, "version"),
								DatumGetBool(required_datum(fcinfo, 2, "permanent")));
	operation_end();
	return version_numbers(deleted);
}

PG_FUNCTION_INFO_V1(schemareg_delete_subject);
Datum
schemareg_delete_subject(PG_FUNCTION_ARGS)
{
	operation_begin();
	operation_set_reason(optional_text(fcinfo, 2));
	Subject subject = required_subject(fcinfo, 0);
	Versions deleted =
		registry_delete_subject(subject, DatumGetBool(required_datum(fcinfo, 1, "permanent")));
	operation_end();
	return version_numbers(deleted);
}

PG_FUNCTION_INFO_V1(schemareg_delete_context);
Datum
schemareg_delete_context(PG_FUNCTION_ARGS)
{
	operation_begin();
	operation_set_reason(optional_text(fcinfo, 1));
	registry_delete_context(context_parse(required_text(fcinfo, 0, "context")));
	operation_end();
	PG_RETURN_VOID();
}

PG_FUNCTION_INFO_V1(schemareg_erase_schema);
Datum
schemareg_erase_schema(PG_FUNCTION_ARGS)
{
	operation_begin();
	operation_set_reason(optional_text(fcinfo, 2));
	registry_erase(required_id(fcinfo));
	operation_end();
	PG_RETURN_VOID();
}

PG_FUNCTION_INFO_V1(schemareg_skip_ids);
Datum
schemareg_skip_ids(PG_FUNCTION_ARGS)
{
	int count = DatumGetInt32(required_datum(fcinfo, 0, "count"));

	operation_begin();
	operation_set_reason(optional_text(fcinfo, 1));
	require_right(RIGHT_ADMIN, "skip ids");
	if (count < 1)
		refuse(REFUSE_INVALID_ARGUMENT, psprintf("count must be positive, not %d", count));
	operation_lock();

	int last = store_skip_ids(count);
	AuditHead head = audit_head();
	Change change = {head.seq + 1, "schema_ids", "skip_ids", .after = jv_object()};

	jv_set(change.after, "last_value", jv_integer(last));
	audit_append(&head, &change);
	operation_end();
	PG_RETURN_INT32(last);
}
