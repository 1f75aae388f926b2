/*
 * numeric.h
 *	  Between numeric and the formats' JSON numbers.
 */
#ifndef SCHEMAREG_NUMERIC_H
#define SCHEMAREG_NUMERIC_H

#include "formats/base/json.h"

/* "numeric" need not be aligned. */
extern void numeric_to_jv(const char *numeric, Jv *out);

/* Append the number as a numeric.  False if it is outside that type's range. */
extern bool numeric_append(Bytes *out, const Jv *number);

#endif
