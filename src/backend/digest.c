/*
 * digest.c
 *	  SHA-256 in one call.
 */
#include "postgres.h"

#include "common/cryptohash.h"
#include "utils/builtins.h"

#include "backend/digest.h"

void
sha256_of(const void *data, size_t length, uint8 digest[PG_SHA256_DIGEST_LENGTH])
{
	pg_cryptohash_ctx *hash = pg_cryptohash_create(PG_SHA256);

	if (pg_cryptohash_init(hash) < 0 || pg_cryptohash_update(hash, data, length) < 0 ||
		pg_cryptohash_final(hash, digest, PG_SHA256_DIGEST_LENGTH) < 0)
		elog(ERROR, "could not compute a SHA-256 hash: %s", pg_cryptohash_error(hash));
	pg_cryptohash_free(hash);
}

char *
sha256_hex(const char *data, size_t length)
{
	uint8 digest[PG_SHA256_DIGEST_LENGTH];
	char *hex = palloc0(PG_SHA256_DIGEST_STRING_LENGTH);

	sha256_of(data, length, digest);
	hex_encode((const char *) digest, sizeof(digest), hex);
	return hex;
}
