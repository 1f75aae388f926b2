/*
 * decode.c
 *	  From a message's bytes to JSON.
 *
 * Fields that a schema does not know are skipped, as a consumer does, unless the
 * message is being validated.  A value that a reader would cut short is an error.
 *  A field that cannot tell zero from absent is always given.
 */
#include <inttypes.h>
#include <string.h>

#include "formats/protobuf/codec.h"
#include "formats/protobuf/generate.h"
#include "formats/protobuf/link.h"
#include "formats/protobuf/protobuf.h"
#include "formats/protobuf/wire.h"

/* Two bytes can stand for a message of any number of fields, so values are counted. */
#define FREE_STEPS 2000000
#define STEPS_PER_BYTE 16

/* Bytes that are scanned again or copied for one step. */
#define BYTES_PER_STEP 32

typedef struct Decoder
{
	const ProtoSchema *schema;
	const ProtoSchema *writer; /* NULL unless "schema" is a reader's */
	Budget budget;
	bool as_library; /* see proto_read_fields */
	bool tolerant;	 /* of what the writer's schema does not account for */
	bool proto_names;
	bool checking; /* nobody wants the value, so absent fields are not filled in */
} Decoder;

/* The member of a oneof that was written last, and where it last took over. */
typedef struct Choice
{
	const Record *last;
	const char *rival_at;
} Choice;

static Jv *decode_message(Decoder *dec, const Message *type, Record whole, const Step *at);

static void refuse(const Step *at, const char *problem) __attribute__((noreturn));

static void
refuse(const Step *at, const char *problem)
{
	if (at == NULL)
		host_raise(FAULT_INVALID_PAYLOAD, "the Protobuf message %s", problem);
	host_raise(FAULT_INVALID_PAYLOAD, "field \"%s\" of the Protobuf message %s",
			   proto_step_path(at), problem);
}

static void
check_read(const Step *at, const char *error)
{
	if (error != NULL)
		refuse(at, string_printf("is malformed: %s", error));
}

/*
 * Whether the writer gave the field the type that it is read as.
 */
static bool
is_written_as(const Decoder *dec, const Field *field)
{
	if (dec->writer == NULL)
		return true;

	const Message *message = proto_message_named(dec->writer, field->parent->full_name);
	const Field *written = message != NULL ? proto_field_numbered(message, field->number) : NULL;

	return written != NULL && written->type == field->type;
}

static void
check_integer(const Decoder *dec, const Field *field, Scalar *scalar, const Step *at)
{
	const TypeTraits *traits = &proto_types[field->type];

	/* Some libraries write a negative int32 in five bytes, or any number for true. */
	if (traits->min == INT32_MIN && traits->family == TYPE_INT64 && scalar->integer > INT32_MAX &&
		scalar->integer <= UINT32_MAX && is_written_as(dec, field))
		scalar->integer = (int64_t) (int32_t) scalar->integer;
	if (field->type == TYPE_BOOL && scalar->integer > 1 && is_written_as(dec, field))
		return;

	int64_t value = (int64_t) scalar->integer;

	if (traits->min < 0 && value < 0 ? value < traits->min : scalar->integer > traits->max)
		refuse(at, string_printf("holds %" PRId64 ", which does not fit %s", value,
								 proto_type_text(field)));
	if (field->type == TYPE_ENUM && dec->writer == NULL && !field->enumeration->is_open &&
		proto_constant_numbered(field->enumeration, (int) value) == NULL)
		refuse(at, string_printf("holds %" PRId64 ", which is no constant of enum %s", value,
								 field->enumeration->full_name));
}

/*
 * What a library keeps of a varint that is too wide for the field.
 */
static Record
cut_short(const Field *field, Record record)
{
	const TypeTraits *traits = &proto_types[field->type];

	if (field->type == TYPE_BOOL)
		record.value = record.value != 0;
	else if (traits->wire == WIRE_VARINT && traits->max <= UINT32_MAX)
		record.value = traits->min < 0 && traits->family == TYPE_INT64
						   ? (uint64_t) (int64_t) (int32_t) record.value
						   : (uint32_t) record.value;
	return record;
}

/*
 * A library puts a number that a closed enum lacks among the unknown fields.
 */
static bool
is_set_aside(const Decoder *dec, const Field *field, const Record *record)
{
	return (dec->as_library || (dec->tolerant && dec->writer == NULL)) &&
		   field->enumeration != NULL && record->wire == WIRE_VARINT &&
		   !field->enumeration->is_open &&
		   proto_constant_numbered(field->enumeration, (int32_t) record->value) == NULL;
}

/*
 * Libraries give a string that they do not check with replacement characters.
 */
static Scalar
mended_text(Scalar scalar)
{
	Bytes text = {0};

	for (size_t at = 0; at < scalar.length; at++)
	{
		size_t valid = utf8_valid_length(scalar.text + at, scalar.length - at);

		bytes_append(&text, scalar.text + at, valid);
		at += valid;
		if (at < scalar.length)
			bytes_append_text(&text, "\xEF\xBF\xBD");
	}
	return (Scalar){.text = bytes_text(&text), .length = text.length};
}

static Jv *
decode_value(Decoder *dec, const Field *field, const Record *record, const Step *at)
{
	budget_spend(&dec->budget, 1);
	if (field->message != NULL)
		return decode_message(dec, field->message, *record, at);
	if (field->type == TYPE_NAMED)
		refuse(at, string_printf("is of type %s, which the schema lacks", field->type_name));

	Record kept = dec->as_library ? cut_short(field, *record) : *record;
	Scalar scalar = wire_scalar(field->type, &kept);

	if (dec->as_library && field->type == TYPE_STRING && !field->checks_utf8)
		scalar = mended_text(scalar);
	if (proto_types[field->type].max != 0)
		check_integer(dec, field, &scalar, at);
	if (field->type == TYPE_STRING && utf8_valid_length(scalar.text, scalar.length) < scalar.length)
		refuse(at, "is not valid UTF-8");
	return proto_scalar_to_json(field, scalar);
}

static Jv *
zero_value(Decoder *dec, const Field *field, const Step *at)
{
	Record zero = {.data = ""};

	if (field->repeated)
		return proto_is_map(field) ? jv_object() : jv_array();
	if (field->enumeration != NULL && !field->enumeration->is_open &&
		field->enumeration->nconstants > 0)
		zero.value = (int64_t) field->enumeration->constants[0].number;
	return decode_value(dec, field, &zero, at);
}

static Jv *
decode_array(Decoder *dec, const Field *field, Records run, const Step *at)
{
	Jv *array = jv_array();
	Step step = proto_step(at, NULL, false, 0);
	Record item = {.wire = proto_types[field->type].wire};

	for (const Record *record = run.items; record < run.items + run.count; record++)
	{
		step.index = array->count;
		if (record->wire == item.wire)
		{
			jv_append(array, decode_value(dec, field, record, &step));
			continue;
		}
		for (const char *next = record->data, *end = next + record->value; next < end; step.index++)
		{
			check_read(&step, wire_read_value(&next, end, &item));
			if (!is_set_aside(dec, field, &item))
				jv_append(array, decode_value(dec, field, &item, &step));
		}
	}
	return array;
}

/*
 * The message's records, without those that a reader skips.
 */
static Records
split_known(Decoder *dec, const Message *type, Record whole, const Step *at)
{
	Records records;
	int kept = 0;

	check_read(at, wire_split(whole.data, whole.value, &records));
	budget_spend(&dec->budget, (int64_t) records.count + type->numbered.count);
	for (int i = 0; i < records.count; i++)
	{
		const Record *record = &records.items[i];
		const Field *field = proto_field_numbered(type, record->number);

		if (field != NULL && is_set_aside(dec, field, record))
			continue;
		if (record->wire == WIRE_GROUP)
			budget_spend(&dec->budget, (int64_t) record->value / BYTES_PER_STEP);
		if (field != NULL &&
			(record->wire == proto_types[field->type].wire ||
			 (record->wire == WIRE_LENGTH && field->repeated && proto_is_packable(field->type))))
			records.items[kept++] = *record;
		else if (field == NULL && dec->tolerant)
			continue;
		else if (dec->writer == NULL && field == NULL)
			refuse(at, string_printf("holds field number %d, which is not in message %s",
									 record->number, type->full_name));
		else if (dec->writer == NULL)
			refuse(&(Step){.outer = at, .name = field->name},
				   string_printf("has wire type %d, which does not fit %s", (int) record->wire,
								 proto_type_text(field)));
	}
	records.count = kept;
	return records;
}

static void
release(Records records)
{
	if (records.items != NULL)
		host_free(records.items);
}

/*
 * A field that is written twice has its last value, or is merged if it is a message.
 */
static Jv *
decode_single(Decoder *dec, const Field *field, Records run, const Step *at)
{
	if (run.count == 0)
		return zero_value(dec, field, at);
	if (field->message == NULL || run.count == 1)
		return decode_value(dec, field, &run.items[run.count - 1], at);

	/* Each part must be whole by itself, or one could end inside the next. */
	for (int i = 0; i < run.count; i++)
	{
		Records part;

		check_read(at, wire_split(run.items[i].data, run.items[i].value, &part));
		budget_spend(&dec->budget, part.count + (int64_t) run.items[i].value / 2);
		release(part);
	}

	Record joined = wire_join(run);

	return decode_value(dec, field, &joined, at);
}

/*
 * Take the records of this field off the front.
 */
static Records
take_run(Records *records, const Field *field)
{
	if (records->count == 0 || records->items->number != field->number)
		return (Records){0};

	Records run = wire_run(*records, 0);

	records->items += run.count;
	records->count -= run.count;
	return run;
}

static Jv *
decode_map(Decoder *dec, const Field *field, Records run, const Step *at)
{
	JvMember *entries = host_alloc(run.count * sizeof(JvMember));
	Map latest = {0};
	Jv *object = jv_object();

	for (int i = 0; i < run.count; i++)
	{
		Records records = split_known(dec, field->message, run.items[i], at);
		Records rest = records;
		Jv *key =
			decode_single(dec, proto_map_key(field), take_run(&rest, proto_map_key(field)), at);

		if (key->kind != JV_STRING)
			key = jv_string(jv_text(key));

		Step step = proto_step(at, key->text, true, 0);

		entries[i] = (JvMember){key->text, key->length,
								decode_single(dec, proto_map_value(field), rest, &step)};
		map_put(&latest, key->text, key->length, &entries[i]);
		release(records);
	}
	for (int i = 0; i < run.count; i++)
		if (map_get(&latest, entries[i].key, entries[i].key_length) == &entries[i])
			jv_add(object, entries[i].key, entries[i].key_length, entries[i].value);
	return object;
}

/*
 * Setting a member of a oneof clears the others, so keep only what follows the
 * last such change.
 */
static void
drop_cleared(const Message *type, Records *records)
{
	Choice *choices = host_alloc(type->noneofs * sizeof(Choice));
	int kept = 0;

	for (int pass = 0; pass < 2; pass++)
	{
		for (const Record *record = records->items; record < records->items + records->count;
			 record++)
		{
			const Oneof *oneof = proto_field_numbered(type, record->number)->oneof;

			if (oneof == NULL)
				continue;

			Choice *choice = &choices[oneof->index];

			if (pass == 0 && (choice->last == NULL || record->data > choice->last->data))
				choice->last = record;
			if (pass == 1 && record->number != choice->last->number &&
				(choice->rival_at == NULL || record->data > choice->rival_at))
				choice->rival_at = record->data;
		}
	}
	for (int i = 0; i < records->count; i++)
	{
		const Oneof *oneof = proto_field_numbered(type, records->items[i].number)->oneof;
		const char *rival_at = oneof != NULL ? choices[oneof->index].rival_at : NULL;

		if (rival_at == NULL || records->items[i].data > rival_at)
			records->items[kept++] = records->items[i];
	}
	records->count = kept;
	host_free(choices);
}

/*
 * NULL if the field is absent.
 */
static Jv *
decode_field(Decoder *dec, const Field *field, Records run, const Step *at)
{
	if (run.count == 0 && field->label == LABEL_REQUIRED)
		refuse(at, "is required, but missing");
	if (run.count == 0 && (field->has_presence || field->extend != NULL))
		return dec->writer != NULL && field->oneof == NULL && field->extend == NULL
				   ? proto_declared_default(field)
				   : NULL;
	if (run.count == 0 || !field->repeated)
		return decode_single(dec, field, run, at);
	return proto_is_map(field) ? decode_map(dec, field, run, at)
							   : decode_array(dec, field, run, at);
}

static Jv *
decode_fields(Decoder *dec, const Message *type, Record whole, const Step *at)
{
	Records records = split_known(dec, type, whole, at);
	Jv *object = jv_object();

	if (type->noneofs > 0 && records.count > 1)
	{
		budget_spend(&dec->budget, type->noneofs);
		drop_cleared(type, &records);
	}

	Records rest = records;

	for (int i = 0; i < type->numbered.count; i++)
	{
		const Field *field = type->numbered.items[i];
		Records run = take_run(&rest, field);
		Step step = {at, field->name, false, 0, 0};

		if (dec->checking && run.count == 0 && type->well_known == KNOWN_NONE &&
			field->label != LABEL_REQUIRED && field->type != TYPE_NAMED)
			continue;

		/* The fields of a well-known type are no level of its JSON. */
		if (type->well_known == KNOWN_NONE && run.count > 0)
			step = proto_step(at, field->name, false, 0);

		Jv *value = decode_field(dec, field, run, type->well_known == KNOWN_NONE ? &step : at);

		if (value != NULL && dec->proto_names && type->well_known == KNOWN_NONE &&
			map_get_text(&type->by_key, field->name) == field)
			jv_set(object, field->name, value);
		else if (value != NULL)
			jv_add(object, field->key, field->key_length, value);
	}
	release(records);
	return object;
}

static Jv *
decode_any(Decoder *dec, const Message *any, Record whole, const Step *at)
{
	Records records = split_known(dec, any, whole, at);
	const Field *url_field = any->numbered.items[0];
	Jv *url = decode_single(dec, url_field, take_run(&records, url_field), at);
	Record packed = records.count > 0 ? records.items[records.count - 1] : (Record){.data = ""};
	const Message *type = proto_any_type(dec->schema, url->text);
	Step step = proto_step(at, ANY_VALUE_KEY, false, 0);
	Jv *object = jv_object();

	if (url->length == 0 && packed.value == 0)
		return object;
	jv_set(object, ANY_TYPE_KEY, url);
	if (type == NULL)
		jv_set(object, ANY_BYTES_KEY, proto_bytes_to_json(wire_scalar(TYPE_BYTES, &packed)));
	else if (type->well_known != KNOWN_NONE)
		jv_set(object, ANY_VALUE_KEY, decode_message(dec, type, packed, &step));
	else
	{
		const Jv *fields = decode_fields(dec, type, packed, at);

		for (int i = 0; i < fields->count; i++)
			jv_set(object, fields->members[i].key, fields->members[i].value);
	}
	return object;
}

static Jv *
decode_message(Decoder *dec, const Message *type, Record whole, const Step *at)
{
	if (dec->as_library)
		return decode_fields(dec, type, whole, at);
	if (type->well_known == KNOWN_ANY)
		return decode_any(dec, type, whole, at);

	Jv *object = decode_fields(dec, type, whole, at);
	const char *problem = NULL;

	if (type->well_known == KNOWN_NONE)
		return object;
	if (!proto_has_short_form(type))
		return object->count > 0 ? object->members[0].value : jv_null();

	Jv *value = proto_short_form(type, object, &problem);

	if (value == NULL)
		refuse(at, problem);
	return value;
}

static int64_t
read_index(const char **at, const char *end)
{
	uint64_t value;

	check_read(NULL, wire_read_varint(at, end, &value));
	return (int64_t) wire_unzigzag(value);
}

/*
 * No payload is a map's entry.  An index that names one comes from a client that
 * counts entries in another place, and is only sure if one message is left to mean.
 */
static const Message *
meant_instead_of(const Message *entry)
{
	Messages siblings = entry->parent->nested;
	const Message *meant = NULL;
	int count = 0;

	for (int i = 0; i < siblings.count; i++)
		if (!siblings.items[i]->is_map_entry && count++ == 0)
			meant = siblings.items[i];
	if (count != 1)
		refuse(NULL, string_printf("starts with message indexes that name %s, the entry of a map",
								   entry->full_name));
	return meant;
}

static const Message *
read_indexes(const ProtoSchema *schema, const char **at, const char *end)
{
	const Message *message = &schema->file->top;
	int64_t count = read_index(at, end);

	for (int64_t i = 0; i < count || i == 0; i++)
	{
		int64_t index = count > 0 ? read_index(at, end) : count;

		if (index < 0 || index >= message->nested.count + message->implied.count)
			refuse(NULL, "starts with message indexes that name no message of its schema");
		message = index < message->nested.count
					  ? message->nested.items[index]
					  : message->implied.items[index - message->nested.count];
		if (message->is_map_entry)
			message = meant_instead_of(message);
	}
	return message;
}

const char *
proto_message_name(const Schema *schema, const char *data, size_t length)
{
	return read_indexes((const ProtoSchema *) schema, &data, data + length)->full_name;
}

static Jv *
decode_as(Decoder dec, const Message *type, Record whole)
{
	dec.budget =
		(Budget){FREE_STEPS + STEPS_PER_BYTE * (int64_t) whole.value, "decoding the message"};
	return decode_message(&dec, type, whole, NULL);
}

void
proto_check_payload(const Schema *writer, const char *data, size_t length)
{
	const char *end = data + length;
	const Message *type = read_indexes((const ProtoSchema *) writer, &data, end);

	decode_as((Decoder){.schema = (const ProtoSchema *) writer, .checking = true}, type,
			  (Record){.data = data, .value = end - data});
}

Jv *
proto_decode(const Schema *writer, const Schema *reader, const MessageOptions *options,
			 const char *data, size_t length)
{
	const char *end = data + length;
	const Message *type = read_indexes((const ProtoSchema *) writer, &data, end);
	Record whole = {.data = data, .value = end - data};
	bool proto_names = message_options(options).proto_names;
	Jv *value = decode_as((Decoder){.schema = (const ProtoSchema *) writer,
									.tolerant = true,
									.proto_names = proto_names,
									.checking = reader != NULL},
						  type, whole);

	if (reader == NULL)
		return value;

	const Message *as_read =
		proto_own_message((const ProtoSchema *) reader, proto_local_name(type));

	if (as_read == NULL)
		refuse(NULL, string_printf("is of type %s, which the reader's schema does not declare",
								   type->full_name));
	return decode_as((Decoder){.schema = (const ProtoSchema *) reader,
							   .writer = (const ProtoSchema *) writer,
							   .proto_names = proto_names},
					 as_read, whole);
}

typedef struct Decoding
{
	Decoder decoder;
	const Message *type;
	Bytes message;
} Decoding;

static Jv *
run_decoding(void *arg)
{
	Decoding *job = arg;
	Record whole = {.data = bytes_text(&job->message), .value = job->message.length};

	return decode_message(&job->decoder, job->type, whole, NULL);
}

static Reading
read_within(Budget *budget, Decoding job)
{
	int64_t allowed = budget->steps_left / STEPS_PER_READ_VALUE;

	job.decoder.budget = (Budget){allowed, budget->work};

	Reading reading = reading_of(run_decoding, &job);

	budget_spend(budget, (allowed - job.decoder.budget.steps_left + 4) * STEPS_PER_READ_VALUE);
	return reading;
}

Reading
proto_read_written(const ProtoSchema *schema, const Message *type, Bytes message, Budget *budget)
{
	return read_within(budget, (Decoding){{.schema = schema}, type, message});
}

Reading
proto_read_fields(const ProtoSchema *schema, const Message *type, Bytes message, Budget *budget)
{
	return read_within(
		budget,
		(Decoding){{.schema = schema, .writer = schema, .as_library = true}, type, message});
}
