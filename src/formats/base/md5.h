/*
 * md5.h
 *	  MD5 (RFC 1321), of which Confluent makes a schema's guid.
 *
 * PostgreSQL's comes from OpenSSL, which refuses it in FIPS mode.  Nothing here
 * rests on its strength: a guid narrows a search, and the content decides.
 */
#ifndef SCHEMAREG_MD5_H
#define SCHEMAREG_MD5_H

#include <stddef.h>

#define MD5_BYTES 16

extern void md5_digest(const char *data, size_t length, char digest[MD5_BYTES]);

#endif
