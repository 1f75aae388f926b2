/*
 * moments.h
 *	  Between PostgreSQL's dates and times and the formats' moments.
 */
#ifndef SCHEMAREG_MOMENTS_H
#define SCHEMAREG_MOMENTS_H

#include "formats/base/value_type.h"
#include "tables/row_type.h"

/* Whether both are points in time, both times of day, or both lengths of time. */
extern bool moments_correspond(const RowType *row, const ValueType *value);

/* False for an interval with months, which have no fixed length. */
extern bool moment_of_datum(const RowType *row, Datum datum, Moment *moment);

/* False if the type has no such value.  What is finer than a microsecond is dropped. */
extern bool datum_of_moment(const RowType *row, Moment moment, Datum *datum);

#endif
