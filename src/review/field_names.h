/*
 * field_names.h
 *	  What the name of a field says about its values.
 */
#ifndef SCHEMAREG_FIELD_NAMES_H
#define SCHEMAREG_FIELD_NAMES_H

typedef struct FieldName
{
	const char *words; /* in lower case, with a space around each: " total amount " */
	const char *stem;  /* the same without the unit */
	const char *unit;  /* spelled out, as in "milliseconds"; NULL if it names none */
} FieldName;

/* total_amount, totalAmount and TOTAL-AMOUNT all give the same. */
extern FieldName field_name_parse(const char *name);

/* Whether one could be a respelling, an abbreviation or a longer form of the other. */
extern bool field_names_resemble(FieldName a, FieldName b);

/* Whether they are one name with two units, or with and without a unit. */
extern bool field_names_differ_in_unit(FieldName a, FieldName b);

/* Whether the name holds all of the phrase's words, together and in order. */
extern bool field_name_contains(FieldName name, const char *phrase);

extern bool field_name_means_money(FieldName name);

#endif
