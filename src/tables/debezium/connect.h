/*
 * connect.h
 *	  Kafka Connect's schemas, which Debezium emits and a converter turns into Avro.
 */
#ifndef SCHEMAREG_DEBEZIUM_CONNECT_H
#define SCHEMAREG_DEBEZIUM_CONNECT_H

#include "nodes/pg_list.h"

#include "formats/base/json.h"

#define CONNECT_DECIMAL "org.apache.kafka.connect.data.Decimal"
#define CONNECT_DATE "org.apache.kafka.connect.data.Date"
#define CONNECT_TIME "org.apache.kafka.connect.data.Time"
#define CONNECT_TIMESTAMP "org.apache.kafka.connect.data.Timestamp"

typedef enum ConnectType
{
	CONNECT_BOOLEAN,
	CONNECT_INT16,
	CONNECT_INT32,
	CONNECT_INT64,
	CONNECT_FLOAT32,
	CONNECT_FLOAT64,
	CONNECT_STRING,
	CONNECT_BYTES,
	CONNECT_ARRAY,
	CONNECT_MAP,
	CONNECT_STRUCT,
} ConnectType;

typedef struct ConnectSchema
{
	ConnectType type;
	bool optional;
	const char *name; /* this and the other pointers may be NULL */
	int version;	  /* 0 for none */
	const char *doc;
	Jv *parameters;					  /* an object of strings */
	const Jv *default_value;		  /* as Avro spells it */
	const struct ConnectSchema *keys; /* of a map */
	const struct ConnectSchema *items;
	List *fields;  /* of ConnectField */
	int precision; /* of a decimal, as its parameters give them */
	int scale;
} ConnectSchema;

typedef struct ConnectField
{
	const char *name;
	const ConnectSchema *schema;
} ConnectField;

extern ConnectSchema *connect_schema(ConnectType type);

/* Of version 1. */
extern ConnectSchema *connect_named(ConnectType type, const char *name);

/* A copy that may be null. */
extern ConnectSchema *connect_optional(const ConnectSchema *schema);

extern void connect_add_field(ConnectSchema *record, const char *name, const ConnectSchema *schema);
extern void connect_set_parameter(ConnectSchema *schema, const char *name, const char *value);

/* NULL if the struct has no such field. */
extern const ConnectSchema *connect_field(const ConnectSchema *record, const char *name);

/* A finite number as Java prints it, or the string that stands for another. */
extern Jv *connect_float(double value, bool single);

/* The text that Confluent's AvroConverter registers.  "meta_data" keeps the connect.* keys. */
extern char *connect_to_avro(const ConnectSchema *schema, bool meta_data);

#endif
