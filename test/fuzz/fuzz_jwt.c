/*
 * fuzz_jwt.c
 *	  A token's claims pass only if they name the issuer and lie in the future.
 *
 * An input is read as a token, and also as the JSON of its claims, since
 * mutations seldom get through base64.
 */
#include <stdlib.h>
#include <string.h>

#include "host.h"
#include "server/auth/jwt.h"

static void
check_claims(const Jwt *jwt)
{
	JwtTerms terms = {"i", "a", 1000};
	double expires_at = 0;

	if (jwt_check_claims(jwt, terms, &expires_at) == NULL &&
		(!(expires_at > terms.now) || strcmp(jwt_text(jwt->claims, "iss"), "i") != 0))
		abort();
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *) data, size);
	Jwt jwt;

	if (jwt_read(text, &jwt) == NULL)
	{
		if (text[jwt.signed_length] != '.')
			abort();
		check_claims(&jwt);
	}
	jwt = (Jwt){.claims = jwt_parse_object((const char *) data, size)};
	if (jwt.claims != NULL)
		check_claims(&jwt);
	free(text);
	host_reset();
	return 0;
}
