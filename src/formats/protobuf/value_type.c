/*
 * value_type.c
 *	  What the values of a Protobuf message stand for.
 */
#include <string.h>

#include "formats/base/connect.h"
#include "formats/protobuf/codec.h"
#include "formats/protobuf/protobuf.h"

static const ValueType well_known_types[KNOWN_WRAPPER + 1] = {
	[KNOWN_ANY] = {VALUE_ANY},
	[KNOWN_DECIMAL] = {VALUE_DECIMAL},
	[KNOWN_DURATION] = {VALUE_DURATION, SPELLED_SECONDS, .scale = 9},
	[KNOWN_FIELD_MASK] = {VALUE_STRING},
	[KNOWN_TIMESTAMP] = {VALUE_TIMESTAMP, .scale = 9},
	[KNOWN_VALUE] = {VALUE_ANY, .nullable = true},
};

static const struct
{
	const char *name;
	ValueType type;
} common_types[] = {
	{"google.type.Date", {VALUE_DATE, SPELLED_PARTS}},
	{"google.type.TimeOfDay", {VALUE_TIME, SPELLED_PARTS, .scale = 9}},
};

typedef struct Description
{
	Map named; /* by message or enum */
	Messages unfinished;
} Description;

static const ValueType *describe_field_type(Description *all, const Field *field);

static const char *
copied(const char *text)
{
	return string_copy(text, strlen(text));
}

static bool
is_literals(const Field *field)
{
	return strcmp(field->name, LITERALS_FIELD) == 0 && proto_is_map(field);
}

static const ValueType *
describe_message(Description *all, const Message *message)
{
	ValueType *result = map_get_pair(&all->named, message, NULL);

	if (result != NULL)
		return result;
	if (message->well_known == KNOWN_WRAPPER)
		return describe_field_type(all, message->numbered.items[0]);
	if (message->well_known != KNOWN_NONE)
		return &well_known_types[message->well_known];
	for (size_t i = 0; i < sizeof(common_types) / sizeof(common_types[0]); i++)
		if (strcmp(message->full_name, common_types[i].name) == 0)
			return &common_types[i].type;

	result = value_type_new((ValueType){VALUE_RECORD, .in_base64 = true});
	result->name = copied(message->name);
	map_put_pair(&all->named, message, NULL, result);

	/* Confluent's converter keeps only the last part of a struct's name. */
	if (strcmp(message->name, strrchr(VARIABLE_SCALE_DECIMAL, '.') + 1) == 0)
		connect_refine(result, VARIABLE_SCALE_DECIMAL, NULL);
	else
		proto_add_message(&all->unfinished, (Message *) message);
	return result;
}

static const ValueType *
describe_enum(Description *all, const Enum *enumeration)
{
	ValueType *result = map_get_pair(&all->named, enumeration, NULL);

	if (result != NULL)
		return result;

	result = value_type_new((ValueType){VALUE_ENUM, .has_symbol_prefixes = true});
	result->name = copied(enumeration->name);
	result->symbols = host_alloc(sizeof(char *) * enumeration->nconstants + 1);
	for (int i = 0; i < enumeration->nconstants; i++)
		result->symbols[result->count++] = copied(enumeration->constants[i].name);
	map_put_pair(&all->named, enumeration, NULL, result);
	return result;
}

static const ValueType *
describe_item(Description *all, const Field *field)
{
	const TypeTraits *traits = &proto_types[field->type];

	if (field->message != NULL)
		return describe_message(all, field->message);
	if (proto_takes_null(field))
		return &well_known_types[KNOWN_VALUE];
	if (field->enumeration != NULL)
		return describe_enum(all, field->enumeration);
	switch (field->type)
	{
		case TYPE_NAMED:
			return &well_known_types[KNOWN_ANY];
		case TYPE_BOOL:
			return value_type_new((ValueType){VALUE_BOOLEAN});
		case TYPE_STRING:
			return value_type_new((ValueType){VALUE_STRING});
		case TYPE_BYTES:
			return value_type_new((ValueType){VALUE_BYTES, .in_base64 = true});
		case TYPE_FLOAT:
		case TYPE_DOUBLE:
			return value_type_new(
				(ValueType){VALUE_FLOAT, .bits = field->type == TYPE_FLOAT ? 32 : 64});
		default:
			return value_type_new((ValueType){
				VALUE_INTEGER, .bits = (traits->max > UINT32_MAX ? 64 : 32) + (traits->min == 0)});
	}
}

static const ValueType *
describe_field_type(Description *all, const Field *field)
{
	if (!field->repeated)
		return describe_item(all, field);
	if (proto_is_map(field))
		return value_type_new(
			(ValueType){VALUE_MAP, .element = describe_item(all, proto_map_value(field))});
	return value_type_new((ValueType){VALUE_ARRAY, .element = describe_item(all, field)});
}

/* What a reader sees in a message that was written before the field existed. */
static const Jv *
implicit_default(const Field *field)
{
	if (field->repeated)
		return proto_is_map(field) ? jv_object() : jv_array();
	if (field->has_presence || field->message != NULL || field->type == TYPE_NAMED)
		return NULL;
	return jv_copy(proto_scalar_to_json(field, (Scalar){.text = ""}));
}

static void
describe_fields(Description *all, const Message *message, ValueType *result)
{
	ValueField *fields = host_alloc(sizeof(ValueField) * message->fields.count + 1);

	result->fields = fields;
	for (int i = 0; i < message->fields.count; i++)
	{
		const Field *field = message->fields.items[i];
		Literal doc = proto_meta(&field->options, "confluent.field_meta", "doc");

		/* Of two fields with one number, which only an import lets in, the last counts. */
		if (proto_field_numbered(message, field->number) != field)
			continue;
		if (is_literals(field))
		{
			result->literals_key = copied(field->key);
			continue;
		}
		fields[result->count++] = (ValueField){
			.name = copied(field->name),
			.key = string_copy(field->key, field->key_length),
			.key_length = field->key_length,
			.type = describe_field_type(all, field),
			.doc = doc.count > 0 && literal_is_text(&doc.items[doc.count - 1])
					   ? copied(doc.items[doc.count - 1].text)
					   : NULL,
			.default_value = implicit_default(field),
			.may_be_absent = field->has_presence && field->label != LABEL_REQUIRED,
		};
	}
}

const ValueType *
proto_value_type(const Schema *schema, const char *message_name)
{
	Description all = {0};
	const ValueType *root =
		describe_message(&all, proto_chosen_message((const ProtoSchema *) schema, message_name));

	for (int next = 0; next < all.unfinished.count; next++)
	{
		const Message *message = all.unfinished.items[next];

		describe_fields(&all, message, map_get_pair(&all.named, message, NULL));
	}
	return root;
}
