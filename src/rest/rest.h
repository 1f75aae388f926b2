/*
 * rest.h
 *	  One function from a request to a response.  It knows nothing of sockets.
 */
#ifndef SCHEMAREG_REST_H
#define SCHEMAREG_REST_H

#include "datatype/timestamp.h"

#include "backend/operation.h"

typedef struct RestRequest
{
	const char *method;
	const char *target;		  /* the path and query as sent, still percent-encoded */
	const char *content_type; /* NULL if absent */
	const char *accept;		  /* NULL if absent */
	const char *body;		  /* followed by a zero byte */
	size_t body_length;
	Origin origin;
} RestRequest;

/* Which counter of changes_seen() ends the life of a cached answer. */
typedef enum RestCaching
{
	REST_CACHE_NEVER,
	REST_CACHE_UNTIL_ANY_CHANGE,
	REST_CACHE_UNTIL_ID_CHANGE,
} RestCaching;

#define MAX_EXTRA_HEADERS 127

typedef struct RestResponse
{
	int status;
	int error_code;			  /* Confluent's, or 0 */
	const char *content_type; /* NULL without a body */
	const char *headers;	  /* further ones, as "Name:value" with \n between; or NULL */
	const char *body;
	size_t body_length;
	RestCaching caching;	 /* for the same request from the same role */
	TimestampTz valid_until; /* DT_NOEND unless a temporary level was read */
} RestResponse;

/*
 * Run a request as the current user, in the current transaction, which has an
 * active snapshot.  It opens its own operation.  A refusal is raised as an
 * error: the caller rolls back and answers with rest_error_response.  In a
 * read-only transaction, a request that has to write raises 25006.
 */
extern RestResponse rest_handle(const RestRequest *request);

/* Needs no transaction. */
extern RestResponse rest_error_response(const RestRequest *request, const ErrorData *error);

/* A Confluent-shaped error of the server's own, such as a 401.  Needs no transaction. */
extern RestResponse rest_failure(const RestRequest *request, int status, int code,
								 const char *message);

#endif
