/*
 * source.h
 *	  A version's text as it was written, and the file that it came from.
 *
 * A source belongs to a version and not to its id: two subjects can hold one
 * schema with different comments.
 */
#ifndef SCHEMAREG_SOURCE_H
#define SCHEMAREG_SOURCE_H

#include "catalog/store.h"

/* The canonical text stands in for a source that was not kept.  An erased one is refused. */
extern Source source_of(const Version *version);

/* The same path and name, and the same text but for a byte order mark and line ends. */
extern bool sources_read_alike(Source a, Source b);

/* The path of the newest version of a subject that came from a file, or NULL. */
extern const char *source_last_path(const char *subject);

/*
 * The latest version of the first subject in a context that has a live version from a
 * file of this format with this path, or else this name.  Either may be NULL, as may the result.
 */
extern Version *source_find(const char *context, const Format *format, const char *path,
							const char *name);

/* The rest need the writer's lock. */

/* What versions.source_sha256 holds: NULL if the text is not worth keeping beside "content". */
extern const char *source_digest(Source source, const Content *content);

/* For a source that has a digest. */
extern void source_add(int64 version_key, Source source);

extern void source_replace(const Version *version, Source source);

/* Of every version that has the id. */
extern void source_erase(const char *context, int id);

#endif
