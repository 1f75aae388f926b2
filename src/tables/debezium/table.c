/*
 * table.c
 *	  The columns that the connector streams, and which of them are the key and the value.
 *
 * Names and types reach it in the stream.  Nullability, defaults and the key it
 * asks of the catalogs, through the JDBC driver.
 */
#include "postgres.h"

#include "tables/debezium/table.h"

#include "access/htup_details.h"
#include "access/relation.h"
#include "catalog/pg_publication.h"
#include "catalog/pg_publication_rel.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/fmgrprotos.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "backend/refusal.h"
#include "formats/jsonschema/pattern.h"

/* Enough for a thousand patterns on each of a thousand columns, but not for one that backtracks. */
#define MATCH_STEPS 100000000

/* What an expression is printed under in the connector's session, whatever ours has set. */
static const struct
{
	const char *name;
	const char *value;
} session_settings[] = {
	{"DateStyle", "ISO"},
	{"IntervalStyle", "postgres"},
	{"TimeZone", "UTC"},
	{"extra_float_digits", "2"},
	{"quote_all_identifiers", "off"},
	{"search_path", "public"},
	{"standard_conforming_strings", "on"},
};

typedef struct UniqueIndex
{
	Oid id;
	const char *name;
	bool is_primary;
	bool is_clustered;
	int column_count;
} UniqueIndex;

/* The columns that a publication sends. */
typedef struct Published
{
	Bitmapset *listed; /* NULL if it has no list for this table */
	bool generated;
} Published;

static Published
published_columns(Oid relation, const char *name)
{
	Publication *publication = GetPublicationByName(name, true);
	Published published = {0};

	if (publication == NULL)
		return published;
#if PG_VERSION_NUM >= 180000
	published.generated = publication->pubgencols_type == PUBLISH_GENCOLS_STORED;
#endif

	HeapTuple tuple = SearchSysCache2(PUBLICATIONRELMAP, ObjectIdGetDatum(relation),
									  ObjectIdGetDatum(publication->oid));

	if (!HeapTupleIsValid(tuple))
		return published;

	bool is_null;
	Datum list =
		SysCacheGetAttr(PUBLICATIONRELMAP, tuple, Anum_pg_publication_rel_prattrs, &is_null);

	if (!is_null)
		published.listed = pub_collist_to_bitmapset(NULL, list, CurrentMemoryContext);
	ReleaseSysCache(tuple);
	return published;
}

static bool
is_published(const FormData_pg_attribute *attribute, Published published)
{
	if (attribute->attisdropped)
		return false;
	if (published.listed != NULL)
		return bms_is_member(attribute->attnum, published.listed);
	return attribute->attgenerated == '\0' ||
		   (attribute->attgenerated == ATTRIBUTE_GENERATED_STORED && published.generated);
}

/* The driver looks at the column's own domain, and not at one that it is made from. */
static bool
is_required_domain(Oid type)
{
	HeapTuple tuple = SearchSysCache1(TYPEOID, ObjectIdGetDatum(type));

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for type %u", type);

	bool required = ((Form_pg_type) GETSTRUCT(tuple))->typnotnull;

	ReleaseSysCache(tuple);
	return required;
}

static const char *
default_text(Relation relation, AttrNumber number)
{
	const TupleConstr *constraints = RelationGetDescr(relation)->constr;

	for (int i = 0; constraints != NULL && i < constraints->num_defval; i++)
	{
		if (constraints->defval[i].adnum == number)
			return TextDatumGetCString(
				DirectFunctionCall2(pg_get_expr, CStringGetTextDatum(constraints->defval[i].adbin),
									ObjectIdGetDatum(RelationGetRelid(relation))));
	}
	return NULL;
}

static List *
read_columns(Relation relation, const DebeziumOptions *options)
{
	Published published = published_columns(RelationGetRelid(relation), options->publication);
	List *columns = NIL;

	for (int i = 0; i < RelationGetNumberOfAttributes(relation); i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(RelationGetDescr(relation), i);

		host_check();
		if (!is_published(attribute, published))
			continue;

		DebeziumColumn *column = palloc(sizeof(DebeziumColumn));

		*column = (DebeziumColumn){
			.name = pstrdup(NameStr(attribute->attname)),
			.type = attribute->atttypid,
			.typmod = attribute->atttypmod,
			.nullable = !attribute->attnotnull && !is_required_domain(attribute->atttypid),
			.default_text = attribute->atthasdef ? default_text(relation, attribute->attnum) : NULL,
		};
		columns = lappend(columns, column);
	}
	return columns;
}

/* The primary key comes first, then the order in which the driver lists indexes. */
static int
compare_indexes(const ListCell *a, const ListCell *b)
{
	const UniqueIndex *first = lfirst(a);
	const UniqueIndex *second = lfirst(b);

	if (first->is_primary != second->is_primary)
		return first->is_primary ? -1 : 1;
	if (first->is_clustered != second->is_clustered)
		return first->is_clustered ? -1 : 1;
	return strcmp(first->name, second->name);
}

/* Partial ones count, and so do the INCLUDE columns of any but the primary key. */
static List *
unique_indexes(Relation relation)
{
	List *indexes = NIL;
	ListCell *cell;

	foreach (cell, RelationGetIndexList(relation))
	{
		HeapTuple tuple = SearchSysCache1(INDEXRELID, ObjectIdGetDatum(lfirst_oid(cell)));

		if (!HeapTupleIsValid(tuple))
			continue;

		Form_pg_index form = (Form_pg_index) GETSTRUCT(tuple);
		UniqueIndex *index = palloc(sizeof(UniqueIndex));

		*index = (UniqueIndex){
			.id = form->indexrelid,
			.name = get_rel_name(form->indexrelid),
			.is_primary = form->indisprimary,
			.is_clustered = form->indisclustered,
			.column_count = form->indisprimary ? form->indnkeyatts : form->indnatts,
		};
		if (form->indisunique && index->name != NULL)
			indexes = lappend(indexes, index);
		ReleaseSysCache(tuple);
	}
	list_sort(indexes, compare_indexes);
	return indexes;
}

/* Debezium goes by the text, so it takes ((id)::text) for a column that it then cannot find. */
static bool
looks_like_expression(const char *text)
{
	size_t length = strlen(text);

	return length > 0 && text[length - 1] == ')' &&
		   (debezium_is_call(text) || (*text == '(' && strpbrk(text, " +*/<>=~!@#%^&|`?") != NULL));
}

/* False if the index is passed over. */
static bool
find_index_columns(const UniqueIndex *index, const Map *by_quoted_name, List **key)
{
	*key = NIL;
	for (int i = 1; i <= index->column_count; i++)
	{
		const char *printed = TextDatumGetCString(
			DirectFunctionCall3(pg_get_indexdef_ext, ObjectIdGetDatum(index->id), Int32GetDatum(i),
								BoolGetDatum(false)));
		DebeziumColumn *column = map_get_text(by_quoted_name, printed);

		if (looks_like_expression(printed))
			return false;
		if (column != NULL)
			*key = lappend(*key, column);
	}
	return true;
}

static List *
indexed_key(Relation relation, List *columns)
{
	Map by_quoted_name = {0};
	List *key;
	ListCell *cell;

	foreach (cell, columns)
		map_put_text(&by_quoted_name, quote_identifier(((DebeziumColumn *) lfirst(cell))->name),
					 lfirst(cell));
	foreach (cell, unique_indexes(relation))
	{
		if (find_index_columns(lfirst(cell), &by_quoted_name, &key))
			return key;
	}
	return NIL;
}

/* A pattern must match the whole of schema.table.column, in either case. */
static List *
matching_columns(const DebeziumTable *table, const char *option, const char *pattern,
				 Budget *budget)
{
	const char *whole = psprintf("(?i)^(?:%s)$", pattern);
	const JsPattern *compiled = js_pattern_compile(whole, strlen(whole));
	JsMatcher matcher = {0};
	List *columns = NIL;
	ListCell *cell;

	if (compiled->code == NULL)
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("option \"%s\" has the invalid regular expression \"%s\": %s", option,
						pattern, compiled->problem));
	foreach (cell, table->columns)
	{
		const DebeziumColumn *column = lfirst(cell);
		char *name = psprintf("%s.%s.%s", table->schema, table->name, column->name);

		if (js_pattern_matches(compiled, name, strlen(name), &matcher, budget))
			columns = lappend(columns, lfirst(cell));
		pfree(name);
	}
	js_matcher_release(&matcher);
	return columns;
}

/* The next of a list of patterns, in which \, is a comma that does not end one. */
static char *
next_pattern(const char **at)
{
	Bytes pattern = {0};

	for (; **at != '\0' && **at != ','; (*at)++)
	{
		if (**at == '\\' && (*at)[1] != '\0' && *++(*at) != ',')
			bytes_append_char(&pattern, '\\');
		bytes_append_char(&pattern, **at);
	}
	*at += **at == ',';
	return debezium_trimmed(bytes_text(&pattern), pattern.length);
}

/* Debezium does not look up a column that is filtered out, though it may be part of the key. */
static List *
filtered_columns(const DebeziumTable *table, const DebeziumOptions *options, Budget *budget)
{
	bool includes = options->included_columns != NULL;
	const char *at = includes ? options->included_columns : options->excluded_columns;
	const char *option = includes ? "column.include.list" : "column.exclude.list";
	Map matched = {0};
	List *columns = NIL;
	ListCell *cell;

	while (at != NULL && *at != '\0')
	{
		foreach (cell, matching_columns(table, option, next_pattern(&at), budget))
			map_put_text(&matched, ((DebeziumColumn *) lfirst(cell))->name, lfirst(cell));
	}
	foreach (cell, table->columns)
	{
		DebeziumColumn *column = lfirst(cell);

		if ((map_get_text(&matched, column->name) != NULL) == includes)
			columns = lappend(columns, column);
		else
		{
			column->nullable = true;
			column->default_text = NULL;
		}
	}
	return columns;
}

/* From table:column,column;table:column, where each name is a pattern. */
static List *
chosen_key(const DebeziumTable *table, const char *setting, Budget *budget)
{
	const char *option = "message.key.columns";
	char *entries = pstrdup(setting);
	List *key = NIL;

	while (entries != NULL && *entries != '\0')
	{
		char *columns = strsep(&entries, ";");
		const char *tables = strsep(&columns, ":");

		if (columns == NULL || *columns == '\0')
			refuse(REFUSE_INVALID_ARGUMENT,
				   psprintf("option \"%s\" needs schema.table:column,column where it has \"%s\"",
							option, tables));
		while (columns != NULL && list_length(key) <= list_length(table->columns))
		{
			const char *column = strsep(&columns, ",");
			const char *pattern = psprintf("%s.%s", debezium_trimmed(tables, strlen(tables)),
										   debezium_trimmed(column, strlen(column)));

			key = list_concat(key, matching_columns(table, option, pattern, budget));
		}
	}
	return key;
}

DebeziumTable *
debezium_read_table(Oid id, const DebeziumOptions *options)
{
	Relation relation = relation_open(id, AccessShareLock);
	DebeziumTable *table = palloc0(sizeof(DebeziumTable));
	Budget budget = {MATCH_STEPS, "matching the options' patterns"};
	char kind = relation->rd_rel->relkind;

	table->schema = get_namespace_name(RelationGetNamespace(relation));
	table->name = pstrdup(RelationGetRelationName(relation));
	if (kind != RELKIND_RELATION && kind != RELKIND_PARTITIONED_TABLE)
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("\"%s\" is not a table, and Debezium streams only tables", table->name));

	int level = NewGUCNestLevel();

	for (size_t i = 0; i < lengthof(session_settings); i++)
		set_config_option(session_settings[i].name, session_settings[i].value, PGC_USERSET,
						  PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
	table->columns = read_columns(relation, options);
	if (options->key_columns != NULL)
		table->key_columns = chosen_key(table, options->key_columns, &budget);
	if (table->key_columns == NIL)
		table->key_columns = indexed_key(relation, table->columns);
	AtEOXact_GUC(true, level);

	table->value_columns = filtered_columns(table, options, &budget);
	relation_close(relation, NoLock);
	return table;
}
