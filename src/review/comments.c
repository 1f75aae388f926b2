/*
 * comments.c
 *	  Comments as docs, for the formats whose canonical text drops them.
 */
#include "postgres.h"

#include "nodes/pg_list.h"
#include "utils/memutils.h"

#include "catalog/parse.h"
#include "catalog/source.h"
#include "formats/base/outline.h"
#include "review/comments.h"

/* The fields that still lack a doc. */
typedef struct Undocumented
{
	const FileFormat *format;
	Map by_key; /* to a list of SchemaField, since a type is listed wherever it is used */
	size_t nkeys_left;
	Map references; /* the versions that have been read */
} Undocumented;

static void
read_source(Undocumented *wanted, const char *source)
{
	if (wanted->format->is_encoded != NULL && wanted->format->is_encoded(source))
		return;

	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "schemareg comments", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	Outline outline = outline_make(wanted->format, "", source);

	MemoryContextSwitchTo(caller);
	for (int i = 0; i < outline.nkeys; i++)
	{
		List **fields = map_get_text(&wanted->by_key, outline.keys[i]);
		const Declaration *declaration = map_get_text(&outline.declarations, outline.keys[i]);
		ListCell *cell;

		if (fields == NULL || *fields == NIL)
			continue;

		const char *doc = declaration->comment != NULL ? pstrdup(declaration->comment) : NULL;

		foreach (cell, *fields)
			((SchemaField *) lfirst(cell))->doc = doc;
		*fields = NIL;
		wanted->nkeys_left--;
	}
	MemoryContextDelete(scratch);
}

static void
read_imports(Undocumented *wanted, Versions targets)
{
	host_check();
	for (int i = 0; i < targets.count && wanted->nkeys_left > 0; i++)
	{
		const Version *target = targets.items[i];
		const char *key = psprintf("%d %s", target->version, target->subject);

		if (map_get_text(&wanted->references, key) != NULL || target->content.text == NULL)
			continue;
		map_put_text(&wanted->references, key, target);
		read_source(wanted, source_of(target).text);
		if (wanted->nkeys_left > 0)
			read_imports(wanted, store_targets(target));
	}
}

AlignedFields
fields_with_comments(const Schema *schema, const char *source, Versions targets)
{
	AlignedFields fields = fields_of(schema);
	Undocumented wanted = {file_format_of(schema->format)};

	if (!wanted.format->comments_are_docs || fields.count == 0 ||
		(targets.count == 0 && strstr(source, "//") == NULL && strstr(source, "/*") == NULL))
		return fields;

	/* Aligned fields point, in order, into one listing that was made for them alone. */
	SchemaFields listing = {unconstify(SchemaField *, fields.items[0].field), fields.count};
	FieldKeys *keys = host_alloc(sizeof(FieldKeys) * fields.count);

	wanted.format->key_fields(schema, listing, keys);
	for (int i = 0; i < listing.count; i++)
	{
		if (listing.items[i].doc != NULL || keys[i].field == NULL)
			continue;

		List **alike = map_get_text(&wanted.by_key, keys[i].field);

		if (alike == NULL)
		{
			alike = palloc0(sizeof(List *));
			map_put_text(&wanted.by_key, keys[i].field, alike);
		}
		*alike = lappend(*alike, &listing.items[i]);
	}
	wanted.nkeys_left = wanted.by_key.count;
	read_source(&wanted, source);
	read_imports(&wanted, targets);
	fields_mark_deprecated(fields);
	return fields;
}

AlignedFields
fields_of_version(const Version *version)
{
	const Schema *schema = parse_version(version);

	if (!file_format_of(schema->format)->comments_are_docs)
		return fields_of(schema);
	return fields_with_comments(schema, source_of(version).text, store_targets(version));
}
