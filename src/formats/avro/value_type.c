/*
 * value_type.c
 *	  What the values of an Avro schema stand for.
 */
#include "formats/avro/message.h"

#include <string.h>

#include "formats/base/connect.h"

#define DEFAULT_STEPS 100000

static const ValueType plain_types[AV_UNDEFINED + 1] = {
	[AV_NULL] = {VALUE_ANY, .nullable = true},
	[AV_BOOLEAN] = {VALUE_BOOLEAN},
	[AV_INT] = {VALUE_INTEGER, .bits = 32},
	[AV_LONG] = {VALUE_INTEGER, .bits = 64},
	[AV_FLOAT] = {VALUE_FLOAT, .bits = 32},
	[AV_DOUBLE] = {VALUE_FLOAT, .bits = 64},
	[AV_BYTES] = {VALUE_BYTES},
	[AV_STRING] = {VALUE_STRING},
	[AV_ARRAY] = {VALUE_ARRAY},
	[AV_MAP] = {VALUE_MAP},
	[AV_RECORD] = {VALUE_RECORD},
	[AV_ENUM] = {VALUE_ENUM},
	[AV_FIXED] = {VALUE_BYTES},
};

static const ValueType logical_types[] = {
	[MEANING_DECIMAL] = {VALUE_DECIMAL},
	[MEANING_BIG_DECIMAL] = {VALUE_DECIMAL},
	[MEANING_UUID] = {VALUE_UUID},
	[MEANING_DURATION] = {VALUE_DURATION, SPELLED_PARTS},
	[MEANING_DATE] = {VALUE_DATE, SPELLED_COUNT},
	[MEANING_TIME] = {VALUE_TIME, SPELLED_COUNT},
	[MEANING_LOCAL_TIMESTAMP] = {VALUE_LOCAL_TIMESTAMP, SPELLED_COUNT},
	[MEANING_TIMESTAMP] = {VALUE_TIMESTAMP, SPELLED_COUNT},
};

/* Each named type is described once, and copied into the unions that hold it. */
typedef struct Description
{
	Map named;
	const AvroType **unfinished; /* records whose fields are still to be described */
	int nunfinished;
} Description;

typedef struct DefaultReading
{
	const AvroField *field;
	const Jv *value;
} DefaultReading;

static const ValueType *describe(Description *all, const AvroType *type);

static const char *
copied(const char *text)
{
	return string_copy(text, strlen(text));
}

static bool
is_literal(const AvroType *type)
{
	return type->kind == AV_RECORD && type->count == 1 &&
		   strcmp(type->fields[0].name, LITERAL_MEMBER) == 0;
}

static const ValueType *
describe_union(Description *all, const AvroType *type)
{
	const AvroType *only = NULL;
	const AvroType *literal = NULL;
	int count = 0;

	for (int i = 0; i < type->count; i++)
	{
		if (count > 0 && is_literal(type->branches[i]))
			literal = type->branches[i];
		else if (type->branches[i]->kind != AV_NULL && count++ == 0)
			only = type->branches[i];
	}

	ValueType *result = value_type_new(count == 1 ? *describe(all, only) : (ValueType){VALUE_ANY});

	result->nullable = type->unnamed[AV_NULL] != NULL;
	result->takes_literal = literal != NULL && count == 1;
	return result;
}

static void
describe_named(Description *all, const AvroType *type, ValueType *result)
{
	map_put_pair(&all->named, type, NULL, result);
	result->name = copied(type->name);
	result->count = type->count;
	if (type->kind == AV_RECORD)
	{
		result->fields = host_alloc(sizeof(ValueField) * type->count + 1);
		*ARRAY_PUSH(all->unfinished, all->nunfinished) = type;
		return;
	}
	result->symbols = host_alloc(sizeof(char *) * type->count + 1);
	for (int i = 0; i < type->count; i++)
		result->symbols[i] = copied(type->symbols[i]->text);
}

static const ValueType *
describe(Description *all, const AvroType *type)
{
	ValueType *result = map_get_pair(&all->named, type, NULL);
	const char *connect_name = jv_get_text(type->properties, "connect.name");

	host_check();
	if (result != NULL)
		return result;
	if (type->kind == AV_UNION)
		return describe_union(all, type);
	if (type->logical != NULL)
	{
		result = value_type_new(logical_types[type->logical->meaning]);
		result->precision = type->precision;
		result->scale = avro_is_decimal(type) ? type->scale : type->logical->decimals;
		return result;
	}

	result = value_type_new(plain_types[type->kind]);
	if (type->kind == AV_ARRAY || type->kind == AV_MAP)
		result->element = describe(all, type->element);
	if (type->kind == AV_RECORD || type->kind == AV_ENUM)
		describe_named(all, type, result);
	connect_refine(result,
				   connect_name == NULL && type->kind == AV_RECORD ? type->full_name : connect_name,
				   type->properties);
	return result;
}

/* By way of its encoding, so that it comes out spelled like any other value. */
static void
read_default(void *arg)
{
	DefaultReading *job = arg;
	Bytes encoded = {0};

	if (!avro_encode_default(job->field->type, job->field->default_value, &encoded,
							 &(Budget){DEFAULT_STEPS, "reading a default"}))
		return;

	const char *start = bytes_text(&encoded);
	AvroInput input = {"default", start, start, start + encoded.length, DEFAULT_STEPS, 0};

	job->value = jv_copy(avro_take_value(&input, job->field->type));
}

static ValueField
describe_field(Description *all, const AvroField *field)
{
	const char *name = copied(field->name);
	const Jv *given = field->default_value;
	const ValueType *type = describe(all, field->type);
	DefaultReading reading = {field};

	if (given != NULL && given->kind != JV_NULL && given->count == 0 &&
		(given->kind != JV_OBJECT || type->kind == VALUE_MAP))
		host_try(read_default, &reading, &(Fault){0});
	return (ValueField){
		.name = name,
		.key = name,
		.key_length = field->name_length,
		.type = type,
		.aliases = field->aliases != NULL ? jv_copy(field->aliases) : NULL,
		.doc =
			field->doc != NULL && field->doc->kind == JV_STRING ? copied(field->doc->text) : NULL,
		.default_value = reading.value,
	};
}

const ValueType *
avro_value_type(const Schema *schema, const char *message_name)
{
	Description all = {0};
	const ValueType *root = describe(&all, avro_root(schema));

	for (int next = 0; next < all.nunfinished; next++)
	{
		const AvroType *record = all.unfinished[next];
		ValueField *fields = (ValueField *) describe(&all, record)->fields;

		for (int i = 0; i < record->count; i++)
			fields[i] = describe_field(&all, &record->fields[i]);
	}
	return root;
}
