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
