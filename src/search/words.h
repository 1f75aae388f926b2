/*
 * words.h
 *	  The words by which search() finds a subject.
 */
#ifndef SCHEMAREG_WORDS_H
#define SCHEMAREG_WORDS_H

#include "search/field_rows.h"

/* The best first.  The table search_words stores these numbers. */
typedef enum WordKind
{
	WORD_OF_SUBJECT,
	WORD_OF_FIELD,
	WORD_OF_TAG,
	WORD_OF_DOC,
} WordKind;

/* An array of a text's first distinct words, in lower case and cut short.  NULL gives none. */
extern Jv *words_in(const char *text);

/* Note that a subject has the words of its name, or those of some rows. */
extern void words_add_subject(const char *subject);
extern void words_add_rows(const char *subject, const FieldRow *const *rows, int count);

/* For a subject that is being rebuilt, since a text may have been erased. */
extern void words_remove_row(const char *subject, const FieldRow *row);

/* Whether they have been added. */
extern bool words_have_subject(const char *subject);
extern bool words_have_row(const char *subject, const FieldRow *row);

#endif
