/*
 * repeats.c
 *	  Keeping what is said about a schema's fields in proportion to the schema.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "formats/base/buffer.h"
#include "review/repeats.h"

#define MAX_REPEATED_BYTES ((size_t) 8 * 1024 * 1024)

/* A text of at most this length is never cut, nor counted. */
#define SHORT_BYTES 256

typedef struct LongText
{
	const char *whole;
	size_t length;
	const char *cut;
} LongText;

static bool
is_short(const char *text)
{
	return strnlen(text, SHORT_BYTES + 1) <= SHORT_BYTES;
}

static const char *
first_use(Repeats *repeats, const void *source, const char *text)
{
	if (is_short(text))
		return text;

	LongText *entry = host_alloc(sizeof(LongText));
	int kept = pg_encoding_mbcliplen(PG_UTF8, text, SHORT_BYTES + 1, SHORT_BYTES);

	*entry = (LongText){text, strlen(text), string_printf("%.*s...", kept, text)};
	map_put_pair(&repeats->seen, source, NULL, entry);
	return text;
}

static const char *
further_use(Repeats *repeats, const LongText *entry)
{
	if (repeats->bytes + entry->length > MAX_REPEATED_BYTES)
		return entry->cut;
	repeats->bytes += entry->length;
	return entry->whole;
}

const char *
repeats_text(Repeats *repeats, const char *text)
{
	if (text == NULL || is_short(text))
		return text;

	const LongText *entry = map_get_pair(&repeats->seen, text, NULL);

	return entry != NULL ? further_use(repeats, entry) : first_use(repeats, text, text);
}

const char *
repeats_json(Repeats *repeats, const Jv *value)
{
	if (value == NULL)
		return NULL;

	const LongText *entry = map_get_pair(&repeats->seen, value, NULL);

	return entry != NULL ? further_use(repeats, entry) : first_use(repeats, value, jv_text(value));
}
