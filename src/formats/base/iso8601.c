/*
 * iso8601.c
 *	  Dates and times as text, in the Gregorian years 1 to 9999.
 */
#include "formats/base/iso8601.h"

#include "formats/base/host.h"

/* Days from 0001-01-01 to 1970-01-01. */
#define EPOCH_DAY 719162

typedef struct Scanner
{
	const char *at;
	const char *end;
	bool failed;
} Scanner;

static int
days_before_year(int year)
{
	return (year - 1) * 365 + (year - 1) / 4 - (year - 1) / 100 + (year - 1) / 400;
}

/* Month 13 gives the length of the year. */
static int
days_before_month(int year, int month)
{
	static const int days[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
	bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);

	return days[month - 1] + (month > 2 && is_leap);
}

static bool
take(Scanner *scanner, char c)
{
	if (scanner->at == scanner->end || *scanner->at != c)
		return false;
	scanner->at++;
	return true;
}

static bool
at_digit(const Scanner *scanner)
{
	return scanner->at < scanner->end && *scanner->at >= '0' && *scanner->at <= '9';
}

/* A number of a fixed width after a separator, if one is named.  "lowest" on failure. */
static int
scan_part(Scanner *scanner, char separator, int width, int lowest, int highest)
{
	int value = 0;

	if (separator != '\0' && !take(scanner, separator))
		scanner->failed = true;
	for (; width > 0 && at_digit(scanner); width--)
		value = value * 10 + (*scanner->at++ - '0');
	if (width == 0 && value >= lowest && value <= highest)
		return value;
	scanner->failed = true;
	return lowest;
}

static int64_t
scan_date(Scanner *scanner)
{
	int year = scan_part(scanner, '\0', 4, 1, 9999);
	int month = scan_part(scanner, '-', 2, 1, 12);
	int before = days_before_month(year, month);
	int day = scan_part(scanner, '-', 2, 1, days_before_month(year, month + 1) - before);

	return (int64_t) (days_before_year(year) + before + day - 1 - EPOCH_DAY) * SECONDS_PER_DAY;
}

static int
scan_time(Scanner *scanner, int32_t *nanos)
{
	int seconds = scan_part(scanner, '\0', 2, 0, 23) * 3600;

	seconds += scan_part(scanner, ':', 2, 0, 59) * 60;
	if (!take(scanner, ':'))
		return seconds;
	seconds += scan_part(scanner, '\0', 2, 0, 59);
	if (!take(scanner, '.'))
		return seconds;

	/* Past the ninth decimal only zeros can be kept. */
	int32_t unit = 100000000;

	do
	{
		*nanos += unit * scan_part(scanner, '\0', 1, 0, unit > 0 ? 9 : 0);
		unit /= 10;
	} while (at_digit(scanner));
	return seconds;
}

/* Seconds east of UTC.  PostgreSQL writes an offset's seconds for old dates. */
static int
scan_offset(Scanner *scanner)
{
	if (take(scanner, 'Z') || take(scanner, 'z'))
		return 0;

	int sign = take(scanner, '+') ? 1 : take(scanner, '-') ? -1 : 0;

	if (sign == 0)
		return 0;

	int seconds = scan_part(scanner, '\0', 2, 0, 23) * 3600;

	if (take(scanner, ':') || at_digit(scanner))
		seconds += scan_part(scanner, '\0', 2, 0, 59) * 60;
	if (take(scanner, ':'))
		seconds += scan_part(scanner, '\0', 2, 0, 59);
	return sign * seconds;
}

bool
iso_parse(const char *text, size_t length, IsoForm form, Moment *moment)
{
	Scanner scanner = {text, text + length, false};

	*moment = (Moment){0};
	if (form != ISO_TIME)
		moment->seconds = scan_date(&scanner);
	if (form >= ISO_LOCAL_TIMESTAMP &&
		!(take(&scanner, 'T') || take(&scanner, 't') || take(&scanner, ' ')))
		return false;
	if (form != ISO_DATE)
		moment->seconds += scan_time(&scanner, &moment->nanos);
	if (form == ISO_TIMESTAMP)
		moment->seconds -= scan_offset(&scanner);
	return !scanner.failed && scanner.at == scanner.end;
}

static char *
put_part(char *at, char separator, int width, int value)
{
	if (separator != '\0')
		*at++ = separator;
	for (int i = width - 1; i >= 0; i--, value /= 10)
		at[i] = (char) ('0' + value % 10);
	return at + width;
}

/* Day 0 is 0001-01-01. */
static char *
put_date(char *at, int day)
{
	int year = day * 400 / days_before_year(401) + 1;

	while (days_before_year(year + 1) <= day)
		year++;
	day -= days_before_year(year);

	int month = day / 31 + 1;

	while (days_before_month(year, month + 1) <= day)
		month++;
	at = put_part(at, '\0', 4, year);
	at = put_part(at, '-', 2, month);
	return put_part(at, '-', 2, day - days_before_month(year, month) + 1);
}

static int64_t
first_second(IsoForm form)
{
	return form == ISO_TIME ? 0 : -(int64_t) EPOCH_DAY * SECONDS_PER_DAY;
}

bool
iso_can_format(Moment moment, IsoForm form)
{
	int64_t days = form == ISO_TIME ? 1 : days_before_year(10000);

	return moment.seconds >= first_second(form) &&
		   moment.seconds < first_second(form) + days * SECONDS_PER_DAY;
}

char *
iso_format(Moment moment, IsoForm form, int decimals)
{
	if (!iso_can_format(moment, form))
		return NULL;

	int64_t first = first_second(form);
	int second = (int) ((moment.seconds - first) % SECONDS_PER_DAY);
	char *text = host_alloc(sizeof("2024-02-29T13:45:10.123456789Z"));
	char *at = text;

	if (form != ISO_TIME)
		at = put_date(at, (int) ((moment.seconds - first) / SECONDS_PER_DAY));
	if (form == ISO_DATE)
		return text;
	at = put_part(at, form == ISO_TIME ? '\0' : 'T', 2, second / 3600);
	at = put_part(at, ':', 2, second / 60 % 60);
	at = put_part(at, ':', 2, second % 60);
	if (decimals > 0)
	{
		put_part(at, '.', 9, moment.nanos);
		at += 1 + decimals;
	}
	if (form == ISO_TIMESTAMP)
		*at++ = 'Z';
	*at = '\0';
	return text;
}
