/*
 * outline.c
 *	  The imports, names and comments of a .proto file.
 *
 * A key is a full name, without the leading dot.
 */
#include "formats/base/outline.h"

#include <string.h>

#include "formats/base/base64.h"
#include "formats/protobuf/comments.h"
#include "formats/protobuf/parser.h"

/* The folder of the files that protoc comes with. */
#define OF_PROTOC "google/protobuf/"

typedef struct Walk
{
	Outline *outline;
	Map fields_by_place; /* to their declarations */
} Walk;

static TextPlace
text_place(Place place)
{
	return (TextPlace){place.line, place.column};
}

static const char *
name_in(const char *scope, const char *name)
{
	return scope[0] == '\0' ? name : string_printf("%s.%s", scope, name);
}

/* Only the names at the top are definitions: those inside clash only if these do. */
static const char *
declare(Walk *walk, const char *scope, const char *name, Place place, bool is_top)
{
	Outline *outline = walk->outline;
	const char *full_name = name_in(scope, name);

	if (is_top && map_get_text(&outline->declarations, full_name) == NULL)
		*ARRAY_PUSH(outline->definitions, outline->ndefinitions) =
			(OutlineDefinition){full_name, true, 0, text_place(place)};
	outline_declare(outline, full_name, text_place(place));
	return full_name;
}

static void
outline_fields(Walk *walk, Fields fields, const char *scope)
{
	for (int i = 0; i < fields.count; i++)
	{
		const Field *field = fields.items[i];
		Declaration *declaration =
			outline_declare(walk->outline, name_in(scope, field->name), text_place(field->place));

		map_put(&walk->fields_by_place, &declaration->place, sizeof(TextPlace), declaration);
	}
}

static void
outline_body(Walk *walk, const Message *message, const char *scope, bool is_top)
{
	const Messages inner[] = {message->nested, message->implied};

	host_check();
	outline_fields(walk, message->fields, scope);
	for (int i = 0; i < message->nextends; i++)
		outline_fields(walk, message->extends[i]->fields, scope);
	for (int i = 0; i < message->noneofs; i++)
		declare(walk, scope, message->oneofs[i]->name, message->oneofs[i]->place, false);

	for (int i = 0; i < message->nenums; i++)
	{
		const Enum *enumeration = message->enums[i];
		const char *name = declare(walk, scope, enumeration->name, enumeration->place, is_top);

		for (int j = 0; j < enumeration->nconstants; j++)
			declare(walk, name, enumeration->constants[j].name, enumeration->constants[j].place,
					false);
	}
	for (size_t list = 0; list < sizeof(inner) / sizeof(inner[0]); list++)
	{
		for (int i = 0; i < inner[list].count; i++)
		{
			const Message *child = inner[list].items[i];

			outline_body(walk, child, declare(walk, scope, child->name, child->place, is_top),
						 false);
		}
	}
}

static const char *
builtin_text(const char *path)
{
	for (const BuiltinImport *builtin = proto_builtin_imports; builtin->path != NULL; builtin++)
		if (strcmp(builtin->path, path) == 0)
			return builtin->text;
	return NULL;
}

static void
proto_outline(const char *path, const char *text, Outline *outline)
{
	ProtoFile *file = host_alloc(sizeof(ProtoFile));
	Walk walk = {outline};

	(void) path;
	file->package = "";
	file->top.place.file = file;
	proto_parse_text(file, text, strlen(text));

	outline->scope = file->package[0] != '\0' ? file->package : NULL;
	for (int i = 0; i < file->imports.count; i++)
	{
		const Import *import = &file->imports.items[i];

		*ARRAY_PUSH(outline->imports, outline->nimports) = (OutlineImport){
			.written = import->path,
			.reference = import->path,
			.path = import->path,
			.prefers_path = true,
			.is_optional = import->kind == IMPORT_WEAK,
			.builtin = builtin_text(import->path),
			.comes_with_tools = strncmp(import->path, OF_PROTOC, strlen(OF_PROTOC)) == 0,
			.place = text_place(import->place),
		};
	}
	if (file->top.nested.count > 0)
		outline_declare(outline, "", text_place(file->top.nested.items[0]->place));
	outline_body(&walk, &file->top, file->package, true);
	for (int i = 0; i < file->nservices; i++)
		declare(&walk, file->package, file->services[i].name, file->services[i].place, true);
	proto_attach_comments(file, text, &walk.fields_by_place);
}

static void
proto_key_fields(const Schema *schema, SchemaFields fields, FieldKeys *keys)
{
	(void) schema;
	for (int i = 0; i < fields.count; i++)
	{
		const Field *field = fields.items[i].node;

		keys[i] =
			(FieldKeys){name_in(field->parent->full_name, field->name), field->parent->full_name};
	}
}

/* Clients that have only generated code send a descriptor in base64. */
static bool
proto_is_encoded(const char *text)
{
	Bytes bytes = {0};

	text = text_without_mark(text);
	return strncmp(text, "//", 2) != 0 && base64_decode(&bytes, text, strlen(text));
}

const FileFormat protobuf_file_format = {
	.format = &protobuf_format,
	.extension = ".proto",
	.owns_extension = true,
	.outline = proto_outline,
	.key_fields = proto_key_fields,
	.is_encoded = proto_is_encoded,
	.paths_start_at_root = true,
	.names_are_exclusive = true,
	.comments_are_docs = true,
};
