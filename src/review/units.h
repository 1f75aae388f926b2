/*
 * units.h
 *	  Units of measure, as names and docs spell them.
 */
#ifndef SCHEMAREG_UNITS_H
#define SCHEMAREG_UNITS_H

typedef enum Measure
{
	MEASURE_MONEY,
	MEASURE_TIME,
	MEASURE_DATA,
	MEASURE_LENGTH,
	MEASURE_MASS,
	MEASURE_VOLUME,
	MEASURE_SPEED,
	MEASURE_TEMPERATURE,
	MEASURE_ANGLE,
	MEASURE_ENERGY,
	MEASURE_SHARE,
	MEASURE_PRESSURE,
	MEASURE_VOLTAGE,
	MEASURE_ROTATION,
} Measure;

typedef struct Unit
{
	const char *name; /* spelled out, as in "milliseconds" */
	Measure measure;
	const char *words;	 /* what stands for it in a name or a sentence, with a space around each */
	const char *symbols; /* what does so only in brackets; or NULL */
} Unit;

/* A bit for each unit. */
typedef uint64 UnitSet;

/* For a word of a name, in lower case and with its two spaces.  NULL if it is no unit. */
extern const Unit *unit_in_name(const char *word, bool is_final);

/* Those that a doc gives as in "Tare (kg)", "in grams" or "seconds since 1970". */
extern UnitSet units_in_doc(const char *doc);

extern UnitSet unit_set_of(const Unit *unit);

/* The first of a set, of the measure of "like" unless that is NULL.  NULL if there is none. */
extern const Unit *unit_from_set(UnitSet set, const Unit *like);

#endif
