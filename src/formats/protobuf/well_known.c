/*
 * well_known.c
 *	  Messages whose JSON is one string or number.
 *
 * Each is converted to and from the object that it would be as an ordinary
 * message, so the encoder and the decoder need to know nothing about it.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "formats/base/digits.h"
#include "formats/base/iso8601.h"
#include "formats/base/unscaled.h"
#include "formats/protobuf/codec.h"

#define NANOS_PER_SECOND 1000000000
#define NANO_DIGITS 9

/* Ten thousand years. */
#define LONGEST_DURATION 315576000000

static void
add_member(const Message *type, Jv *object, int index, const Jv *value)
{
	const Field *field = type->numbered.items[index];

	jv_add(object, field->key, field->key_length, value);
}

/*
 * The decoder gives every field of these types, in order.
 */
static const Jv *
member(const Jv *object, int index)
{
	return object->members[index].value;
}

static int
decimals_needed(int64_t nanos)
{
	return nanos == 0 ? 0 : nanos % 1000000 == 0 ? 3 : nanos % 1000 == 0 ? 6 : NANO_DIGITS;
}

static const char *
expand_timestamp(const Message *type, const Jv *value, Jv *object)
{
	Moment moment;

	if (value->kind != JV_STRING ||
		!iso_parse(value->text, value->length, ISO_TIMESTAMP, &moment) ||
		!iso_can_format(moment, ISO_TIMESTAMP))
		return "must be a timestamp such as \"2024-02-29T13:45:10.5Z\"";
	add_member(type, object, 0, jv_integer(moment.seconds));
	add_member(type, object, 1, jv_integer(moment.nanos));
	return NULL;
}

static Jv *
shorten_timestamp(const Jv *object, const char **problem)
{
	Moment moment = {member(object, 0)->integer, (int32_t) member(object, 1)->integer};
	const char *text = moment.nanos >= 0 && moment.nanos < NANOS_PER_SECOND
						   ? iso_format(moment, ISO_TIMESTAMP, decimals_needed(moment.nanos))
						   : NULL;

	*problem = "is not a timestamp in the years 1 to 9999";
	return text != NULL ? jv_string(text) : NULL;
}

static const char *
expand_duration(const Message *type, const Jv *value, Jv *object)
{
	const char *problem = "must be a duration in seconds such as \"1.5s\", of at most 10,000 years";

	if (value->kind != JV_STRING)
		return problem;

	int sign = value->text[0] == '-' ? -1 : 1;
	const char *whole = value->text + (sign < 0);
	const char *point = whole + strspn(whole, "0123456789");
	size_t decimals = *point == '.' ? strspn(point + 1, "0123456789") : 0;
	const char *unit = point + (decimals > 0 ? decimals + 1 : 0);
	int64_t seconds = strtoll(whole, NULL, 10);
	int64_t nanos = 0;

	if (point == whole || *unit != 's' || unit + 1 != value->text + value->length ||
		decimals > NANO_DIGITS || seconds > LONGEST_DURATION)
		return problem;
	for (size_t i = 0; i < NANO_DIGITS; i++)
		nanos = nanos * 10 + (i < decimals ? point[i + 1] - '0' : 0);
	add_member(type, object, 0, jv_integer(sign * seconds));
	add_member(type, object, 1, jv_integer(sign * nanos));
	return NULL;
}

static Jv *
shorten_duration(const Jv *object, const char **problem)
{
	int64_t seconds = member(object, 0)->integer;
	int64_t nanos = member(object, 1)->integer;

	*problem = "is not a valid duration";
	if (seconds > LONGEST_DURATION || seconds < -LONGEST_DURATION ||
		imaxabs(nanos) >= NANOS_PER_SECOND || (seconds < 0 && nanos > 0) ||
		(seconds > 0 && nanos < 0))
		return NULL;
	return jv_string(string_printf("%s%jd%s%.*ss", seconds < 0 || nanos < 0 ? "-" : "",
								   imaxabs(seconds), nanos != 0 ? "." : "", decimals_needed(nanos),
								   string_printf("%09jd", imaxabs(nanos))));
}

static char *
snake_case(const char *text, size_t length)
{
	Bytes name = {0};

	for (size_t i = 0; i < length; i++)
	{
		bool capital = text[i] >= 'A' && text[i] <= 'Z';

		bytes_append(&name, "_", capital);
		bytes_append_char(&name, (char) (capital ? text[i] - 'A' + 'a' : text[i]));
	}
	return bytes_text(&name);
}

static const char *
expand_field_mask(const Message *type, const Jv *value, Jv *object)
{
	Jv *paths = jv_array();

	if (value->kind != JV_STRING || strcspn(value->text, "_") != value->length)
		return "must be paths in camel case joined by commas, such as \"id,user.displayName\"";
	for (const char *path = value->text; value->length > 0; path++)
	{
		size_t length = strcspn(path, ",");

		jv_append(paths, jv_string(snake_case(path, length)));
		path += length;
		if (*path == '\0')
			break;
	}
	add_member(type, object, 0, paths);
	return NULL;
}

static Jv *
shorten_field_mask(const Jv *object, const char **problem)
{
	const Jv *paths = member(object, 0);
	Bytes text = {0};

	*problem = "holds a path that camel case cannot spell";
	for (int i = 0; i < paths->count; i++)
	{
		const Jv *path = paths->items[i];
		const char *camel = proto_camel_case(path->text, false);

		if (strcspn(path->text, ",") != path->length ||
			strcmp(snake_case(camel, strlen(camel)), path->text) != 0)
			return NULL;
		bytes_printf(&text, "%s%s", i > 0 ? "," : "", camel);
	}
	return jv_string(bytes_text(&text));
}

/*
 * The scale is the one written, so 1.50 comes back as 1.50.
 */
static const char *
expand_decimal(const Message *type, const Jv *value, Jv *object)
{
	if (value->kind != JV_INTEGER && value->kind != JV_NUMBER)
		return "must be a number";

	Digits digits = digits_of_number(value);
	const char *point = value->kind == JV_NUMBER ? strchr(value->text, '.') : NULL;
	int64_t scale = digits.exponent < 0 ? -digits.exponent : 0;

	if (point != NULL && strpbrk(point, "eE") == NULL)
		scale = (int64_t) strlen(point + 1);
	if (scale > INT32_MAX)
		return "must have fewer decimal places";

	Unscaled raw;
	const char *problem = unscaled_from_digits(digits, scale, &raw);

	if (problem != NULL)
		return problem;
	add_member(type, object, 0,
			   proto_bytes_to_json((Scalar){.text = raw.data, .length = raw.length}));
	add_member(type, object, 1,
			   jv_integer(digits.count > 0 ? unscaled_precision(digits, scale) : 1));
	add_member(type, object, 2, jv_integer(scale));
	return NULL;
}

static Jv *
shorten_decimal(const Jv *object, const char **problem)
{
	Scalar bytes = {0};

	proto_bytes_from_json(member(object, 0), &bytes);

	/* No bytes at all are zero, which is what the terminator holds. */
	Jv *number = unscaled_to_number((Unscaled){bytes.text, bytes.length > 0 ? bytes.length : 1},
									(int32_t) member(object, 2)->integer, problem);

	if (number == NULL)
		*problem = string_printf("cannot be read: %s", *problem);
	return number;
}

static const struct
{
	const char *(*expand)(const Message *type, const Jv *value, Jv *object);
	Jv *(*shorten)(const Jv *object, const char **problem);
} forms[KNOWN_WRAPPER + 1] = {
	[KNOWN_DECIMAL] = {expand_decimal, shorten_decimal},
	[KNOWN_DURATION] = {expand_duration, shorten_duration},
	[KNOWN_FIELD_MASK] = {expand_field_mask, shorten_field_mask},
	[KNOWN_TIMESTAMP] = {expand_timestamp, shorten_timestamp},
};

bool
proto_has_short_form(const Message *type)
{
	return forms[type->well_known].expand != NULL;
}

const char *
proto_expand_short_form(const Message *type, const Jv *value, Jv *object)
{
	return forms[type->well_known].expand(type, value, object);
}

Jv *
proto_short_form(const Message *type, const Jv *object, const char **problem)
{
	return forms[type->well_known].shorten(object, problem);
}
