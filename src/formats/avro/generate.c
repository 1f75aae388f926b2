/*
 * generate.c
 *	  The smallest value of an Avro type, and a plausible one.
 */
#include "formats/avro/generate.h"

#include <string.h>

#include "formats/base/digits.h"

#define SAMPLE_STEPS 20000000
#define SAMPLE_BYTES 4

/* Of a sampled decimal, before its point. */
#define SAMPLE_DIGITS 2

static const IsoForm time_forms[] = {
	[MEANING_DATE] = ISO_DATE,
	[MEANING_TIME] = ISO_TIME,
	[MEANING_LOCAL_TIMESTAMP] = ISO_LOCAL_TIMESTAMP,
	[MEANING_TIMESTAMP] = ISO_TIMESTAMP,
};

typedef struct Decoding
{
	AvroInput input;
	const AvroType *writer;
	const AvroType *reader;
} Decoding;

static Jv *
decode(void *arg)
{
	Decoding *decoding = arg;

	return avro_take_resolved(&decoding->input, decoding->writer, decoding->reader);
}

Reading
avro_try_reading(const AvroType *writer, const AvroType *reader, Bytes value, Budget *budget)
{
	const char *data = bytes_text(&value);
	int64_t allowed = budget->steps_left / STEPS_PER_READ_VALUE;
	Decoding decoding = {{.what = "message",
						  .start = data,
						  .at = data,
						  .end = data + value.length,
						  .values_left = allowed},
						 writer,
						 reader};
	Reading reading = reading_of(decode, &decoding);

	budget_spend(budget, (allowed - decoding.input.values_left + 4) * STEPS_PER_READ_VALUE);
	return reading;
}

void
avro_put_leaf(AvroGenerator *gen, const AvroType *type, const Jv *value, Bytes *out)
{
	budget_spend(gen->budget, 8 + (type->kind == AV_FIXED ? type->count : 0));
	avro_encode_as(type, value, out);
}

Jv *
avro_repeated_digits(const AvroType *type, char digit, int count)
{
	const char *text = memset(host_alloc(count), digit, count);

	return digits_to_number((Digits){.text = text, .count = count, .exponent = -type->scale}, 0);
}

/* The reader's type, or its branch, that is offered a value of the writer's; or NULL. */
static const AvroType *
counterpart(const AvroType *reader, const AvroType *type)
{
	if (reader != NULL && reader->kind == AV_UNION)
		return avro_candidate_branch(reader, type, &(int){0});
	if (reader != NULL && (reader->kind == type->kind || avro_promotes(type->kind, reader->kind)))
		return reader;
	return NULL;
}

/* First the branches that the reader has, and among those null, then any that is no record. */
static bool
put_smallest_branch(AvroGenerator *gen, const AvroType *type, const AvroType *reader, Bytes *out)
{
	size_t start = out->length;

	for (int rank = 0; rank < 6; rank++)
	{
		budget_spend(gen->budget, type->count);
		for (int i = 0; i < type->count; i++)
		{
			const AvroType *branch = type->branches[i];

			if ((branch->kind != AV_NULL) + (branch->kind == AV_RECORD) != rank % 3 ||
				(reader != NULL && counterpart(reader, branch) == NULL) != rank / 3)
				continue;
			avro_put_long(out, i);
			if (avro_put_smallest(gen, branch, reader, out))
				return true;
			bytes_truncate(out, start);
		}
	}
	return false;
}

static bool
put_smallest_symbol(AvroGenerator *gen, const AvroType *type, const AvroType *reader, Bytes *out)
{
	int index = 0;

	for (; reader != NULL && index < type->count; index++)
	{
		const Jv *symbol = type->symbols[index];

		budget_spend(gen->budget, 1 + (int64_t) symbol->length / 16);
		if (map_get(&reader->index, symbol->text, symbol->length) != NULL)
			break;
	}
	if (type->count > 0)
		avro_put_long(out, index % type->count);
	return type->count > 0;
}

bool
avro_put_smallest_fields(AvroGenerator *gen, const AvroType *record, const AvroType *reader,
						 int first, int end, Bytes *out)
{
	size_t start = out->length;

	for (int i = first; i < end; i++)
	{
		const AvroField *field = &record->fields[i];
		const AvroField *read = reader != NULL ? avro_reader_field(reader, field) : NULL;

		budget_spend(gen->budget, (int64_t) field->name_length / 16);
		if (!avro_put_smallest(gen, field->type, read != NULL ? read->type : NULL, out))
		{
			bytes_truncate(out, start);
			return false;
		}
	}
	return true;
}

/* Only success is remembered: a record may fail just because one that it needs is being made. */
static bool
put_smallest_record(AvroGenerator *gen, const AvroType *type, const AvroType *reader, Bytes *out)
{
	Bytes *value = map_get_pair(&gen->records, type, reader);

	if (value == NULL)
	{
		if (map_get_pair(&gen->entered, type, NULL) != NULL)
			return false;

		budget_spend(gen->budget, 64);
		value = host_alloc(sizeof(Bytes));
		map_put_pair(&gen->entered, type, NULL, type);
		avro_check_depth(gen->depth += 2);

		bool exists = avro_put_smallest_fields(gen, type, reader, 0, type->count, value);

		gen->depth -= 2;
		map_put_pair(&gen->entered, type, NULL, NULL);
		if (!exists)
			return false;
		map_put_pair(&gen->records, type, reader, value);
	}
	budget_spend(gen->budget, (int64_t) value->length);
	bytes_append(out, bytes_text(value), value->length);
	return true;
}

static void
put_zeros(AvroGenerator *gen, int count, Bytes *out)
{
	budget_spend(gen->budget, count);
	for (int i = 0; i < count; i++)
		bytes_append_char(out, '\0');
}

/* Whether no value of the type can be read.  Some libraries find that out before they read one. */
static bool
never_matches(const AvroType *reader, const AvroType *type)
{
	host_check();
	if (type->kind == AV_UNION || reader->kind == AV_UNION)
		return false;
	if (counterpart(reader, type) == NULL)
		return true;
	if (IS_NAMED(type->kind))
		return !avro_names_match(reader, type) ||
			   (type->kind == AV_FIXED && type->count != reader->count);
	return !IS_PRIMITIVE(type->kind) && never_matches(reader->element, type->element);
}

/* An array or a map that such a library refuses gets an element, so that all libraries do. */
static void
put_unreadable_element(AvroGenerator *gen, const AvroType *type, const AvroType *reader, Bytes *out)
{
	size_t start = out->length;

	if (reader == NULL || !never_matches(reader->element, type->element))
		return;
	avro_put_long(out, 1);
	put_zeros(gen, type->kind == AV_MAP, out);
	if (!avro_put_smallest(gen, type->element, reader->element, out))
		bytes_truncate(out, start);
}

bool
avro_put_smallest(AvroGenerator *gen, const AvroType *type, const AvroType *reader, Bytes *out)
{
	budget_spend(gen->budget, 1);
	if (type->kind == AV_UNION)
		return put_smallest_branch(gen, type, reader, out);

	reader = counterpart(reader, type);
	if (type->kind == AV_RECORD)
		return put_smallest_record(gen, type, reader, out);
	if (type->kind == AV_ENUM)
		return put_smallest_symbol(gen, type, reader, out);
	if (type->kind == AV_ARRAY || type->kind == AV_MAP)
		put_unreadable_element(gen, type, reader, out);

	/* Zero bytes are the least value of any other type, or an empty one. */
	if (avro_is_decimal(type))
		avro_put_leaf(gen, type, jv_integer(0), out);
	else if (type->kind == AV_STRING && type->logical != NULL)
		avro_put_leaf(gen, type, jv_string("00000000-0000-0000-0000-000000000000"), out);
	else if (type->kind == AV_FLOAT || type->kind == AV_DOUBLE)
		put_zeros(gen, type->kind == AV_FLOAT ? 4 : 8, out);
	else
		put_zeros(gen, type->kind == AV_FIXED ? type->count : type->kind != AV_NULL, out);
	return true;
}

static const Jv *
sample_decimal(Sampler *sampler, const AvroType *type)
{
	/* A big-decimal has no precision of its own. */
	int scale = type->precision > 0 ? type->scale : 2;
	int decimals = scale < 2 ? scale : 2;
	int room = type->precision > 0 ? type->precision - scale : SAMPLE_DIGITS;
	int count = decimals + (room < SAMPLE_DIGITS ? room : SAMPLE_DIGITS);
	char *text = host_alloc(count);

	for (int i = 0; i < count; i++)
		text[i] = (char) ('1' + sample_below(sampler, 9));
	return digits_to_number((Digits){.text = text, .count = count, .exponent = -decimals}, 0);
}

static const Jv *
sample_logical(Sampler *sampler, const AvroType *type)
{
	AvroMeaning meaning = type->logical->meaning;

	if (avro_is_decimal(type))
		return sample_decimal(sampler, type);
	if (meaning == MEANING_UUID)
		return jv_string(sample_uuid(sampler));
	if (meaning != MEANING_DURATION)
		return jv_string(sample_time(sampler, time_forms[meaning]));

	Jv *duration = jv_object();

	jv_set(duration, "months", jv_integer(0));
	jv_set(duration, "days", jv_integer(1 + sample_below(sampler, 30)));
	jv_set(duration, "milliseconds", jv_integer(0));
	return duration;
}

static const Jv *
sample_leaf(Sampler *sampler, const AvroType *type, const char *name)
{
	size_t length = type->kind == AV_FIXED ? (size_t) type->count : SAMPLE_BYTES;

	if (type->logical != NULL)
		return sample_logical(sampler, type);
	switch (type->kind)
	{
		case AV_NULL:
			return jv_null();
		case AV_BOOLEAN:
			return jv_boolean(sample_below(sampler, 2));
		case AV_INT:
		case AV_LONG:
			return jv_integer(sample_integer(sampler, name, type->kind == AV_LONG));
		case AV_FLOAT:
		case AV_DOUBLE:
			return float_to_json(sample_real(sampler, name), false);
		case AV_STRING:
			return jv_string(sample_text(sampler, name));
		case AV_ENUM:
			return type->symbols[sample_below(sampler, type->count)];
		default:
			return avro_bytes_to_json(
				(AvroRaw){.data = sample_bytes(sampler, length), .length = length});
	}
}

static bool
has_a_value(AvroGenerator *gen, const AvroType *type)
{
	return avro_put_smallest(gen, type, NULL, &(Bytes){0});
}

static void put_sample(AvroGenerator *gen, Sampler *sampler, const AvroType *type, const char *name,
					   Bytes *out);

static void
put_sample_branch(AvroGenerator *gen, Sampler *sampler, const AvroType *type, const char *name,
				  Bytes *out)
{
	int index = (int) sample_below(sampler, type->count);

	if (type->branches[index]->kind == AV_NULL)
		index = (index + 1) % type->count;
	if ((type->unnamed[AV_NULL] != NULL && !sample_presence(sampler)) ||
		!has_a_value(gen, type->branches[index]))
	{
		avro_put_smallest(gen, type, NULL, out);
		return;
	}
	avro_put_long(out, index);
	put_sample(gen, sampler, type->branches[index], name, out);
}

static void
put_sample_elements(AvroGenerator *gen, Sampler *sampler, const AvroType *type, const char *name,
					Bytes *out)
{
	int count = has_a_value(gen, type->element) ? sample_count(sampler) : 0;

	if (count > 0)
		avro_put_long(out, count);
	for (int i = 0; i < count; i++)
	{
		if (type->kind == AV_MAP)
			avro_put_leaf(gen, &(AvroType){.kind = AV_STRING},
						  jv_string(string_printf("key%d", i + 1)), out);
		put_sample(gen, sampler, type->element, name, out);
	}
	avro_put_long(out, 0);
}

/* The type must have a value. */
static void
put_sample(AvroGenerator *gen, Sampler *sampler, const AvroType *type, const char *name, Bytes *out)
{
	if (!sampler_has_room(sampler))
		avro_put_smallest(gen, type, NULL, out);
	else if (type->kind == AV_UNION)
		put_sample_branch(gen, sampler, type, name, out);
	else if (type->kind == AV_ARRAY || type->kind == AV_MAP)
		put_sample_elements(gen, sampler, type, name, out);
	else if (type->kind != AV_RECORD)
	{
		budget_spend(gen->budget, type->kind == AV_FIXED ? 4 * (int64_t) type->count : 0);
		avro_put_leaf(gen, type, sample_leaf(sampler, type, name), out);
	}
	else
	{
		sampler->depth++;
		for (int i = 0; i < type->count; i++)
			put_sample(gen, sampler, type->fields[i].type, type->fields[i].name, out);
		sampler->depth--;
	}
}

const Jv *
avro_sample(const Schema *schema, Sampler *sampler)
{
	const AvroType *root = avro_root(schema);
	AvroGenerator gen = {.budget = &(Budget){SAMPLE_STEPS, "making up a value"}};
	Bytes value = {0};

	if (!has_a_value(&gen, root))
		return NULL;
	put_sample(&gen, sampler, root, NULL, &value);
	return avro_try_reading(root, root, value, gen.budget).value;
}
