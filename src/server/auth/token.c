/*
 * token.c
 *	  From a bearer token to a role.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "server/auth/jwks.h"
#include "server/server.h"
#include "server/auth/token.h"

/* A later expiry is brought forward to this, which only has the token checked again. */
#define LONGEST_TRUST_SECONDS SECS_PER_DAY

typedef struct Mapping
{
	const char *value;
	const char *role; /* NULL if the pair is malformed */
} Mapping;

static char *
trimmed(char *text)
{
	char *end = text + strlen(text);

	while (end > text && isspace((unsigned char) end[-1]))
		*--end = '\0';
	while (isspace((unsigned char) *text))
		text++;
	return text;
}

/* Cuts the next pair off a list, which is NULL after the last.  A value may hold "=". */
static Mapping
next_mapping(char **list)
{
	char *pair = strsep(list, ",");
	char *equals = strrchr(pair, '=');

	if (equals == NULL)
		return (Mapping){trimmed(pair), NULL};
	*equals = '\0';

	Mapping mapping = {trimmed(pair), trimmed(equals + 1)};

	if (mapping.value[0] == '\0' || mapping.role[0] == '\0' || strlen(mapping.role) >= NAMEDATALEN)
		mapping.role = NULL;
	return mapping;
}

bool
token_check_roles(char **setting, void **extra, GucSource source)
{
	char *copy = pstrdup(*setting);
	int position = 0;
	bool is_valid = true;

	for (char *list = copy[0] != '\0' ? copy : NULL; is_valid && list != NULL; position++)
		is_valid = next_mapping(&list).role != NULL;
	if (!is_valid)
		GUC_check_errdetail("Item %d is not of the form value=role.", position);
	pfree(copy);
	return is_valid;
}

/* The first pair decides, so the setting ranks the groups of someone who is in several. */
static Mapping
mapping_for(const Jv *claim)
{
	for (char *list = pstrdup(oauth_roles); list != NULL;)
	{
		Mapping mapping = next_mapping(&list);

		if (mapping.role != NULL && jwt_claim_has(claim, mapping.value))
			return mapping;
	}
	return (Mapping){0};
}

/* A claim's own name may have dots, as a URL does.  Otherwise they lead into objects. */
static const Jv *
claim_named(const Jv *claims, const char *name)
{
	const Jv *claim = jv_get(claims, name);

	if (claim != NULL)
		return claim;
	for (char *path = pstrdup(name); path != NULL;)
		claims = jv_get(claims, strsep(&path, "."));
	return claims;
}

const char *
token_in_header(const char *header)
{
	return pg_strncasecmp(header, "Bearer ", 7) == 0 ? header + 7 + strspn(header + 7, " ") : NULL;
}

static const char *
identify(const Jwt *jwt, TokenHolder *holder)
{
	Mapping mapping = mapping_for(claim_named(jwt->claims, oauth_claim));

	if (mapping.role == NULL)
		return "The token's holder has no role here.";

	const char *subject =
		jv_get(jwt->claims, "sub") != NULL ? jwt_text(jwt->claims, "sub") : mapping.value;

	/* Cut short, it could be another's name in the audit log. */
	if (subject == NULL ||
		strlcpy(holder->subject, subject, sizeof(holder->subject)) > MAX_LOGIN_BYTES)
		return "The token's subject is not a text of at most " CppAsString2(
			MAX_LOGIN_BYTES) " bytes.";
	strlcpy(holder->role, mapping.role, sizeof(holder->role));
	return NULL;
}

const char *
token_check(const char *token, TimestampTz now, TokenHolder *holder)
{
	if (oauth_issuer[0] == '\0' || oauth_audience[0] == '\0' || oauth_jwks[0] == '\0')
		return "Tokens are not accepted until schemareg.oauth_issuer, oauth_audience and "
			   "oauth_jwks are set.";

	double seconds = (double) (now - time_t_to_timestamptz(0)) / USECS_PER_SEC;
	double expires_at = 0;
	Jwt jwt;
	const char *problem = jwt_read(token, &jwt);

	/* The signature comes first, so that a stranger learns nothing of the claims that we want. */
	if (problem == NULL)
		problem = jwks_verify(&jwt, token);
	if (problem == NULL)
		problem =
			jwt_check_claims(&jwt, (JwtTerms){oauth_issuer, oauth_audience, seconds}, &expires_at);
	if (problem != NULL)
		return problem;

	holder->expires_at =
		now + (int64) (Min(expires_at - seconds, LONGEST_TRUST_SECONDS) * USECS_PER_SEC);
	return identify(&jwt, holder);
}
