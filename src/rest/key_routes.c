/*
 * key_routes.c
 *	  Confluent's DEK registry, where clients keep the keys of their ENCRYPT rules.
 */
#include "postgres.h"

#include "backend/refusal.h"
#include "keys/dek.h"
#include "rest/route.h"

#define NO_CONTENT 204

static Subject
subject_in_prefix(const Call *call, const char *text)
{
	return subject_parse_in(path_context(call), text);
}

static void
list_keks(Call *call)
{
	Jv *prefixes = query_values(call, "subjectPrefix");

	for (int i = 0; call->context != NULL && i < prefixes->count; i++)
		prefixes->items[i] = jv_string(subject_in_prefix(call, prefixes->items[i]->text).qualified);
	answer_list_begin(call);
	kek_list(prefixes, query_flag(call, "deleted"), call->page, answer_list_text, call);
	answer_list_end(call);
}

static void
create_kek(Call *call)
{
	kek_require_unshared(call->body);
	answer_json(call, kek_json(kek_create(kek_from_json(call->body))));
}

static void
get_kek(Call *call)
{
	answer_json(call, kek_json(kek_require(path_text(call, "name"), query_flag(call, "deleted"))));
}

static void
update_kek(Call *call)
{
	answer_json(call, kek_json(kek_update(path_text(call, "name"), call->body)));
}

static void
delete_kek(Call *call)
{
	kek_delete(path_text(call, "name"), query_flag(call, "permanent"));
	call->status = NO_CONTENT;
}

static void
undelete_kek(Call *call)
{
	kek_undelete(path_text(call, "name"));
	call->status = NO_CONTENT;
}

static void
test_kek(Call *call)
{
	kek_require(path_text(call, "name"), false);
	refuse(REFUSE_INVALID_KEY, "shared", "only a shared KEK can be tested, and none here is");
}

/* "unnamed" is the version that a route without one stands for. */
static DekId
path_dek(const Call *call, int unnamed)
{
	return dek_id(path_text(call, "name"), dek_subject(path_scope(call)),
				  query_text(call, "algorithm"),
				  path_text(call, "version") != NULL ? path_version(call) : unnamed);
}

static void
list_dek_subjects(Call *call)
{
	answer_list_begin(call);
	dek_list_subjects(path_text(call, "name"), query_flag(call, "deleted"), call->page,
					  answer_list_text, call);
	answer_list_end(call);
}

/* The older of the two routes has the subject in its body. */
static void
create_dek(Call *call)
{
	const char *in_path = path_text(call, "subject");
	Subject subject =
		subject_in_prefix(call, in_path != NULL ? in_path : key_member(call->body, "subject"));
	Dek dek = dek_from_json(path_text(call, "name"), dek_subject(subject), call->body);

	answer_json(call, dek_json(query_flag(call, "rewrap") ? dek_rewrap(dek) : dek_create(dek)));
}

static void
get_dek(Call *call)
{
	answer_json(call, dek_json(dek_require(path_dek(call, 1), query_flag(call, "deleted"))));
}

static void
list_dek_versions(Call *call)
{
	answer_list_begin(call);
	dek_list_versions(path_dek(call, ALL_VERSIONS), query_flag(call, "deleted"), call->page,
					  answer_list_number, call);
	answer_list_end(call);
}

static void
delete_dek(Call *call)
{
	dek_delete(path_dek(call, ALL_VERSIONS), query_flag(call, "permanent"));
	call->status = NO_CONTENT;
}

static void
undelete_dek(Call *call)
{
	dek_undelete(path_dek(call, ALL_VERSIONS));
	call->status = NO_CONTENT;
}

#define NEVER REST_CACHE_NEVER
#define ANY_CHANGE REST_CACHE_UNTIL_ANY_CHANGE

const Route key_routes[] = {
	{"GET", "/dek-registry/v1/keks", list_keks, TAKES_PAGE, ANY_CHANGE},
	{"POST", "/dek-registry/v1/keks", create_kek, TAKES_BODY, NEVER},
	{"GET", "/dek-registry/v1/keks/{name}", get_kek, TAKES_NOTHING, ANY_CHANGE},
	{"PUT", "/dek-registry/v1/keks/{name}", update_kek, TAKES_BODY, NEVER},
	{"DELETE", "/dek-registry/v1/keks/{name}", delete_kek, TAKES_NOTHING, NEVER},
	{"POST", "/dek-registry/v1/keks/{name}/undelete", undelete_kek, TAKES_NOTHING, NEVER},
	{"POST", "/dek-registry/v1/keks/{name}/test", test_kek, TAKES_NOTHING, NEVER},

	{"GET", "/dek-registry/v1/keks/{name}/deks", list_dek_subjects, TAKES_PAGE, ANY_CHANGE},
	{"POST", "/dek-registry/v1/keks/{name}/deks", create_dek, TAKES_BODY, NEVER},
	{"GET", "/dek-registry/v1/keks/{name}/deks/{subject}", get_dek, TAKES_NOTHING, ANY_CHANGE},
	{"POST", "/dek-registry/v1/keks/{name}/deks/{subject}", create_dek, TAKES_BODY, NEVER},
	{"DELETE", "/dek-registry/v1/keks/{name}/deks/{subject}", delete_dek, TAKES_NOTHING, NEVER},
	{"POST", "/dek-registry/v1/keks/{name}/deks/{subject}/undelete", undelete_dek, TAKES_NOTHING,
	 NEVER},
	{"GET", "/dek-registry/v1/keks/{name}/deks/{subject}/versions", list_dek_versions, TAKES_PAGE,
	 ANY_CHANGE},
	{"GET", "/dek-registry/v1/keks/{name}/deks/{subject}/versions/{version}", get_dek,
	 TAKES_NOTHING, ANY_CHANGE},
	{"DELETE", "/dek-registry/v1/keks/{name}/deks/{subject}/versions/{version}", delete_dek,
	 TAKES_NOTHING, NEVER},
	{"POST", "/dek-registry/v1/keks/{name}/deks/{subject}/versions/{version}/undelete",
	 undelete_dek, TAKES_NOTHING, NEVER},
	{0},
};
