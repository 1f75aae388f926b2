/*
 * pull.c
 *	  The registry as a folder: sources and all that they import, each at its path.
 *
 * A folder has one file at a path, while two schemas may import different versions
 * under it.  The one registered last is taken, as it would be in a checkout, and the
 * row names those that it displaces.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "backend/call.h"
#include "backend/operation.h"
#include "catalog/source.h"
#include "files/pull.h"
#include "formats/base/outline.h"

PG_FUNCTION_INFO_V1(schemareg_get_files);

typedef struct Slot
{
	const char *path;
	List *versions;	 /* that want the path */
	Content builtin; /* if there are none */
} Slot;

typedef struct Folder
{
	List *slots;
	Map by_path;
	Map placed;	  /* by version and path */
	Map imported; /* the subjects that have a path as someone's import */
} Folder;

/* A subject that never came from a file is called after its name. */
static const char *
path_of_subject(const Version *version)
{
	const char *name = subject_parse(version->subject).name;
	const char *extension = file_format_of(version->content.format)->extension;

	return path_ends_with(name, extension) ? name : psprintf("%s%s", name, extension);
}

/* Where the importer's text looks for it, if it looks by path. */
static const char *
path_of_import(const char *importer, const char *name, const Version *target)
{
	const FileFormat *format = file_format_of(target->content.format);
	const char *path = NULL;

	if (format->paths_start_at_root)
		return name;
	path = source_last_path(target->subject);
	if (path == NULL && !format->name_is_subject && strchr(name, ':') == NULL)
		path = path_beside(importer, name);
	return path != NULL && path[0] != '\0' ? path : path_of_subject(target);
}

static Slot *
slot_at(Folder *folder, const char *path)
{
	Slot *slot = map_get_text(&folder->by_path, path);

	if (slot == NULL)
	{
		slot = palloc0(sizeof(Slot));
		slot->path = path;
		map_put_text(&folder->by_path, path, slot);
		folder->slots = lappend(folder->slots, slot);
	}
	return slot;
}

static void
place(Folder *folder, const char *path, Version *version)
{
	const char *key = psprintf(INT64_FORMAT " %s", version->key, path);

	host_check();
	if (map_get_text(&folder->placed, key) != NULL)
		return;
	map_put_text(&folder->placed, key, version);

	Slot *slot = slot_at(folder, path);

	slot->versions = lappend(slot->versions, version);

	Versions targets = store_targets(version);

	for (int i = 0; i < targets.count; i++)
	{
		const char *name = jv_get_text(version->content.references->items[i], "name");
		const char *imported = path_of_import(path, name, targets.items[i]);

		map_put_text(&folder->imported, targets.items[i]->subject, imported);
		place(folder, imported, targets.items[i]);
	}
}

/* Built-in imports that a code generator would miss, where no subject stands for them. */
static void
place_builtins(Folder *folder, const FileFormat *format, const char *path, const char *text)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "schemareg outline", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	Outline outline = outline_make(format, path, text);

	MemoryContextSwitchTo(caller);
	for (int i = 0; i < outline.nimports; i++)
	{
		const OutlineImport *import = &outline.imports[i];

		if (import->builtin == NULL || import->comes_with_tools ||
			map_get_text(&folder->by_path, import->path) != NULL)
			continue;

		Slot *slot = slot_at(folder, pstrdup(import->path));

		slot->builtin = (Content){format->format, import->builtin};
		place_builtins(folder, format, slot->path, import->builtin);
	}
	MemoryContextDelete(scratch);
}

static int
newest_first(const ListCell *a, const ListCell *b)
{
	int64 first = ((const Version *) lfirst(a))->key;
	int64 second = ((const Version *) lfirst(b))->key;

	return (first < second) - (first > second);
}

static int
by_path(const ListCell *a, const ListCell *b)
{
	return strcmp(((const Slot *) lfirst(a))->path, ((const Slot *) lfirst(b))->path);
}

static Jv *
displaced_by(const Version *chosen, List *versions)
{
	Jv *displaced = jv_array();
	ListCell *cell;

	foreach (cell, versions)
	{
		const Version *other = lfirst(cell);

		if (strcmp(version_text(other), version_text(chosen)) == 0)
			continue;

		Jv *item = jv_object();

		jv_set(item, "subject", jv_string(other->subject));
		jv_set(item, "version", jv_integer(other->version));
		jv_append(displaced, item);
	}
	return displaced->count > 0 ? displaced : NULL;
}

static void
add_row(const Slot *slot, ResultSet *result)
{
	if (slot->versions == NIL)
	{
		RESULT_ROW(result, arg_text(slot->path), arg_text(NULL), arg_nonzero(0), arg_nonzero(0),
				   arg_text(slot->builtin.format->name), arg_text(slot->builtin.text),
				   arg_json(NULL));
		return;
	}
	list_sort(slot->versions, newest_first);

	const Version *chosen = linitial(slot->versions);

	RESULT_ROW(result, arg_text(slot->path), arg_text(chosen->subject), arg_int(chosen->version),
			   arg_int(chosen->id), arg_text(chosen->content.format->name),
			   arg_text(source_of(chosen).text), arg_json(displaced_by(chosen, slot->versions)));
}

/*
 * Importers are registered after their imports, so taking the newest first finds most
 * imports' paths before their own turn.  A subject that has no path of its own is then
 * not written a second time under its name, where its types would clash with themselves.
 */
void
files_list(const char *context, const char *pattern, ResultSet *result)
{
	Subject scope = subject_parse_in(context, pattern != NULL ? pattern : "%");
	Versions latest = versions_from_rows(
		QUERY(SELECT_VERSIONS "WHERE v.key IN (SELECT DISTINCT ON (subject) key "
							  "FROM schemareg.versions WHERE state = 'live' AND context = $1 "
							  "AND subject LIKE $2 ORDER BY subject, version DESC) "
							  "ORDER BY s.refs IS NULL, v.key DESC",
			  arg_text(scope.context), arg_text(scope.qualified)));
	Folder folder = {0};
	ListCell *cell;

	for (int i = 0; i < latest.count; i++)
	{
		Version *version = latest.items[i];
		const char *path = source_last_path(version->subject);

		if (path == NULL)
			path = map_get_text(&folder.imported, version->subject);
		place(&folder, path != NULL ? path : path_of_subject(version), version);
	}
	for (int i = list_length(folder.slots) - 1; i >= 0; i--)
	{
		const Slot *slot = list_nth(folder.slots, i);

		foreach (cell, slot->versions)
		{
			const Content *content = &((const Version *) lfirst(cell))->content;
			const FileFormat *format = file_format_of(content->format);

			if (format->paths_start_at_root)
				place_builtins(&folder, format, slot->path, content->text);
		}
	}
	list_sort(folder.slots, by_path);
	foreach (cell, folder.slots)
		add_row(lfirst(cell), result);
}

Datum
schemareg_get_files(PG_FUNCTION_ARGS)
{
	operation_begin();
	files_list(DEFAULT_CONTEXT, optional_text(fcinfo, 0), result_of_call(fcinfo));
	operation_end();
	return (Datum) 0;
}
