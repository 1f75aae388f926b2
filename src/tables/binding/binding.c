/*
 * binding.c
 *	  The stored rows that tie tables to subjects.
 *
 * The event triggers are not members of the extension: the first binding makes
 * them, and the last takes them away.  So DDL costs nothing where no table is
 * bound, and pg_restore creates them last, after the keys and indexes.  A
 * member's would fire on a half-restored table against a half-loaded registry.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/namespace.h"
#include "commands/event_trigger.h"
#include "nodes/makefuncs.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "backend/changes.h"
#include "backend/query.h"
#include "backend/refusal.h"
#include "tables/binding/binding.h"
#include "tables/former.h"

#define SELECT_BINDINGS                                                                            \
	"SELECT key, schema_name, table_name, subject, subject_follows, style, schema_type, options, " \
	"on_change, digest, bound_by FROM schemareg.bound_tables "

#define COLUMN_SCHEMA_NAME 2
#define COLUMN_TABLE_NAME 3

/* A table that this transaction has bound, whose name then may have been new too. */
typedef struct NewlyBound
{
	Oid relation;
	int64 key;
} NewlyBound;

static const char *const on_change_names[] = {
	[ON_CHANGE_REGISTER] = "register", [ON_CHANGE_CHECK] = "check", [ON_CHANGE_WARN] = "warn"};

/* In TopTransactionContext, by relation and by key. */
static Map newly_bound_relations;
static Map newly_bound_keys;

OnChange
on_change_named(const char *name)
{
	for (OnChange action = ON_CHANGE_REGISTER; action <= ON_CHANGE_WARN; action++)
		if (pg_strcasecmp(name, on_change_names[action]) == 0)
			return action;
	refuse(REFUSE_INVALID_ARGUMENT,
		   psprintf("on_change must be register, check or warn, not \"%s\"", name));
}

static List *
select_bindings(const char *sql, Arg arg)
{
	Rows rows = query_run_latest(sql, (const Arg[]){arg, {0}});
	List *bindings = NIL;

	for (int i = 0; i < rows.count; i++)
	{
		Row row = rows.items[i];
		Binding *binding = palloc(sizeof(Binding));

		*binding = (Binding){row_bigint(row, 0),
							 row_text(row, 1),
							 row_text(row, 2),
							 row_text(row, 3),
							 row_bool(row, 4),
							 style_make(row_text(row, 5), row_text(row, 6), row_json(row, 7)),
							 on_change_named(row_text(row, 8)),
							 row_text(row, 9),
							 row_text(row, 10)};
		bindings = lappend(bindings, binding);
	}
	return bindings;
}

static Binding *
select_binding(const char *sql, Arg arg)
{
	List *found = select_bindings(sql, arg);

	return found != NIL ? linitial(found) : NULL;
}

List *
bindings_all(void)
{
	return select_bindings(SELECT_BINDINGS "ORDER BY schema_name, table_name, subject", (Arg){0});
}

Binding *
binding_of_subject(const char *subject)
{
	return select_binding(SELECT_BINDINGS "WHERE subject = $1", arg_text(subject));
}

Binding *
binding_with_key(int64 key)
{
	return select_binding(SELECT_BINDINGS "WHERE key = $1", arg_bigint(key));
}

static ScanKeyData
text_key(AttrNumber column, const char *text)
{
	ScanKeyData key;

	ScanKeyInit(&key, column, BTEqualStrategyNumber, F_TEXTEQ, CStringGetTextDatum(text));
	return key;
}

static List *
add_key(List *keys, int64 key)
{
	for (int i = 0; i < list_length(keys); i++)
		if (*(int64 *) list_nth(keys, i) == key)
			return keys;
	return lappend(keys, memcpy(palloc(sizeof(key)), &key, sizeof(key)));
}

/* All DDL comes this way, so it reads the index as one of a catalog, and keeps no lock. */
static List *
add_keys_named(List *keys, const char *schema, const char *name)
{
	Oid registry = get_rel_namespace(changes_watch()->write_lock);
	Oid table = get_relname_relid("bound_tables", registry);

	/* The transaction may have dropped the extension. */
	if (!OidIsValid(table))
		return keys;

	ScanKeyData columns[] = {text_key(COLUMN_SCHEMA_NAME, schema),
							 text_key(COLUMN_TABLE_NAME, name)};
	List *tuples = catalog_tuples(table, get_relname_relid("bound_tables_by_name", registry), false,
								  2, columns);

	/* The key is the first column, and never NULL. */
	for (int i = 0; i < list_length(tuples); i++)
		keys = add_key(keys, *(int64 *) GETSTRUCT((HeapTuple) list_nth(tuples, i)));
	return keys;
}

List *
binding_keys_near(Oid relation)
{
	const char *name = get_rel_name(relation);
	const char *schema = name != NULL ? get_namespace_name(get_rel_namespace(relation)) : NULL;
	List *keys = schema != NULL ? add_keys_named(NIL, schema, name) : NIL;
	List *newly = map_get(&newly_bound_relations, &relation, sizeof(relation));
	const char *old_schema;
	const char *old_name;

	if (former_relation_name(relation, &old_schema, &old_name) &&
		(schema == NULL || strcmp(schema, old_schema) != 0 || strcmp(name, old_name) != 0))
		keys = add_keys_named(keys, old_schema, old_name);
	for (int i = 0; i < list_length(newly); i++)
		keys = add_key(keys, ((NewlyBound *) list_nth(newly, i))->key);
	return keys;
}

List *
bindings_of(Oid relation)
{
	List *keys = binding_keys_near(relation);
	List *bindings = NIL;

	for (int i = 0; i < list_length(keys); i++)
	{
		Binding *binding = binding_with_key(*(int64 *) list_nth(keys, i));

		if (binding != NULL && binding_relation(binding) == relation)
			bindings = lappend(bindings, binding);
	}
	return bindings;
}

const Binding *
binding_in_style(Oid relation, const char *style, const char *schema_type)
{
	List *bindings = bindings_of(relation);
	const Binding *oldest = NULL;
	ListCell *cell;

	foreach (cell, bindings)
	{
		const Binding *binding = lfirst(cell);

		if (pg_strcasecmp(binding->style.name, style) == 0 &&
			pg_strcasecmp(binding->style.format->name, schema_type) == 0 &&
			(oldest == NULL || binding->key < oldest->key))
			oldest = binding;
	}
	return oldest;
}

Oid
binding_relation(const Binding *binding)
{
	RangeVar *name = makeRangeVar(pstrdup(binding->schema_name), pstrdup(binding->table_name), -1);
	Oid relation = RangeVarGetRelid(name, AccessShareLock, true);

	/* An index or a sequence may have taken the name. */
	if (OidIsValid(relation) && OidIsValid(get_rel_type_id(relation)))
		return relation;

	const NewlyBound *newly = map_get(&newly_bound_keys, &binding->key, sizeof(binding->key));

	relation = newly != NULL ? newly->relation
							 : former_relation_named(binding->schema_name, binding->table_name);
	if (OidIsValid(relation))
		LockRelationOid(relation, AccessShareLock);
	return OidIsValid(get_rel_type_id(relation)) ? relation : InvalidOid;
}

const char *
binding_table(const Binding *binding)
{
	return quote_qualified_identifier(binding->schema_name, binding->table_name);
}

void
binding_aim(Binding *binding, Oid relation)
{
	binding->schema_name = get_namespace_name(get_rel_namespace(relation));
	binding->table_name = get_rel_name(relation);
	if (binding->subject_follows)
		binding->subject = subject_parse(style_subject(&binding->style, relation)).qualified;
}

static void
forget_newly_bound(void *unused)
{
	newly_bound_relations = newly_bound_keys = (Map){0};
}

static void
note_newly_bound(int64 key, Oid relation)
{
	static MemoryContextCallback forgetting = {.func = forget_newly_bound};
	MemoryContext outer = MemoryContextSwitchTo(TopTransactionContext);
	NewlyBound *newly = palloc(sizeof(NewlyBound));

	*newly = (NewlyBound){relation, key};
	if (newly_bound_keys.capacity == 0)
		MemoryContextRegisterResetCallback(TopTransactionContext, &forgetting);
	map_put(&newly_bound_keys, &newly->key, sizeof(key), newly);
	map_put(&newly_bound_relations, &newly->relation, sizeof(relation),
			lappend(map_get(&newly_bound_relations, &relation, sizeof(relation)), newly));
	MemoryContextSwitchTo(outer);
}

bool
bindings_are_watched(void)
{
	return QUERY("SELECT FROM pg_event_trigger WHERE evtname IN ('schemareg_ddl', "
				 "'schemareg_drop') AND evtenabled IN ('A', 'O')")
			   .count == 2;
}

static void
set_watching(bool on)
{
	static const char *const statements[][3] = {
		{"schemareg_ddl", "DROP EVENT TRIGGER schemareg_ddl",
		 "CREATE EVENT TRIGGER schemareg_ddl ON ddl_command_end EXECUTE FUNCTION "
		 "schemareg.note_ddl(); ALTER EVENT TRIGGER schemareg_ddl ENABLE ALWAYS"},
		{"schemareg_drop", "DROP EVENT TRIGGER schemareg_drop",
		 "CREATE EVENT TRIGGER schemareg_drop ON sql_drop EXECUTE FUNCTION "
		 "schemareg.note_ddl(); ALTER EVENT TRIGGER schemareg_drop ENABLE ALWAYS"},
	};

	for (size_t i = 0; i < lengthof(statements); i++)
	{
		if (OidIsValid(get_event_trigger_oid(statements[i][0], true)))
			QUERY(statements[i][1]);
		if (on)
			QUERY(statements[i][2]);
	}
}

void
binding_store(Binding *binding, Oid relation)
{
	const Arg columns[] = {
		arg_text(binding->schema_name),	  arg_text(binding->table_name),
		arg_text(binding->subject),		  arg_bool(binding->subject_follows),
		arg_text(binding->style.name),	  arg_text(binding->style.format->name),
		arg_json(binding->style.options), arg_text(on_change_names[binding->on_change]),
		arg_text(binding->digest),		  arg_text(binding->bound_by),
		arg_bigint(binding->key),		  {0}};

	/* The audit trigger gives a new row its key. */
	Rows rows = query_run(
		binding->key != 0
			? "UPDATE schemareg.bound_tables SET (schema_name, table_name, subject, "
			  "subject_follows, style, schema_type, options, on_change, digest, bound_by, "
			  "bound_at) = ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, clock_timestamp()) "
			  "WHERE key = $11 RETURNING key"
			: "INSERT INTO schemareg.bound_tables (schema_name, table_name, subject, "
			  "subject_follows, style, schema_type, options, on_change, digest, bound_by, key, "
			  "bound_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, clock_timestamp()) "
			  "RETURNING key",
		columns);

	binding->key = row_bigint(rows.items[0], 0);
	note_newly_bound(binding->key, relation);
	if (!bindings_are_watched())
		set_watching(true);
}

void
binding_update(const Binding *binding)
{
	QUERY("UPDATE schemareg.bound_tables SET schema_name = $2, table_name = $3, subject = $4, "
		  "digest = $5 WHERE key = $1",
		  arg_bigint(binding->key), arg_text(binding->schema_name), arg_text(binding->table_name),
		  arg_text(binding->subject), arg_text(binding->digest));
}

void
binding_remove(const Binding *binding)
{
	QUERY("DELETE FROM schemareg.bound_tables WHERE key = $1", arg_bigint(binding->key));
	if (QUERY("SELECT FROM schemareg.bound_tables LIMIT 1").count == 0)
		set_watching(false);
}
