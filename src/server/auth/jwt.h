/*
 * jwt.h
 *	  Reading a JSON Web Token, and checking its claims (RFC 7515, 7519).
 *
 * This includes no PostgreSQL header, so that it can be fuzzed alone.
 */
#ifndef SCHEMAREG_JWT_H
#define SCHEMAREG_JWT_H

#include "formats/base/json.h"

typedef struct Jwt
{
	const char *algorithm;
	const char *key_id; /* may be NULL */
	const Jv *claims;
	size_t signed_length; /* of the start of the text, which the signature covers */
	Bytes signature;
} Jwt;

typedef struct JwtTerms
{
	const char *issuer;
	const char *audience;
	double now; /* in seconds since 1970 */
} JwtTerms;

/* Both give NULL, or a sentence on what is wrong.  It never quotes the token. */
extern const char *jwt_read(const char *text, Jwt *jwt);
extern const char *jwt_check_claims(const Jwt *jwt, JwtTerms terms, double *expires_at);

/* Whether a claim is that text, or a list that has it. */
extern bool jwt_claim_has(const Jv *claim, const char *text);

/* A member that is a string with no zero byte in it, or NULL. */
extern const char *jwt_text(const Jv *object, const char *key);

/* NULL unless the bytes are a JSON object. */
extern const Jv *jwt_parse_object(const char *text, size_t length);

#endif
