/*
 * hex.h
 *	  Bytes as hexadecimal digits.
 */
#ifndef SCHEMAREG_HEX_H
#define SCHEMAREG_HEX_H

#include "formats/base/json.h"

/* Two digits for each byte, in either case.  False if one is not a digit. */
extern bool read_hex(const char *text, size_t nbytes, char *bytes);

/* In lower case, with no terminator. */
extern void write_hex(char *text, const char *bytes, size_t nbytes);

/* The bytes of a string in bytea's hex form, or NULL if the value is not one. */
extern const char *bytea_from_json(const Jv *value, size_t *length);

#endif
