/*
 * json.c
 *	  Building, searching, copying and comparing JSON values.
 *
 * An object keeps its members in the order given, because a schema's canonical
 * text and so its guid depend on it.  Small objects, which are nearly all, are
 * searched in that order; a large one also gets an index, or building it would be
 * quadratic.
 */
#include "formats/base/json.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "formats/base/invariant.h"

/* An object with more members than this gets an index. */
#define UNINDEXED_MEMBERS 16

/* Any integer of this many digits fits in 64 bits. */
#define SHORT_INTEGER_DIGITS 18

static Jv *
new_value(JvKind kind)
{
	Jv *value = host_alloc(sizeof(Jv));

	value->kind = kind;
	return value;
}

Jv *
jv_null(void)
{
	return new_value(JV_NULL);
}

Jv *
jv_boolean(bool value)
{
	Jv *result = new_value(JV_BOOLEAN);

	result->boolean = value;
	return result;
}

Jv *
jv_integer(int64_t value)
{
	Jv *result = new_value(JV_INTEGER);

	result->integer = value;
	return result;
}

/* A spelling that qualifies as JV_INTEGER becomes one. */
Jv *
jv_number(const char *spelling)
{
	const char *digits = spelling + (spelling[0] == '-');
	int64_t magnitude = 0;
	int count = 0;

	for (; count < SHORT_INTEGER_DIGITS && digits[count] >= '0' && digits[count] <= '9'; count++)
		magnitude = magnitude * 10 + (digits[count] - '0');
	if (digits[count] == '\0')
		return jv_integer(digits > spelling ? -magnitude : magnitude);
	if (strpbrk(spelling, ".eE") == NULL)
	{
		errno = 0;

		int64_t integer = strtoll(spelling, NULL, 10);

		if (errno == 0)
			return jv_integer(integer);
	}

	Jv *result = jv_string(spelling);

	result->kind = JV_NUMBER;
	return result;
}

Jv *
jv_string(const char *text)
{
	return jv_string_of_length(text, strlen(text));
}

Jv *
jv_string_of_length(const char *text, size_t length)
{
	Jv *result = new_value(JV_STRING);

	result->text = text;
	result->length = length;
	return result;
}

Jv *
jv_array(void)
{
	return new_value(JV_ARRAY);
}

Jv *
jv_object(void)
{
	return new_value(JV_OBJECT);
}

void
jv_append(Jv *array, const Jv *item)
{
	Assert(array->kind == JV_ARRAY);
	*ARRAY_PUSH(array->items, array->count) = (Jv *) item;
}

/* Members move as the object grows, so the index holds positions, counted from 1. */
static void
index_members(Jv *object, int from)
{
	if (object->count <= UNINDEXED_MEMBERS)
		return;
	if (object->index == NULL)
	{
		object->index = host_alloc(sizeof(Map));
		from = 0;
	}
	for (int i = from; i < object->count; i++)
		map_put(object->index, object->members[i].key, object->members[i].key_length,
				(void *) (uintptr_t) (i + 1)); /* NOLINT(performance-no-int-to-ptr) */
}

void
jv_resize(Jv *container, int count)
{
	Assert(container->count == 0);
	container->count = count;
	if (container->kind == JV_ARRAY)
		container->items = array_sized(count, sizeof(Jv *));
	else
		container->members = array_sized(count, sizeof(JvMember));
}

void
jv_index(Jv *object)
{
	index_members(object, 0);
}

static JvMember *
find_member(const Jv *object, const char *key, size_t key_length)
{
	if (object == NULL || object->kind != JV_OBJECT)
		return NULL;
	if (object->index != NULL)
	{
		uintptr_t position = (uintptr_t) map_get(object->index, key, key_length);

		return position > 0 ? &object->members[position - 1] : NULL;
	}
	for (int i = 0; i < object->count; i++)
	{
		JvMember *member = &object->members[i];

		if (member->key_length == key_length && member->key[0] == (key_length > 0 ? key[0] : 0) &&
			memcmp(member->key, key, key_length) == 0)
			return member;
	}
	return NULL;
}

void
jv_add(Jv *object, const char *key, size_t key_length, const Jv *value)
{
	*ARRAY_PUSH(object->members, object->count) = (JvMember){key, key_length, (Jv *) value};
	index_members(object, object->count - 1);
}

void
jv_set(Jv *object, const char *key, const Jv *value)
{
	size_t key_length = strlen(key);
	JvMember *member = find_member(object, key, key_length);

	if (member != NULL)
		member->value = (Jv *) value;
	else
		jv_add(object, key, key_length, value);
}

void
jv_remove(Jv *object, const char *key)
{
	JvMember *member = find_member(object, key, strlen(key));

	if (member == NULL)
		return;
	object->count--;
	memmove(member, member + 1, (object->members + object->count - member) * sizeof(JvMember));
	object->index = NULL;
	index_members(object, 0);
}

Jv *
jv_get(const Jv *object, const char *key)
{
	return jv_get_of_length(object, key, strlen(key));
}

Jv *
jv_get_of_length(const Jv *object, const char *key, size_t key_length)
{
	const JvMember *member = find_member(object, key, key_length);

	return member != NULL ? member->value : NULL;
}

const char *
jv_get_text(const Jv *object, const char *key)
{
	const Jv *value = jv_get(object, key);

	return value != NULL && value->kind == JV_STRING ? value->text : NULL;
}

static int
compare_keys(const void *a, const void *b)
{
	const JvMember *first = a;
	const JvMember *second = b;

	return string_compare_utf16(first->key, first->key_length, second->key, second->key_length);
}

static Jv *
copy_value(const Jv *value, bool sorted)
{
	if (value == NULL)
		return NULL;
	host_check();

	Jv *copy = new_value(value->kind);

	if (value->kind == JV_ARRAY)
	{
		for (int i = 0; i < value->count; i++)
			jv_append(copy, copy_value(value->items[i], sorted));
	}
	else if (value->kind == JV_OBJECT)
	{
		for (int i = 0; i < value->count; i++)
		{
			JvMember member = value->members[i];

			member.key = string_copy(member.key, member.key_length);
			member.value = copy_value(member.value, sorted);
			*ARRAY_PUSH(copy->members, copy->count) = member;
		}
		if (sorted && copy->count > 1)
			qsort(copy->members, copy->count, sizeof(JvMember), compare_keys);
		index_members(copy, 0);
	}
	else
	{
		*copy = *value;
		if (value->kind == JV_STRING || value->kind == JV_NUMBER)
			copy->text = string_copy(value->text, value->length);
	}
	return copy;
}

Jv *
jv_copy(const Jv *value)
{
	return copy_value(value, false);
}

Jv *
jv_sorted(const Jv *value)
{
	return copy_value(value, true);
}

static bool
contents_equal(const Jv *a, const Jv *b)
{
	if (a->count != b->count)
		return false;
	host_check();
	for (int i = 0; i < a->count; i++)
	{
		if (a->kind == JV_ARRAY)
		{
			if (!jv_equal(a->items[i], b->items[i]))
				return false;
			continue;
		}

		const JvMember *member = &a->members[i];

		if (!jv_equal(member->value, jv_get_of_length(b, member->key, member->key_length)))
			return false;
	}
	return true;
}

bool
jv_equal(const Jv *a, const Jv *b)
{
	if (a == b)
		return true;
	if (a == NULL || b == NULL || a->kind != b->kind)
		return false;
	switch (a->kind)
	{
		case JV_NULL:
			return true;
		case JV_BOOLEAN:
			return a->boolean == b->boolean;
		case JV_INTEGER:
			return a->integer == b->integer;
		case JV_NUMBER:
		case JV_STRING:
			return a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
		default:
			return contents_equal(a, b);
	}
}

const char *
jv_kind_name(const Jv *value)
{
	static const char *const names[] = {
		[JV_NULL] = "null",		   [JV_BOOLEAN] = "a boolean", [JV_INTEGER] = "an integer",
		[JV_NUMBER] = "a number",  [JV_STRING] = "a string",   [JV_ARRAY] = "an array",
		[JV_OBJECT] = "an object",
	};

	return value != NULL ? names[value->kind] : "nothing";
}
