/*
 * datum.h
 *	  SQL values as JSON that no setting or PostgreSQL version changes.
 *
 * Stored audit logs are hashed over these spellings, so none may change.
 */
#ifndef SCHEMAREG_DATUM_H
#define SCHEMAREG_DATUM_H

#include "datatype/timestamp.h"

#include "formats/base/json.h"

/* Of text, integer, bigint, boolean, uuid, timestamptz, jsonb, bytea (as hex), or an array. */
extern Jv *datum_json(Datum value, Oid type);

/* A time in UTC with microseconds, and back; NULL is 0. */
extern char *time_text(TimestampTz time);
extern TimestampTz time_from_text(const char *text);

/* Since 1970, as Confluent's routes give a time. */
extern int64 time_milliseconds(TimestampTz time);

#endif
