/*
 * target.h
 *	  The path and query of a request, split and decoded.
 */
#ifndef SCHEMAREG_TARGET_H
#define SCHEMAREG_TARGET_H

#include "rest/rest.h"

typedef struct Parameter
{
	const char *name;
	const char *value;
} Parameter;

/* Every string is UTF-8 without a zero byte. */
typedef struct Target
{
	const char **segments; /* without the empty ones */
	int nsegments;
	Parameter *parameters;
	int nparameters;
} Target;

/* Refuses a broken escape, a zero byte, and what is not UTF-8. */
extern Target target_parse(const char *text);

/* Whether the whole text is a decimal number that fits. */
extern bool integer_parse(const char *text, int *value);

/* Past the scheme and host of a target in absolute form, as clients send it to proxies. */
extern const char *target_path(const char *text);

#endif
