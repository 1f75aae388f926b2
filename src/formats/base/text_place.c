/*
 * text_place.c
 *	  Lines and columns: of the values in a JSON text, and of the last fault in a schema.
 *
 * jansson keeps no positions, so the text is read a second time beside its tree.
 * It is known to be valid by then, and that reading only has to find where each
 * token ends.
 */
#include "formats/base/text_place.h"

#include <stdio.h>
#include <string.h>

typedef struct Skim
{
	const char *at;
	TextPlace place;
	JsonPlaces places;
} Skim;

static FaultSite last_site;

const char *
text_without_mark(const char *text)
{
	return strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? text + 3 : text;
}

bool
texts_read_alike(const char *a, const char *b)
{
	for (a = text_without_mark(a), b = text_without_mark(b);; a++, b++)
	{
		a += a[0] == '\r' && a[1] == '\n';
		b += b[0] == '\r' && b[1] == '\n';
		if (*a != *b || *a == '\0')
			return *a == *b;
	}
}

static void
advance(Skim *skim, size_t length)
{
	for (; length > 0 && *skim->at != '\0'; length--, skim->at++)
	{
		if (*skim->at == '\n')
			skim->place = (TextPlace){skim->place.line + 1, 1};
		else if ((*skim->at & 0xC0) != 0x80)
			skim->place.column++;
	}
}

/* Over white space, comments, commas and colons. */
static void
skip_between(Skim *skim)
{
	for (;;)
	{
		advance(skim, strspn(skim->at, " \t\r\n,:"));
		if (skim->at[0] != '/')
			return;

		const char *end = skim->at[1] == '*' ? strstr(skim->at + 2, "*/") : NULL;

		advance(skim, end != NULL ? (size_t) (end + 2 - skim->at) : strcspn(skim->at, "\r\n"));
	}
}

static void
skip_string(Skim *skim)
{
	advance(skim, 1);
	while (*skim->at != '"' && *skim->at != '\0')
		advance(skim, *skim->at == '\\' ? 2 : 1);
	advance(skim, 1);
}

/* Read a key, and find its slot in the object. */
static Jv *const *
skim_key(Skim *skim, const Jv *object, Map *slots)
{
	const char *start = skim->at;

	skip_string(skim);
	if (object == NULL || object->kind != JV_OBJECT)
		return NULL;

	size_t length = skim->at - start;

	if (memchr(start, '\\', length) == NULL)
		return map_get(slots, start + 1, length - 2);

	const Jv *key = jv_parse(start, length, (JvSyntax){.fault = FAULT_INVALID_SCHEMA});

	return map_get(slots, key->text, key->length);
}

static void
note_slot(Skim *skim, Jv *const *slot, TextPlace place)
{
	TextPlace *kept = host_alloc(sizeof(TextPlace));

	*kept = place;
	map_put_pair(&skim->places.by_slot, slot, NULL, kept);
}

/* "value" is NULL, or another value, under a key that is repeated: the last one wins. */
static void
skim_value(Skim *skim, const Jv *value)
{
	char opening = *skim->at;
	Map slots = {0};

	host_check();
	if (opening == '"')
		skip_string(skim);
	else if (opening != '{' && opening != '[')
		advance(skim, 1 + (opening == '\0' ? 0 : strcspn(skim->at + 1, " \t\r\n,]}/")));
	if (opening != '{' && opening != '[')
		return;

	for (int i = 0; value != NULL && value->kind == JV_OBJECT && i < value->count; i++)
		map_put(&slots, value->members[i].key, value->members[i].key_length,
				&value->members[i].value);

	advance(skim, 1);
	skip_between(skim);
	for (int i = 0; *skim->at != '}' && *skim->at != ']' && *skim->at != '\0'; i++)
	{
		TextPlace place = skim->place;
		Jv *const *slot = NULL;

		if (opening == '{')
			slot = skim_key(skim, value, &slots);
		else if (value != NULL && value->kind == JV_ARRAY && i < value->count)
			slot = &value->items[i];
		if (slot != NULL)
			note_slot(skim, slot, place);
		skip_between(skim);
		skim_value(skim, slot != NULL ? *slot : NULL);
		skip_between(skim);
	}
	advance(skim, 1);
}

JsonPlaces
json_places(const char *text, const Jv *root)
{
	Skim skim = {.at = text_without_mark(text), .place = {1, 1}};

	skip_between(&skim);
	skim.places.root = skim.place;
	skim_value(&skim, root);
	return skim.places;
}

TextPlace
json_place_of(const JsonPlaces *places, Jv *const *slot)
{
	const TextPlace *place = map_get_pair(&places->by_slot, slot, NULL);

	return place != NULL ? *place : places->root;
}

TextPlace
json_place_of_member(const JsonPlaces *places, const Jv *object, const char *key,
					 TextPlace otherwise)
{
	for (int i = 0; object->kind == JV_OBJECT && i < object->count; i++)
		if (strcmp(object->members[i].key, key) == 0)
			return json_place_of(places, &object->members[i].value);
	return otherwise;
}

void
fault_site_clear(void)
{
	fault_site_at((TextPlace){0});
}

void
fault_site_at(TextPlace place)
{
	last_site.place = place;
	last_site.key[0] = '\0';
}

/* A key that is cut short still leads to something around the fault. */
void
fault_site_in(const char *key)
{
	last_site.place = (TextPlace){0};
	(void) snprintf(last_site.key, sizeof(last_site.key), "%s", key);
}

const FaultSite *
fault_site(void)
{
	return &last_site;
}
