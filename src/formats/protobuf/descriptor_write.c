/*
 * descriptor_write.c
 *	  From the tree to a FileDescriptorProto.
 *
 * It is what protoc would give, but for one thing: the messages that maps and
 * groups imply come after the declared ones.  A payload names its message by
 * position, and a client that reads the text counts declared messages only.
 */
#include <string.h>

#include "descriptor.pb-c.h"
#include "formats/base/base64.h"
#include "formats/protobuf/descriptor.h"
#include "formats/protobuf/literal.h"
#include "formats/protobuf/option_wire.h"

static void *
new_node(const ProtobufCMessageDescriptor *descriptor)
{
	void *node = host_alloc(descriptor->sizeof_message);

	protobuf_c_message_init(descriptor, node);
	return node;
}

static void *
grow(void *items, size_t count, size_t size)
{
	return array_grow(items, (int) count, size);
}

/* Add an element to a repeated member of a protobuf-c struct, and give its address. */
#define PUSH(node, member)                                                                         \
	((node)->member = grow((node)->member, (node)->n_##member, sizeof(*(node)->member)),           \
	 &(node)->member[(node)->n_##member++])

/* The same for a message, which is made and given. */
#define ADD(node, member, type) (*PUSH(node, member) = new_node(&pb__##type##__descriptor))

#define SET(node, member, value) ((node)->member = (value), (node)->has_##member = true)

/* protobuf-c's members are not const, though packing only reads them. */
#define TEXT(text) ((char *) (text))

static ProtobufCBinaryData
binary(const char *data, size_t length)
{
	return (ProtobufCBinaryData){length, (uint8_t *) data};
}

/*
 * An option with no definition cannot be encoded, and is left out.
 */
static bool
write_options(OptionTypes *types, const Options *options, ProtobufCBinaryData *result)
{
	Bytes bytes = {0};

	for (int i = 0; i < options->count; i++)
		proto_encode_option(types, options, &options->items[i], &bytes);
	budget_spend(&types->resolver.budget, (int64_t) bytes.length + 1);
	*result = binary(bytes.data, bytes.length);
	return bytes.length > 0;
}

static char *
absolute_name(OptionTypes *types, const char *full_name)
{
	budget_spend(&types->resolver.budget, (int64_t) strlen(full_name));
	return string_printf(".%s", full_name);
}

static void
write_default(Pb__FieldDescriptorProto *proto, const Field *field)
{
	Scalar scalar;

	if (field->default_value == NULL || field->place.file->proto3 || field->repeated ||
		!literal_to_scalar(field->default_value, field, &scalar))
		return;

	Literal value = literal_from_scalar(field, scalar);
	Bytes text = {0};

	if (field->type == TYPE_BYTES)
		literal_escape(&text, value.text, value.length, true);
	else
		bytes_append(&text, value.text, value.length);
	SET(proto, default_value, binary(bytes_text(&text), text.length));
}

static void
write_field(OptionTypes *types, Pb__FieldDescriptorProto *proto, const Field *field)
{
	/* In an edition only the features say that a field is required or delimited. */
	bool in_edition = field->place.file->edition != NO_EDITION;
	Label label = field->repeated ? LABEL_REPEATED : in_edition ? LABEL_NONE : field->label;
	FieldType type = in_edition && field->message != NULL ? TYPE_MESSAGE : field->type;

	if (field->type == TYPE_NAMED)
		proto_invalid(&field->place, "unknown type \"%s\"", field->type_name);
	proto->name = TEXT(field->name);
	SET(proto, number, field->number);
	SET(proto, label,
		(Pb__FieldDescriptorProto__Label) (label != LABEL_NONE ? label : LABEL_OPTIONAL));
	SET(proto, type, (Pb__FieldDescriptorProto__Type) type);
	if (field->message != NULL)
		proto->type_name = absolute_name(types, field->message->full_name);
	if (field->enumeration != NULL)
		proto->type_name = absolute_name(types, field->enumeration->full_name);
	if (field->extend != NULL)
		proto->extendee = absolute_name(types, field->extend->target->full_name);
	else if (proto_option(&field->options, "json_name") != NULL)
		proto->json_name = TEXT(field->json_name);
	if (field->oneof != NULL)
		SET(proto, oneof_index, field->oneof->index);
	if (field->place.file->proto3 && field->label == LABEL_OPTIONAL)
		SET(proto, proto3_optional, true);
	write_default(proto, field);
	proto->has_options = write_options(types, &field->options, &proto->options);
}

static void
write_enum(OptionTypes *types, Pb__EnumDescriptorProto *proto, const Enum *enumeration)
{
	proto->name = TEXT(enumeration->name);
	if (enumeration->visibility != VISIBILITY_UNSET)
		SET(proto, visibility, enumeration->visibility);
	proto->has_options = write_options(types, &enumeration->options, &proto->options);
	for (int i = 0; i < enumeration->nconstants; i++)
	{
		const Constant *constant = &enumeration->constants[i];
		Pb__EnumValueDescriptorProto *value = ADD(proto, value, enum_value_descriptor_proto);

		value->name = TEXT(constant->name);
		SET(value, number, constant->number);
		value->has_options = write_options(types, &constant->options, &value->options);
	}
	for (int i = 0; i < enumeration->reserved.count; i++)
	{
		const Range *range = &enumeration->reserved.items[i];

		if (range->name != NULL)
		{
			*PUSH(proto, reserved_name) = TEXT(range->name);
			continue;
		}

		Pb__EnumDescriptorProto__EnumReservedRange *to =
			ADD(proto, reserved_range, enum_descriptor_proto__enum_reserved_range);

		SET(to, start, range->start);
		SET(to, end, range->end);
	}
}

static void
write_ranges(OptionTypes *types, Pb__DescriptorProto *proto, const Message *message)
{
	int past_max = proto_option_is_true(&message->options, "message_set_wire_format")
					   ? INT32_MAX
					   : MAX_FIELD_NUMBER + 1;

	for (int i = 0; i < message->reserved.count; i++)
	{
		const Range *range = &message->reserved.items[i];

		if (range->name != NULL)
		{
			*PUSH(proto, reserved_name) = TEXT(range->name);
			continue;
		}

		Pb__DescriptorProto__ReservedRange *to =
			ADD(proto, reserved_range, descriptor_proto__reserved_range);

		SET(to, start, range->start);
		SET(to, end, range->end < MAX_FIELD_NUMBER ? range->end + 1 : past_max);
	}
	for (int i = 0; i < message->extension_ranges.count; i++)
	{
		const Range *range = &message->extension_ranges.items[i];
		Pb__DescriptorProto__ExtensionRange *to =
			ADD(proto, extension_range, descriptor_proto__extension_range);

		SET(to, start, range->start);
		SET(to, end, range->end < MAX_FIELD_NUMBER ? range->end + 1 : past_max);
		to->has_options = write_options(types, range->options, &to->options);
	}
}

/*
 * Each optional field of proto3 gets a oneof of its own, named as protoc names it.
 */
static void
write_synthetic_oneofs(OptionTypes *types, Pb__DescriptorProto *proto)
{
	Map taken = {0};

	for (size_t i = 0; i < proto->n_field; i++)
		map_put_text(&taken, proto->field[i]->name, proto);
	for (size_t i = 0; i < proto->n_oneof_decl; i++)
		map_put_text(&taken, proto->oneof_decl[i]->name, proto);
	for (size_t i = 0; i < proto->n_field; i++)
	{
		Pb__FieldDescriptorProto *field = proto->field[i];

		if (!field->proto3_optional)
			continue;

		char *name = string_printf("%s%s", field->name[0] == '_' ? "" : "_", field->name);

		while (map_get_text(&taken, name) != NULL)
		{
			budget_spend(&types->resolver.budget, (int64_t) strlen(name));
			name = string_printf("X%s", name);
		}
		map_put_text(&taken, name, proto);
		SET(field, oneof_index, (int32_t) proto->n_oneof_decl);
		ADD(proto, oneof_decl, oneof_descriptor_proto)->name = name;
	}
}

static void
write_message(OptionTypes *types, Pb__DescriptorProto *proto, const Message *message)
{
	static const char map_entry_option[] = {7 << 3 | WIRE_VARINT, 1};

	host_check();
	proto->name = TEXT(message->name);
	if (message->visibility != VISIBILITY_UNSET)
		SET(proto, visibility, message->visibility);
	proto->has_options = write_options(types, &message->options, &proto->options);
	if (message->is_implied && message->is_map_entry)
		SET(proto, options, binary(map_entry_option, sizeof(map_entry_option)));

	for (int i = 0; i < message->fields.count; i++)
		write_field(types, ADD(proto, field, field_descriptor_proto), message->fields.items[i]);
	for (int i = 0; i < message->noneofs; i++)
	{
		Pb__OneofDescriptorProto *oneof = ADD(proto, oneof_decl, oneof_descriptor_proto);

		oneof->name = TEXT(message->oneofs[i]->name);
		oneof->has_options = write_options(types, &message->oneofs[i]->options, &oneof->options);
	}
	write_synthetic_oneofs(types, proto);
	write_ranges(types, proto, message);

	for (int i = 0; i < message->nested.count; i++)
		write_message(types, ADD(proto, nested_type, descriptor_proto), message->nested.items[i]);
	for (int i = 0; i < message->implied.count; i++)
		write_message(types, ADD(proto, nested_type, descriptor_proto), message->implied.items[i]);
	for (int i = 0; i < message->nenums; i++)
		write_enum(types, ADD(proto, enum_type, enum_descriptor_proto), message->enums[i]);
	for (int i = 0; i < message->nextends; i++)
		for (int j = 0; j < message->extends[i]->fields.count; j++)
			write_field(types, ADD(proto, extension, field_descriptor_proto),
						message->extends[i]->fields.items[j]);
}

static void
write_service(OptionTypes *types, Pb__ServiceDescriptorProto *proto, const Service *service)
{
	proto->name = TEXT(service->name);
	proto->has_options = write_options(types, &service->options, &proto->options);
	for (int i = 0; i < service->nrpcs; i++)
	{
		const Rpc *rpc = &service->rpcs[i];
		Pb__MethodDescriptorProto *method = ADD(proto, method, method_descriptor_proto);

		method->name = TEXT(rpc->name);
		method->input_type = absolute_name(types, rpc->types[0]->full_name);
		method->output_type = absolute_name(types, rpc->types[1]->full_name);
		method->has_client_streaming = method->client_streaming = rpc->streams[0];
		method->has_server_streaming = method->server_streaming = rpc->streams[1];
		method->has_options = write_options(types, &rpc->options, &method->options);
	}
}

static void
write_imports(Pb__FileDescriptorProto *proto, Imports imports)
{
	for (int i = 0; i < imports.count; i++)
	{
		*PUSH(proto, dependency) = TEXT(imports.items[i].path);
		if (imports.items[i].kind == IMPORT_PUBLIC)
			*PUSH(proto, public_dependency) = i;
		if (imports.items[i].kind == IMPORT_WEAK)
			*PUSH(proto, weak_dependency) = i;
	}
}

const char *
proto_write_descriptor(const ProtoSchema *schema)
{
	const ProtoFile *file = schema->file;
	OptionTypes types = {.resolver = proto_resolver(schema)};
	Pb__FileDescriptorProto *proto = new_node(&pb__file_descriptor_proto__descriptor);
	Pb__DescriptorProto *top = new_node(&pb__descriptor_proto__descriptor);

	write_message(&types, top, &file->top);
	proto->name = TEXT("default");
	proto->package = file->package[0] != '\0' ? TEXT(file->package) : NULL;
	proto->syntax = file->proto3 ? TEXT(file->syntax) : NULL;
	if (file->edition != NO_EDITION)
	{
		proto->syntax = TEXT("editions");
		SET(proto, edition, file->edition);
	}
	proto->n_message_type = top->n_nested_type;
	proto->message_type = top->nested_type;
	proto->n_enum_type = top->n_enum_type;
	proto->enum_type = top->enum_type;
	proto->n_extension = top->n_extension;
	proto->extension = top->extension;
	proto->has_options = top->has_options;
	proto->options = top->options;
	write_imports(proto, proto_needed_imports(schema));
	for (int i = 0; i < file->nservices; i++)
		write_service(&types, ADD(proto, service, service_descriptor_proto), &file->services[i]);

	uint8_t *packed = host_alloc(pb__file_descriptor_proto__get_packed_size(proto));
	Bytes text = {0};

	base64_encode(&text, (const char *) packed, pb__file_descriptor_proto__pack(proto, packed));
	return bytes_text(&text);
}
