/*
 * metadata.c
 *	  A schema's metadata: tags by path, properties, and which are sensitive.
 */
#include "postgres.h"

#include "catalog/content.h"

Jv *
metadata_clean(const Jv *metadata)
{
	if (value_of_kind(metadata, "metadata", JV_OBJECT) == NULL)
		return NULL;

	const Jv *given_tags = member_of_kind(metadata, "tags", JV_OBJECT);
	Jv *tags = jv_object();
	Jv *clean = jv_object();

	for (int i = 0; given_tags != NULL && i < given_tags->count; i++)
		jv_set(tags, given_tags->members[i].key,
			   member_set(given_tags, given_tags->members[i].key));

	set_unless_empty(clean, "tags", jv_sorted(tags));
	set_unless_empty(clean, "properties", member_map(metadata, "properties"));
	set_unless_empty(clean, "sensitive", member_set(metadata, "sensitive"));
	return clean;
}

const Jv *
metadata_merge(const Jv *earlier, const Jv *later)
{
	if (earlier == NULL || later == NULL)
		return earlier == NULL ? later : earlier;

	Jv *sensitive = member_set(earlier, "sensitive");
	const Jv *more = member_set(later, "sensitive");
	Jv *merged = jv_object();

	for (int i = 0; i < more->count; i++)
		jv_append(sensitive, more->items[i]);

	jv_set(merged, "tags", object_merge(jv_get(earlier, "tags"), jv_get(later, "tags")));
	jv_set(merged, "properties",
		   object_merge(jv_get(earlier, "properties"), jv_get(later, "properties")));
	jv_set(merged, "sensitive", sensitive);
	return metadata_clean(merged);
}

const char *
metadata_property(const Jv *metadata, const char *key)
{
	return jv_get_text(jv_get(metadata, "properties"), key);
}

const Jv *
metadata_with_property(const Jv *metadata, const char *key, const char *value)
{
	Jv *changed = object_merge(metadata, NULL);
	Jv *properties = member_map(metadata, "properties");

	jv_set(properties, key, value == NULL ? jv_null() : jv_string(value));
	jv_set(changed, "properties", properties);
	return metadata_clean(changed);
}
