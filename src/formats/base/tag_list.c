/*
 * tag_list.c
 *	  The list of inline tags on one record or field.
 */
#include "formats/base/tag_list.h"

/* Append the strings of an array that are not in "seen", and add them to that. */
static void
append_unseen(Jv *tags, const Jv *more, Map *seen)
{
	for (int i = 0; more != NULL && more->kind == JV_ARRAY && i < more->count; i++)
	{
		const Jv *tag = more->items[i];

		host_check();
		if (tag->kind == JV_STRING && map_get(seen, tag->text, tag->length) == NULL)
		{
			map_put(seen, tag->text, tag->length, tag);
			jv_append(tags, tag);
		}
	}
}

Jv *
tags_edited(const Jv *tags, const Jv *change, bool removing)
{
	Jv *edited = jv_array();
	Map seen = {0};

	if (removing)
		append_unseen(jv_array(), change, &seen);
	append_unseen(edited, tags, &seen);
	append_unseen(edited, change, &seen);
	return edited;
}
