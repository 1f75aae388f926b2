/*
 * impact.h
 *	  What messages in a proposed schema would do to each declared consumer.
 */
#ifndef SCHEMAREG_IMPACT_H
#define SCHEMAREG_IMPACT_H

#include "backend/result.h"
#include "governance/consumers.h"
#include "review/review.h"
#include "review/submission.h"

typedef struct Impact
{
	const Consumer *consumer;
	const char *path;	/* in the consumer's version */
	const char *effect; /* "breaks", "starves" or "misreads" */
	const char *message;
} Impact;

/* A list of Impact, by consumer.  The level plays no part. */
extern List *impact_of_submission(const Submission *submission);

/* The same as the rows of impact(). */
extern void impact_list(const Submission *submission, ResultSet *result);

/* Add a finding for each impact that the latest version does not have already. */
extern void impact_report(Review *review, const char *rule, Severity severity, Findings *findings);

/* Warn of those that will come when the subjects that embed the proposal move to it. */
extern void impact_report_embedded(const Proposal *proposal, Findings *findings);

#endif
