/*
 * store.h
 *	  Reading and writing the rows of versions and schemas.
 */
#ifndef SCHEMAREG_STORE_H
#define SCHEMAREG_STORE_H

#include "backend/query.h"
#include "catalog/content.h"
#include "catalog/subject.h"

#define LATEST_VERSION (-1)

/* In order of visibility: a search "up to" a state also sees those before it. */
typedef enum VersionState
{
	STATE_LIVE,
	STATE_DELETED,
	STATE_PURGED, /* hidden from REST, kept so that old messages stay readable */
} VersionState;

/* A version's text as it was written, and the file that it came from. */
typedef struct Source
{
	const char *text;
	const char *path; /* NULL unless it came from a file */
	const char *name; /* the file's Avro name or $id, or NULL */
} Source;

typedef struct Version
{
	int64 key;			 /* the audit position of its registration; never reused once committed */
	const char *subject; /* qualified */
	const char *context;
	int version;
	int id;
	VersionState state;
	TimestampTz changed_at;
	const char *guid;
	Content content;

	/* NULL in one that is read from the tables.  A planned version has no rows, and key 0. */
	const Source *source;
	const struct Versions *targets;

	bool is_revived; /* from store_add_version: an import has brought a purged row back */
} Version;

typedef struct Versions
{
	Version **items;
	int count;
} Versions;

/* Follow with WHERE, and read each row with version_from_row. */
#define SELECT_VERSIONS                                                                            \
	"SELECT v.key, v.subject, v.context, v.version, v.id, v.state, v.changed_at, s.guid::text, "   \
	"s.schema_type, s.schema, s.refs, s.metadata, s.rule_set FROM schemareg.versions v "           \
	"JOIN schemareg.schemas s ON s.id = v.id AND s.context = v.context "

#define VERSION_COLUMNS 13

extern Version *version_from_row(Row row);
extern Versions versions_from_rows(Rows rows);

/* Refuses if it was erased. */
extern const char *version_text(const Version *version);

/* NULL if absent.  LATEST_VERSION is the highest live one, whatever "up_to" is. */
extern Version *store_version(const char *subject, int version, VersionState up_to);

/* The same, refusing with the reason why there is none. */
extern Version *store_require_version(const char *subject, int version, VersionState up_to);

/* The newest version below "below" (0 for no bound), never a purged one; NULL if none. */
extern Version *store_version_before(const char *subject, int below, VersionState up_to);

/* The live versions with numbers between those two, the highest first.  There must be room for one.
 */
extern Versions store_live_between(const char *subject, int above, int below);

/* Newest first, never purged ones. */
extern Versions store_history(const char *subject, VersionState up_to);

/*
 * Up to "limit" versions in just that state, or all if that is 0, of a subject,
 * a context, or every context.
 */
extern Versions store_in_scope(Subject scope, VersionState state, int limit);

/* Newest first, but only those that may be equivalent to a schema. */
extern Versions store_with_identity(const char *subject, int64 identity, VersionState up_to);

/* What each of its references named when it was stored. */
extern Versions store_targets(const Version *version);

/* The same for one reference, counted from 0. */
extern Version *store_target(const Version *version, int position);

extern bool store_has_subject(const char *subject, VersionState up_to);
extern int store_next_version(const char *subject);

/* The same, for a caller that knows the highest number that is live or soft-deleted, or 0. */
extern int version_after(const char *subject, int highest);

/* A version that holds the id, the most visible first.  "subject" may be NULL for any. */
extern Version *store_version_with_id(const char *context, int id, const char *subject,
									  VersionState up_to);

/* The id that some version of the context holds this content under, or -1. */
extern int store_id_of_content(const char *context, const Content *content);

/* A version, outside "except_subject" if that is not NULL, that refers to this one; or NULL. */
extern Version *store_referrer(const Version *target, VersionState up_to,
							   const char *except_subject);

/* The names of the named contexts, in order. */
extern int store_contexts(const char ***names);

/* The rest need the writer's lock, and make no checks. */

/* The next id from the sequence, above every stored one that is not high. */
extern int store_draw_id(void);

/* An imported id from here up does not move the sequence. */
#define FIRST_HIGH_ID (1 << 30)

/* Use up that many ids, and return the last of them. */
extern int store_skip_ids(int count);

/* "targets" are the versions that the content's references name, in the same order. */
extern void store_add_schema(const char *context, int id, const Content *content, Versions targets);

/* The same for a chosen id, which may be there already.  Refuses if it holds something else. */
extern void store_claim_id(const char *context, int id, const Content *content, Versions targets);

/* For a named context.  False if it was there already. */
extern bool store_add_context(const char *context);

/* What a new version's row holds beside its content.  Any of it may be left zero. */
typedef struct Arrival
{
	Source source;
	bool imported;
	bool passes_backward; /* of an import */
	const char *warnings;
} Arrival;

/* For an id that is stored.  "schema" is its parsed text. */
extern Version *store_add_version(Subject subject, int version, int id, const Content *content,
								  const Schema *schema, Arrival arrival);

extern void store_set_state(const Version *version, VersionState state);

/* A soft delete that notes what else it takes: see versions.deleted_with. */
extern void store_delete_with(const Version *version, int64 batch);

/* What versions.identity holds: equal for any two schemas that are equivalent. */
extern int64 schema_identity(const Schema *schema);

#endif
