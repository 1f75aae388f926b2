/*
 * store_write.c
 *	  Drawing ids, and writing the rows of versions and schemas.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "commands/sequence.h"
#include "miscadmin.h"
#include "port/pg_bswap.h"
#include "utils/array.h"
#include "utils/timestamp.h"

#include "audit/audit.h"
#include "backend/digest.h"
#include "backend/direct.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "catalog/columns.h"
#include "catalog/source.h"
#include "catalog/store_rows.h"

static bool
step_over_id(Row row, void *state)
{
	int64 *candidate = state;

	if (row_int(row, 0) == *candidate)
		++*candidate;
	return row_int(row, 0) < *candidate;
}

/*
 * The sequence is moved past the stored ids, since neither an import nor logical
 * replication moves it.  A high id would take most of what is left with it, so
 * it is only stepped over, if the sequence ever gets there.
 */
int
store_skip_ids(int count)
{
	Rows highest = DIRECT_READ(((Probe){"schemas_pkey", .backward = true,
										.at_most = arg_int(FIRST_HIGH_ID - 1), .limit = 1}));
	int64 drawn = nextval_internal(own_relation("schema_ids"), false);
	int64 last =
		Max(drawn - 1, highest.count > 0 ? row_int(highest.items[0], SCHEMAS_ID) : 0) + count;

	if (last >= FIRST_HIGH_ID)
		QUERY_EACH(step_over_id, &last,
				   "SELECT id FROM schemareg.schemas WHERE id >= $1 ORDER BY id", arg_bigint(last));
	if (last > PG_INT32_MAX)
		refuse(REFUSE_OVER_LIMIT, psprintf("ids would pass the limit of %d", PG_INT32_MAX));
	if (last > drawn)
		QUERY("SELECT setval('schemareg.schema_ids', $1)", arg_bigint(last));
	return (int) last;
}

int
store_draw_id(void)
{
	return store_skip_ids(1);
}

static Arg
arg_keys(Versions versions)
{
	if (versions.count == 0)
		return (Arg){INT8ARRAYOID, 0, true};

	Datum *keys = palloc(sizeof(Datum) * versions.count);

	for (int i = 0; i < versions.count; i++)
		keys[i] = Int64GetDatum(versions.items[i]->key);
	return (Arg){INT8ARRAYOID,
				 PointerGetDatum(construct_array(keys, versions.count, INT8OID, sizeof(int64),
												 FLOAT8PASSBYVAL, TYPALIGN_DOUBLE)),
				 false};
}

void
store_add_schema(const char *context, int id, const Content *content, Versions targets)
{
	int64 audit_seq = audit_head().seq + 1;
	Inserter *schemas = direct_insert_begin("schemas");

	DIRECT_INSERT(schemas, arg_int(id), arg_text(context), arg_guid(content),
				  arg_text(content->format->name), arg_text(content->text),
				  arg_text(sha256_hex(content->text, strlen(content->text))),
				  arg_json(content->references), arg_keys(targets), arg_json(content->metadata),
				  arg_json(content->rule_set), arg_bigint(audit_seq));
	direct_insert_end(schemas);
}

void
store_claim_id(const char *context, int id, const Content *content, Versions targets)
{
	Rows rows = QUERY("SELECT ref_keys IS NOT DISTINCT FROM $3, schema_type, schema, refs, "
					  "metadata, rule_set FROM schemareg.schemas WHERE id = $1 AND context = $2",
					  arg_int(id), arg_text(context), arg_keys(targets));

	if (rows.count == 0)
	{
		store_add_schema(context, id, content, targets);
		return;
	}

	Content stored = content_from_row(rows.items[0], 1);

	if (row_bool(rows.items[0], 0) && content_equal(&stored, content))
		return;

	const Version *holder = store_version_with_id(context, id, NULL, STATE_PURGED);

	refuse_worded(
		REFUSE_IMPORT_CLASH,
		(Wording){
			.message = psprintf("id %d of context \"%s\" stands for another schema", id, context),
			.detail = holder == NULL
						  ? NULL
						  : psprintf("It belongs to version %d of \"%s\", which is %s.",
									 holder->version, holder->subject, state_names[holder->state]),
			.rest = psprintf("Overwrite new schema with id %d in context %s is not permitted.", id,
							 strcmp(context, DEFAULT_CONTEXT) == 0 ? "" : context)});
}

int64
schema_identity(const Schema *schema)
{
	const char *text = schema->format->print(schema, PRINT_IDENTITY);
	uint8 digest[PG_SHA256_DIGEST_LENGTH];
	uint64 prefix;

	sha256_of(text, strlen(text), digest);
	memcpy(&prefix, digest, sizeof(prefix));
	return (int64) pg_ntoh64(prefix);
}

/*
 * Importing what was purged brings its row back, so that the references which
 * point to that row's key hold again.
 */
static Rows
revive_version(Subject subject, int version, int id, TimestampTz now)
{
	return QUERY(
		"UPDATE schemareg.versions SET state = 'live', imported = true, changed_at = $5, deleted_with = NULL, passes_backward = NULL "
		"WHERE key = (SELECT max(key + 0) FROM schemareg.versions WHERE id = $1 "
		"AND context = $2 AND subject = $3 AND version + 0 = $4) AND state = 'purged' "
		"RETURNING key",
		arg_int(id), arg_text(subject.context), arg_text(subject.qualified), arg_int(version),
		arg_time(now));
}

bool
store_add_context(const char *context)
{
	Rows rows = QUERY("INSERT INTO schemareg.contexts (context) SELECT $1 WHERE NOT EXISTS "
					  "(SELECT FROM schemareg.contexts WHERE context = $1)",
					  arg_text(context));

	return rows.count > 0;
}

/* Gives its key, which the trigger fills in with the audit position. */
static int64
insert_version(const Version *version, int64 identity, Arrival arrival)
{
	const Arg no_number = {INT8OID, 0, true};
	const char *digest = source_digest(arrival.source, &version->content);
	Inserter *versions = direct_insert_begin("versions");
	Row row = DIRECT_INSERT(
		versions, no_number, arg_text(version->subject), arg_int(version->version),
		arg_text(version->context), arg_int(version->id), arg_text(state_names[STATE_LIVE]),
		arg_bool(arrival.imported), arg_bigint(identity), arg_time(version->changed_at),
		arg_text(GetUserNameFromId(operation_caller(), false)), arg_time(version->changed_at),
		no_number, arg_text(digest), arg_text(arrival.source.path), arg_text(arrival.source.name),
		no_number, arg_text(arrival.warnings),
		(Arg){BOOLOID, BoolGetDatum(true), !arrival.passes_backward});
	int64 key = row_bigint(row, VERSIONS_KEY);

	direct_insert_end(versions);
	if (digest != NULL)
		source_add(key, arrival.source);
	return key;
}

Version *
store_add_version(Subject subject, int version, int id, const Content *content,
				  const Schema *schema, Arrival arrival)
{
	TimestampTz now = GetCurrentTimestamp();
	Rows rows = arrival.imported ? revive_version(subject, version, id, now) : (Rows){0};

	if (strcmp(subject.context, DEFAULT_CONTEXT) != 0)
		store_add_context(subject.context);

	Version *added = palloc(sizeof(Version));

	*added = (Version){0,
					   subject.qualified,
					   subject.context,
					   version,
					   id,
					   STATE_LIVE,
					   now,
					   content_guid(content),
					   *content,
					   .is_revived = rows.count > 0};
	added->key = added->is_revived ? row_bigint(rows.items[0], 0)
								   : insert_version(added, schema_identity(schema), arrival);
	return added;
}

void
store_set_state(const Version *version, VersionState state)
{
	/* Warnings quote the schema, and would outlive its erasure. */
	QUERY("UPDATE schemareg.versions SET state = $2, changed_at = clock_timestamp(), "
		  "warnings = CASE WHEN $2 <> 'purged' THEN warnings END WHERE key = $1",
		  arg_bigint(version->key), arg_text(state_names[state]));
}

void
store_delete_with(const Version *version, int64 batch)
{
	QUERY("UPDATE schemareg.versions SET state = 'deleted', changed_at = clock_timestamp(), "
		  "deleted_with = $2 WHERE key = $1",
		  arg_bigint(version->key), arg_bigint(batch));
}
