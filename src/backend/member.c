/*
 * member.c
 *	  Reading the members of a caller's JSON, as leniently as Confluent does.
 */
#include "postgres.h"

#include "common/string.h"

#include "backend/member.h"
#include "backend/refusal.h"

static void refuse_kind(const char *key, const char *wanted, const Jv *value)
	__attribute__((noreturn));

static void
refuse_kind(const char *key, const char *wanted, const Jv *value)
{
	refuse(REFUSE_INVALID_ARGUMENT,
		   psprintf("\"%s\" must be %s, not %s", key, wanted, jv_kind_name(value)));
}

const Jv *
value_of_kind(const Jv *value, const char *name, JvKind kind)
{
	if (value == NULL || value->kind == JV_NULL)
		return NULL;
	if (value->kind != kind)
		refuse_kind(name, jv_kind_name(&(Jv){.kind = kind}), value);
	return value;
}

static const char *
value_text(const Jv *value, const char *name)
{
	if (value == NULL || value->kind == JV_NULL)
		return NULL;
	if (value->kind == JV_ARRAY || value->kind == JV_OBJECT)
		refuse_kind(name, "a string", value);
	if (value->kind != JV_STRING)
		return jv_text(value);
	if (strlen(value->text) != value->length)
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("\"%s\" has a zero byte at offset %zu", name, strlen(value->text)));
	return value->text;
}

const Jv *
member_of_kind(const Jv *object, const char *key, JvKind kind)
{
	return value_of_kind(jv_get(object, key), key, kind);
}

const char *
member_text(const Jv *object, const char *key)
{
	return value_text(jv_get(object, key), key);
}

int
member_int(const Jv *object, const char *key, int absent)
{
	const char *text = member_text(object, key);

	if (text == NULL || text[0] == '\0')
		return absent;

	char *end;

	errno = 0;
	int value = strtoint(text, &end, 10);

	if (errno != 0 || *end != '\0')
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("\"%s\" must be a 32-bit integer, not %s", key, text));
	return value;
}

bool
member_bool(const Jv *object, const char *key, bool absent)
{
	const char *text = member_text(object, key);

	if (text == NULL)
		return absent;
	if (pg_strcasecmp(text, "true") != 0 && pg_strcasecmp(text, "false") != 0)
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("\"%s\" must be true or false, not %s", key, text));
	return pg_strcasecmp(text, "true") == 0;
}

static int
compare_strings(const void *a, const void *b)
{
	const Jv *first = *(const Jv *const *) a;
	const Jv *second = *(const Jv *const *) b;

	return string_compare_utf16(first->text, first->length, second->text, second->length);
}

Jv *
member_set(const Jv *object, const char *key)
{
	const Jv *given = member_of_kind(object, key, JV_ARRAY);
	Jv *all = jv_array();
	Jv *set = jv_array();

	for (int i = 0; given != NULL && i < given->count; i++)
		if (given->items[i]->kind != JV_NULL)
			jv_append(all, jv_string(value_text(given->items[i], key)));
	if (all->count > 0)
		qsort(all->items, all->count, sizeof(Jv *), compare_strings);
	for (int i = 0; i < all->count; i++)
		if (i == 0 || !jv_equal(all->items[i - 1], all->items[i]))
			jv_append(set, all->items[i]);
	return set;
}

Jv *
member_map(const Jv *object, const char *key)
{
	const Jv *given = member_of_kind(object, key, JV_OBJECT);
	Jv *map = jv_object();

	for (int i = 0; given != NULL && i < given->count; i++)
	{
		const char *text = member_text(given, given->members[i].key);

		if (text != NULL)
			jv_set(map, given->members[i].key, jv_string(text));
	}
	return jv_sorted(map);
}

bool
text_is_blank(const char *text)
{
	return text == NULL || text[strspn(text, " \t\r\n")] == '\0';
}

void
set_unless_empty(Jv *object, const char *key, const Jv *collection)
{
	if (collection != NULL && collection->count > 0)
		jv_set(object, key, collection);
	else
		jv_remove(object, key);
}

Jv *
object_merge(const Jv *earlier, const Jv *later)
{
	Jv *merged = earlier == NULL ? jv_object() : jv_copy(earlier);

	for (int i = 0; later != NULL && i < later->count; i++)
		jv_set(merged, later->members[i].key, later->members[i].value);
	return merged;
}

void
set_text_or_null(Jv *object, const char *key, const char *text)
{
	jv_set(object, key, text != NULL ? jv_string(text) : jv_null());
}

const char *
member_unknown(const Jv *object, const char *const *known)
{
	for (int i = 0; object != NULL && i < object->count; i++)
	{
		const char *key = object->members[i].key;
		const char *const *name = known;

		while (*name != NULL && strcmp(*name, key) != 0)
			name++;
		if (*name == NULL)
			return key;
	}
	return NULL;
}
