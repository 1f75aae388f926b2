/*
 * outline.h
 *	  A schema as a file: what it imports, what it defines, and where each part stands.
 *
 * An outline is made from one text alone, before the files that it imports are
 * known.  It holds the text to the grammar and to nothing more.
 */
#ifndef SCHEMAREG_OUTLINE_H
#define SCHEMAREG_OUTLINE_H

#include "formats/base/format.h"
#include "formats/base/text_place.h"

/* A type, a field or a keyword in the text. */
typedef struct Declaration
{
	TextPlace place;
	const char *comment; /* without its markers; NULL if there is none */
} Declaration;

/* Something that the file uses and does not define.  It is asked for by name, by path or both. */
typedef struct OutlineImport
{
	const char *written;   /* for messages */
	const char *reference; /* what to call the reference; NULL for the other file's own name */
	const char *names[2];  /* the better first; either may be NULL */
	const char *path;
	bool prefers_path;
	bool is_optional;	   /* the schema may parse without it */
	const char *builtin;   /* the format's own copy, which only another file replaces; or NULL */
	bool comes_with_tools; /* code generators have a copy too */
	TextPlace place;
} OutlineImport;

typedef struct OutlineDefinition
{
	const char *name;
	bool is_top;	 /* not inside another type */
	uint64_t digest; /* equal for two definitions that are interchangeable; 0 if none are */
	TextPlace place;
} OutlineDefinition;

typedef struct Outline
{
	const char *name;  /* what other files call it, if not by its path; else NULL */
	const char *scope; /* its package; NULL if it has none */
	const char *text;  /* what to register in place of the file's text; NULL for that text */
	OutlineImport *imports;
	int nimports;
	OutlineDefinition *definitions;
	int ndefinitions;
	Map declarations;  /* by key; "" is the file's first type */
	const char **keys; /* of the declarations */
	int nkeys;
	Budget budget;
} Outline;

/* The keys under which an outline declares a field, and the type that it is a field of. */
typedef struct FieldKeys
{
	const char *field; /* both may be NULL for an imported field */
	const char *owner;
} FieldKeys;

typedef struct FileFormat
{
	const Format *format;
	const char *extension; /* in lower case, with its dot */
	bool owns_extension;   /* every file that has it is a schema */

	/*
	 * Whether a file with some other extension is meant as a schema.  "json" is NULL
	 * if the text is not valid JSON.  NULL if the format is not written in JSON.
	 */
	bool (*recognizes)(const char *path, const char *text, const Jv *json);

	/* Raises FAULT_INVALID_SCHEMA or FAULT_OVER_LIMIT. */
	void (*outline)(const char *path, const char *text, Outline *outline);

	/* Fill in one FieldKeys for each of a listing's fields. */
	void (*key_fields)(const Schema *schema, SchemaFields fields, FieldKeys *keys);

	/* Whether a submission is an encoding, which nobody wrote.  NULL if none is. */
	bool (*is_encoded)(const char *text);

	bool paths_start_at_root; /* an import's path does; else it starts at the importing file */
	bool name_is_subject;	  /* else the path is the default subject */
	bool names_are_exclusive; /* no two files of a set may define one name */
	bool comments_are_docs;	  /* and the canonical text drops them */
} FileFormat;

extern const FileFormat avro_file_format;
extern const FileFormat jsonschema_file_format;
extern const FileFormat protobuf_file_format;

extern const FileFormat *file_format_of(const Format *format);

/* By the path's extension, or else by the text.  NULL for a file that is not a schema. */
extern const FileFormat *file_format_recognize(const char *path, const char *text);

extern Outline outline_make(const FileFormat *format, const char *path, const char *text);

/* For the formats: the bound on the keys of one file. */
extern Budget outline_budget(void);

/* The first declaration under a key keeps it, and is the result. */
extern Declaration *outline_declare(Outline *outline, const char *key, TextPlace place);

/* The declaration under a key, or else the nearest around it, or NULL. */
extern const Declaration *outline_nearest(const Outline *outline, const char *key);

/* Where a relative path leads from a file, without "." and "..".  NULL if it climbs out. */
extern const char *path_beside(const char *file, const char *relative);

/* In any letter case. */
extern bool path_ends_with(const char *path, const char *ending);

#endif
