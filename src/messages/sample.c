/*
 * sample.c
 *	  A made-up value of a stored version, for tests and documentation.
 */
#include "postgres.h"

#include "common/pg_prng.h"

#include "backend/operation.h"
#include "backend/refusal.h"
#include "catalog/arguments.h"
#include "catalog/parse.h"
#include "formats/base/sampler.h"
#include "messages/sample.h"

PG_FUNCTION_INFO_V1(schemareg_sample);

const Jv *
sample_of_version(Subject subject, int version, const int64 *seed)
{
	const Version *stored = store_require_version(subject.qualified, version, STATE_LIVE);
	const Schema *schema = parse_version(stored);
	Sampler sampler =
		sampler_seeded(seed != NULL ? (uint64) *seed : pg_prng_uint64(&pg_global_prng_state));
	const Jv *value = schema->format->sample(schema, &sampler);

	if (value == NULL || !schema->format->validate(schema, NULL, value, NULL))
		refuse(REFUSE_NOT_FOUND, psprintf("no value was found that version %d of \"%s\" accepts",
										  stored->version, subject.qualified));
	return value;
}

Datum
schemareg_sample(PG_FUNCTION_ARGS)
{
	int64 seed = PG_ARGISNULL(2) ? 0 : PG_GETARG_INT64(2);

	operation_begin();

	const Jv *value =
		sample_of_version(required_subject(fcinfo, 0), required_version(fcinfo, 1, "version"),
						  PG_ARGISNULL(2) ? NULL : &seed);

	operation_end();
	return arg_json(value).value;
}
