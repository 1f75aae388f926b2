/*
 * set.c
 *	  Reading a caller's files, and keeping the findings about them.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "backend/attempt.h"
#include "backend/refusal.h"
#include "backend/settings.h"
#include "files/set.h"

typedef struct Reading
{
	SchemaFiles *set;
	SchemaFile *file;
} Reading;

static const char *
kept(const SchemaFiles *set, const char *text)
{
	return text == NULL ? NULL : MemoryContextStrdup(set->memory, text);
}

FileFinding *
file_set_report(SchemaFiles *set, FilePlace where, const char *subject, const Finding *finding)
{
	MemoryContext caller = MemoryContextSwitchTo(set->memory);
	FileFinding *added = host_alloc(sizeof(FileFinding));

	*added = (FileFinding){where,
						   kept(set, subject),
						   {.severity = finding->severity,
							.rule = kept(set, finding->rule),
							.path = kept(set, finding->path),
							.message = kept(set, finding->message),
							.hint = kept(set, finding->hint),
							.consumer = kept(set, finding->consumer)}};
	set->findings = lappend(set->findings, added);
	set->has_error |= finding->severity == SEVERITY_ERROR;
	MemoryContextSwitchTo(caller);
	return added;
}

void
file_finding_relate(const SchemaFiles *set, FileFinding *finding, FilePlace other)
{
	MemoryContext caller = MemoryContextSwitchTo(set->memory);
	Jv *place = jv_object();

	jv_set(place, "file", jv_string(other.file->path));
	jv_set(place, "line", jv_integer(other.place.line));
	jv_set(place, "column", jv_integer(other.place.column));
	if (finding->related == NULL)
		finding->related = jv_array();
	jv_append(finding->related, place);
	MemoryContextSwitchTo(caller);
}

FileFinding *
file_reject(SchemaFiles *set, SchemaFile *file, TextPlace place, const char *rule,
			const char *message, const char *hint)
{
	file->is_broken = true;
	set->has_invalid_file = true;
	return file_set_report(
		set, (FilePlace){file, place}, NULL,
		&(Finding){SEVERITY_ERROR, rule, .path = "", .message = message, .hint = hint});
}

/* A parser names a part by its key only once the text has been outlined without a fault. */
static TextPlace
place_of_fault(const SchemaFile *file)
{
	FaultSite site = *fault_site();

	if (site.place.line > 0)
		return site.place;
	if (site.key[0] == '\0' || file->schema_text == NULL)
		return file->start;

	Outline outline = outline_make(file->format, file->path, file->text);
	const Declaration *declaration = outline_nearest(&outline, site.key);

	return declaration != NULL ? declaration->place : file->start;
}

/* Only the registry's own refusals have a schema's name: a user's rule may raise any code. */
static bool
is_fault_of_file(const ErrorData *error)
{
	return error->schema_name != NULL && error->constraint_name != NULL &&
		   (error->sqlerrcode == ERRCODE_INVALID_PARAMETER_VALUE ||
			error->sqlerrcode == ERRCODE_PROGRAM_LIMIT_EXCEEDED);
}

void
file_attempt(SchemaFiles *set, SchemaFile *file, void (*work)(void *state), void *state)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "schemareg file", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	fault_site_clear();

	ErrorData *error = attempt(work, state);

	if (error != NULL && !is_fault_of_file(error))
		ReThrowError(error);
	if (error != NULL)
		file_reject(set, file, place_of_fault(file), error->constraint_name, error->message,
					error->hint);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}

static OutlineImport
kept_import(const SchemaFiles *set, OutlineImport import)
{
	import.written = kept(set, import.written);
	import.reference = kept(set, import.reference);
	import.names[0] = kept(set, import.names[0]);
	import.names[1] = kept(set, import.names[1]);
	import.path = kept(set, import.path);
	return import;
}

static void
read_outline(void *state)
{
	const SchemaFiles *set = ((Reading *) state)->set;
	SchemaFile *file = ((Reading *) state)->file;
	size_t length = strlen(file->text);

	if (length > (size_t) max_schema_kb * 1024)
		host_raise(FAULT_OVER_LIMIT,
				   "the file is %zu bytes long, and schemareg.max_schema_size is %d kB", length,
				   max_schema_kb);

	Outline outline = outline_make(file->format, file->path, file->text);
	MemoryContext scratch = MemoryContextSwitchTo(set->memory);

	file->start = ((const Declaration *) map_get_text(&outline.declarations, ""))->place;
	file->name = kept(set, outline.name);
	file->scope = kept(set, outline.scope);
	file->schema_text = outline.text != NULL ? kept(set, outline.text) : file->text;
	for (int i = 0; i < outline.ndefinitions; i++)
	{
		outline.definitions[i].name = kept(set, outline.definitions[i].name);
		*ARRAY_PUSH(file->definitions, file->ndefinitions) = outline.definitions[i];
	}
	for (int i = 0; i < outline.nimports; i++)
		*ARRAY_PUSH(file->links, file->nlinks) = (Link){kept_import(set, outline.imports[i])};
	MemoryContextSwitchTo(scratch);
}

void
file_outline(SchemaFiles *set, SchemaFile *file, const FileFormat *format)
{
	file->format = format;
	file_attempt(set, file, read_outline, &(Reading){set, file});
}

static void
recognize(void *state)
{
	SchemaFile *file = state;

	file->format = file_format_recognize(file->path, file->text);
}

/* Without "." and empty segments.  A pull writes to it, so it must stay inside its folder. */
static const char *
clean_path(const char *path, const char *what)
{
	if (strlen(path) > MAX_PATH_BYTES)
		refuse(REFUSE_OVER_LIMIT, psprintf("a file's %s is %zu bytes long, and the limit is %d",
										   what, strlen(path), MAX_PATH_BYTES));
	if (path[0] == '/' || strchr(path, '\\') != NULL || strstr(psprintf("/%s/", path), "/../"))
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("the %s \"%s\" must be relative, with \"/\" between folders and no \"..\"",
						what, path));
	return path_beside("", path);
}

static const char *
path_from_root(const char *path, const char *root)
{
	size_t length = strlen(root);

	if (length == 0)
		return path;
	if (strncmp(path, root, length) != 0 || path[length] != '/')
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("the file \"%s\" is not under its root, \"%s\"", path, root));
	return path + length + 1;
}

/* A misspelt "subjects" would otherwise register the file under another name. */
static void
check_members(const Jv *given)
{
	const char *key =
		member_unknown(given, (const char *const[]){"path", "text", "root", "subjects", NULL});

	if (key != NULL)
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("unknown member \"%s\": a file takes \"path\", \"text\", \"root\" and "
						"\"subjects\"",
						key));
}

static const Jv *
read_subjects(const Jv *given, const char *path)
{
	const Jv *subjects = member_of_kind(given, "subjects", JV_ARRAY);

	for (int i = 0; subjects != NULL && i < subjects->count; i++)
	{
		const Jv *item = subjects->items[i];

		if (item->kind != JV_STRING || strlen(item->text) != item->length)
			refuse(REFUSE_INVALID_ARGUMENT,
				   psprintf("the subjects of \"%s\" must be strings without a zero byte", path));
	}
	return subjects != NULL && subjects->count > 0 ? subjects : NULL;
}

static void
add_file(SchemaFiles *set, const Jv *given)
{
	const char *path = member_text(given, "path");
	const char *root = member_text(given, "root");
	const Jv *text = member_of_kind(given, "text", JV_STRING);

	check_members(given);
	path = path != NULL ? clean_path(path, "path") : "";
	if (path[0] == '\0' || text == NULL)
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("file %d needs a path and a text", list_length(set->files) + 1));
	if (map_get_text(&set->by_path, path) != NULL)
		refuse(REFUSE_INVALID_ARGUMENT, psprintf("the path \"%s\" is given twice", path));
	if (strlen(text->text) != text->length)
		refuse(REFUSE_INVALID_ARGUMENT, psprintf("the text of \"%s\" has a zero byte", path));

	SchemaFile *file = host_alloc(sizeof(SchemaFile));

	*file = (SchemaFile){
		.path = path,
		.text = text->text,
		.import_path = root != NULL ? path_from_root(path, clean_path(root, "root")) : NULL,
		.has_given_root = root != NULL,
		.subjects = read_subjects(given, path),
		.start = {1, 1},
	};
	map_put_text(&set->by_path, path, file);
	set->files = lappend(set->files, file);
}

static const Jv *
nth_file(const Jv *files, int n)
{
	if (files->kind == JV_ARRAY)
		return value_of_kind(files->items[n], "files[]", JV_OBJECT);

	Jv *file = jv_object();

	jv_set(file, "path", jv_string_of_length(files->members[n].key, files->members[n].key_length));
	jv_set(file, "text", files->members[n].value);
	return file;
}

static int
by_path(const ListCell *a, const ListCell *b)
{
	return strcmp(((const SchemaFile *) lfirst(a))->path, ((const SchemaFile *) lfirst(b))->path);
}

SchemaFiles *
file_set_read(const Jv *files, const char *context)
{
	SchemaFiles *set = palloc(sizeof(SchemaFiles));
	ListCell *cell;

	*set = (SchemaFiles){.context = context, .memory = CurrentMemoryContext};
	if (files == NULL || (files->kind != JV_ARRAY && files->kind != JV_OBJECT))
		refuse(REFUSE_INVALID_ARGUMENT, "\"files\" must be an array of objects with a path and a "
										"text, or an object from paths to texts");
	if (files->count > MAX_FILES)
		refuse(REFUSE_OVER_LIMIT,
			   psprintf("the set has %d files, and the limit is %d", files->count, MAX_FILES));
	for (int i = 0; i < files->count; i++)
		add_file(set, nth_file(files, i));

	/* The order in which a caller lists them decides nothing. */
	list_sort(set->files, by_path);
	foreach (cell, set->files)
	{
		SchemaFile *file = lfirst(cell);

		file_attempt(set, file, recognize, file);
		if (file->format != NULL)
			file_outline(set, file, file->format);
	}
	return set;
}
