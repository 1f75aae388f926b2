/*
 * sampler.h
 *	  Plausible values for made-up messages.  A field's name suggests what it holds.
 *
 * The same seed gives the same values on every machine.
 */
#ifndef SCHEMAREG_SAMPLER_H
#define SCHEMAREG_SAMPLER_H

#include "formats/base/format.h"
#include "formats/base/iso8601.h"

typedef struct Sampler
{
	uint64_t state;
	int values_left; /* with none left, the rest of the message is as small as it can be */
	int depth;
} Sampler;

extern Sampler sampler_seeded(uint64_t seed);

/* Count one value.  False once the message is large or deep enough to leave out what it may. */
extern bool sampler_has_room(Sampler *sampler);

/* From 0 to bound - 1.  The bound is positive. */
extern int64_t sample_below(Sampler *sampler, int64_t bound);

/* Whether something optional is there.  Nested ones are rarer, so that recursion ends soon. */
extern bool sample_presence(Sampler *sampler);

/* How many items a list or map has. */
extern int sample_count(Sampler *sampler);

/* "name" is the field's, and may be NULL. */
extern const char *sample_text(Sampler *sampler, const char *name);

/* Positive, and within 31 bits unless "is_wide". */
extern int64_t sample_integer(Sampler *sampler, const char *name, bool is_wide);

/* A multiple of a quarter, which a float holds exactly. */
extern double sample_real(Sampler *sampler, const char *name);

extern char *sample_bytes(Sampler *sampler, size_t length);
extern const char *sample_uuid(Sampler *sampler);

/* A whole second of the year 2024. */
extern Moment sample_moment(Sampler *sampler, IsoForm form);
extern const char *sample_time(Sampler *sampler, IsoForm form);

#endif
