/*
 * load_versions.c
 *	  Storing an inventory's versions under their own ids, references first.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "utils/memutils.h"

#include "backend/attempt.h"
#include "backend/digest.h"
#include "backend/refusal.h"
#include "catalog/parse.h"
#include "governance/governance.h"
#include "import/load.h"
#include "registry/derived.h"

/* How much of a text a clash quotes, and how much of that precedes the first difference. */
#define EXCERPT_BYTES 120
#define EXCERPT_LEAD 40

typedef struct Loader
{
	Inventory *inventory;
	bool skip_invalid;
	Tally *tally;
	const Entry *current;
} Loader;

static const char *
excerpt(const char *text, size_t difference)
{
	size_t start = pg_mbcliplen(text, (int) difference, Max(0, (int) difference - EXCERPT_LEAD));
	int length = pg_mbcliplen(text + start, (int) strlen(text + start), EXCERPT_BYTES);

	return psprintf("%s%.*s%s", start > 0 ? "..." : "", length, text + start,
					text[start + length] != '\0' ? "..." : "");
}

/* The part of "content" that sets it apart from "other". */
static const char *
describe(const Content *content, const Content *other)
{
	const char *type = content->format->name;

	if (content->text == NULL)
		return psprintf("an erased %s schema", type);

	size_t same = 0;

	while (other->text != NULL && content->text[same] != '\0' &&
		   content->text[same] == other->text[same])
		same++;
	if (other->text == NULL || content->text[same] != other->text[same])
		return psprintf("the %s schema %s", type, excerpt(content->text, same));

	Jv *rest = jv_object();

	if (content->references != NULL)
		jv_set(rest, "references", content->references);
	if (content->metadata != NULL)
		jv_set(rest, "metadata", content->metadata);
	if (content->rule_set != NULL)
		jv_set(rest, "ruleSet", content->rule_set);
	return psprintf("the %s schema %s with %s", type, excerpt(content->text, 0), jv_text(rest));
}

static void __attribute__((noreturn))
refuse_clash(const char *message, const Version *here, const Entry *source)
{
	refuse_worded(
		REFUSE_IMPORT_CLASH,
		(Wording){
			.message = message,
			.detail = psprintf("Here, version %d of \"%s\"%s is id %d, %s.\n"
							   "In the source, version %d of \"%s\" is id %d, %s.",
							   here->version, here->subject,
							   here->state == STATE_PURGED ? " (permanently deleted)" : "",
							   here->id, describe(&here->content, &source->content),
							   source->version, source->subject.qualified, source->id,
							   describe(&source->content, &here->content)),
			.hint = "Nothing was imported. Import before anything is registered here, or into "
					"another database.",
		});
}

/* An erased text is known by its hash. */
static bool
holds_content(const Version *stored, const Content *content)
{
	Content held = stored->content;

	if (held.text == NULL &&
		QUERY("SELECT FROM schemareg.schemas WHERE id = $1 AND context = $2 AND sha256 = $3",
			  arg_int(stored->id), arg_text(stored->context),
			  arg_text(sha256_hex(content->text, strlen(content->text))))
				.count > 0)
		held.text = content->text;
	return held.text != NULL && content_equal(&held, content);
}

static void
add_schema(const Entry *entry, const Content *content, Versions targets)
{
	const char *context = entry->subject.context;
	Rows holders = QUERY(SELECT_VERSIONS "WHERE v.id = $1 AND v.context = $2 LIMIT 1",
						 arg_int(entry->id), arg_text(context));

	if (holders.count == 0)
	{
		store_add_schema(context, entry->id, content, targets);
		return;
	}

	const Version *holder = version_from_row(holders.items[0]);

	if (!holds_content(holder, content))
		refuse_clash(psprintf("id %d in context \"%s\" holds another schema", entry->id, context),
					 holder, entry);

	/* Equal references may still name other versions here, which this refuses. */
	if (holder->content.text != NULL)
		store_claim_id(context, entry->id, content, targets);
}

typedef struct Parsing
{
	const Entry *entry;
	Parsed *parsed;
} Parsing;

static void
parse_entry(void *state)
{
	const Parsing *parsing = state;
	const Entry *entry = parsing->entry;

	*parsing->parsed = parse_content(entry->subject.context, &entry->content, (ParseOptions){0});
}

/* False, after a warning, if the schema or one that it needs is invalid or missing. */
static bool
try_parse(const Entry *entry, Parsed *parsed)
{
	ErrorData *error = attempt(parse_entry, &(Parsing){entry, parsed});

	if (error == NULL)
		return true;
	if (error->sqlerrcode != ERRCODE_INVALID_PARAMETER_VALUE &&
		error->sqlerrcode != ERRCODE_PROGRAM_LIMIT_EXCEEDED)
		ReThrowError(error);
	tell_client(WARNING,
				(Wording){.message = psprintf("skipped version %d of subject \"%s\", id %d: %s",
											  entry->version, entry->subject.qualified, entry->id,
											  error->message)});
	return false;
}

static void
add_version(const Loader *loader, const Entry *entry)
{
	const char *context = entry->subject.context;
	Content content = entry->content;
	Parsed parsed;

	governance_check_import(entry->subject);
	if (!loader->skip_invalid)
		parsed = parse_content(context, &content, (ParseOptions){0});
	else if (!try_parse(entry, &parsed))
	{
		loader->tally->skipped++;
		return;
	}
	content.references = parsed.references;
	add_schema(entry, &content, parsed.targets);

	const Version *added = derived_add_version(entry->subject, entry->version, entry->id, &content,
											   parsed.schema, (Arrival){.imported = true});

	if (entry->state == STATE_DELETED)
		store_set_state(added, STATE_DELETED);
	loader->tally->added++;
}

/* An import never restores, so a version that is deleted here stays so. */
static void
update_version(const Loader *loader, const Entry *entry, Version *stored)
{
	if (stored->id != entry->id || !holds_content(stored, &entry->content))
		refuse_clash(psprintf("version %d of subject \"%s\" holds another schema", entry->version,
							  entry->subject.qualified),
					 stored, entry);

	if (entry->state == STATE_DELETED && stored->state == STATE_LIVE)
	{
		governance_check_delete(entry->subject, (Versions){&stored, 1}, false);
		store_set_state(stored, STATE_DELETED);
		loader->tally->deleted++;
	}
	else
		loader->tally->unchanged++;
}

/* Only what an import brought is taken away by one. */
static void
purge_version(const Loader *loader, const Entry *entry)
{
	const char *subject = entry->subject.qualified;
	Version *stored = store_version(subject, entry->version, STATE_DELETED);
	const Entry *successor = inventory_find(loader->inventory, subject, entry->version);

	if (stored == NULL || (entry->id >= 0 && stored->id != entry->id) ||
		(successor->state != STATE_PURGED && successor->id == stored->id) ||
		QUERY("SELECT FROM schemareg.versions WHERE key = $1 AND imported", arg_bigint(stored->key))
				.count == 0)
		return;

	governance_check_delete(entry->subject, (Versions){&stored, 1}, true);
	if (stored->state == STATE_LIVE)
		store_set_state(stored, STATE_DELETED);
	stored->state = STATE_DELETED;
	store_set_state(stored, STATE_PURGED);
	loader->tally->purged++;
}

static void load_entry(Loader *loader, Entry *entry);

/* A target that the inventory lacks may be stored already; if not, parsing says so. */
static void
load_references(Loader *loader, const Entry *entry)
{
	const Jv *references = entry->content.references;

	for (int i = 0; references != NULL && i < references->count; i++)
	{
		const Jv *reference = references->items[i];
		Subject subject =
			subject_parse_in(entry->subject.context, record_text(reference, "subject"));
		Entry *target = inventory_find(loader->inventory, subject.qualified,
									   member_int(reference, "version", 0));

		if (target != NULL && target->state != STATE_PURGED)
			load_entry(loader, target);
	}
}

/* An entry met again on the way is in a cycle, which parsing refuses as a missing target. */
static void
load_entry(Loader *loader, Entry *entry)
{
	if (entry->started)
		return;
	entry->started = true;
	host_check();

	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "schemareg import", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	const Entry *referrer = loader->current;

	loader->current = entry;
	if (entry->state == STATE_PURGED)
		purge_version(loader, entry);
	else
	{
		load_references(loader, entry);

		Version *stored = store_version(entry->subject.qualified, entry->version, STATE_DELETED);

		if (stored != NULL)
			update_version(loader, entry, stored);
		else
			add_version(loader, entry);
	}
	loader->current = referrer;
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}

/* Purges come first, to free their numbers.  Each subject's history goes in oldest first. */
static int
compare_entries(const ListCell *first, const ListCell *second)
{
	const Entry *a = lfirst(first);
	const Entry *b = lfirst(second);
	int order = (b->state == STATE_PURGED) - (a->state == STATE_PURGED);

	if (order == 0)
		order = strcmp(a->subject.qualified, b->subject.qualified);
	return order != 0 ? order : a->version - b->version;
}

static void
name_entry(void *loader)
{
	const Entry *entry = ((Loader *) loader)->current;

	if (entry != NULL)
		errcontext("importing version %d of subject \"%s\"", entry->version,
				   entry->subject.qualified);
}

void
load_versions(Inventory *inventory, bool skip_invalid, Tally *tally)
{
	Loader loader = {inventory, skip_invalid, tally, NULL};
	ErrorContextCallback place = {error_context_stack, name_entry, &loader};
	ListCell *cell;

	list_sort(inventory->entries, compare_entries);
	error_context_stack = &place;
	foreach (cell, inventory->entries)
		load_entry(&loader, lfirst(cell));
	error_context_stack = place.previous;
}
