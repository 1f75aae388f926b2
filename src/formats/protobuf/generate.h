/*
 * generate.h
 *	  Making up Protobuf messages, in their binary encoding.
 */
#ifndef SCHEMAREG_PROTOBUF_GENERATE_H
#define SCHEMAREG_PROTOBUF_GENERATE_H

#include "formats/base/counterexample.h"
#include "formats/base/sampler.h"
#include "formats/protobuf/literal.h"

/* Append one occurrence of a field, packed if the field is. */
extern void proto_put_scalars(Bytes *out, const Field *field, const Scalar *values, int count);

/* The same for a message or a group, given its contents. */
extern void proto_put_nested(Bytes *out, const Field *field, Bytes contents, Budget *budget);

/* The plainest value of a field that is no message.  It is not zero, where that can be helped. */
extern Scalar proto_plain_scalar(const Field *field);

/* Whether a library gives a value for the field when it is absent, and that value. */
extern bool proto_has_implied_value(const Field *field);
extern const Jv *proto_implied_value(const Field *field);

/* Append a field with the plain value or, for a message, with its required fields alone. */
extern void proto_put_plain(Bytes *out, const Field *field, const Field *as_read, int depth,
							Budget *budget);

/*
 * Append the fields of "type" that it requires, or that "reader" does if that is not
 * NULL, but for "except".  A message that requires itself is over a limit.
 */
extern void proto_put_required(Bytes *out, const Message *type, const Message *reader,
							   const Field *except, int depth, Budget *budget);

/* decode.c: a message as JSON, with every check that its own schema makes. */
extern Reading proto_read_written(const ProtoSchema *schema, const Message *type, Bytes message,
								  Budget *budget);

/*
 * decode.c: an object of a message's fields, as Protobuf's libraries read them.  Those
 * cut a wide number short, and skip a number that a closed enum lacks.
 */
extern Reading proto_read_fields(const ProtoSchema *schema, const Message *type, Bytes message,
								 Budget *budget);

/* counterexamples.c: whether the implied values of two fields are one number or one text. */
extern bool proto_absences_agree(const Field *source, const Field *field);

/* The members of protobuf_format. */
extern const Jv *proto_sample(const Schema *base, Sampler *sampler);
extern void proto_find_counterexamples(const Schema *reader, const Schema *writer,
									   Counterexamples *found);

#endif
