/*
 * generate.h
 *	  Making up Avro values, in their binary encoding.
 *
 * Bytes say which branch of a union is meant, which plain JSON cannot.
 */
#ifndef SCHEMAREG_AVRO_GENERATE_H
#define SCHEMAREG_AVRO_GENERATE_H

#include "formats/avro/message.h"
#include "formats/base/counterexample.h"
#include "formats/base/sampler.h"

/* Set the budget and leave the rest zero. */
typedef struct AvroGenerator
{
	Budget *budget;
	Map records; /* a writer's and a reader's record, to the smallest value */
	Map entered; /* the writer's records whose smallest value is being made */
	int depth;
} AvroGenerator;

/*
 * Append the smallest value of "type", avoiding the branches and symbols that
 * "reader" lacks if that is not NULL.  False, with nothing appended, if the type has
 * no value, as when a record must hold itself.
 */
extern bool avro_put_smallest(AvroGenerator *gen, const AvroType *type, const AvroType *reader,
							  Bytes *out);

/* The same for the fields of a record from "first" to just before "end". */
extern bool avro_put_smallest_fields(AvroGenerator *gen, const AvroType *record,
									 const AvroType *reader, int first, int end, Bytes *out);

/* Append a value, given as JSON, of a type that holds no other. */
extern void avro_put_leaf(AvroGenerator *gen, const AvroType *type, const Jv *value, Bytes *out);

/* A decimal of this many digits, each of them "digit". */
extern Jv *avro_repeated_digits(const AvroType *type, char digit, int count);

/* As "reader" sees a value that "writer" wrote. */
extern Reading avro_try_reading(const AvroType *writer, const AvroType *reader, Bytes value,
								Budget *budget);

/* The members of avro_format. */
extern const Jv *avro_sample(const Schema *schema, Sampler *sampler);
extern void avro_find_counterexamples(const Schema *reader, const Schema *writer,
									  Counterexamples *found);

#endif
