/*
 * format.c
 *	  The list of formats, and the step budget that they share.
 */
#include "formats/base/format.h"

#include <string.h>

const Format *const all_formats[] = {
	&avro_format,
	&jsonschema_format,
	&protobuf_format,
	NULL,
};

const Format *
format_named(const char *name)
{
	for (const Format *const *format = all_formats; *format != NULL; format++)
		if (strcmp((*format)->name, name) == 0)
			return *format;
	return NULL;
}

Budget
search_budget(int64_t steps, uint64_t bytes)
{
	return (Budget){steps, "the search", host_allocated() + bytes};
}

void
budget_spend(Budget *budget, int64_t steps)
{
	host_check();
	budget->steps_left -= steps;
	if (budget->steps_left < 0)
		host_raise(FAULT_OVER_LIMIT, "%s takes more steps than the limit allows", budget->work);
	if (budget->allocated_at_most != 0 && host_allocated() > budget->allocated_at_most)
		host_raise(FAULT_OVER_LIMIT, "%s takes more memory than the limit allows", budget->work);
}

static const Schema *
schema_in_array(void *schemas, int position)
{
	return ((const Schema *const *) schemas)[position];
}

SchemaHistory
schema_history_of(const Schema *const *newest_first, int count)
{
	return (SchemaHistory){count, schema_in_array, (void *) newest_first};
}
