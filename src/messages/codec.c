/*
 * codec.c
 *	  serialize() and deserialize(): between jsonb and the bytes on a topic.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "backend/jsonb.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "catalog/arguments.h"
#include "catalog/parse.h"
#include "messages/frame.h"
#include "messages/subject_cache.h"

PG_FUNCTION_INFO_V1(schemareg_serialize);
PG_FUNCTION_INFO_V1(schemareg_deserialize);

/* A NULL is Kafka's tombstone, which has no framing, so both functions pass it on. */
Datum
schemareg_serialize(PG_FUNCTION_ARGS)
{
	const char *subject = required_text(fcinfo, 0, "subject");
	int number = required_version(fcinfo, 1, "version");

	require_reader();

	const CachedSubject *cached = cached_subject(DEFAULT_CONTEXT, subject);
	const CachedVersion *version = cached_version(cached, number, STATE_LIVE);

	if (PG_ARGISNULL(2))
		PG_RETURN_NULL();

	const Schema *schema = cached_schema(cached, version);
	Bytes message = {0};

	bytes_append(&message, (char[VARHDRSZ]){0}, VARHDRSZ);
	frame_write(&message, version->id);
	schema->format->encode(schema, optional_text(fcinfo, 3), jv_from_jsonb(PG_GETARG_DATUM(2)),
						   &message);
	SET_VARSIZE(message.data, message.length);
	PG_RETURN_POINTER(message.data);
}

static const Schema *
writer_schema(const char *context, Framed framed)
{
	const Schema *schema = framed.guid != NULL ? cached_guid_schema(context, framed.guid)
											   : parse_id(context, framed.id);

	if (schema == NULL)
		refuse(REFUSE_ID_NOT_FOUND, frame_key(framed));
	return schema;
}

Datum
schemareg_deserialize(PG_FUNCTION_ARGS)
{
	const char *context = required_text(fcinfo, 1, "context");
	const char *reader_subject = optional_text(fcinfo, 2);
	int reader_version = required_version(fcinfo, 3, "reader_version");
	const Schema *reader = NULL;

	require_reader();
	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();
	context = context_parse(context);

	if (reader_subject != NULL)
	{
		const CachedSubject *cached = cached_subject(context, reader_subject);

		reader = cached_schema(cached, cached_version(cached, reader_version, STATE_DELETED));

		/* A consumer looks ids up in its own subject's context. */
		if (strcmp(context, DEFAULT_CONTEXT) == 0)
			context = pstrdup(cached->context);
	}
	else if (reader_version != LATEST_VERSION)
		refuse(REFUSE_NULL_ARGUMENT, "reader_subject");

	Framed framed = frame_read(PG_GETARG_BYTEA_PP(0));
	const Schema *writer = writer_schema(context, framed);

	if (reader != NULL && reader->format != writer->format)
		refuse(REFUSE_INVALID_PAYLOAD,
			   psprintf("the message's schema, %s, is %s, and the reader's is %s",
						frame_label(framed), writer->format->name, reader->format->name));

	Datum value;

	if (reader == NULL && writer->format->payload_is_json &&
		jsonb_try_parse(framed.payload, framed.length, &value))
		PG_RETURN_DATUM(value);
	PG_RETURN_DATUM(
		jv_to_jsonb(writer->format->decode(writer, reader, framed.payload, framed.length)));
}
