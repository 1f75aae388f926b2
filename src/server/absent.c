/*
 * absent.c
 *	  All that "make NO_HTTP=1" builds of this folder.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/guc.h"

#include "server/server.h"

void
server_init(void)
{
	const char *database = GetConfigOption("schemareg.database", true, false);

	if (process_shared_preload_libraries_in_progress && database != NULL && database[0] != '\0')
		ereport(
			WARNING, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("schemareg.database is set, but pg_schemareg was built without its HTTP server"),
			errhint("Build it without NO_HTTP, or serve the registry by PostgREST."));
}
