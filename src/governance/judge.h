/*
 * judge.h
 *	  Everything that policies and the review have to say about one schema.
 */
#ifndef SCHEMAREG_JUDGE_H
#define SCHEMAREG_JUDGE_H

#include "governance/policy.h"

/* What a list of policies objects to, including the warnings that they make errors. */
extern Findings policies_judge(Review *review, List *policies);

/* Add the warnings and notes that no policy makes errors.  A thorough review reads the whole
 * history. */
extern void add_advice(const Review *review, List *policies, bool thorough, Findings *findings);

#endif
