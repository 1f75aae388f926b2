/*
 * content.c
 *	  References, and deciding when two contents are the same.
 */
#include "postgres.h"

#include "port/pg_bswap.h"
#include "utils/builtins.h"

#include "backend/refusal.h"
#include "catalog/content.h"
#include "formats/base/hex.h"
#include "formats/base/md5.h"

const Format *
format_for_type(const char *schema_type)
{
	const Format *format = schema_type == NULL ? &avro_format : format_named(schema_type);

	if (format != NULL)
		return format;

	Bytes known = {0};

	for (int i = 0; all_formats[i] != NULL; i++)
		bytes_printf(&known, "%s%s", i > 0 ? ", " : "", all_formats[i]->name);
	host_raise(FAULT_INVALID_SCHEMA, "unknown schema type \"%s\"; the types are %s", schema_type,
			   bytes_text(&known));
}

Jv *
references_clean(const Jv *references)
{
	if (value_of_kind(references, "references", JV_ARRAY) == NULL || references->count == 0)
		return NULL;

	Jv *clean = jv_array();

	for (int i = 0; i < references->count; i++)
	{
		const Jv *given = value_of_kind(references->items[i], "references[]", JV_OBJECT);
		const char *name = member_text(given, "name");
		const char *subject = member_text(given, "subject");
		int version = member_int(given, "version", 0);

		if (name == NULL || subject == NULL || version == 0)
			host_raise(FAULT_INVALID_SCHEMA, "reference %d needs a name, a subject and a version",
					   i + 1);

		Jv *reference = jv_object();

		jv_set(reference, "name", jv_string(name));
		jv_set(reference, "subject", jv_string(subject));
		jv_set(reference, "version", jv_integer(version));
		jv_append(clean, reference);
	}
	return clean;
}

static int
compare_members(const Jv *a, const Jv *b, const char *key)
{
	const Jv *first = jv_get(a, key);
	const Jv *second = jv_get(b, key);

	if (first->kind == JV_INTEGER)
		return (first->integer > second->integer) - (first->integer < second->integer);
	return string_compare_utf16(first->text, first->length, second->text, second->length);
}

static int
compare_references(const void *a, const void *b)
{
	static const char *const keys[] = {"subject", "version", "name"};
	int order = 0;

	for (size_t i = 0; order == 0 && i < lengthof(keys); i++)
		order = compare_members(*(const Jv *const *) a, *(const Jv *const *) b, keys[i]);
	return order;
}

const Jv *
references_normalize(const Jv *references)
{
	if (references == NULL)
		return NULL;

	Jv *sorted = jv_copy(references);
	Jv *distinct = jv_array();

	qsort(sorted->items, sorted->count, sizeof(Jv *), compare_references);
	for (int i = 0; i < sorted->count; i++)
		if (i == 0 || !jv_equal(sorted->items[i - 1], sorted->items[i]))
			jv_append(distinct, sorted->items[i]);
	return distinct;
}

/* Add each key and string under a value, depth first; "true" is the byte 1. */
static void
add_leaves(Bytes *input, const Jv *value)
{
	if (value == NULL)
		return;

	if (value->kind == JV_STRING)
		bytes_append(input, value->text, value->length);
	else if (value->kind == JV_BOOLEAN && value->boolean)
		bytes_append_char(input, 1);
	else if (value->kind == JV_INTEGER)
		bytes_append(input, &(uint32){pg_hton32((uint32) value->integer)}, sizeof(uint32));

	for (int i = 0; value->kind == JV_ARRAY && i < value->count; i++)
		add_leaves(input, value->items[i]);
	for (int i = 0; value->kind == JV_OBJECT && i < value->count; i++)
	{
		bytes_append_text(input, value->members[i].key);
		add_leaves(input, value->members[i].value);
	}
}

static void
add_members(Bytes *input, const Jv *object, const char *const *keys)
{
	const Jv *sorted = jv_sorted(object);

	for (; *keys != NULL; keys++)
		add_leaves(input, jv_get(sorted, *keys));
}

static void
add_each(Bytes *input, const Jv *list, const char *const *keys)
{
	for (int i = 0; list != NULL && i < list->count; i++)
		add_members(input, list->items[i], keys);
}

const char *
content_guid(const Content *content)
{
	static const char *const reference_keys[] = {"name", "subject", "version", NULL};
	static const char *const metadata_keys[] = {"tags", "properties", "sensitive", NULL};
	static const char *const rule_keys[] = {"name",		 "doc",		  "kind",	  "mode",
											"type",		 "tags",	  "params",	  "expr",
											"onSuccess", "onFailure", "disabled", NULL};
	Bytes input = {0};

	bytes_append_text(&input, content->text);
	add_each(&input, content->references, reference_keys);
	if (content->metadata != NULL)
	{
		bytes_append_char(&input, 1);
		add_members(&input, content->metadata, metadata_keys);
	}
	if (content->rule_set != NULL)
	{
		bytes_append_char(&input, 1);
		for (int i = 0; rule_lists[i] != NULL; i++)
			add_each(&input, jv_get(content->rule_set, rule_lists[i]), rule_keys);
		add_leaves(&input, jv_get(content->rule_set, "enableAt"));
	}

	char digest[MD5_BYTES];
	char hex[2 * MD5_BYTES + 1] = "";

	md5_digest(bytes_text(&input), input.length, digest);
	write_hex(hex, digest, MD5_BYTES);
	return psprintf("%.8s-%.4s-%.4s-%.4s-%.12s", hex, hex + 8, hex + 12, hex + 16, hex + 20);
}

bool
content_equal(const Content *a, const Content *b)
{
	return a->format == b->format && a->text != NULL && b->text != NULL &&
		   strcmp(a->text, b->text) == 0 && jv_equal(a->references, b->references) &&
		   jv_equal(a->metadata, b->metadata) && jv_equal(a->rule_set, b->rule_set);
}
