/*
 * descriptor_read.c
 *	  From a FileDescriptorProto to the tree.
 *
 * The tree is stored as text, so whatever is accepted here must print as
 * something that the parser reads back as the same tree.
 */
#include <string.h>

#include "descriptor.pb-c.h"
#include "formats/base/base64.h"
#include "formats/protobuf/descriptor.h"
#include "formats/protobuf/lexer.h"
#include "formats/protobuf/literal.h"

/* The smallest useful declarations grow about twentyfold when unpacked. */
#define UNPACKED_BYTES_PER_BYTE 64

typedef struct Allowance
{
	size_t left;
	bool too_deep;
	bool too_large;
} Allowance;

/*
 * protobuf-c recurses without a limit, but gives up cleanly when refused memory.
 */
static void *
guarded_alloc(void *arg, size_t size)
{
	Allowance *allowance = arg;

	allowance->too_deep |= host_stack_is_low();
	allowance->too_large |= size > allowance->left;
	if (allowance->too_deep || allowance->too_large)
		return NULL;
	allowance->left -= size;

	void *block = host_try_alloc(size);

	allowance->too_large = block == NULL;
	return block;
}

static void
guarded_free(void *arg, void *block)
{
	(void) arg;
	host_free(block);
}

static const char *
checked_word(const Place *place, const char *name)
{
	if (name == NULL || !lexer_is_word(name, strlen(name)))
		proto_invalid(place, "the descriptor holds an invalid name \"%s\"", name ? name : "");
	return name;
}

static const char *
checked_dotted_name(const Place *place, const char *name, bool may_be_absolute)
{
	if (name == NULL)
		proto_invalid(place, "the descriptor lacks the name of a type");
	for (const char *part = name + (may_be_absolute && name[0] == '.');; part++)
	{
		size_t length = strcspn(part, ".");

		if (!lexer_is_word(part, length))
			proto_invalid(place, "the descriptor holds an invalid name \"%s\"", name);
		part += length;
		if (*part == '\0')
			return name;
	}
}

static const char *
checked_text(const Place *place, const char *text)
{
	if (utf8_valid_length(text, strlen(text)) != strlen(text))
		proto_invalid(place, "the descriptor holds a name that is not UTF-8");
	return text;
}

static Options
read_options(ProtobufCBinaryData encoded)
{
	return (Options){.encoded = (const char *) encoded.data, .encoded_length = encoded.len};
}

static Range *
add_range(Ranges *ranges, Place place, int start, int64_t end, int max)
{
	Range *range = ARRAY_PUSH(ranges->items, ranges->count);

	if (end < INT32_MIN)
		proto_invalid(&place, "the descriptor holds a range that ends before it starts");
	*range =
		(Range){.start = start, .end = end > max && start <= max ? max : (int) end, .place = place};
	range->has_end = range->end != start;
	return range;
}

static void
add_reserved_names(Ranges *ranges, Place place, char **names, size_t count)
{
	for (size_t i = 0; i < count; i++)
		*ARRAY_PUSH(ranges->items, ranges->count) =
			(Range){.name = (place.file->edition != NO_EDITION ? checked_word
															   : checked_text)(&place, names[i]),
					.place = place};
}

static Visibility
read_visibility(Place place, int32_t number)
{
	if (place.file->edition < EDITION_2024)
		return VISIBILITY_UNSET;
	if (number < VISIBILITY_UNSET || number > VISIBILITY_EXPORT)
		proto_invalid(&place, "the descriptor holds an unknown visibility");
	return (Visibility) number;
}

static void
read_enums(Message *parent, Pb__EnumDescriptorProto **protos, size_t count)
{
	Place place = parent->place;

	for (size_t i = 0; i < count; i++)
	{
		const Pb__EnumDescriptorProto *proto = protos[i];
		Enum *enumeration = host_alloc(sizeof(Enum));

		*ARRAY_PUSH(parent->enums, parent->nenums) = enumeration;
		*enumeration = (Enum){.name = checked_word(&place, proto->name),
							  .options = read_options(proto->options),
							  .place = place,
							  .visibility = read_visibility(place, proto->visibility)};
		for (size_t j = 0; j < proto->n_value; j++)
			*ARRAY_PUSH(enumeration->constants, enumeration->nconstants) =
				(Constant){checked_word(&place, proto->value[j]->name), proto->value[j]->number,
						   read_options(proto->value[j]->options), place};
		for (size_t j = 0; j < proto->n_reserved_range; j++)
			add_range(&enumeration->reserved, place, proto->reserved_range[j]->start,
					  proto->reserved_range[j]->end, INT32_MAX);
		add_reserved_names(&enumeration->reserved, place, proto->reserved_name,
						   proto->n_reserved_name);
	}
}

static Literal
read_default(const Field *field, ProtobufCBinaryData value)
{
	const char *text = string_copy(value.len > 0 ? (const char *) value.data : "", value.len);

	if (field->type == TYPE_STRING)
		return literal_string(text, value.len);
	if (field->type == TYPE_BYTES)
	{
		Bytes bytes = {0};

		literal_unescape(&bytes, text, value.len);
		return literal_string(bytes_text(&bytes), bytes.length);
	}

	size_t sign = text[0] == '-';
	size_t length = value.len - sign;

	if (length == 0 ||
		(!lexer_is_word(text + sign, length) && literal_number_length(text + sign) != length))
		proto_invalid(&field->place, "the default of field \"%s\" is malformed", field->name);
	return literal_word(text);
}

/*
 * A group is a field and a nested message, which "siblings" finds by name.
 */
static void
claim_group(Field *field, const Map *siblings)
{
	const char *dot = strrchr(field->type_name, '.');
	Message *body = map_get_text(siblings, dot != NULL ? dot + 1 : field->type_name);

	if (body == NULL || body->is_implied || strcmp(proto_lower_case(body->name), field->name) != 0)
		proto_invalid(&field->place, "group \"%s\" has no message of its own name beside it",
					  field->name);
	body->is_implied = true;
	proto_add_message(&field->parent->implied, body);
	field->type = TYPE_GROUP;
	field->type_name = NULL;
	field->message = body;
}

static Label
read_label(const Field *field, const Pb__FieldDescriptorProto *proto)
{
	int label = proto->has_label ? (int) proto->label : LABEL_OPTIONAL;
	bool proto3 = field->place.file->proto3;
	bool in_edition = field->place.file->edition != NO_EDITION;

	if (label < LABEL_OPTIONAL || label > LABEL_REPEATED ||
		((proto3 || in_edition) && label == LABEL_REQUIRED) ||
		(field->oneof != NULL && label != LABEL_OPTIONAL))
		proto_invalid(&field->place, "field \"%s\" has a label that it cannot have", field->name);
	if (field->oneof != NULL ||
		(label == LABEL_OPTIONAL && (in_edition || (proto3 && !proto->proto3_optional))))
		return LABEL_NONE;
	return (Label) label;
}

static Field *
read_field(Message *parent, Oneof *oneof, const Pb__FieldDescriptorProto *proto,
		   const Map *siblings)
{
	Field *field = host_alloc(sizeof(Field));
	int type = proto->has_type ? (int) proto->type : TYPE_NAMED;

	*field = (Field){.name = checked_word(&parent->place, proto->name),
					 .number = proto->number,
					 .parent = parent,
					 .oneof = oneof,
					 .options = read_options(proto->options),
					 .place = parent->place};
	field->label = read_label(field, proto);
	if (type < TYPE_NAMED || type > TYPE_SINT64 ||
		(type == TYPE_GROUP && parent->place.file->edition != NO_EDITION))
		proto_invalid(&field->place, "field \"%s\" has unknown type %d", field->name, type);
	if (proto_types[type].keyword != NULL)
		field->type = (FieldType) type;
	else
		field->type_name = checked_dotted_name(&field->place, proto->type_name, true);
	if (type == TYPE_GROUP)
		claim_group(field, siblings);

	if (proto->has_default_value && !field->place.file->proto3)
		proto_add_option(&field->options, "default", false,
						 read_default(field, proto->default_value));
	if (proto->json_name != NULL && proto->extendee == NULL)
		proto_add_option(&field->options, "json_name", false,
						 literal_string(proto->json_name, strlen(proto->json_name)));
	return field;
}

static void
read_extensions(Message *parent, Pb__FieldDescriptorProto **protos, size_t count,
				const Map *siblings)
{
	Map extends = {0};

	for (size_t i = 0; i < count; i++)
	{
		const char *target = checked_dotted_name(&parent->place, protos[i]->extendee, true);
		Extend *extend = map_get_text(&extends, target);

		if (extend == NULL)
		{
			extend = host_alloc(sizeof(Extend));
			*extend = (Extend){.target_name = target, .place = parent->place};
			*ARRAY_PUSH(parent->extends, parent->nextends) = extend;
			map_put_text(&extends, target, extend);
		}

		Field *field = read_field(parent, NULL, protos[i], siblings);

		field->extend = extend;
		proto_add_field(&extend->fields, field);
	}
}

/*
 * A oneof that only marks a proto3 field as optional gets no members, and goes.
 */
static void
read_fields(Message *message, const Pb__DescriptorProto *proto, const Map *siblings)
{
	Oneof *oneofs = host_alloc(proto->n_oneof_decl * sizeof(Oneof) + 1);

	for (size_t i = 0; i < proto->n_field; i++)
	{
		const Pb__FieldDescriptorProto *field = proto->field[i];
		bool in_oneof = field->has_oneof_index && !field->proto3_optional;

		if (in_oneof && (size_t) field->oneof_index >= proto->n_oneof_decl)
			proto_invalid(&message->place, "a field of \"%s\" is in a oneof that does not exist",
						  message->name);

		Oneof *oneof = in_oneof ? &oneofs[field->oneof_index] : NULL;
		Field *result = read_field(message, oneof, field, siblings);

		proto_add_field(&message->fields, result);
		if (in_oneof)
			proto_add_field(&oneof->fields, result);
	}
	for (size_t i = 0; i < proto->n_oneof_decl; i++)
	{
		if (oneofs[i].fields.count == 0)
			continue;
		oneofs[i].name = checked_word(&message->place, proto->oneof_decl[i]->name);
		oneofs[i].index = message->noneofs;
		oneofs[i].options = read_options(proto->oneof_decl[i]->options);
		oneofs[i].place = message->place;
		*ARRAY_PUSH(message->oneofs, message->noneofs) = &oneofs[i];
	}
}

static void
read_ranges(Message *message, const Pb__DescriptorProto *proto)
{
	for (size_t i = 0; i < proto->n_reserved_range; i++)
		add_range(&message->reserved, message->place, proto->reserved_range[i]->start,
				  (int64_t) proto->reserved_range[i]->end - 1, MAX_FIELD_NUMBER);
	add_reserved_names(&message->reserved, message->place, proto->reserved_name,
					   proto->n_reserved_name);
	for (size_t i = 0; i < proto->n_extension_range; i++)
	{
		const Pb__DescriptorProto__ExtensionRange *from = proto->extension_range[i];
		Range *range = add_range(&message->extension_ranges, message->place, from->start,
								 (int64_t) from->end - 1, MAX_FIELD_NUMBER);

		range->options = host_alloc(sizeof(Options));
		*range->options = read_options(from->options);
	}
}

static void
read_members(Message *message, const Pb__DescriptorProto *proto, int depth)
{
	Message *children = host_alloc(proto->n_nested_type * sizeof(Message) + 1);
	Map siblings = {0};

	proto_check_depth(depth);
	message->options = read_options(proto->options);
	message->visibility = read_visibility(message->place, proto->visibility);
	for (size_t i = 0; i < proto->n_nested_type; i++)
	{
		children[i] = (Message){.name = checked_word(&message->place, proto->nested_type[i]->name),
								.parent = message,
								.place = message->place};
		read_members(&children[i], proto->nested_type[i], depth + 1);
		map_put_text(&siblings, children[i].name, &children[i]);
	}
	read_enums(message, proto->enum_type, proto->n_enum_type);
	read_fields(message, proto, &siblings);
	read_extensions(message, proto->extension, proto->n_extension, &siblings);
	read_ranges(message, proto);
	for (size_t i = 0; i < proto->n_nested_type; i++)
		if (!children[i].is_implied)
			proto_add_message(&message->nested, &children[i]);
}

static void
read_service(Service *service, const Pb__ServiceDescriptorProto *proto, Place place)
{
	*service = (Service){.name = checked_word(&place, proto->name),
						 .options = read_options(proto->options),
						 .place = place};
	for (size_t i = 0; i < proto->n_method; i++)
	{
		const Pb__MethodDescriptorProto *method = proto->method[i];

		*ARRAY_PUSH(service->rpcs, service->nrpcs) =
			(Rpc){.name = checked_word(&place, method->name),
				  .type_names = {checked_dotted_name(&place, method->input_type, true),
								 checked_dotted_name(&place, method->output_type, true)},
				  .streams = {method->client_streaming, method->server_streaming},
				  .options = read_options(method->options),
				  .place = place};
	}
}

static void
mark_imports(ProtoFile *file, const int32_t *indexes, size_t count, ImportKind kind)
{
	for (size_t i = 0; i < count; i++)
	{
		if (indexes[i] < 0 || indexes[i] >= file->imports.count)
			proto_invalid(&file->top.place, "the descriptor marks an import that it does not have");
		file->imports.items[indexes[i]].kind = kind;
	}
}

static void
read_header(ProtoFile *file, const Pb__FileDescriptorProto *proto)
{
	Place place = file->top.place;

	if (proto->syntax != NULL && strcmp(proto->syntax, "editions") == 0)
	{
		if (proto->edition != EDITION_2023 && proto->edition != EDITION_2024)
			proto_invalid(&place, "the descriptor's edition is neither 2023 nor 2024");
		file->edition = (Edition) proto->edition;
	}
	else if (proto->syntax != NULL && proto->syntax[0] != '\0')
	{
		file->syntax = proto->syntax;
		file->proto3 = strcmp(proto->syntax, "proto3") == 0;
		if (!file->proto3 && strcmp(proto->syntax, "proto2") != 0)
			proto_invalid(&place, "the descriptor's syntax is neither \"proto2\" nor \"proto3\"");
	}
	if (proto->package != NULL && proto->package[0] != '\0')
		file->package = checked_dotted_name(&place, proto->package, false);
	for (size_t i = 0; i < proto->n_dependency; i++)
		*ARRAY_PUSH(file->imports.items, file->imports.count) =
			(Import){checked_text(&place, proto->dependency[i]), IMPORT_PLAIN, place};
	mark_imports(file, proto->public_dependency, proto->n_public_dependency, IMPORT_PUBLIC);
	if (file->edition < EDITION_2024)
		mark_imports(file, proto->weak_dependency, proto->n_weak_dependency, IMPORT_WEAK);
}

/*
 * NULL if the bytes are no descriptor.
 */
static const Pb__FileDescriptorProto *
unpack(const Bytes *bytes)
{
	Allowance allowance = {.left = (1 << 20) + UNPACKED_BYTES_PER_BYTE * bytes->length};
	ProtobufCAllocator allocator = {guarded_alloc, guarded_free, &allowance};
	const Pb__FileDescriptorProto *proto =
		pb__file_descriptor_proto__unpack(&allocator, bytes->length, (const uint8_t *) bytes->data);

	if (allowance.too_deep)
		proto_check_depth(MAX_NESTING + 1);
	if (allowance.too_large)
		host_raise(FAULT_OVER_LIMIT, "the descriptor needs too much memory to unpack");
	return proto;
}

/*
 * Text that declares anything has a character that base64 lacks, so the two
 * cannot be confused.
 */
bool
proto_read_descriptor(ProtoFile *file, const char *text, size_t length)
{
	Bytes bytes = {0};

	if (strncmp(text, "\xEF\xBB\xBF", 3) == 0)
	{
		text += 3;
		length -= 3;
	}
	if (strncmp(text, "//", 2) == 0 || !base64_decode(&bytes, text, length) || bytes.length == 0)
		return false;

	const Pb__FileDescriptorProto *proto = unpack(&bytes);

	if (proto == NULL || (proto->name == NULL && proto->n_message_type + proto->n_enum_type == 0))
		proto_invalid(&file->top.place,
					  "the schema is neither .proto text nor a FileDescriptorProto in base64");

	Pb__DescriptorProto top = {.n_nested_type = proto->n_message_type,
							   .nested_type = proto->message_type,
							   .n_enum_type = proto->n_enum_type,
							   .enum_type = proto->enum_type,
							   .n_extension = proto->n_extension,
							   .extension = proto->extension,
							   .options = proto->options};

	file->from_descriptor = true;
	read_header(file, proto);
	read_members(&file->top, &top, 0);
	for (size_t i = 0; i < proto->n_service; i++)
		read_service(ARRAY_PUSH(file->services, file->nservices), proto->service[i],
					 file->top.place);
	return true;
}
