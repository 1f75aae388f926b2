/*
 * jwt.c
 *	  Reading a JSON Web Token, and checking its claims (RFC 7515, 7519).
 */
#include "server/auth/jwt.h"

#include <stdlib.h>
#include <string.h>

#include "formats/base/base64.h"

#define NOT_A_JWT "The token is not a signed JWT."

/* The issuer's clock may be this far ahead of ours.  Expiry is exact. */
#define CLOCK_SKEW_SECONDS 60

typedef struct Parsing
{
	const char *text;
	size_t length;
	const Jv *value;
} Parsing;

static void
parse(void *state)
{
	Parsing *parsing = state;

	parsing->value = jv_parse(parsing->text, parsing->length, (JvSyntax){0});
}

const Jv *
jwt_parse_object(const char *text, size_t length)
{
	Parsing parsing = {text, length, NULL};
	Fault fault;

	return host_try(parse, &parsing, &fault) && parsing.value->kind == JV_OBJECT ? parsing.value
																				 : NULL;
}

static const Jv *
decode_object(const char *start, const char *end)
{
	Bytes json = {0};

	return base64_decode(&json, start, end - start)
			   ? jwt_parse_object(bytes_text(&json), json.length)
			   : NULL;
}

const char *
jwt_text(const Jv *object, const char *key)
{
	const char *text = jv_get_text(object, key);

	return text != NULL && strlen(text) == jv_get(object, key)->length ? text : NULL;
}

const char *
jwt_read(const char *text, Jwt *jwt)
{
	const char *first = strchr(text, '.');
	const char *second = first != NULL ? strchr(first + 1, '.') : NULL;

	if (second == NULL)
		return NOT_A_JWT;

	const Jv *header = decode_object(text, first);

	*jwt = (Jwt){.algorithm = jwt_text(header, "alg"),
				 .key_id = jwt_text(header, "kid"),
				 .claims = decode_object(first + 1, second),
				 .signed_length = second - text};
	if (jwt->algorithm == NULL || jwt->claims == NULL ||
		!base64_decode(&jwt->signature, second + 1, strlen(second + 1)) ||
		jwt->signature.length == 0)
		return NOT_A_JWT;
	if (jv_get(header, "crit") != NULL)
		return "The token has critical extensions, and none is supported.";
	return NULL;
}

static bool
is_text(const Jv *value, const char *text)
{
	return value != NULL && value->kind == JV_STRING && value->length == strlen(text) &&
		   strcmp(value->text, text) == 0;
}

bool
jwt_claim_has(const Jv *claim, const char *text)
{
	for (int i = 0; claim != NULL && claim->kind == JV_ARRAY && i < claim->count; i++)
		if (is_text(claim->items[i], text))
			return true;
	return is_text(claim, text);
}

static bool
read_time(const Jv *claim, double *seconds)
{
	if (claim == NULL || (claim->kind != JV_INTEGER && claim->kind != JV_NUMBER))
		return false;
	*seconds = claim->kind == JV_INTEGER ? (double) claim->integer : strtod(claim->text, NULL);
	return true;
}

const char *
jwt_check_claims(const Jwt *jwt, JwtTerms terms, double *expires_at)
{
	const Jv *not_before = jv_get(jwt->claims, "nbf");
	double starts_at;

	if (!is_text(jv_get(jwt->claims, "iss"), terms.issuer))
		return "The token is from another issuer.";
	if (!jwt_claim_has(jv_get(jwt->claims, "aud"), terms.audience))
		return "The token is for another audience.";
	if (!read_time(jv_get(jwt->claims, "exp"), expires_at))
		return "The token has no time of expiry.";
	if (*expires_at <= terms.now)
		return "The token has expired.";
	if (not_before != NULL &&
		(!read_time(not_before, &starts_at) || starts_at > terms.now + CLOCK_SKEW_SECONDS))
		return "The token is not valid yet.";
	return NULL;
}
