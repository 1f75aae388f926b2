/*
 * tagging.c
 *	  The tags inside a schema's text: finding them, and editing them into a new version.
 */
#include "postgres.h"

#include "backend/operation.h"
#include "backend/refusal.h"
#include "catalog/listing.h"
#include "catalog/owners.h"
#include "registry/tagging.h"

/*
 * A caller's list of names, which is empty if absent.
 */
static const Jv *
member_names(const Jv *object, const char *key)
{
	const Jv *names = member_of_kind(object, key, JV_ARRAY);

	if (names == NULL)
		return jv_array();

	for (int i = 0; i < names->count; i++)
	{
		const Jv *name = names->items[i];

		if (name->kind != JV_STRING || strlen(name->text) < name->length)
			refuse(REFUSE_INVALID_ARGUMENT,
				   psprintf("item %d of \"%s\" must be a string without a zero byte", i + 1, key));
	}
	return names;
}

static Map
name_set(const Jv *names)
{
	Map set = {0};

	for (int i = 0; i < names->count; i++)
		map_put_text(&set, names->items[i]->text, names->items[i]);
	return set;
}

static TaggedEntity
tagged_entity(const Jv *item, const char *place)
{
	const Jv *entity =
		item->kind == JV_OBJECT ? member_of_kind(item, "schemaEntity", JV_OBJECT) : NULL;
	const char *path = entity != NULL ? member_text(entity, "entityPath") : NULL;
	const char *type = entity != NULL ? member_text(entity, "entityType") : NULL;

	if (path == NULL || type == NULL)
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("%s needs a \"schemaEntity\" with an \"entityPath\" and an \"entityType\"",
						place));

	bool is_record = pg_strcasecmp(type, "sr_record") == 0;

	if (!is_record && pg_strcasecmp(type, "sr_field") != 0)
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("the \"entityType\" of %s must be sr_record or sr_field", place));

	return (TaggedEntity){.path = path, .is_record = is_record, .tags = member_names(item, "tags")};
}

TaggedEntities
member_tags(const Jv *object, const char *key)
{
	const Jv *list = member_of_kind(object, key, JV_ARRAY);
	TaggedEntities entities = {0};

	for (int i = 0; list != NULL && i < list->count; i++)
	{
		TaggedEntity entity =
			tagged_entity(list->items[i], psprintf("item %d of \"%s\"", i + 1, key));

		*ARRAY_PUSH(entities.items, entities.count) = entity;
	}
	return entities;
}

const char *
entity_type(const TaggedEntity *entity)
{
	return entity->is_record ? "sr_record" : "sr_field";
}

Jv *
tags_json(TaggedEntities entities)
{
	Jv *list = jv_array();

	for (int i = 0; i < entities.count; i++)
	{
		const TaggedEntity *tagged = &entities.items[i];
		Jv *entity = jv_object();
		Jv *item = jv_object();

		jv_set(entity, "entityPath", jv_string(tagged->path));
		jv_set(entity, "entityType", jv_string(entity_type(tagged)));
		jv_set(item, "schemaEntity", entity);
		jv_set(item, "tags", tagged->tags);
		jv_append(list, item);
	}
	return list;
}

static bool
carries_any(const TaggedEntity *entity, const Map *wanted)
{
	for (int i = 0; i < entity->tags->count; i++)
	{
		const Jv *tag = entity->tags->items[i];

		if (map_get_text(wanted, "*") != NULL || map_get(wanted, tag->text, tag->length) != NULL)
			return true;
	}
	return false;
}

TaggedEntities
tags_find(const Schema *schema, const Jv *wanted)
{
	Map names = name_set(wanted);
	TaggedEntities all = {0};
	TaggedEntities found = {0};

	schema->format->list_tags(schema, &all);
	for (int i = 0; i < all.count; i++)
	{
		if (carries_any(&all.items[i], &names))
			*ARRAY_PUSH(found.items, found.count) = all.items[i];
	}
	return found;
}

static const Jv *
without_rules(const Jv *rule_set, const Jv *names)
{
	Map unwanted = name_set(names);
	Jv *result = jv_copy(rule_set);

	for (int i = 0; i < result->count; i++)
	{
		const Jv *rules = result->members[i].value;

		if (rules->kind != JV_ARRAY)
			continue;

		Jv *kept = jv_array();

		for (int j = 0; j < rules->count; j++)
		{
			if (map_get_text(&unwanted, jv_get_text(rules->items[j], "name")) == NULL)
				jv_append(kept, rules->items[j]);
		}
		result->members[i].value = kept;
	}
	return rule_set_clean(result);
}

/*
 * The rule set of the new version, or NULL to inherit the latest one's.
 */
static const Jv *
edited_rule_set(Subject subject, int new_version, const Jv *edit)
{
	const Jv *replacement = rule_set_clean(jv_get(edit, "ruleSet"));
	const Jv *to_merge = rule_set_clean(jv_get(edit, "rulesToMerge"));
	const Jv *to_remove = member_names(edit, "rulesToRemove");

	if (to_merge == NULL && to_remove->count == 0)
		return replacement;
	if (replacement != NULL)
		refuse(REFUSE_INVALID_RULE_SET,
			   "ruleSet cannot be combined with rulesToMerge or rulesToRemove");

	Version *base = store_version(subject.qualified,
								  new_version > 0 ? new_version - 1 : LATEST_VERSION, STATE_LIVE);
	const Jv *merged = rule_set_merge(base != NULL ? base->content.rule_set : NULL, to_merge);

	return merged != NULL ? without_rules(merged, to_remove) : NULL;
}

Match
tags_edit(Subject subject, int version, const Jv *edit)
{
	int new_version = member_int(edit, "newVersion", 0);
	const Jv *metadata = metadata_clean(jv_get(edit, "metadata"));
	Submission submission = {
		.subject = subject,
		.version = new_version > 0 ? new_version : LATEST_VERSION,
		.tags_to_add = member_tags(edit, "tagsToAdd"),
		.tags_to_remove = member_tags(edit, "tagsToRemove"),
		.as_written = true,
	};

	subject_check(subject);
	require_subject_writer(subject, "register in");

	/* What is edited must still be the latest when the result is stored. */
	operation_lock();

	Version *source = search_version(subject, version, STATE_LIVE);

	submission.content = source->content;
	submission.content.text = version_text_as(source, NULL);
	submission.content.rule_set = edited_rule_set(subject, new_version, edit);
	if (metadata != NULL)
		submission.content.metadata = metadata;
	else if (source->content.metadata == NULL)
		submission.content.metadata = jv_object(); /* or it would inherit the latest one's */

	return registry_register(&submission);
}
