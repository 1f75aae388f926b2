/*
 * tags.c
 *	  Inline tags: the property confluent:tags on a record or a field.
 *
 * A record's path is its full name, and a field's adds a dot and its name.  A
 * path to be edited may leave the namespace out.
 */
#include "formats/avro/schema.h"
#include "formats/base/tag_list.h"

#include <string.h>

typedef struct Records
{
	const AvroType **items;
	int count;
	bool *is_listed; /* by number */
} Records;

static void
add_records(Records *records, const AvroType *type)
{
	host_check();
	if (type->kind == AV_ARRAY || type->kind == AV_MAP)
		add_records(records, type->element);
	for (int i = 0; type->kind == AV_UNION && i < type->count; i++)
		add_records(records, type->branches[i]);
	if (type->kind == AV_RECORD && !records->is_listed[type->number] && !type->is_referenced)
	{
		records->is_listed[type->number] = true;
		*ARRAY_PUSH(records->items, records->count) = type;
	}
}

/* The records that the schema's own text defines, outermost first. */
static Records
find_records(const Schema *schema)
{
	Records records = {.is_listed =
						   host_alloc(((const AvroSchema *) schema)->nnamed * sizeof(bool))};

	add_records(&records, avro_root(schema));
	for (int i = 0; i < records.count; i++)
		for (int j = 0; j < records.items[i]->count; j++)
			add_records(&records, records.items[i]->fields[j].type);
	return records;
}

static void
list_entity(TaggedEntities *entities, Budget *budget, const AvroType *record,
			const AvroField *field)
{
	const Jv *given = jv_get(field != NULL ? field->properties : record->properties, TAGS_KEY);

	if (given == NULL)
		return;

	Jv *tags = tags_edited(given, NULL, false);
	const char *path =
		field != NULL ? string_printf("%s.%s", record->full_name, field->name) : record->full_name;

	budget_spend(budget, (int64_t) strlen(path));
	if (tags->count > 0)
		*ARRAY_PUSH(entities->items, entities->count) = (TaggedEntity){path, field == NULL, tags};
}

void
avro_list_tags(const Schema *schema, TaggedEntities *entities)
{
	Records records = find_records(schema);
	Budget budget = {100000000, "listing the schema's tags"};

	for (int i = 0; i < records.count; i++)
	{
		const AvroType *record = records.items[i];

		list_entity(entities, &budget, record, NULL);
		for (int j = 0; j < record->count; j++)
			list_entity(entities, &budget, record, &record->fields[j]);
	}
}

/* By full name and, where that is free, by short name. */
static Map
index_records(const Schema *schema)
{
	Records records = find_records(schema);
	Map index = {0};

	for (int i = records.count - 1; i >= 0; i--)
		map_put_text(&index, records.items[i]->name, records.items[i]);
	for (int i = 0; i < records.count; i++)
		map_put_text(&index, records.items[i]->full_name, records.items[i]);
	return index;
}

/* A path may open with a dot, and so may a namespace that was not checked. */
static const AvroType *
record_named(const Map *records, const char *name, size_t length)
{
	const AvroType *record = map_get(records, name, length);

	return record == NULL && length > 0 && name[0] == '.' ? map_get(records, name + 1, length - 1)
														  : record;
}

static void
edit_entity(const Map *records, Map *overrides, const TaggedEntity *entity, bool removing)
{
	const char *path = entity->path;
	const char *dot = entity->is_record ? NULL : strrchr(path, '.');
	const AvroType *record =
		record_named(records, path, dot != NULL ? (size_t) (dot - path) : strlen(path));
	const AvroField *field = record && dot ? map_get_text(&record->index, dot + 1) : NULL;

	if (record == NULL || (!entity->is_record && field == NULL))
		host_raise(FAULT_INVALID_SCHEMA, "the schema defines no %s with the path %s",
				   entity->is_record ? "record" : "field", avro_quoted(entity->path));

	const AvroType *owner = field != NULL ? NULL : record;
	Jv *properties = map_get_pair(overrides, owner, field);

	if (properties == NULL)
	{
		const Jv *original = field != NULL ? field->properties : record->properties;

		properties = original != NULL ? jv_copy(original) : jv_object();
		map_put_pair(overrides, owner, field, properties);
	}

	Jv *tags = tags_edited(jv_get(properties, TAGS_KEY), entity->tags, removing);

	if (tags->count > 0)
		jv_set(properties, TAGS_KEY, tags);
	else
		jv_remove(properties, TAGS_KEY);
}

const char *
avro_edit_tags(const Schema *schema, const TaggedEntities *add, const TaggedEntities *remove)
{
	Map records = index_records(schema);
	Map overrides = {0};

	for (int i = 0; add != NULL && i < add->count; i++)
		edit_entity(&records, &overrides, &add->items[i], false);
	for (int i = 0; remove != NULL && i < remove->count; i++)
		edit_entity(&records, &overrides, &remove->items[i], true);
	return avro_print_edited(schema, &overrides);
}
