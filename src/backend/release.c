/*
 * release.c
 *	  Whether the database's SQL objects are of the library's release.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/pg_extension.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"

#include "backend/changes.h"
#include "backend/refusal.h"
#include "backend/release.h"

/* As default_version in the control file. */
#define LIBRARY_RELEASE "0.2.0"

typedef struct Installed
{
	const char *release;
	bool committed;
} Installed;

static Installed
read_installed(void)
{
	Relation extensions = table_open(ExtensionRelationId, AccessShareLock);
	Installed installed = {"none", false};
	ScanKeyData key;
	bool is_null;

	ScanKeyInit(&key, Anum_pg_extension_extname, BTEqualStrategyNumber, F_NAMEEQ,
				CStringGetDatum("pg_schemareg"));

	SysScanDesc scan = systable_beginscan(extensions, ExtensionNameIndexId, true, NULL, 1, &key);
	HeapTuple row = systable_getnext(scan);

	if (HeapTupleIsValid(row))
		installed =
			(Installed){TextDatumGetCString(heap_getattr(row, Anum_pg_extension_extversion,
														 RelationGetDescr(extensions), &is_null)),
						!TransactionIdIsCurrentTransactionId(HeapTupleHeaderGetXmin(row->t_data))};
	systable_endscan(scan);
	table_close(extensions, AccessShareLock);
	return installed;
}

/*
 * No signal says that pg_extension has changed, so only a match is kept.  A
 * committed update is never taken back, short of dropping the extension, and
 * then its tables have other OIDs.
 */
const char *
sql_other_release(void)
{
	static Oid current_for;
	Oid registry = changes_watch()->write_lock;

	if (OidIsValid(registry) && registry == current_for)
		return NULL;

	Installed installed = read_installed();

	if (strcmp(installed.release, LIBRARY_RELEASE) != 0)
		return installed.release;
	if (installed.committed)
		current_for = registry;
	return NULL;
}

void
refuse_other_release(const char *release)
{
	refuse(REFUSE_NEEDS_UPDATE, release, LIBRARY_RELEASE);
}

bool
sql_is_current(void)
{
	return sql_other_release() == NULL;
}

void
require_current_sql(void)
{
	const char *release = sql_other_release();

	if (release != NULL)
		refuse_other_release(release);
}
