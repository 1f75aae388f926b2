/*
 * source.c
 *	  A version's text as it was written, and the file that it came from.
 */
#include "postgres.h"

#include "backend/digest.h"
#include "backend/direct.h"
#include "backend/release.h"
#include "catalog/source.h"
#include "formats/base/outline.h"

Source
source_of(const Version *version)
{
	if (version->source != NULL)
		return *version->source;

	Source source = {.text = version_text(version)};

	/* Until the update, no version has one. */
	if (!sql_is_current())
		return source;

	Rows rows = QUERY("SELECT s.source, v.source_path, v.source_name FROM schemareg.versions v "
					  "LEFT JOIN schemareg.sources s ON s.version_key = v.key WHERE v.key = $1",
					  arg_bigint(version->key));

	if (rows.count == 0)
		return source;
	return (Source){rows.items[0].nulls[0] ? source.text : row_text(rows.items[0], 0),
					row_text(rows.items[0], 1), row_text(rows.items[0], 2)};
}

static bool
same_or_both_null(const char *a, const char *b)
{
	return a == NULL || b == NULL ? a == b : strcmp(a, b) == 0;
}

bool
sources_read_alike(Source a, Source b)
{
	return same_or_both_null(a.path, b.path) && same_or_both_null(a.name, b.name) &&
		   texts_read_alike(a.text, b.text);
}

const char *
source_last_path(const char *subject)
{
	Rows rows = QUERY("SELECT source_path FROM schemareg.versions WHERE subject = $1 "
					  "AND state <> 'purged' AND source_path || '' IS NOT NULL "
					  "ORDER BY version DESC LIMIT 1",
					  arg_text(subject));

	return rows.count == 0 ? NULL : row_text(rows.items[0], 0);
}

Version *
source_find(const char *context, const Format *format, const char *path, const char *name)
{
	Rows rows = QUERY("SELECT v.subject FROM schemareg.versions v "
					  "JOIN schemareg.schemas s ON s.id = v.id AND s.context = v.context "
					  "WHERE (v.source_path = $1 OR v.source_name = $2) AND v.context = $3 "
					  "AND v.state = 'live' AND s.schema_type = $4 "
					  "ORDER BY (v.source_path = $1) IS NOT TRUE, v.key LIMIT 1",
					  arg_text(path), arg_text(name), arg_text(context), arg_text(format->name));

	return rows.count == 0 ? NULL
						   : store_version(row_text(rows.items[0], 0), LATEST_VERSION, STATE_LIVE);
}

const char *
source_digest(Source source, const Content *content)
{
	bool (*is_encoded)(const char *text) = file_format_of(content->format)->is_encoded;

	if (source.text == NULL || strcmp(source.text, content->text) == 0 ||
		(is_encoded != NULL && is_encoded(source.text)))
		return NULL;
	return sha256_hex(source.text, strlen(source.text));
}

void
source_add(int64 version_key, Source source)
{
	Inserter *sources = direct_insert_begin("sources");

	DIRECT_INSERT(sources, arg_bigint(version_key), arg_text(source.text));
	direct_insert_end(sources);
}

void
source_replace(const Version *version, Source source)
{
	const char *digest = source_digest(source, &version->content);

	QUERY("DELETE FROM schemareg.sources WHERE version_key = $1", arg_bigint(version->key));
	if (digest != NULL)
		source_add(version->key, source);
	QUERY("UPDATE schemareg.versions SET source_sha256 = $2, source_path = $3, source_name = $4 "
		  "WHERE key = $1",
		  arg_bigint(version->key), arg_text(digest), arg_text(source.path), arg_text(source.name));
}

void
source_erase(const char *context, int id)
{
	QUERY("DELETE FROM schemareg.sources s USING schemareg.versions v "
		  "WHERE s.version_key = v.key AND v.id = $1 AND v.context = $2",
		  arg_int(id), arg_text(context));
}
