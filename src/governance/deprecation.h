/*
 * deprecation.h
 *	  Subjects that are on their way out.
 */
#ifndef SCHEMAREG_DEPRECATION_H
#define SCHEMAREG_DEPRECATION_H

#include "review/review.h"

typedef struct Deprecation
{
	TimestampTz since;
	TimestampTz sunset;	   /* or 0 */
	const char *successor; /* or NULL */
} Deprecation;

/* NULL if the subject is not deprecated. */
extern const Deprecation *deprecation_of(const char *subject);

/* As in: "orders" is deprecated, and ends on 2040-01-31. Its successor is "sales". */
extern const char *deprecation_text(const char *subject, const Deprecation *deprecation);

/* Of a proposed version of a deprecated subject, and of its new references to one. */
extern void warn_of_deprecations(Review *review, Findings *findings);

/* False if there was none.  Needs the writer's lock. */
extern bool deprecation_forget(Subject subject);

#endif
