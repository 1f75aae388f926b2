/*
 * protobuf_support.c
 *	  Short ways to call the Protobuf format, and running protoc.
 */
#include "protobuf_support.h"

#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "formats/base/base64.h"
#include "formats/protobuf/wire.h"

#define MOST_ARGUMENTS 16

SchemaSource
pb_source(const char *text, const Jv *imports, bool strict)
{
	Dependency *dependencies = NULL;
	int count = 0;

	for (int i = 0; imports != NULL && i < imports->count; i++)
	{
		const char *name = jv_get_text(imports->items[i], "name");
		const Jv *version = jv_get(imports->items[i], "version");

		*ARRAY_PUSH(dependencies, count) =
			(Dependency){name, name, version != NULL ? (int) version->integer : 1,
						 jv_get_text(imports->items[i], "schema")};
	}
	return (SchemaSource){text, strlen(text), dependencies, count, strict, false};
}

const Schema *
pb_parse_with(const char *text, const Jv *imports)
{
	SchemaSource source = pb_source(text, imports, true);

	return protobuf_format.parse(&source);
}

const Schema *
pb_parse(const char *text)
{
	return pb_parse_with(text, NULL);
}

const Schema *
pb_parse_lenient(const char *text)
{
	SchemaSource source = pb_source(text, NULL, false);

	return protobuf_format.parse(&source);
}

Jv *
pb_import(const char *name, const char *text, int version)
{
	Jv *imports = jv_array();
	Jv *import = jv_object();

	jv_set(import, "name", jv_string(name));
	jv_set(import, "schema", jv_string(text));
	jv_set(import, "version", jv_integer(version));
	jv_append(imports, import);
	return imports;
}

const char *
pb_canonical(const Schema *schema)
{
	return protobuf_format.print(schema, PRINT_CANONICAL);
}

const char *
pb_normalized(const Schema *schema)
{
	return protobuf_format.print(schema, PRINT_NORMALIZED);
}

const char *
pb_serialized(const Schema *schema)
{
	return protobuf_format.print_as(schema, "serialized");
}

bool
pb_finds(const Schema *submitted, const Schema *registered, const Jv *imports)
{
	SchemaSource source = pb_source(pb_canonical(registered), imports, false);
	const Schema *stored = protobuf_format.parse(&source);

	return strcmp(protobuf_format.print(submitted, PRINT_IDENTITY),
				  protobuf_format.print(registered, PRINT_IDENTITY)) == 0 &&
		   protobuf_format.equivalent(submitted, stored);
}

Findings
pb_compare(const Schema *reader, const Schema *writer, bool reader_is_new)
{
	Findings findings = {0};

	protobuf_format.compare(reader, writer, (CompareOptions){.reader_is_new = reader_is_new},
							&findings);
	return findings;
}

const char *
pb_summary(Findings findings)
{
	Bytes text = {0};

	for (int i = 0; i < findings.count; i++)
		bytes_printf(&text, "%s%s %s", i > 0 ? "; " : "", findings.items[i].rule,
					 findings.items[i].path);
	return bytes_text(&text);
}

const char *
pb_hex(Bytes bytes)
{
	Bytes text = {0};

	for (size_t i = 0; i < bytes.length; i++)
		bytes_printf(&text, "%02x", (unsigned char) bytes.data[i]);
	return bytes_text(&text);
}

Bytes
pb_unhex(const char *hex)
{
	Bytes bytes = {0};

	bytes_append(&bytes, "", 0);
	for (hex += strspn(hex, " "); *hex != '\0'; hex += 2 + strspn(hex + 2, " "))
		bytes_append_char(&bytes, (char) strtol((char[]){hex[0], hex[1], 0}, NULL, 16));
	return bytes;
}

static char folder[] = P_tmpdir "/protoc_XXXXXX";

static void
must(bool succeeded, const char *what)
{
	if (succeeded)
		return;
	perror(what);
	exit(EXIT_FAILURE);
}

static int
remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	return remove(path);
}

static void
remove_folder(void)
{
	nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static char *
path_of(const char *name)
{
	static bool made;

	if (!made)
	{
		made = true;
		must(mkdtemp(folder) != NULL && atexit(remove_folder) == 0, folder);
		for (const BuiltinImport *builtin = proto_builtin_imports; builtin->path; builtin++)
			protoc_write(builtin->path, builtin->text);
	}
	return string_printf("%s/%s", folder, name);
}

static void
write_file(const char *name, const char *data, size_t length)
{
	char *path = path_of(name);

	for (char *slash = strchr(path + sizeof(folder), '/'); slash; slash = strchr(slash + 1, '/'))
		mkdir(string_copy(path, slash - path), 0700);

	FILE *file = fopen(path, "wb");

	must(file != NULL && fwrite(data, 1, length, file) == length && fclose(file) == 0, path);
}

static Bytes
read_file(const char *name)
{
	FILE *file = fopen(path_of(name), "rb");
	Bytes bytes = {0};
	char block[4096];

	must(file != NULL, name);
	do
		bytes_append(&bytes, block, fread(block, 1, sizeof(block), file));
	while (!feof(file) && !ferror(file));
	must(!ferror(file) && fclose(file) == 0, name);
	return bytes;
}

void
protoc_write(const char *name, const char *text)
{
	write_file(name, text, strlen(text));
}

bool
protoc_run(Bytes input, Bytes *output, ...)
{
	char *arguments[MOST_ARGUMENTS + 1] = {"protoc", string_printf("-I%s", path_of(""))};
	posix_spawn_file_actions_t actions;
	va_list args;
	pid_t child;
	int status;

	va_start(args, output);
	for (int i = 2; i < MOST_ARGUMENTS && arguments[i - 1] != NULL; i++)
		arguments[i] = va_arg(args, char *);
	va_end(args);

	write_file("in", bytes_text(&input), input.length);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, 0, path_of("in"), O_RDONLY, 0);
	posix_spawn_file_actions_addopen(&actions, 1, path_of("out"), O_WRONLY | O_CREAT | O_TRUNC,
									 0600);
	posix_spawn_file_actions_addopen(&actions, 2, path_of("err"), O_WRONLY | O_CREAT | O_TRUNC,
									 0600);
	must(posix_spawnp(&child, "protoc", &actions, NULL, arguments, environ) == 0, "protoc");
	must(waitpid(child, &status, 0) == child, "protoc");
	posix_spawn_file_actions_destroy(&actions);
	*output = read_file(status == 0 ? "out" : "err");
	return status == 0;
}

bool
protoc_compile(const char *text, Bytes *set)
{
	protoc_write("default", text);
	return protoc_run((Bytes){0}, set, "-o/dev/stdout", "default", NULL);
}

const char *
protoc_descriptor(Bytes set)
{
	Records files;
	Bytes text = {0};

	must(wire_split(set.data, set.length, &files) == NULL && files.count == 1, "descriptor set");
	base64_encode(&text, files.items->data, files.items->value);
	return bytes_text(&text);
}
