/*
 * store.c
 *	  Reading the rows of versions and schemas.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"

#include "backend/datum.h"
#include "backend/direct.h"
#include "backend/refusal.h"
#include "backend/release.h"
#include "catalog/columns.h"
#include "catalog/store_rows.h"

/* Live, or soft-deleted as well if the boolean argument is true. */
#define VISIBLE(deleted_too) "v.state <> 'purged' AND (v.state = 'live' OR " deleted_too ") "

const char *const state_names[] = {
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

Content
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

Arg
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
