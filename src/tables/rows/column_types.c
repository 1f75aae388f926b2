/*
 * column_types.c
 *	  The SQL type that a field lands in, and whether another will do.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/lsyscache.h"
#include "utils/numeric.h"

#include "tables/rows/column_types.h"
#include "tables/rows/moments.h"

/* An enum is text, so that a new symbol needs no DDL.  What is not here is jsonb. */
static const Oid natural_types[VALUE_RECORD + 1] = {
	[VALUE_BOOLEAN] = BOOLOID,
	[VALUE_BYTES] = BYTEAOID,
	[VALUE_BITS] = VARBITOID,
	[VALUE_POINT] = POINTOID,
	[VALUE_DATE] = DATEOID,
	[VALUE_TIME] = TIMEOID,
	[VALUE_LOCAL_TIMESTAMP] = TIMESTAMPOID,
	[VALUE_TIMESTAMP] = TIMESTAMPTZOID,
	[VALUE_DURATION] = INTERVALOID,
	[VALUE_STRING] = TEXTOID,
	[VALUE_ZONED_TIME] = TIMETZOID,
	[VALUE_UUID] = UUIDOID,
	[VALUE_XML] = TEXTOID,
	[VALUE_ENUM] = TEXTOID,
};

/* The digits on each side of the point. */
typedef struct Width
{
	int whole;
	int scale;
} Width;

static ColumnType
numeric_of(Width digits, bool is_bounded)
{
	int precision = digits.whole + digits.scale;

	if (!is_bounded || digits.whole < 0 || digits.scale < 0 || precision > NUMERIC_MAX_PRECISION)
		return (ColumnType){NUMERICOID, -1};
	return (ColumnType){NUMERICOID, (precision << 16 | digits.scale) + VARHDRSZ};
}

static int
digits_of_bits(int bits)
{
	return bits <= 16 ? 5 : bits <= 33 ? 10 : bits <= 64 ? 19 : 20;
}

ColumnType
column_type_for(const ValueType *value)
{
	Oid oid = natural_types[value->kind];

	if (value->kind == VALUE_INTEGER && value->bits <= 64)
		oid = value->bits <= 16 ? INT2OID : value->bits <= 32 ? INT4OID : INT8OID;
	else if (value->kind == VALUE_INTEGER || value->kind == VALUE_DECIMAL)
		return numeric_of((Width){value->precision - value->scale, value->scale},
						  value->kind == VALUE_DECIMAL && value->precision > 0);
	else if (value->kind == VALUE_FLOAT)
		oid = value->bits == 32 ? FLOAT4OID : FLOAT8OID;
	else if (value->kind == VALUE_BITS && value->bits > 0 && value->bits < 1 << 20)
		return (ColumnType){BITOID, value->bits};
	else if (value->kind == VALUE_ARRAY && value->element->kind > VALUE_ANY &&
			 value->element->kind < VALUE_ARRAY)
	{
		ColumnType element = column_type_for(value->element);

		return (ColumnType){get_array_type(element.oid), element.modifier};
	}
	return (ColumnType){OidIsValid(oid) ? oid : JSONBOID, -1};
}

static Fit
widen(ColumnType *widened, ColumnType type)
{
	*widened = type;
	return FIT_IF_WIDENED;
}

static Fit
fit_float(const RowType *column, const ValueType *value, ColumnType *widened)
{
	bool is_exact_in_double =
		value->kind == VALUE_FLOAT || (value->kind == VALUE_INTEGER && value->bits <= 53);

	/* A number of JSON has no type of its own, so the column's is as good as any. */
	if (value->kind == VALUE_DECIMAL && value->has_free_names && !value->is_connect)
		return FIT_AS_IT_IS;
	if (!is_exact_in_double)
		return FIT_NEVER;
	if (column->kind == ROW_DOUBLE || value->bits <= (value->kind == VALUE_FLOAT ? 32 : 24))
		return FIT_AS_IT_IS;
	return widen(widened, (ColumnType){FLOAT8OID, -1});
}

static Fit
fit_number(const RowType *column, const ValueType *value, ColumnType *widened)
{
	int bits = column->kind == ROW_SMALLINT ? 16 : column->kind == ROW_INTEGER ? 32 : 64;
	bool is_integer = column->kind <= ROW_BIGINT;

	if (column->kind == ROW_REAL || column->kind == ROW_DOUBLE)
		return fit_float(column, value, widened);
	if (column->kind == ROW_NUMERIC || column->oid == MONEYOID ||
		(is_integer && value->kind == VALUE_INTEGER && value->bits <= bits))
		return FIT_AS_IT_IS;
	if (is_integer && value->kind == VALUE_INTEGER)
		return widen(widened, column_type_for(value));
	if (is_integer && bits < 64 && value->kind == VALUE_FLOAT)
		return widen(widened, (ColumnType){FLOAT8OID, -1});

	Width has = is_integer ? (Width){digits_of_bits(bits), 0}
						   : (Width){column->precision - column->scale, column->scale};
	Width needs = value->kind == VALUE_INTEGER
					  ? (Width){digits_of_bits(value->bits), 0}
					  : (Width){value->precision - value->scale, value->scale};
	bool is_bounded = value->kind == VALUE_INTEGER || value->precision > 0;

	if (!is_integer && is_bounded && needs.whole <= has.whole && needs.scale <= has.scale)
		return FIT_AS_IT_IS;
	return widen(
		widened,
		numeric_of((Width){Max(has.whole, needs.whole), Max(has.scale, needs.scale)}, is_bounded));
}

/* A timestamp is not made a timestamptz, since that would have to guess its zone. */
static Fit
fit_moment(const RowType *column, const ValueType *value, ColumnType *widened)
{
	if (column->kind == ROW_DATE && value->kind != VALUE_DATE)
		return widen(widened, (ColumnType){TIMESTAMPOID, -1});
	if (column->kind != ROW_INTERVAL && column->modifier >= 0 &&
		column->modifier < Min(value->scale, 6))
		return widen(widened, (ColumnType){column->oid, -1});
	return FIT_AS_IT_IS;
}

static Fit
fit_text(const RowType *column, const ValueType *value, ColumnType *widened)
{
	bool is_bounded = value->kind == VALUE_STRING && value->precision > 0;

	if (column->modifier < 0 || (is_bounded && value->precision <= column->modifier - VARHDRSZ))
		return FIT_AS_IT_IS;
	return widen(widened, (ColumnType){TEXTOID, -1});
}

static Fit
fit_array(const RowType *column, const ValueType *value, ColumnType *widened)
{
	Fit fit = column_fit(column->element, value->element, widened);

	if (fit == FIT_IF_WIDENED)
		widened->oid = get_array_type(widened->oid);
	return fit;
}

Fit
column_fit(const RowType *column, const ValueType *value, ColumnType *widened)
{
	RowKind kind = column->kind;
	bool is_string = value->kind >= VALUE_STRING && value->kind <= VALUE_ENUM;

	if (kind == ROW_JSONB || column->oid == JSONOID)
		return FIT_AS_IT_IS;
	if (kind == ROW_TEXT)
		return fit_text(column, value, widened);
	if (kind == ROW_ARRAY)
		return value->kind == VALUE_ARRAY ? fit_array(column, value, widened) : FIT_NEVER;
	if (kind == ROW_COMPOSITE)
		return value->kind == VALUE_RECORD ? FIT_AS_IT_IS : FIT_NEVER;
	if (kind >= ROW_SMALLINT && kind <= ROW_NUMERIC && value->kind >= VALUE_INTEGER &&
		value->kind <= VALUE_DECIMAL)
		return fit_number(column, value, widened);
	if (moments_correspond(column, value))
		return fit_moment(column, value, widened);

	/* These travel as strings in a row's own schema, so a string may well be one. */
	if (is_string && kind >= ROW_DECIMAL && kind != ROW_BYTES)
		return FIT_AS_IT_IS;
	if (value->kind == VALUE_BITS && (column->oid == BITOID || column->oid == VARBITOID))
		return FIT_AS_IT_IS;
	return column->oid == column_type_for(value).oid ? FIT_AS_IT_IS : FIT_NEVER;
}
