/*
 * arguments.c
 *	  Subjects and versions as arguments of SQL-callable functions.
 */
#include "postgres.h"

#include "backend/refusal.h"
#include "catalog/arguments.h"
#include "catalog/config.h"
#include "catalog/store.h"

int
required_version(FunctionCallInfo fcinfo, int n, const char *name)
{
	int version = DatumGetInt32(required_datum(fcinfo, n, name));

	if (version < 1 && version != LATEST_VERSION)
		refuse(REFUSE_INVALID_VERSION, psprintf("%d", version));
	return version;
}

Subject
required_subject(FunctionCallInfo fcinfo, int n)
{
	return config_follow_alias(subject_parse(required_text(fcinfo, n, "subject")));
}

const Version *
required_id(FunctionCallInfo fcinfo)
{
	int id = DatumGetInt32(required_datum(fcinfo, 0, "id"));
	const char *context = context_parse(required_text(fcinfo, 1, "context"));
	const Version *version = store_version_with_id(context, id, NULL, STATE_PURGED);

	if (version == NULL)
		refuse(REFUSE_ID_NOT_FOUND, psprintf("%d", id));
	return version;
}
