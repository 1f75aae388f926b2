/*
 * validation.h
 *	  Whether a value, or a framed message, fits a subject.
 *
 * Both functions check that the caller may read.  If "violations" is not NULL
 * they add to it the reasons for a false answer, each with the version meant.
 */
#ifndef SCHEMAREG_VALIDATION_H
#define SCHEMAREG_VALIDATION_H

#include "formats/base/format.h"

#define ANY_LIVE_VERSION 0

/* What a payload is held against. */
typedef struct Contract
{
	const char *subject;
	int version;			  /* a number, LATEST_VERSION or ANY_LIVE_VERSION */
	const char *message_name; /* for a Protobuf value; may be NULL */
} Contract;

extern bool value_is_valid(Contract contract, const Jv *value, Findings *violations);
extern bool message_is_valid(Contract contract, const bytea *message, Findings *violations);

#endif
