/*
 * links.c
 *	  Each file's subjects, what its imports lead to, and an order with imports first.
 */
#include "postgres.h"

#include "catalog/config.h"
#include "catalog/source.h"
#include "files/set.h"

/* Of the files in a cycle, how many a finding names. */
#define MAX_CYCLE_SHOWN 20

typedef struct Linker
{
	SchemaFiles *set;
	Map by_subject;		/* to the file that has it */
	Map by_import_path; /* of the files whose root is given */
	Map resolved;		/* by name, to what find_rival gave */
	Map stored;			/* to the version that the registry has for an import */
	List *ordered;
	List *trail; /* the links that lead to the file being visited */
} Linker;

static const char *
name_key(const FileFormat *format, const char *name)
{
	return psprintf("%s %s", format->format->name, name);
}

List *
file_set_definers(const SchemaFiles *set, const FileFormat *format, const char *name)
{
	return name == NULL ? NIL : map_get_text(&set->definers, name_key(format, name));
}

static FilePlace
place_of_definer(const Definer *definer)
{
	return (FilePlace){definer->file, definer->definition->place};
}

static bool
are_interchangeable(const Definer *a, const Definer *b)
{
	return a->definition->digest != 0 && a->definition->digest == b->definition->digest;
}

/* A file of another extension may share its name with its other versions, as Iglu's do. */
static bool
takes_name_as_subject(const SchemaFile *file)
{
	return file->subjects == NULL && file->format->name_is_subject && file->name != NULL &&
		   path_ends_with(file->path, file->format->extension);
}

/*
 * Where a format lets files stand alone, two may well define one name, each for a subject
 * of its own.  That is an error only for a third that imports the name.
 */
static void
report_defined_twice(SchemaFiles *set, const Definer *first, const Definer *second)
{
	SchemaFile *file = second->file;
	const FileFormat *format = file->format;
	const char *name = second->definition->name;
	const char *message =
		psprintf("\"%s\" is defined both here and in \"%s\".", name, first->file->path);
	const char *hint = "Keep one definition, and import it.";
	bool shares_subject = takes_name_as_subject(file) && takes_name_as_subject(first->file);
	FileFinding *finding;

	if (format->names_are_exclusive || shares_subject)
		finding =
			file_reject(set, file, second->definition->place, "name_defined_twice", message, hint);
	else if (!are_interchangeable(first, second))
		finding = file_set_report(set, place_of_definer(second), NULL,
								  &(Finding){SEVERITY_WARNING, "name_defined_twice", .path = "",
											 .message = message, .hint = hint});
	else
		return;
	file_finding_relate(set, finding, place_of_definer(first));
}

/* A name's list starts with its first definition at the top of a file, if it has one. */
static void
add_definitions(SchemaFiles *set, SchemaFile *file)
{
	for (int i = 0; i < file->ndefinitions; i++)
	{
		Definer *definer = host_alloc(sizeof(Definer));
		const char *key = name_key(file->format, file->definitions[i].name);
		List *known = map_get_text(&set->definers, key);
		const Definer *first = known != NIL ? linitial(known) : NULL;
		bool has_top = first != NULL && first->definition->is_top;

		*definer = (Definer){file, &file->definitions[i]};
		if (has_top && definer->definition->is_top && first->file != file)
			report_defined_twice(set, first, definer);
		map_put_text(&set->definers, key,
					 definer->definition->is_top && !has_top ? lcons(definer, known)
															 : lappend(known, definer));
	}
}

/* The first that differs from the list's first and is as near the top of its file, or NULL. */
static const Definer *
find_rival(List *definers)
{
	const Definer *first = linitial(definers);
	ListCell *cell;

	foreach (cell, definers)
	{
		const Definer *other = lfirst(cell);

		if (other->file != first->file && other->definition->is_top == first->definition->is_top &&
			!are_interchangeable(first, other))
			return other;
	}
	return NULL;
}

static bool
link_by_name(Linker *linker, SchemaFile *importer, Link *link, const char *name)
{
	List *definers = file_set_definers(linker->set, importer->format, name);

	if (definers == NIL)
		return false;

	const Definer *first = linitial(definers);
	const char *key = name_key(importer->format, name);
	const Definer *rival = map_get_text(&linker->resolved, key);

	/* A name without a rival is noted as its own, so that each list is searched once. */
	if (rival == NULL)
	{
		rival = find_rival(definers);
		rival = rival != NULL ? rival : first;
		map_put_text(&linker->resolved, key, rival);
	}
	if (rival != first)
	{
		FileFinding *finding =
			file_reject(linker->set, importer, link->import.place, "ambiguous_import",
						psprintf("\"%s\" is defined in both \"%s\" and \"%s\", and they differ.",
								 name, first->file->path, rival->file->path),
						"Keep one definition, in a file of its own.");

		file_finding_relate(linker->set, finding, place_of_definer(first));
		file_finding_relate(linker->set, finding, place_of_definer(rival));
	}
	link->file = first->file;
	return true;
}

/* From the root, where the path of an import that starts at its file leads.  May be NULL. */
static const char *
imported_path(const SchemaFile *importer, const OutlineImport *import)
{
	if (import->path == NULL || importer->format->paths_start_at_root)
		return import->path;
	return path_beside(importer->import_path, import->path);
}

/* A file that did not look like a schema is one if a schema imports it. */
static bool
link_by_path(Linker *linker, const SchemaFile *importer, Link *link)
{
	if (link->import.path == NULL)
		return false;

	const char *beside = path_beside(importer->path, link->import.path);
	const char *from_root = imported_path(importer, &link->import);
	SchemaFile *file = beside != NULL ? map_get_text(&linker->set->by_path, beside) : NULL;

	if (file == NULL && from_root != NULL)
		file = map_get_text(&linker->by_import_path, from_root);
	if (file != NULL && file->format == NULL)
		file_outline(linker->set, file, importer->format);
	if (file != NULL && file->format == importer->format)
		link->file = file;
	return link->file != NULL;
}

static bool
link_in_set(Linker *linker, SchemaFile *importer, Link *link)
{
	const OutlineImport *import = &link->import;

	if (importer->format->paths_start_at_root)
		return link->file != NULL;
	return (import->prefers_path && link_by_path(linker, importer, link)) ||
		   link_by_name(linker, importer, link, import->names[0]) ||
		   link_by_name(linker, importer, link, import->names[1]) ||
		   link_by_path(linker, importer, link);
}

static Version *
latest_in_format(Subject subject, const FileFormat *format)
{
	Version *version =
		store_version(config_follow_alias(subject).qualified, LATEST_VERSION, STATE_LIVE);

	return version != NULL && version->content.format == format->format ? version : NULL;
}

/* The subject that came from such a file, or else the one that is called so. */
static Version *
find_stored(Linker *linker, const char *context, const FileFormat *format, const char *path,
			const char *name)
{
	if (path == NULL && name == NULL)
		return NULL;

	const char *key = psprintf("%s %s %c %s", context, format->format->name,
							   path != NULL ? 'p' : 'n', path != NULL ? path : name);
	Version *version = map_get_text(&linker->stored, key);

	if (version == NULL)
		version = source_find(context, format->format, path, name);
	if (version == NULL)
		version = latest_in_format(subject_of(context, path != NULL ? path : name), format);
	if (version != NULL)
		map_put_text(&linker->stored, key, version);
	return version;
}

/* Where a subject was registered by hand, its last references say what a name stands for. */
static Version *
find_as_before(const SchemaFile *importer, const char *name)
{
	Subject subject = importer->outcomes[0].subject;
	const Version *latest = latest_in_format(subject, importer->format);
	const Jv *references = latest != NULL ? latest->content.references : NULL;

	for (int i = 0; references != NULL && i < references->count; i++)
		if (strcmp(jv_get_text(references->items[i], "name"), name) == 0)
			return latest_in_format(
				subject_parse_in(subject.context, jv_get_text(references->items[i], "subject")),
				importer->format);
	return NULL;
}

static void
link_in_registry(Linker *linker, const SchemaFile *importer, Link *link)
{
	const OutlineImport *import = &link->import;
	const FileFormat *format = importer->format;
	const char *context = importer->outcomes[0].subject.context;
	const char *path = imported_path(importer, import);

	link->name = import->reference != NULL ? import->reference : import->written;
	if (import->prefers_path)
		link->stored = find_stored(linker, context, format, path, NULL);
	for (size_t i = 0; link->stored == NULL && i < lengthof(import->names); i++)
	{
		link->stored = find_stored(linker, context, format, NULL, import->names[i]);
		if (link->stored != NULL && import->reference == NULL)
			link->name = import->names[i];
	}
	if (link->stored == NULL && !import->prefers_path)
		link->stored = find_stored(linker, context, format, path, NULL);
	if (link->stored == NULL)
		link->stored = find_as_before(importer, link->name);
	if (link->stored == NULL)
		link->name = NULL;
}

static void
link_import(Linker *linker, SchemaFile *importer, Link *link)
{
	const OutlineImport *import = &link->import;

	if (link_in_set(linker, importer, link))
	{
		link->name = import->reference != NULL	? import->reference
					 : link->file->name != NULL ? link->file->name
												: link->file->import_path;
		return;
	}
	if (import->builtin != NULL)
		return;

	link_in_registry(linker, importer, link);
	if (link->stored == NULL && !import->is_optional)
		file_reject(
			linker->set, importer, import->place, "missing_import",
			psprintf("\"%s\" is neither in these files nor in the registry.", import->written),
			"Correct the name, add the file that has it, or register that first.");
}

static void
add_subject(Linker *linker, SchemaFile *file, const char *name)
{
	Subject subject = config_follow_alias(subject_parse_in(linker->set->context, name));
	const SchemaFile *holder = map_get_text(&linker->by_subject, subject.qualified);

	if (holder == file)
		return;
	*ARRAY_PUSH(file->outcomes, file->noutcomes) = (Outcome){subject};
	if (holder == NULL)
		map_put_text(&linker->by_subject, subject.qualified, file);
	else if (!file->is_broken)
		file_finding_relate(
			linker->set,
			file_reject(linker->set, file, file->start, "subject_used_twice",
						psprintf("Both this file and \"%s\" are for subject \"%s\".", holder->path,
								 subject.qualified),
						"Give one of them another subject, or leave it out."),
			(FilePlace){holder, holder->start});
}

static void
name_file(Linker *linker, SchemaFile *file)
{
	if (file->subjects == NULL)
		add_subject(linker, file, takes_name_as_subject(file) ? file->name : file->import_path);
	for (int i = 0; file->subjects != NULL && i < file->subjects->count; i++)
		add_subject(linker, file, file->subjects->items[i]->text);
}

/* "closing" leads back to a file on the trail. */
static void
report_cycle(Linker *linker, SchemaFile *file, const Link *closing)
{
	int first = list_length(linker->trail);
	Bytes names = {0};

	while (closing->file != file && --first > 0 &&
		   ((Link *) list_nth(linker->trail, first - 1))->file != closing->file)
		host_check();

	int end = Min(list_length(linker->trail), first + MAX_CYCLE_SHOWN);

	bytes_printf(&names, "\"%s\"", closing->file->path);
	for (int i = first; i < end; i++)
		bytes_printf(&names, " -> \"%s\"", ((Link *) list_nth(linker->trail, i))->file->path);

	FileFinding *finding = file_reject(
		linker->set, file, closing->import.place, "import_cycle",
		psprintf("The imports go round in a circle: %s%s -> \"%s\".", names.data,
				 end < list_length(linker->trail) ? " -> ..." : "", closing->file->path),
		"A version can refer only to earlier ones. Move the types that need each other "
		"into one file.");
	const SchemaFile *importer = closing->file;

	for (int i = first; i < end; i++)
	{
		const Link *link = list_nth(linker->trail, i);

		file_finding_relate(linker->set, finding, (FilePlace){importer, link->import.place});
		importer = link->file;
	}
}

/* Depth first, so that a file is ordered after all that it imports. */
static void
visit(Linker *linker, SchemaFile *file)
{
	bool closes_cycle = false;

	host_check();
	file->progress = VISITING;
	name_file(linker, file);
	for (int i = 0; i < file->nlinks; i++)
	{
		Link *link = &file->links[i];

		link_import(linker, file, link);
		if (link->file == NULL)
			continue;
		if (link->file->progress == VISITING && !closes_cycle)
		{
			closes_cycle = true;
			report_cycle(linker, file, link);
		}
		else if (link->file->progress == UNVISITED)
		{
			linker->trail = lappend(linker->trail, link);
			visit(linker, link->file);
			linker->trail = list_delete_last(linker->trail);
		}
	}
	file->progress = ORDERED;
	linker->ordered = lappend(linker->ordered, file);
}

void
file_set_link(SchemaFiles *set)
{
	Linker linker = {set};
	ListCell *cell;

	foreach (cell, set->files)
	{
		SchemaFile *file = lfirst(cell);

		add_definitions(set, file);
		if (file->has_given_root && map_get_text(&linker.by_import_path, file->import_path) == NULL)
			map_put_text(&linker.by_import_path, file->import_path, file);
	}
	foreach (cell, set->files)
	{
		SchemaFile *file = lfirst(cell);

		if (file->format != NULL && file->progress == UNVISITED)
			visit(&linker, file);
	}
	foreach (cell, set->files)
	{
		SchemaFile *file = lfirst(cell);

		if (file->format != NULL)
			continue;
		if (file->subjects != NULL)
			file_reject(set, file, file->start, "not_a_schema",
						"The file is given a subject, but does not look like a schema.",
						"End its name in .avsc, .proto or .schema.json.");
		linker.ordered = lappend(linker.ordered, file);
	}
	Assert(list_length(linker.ordered) == list_length(set->files));
	set->files = linker.ordered;
}
