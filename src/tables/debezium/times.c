/*
 * times.c
 *	  Defaults that are dates, times and intervals, as the JDBC driver reads them.
 *
 * The text need not be of the column's type, since it is whatever was quoted
 * first in the expression.  The driver's parsers are both stricter and looser
 * than PostgreSQL's, and Java's calendar reaches further, so neither ours nor
 * the server's own can stand in for them.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "common/int.h"
#include "utils/datetime.h"

#include "tables/debezium/table.h"

#define NANOS_PER_SECOND INT64CONST(1000000000)
#define NANOS_PER_DAY (SECS_PER_DAY * NANOS_PER_SECOND)

/* The driver reads infinity and -infinity as the last and the first moment that Java has. */
#define LAST_DAY INT64CONST(365241780471)
#define FIRST_DAY INT64CONST(-365243219162)

typedef struct LocalTime
{
	int64 day;	 /* since 1970 began */
	int64 nanos; /* since midnight */
	int offset;	 /* seconds east of UTC */
} LocalTime;

static bool
skip(const char **at, const char *word)
{
	if (strncmp(*at, word, strlen(word)) != 0)
		return false;
	*at += strlen(word);
	return true;
}

/* One to nine digits. */
static bool
scan_number(const char **at, int *value)
{
	size_t count = strspn(*at, "0123456789");

	*value = 0;
	if (count == 0 || count > 9)
		return false;
	while (count-- > 0)
		*value = *value * 10 + *(*at)++ - '0';
	return true;
}

/* HH:MM:SS.fraction, in which the seconds may be left out only if "short_form" allows it. */
static bool
scan_clock(const char **at, bool short_form, int64 *nanos)
{
	int hour, minute, second = 0, fraction = 0;

	if (!scan_number(at, &hour) || !skip(at, ":") || !scan_number(at, &minute))
		return false;
	if (skip(at, ":") ? !scan_number(at, &second) : !short_form)
		return false;
	if (skip(at, "."))
	{
		const char *start = *at;

		if (!scan_number(at, &fraction))
			return false;
		for (ptrdiff_t count = *at - start; count < 9; count++)
			fraction *= 10;
	}
	if (hour > 23 || minute > 59 || second > 59)
		return false;
	*nanos = ((hour * 60 + minute) * 60 + second) * NANOS_PER_SECOND + fraction;
	return true;
}

static bool
scan_offset(const char **at, int *offset)
{
	int sign = skip(at, "-") ? -1 : skip(at, "+") ? 1 : 0;
	int hours, minutes = 0, seconds = 0;

	if (sign == 0)
		return true;
	if (!scan_number(at, &hours) || (skip(at, ":") && !scan_number(at, &minutes)) ||
		(skip(at, ":") && !scan_number(at, &seconds)) || hours > 18 || minutes > 59 || seconds > 59)
		return false;
	*offset = sign * ((hours * 60 + minutes) * 60 + seconds);
	return true;
}

/* A date, a time or both, then perhaps an offset and an era. */
static bool
parse_timestamp(const char *text, LocalTime *time)
{
	const char *at = text + strspn(text, " ");
	bool has_date = at[strspn(at, "0123456789")] == '-';
	int year = 1970, month = 1, day = 1;

	*time = (LocalTime){0};
	if (strcmp(text, "infinity") == 0 || strcmp(text, "-infinity") == 0)
	{
		*time = *text == '-' ? (LocalTime){FIRST_DAY} : (LocalTime){LAST_DAY, NANOS_PER_DAY - 1};
		return true;
	}
	if (has_date && !(scan_number(&at, &year) && skip(&at, "-") && scan_number(&at, &month) &&
					  skip(&at, "-") && scan_number(&at, &day)))
		return false;
	at += strspn(at, " ");
	if ((!has_date || isdigit((unsigned char) *at)) && !scan_clock(&at, false, &time->nanos))
		return false;
	at += strspn(at, " ");
	if (!scan_offset(&at, &time->offset))
		return false;
	at += strspn(at, " ");
	if (month < 1 || month > 12 || day < 1 || day > day_tab[isleap(year)][month - 1])
		return false;
	if (has_date && !skip(&at, "AD") && skip(&at, "BC"))
		year = 1 - year;
	if (*at != '\0' || !IS_VALID_JULIAN(year, month, day))
		return false;
	time->day = date2j(year, month, day) - UNIX_EPOCH_JDATE;
	return true;
}

static bool
parse_time(const char *text, LocalTime *time)
{
	*time = (LocalTime){.nanos = NANOS_PER_DAY - 1};
	return strcmp(text, "24:00:00") == 0 ||
		   (strcspn(text, ":") == 2 && scan_clock(&text, true, &time->nanos) && *text == '\0');
}

static bool
is_infinite(LocalTime time)
{
	return time.day == LAST_DAY || time.day == FIRST_DAY;
}

static const char *
iso_date(LocalTime time)
{
	int year, month, day;

	if (is_infinite(time))
		return time.day > 0 ? "+999999999-12-31" : "-999999999-01-01";
	j2date((int) (time.day + UNIX_EPOCH_JDATE), &year, &month, &day);

	const char *sign = year < 0 ? "-" : year > 9999 ? "+" : "";

	return psprintf("%s%04d-%02d-%02d", sign, abs(year), month, day);
}

/* With so many decimals or, for 0, as many as it needs. */
static const char *
iso_time(LocalTime time, int decimals)
{
	int seconds = (int) (time.nanos / NANOS_PER_SECOND);
	const char *fraction = psprintf("%09d", (int) (time.nanos % NANOS_PER_SECOND));

	if (decimals == 0)
	{
		for (decimals = 9; decimals > 0 && fraction[decimals - 1] == '0';)
			decimals--;
	}
	return psprintf("%02d:%02d:%02d%s%.*s", seconds / 3600, seconds / 60 % 60, seconds % 60,
					decimals > 0 ? "." : "", decimals, fraction);
}

static Jv *
iso_timestamp(LocalTime time, int decimals)
{
	return jv_string(psprintf("%sT%sZ", iso_date(time), iso_time(time, decimals)));
}

static Jv *
zoned_timestamp(LocalTime time, int32 typmod)
{
	int64 nanos = time.nanos - time.offset * NANOS_PER_SECOND + NANOS_PER_DAY;

	if (is_infinite(time))
		return NULL;
	time.day += nanos / NANOS_PER_DAY - 1;
	time.nanos = nanos % NANOS_PER_DAY;
	return iso_timestamp(time, typmod < 0 ? 6 : typmod);
}

/* A count of the unit that the schema's name gives.  An offset is ignored. */
static Jv *
count_of_units(LocalTime time, const ConnectSchema *schema)
{
	bool is_micro = strstr(schema->name, ".Micro") != NULL;
	int64 unit = is_micro ? 1000 : strstr(schema->name, ".Nano") != NULL ? 1 : 1000000;
	int64 count;

	if (!pg_mul_s64_overflow(time.day, NANOS_PER_DAY / unit, &count) &&
		!pg_add_s64_overflow(count, time.nanos / unit, &count))
		return jv_integer(count);
	if (!is_micro)
		return NULL;

	/* The whole seconds stop at the largest long, and then the fraction wraps round. */
	uint64 limit = time.day > 0 ? PG_INT64_MAX : PG_INT64_MIN;

	return jv_integer((int64) (limit + time.nanos % NANOS_PER_SECOND / unit));
}

/* The parts of an interval, in the order of ISO 8601. */
static const char *const interval_units[] = {"year", "mon", "day", "hour", "min", "sec"};

static bool
parse_interval_part(const char *text, bool is_whole, double *part)
{
	char *end;

	*part = is_whole ? (double) strtoll(text, &end, 10) : strtod(text, &end);
	return end > text && *end == '\0' && fabs(*part) <= PG_INT32_MAX;
}

static bool
parse_interval_clock(char *token, double *parts)
{
	double sign = *token == '-' ? -1 : 1;

	token += *token == '-';
	parts[5] = 0;
	for (int i = 3; i < 6 && token != NULL; i++)
	{
		if (!parse_interval_part(strsep(&token, ":"), i < 5, &parts[i]))
			return false;
		parts[i] *= sign;
	}
	return true;
}

/* Words alternate between a number, or a clock, and its unit.  What is neither is passed over. */
static bool
parse_interval(const char *text, double *parts)
{
	const char *number = "0";
	char *rest;
	int position = 0;

	for (char *token = strtok_r(pstrdup(text), " +@", &rest); token != NULL;
		 token = strtok_r(NULL, " +@", &rest), position++)
	{
		if (position % 2 == 0)
		{
			bool is_clock = strchr(token, ':') != NULL;

			number = is_clock ? "0" : token;
			if (is_clock && !parse_interval_clock(token, parts))
				return false;
			continue;
		}
		for (size_t i = 0; i < lengthof(interval_units); i++)
		{
			if (pg_strncasecmp(token, interval_units[i], strlen(interval_units[i])) == 0 &&
				!parse_interval_part(number, i < 5, &parts[i]))
				return false;
		}
	}
	return true;
}

/* Debezium adds it up in doubles, with a month of 365.25 / 12 days, and so must we. */
static Jv *
interval_default(const char *text, const ConnectSchema *schema)
{
	double parts[lengthof(interval_units)] = {0};

	if (!parse_interval(text, parts))
		return NULL;

	int64 micros = (int64) floor(parts[5] * 1e6 + 0.5);
	int64 whole = micros / USECS_PER_SEC;

	if (schema->type == CONNECT_STRING)
	{
		LocalTime fraction = {.nanos = llabs(micros % USECS_PER_SEC) * 1000};

		return jv_string(psprintf("P%dY%dM%dDT%dH%dM%s%lld%sS", (int) parts[0], (int) parts[1],
								  (int) parts[2], (int) parts[3], (int) parts[4],
								  micros < 0 ? "-" : "", llabs(whole),
								  iso_time(fraction, 0) + strlen("00:00:00")));
	}

	double days = (parts[0] * 12 + parts[1]) * (365.25 / 12) + parts[2];
	double seconds = (double) whole + (double) (micros % USECS_PER_SEC) / 1e6;
	double total = (((days * 24 + parts[3]) * 60 + parts[4]) * 60 + seconds) * 1e6;

	if (!FLOAT8_FITS_IN_INT64(total))
		return jv_integer(total > 0 ? PG_INT64_MAX : PG_INT64_MIN);
	return jv_integer((int64) total);
}

Jv *
debezium_time_default(const char *text, const DebeziumColumn *column, const ConnectSchema *schema)
{
	bool is_text = schema->type == CONNECT_STRING;
	LocalTime time;

	if (column->type == INTERVALOID)
		return interval_default(text, schema);
	if (!(column->type == TIMEOID ? parse_time(text, &time) : parse_timestamp(text, &time)))
		return NULL;
	if (column->type == TIMESTAMPTZOID)
		return zoned_timestamp(time, column->typmod);
	if (column->type == DATEOID)
		return is_text ? jv_string(psprintf("%sZ", iso_date(time))) : jv_integer((int32) time.day);
	if (!is_text)
		return count_of_units(time, schema);
	if (column->type == TIMEOID)
		return jv_string(psprintf("%sZ", iso_time(time, 0)));
	return iso_timestamp(time, 0);
}
