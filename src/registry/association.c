/*
 * association.c
 *	  Which subject a topic's keys or values use, where it is not the one named for the topic.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "backend/member.h"
#include "backend/call.h"
#include "backend/datum.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "backend/release.h"
#include "backend/result.h"
#include "catalog/arguments.h"
#include "catalog/mode.h"
#include "catalog/owners.h"
#include "registry/association.h"

PG_FUNCTION_INFO_V1(schemareg_create_association);
PG_FUNCTION_INFO_V1(schemareg_delete_association);

#define MAX_NAME_BYTES 256

/* What Kafka allows in a topic's name. */
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

static const char *
name_member(const Jv *resource, const char *member)
{
	const char *name = member_text(resource, member);
	size_t length = name != NULL ? strlen(name) : 0;

	if (length == 0 || length > MAX_NAME_BYTES || strspn(name, NAME_CHARACTERS) < length)
		refuse(REFUSE_INVALID_ASSOCIATION, member,
			   "must be 1 to 256 letters, digits, dots, underscores or hyphens");
	return name;
}

/* One of two words, of which the first is the default. */
static const char *
choice_member(const Jv *json, const char *member, const char *first, const char *second)
{
	const char *word = member_text(json, member);

	if (text_is_blank(word) || strcmp(word, first) == 0)
		return first;
	if (second == NULL || strcmp(word, second) != 0)
		refuse(REFUSE_INVALID_ASSOCIATION, member,
			   second == NULL ? psprintf("must be %s", first)
							  : psprintf("must be %s or %s", first, second));
	return second;
}

Association *
association_from_json(const Jv *resource, const Jv *item, const char *context)
{
	Association *association = palloc0(sizeof(Association));
	const char *id = member_text(resource, "resourceId");
	const char *name = member_text(item, "subject");

	association->topic = name_member(resource, "resourceName");
	association->namespace = name_member(resource, "resourceNamespace");
	if (text_is_blank(id) || strlen(id) > MAX_SUBJECT_BYTES)
		refuse(REFUSE_INVALID_ASSOCIATION, "resourceId",
			   psprintf("must have from 1 to %d bytes", MAX_SUBJECT_BYTES));
	association->resource_id = id;
	choice_member(resource, "resourceType", "topic", NULL);
	association->type = choice_member(item, "associationType", "value", "key");
	if (text_is_blank(name))
		refuse(REFUSE_INVALID_ASSOCIATION, "subject", "a WEAK association needs one");

	Subject subject = subject_parse_in(context, name);

	subject_check(subject);
	association->subject = subject.qualified;
	return association;
}

void
association_require_weak(const Jv *item)
{
	const char *member = NULL;

	if (strcmp(choice_member(item, "lifecycle", "WEAK", "STRONG"), "STRONG") == 0)
		member = "lifecycle";
	else if (member_bool(item, "frozen", false))
		member = "frozen";
	else if (member_of_kind(item, "schema", JV_OBJECT) != NULL)
		member = "schema";

	if (member != NULL)
		refuse(REFUSE_INVALID_ASSOCIATION, member,
			   "STRONG associations are not supported; register the schema, then name its "
			   "subject in a WEAK one");
}

Jv *
association_json(const Association *association)
{
	Jv *json = jv_object();

	jv_set(json, "subject", jv_string(association->subject));
	jv_set(json, "guid", jv_string(association->guid));
	jv_set(json, "resourceName", jv_string(association->topic));
	jv_set(json, "resourceNamespace", jv_string(association->namespace));
	jv_set(json, "resourceId", jv_string(association->resource_id));
	jv_set(json, "resourceType", jv_string("topic"));
	jv_set(json, "associationType", jv_string(association->type));
	jv_set(json, "lifecycle", jv_string("WEAK"));
	jv_set(json, "frozen", jv_boolean(false));
	jv_set(json, "createTs", jv_integer(time_milliseconds(association->created_at)));
	jv_set(json, "updateTs", jv_get(json, "createTs"));
	return json;
}

#define SELECT_ASSOCIATIONS(condition)                                                             \
	"SELECT resource_id, association_type, topic, namespace, subject, guid::text, created_at "     \
	"FROM schemareg.associations WHERE " condition " AND ($4 IS NULL OR namespace = $4) "          \
	"AND (coalesce(cardinality($5), 0) = 0 OR association_type = ANY ($5)) "                       \
	"ORDER BY topic, namespace, association_type, subject, resource_id OFFSET $6 LIMIT $7"

List *
associations_find(AssociationFilter filter, Paging page)
{
	Assert((filter.resource_id != NULL) + (filter.topic != NULL) + (filter.subject != NULL) <= 1);

	/* Serializers ask before each new topic, also while the database awaits its update. */
	if (!sql_is_current())
		return NIL;

	Rows rows = QUERY(filter.resource_id != NULL ? SELECT_ASSOCIATIONS("resource_id = $1")
					  : filter.topic != NULL	 ? SELECT_ASSOCIATIONS("topic = $2")
					  : filter.subject != NULL	 ? SELECT_ASSOCIATIONS("subject = $3")
												 : SELECT_ASSOCIATIONS("true"),
					  arg_text(filter.resource_id), arg_text(filter.topic),
					  arg_text(filter.subject), arg_text(filter.namespace), arg_texts(filter.types),
					  arg_int(page.offset), arg_nonzero(Max(page.limit, 0)));
	List *found = NIL;

	for (int i = 0; i < rows.count; i++)
	{
		Row row = rows.items[i];
		Association *association = palloc(sizeof(Association));

		*association =
			(Association){row_text(row, 0), row_text(row, 1), row_text(row, 2),	 row_text(row, 3),
						  row_text(row, 4), row_text(row, 5), row_bigint(row, 6)};
		found = lappend(found, association);
	}
	return found;
}

static List *
of_resource(const char *resource_id, const Jv *types)
{
	return associations_find((AssociationFilter){.resource_id = resource_id, .types = types},
							 (Paging){0});
}

static Jv *
only(const char *type)
{
	Jv *types = jv_array();

	jv_append(types, jv_string(type));
	return types;
}

static bool
is_same_topic(const Association *a, const Association *b)
{
	return strcmp(a->topic, b->topic) == 0 && strcmp(a->namespace, b->namespace) == 0;
}

/*
 * An association takes the topic's producers away from the subject that is named
 * for it, and from that subject's checks.  So it is the business of both subjects' owners.
 */
static void
require_rights(List *associations)
{
	ListCell *cell;

	foreach (cell, associations)
	{
		const Association *association = lfirst(cell);
		const char *usual = psprintf("%s-%s", association->topic, association->type);

		require_subject_writer(subject_parse(association->subject), "change the associations of");
		require_subject_writer(subject_parse(usual), "change the association in place of");
	}
}

/* Whether it is not there yet.  Refuses one that cannot be added. */
static bool
check_new(const Association *wanted)
{
	List *siblings = of_resource(wanted->resource_id, NULL);
	ListCell *cell;

	mode_require_writable(subject_parse(wanted->subject));
	foreach (cell, siblings)
	{
		const Association *stored = lfirst(cell);

		if (!is_same_topic(stored, wanted))
			refuse(REFUSE_INVALID_ASSOCIATION, "resourceId",
				   psprintf("it is that of topic %s in %s", stored->topic, stored->namespace));
		if (strcmp(stored->type, wanted->type) != 0)
			continue;
		if (strcmp(stored->subject, wanted->subject) != 0)
			refuse(REFUSE_ASSOCIATION_EXISTS, wanted->type, wanted->resource_id, stored->subject);
		return false;
	}
	if (!store_has_subject(wanted->subject, STATE_LIVE))
		refuse(REFUSE_NO_LIVE_VERSION, wanted->subject);
	return true;
}

static void
insert(const Association *association)
{
	QUERY("INSERT INTO schemareg.associations (resource_id, association_type, topic, namespace, "
		  "subject, guid, created_at) VALUES ($1, $2, $3, $4, $5, gen_random_uuid(), $6)",
		  arg_text(association->resource_id), arg_text(association->type),
		  arg_text(association->topic), arg_text(association->namespace),
		  arg_text(association->subject), arg_time(GetCurrentTimestamp()));
}

static void
remove_stored(const Association *association)
{
	QUERY("DELETE FROM schemareg.associations WHERE resource_id = $1 AND association_type = $2",
		  arg_text(association->resource_id), arg_text(association->type));
}

List *
associations_create(List *associations, bool dry_run)
{
	List *added = NIL;
	ListCell *cell;

	require_rights(associations);
	if (!dry_run)
		operation_lock();
	foreach (cell, associations)
	{
		if (!check_new(lfirst(cell)) || dry_run)
			continue;
		insert(lfirst(cell));
		added = lappend(added, lfirst(cell));
	}
	return added;
}

static List *
require_deletable(const char *resource_id, const Jv *types)
{
	List *associations = of_resource(resource_id, types);

	if (associations == NIL)
		refuse(REFUSE_ASSOCIATION_NOT_FOUND, resource_id);
	require_rights(associations);
	return associations;
}

void
associations_delete(const char *resource_id, const Jv *types, bool dry_run)
{
	List *associations = require_deletable(resource_id, types);
	ListCell *cell;

	/* The rows say whose right it takes, and they may change during the wait for the lock. */
	if (!dry_run)
	{
		operation_lock();
		associations = require_deletable(resource_id, types);
	}
	foreach (cell, associations)
	{
		const Association *association = lfirst(cell);

		mode_require_writable(subject_parse(association->subject));
		if (!dry_run)
			remove_stored(association);
	}
}

void
require_unassociated(Subject subject, bool whole_subject)
{
	List *found =
		associations_find((AssociationFilter){.subject = subject.qualified}, (Paging){.limit = 1});

	if (found == NIL)
		return;

	const Association *association = linitial(found);

	if (whole_subject)
		refuse(REFUSE_SUBJECT_ASSOCIATED, subject.qualified, association->topic,
			   association->resource_id);

	const Version *latest = store_version(subject.qualified, LATEST_VERSION, STATE_LIVE);

	if (latest != NULL &&
		store_version_before(subject.qualified, latest->version, STATE_LIVE) == NULL)
		refuse_worded(
			REFUSE_NO_LIVE_VERSION,
			(Wording){.message = psprintf("version %d is the last of \"%s\", which topic %s uses",
										  latest->version, subject.qualified, association->topic),
					  .hint = "Delete the association first."});
}

bool
association_import(const Association *association, bool removed)
{
	List *found = of_resource(association->resource_id, only(association->type));
	const Association *stored = found != NIL ? linitial(found) : NULL;

	bool is_stored = stored != NULL && is_same_topic(stored, association) &&
					 strcmp(stored->subject, association->subject) == 0;

	if (is_stored != removed)
		return false;
	if (stored != NULL)
		remove_stored(stored);
	if (!removed)
		insert(association);
	return true;
}

Datum
schemareg_create_association(PG_FUNCTION_ARGS)
{
	operation_begin();
	operation_set_reason(optional_text(fcinfo, 5));

	const char *topic = required_text(fcinfo, 0, "topic");
	const char *namespace = required_text(fcinfo, 3, "namespace");
	const char *id =
		PG_ARGISNULL(4) ? psprintf("%s:%s", namespace, topic) : optional_text(fcinfo, 4);
	Jv *json = jv_object();

	jv_set(json, "resourceName", jv_string(topic));
	jv_set(json, "resourceNamespace", jv_string(namespace));
	jv_set(json, "resourceId", jv_string(id));
	jv_set(json, "subject", jv_string(required_subject(fcinfo, 1).qualified));
	jv_set(json, "associationType", jv_string(required_text(fcinfo, 2, "association_type")));
	associations_create(list_make1(association_from_json(json, json, DEFAULT_CONTEXT)), false);
	operation_end();
	PG_RETURN_TEXT_P(cstring_to_text(id));
}

Datum
schemareg_delete_association(PG_FUNCTION_ARGS)
{
	operation_begin();
	operation_set_reason(optional_text(fcinfo, 2));
	associations_delete(required_text(fcinfo, 0, "resource_id"),
						only(required_text(fcinfo, 1, "association_type")), false);
	operation_end();
	PG_RETURN_VOID();
}
