/*
 * iso8601.h
 *	  Dates and times as text, in the Gregorian years 1 to 9999.
 */
#ifndef SCHEMAREG_ISO8601_H
#define SCHEMAREG_ISO8601_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SECONDS_PER_DAY 86400

typedef enum IsoForm
{
	ISO_DATE,			 /* 2024-02-29 */
	ISO_TIME,			 /* 13:45:10.5 */
	ISO_LOCAL_TIMESTAMP, /* 2024-02-29T13:45:10.5 */
	ISO_TIMESTAMP,		 /* 2024-02-29T13:45:10.5Z */
} IsoForm;

typedef struct Moment
{
	int64_t seconds; /* since 1970 began in UTC or, for a time, since midnight */
	int32_t nanos;	 /* 0 to 999999999 */
} Moment;

/*
 * False unless the text is a real date or time in this form.  A space may stand
 * for the T.  ISO_TIMESTAMP takes any offset, and reads none as UTC.
 */
extern bool iso_parse(const char *text, size_t length, IsoForm form, Moment *moment);

/* Whether the moment is within the form's range. */
extern bool iso_can_format(Moment moment, IsoForm form);

/* With this many decimals of a second.  NULL if the moment is outside that range. */
extern char *iso_format(Moment moment, IsoForm form, int decimals);

#endif
