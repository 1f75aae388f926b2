/*
 * digest.h
 *	  SHA-256 in one call.
 */
#ifndef SCHEMAREG_DIGEST_H
#define SCHEMAREG_DIGEST_H

#include "common/sha2.h"

extern void sha256_of(const void *data, size_t length, uint8 digest[PG_SHA256_DIGEST_LENGTH]);

/* The SHA-256 of a text, in hexadecimal. */
extern char *sha256_hex(const char *data, size_t length);

#endif
