/*
 * consumers.c
 *	  Who reads a subject, with which version, and which of its fields.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/acl.h"

#include "backend/occupancy.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "catalog/arguments.h"
#include "catalog/parse.h"
#include "governance/consumers.h"
#include "review/alignment.h"

PG_FUNCTION_INFO_V1(schemareg_declare_consumer);
PG_FUNCTION_INFO_V1(schemareg_drop_consumer);

#define MAX_CONSUMER_BYTES 256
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

List *
consumers_of(const char *subject)
{
	if (feature_is_unused(FEATURE_CONSUMERS))
		return NIL;
	if (subject == NULL)
		return consumers_from_rows(QUERY(SELECT_CONSUMERS "ORDER BY subject, consumer"));
	return consumers_from_rows(
		QUERY(SELECT_CONSUMERS "WHERE subject = $1 ORDER BY consumer", arg_text(subject)));
}

/* The declaration, or NULL if there is none.  Another role's is refused. */
static Consumer *
own_declaration(Subject subject, const char *name)
{
	List *found = consumers_from_rows(QUERY(SELECT_CONSUMERS "WHERE subject = $1 AND consumer = $2",
											arg_text(subject.qualified), arg_text(name)));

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

Consumer *
consumer_declare(Subject subject, const char *name, int number, const Jv *fields)
{
	if (name[0] == '\0' || strlen(name) > MAX_CONSUMER_BYTES)
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("a consumer's name must have from 1 to %d bytes", MAX_CONSUMER_BYTES));

	const Version *version = store_require_version(subject.qualified, number, STATE_DELETED);
	Consumer *consumer = own_declaration(subject, name);

	/* A service that declares itself at every start then writes and locks nothing. */
	if (consumer != NULL && consumer->version_key == version->key &&
		jv_equal(consumer->fields, fields))
		return consumer;

	operation_lock();
	version = store_require_version(subject.qualified, number, STATE_DELETED);
	if (fields != NULL)
		check_paths(version, fields);

	bool known = own_declaration(subject, name) != NULL;

	QUERY(
		known
			? "UPDATE schemareg.subject_consumers SET version = $3, version_key = $4, "
			  "fields = NULLIF(ARRAY(SELECT jsonb_array_elements_text($5)), '{}'), "
			  "declared_at = clock_timestamp() WHERE subject = $1 AND consumer = $2"
			: "INSERT INTO schemareg.subject_consumers "
			  "(subject, consumer, version, version_key, fields, declared_by, declared_at) "
			  "VALUES ($1, $2, $3, $4, NULLIF(ARRAY(SELECT jsonb_array_elements_text($5)), '{}'), "
			  "$6, clock_timestamp())",
		arg_text(subject.qualified), arg_text(name), arg_int(version->version),
		arg_bigint(version->key), arg_json(fields),
		arg_text(GetUserNameFromId(operation_caller(), false)));
	if (!known)
		feature_note_use();
	return own_declaration(subject, name);
}

Consumer *
consumer_drop(Subject subject, const char *name)
{
	operation_lock();

	Consumer *consumer = own_declaration(subject, name);

	if (consumer == NULL)
		refuse(REFUSE_NOT_FOUND,
			   psprintf("subject \"%s\" has no consumer \"%s\"", subject.qualified, name));
	QUERY("DELETE FROM schemareg.subject_consumers WHERE subject = $1 AND consumer = $2",
		  arg_text(subject.qualified), arg_text(name));
	return consumer;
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
