/*
 * options.h
 *	  The settings of a connector that bear on its schemas.
 */
#ifndef SCHEMAREG_DEBEZIUM_OPTIONS_H
#define SCHEMAREG_DEBEZIUM_OPTIONS_H

#include "formats/base/json.h"

/* The first of each is the connector's default. */
typedef enum DecimalMode
{
	DECIMALS_PRECISE,
	DECIMALS_DOUBLE,
	DECIMALS_STRING,
} DecimalMode;

typedef enum TimeMode
{
	TIMES_ADAPTIVE,
	TIMES_ADAPTIVE_TIME_MICROSECONDS,
	TIMES_MICROSECONDS,
	TIMES_NANOSECONDS,
	TIMES_ISOSTRING,
	TIMES_CONNECT,
} TimeMode;

typedef enum NameAdjustment
{
	ADJUST_NONE,
	ADJUST_AVRO,
	ADJUST_AVRO_UNICODE,
} NameAdjustment;

typedef struct ConverterOptions
{
	const char *other_class; /* NULL if the converter is Avro's */
	bool meta_data;
} ConverterOptions;

/* Those of ExtractNewRecordState. */
typedef struct FlatOptions
{
	const char *asked_by; /* a setting that means nothing without it, or NULL */
	bool marks_deletes;
	const char *add_fields;
	const char *add_fields_prefix;
} FlatOptions;

/* A text is NULL where it is not set and has no default. */
typedef struct DebeziumOptions
{
	int release; /* 306 is 3.6 */
	const char *topic_prefix;
	const char *topic_delimiter;
	const char *publication;
	NameAdjustment schema_names;
	NameAdjustment field_names;
	const char *key_columns;
	const char *included_columns;
	const char *excluded_columns;
	DecimalMode decimals;
	TimeMode times;
	int money_scale;
	bool binary_as_string;
	bool interval_as_string;
	bool hstore_as_map;
	bool includes_unknown_types;
	ConverterOptions key_converter;
	ConverterOptions value_converter;
	FlatOptions flat;
} DebeziumOptions;

extern DebeziumOptions *debezium_read_options(const Jv *settings);

/* A copy without the white space at either end, as Java's String.trim gives. */
extern char *debezium_trimmed(const char *text, size_t length);

#endif
