/*
 * codec.c
 *	  serialize() and deserialize(): between jsonb and the bytes on a topic.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/jsonb.h"

#include "backend/attempt.h"
#include "backend/jsonb.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "catalog/arguments.h"
#include "messages/message.h"
#include "messages/subject_cache.h"

PG_FUNCTION_INFO_V1(schemareg_serialize);
PG_FUNCTION_INFO_V1(schemareg_deserialize);
PG_FUNCTION_INFO_V1(schemareg_try_deserialize);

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

	PG_RETURN_BYTEA_P(message_make(schema, version->id, optional_text(fcinfo, 3),
								   jv_from_jsonb(PG_GETARG_DATUM(2))));
}

typedef struct Decoding
{
	Opened message;
	const Schema *reader;
	Datum value;
} Decoding;

static void
decode(void *state)
{
	Decoding *job = state;
	const Schema *writer = job->message.writer;
	const Schema *reader = job->reader;
	Framed framed = job->message.framed;

	if (reader != NULL && reader->format != writer->format)
		refuse(REFUSE_INVALID_PAYLOAD,
			   psprintf("the message's schema, %s, is %s, and the reader's is %s",
						frame_label(framed), writer->format->name, reader->format->name));
	if (reader == NULL && writer->format->payload_is_json &&
		jsonb_try_parse(framed.payload, framed.length, &job->value))
		return;
	job->value = jv_to_jsonb(writer->format->decode(writer, reader, framed.payload, framed.length));
}

/* NULL for a tombstone or, unless "error" is NULL, for a message that is at fault. */
static Jsonb *
deserialize(FunctionCallInfo fcinfo, const char **error)
{
	const char *context = required_text(fcinfo, 1, "context");
	const char *reader_subject = optional_text(fcinfo, 2);
	int reader_version = required_version(fcinfo, 3, "reader_version");
	Decoding job = {0};

	require_reader();
	if (PG_ARGISNULL(0))
		return NULL;
	context = context_parse(context);

	if (reader_subject != NULL)
	{
		const CachedSubject *cached = cached_subject(context, reader_subject);

		job.reader = cached_schema(cached, cached_version(cached, reader_version, STATE_DELETED));

		/* A consumer looks ids up in its own subject's context. */
		if (strcmp(context, DEFAULT_CONTEXT) == 0)
			context = pstrdup(cached->context);
	}
	else if (reader_version != LATEST_VERSION)
		refuse(REFUSE_NULL_ARGUMENT, "reader_subject");

	if (!message_open(context, PG_GETARG_BYTEA_PP(0), &job.message, error) ||
		!attempt_pure(decode, &job, error))
		return NULL;
	return DatumGetJsonbP(job.value);
}

Datum
schemareg_deserialize(PG_FUNCTION_ARGS)
{
	Jsonb *value = deserialize(fcinfo, NULL);

	if (value == NULL)
		PG_RETURN_NULL();
	PG_RETURN_JSONB_P(value);
}

Datum
schemareg_try_deserialize(PG_FUNCTION_ARGS)
{
	const char *error = NULL;
	const Jsonb *value = deserialize(fcinfo, &error);

	return message_outcome(fcinfo, value, error);
}
