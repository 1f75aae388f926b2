/*
 * traits.c
 *	  What follows from a linked message: presence, packing, JSON names and special forms.
 */
#include <string.h>

#include "formats/protobuf/features.h"
#include "formats/protobuf/link.h"
#include "formats/protobuf/literal.h"

/*
 * A reference may redefine any of these, so the fields must match as well as
 * the name.  "*" marks a repeated field, and "|" a member of a oneof.
 */
static const struct
{
	const char *name;
	WellKnown kind;
	const char *fields;
} well_known_types[] = {
	{"confluent.type.Decimal", KNOWN_DECIMAL, "bytes uint32 int32 "},
	{"google.protobuf.Any", KNOWN_ANY, "string bytes "},
	{"google.protobuf.BoolValue", KNOWN_WRAPPER, "bool "},
	{"google.protobuf.BytesValue", KNOWN_WRAPPER, "bytes "},
	{"google.protobuf.DoubleValue", KNOWN_WRAPPER, "double "},
	{"google.protobuf.Duration", KNOWN_DURATION, "int64 int32 "},
	{"google.protobuf.FieldMask", KNOWN_FIELD_MASK, "*string "},
	{"google.protobuf.FloatValue", KNOWN_WRAPPER, "float "},
	{"google.protobuf.Int32Value", KNOWN_WRAPPER, "int32 "},
	{"google.protobuf.Int64Value", KNOWN_WRAPPER, "int64 "},
	{"google.protobuf.ListValue", KNOWN_WRAPPER, "*google.protobuf.Value "},
	{"google.protobuf.StringValue", KNOWN_WRAPPER, "string "},
	{"google.protobuf.Struct", KNOWN_WRAPPER, "*map<string, google.protobuf.Value> "},
	{"google.protobuf.Timestamp", KNOWN_TIMESTAMP, "int64 int32 "},
	{"google.protobuf.UInt32Value", KNOWN_WRAPPER, "uint32 "},
	{"google.protobuf.UInt64Value", KNOWN_WRAPPER, "uint64 "},
	{"google.protobuf.Value", KNOWN_VALUE,
	 "|google.protobuf.NullValue |double |string |bool |google.protobuf.Struct "
	 "|google.protobuf.ListValue "},
};

#define MOST_WELL_KNOWN_FIELDS 6

static bool
has_fields(const Message *message, const char *expected)
{
	Bytes found = {0};

	if (!message->place.file->proto3 || message->numbered.count > MOST_WELL_KNOWN_FIELDS)
		return false;
	for (int i = 0; i < message->numbered.count; i++)
	{
		const Field *field = message->numbered.items[i];

		/* The keyword's spelling must not come from a type of the user's. */
		if (field->number != i + 1 || field->label == LABEL_OPTIONAL || field->extend != NULL ||
			(field->type_name != NULL && proto_scalar_named(proto_type_text(field)) != TYPE_NAMED))
			return false;
		bytes_printf(&found, "%s%s%s ", field->repeated ? "*" : "", field->oneof ? "|" : "",
					 proto_type_text(field));
	}
	return strcmp(bytes_text(&found), expected) == 0;
}

static WellKnown
well_known_kind(const Message *message)
{
	for (size_t i = 0; i < sizeof(well_known_types) / sizeof(*well_known_types); i++)
		if (strcmp(message->full_name, well_known_types[i].name) == 0 &&
			has_fields(message, well_known_types[i].fields))
			return well_known_types[i].kind;
	return KNOWN_NONE;
}

static bool
is_entry_field(const Field *field, const char *name, int number)
{
	return strcmp(field->name, name) == 0 && field->number == number &&
		   field->label <= LABEL_OPTIONAL && field->oneof == NULL && field->type != TYPE_GROUP;
}

static bool
is_declared_entry(const Message *message)
{
	return !message->is_implied && message->parent != NULL &&
		   proto_option_is_true(&message->options, "map_entry") && message->fields.count == 2 &&
		   message->numbered.count == 2 && message->nested.count == 0 && message->nenums == 0 &&
		   message->nextends == 0 && is_entry_field(message->fields.items[0], "key", 1) &&
		   is_entry_field(message->fields.items[1], "value", 2) &&
		   proto_is_map_key(message->fields.items[0]->type);
}

bool
proto_entry_collapses(const Message *message)
{
	return message->is_map_entry &&
		   (message->is_implied || (message->map_uses == 1 && message->other_use == NULL));
}

static void
derive_json_name(Field *field)
{
	const Literal *written = proto_option(&field->options, "json_name");

	if (field->extend != NULL)
		field->json_name = string_printf("[%s]", field->full_name);
	else if (written != NULL && literal_is_text(written))
		field->json_name = written->text;
	else
		field->json_name =
			strchr(field->name, '_') ? proto_camel_case(field->name, false) : field->name;
}

static void
derive_fields(Fields fields)
{
	for (int i = 0; i < fields.count; i++)
	{
		Field *field = fields.items[i];
		Message *type = field->message;
		bool proto3 = field->place.file->proto3;

		field->packed = field->repeated && proto_is_packable(field->type) &&
						(proto_option(&field->options, "packed") == NULL
							 ? proto3
							 : proto_option_is_true(&field->options, "packed"));
		field->has_presence = !field->repeated && (!proto3 || field->label != LABEL_NONE || type ||
												   field->oneof != NULL || field->extend != NULL);
		field->default_value = proto_option(&field->options, "default");
		derive_json_name(field);

		if (type != NULL && field->repeated && field->extend == NULL &&
			type->parent == field->parent)
			type->map_uses++;
		else if (type != NULL)
			type->other_use = &field->place;
	}
}

/*
 * Each field gets a key of its own, even where JSON names collide, as they may
 * in proto2.  It can also be called by its name, unless that is another's key.
 */
static void
index_by_key(Message *message)
{
	Fields fields = message->numbered;
	Map *index = &message->by_key;

	for (int i = 0; i < fields.count; i++)
	{
		Field *field = fields.items[i];

		field->key = field->json_name;
		if (map_get_text(index, field->key) != NULL)
			field->key = field->name;
		while (map_get_text(index, field->key) != NULL)
			field->key = string_printf("%s#%d", field->key, field->number);
		field->key_length = strlen(field->key);
		map_put_text(index, field->key, field);
	}
	for (int i = 0; i < fields.count; i++)
		if (fields.items[i]->extend == NULL && map_get_text(index, fields.items[i]->name) == NULL)
			map_put_text(index, fields.items[i]->name, fields.items[i]);
}

void
proto_derive_traits(ProtoSchema *schema, Budget *budget)
{
	Messages all = schema->messages;

	for (int i = 0; i < all.count; i++)
	{
		Message *message = all.items[i];

		budget_spend(budget, 1);
		derive_fields(message->fields);
		for (int j = 0; j < message->nextends; j++)
			derive_fields(message->extends[j]->fields);
		message->is_map_entry |= is_declared_entry(message);
	}
	proto_resolve_features(schema, budget);
	for (int i = 0; i < all.count; i++)
	{
		budget_spend(budget, 1);
		index_by_key(all.items[i]);
		if (all.items[i]->parent != NULL)
			all.items[i]->well_known = well_known_kind(all.items[i]);
	}
}
