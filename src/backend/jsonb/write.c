/*
 * write.c
 *	  From the formats' JSON values to jsonb.
 *
 * It writes the layout that utils/jsonb.h describes, byte for byte as jsonb_in would,
 * without the tree of JsonbValues in between.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "utils/jsonb.h"

#include "backend/jsonb.h"
#include "backend/jsonb/numeric.h"

#define FIRST_CAPACITY 512

/* Up to so many members are sorted on the stack. */
#define FEW_MEMBERS 16

/* One step of the way to a value.  The root is NULL. */
typedef struct Step
{
	const struct Step *parent;
	const JvMember *member; /* NULL for an array's item */
	int index;
} Step;

static void
append_path(StringInfo path, const Step *step)
{
	if (step == NULL)
		return;

	append_path(path, step->parent);
	if (step->member == NULL)
		appendStringInfo(path, "[%d]", step->index);
	else
		appendStringInfo(path, "%s%s", step->parent == NULL ? "" : ".", step->member->key);
}

static void
refuse_value(const Step *step, const char *what)
{
	StringInfoData path;

	if (step == NULL)
		host_raise(FAULT_INVALID_ARGUMENT, "jsonb cannot hold %s", what);

	initStringInfo(&path);
	append_path(&path, step);
	host_raise(FAULT_INVALID_ARGUMENT, "jsonb cannot hold %s, at \"%s\"", what, path.data);
}

/* jsonb keeps keys shortest first, and then in byte order. */
static inline int
compare_members(const JvMember *a, const JvMember *b)
{
	if (a->key_length != b->key_length)
		return a->key_length < b->key_length ? -1 : 1;
	return memcmp(a->key, b->key, a->key_length);
}

typedef const JvMember *MemberPointer;

#define ST_SORT sort_members
#define ST_ELEMENT_TYPE MemberPointer
#define ST_COMPARE(a, b) compare_members(*(a), *(b))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

/* A container that is being written.  Positions are in "out", which moves as it grows. */
typedef struct Container
{
	Bytes *out;
	size_t entries;
	size_t data;
	int count;	/* of the children so far */
	size_t end; /* of the last of them */
} Container;

static JEntry write_value(Bytes *out, const Jv *value, const Step *step);

static void
align(Bytes *out)
{
	bytes_append_zeros(out, INTALIGN(out->length) - out->length);
}

static Container
open_container(Bytes *out, uint32 header, int nentries)
{
	host_check();
	align(out);
	bytes_append(out, &header, sizeof(header));

	size_t entries = out->length;

	bytes_append_zeros(out, nentries * sizeof(JEntry));
	return (Container){out, entries, out->length, .end = out->length};
}

/* For the child that was just written.  Most entries hold its length, and some where it ends. */
static inline void
add_entry(Container *container, JEntry type)
{
	size_t end = container->out->length;
	JEntry entry = container->count % JB_OFFSET_STRIDE == 0
					   ? JENTRY_HAS_OFF | (end - container->data)
					   : end - container->end;

	if (end > JENTRY_OFFLENMASK)
		host_raise(FAULT_OVER_LIMIT, "the value is over jsonb's limit of %d bytes",
				   JENTRY_OFFLENMASK);
	((JEntry *) (container->out->data + container->entries))[container->count++] = type | entry;
	container->end = end;
}

static void
write_array(Bytes *out, const Jv *array, const Step *step)
{
	Container container = open_container(out, JB_FARRAY | array->count, array->count);

	for (int i = 0; i < array->count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		add_entry(&container,
				  write_value(out, array->items[i], &(Step){.parent = step, .index = i}));
	}
}

static void
write_object(Bytes *out, const Jv *object, const Step *step)
{
	Container container = open_container(out, JB_FOBJECT | object->count, 2 * object->count);
	MemberPointer few[FEW_MEMBERS];
	MemberPointer *sorted =
		object->count <= FEW_MEMBERS ? few : host_alloc(sizeof(MemberPointer) * object->count);

	for (int i = 0; i < object->count; i++)
		sorted[i] = &object->members[i];
	sort_members(sorted, object->count);
	for (int i = 0; i < object->count; i++)
	{
		if (strlen(sorted[i]->key) != sorted[i]->key_length)
			refuse_value(&(Step){step, sorted[i]}, "a key with a zero byte (\\u0000)");
		bytes_append(out, sorted[i]->key, sorted[i]->key_length);
		add_entry(&container, JENTRY_ISSTRING);
	}
	for (int i = 0; i < object->count; i++)
		add_entry(&container, write_value(out, sorted[i]->value, &(Step){step, sorted[i]}));
	if (sorted != few)
		pfree(sorted);
}

/* Gives its type. */
static JEntry
write_value(Bytes *out, const Jv *value, const Step *step)
{
	switch (value->kind)
	{
		case JV_NULL:
			return JENTRY_ISNULL;
		case JV_BOOLEAN:
			return value->boolean ? JENTRY_ISBOOL_TRUE : JENTRY_ISBOOL_FALSE;
		case JV_STRING:
			if (memchr(value->text, '\0', value->length) != NULL)
				refuse_value(step, "a string with a zero byte (\\u0000)");
			bytes_append(out, value->text, value->length);
			return JENTRY_ISSTRING;
		case JV_ARRAY:
			write_array(out, value, step);
			return JENTRY_ISCONTAINER;
		case JV_OBJECT:
			write_object(out, value, step);
			return JENTRY_ISCONTAINER;
		default:
			align(out);
			if (!numeric_append(out, value))
				refuse_value(step, "a number outside the range of numeric");
			return JENTRY_ISNUMERIC;
	}
}

Datum
jv_to_jsonb(const Jv *value)
{
	Bytes out = {0};

	bytes_reserve(&out, FIRST_CAPACITY);
	bytes_append_zeros(&out, VARHDRSZ);
	if (value->kind == JV_ARRAY || value->kind == JV_OBJECT)
		write_value(&out, value, NULL);
	else
	{
		Container lone = open_container(&out, JB_FARRAY | JB_FSCALAR | 1, 1);

		add_entry(&lone, write_value(&out, value, NULL));
	}
	SET_VARSIZE(out.data, out.length);
	return PointerGetDatum(out.data);
}
