/*
 * load.c
 *	  Gathering the files of a schema: its own, its references and the built-in imports.
 */
#include <string.h>

#include "formats/protobuf/descriptor.h"
#include "formats/protobuf/link.h"
#include "formats/protobuf/parser.h"

static ProtoFile *
add_file(ProtoSchema *schema, const char *path, const char *text, size_t length)
{
	ProtoFile *file = host_alloc(sizeof(ProtoFile));

	file->path = path;
	file->package = "";
	file->top.place.file = file;
	*ARRAY_PUSH(schema->files, schema->nfiles) = file;
	if (path != NULL)
		map_put_text(&schema->files_by_path, path, file);
	schema->size += length;

	if (!proto_read_descriptor(file, text, length))
		proto_parse_text(file, text, length);
	return file;
}

/*
 * Add the built-in with this path, or all if it is NULL.  A reference replaces its namesake.
 */
static void
add_builtins(ProtoSchema *schema, const char *path)
{
	for (const BuiltinImport *builtin = proto_builtin_imports; builtin->path != NULL; builtin++)
		if ((path == NULL || strcmp(builtin->path, path) == 0) &&
			map_get_text(&schema->files_by_path, builtin->path) == NULL)
			add_file(schema, builtin->path, builtin->text, strlen(builtin->text));
}

void
proto_load_all_builtins(ProtoSchema *schema)
{
	add_builtins(schema, NULL);
}

static void
mark_visible(const ProtoSchema *schema)
{
	const ProtoFile **queue = host_alloc(schema->nfiles * sizeof(ProtoFile *));
	int count = 0;

	schema->file->visible = true;
	queue[count++] = schema->file;
	for (int next = 0; next < count; next++)
	{
		for (int i = 0; i < queue[next]->imports.count; i++)
		{
			const Import *import = &queue[next]->imports.items[i];
			ProtoFile *file = map_get_text(&schema->files_by_path, import->path);

			if (file != NULL && !file->visible && (next == 0 || import->kind == IMPORT_PUBLIC))
			{
				file->visible = true;
				queue[count++] = file;
			}
		}
	}
}

ProtoSchema *
proto_load(const SchemaSource *source)
{
	ProtoSchema *schema = host_alloc(sizeof(ProtoSchema));

	schema->base.format = &protobuf_format;
	schema->file = add_file(schema, NULL, source->text, source->length);
	for (int i = 0; i < source->ndependencies; i++)
	{
		const Dependency *dependency = &source->dependencies[i];
		ProtoFile *file = add_file(schema, string_printf("%s", dependency->name), dependency->text,
								   strlen(dependency->text));

		if (dependency->subject != NULL)
			file->subject = string_printf("%s", dependency->subject);
		file->version = dependency->version;
	}
	for (int i = 0; i < schema->nfiles; i++)
		for (int j = 0; j < schema->files[i]->imports.count; j++)
			add_builtins(schema, schema->files[i]->imports.items[j].path);

	mark_visible(schema);
	proto_link(schema, source->strict);
	if (source->strict)
		proto_check(schema);
	if (source->strict && source->validate_fields)
		proto_check_imports(schema);
	return schema;
}

bool
proto_import_is_kept(const ProtoSchema *schema, const Import *import)
{
	const ProtoFile *file = map_get_text(&schema->files_by_path, import->path);

	return import->kind != IMPORT_WEAK || (file != NULL && file->first_use != NULL);
}

Imports
proto_needed_imports(const ProtoSchema *schema)
{
	Imports needed = {0};
	Map seen = {0};

	for (int i = 0; i < schema->file->imports.count; i++)
	{
		const Import *import = &schema->file->imports.items[i];

		if (map_get_text(&schema->files_by_path, import->path) == NULL ||
			map_get_text(&seen, import->path) != NULL || !proto_import_is_kept(schema, import) ||
			import->kind == IMPORT_OPTION)
			continue;
		map_put_text(&seen, import->path, import);
		*ARRAY_PUSH(needed.items, needed.count) = *import;
	}
	for (int i = 1; i < schema->nfiles; i++)
		if (schema->files[i]->first_use != NULL && !schema->files[i]->visible)
			ARRAY_PUSH(needed.items, needed.count)->path = schema->files[i]->path;
	return needed;
}
