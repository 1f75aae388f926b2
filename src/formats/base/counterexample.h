/*
 * counterexample.h
 *	  Messages that are valid for a writer's schema and harm a reader on another.
 *
 * Each format walks the two schemas together.  Where they differ it tries values
 * at the edges of what the writer allows, wraps each in the smallest message that
 * reaches the place, and runs its decoder.  Only what the decoder shows is kept.
 */
#ifndef SCHEMAREG_COUNTEREXAMPLE_H
#define SCHEMAREG_COUNTEREXAMPLE_H

#include "formats/base/format.h"

/* The levels of a message that a search enters. */
#define MAX_SEARCH_DEPTH 100

/* What reading one value costs a search, in steps.  A step is then a few bytes of memory. */
#define STEPS_PER_READ_VALUE 16

/* The worst comes first. */
typedef enum Effect
{
	EFFECT_BREAKS,	 /* the reader fails */
	EFFECT_MISREADS, /* it gets a value that means something else */
	EFFECT_STARVES,	 /* it gets a default or nothing */
} Effect;

typedef struct Counterexample
{
	const char *path; /* in the reader's schema, if that has the field */
	Effect effect;
	const Jv *value;
	Bytes payload;		/* without the id and Protobuf's message indexes */
	const char *detail; /* full sentences: what the reader meets */

	/* The writer has no such field.  For a new reader, that is how schemas are meant to grow. */
	bool is_absence;

	/* The reader's schema names a fallback for just this, such as the symbol UNKNOWN. */
	bool is_foreseen;

	/* The registry fills these in. */
	int version;
	bool reader_is_new;
} Counterexample;

/* Set the first three members and leave the rest zero. */
typedef struct Counterexamples
{
	bool lenient; /* compatibilityPolicy is LENIENT */
	bool with_absences;

	/* For a reader of some fields only: keep an example though another field fails first. */
	bool field_by_field;

	Counterexample *items; /* one for each path and effect */
	int count;
	const char *cut_short; /* why the search did not end, or NULL */
	bool may_miss;		   /* though it ended, there may be harm that it did not find */

	int absences;
	Map taken;
	Budget budget;
} Counterexamples;

/* What a decoder made of a message: one of the two is set. */
typedef struct Reading
{
	const Jv *value;
	const char *error;
} Reading;

/* The schemas have one format.  Past a limit it keeps what it has, and raises nothing. */
extern void counterexamples_search(const Schema *reader, const Schema *writer,
								   Counterexamples *found);

extern const char *effect_name(Effect effect);

/* The rest is for the formats. */

/* Whether such an example would be kept, and so is worth making. */
extern bool counterexample_is_wanted(Counterexamples *found, const Counterexample *example);
extern void counterexample_add(Counterexamples *found, Counterexample example);

/* Run a decoder, and catch its refusal of the message.  Any other fault is raised again. */
extern Reading reading_of(Jv *(*decode)(void *arg), void *arg);

/* The start of a value's text, short enough for a sentence. */
extern const char *example_excerpt(const Jv *value);

/* As in: The reader fails at "total": CAUSE. */
extern const char *detail_of_failure(const char *path, const char *cause);

/* As in: The reader gets 5 for "total", where 7 was written.  Either value may be NULL. */
extern const char *detail_of_reading(const char *path, const Jv *read, const Jv *written);

#endif
