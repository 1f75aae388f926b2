/*
 * pairing.c
 *	  Matching columns with fields, and labels with symbols.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/bytea.h"
#include "utils/float.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"
#include "utils/xml.h"

#include "backend/refusal.h"
#include "tables/escape.h"
#include "tables/rows/pairing.h"

typedef enum Likeness
{
	SAME_NAME,
	SAME_AS_ALIAS,
	SAME_WHEN_FOLDED,
} Likeness;

static Pairing *pair(Map *known, const RowType *row, const ValueType *value);

const char *
plain_name(const ValueType *owner, const char *name)
{
	return owner->has_free_names ? name : name_unescape(name);
}

const char *
folded_name(const char *name)
{
	Bytes out = {0};

	for (const char *at = name; *at != '\0'; at++)
		if (IS_HIGHBIT_SET(*at) || isalnum((unsigned char) *at))
			bytes_append_char(&out, (char) pg_ascii_tolower(*at));
	return bytes_text(&out);
}

/* The position of the column that a field answers to, or -1. */
static int
column_like(const Map *columns, const ValueType *record, const ValueField *field, Likeness likeness)
{
	const char *name = plain_name(record, field->name);
	const int *position = NULL;

	if (likeness != SAME_AS_ALIAS)
		position = map_get_text(columns, likeness == SAME_NAME ? name : folded_name(name));
	for (int i = 0; likeness == SAME_AS_ALIAS && field->aliases != NULL &&
					i < field->aliases->count && position == NULL;
		 i++)
		position =
			map_get_text(columns, folded_name(plain_name(record, field->aliases->items[i]->text)));
	return position != NULL ? *position : -1;
}

/* The columns that have no field yet.  Of two that fold alike, neither can be meant. */
static Map
open_columns(const RowType *row, const ValueField **matched, Likeness likeness)
{
	Map columns = {0};

	for (int i = 0; i < row->ncolumns; i++)
	{
		const char *name = row->columns[i].name;
		const char *key = likeness == SAME_NAME ? name : folded_name(name);
		int *position = palloc(sizeof(int));

		*position = map_get_text(&columns, key) == NULL ? i : -1;
		if (matched[i] == NULL)
			map_put_text(&columns, key, position);
	}
	return columns;
}

const ValueField **
fields_for_columns(const RowType *row, const ValueType *record)
{
	const ValueField **matched = palloc0(sizeof(ValueField *) * row->ncolumns);
	Likeness *found_by = palloc(sizeof(Likeness) * row->ncolumns);
	bool *is_taken = palloc0(record->count);

	for (Likeness likeness = SAME_NAME; likeness <= SAME_WHEN_FOLDED; likeness++)
	{
		Map columns = open_columns(row, matched, likeness);

		for (int i = 0; i < record->count; i++)
		{
			const ValueField *field = &record->fields[i];
			int column = is_taken[i] ? -1 : column_like(&columns, record, field, likeness);

			host_check();
			if (column < 0)
				continue;
			if (matched[column] != NULL && found_by[column] == likeness)
				refuse_worded(
					REFUSE_INVALID_ARGUMENT,
					(Wording){.message = psprintf("column \"%s\" could be field \"%s\" or \"%s\"",
												  row->columns[column].name, matched[column]->name,
												  field->name),
							  .hint = "Spell the column exactly as one of them."});
			matched[column] = field;
			found_by[column] = likeness;
			is_taken[i] = true;
		}
	}
	return matched;
}

/* Protobuf's style has ORDER_STATE_PAID in the enum OrderState. */
static const char *
without_prefix(const ValueType *enumeration, const char *symbol)
{
	const char *prefix = enumeration->has_symbol_prefixes ? folded_name(enumeration->name) : "";
	const char *rest = folded_name(symbol);

	return strncmp(rest, prefix, strlen(prefix)) == 0 ? rest + strlen(prefix) : rest;
}

const char **
labels_for_symbols(const RowType *row, const ValueType *enumeration)
{
	const char **matched = palloc0(sizeof(char *) * enumeration->count);
	Map exact = {0};
	Map loose = {0};

	for (int i = 0; i < row->nlabels; i++)
		map_put_text(&exact, row->labels[i].name, row->labels[i].name);
	for (int i = 0; i < enumeration->count; i++)
	{
		const char *symbol = enumeration->symbols[i];
		const char *bare =
			enumeration->has_symbol_prefixes ? constant_unescape(enumeration->name, symbol) : NULL;

		/* Protobuf's first constant is for no value, even beside a label of its name. */
		if (bare == NULL || i > 0 || strcmp(bare, "UNSPECIFIED") != 0)
			matched[i] =
				map_get_text(&exact, bare != NULL ? bare : plain_name(enumeration, symbol));
	}

	Map taken = {0};

	for (int i = 0; i < enumeration->count; i++)
		if (matched[i] != NULL)
			map_put_text(&taken, matched[i], matched[i]);
	for (int i = 0; i < row->nlabels; i++)
		if (map_get_text(&taken, row->labels[i].name) == NULL)
			map_put_text(&loose, folded_name(row->labels[i].name), row->labels[i].name);
	for (int i = 0; i < enumeration->count; i++)
		if (matched[i] == NULL)
			matched[i] = map_get_text(
				&loose,
				without_prefix(enumeration, plain_name(enumeration, enumeration->symbols[i])));
	return matched;
}

static void
pair_labels(Pairing *pairing)
{
	const ValueType *value = pairing->value;
	const char **labels = labels_for_symbols(pairing->row, value);

	for (int i = value->count - 1; i >= 0; i--)
	{
		if (labels[i] == NULL)
			continue;
		map_put_text(&pairing->labels, value->symbols[i], labels[i]);
		map_put_text(&pairing->symbols, labels[i], value->symbols[i]);
	}
}

/* What is inside a map, or a value of no one type. */
static const ValueType *
inner_type(const ValueType *outer)
{
	if (outer->element != NULL)
		return outer->element;
	return value_type_new((ValueType){VALUE_ANY, .nullable = true, .in_base64 = outer->in_base64});
}

/* Where the schema names no fields, each column is one. */
static const ValueType *
record_like(const RowType *row, const ValueType *value)
{
	ValueField *fields = palloc0(sizeof(ValueField) * row->ncolumns);
	const ValueType *type = inner_type(value);

	for (int i = 0; i < row->ncolumns; i++)
	{
		const char *name = row->columns[i].name;

		fields[i] = (ValueField){name, name, strlen(name), type, .may_be_absent = true};
	}
	return value_type_new((ValueType){VALUE_RECORD, .count = row->ncolumns, .fields = fields,
									  .has_free_names = true});
}

static void
pair_columns(Map *known, Pairing *pairing)
{
	const RowType *row = pairing->row;

	if (pairing->value->kind == VALUE_ANY || pairing->value->kind == VALUE_MAP)
		pairing->value = record_like(row, pairing->value);
	if (pairing->value->kind != VALUE_RECORD)
		return;

	const ValueField **fields = fields_for_columns(row, pairing->value);

	pairing->desc = lookup_rowtype_tupdesc_copy(row->oid, row->modifier);
	pairing->slots = palloc0(sizeof(Slot) * row->ncolumns + 1);
	for (int i = 0; i < row->ncolumns; i++)
		pairing->slots[i] =
			(Slot){fields[i] != NULL ? pair(known, row->columns[i].type, fields[i]->type) : NULL,
				   fields[i], row->columns[i].declared_type};
}

/* A type that is used at many paths is paired once, or their number could double at each level. */
static Pairing *
pair(Map *known, const RowType *row, const ValueType *value)
{
	const void *identity = value->fields != NULL ? (const void *) value->fields : value;
	Pairing *pairing = row->kind == ROW_COMPOSITE ? map_get_pair(known, row, identity) : NULL;
	Oid function;
	bool is_varlena;

	host_check();
	if (pairing != NULL)
		return pairing;
	pairing = palloc0(sizeof(Pairing));
	*pairing = (Pairing){row, value, CurrentMemoryContext};
	map_put_pair(known, row, identity, pairing);

	getTypeInputInfo(row->oid, &function, &pairing->input_parameter);
	fmgr_info(function, &pairing->input);
	getTypeOutputInfo(row->oid, &function, &is_varlena);
	fmgr_info(function, &pairing->output);
	get_typlenbyvalalign(row->oid, &pairing->length, &pairing->by_value, &pairing->alignment);

	if (row->kind == ROW_COMPOSITE)
		pair_columns(known, pairing);
	else if (row->kind == ROW_ENUM && value->kind == VALUE_ENUM)
		pair_labels(pairing);
	else if (row->kind == ROW_ARRAY && (value->kind == VALUE_ARRAY || value->kind == VALUE_ANY))
	{
		pairing->slots = palloc0(sizeof(Slot));
		pairing->slots->pairing = pair(known, row->element, inner_type(value));
		pairing->slots->declared_type = get_element_type(row->oid);
	}
	return pairing;
}

Pairing *
pair_types(const RowType *row, const ValueType *value)
{
	return pair(&(Map){0}, row, value);
}

char *
place_text(const Place *place)
{
	if (place->outer == NULL)
		return pstrdup(place->column);
	return psprintf("%s.%s", place_text(place->outer), place->column);
}

static void
set_unless(bool is_set, const char *name, const char *value)
{
	if (!is_set)
		(void) set_config_option(name, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0,
								 false);
}

/* The types whose text no setting changes.  Ending a nest level is too slow to do for these. */
static bool
has_one_text(const RowType *type)
{
	return type->kind <= ROW_BIGINT || (type->kind >= ROW_DECIMAL && type->kind <= ROW_TEXT) ||
		   type->kind == ROW_UUID || type->kind == ROW_JSONB || type->kind == ROW_ENUM;
}

char *
pairing_output(Pairing *pairing, Datum datum)
{
	if (has_one_text(pairing->row))
		return OutputFunctionCall(&pairing->output, datum);

	int level = NewGUCNestLevel();

	set_unless(DateStyle == USE_ISO_DATES, "DateStyle", "ISO");
	set_unless(IntervalStyle == INTSTYLE_ISO_8601 || pairing->row->kind < ROW_INTERVAL,
			   "IntervalStyle", "iso_8601");
	set_unless(extra_float_digits > 0, "extra_float_digits", "1");
	set_unless(bytea_output == BYTEA_OUTPUT_HEX, "bytea_output", "hex");

	char *text = OutputFunctionCall(&pairing->output, datum);

	AtEOXact_GUC(true, level);
	return text;
}

Datum
pairing_input(Pairing *pairing, const char *text)
{
	bool is_usual = Array_nulls && xmloption == XMLOPTION_CONTENT;
	int level = is_usual ? 0 : NewGUCNestLevel();

	set_unless(Array_nulls, "array_nulls", "on");
	set_unless(xmloption == XMLOPTION_CONTENT, "xmloption", "content");

	Datum datum = InputFunctionCall(&pairing->input, unconstify(char *, text),
									pairing->input_parameter, pairing->row->modifier);

	if (!is_usual)
		AtEOXact_GUC(true, level);
	return datum;
}
