/*
 * table_ddl.c
 *	  table_ddl() and sync_table(): the table that a subject's messages land in.
 *
 * Nothing here opens an operation around DDL or a name's lookup, so both are the
 * caller's own: under their rights and their search_path.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "commands/tablecmds.h"
#include "executor/spi.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
#include "utils/varlena.h"

#include "backend/attempt.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "catalog/arguments.h"
#include "formats/base/connect.h"
#include "messages/subject_cache.h"
#include "tables/escape.h"
#include "tables/rows/column_types.h"
#include "tables/rows/pairing.h"
#include "tables/table_rights.h"

typedef struct Script
{
	const char *table; /* qualified and quoted */
	const ValueType *record;
	Map names; /* from folded_names */
	Map seen;  /* pairs of a composite or an enum and the type that it holds */
	Bytes text;
} Script;

static void extend_type(Script *script, const RowType *type, const ValueType *value,
						const Place *place);

static const char *
type_text(ColumnType type)
{
	return format_type_extended(type.oid, type.modifier, FORMAT_TYPE_TYPEMOD_GIVEN);
}

/* orderId and OrderID give order_id. */
static const char *
snake_case(const char *name)
{
	Bytes out = {0};

	for (const char *at = name; *at != '\0'; at++)
	{
		bool is_upper = *at >= 'A' && *at <= 'Z';
		bool after_lower =
			at > name && ((at[-1] >= 'a' && at[-1] <= 'z') || isdigit((uint8) at[-1]));
		bool ends_capitals =
			at > name && at[-1] >= 'A' && at[-1] <= 'Z' && at[1] >= 'a' && at[1] <= 'z';

		if (is_upper && (after_lower || ends_capitals))
			bytes_append_char(&out, '_');
		bytes_append_char(&out, (char) pg_ascii_tolower(*at));
	}
	return bytes_text(&out);
}

/* A field keeps its own spelling where another has the same without case and punctuation. */
static const char *
column_name(Map *names, const ValueType *record, const ValueField *field)
{
	const char *own = plain_name(record, field->name);
	const char *name = map_get_text(names, folded_name(own)) == field ? snake_case(own) : own;

	if (strlen(name) >= NAMEDATALEN)
		name = own;
	if (name[0] == '\0' || strlen(name) >= NAMEDATALEN)
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("field \"%s\" cannot be a column, whose name has 1 to %d bytes", own,
						NAMEDATALEN - 1));
	return quote_identifier(name);
}

/* Each folded name, to its field, or to the record if several have it. */
static Map
folded_names(const ValueType *record)
{
	Map names = {0};

	for (int i = 0; i < record->count; i++)
	{
		const char *name = folded_name(plain_name(record, record->fields[i].name));

		map_put_text(&names, name,
					 map_get_text(&names, name) == NULL ? (const void *) &record->fields[i]
														: record);
	}
	return names;
}

static bool
may_be_null(const ValueField *field)
{
	return field->type->nullable || field->may_be_absent;
}

typedef struct Default
{
	const ValueField *field;
	const char *text;
} Default;

static void
spell_default(void *state)
{
	Default *job = state;
	ColumnType type = column_type_for(job->field->type);
	Pairing *pairing = pair_types(row_type_of(type.oid, type.modifier), job->field->type);
	Datum datum;

	if (datum_of_value(pairing, job->field->default_value, &(Place){NULL, job->field->name},
					   &datum))
		job->text = quote_literal_cstr(pairing_output(pairing, datum));
}

/* A schema may have a default that its own type cannot hold.  NULL then, as for none. */
static const char *
default_text(const ValueField *field)
{
	Default job = {field, NULL};

	if (field->default_value != NULL && field->default_value->kind != JV_NULL)
		attempt(spell_default, &job);
	return job.text;
}

/* Without a default, a column that joins rows which are already there cannot be NOT NULL. */
static const char *
column_definition(Script *script, const ValueField *field, bool is_late)
{
	const char *value = default_text(field);

	return psprintf("%s %s%s%s%s", column_name(&script->names, script->record, field),
					type_text(column_type_for(field->type)),
					may_be_null(field) || (is_late && value == NULL) ? "" : " NOT NULL",
					value != NULL ? " DEFAULT " : "", value != NULL ? value : "");
}

static void
add_comment(Script *script, const ValueField *field)
{
	if (field->doc != NULL && field->doc[0] != '\0')
		bytes_printf(&script->text, "COMMENT ON COLUMN %s.%s IS %s;\n", script->table,
					 column_name(&script->names, script->record, field),
					 quote_literal_cstr(field->doc));
}

static void
create_table(Script *script)
{
	const ValueType *record = script->record;

	bytes_printf(&script->text, "CREATE TABLE %s (", script->table);
	for (int i = 0; i < record->count; i++)
		bytes_printf(&script->text, "%s\n    %s", i > 0 ? "," : "",
					 column_definition(script, &record->fields[i], false));
	bytes_append_text(&script->text, "\n);\n");
	for (int i = 0; i < record->count; i++)
		add_comment(script, &record->fields[i]);
}

static Fit
required_fit(const RowType *type, const ValueField *field, const Place *place, ColumnType *widened)
{
	Fit fit = column_fit(type, field->type, widened);

	if (fit == FIT_NEVER)
		refuse_worded(
			REFUSE_INCOMPATIBLE,
			(Wording){
				.message = psprintf("column \"%s\" cannot take field \"%s\" without losing data",
									place_text(place), field->name),
				.detail = psprintf("The column is of type %s, and the field needs %s.",
								   type_text((ColumnType){type->oid, type->modifier}),
								   type_text(column_type_for(field->type))),
				.hint = "Convert the column with ALTER TABLE ... USING, or rename it so that the "
						"field gets a new one."});
	return fit;
}

/* The fields that no column has, in order. */
static List *
missing_fields(const RowType *row, const ValueType *record, const ValueField **matched)
{
	bool *has_column = palloc0(record->count + 1);
	List *missing = NIL;

	for (int i = 0; i < row->ncolumns; i++)
		if (matched[i] != NULL)
			has_column[matched[i] - record->fields] = true;
	for (int i = 0; i < record->count; i++)
		if (!has_column[i])
			missing = lappend(missing, unconstify(ValueField *, &record->fields[i]));
	return missing;
}

/* PostgreSQL cannot change an attribute's type while a table uses it, so none is widened. */
static void
extend_composite(Script *script, const RowType *type, const ValueType *record, const Place *outer)
{
	const ValueField **matched = fields_for_columns(type, record);
	Map names = folded_names(record);
	ListCell *cell;

	for (int i = 0; i < type->ncolumns; i++)
	{
		Place place = {outer, type->columns[i].name};

		if (matched[i] == NULL)
			continue;
		required_fit(type->columns[i].type, matched[i], &place, &(ColumnType){0});
		extend_type(script, type->columns[i].type, matched[i]->type, &place);
	}
	foreach (cell, missing_fields(type, record, matched))
		bytes_printf(&script->text, "ALTER %s %s ADD %s %s %s;\n",
					 get_rel_relkind(type->relation) == RELKIND_COMPOSITE_TYPE ? "TYPE" : "TABLE",
					 quote_qualified_identifier(type->schema, type->name),
					 get_rel_relkind(type->relation) == RELKIND_COMPOSITE_TYPE ? "ATTRIBUTE"
																			   : "COLUMN",
					 column_name(&names, record, lfirst(cell)),
					 type_text(column_type_for(((ValueField *) lfirst(cell))->type)));
}

static void
extend_enum(Script *script, const RowType *type, const ValueType *enumeration)
{
	const char **labels = labels_for_symbols(type, enumeration);

	for (int i = enumeration->has_symbol_prefixes ? 1 : 0; i < enumeration->count; i++)
	{
		const char *symbol = enumeration->symbols[i];
		const char *bare =
			enumeration->has_symbol_prefixes ? constant_unescape(enumeration->name, symbol) : NULL;

		if (labels[i] == NULL)
			bytes_printf(&script->text, "ALTER TYPE %s ADD VALUE IF NOT EXISTS %s;\n",
						 quote_qualified_identifier(type->schema, type->name),
						 quote_literal_cstr(bare != NULL ? bare : plain_name(enumeration, symbol)));
	}
}

static void
extend_type(Script *script, const RowType *type, const ValueType *value, const Place *place)
{
	const void *members = value->kind == VALUE_ENUM ? (const void *) value->symbols : value->fields;

	host_check();
	if (type->kind == ROW_ARRAY && value->kind == VALUE_ARRAY)
		extend_type(script, type->element, value->element, place);
	if (members == NULL || map_get_pair(&script->seen, type, members) != NULL)
		return;
	map_put_pair(&script->seen, type, members, type);
	if (type->kind == ROW_COMPOSITE && value->kind == VALUE_RECORD)
		extend_composite(script, type, value, place);
	else if (type->kind == ROW_ENUM && value->kind == VALUE_ENUM)
		extend_enum(script, type, value);
}

/* Whether the column's own NOT NULL would refuse a row that lacks the value. */
static bool
refuses_null(Oid relation, const RowColumn *column, bool may_use_default)
{
	HeapTuple tuple = SearchSysCacheCopyAttNum(relation, column->number);
	const FormData_pg_attribute *attribute = (Form_pg_attribute) GETSTRUCT(tuple);

	return attribute->attnotnull &&
		   !(may_use_default && (attribute->atthasdef || attribute->attidentity != '\0'));
}

/* A domain is its owner's choice of what the column may hold, so it is not replaced. */
static void
alter_column(Script *script, Oid relation, const RowColumn *column, const ValueField *field)
{
	const char *start =
		psprintf("ALTER TABLE %s ALTER COLUMN %s", script->table, quote_identifier(column->name));
	Place place = {NULL, column->name};
	ColumnType widened;

	if (field != NULL)
	{
		if (required_fit(column->type, field, &place, &widened) == FIT_IF_WIDENED &&
			column->declared_type == column->type->oid)
			bytes_printf(&script->text, "%s TYPE %s;\n", start, type_text(widened));
		extend_type(script, column->type, field->type, &place);
	}
	if ((field == NULL || (field->type->nullable && field->type->kind != VALUE_ANY) ||
		 field->may_be_absent) &&
		refuses_null(relation, column, field == NULL))
		bytes_printf(&script->text, "%s DROP NOT NULL;\n", start);
}

static void
alter_table(Script *script, Oid relation)
{
	char kind = get_rel_relkind(relation);

	if (kind != RELKIND_RELATION && kind != RELKIND_PARTITIONED_TABLE)
		refuse(REFUSE_INVALID_ARGUMENT, psprintf("%s is not a table", script->table));

	const RowType *row = row_type_of_relation(relation);
	const ValueField **matched = fields_for_columns(row, script->record);
	ListCell *cell;

	for (int i = 0; i < row->ncolumns; i++)
		alter_column(script, relation, &row->columns[i], matched[i]);
	foreach (cell, missing_fields(row, script->record, matched))
	{
		bytes_printf(&script->text, "ALTER TABLE %s ADD COLUMN %s;\n", script->table,
					 column_definition(script, lfirst(cell), true));
		add_comment(script, lfirst(cell));
	}
}

/* Of one of Debezium's change events, the row after the change. */
static const ValueType *
record_of_call(FunctionCallInfo fcinfo)
{
	const char *subject = required_text(fcinfo, 0, "subject");
	int number = required_version(fcinfo, 2, "version");

	require_reader();

	const CachedSubject *cached = cached_subject(DEFAULT_CONTEXT, subject);
	const Schema *schema = cached_schema(cached, cached_version(cached, number, STATE_LIVE));
	const ValueType *record = schema->format->value_type(schema, NULL);

	if (record->kind != VALUE_RECORD)
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("the schema of \"%s\" is not a record, so it has no columns", subject));
	return connect_event_row(record) != NULL ? connect_event_row(record)->type : record;
}

static RangeVar *
table_of_call(FunctionCallInfo fcinfo)
{
	return makeRangeVarFromNameList(
		textToQualifiedNameList(DatumGetTextPP(required_datum(fcinfo, 1, "table_name"))));
}

/* "relation" is InvalidOid if there is no such table yet. */
static const char *
script_for(const ValueType *record, RangeVar *table, Oid relation)
{
	Script script = {.record = record, .names = folded_names(record)};

	if (OidIsValid(relation))
	{
		script.table = relation_name(relation);
		alter_table(&script, relation);
	}
	else
	{
		script.table = quote_qualified_identifier(
			table->schemaname != NULL ? table->schemaname
									  : get_namespace_name(RangeVarGetCreationNamespace(table)),
			table->relname);
		create_table(&script);
	}
	return bytes_text(&script.text);
}

PG_FUNCTION_INFO_V1(schemareg_table_ddl);
Datum
schemareg_table_ddl(PG_FUNCTION_ARGS)
{
	const ValueType *record = record_of_call(fcinfo);
	RangeVar *table = table_of_call(fcinfo);
	Oid relation = RangeVarGetRelid(table, AccessShareLock, true);

	if (OidIsValid(relation))
	{
		operation_begin();
		require_table_visible(relation);
		operation_end();
	}
	PG_RETURN_TEXT_P(cstring_to_text(script_for(record, table, relation)));
}

/*
 * A loader calls this before each batch, so a table that is up to date is only
 * looked at.  Otherwise the script is made again under the lock that it needs,
 * since another loader may have come first.  The weaker lock is given up before
 * that, or the two would wait for each other.
 */
PG_FUNCTION_INFO_V1(schemareg_sync_table);
Datum
schemareg_sync_table(PG_FUNCTION_ARGS)
{
	const ValueType *record = record_of_call(fcinfo);
	RangeVar *table = table_of_call(fcinfo);
	Oid relation = RangeVarGetRelid(table, NoLock, true);
	const char *script = script_for(record, table, relation);

	if (script[0] != '\0' && OidIsValid(relation))
	{
		UnlockRelationOid(relation, AccessShareLock);
		relation = RangeVarGetRelidExtended(table, AccessExclusiveLock, RVR_MISSING_OK,
											RangeVarCallbackOwnsRelation, NULL);
		script = script_for(record, table, relation);
	}
	if (script[0] != '\0')
	{
		SPI_connect();
		if (SPI_execute(script, false, 0) != SPI_OK_UTILITY)
			elog(ERROR, "could not run the DDL for %s", table->relname);
		SPI_finish();
	}
	PG_RETURN_TEXT_P(cstring_to_text(script));
}
