/*
 * envelope.h
 *	  What Debezium puts round a row.
 */
#ifndef SCHEMAREG_DEBEZIUM_ENVELOPE_H
#define SCHEMAREG_DEBEZIUM_ENVELOPE_H

#include "tables/debezium/connect.h"
#include "tables/debezium/options.h"

extern ConnectSchema *debezium_envelope(const char *name, const ConnectSchema *row,
										const DebeziumOptions *options);

/* The ConnectFields that ExtractNewRecordState appends to the row of this envelope. */
extern List *debezium_added_fields(const ConnectSchema *envelope, const FlatOptions *options);

#endif
