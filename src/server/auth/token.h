/*
 * token.h
 *	  From a bearer token to a role.
 */
#ifndef SCHEMAREG_TOKEN_H
#define SCHEMAREG_TOKEN_H

#include "datatype/timestamp.h"
#include "utils/guc.h"

#include "server/protocol.h"

typedef struct TokenHolder
{
	char role[NAMEDATALEN];
	char subject[MAX_LOGIN_BYTES + 1];
	TimestampTz expires_at;
} TokenHolder;

/* The token in an Authorization header, or NULL if the header is of another scheme. */
extern const char *token_in_header(const char *header);

/* NULL, or a sentence on why the token is refused.  The role may not exist. */
extern const char *token_check(const char *token, TimestampTz now, TokenHolder *holder);

/* The check hook of schemareg.oauth_roles. */
extern bool token_check_roles(char **setting, void **extra, GucSource source);

#endif
