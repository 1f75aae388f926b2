/*
 * message.c
 *	  A whole message: its frame, and the schema that the frame names.
 */
#include "postgres.h"

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif
#include "access/htup_details.h"
#include "funcapi.h"
#include "utils/builtins.h"

#include "backend/attempt.h"
#include "backend/refusal.h"
#include "catalog/parse.h"
#include "messages/message.h"
#include "messages/subject_cache.h"

#define USUAL_MESSAGE_BYTES 500

typedef struct Opening
{
	const bytea *message;
	Opened *opened;
} Opening;

static void
read_frame(void *state)
{
	Opening *job = state;

	job->opened->framed = frame_read(job->message);
}

/*
 * Parsing a schema may run a query, whose errors only a subtransaction could
 * catch.  So a caller that wants none first asks whether the schema is there.
 */
bool
message_open(const char *context, const bytea *message, Opened *opened, const char **error)
{
	if (!attempt_pure(read_frame, &(Opening){message, opened}, error))
		return false;

	Framed framed = opened->framed;
	const CachedId named = {context, framed.id, false};
	const CachedId *found =
		framed.guid == NULL && error == NULL ? &named : cached_id(context, framed);

	if (found != NULL && found->erased && error != NULL)
	{
		*error = psprintf("the text of schema %d was erased", found->id);
		return false;
	}
	if (found != NULL)
	{
		opened->context = found == &named ? context : pstrdup(found->context);
		opened->id = found->id;
		opened->writer = parse_id(opened->context, opened->id);
		if (opened->writer != NULL)
			return true;
	}
	if (error == NULL)
		refuse(REFUSE_ID_NOT_FOUND, frame_key(framed));
	*error = psprintf("schema %s not found", frame_key(framed));
	return false;
}

bytea *
message_make(const Schema *schema, int id, const MessageOptions *options, const Jv *value)
{
	Bytes message = {0};

	bytes_reserve(&message, USUAL_MESSAGE_BYTES);
	bytes_append_zeros(&message, VARHDRSZ);
	frame_write(&message, id);
	schema->format->encode(schema, options, value, &message);
	SET_VARSIZE(message.data, message.length);
	return (bytea *) message.data;
}

Datum
message_outcome(FunctionCallInfo fcinfo, const void *value, const char *error)
{
	FmgrInfo *function = fcinfo->flinfo;

	/* Working out the columns takes longer than decoding a message. */
	if (function->fn_extra == NULL)
	{
		TupleDesc columns;

		if (get_call_result_type(fcinfo, NULL, &columns) != TYPEFUNC_COMPOSITE)
			elog(ERROR, "the function must be declared to return a value and an error");

		MemoryContext caller = MemoryContextSwitchTo(function->fn_mcxt);

		function->fn_extra = BlessTupleDesc(CreateTupleDescCopy(columns));
		MemoryContextSwitchTo(caller);
	}

	Datum values[] = {PointerGetDatum(value), error != NULL ? CStringGetTextDatum(error) : 0};
	bool nulls[] = {value == NULL, error == NULL};

	return HeapTupleGetDatum(heap_form_tuple(function->fn_extra, values, nulls));
}
