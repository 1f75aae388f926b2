/*
 * parser.c
 *	  The grammar of .proto files: proto2, proto3 and the editions.
 */
#include <string.h>

#include "formats/protobuf/parser.h"

static void parse_message_body(Lexer *lexer, Message *message, int depth);

/*
 * Step to the next statement of a block.  False after its closing brace.
 */
static bool
block_continues(Lexer *lexer)
{
	host_check();
	while (lexer_accept(lexer, ";"))
		;
	if (lexer->kind == TOKEN_END)
		lexer_unexpected(lexer, "\"}\"");
	return !lexer_accept(lexer, "}");
}

static bool
accept_option(Lexer *lexer, Options *options)
{
	if (!lexer_accept(lexer, "option"))
		return false;
	proto_parse_option(lexer, options);
	lexer_expect(lexer, ";");
	return true;
}

static bool
followed_by(const Lexer *lexer, const char *text)
{
	Lexer ahead = lexer_peek(lexer);

	return lexer_at(&ahead, text);
}

static Edition
edition_at(const Lexer *lexer)
{
	return lexer->place.file->edition;
}

/*
 * The items of "reserved", or of "extensions" if there is a place for its options.
 */
static void
parse_ranges(Lexer *lexer, Ranges *ranges, int max, Options *options)
{
	int first = ranges->count;

	do
	{
		Range range = {
			.continues = ranges->count > first, .options = options, .place = lexer->place};

		if (options == NULL && lexer->kind != TOKEN_NUMBER && !lexer_at(lexer, "-") &&
			edition_at(lexer) != NO_EDITION)
			range.name = lexer_word(lexer, "a number or a name without quotes");
		else if (options == NULL && lexer->kind == TOKEN_STRING)
			range.name = lexer_text(lexer, "a reserved name");
		else
		{
			range.start = lexer_integer(lexer, options ? "a number" : "a number or a quoted name");
			range.end = range.start;
			range.has_end = lexer_accept(lexer, "to");
			if (range.has_end)
				range.end = lexer_accept(lexer, "max") ? max : lexer_integer(lexer, "a number");
		}
		*ARRAY_PUSH(ranges->items, ranges->count) = range;
	} while (lexer_accept(lexer, ","));
	if (options != NULL)
		proto_parse_option_list(lexer, options);
	lexer_expect(lexer, ";");
}

static void
parse_enum(Lexer *lexer, Message *parent, Visibility visibility)
{
	Enum *enumeration = host_alloc(sizeof(Enum));

	*ARRAY_PUSH(parent->enums, parent->nenums) = enumeration;
	enumeration->place = lexer->place;
	enumeration->visibility = visibility;
	enumeration->name = lexer_word(lexer, "an enum's name");
	lexer_expect(lexer, "{");
	while (block_continues(lexer))
	{
		if (!followed_by(lexer, "=") && accept_option(lexer, &enumeration->options))
			continue;
		if (!followed_by(lexer, "=") && lexer_accept(lexer, "reserved"))
		{
			parse_ranges(lexer, &enumeration->reserved, INT32_MAX, NULL);
			continue;
		}

		Constant *constant = ARRAY_PUSH(enumeration->constants, enumeration->nconstants);

		constant->place = lexer->place;
		constant->name = lexer_word(lexer, "an enum constant");
		lexer_expect(lexer, "=");
		constant->number = lexer_integer(lexer, "the constant's number");
		proto_parse_option_list(lexer, &constant->options);
		lexer_expect(lexer, ";");
	}
}

static Message *
new_message(Message *parent, Place place, bool is_implied)
{
	Message *message = host_alloc(sizeof(Message));

	*message = (Message){.parent = parent, .place = place, .is_implied = is_implied};
	proto_add_message(is_implied ? &parent->implied : &parent->nested, message);
	return message;
}

static void
parse_type(Lexer *lexer, Field *field)
{
	const char *name = lexer_dotted_name(lexer, "a field's type");

	field->type = proto_scalar_named(name);
	if (field->type == TYPE_NAMED)
		field->type_name = name;
}

static Field *
parse_entry_field(Lexer *lexer, Message *entry, const char *name)
{
	Field *field = host_alloc(sizeof(Field));

	*field = (Field){
		.name = name, .number = entry->fields.count + 1, .parent = entry, .place = lexer->place};
	parse_type(lexer, field);
	proto_add_field(&entry->fields, field);
	return field;
}

static void
parse_map_type(Lexer *lexer, Field *field)
{
	if (field->label != LABEL_NONE)
		proto_invalid(&field->place, "a map takes no label");
	if (field->oneof != NULL || field->extend != NULL)
		proto_invalid(&field->place, "a map cannot be in a oneof or be an extension");

	Message *entry = new_message(field->parent, field->place, true);

	entry->is_map_entry = true;
	field->type = TYPE_MESSAGE;
	field->message = entry;
	lexer_expect(lexer, "map");
	lexer_expect(lexer, "<");

	const Field *key = parse_entry_field(lexer, entry, "key");

	if (!proto_is_map_key(key->type))
		proto_invalid(&key->place, "a map's key must be an integer, a bool or a string");
	lexer_expect(lexer, ",");
	parse_entry_field(lexer, entry, "value");
	lexer_expect(lexer, ">");
}

static Label
parse_label(Lexer *lexer)
{
	for (int label = LABEL_OPTIONAL; label <= LABEL_REPEATED; label++)
		if (lexer_accept(lexer, proto_labels[label]))
			return (Label) label;
	return LABEL_NONE;
}

static void
check_label(const Field *field)
{
	bool proto3 = field->place.file->proto3;
	bool in_edition = field->place.file->edition != NO_EDITION;

	if (in_edition && (field->label == LABEL_OPTIONAL || field->label == LABEL_REQUIRED))
		proto_invalid(&field->place, "editions have features.field_presence in place of \"%s\"",
					  proto_labels[field->label]);
	if (in_edition && field->type == TYPE_GROUP)
		proto_invalid(&field->place, "editions have features.message_encoding in place of groups");
	if (field->oneof != NULL && field->label != LABEL_NONE)
		proto_invalid(&field->place, "field \"%s\" is in a oneof and takes no label", field->name);
	if (proto3 && field->label == LABEL_REQUIRED)
		proto_invalid(&field->place, "field \"%s\" cannot be required in proto3", field->name);
	if (!proto3 && !in_edition && field->label == LABEL_NONE && field->oneof == NULL &&
		field->type != TYPE_MESSAGE)
		proto_invalid(&field->place,
					  "field \"%s\" needs \"optional\", \"required\" or \"repeated\" in proto2%s",
					  field->name,
					  field->place.file->syntax ? "" : " (the file has no syntax = \"proto3\")");
}

/*
 * A plain field, a map or a group, in a message, a oneof or an extend.
 */
static Field *
parse_field(Lexer *lexer, Message *parent, Oneof *oneof, Extend *extend, int depth)
{
	Field *field = host_alloc(sizeof(Field));

	*field = (Field){.parent = parent, .oneof = oneof, .extend = extend, .place = lexer->place};
	field->label = parse_label(lexer);
	if (lexer_at(lexer, "map") && followed_by(lexer, "<"))
		parse_map_type(lexer, field);
	else if (lexer_at(lexer, "group") && !followed_by(lexer, ".") && lexer_accept(lexer, "group"))
		field->type = TYPE_GROUP;
	else
		parse_type(lexer, field);

	field->name = lexer_word(lexer, "a field's name");
	lexer_expect(lexer, "=");
	field->number = lexer_integer(lexer, "the field's number");
	check_label(field);
	proto_parse_option_list(lexer, &field->options);

	if (field->type == TYPE_GROUP)
	{
		field->message = new_message(parent, field->place, true);
		field->message->name = field->name;
		field->name = proto_lower_case(field->name);
		parse_message_body(lexer, field->message, depth + 1);
		return field;
	}
	if (field->message != NULL)
		field->message->name = string_printf("%sEntry", proto_camel_case(field->name, true));
	lexer_expect(lexer, ";");
	return field;
}

static void
parse_oneof(Lexer *lexer, Message *message, int depth)
{
	Oneof *oneof = host_alloc(sizeof(Oneof));

	*oneof = (Oneof){.index = message->noneofs, .place = lexer->place};
	*ARRAY_PUSH(message->oneofs, message->noneofs) = oneof;
	oneof->name = lexer_word(lexer, "a oneof's name");
	lexer_expect(lexer, "{");
	while (block_continues(lexer))
	{
		if (accept_option(lexer, &oneof->options))
			continue;

		Field *field = parse_field(lexer, message, oneof, NULL, depth);

		proto_add_field(&oneof->fields, field);
		proto_add_field(&message->fields, field);
	}
}

static void
parse_extend(Lexer *lexer, Message *parent, int depth)
{
	Extend *extend = host_alloc(sizeof(Extend));

	*ARRAY_PUSH(parent->extends, parent->nextends) = extend;
	extend->place = lexer->place;
	extend->target_name = lexer_dotted_name(lexer, "the name of a message");
	lexer_expect(lexer, "{");
	while (block_continues(lexer))
		proto_add_field(&extend->fields, parse_field(lexer, parent, NULL, extend, depth));
}

static Visibility
parse_visibility(Lexer *lexer)
{
	if (edition_at(lexer) < EDITION_2024)
		return VISIBILITY_UNSET;

	Visibility visibility = lexer_accept(lexer, "export")  ? VISIBILITY_EXPORT
							: lexer_accept(lexer, "local") ? VISIBILITY_LOCAL
														   : VISIBILITY_UNSET;

	if (visibility != VISIBILITY_UNSET && !lexer_at(lexer, "message") && !lexer_at(lexer, "enum"))
		lexer_unexpected(lexer, "\"message\" or \"enum\"");
	return visibility;
}

/*
 * What may stand both in a file and in a message.
 */
static bool
accept_declaration(Lexer *lexer, Message *parent, int depth)
{
	Visibility visibility = parse_visibility(lexer);

	if (lexer_accept(lexer, "message"))
	{
		Message *message = new_message(parent, lexer->place, false);

		message->visibility = visibility;
		message->name = lexer_word(lexer, "a message's name");
		parse_message_body(lexer, message, depth + 1);
	}
	else if (lexer_accept(lexer, "enum"))
		parse_enum(lexer, parent, visibility);
	else if (lexer_accept(lexer, "extend"))
		parse_extend(lexer, parent, depth);
	else
		return accept_option(lexer, &parent->options);
	return true;
}

static void
parse_message_body(Lexer *lexer, Message *message, int depth)
{
	proto_check_depth(depth);
	lexer_expect(lexer, "{");
	while (block_continues(lexer))
	{
		if (lexer_accept(lexer, "oneof"))
			parse_oneof(lexer, message, depth);
		else if (lexer_accept(lexer, "reserved"))
			parse_ranges(lexer, &message->reserved, MAX_FIELD_NUMBER, NULL);
		else if (lexer_accept(lexer, "extensions"))
			parse_ranges(lexer, &message->extension_ranges, MAX_FIELD_NUMBER,
						 host_alloc(sizeof(Options)));
		else if (!accept_declaration(lexer, message, depth))
			proto_add_field(&message->fields, parse_field(lexer, message, NULL, NULL, depth));
	}
}

static void
parse_rpc(Lexer *lexer, Rpc *rpc)
{
	lexer_expect(lexer, "rpc");
	rpc->place = lexer->place;
	rpc->name = lexer_word(lexer, "an rpc's name");
	for (int side = 0; side < 2; side++)
	{
		if (side == 1)
			lexer_expect(lexer, "returns");
		lexer_expect(lexer, "(");
		rpc->streams[side] = !followed_by(lexer, ")") && lexer_accept(lexer, "stream");
		rpc->type_names[side] = lexer_dotted_name(lexer, "the name of a message");
		lexer_expect(lexer, ")");
	}
	if (!lexer_accept(lexer, "{"))
	{
		lexer_expect(lexer, ";");
		return;
	}
	while (block_continues(lexer))
		if (!accept_option(lexer, &rpc->options))
			lexer_unexpected(lexer, "an option");
}

static void
parse_service(Lexer *lexer, Service *service)
{
	service->place = lexer->place;
	service->name = lexer_word(lexer, "a service's name");
	lexer_expect(lexer, "{");
	while (block_continues(lexer))
		if (!accept_option(lexer, &service->options))
			parse_rpc(lexer, ARRAY_PUSH(service->rpcs, service->nrpcs));
}

static void
parse_import(Lexer *lexer, Import *import)
{
	if (lexer_accept(lexer, "public"))
		import->kind = IMPORT_PUBLIC;
	else if (edition_at(lexer) >= EDITION_2024 && lexer_accept(lexer, "option"))
		import->kind = IMPORT_OPTION;
	else if (edition_at(lexer) < EDITION_2024 && lexer_accept(lexer, "weak"))
		import->kind = IMPORT_WEAK;
	import->place = lexer->place;
	import->path = lexer_text(lexer, "an import's path");
	lexer_expect(lexer, ";");
}

static void
parse_package(Lexer *lexer, ProtoFile *file)
{
	if (file->package[0] != '\0')
		file->second_package = lexer->place;
	if (lexer->kind != TOKEN_WORD)
		lexer_unexpected(lexer, "the package's name");
	file->package = lexer_dotted_name(lexer, "the package's name");
	lexer_expect(lexer, ";");
}

static void
parse_syntax(Lexer *lexer, ProtoFile *file)
{
	lexer_expect(lexer, "=");

	Place place = lexer->place;

	file->syntax = lexer_text(lexer, "\"proto2\" or \"proto3\" in quotes");
	file->proto3 = strcmp(file->syntax, "proto3") == 0;
	if (!file->proto3 && strcmp(file->syntax, "proto2") != 0)
		proto_invalid(&place, "syntax \"%s\" is neither \"proto2\" nor \"proto3\"", file->syntax);
	lexer_expect(lexer, ";");
}

static void
parse_edition(Lexer *lexer, ProtoFile *file)
{
	lexer_expect(lexer, "=");

	Place place = lexer->place;
	const char *year = lexer_text(lexer, "\"2023\" or \"2024\" in quotes");

	if (strcmp(year, "2023") != 0 && strcmp(year, "2024") != 0)
		proto_invalid(&place, "edition \"%s\" is neither \"2023\" nor \"2024\"", year);
	file->edition = strcmp(year, "2023") == 0 ? EDITION_2023 : EDITION_2024;
	lexer_expect(lexer, ";");
}

void
proto_parse_text(ProtoFile *file, const char *text, size_t length)
{
	Lexer start = lexer_start(file, text, length);
	Lexer *lexer = &start;

	if (lexer_accept(lexer, "syntax"))
		parse_syntax(lexer, file);
	else if (lexer_accept(lexer, "edition"))
		parse_edition(lexer, file);
	while (lexer->kind != TOKEN_END)
	{
		host_check();
		if (lexer_at(lexer, "edition"))
			proto_invalid(&lexer->place, "\"edition\" may only be the first statement");
		if (lexer_at(lexer, "syntax"))
			proto_invalid(&lexer->place, "\"syntax\" may only be the first statement");

		if (lexer_accept(lexer, "package"))
			parse_package(lexer, file);
		else if (lexer_accept(lexer, "import"))
			parse_import(lexer, ARRAY_PUSH(file->imports.items, file->imports.count));
		else if (lexer_accept(lexer, "service"))
			parse_service(lexer, ARRAY_PUSH(file->services, file->nservices));
		else if (!lexer_accept(lexer, ";") && !accept_declaration(lexer, &file->top, 0))
			lexer_unexpected(lexer, "a message, enum, service, extend, import, package or option");
	}
}
