/*
 * column_types.h
 *	  The SQL type that a field lands in, and whether another will do.
 */
#ifndef SCHEMAREG_COLUMN_TYPES_H
#define SCHEMAREG_COLUMN_TYPES_H

#include "formats/base/value_type.h"
#include "tables/row_type.h"

typedef struct ColumnType
{
	Oid oid;
	int32 modifier;
} ColumnType;

typedef enum Fit
{
	FIT_AS_IT_IS,
	FIT_IF_WIDENED,
	FIT_NEVER, /* no type holds both what the column has and what the field brings */
} Fit;

extern ColumnType column_type_for(const ValueType *value);

/* Does not look inside an enum or a composite. */
extern Fit column_fit(const RowType *column, const ValueType *value, ColumnType *widened);

#endif
