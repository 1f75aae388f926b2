/*
 * schema_rules.h
 *	  The policies that judge a schema.
 */
#ifndef SCHEMAREG_SCHEMA_RULES_H
#define SCHEMAREG_SCHEMA_RULES_H

#include "governance/policy.h"

/* Add a finding for each way in which the schema is against the policy. */
extern void schema_rule_apply(Review *review, const Policy *policy, Findings *findings);

#endif
