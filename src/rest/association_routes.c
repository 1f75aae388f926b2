/*
 * association_routes.c
 *	  The routes under /associations, and the filters by association of GET /schemas.
 */
#include "postgres.h"

#include "backend/member.h"
#include "backend/refusal.h"
#include "catalog/config.h"
#include "registry/association.h"
#include "rest/handlers.h"

/* Whether a repeatable parameter is absent, or has this among its values. */
static bool
admits(const Jv *values, const char *word)
{
	for (int i = 0; i < values->count; i++)
		if (strcmp(values->items[i]->text, word) == 0)
			return true;
	return values->count == 0;
}

/* Those that the query's filters let through. */
static List *
find_filtered(const Call *call, AssociationFilter filter, Paging page)
{
	filter.types = query_values(call, "associationType");
	if (!admits(query_values(call, "resourceType"), "topic") ||
		!admits(query_values(call, "lifecycle"), "WEAK"))
		return NIL;
	return associations_find(filter, page);
}

/* NULL for "-", which stands for any. */
static const char *
path_name(const Call *call, const char *name)
{
	const char *text = path_text(call, name);

	return text != NULL && strcmp(text, "-") != 0 ? text : NULL;
}

static void
list_associations(Call *call)
{
	AssociationFilter filter = {
		.resource_id = path_text(call, "resourceId"),
		.topic = path_name(call, "resourceName"),
		.namespace = path_name(call, "resourceNamespace"),
		.subject = path_text(call, "subject") != NULL ? path_subject(call).qualified : NULL,
	};
	List *found = find_filtered(call, filter, page_capped(call->page));
	ListCell *cell;

	answer_list_begin(call);
	foreach (cell, found)
		answer_list_add(call, association_json(lfirst(cell)));
	answer_list_end(call);
}

/* The body's Resource, with the id of the path.  A dry run may come before the topic has an id. */
static Jv *
body_resource(const Call *call, bool dry_run)
{
	const char *in_path = path_text(call, "resourceId");
	const char *in_body = member_text(call->body, "resourceId");
	Jv *resource = object_merge(call->body, NULL);

	if (in_path != NULL && in_body != NULL && strcmp(in_path, in_body) != 0)
		refuse(REFUSE_INVALID_ASSOCIATION, "resourceId", "must be that of the path");
	if (in_path != NULL || (dry_run && in_body == NULL))
		jv_set(resource, "resourceId", jv_string(in_path != NULL ? in_path : "(none yet)"));
	return resource;
}

/* In a PUT, an item without a subject keeps the one that it has. */
static const Jv *
with_stored_subject(const Call *call, const Jv *item)
{
	const char *type = member_text(item, "associationType");
	AssociationFilter filter = {.resource_id = path_text(call, "resourceId")};
	Jv *types = jv_array();

	if (filter.resource_id == NULL || member_text(item, "subject") != NULL)
		return item;
	jv_append(types, jv_string(type != NULL ? type : "value"));
	filter.types = types;

	List *stored = associations_find(filter, (Paging){0});
	Jv *completed = object_merge(item, NULL);

	if (stored != NIL)
		jv_set(completed, "subject", jv_string(((Association *) linitial(stored))->subject));
	return completed;
}

static List *
body_associations(const Call *call, const Jv *resource)
{
	const Jv *items = member_of_kind(call->body, "associations", JV_ARRAY);
	const char *named = query_text(call, "context");
	const char *context = call->context != NULL ? call->context
						  : named != NULL		? context_parse(named)
												: DEFAULT_CONTEXT;
	List *associations = NIL;

	if (items == NULL || items->count == 0 || items->count > 2)
		refuse(REFUSE_INVALID_ASSOCIATION, "associations", "must list the key, the value or both");
	for (int i = 0; i < items->count; i++)
	{
		const Jv *item = value_of_kind(items->items[i], "an association", JV_OBJECT);

		association_require_weak(item);

		Association *next =
			association_from_json(resource, with_stored_subject(call, item), context);

		next->subject = config_follow_alias(subject_parse(next->subject)).qualified;
		if (i > 0 && strcmp(next->type, ((Association *) linitial(associations))->type) == 0)
			refuse(REFUSE_INVALID_ASSOCIATION, "associationType", "may be given only once");
		associations = lappend(associations, next);
	}
	return associations;
}

static Jv *
result_item(const Association *association)
{
	Jv *item = jv_object();

	jv_set(item, "subject", jv_string(association->subject));
	jv_set(item, "associationType", jv_string(association->type));
	jv_set(item, "lifecycle", jv_string("WEAK"));
	jv_set(item, "frozen", jv_boolean(false));
	return item;
}

/* Nothing about a WEAK association can change, so a PUT does no more than a POST. */
static void
create_associations(Call *call)
{
	bool dry_run = query_flag(call, "dryRun");
	List *wanted = body_associations(call, body_resource(call, dry_run));
	List *added = associations_create(wanted, dry_run);
	const Association *first = linitial(wanted);
	Jv *result = jv_object();
	Jv *items = jv_array();
	ListCell *cell;

	jv_set(result, "resourceName", jv_string(first->topic));
	jv_set(result, "resourceNamespace", jv_string(first->namespace));
	if (path_text(call, "resourceId") != NULL || member_text(call->body, "resourceId") != NULL)
		jv_set(result, "resourceId", jv_string(first->resource_id));
	jv_set(result, "resourceType", jv_string("topic"));
	foreach (cell, added)
		jv_append(items, result_item(lfirst(cell)));
	set_unless_empty(result, "associations", items);
	answer_json(call, result);
}

static void
delete_associations(Call *call)
{
	const char *id = path_text(call, "resourceId");

	if (!admits(query_values(call, "resourceType"), "topic"))
		refuse(REFUSE_ASSOCIATION_NOT_FOUND, id);
	associations_delete(id, query_values(call, "associationType"), query_flag(call, "dryRun"));
	call->status = 204;
}

static void
refuse_batch(Call *call)
{
	refuse(REFUSE_INVALID_ASSOCIATION, "requests",
		   "batches are not supported; send one request for each resource");
}

const SchemaAssociations *
query_schema_associations(const Call *call)
{
	const Jv *lifecycles = query_values(call, "lifecycle");

	if (lifecycles->count == 0 && query_text(call, "resourceType") == NULL &&
		query_text(call, "associationType") == NULL)
		return NULL;

	SchemaAssociations *result = palloc0(sizeof(SchemaAssociations));
	List *matching = find_filtered(call, (AssociationFilter){0}, (Paging){0});
	ListCell *cell;

	result->admits_unassociated = lifecycles->count > 0 && admits(lifecycles, "NONE");

	List *known = result->admits_unassociated
					  ? associations_find((AssociationFilter){0}, (Paging){0})
					  : matching;

	foreach (cell, known)
		map_put_text(&result->by_subject, ((Association *) lfirst(cell))->subject, jv_array());
	foreach (cell, matching)
		jv_append(map_get_text(&result->by_subject, ((Association *) lfirst(cell))->subject),
				  association_json(lfirst(cell)));
	return result;
}

#define NEVER REST_CACHE_NEVER
#define ANY_CHANGE REST_CACHE_UNTIL_ANY_CHANGE

const Route association_routes[] = {
	{"GET", "/associations/resources/{resourceNamespace}/{resourceName}", list_associations,
	 TAKES_PAGE, ANY_CHANGE},
	{"GET", "/associations/resources/{resourceId}", list_associations, TAKES_PAGE, ANY_CHANGE},
	{"GET", "/associations/subjects/{subject}", list_associations, TAKES_PAGE, ANY_CHANGE},
	{"POST", "/associations", create_associations, TAKES_BODY, NEVER},
	{"PUT", "/associations/resources/{resourceId}", create_associations, TAKES_BODY, NEVER},
	{"DELETE", "/associations/resources/{resourceId}", delete_associations, TAKES_NOTHING, NEVER},
	{"POST", "/associations:batchGet", refuse_batch, TAKES_NOTHING, NEVER},
	{"POST", "/associations:batchMutate", refuse_batch, TAKES_NOTHING, NEVER},
	{0},
};
