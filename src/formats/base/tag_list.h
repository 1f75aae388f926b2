/*
 * tag_list.h
 *	  The list of inline tags on one record or field.
 */
#ifndef SCHEMAREG_TAG_LIST_H
#define SCHEMAREG_TAG_LIST_H

#include "formats/base/json.h"

#define TAGS_KEY "confluent:tags"

/*
 * The strings of "tags", each once, with those of "change" added or removed.
 * Either may be NULL, or no array.
 */
extern Jv *tags_edited(const Jv *tags, const Jv *change, bool removing);

#endif
