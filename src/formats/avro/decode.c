/*
 * decode.c
 *	  Avro's binary encoding to JSON, as a reader's schema would see it.
 *
 * The bytes are hostile until shown otherwise: every length is checked against
 * what is left, and every value is counted before it is made.  Below, a NULL
 * reader means that the value is skipped.
 */
#include "formats/avro/message.h"

#include <inttypes.h>
#include <string.h>

#include "formats/base/digits.h"

/* In one message or record, whatever its length.  Each takes some 50 bytes of memory. */
#define MAX_VALUES 5000000

/* A string, key or name counts as one value more per this many bytes. */
#define BYTES_PER_VALUE 64

static Jv *decode_value(AvroInput *input, const AvroType *writer, const AvroType *reader,
						const AvroPath *at);

void
avro_refuse_input(const AvroInput *input, FaultKind kind, const AvroPath *path, const char *problem)
{
	host_raise(kind, "cannot read the %s at byte %td%s%s: %s", input->what,
			   input->at - input->start, path != NULL ? ", in field " : "",
			   path != NULL ? avro_quoted(avro_path_text(path)) : "", problem);
}

#define REFUSE(input, path, ...)                                                                   \
	avro_refuse_input(input, FAULT_INVALID_PAYLOAD, path, string_printf(__VA_ARGS__))

static inline void
check_room_for(const AvroInput *input, int64_t values, const AvroPath *at)
{
	if (values > input->values_left)
		avro_refuse_input(input, FAULT_OVER_LIMIT, at,
						  "it holds more values than the limit for its size");
}

static inline void
count_values(AvroInput *input, int64_t values, const AvroPath *at)
{
	check_room_for(input, values, at);
	input->values_left -= values;
}

/* False if the number is cut short, or runs past 64 bits. */
bool
avro_scan_long(const char **at, const char *end, int64_t *value)
{
	uint64_t bits = 0;

	for (int shift = 0; *at < end; shift += 7)
	{
		unsigned char byte = **at;

		if (shift == 63 && byte > 1)
			return false;
		++*at;
		bits |= (uint64_t) (byte & 0x7F) << shift;
		if (byte < 0x80)
		{
			*value = (int64_t) (bits >> 1 ^ -(bits & 1));
			return true;
		}
	}
	return false;
}

int64_t
avro_take_long(AvroInput *input, const AvroPath *path)
{
	int64_t value;

	if (!avro_scan_long(&input->at, input->end, &value))
		REFUSE(input, path, "%s",
			   input->at == input->end ? "it ends too soon" : "a number runs past 64 bits");
	return value;
}

AvroRaw
avro_take_bytes(AvroInput *input, int64_t length, const AvroPath *path)
{
	if (length < 0)
		REFUSE(input, path, "a length of %" PRId64 " is negative", length);
	if (length > input->end - input->at)
		REFUSE(input, path, "it ends too soon: %" PRId64 " bytes are needed and %td are left",
			   length, input->end - input->at);
	input->at += length;
	return (AvroRaw){.data = input->at - length, .length = length};
}

/* The items in the next block of an array or map.  A negative count is followed by a size. */
int64_t
avro_take_block_count(AvroInput *input, const AvroPath *path)
{
	int64_t count = avro_take_long(input, path);

	if (count < 0)
	{
		if (avro_take_long(input, path) < 0 || count == INT64_MIN)
			REFUSE(input, path, "a block has a negative size");
		count = -count;
	}
	check_room_for(input, count, path);
	return count;
}

static int
take_index(AvroInput *input, const AvroType *type, const AvroPath *at)
{
	int64_t index = avro_take_long(input, at);

	if (index < 0 || index >= type->count)
		REFUSE(input, at, "index %" PRId64 " is out of range for %s", index,
			   avro_type_phrase(type));
	return (int) index;
}

static char *
checked_text(const AvroInput *input, AvroRaw raw, const AvroPath *at)
{
	if (utf8_valid_length(raw.data, raw.length) != raw.length)
		REFUSE(input, at, "a string is not valid UTF-8");
	return string_copy(raw.data, raw.length);
}

static Jv *
logical_value(const AvroInput *input, const AvroType *reader, AvroRaw raw, const AvroPath *at)
{
	const char *problem = NULL;
	Jv *value = avro_logical_to_json(reader, raw, &problem);

	if (value == NULL)
		REFUSE(input, at, "%s", problem);
	return value;
}

static void
check_logical(const AvroInput *input, const AvroType *type, AvroRaw raw, const AvroPath *at)
{
	const char *problem = input->strict ? avro_logical_problem(type, raw) : NULL;

	if (problem != NULL)
		REFUSE(input, at, "the value %s", problem);
}

static Jv *
decode_integer(AvroInput *input, const AvroType *writer, const AvroType *reader, const AvroPath *at)
{
	int64_t value = avro_take_long(input, at);

	if (writer->kind == AV_INT && value != (int32_t) value)
		REFUSE(input, at, "%" PRId64 " is out of range for an int", value);
	if (reader == NULL)
		return NULL;
	check_logical(input, reader, (AvroRaw){.integer = value}, at);
	if (reader->logical != NULL && !input->options.avro_json)
		return logical_value(input, reader, (AvroRaw){.integer = value}, at);
	if (reader->kind == AV_FLOAT)
		return float_to_json((float) value, true);
	return reader->kind == AV_DOUBLE ? float_to_json((double) value, false) : jv_integer(value);
}

static Jv *
decode_float(AvroInput *input, const AvroType *writer, const AvroType *reader, const AvroPath *at)
{
	AvroRaw raw = avro_take_bytes(input, writer->kind == AV_FLOAT ? 4 : 8, at);
	uint64_t bits = 0;

	if (reader == NULL)
		return NULL;
	for (size_t i = raw.length; i-- > 0;)
		bits = bits << 8 | (unsigned char) raw.data[i];

	uint32_t narrow_bits = (uint32_t) bits;
	float narrow;
	double wide;

	memcpy(&narrow, &narrow_bits, sizeof(narrow));
	memcpy(&wide, &bits, sizeof(wide));
	return float_to_json(writer->kind == AV_FLOAT ? narrow : wide, reader->kind == AV_FLOAT);
}

/* A string, bytes or fixed. */
static Jv *
decode_bytes(AvroInput *input, const AvroType *writer, const AvroType *reader, const AvroPath *at)
{
	AvroRaw raw = avro_take_bytes(
		input, writer->kind == AV_FIXED ? writer->count : avro_take_long(input, at), at);

	count_values(input, (int64_t) raw.length / BYTES_PER_VALUE, at);
	if (reader == NULL)
		return NULL;
	check_logical(input, reader, raw, at);
	if (reader->kind == AV_STRING)
		return jv_string_of_length(checked_text(input, raw, at), raw.length);
	if (input->options.avro_json)
		return avro_bytes_to_characters(raw);
	return reader->logical != NULL ? logical_value(input, reader, raw, at)
								   : avro_bytes_to_json(raw);
}

static Jv *
decode_boolean(AvroInput *input, const AvroType *reader, const AvroPath *at)
{
	unsigned char byte = avro_take_bytes(input, 1, at).data[0];

	if (byte > 1)
		REFUSE(input, at, "a boolean is %d, and must be 0 or 1", byte);
	return reader != NULL ? jv_boolean(byte) : NULL;
}

static Jv *
decode_symbol(AvroInput *input, const AvroType *writer, const AvroType *reader, const AvroPath *at)
{
	const Jv *symbol = writer->symbols[take_index(input, writer, at)];

	if (reader == NULL)
		return NULL;
	count_values(input, (int64_t) symbol->length / BYTES_PER_VALUE, at);
	if (reader != writer && map_get(&reader->index, symbol->text, symbol->length) == NULL)
	{
		if (reader->default_symbol == NULL)
			REFUSE(input, at, "the reader's enum has neither the symbol %s nor a default",
				   avro_shown(symbol));
		symbol = reader->default_symbol;
		count_values(input, (int64_t) symbol->length / BYTES_PER_VALUE, at);
	}
	return jv_string_of_length(symbol->text, symbol->length);
}

static void
decode_entry(AvroInput *input, const AvroType *writer, const AvroType *reader, Jv *map,
			 const AvroPath *at)
{
	AvroRaw raw = avro_take_bytes(input, avro_take_long(input, at), at);

	count_values(input, 1 + (int64_t) raw.length / BYTES_PER_VALUE, at);
	if (reader == NULL)
	{
		decode_value(input, writer, NULL, &(AvroPath){at, NULL, "{}", 0});
		return;
	}

	const char *key = checked_text(input, raw, at);

	if (jv_get_of_length(map, key, raw.length) != NULL)
		REFUSE(input, at, "the map has the key %s twice", avro_quoted(key));
	jv_add(map, key, raw.length,
		   decode_value(input, writer, reader, &(AvroPath){at, key, NULL, 0}));
}

static Jv *
decode_elements(AvroInput *input, const AvroType *writer, const AvroType *reader,
				const AvroPath *at)
{
	Jv *result = reader == NULL ? NULL : writer->kind == AV_MAP ? jv_object() : jv_array();
	const AvroType *element = reader != NULL ? reader->element : NULL;
	AvroPath here = {at, NULL, NULL, 0};

	for (int64_t count; (count = avro_take_block_count(input, at)) > 0;)
	{
		for (; count > 0; count--, here.index++)
		{
			if (here.index % 1024 == 1023)
				host_check();
			if (writer->kind == AV_MAP)
				decode_entry(input, writer->element, element, result, at);
			else if (result != NULL)
				jv_append(result, decode_value(input, writer->element, element, &here));
			else
				decode_value(input, writer->element, NULL, &here);
		}
	}
	return result;
}

/* By way of its encoding, so that it comes out spelled like any other value. */
static Jv *
default_value(AvroInput *input, const AvroField *field, const AvroPath *at)
{
	Bytes encoded = {0};
	Budget budget = {input->values_left, "filling in the reader's defaults"};

	if (field->default_value == NULL)
		REFUSE(input, at, "the writer has no such field, and the reader has no default for it");
	if (!avro_encode_default(field->type, field->default_value, &encoded, &budget))
		REFUSE(input, at, "the reader's default does not suit the field's type");

	const char *start = bytes_text(&encoded);
	AvroInput inner = {"reader's default", start,		 start,			start + encoded.length,
					   budget.steps_left,  input->depth, input->options};
	Jv *value = decode_value(&inner, field->type, field->type, at);

	input->values_left = inner.values_left;
	host_free(encoded.data);
	return value;
}

static void
add_field(AvroInput *input, Jv *object, const AvroField *field, const Jv *value, const AvroPath *at)
{
	count_values(input, (int64_t) field->name_length / BYTES_PER_VALUE, at);
	jv_add(object, field->name, field->name_length, value);
}

/* A reader's field that no writer's field filled, or that shares one with another by alias. */
static Jv *
remaining_value(AvroInput *input, const AvroType *writer, const AvroField *field,
				const char *const *starts, const AvroPath *at)
{
	const AvroField *source = avro_writer_field(field, writer, NULL);
	const char *resume = input->at;

	count_values(input, field->aliases != NULL ? field->aliases->count / 8 : 0, at);
	if (source == NULL)
		return default_value(input, field, at);
	input->at = starts[source - writer->fields];

	Jv *value = decode_value(input, source->type, field->type, at);

	input->at = resume;
	return value;
}

static Jv *
resolve_record(AvroInput *input, const AvroType *writer, const AvroType *reader, const AvroPath *at)
{
	Jv **values = host_alloc(reader->count * sizeof(Jv *));
	const char **starts = host_alloc(writer->count * sizeof(char *));
	Jv *object = jv_object();

	for (int i = 0; i < writer->count; i++)
	{
		const AvroField *source = &writer->fields[i];
		const AvroField *field = avro_reader_field(reader, source);

		/* A field that the writer also has under its own name takes that one. */
		if (field != NULL && field->aliases != NULL &&
			avro_writer_field(field, writer, NULL) != source)
			field = NULL;
		starts[i] = input->at;

		Jv *value = decode_value(input, source->type, field != NULL ? field->type : NULL,
								 &(AvroPath){at, (field != NULL ? field : source)->name, NULL, 0});

		if (field != NULL)
			values[field - reader->fields] = value;
	}
	for (int i = 0; i < reader->count; i++)
	{
		const AvroField *field = &reader->fields[i];

		if (values[i] == NULL)
			values[i] = remaining_value(input, writer, field, starts,
										&(AvroPath){at, field->name, NULL, 0});
		add_field(input, object, field, values[i], at);
	}
	host_free(starts);
	host_free(values);
	return object;
}

static Jv *
decode_record(AvroInput *input, const AvroType *writer, const AvroType *reader, const AvroPath *at)
{
	if (reader != NULL && reader != writer)
		return resolve_record(input, writer, reader, at);

	Jv *object = reader != NULL ? jv_object() : NULL;

	for (int i = 0; i < writer->count; i++)
	{
		const AvroField *field = &writer->fields[i];
		Jv *value = decode_value(input, field->type, reader != NULL ? field->type : NULL,
								 &(AvroPath){at, field->name, NULL, 0});

		if (object != NULL)
			add_field(input, object, field, value, at);
	}
	return object;
}

static Jv *
decode_nested(AvroInput *input, const AvroType *writer, const AvroType *reader, const AvroPath *at)
{
	host_check();
	if (++input->depth > MAX_NESTING)
		avro_refuse_input(input, FAULT_OVER_LIMIT, at,
						  string_printf("it nests past the limit of %d levels", MAX_NESTING));

	Jv *value = writer->kind == AV_RECORD ? decode_record(input, writer, reader, at)
										  : decode_elements(input, writer, reader, at);

	input->depth--;
	return value;
}

/* The reader's type, or its branch, that takes a value of the writer's. */
static const AvroType *
resolve(const AvroInput *input, const AvroType *writer, const AvroType *reader, const AvroPath *at)
{
	const AvroType *type =
		reader->kind == AV_UNION ? avro_candidate_branch(reader, writer, &(int){0}) : reader;

	if (type == NULL || (type->kind != writer->kind && !avro_promotes(writer->kind, type->kind)) ||
		(IS_NAMED(type->kind) && !avro_names_match(type, writer)) ||
		(type->kind == AV_FIXED && type->count != writer->count))
		REFUSE(input, at, "it was written as %s, and the reader expects %s",
			   avro_type_phrase(writer), avro_type_phrase(reader));
	return type;
}

static Jv *decode_resolved(AvroInput *input, const AvroType *writer, const AvroType *reader,
						   const AvroPath *at);

static Jv *
wrapped(AvroInput *input, const AvroType *branch, const Jv *value, const AvroPath *at)
{
	const char *name = IS_NAMED(branch->kind) ? branch->full_name : avro_kind_names[branch->kind];
	Jv *wrapper = jv_object();

	count_values(input, 1 + (int64_t) strlen(name) / BYTES_PER_VALUE, at);
	jv_set(wrapper, name, value);
	return wrapper;
}

static Jv *
decode_value(AvroInput *input, const AvroType *writer, const AvroType *reader, const AvroPath *at)
{
	bool wraps = (input->options.wrapped_unions || input->options.avro_json) && reader != NULL &&
				 reader->kind == AV_UNION;

	count_values(input, 1, at);
	if (writer->kind == AV_UNION)
	{
		const AvroType *branch = writer->branches[take_index(input, writer, at)];

		if (reader == writer)
			reader = branch;
		writer = branch;
	}
	if (reader != writer && reader != NULL)
		reader = resolve(input, writer, reader, at);

	Jv *value = decode_resolved(input, writer, reader, at);

	return wraps && reader->kind != AV_NULL ? wrapped(input, reader, value, at) : value;
}

static Jv *
decode_resolved(AvroInput *input, const AvroType *writer, const AvroType *reader,
				const AvroPath *at)
{
	switch (writer->kind)
	{
		case AV_NULL:
			return reader != NULL ? jv_null() : NULL;
		case AV_BOOLEAN:
			return decode_boolean(input, reader, at);
		case AV_INT:
		case AV_LONG:
			return decode_integer(input, writer, reader, at);
		case AV_FLOAT:
		case AV_DOUBLE:
			return decode_float(input, writer, reader, at);
		case AV_ENUM:
			return decode_symbol(input, writer, reader, at);
		case AV_ARRAY:
		case AV_MAP:
		case AV_RECORD:
			return decode_nested(input, writer, reader, at);
		default:
			return decode_bytes(input, writer, reader, at);
	}
}

Jv *
avro_take_resolved(AvroInput *input, const AvroType *writer, const AvroType *reader)
{
	int64_t held_back = input->values_left > MAX_VALUES ? input->values_left - MAX_VALUES : 0;

	input->values_left -= held_back;

	Jv *value = decode_value(input, writer, reader, NULL);

	input->values_left += held_back;
	return value;
}

Jv *
avro_take_value(AvroInput *input, const AvroType *type)
{
	return avro_take_resolved(input, type, type);
}

/* A message that is only bytes has no length (see avro_encode), so it is given one. */
static void
supply_length(AvroInput *input)
{
	size_t length = input->end - input->at;
	Bytes framed = {0};

	avro_put_long(&framed, (int64_t) length);
	bytes_append(&framed, input->at, length);
	input->at = framed.data;
	input->end = framed.data + framed.length;
	input->start = input->end - length;
}

static AvroInput
message_input(const Schema *writer, const char *data, size_t length)
{
	AvroInput input = {"Avro message",
					   data,
					   data,
					   data + length,
					   FREE_VALUES + VALUES_PER_BYTE * (int64_t) length,
					   0};

	if (avro_root(writer)->kind == AV_BYTES)
		supply_length(&input);
	return input;
}

Jv *
avro_decode(const Schema *writer, const Schema *reader, const MessageOptions *options,
			const char *data, size_t length)
{
	AvroInput input = message_input(writer, data, length);

	input.options = message_options(options);
	return avro_take_resolved(&input, avro_root(writer),
							  avro_root(reader != NULL ? reader : writer));
}

void
avro_check_payload(const Schema *writer, const char *data, size_t length)
{
	AvroInput input = message_input(writer, data, length);

	input.strict = true;
	avro_take_value(&input, avro_root(writer));
	if (input.at != input.end)
		REFUSE(&input, NULL, "%td bytes are left over after the value", input.end - input.at);
}
