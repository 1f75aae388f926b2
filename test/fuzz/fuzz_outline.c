/*
 * fuzz_outline.c
 *	  Telling a file's format, and outlining it in each.
 */
#include "../unit/host.h"
#include "expect.h"
#include "formats/base/outline.h"

typedef struct File
{
	const char *path;
	const char *text;
} File;

static void
expect_in_text(const File *file, TextPlace place)
{
	EXPECT(place.line >= 1 && place.column >= 1);
	EXPECT((size_t) place.line <= strlen(file->text) + 1);
}

static void
outline_file(void *arg)
{
	const File *file = arg;
	const FileFormat *format = file_format_recognize(file->path, file->text);

	if (format == NULL)
		return;

	Outline outline = outline_make(format, file->path, file->text);

	expect_utf8(outline.name);
	expect_utf8(outline.text);
	for (int i = 0; i < outline.nimports; i++)
	{
		expect_utf8(outline.imports[i].written);
		expect_utf8(outline.imports[i].path);
		expect_in_text(file, outline.imports[i].place);
	}
	for (int i = 0; i < outline.ndefinitions; i++)
		expect_utf8(outline.definitions[i].name);
	for (int i = 0; i < outline.nkeys; i++)
	{
		const Declaration *declaration = map_get_text(&outline.declarations, outline.keys[i]);

		expect_utf8(declaration->comment);
		expect_in_text(file, declaration->place);
	}
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const paths[] = {"a/b.proto", "a/b.avsc", "a/b.json", "a/1-0-0"};
	uint64_t mark = host_mark();
	const char *text = string_copy((const char *) data, size);
	Fault fault;

	/* A file is a value of type text. */
	for (size_t i = 0;
		 i < sizeof(paths) / sizeof(paths[0]) && utf8_valid_length(text, size) == size; i++)
		if (!host_try(outline_file, &(File){paths[i], text}, &fault))
			expect_utf8(fault.message);
	host_release(mark);
	return 0;
}
