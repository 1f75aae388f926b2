/*
 * reach.c
 *	  From the objects that DDL touched to the bindings that it bears on.
 *
 * The search runs outwards from what was touched: from a domain or enum to the
 * tables that use it, from a parent to its children, from an index or default to
 * its table.  So its cost does not depend on how many tables are bound.
 *
 * It is not held to schemareg.max_work_memory, which must not fail DDL that has
 * nothing to do with the registry.  It keeps a few words for each object.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/dependency.h"
#include "catalog/partition.h"
#include "catalog/pg_attrdef.h"
#include "catalog/pg_class.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_depend.h"
#include "catalog/pg_index.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/hsearch.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "tables/binding/migration.h"
#include "tables/binding/reach.h"
#include "tables/former.h"

typedef struct Search
{
	MemoryContext memory; /* for what outlasts one visit */
	Oid actor;
	HTAB *seen;	   /* of Address */
	List *waiting; /* those of them that are yet to be visited */
	HTAB *by_key;  /* of Migration, once there is one */
	List *migrations;
} Search;

static HTAB *
new_set(const Search *search, Size key_size, Size entry_size)
{
	HASHCTL control = {.keysize = key_size, .entrysize = entry_size, .hcxt = search->memory};

	return hash_create("DDL search", 16, &control, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
}

static void
reach(Search *search, Oid catalog, Oid object)
{
	bool is_known;
	Address *address =
		hash_search(search->seen, &(Address){catalog, object}, HASH_ENTER, &is_known);
	MemoryContext outer = MemoryContextSwitchTo(search->memory);

	if (!is_known)
		search->waiting = lappend(search->waiting, address);
	MemoryContextSwitchTo(outer);
}

static void
add_migration(Search *search, int64 key, Oid partition)
{
	MemoryContext outer = MemoryContextSwitchTo(search->memory);
	bool is_known;

	if (search->by_key == NULL)
		search->by_key = new_set(search, sizeof(key), sizeof(Migration));

	Migration *migration = hash_search(search->by_key, &key, HASH_ENTER, &is_known);

	if (!is_known)
	{
		*migration = (Migration){key, search->actor};
		search->migrations = lappend(search->migrations, migration);
	}
	if (OidIsValid(partition))
		migration->partitions = lappend_oid(migration->partitions, partition);
	MemoryContextSwitchTo(outer);
}

static void
add_bindings_of(Search *search, Oid relation, Oid partition)
{
	List *keys = binding_keys_near(relation);

	for (int i = 0; i < list_length(keys); i++)
		add_migration(search, *(int64 *) list_nth(keys, i), partition);
}

static void
visit_table(Search *search, Oid relation, Oid row_type)
{
	List *ancestors = get_rel_relispartition(relation) ? get_partition_ancestors(relation) : NIL;
	List *children = find_inheritance_children(relation, NoLock);
	ListCell *cell;

	add_bindings_of(search, relation, InvalidOid);
	foreach (cell, ancestors)
		add_bindings_of(search, lfirst_oid(cell), relation);
	foreach (cell, children)
		reach(search, RelationRelationId, lfirst_oid(cell));
	reach(search, TypeRelationId, row_type);
}

/* An index, a sequence, or a relation that is gone. */
static void
visit_other_relation(Search *search, Oid relation)
{
	bool is_dropped = get_rel_relkind(relation) == '\0';
	ScanKeyData key = oid_key(Anum_pg_index_indexrelid, relation);
	List *index = catalog_tuples(IndexRelationId, IndexRelidIndexId, is_dropped, 1, &key);

	if (index != NIL)
		reach(search, RelationRelationId,
			  ((Form_pg_index) GETSTRUCT((HeapTuple) linitial(index)))->indrelid);
	else if (is_dropped)
		add_bindings_of(search, relation, InvalidOid);
}

static void
visit_users(Search *search, Address address)
{
	ScanKeyData keys[] = {oid_key(Anum_pg_depend_refclassid, address.catalog),
						  oid_key(Anum_pg_depend_refobjid, address.object)};
	List *tuples = catalog_tuples(DependRelationId, DependReferenceIndexId, false, 2, keys);
	ListCell *cell;

	foreach (cell, tuples)
	{
		const FormData_pg_depend *row = (Form_pg_depend) GETSTRUCT((HeapTuple) lfirst(cell));

		if (row->classid == RelationRelationId || row->classid == TypeRelationId)
			reach(search, row->classid, row->objid);
	}
}

/* Of a default or a constraint, which is reported by itself only when it is dropped. */
static void
visit_former_owner(Search *search, Address address)
{
	ScanKeyData keys[] = {oid_key(Anum_pg_depend_classid, address.catalog),
						  oid_key(Anum_pg_depend_objid, address.object)};
	List *tuples = catalog_tuples(DependRelationId, DependDependerIndexId, true, 2, keys);
	ListCell *cell;

	foreach (cell, tuples)
	{
		const FormData_pg_depend *row = (Form_pg_depend) GETSTRUCT((HeapTuple) lfirst(cell));

		if (row->deptype == DEPENDENCY_AUTO || row->deptype == DEPENDENCY_INTERNAL)
			reach(search, row->refclassid, row->refobjid);
	}
}

static void
visit(Search *search, Address address)
{
	Oid catalog = address.catalog;
	Oid row_type = catalog == RelationRelationId ? get_rel_type_id(address.object) : InvalidOid;

	if (OidIsValid(row_type))
		visit_table(search, address.object, row_type);
	else if (catalog == RelationRelationId)
		visit_other_relation(search, address.object);
	else if (catalog == TypeRelationId || catalog == NamespaceRelationId)
		visit_users(search, address);
	else if (catalog == AttrDefaultRelationId || catalog == ConstraintRelationId)
		visit_former_owner(search, address);
}

List *
migrations_reached_by(List *touches)
{
	Search search = {CurrentMemoryContext};
	MemoryContext scratch =
		AllocSetContextCreate(search.memory, "schemareg visit", ALLOCSET_DEFAULT_SIZES);

	search.seen = new_set(&search, sizeof(Address), sizeof(Address));
	MemoryContextSwitchTo(scratch);

	/* Newest first, so that a table's actor is whoever touched it last. */
	for (int i = list_length(touches) - 1; i >= 0; i--)
	{
		const Touch *touch = list_nth(touches, i);

		search.actor = touch->actor;
		reach(&search, touch->address.catalog, touch->address.object);
		while (search.waiting != NIL)
		{
			const Address *next = llast(search.waiting);

			CHECK_FOR_INTERRUPTS();
			search.waiting = list_delete_last(search.waiting);
			visit(&search, *next);
			MemoryContextReset(scratch);
		}
	}
	MemoryContextSwitchTo(search.memory);
	MemoryContextDelete(scratch);
	return search.migrations;
}
