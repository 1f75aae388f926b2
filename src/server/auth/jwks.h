/*
 * jwks.h
 *	  The issuer's public keys, and checking a token's signature with them.
 */
#ifndef SCHEMAREG_JWKS_H
#define SCHEMAREG_JWKS_H

#include "server/auth/jwt.h"

/* Read schemareg.oauth_jwks.  If that fails, it warns and the keys before stay in use. */
extern void jwks_load(void);

/* NULL if one of the keys signed "text", which "jwt" was read from; else a sentence. */
extern const char *jwks_verify(const Jwt *jwt, const char *text);

#endif
