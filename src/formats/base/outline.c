/*
 * outline.c
 *	  Telling which format a file has, and what the formats' outlines share.
 */
#include "formats/base/outline.h"

#include <string.h>
#include <strings.h>

/* A step is about a byte of keys, in each of which a long name above it is repeated. */
#define OUTLINE_STEPS 100000000

/* Avro comes before JSON Schema, since an Avro record may have "$schema" among its properties. */
static const FileFormat *const file_formats[] = {&protobuf_file_format, &avro_file_format,
												 &jsonschema_file_format, NULL};

/* Files that are written in JSON and hold something else than one schema. */
static const char *const other_extensions[] = {".avpr", ".jsonl", ".md", ".yaml", ".yml", NULL};

typedef struct Sample
{
	const char *text;
	const Jv *json;
} Sample;

const FileFormat *
file_format_of(const Format *format)
{
	const FileFormat *const *entry = file_formats;

	while (*entry != NULL && (*entry)->format != format)
		entry++;
	return *entry;
}

bool
path_ends_with(const char *path, const char *ending)
{
	size_t length = strlen(path);

	return length >= strlen(ending) && strcasecmp(path + length - strlen(ending), ending) == 0;
}

static void
parse_sample(void *arg)
{
	Sample *sample = arg;

	sample->json = jv_parse(sample->text, strlen(sample->text),
							(JvSyntax){.fault = FAULT_INVALID_SCHEMA, .comments = true});
}

static bool
may_hold_json(const char *path, const char *text)
{
	for (const char *const *extension = other_extensions; *extension != NULL; extension++)
		if (path_ends_with(path, *extension))
			return false;

	text = text_without_mark(text);
	return path_ends_with(path, jsonschema_file_format.extension) ||
		   text[strspn(text, " \t\r\n")] == '{';
}

const FileFormat *
file_format_recognize(const char *path, const char *text)
{
	for (const FileFormat *const *entry = file_formats; *entry != NULL; entry++)
		if ((*entry)->owns_extension && path_ends_with(path, (*entry)->extension))
			return *entry;
	if (!may_hold_json(path, text))
		return NULL;

	Sample sample = {text, NULL};
	Fault fault;

	host_try(parse_sample, &sample, &fault);
	for (const FileFormat *const *entry = file_formats; *entry != NULL; entry++)
		if ((*entry)->recognizes != NULL && (*entry)->recognizes(path, text, sample.json))
			return *entry;
	return NULL;
}

Budget
outline_budget(void)
{
	return (Budget){OUTLINE_STEPS, "reading the file's names"};
}

Outline
outline_make(const FileFormat *format, const char *path, const char *text)
{
	Outline outline = {.budget = outline_budget()};

	format->outline(path, text, &outline);
	outline_declare(&outline, "", (TextPlace){1, 1});
	return outline;
}

Declaration *
outline_declare(Outline *outline, const char *key, TextPlace place)
{
	Declaration *declaration = map_get_text(&outline->declarations, key);

	budget_spend(&outline->budget, 32 + (int64_t) strlen(key));
	if (declaration == NULL)
	{
		declaration = host_alloc(sizeof(Declaration));
		declaration->place = place;
		map_put_text(&outline->declarations, key, declaration);
		*ARRAY_PUSH(outline->keys, outline->nkeys) = key;
	}
	return declaration;
}

const Declaration *
outline_nearest(const Outline *outline, const char *key)
{
	for (size_t length = strlen(key); length > 0; length--)
	{
		if (key[length] != '\0' && key[length] != '.' && key[length] != '/')
			continue;
		host_check();

		const Declaration *declaration = map_get(&outline->declarations, key, length);

		if (declaration != NULL)
			return declaration;
	}
	return NULL;
}

/* Drop the last segment and the slash before it. */
static void
climb(Bytes *path)
{
	size_t length = path->length;

	while (length > 0 && path->data[--length] != '/')
		;
	bytes_truncate(path, length);
}

const char *
path_beside(const char *file, const char *relative)
{
	Bytes path = {0};

	bytes_append_text(&path, relative[0] == '/' ? "" : file);
	climb(&path);
	while (*relative != '\0')
	{
		size_t length = strcspn(relative, "/");

		if (length == 2 && strncmp(relative, "..", 2) == 0)
		{
			if (path.length == 0)
				return NULL;
			climb(&path);
		}
		else if (length > 1 || (length == 1 && *relative != '.'))
			bytes_printf(&path, "%s%.*s", path.length > 0 ? "/" : "", (int) length, relative);
		relative += length + (relative[length] == '/');
	}
	return bytes_text(&path);
}
