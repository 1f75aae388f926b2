/*
 * row_type.h
 *	  A row type as the formats see it: domains resolved, and each type given a kind.
 *
 * Reading one runs no user's code, checks no rights and needs no operation.  It
 * takes AccessShareLock on the relation and on those of its composite types.
 */
#ifndef SCHEMAREG_ROW_TYPE_H
#define SCHEMAREG_ROW_TYPE_H

#include "access/attnum.h"

typedef enum RowKind
{
	ROW_BOOLEAN,
	ROW_SMALLINT,
	ROW_INTEGER,
	ROW_BIGINT, /* money too, as its stored count of the smallest unit */
	ROW_REAL,
	ROW_DOUBLE,
	ROW_DECIMAL, /* numeric with a precision */
	ROW_NUMERIC,
	ROW_TEXT, /* text, varchar and char */
	ROW_BYTES,
	ROW_UUID,
	ROW_DATE,
	ROW_TIME,
	ROW_TIMESTAMP,
	ROW_TIMESTAMPTZ,
	ROW_INTERVAL,
	ROW_JSONB,
	ROW_OTHER, /* travels as its type's own text: json, ranges, inet, an array in an array */
	ROW_ENUM,
	ROW_ARRAY,
	ROW_COMPOSITE,
} RowKind;

typedef struct RowType RowType;

typedef struct RowLabel
{
	const char *name;
	Oid oid;
} RowLabel;

typedef struct RowColumn
{
	const char *name;
	AttrNumber number;
	const RowType *type;
	Oid declared_type; /* may be a domain, whose constraints a new value must pass */
	int32 declared_modifier;
	bool not_null;	  /* only in a table's own row: a composite value enforces nothing */
	bool has_default; /* only if it is NOT NULL, and the default is a constant */
	Datum default_value;
	const char *comment; /* its own, else its domain's, else NULL */
} RowColumn;

/* An enum or composite that is used in several places is one node. */
struct RowType
{
	RowKind kind;
	Oid oid;		/* never a domain */
	int32 modifier; /* the innermost domain's, if there was one */

	int precision; /* of a decimal, adjusted so that 0 <= scale <= precision */
	int scale;

	const RowType *element; /* of an array; never an array itself */

	const char *name; /* of an enum or a composite, as are the next two */
	const char *schema;
	const char *comment;

	RowLabel *labels; /* in their sort order */
	int nlabels;

	Oid relation;
	RowColumn *columns; /* without dropped ones */
	int ncolumns;
	int nattributes; /* with them */
	bool is_key;	 /* "columns" are only those of the key */
};

/* The row of a table, view or composite type.  Refuses any other relation. */
extern const RowType *row_type_of_relation(Oid relation);

/* The columns of its primary key, else of its replica identity index; NULL if it has neither. */
extern const RowType *row_type_of_key(Oid oid);

/* Any type, as the type of a value: nothing in it is NOT NULL. */
extern const RowType *row_type_of(Oid type, int32 modifier);

/* The type of a row value: a relation's, or that of an anonymous record. */
extern const RowType *row_type_of_tuple(Oid oid, int32 modifier);

/* As "public.orders", quoted where SQL needs it. */
extern char *relation_name(Oid relation);

/* A scalar that travels as a string: its own text, but ISO 8601 for an interval. */
extern char *row_value_text(const RowType *type, Datum value);

#endif
