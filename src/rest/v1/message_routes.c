/*
 * message_routes.c
 *	  The routes that write, read and validate one message.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"

#include "backend/attempt.h"
#include "backend/member.h"
#include "backend/refusal.h"
#include "messages/message.h"
#include "rest/route.h"

typedef struct Spelling
{
	const char *text;
	const char *encoding;
	Datum bytes;
} Spelling;

static void
decode_spelling(void *state)
{
	Spelling *spelling = state;

	spelling->bytes = DirectFunctionCall2(binary_decode, CStringGetTextDatum(spelling->text),
										  CStringGetTextDatum(spelling->encoding));
}

static Arg
body_message(const Call *call)
{
	const char *encoding = member_text(call->body, "encoding");
	Spelling spelling = {body_text(call, "message"), encoding != NULL ? encoding : "hex"};

	if (strcmp(spelling.encoding, "hex") != 0 && strcmp(spelling.encoding, "base64") != 0)
		refuse(REFUSE_INVALID_ARGUMENT, "\"encoding\" must be \"hex\" or \"base64\"");

	const ErrorData *error = attempt(decode_spelling, &spelling);

	if (error != NULL)
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("\"message\" is not in %s: %s", spelling.encoding, error->message));
	return (Arg){BYTEAOID, spelling.bytes, false};
}

static Arg
body_value(const Call *call)
{
	if (jv_get(call->body, "value") == NULL)
		refuse(REFUSE_INVALID_ARGUMENT, "the body needs the member \"value\"");
	return arg_json(jv_get(call->body, "value"));
}

static Arg
body_version(const Call *call, const char *name)
{
	const char *text = member_text(call->body, name);

	return arg_nonzero(text != NULL ? version_parse(text) : 0);
}

static void
serialize(Call *call)
{
	BODY_TAKES(call, "value", "version", "message_name", "options");
	ANSWER_ROW(call, "SELECT schemareg.serialize($1, coalesce($2, -1), $3, $5, $4) AS message",
			   arg_text(path_subject(call).qualified), body_version(call, "version"),
			   body_value(call), arg_text(member_text(call->body, "message_name")),
			   arg_json(member_of_kind(call->body, "options", JV_OBJECT)));
}

static void
deserialize(Call *call)
{
	BODY_TAKES(call, "message", "encoding", "reader_subject", "reader_version", "options");

	Arg message = body_message(call);
	Opened opened;

	message_open(path_context(call), DatumGetByteaP(message.value), &opened, NULL);
	ANSWER_ROW(call,
			   "SELECT $5 AS id, $6 AS context, $7 AS schema_type, "
			   "schemareg.deserialize($1, $8, $3, coalesce($4, -1), $2) AS value",
			   message, arg_text(path_context(call)),
			   arg_text(member_text(call->body, "reader_subject")),
			   body_version(call, "reader_version"), arg_int(opened.id), arg_text(opened.context),
			   arg_text(opened.writer->format->name),
			   arg_json(member_of_kind(call->body, "options", JV_OBJECT)));
}

#define VIOLATIONS(source)                                                                               \
	"SELECT count(*) = 0 AS is_valid, coalesce(jsonb_agg(v), '[]') AS violations FROM schemareg." source \
	" v"

static void
validate(Call *call)
{
	Arg subject = arg_text(path_subject(call).qualified);

	if (jv_get(call->body, "message") != NULL)
	{
		BODY_TAKES(call, "message", "encoding", "version");
		ANSWER_ROW(call, VIOLATIONS("validate_message($1, $2, $3)"), subject, body_message(call),
				   body_version(call, "version"));
		return;
	}
	BODY_TAKES(call, "value", "version", "message_name");
	ANSWER_ROW(call, VIOLATIONS("validate($1, $2, $3, $4)"), subject, body_value(call),
			   body_version(call, "version"), arg_text(member_text(call->body, "message_name")));
}

const Route message_routes[] = {
	{"POST", "/schemareg/v1/subjects/{subject}/serialize", serialize, TAKES_BODY, REST_CACHE_NEVER},
	{"POST", "/schemareg/v1/subjects/{subject}/validate", validate, TAKES_BODY, REST_CACHE_NEVER},
	{"POST", "/schemareg/v1/deserialize", deserialize, TAKES_BODY, REST_CACHE_NEVER},
	{0},
};
