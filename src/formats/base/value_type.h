/*
 * value_type.h
 *	  What the JSON values of a schema stand for, in the same terms for every format.
 *
 * "decode" spells a timestamp as a string in one format, and as a count of
 * microseconds under one of Debezium's names in another.  A ValueType says that
 * both are timestamps, and the functions here read and write either spelling.
 * Types may form cycles.  A union of several types is VALUE_ANY.
 */
#ifndef SCHEMAREG_VALUE_TYPE_H
#define SCHEMAREG_VALUE_TYPE_H

#include "formats/base/iso8601.h"
#include "formats/base/json.h"

/*
 * A literal is PostgreSQL's text for a value that its natural type cannot hold,
 * such as an array of two dimensions.  In Avro and JSON Schema it is an object
 * with this one member, in place of the value.
 */
#define LITERAL_MEMBER "sql_literal"

/* In Protobuf it is an entry of this map, under the name of the field, which stays unset. */
#define LITERALS_FIELD "sql_literals"

typedef enum ValueKind
{
	VALUE_ANY,
	VALUE_BOOLEAN,
	VALUE_INTEGER,
	VALUE_FLOAT,
	VALUE_DECIMAL,
	VALUE_BYTES,
	VALUE_BITS,	 /* bytes that hold a bit string, the last bit first */
	VALUE_POINT, /* an object with x and y */
	VALUE_DATE,
	VALUE_TIME,
	VALUE_LOCAL_TIMESTAMP,
	VALUE_TIMESTAMP,
	VALUE_DURATION,
	VALUE_STRING, /* as are the next five */
	VALUE_ZONED_TIME,
	VALUE_UUID,
	VALUE_JSON_TEXT,
	VALUE_XML,
	VALUE_ENUM,
	VALUE_ARRAY,
	VALUE_MAP,
	VALUE_RECORD,
} ValueKind;

/* How a decimal, a date, a time or a duration is written. */
typedef enum Spelling
{
	SPELLED_PLAINLY,  /* a number, or ISO 8601 */
	SPELLED_COUNT,	  /* an integer of days, or of fractions of a second; also read as ISO 8601 */
	SPELLED_PARTS,	  /* an object, as google.type.Date or Debezium's VariableScaleDecimal is */
	SPELLED_SECONDS,  /* a duration such as "1.5s" */
	SPELLED_UNSCALED, /* a decimal as bytes */
} Spelling;

typedef struct ValueType ValueType;

typedef struct ValueField
{
	const char *name;
	const char *key; /* of its member in a value */
	size_t key_length;
	const ValueType *type;
	const Jv *aliases; /* an array of strings, or NULL */
	const char *doc;
	const Jv *default_value; /* as "decode" would give it; NULL unless it is simple */
	bool may_be_absent;		 /* from what "decode" gives */
} ValueField;

struct ValueType
{
	ValueKind kind;
	Spelling spelling;
	bool nullable;		/* null is one of its values */
	bool takes_literal; /* and so is an object with LITERAL_MEMBER */
	bool is_connect;	/* only Kafka Connect's or Debezium's name for it gives it its kind */
	bool in_base64;		/* bytes are; else in bytea's hex form */

	int bits;	   /* of an integer with its sign, or a float; of a bit string, or 0 if any */
	int precision; /* the digits of a decimal or the characters of a string; 0 if unbounded */
	int scale;	   /* the decimals of a decimal, or of a second */

	const ValueType *element; /* of an array or a map, or of a record's other members, if any */

	const char *name; /* of an enum or a record, without its namespace; may be NULL */
	int count;		  /* of symbols or fields */
	const char **symbols;
	const ValueField *fields;
	bool has_free_names;	  /* those may be any text, so they hold no escapes */
	bool has_symbol_prefixes; /* a symbol may start with the enum's name */
	const char *literals_key; /* of a record's LITERALS_FIELD, which is not among its fields */
};

static inline bool
value_is_temporal(const ValueType *type)
{
	return type->kind >= VALUE_DATE && type->kind <= VALUE_TIMESTAMP;
}

/* A date or timestamp may also be one of these. */
#define MOMENT_INFINITY INT64_MAX
#define MOMENT_MINUS_INFINITY INT64_MIN

extern ValueType *value_type_new(ValueType type);
extern const ValueField *value_field_named(const ValueType *record, const char *name);

/*
 * These give false or NULL if the value is not of the type, or if the type
 * cannot spell it exactly.  A duration is a Moment that may be negative.
 */
extern bool value_to_moment(const ValueType *type, const Jv *value, Moment *moment);
extern Jv *value_from_moment(const ValueType *type, Moment moment);

/* Between a decimal's spelling and a JSON number, whose decimal places are kept. */
extern const Jv *value_to_number(const ValueType *type, const Jv *value);
extern const Jv *value_from_number(const ValueType *type, const Jv *number);

extern const char *value_to_bytes(const Jv *value, size_t *length);
extern Jv *value_from_bytes(const ValueType *type, const char *data, size_t length);

#endif
