/*
 * rest.c
 *	  Finding a request's route, checking what every route expects, and running it.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "backend/occupancy.h"
#include "backend/refusal.h"
#include "backend/settings.h"
#include "governance/deprecation.h"
#include "rest/media.h"
#include "rest/route.h"

#define NOT_FOUND "HTTP 404 Not Found"

/* What a step of the router returns when the request may go on. */
#define PASSED ((RestError){0})

static const Route *const route_tables[] = {confluent_routes, table_routes,		 governance_routes,
											example_routes,	  file_routes,		 lifecycle_routes,
											oversight_routes, finding_routes,	 message_routes,
											key_routes,		  association_routes};

/*
 * An error of HTTP's own, whose code is its status.
 */
static RestError
http_error(int status, const char *message)
{
	return (RestError){.status = status, .code = status, .message = message};
}

static bool
segment_fits(const char *pattern, size_t length, const char *segment)
{
	int id;

	if (strncmp(pattern, "{id}", strlen("{id}")) == 0)
		return integer_parse(segment, &id);
	return pattern[0] == '{' || (strncmp(pattern, segment, length) == 0 && segment[length] == '\0');
}

static bool
path_fits(const char *path, const Target *target)
{
	for (int i = 0; i < target->nsegments; i++)
	{
		if (*path == '\0')
			return false;

		size_t length = strcspn(++path, "/");

		if (!segment_fits(path, length, target->segments[i]))
			return false;
		path += length;
	}
	return *path == '\0' || strcmp(path, "/") == 0;
}

/*
 * /contexts/{context} may precede any route.  On its own it is a route, but
 * only for DELETE: a client with that base URL probes it as it would "/".
 */
static void
take_context_prefix(Call *call, const char *method)
{
	Target *target = &call->target;

	if (target->nsegments < 2 || strcmp(target->segments[0], "contexts") != 0)
		return;
	if (target->nsegments == 2 && strcmp(method, "DELETE") == 0)
		return;

	call->context = context_parse(target->segments[1]);
	target->segments += 2;
	target->nsegments -= 2;
}

static RestError
find_route(Call *call, const char *method)
{
	Bytes allowed = {0};

	if (strcmp(method, "HEAD") == 0)
		method = "GET";
	take_context_prefix(call, method);

	for (size_t i = 0; i < lengthof(route_tables); i++)
	{
		for (const Route *route = route_tables[i]; route->method != NULL; route++)
		{
			if (!path_fits(route->path, &call->target))
				continue;
			if (strcmp(route->method, method) == 0)
			{
				call->route = route;
				return PASSED;
			}
			if (strstr(bytes_text(&allowed), route->method) == NULL)
				bytes_printf(&allowed, "%s%s%s", allowed.length > 0 ? ", " : "", route->method,
							 strcmp(route->method, "GET") == 0 ? ", HEAD" : "");
		}
	}
	if (allowed.length == 0)
		return http_error(404, NOT_FOUND);
	answer_header(call, "Allow", allowed.data);
	return http_error(405, "HTTP 405 Method Not Allowed");
}

static RestError
read_body(Call *call, const RestRequest *request)
{
	if (!media_is_readable(request->content_type))
		return http_error(415, "HTTP 415 Unsupported Media Type: send the body with "
							   "Content-Type: " PREFERRED_MEDIA_TYPE " or application/json");
	if (request->body_length > (size_t) max_body_kb * 1024)
		return http_error(413,
						  psprintf("The request body is over the limit of %d kB", max_body_kb));

	if (request->body_length > 0 && strspn(request->body, " \t\r\n") < request->body_length)
		call->body = jv_parse(request->body, request->body_length,
							  (JvSyntax){.fault = FAULT_INVALID_ARGUMENT});

	if (call->body == NULL || call->body->kind == JV_NULL)
		return http_error(422, "The request needs a JSON object as its body");
	if (call->body->kind != JV_OBJECT)
		return http_error(400, psprintf("The request body must be a JSON object, not %s",
										jv_kind_name(call->body)));
	return PASSED;
}

static bool
read_page_number(const Call *call, const char *name, int *number)
{
	const char *text = query_text(call, name);

	return text == NULL || text[0] == '\0' || integer_parse(text, number);
}

static RestError
read_page(Call *call)
{
	if (!read_page_number(call, "offset", &call->page.offset) ||
		!read_page_number(call, "limit", &call->page.limit))
		return http_error(404, NOT_FOUND ": offset and limit must be 32-bit integers");
	if (call->page.offset < 0)
		return http_error(400, "The offset must not be negative");
	return PASSED;
}

/* As RFC 9745 and RFC 8594 have it. */
static void
announce_deprecation(Call *call)
{
	if (path_text(call, "subject") == NULL || feature_is_unused(FEATURE_DEPRECATIONS))
		return;

	const Deprecation *deprecation = deprecation_of(path_subject(call).qualified);

	if (deprecation == NULL)
		return;
	answer_header(call, "Deprecation",
				  psprintf("@" INT64_FORMAT, (int64) timestamptz_to_time_t(deprecation->since)));
	if (deprecation->sunset != 0)
		answer_header(call, "Sunset",
					  TextDatumGetCString(DirectFunctionCall2(
						  timestamptz_to_char, TimestampTzGetDatum(deprecation->sunset),
						  CStringGetTextDatum("Dy, DD Mon YYYY HH24:MI:SS \"GMT\""))));
}

static RestError
run_route(Call *call, const RestRequest *request)
{
	RestError error = PASSED;

	/* First, so that no body is parsed for a caller without rights. */
	operation_begin();
	operation_set_origin(request->origin);
	operation_set_reason(query_text(call, "reason"));

	if (call->route->input == TAKES_OPTIONS && request->body_length == 0)
		call->body = jv_object();
	else if (call->route->input == TAKES_BODY || call->route->input == TAKES_OPTIONS)
		error = read_body(call, request);
	else if (call->route->input == TAKES_PAGE)
		error = read_page(call);

	call->caching = call->route->caching;
	if (error.status == 0)
	{
		call->route->handle(call);
		announce_deprecation(call);
	}

	call->valid_until = operation_valid_until();
	operation_end();
	return error;
}

RestResponse
rest_handle(const RestRequest *request)
{
	Call call = {.target = target_parse(request->target), .status = 200};
	const char *media_type = media_negotiate(request->accept);
	RestError error = find_route(&call, request->method);

	if (error.status == 0 && media_type == NULL)
		error = http_error(406, "HTTP 406 Not Acceptable: answers are " PREFERRED_MEDIA_TYPE
								" or application/json");
	if (error.status == 0)
		error = run_route(&call, request);
	if (error.status != 0)
	{
		RestResponse failure = rest_failure(request, error.status, error.code, error.message);

		failure.headers = call.headers.data;
		return failure;
	}

	return (RestResponse){
		.status = call.status,
		.content_type = call.answer.length > 0 ? media_type : NULL,
		.headers = call.headers.data,
		.body = bytes_text(&call.answer),
		.body_length = call.answer.length,
		.caching = call.caching,
		.valid_until = call.valid_until,
	};
}

RestResponse
rest_error_response(const RestRequest *request, const ErrorData *error)
{
	RestError refusal = refusal_for_rest(error);

	return rest_failure(request, refusal.status, refusal.code, refusal.message);
}

/*
 * A message may quote a caller's bytes, and JSON must be UTF-8.
 */
static char *
as_utf8(const char *text)
{
	char *copy = pstrdup(text);
	size_t length = strlen(copy);

	for (size_t i = utf8_valid_length(copy, length); i < length;
		 i += utf8_valid_length(copy + i, length - i))
		copy[i] = '?';
	return copy;
}

RestResponse
rest_failure(const RestRequest *request, int status, int code, const char *message)
{
	const char *media_type = media_negotiate(request->accept);
	Jv *error = jv_object();
	Bytes body = {0};

	jv_set(error, "error_code", jv_integer(code));
	jv_set(error, "message", jv_string(as_utf8(message)));
	jv_write(&body, error);

	return (RestResponse){
		.status = status,
		.error_code = code,
		.content_type = media_type != NULL ? media_type : PREFERRED_MEDIA_TYPE,
		.body = body.data,
		.body_length = body.length,
		.caching = REST_CACHE_NEVER,
		.valid_until = DT_NOEND,
	};
}
