/*
 * derived.c
 *	  Computing derived data again, and checking it against its source.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "commands/extension.h"
#include "fmgr.h"
#include "utils/memutils.h"

#include "backend/attempt.h"
#include "backend/changes.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "backend/release.h"
#include "catalog/parse.h"
#include "formats/base/outline.h"
#include "registry/derived.h"
#include "search/index.h"

typedef struct DerivedKind
{
	const char *relation;
	const char *name;
	bool (*is_current)(const Version *version, const Schema *schema);
	void (*store)(const Version *version, const Schema *schema);

	/* Of a value that may lag and only cost time, whether it is wrong all the same.  Else NULL. */
	bool (*misleads)(const Version *version);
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

typedef struct Succession
{
	const Version *earlier;
	const Schema *schema;
	Findings findings;
} Succession;

static void
compare_backward(void *state)
{
	Succession *succession = state;

	succession->schema->format->compare(succession->schema, parse_version(succession->earlier),
										(CompareOptions){.reader_is_new = true},
										&succession->findings);
}

/* This spares the view attention from judging each imported version.  False is always safe. */
static bool
passes_backward(const char *subject, int number, const Schema *schema)
{
	if (number == 1)
		return true;

	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "schemareg succession", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	Succession succession = {store_version(subject, number - 1, STATE_DELETED), schema};
	bool passes = succession.earlier != NULL &&
				  succession.earlier->content.format == schema->format &&
				  attempt(compare_backward, &succession) == NULL && succession.findings.count == 0;

	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return passes;
}

static bool
passing_is_current(const Version *version, const Schema *schema)
{
	Rows rows = QUERY("SELECT passes_backward FROM schemareg.versions WHERE key = $1 AND imported",
					  arg_bigint(version->key));

	return rows.count == 0 || row_bool(rows.items[0], 0) ==
								  passes_backward(version->subject, version->version, schema);
}

static void
store_passing(const Version *version, const Schema *schema)
{
	QUERY("UPDATE schemareg.versions SET passes_backward = nullif($2, false) WHERE key = $1",
		  arg_bigint(version->key),
		  arg_bool(passes_backward(version->subject, version->version, schema)));
}

/* Where the number before it is gone, attention judges the version anyway. */
static bool
passing_misleads(const Version *version)
{
	return store_version(version->subject, version->version - 1, STATE_DELETED) != NULL &&
		   QUERY("SELECT FROM schemareg.versions WHERE key = $1 AND passes_backward",
				 arg_bigint(version->key))
				   .count > 0;
}

static const DerivedKind kinds[] = {
	{"versions", "identity", identity_is_current, store_identity},
	{"versions", "passes_backward", passing_is_current, store_passing, passing_misleads},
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

		bool is_wrong = kinds[i].misleads == NULL || kinds[i].misleads(version);

		if (!is_wrong && pass->visit != NULL)
			continue;
		pass->stale += is_wrong;
		if (pass->visit != NULL)
			pass->visit(kinds[i].relation,
						psprintf("%s of version %d of \"%s\"", kinds[i].name, version->version,
								 version->subject),
						pass->state);
		else
			kinds[i].store(version, comparison.schema);
	}
	return true;
}

static bool
visit_subject(Row row, void *state)
{
	Pass *pass = state;
	const char *subject = row_text(row, 0);

	/* Verifying takes no lock, so a rebuild may commit between the reads of one check. */
	for (int checks = 0; checks < 2; checks++)
		if (index_is_current(subject))
			return true;
	pass->stale++;
	if (pass->visit != NULL)
		pass->visit("fields", psprintf("index of \"%s\"", subject), pass->state);
	else
		index_rebuild(subject);
	return true;
}

static void
visit_all(Pass *pass)
{
	QUERY_EACH(visit_version, pass, SELECT_VERSIONS "ORDER BY v.key");
	QUERY_EACH(
		visit_subject, pass,
		"SELECT DISTINCT subject FROM schemareg.versions WHERE state <> 'purged' ORDER BY 1");
}

Version *
derived_add_version(Subject subject, int version, int id, const Content *content,
					const Schema *schema, Arrival arrival)
{
	arrival.passes_backward =
		arrival.imported && passes_backward(subject.qualified, version, schema);

	Version *added = store_add_version(subject, version, id, content, schema, arrival);

	index_add(added, schema);
	return added;
}

/*
 * The keys of some versions and of all that refer to them, directly or not.  The fences
 * keep a plan that was made on empty tables to one probe for each row.
 */
#define WITH_TOUCHED(condition)                                                                    \
	"WITH RECURSIVE touched (key) AS (SELECT key FROM schemareg.versions WHERE " condition         \
	" UNION SELECT referrer.key FROM touched, LATERAL (SELECT id, context "                        \
	"FROM schemareg.schemas WHERE ref_keys @> ARRAY[touched.key] OFFSET 0) s, "                    \
	"LATERAL (SELECT key FROM schemareg.versions "                                                 \
	"WHERE id = s.id AND context = s.context OFFSET 0) referrer) "
#define TOUCHED_VERSIONS                                                                           \
	"SELECT version.* FROM touched, "                                                              \
	"LATERAL (" SELECT_VERSIONS "WHERE v.key = touched.key OFFSET 0) version"
#define TOUCHED_SUBJECTS                                                                           \
	"SELECT DISTINCT (SELECT subject FROM schemareg.versions WHERE key = touched.key) FROM touched"

static bool
rebuild_index(Row row, void *state)
{
	index_rebuild(row_text(row, 0));
	return true;
}

void
derived_after_new_source(const Version *version)
{
	if (file_format_of(version->content.format)->comments_are_docs)
		QUERY_EACH(rebuild_index, NULL, WITH_TOUCHED("key = $1") TOUCHED_SUBJECTS,
				   arg_bigint(version->key));
}

void
derived_after_erasure(int id)
{
	QUERY_EACH(rebuild_index, NULL, WITH_TOUCHED("id = $1") TOUCHED_SUBJECTS, arg_int(id));
}

/* A dump of INSERT statements would otherwise rebuild a subject once for each of its versions. */
static bool
index_by_appending(Arg keys)
{
	Rows rows =
		QUERY(SELECT_VERSIONS "WHERE v.key = ($1)[1] AND v.state <> 'purged' AND NOT EXISTS "
							  "(SELECT FROM schemareg.versions WHERE subject = v.subject "
							  "AND state <> 'purged' AND key + 0 > v.key) AND NOT EXISTS "
							  "(SELECT FROM schemareg.schemas WHERE ref_keys @> ARRAY[v.key])",
			  keys);

	if (rows.count > 0)
		index_add_stored(rows.items[0]);
	return rows.count > 0;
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
derived_after_restore(Arg numbers, bool is_one_version)
{
	bool are_ids = numbers.type == INT4ARRAYOID;

	operation_lock();
	QUERY_EACH(visit_version, &(Pass){0},
			   are_ids ? WITH_TOUCHED("id = ANY ($1)") TOUCHED_VERSIONS
					   : WITH_TOUCHED("key = ANY ($1)") TOUCHED_VERSIONS,
			   numbers);
	if (!is_one_version || !index_by_appending(numbers))
		QUERY_EACH(rebuild_index, NULL,
				   are_ids ? WITH_TOUCHED("id = ANY ($1)") TOUCHED_SUBJECTS
						   : WITH_TOUCHED("key = ANY ($1)") TOUCHED_SUBJECTS,
				   numbers);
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
