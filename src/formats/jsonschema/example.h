/*
 * example.h
 *	  Making up values that a schema may accept, or may only just refuse.
 *
 * These are guesses.  The validator has the last word on each.
 */
#ifndef SCHEMAREG_JSONSCHEMA_EXAMPLE_H
#define SCHEMAREG_JSONSCHEMA_EXAMPLE_H

#include "formats/jsonschema/flatten.h"
#include "formats/jsonschema/validate.h"

/* Stands where no value could be made. */
extern const Jv js_wildcard;

/* Set the validator, with that as its wildcard, and leave the rest zero. */
typedef struct JsExamples
{
	JsValidator *validator;
	Map known;
	int depth;
} JsExamples;

/* Append strings, numbers and other scalars at and around the limits that the nodes set. */
extern void js_add_scalar_examples(JsExamples *examples, Jv *values, JsNodes nodes);

/* The smallest object, and an array of a given length, for nodes that all apply. */
extern Jv *js_object_example(JsExamples *examples, JsNodes nodes);
extern Jv *js_array_example(JsExamples *examples, JsNodes nodes, int64_t at_least);

/* A value that fits all the nodes, or else the validator's wildcard. */
extern const Jv *js_example(JsExamples *examples, JsNodes nodes);

/* Add properties that the nodes allow until the object has so many. */
extern void js_grow_object(JsExamples *examples, JsNodes nodes, Jv *object, int64_t count);

/* The object, or a copy that has what the nodes require beside a property of this name. */
extern const Jv *js_with_dependencies(JsExamples *examples, JsNodes nodes, const Jv *object,
									  const char *name, size_t length);

/* Whether the value fits, with the wildcard taken for the string that it is. */
extern bool js_really_fits(JsValidator *validator, const JsNode *node, const Jv *value);

/* A string of this "format", or NULL if that is NULL or unknown. */
extern const char *js_format_example(const char *format);

/* Exactly so many times the step, unless that has too many digits. */
extern const Jv *js_multiple(const Jv *step, int64_t times);

typedef struct JsPatternChoice
{
	bool takes_last; /* of alternatives, and of the characters of a class */
	int64_t extra;	 /* bytes beyond the fewest */
} JsPatternChoice;

/* pattern_example.c: a short string that is likely to match. */
extern const Jv *js_pattern_example(const JsPattern *pattern, JsPatternChoice choice);

/* The ways to satisfy the nodes: all that always apply, alone and with each alternative. */
extern JsNodes *js_variants(JsNodes nodes, int *count, Budget *budget);

#endif
