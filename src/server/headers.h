/*
 * headers.h
 *	  The request headers that the server reads, and those that it sends.
 */
#ifndef SCHEMAREG_HEADERS_H
#define SCHEMAREG_HEADERS_H

#include <microhttpd.h>

#include "server/answer.h"

/* NULL if absent.  The texts are the library's, and last until the request is complete. */
typedef struct Headers
{
	const char *accept; /* the first */
	bool has_more_accepts;
	const char *accept_encoding;
	const char *authorization;
	const char *content_length;
	const char *content_type;
	const char *expect;
	const char *host;
	const char *origin;
	const char *fetch_site;
	const char *requested_with;
	const char *request_id; /* "" if there are several */
} Headers;

extern Headers headers_read(struct MHD_Connection *http);

/* All the Accept lines as one, in the current memory context. */
extern const char *headers_accept(struct MHD_Connection *http, const Headers *headers);

/* Whether a browser sent the request for a page that is neither allowed nor our console. */
extern bool headers_are_cross_site(const Headers *headers);

extern bool headers_add(struct MHD_Response *response, const Headers *request,
						const Answer *answer);

#endif
