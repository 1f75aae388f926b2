/*
 * dump.h
 *	  The lines that Kafka's command-line consumers print, as keys and values.
 */
#ifndef SCHEMAREG_DUMP_H
#define SCHEMAREG_DUMP_H

#include "formats/base/json.h"

/* Start with "next" and "end" set, and the rest zero. */
typedef struct Dump
{
	const char *next;
	const char *end;
	int line;		  /* the last one read, counted from 1 */
	int records;	  /* read so far */
	int64 min_offset; /* the least that the next record may have */
} Dump;

typedef struct TopicRecord
{
	const Jv *key;	 /* an object with a "keytype" */
	const Jv *value; /* an object, or NULL for a tombstone */
	int64 offset;	 /* -1 if the dump does not give it */
} TopicRecord;

/* False at the end.  A line that is no record is refused, with its number. */
extern bool dump_next(Dump *dump, TopicRecord *record);

/* From the key of a record of _schemas or of _dek_registry_keys.  NULL for any other. */
extern const char *record_type(const Jv *key);

#endif
