/*
 * finding.h
 *	  What a comparison, a review or a validation has to say.
 *
 * Verdicts, error text and REST messages are all made from findings.
 */
#ifndef SCHEMAREG_FINDING_H
#define SCHEMAREG_FINDING_H

#include <stdbool.h>

typedef enum Severity
{
	SEVERITY_INFO,
	SEVERITY_WARNING,
	SEVERITY_ERROR,
} Severity;

typedef struct Finding
{
	Severity severity;
	const char *rule;	  /* in lower case with underscores */
	const char *path;	  /* dotted field names, as in lines[].sku; "" is the whole schema */
	int version;		  /* the version compared with, or 0; the registry fills it in */
	const char *message;  /* full sentences: what is wrong, and for whom */
	const char *hint;	  /* full sentences: what to do; may be NULL */
	const char *verbose;  /* its entry in Confluent's "messages", or NULL if it has none */
	const char *consumer; /* the declared consumer that is harmed, or NULL */
} Finding;

/* Start from {0}. */
typedef struct Findings
{
	Finding *items;
	int count;
} Findings;

/* The strings are not copied.  The result is good until the next addition. */
extern Finding *findings_add(Findings *findings, Severity severity, const char *rule,
							 const char *path, const char *message, const char *hint);

extern bool findings_have_error(const Findings *findings);

extern const char *severity_name(Severity severity);

#endif
