/*
 * roots.c
 *	  Finding the folders that import paths start from, as protoc is told them by -I.
 *
 * A caller need not name them, because the files give them away.  If "proto/a/b.proto"
 * is in the set and some file imports "a/b.proto", then "proto" is a root.  A file that
 * nobody imports takes the innermost such root above it.  Without one, its package tells:
 * package a in "proto/a/" means the same.  Failing that, the root is the top of the set.
 */
#include "postgres.h"

#include "files/set.h"

typedef struct Roots
{
	SchemaFiles *set;
	Map candidates; /* to a list of files, by each import path that they could have */
	Map folders;	/* the roots found so far, each with its final slash, or "" */
} Roots;

static bool
has_root(const SchemaFile *file)
{
	return file->format != NULL && file->format->paths_start_at_root;
}

/* The rest of a path after its first folder, or NULL. */
static const char *
next_tail(const char *tail)
{
	const char *slash = strchr(tail, '/');

	return slash != NULL ? slash + 1 : NULL;
}

/* The end of its path that is its package's folders and its name, or NULL. */
static const char *
tail_by_package(const SchemaFile *file)
{
	if (file->scope == NULL)
		return NULL;

	char *folders = psprintf("%s/", file->scope);
	size_t length = strlen(folders);

	for (char *dot = strchr(folders, '.'); dot != NULL; dot = strchr(dot, '.'))
		*dot = '/';
	for (const char *tail = file->path; tail != NULL; tail = next_tail(tail))
		if (strncmp(tail, folders, length) == 0 && next_tail(tail + length) == NULL)
			return tail;
	return NULL;
}

static void
add_candidate(Roots *roots, const char *import_path, SchemaFile *file)
{
	map_put_text(&roots->candidates, import_path,
				 lappend(map_get_text(&roots->candidates, import_path), file));
}

/* A file in its package's folders is not what an import of less than those means. */
static void
add_candidates(Roots *roots, SchemaFile *file)
{
	if (file->has_given_root)
	{
		add_candidate(roots, file->import_path, file);
		return;
	}

	const char *shortest = tail_by_package(file);

	for (const char *tail = file->path; tail != NULL; tail = next_tail(tail))
	{
		add_candidate(roots, tail, file);
		if (tail == shortest)
			break;
	}
}

/* The file that the import names from a folder above the importer, the outermost first. */
static SchemaFile *
find_above(const Roots *roots, const SchemaFile *importer, const char *wanted)
{
	for (const char *tail = importer->path; tail != NULL; tail = next_tail(tail))
	{
		char *path = psprintf("%.*s%s", (int) (tail - importer->path), importer->path, wanted);
		SchemaFile *file = map_get_text(&roots->set->by_path, path);

		pfree(path);
		if (file != NULL && file != importer && has_root(file) &&
			(!file->has_given_root || strcmp(file->import_path, wanted) == 0))
			return file;
	}
	return NULL;
}

static SchemaFile *
find_elsewhere(Roots *roots, SchemaFile *importer, const OutlineImport *import)
{
	List *candidates = map_get_text(&roots->candidates, import->path);
	SchemaFile *found[2] = {0};
	int count = 0;

	for (int i = 0; i < list_length(candidates) && count < 2; i++)
		if (list_nth(candidates, i) != importer)
			found[count++] = list_nth(candidates, i);

	if (count == 2)
	{
		FileFinding *finding =
			file_reject(roots->set, importer, import->place, "ambiguous_import",
						psprintf("The import \"%s\" could be \"%s\" or \"%s\".", import->written,
								 found[0]->path, found[1]->path),
						"Give the files their roots, or leave one of them out.");

		for (int i = 0; i < count; i++)
			file_finding_relate(roots->set, finding, (FilePlace){found[i], found[i]->start});
	}
	return found[0];
}

static void
link_imports(Roots *roots, SchemaFile *importer)
{
	for (int i = 0; i < importer->nlinks; i++)
	{
		Link *link = &importer->links[i];
		const char *wanted = link->import.path;
		SchemaFile *file = find_above(roots, importer, wanted);

		host_check();
		link->file = file = file != NULL ? file : find_elsewhere(roots, importer, &link->import);

		/* A file that imports its own name is a cycle, unless that name is another file's. */
		if (file == NULL &&
			strcmp(wanted, importer->has_given_root ? importer->import_path : importer->path) == 0)
			link->file = importer;
		if (file == NULL || file->has_given_root)
			continue;
		map_put(&roots->folders, file->path, strlen(file->path) - strlen(wanted), file);
		if (file->import_path == NULL)
			file->import_path = wanted;
	}
}

static const char *
likely_import_path(const Roots *roots, const SchemaFile *file)
{
	const char *found = NULL;

	for (const char *tail = file->path; tail != NULL; tail = next_tail(tail))
		if (map_get(&roots->folders, file->path, tail - file->path) != NULL)
			found = tail;
	if (found == NULL)
		found = tail_by_package(file);
	return found != NULL ? found : file->path;
}

void
file_set_find_roots(SchemaFiles *set)
{
	Roots roots = {set};
	ListCell *cell;

	foreach (cell, set->files)
		if (has_root(lfirst(cell)))
			add_candidates(&roots, lfirst(cell));
	foreach (cell, set->files)
		if (has_root(lfirst(cell)))
			link_imports(&roots, lfirst(cell));
	foreach (cell, set->files)
	{
		SchemaFile *file = lfirst(cell);

		if (file->import_path == NULL)
			file->import_path = has_root(file) ? likely_import_path(&roots, file) : file->path;
	}
}
