/*
 * policy.h
 *	  House rules: which apply to a subject, and what each one takes.
 */
#ifndef SCHEMAREG_POLICY_H
#define SCHEMAREG_POLICY_H

#include "nodes/pg_list.h"

#include "review/review.h"

typedef enum PolicyKind
{
	POLICY_MINIMUM_LEVEL,
	POLICY_NONE_EXPIRES,
	POLICY_REASON_REQUIRED,
	POLICY_DEPRECATE_BEFORE_REMOVE,
	POLICY_NO_FLOAT_MONEY,
	POLICY_REQUIRED_FIELD,
	POLICY_PROTECT_CONSUMERS,
	POLICY_NO_DELETE,
	POLICY_CHECK_AS_REGISTRATION,
	POLICY_WARNING,	 /* gives one of the review's warnings another severity */
	POLICY_FUNCTION, /* a user's own rule */
} PolicyKind;

typedef struct Policy
{
	PolicyKind kind;
	const char *pattern;
	const char *rule;
	const Jv *options;
	Severity severity;
	const char *author; /* who owned the function when it was made a rule */
} Policy;

/* Lists of Policy. */
extern List *policies_matching(const char *subject);
extern List *policies_of_kind(PolicyKind kind);

/* The first of that kind in a list, or NULL. */
extern const Policy *policy_find(List *policies, PolicyKind kind);

/* The options of minimum_level and none_expires; the second as a time from now. */
extern const Level *policy_level(const Policy *policy);
extern TimestampTz policy_deadline(const Policy *policy);

/* Refuse a change that is against the policy, or warn of it, as its severity says. */
extern void policy_object(const Policy *policy, const char *message, const char *hint);

/* Refuse what LIKE would not take, or what could match no subject. */
extern void pattern_check(const char *pattern);
extern bool pattern_matches(const char *pattern, const char *subject);

/* Whether it could match the subject or, for a wider scope, any subject in it. */
extern bool pattern_reaches(const char *pattern, Subject scope);

#endif
