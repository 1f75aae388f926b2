/*
 * judge.h
 *	  Everything that policies and the review have to say about one schema.
 */
#ifndef SCHEMAREG_JUDGE_H
#define SCHEMAREG_JUDGE_H

#include "governance/policy.h"

/* What a list of policies objects to, including the warnings that they make errors. */
extern Findings policies_judge(Review *review, List *policies);

#endif
