/*
 * proposal.h
 *	  A submitted schema on its way to a verdict.
 */
#ifndef SCHEMAREG_PROPOSAL_H
#define SCHEMAREG_PROPOSAL_H

#include "catalog/config.h"
#include "catalog/parse.h"

typedef struct Proposal
{
	Subject subject;
	const Config *config; /* in effect */
	Content content;	  /* as it would be stored */
	Parsed parsed;
	int64 identity;
	Source source;

	/* What it is judged by.  These start as the config says. */
	const Level *level;
	const char *group; /* the metadata property that narrows the history, or NULL */
	int against;	   /* one version to compare with, or 0 for the history */

	/* The latest live version or NULL, if registration has read it already. */
	bool knows_latest;
	Version *latest;
} Proposal;

typedef struct Match
{
	Version *version; /* NULL if a lookup found nothing */
	bool exact;		  /* it is new, or was found by its fingerprint */
	bool created;
} Match;

typedef struct Verdict
{
	bool compatible;
	Findings findings;
	Jv *messages;		 /* Confluent's verbose list */
	const Level *broken; /* the level that it breaks, or NULL */
	int broken_version;
	const char *warnings; /* of a registration, for versions.warnings; or NULL */
} Verdict;

/* Parse "content" and make it canonical.  A strict parse follows the config. */
extern Proposal proposal_make(Subject subject, const Config *config, Content content,
							  bool normalize, bool strict);

/* The version of its subject that it stands for: by fingerprint, then by equivalence. */
extern Match proposal_find(const Proposal *proposal, VersionState up_to);
extern Match proposal_match(const Proposal *proposal, Version *version);

/* The next version to compare with, newest first.  Start with NULL; ends with NULL. */
extern Version *proposal_candidate(const Proposal *proposal, const Version *previous);

/* Add an error for each way in which the two break the level. */
extern void proposal_compare(const Proposal *proposal, const Version *version, const Level *level,
							 Verdict *verdict);

/* The level and the reserved fields.  Stops at the first version that fails. */
extern Verdict proposal_judge(const Proposal *proposal);

/* Raise a verdict's errors. */
extern void proposal_refuse(const Proposal *proposal, const Verdict *verdict)
	__attribute__((noreturn));

#endif
