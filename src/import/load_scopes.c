/*
 * load_scopes.c
 *	  Storing an inventory's configs, modes and contexts.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "catalog/config.h"
#include "import/load.h"
#include "registry/scopes.h"

/*
 * REST answers for these two scopes whether or not they have a record, so one
 * that only restates what they inherit is not worth storing.
 */
static bool
always_answers(Subject scope)
{
	return scope.name[0] == '\0' && (strcmp(scope.context, DEFAULT_CONTEXT) == 0 ||
									 strcmp(scope.context, GLOBAL_CONTEXT) == 0);
}

/* The ConfigUpdate that turns the scope's record into the source's; NULL if none is needed. */
static const Jv *
config_patch(const ScopeEntry *entry, const Config *record)
{
	const char *name = member_text(entry->config, "compatibilityLevel");
	const Level *level = name != NULL ? level_named(name) : NULL;
	Jv *patch = settings_clean(entry->config);

	if (record != NULL && record->permanent == level && jv_equal(record->settings, patch))
		return NULL;
	if (record == NULL && always_answers(entry->scope))
	{
		const Config *inherited = config_in_effect(entry->scope);

		if (inherited->level == level && jv_equal(inherited->settings, patch))
			return NULL;
	}

	jv_set(patch, "compatibility", level != NULL ? jv_string(level->name) : jv_null());
	for (int i = 0; record != NULL && i < record->settings->count; i++)
		if (jv_get(patch, record->settings->members[i].key) == NULL)
			jv_set(patch, record->settings->members[i].key, jv_null());
	return patch;
}

/* NULL removes the record. */
static void
write_mode(Subject scope, const Mode *mode)
{
	if (mode != NULL)
		mode_set(scope, mode, true);
	else
		mode_delete(scope, false);
}

static void
load_config(const ScopeEntry *entry, Tally *tally)
{
	if (!entry->config_given)
		return;

	const Config *record = config_record(entry->scope);
	const Jv *patch = entry->config != NULL ? config_patch(entry, record) : NULL;

	if (entry->config != NULL ? patch == NULL : record == NULL)
		return;

	/* An earlier import may have brought the source's read-only mode with it. */
	const Mode *own_mode = mode_record(entry->scope);
	const Mode *mode = mode_in_effect(entry->scope);
	bool read_only = !mode->registers && !mode->imports;

	if (read_only)
		write_mode(entry->scope, mode_named("READWRITE"));
	if (patch != NULL)
		config_update(entry->scope, patch, 0);
	else
		config_delete(entry->scope);
	if (read_only)
		write_mode(entry->scope, own_mode);
	tally->configs++;
}

static void
load_mode(const ScopeEntry *entry, Tally *tally)
{
	if (!entry->mode_given)
		return;

	const Mode *record = mode_record(entry->scope);

	if (record == entry->mode || (record == NULL && always_answers(entry->scope) &&
								  mode_in_effect(entry->scope) == entry->mode))
		return;
	write_mode(entry->scope, entry->mode);
	tally->modes++;
}

static void
load_context(const ScopeEntry *entry, Tally *tally)
{
	if (entry->context_exists && !always_answers(entry->scope) &&
		store_add_context(entry->scope.context))
		tally->contexts++;
}

/* What the others inherit from comes first. */
static int
compare_scopes(const ListCell *first, const ListCell *second)
{
	const char *a = ((const ScopeEntry *) lfirst(first))->scope.qualified;
	const char *b = ((const ScopeEntry *) lfirst(second))->scope.qualified;
	int order = (strcmp(b, GLOBAL_SCOPE) == 0) - (strcmp(a, GLOBAL_SCOPE) == 0);

	return order != 0 ? order : strcmp(a, b);
}

static void
name_scope(void *entry)
{
	errcontext("importing the config and mode of \"%s\"", ((ScopeEntry *) entry)->scope.qualified);
}

static void
load_each(const Inventory *inventory, void (*load)(const ScopeEntry *, Tally *), Tally *tally)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "schemareg import", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	ErrorContextCallback place = {error_context_stack, name_scope, NULL};
	ListCell *cell;

	foreach (cell, inventory->scopes)
	{
		place.arg = lfirst(cell);
		error_context_stack = &place;
		load(lfirst(cell), tally);
		error_context_stack = place.previous;
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}

void
load_contexts(const Inventory *inventory, Tally *tally)
{
	load_each(inventory, load_context, tally);
}

/* Modes come last, since a read-only one would stand in the way of configs. */
void
load_scopes(Inventory *inventory, Tally *tally)
{
	list_sort(inventory->scopes, compare_scopes);
	load_each(inventory, load_config, tally);
	load_each(inventory, load_mode, tally);
}
