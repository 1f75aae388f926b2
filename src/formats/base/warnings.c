/*
 * warnings.c
 *	  Collecting the warnings of a format's review.
 */
#include "formats/base/warnings.h"

#include <string.h>

bool
warnings_are_full(const Warnings *warnings)
{
	return warnings->limit > 0 && warnings->count >= warnings->limit;
}

Finding *
warnings_add(Warnings *warnings, const char *rule, const char *path, const char *message,
			 const char *hint)
{
	budget_spend(warnings->budget, (int64_t) (strlen(path) + strlen(message)) / 2);
	if (warnings_are_full(warnings) || map_get_text(&warnings->paths, path) != NULL)
		return NULL;
	if (warnings->once_per_path)
		map_put_text(&warnings->paths, path, path);
	warnings->count++;

	Finding *finding =
		findings_add(warnings->findings, SEVERITY_WARNING, rule, path, message, hint);

	finding->version = warnings->version;
	return finding;
}
