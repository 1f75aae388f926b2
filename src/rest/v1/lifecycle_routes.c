/*
 * lifecycle_routes.c
 *	  The routes that restore, promote, deprecate and acknowledge.
 */
#include "postgres.h"

#include "backend/member.h"
#include "rest/route.h"

static Arg
subject_argument(const Call *call)
{
	return arg_text(path_subject(call).qualified);
}

static void
restore_subject(Call *call)
{
	BODY_TAKES(call);
	ANSWER_QUERY(call, "SELECT * FROM schemareg.restore_subject($1)", subject_argument(call));
}

static void
restore_version(Call *call)
{
	BODY_TAKES(call);
	ANSWER_QUERY(call, "SELECT * FROM schemareg.restore_version($1, $2)", subject_argument(call),
				 arg_int(path_version(call)));
}

static void
promote(Call *call)
{
	BODY_TAKES(call, "target", "dry_run");
	ANSWER_QUERY(call, "SELECT * FROM schemareg.promote($1, $2, $3, dry_run => $4)",
				 subject_argument(call), arg_text(body_text(call, "target")),
				 arg_int(path_version(call)), arg_bool(member_bool(call->body, "dry_run", false)));
}

static void
review_version(Call *call)
{
	ANSWER_QUERY(call, "SELECT * FROM schemareg.review_version($1, $2)", subject_argument(call),
				 arg_int(path_version(call)));
}

static void
acknowledge(Call *call)
{
	BODY_TAKES(call);
	QUERY("SELECT schemareg.acknowledge($1, $2)", subject_argument(call),
		  arg_int(path_version(call)));
	answer_json(call, jv_object());
}

static void
deprecate(Call *call)
{
	BODY_TAKES(call, "sunset", "successor");
	QUERY("SELECT schemareg.deprecate_subject($1, $2, $3)", subject_argument(call),
		  arg_time(body_time(call, "sunset")), arg_text(member_text(call->body, "successor")));
	ANSWER_ROW(call, "SELECT * FROM schemareg.deprecations WHERE subject = $1",
			   subject_argument(call));
}

static void
undeprecate(Call *call)
{
	QUERY("SELECT schemareg.undeprecate_subject($1)", subject_argument(call));
	answer_json(call, jv_object());
}

static void
list_deprecations(Call *call)
{
	ANSWER_QUERY(call, "SELECT * FROM schemareg.deprecations ORDER BY subject LIMIT $1 OFFSET $2",
				 page_limit(call), page_offset(call));
}

const Route lifecycle_routes[] = {
	{"POST", "/schemareg/v1/subjects/{subject}/restore", restore_subject, TAKES_OPTIONS,
	 REST_CACHE_NEVER},
	{"POST", "/schemareg/v1/subjects/{subject}/versions/{version}/restore", restore_version,
	 TAKES_OPTIONS, REST_CACHE_NEVER},
	{"POST", "/schemareg/v1/subjects/{subject}/versions/{version}/promote", promote, TAKES_BODY,
	 REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/subjects/{subject}/versions/{version}/review", review_version,
	 TAKES_NOTHING, REST_CACHE_NEVER},
	{"POST", "/schemareg/v1/subjects/{subject}/versions/{version}/acknowledge", acknowledge,
	 TAKES_OPTIONS, REST_CACHE_NEVER},
	{"PUT", "/schemareg/v1/subjects/{subject}/deprecation", deprecate, TAKES_OPTIONS,
	 REST_CACHE_NEVER},
	{"DELETE", "/schemareg/v1/subjects/{subject}/deprecation", undeprecate, TAKES_NOTHING,
	 REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/deprecations", list_deprecations, TAKES_PAGE, REST_CACHE_NEVER},
	{0},
};
