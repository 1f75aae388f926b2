/*
 * tags.c
 *	  Inline tags: the "tags" of the options confluent.message_meta and confluent.field_meta.
 *
 * A message's path is its name below the package, and a field's adds a dot and
 * its name.  A path to be edited may have the package in front.
 */
#include <string.h>

#include "formats/protobuf/literal.h"
#include "formats/protobuf/print.h"
#include "formats/protobuf/protobuf.h"

#define META_IMPORT "confluent/meta.proto"

static const char *
meta_name(bool is_record)
{
	return is_record ? "confluent.message_meta" : "confluent.field_meta";
}

static bool
is_meta(const Option *option, const char *option_name)
{
	const char *name = option->parts[0].name;

	return option->parts[0].is_extension && strcmp(name + (name[0] == '.'), option_name) == 0;
}

Literal
proto_meta(const Options *options, const char *option_name, const char *member)
{
	Literal values = {.kind = LITERAL_LIST};

	for (int i = 0; i < options->count; i++)
	{
		if (!is_meta(&options->items[i], option_name))
			continue;

		int count;
		Literal meta = proto_option_value(&options->items[i]);
		const Literal *items = literal_items(literal_member(&meta, member), &count);

		for (int j = 0; j < count; j++)
			literal_append(&values, NULL, items[j]);
	}
	return values;
}

/*
 * The tags that are not in "seen", each once.
 */
static Jv *
read_tags(const Options *options, bool is_record, Map *seen)
{
	Literal written = proto_meta(options, meta_name(is_record), "tags");
	Jv *tags = jv_array();

	for (int i = 0; i < written.count; i++)
	{
		if (!literal_is_text(&written.items[i]) ||
			map_get_text(seen, written.items[i].text) != NULL)
			continue;
		map_put_text(seen, written.items[i].text, tags);
		jv_append(tags, jv_string(written.items[i].text));
	}
	return tags;
}

const Jv *
proto_field_tags(const Field *field)
{
	return field->options.count > 0 ? read_tags(&field->options, false, &(Map){0}) : NULL;
}

static void
list_entity(TaggedEntities *entities, Budget *budget, const Message *message, const Field *field)
{
	const Options *options = field != NULL ? &field->options : &message->options;
	const Jv *tags = options->count > 0 ? read_tags(options, field == NULL, &(Map){0}) : NULL;

	if (tags == NULL || tags->count == 0)
		return;

	const char *path = proto_local_name(message);

	budget_spend(budget, (int64_t) strlen(path));
	if (field != NULL)
		path = string_printf("%s.%s", path, field->name);
	*ARRAY_PUSH(entities->items, entities->count) = (TaggedEntity){path, field == NULL, tags};
}

void
proto_list_tags(const Schema *base, TaggedEntities *entities)
{
	const ProtoSchema *schema = (const ProtoSchema *) base;
	Budget budget = proto_budget(schema->size, "listing the schema's tags");

	for (int i = 0; i < schema->messages.count; i++)
	{
		const Message *message = schema->messages.items[i];

		if (message->place.file != schema->file || message->parent == NULL)
			continue;
		list_entity(entities, &budget, message, NULL);
		for (int j = 0; j < message->fields.count; j++)
			list_entity(entities, &budget, message, message->fields.items[j]);
	}
}

static const Options *
find_entity(const ProtoSchema *schema, const TaggedEntity *entity)
{
	const char *path = entity->path + (entity->path[0] == '.');
	const char *dot = entity->is_record ? NULL : strrchr(path, '.');
	const Message *message =
		proto_own_message(schema, dot != NULL ? string_copy(path, dot - path) : path);
	const Field *field = message && dot ? map_get_text(&message->by_key, dot + 1) : NULL;

	if (message != NULL && entity->is_record)
		return &message->options;
	if (field == NULL)
		host_raise(FAULT_INVALID_SCHEMA, "the schema defines no %s with the path \"%s\"",
				   entity->is_record ? "message" : "field", entity->path);
	return &field->options;
}

/*
 * The options with these tags, and all else that the meta option held.
 */
static Options
with_tags(const Options *options, const char *option_name, const Jv *tags)
{
	Options result = {0};
	Literal meta = {.kind = LITERAL_AGGREGATE};
	Literal list = {.kind = LITERAL_LIST};

	for (int i = 0; i < options->count; i++)
	{
		Literal value = proto_option_value(&options->items[i]);

		if (!is_meta(&options->items[i], option_name) || value.kind != LITERAL_AGGREGATE)
			*ARRAY_PUSH(result.items, result.count) = options->items[i];
		else
			for (int j = 0; j < value.count; j++)
				if (strcmp(value.items[j].key, "tags") != 0)
					literal_append(&meta, value.items[j].key, value.items[j]);
	}
	for (int i = 0; i < tags->count; i++)
		literal_append(&list, NULL, literal_string(tags->items[i]->text, tags->items[i]->length));
	if (list.count > 0)
		literal_append(&meta, "tags", list);
	if (meta.count > 0)
		proto_add_option(&result, option_name, true, meta);
	return result;
}

static Options
edited_options(void *edits, const Options *written)
{
	const Options *edited = map_get_pair(edits, written, NULL);

	return edited != NULL ? *edited : *written;
}

static void
edit_entity(const ProtoSchema *schema, Map *edits, const TaggedEntity *entity, bool removing)
{
	const Options *written = find_entity(schema, entity);
	Options current = edited_options(edits, written);
	const Jv *given = entity->tags;
	Map seen = {0};

	for (int i = 0; removing && i < given->count; i++)
		map_put_text(&seen, given->items[i]->text, given);

	Jv *tags = read_tags(&current, entity->is_record, &seen);

	for (int i = 0; i < given->count; i++)
	{
		if (map_get_text(&seen, given->items[i]->text) == NULL)
			jv_append(tags, given->items[i]);
		map_put_text(&seen, given->items[i]->text, given);
	}

	Options *edited = host_alloc(sizeof(Options));

	host_check();
	*edited = with_tags(&current, meta_name(entity->is_record), tags);
	map_put_pair(edits, written, NULL, edited);
}

const char *
proto_edit_tags(const Schema *base, const TaggedEntities *add, const TaggedEntities *remove)
{
	const ProtoSchema *schema = (const ProtoSchema *) base;
	bool lacks_import = add != NULL && add->count > 0;
	Imports imports = {0};
	Map edits = {0};

	for (int i = 0; add != NULL && i < add->count; i++)
		edit_entity(schema, &edits, &add->items[i], false);
	for (int i = 0; remove != NULL && i < remove->count; i++)
		edit_entity(schema, &edits, &remove->items[i], true);

	for (int i = 0; i < schema->file->imports.count; i++)
	{
		*ARRAY_PUSH(imports.items, imports.count) = schema->file->imports.items[i];
		lacks_import &= strcmp(imports.items[i].path, META_IMPORT) != 0;
	}
	if (lacks_import)
		ARRAY_PUSH(imports.items, imports.count)->path = META_IMPORT;
	return proto_print(schema,
					   (PrintPlan){.imports = &imports, .rewrite = edited_options, .arg = &edits});
}
