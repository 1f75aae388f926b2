/*
 * console.c
 *	  The web console's files.
 *
 * They are read from one folder at the first request, so no path of a caller's reaches
 * the file system.  All but the page have a hash in their names, and never change.
 */
#include "postgres.h"

#include <sys/stat.h>

#include "miscadmin.h"
#include "nodes/pg_list.h"
#include "storage/fd.h"
#include "utils/memutils.h"

#include "server/console.h"
#include "server/server.h"

#define PREFIX "/console/"
#define PAGE "index.html"

typedef struct ConsoleFile
{
	const char *name;
	Answer *answer;
} ConsoleFile;

static List *files = NIL;

static const char *const media_types[][2] = {
	{".html", "text/html; charset=utf-8"}, {".js", "text/javascript; charset=utf-8"},
	{".css", "text/css; charset=utf-8"},   {".svg", "image/svg+xml"},
	{".txt", "text/plain; charset=utf-8"},
};

/* NULL for a file that is of no known type, or cannot be read. */
static Answer *
read_file(const char *folder, const char *name)
{
	const char *path = psprintf("%s/%s", folder, name);
	ReplyHeader header = {.status = 200};
	struct stat status;

	for (size_t i = 0; i < lengthof(media_types); i++)
		if (strstr(name, media_types[i][0]) != NULL)
			strlcpy(header.content_type, media_types[i][1], sizeof(header.content_type));
	if (header.content_type[0] == '\0' || stat(path, &status) != 0)
		return NULL;

	header.body_length = status.st_size;
	snprintf(header.headers, sizeof(header.headers), "Vary:Accept-Encoding\nCache-Control:%s%s",
			 strchr(name, '-') == NULL ? "no-cache" : "max-age=31536000, immutable",
			 strstr(name, ".gz") != NULL ? "\nContent-Encoding:gzip" : "");

	FILE *file = AllocateFile(path, PG_BINARY_R);

	if (file == NULL)
		return NULL;

	Answer *answer = answer_allocate(&header);
	bool is_whole = fread(answer->body, 1, header.body_length, file) == header.body_length;

	FreeFile(file);
	if (is_whole)
		return answer;
	answer_release(answer);
	return NULL;
}

static void
read_files(void)
{
	char share[MAXPGPATH];

	get_share_path(my_exec_path, share);

	const char *folder = psprintf("%s/pg_schemareg/console", share);
	DIR *listing = AllocateDir(folder);

	if (listing == NULL)
		return;
	for (const struct dirent *entry; (entry = ReadDirExtended(listing, folder, LOG)) != NULL;)
	{
		Answer *answer = read_file(folder, entry->d_name);

		if (answer == NULL)
			continue;

		MemoryContext outer = MemoryContextSwitchTo(TopMemoryContext);
		ConsoleFile *file = palloc(sizeof(ConsoleFile));

		*file = (ConsoleFile){pstrdup(entry->d_name), answer};
		files = lappend(files, file);
		MemoryContextSwitchTo(outer);
	}
	FreeDir(listing);
}

static Answer *
find_file(const char *name)
{
	ListCell *cell;

	foreach (cell, files)
		if (strcmp(((const ConsoleFile *) lfirst(cell))->name, name) == 0)
			return answer_retain(((ConsoleFile *) lfirst(cell))->answer);
	return NULL;
}

Answer *
console_answer(const char *path, const char *accept_encoding)
{
	if (!http_console || strncmp(path, PREFIX, strlen(PREFIX) - 1) != 0)
		return NULL;

	/* The page finds its files, and the routes, by relative paths. */
	if (path[strlen(PREFIX) - 1] == '\0')
		return answer_allocate(&(ReplyHeader){.status = 308, .headers = "Location:console/"});
	if (path[strlen(PREFIX) - 1] != '/')
		return NULL;
	if (files == NIL)
		read_files();
	if (files == NIL)
		return answer_failure(
			NULL, 404,
			"The console was left out of this installation, since Node was missing when it was built.");

	const char *name = path[strlen(PREFIX)] != '\0' ? path + strlen(PREFIX) : PAGE;
	Answer *answer = accept_encoding != NULL && strstr(accept_encoding, "gzip") != NULL
						 ? find_file(psprintf("%s.gz", name))
						 : NULL;

	if (answer == NULL)
		answer = find_file(name);
	return answer != NULL ? answer : answer_failure(NULL, 404, "HTTP 404 Not Found");
}

bool
console_add_headers(struct MHD_Response *response)
{
	/* examples/postgrest/nginx.conf sends the same. */
	static const char *const headers[][2] = {
		{"Content-Security-Policy",
		 "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
		 "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
		{"X-Content-Type-Options", "nosniff"},
		{"Referrer-Policy", "same-origin"},
	};

	for (size_t i = 0; i < lengthof(headers); i++)
		if (MHD_add_response_header(response, headers[i][0], headers[i][1]) != MHD_YES)
			return false;
	return true;
}
