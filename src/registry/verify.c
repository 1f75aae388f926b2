/*
 * verify.c
 *	  Checking the audit log's chain, and the tables against the log.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "lib/stringinfo.h"
#include "utils/memutils.h"
#include "utils/typcache.h"

#include "audit/audit.h"
#include "backend/call.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "backend/release.h"
#include "backend/result.h"
#include "registry/derived.h"

typedef struct Verification
{
	ResultSet *result;
	AuditHead previous;
	const AuditedTable *table;
} Verification;

/* A "seq" of 0 is no row of the log. */
static void
report(const Verification *verification, int64 seq, const char *relation, const char *problem,
	   const char *detail)
{
	Arg position = arg_bigint(seq);

	position.is_null = seq == 0;
	RESULT_ROW(verification->result, position, arg_text(relation), arg_text(problem),
			   arg_text(detail));
}

static bool
check_link(Row row, void *state)
{
	Verification *verification = state;
	AuditHead stored = audit_head_from_row(row);
	AuditEntry entry = {
		.change = {stored.seq, row_text(row, 2), row_text(row, 3), row_text(row, 4),
				   row_json(row, 5), row_json(row, 6), row_bool(row, 7), row_text(row, 14),
				   row_text(row, 15), false},
		.at = row_bigint(row, 8),
		.actor = row_text(row, 9),
		.login = row_text(row, 10),
		.client_addr = row_text(row, 11),
		.front = row_text(row, 12),
		.reason = row_text(row, 13),
	};
	AuditHead expected = audit_chain(&verification->previous, &entry);

	if (stored.seq != verification->previous.seq + 1)
		report(verification, verification->previous.seq + 1, "audit_log", "removed",
			   psprintf("The log goes from row " INT64_FORMAT " to row " INT64_FORMAT ".",
						verification->previous.seq, stored.seq));
	else if (memcmp(stored.hash, expected.hash, sizeof(stored.hash)) != 0)
		report(verification, stored.seq, "audit_log", "changed",
			   "The hash does not follow from this row and the one before.");
	verification->previous = stored;
	return true;
}

static void
check_head(const Verification *verification, Arg seq, Arg hash)
{
	Rows rows = query_run("SELECT hash = $2 FROM schemareg.audit_log WHERE seq = $1",
						  (const Arg[]){seq, hash, {0}});
	int64 position = DatumGetInt64(seq.value);

	if (rows.count == 0 && position != 0)
		report(verification, position, "audit_log", "shortened",
			   "The log does not have the row that was once its head.");
	else if (rows.count > 0 && !row_bool(rows.items[0], 0))
		report(
			verification, position, "audit_log", "rewritten",
			"This row's hash is not the one that was kept, so it or an earlier row was rewritten.");
}

static Jv *
image_of_composite(const AuditedTable *table, Datum composite)
{
	HeapTupleHeader header = DatumGetHeapTupleHeader(composite);
	TupleDesc desc =
		lookup_rowtype_tupdesc(HeapTupleHeaderGetTypeId(header), HeapTupleHeaderGetTypMod(header));
	Jv *image = row_image(
		table, &(HeapTupleData){.t_len = HeapTupleHeaderGetDatumLength(header), .t_data = header},
		desc);

	ReleaseTupleDesc(desc);
	return image;
}

/* The columns are the log's last word on a key, and the table's row with that position. */
static bool
check_row(Row row, void *state)
{
	const Verification *verification = state;
	const AuditedTable *table = verification->table;
	Jv *logged = row_json(row, 1);
	Jv *actual = row.nulls[2] ? NULL : image_of_composite(table, row.values[2]);

	if (actual != NULL && table->extend != NULL)
		table->extend(actual);
	for (const char *const *column = table->former_columns;
		 logged != NULL && column != NULL && *column != NULL; column++)
		jv_remove(logged, *column);

	if (actual == NULL && logged != NULL)
		report(verification, row_bigint(row, 0), table->relation, "removed",
			   psprintf("The log has a row that the table lacks: %s", jv_text(logged)));
	else if (!jv_equal(actual, logged))
		report(verification, row_bigint(row, 0), table->relation,
			   logged == NULL ? "forged" : "changed",
			   psprintf("The log does not account for this row: %s", jv_text(actual)));
	return true;
}

/* Plans are kept by the statement's address, so each is built once. */
static const char *
comparison_for(const AuditedTable *table)
{
	static List *statements;
	int position = (int) (table - audited_tables);

	if (position == list_length(statements))
	{
		MemoryContext caller = MemoryContextSwitchTo(TopMemoryContext);
		StringInfoData key;

		initStringInfo(&key);
		for (const char *const *column = table->key; *column != NULL; column++)
			appendStringInfo(&key, "%s(coalesce(after, before) ->> '%s') COLLATE \"C\"",
							 key.len > 0 ? ", " : "", *column);
		statements = lappend(
			statements,
			psprintf("SELECT l.seq, l.after, t FROM (SELECT DISTINCT ON (%s) seq, after "
					 "FROM schemareg.audit_log WHERE relation = '%s' ORDER BY %s, seq DESC) l "
					 "FULL JOIN schemareg.%s t ON t.audit_seq = l.seq",
					 key.data, table->relation, key.data, table->relation));
		MemoryContextSwitchTo(caller);
	}
	return list_nth(statements, position);
}

static bool
report_schema(Row row, void *state)
{
	report(state, 0, "schemas", row_text(row, 0),
		   psprintf("Schema %d of context \"%s\" %s.", row_int(row, 1), row_text(row, 2),
					row_text(row, 3)));
	return true;
}

/* The rest of each row of schemas is covered by the images of its versions. */
static void
check_schemas(Verification *verification)
{
	QUERY_EACH(
		report_schema, verification,
		"SELECT 'changed', id, context, 'does not have the text that was registered' "
		"FROM schemareg.schemas WHERE sha256 <> encode(sha256(convert_to(schema, 'UTF8')), 'hex') "
		"UNION ALL SELECT 'changed', id, context, 'has lost its text without an erasure' "
		"FROM schemareg.schemas s WHERE schema IS NULL AND NOT EXISTS "
		"(SELECT FROM schemareg.audit_log l WHERE l.seq = s.audit_seq AND l.action = 'erase' "
		"AND l.after @> jsonb_build_object('id', s.id, 'context', s.context)) "
		"UNION ALL SELECT 'forged', id, context, 'belongs to no version' "
		"FROM schemareg.schemas s WHERE NOT EXISTS "
		"(SELECT FROM schemareg.versions v WHERE v.id = s.id AND v.context = s.context)");
}

static bool
report_source(Row row, void *state)
{
	report(state, 0, "sources", row_text(row, 0),
		   psprintf("The source of the version with key " INT64_FORMAT
					" is not the one that was registered.",
					row_bigint(row, 1)));
	return true;
}

/* A version's image holds the hash of its source, which only an erasure takes away. */
static void
check_sources(Verification *verification)
{
	QUERY_EACH(report_source, verification,
			   "SELECT CASE WHEN t.source IS NULL THEN 'removed' WHEN v.key IS NULL THEN 'forged' "
			   "ELSE 'changed' END, coalesce(v.key, t.version_key) FROM (SELECT key, source_sha256 "
			   "FROM schemareg.versions JOIN schemareg.schemas USING (id, context) "
			   "WHERE source_sha256 IS NOT NULL AND schema IS NOT NULL) v "
			   "FULL JOIN schemareg.sources t ON t.version_key = v.key WHERE v.source_sha256 "
			   "IS DISTINCT FROM encode(sha256(convert_to(t.source, 'UTF8')), 'hex')");
}

static void
report_stale(const char *relation, const char *what, void *state)
{
	report(state, 0, relation, "stale",
		   psprintf("The %s does not follow from its schema. "
					"schemareg.rebuild_derived() computes it again.",
					what));
}

PG_FUNCTION_INFO_V1(schemareg_verify_audit);
Datum
schemareg_verify_audit(PG_FUNCTION_ARGS)
{
	Verification verification = {.result = result_of_call(fcinfo)};

	operation_begin();
	require_current_sql();
	if (!PG_ARGISNULL(0) || !PG_ARGISNULL(1))
		check_head(&verification, (Arg){INT8OID, required_datum(fcinfo, 0, "head_seq"), false},
				   (Arg){BYTEAOID, required_datum(fcinfo, 1, "head_hash"), false});

	QUERY_EACH(
		check_link, &verification,
		"SELECT seq, hash, relation, action, subject, before, after, alert, at, actor, login, "
		"client_addr, front, reason, old_level, new_level FROM schemareg.audit_log ORDER BY seq");
	for (verification.table = audited_tables; verification.table->relation != NULL;
		 verification.table++)
		QUERY_EACH(check_row, &verification, comparison_for(verification.table));
	check_schemas(&verification);
	check_sources(&verification);
	derived_check(report_stale, &verification);
	operation_end();
	return (Datum) 0;
}

PG_FUNCTION_INFO_V1(schemareg_audit_head);
Datum
schemareg_audit_head(PG_FUNCTION_ARGS)
{
	operation_begin();
	AuditHead head = audit_head();
	operation_end();

	return result_record(
		fcinfo, (const Arg[]){arg_bigint(head.seq), arg_bytea(head.hash, sizeof(head.hash)), {0}});
}
