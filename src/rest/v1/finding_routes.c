/*
 * finding_routes.c
 *	  The routes that find subjects, fields and references, and describe one subject.
 */
#include "postgres.h"

#include "backend/refusal.h"
#include "catalog/config.h"
#include "catalog/mode.h"
#include "catalog/owners.h"
#include "rest/route.h"

#define DEFAULT_HITS 50

/* The prefix's context, which a client's base URL may hold, wins over the parameter. */
#define SUBJECT_FILTERS                                                                            \
	"($1 IS NULL OR context = $1) "                                                                \
	"AND ($2 IS NULL OR regexp_replace(s.subject, '^:\\.[^:]*:', '') LIKE $2) "                    \
	"AND ($3 IS NULL OR s.schema_type = $3) AND ($4 IS NULL OR compatibility = $4) "               \
	"AND ($5 IS NULL OR $5 = ANY (owners)) "
#define FILTER_ARGUMENTS(call)                                                                     \
	arg_text((call)->context != NULL ? (call)->context : query_text(call, "context")),             \
		arg_text(query_text(call, "pattern")), arg_text(query_text(call, "schema_type")),          \
		arg_text(query_text(call, "level")), arg_text(query_text(call, "owner"))

static void
page_subjects(Call *call)
{
	const char *after = query_text(call, "after");

	ANSWER_QUERY(call,
				 "SELECT * FROM schemareg.subjects s WHERE " SUBJECT_FILTERS
				 "AND subject > $6 ORDER BY subject LIMIT $7",
				 FILTER_ARGUMENTS(call), arg_text(after != NULL ? after : ""),
				 arg_bigint(query_limit(call)));
}

/* A filter leaves out some of the hits, so then there have to be more. */
static void
search(Call *call)
{
	int limit = (int) Min(query_count(call, "limit", DEFAULT_HITS), MAX_PAGE_ROWS);

	ANSWER_QUERY(
		call,
		"SELECT hit.* FROM schemareg.search($6, CASE WHEN num_nonnulls($1, $2, $3, $4, $5) > 0 "
		"THEN $8 ELSE $7 END) hit WHERE num_nonnulls($1, $2, $3, $4, $5) = 0 OR EXISTS "
		"(SELECT FROM schemareg.subjects s WHERE s.subject = hit.subject COLLATE \"C\" AND " SUBJECT_FILTERS
		"OFFSET 0) LIMIT $7",
		FILTER_ARGUMENTS(call), arg_text(query_required(call, "query")), arg_int(limit),
		arg_int(MAX_PAGE_ROWS));
}

#define FIELDS_WHERE(condition)                                                                    \
	"SELECT * FROM schemareg.fields WHERE " condition " AND ($1 IS NULL OR subject = $1) "         \
	"AND ($2 IS NULL OR name = $2) AND ($3 IS NULL OR path = $3) "                                 \
	"AND ($4 IS NULL OR $4 = ANY (tags)) LIMIT $5 OFFSET $6"

/* The first condition that is given chooses the index. */
static void
list_fields(Call *call)
{
	static const char *const statements[] = {
		FIELDS_WHERE("subject = $1"), FIELDS_WHERE("name = $2"), FIELDS_WHERE("path = $3"),
		FIELDS_WHERE("tags @> ARRAY[$4] AND cardinality(tags) > 0")};
	const Arg arguments[] = {arg_text(query_text(call, "subject")),
							 arg_text(query_text(call, "name")),
							 arg_text(query_text(call, "path")),
							 arg_text(query_text(call, "tag")),
							 page_limit(call),
							 page_offset(call),
							 {0}};
	size_t first = 0;

	while (first < lengthof(statements) && arguments[first].is_null)
		first++;
	if (first == lengthof(statements))
		refuse(REFUSE_INVALID_ARGUMENT,
			   "give one of the query parameters \"subject\", \"name\", \"path\" and \"tag\"");
	answer_query(call, statements[first], arguments);
}

static Subject
known_subject(const Call *call)
{
	Subject subject = path_subject(call);

	if (!store_has_subject(subject.qualified, STATE_DELETED))
		refuse(REFUSE_SUBJECT_NOT_FOUND, subject.qualified);
	return subject;
}

static void
describe_subject(Call *call)
{
	Subject subject = known_subject(call);
	const Config *config = config_in_effect(subject);

	ANSWER_ROW(
		call,
		"SELECT $1 AS subject, max(version) FILTER (WHERE state = 'live') AS latest_version, "
		"count(*) FILTER (WHERE state = 'live') AS versions, "
		"count(*) FILTER (WHERE state = 'deleted') AS deleted_versions, $2 AS compatibility, "
		"$3 AS level_scope, $4 AS level_expires_at, $5 AS mode, $6 AS may_write, "
		"(SELECT to_jsonb(d) FROM schemareg.deprecations d WHERE subject = $1) AS deprecation "
		"FROM schemareg.versions WHERE subject = $1 AND state <> 'purged'",
		arg_text(subject.qualified), arg_text(config->level->name), arg_text(config->scope),
		arg_time(config->expires_at), arg_text(mode_in_effect(subject)->name),
		arg_bool(caller_may_write(subject)));
}

static void
list_history(Call *call)
{
	ANSWER_QUERY(call,
				 "SELECT * FROM schemareg.history WHERE subject = $1 ORDER BY version DESC "
				 "LIMIT $2 OFFSET $3",
				 arg_text(known_subject(call).qualified), page_limit(call), page_offset(call));
}

static void
list_referrers_of_subject(Call *call)
{
	ANSWER_QUERY(call,
				 "SELECT * FROM schemareg.referrers WHERE subject = $1 "
				 "ORDER BY referrer_subject, referrer_version DESC, version LIMIT $2 OFFSET $3",
				 arg_text(known_subject(call).qualified), page_limit(call), page_offset(call));
}

static void
list_stale_references(Call *call)
{
	ANSWER_QUERY(call,
				 "SELECT * FROM schemareg.stale_references WHERE is_latest OR NOT $1 "
				 "ORDER BY subject, version, name LIMIT $2 OFFSET $3",
				 arg_bool(query_flag(call, "latest_only")), page_limit(call), page_offset(call));
}

const Route finding_routes[] = {
	{"GET", "/schemareg/v1/subjects", page_subjects, TAKES_NOTHING, REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/search", search, TAKES_NOTHING, REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/fields", list_fields, TAKES_PAGE, REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/subjects/{subject}", describe_subject, TAKES_NOTHING, REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/subjects/{subject}/versions", list_history, TAKES_PAGE,
	 REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/subjects/{subject}/referrers", list_referrers_of_subject, TAKES_PAGE,
	 REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/stale_references", list_stale_references, TAKES_PAGE, REST_CACHE_NEVER},
	{0},
};
