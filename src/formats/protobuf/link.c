/*
 * link.c
 *	  Giving every declaration its full name, and finding what each type name means.
 *
 * As in Confluent, all files share one table whether or not they are imported.
 * The own file is declared first and built-ins last, and the first of a name wins.
 */
#include <string.h>

#include "formats/base/invariant.h"
#include "formats/protobuf/link.h"
#include "formats/protobuf/option_wire.h"

typedef struct Linker
{
	ProtoSchema *schema;
	Resolver resolver;
	bool strict;
	int files_declared;
	Options **encoded; /* those that came from a descriptor */
	int nencoded;
} Linker;

Resolver
proto_resolver(const ProtoSchema *schema)
{
	return (Resolver){.schema = schema,
					  .budget = proto_budget(4 * schema->size, "resolving names")};
}

/*
 * A relative name is tried in the scope and then in each one around it, as in C++:
 * "B" in "a.M" is a.M.B, a.B or B.  A symbol of the wrong kind is passed over, so
 * a field does not hide a type of the same name.
 */
const Symbol *
proto_resolve(Resolver *resolver, const char *scope, const char *name, unsigned kinds)
{
	Bytes *candidate = &resolver->scratch;
	size_t prefix = name[0] == '.' ? 0 : strlen(scope);

	name += name[0] == '.';
	for (;;)
	{
		bytes_truncate(candidate, 0);
		bytes_append(candidate, scope, prefix);
		bytes_append(candidate, ".", prefix > 0);
		bytes_append_text(candidate, name);
		budget_spend(&resolver->budget, (int64_t) candidate->length);

		const Symbol *symbol =
			map_get(&resolver->schema->symbols, candidate->data, candidate->length);

		if (symbol != NULL && (symbol->kind & kinds) != 0)
			return symbol;
		if (prefix == 0)
			return NULL;
		do
			prefix--;
		while (prefix > 0 && scope[prefix] != '.');
	}
}

const Message *
proto_message_named(const ProtoSchema *schema, const char *name)
{
	const Symbol *symbol = map_get_text(&schema->symbols, name);

	return symbol != NULL && symbol->kind == SYMBOL_MESSAGE ? symbol->node : NULL;
}

const Message *
proto_own_message(const ProtoSchema *schema, const char *name)
{
	const Message *message =
		proto_message_named(schema, string_printf("%s.%s", schema->file->package, name));

	if (message == NULL || message->place.file != schema->file)
		message = proto_message_named(schema, name);
	return message != NULL && message->place.file == schema->file ? message : NULL;
}

static void
check_redeclaration(const Linker *linker, const char *name, const Place *first, const Place *second)
{
	if (!linker->strict || first->file != linker->schema->file)
		return;
	if (second->file == first->file)
		proto_invalid(first->line > second->line ? first : second, "\"%s\" is defined twice", name);
	if (second->file->visible && second->file->subject != NULL)
		proto_invalid(first, "\"%s\" is already defined by import \"%s\"", name,
					  second->file->path);
}

/*
 * Enter a name into the table, and give it in full.
 */
static const char *
declare(Linker *linker, const char *scope, const char *name, Symbol symbol)
{
	if (linker->strict && symbol.place->file == linker->schema->file && strchr(name, '-') != NULL)
		proto_invalid(symbol.place, "name \"%s\" holds a hyphen", name);
	budget_spend(&linker->resolver.budget, (int64_t) (strlen(scope) + strlen(name)));

	const char *full_name = scope[0] == '\0' ? name : string_printf("%s.%s", scope, name);
	Symbol *entry = map_get_text(&linker->schema->symbols, full_name);

	if (entry == NULL)
	{
		entry = host_alloc(sizeof(Symbol));
		map_put_text(&linker->schema->symbols, full_name, entry);
	}
	else
		check_redeclaration(linker, full_name, entry->place, symbol.place);
	if (entry->place == NULL || (entry->kind == SYMBOL_OTHER && symbol.kind != SYMBOL_OTHER))
		*entry = symbol;
	return full_name;
}

/*
 * Names that nothing can refer to only matter to the strict checks.
 */
static void
claim_name(Linker *linker, const char *scope, const char *name, const Place *place)
{
	if (linker->strict && place->file == linker->schema->file)
		declare(linker, scope, name, (Symbol){SYMBOL_OTHER, NULL, place});
}

static void
declare_options(Linker *linker, Options *options, const char *type_name, const char *scope)
{
	if (linker->files_declared == 1 && (options->count > 0 || options->encoded_length > 0) &&
		options->type_name == NULL)
		*ARRAY_PUSH(linker->schema->options, linker->schema->noptions) = options;
	options->type_name = type_name;
	options->scope = scope;
	options->has_features =
		linker->schema->files[linker->files_declared - 1]->edition != NO_EDITION;
	if (options->encoded != NULL)
		*ARRAY_PUSH(linker->encoded, linker->nencoded) = options;
}

static void
declare_enum(Linker *linker, Enum *enumeration, const char *scope)
{
	enumeration->full_name = declare(linker, scope, enumeration->name,
									 (Symbol){SYMBOL_ENUM, enumeration, &enumeration->place});
	declare_options(linker, &enumeration->options, "google.protobuf.EnumOptions", scope);
	for (int i = 0; i < enumeration->nconstants; i++)
	{
		Constant *constant = &enumeration->constants[i];

		/* A constant is a sibling of its enum, as in C++. */
		claim_name(linker, scope, constant->name, &constant->place);
		declare_options(linker, &constant->options, "google.protobuf.EnumValueOptions", scope);
		map_put_text(&enumeration->by_name, constant->name, constant);
		if (proto_constant_numbered(enumeration, constant->number) == NULL)
			map_put(&enumeration->by_number, &constant->number, sizeof(int), constant);
	}
}

static void
declare_fields(Linker *linker, Fields fields, const char *scope)
{
	for (int i = 0; i < fields.count; i++)
	{
		Field *field = fields.items[i];

		if (field->extend != NULL)
			field->full_name = declare(linker, scope, field->name,
									   (Symbol){SYMBOL_EXTENSION, field, &field->place});
		else
			claim_name(linker, scope, field->name, &field->place);
		declare_options(linker, &field->options, "google.protobuf.FieldOptions", scope);
		field->options.field = field;
		field->repeated = field->label == LABEL_REPEATED || field->type == TYPE_MESSAGE; /* map<> */
	}
}

static void
declare_members(Linker *linker, Message *message)
{
	const char *scope = message->full_name;

	host_check();
	proto_add_message(&linker->schema->messages, message);
	for (int i = 0; i < message->nested.count + message->implied.count; i++)
	{
		Message *child = i < message->nested.count
							 ? message->nested.items[i]
							 : message->implied.items[i - message->nested.count];
		SymbolKind kind = child->is_map_entry ? SYMBOL_OTHER : SYMBOL_MESSAGE;

		child->index = i;
		child->full_name =
			declare(linker, scope, child->name, (Symbol){kind, child, &child->place});
		declare_options(linker, &child->options, "google.protobuf.MessageOptions", scope);
		declare_members(linker, child);
	}
	for (int i = 0; i < message->nenums; i++)
		declare_enum(linker, message->enums[i], scope);
	for (int i = 0; i < message->noneofs; i++)
	{
		claim_name(linker, scope, message->oneofs[i]->name, &message->oneofs[i]->place);
		declare_options(linker, &message->oneofs[i]->options, "google.protobuf.OneofOptions",
						scope);
	}
	for (int i = 0; i < message->extension_ranges.count; i++)
		declare_options(linker, message->extension_ranges.items[i].options,
						"google.protobuf.ExtensionRangeOptions", scope);
	declare_fields(linker, message->fields, scope);
	for (int i = 0; i < message->nextends; i++)
		declare_fields(linker, message->extends[i]->fields, scope);
}

static void
declare_service(Linker *linker, Service *service, const char *package)
{
	const char *full_name =
		declare(linker, package, service->name, (Symbol){SYMBOL_OTHER, NULL, &service->place});

	declare_options(linker, &service->options, "google.protobuf.ServiceOptions", package);
	for (int i = 0; i < service->nrpcs; i++)
	{
		Rpc *rpc = &service->rpcs[i];

		claim_name(linker, full_name, rpc->name, &rpc->place);
		declare_options(linker, &rpc->options, "google.protobuf.MethodOptions", package);
	}
}

static void
declare_new_files(Linker *linker)
{
	while (linker->files_declared < linker->schema->nfiles)
	{
		ProtoFile *file = linker->schema->files[linker->files_declared++];

		file->top.full_name = file->package;
		declare_options(linker, &file->top.options, "google.protobuf.FileOptions", file->package);
		declare_members(linker, &file->top);
		for (int i = 0; i < file->nservices; i++)
			declare_service(linker, &file->services[i], file->package);
	}
}

/*
 * A built-in that no file imports is read only when a name is found nowhere else.
 */
static const Symbol *
find_type(Linker *linker, const char *scope, const char *name, const Place *use)
{
	const unsigned kinds = SYMBOL_MESSAGE | SYMBOL_ENUM;
	const Symbol *symbol = proto_resolve(&linker->resolver, scope, name, kinds);

	if (symbol == NULL)
	{
		proto_load_all_builtins(linker->schema);
		declare_new_files(linker);
		symbol = proto_resolve(&linker->resolver, scope, name, kinds);
	}
	if (symbol != NULL && use->file->path == NULL && symbol->place->file->path != NULL)
	{
		ProtoFile *file = map_get_text(&linker->schema->files_by_path, symbol->place->file->path);

		if (file->first_use == NULL)
			file->first_use = use;
	}
	return symbol;
}

static void
refuse_unknown_type(const Linker *linker, const char *name, const Place *use)
{
	const Imports *imports = &use->file->imports;

	for (int i = 0; i < imports->count; i++)
		if (map_get_text(&linker->schema->files_by_path, imports->items[i].path) == NULL)
			proto_invalid(use,
						  "unknown type \"%s\" (no reference is named \"%s\", which is imported)",
						  name, imports->items[i].path);
	proto_invalid(use, "unknown type \"%s\"", name);
}

static Message *
find_message(Linker *linker, const char *scope, const char **name, const Place *use)
{
	const Symbol *symbol = find_type(linker, scope, *name, use);

	if (symbol == NULL)
		refuse_unknown_type(linker, *name, use);
	else if (symbol->kind == SYMBOL_MESSAGE)
	{
		Message *message = symbol->node;

		message->other_use = use;
		if (use->file->from_descriptor)
			*name = string_printf(".%s", message->full_name);
		return message;
	}
	proto_invalid(use, "\"%s\" is an enum, where a message is needed", *name);
}

static void
resolve_field(Linker *linker, Field *field)
{
	if (field->type != TYPE_NAMED)
		return;

	const Message *parent = field->parent;
	const Symbol *symbol =
		find_type(linker, (parent->is_map_entry ? parent->parent : parent)->full_name,
				  field->type_name, &field->place);

	if (symbol == NULL)
	{
		/* Confluent does not look up a map's value. */
		if (!parent->is_map_entry || (linker->strict && field->place.file->path == NULL))
			refuse_unknown_type(linker, field->type_name, &field->place);
		return;
	}
	field->type = symbol->kind == SYMBOL_ENUM ? TYPE_ENUM : TYPE_MESSAGE;
	if (symbol->kind == SYMBOL_ENUM)
		field->enumeration = symbol->node;
	else
		field->message = symbol->node;

	/* A relative name from a descriptor could be a keyword once it is printed. */
	if (field->place.file->from_descriptor)
		field->type_name =
			string_printf(".%s", field->message != NULL ? field->message->full_name
														: field->enumeration->full_name);
}

static void
resolve_members(Linker *linker, Message *message)
{
	for (int i = 0; i < message->nextends; i++)
	{
		Extend *extend = message->extends[i];

		extend->target =
			find_message(linker, message->full_name, &extend->target_name, &extend->place);
		for (int j = 0; j < extend->fields.count; j++)
		{
			resolve_field(linker, extend->fields.items[j]);
			proto_add_field(&extend->target->numbered, extend->fields.items[j]);
		}
	}
	for (int i = 0; i < message->fields.count; i++)
		resolve_field(linker, message->fields.items[i]);
}

static void
resolve_services(Linker *linker, const ProtoFile *file)
{
	for (int i = 0; i < file->nservices; i++)
	{
		for (int j = 0; j < file->services[i].nrpcs; j++)
		{
			Rpc *rpc = &file->services[i].rpcs[j];

			for (int side = 0; side < 2; side++)
				rpc->types[side] =
					find_message(linker, file->package, &rpc->type_names[side], &rpc->place);
		}
	}
}

static void
index_by_number(const Linker *linker, Message *message)
{
	for (int i = 0; i < message->fields.count; i++)
		proto_add_field(&message->numbered, message->fields.items[i]);

	Fields sorted = proto_sorted_fields(message->numbered);
	int count = 0;

	for (int i = 0; i < sorted.count; i++)
	{
		Field *field = sorted.items[i];

		if (count > 0 && sorted.items[count - 1]->number == field->number)
		{
			const Field *twin = sorted.items[--count];

			if (linker->strict && field->place.file->path == NULL && twin->place.file->path == NULL)
				proto_invalid(&field->place,
							  "field number %d of \"%s\" is used by both \"%s\" and \"%s\"",
							  field->number, message->full_name, twin->name, field->name);
		}
		sorted.items[count++] = field;
	}
	message->numbered = (Fields){sorted.items, count};
}

/*
 * Every name is declared before any is resolved, since a type may be used above
 * its declaration.  Fields are indexed by number only after that, when each
 * message has its extensions from every file, and encoded options come last
 * because they are read by those numbers.  Resolving can load built-in files, so
 * the list of messages may grow under the loop.
 */
void
proto_link(ProtoSchema *schema, bool strict)
{
	Linker linker = {.schema = schema, .resolver = proto_resolver(schema), .strict = strict};

	declare_new_files(&linker);
	resolve_services(&linker, schema->file);
	for (int i = 0; i < schema->messages.count; i++)
		resolve_members(&linker, schema->messages.items[i]);
	for (int i = 0; i < schema->messages.count; i++)
		index_by_number(&linker, schema->messages.items[i]);
	Assert(linker.files_declared == schema->nfiles);

	OptionTypes types = {.resolver = proto_resolver(schema)};

	for (int i = 0; i < linker.nencoded; i++)
		proto_decode_options(&types, linker.encoded[i]);
	proto_derive_traits(schema, &linker.resolver.budget);
}
