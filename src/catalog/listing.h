/*
 * listing.h
 *	  Lists of any length, and searches that cross contexts.  All of it only reads.
 *
 * A list is handed to a visitor item by item, and what the visitor allocates is
 * freed after each.  Names come in the order of their code points.
 */
#ifndef SCHEMAREG_LISTING_H
#define SCHEMAREG_LISTING_H

#include "catalog/store.h"

/* Before a prefix of subjects, this searches every context. */
#define ALL_CONTEXTS ":*:"

/* {0} is everything. */
typedef struct Paging
{
	int offset;
	int limit; /* none unless positive */
} Paging;

typedef enum Selection
{
	SELECT_LIVE,
	SELECT_ALL,
	SELECT_DELETED,
	SELECT_SIGNED, /* all versions, the soft-deleted ones negated */
} Selection;

typedef struct SchemaFilter
{
	const char *prefix;
	VersionState up_to;
	bool latest_only;
	bool aliases;		   /* add the targets of the aliases that have the prefix */
	const char *rule_type; /* NULL or empty for any schema */
	bool (*admits)(const char *subject, void *state); /* NULL for every subject */
} SchemaFilter;

typedef void (*NameVisitor)(const char *name, void *state);
typedef void (*NumberVisitor)(int number, void *state);
typedef void (*NamedNumberVisitor)(const char *name, int number, void *state);

/* "aliases" is an array of names, or NULL. */
typedef void (*SchemaVisitor)(const Version *version, const Jv *aliases, void *state);

/* With the limit that Confluent puts on its heavier lists. */
extern Paging page_capped(Paging page);

extern bool prefix_spans_contexts(const char *prefix);

/* A prefix is "ab" in the default context, ":.ctx:ab" in a named one, or ":*:ab" in all. */
extern void list_subjects(const char *prefix, Selection selection, Paging page, NameVisitor visit,
						  void *state);
extern void list_schemas(const SchemaFilter *filter, Paging page, SchemaVisitor visit, void *state);

extern void list_versions(Subject subject, Selection selection, Paging page, NumberVisitor visit,
						  void *state);

/* The default context comes first. */
extern void list_contexts(const char *prefix, Paging page, NameVisitor visit, void *state);

/* The ids of the schemas that refer to a version directly. */
extern void list_referrers(const Version *target, VersionState up_to, Paging page,
						   NumberVisitor visit, void *state);

/* Each subject that holds the id of "schema", with its highest version that does. */
extern void list_holders(const Version *schema, VersionState up_to, Paging page,
						 NamedNumberVisitor visit, void *state);

/* The context and id of each schema with this guid.  A malformed guid has none. */
extern void list_guid_ids(const char *guid, NamedNumberVisitor visit, void *state);

/* Tries the named contexts for a subject of the default one.  Refuses if there is none. */
extern Version *search_version(Subject subject, int version, VersionState up_to);

/* The next three give NULL if there is none.  Soft-deleted versions hold ids and guids too. */

/* A subject with an empty name stands for its whole context. */
extern Version *search_id(int id, Subject subject);
extern Version *search_guid(const char *guid);

/* The highest version whose metadata has all of these properties. */
extern Version *search_metadata(Subject subject, const Jv *properties, VersionState up_to);

extern int search_highest_id(const char *context);

/* The text under a value of the REST parameter "format", which may be NULL. */
extern const char *version_text_as(const Version *version, const char *style);

#endif
