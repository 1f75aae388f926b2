/*
 * number.h
 *	  Exact arithmetic on JSON numbers, done on their decimal digits.
 */
#ifndef SCHEMAREG_JSONSCHEMA_NUMBER_H
#define SCHEMAREG_JSONSCHEMA_NUMBER_H

#include "formats/base/digits.h"
#include "formats/base/format.h"

static inline bool
js_is_number(const Jv *value)
{
	return value->kind == JV_INTEGER || value->kind == JV_NUMBER;
}

/* Negative, zero or positive, as strcmp. */
extern int js_number_compare(const Jv *a, const Jv *b);

extern bool js_number_is_whole(const Jv *value);

/* Signs do not count.  Zero divides only zero. */
extern bool js_number_divides(const Jv *divisor, const Jv *value, Budget *budget);

/* Cut toward zero, and held within 18 digits. */
extern int64_t js_number_truncate(const Jv *value);

extern double js_number_double(const Jv *value);

/* The same value and trailing zeros, spelled as Java's BigDecimal prints it. */
extern Jv js_number_respell(const Jv *value);

#endif
