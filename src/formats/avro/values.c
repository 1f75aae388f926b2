/*
 * values.c
 *	  The JSON spelling of Avro's bytes, integers and logical types.
 *
 * It is what to_jsonb gives for the matching PostgreSQL type.
 */
#include "formats/avro/message.h"

#include <string.h>

#include "formats/base/digits.h"
#include "formats/base/hex.h"
#include "formats/base/iso8601.h"

#define UUID_BYTES 16
#define UUID_LENGTH 36
#define NANOS_PER_SECOND 1000000000

static const char *const duration_parts[] = {"months", "days", "milliseconds"};

static const struct
{
	IsoForm form;
	const char *problem;
} temporal[] = {
	[MEANING_DATE] = {ISO_DATE, "must be a date such as \"2024-02-29\""},
	[MEANING_TIME] = {ISO_TIME, "must be a time such as \"13:45:10.5\""},
	[MEANING_LOCAL_TIMESTAMP] = {ISO_LOCAL_TIMESTAMP, "must be a timestamp with no offset, such as "
													  "\"2024-02-29T13:45:10.5\""},
	[MEANING_TIMESTAMP] = {ISO_TIMESTAMP, "must be a timestamp such as \"2024-02-29T13:45:10.5Z\""},
};

const char *
avro_bytes_from_json(const Jv *value, AvroRaw *raw)
{
	*raw = (AvroRaw){0};
	raw->data = bytea_from_json(value, &raw->length);
	if (raw->data != NULL)
		return NULL;
	return "must be bytes in bytea's hex form, such as \"\\\\x00ff\"";
}

Jv *
avro_bytes_to_json(AvroRaw raw)
{
	char *text = host_alloc(2 * raw.length + 3);

	text[0] = '\\';
	text[1] = 'x';
	write_hex(text + 2, raw.data, raw.length);
	return jv_string_of_length(text, 2 * raw.length + 2);
}

/* A default spells each byte as one character, from U+0000 to U+00FF. */
const char *
avro_bytes_from_default(const Jv *value, AvroRaw *raw)
{
	if (value->kind != JV_STRING)
		return "must be a string";

	const unsigned char *text = (const unsigned char *) value->text;
	char *bytes = host_alloc(value->length + 1);

	*raw = (AvroRaw){.data = bytes};
	for (size_t i = 0; i < value->length; i += text[i] < 0x80 ? 1 : 2)
	{
		if (text[i] > 0xC3)
			return "must have no character above U+00FF";
		bytes[raw->length++] =
			(char) (text[i] < 0x80 ? text[i] : text[i] << 6 | (text[i + 1] & 0x3F));
	}
	return NULL;
}

Jv *
avro_bytes_to_characters(AvroRaw raw)
{
	Bytes text = {0};

	for (size_t i = 0; i < raw.length; i++)
	{
		unsigned char byte = raw.data[i];

		if (byte >= 0x80)
			bytes_append_char(&text, (char) (0xC0 | byte >> 6));
		bytes_append_char(&text, (char) (byte < 0x80 ? byte : 0x80 | (byte & 0x3F)));
	}
	return jv_string_of_length(bytes_text(&text), text.length);
}

/* 5.0 is an integer, since a numeric column writes it so. */
static bool
read_integer(const Jv *value, int64_t *result)
{
	if (value != NULL && value->kind == JV_INTEGER)
	{
		*result = value->integer;
		return true;
	}
	return value != NULL && value->kind == JV_NUMBER &&
		   digits_to_int64(digits_of_number(value), result);
}

const char *
avro_integer_from_json(const AvroType *type, const Jv *value, AvroRaw *raw)
{
	if (read_integer(value, &raw->integer) &&
		(type->kind == AV_LONG || raw->integer == (int32_t) raw->integer))
		return NULL;
	return type->kind == AV_LONG ? "must be an integer within 64 bits"
								 : "must be an integer within 32 bits";
}

static int64_t
units_per_second(const AvroLogical *logical)
{
	int64_t units = 1;

	for (int i = 0; i < logical->decimals; i++)
		units *= 10;
	return units;
}

/* The end of the day counts, since PostgreSQL's time can be 24:00:00. */
static const char *
time_problem(const AvroLogical *logical, int64_t count)
{
	if (logical->meaning != MEANING_TIME ||
		(count >= 0 && count <= SECONDS_PER_DAY * units_per_second(logical)))
		return NULL;
	return "must be a time within one day";
}

static const char *
temporal_from_json(const AvroType *type, const Jv *value, AvroRaw *raw)
{
	const AvroLogical *logical = type->logical;
	int64_t units = units_per_second(logical);
	Moment moment;

	if (value->kind == JV_INTEGER || value->kind == JV_NUMBER)
	{
		const char *problem = avro_integer_from_json(type, value, raw);

		return problem != NULL ? problem : time_problem(logical, raw->integer);
	}
	if (value->kind != JV_STRING ||
		!iso_parse(value->text, value->length, temporal[logical->meaning].form, &moment))
		return temporal[logical->meaning].problem;
	if (moment.nanos % (NANOS_PER_SECOND / units) != 0)
		return string_printf("must have at most %d decimals of a second for %s (date_trunc drops "
							 "the rest)",
							 logical->decimals, logical->name);
	if (logical->meaning == MEANING_DATE)
	{
		raw->integer = moment.seconds / SECONDS_PER_DAY;
		return NULL;
	}

	/* Before 1970, count back from the next second, so that the earliest value fits. */
	bool is_early = moment.seconds < 0;
	int64_t fraction = moment.nanos / (NANOS_PER_SECOND / units) - (is_early ? units : 0);

	if (__builtin_mul_overflow(moment.seconds + is_early, units, &raw->integer) ||
		__builtin_add_overflow(raw->integer, fraction, &raw->integer))
		return string_printf("must be within the range of %s", logical->name);
	return NULL;
}

/* What ISO 8601 cannot say stays an integer. */
static Jv *
temporal_to_json(const AvroLogical *logical, int64_t count)
{
	int64_t units = units_per_second(logical);
	bool borrows = count % units < 0;
	Moment moment = {count / units - borrows, (int32_t) ((count % units + (borrows ? units : 0)) *
														 (NANOS_PER_SECOND / units))};

	if (logical->meaning == MEANING_DATE)
		moment.seconds *= SECONDS_PER_DAY;

	const char *text = iso_format(moment, temporal[logical->meaning].form, logical->decimals);

	return text != NULL ? jv_string(text) : jv_integer(count);
}

/* Where each group of a UUID starts, in bytes.  Hyphens stand between the groups. */
static const size_t uuid_groups[] = {0, 4, 6, 8, 10, UUID_BYTES};

static const char *
uuid_from_json(const AvroType *type, const Jv *value, AvroRaw *raw)
{
	char bytes[UUID_BYTES];
	bool is_valid = value->kind == JV_STRING && value->length == UUID_LENGTH;

	for (size_t i = 0; is_valid && i < 5; i++)
	{
		const char *group = value->text + 2 * uuid_groups[i] + i;

		is_valid = (i == 0 || group[-1] == '-') &&
				   read_hex(group, uuid_groups[i + 1] - uuid_groups[i], bytes + uuid_groups[i]);
	}
	if (!is_valid)
		return "must be a UUID with its four hyphens";
	raw->data = type->kind == AV_FIXED ? string_copy(bytes, UUID_BYTES) : value->text;
	raw->length = type->kind == AV_FIXED ? UUID_BYTES : UUID_LENGTH;
	return NULL;
}

static Jv *
uuid_to_json(AvroRaw raw)
{
	char *text = memset(host_alloc(UUID_LENGTH + 1), '-', UUID_LENGTH);

	for (size_t i = 0; i < 5; i++)
		write_hex(text + 2 * uuid_groups[i] + i, raw.data + uuid_groups[i],
				  uuid_groups[i + 1] - uuid_groups[i]);
	return jv_string_of_length(text, UUID_LENGTH);
}

/* Three little-endian unsigned integers of four bytes. */
static const char *
duration_from_json(const Jv *value, AvroRaw *raw)
{
	char *bytes = host_alloc(12);

	for (int i = 0; i < 3; i++)
	{
		int64_t part;

		if (value->count != 3 || !read_integer(jv_get(value, duration_parts[i]), &part) ||
			part != (uint32_t) part)
			return "must be an object of \"months\", \"days\" and \"milliseconds\", each from 0 to "
				   "4294967295";
		for (int j = 0; j < 4; j++)
			bytes[4 * i + j] = (char) (part >> (8 * j));
	}
	*raw = (AvroRaw){.data = bytes, .length = 12};
	return NULL;
}

static Jv *
duration_to_json(AvroRaw raw)
{
	Jv *object = jv_object();

	for (int i = 0; i < 3; i++)
	{
		int64_t part = 0;

		for (int j = 3; j >= 0; j--)
			part = part << 8 | (unsigned char) raw.data[4 * i + j];
		jv_set(object, duration_parts[i], jv_integer(part));
	}
	return object;
}

const char *
avro_logical_from_json(const AvroType *type, const Jv *value, AvroRaw *raw)
{
	switch (type->logical->meaning)
	{
		case MEANING_DECIMAL:
		case MEANING_BIG_DECIMAL:
			return avro_decimal_from_json(type, value, raw);
		case MEANING_UUID:
			return uuid_from_json(type, value, raw);
		case MEANING_DURATION:
			return duration_from_json(value, raw);
		default:
			return temporal_from_json(type, value, raw);
	}
}

/* NULL, with a problem, if the bytes are no such value.  A UUID on a string never comes here. */
Jv *
avro_logical_to_json(const AvroType *type, AvroRaw raw, const char **problem)
{
	switch (type->logical->meaning)
	{
		case MEANING_DECIMAL:
		case MEANING_BIG_DECIMAL:
			return avro_decimal_to_json(type, raw, problem);
		case MEANING_UUID:
			return uuid_to_json(raw);
		case MEANING_DURATION:
			return duration_to_json(raw);
		default:
			return temporal_to_json(type->logical, raw.integer);
	}
}

const char *
avro_logical_problem(const AvroType *type, AvroRaw raw)
{
	const char *problem = NULL;

	if (type->logical == NULL)
		return NULL;
	if (type->kind == AV_INT || type->kind == AV_LONG)
		return time_problem(type->logical, raw.integer);

	const Jv *value = type->kind == AV_STRING
						  ? &(Jv){.kind = JV_STRING, .text = raw.data, .length = raw.length}
						  : avro_logical_to_json(type, raw, &problem);

	return value == NULL ? "must hold a decimal" : avro_logical_from_json(type, value, &raw);
}
