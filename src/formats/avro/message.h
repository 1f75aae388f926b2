/*
 * message.h
 *	  Avro's binary encoding, to and from the JSON that SQL users see.
 */
#ifndef SCHEMAREG_AVRO_MESSAGE_H
#define SCHEMAREG_AVRO_MESSAGE_H

#include "formats/avro/schema.h"

/*
 * Nulls and empty records take no bytes, so a short message could stand for any
 * number of values.  It may hold FREE_VALUES, and VALUES_PER_BYTE more per byte.
 */
#define FREE_VALUES 1000000
#define VALUES_PER_BYTE 8

/* A value as it is on the wire: "integer" for an int or long, else the bytes. */
typedef struct AvroRaw
{
	int64_t integer;
	const char *data;
	size_t length;
} AvroRaw;

/* A position in encoded data. */
typedef struct AvroInput
{
	const char *what; /* for errors, as in "Avro message" */
	const char *start;
	const char *at;
	const char *end;
	int64_t values_left;
	int depth;
	MessageOptions options;
	bool strict; /* a value must be one that its logical type can hold */
} AvroInput;

/*
 * values.c.  A problem is the rest of a sentence about the value, as in "must be
 * a date".  A decimal comes out in its fewest bytes, which a fixed must pad.
 */
extern const char *avro_bytes_from_json(const Jv *value, AvroRaw *raw);
extern const char *avro_bytes_from_default(const Jv *value, AvroRaw *raw);
extern const char *avro_integer_from_json(const AvroType *type, const Jv *value, AvroRaw *raw);
extern const char *avro_logical_from_json(const AvroType *type, const Jv *value, AvroRaw *raw);
extern Jv *avro_bytes_to_json(AvroRaw raw);
extern Jv *avro_bytes_to_characters(AvroRaw raw);

/* Why a value as it is on the wire is not one of the type's logical type, or NULL. */
extern const char *avro_logical_problem(const AvroType *type, AvroRaw raw);
extern Jv *avro_logical_to_json(const AvroType *type, AvroRaw raw, const char **problem);

/* decimal.c: between a number and its unscaled value in big-endian two's complement. */
extern const char *avro_decimal_from_json(const AvroType *type, const Jv *value, AvroRaw *raw);
extern Jv *avro_decimal_to_json(const AvroType *type, AvroRaw raw, const char **problem);

/* encode.c */
extern void avro_put_long(Bytes *out, int64_t value);
extern bool avro_validate(const Schema *schema, const MessageOptions *options, const Jv *value,
						  Findings *violations);
extern void avro_encode(const Schema *schema, const MessageOptions *options, const Jv *value,
						Bytes *out);

/*
 * Whether a default can be written as this type.  If "out" is NULL, the defaults
 * of the fields that it leaves out are taken on trust.
 */
extern void avro_encode_as(const AvroType *type, const Jv *value, Bytes *out);
extern bool avro_encode_default(const AvroType *type, const Jv *value, Bytes *out, Budget *budget);

/* decode.c */
extern bool avro_scan_long(const char **at, const char *end, int64_t *value);
extern int64_t avro_take_long(AvroInput *input, const AvroPath *path);
extern AvroRaw avro_take_bytes(AvroInput *input, int64_t length, const AvroPath *path);
extern int64_t avro_take_block_count(AvroInput *input, const AvroPath *path);
extern Jv *avro_take_value(AvroInput *input, const AvroType *type);
extern Jv *avro_take_resolved(AvroInput *input, const AvroType *writer, const AvroType *reader);
extern void avro_refuse_input(const AvroInput *input, FaultKind kind, const AvroPath *path,
							  const char *problem) __attribute__((noreturn));
extern Jv *avro_decode(const Schema *writer, const Schema *reader, const MessageOptions *options,
					   const char *data, size_t length);
extern void avro_check_payload(const Schema *writer, const char *data, size_t length);

/* value_type.c */
extern const struct ValueType *avro_value_type(const Schema *schema, const char *message_name);

#endif
