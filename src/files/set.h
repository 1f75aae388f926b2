/*
 * set.h
 *	  Schema files that are judged together, and what has been worked out about them.
 *
 * A set goes through these steps, each in a file of its own: it is read (set.c), its
 * import paths are found (roots.c), its files are named and linked (links.c), and they
 * are put through the gate, imports first (judge.c).  What is wrong with a file becomes
 * a finding, and the others go on.
 */
#ifndef SCHEMAREG_FILES_SET_H
#define SCHEMAREG_FILES_SET_H

#include "nodes/pg_list.h"

#include "catalog/store.h"
#include "formats/base/outline.h"

#define MAX_FILES 20000
#define MAX_PATH_BYTES 1024

typedef struct SchemaFile SchemaFile;

/* An import, and what it leads to. */
typedef struct Link
{
	OutlineImport import;
	SchemaFile *file; /* of the set; else NULL */
	Version *stored;  /* of the registry; else NULL */
	const char *name; /* of the reference; NULL if the import needs none */
} Link;

typedef enum FileAction
{
	ACTION_BLOCKED,
	ACTION_REFUSED,
	ACTION_UNCHANGED,
	ACTION_SOURCE_UPDATED,
	ACTION_UPDATED,
	ACTION_CREATED,
} FileAction;

/* What a file comes to in one of its subjects. */
typedef struct Outcome
{
	Subject subject;
	FileAction action;
	Version *version; /* stored, or planned; NULL if the file does not parse */
	Jv *changes;	  /* from the latest version, if the set is to be compared */
} Outcome;

struct SchemaFile
{
	const char *path;
	const char *text;
	const char *import_path; /* its path from its root; NULL until that is known */
	bool has_given_root;
	const Jv *subjects;		  /* as given, or NULL */
	const FileFormat *format; /* NULL if it is not a schema */

	/* Of its outline.  The declarations are large, so they are made again for a finding. */
	const char *name;
	const char *scope;
	const char *schema_text;
	TextPlace start;
	OutlineDefinition *definitions;
	int ndefinitions;
	Link *links;
	int nlinks;

	Outcome *outcomes; /* other files refer to the first */
	int noutcomes;
	bool is_broken; /* it has an error that keeps it from the gate */
	enum
	{
		UNVISITED,
		VISITING,
		ORDERED
	} progress;
};

typedef struct FilePlace
{
	const SchemaFile *file;
	TextPlace place;
} FilePlace;

typedef struct FileFinding
{
	FilePlace where;
	const char *subject; /* NULL if it is about the file in any subject */
	Finding finding;
	Jv *related;	   /* an array of other places, or NULL */
	const Jv *example; /* or NULL */
} FileFinding;

typedef struct SchemaFiles
{
	const char *context; /* of unqualified subjects */
	bool with_changes;
	List *files; /* by path, and once they are linked with imports first */
	Map by_path;
	Map definers; /* for file_set_definers */
	Map planned;  /* by subject, the versions that would be added */
	Map subjects; /* that its files are for */
	List *findings;
	bool has_error;
	bool has_invalid_file;
	MemoryContext memory; /* of all this */
} SchemaFiles;

typedef struct Definer
{
	SchemaFile *file;
	const OutlineDefinition *definition;
} Definer;

/* From an array of {path, text, root, subjects}, or an object from paths to texts. */
extern SchemaFiles *file_set_read(const Jv *files, const char *context);

/* Take the file for a schema of that format, and outline it. */
extern void file_outline(SchemaFiles *set, SchemaFile *file, const FileFormat *format);

/* The strings are copied into the set's memory. */
extern FileFinding *file_set_report(SchemaFiles *set, FilePlace where, const char *subject,
									const Finding *finding);
extern void file_finding_relate(const SchemaFiles *set, FileFinding *finding, FilePlace other);

/* Report an error that keeps the file from the gate. */
extern FileFinding *file_reject(SchemaFiles *set, SchemaFile *file, TextPlace place,
								const char *rule, const char *message, const char *hint);

/* Run "work" in a subtransaction and in memory of its own.  A fault of the file's rejects it. */
extern void file_attempt(SchemaFiles *set, SchemaFile *file, void (*work)(void *state),
						 void *state);

/* roots.c: give each file its import path, and link the imports that start at a root. */
extern void file_set_find_roots(SchemaFiles *set);

/* links.c: give each file its subjects, link the other imports, and order the files. */
extern void file_set_link(SchemaFiles *set);
extern List *file_set_definers(const SchemaFiles *set, const FileFormat *format, const char *name);

/* judge.c: take a set that has been read through every other step.  Stores nothing. */
extern void file_set_review(SchemaFiles *set);

/* The rest are for a reviewed set without errors. */

/* Refuse a caller or a mode that would not let it in.  False if it changes nothing. */
extern bool file_set_require_writable(const SchemaFiles *set);

extern void file_set_register(SchemaFiles *set);

#endif
