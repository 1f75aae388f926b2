/*
 * words.c
 *	  The words by which search() finds a subject.
 *
 * The table only nominates subjects, which search() then holds to their latest live
 * versions.  So it may say too much, and a delete or a restore need not touch it.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "backend/direct.h"
#include "backend/result.h"
#include "review/field_names.h"
#include "search/words.h"

#define MAX_TEXT_BYTES 1024
#define MAX_WORD_BYTES 32

/* The words that are on their way in. */
typedef struct Additions
{
	const char *subject;
	Map seen[WORD_OF_DOC + 1];
	Inserter *inserter; /* NULL until one is new */
} Additions;

Jv *
words_in(const char *text)
{
	Jv *words = jv_array();
	Map seen = {0};

	if (text == NULL)
		return words;

	int length = pg_mbcliplen(text, (int) strnlen(text, MAX_TEXT_BYTES + 4), MAX_TEXT_BYTES);
	char *rest = split_words(pnstrdup(text, length));

	for (char *word; (word = strsep(&rest, " ")) != NULL;)
	{
		word[pg_mbcliplen(word, (int) strlen(word), MAX_WORD_BYTES)] = '\0';
		if (word[0] == '\0' || map_get_text(&seen, word) != NULL)
			continue;
		map_put_text(&seen, word, word);
		jv_append(words, jv_string(word));
	}
	return words;
}

static bool
has_word(const char *subject, WordKind kind, const char *word)
{
	Probe probe = {"search_words_pkey", .limit = 1};

	return DIRECT_READ(probe, arg_int(kind), arg_text(word), arg_text(subject)).count > 0;
}

static void
add_words(Additions *additions, WordKind kind, const char *text)
{
	const Jv *words = words_in(text);

	for (int i = 0; i < words->count; i++)
	{
		const char *word = words->items[i]->text;

		if (map_get_text(&additions->seen[kind], word) != NULL)
			continue;
		map_put_text(&additions->seen[kind], word, word);
		if (has_word(additions->subject, kind, word))
			continue;
		if (additions->inserter == NULL)
			additions->inserter = direct_insert_begin("search_words");
		DIRECT_INSERT(additions->inserter, arg_int(kind), arg_text(word),
					  arg_text(additions->subject));
	}
}

static void
finish(const Additions *additions)
{
	if (additions->inserter != NULL)
		direct_insert_end(additions->inserter);
}

void
words_add_subject(const char *subject)
{
	Additions additions = {subject};

	add_words(&additions, WORD_OF_SUBJECT, subject);
	finish(&additions);
}

void
words_add_rows(const char *subject, const FieldRow *const *rows, int count)
{
	Additions additions = {subject};

	for (int i = 0; i < count; i++)
	{
		add_words(&additions, WORD_OF_FIELD, rows[i]->name);
		add_words(&additions, WORD_OF_DOC, rows[i]->doc);
		for (int j = 0; rows[i]->tags != NULL && j < rows[i]->tags->count; j++)
			add_words(&additions, WORD_OF_TAG, rows[i]->tags->items[j]->text);
	}
	finish(&additions);
}

static void
remove_words(const char *subject, WordKind kind, const char *text)
{
	if (text != NULL)
		QUERY("DELETE FROM schemareg.search_words WHERE kind = $1 AND word = ANY ($2) "
			  "AND subject = $3",
			  arg_int(kind), arg_texts(words_in(text)), arg_text(subject));
}

void
words_remove_row(const char *subject, const FieldRow *row)
{
	remove_words(subject, WORD_OF_FIELD, row->name);
	remove_words(subject, WORD_OF_DOC, row->doc);
	for (int i = 0; row->tags != NULL && i < row->tags->count; i++)
		remove_words(subject, WORD_OF_TAG, row->tags->items[i]->text);
}

static bool
has_words(const char *subject, WordKind kind, const char *text)
{
	const Jv *words = words_in(text);

	for (int i = 0; i < words->count; i++)
		if (!has_word(subject, kind, words->items[i]->text))
			return false;
	return true;
}

bool
words_have_subject(const char *subject)
{
	return has_words(subject, WORD_OF_SUBJECT, subject);
}

bool
words_have_row(const char *subject, const FieldRow *row)
{
	for (int i = 0; row->tags != NULL && i < row->tags->count; i++)
		if (!has_words(subject, WORD_OF_TAG, row->tags->items[i]->text))
			return false;
	return has_words(subject, WORD_OF_FIELD, row->name) &&
		   has_words(subject, WORD_OF_DOC, row->doc);
}
