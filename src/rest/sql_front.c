/*
 * sql_front.c
 *	  The router as a SQL function, which is how PostgREST reaches it.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/guc.h"

#include "backend/attempt.h"
#include "backend/call.h"
#include "backend/result.h"
#include "rest/route.h"

typedef struct Exchange
{
	RestRequest request;
	bool read_only;
	RestResponse response;
} Exchange;

static void
run_exchange(void *state)
{
	Exchange *exchange = state;

	/* The end of the subtransaction puts this back. */
	if (exchange->read_only)
		XactReadOnly = true;
	exchange->response = rest_handle(&exchange->request);
}

/*
 * PostgREST sets request.method in each of its transactions.
 */
static const char *
front_name(void)
{
	const char *method = GetConfigOption("request.method", true, false);

	return method != NULL && method[0] != '\0' ? "postgrest" : "sql";
}

static RestRequest
request_from_call(FunctionCallInfo fcinfo)
{
	RestRequest request = {
		.method = required_text(fcinfo, 0, "method"),
		.target = required_text(fcinfo, 1, "target"),
		.body = "",
		.content_type = optional_text(fcinfo, 3),
		.accept = optional_text(fcinfo, 4),
		.origin = {.front = front_name()},
	};

	if (!PG_ARGISNULL(2))
	{
		const bytea *body = PG_GETARG_BYTEA_PP(2);

		request.body_length = VARSIZE_ANY_EXHDR(body);
		request.body = string_copy(VARDATA_ANY(body), request.body_length);
	}
	return request;
}

/*
 * The function's columns have no room for them, so they go where PostgREST looks.
 */
static void
pass_headers_on(const char *headers)
{
	Jv *list = jv_array();

	for (char *lines = pstrdup(headers); lines != NULL;)
	{
		const char *name = strsep(&lines, ":");
		Jv *header = jv_object();

		jv_set(header, name, jv_string(strsep(&lines, "\n")));
		jv_append(list, header);
	}
	(void) set_config_option("response.headers", jv_text(list), PGC_USERSET, PGC_S_SESSION,
							 GUC_ACTION_LOCAL, true, 0, false);
}

PG_FUNCTION_INFO_V1(schemareg_rest);

Datum
schemareg_rest(PG_FUNCTION_ARGS)
{
	Exchange exchange = {.request = request_from_call(fcinfo),
						 .read_only = optional_bool(fcinfo, 5)};
	ErrorData *error = attempt(run_exchange, &exchange);

	if (error != NULL)
	{
		exchange.response = rest_error_response(&exchange.request, error);

		/* The answer hides the cause of an unexpected failure, so the log must have it. */
		if (exchange.response.status == 500)
		{
			error->elevel = LOG_SERVER_ONLY;
			ThrowErrorData(error);
		}
	}

	const RestResponse *response = &exchange.response;

	if (response->headers != NULL && strcmp(exchange.request.origin.front, "postgrest") == 0)
		pass_headers_on(response->headers);
	return result_record(fcinfo, (const Arg[]){arg_int(response->status),
											   arg_text(response->content_type),
											   arg_text(response->body),
											   {0}});
}
