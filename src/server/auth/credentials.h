/*
 * credentials.h
 *	  Whether a caller may act as a role, by PostgreSQL's own catalogs.
 */
#ifndef SCHEMAREG_CREDENTIALS_H
#define SCHEMAREG_CREDENTIALS_H

#include "datatype/timestamp.h"

#define MAX_PASSWORD_LENGTH 1024

typedef struct Digest
{
	uint8 bytes[32];
} Digest;

typedef enum LoginMethod
{
	LOGIN_ANONYMOUS,
	LOGIN_CERTIFICATE,
	LOGIN_PASSWORD,
	LOGIN_TOKEN,
} LoginMethod;

typedef struct Credentials
{
	LoginMethod method;
	char user[NAMEDATALEN];
	char password[MAX_PASSWORD_LENGTH + 1];
	Digest matched; /* a verifier that this password is known to match, or zeros */
} Credentials;

typedef struct LoginVerdict
{
	Oid role; /* InvalidOid if the login is refused */
	TimestampTz valid_until;
	Digest verifier;
	char reason[96]; /* of a refusal; a stranger is not told */
} LoginVerdict;

extern Digest digest_of(const char *text);

/* Needs a transaction. */
extern LoginVerdict credentials_check(const Credentials *credentials);

/* Needs a transaction.  False if either role does not exist. */
extern bool role_has_rights_of(Oid role, const char *group);

#endif
