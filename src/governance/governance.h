/*
 * governance.h
 *	  Where the rest of the registry asks whether policies and owners allow something.
 *
 * With no policy, owner, waiver or hook, none of these changes any outcome.
 */
#ifndef SCHEMAREG_GOVERNANCE_H
#define SCHEMAREG_GOVERNANCE_H

#include "audit/audit.h"
#include "review/proposal.h"

typedef enum Occasion
{
	OCCASION_REGISTER, /* raises its warnings, and uses up a waiver */
	OCCASION_REVIEW,   /* adds warnings, from the whole history */
	OCCASION_VERDICT,  /* only registration's verdict is wanted */
	OCCASION_CHECK,	   /* Confluent's check, which does not look for the schema first */
} Occasion;

/* Amend the level's verdict with policies, warnings and a waiver. */
extern void governance_judge(const Proposal *proposal, Occasion occasion, Verdict *verdict);

/* Whether a check against the latest version is to give registration's verdict. */
extern bool governance_checks_as_registration(Subject subject);

/* These refuse what is against a policy. */
extern void governance_check_import(Subject subject);
extern void governance_check_delete(Subject subject, Versions versions, bool permanent);
extern void governance_check_key_delete(Subject subject, bool permanent);

/* Whether a soft-deleted version must stay when its schema is registered again. */
extern bool governance_keeps_deleted(Subject subject);

/* For the audited tables.  They also set the alert, and give a NONE its deadline. */
extern void governance_check_config(Change *change);
extern void governance_check_mode(Change *change);
extern void governance_check_policy(Change *change);
extern void governance_check_waiver(Change *change);

#endif
