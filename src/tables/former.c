/*
 * former.c
 *	  The catalogs as they would be without this transaction's own changes.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_attribute.h"
#include "catalog/pg_class.h"
#include "catalog/pg_enum.h"
#include "catalog/pg_namespace.h"
#include "utils/fmgroids.h"
#include "utils/fmgrprotos.h"
#include "utils/snapmgr.h"

#include "tables/former.h"

List *
catalog_tuples(Oid catalog, Oid index, bool former, int nkeys, ScanKey keys)
{
	Relation relation = table_open(catalog, AccessShareLock);
	List *tuples = NIL;
	HeapTuple tuple;

	/* A snapshot at the first command sees all that others committed, and nothing of ours. */
	PushCopiedSnapshot(GetCatalogSnapshot(catalog));
	if (former)
		GetActiveSnapshot()->curcid = FirstCommandId;

	SysScanDesc scan = systable_beginscan(relation, index, true, GetActiveSnapshot(), nkeys, keys);

	while ((tuple = systable_getnext(scan)) != NULL)
		tuples = lappend(tuples, heap_copytuple(tuple));
	systable_endscan(scan);
	PopActiveSnapshot();
	table_close(relation, AccessShareLock);
	return tuples;
}

ScanKeyData
oid_key(AttrNumber column, Oid value)
{
	ScanKeyData key;

	ScanKeyInit(&key, column, BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(value));
	return key;
}

static const void *
former_row(Oid catalog, Oid index, int nkeys, ScanKey keys)
{
	List *tuples = catalog_tuples(catalog, index, true, nkeys, keys);

	return tuples != NIL ? GETSTRUCT((HeapTuple) linitial(tuples)) : NULL;
}

const char *
former_column_name(Oid relation, AttrNumber column)
{
	ScanKeyData keys[2] = {oid_key(Anum_pg_attribute_attrelid, relation)};

	ScanKeyInit(&keys[1], Anum_pg_attribute_attnum, BTEqualStrategyNumber, F_INT2EQ,
				Int16GetDatum(column));

	const FormData_pg_attribute *row =
		former_row(AttributeRelationId, AttributeRelidNumIndexId, 2, keys);

	return row != NULL ? NameStr(row->attname) : NULL;
}

const char *
former_label(Oid label)
{
	ScanKeyData key = oid_key(Anum_pg_enum_oid, label);
	const FormData_pg_enum *row = former_row(EnumRelationId, EnumOidIndexId, 1, &key);

	return row != NULL ? NameStr(row->enumlabel) : NULL;
}

bool
former_relation_name(Oid relation, const char **schema, const char **name)
{
	ScanKeyData key = oid_key(Anum_pg_class_oid, relation);
	const FormData_pg_class *row = former_row(RelationRelationId, ClassOidIndexId, 1, &key);

	if (row == NULL)
		return false;
	key = oid_key(Anum_pg_namespace_oid, row->relnamespace);

	const FormData_pg_namespace *space =
		former_row(NamespaceRelationId, NamespaceOidIndexId, 1, &key);

	if (space == NULL)
		return false;
	*schema = NameStr(space->nspname);
	*name = NameStr(row->relname);
	return true;
}

static ScanKeyData
name_key(AttrNumber column, const char *name)
{
	ScanKeyData key;

	ScanKeyInit(&key, column, BTEqualStrategyNumber, F_NAMEEQ,
				DirectFunctionCall1(namein, CStringGetDatum(name)));
	return key;
}

Oid
former_relation_named(const char *schema, const char *name)
{
	ScanKeyData key = name_key(Anum_pg_namespace_nspname, schema);
	const FormData_pg_namespace *space =
		former_row(NamespaceRelationId, NamespaceNameIndexId, 1, &key);

	if (space == NULL)
		return InvalidOid;

	ScanKeyData keys[] = {name_key(Anum_pg_class_relname, name),
						  oid_key(Anum_pg_class_relnamespace, space->oid)};
	const FormData_pg_class *row = former_row(RelationRelationId, ClassNameNspIndexId, 2, keys);

	return row != NULL ? row->oid : InvalidOid;
}
