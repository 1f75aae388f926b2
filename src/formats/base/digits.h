/*
 * digits.h
 *	  Numbers as exact decimal digits, and their binary floating-point neighbours.
 */
#ifndef SCHEMAREG_DIGITS_H
#define SCHEMAREG_DIGITS_H

#include "formats/base/json.h"

/* The number text * 10^exponent.  The text has no zero at either end, so zero has no digits. */
typedef struct Digits
{
	bool negative;
	const char *text; /* not terminated */
	int64_t count;
	int64_t exponent;
} Digits;

/* The same number without the zeros at either end of its text. */
extern Digits digits_trimmed(Digits digits);

/* Of a JV_INTEGER or JV_NUMBER. */
extern Digits digits_of_number(const Jv *number);

/* False if there is a fraction, or the value is out of range. */
extern bool digits_to_int64(Digits digits, int64_t *result);

/* The fewest digits that read back as this finite double or, if "single", this float. */
extern Digits digits_of_float(double value, bool single);

/* As a JSON number with at least "scale" decimals.  An extreme one gets an exponent instead. */
extern Jv *digits_to_number(Digits digits, int scale);

/* The shortest JSON number, or the string "NaN", "Infinity" or "-Infinity". */
extern Jv *float_to_json(double value, bool single);

/*
 * The nearest double or float to a number or to one of those three strings.
 * False if "value" is neither, or if any digit that it gives would be lost; in the
 * second case *result is still the nearest.
 */
extern bool float_from_json(const Jv *value, bool single, double *result);

#endif
