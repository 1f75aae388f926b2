/*
 * field_names.h
 *	  What the name of a field says about its values.
 */
#ifndef SCHEMAREG_FIELD_NAMES_H
#define SCHEMAREG_FIELD_NAMES_H

#include "formats/base/format.h"
#include "review/units.h"

typedef struct FieldName
{
	const char *words; /* in lower case, with a space around each: " total amount " */
	const char *stem;  /* the same without the unit */
	const Unit *unit;  /* NULL if it names none */
} FieldName;

/* In lower case, with a space around each word.  It splits at changes of case and at digits. */
extern char *split_words(const char *name);

/* total_amount, totalAmount and TOTAL-AMOUNT all give the same. */
extern FieldName field_name_parse(const char *name);

/* Whether one could be a respelling, an abbreviation or a longer form of the other. */
extern bool field_names_resemble(FieldName a, FieldName b);

/* Either is NULL where the field gives no unit. */
typedef struct UnitChange
{
	const Unit *before;
	const Unit *after;
} UnitChange;

/* By their names, or by the doc of one whose name gives no unit. */
extern bool fields_differ_in_unit(const SchemaField *before, const SchemaField *after,
								  UnitChange *change);

/* Whether the name holds all of the phrase's words, together and in order. */
extern bool field_name_contains(FieldName name, const char *phrase);

extern bool field_name_means_money(FieldName name);

#endif
