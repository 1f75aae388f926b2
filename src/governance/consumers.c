/*
 * consumers.c
 *	  Who reads a subject, with which version, and which of its fields.
 */
#include "postgres.h"

#include "audit/audit.h"
#include "backend/jsonb.h"
#include "backend/member.h"
#include "backend/write_lock.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "backend/occupancy.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "catalog/arguments.h"
#include "catalog/parse.h"
#include "governance/consumers.h"
#include "review/alignment.h"

PG_FUNCTION_INFO_V1(schemareg_declare_consumer);
PG_FUNCTION_INFO_V1(schemareg_drop_consumer);
PG_FUNCTION_INFO_V1(schemareg_deferred_consumers);

#define MAX_CONSUMER_BYTES 256

/* For one subject.  Any reader can declare, and its writer reads it all under the lock. */
#define MAX_CONSUMERS 1000
#define MAX_DECLARED_PATHS 100000

#define SELECT_CONSUMERS                                                                           \
	"SELECT subject, consumer, version, version_key, to_jsonb(fields), declared_by, declared_at "  \
	"FROM schemareg.subject_consumers "

static List *
consumers_from_rows(Rows rows)
{
	List *consumers = NIL;

	for (int i = 0; i < rows.count; i++)
	{
		Row row = rows.items[i];
		Consumer *consumer = palloc(sizeof(Consumer));

		*consumer =
			(Consumer){row_text(row, 0), row_text(row, 1), row_int(row, 2),	  row_bigint(row, 3),
					   row_json(row, 4), row_text(row, 5), row_bigint(row, 6)};
		consumers = lappend(consumers, consumer);
	}
	return consumers;
}

/* A declaration or, with version 0, its removal: what write_lock.h keeps until it is stored. */
static Jv *
change_of(const Consumer *consumer)
{
	Jv *change = jv_object();

	jv_set(change, "subject", jv_string(consumer->subject));
	jv_set(change, "consumer", jv_string(consumer->name));
	if (consumer->version == 0)
		return change;

	jv_set(change, "version", jv_integer(consumer->version));
	jv_set(change, "version_key", jv_string(psprintf(INT64_FORMAT, consumer->version_key)));
	if (consumer->fields != NULL)
		jv_set(change, "fields", consumer->fields);
	jv_set(change, "declared_by", jv_string(consumer->declared_by));
	jv_set(change, "declared_at", jv_string(time_text(consumer->declared_at)));
	return change;
}

static Consumer *
consumer_from_change(const Jv *change)
{
	Consumer *consumer = palloc(sizeof(Consumer));
	const char *key = jv_get_text(change, "version_key");

	*consumer = (Consumer){jv_get_text(change, "subject"),
						   jv_get_text(change, "consumer"),
						   member_int(change, "version", 0),
						   key == NULL ? 0 : pg_strtoint64(key),
						   jv_get(change, "fields"),
						   jv_get_text(change, "declared_by"),
						   time_from_text(jv_get_text(change, "declared_at"))};
	return consumer;
}

static int
compare_consumers(const ListCell *left, const ListCell *right)
{
	const Consumer *a = lfirst(left);
	const Consumer *b = lfirst(right);
	int order = strcmp(a->subject, b->subject);

	return order != 0 ? order : strcmp(a->name, b->name);
}

static void store_change(const Jv *change);

static bool
change_is_about(const Jv *change, const char *subject, const char *name)
{
	return (subject == NULL || strcmp(jv_get_text(change, "subject"), subject) == 0) &&
		   (name == NULL || strcmp(jv_get_text(change, "consumer"), name) == 0);
}

/* A reader's transaction sees its own changes, though they wait for its commit. */
static List *
with_deferred(Rows stored, const char *subject, const char *name)
{
	List *consumers = consumers_from_rows(stored);
	List *changes = write_lock_deferred(store_change);
	ListCell *change;
	ListCell *cell;

	foreach (change, changes)
	{
		if (!change_is_about(lfirst(change), subject, name))
			continue;

		Consumer *changed = consumer_from_change(lfirst(change));

		CHECK_FOR_INTERRUPTS();
		foreach (cell, consumers)
			if (compare_consumers(cell, &list_make_ptr_cell(changed)) == 0)
				consumers = foreach_delete_current(consumers, cell);
		if (changed->version != 0)
			consumers = lappend(consumers, changed);
	}
	if (changes != NIL)
		list_sort(consumers, compare_consumers);
	return consumers;
}

List *
consumers_of(const char *subject)
{
	Rows stored = {0};

	if (!feature_is_unused(FEATURE_CONSUMERS))
		stored = subject == NULL ? QUERY(SELECT_CONSUMERS "ORDER BY subject, consumer")
								 : QUERY(SELECT_CONSUMERS "WHERE subject = $1 ORDER BY consumer",
										 arg_text(subject));
	return with_deferred(stored, subject, NULL);
}

/* The declaration, or NULL if there is none.  Another role's is refused. */
static Consumer *
own_declaration(const char *subject, const char *name)
{
	List *found = with_deferred(QUERY(SELECT_CONSUMERS "WHERE subject = $1 AND consumer = $2",
									  arg_text(subject), arg_text(name)),
								subject, name);

	if (found == NIL)
		return NULL;

	Consumer *consumer = linitial(found);
	Oid declarer = get_role_oid(consumer->declared_by, true);

	if (caller_has_right(RIGHT_ADMIN) ||
		(OidIsValid(declarer) && has_privs_of_role(operation_caller(), declarer)))
		return consumer;
	refuse_worded(
		REFUSE_NOT_ALLOWED,
		(Wording){.message = psprintf("permission denied to change consumer \"%s\"", name),
				  .detail = psprintf("Only \"%s\", who declared it, or an admin may.",
									 consumer->declared_by)});
}

static void
check_paths(const Version *version, const Jv *paths)
{
	AlignedFields fields = fields_of(parse_version(version));
	Map known = {0};

	if (paths->count == 0)
		refuse(REFUSE_INVALID_ARGUMENT,
			   "fields must name at least one field, or be null for the whole schema");

	for (int i = 0; i < fields.count; i++)
		map_put_text(&known, fields.items[i].field->path, version);
	for (int i = 0; i < paths->count; i++)
	{
		const Jv *path = paths->items[i];

		if (path->kind != JV_STRING || map_get(&known, path->text, path->length) == NULL)
			refuse_worded(
				REFUSE_INVALID_ARGUMENT,
				(Wording){.message = psprintf("version %d of \"%s\" has no field %s",
											  version->version, version->subject, jv_text(path)),
						  .hint = "The view schemareg.fields lists the paths."});
	}
}

/* What is no string is left for check_paths to refuse. */
static const Jv *
distinct_paths(const Jv *paths)
{
	Jv *distinct = jv_array();
	Map seen = {0};

	for (int i = 0; i < paths->count; i++)
	{
		const Jv *path = paths->items[i];

		if (path->kind == JV_STRING && map_get(&seen, path->text, path->length) != NULL)
			continue;
		if (path->kind == JV_STRING)
			map_put(&seen, path->text, path->length, path);
		jv_append(distinct, path);
	}
	return distinct;
}

static void
check_room(const Consumer *consumer, bool known)
{
	Row others = QUERY("SELECT count(*), sum(cardinality(fields)) FROM schemareg.subject_consumers "
					   "WHERE subject = $1 AND consumer <> $2",
					   arg_text(consumer->subject), arg_text(consumer->name))
					 .items[0];

	if (!known && row_bigint(others, 0) >= MAX_CONSUMERS)
		refuse(REFUSE_OVER_LIMIT, psprintf("subject \"%s\" has reached the limit of %d consumers",
										   consumer->subject, MAX_CONSUMERS));
	if (consumer->fields != NULL &&
		row_bigint(others, 1) + consumer->fields->count > MAX_DECLARED_PATHS)
		refuse(
			REFUSE_OVER_LIMIT,
			psprintf("the consumers of \"%s\" would name more than the limit of %d fields in all",
					 consumer->subject, MAX_DECLARED_PATHS));
}

static Consumer *
require_own_declaration(const char *subject, const char *name)
{
	Consumer *consumer = own_declaration(subject, name);

	if (consumer == NULL)
		refuse(REFUSE_NOT_FOUND, psprintf("subject \"%s\" has no consumer \"%s\"", subject, name));
	return consumer;
}

static void
store_declaration(const Consumer *consumer)
{
	/* Its number may since have been purged, and given to a schema with other fields. */
	if (store_require_version(consumer->subject, consumer->version, STATE_DELETED)->key !=
		consumer->version_key)
		refuse(REFUSE_VERSION_NOT_FOUND, psprintf("%d", consumer->version), consumer->subject);

	bool known = own_declaration(consumer->subject, consumer->name) != NULL;

	check_room(consumer, known);
	QUERY(
		known
			? "UPDATE schemareg.subject_consumers SET version = $3, version_key = $4, "
			  "fields = NULLIF(ARRAY(SELECT jsonb_array_elements_text($5)), '{}'), "
			  "declared_at = $7 WHERE subject = $1 AND consumer = $2"
			: "INSERT INTO schemareg.subject_consumers "
			  "(subject, consumer, version, version_key, fields, declared_by, declared_at) "
			  "VALUES ($1, $2, $3, $4, NULLIF(ARRAY(SELECT jsonb_array_elements_text($5)), '{}'), "
			  "$6, $7)",
		arg_text(consumer->subject), arg_text(consumer->name), arg_int(consumer->version),
		arg_bigint(consumer->version_key), arg_json(consumer->fields),
		arg_text(GetUserNameFromId(operation_caller(), false)), arg_time(consumer->declared_at));
	if (!known)
		feature_note_use();
}

static void
store_change(const Jv *change)
{
	const Consumer *consumer = consumer_from_change(change);

	if (consumer->version != 0)
	{
		store_declaration(consumer);
		return;
	}
	require_own_declaration(consumer->subject, consumer->name);
	QUERY("DELETE FROM schemareg.subject_consumers WHERE subject = $1 AND consumer = $2",
		  arg_text(consumer->subject), arg_text(consumer->name));
}

Consumer *
consumer_declare(Subject subject, const char *name, int number, const Jv *fields)
{
	if (name[0] == '\0' || strlen(name) > MAX_CONSUMER_BYTES)
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("a consumer's name must have from 1 to %d bytes", MAX_CONSUMER_BYTES));

	const Version *version = store_require_version(subject.qualified, number, STATE_DELETED);
	Consumer *consumer = own_declaration(subject.qualified, name);

	if (fields != NULL)
		fields = distinct_paths(fields);

	/* A service that declares itself at every start then writes and locks nothing. */
	if (consumer != NULL && consumer->version_key == version->key &&
		jv_equal(consumer->fields, fields))
		return consumer;

	if (fields != NULL)
		check_paths(version, fields);

	const char *declarer =
		consumer != NULL ? consumer->declared_by : GetUserNameFromId(operation_caller(), false);
	Consumer declared = {subject.qualified,	   name,   version->version,
						 version->key,		   fields, declarer,
						 GetCurrentTimestamp()};

	write_lock_apply_or_defer(store_change, change_of(&declared));
	return own_declaration(subject.qualified, name);
}

Consumer *
consumer_drop(Subject subject, const char *name)
{
	Consumer *consumer = require_own_declaration(subject.qualified, name);

	write_lock_apply_or_defer(store_change,
							  change_of(&(Consumer){.subject = subject.qualified, .name = name}));
	return consumer;
}

/* For the view: the last change to each consumer that waits for the commit. */
Datum
schemareg_deferred_consumers(PG_FUNCTION_ARGS)
{
	List *changes = write_lock_deferred(store_change);
	Jv *latest = jv_array();
	Map seen = {0};

	for (int i = list_length(changes) - 1; i >= 0; i--)
	{
		const Jv *change = list_nth(changes, i);
		const char *key =
			psprintf("%s %s", jv_text(jv_get(change, "subject")), jv_get_text(change, "consumer"));

		if (map_get_text(&seen, key) == NULL)
			jv_append(latest, change);
		map_put_text(&seen, key, change);
	}
	PG_RETURN_DATUM(jv_to_jsonb(latest));
}

Datum
schemareg_declare_consumer(PG_FUNCTION_ARGS)
{
	Arg paths = {TEXTARRAYOID, PG_GETARG_DATUM(3), PG_ARGISNULL(3)};

	operation_begin();
	operation_set_reason(optional_text(fcinfo, 4));

	const Consumer *consumer =
		consumer_declare(required_subject(fcinfo, 0), required_text(fcinfo, 1, "consumer"),
						 required_version(fcinfo, 2, "version"),
						 row_json(QUERY("SELECT to_jsonb($1)", paths).items[0], 0));

	operation_end();
	PG_RETURN_INT32(consumer->version);
}

Datum
schemareg_drop_consumer(PG_FUNCTION_ARGS)
{
	operation_begin();
	operation_set_reason(optional_text(fcinfo, 2));
	consumer_drop(required_subject(fcinfo, 0), required_text(fcinfo, 1, "consumer"));
	operation_end();
	PG_RETURN_VOID();
}
