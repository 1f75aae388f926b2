/*
 * store.c
 *	  Reading and writing the rows of versions and schemas.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "commands/sequence.h"
#include "miscadmin.h"
#include "port/pg_bswap.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "audit/audit.h"
#include "backend/digest.h"
#include "backend/direct.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "backend/release.h"
#include "catalog/columns.h"
#include "catalog/source.h"
#include "catalog/store.h"

/* Live, or soft-deleted as well if the boolean argument is true. */
#define VISIBLE(deleted_too) "v.state <> 'purged' AND (v.state = 'live' OR " deleted_too ") "

static const char *const state_names[] = {
	[STATE_LIVE] = "live",
	[STATE_DELETED] = "deleted",
	[STATE_PURGED] = "purged",
};

static VersionState
state_named(const char *name)
{
	for (size_t state = 0; state < lengthof(state_names); state++)
		if (strcmp(name, state_names[state]) == 0)
			return (VersionState) state;
	elog(ERROR, "unknown state \"%s\" in schemareg.versions", name);
}

/* From the columns schema_type, schema, refs, metadata and rule_set. */
static Content
content_from_row(Row row, int first)
{
	return (Content){format_for_type(row_text(row, first)), row_text(row, first + 1),
					 row_json(row, first + 2), row_json(row, first + 3), row_json(row, first + 4)};
}

Version *
version_from_row(Row row)
{
	Version *version = palloc(sizeof(Version));

	*version = (Version){
		.key = row_bigint(row, 0),
		.subject = row_text(row, 1),
		.context = row_text(row, 2),
		.version = row_int(row, 3),
		.id = row_int(row, 4),
		.state = state_named(row_text(row, 5)),
		.changed_at = row_bigint(row, 6),
		.guid = row_text(row, 7),
		.content = content_from_row(row, 8),
	};
	return version;
}

Versions
versions_from_rows(Rows rows)
{
	Versions versions = {palloc(sizeof(Version *) * rows.count), rows.count};

	for (int i = 0; i < rows.count; i++)
		versions.items[i] = version_from_row(rows.items[i]);
	return versions;
}

const char *
version_text(const Version *version)
{
	if (version->content.text == NULL)
		refuse(REFUSE_NOT_FOUND, psprintf("the text of schema %d was erased", version->id));
	return version->content.text;
}

static Version *
first_version(Rows rows)
{
	return rows.count == 0 ? NULL : version_from_row(rows.items[0]);
}

static Content
content_of_schema(Row row)
{
	return (Content){format_for_type(row_text(row, SCHEMAS_TYPE)), row_text(row, SCHEMAS_TEXT),
					 row_json(row, SCHEMAS_REFS), row_json(row, SCHEMAS_METADATA),
					 row_json(row, SCHEMAS_RULE_SET)};
}

/* From whole rows of versions.  In a restore a version's schema may be yet to come, and it is left
 * out. */
static Versions
with_schemas(Rows rows)
{
	Versions versions = {0};

	for (int i = 0; i < rows.count; i++)
	{
		Row row = rows.items[i];
		const char *context = row_text(row, VERSIONS_CONTEXT);
		Rows schema = DIRECT_READ((Probe){"schemas_pkey"}, arg_int(row_int(row, VERSIONS_ID)),
								  arg_text(context));

		if (schema.count == 0)
			continue;

		Version *version = palloc(sizeof(Version));

		*version = (Version){
			.key = row_bigint(row, VERSIONS_KEY),
			.subject = row_text(row, VERSIONS_SUBJECT),
			.context = context,
			.version = row_int(row, VERSIONS_VERSION),
			.id = row_int(row, VERSIONS_ID),
			.state = state_named(row_text(row, VERSIONS_STATE)),
			.changed_at = row_bigint(row, VERSIONS_CHANGED_AT),
			.guid = datum_json(schema.items->values[SCHEMAS_GUID], UUIDOID)->text,
			.content = content_of_schema(schema.items[0]),
		};
		*ARRAY_PUSH(versions.items, versions.count) = version;
	}
	return versions;
}

static bool
is_visible(Row row, const void *up_to)
{
	return state_named(row_text(row, VERSIONS_STATE)) <=
		   Min(*(const VersionState *) up_to, STATE_DELETED);
}

/* Whole rows of versions, the highest first. */
static Rows
rows_before(const char *subject, int below, VersionState up_to, int limit)
{
	Probe probe = {"versions_by_number",
				   .backward = true,
				   .at_most = arg_int(below == 0 ? PG_INT32_MAX : below - 1),
				   .limit = limit,
				   .accepts = is_visible,
				   .state = &up_to};

	return DIRECT_READ(probe, arg_text(subject));
}

Version *
store_version_before(const char *subject, int below, VersionState up_to)
{
	Versions found = with_schemas(rows_before(subject, below, up_to, 1));

	return found.count > 0 ? found.items[0] : NULL;
}

Versions
store_live_between(const char *subject, int above, int below)
{
	Rows rows = rows_before(subject, below, STATE_DELETED, below - above - 1);
	int kept = 0;

	for (int i = 0; i < rows.count; i++)
		if (row_int(rows.items[i], VERSIONS_VERSION) > above &&
			is_visible(rows.items[i], &(VersionState){STATE_LIVE}))
			rows.items[kept++] = rows.items[i];
	return with_schemas((Rows){rows.items, kept});
}

Version *
store_version(const char *subject, int version, VersionState up_to)
{
	if (version == LATEST_VERSION)
		return store_version_before(subject, 0, STATE_LIVE);

	Version *found = first_version(
		QUERY(SELECT_VERSIONS "WHERE v.subject = $1 AND v.version = $2 AND " VISIBLE("$3"),
			  arg_text(subject), arg_int(version), arg_bool(up_to > STATE_LIVE)));

	if (found != NULL || up_to < STATE_PURGED)
		return found;
	return first_version(QUERY(SELECT_VERSIONS "WHERE v.subject = $1 AND v.version = $2 "
											   "AND v.state = 'purged' ORDER BY v.key DESC LIMIT 1",
							   arg_text(subject), arg_int(version)));
}

Version *
store_require_version(const char *subject, int version, VersionState up_to)
{
	Version *found = store_version(subject, version, up_to);

	if (found == NULL && !store_has_subject(subject, up_to))
		refuse(REFUSE_SUBJECT_NOT_FOUND, subject);
	if (found == NULL)
		refuse(REFUSE_VERSION_NOT_FOUND, psprintf("%d", version), subject);
	return found;
}

Versions
store_history(const char *subject, VersionState up_to)
{
	return versions_from_rows(
		QUERY(SELECT_VERSIONS "WHERE v.subject = $1 AND " VISIBLE("$2") "ORDER BY v.version DESC",
			  arg_text(subject), arg_bool(up_to > STATE_LIVE)));
}

Versions
store_in_scope(Subject scope, VersionState state, int limit)
{
	Arg state_name = arg_text(state_names[state]);
	Arg most = {INT4OID, Int32GetDatum(limit), limit == 0};

	if (scope.name[0] != '\0')
		return versions_from_rows(QUERY(SELECT_VERSIONS
										"WHERE v.state <> 'purged' AND v.state = $1 "
										"AND v.subject = $2 LIMIT $3",
										state_name, arg_text(scope.qualified), most));
	return versions_from_rows(QUERY(
		SELECT_VERSIONS "WHERE v.state = $1 AND $2 IN (v.context, '" GLOBAL_CONTEXT "') LIMIT $3",
		state_name, arg_text(scope.context), most));
}

static int
newest_first(const void *a, const void *b)
{
	return (*(Version *const *) b)->version - (*(Version *const *) a)->version;
}

Versions
store_with_identity(const char *subject, int64 identity, VersionState up_to)
{
	/* Until the update, the identities are those that another release computed. */
	if (!sql_is_current())
		return store_history(subject, up_to);

	Probe probe = {"versions_by_identity", .accepts = is_visible, .state = &up_to};
	Versions alike = with_schemas(DIRECT_READ(probe, arg_bigint(identity), arg_text(subject)));

	if (alike.count > 1)
		qsort(alike.items, alike.count, sizeof(Version *), newest_first);
	return alike;
}

static int
highest_version(const char *subject, VersionState up_to)
{
	Rows rows = rows_before(subject, 0, up_to, 1);

	return rows.count == 0 ? 0 : row_int(rows.items[0], VERSIONS_VERSION);
}

bool
store_has_subject(const char *subject, VersionState up_to)
{
	return highest_version(subject, up_to) > 0;
}

int
version_after(const char *subject, int highest)
{
	if (highest == PG_INT32_MAX)
		refuse(REFUSE_OVER_LIMIT, psprintf("subject \"%s\" has no version numbers left", subject));
	return highest + 1;
}

int
store_next_version(const char *subject)
{
	return version_after(subject, highest_version(subject, STATE_DELETED));
}

Version *
store_version_with_id(const char *context, int id, const char *subject, VersionState up_to)
{
	/* One state at a time, since sorting would read all the subjects that share an id. */
	for (int state = STATE_LIVE; state <= (int) Min(up_to, STATE_PURGED); state++)
	{
		Rows rows =
			subject == NULL
				? QUERY(SELECT_VERSIONS "WHERE v.id = $1 AND v.context = $2 AND v.state = $3 "
										"ORDER BY v.subject LIMIT 1",
						arg_int(id), arg_text(context), arg_text(state_names[state]))
				: QUERY(SELECT_VERSIONS "WHERE v.id = $1 AND v.context = $2 AND v.state = $3 "
										"AND v.subject = $4 ORDER BY v.version DESC LIMIT 1",
						arg_int(id), arg_text(context), arg_text(state_names[state]),
						arg_text(subject));

		if (rows.count > 0)
			return first_version(rows);
	}
	return NULL;
}

static Arg
arg_guid(const Content *content)
{
	return (Arg){UUIDOID, DirectFunctionCall1(uuid_in, CStringGetDatum(content_guid(content))),
				 false};
}

int
store_id_of_content(const char *context, const Content *content)
{
	Rows rows = DIRECT_READ((Probe){"schemas_by_guid"}, arg_guid(content), arg_text(context));
	Probe holder = {"versions_by_id", .limit = 1, .accepts = is_visible,
					.state = &(VersionState){STATE_DELETED}};
	int id = -1;
	int64 newest = 0;

	for (int i = 0; i < rows.count; i++)
	{
		Row row = rows.items[i];
		Content stored = content_of_schema(row);

		if (row_bigint(row, SCHEMAS_AUDIT_SEQ) > newest && content_equal(&stored, content) &&
			DIRECT_READ(holder, arg_int(row_int(row, SCHEMAS_ID)), arg_text(context)).count > 0)
		{
			id = row_int(row, SCHEMAS_ID);
			newest = row_bigint(row, SCHEMAS_AUDIT_SEQ);
		}
	}
	return id;
}

Version *
store_referrer(const Version *target, VersionState up_to, const char *except_subject)
{
	/* The fence keeps LIMIT from trading the index on references for an ordered scan. */
	return first_version(QUERY(
		SELECT_VERSIONS "WHERE (s.id, s.context) IN (SELECT id, context "
						"FROM schemareg.schemas WHERE ref_keys @> ARRAY[$1] OFFSET 0) AND " VISIBLE(
							"$2") "AND v.subject IS DISTINCT FROM $3 ORDER BY v.key + 0 LIMIT 1",
		arg_bigint(target->key), arg_bool(up_to > STATE_LIVE), arg_text(except_subject)));
}

Versions
store_targets(const Version *version)
{
	if (version->targets != NULL)
		return *version->targets;
	if (version->content.references == NULL)
		return (Versions){0};

	return versions_from_rows(
		QUERY("SELECT target.* FROM schemareg.schemas referrer, "
			  "unnest(referrer.ref_keys) WITH ORDINALITY ref(key, position), "
			  "LATERAL (" SELECT_VERSIONS "WHERE v.key = ref.key OFFSET 0) target "
			  "WHERE referrer.id = $1 AND referrer.context = $2 ORDER BY ref.position",
			  arg_int(version->id), arg_text(version->context)));
}

Version *
store_target(const Version *version, int position)
{
	if (version->targets != NULL)
		return version->targets->items[position];

	Version *target = first_version(
		QUERY(SELECT_VERSIONS "WHERE v.key = (SELECT ref_keys[$3] FROM schemareg.schemas "
							  "WHERE id = $1 AND context = $2)",
			  arg_int(version->id), arg_text(version->context), arg_int(position + 1)));

	if (target == NULL)
		elog(ERROR, "a referenced version is missing from schemareg.versions");
	return target;
}

int
store_contexts(const char ***names)
{
	Rows rows = QUERY("SELECT context FROM schemareg.contexts ORDER BY context");

	*names = palloc(sizeof(char *) * rows.count);
	for (int i = 0; i < rows.count; i++)
		(*names)[i] = row_text(rows.items[i], 0);
	return rows.count;
}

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
