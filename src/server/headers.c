/*
 * headers.c
 *	  Reads a request's headers in one pass, and writes a response's.
 */
#include "postgres.h"

#include "common/pg_prng.h"
#include "lib/stringinfo.h"
#include "port/pg_bswap.h"
#include "utils/builtins.h"

#include "server/headers.h"
#include "server/server.h"

#define MAX_REQUEST_ID_LENGTH 1024
#define UUID_LENGTH 36

#define WANTED(name, field)                                                                        \
	{                                                                                              \
		name, sizeof(name) - 1, offsetof(Headers, field)                                           \
	}

static const struct
{
	const char *name;
	size_t length;
	size_t offset;
} wanted[] = {
	WANTED("Accept", accept),
	WANTED("Accept-Encoding", accept_encoding),
	WANTED("Authorization", authorization),
	WANTED("Content-Length", content_length),
	WANTED("Content-Type", content_type),
	WANTED("Expect", expect),
	WANTED("Host", host),
	WANTED("Origin", origin),
	WANTED("Sec-Fetch-Site", fetch_site),
	WANTED("X-Request-ID", request_id),
	WANTED("X-Requested-With", requested_with),
};

static enum MHD_Result
take_header(void *state, enum MHD_ValueKind kind, const char *name, size_t length,
			const char *value, size_t value_length)
{
	Headers *headers = state;

	for (size_t i = 0; i < lengthof(wanted); i++)
	{
		if (length != wanted[i].length || pg_strcasecmp(name, wanted[i].name) != 0)
			continue;

		const char **field = (const char **) ((char *) headers + wanted[i].offset);

		if (*field == NULL)
			*field = value;
		else if (field == &headers->request_id)
			*field = "";
		else if (field == &headers->accept)
			headers->has_more_accepts = true;
	}
	return MHD_YES;
}

Headers
headers_read(struct MHD_Connection *http)
{
	Headers headers = {0};

	MHD_get_connection_values_n(http, MHD_HEADER_KIND, take_header, &headers);
	return headers;
}

static enum MHD_Result
join_accept(void *state, enum MHD_ValueKind kind, const char *name, const char *value)
{
	if (pg_strcasecmp(name, "Accept") == 0)
		appendStringInfo(state, "%s,", value);
	return MHD_YES;
}

const char *
headers_accept(struct MHD_Connection *http, const Headers *headers)
{
	StringInfoData joined;

	if (!headers->has_more_accepts)
		return headers->accept;
	initStringInfo(&joined);
	MHD_get_connection_values(http, MHD_HEADER_KIND, join_accept, &joined);
	joined.data[joined.len - 1] = '\0';
	return joined.data;
}

static bool
is_allowed_origin(const char *origin)
{
	char *rest;

	for (char *allowed = strtok_r(pstrdup(http_allowed_origins), ", ", &rest); allowed != NULL;
		 allowed = strtok_r(NULL, ", ", &rest))
		if (pg_strcasecmp(allowed, origin) == 0)
			return true;
	return false;
}

/* Whether a host, with or without a port, is one that no other site can serve a page from. */
static bool
needs_no_name_server(const char *host)
{
	size_t length = strcspn(host, ":");

	return host[0] == '[' || (length > 0 && strspn(host, "0123456789.") == length) ||
		   (length == strlen("localhost") && pg_strncasecmp(host, "localhost", length) == 0);
}

/*
 * An origin that matches Host proves nothing by itself: a page can point its own name at
 * our address.  But it cannot do so for a literal address, or past a certificate, and it
 * has no credentials to send.  Wrong ones get a 401.
 */
static bool
is_own_page(const Headers *headers)
{
	const char *authority = strstr(headers->origin, "://");

	return http_console && headers->host != NULL && authority != NULL &&
		   pg_strcasecmp(authority + strlen("://"), headers->host) == 0 &&
		   (headers->authorization != NULL || http_cert_file[0] != '\0' ||
			needs_no_name_server(headers->host));
}

bool
headers_are_cross_site(const Headers *headers)
{
	if (headers->origin != NULL)
		return !is_allowed_origin(headers->origin) && !is_own_page(headers);
	return headers->fetch_site != NULL && strcmp(headers->fetch_site, "none") != 0;
}

static bool
can_echo(const char *id)
{
	if (id == NULL || id[strspn(id, " ")] == '\0' || strlen(id) > MAX_REQUEST_ID_LENGTH)
		return false;
	for (; *id != '\0'; id++)
		if ((unsigned char) *id < ' ' || *id == '\x7f')
			return false;
	return true;
}

static const char *
random_uuid(char text[UUID_LENGTH + 1])
{
	static const int groups[] = {4, 2, 2, 2, 6};
	uint64 random[] = {pg_prng_uint64(&pg_global_prng_state),
					   pg_prng_uint64(&pg_global_prng_state)};
	uint8 *bytes = (uint8 *) random;
	char *end = text;

	/* Version 4, variant 1. */
	random[0] = pg_hton64((random[0] & ~UINT64CONST(0xf000)) | 0x4000);
	random[1] = pg_hton64(random[1] >> 2 | UINT64CONST(1) << 63);
	for (size_t i = 0; i < lengthof(groups); bytes += groups[i++])
	{
		end += hex_encode((const char *) bytes, groups[i], end);
		*end++ = '-';
	}
	text[UUID_LENGTH] = '\0';
	return text;
}

bool
headers_add(struct MHD_Response *response, const Headers *request, const Answer *answer)
{
	const ReplyHeader *reply = &answer->header;
	char uuid[UUID_LENGTH + 1];

	/* A script that has a login of its own says so, or the browser would put up its dialog. */
	const char *added[][2] = {
		{"Content-Type", reply->content_type[0] != '\0' ? reply->content_type : NULL},
		{"X-Request-ID", can_echo(request->request_id) ? request->request_id : random_uuid(uuid)},
		{"WWW-Authenticate", reply->status == 401 && request->requested_with == NULL
								 ? "Basic realm=\"pg_schemareg\", charset=\"UTF-8\""
								 : NULL},
		{"WWW-Authenticate",
		 reply->status == 401 && oauth_issuer[0] != '\0' ? "Bearer realm=\"pg_schemareg\"" : NULL},
		{"Retry-After", reply->status == 429 || reply->status == 503 ? "1" : NULL},
	};

	for (size_t i = 0; i < lengthof(added); i++)
		if (added[i][1] != NULL &&
			MHD_add_response_header(response, added[i][0], added[i][1]) != MHD_YES)
			return false;

	for (char *lines = reply->headers[0] != '\0' ? pstrdup(reply->headers) : NULL; lines != NULL;)
	{
		const char *name = strsep(&lines, ":");

		if (MHD_add_response_header(response, name, strsep(&lines, "\n")) != MHD_YES)
			return false;
	}
	return true;
}
