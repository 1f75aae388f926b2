/*
 * diff.c
 *	  What changed between two versions of a subject.
 */
#include "postgres.h"

#include "backend/operation.h"
#include "backend/result.h"
#include "catalog/arguments.h"
#include "review/comments.h"
#include "review/diff.h"
#include "review/repeats.h"

PG_FUNCTION_INFO_V1(schemareg_diff);

static List *
add(List *differences, const char *path, const char *change, const char *before, const char *after)
{
	Difference *difference = host_alloc(sizeof(Difference));

	*difference = (Difference){path, change, before, after};
	return lappend(differences, difference);
}

static List *
note(List *differences, const char *path, const char *change, const char *before, const char *after)
{
	if (before == after || (before != NULL && after != NULL && strcmp(before, after) == 0))
		return differences;
	return add(differences, path, change, before, after);
}

static const char *
json_or_null(const Jv *value)
{
	return value == NULL ? NULL : jv_text(value);
}

static List *
note_json(List *differences, const char *path, const char *change, const Jv *before,
		  const Jv *after)
{
	if (jv_equal(before, after))
		return differences;
	return note(differences, path, change, json_or_null(before), json_or_null(after));
}

static List *
note_flag(List *differences, const char *path, const char *change, bool before, bool after)
{
	return note(differences, path, change, before ? "true" : "false", after ? "true" : "false");
}

/* Not by way of note(), since two texts that are cut short may look alike. */
static List *
diff_partners(List *list, const AlignedField *item, Repeats *repeats)
{
	const SchemaField *before = item->partner->field;
	const SchemaField *after = item->field;
	const char *path = after->path;

	list = note(list, path, "renamed", before->name, after->name);
	if (item->differs.type)
		list = add(list, path, "type", repeats_text(repeats, before->type),
				   repeats_text(repeats, after->type));
	list = note_flag(list, path, "nullable", before->nullable, after->nullable);
	list = note_flag(list, path, "required", before->required, after->required);
	if (item->differs.default_value)
		list = add(list, path, "default", repeats_json(repeats, before->default_value),
				   repeats_json(repeats, after->default_value));
	if (item->differs.symbols)
		list = add(list, path, "symbols", repeats_json(repeats, before->symbols),
				   repeats_json(repeats, after->symbols));
	if (item->differs.aliases)
		list = add(list, path, "aliases", repeats_json(repeats, before->aliases),
				   repeats_json(repeats, after->aliases));
	list = note_flag(list, path, "deprecated", item->partner->deprecated, item->deprecated);
	if (item->differs.doc)
		list = add(list, path, "doc", repeats_text(repeats, before->doc),
				   repeats_text(repeats, after->doc));
	return list;
}

static List *
diff_fields(const Version *before, const Version *after)
{
	Alignment alignment = align_fields(fields_of_version(before), fields_of_version(after));
	List *list = NIL;
	Repeats repeats = {0};

	for (int i = 0; i < alignment.before.count; i++)
	{
		const AlignedField *item = &alignment.before.items[i];

		if (item->partner == NULL)
			list = note(list, item->field->path, "removed",
						repeats_text(&repeats, item->field->type), NULL);
	}
	for (int i = 0; i < alignment.after.count; i++)
	{
		const AlignedField *item = &alignment.after.items[i];

		host_check();
		if (item->partner == NULL)
			list = note(list, item->field->path, "added", NULL,
						repeats_text(&repeats, item->field->type));
		else
			list = diff_partners(list, item, &repeats);
	}
	return list;
}

List *
diff_versions(const Version *before, const Version *after)
{
	List *list = diff_fields(before, after);

	/* Constraints, order and the names of types are in no field's row. */
	if (list == NIL)
		list = note(list, "", "text", before->content.text, after->content.text);

	list = note(list, "", "schema_type", before->content.format->name, after->content.format->name);
	list = note_json(list, "", "references", before->content.references, after->content.references);
	list = note_json(list, "", "metadata", before->content.metadata, after->content.metadata);
	return note_json(list, "", "rule_set", before->content.rule_set, after->content.rule_set);
}

Datum
schemareg_diff(PG_FUNCTION_ARGS)
{
	ResultSet *result = result_of_call(fcinfo);
	ListCell *cell;

	operation_begin();

	const char *subject = required_subject(fcinfo, 0).qualified;
	int from = required_version(fcinfo, 1, "from_version");
	int to = required_version(fcinfo, 2, "to_version");
	const Version *before = store_require_version(subject, from, STATE_DELETED);
	List *differences = diff_versions(before, store_require_version(subject, to, STATE_DELETED));

	foreach (cell, differences)
	{
		const Difference *item = lfirst(cell);

		RESULT_ROW(result, arg_text(item->path), arg_text(item->change), arg_text(item->before),
				   arg_text(item->after));
	}
	operation_end();
	return (Datum) 0;
}
