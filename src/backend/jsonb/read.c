/*
 * read.c
 *	  From jsonb to the formats' JSON values.
 *
 * It walks the layout that utils/jsonb.h describes.  That gives each container's size
 * beforehand, so its values take one allocation and their strings another.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/jsonb.h"

#include "backend/jsonb.h"
#include "backend/jsonb/numeric.h"
#include "formats/base/format.h"

/* A position among the children of a container. */
typedef struct Cursor
{
	const JEntry *entry;
	const char *data;
	uint32 offset;
	char *strings; /* where the next one is copied to */
} Cursor;

static void read_container(const JsonbContainer *container, Jv *out, int depth);

static size_t
size_of_strings(const JEntry *entries, int count)
{
	size_t size = 0;
	uint32 offset = 0;

	for (int i = 0; i < count; i++)
	{
		uint32 start = offset;

		JBE_ADVANCE_OFFSET(offset, entries[i]);
		size += JBE_ISSTRING(entries[i]) ? offset - start + 1 : 0;
	}
	return size;
}

static inline void
read_next(Cursor *cursor, Jv *out, int depth)
{
	JEntry entry = *cursor->entry++;
	uint32 start = cursor->offset;

	JBE_ADVANCE_OFFSET(cursor->offset, entry);
	if (JBE_ISSTRING(entry))
	{
		size_t length = cursor->offset - start;

		*out = (Jv){.kind = JV_STRING,
					.text = memcpy(cursor->strings, cursor->data + start, length),
					.length = length};
		cursor->strings[length] = '\0';
		cursor->strings += length + 1;
	}
	else if (JBE_ISNUMERIC(entry))
		numeric_to_jv(cursor->data + INTALIGN(start), out);
	else if (JBE_ISCONTAINER(entry))
		read_container((const JsonbContainer *) (cursor->data + INTALIGN(start)), out, depth + 1);
	else
		*out = (Jv){.kind = JBE_ISNULL(entry) ? JV_NULL : JV_BOOLEAN,
					.boolean = JBE_ISBOOL_TRUE(entry)};
}

/* An object has all its keys first, and then its values. */
static void
read_container(const JsonbContainer *container, Jv *out, int depth)
{
	if (depth > MAX_NESTING)
		host_raise(FAULT_OVER_LIMIT, "the JSON value is nested more than %d levels deep",
				   MAX_NESTING);
	host_check();

	bool is_object = JsonContainerIsObject(container);
	int count = JsonContainerSize(container);
	int nentries = is_object ? 2 * count : count;

	*out = (Jv){.kind = is_object ? JV_OBJECT : JV_ARRAY};
	if (count == 0)
		return;

	Jv *values =
		host_realloc(NULL, count * sizeof(Jv) + size_of_strings(container->children, nentries));
	Cursor cursor = {container->children, (const char *) &container->children[nentries], 0,
					 (char *) &values[count]};

	jv_resize(out, count);
	for (int i = 0; is_object && i < count; i++)
	{
		read_next(&cursor, &values[i], depth);
		out->members[i] = (JvMember){values[i].text, values[i].length, &values[i]};
	}
	for (int i = 0; i < count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		read_next(&cursor, &values[i], depth);
		if (!is_object)
			out->items[i] = &values[i];
	}
	if (is_object)
		jv_index(out);
}

Jv *
jv_from_jsonb(Datum jsonb)
{
	Jsonb *stored = DatumGetJsonbP(jsonb);
	Jv *root = jv_null();

	read_container(&stored->root, root, 1);

	/* jsonb stores a lone scalar as an array of one. */
	return JB_ROOT_IS_SCALAR(stored) ? root->items[0] : root;
}
