/*
 * value_type.c
 *	  Reading and writing the spellings of dates, times, decimals and bytes.
 */
#include "formats/base/value_type.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "formats/base/base64.h"
#include "formats/base/hex.h"
#include "formats/base/unscaled.h"

#define NANOS_PER_SECOND 1000000000
#define NANO_DIGITS 9

/* The counts for infinity and for minus infinity.  Debezium has its own, in any unit. */
static const int64_t infinite_days[][2] = {{INT32_MAX, INT32_MIN}, {-2147472692, -2147472691}};
static const int64_t infinite_times[][2] = {{INT64_MAX, INT64_MIN},
											{9223372036825200000, -9223372036832400000}};

static const char *const date_parts[] = {"year", "month", "day", NULL};
static const char *const time_parts[] = {"hours", "minutes", "seconds", "nanos", NULL};

static const IsoForm iso_forms[] = {
	[VALUE_DATE] = ISO_DATE,
	[VALUE_TIME] = ISO_TIME,
	[VALUE_LOCAL_TIMESTAMP] = ISO_LOCAL_TIMESTAMP,
	[VALUE_TIMESTAMP] = ISO_TIMESTAMP,
};

ValueType *
value_type_new(ValueType type)
{
	return memcpy(host_alloc(sizeof(type)), &type, sizeof(type));
}

const ValueField *
value_field_named(const ValueType *record, const char *name)
{
	for (int i = 0; record->fields != NULL && i < record->count; i++)
		if (strcmp(record->fields[i].name, name) == 0)
			return &record->fields[i];
	return NULL;
}

static int64_t
units_per_second(const ValueType *type)
{
	int64_t units = 1;

	for (int i = 0; i < type->scale; i++)
		units *= 10;
	return units;
}

/* NULL for a time or a duration. */
static const int64_t *
infinite_counts(const ValueType *type)
{
	if (type->kind == VALUE_TIME || type->kind == VALUE_DURATION)
		return NULL;
	return (type->kind == VALUE_DATE ? infinite_days : infinite_times)[type->is_connect];
}

static bool
moment_of_count(const ValueType *type, int64_t count, Moment *moment)
{
	const int64_t *infinite = infinite_counts(type);
	int64_t units = units_per_second(type);
	bool borrows = count % units < 0;

	*moment = (Moment){0};
	if (infinite != NULL && (count == infinite[0] || count == infinite[1]))
		moment->seconds = count == infinite[0] ? MOMENT_INFINITY : MOMENT_MINUS_INFINITY;
	else if (type->kind == VALUE_DATE)
		return !__builtin_mul_overflow(count, SECONDS_PER_DAY, &moment->seconds);
	else
		*moment =
			(Moment){count / units - borrows, (int32_t) ((count % units + (borrows ? units : 0)) *
														 (NANOS_PER_SECOND / units))};
	return true;
}

static Jv *
count_of_moment(const ValueType *type, Moment moment)
{
	const int64_t *infinite = infinite_counts(type);
	int64_t units = units_per_second(type);
	bool is_early = moment.seconds < 0;
	int64_t count;

	if (moment.seconds == MOMENT_INFINITY || moment.seconds == MOMENT_MINUS_INFINITY)
		return infinite != NULL ? jv_integer(infinite[is_early]) : NULL;

	/* Before 1970, count back from the next second, so that the earliest value fits. */
	if (type->kind == VALUE_DATE)
		count = moment.seconds / SECONDS_PER_DAY;
	else if (__builtin_mul_overflow(moment.seconds + is_early, units, &count) ||
			 __builtin_add_overflow(
				 count, moment.nanos / (NANOS_PER_SECOND / units) - (is_early ? units : 0), &count))
		return NULL;
	if (infinite != NULL && (count == infinite[0] || count == infinite[1]))
		return NULL;
	return jv_integer(count);
}

/* By way of ISO 8601, which knows the calendar. */
static bool
moment_of_parts(const ValueType *type, const Jv *value, Moment *moment)
{
	const char *const *names = type->kind == VALUE_DATE ? date_parts : time_parts;
	int parts[4] = {0};

	for (int i = 0; names[i] != NULL; i++)
	{
		const Jv *part = jv_get(value, names[i]);

		if (part == NULL || part->kind != JV_INTEGER || part->integer < 0 ||
			part->integer >= NANOS_PER_SECOND)
			return false;
		parts[i] = (int) part->integer;
	}
	if (type->kind == VALUE_TIME)
	{
		*moment = (Moment){(parts[0] * INT64_C(60) + parts[1]) * 60 + parts[2], parts[3]};
		return parts[1] < 60 && parts[2] < 60;
	}

	char text[] = "0000-00-00";
	int digits = parts[0] < 10000 && parts[1] < 100 && parts[2] < 100
					 ? (parts[0] * 100 + parts[1]) * 100 + parts[2]
					 : 0;

	for (size_t i = sizeof(text) - 1; i-- > 0;)
		if (text[i] != '-')
		{
			text[i] = (char) ('0' + digits % 10);
			digits /= 10;
		}
	return iso_parse(text, sizeof(text) - 1, ISO_DATE, moment);
}

static Jv *
parts_of_moment(const ValueType *type, Moment moment)
{
	const char *const *names = type->kind == VALUE_DATE ? date_parts : time_parts;
	int64_t parts[] = {moment.seconds / 3600, moment.seconds / 60 % 60, moment.seconds % 60,
					   moment.nanos};
	Jv *object = jv_object();

	if (type->kind == VALUE_DATE)
	{
		char *text = iso_format(moment, ISO_DATE, 0);

		if (text == NULL)
			return NULL;
		for (int i = 0; i < 3; i++)
			parts[i] = strtol(text + (i > 0), &text, 10);
	}
	else if (moment.seconds < 0 || moment.seconds > SECONDS_PER_DAY)
		return NULL;
	for (int i = 0; names[i] != NULL; i++)
		jv_add(object, names[i], strlen(names[i]), jv_integer(parts[i]));
	return object;
}

static Moment
negated(Moment moment)
{
	if (moment.nanos == 0)
		return (Moment){-moment.seconds, 0};
	return (Moment){-moment.seconds - 1, NANOS_PER_SECOND - moment.nanos};
}

static bool
moment_of_seconds(const char *text, Moment *moment)
{
	bool is_negative = text[0] == '-';
	const char *at = text + is_negative;
	size_t digits = strspn(at, "0123456789");

	if (digits == 0 || digits > 15)
		return false;
	*moment = (Moment){strtoll(at, NULL, 10), 0};
	at += digits + (at[digits] == '.');
	for (int32_t unit = NANOS_PER_SECOND / 10; unit > 0 && *at >= '0' && *at <= '9'; unit /= 10)
		moment->nanos += unit * (*at++ - '0');
	if (is_negative)
		*moment = negated(*moment);
	return strcmp(at, "s") == 0;
}

static Jv *
seconds_of_moment(Moment moment)
{
	if (moment.seconds == MOMENT_INFINITY || moment.seconds == MOMENT_MINUS_INFINITY)
		return NULL;

	Moment length = moment.seconds < 0 ? negated(moment) : moment;

	return jv_string(string_printf("%s%" PRId64 ".%09ds", moment.seconds < 0 ? "-" : "",
								   length.seconds, (int) length.nanos));
}

/* Debezium ends even a date and a local time in Z. */
static bool
moment_of_text(const ValueType *type, const Jv *text, Moment *moment)
{
	size_t length = text->length;

	if (type->kind == VALUE_DURATION)
		return type->spelling == SPELLED_SECONDS && moment_of_seconds(text->text, moment);
	if (type->is_connect && length > 0 && text->text[length - 1] == 'Z')
		length--;
	return iso_parse(text->text, length, iso_forms[type->kind], moment);
}

static Jv *
text_of_moment(const ValueType *type, Moment moment)
{
	int decimals = moment.nanos == 0 ? 0 : NANO_DIGITS;

	for (int32_t rest = moment.nanos; decimals > 0 && rest % 1000 == 0; rest /= 1000)
		decimals -= 3;

	const char *text =
		type->kind != VALUE_DURATION ? iso_format(moment, iso_forms[type->kind], decimals) : NULL;

	if (text != NULL && type->is_connect && type->kind != VALUE_TIMESTAMP)
		text = string_printf("%sZ", text);
	return text != NULL ? jv_string(text) : NULL;
}

bool
value_to_moment(const ValueType *type, const Jv *value, Moment *moment)
{
	if (value->kind == JV_STRING)
		return moment_of_text(type, value, moment);
	if (type->spelling == SPELLED_PARTS)
		return type->kind != VALUE_DURATION && moment_of_parts(type, value, moment);
	return type->spelling == SPELLED_COUNT && value->kind == JV_INTEGER &&
		   moment_of_count(type, value->integer, moment);
}

Jv *
value_from_moment(const ValueType *type, Moment moment)
{
	bool is_finite = moment.seconds != MOMENT_INFINITY && moment.seconds != MOMENT_MINUS_INFINITY;

	if (moment.nanos % (NANOS_PER_SECOND / units_per_second(type)) != 0 ||
		(type->kind == VALUE_DATE && is_finite && moment.seconds % SECONDS_PER_DAY != 0))
		return NULL;
	switch (type->spelling)
	{
		case SPELLED_COUNT:
			return count_of_moment(type, moment);
		case SPELLED_PARTS:
			return type->kind != VALUE_DURATION ? parts_of_moment(type, moment) : NULL;
		case SPELLED_SECONDS:
			return seconds_of_moment(moment);
		default:
			return text_of_moment(type, moment);
	}
}

const char *
value_to_bytes(const Jv *value, size_t *length)
{
	const char *data = bytea_from_json(value, length);
	Bytes decoded = {0};

	if (data != NULL || value->kind != JV_STRING ||
		!base64_decode(&decoded, value->text, value->length))
		return data;
	*length = decoded.length;
	return bytes_text(&decoded);
}

Jv *
value_from_bytes(const ValueType *type, const char *data, size_t length)
{
	if (type->in_base64)
	{
		Bytes encoded = {0};

		base64_encode(&encoded, data, length);
		return jv_string_of_length(bytes_text(&encoded), encoded.length);
	}

	char *text = host_alloc(2 * length + 3);

	text[0] = '\\';
	text[1] = 'x';
	write_hex(text + 2, data, length);
	return jv_string_of_length(text, 2 * length + 2);
}

const Jv *
value_to_number(const ValueType *type, const Jv *value)
{
	int64_t scale = type->scale;

	if (value->kind == JV_INTEGER || value->kind == JV_NUMBER)
		return value;
	if (type->spelling == SPELLED_PARTS)
	{
		const Jv *given = jv_get(value, "scale");

		if (given == NULL || given->kind != JV_INTEGER)
			return NULL;
		scale = given->integer;
		value = jv_get(value, "value");
	}

	size_t length = 0;
	const char *data =
		type->spelling != SPELLED_PLAINLY && value != NULL ? value_to_bytes(value, &length) : NULL;

	if (data == NULL || length == 0 || scale != (int32_t) scale)
		return NULL;
	return unscaled_to_number((Unscaled){data, length}, (int32_t) scale, &(const char *){NULL});
}

const Jv *
value_from_number(const ValueType *type, const Jv *number)
{
	if (type->spelling == SPELLED_PLAINLY)
		return number;

	Digits digits = digits_of_number(number);
	const char *point = number->kind == JV_NUMBER ? strchr(number->text, '.') : NULL;
	int64_t scale = type->scale;
	Unscaled unscaled;

	if (type->spelling == SPELLED_PARTS)
		scale = point != NULL && strpbrk(point, "eE") == NULL ? (int64_t) strlen(point + 1)
				: digits.exponent < 0						  ? -digits.exponent
															  : 0;
	if ((digits.count > 0 && -digits.exponent > scale) ||
		unscaled_from_digits(digits, scale, &unscaled) != NULL)
		return NULL;

	Jv *bytes = value_from_bytes(type, unscaled.data, unscaled.length);

	if (type->spelling == SPELLED_UNSCALED)
		return bytes;

	Jv *object = jv_object();

	jv_set(object, "scale", jv_integer(scale));
	jv_set(object, "value", bytes);
	return object;
}
