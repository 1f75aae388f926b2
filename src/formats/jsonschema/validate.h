/*
 * validate.h
 *	  Whether a value fits a node.
 */
#ifndef SCHEMAREG_JSONSCHEMA_VALIDATE_H
#define SCHEMAREG_JSONSCHEMA_VALIDATE_H

#include "formats/jsonschema/schema.h"

/* The resources entered so far, innermost first: where dynamic references look. */
typedef struct JsScope
{
	const struct JsScope *outer;
	const JsResource *resource;
} JsScope;

/* Set the budget and leave the rest zero.  It can be used for many values. */
typedef struct JsValidator
{
	Budget budget;
	JsMatcher matcher;
	Findings *violations; /* NULL to stop at the first */
	const JsScope *scope;
	int depth;
	bool asserts_formats;
	const Jv *wildcard; /* a value that fits every schema but false, or NULL */
} JsValidator;

/* A violation's rule is the keyword that it breaks, in lower case with underscores. */
extern bool js_fits(JsValidator *validator, const JsNode *node, const Jv *value,
					Findings *violations);
extern bool js_fits_all(JsValidator *validator, JsNodes nodes, const Jv *value);

/* For the two files of the validator. */

extern void js_violation(JsValidator *validator, const JsPath *path, const char *rule,
						 const char *fmt, ...) HOST_PRINTF(4, 5);

/* Record a violation if they are wanted, and be false.  Nothing is formatted if they are not. */
#define VIOLATION(validator, ...)                                                                  \
	((validator)->violations != NULL ? (js_violation((validator), __VA_ARGS__), false) : false)

/* Fold one check into "valid", and leave early unless every violation is wanted. */
#define REQUIRE(validator, valid, check)                                                           \
	do                                                                                             \
	{                                                                                              \
		if (!(check))                                                                              \
		{                                                                                          \
			if ((validator)->violations == NULL)                                                   \
				return false;                                                                      \
			(valid) = false;                                                                       \
		}                                                                                          \
	} while (0)

/* The keywords that need no subschema: type, enum, const, and those of strings and numbers. */
extern bool js_check_scalars(JsValidator *validator, const JsNode *node, const Jv *value,
							 const JsPath *path);

/* "unit" is what is counted, and "rule" the keyword without its min or max. */
extern bool js_check_range(JsValidator *validator, JsRange range, int64_t count, const JsPath *path,
						   const char *rule, const char *unit);

#endif
