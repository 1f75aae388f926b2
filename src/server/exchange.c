/*
 * exchange.c
 *	  Takes a request through its steps: limits, login, the cache, an executor.
 *
 * Each step either calls the next or ends in finish().  If that has not happened
 * when the library's call returns, the connection is suspended, which also keeps
 * the library from closing it while a job or a login points into it.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "backend/settings.h"
#include "rest/target.h"
#include "server/cache.h"
#include "server/connection.h"
#include "server/console.h"
#include "server/exchange.h"
#include "server/headers.h"
#include "server/health.h"
#include "server/auth/login.h"
#include "server/metrics.h"
#include "server/server.h"

#define MEGABYTE ((size_t) 1024 * 1024)

/* A connection keeps a buffer of this size.  Only what is bigger counts against a budget. */
#define SMALL_MESSAGE ((size_t) 16 * 1024)

/* Answers on their way to slow clients may take this much beyond the cache. */
#define ANSWER_BUDGET (256 * MEGABYTE)

/* We read on this far in a refused body, since closing can destroy the refusal in transit. */
#define DRAIN_LIMIT (64 * MEGABYTE)

typedef enum Step
{
	STEP_HEADERS,
	STEP_BODY,
	STEP_ANSWER,
} Step;

/* A connection, and its current request. */
typedef struct Exchange
{
	Connection connection;
	Step step;
	bool is_suspended;
	TimestampTz received_at;
	const char *path;
	bool is_get;
	bool is_for_console;
	Headers headers;
	size_t body_length;
	size_t reserved; /* of the budget for bodies */
	StringInfoData payload;
	Attempt login;
	Job job;
	Stamp stamp;
	Answer *answer;
} Exchange;

#define EXCHANGE_OF(field, pointer) ((Exchange *) ((char *) (pointer) -offsetof(Exchange, field)))

static size_t reserved_for_bodies = 0;
static bool were_resumed = false;

bool
exchanges_were_resumed(void)
{
	bool result = were_resumed;

	were_resumed = false;
	return result;
}

/*
 * Takes over the caller's reference to the answer.
 */
static void
finish(Exchange *exchange, Answer *answer)
{
	exchange->answer = answer;
	if (!exchange->is_suspended)
		return;
	exchange->is_suspended = false;
	were_resumed = true;
	MHD_resume_connection(exchange->connection.http);
}

#define FAIL(exchange, ...)                                                                        \
	finish(exchange, answer_failure((exchange)->headers.accept, __VA_ARGS__))

static void
finish_job(Job *job, Answer *answer)
{
	Exchange *exchange = EXCHANGE_OF(job, job);
	size_t length = answer->header.body_length;

	if (length > SMALL_MESSAGE && answers_size() - length > cache_size() + ANSWER_BUDGET)
	{
		answer_release(answer);
		FAIL(exchange, 503, "Too many large answers are being sent. Try again.");
		return;
	}
	cache_store(job, &exchange->stamp, answer);
	finish(exchange, answer);
}

static void
finish_login(Attempt *login, Answer *refusal)
{
	Exchange *exchange = EXCHANGE_OF(login, login);
	Job *job = &exchange->job;

	if (refusal != NULL)
	{
		finish(exchange, refusal);
		return;
	}
	job->header.role = login->role;
	job->payload = exchange->payload.data;
	job->length = exchange->payload.len + 1;
	exchange->stamp = freshness_stamp();

	Answer *cached = cache_find(job, &exchange->stamp, exchange->received_at);

	metrics_count(cached != NULL ? COUNT_CACHE_HITS : COUNT_CACHE_MISSES);
	if (cached != NULL)
	{
		finish(exchange, cached);
		return;
	}
	job->header.deadline = TimestampTzPlusMilliseconds(exchange->received_at, http_wait_timeout_ms);
	strlcpy(job->header.login, login->user, sizeof(job->header.login));
	pool_submit(job);
}

/*
 * Decide whose request it is.  Gives a sentence if it can be nobody's, or else NULL.
 */
static const char *
choose_login(Exchange *exchange)
{
	Attempt *login = &exchange->login;
	TlsPeer *peer = &exchange->connection.tls;
	const char *refusal = tls_peer_verify(peer, exchange->received_at);

	if (refusal != NULL)
		return refusal;
	if (exchange->headers.authorization != NULL)
	{
		const char *token = token_in_header(exchange->headers.authorization);

		login->method = token != NULL ? LOGIN_TOKEN : LOGIN_PASSWORD;
		login->claim = token != NULL ? token : exchange->headers.authorization;
	}
	else if (peer->name[0] != '\0')
	{
		login->method = LOGIN_CERTIFICATE;
		login->claim = peer->name;
	}
	else if (http_anonymous_role[0] != '\0')
	{
		login->method = LOGIN_ANONYMOUS;
		login->claim = NULL;
	}
	else
		return oauth_issuer[0] != '\0'
				   ? "Credentials are required: send a bearer token, or a PostgreSQL role's "
					 "name and password by Basic."
				   : "Credentials are required: send a PostgreSQL role's name and password by Basic.";
	return NULL;
}

static void
log_in(Exchange *exchange)
{
	const char *refusal = choose_login(exchange);

	exchange->login.started_at = exchange->received_at;
	if (refusal != NULL)
		FAIL(exchange, 401, "%s", refusal);
	else
		login_start(&exchange->login);
}

static void
route(Exchange *exchange)
{
	Answer *health = exchange->is_get ? health_answer(exchange->path) : NULL;

	if (exchange->is_get && strcmp(exchange->path, "/metrics") == 0)
		exchange->job.header.kind = JOB_METRICS;

	Answer *file =
		exchange->is_get ? console_answer(exchange->path, exchange->headers.accept_encoding) : NULL;

	exchange->is_for_console = file != NULL;
	if (health != NULL || file != NULL)
		finish(exchange, health != NULL ? health : file);
	else if (!exchange->is_get && headers_are_cross_site(&exchange->headers))
		FAIL(exchange, 403,
			 "A web page may only read, unless schemareg.http_allowed_origins has its origin.");
	else if (!freshness_stamp().has_extension)
		FAIL(exchange, 503, "The extension pg_schemareg is not installed in the served database.");
	else
		log_in(exchange);
}

static size_t
body_limit(void)
{
	return (size_t) max_body_kb * 1024;
}

static void
refuse_long_body(Exchange *exchange)
{
	FAIL(exchange, 413,
		 "The request body is over the limit of %zu bytes that schemareg.max_body_size sets.",
		 body_limit());
}

/*
 * Callers who have never logged in get only half of the budget, so they cannot use it up.
 */
static bool
reserve_for_body(Exchange *exchange, size_t size)
{
	size_t budget = Max(4 * body_limit(), 64 * MEGABYTE);

	if (reserved_for_bodies + size > budget / 2 &&
		(reserved_for_bodies + size > budget || choose_login(exchange) != NULL ||
		 !login_is_familiar(&exchange->login)))
		return false;
	exchange->reserved += size;
	reserved_for_bodies += size;
	return true;
}

static void
take_body(Exchange *exchange, const char *data, size_t size)
{
	exchange->body_length += size;
	if (exchange->answer != NULL)
		return;
	if (exchange->body_length > body_limit())
		refuse_long_body(exchange);
	else if (exchange->body_length > SMALL_MESSAGE && !reserve_for_body(exchange, size))
		FAIL(exchange, 503, "Too many large requests are being received. Try again.");
	else
		appendBinaryStringInfo(&exchange->payload, data, (int) size);
}

static void
append_field(StringInfo payload, const char *text)
{
	if (text != NULL)
		appendStringInfoString(payload, text);
	appendStringInfoChar(payload, '\0');
}

/*
 * Returns false if the request is refused and its body is not worth reading.
 */
static bool
take_headers(Exchange *exchange, const char *path, const char *method)
{
	struct MHD_Connection *http = exchange->connection.http;
	const Headers *headers = &exchange->headers;

	exchange->headers = headers_read(http);
	exchange->path = target_path(path);

	/* The library leaves out the body of an answer to HEAD. */
	exchange->is_get = strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0;
	append_field(&exchange->payload, exchange->is_get ? "GET" : method);
	append_field(&exchange->payload, headers->content_type);
	append_field(&exchange->payload, headers_accept(http, headers));

	uint64 declared = headers->content_length ? strtou64(headers->content_length, NULL, 10) : 0;

	if (MHD_get_connection_info(http, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)->header_size >
		MAX_HEADER_SIZE)
		FAIL(exchange, 431, "The request's headers are over the limit of %zu bytes.",
			 MAX_HEADER_SIZE);
	else if (declared > body_limit())
		refuse_long_body(exchange);
	return exchange->answer == NULL ||
		   (headers->expect == NULL && declared <= body_limit() + DRAIN_LIMIT);
}

static void
drop_payload(Exchange *exchange)
{
	reserved_for_bodies -= exchange->reserved;
	exchange->reserved = 0;
	if ((size_t) exchange->payload.maxlen > SMALL_MESSAGE)
	{
		exchange->payload.data = repalloc(exchange->payload.data, SMALL_MESSAGE);
		exchange->payload.maxlen = SMALL_MESSAGE;
	}
	resetStringInfo(&exchange->payload);
}

static enum MHD_Result
respond(Exchange *exchange)
{
	TimestampTz now = GetCurrentTimestamp();
	Answer *answer = exchange->answer;

	exchange->answer = NULL;
	if (exchange->job.header.kind == JOB_METRICS && answer->header.status == 200)
		answer = metrics_complete(answer);
	metrics_count_answer(answer, now - exchange->received_at);
	connection_await_client(&exchange->connection, now);
	drop_payload(exchange);

	struct MHD_Response *response = MHD_create_response_from_buffer_with_free_callback_cls(
		answer->header.body_length, answer->body, answer_release, answer);
	enum MHD_Result result = MHD_NO;

	if (response == NULL)
	{
		answer_release(answer);
		return MHD_NO;
	}
	if (headers_add(response, &exchange->headers, answer) &&
		(!exchange->is_for_console || console_add_headers(response)))
		result = MHD_queue_response(exchange->connection.http, answer->header.status, response);
	MHD_destroy_response(response);
	return result;
}

/*
 * Called for the headers, for each piece of the body, for its end, and after resuming.
 */
enum MHD_Result
exchange_on_request(void *unused, struct MHD_Connection *http, const char *path, const char *method,
					const char *version, const char *data, size_t *size, void **context)
{
	Exchange *exchange = *context;

	if (exchange->step == STEP_HEADERS)
	{
		exchange->step = STEP_BODY;
		return take_headers(exchange, path, method) ? MHD_YES : respond(exchange);
	}
	if (*size > 0)
	{
		take_body(exchange, data, *size);
		*size = 0;
		return exchange->body_length <= body_limit() + DRAIN_LIMIT ? MHD_YES : MHD_NO;
	}
	if (exchange->step == STEP_BODY && exchange->answer == NULL)
	{
		exchange->step = STEP_ANSWER;
		exchange->received_at = GetCurrentTimestamp();
		route(exchange);
	}
	if (exchange->answer != NULL)
		return respond(exchange);

	exchange->is_suspended = true;
	connection_await_server(&exchange->connection);
	MHD_suspend_connection(http);
	return MHD_YES;
}

/*
 * This is the only call that gets the target as it was sent, before it is decoded.
 */
void *
exchange_on_target(void *unused, const char *target, struct MHD_Connection *http)
{
	Exchange *exchange =
		MHD_get_connection_info(http, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;

	exchange->step = STEP_HEADERS;
	exchange->body_length = 0;
	exchange->job.header.kind = JOB_REQUEST;
	exchange->received_at = GetCurrentTimestamp();
	connection_await_client(&exchange->connection, exchange->received_at);
	append_field(&exchange->payload, target);
	return exchange;
}

static void
drop_request(Exchange *exchange)
{
	if (exchange->answer != NULL)
		answer_release(exchange->answer);
	exchange->answer = NULL;
	drop_payload(exchange);
}

void
exchange_on_completed(void *unused, struct MHD_Connection *http, void **context,
					  enum MHD_RequestTerminationCode reason)
{
	if (*context != NULL)
		drop_request(*context);
}

static Exchange *
open_exchange(struct MHD_Connection *http)
{
	MemoryContext outer = MemoryContextSwitchTo(TopMemoryContext);
	Exchange *exchange = palloc0(sizeof(Exchange));

	initStringInfo(&exchange->payload);
	MemoryContextSwitchTo(outer);
	connection_open(&exchange->connection, http);
	exchange->login.address = exchange->connection.address;
	exchange->login.done = finish_login;
	exchange->job.done = finish_job;
	memcpy(exchange->job.header.address, exchange->connection.address, INET6_ADDRSTRLEN);
	return exchange;
}

void
exchange_on_connection(void *unused, struct MHD_Connection *http, void **context,
					   enum MHD_ConnectionNotificationCode event)
{
	if (event == MHD_CONNECTION_NOTIFY_STARTED)
	{
		*context = open_exchange(http);
		return;
	}

	Exchange *exchange = *context;

	drop_request(exchange);
	connection_close(&exchange->connection);
	pfree(exchange->payload.data);
	pfree(exchange);
}
