/*
 * connect.h
 *	  The types that Kafka Connect and Debezium give by a name, on top of a format's own.
 */
#ifndef SCHEMAREG_CONNECT_H
#define SCHEMAREG_CONNECT_H

#include "formats/base/value_type.h"

#define VARIABLE_SCALE_DECIMAL "io.debezium.data.VariableScaleDecimal"

/*
 * Give a type what its Connect name says, if the name is known and suits it.
 * "properties" may hold connect.type and connect.parameters.  Either may be NULL.
 */
extern void connect_refine(ValueType *type, const char *name, const Jv *properties);

/* The field "after" of one of Debezium's change events; NULL for any other type. */
extern const ValueField *connect_event_row(const ValueType *type);

/*
 * A copy of a decoded value with those dates and times as ISO 8601, and those
 * decimals as numbers; and the reverse.  What cannot be respelled stays as it is.
 */
extern const Jv *connect_to_plain(const ValueType *type, const Jv *value);
extern const Jv *connect_from_plain(const ValueType *type, const Jv *value);

#endif
