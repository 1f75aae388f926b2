/*
 * units.c
 *	  Units of measure, as names and docs spell them.
 */
#include "postgres.h"

#include "formats/base/host.h"
#include "review/units.h"

/* No spelling is longer. */
#define MAX_WORD_BYTES 15

/*
 * Words that mostly mean something else are only symbols: "min" is a minimum,
 * "us" a country and "m" anything at all.
 */
static const Unit units[] = {
	{"cents", MEASURE_MONEY, " cents cent pence pennies minor "},
	{"dollars", MEASURE_MONEY, " dollars usd "},
	{"euros", MEASURE_MONEY, " euros eur "},
	{"pounds sterling", MEASURE_MONEY, " gbp "},
	{"yen", MEASURE_MONEY, " yen jpy "},
	{"nanoseconds", MEASURE_TIME, " nanoseconds nanos nano nsec ns "},
	{"microseconds", MEASURE_TIME, " microseconds micros micro usec ", " us µs μs "},
	{"milliseconds", MEASURE_TIME, " milliseconds millis milli msec ms "},
	{"seconds", MEASURE_TIME, " seconds secs sec ", " s "},
	{"minutes", MEASURE_TIME, " minutes mins ", " min "},
	{"hours", MEASURE_TIME, " hours hrs ", " h "},
	{"days", MEASURE_TIME, " days ", " d "},
	{"weeks", MEASURE_TIME, " weeks "},
	{"months", MEASURE_TIME, " months "},
	{"years", MEASURE_TIME, " years "},
	{"bits", MEASURE_DATA, " bits "},
	{"bytes", MEASURE_DATA, " bytes "},
	{"kilobytes", MEASURE_DATA, " kilobytes kb kib "},
	{"megabytes", MEASURE_DATA, " megabytes mb mib "},
	{"gigabytes", MEASURE_DATA, " gigabytes gb gib "},
	{"millimetres", MEASURE_LENGTH, " millimetres millimeters mm "},
	{"centimetres", MEASURE_LENGTH, " centimetres centimeters cm "},
	{"metres", MEASURE_LENGTH, " metres meters ", " m "},
	{"kilometres", MEASURE_LENGTH, " kilometres kilometers km "},
	{"inches", MEASURE_LENGTH, " inches "},
	{"feet", MEASURE_LENGTH, " feet ft "},
	{"miles", MEASURE_LENGTH, " miles mi "},
	{"milligrams", MEASURE_MASS, " milligrams mg "},
	{"grams", MEASURE_MASS, " grams ", " g "},
	{"kilograms", MEASURE_MASS, " kilograms kilos kg "},
	{"ounces", MEASURE_MASS, " ounces oz "},
	{"pounds", MEASURE_MASS, " pounds lbs lb "},
	{"millilitres", MEASURE_VOLUME, " millilitres milliliters ", " ml "},
	{"litres", MEASURE_VOLUME, " litres liters ", " l "},
	{"kilometres per hour", MEASURE_SPEED, " kmh kph ", " km/h "},
	{"miles per hour", MEASURE_SPEED, " mph "},
	{"degrees Celsius", MEASURE_TEMPERATURE, " celsius ", " °c "},
	{"degrees Fahrenheit", MEASURE_TEMPERATURE, " fahrenheit ", " °f "},
	{"kelvins", MEASURE_TEMPERATURE, " kelvin "},
	{"degrees", MEASURE_ANGLE, " degrees deg ", " ° "},
	{"radians", MEASURE_ANGLE, " radians rad "},
	{"watt-hours", MEASURE_ENERGY, " wh "},
	{"kilowatt-hours", MEASURE_ENERGY, " kwh "},
	{"percent", MEASURE_SHARE, " percent percentage pct ", " % "},
	{"basis points", MEASURE_SHARE, " bps "},
	{"metres per second", MEASURE_SPEED, "", " m/s "},
	{"kilocalories", MEASURE_ENERGY, "", " kcal "},
	{"kilojoules", MEASURE_ENERGY, "", " kj "},
	{"pascals", MEASURE_PRESSURE, "", " pa "},
	{"hectopascals", MEASURE_PRESSURE, "", " hpa mbar "},
	{"kilopascals", MEASURE_PRESSURE, "", " kpa "},
	{"volts", MEASURE_VOLTAGE, "", " v "},
	{"millivolts", MEASURE_VOLTAGE, "", " mv "},
	{"microvolts", MEASURE_VOLTAGE, "", " uv µv μv "},
	{"radians per second", MEASURE_ROTATION, "", " rad/s "},
	{"degrees per second", MEASURE_ROTATION, "", " deg/s °/s "},
};

StaticAssertDecl(lengthof(units) <= 64, "a UnitSet has a bit for each unit");

/* The symbols that are also believed at the end of a name, as in timeout_s. */
static const char final_symbols[] = " s us m g ";

/* A unit in a sentence counts only beside one of these: "takes a few seconds" gives none. */
static const char words_before[] = " in of unit units as ";
static const char words_after[] = " since ";

/* A piece of a doc, spelled as in the table.  One that is too long to be there is "  ". */
typedef struct Word
{
	char text[MAX_WORD_BYTES + 3];
} Word;

static const Unit *
find_unit(const char *word, bool by_symbol)
{
	for (const Unit *unit = units; unit < units + lengthof(units); unit++)
		if (strstr(unit->words, word) != NULL ||
			(by_symbol && unit->symbols != NULL && strstr(unit->symbols, word) != NULL))
			return unit;
	return NULL;
}

const Unit *
unit_in_name(const char *word, bool is_final)
{
	return find_unit(word, is_final && strstr(final_symbols, word) != NULL);
}

UnitSet
unit_set_of(const Unit *unit)
{
	return unit != NULL ? UINT64CONST(1) << (unit - units) : 0;
}

const Unit *
unit_from_set(UnitSet set, const Unit *like)
{
	for (const Unit *unit = units; unit < units + lengthof(units); unit++)
		if ((set & unit_set_of(unit)) != 0 && (like == NULL || unit->measure == like->measure))
			return unit;
	return NULL;
}

static Word
word_of(const char *start, size_t length)
{
	Word word = {" "};

	if (length > MAX_WORD_BYTES)
		length = 0;
	for (size_t i = 0; i < length; i++)
		word.text[i + 1] = (char) pg_ascii_tolower((unsigned char) start[i]);
	word.text[length + 1] = ' ';
	return word;
}

/* A bracket that touches the word before it is a plural, as in "item(s)". */
static bool
is_bracketed(const char *doc, const char *start, size_t length)
{
	return start > doc && strchr("([", start[-1]) != NULL &&
		   (start - 1 == doc || isspace((unsigned char) start[-2])) &&
		   (start[length] == ')' || start[length] == ']');
}

UnitSet
units_in_doc(const char *doc)
{
	const char *gaps = " \t\r\n.,;:()[]";
	Word previous = word_of(doc, 0);
	UnitSet found = 0;

	for (const char *c = doc + strspn(doc, gaps); *c != '\0'; c += strspn(c, gaps))
	{
		size_t length = strcspn(c, gaps);
		Word word = word_of(c, length);

		host_check();
		if (is_bracketed(doc, c, length))
			found |= unit_set_of(find_unit(word.text, true));
		else if (strstr(words_before, previous.text) != NULL)
			found |= unit_set_of(find_unit(word.text, false));
		else if (strstr(words_after, word.text) != NULL)
			found |= unit_set_of(find_unit(previous.text, false));
		previous = word;
		c += length;
	}
	return found;
}
