/*
 * moments.c
 *	  Between PostgreSQL's dates and times and the formats' moments.
 */
#include "postgres.h"

#include "common/int.h"
#include "utils/date.h"
#include "utils/fmgrprotos.h"
#include "utils/timestamp.h"

#include "tables/rows/moments.h"

#define EPOCH_SECONDS ((int64) (POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE) * SECS_PER_DAY)
#define NANOS_PER_MICRO 1000

bool
moments_correspond(const RowType *row, const ValueType *value)
{
	if (row->kind == ROW_INTERVAL)
		return value->kind == VALUE_DURATION;
	if (row->kind < ROW_DATE || row->kind > ROW_TIMESTAMPTZ || !value_is_temporal(value))
		return false;
	return (row->kind == ROW_TIME) == (value->kind == VALUE_TIME);
}

static Moment
moment_of_micros(int64 micros, int64 seconds)
{
	int64 rest = micros % USECS_PER_SEC;

	return (Moment){seconds + micros / USECS_PER_SEC - (rest < 0),
					(int32) ((rest < 0 ? rest + USECS_PER_SEC : rest) * NANOS_PER_MICRO)};
}

static Moment
endless(bool is_past)
{
	return (Moment){is_past ? MOMENT_MINUS_INFINITY : MOMENT_INFINITY, 0};
}

bool
moment_of_datum(const RowType *row, Datum datum, Moment *moment)
{
	if (row->kind == ROW_INTERVAL)
	{
		const Interval *interval = DatumGetIntervalP(datum);

		*moment = moment_of_micros(interval->time, (int64) interval->day * SECS_PER_DAY);
		return interval->month == 0;
	}
	if (row->kind == ROW_DATE)
	{
		DateADT date = DatumGetDateADT(datum);

		*moment = DATE_NOT_FINITE(date) ? endless(DATE_IS_NOBEGIN(date))
										: (Moment){(int64) date * SECS_PER_DAY + EPOCH_SECONDS, 0};
		return true;
	}

	int64 micros = DatumGetInt64(datum);

	*moment = TIMESTAMP_NOT_FINITE(micros)
				  ? endless(TIMESTAMP_IS_NOBEGIN(micros))
				  : moment_of_micros(micros, row->kind == ROW_TIME ? 0 : EPOCH_SECONDS);
	return true;
}

static bool
date_of_moment(Moment moment, Datum *datum)
{
	int64 days = moment.seconds / SECS_PER_DAY - EPOCH_SECONDS / SECS_PER_DAY;

	*datum = DateADTGetDatum((DateADT) days);
	return moment.seconds % SECS_PER_DAY == 0 && moment.nanos == 0 && IS_VALID_DATE(days);
}

static Datum
interval_of_micros(int64 micros)
{
	Interval *interval = palloc0(sizeof(Interval));

	interval->day = (int32) (micros / USECS_PER_DAY);
	interval->time = micros % USECS_PER_DAY;
	return IntervalPGetDatum(interval);
}

bool
datum_of_moment(const RowType *row, Moment moment, Datum *datum)
{
	bool has_epoch = row->kind != ROW_TIME && row->kind != ROW_INTERVAL;
	bool is_past = moment.seconds < 0;
	int64 micros;

	if (moment.seconds == MOMENT_INFINITY || moment.seconds == MOMENT_MINUS_INFINITY)
	{
		*datum = row->kind == ROW_DATE ? DateADTGetDatum(is_past ? DATEVAL_NOBEGIN : DATEVAL_NOEND)
									   : TimestampGetDatum(is_past ? DT_NOBEGIN : DT_NOEND);
		return has_epoch;
	}
	if (row->kind == ROW_DATE)
		return date_of_moment(moment, datum);
	if (pg_sub_s64_overflow(moment.seconds, has_epoch ? EPOCH_SECONDS : 0, &micros) ||
		pg_mul_s64_overflow(micros, USECS_PER_SEC, &micros) ||
		pg_add_s64_overflow(micros, moment.nanos / NANOS_PER_MICRO, &micros) ||
		(has_epoch && !IS_VALID_TIMESTAMP(micros)) ||
		(row->kind == ROW_TIME && (micros < 0 || micros > USECS_PER_DAY)))
		return false;

	*datum = row->kind == ROW_INTERVAL ? interval_of_micros(micros) : Int64GetDatum(micros);
	if (row->modifier >= 0)
		*datum = DirectFunctionCall2(row->kind == ROW_TIME		 ? time_scale
									 : row->kind == ROW_INTERVAL ? interval_scale
																 : timestamp_scale,
									 *datum, Int32GetDatum(row->modifier));
	return true;
}
