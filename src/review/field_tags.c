/*
 * field_tags.c
 *	  The tags of each field: from the text and from metadata, through references too.
 *
 * Metadata names fields as Confluent's rules do: by a full name in which * stands for
 * anything but a dot, ** for anything, and ? for one byte that is no dot.  A referenced
 * schema's metadata speaks only of the fields that it brings.
 */
#include "postgres.h"

#include "catalog/parse.h"
#include "formats/base/tag_list.h"
#include "review/field_tags.h"

#define TAGGING_STEPS 200000000
#define STEPS_PER_TAG 200

typedef struct Tagging
{
	AlignedFields fields;
	const Format *format;
	const Jv **tags;
	Map references; /* the names that have been followed */
	Budget budget;
} Tagging;

/* "reached[n]" is whether the pattern so far matches the first n bytes of the name. */
static bool
matches(Tagging *tagging, const char *pattern, const char *name)
{
	size_t length = strlen(name);

	budget_spend(&tagging->budget, (int64_t) ((length + 1) * (strlen(pattern) + 1)));

	bool *reached = palloc0(length + 1);

	reached[0] = true;
	for (const char *p = pattern; *p != '\0'; p++)
	{
		if (*p == '*')
		{
			bool crosses_dots = p[1] == '*';

			p += crosses_dots;
			for (size_t n = 1; n <= length; n++)
				reached[n] |= reached[n - 1] && (crosses_dots || name[n - 1] != '.');
			continue;
		}
		for (size_t n = length; n > 0; n--)
			reached[n] = reached[n - 1] && (*p == '?' ? name[n - 1] != '.' : name[n - 1] == *p);
		reached[0] = false;
	}

	bool result = reached[length];

	pfree(reached);
	return result;
}

static void
add_tags(Tagging *tagging, int position, const Jv *more)
{
	const Jv **tags = &tagging->tags[position];

	if (more == NULL || more->kind != JV_ARRAY)
		return;
	budget_spend(&tagging->budget,
				 STEPS_PER_TAG * (int64_t) (more->count + (*tags != NULL ? (*tags)->count : 0)));
	*tags = tags_edited(*tags, more, false);
	if ((*tags)->count == 0)
		*tags = NULL;
}

/* A path starts at the document that "reference" names, or else at the schema's own top. */
static const char *
full_name(const Tagging *tagging, const AlignedField *item, const char *reference)
{
	const AlignedField *outer = reference != NULL ? item->parent : NULL;
	const char *path = item->field->path;

	if (!tagging->format->fields_go_by_path)
		return string_printf("%s.%s", item->field->record, item->field->name);

	while (outer != NULL && outer->field->record != NULL &&
		   strcmp(outer->field->record, reference) == 0)
		outer = outer->parent;
	if (outer != NULL)
		path += strlen(outer->field->path) + strspn(path + strlen(outer->field->path), "[]{}.");
	return string_printf("$.%s", path);
}

/* "records" holds the types that a reference brings, and is NULL for the schema itself. */
static void
apply_metadata(Tagging *tagging, const Jv *named, const char *reference, const Map *records)
{
	Jv *patterns = jv_array();

	for (int i = 0; i < named->count; i++)
		if (strpbrk(named->members[i].key, "*?") != NULL)
			jv_append(patterns, jv_string(named->members[i].key));

	for (int i = 0; i < tagging->fields.count; i++)
	{
		const AlignedField *item = &tagging->fields.items[i];

		budget_spend(&tagging->budget, 16);
		if (records != NULL &&
			(item->field->record == NULL || map_get_text(records, item->field->record) == NULL))
			continue;

		const char *name = full_name(tagging, item, reference);

		add_tags(tagging, i, jv_get(named, name));
		for (int j = 0; j < patterns->count; j++)
			if (matches(tagging, patterns->items[j]->text, name))
				add_tags(tagging, i, jv_get(named, patterns->items[j]->text));
	}
}

static const Jv *
named_in_metadata(const Content *content)
{
	const Jv *named = jv_get(content->metadata, "tags");

	return named != NULL && named->kind == JV_OBJECT && named->count > 0 ? named : NULL;
}

static void
follow_reference(Tagging *tagging, const char *name, const Version *target)
{
	const Jv *named = named_in_metadata(&target->content);
	const Jv *references = target->content.references;

	host_check();
	map_put_text(&tagging->references, name, target);
	if (named != NULL)
	{
		AlignedFields brought = fields_of(parse_version(target));
		Map records = {0};

		map_put_text(&records, name, target);
		for (int i = 0; i < brought.count; i++)
			if (brought.items[i].field->record != NULL)
				map_put_text(&records, brought.items[i].field->record, target);
		apply_metadata(tagging, named, name, &records);
	}
	for (int i = 0; references != NULL && i < references->count; i++)
	{
		const char *inner = jv_get_text(references->items[i], "name");

		if (map_get_text(&tagging->references, inner) == NULL)
			follow_reference(tagging, inner, store_target(target, i));
	}
}

const Jv **
tags_of_fields(AlignedFields fields, const Content *content, Versions targets)
{
	Tagging tagging = {fields, content->format, palloc0(sizeof(Jv *) * fields.count),
					   .budget = {TAGGING_STEPS, "finding the fields' tags"}};

	for (int i = 0; i < fields.count; i++)
		add_tags(&tagging, i, fields.items[i].field->tags);
	if (named_in_metadata(content) != NULL)
		apply_metadata(&tagging, named_in_metadata(content), NULL, NULL);
	for (int i = 0; i < targets.count; i++)
	{
		const char *name = jv_get_text(content->references->items[i], "name");

		if (map_get_text(&tagging.references, name) == NULL)
			follow_reference(&tagging, name, targets.items[i]);
	}
	return tagging.tags;
}
