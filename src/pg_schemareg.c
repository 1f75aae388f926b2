/*
 * pg_schemareg.c
 *	  Loading the library, and the settings that need no listener.
 */
#include "postgres.h"

#include <limits.h>

#include "fmgr.h"
#include "utils/guc.h"

#include "audit/events.h"
#include "backend/settings.h"
#include "server/server.h"

PG_MODULE_MAGIC;

PGDLLEXPORT void _PG_init(void);

int max_schema_kb;
int max_body_kb;
int max_work_kb;
int schema_cache_kb;
char *reason_setting;

void
_PG_init(void)
{
	DefineCustomIntVariable("schemareg.max_schema_size", "The longest schema text that is taken.",
							NULL, &max_schema_kb, 8 * 1024, 1, 128 * 1024, PGC_SUSET, GUC_UNIT_KB,
							NULL, NULL, NULL);
	DefineCustomIntVariable("schemareg.max_body_size", "The longest request body that is taken.",
							NULL, &max_body_kb, 16 * 1024, 1, 256 * 1024, PGC_SUSET, GUC_UNIT_KB,
							NULL, NULL, NULL);
	DefineCustomIntVariable("schemareg.max_work_memory", "The most memory that one call may hold.",
							NULL, &max_work_kb, 256 * 1024, 1024, MAX_KILOBYTES, PGC_SUSET,
							GUC_UNIT_KB, NULL, NULL, NULL);
	DefineCustomIntVariable("schemareg.schema_cache_size",
							"The memory that each backend keeps parsed schemas in.", NULL,
							&schema_cache_kb, 8 * 1024, 0, MAX_KILOBYTES, PGC_SUSET, GUC_UNIT_KB,
							NULL, NULL, NULL);
	DefineCustomStringVariable("schemareg.reason",
							   "The reason that the audit log gives for a change without one.",
							   NULL, &reason_setting, "", PGC_USERSET, 0, NULL, NULL, NULL);

	events_define_settings();
	server_init();
	MarkGUCPrefixReserved("schemareg");
}
