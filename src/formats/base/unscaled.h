/*
 * unscaled.h
 *	  Decimals as an integer in big-endian two's complement, and a scale.
 */
#ifndef SCHEMAREG_UNSCALED_H
#define SCHEMAREG_UNSCALED_H

#include "formats/base/digits.h"

typedef struct Unscaled
{
	const char *data;
	size_t length; /* at least 1 */
} Unscaled;

/* How many digits the integer has at that scale. */
extern int64_t unscaled_precision(Digits digits, int64_t scale);

/*
 * In the fewest bytes.  The number must have no more decimal places than "scale".
 * Returns NULL, or the rest of a sentence on what the number must be.
 */
extern const char *unscaled_from_digits(Digits digits, int64_t scale, Unscaled *unscaled);

/* NULL, with *problem set, for one that is too long. */
extern Jv *unscaled_to_number(Unscaled unscaled, int32_t scale, const char **problem);

#endif
