/*
 * pairing.h
 *	  An SQL type beside the type of a schema that its values travel as.
 *
 * Names are matched and functions looked up once, so that converting a row is a
 * walk with no searching.  Making one needs no operation.
 */
#ifndef SCHEMAREG_PAIRING_H
#define SCHEMAREG_PAIRING_H

#include "access/tupdesc.h"
#include "fmgr.h"

#include "formats/base/value_type.h"
#include "tables/row_type.h"

typedef struct Pairing Pairing;

/* A column or an array's element. */
typedef struct Slot
{
	Pairing *pairing;		 /* NULL for a column that no field matches */
	const ValueField *field; /* NULL for an element too */
	Oid declared_type;
	void *domain_cache;
} Slot;

struct Pairing
{
	const RowType *row;
	const ValueType *value;
	MemoryContext memory;

	FmgrInfo input;
	FmgrInfo output;
	Oid input_parameter;
	int16 length;
	bool by_value;
	char alignment;

	Slot *slots; /* one for each column, or one for an array */
	TupleDesc desc;

	Map symbols; /* of an enum, by the label that each stands for */
	Map labels;	 /* the reverse */
};

/* Allocates in the current memory context, which must outlast the result. */
extern Pairing *pair_types(const RowType *row, const ValueType *value);

/*
 * The field for each column, or NULL.  A name is sought as it is, then among
 * aliases, and then without its case and punctuation.
 */
extern const ValueField **fields_for_columns(const RowType *row, const ValueType *record);

/* The name of a field, or of a symbol, as SQL would write it. */
extern const char *plain_name(const ValueType *owner, const char *name);

/* orderId, order_id and "Order ID" all give orderid. */
extern const char *folded_name(const char *name);

/* The label for each symbol, or NULL, matched in the same way. */
extern const char **labels_for_symbols(const RowType *row, const ValueType *enumeration);

/* Where a conversion is, for its errors. */
typedef struct Place
{
	const struct Place *outer;
	const char *column;
} Place;

extern char *place_text(const Place *place);

/*
 * A type's own text, in a form that any session reads back.  These set what needs
 * setting at a new GUC nest level, and put it back.
 */
extern char *pairing_output(Pairing *pairing, Datum datum);
extern Datum pairing_input(Pairing *pairing, const char *text);

/* to_value.c: refuses what the schema's type cannot hold exactly. */
extern const Jv *value_of_row(Pairing *pairing, Datum row);

/* to_datum.c: a column that the value lacks comes from "base", unless that is 0. */
extern Datum row_of_value(Pairing *pairing, const Jv *value, Datum base);

/* For a value that is not null.  False if it stands for NULL all the same. */
extern bool datum_of_value(Pairing *pairing, const Jv *value, const Place *place, Datum *datum);

#endif
