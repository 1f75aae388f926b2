/*
 * base64.h
 *	  RFC 4648 base64.
 */
#ifndef SCHEMAREG_BASE64_H
#define SCHEMAREG_BASE64_H

#include "formats/base/buffer.h"

/* The standard alphabet, padded, on one line. */
extern void base64_encode(Bytes *out, const char *data, size_t length);

/*
 * Either alphabet, padded or not.  Line breaks are skipped, since PostgreSQL's
 * encode() writes them.  False if the text is anything else.
 */
extern bool base64_decode(Bytes *out, const char *text, size_t length);

#endif
