/*
 * scalars.c
 *	  Numbers, strings, bytes and enums as JSON.
 *
 * This is Protobuf's JSON mapping, but 64-bit integers come out as numbers, which
 * jsonb keeps exact, and bytes may go in as to_jsonb spells a bytea.
 */
#include <inttypes.h>
#include <string.h>

#include "formats/base/base64.h"
#include "formats/base/digits.h"
#include "formats/base/hex.h"
#include "formats/protobuf/codec.h"

#define UINT64_DIGITS 20

static bool
is_null_value(const Field *field)
{
	return field->enumeration != NULL &&
		   strcmp(field->enumeration->full_name, "google.protobuf.NullValue") == 0;
}

/*
 * Whether JSON's null is one of the type's values, rather than the lack of one.
 */
bool
proto_takes_null(const Field *field)
{
	return is_null_value(field) ||
		   (field->message != NULL && field->message->well_known == KNOWN_VALUE);
}

/*
 * The mapping lets any number be quoted.
 */
static const Jv *
unquoted(const Jv *value)
{
	if (value->kind != JV_STRING)
		return value;

	const char *digits = value->text + (value->text[0] == '-');
	size_t length = value->length - (digits - value->text);

	if (length == 0 || literal_number_length(digits) != length || strpbrk(digits, "xXfF") != NULL)
		return value;
	return jv_number(value->text);
}

static bool
read_magnitude(const Jv *number, bool *negative, uint64_t *magnitude)
{
	if (number->kind == JV_INTEGER)
	{
		*negative = number->integer < 0;
		*magnitude = *negative ? -(uint64_t) number->integer : (uint64_t) number->integer;
		return true;
	}
	if (number->kind != JV_NUMBER)
		return false;

	Digits digits = digits_of_number(number);

	*negative = digits.negative;
	*magnitude = 0;
	if (digits.exponent < 0 || digits.count + digits.exponent > UINT64_DIGITS)
		return false;
	for (int64_t i = 0; i < digits.count + digits.exponent; i++)
		if (__builtin_mul_overflow(*magnitude, 10, magnitude) ||
			__builtin_add_overflow(*magnitude, i < digits.count ? digits.text[i] - '0' : 0,
								   magnitude))
			return false;
	return true;
}

static bool
read_integer(FieldType type, const Jv *value, Scalar *scalar)
{
	bool negative;
	uint64_t magnitude;

	if (!read_magnitude(value, &negative, &magnitude))
		return false;
	scalar->integer = negative ? -magnitude : magnitude;
	return magnitude <= (negative ? -(uint64_t) proto_types[type].min : proto_types[type].max);
}

static const char *
enum_from_json(const Field *field, const Jv *value, Scalar *scalar)
{
	const Enum *enumeration = field->enumeration;
	const Constant *constant = value->kind == JV_STRING
								   ? map_get(&enumeration->by_name, value->text, value->length)
								   : NULL;

	if (constant != NULL)
		scalar->integer = (int64_t) constant->number;
	if (constant != NULL || (value->kind == JV_NULL && is_null_value(field)))
		return NULL;

	/* An open enum holds any number. */
	if (read_integer(TYPE_ENUM, value, scalar) &&
		(enumeration->is_open ||
		 proto_constant_numbered(enumeration, (int) scalar->integer) != NULL))
		return NULL;
	return string_printf("must be a constant of enum %s", enumeration->full_name);
}

const char *
proto_bytes_from_json(const Jv *value, Scalar *scalar)
{
	size_t length;
	const char *raw = bytea_from_json(value, &length);
	Bytes bytes = {0};

	if (value->kind == JV_STRING && base64_decode(&bytes, value->text, value->length))
		*scalar = (Scalar){.text = bytes_text(&bytes), .length = bytes.length};
	else if (raw != NULL)
		*scalar = (Scalar){.text = raw, .length = length};
	else
		return "must be bytes in base64 or in bytea's hex form";
	return NULL;
}

const char *
proto_scalar_from_json(const Field *field, const Jv *value, Scalar *scalar)
{
	const TypeTraits *traits = &proto_types[field->type];

	*scalar = (Scalar){0};
	switch (field->type)
	{
		case TYPE_NAMED:
			return string_printf("must be of type %s, which the schema lacks", field->type_name);
		case TYPE_STRING:
			if (value->kind != JV_STRING)
				return "must be a string";
			*scalar = (Scalar){.text = value->text, .length = value->length};
			return NULL;
		case TYPE_BYTES:
			return proto_bytes_from_json(value, scalar);
		case TYPE_BOOL:
			if (value->kind != JV_BOOLEAN)
				return "must be true or false";
			scalar->integer = value->boolean;
			return NULL;
		case TYPE_ENUM:
			return enum_from_json(field, value, scalar);
		case TYPE_FLOAT:
		case TYPE_DOUBLE:
			if (float_from_json(unquoted(value), field->type == TYPE_FLOAT, &scalar->real))
				return NULL;
			return string_printf("must be a number that a %s holds without rounding",
								 traits->keyword);
		default:
			if (read_integer(field->type, unquoted(value), scalar))
				return NULL;
			return string_printf("must be an integer from %" PRId64 " to %" PRIu64, traits->min,
								 traits->max);
	}
}

Jv *
proto_bytes_to_json(Scalar scalar)
{
	Bytes text = {0};

	base64_encode(&text, scalar.text, scalar.length);
	return jv_string_of_length(bytes_text(&text), text.length);
}

Jv *
proto_scalar_to_json(const Field *field, Scalar scalar)
{
	if (field->type == TYPE_STRING)
		return jv_string_of_length(string_copy(scalar.text, scalar.length), scalar.length);
	if (field->type == TYPE_BYTES)
		return proto_bytes_to_json(scalar);
	if (field->type == TYPE_BOOL)
		return jv_boolean(scalar.integer != 0);
	if (field->type == TYPE_FLOAT || field->type == TYPE_DOUBLE)
		return float_to_json(scalar.real, field->type == TYPE_FLOAT);
	if (field->type == TYPE_ENUM)
	{
		const Constant *constant =
			proto_constant_numbered(field->enumeration, (int) scalar.integer);

		if (constant != NULL)
			return is_null_value(field) ? jv_null() : jv_string(constant->name);
	}
	if (proto_types[field->type].min == 0 && scalar.integer > INT64_MAX)
		return jv_number(string_printf("%" PRIu64, scalar.integer));
	return jv_integer((int64_t) scalar.integer);
}

Jv *
proto_declared_default(const Field *field)
{
	Scalar scalar;

	if (field->default_value == NULL || field->place.file->proto3 || field->repeated ||
		!literal_to_scalar(field->default_value, field, &scalar) ||
		(field->type == TYPE_STRING &&
		 utf8_valid_length(scalar.text, scalar.length) < scalar.length))
		return NULL;
	return proto_scalar_to_json(field, scalar);
}
