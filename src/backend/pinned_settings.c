/*
 * pinned_settings.c
 *	  The settings that a caller cannot choose for the registry's queries.
 *
 * A setting belongs here if it changes what a statement means or returns.
 * test_settings.py tries every setting that the server has, so one that a new
 * PostgreSQL brings shows up there.
 */
#include "postgres.h"

#include "utils/guc.h"

#include "backend/pinned_settings.h"

/* The value is spelt as SHOW spells it.  NULL is what RESET gives. */
typedef struct Pin
{
	const char *name;
	const char *value;
} Pin;

static const Pin meaning_pins[] = {
	{"search_path", "pg_catalog, pg_temp"},
	{"session_replication_role", "origin"}, /* or the audit triggers would not fire */
	{"gin_fuzzy_search_limit", "0"},
	{"quote_all_identifiers", "off"},
	{"standard_conforming_strings", "on"},
	{"array_nulls", "on"},
	{"transform_null_equals", "off"},
	{"DateStyle", "ISO, MDY"},
	{"IntervalStyle", "postgres"},
	{"TimeZone", "UTC"},
	{"timezone_abbreviations", "Default"},
	{"extra_float_digits", "1"},
	{"bytea_output", "hex"},
	{0},
};

/*
 * A plan made while a table was small is kept until the next ANALYZE, which
 * cannot come during a bulk import.  The cost that this puts on the scans and
 * sorts that remain would start the JIT compiler.
 */
static const Pin planner_pins[] = {
	{"enable_seqscan", "off"},
	{"enable_sort", "off"},
	{"jit", "off"},
	{0},
};

/* What only a user's function can depend on. */
static const Pin delegate_pins[] = {
	{"enable_seqscan", NULL},
	{"enable_sort", NULL},
	{"backslash_quote", "safe_encoding"},
	{"row_security", "on"},
	{"xmlbinary", "base64"},
	{"xmloption", "content"},
	{"lc_monetary", "C"},
	{"lc_numeric", "C"},
	{"lc_time", "C"},
	{"default_text_search_config", "pg_catalog.english"},
	{"plpgsql.check_asserts", "on"},
	{"plpgsql.extra_errors", "none"},
	{0},
};

/* Most have their value already, and looking is cheaper than setting. */
static void
apply_pins(const Pin *pins)
{
	for (const Pin *pin = pins; pin->name != NULL; pin++)
	{
		const char *current = GetConfigOption(pin->name, true, false);

		if (current != NULL && (pin->value == NULL || strcmp(current, pin->value) != 0))
			(void) set_config_option(pin->name, pin->value, PGC_SUSET, PGC_S_SESSION,
									 GUC_ACTION_SAVE, true, 0, false);
	}
}

void
pin_settings_for_registry(void)
{
	apply_pins(meaning_pins);
	apply_pins(planner_pins);
}

void
pin_settings_for_delegate(void)
{
	apply_pins(delegate_pins);
}
