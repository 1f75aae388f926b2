/*
 * derived.c
 *	  Computing derived data again, and checking it against its source.
 */
#include "postgres.h"

#include "commands/extension.h"
#include "fmgr.h"

#include "backend/attempt.h"
#include "backend/changes.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "backend/release.h"
#include "catalog/parse.h"
#include "registry/derived.h"

typedef struct DerivedKind
{
	const char *relation;
	const char *name;
	bool (*is_current)(const Version *version, const Schema *schema);
	void (*store)(const Version *version, const Schema *schema);
} DerivedKind;

static bool
identity_is_current(const Version *version, const Schema *schema)
{
	Rows rows =
		QUERY("SELECT identity FROM schemareg.versions WHERE key = $1", arg_bigint(version->key));

	return rows.count == 0 || row_bigint(rows.items[0], 0) == schema_identity(schema);
}

static void
store_identity(const Version *version, const Schema *schema)
{
	QUERY("UPDATE schemareg.versions SET identity = $2 WHERE key = $1", arg_bigint(version->key),
		  arg_bigint(schema_identity(schema)));
}

static const DerivedKind kinds[] = {
	{"versions", "identity", identity_is_current, store_identity},
};

typedef struct Pass
{
	StaleVisitor visit; /* NULL to store what is stale */
	void *state;
	bool warns; /* of a version that cannot be read */
	int64 stale;
} Pass;

typedef struct Comparison
{
	Row row;
	const Version *version;
	const Schema *schema; /* NULL if the text is erased */
	bool current[lengthof(kinds)];
} Comparison;

static void
compare_with_source(void *state)
{
	Comparison *comparison = state;
	const Version *version = version_from_row(comparison->row);

	comparison->version = version;
	if (version->content.text == NULL)
		return;
	comparison->schema =
		parse_with_targets(&version->content, store_targets(version), (ParseOptions){0});
	for (size_t i = 0; i < lengthof(kinds); i++)
		comparison->current[i] = kinds[i].is_current(version, comparison->schema);
}

/*
 * A version that cannot be read keeps what it has, since it must not hold up an
 * upgrade or a restore.  Its text or a reference's may be erased, or be past a
 * limit of this release, and in a restore its references may be yet to come.
 */
static bool
visit_version(Row row, void *state)
{
	Pass *pass = state;
	Comparison comparison = {.row = row};
	ErrorData *error = attempt(compare_with_source, &comparison);
	const Version *version = comparison.version;

	if (error != NULL && ERRCODE_TO_CATEGORY(error->sqlerrcode) == ERRCODE_INSUFFICIENT_RESOURCES)
		ReThrowError(error);
	if (error != NULL && pass->warns && version != NULL && version->state != STATE_PURGED)
		tell_client(WARNING,
					(Wording){.message = psprintf(
								  "version %d of \"%s\" cannot be read, and keeps its derived data",
								  version->version, version->subject),
							  .detail = error->message});
	if (error != NULL || comparison.schema == NULL)
		return true;

	for (size_t i = 0; i < lengthof(kinds); i++)
	{
		if (comparison.current[i])
			continue;
		pass->stale++;
		if (pass->visit != NULL)
			pass->visit(version, kinds[i].relation, kinds[i].name, pass->state);
		else
			kinds[i].store(version, comparison.schema);
	}
	return true;
}

static void
visit_all(Pass *pass)
{
	QUERY_EACH(visit_version, pass, SELECT_VERSIONS "ORDER BY v.key");
}

void
derived_check(StaleVisitor visit, void *state)
{
	visit_all(&(Pass){.visit = visit, .state = state});
}

/*
 * A version can be read once its row, its schema's and those of all that it
 * refers to are there.  They come in any order: a row at a time, or from parallel
 * jobs.  So each arrival tries the versions that it touches and their referrers,
 * and the last to arrive succeeds.  The lock makes it see the jobs before it.
 */
void
derived_after_restore(Arg ids)
{
	operation_lock();

	/* The fences keep a plan that was made on empty tables to one probe for each row. */
	QUERY_EACH(visit_version, &(Pass){0},
			   "WITH RECURSIVE touched (key) AS ("
			   "SELECT key FROM schemareg.versions WHERE id = ANY ($1) UNION "
			   "SELECT referrer.key FROM touched, LATERAL (SELECT id, context "
			   "FROM schemareg.schemas WHERE ref_keys @> ARRAY[touched.key] OFFSET 0) s, "
			   "LATERAL (SELECT key FROM schemareg.versions "
			   "WHERE id = s.id AND context = s.context OFFSET 0) referrer) "
			   "SELECT version.* FROM touched, "
			   "LATERAL (" SELECT_VERSIONS "WHERE v.key = touched.key OFFSET 0) version",
			   ids);
}

PG_FUNCTION_INFO_V1(schemareg_rebuild_derived);
Datum
schemareg_rebuild_derived(PG_FUNCTION_ARGS)
{
	Pass pass = {.warns = true};

	/* An update may run several scripts.  Only the last leaves the tables that we know. */
	if (creating_extension && !sql_is_current())
		PG_RETURN_INT64(0);

	operation_begin();
	require_right(RIGHT_ADMIN, "rebuild derived data");
	operation_lock();
	visit_all(&pass);
	changes_announce(true);
	operation_end();
	PG_RETURN_INT64(pass.stale);
}
