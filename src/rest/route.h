/*
 * route.h
 *	  What a route is, and what its handler can read and write.
 *
 * To add a route, write a handler, give it a row in a table, and describe it in
 * docs/openapi.yaml.  A handler runs inside an operation, raises its refusals,
 * and otherwise writes an answer.
 */
#ifndef SCHEMAREG_ROUTE_H
#define SCHEMAREG_ROUTE_H

#include "backend/result.h"
#include "catalog/listing.h"
#include "registry/registry.h"
#include "rest/target.h"

/* The most rows in a page of one of our own listings. */
#define MAX_PAGE_ROWS 1000

typedef struct Call Call;

typedef enum RouteInput
{
	TAKES_NOTHING,
	TAKES_BODY,	   /* a JSON object */
	TAKES_OPTIONS, /* the same, or nothing, which stands for {} */
	TAKES_PAGE,	   /* offset and limit */
} RouteInput;

typedef struct Route
{
	const char *method;
	const char *path; /* {name} stands for any segment, and {id} for an integer */
	void (*handle)(Call *call);
	RouteInput input;
	RestCaching caching;
} Route;

struct Call
{
	const Route *route;
	Target target;
	const char *context; /* from the prefix /contexts/{context}, or NULL */
	const Jv *body;		 /* with TAKES_BODY or TAKES_OPTIONS */
	Paging page;		 /* with TAKES_PAGE */

	int status;			 /* starts as 200 */
	RestCaching caching; /* starts as the route's */
	TimestampTz valid_until;
	Bytes headers;
	Bytes answer;
};

/* Each table ends in a zeroed row. */
extern const Route confluent_routes[];
extern const Route key_routes[];
extern const Route association_routes[];
extern const Route governance_routes[];
extern const Route table_routes[];
extern const Route example_routes[];
extern const Route file_routes[];
extern const Route lifecycle_routes[];
extern const Route oversight_routes[];
extern const Route finding_routes[];
extern const Route message_routes[];

/* The decoded segment that stands for {name}, or NULL if the route has none. */
extern const char *path_text(const Call *call, const char *name);

/* The prefix's context, or else the default one. */
extern const char *path_context(const Call *call);

/* {subject} in the prefix's context, after following an alias. */
extern Subject path_subject(const Call *call);

/* {subject} as it is written or, on a route without one, the whole context. */
extern Subject path_scope(const Call *call);

/* {version}: a positive number or LATEST_VERSION. */
extern int path_version(const Call *call);
extern int version_parse(const char *text);

/* The first value of a query parameter, or NULL. */
extern const char *query_text(const Call *call, const char *name);
extern bool query_flag(const Call *call, const char *name);

/* A whole number from 0. */
extern int64 query_count(const Call *call, const char *name, int64 absent);

/* The parameter "limit", which is at most MAX_PAGE_ROWS. */
extern int64 query_limit(const Call *call);

/* For the LIMIT and OFFSET of a route with TAKES_PAGE.  The limit is at most MAX_PAGE_ROWS. */
extern Arg page_limit(const Call *call);
extern Arg page_offset(const Call *call);

/*
 * Refuse a member of the body that is not named, since a misspelt "dry_run" or
 * "expires_at" would otherwise do what was not asked for.  Any body may have "reason",
 * which becomes the operation's.
 */
extern void body_takes_only(const Call *call, const char *const *members);
#define BODY_TAKES(call, ...)                                                                      \
	body_takes_only(call, (const char *const[]){__VA_ARGS__ __VA_OPT__(, ) NULL})

/* Refuses if the member is absent. */
extern const char *body_text(const Call *call, const char *name);

/* 0 if the member is absent. */
extern TimestampTz body_time(const Call *call, const char *name);

/* Refuses if the parameter is absent. */
extern const char *query_required(const Call *call, const char *name);

/* Every value of a repeatable parameter, as an array of strings. */
extern Jv *query_values(const Call *call, const char *name);

/* What the parameter "deleted" lets the caller see. */
extern VersionState query_visibility(const Call *call);

/* The parameter "subjectPrefix", in the prefix's context. */
extern const char *query_subject_prefix(const Call *call, const char *absent);

/* The body as a SchemaRequest for {subject}, with the parameter "normalize". */
extern Submission body_submission(const Call *call);

/* Neither the name nor the value may hold any text of a user's. */
extern void answer_header(Call *call, const char *name, const char *value);

extern void answer_json(Call *call, const Jv *value);

/* Write an array item by item.  A row visitor may call answer_list_add. */
extern void answer_list_begin(Call *call);
extern void answer_list_add(Call *call, const Jv *item);
extern void answer_list_end(Call *call);

/*
 * Answer with rows whose members are the columns of a view or function of schema
 * schemareg: an array, which answer_list_end closes, or a single object.
 */
extern ResultSet *answer_rows_begin(Call *call, const char *declared_by);
extern ResultSet *answer_one_row(Call *call, const char *declared_by);

/* Answer with a query's rows, as an array of objects.  Arguments are as for QUERY. */
extern void answer_query(Call *call, const char *sql, const Arg *args);
#define ANSWER_QUERY(call, sql, ...)                                                               \
	answer_query(call, sql, (const Arg[]){__VA_ARGS__ __VA_OPT__(, ){0}})

/* The same for a query of one row, as an object. */
extern void answer_query_row(Call *call, const char *sql, const Arg *args);
#define ANSWER_ROW(call, sql, ...)                                                                 \
	answer_query_row(call, sql, (const Arg[]){__VA_ARGS__ __VA_OPT__(, ){0}})

/* Visitors for the listings, whose state is the call. */
extern void answer_list_text(const char *text, void *call);
extern void answer_list_number(int number, void *call);

/* A version with every field of Confluent's, as it is stored. */
extern Jv *version_json(const Version *version);

/* Its text under the parameter "format". */
extern const char *version_text_as_asked(const Call *call, const Version *version);

/* The same object under "format", "referenceFormat" and "findTags". */
extern Jv *version_json_as_asked(const Call *call, const Version *version);

#endif
