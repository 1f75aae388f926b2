/*
 * registry.h
 *	  Registering, finding, checking and deleting: what every front calls.
 *
 * These check the caller's rights and take the writer's lock when they need it.
 * Following an alias is left to the front.
 */
#ifndef SCHEMAREG_REGISTRY_H
#define SCHEMAREG_REGISTRY_H

#include "review/proposal.h"
#include "review/submission.h"

/* The gate: the only way for a version to get in, apart from a bulk import. */
extern Match registry_register(const Submission *submission);

/* Tries the named contexts too, for a subject of the default one. */
extern Match registry_lookup(const Submission *submission, VersionState up_to);

/* What registering would come to.  Writes and locks nothing. */
extern Verdict registry_review(const Submission *submission, bool with_warnings);

/* The same for a file, with what a later file of its set needs to know. */
typedef struct Preview
{
	Verdict verdict;
	Proposal proposal;	 /* with "existing", only its subject, config and latest version */
	Version *existing;	 /* the live version that it already is, or NULL */
	bool updates_source; /* of that version */
	int next_version;
	int id; /* that it would share with another subject, or -1 */
} Preview;

extern Preview registry_preview(const Submission *submission);

/* Give "version" the file's text and path, which must be of the same schema.  False if it has them.
 */
extern bool registry_update_source(const Version *version, Source source);

/* Confluent's check, against one version, LATEST_VERSION, or 0 for all live ones. */
extern Verdict registry_check(const Submission *submission, int against);

/* Both return the versions deleted, in ascending order. */
extern Versions registry_delete_version(Subject subject, int version, bool permanent);
extern Versions registry_delete_subject(Subject subject, bool permanent);

/* Permanently delete the soft-deleted versions of a subject or a context. */
extern void registry_purge_deleted(Subject scope);

extern void registry_delete_context(const char *context);

/* Remove the text of a version's id, which only purged versions may hold. */
extern void registry_erase(const Version *holder);

#endif
