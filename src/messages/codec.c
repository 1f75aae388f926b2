/*
 * codec.c
 *	  serialize() and deserialize(): between jsonb and the bytes on a topic.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/jsonb.h"

#include "backend/attempt.h"
#include "backend/json_text.h"
#include "backend/jsonb.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "catalog/arguments.h"
#include "formats/base/connect.h"
#include "messages/message.h"
#include "messages/options.h"
#include "messages/subject_cache.h"

PG_FUNCTION_INFO_V1(schemareg_serialize);
PG_FUNCTION_INFO_V1(schemareg_serialize_with);
PG_FUNCTION_INFO_V1(schemareg_deserialize);
PG_FUNCTION_INFO_V1(schemareg_deserialize_with);
PG_FUNCTION_INFO_V1(schemareg_try_deserialize);

/* Where a function has each argument that its overloads move.  0 is nowhere. */
typedef struct Positions
{
	int options;
	int message_name;
	int context;
	int reader_subject; /* reader_version follows it */
} Positions;

static CodecOptions
options_at(FunctionCallInfo fcinfo, int position)
{
	return codec_options(position > 0 ? optional_json(fcinfo, position) : NULL);
}

/* A NULL is Kafka's tombstone, which has no framing, so both functions pass it on. */
static Datum
serialize(FunctionCallInfo fcinfo, Positions at)
{
	const char *subject = required_text(fcinfo, 0, "subject");
	int number = required_version(fcinfo, 1, "version");
	CodecOptions options = options_at(fcinfo, at.options);

	require_reader();

	const CachedSubject *cached = cached_subject(DEFAULT_CONTEXT, subject);
	const CachedVersion *version = cached_version(cached, number, STATE_LIVE);

	if (PG_ARGISNULL(2))
		PG_RETURN_NULL();

	const Schema *schema = cached_schema(cached, version);
	const Jv *value = jv_from_jsonb(PG_GETARG_DATUM(2));

	options.format.message_name = optional_text(fcinfo, at.message_name);
	options.format.asserts_formats = cached->asserts_formats;
	if (options.connect_types)
		value = connect_from_plain(
			cached_value_type(cached->context, version->id, schema, options.format.message_name),
			value);
	PG_RETURN_BYTEA_P(message_make(schema, version->id, &options.format, value));
}

Datum
schemareg_serialize(PG_FUNCTION_ARGS)
{
	return serialize(fcinfo, (Positions){.message_name = 3});
}

Datum
schemareg_serialize_with(PG_FUNCTION_ARGS)
{
	return serialize(fcinfo, (Positions){.options = 3, .message_name = 4});
}

typedef struct Decoding
{
	Opened message;
	const Schema *reader;
	const char *reader_context;
	int reader_id;
	CodecOptions options;
	Datum value;
} Decoding;

/* Of the schema that spells the value. */
static const ValueType *
result_type(const Decoding *job)
{
	const Opened *message = &job->message;
	const Format *format = message->writer->format;
	const char *name = format->message_name == NULL
						   ? NULL
						   : format->message_name(message->writer, message->framed.payload,
												  message->framed.length);

	return job->reader != NULL
			   ? cached_value_type(job->reader_context, job->reader_id, job->reader, name)
			   : cached_value_type(message->context, message->id, message->writer, name);
}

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

	const Jv *value = reader == NULL && writer->format->payload_is_json
						  ? json_text_try_parse(framed.payload, framed.length)
						  : NULL;

	if (value == NULL)
		value = writer->format->decode(writer, reader, &job->options.format, framed.payload,
									   framed.length);

	job->value =
		jv_to_jsonb(job->options.connect_types ? connect_to_plain(result_type(job), value) : value);
}

/* NULL for a tombstone or, unless "error" is NULL, for a message that is at fault. */
static Jsonb *
deserialize(FunctionCallInfo fcinfo, Positions at, const char **error)
{
	const char *context = required_text(fcinfo, at.context, "context");
	const char *reader_subject = optional_text(fcinfo, at.reader_subject);
	int reader_version = required_version(fcinfo, at.reader_subject + 1, "reader_version");
	Decoding job = {.options = options_at(fcinfo, at.options)};

	require_reader();
	if (PG_ARGISNULL(0))
		return NULL;
	context = context_parse(context);

	if (reader_subject != NULL)
	{
		const CachedSubject *cached = cached_subject(context, reader_subject);
		const CachedVersion *version = cached_version(cached, reader_version, STATE_DELETED);

		job.reader_context = pstrdup(cached->context);
		job.reader_id = version->id;
		job.reader = cached_schema(cached, version);

		/* A consumer looks ids up in its own subject's context. */
		if (strcmp(context, DEFAULT_CONTEXT) == 0)
			context = job.reader_context;
	}
	else if (reader_version != LATEST_VERSION)
		refuse(REFUSE_NULL_ARGUMENT, "reader_subject");

	if (!message_open(context, PG_GETARG_BYTEA_PP(0), &job.message, error) ||
		!attempt_pure(decode, &job, error))
		return NULL;
	return DatumGetJsonbP(job.value);
}

static Datum
value_or_null(FunctionCallInfo fcinfo, const Jsonb *value)
{
	fcinfo->isnull = value == NULL;
	return PointerGetDatum(value);
}

Datum
schemareg_deserialize(PG_FUNCTION_ARGS)
{
	return value_or_null(fcinfo,
						 deserialize(fcinfo, (Positions){.context = 1, .reader_subject = 2}, NULL));
}

Datum
schemareg_deserialize_with(PG_FUNCTION_ARGS)
{
	return value_or_null(
		fcinfo,
		deserialize(fcinfo, (Positions){.options = 1, .reader_subject = 2, .context = 4}, NULL));
}

Datum
schemareg_try_deserialize(PG_FUNCTION_ARGS)
{
	const char *error = NULL;
	const Jsonb *value =
		deserialize(fcinfo, (Positions){.context = 1, .reader_subject = 2, .options = 4}, &error);

	return message_outcome(fcinfo, value, error);
}
