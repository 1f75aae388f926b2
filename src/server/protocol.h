/*
 * protocol.h
 *	  What the listener and an executor share: two queues and a counter.
 */
#ifndef SCHEMAREG_PROTOCOL_H
#define SCHEMAREG_PROTOCOL_H

#include <netinet/in.h>

#include "port/atomics.h"

#include "rest/rest.h"

/* A role's name, or a token's subject, which OpenID Connect limits to this. */
#define MAX_LOGIN_BYTES 255

#define QUEUE_SIZE (256 * 1024)

/* A longer body is sent in pieces, since a queue keeps a buffer as big as its longest message. */
#define REPLY_PIECE ((size_t) 32 * 1024)

typedef struct Channel
{
	/*
	 * Jobs are numbered from 1.  The executor starts job n by moving this from
	 * n - 1 to n.  The listener takes jobs back by moving it past them, and the
	 * executor then skips them without a reply.
	 */
	pg_atomic_uint64 claimed;
	bool is_writer;
	char jobs[QUEUE_SIZE] pg_attribute_aligned(MAXIMUM_ALIGNOF);
	char replies[QUEUE_SIZE];
} Channel;

/* A job's payload follows its header. */
typedef enum JobKind
{
	JOB_REQUEST, /* target, method, Content-Type, Accept and body, each ending in a zero byte */
	JOB_METRICS, /* the same; the reply has the metrics that need SQL */
	JOB_LOGIN,	 /* Credentials; the body of a reply with status 200 is a LoginVerdict */
} JobKind;

typedef struct JobHeader
{
	uint64 number;
	TimestampTz deadline; /* for waiting, whether in a queue or for a lock */
	JobKind kind;
	Oid role;
	char login[MAX_LOGIN_BYTES + 1];
	char address[INET6_ADDRSTRLEN];
} JobHeader;

/* The first piece of the body follows the header. */
typedef struct ReplyHeader
{
	bool needs_writer; /* if so, nothing else is set */
	int status;
	int error_code;
	RestCaching caching;
	TimestampTz valid_until;
	size_t body_length;
	char content_type[64]; /* empty without a body */
	char headers[MAX_EXTRA_HEADERS + 1];
} ReplyHeader;

static inline ReplyHeader
reply_header(const RestResponse *response)
{
	ReplyHeader header = {
		.status = response->status,
		.error_code = response->error_code,
		.caching = response->caching,
		.valid_until = response->valid_until,
		.body_length = response->body_length,
	};

	if (response->content_type != NULL)
		strlcpy(header.content_type, response->content_type, sizeof(header.content_type));
	if (response->headers != NULL)
		strlcpy(header.headers, response->headers, sizeof(header.headers));
	return header;
}

#endif
