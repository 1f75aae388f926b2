/*
 * jwks.c
 *	  The issuer's public keys, and checking a token's signature with them.
 *
 * GnuTLS does the cryptography.  The C libraries for JOSE are built on jansson's
 * json_object(), which inside a backend is PostgreSQL's function of that name.
 *
 * A token names its algorithm, and so could name a weak one.  Only those in the
 * table below are known, each with one type of key, and a key is never taken
 * from the token or from a URL in it.
 */
#include "postgres.h"

#include <gnutls/abstract.h>
#include <gnutls/crypto.h>

#include "utils/memutils.h"

#include "formats/base/base64.h"
#include "server/auth/jwks.h"
#include "server/server.h"

#define MIN_RSA_BITS 2048
#define MAX_KEYS 100

typedef struct Algorithm
{
	const char *name;
	gnutls_sign_algorithm_t signature;
	const char *curve_name; /* NULL for RSA */
	gnutls_ecc_curve_t curve;
} Algorithm;

static const Algorithm algorithms[] = {
	{"RS256", GNUTLS_SIGN_RSA_SHA256},
	{"RS384", GNUTLS_SIGN_RSA_SHA384},
	{"RS512", GNUTLS_SIGN_RSA_SHA512},
	{"PS256", GNUTLS_SIGN_RSA_PSS_RSAE_SHA256},
	{"PS384", GNUTLS_SIGN_RSA_PSS_RSAE_SHA384},
	{"PS512", GNUTLS_SIGN_RSA_PSS_RSAE_SHA512},
	{"ES256", GNUTLS_SIGN_ECDSA_SHA256, "P-256", GNUTLS_ECC_CURVE_SECP256R1},
	{"ES384", GNUTLS_SIGN_ECDSA_SHA384, "P-384", GNUTLS_ECC_CURVE_SECP384R1},
	{"ES512", GNUTLS_SIGN_ECDSA_SHA512, "P-521", GNUTLS_ECC_CURVE_SECP521R1},
};

typedef struct Key
{
	gnutls_pubkey_t public_key;
	gnutls_ecc_curve_t curve; /* GNUTLS_ECC_CURVE_INVALID for RSA, as in the table */
	const char *id;			  /* this and the next may be NULL */
	const char *algorithm;
} Key;

static MemoryContext key_memory;
static Key keys[MAX_KEYS];
static int key_count;

static gnutls_datum_t
datum_of(const char *data, size_t length)
{
	return (gnutls_datum_t){(unsigned char *) data, (unsigned) length};
}

/* Empty if the member is absent or not base64, which GnuTLS then refuses. */
static gnutls_datum_t
number_in(const Jv *jwk, const char *member)
{
	const char *text = jwt_text(jwk, member);
	Bytes number = {0};

	if (text == NULL || !base64_decode(&number, text, strlen(text)))
		return datum_of("", 0);
	return datum_of(bytes_text(&number), number.length);
}

static bool
import_rsa(const Jv *jwk, Key *key)
{
	gnutls_datum_t modulus = number_in(jwk, "n");
	gnutls_datum_t exponent = number_in(jwk, "e");
	unsigned bits = 0;

	return gnutls_pubkey_import_rsa_raw(key->public_key, &modulus, &exponent) == 0 &&
		   gnutls_pubkey_get_pk_algorithm(key->public_key, &bits) >= 0 && bits >= MIN_RSA_BITS;
}

static bool
import_ec(const Jv *jwk, Key *key)
{
	gnutls_datum_t x = number_in(jwk, "x");
	gnutls_datum_t y = number_in(jwk, "y");

	for (size_t i = 0; i < lengthof(algorithms); i++)
		if (algorithms[i].curve_name != NULL &&
			jwt_claim_has(jv_get(jwk, "crv"), algorithms[i].curve_name))
			key->curve = algorithms[i].curve;
	return key->curve != GNUTLS_ECC_CURVE_INVALID &&
		   gnutls_pubkey_import_ecc_raw(key->public_key, key->curve, &x, &y) == 0;
}

static const char *
kept_text(const Jv *jwk, const char *member)
{
	const char *text = jwt_text(jwk, member);

	return text != NULL ? MemoryContextStrdup(key_memory, text) : NULL;
}

/* An issuer also publishes keys for encryption and of other types, which are passed over. */
static void
add_key(const Jv *jwk)
{
	const Jv *use = jv_get(jwk, "use");
	const Jv *operations = jv_get(jwk, "key_ops");
	const Jv *type = jv_get(jwk, "kty");
	Key key = {.id = kept_text(jwk, "kid"), .algorithm = kept_text(jwk, "alg")};

	if ((use != NULL && !jwt_claim_has(use, "sig")) ||
		(operations != NULL && !jwt_claim_has(operations, "verify")) ||
		gnutls_pubkey_init(&key.public_key) < 0)
		return;
	if (jwt_claim_has(type, "RSA") ? import_rsa(jwk, &key)
								   : jwt_claim_has(type, "EC") && import_ec(jwk, &key))
		keys[key_count++] = key;
	else
		gnutls_pubkey_deinit(key.public_key);
}

static void
forget_keys(void)
{
	while (key_count > 0)
		gnutls_pubkey_deinit(keys[--key_count].public_key);
	if (key_memory == NULL)
		key_memory =
			AllocSetContextCreate(TopMemoryContext, "schemareg keys", ALLOCSET_SMALL_SIZES);
	MemoryContextReset(key_memory);
}

static void
warn_of_file(const char *problem, const char *outcome)
{
	ereport(WARNING, errcode(ERRCODE_CONFIG_FILE_ERROR),
			errmsg("pg_schemareg could not load the keys \"%s\": %s", oauth_jwks, problem),
			errdetail("%s", outcome));
}

/* The list of keys in the file, or NULL after a warning. */
static const Jv *
read_key_list(void)
{
	const char *outcome = "The keys that were loaded before, if any, stay in use.";
	gnutls_datum_t file;
	int result = gnutls_load_file(oauth_jwks, &file);

	if (result < 0)
	{
		warn_of_file(gnutls_strerror(result), outcome);
		return NULL;
	}

	const Jv *list = jv_get(jwt_parse_object((const char *) file.data, file.size), "keys");

	gnutls_free(file.data);
	if (list != NULL && list->kind == JV_ARRAY && list->count <= MAX_KEYS)
		return list;
	warn_of_file(psprintf("it is not a JSON object with a list of at most %d \"keys\"", MAX_KEYS),
				 outcome);
	return NULL;
}

void
jwks_load(void)
{
	const Jv *list = oauth_jwks[0] != '\0' ? read_key_list() : jv_array();

	if (list == NULL)
		return;
	forget_keys();
	for (int i = 0; i < list->count; i++)
		add_key(list->items[i]);
	if (key_count == 0 && oauth_jwks[0] != '\0')
		warn_of_file(
			psprintf("it has no signing key that is EC, or RSA of %d bits or more", MIN_RSA_BITS),
			"Every token is refused.");
}

static bool
is_signed_by(const Key *key, const Algorithm *algorithm, const Jwt *jwt, const char *text)
{
	gnutls_datum_t data = datum_of(text, jwt->signed_length);
	gnutls_datum_t signature = datum_of(jwt->signature.data, jwt->signature.length);

	if (algorithm->curve_name == NULL)
		return gnutls_pubkey_verify_data2(key->public_key, algorithm->signature, 0, &data,
										  &signature) >= 0;

	/* A token has ECDSA's two numbers side by side, and GnuTLS takes them in DER. */
	size_t half = gnutls_ecc_curve_get_size(algorithm->curve);
	gnutls_datum_t der;

	if (signature.size != 2 * half)
		return false;

	gnutls_datum_t r = datum_of(jwt->signature.data, half);
	gnutls_datum_t s = datum_of(jwt->signature.data + half, half);

	if (gnutls_encode_rs_value(&der, &r, &s) < 0)
		return false;

	int result = gnutls_pubkey_verify_data2(key->public_key, algorithm->signature, 0, &data, &der);

	gnutls_free(der.data);
	return result >= 0;
}

/* Either side may leave a name out. */
static bool
names_agree(const char *ours, const char *theirs)
{
	return ours == NULL || theirs == NULL || strcmp(ours, theirs) == 0;
}

const char *
jwks_verify(const Jwt *jwt, const char *text)
{
	const Algorithm *algorithm = NULL;
	const char *problem = "The key that signed the token is not known.";

	for (size_t i = 0; i < lengthof(algorithms); i++)
		if (strcmp(algorithms[i].name, jwt->algorithm) == 0)
			algorithm = &algorithms[i];
	if (algorithm == NULL)
		return "The token is signed by an algorithm other than RSA or ECDSA with SHA-2.";

	for (const Key *key = keys; key < keys + key_count; key++)
	{
		if (key->curve != algorithm->curve || !names_agree(key->id, jwt->key_id) ||
			!names_agree(key->algorithm, algorithm->name))
			continue;
		if (is_signed_by(key, algorithm, jwt, text))
			return NULL;
		problem = "The token's signature is wrong.";
	}
	return problem;
}
