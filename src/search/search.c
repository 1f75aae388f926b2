/*
 * search.c
 *	  Ranking subjects by what a person types.
 *
 * Every word of the query must start a word of the subject's name, of its latest live
 * version, or of an owner.  To take the same time in any registry, the rarest of them
 * nominates subjects from the index, the best kind of match first, and the search ends
 * when it has enough.  So with one word the result is the best there is, and with more
 * it is the best of those that the rarest word ranks first.
 */
#include "postgres.h"

#include "catalog/pg_collation.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "backend/call.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "backend/result.h"
#include "search/index.h"
#include "search/words.h"

PG_FUNCTION_INFO_V1(schemareg_search);

#define MAX_TERMS 16
#define MAX_HITS 1000
#define MAX_NOMINEES 5000
#define MAX_COUNTED 500
#define DETAIL_BYTES 200

/* Above any text that starts with the first argument. */
#define PAST(text) "(" text " || chr(1114111))"

/* What a term is worth.  Being the whole word adds one. */
enum
{
	SCORE_DOC = 2,
	SCORE_OWNER = 4,
	SCORE_TAG = 6,
	SCORE_FIELD = 8,
	SCORE_NAME = 10,

	/* These are for the whole query. */
	SCORE_PREFIX = 1000,
	SCORE_EXACT = 2000,
};

typedef struct Evidence
{
	int score;
	const char *matched;
	const char *detail;
} Evidence;

typedef struct Hit
{
	const char *subject;
	int version;
	int id;
	const char *schema_type;
	Evidence evidence; /* with the sum of the terms' scores */
} Hit;

typedef struct Search
{
	const char *query;
	const Jv *terms;
	Rows owners; /* pattern, role and contact, of those that match some term */
	int wanted;
	int nominees;
	Map seen;
	Hit *hits;
	int nhits;
	MemoryContext memory;
} Search;

/* Returns whether the text has any term. */
static bool
weigh(const Search *search, Evidence *best, const char *text, Evidence evidence)
{
	const Jv *words = words_in(text);
	bool has_any = false;

	for (int t = 0; t < search->terms->count; t++)
		for (int w = 0; w < words->count; w++)
		{
			const Jv *term = search->terms->items[t];
			int score = evidence.score + (words->items[w]->length == term->length);

			if (strncmp(words->items[w]->text, term->text, term->length) != 0)
				continue;
			has_any = true;
			if (score > best[t].score)
				best[t] = (Evidence){score, evidence.matched, evidence.detail};
		}
	return has_any;
}

static void
weigh_fields(const Search *search, Evidence *best, const char *subject, Row latest)
{
	Rows rows = QUERY(
		"SELECT path, name, NULL::text, nullable, NULL::text, left(doc, 1024), "
		"deprecated, tags FROM schemareg.field_spans "
		"WHERE subject = $1 AND block = $3 AND until_key > $2 AND from_key <= $2 ORDER BY position",
		arg_text(subject), arg_bigint(row_bigint(latest, 4)),
		arg_int(BLOCK_OF(row_int(latest, 1))));

	for (int i = 0; i < rows.count; i++)
	{
		FieldRow field = field_row_from(rows.items[i], 0, true);

		weigh(search, best, field.name, (Evidence){SCORE_FIELD, "field", field.path});
		weigh(search, best, field.doc, (Evidence){SCORE_DOC, "doc", field.doc});
		for (int j = 0; field.tags != NULL && j < field.tags->count; j++)
			weigh(search, best, field.tags->items[j]->text,
				  (Evidence){SCORE_TAG, "tag", field.path});
	}
}

static bool
weigh_owner(const Search *search, Evidence *best, Row owner)
{
	Evidence evidence = {SCORE_OWNER, "owner", row_text(owner, 1)};
	bool by_role = weigh(search, best, row_text(owner, 1), evidence);

	return weigh(search, best, row_text(owner, 2), evidence) || by_role;
}

/* The weakest term says most of why it is listed.  The score is 0 unless all are there. */
static Evidence
weigh_subject(const Search *search, const char *subject, Row latest)
{
	Evidence best[MAX_TERMS] = {0};
	bool all_in_name = true;

	weigh(search, best, subject, (Evidence){SCORE_NAME, "name"});
	for (int t = 0; t < search->terms->count; t++)
		all_in_name &= best[t].score > 0;
	if (!all_in_name)
		weigh_fields(search, best, subject, latest);
	for (int i = 0; !all_in_name && i < search->owners.count; i++)
		if (DatumGetBool(DirectFunctionCall2Coll(textlike, C_COLLATION_OID,
												 CStringGetTextDatum(subject),
												 search->owners.items[i].values[0])))
			weigh_owner(search, best, search->owners.items[i]);

	Evidence weakest = best[0];
	int sum = 0;

	for (int t = 0; t < search->terms->count; t++)
	{
		sum += best[t].score;
		if (best[t].score < weakest.score)
			weakest = best[t];
	}
	weakest.score = weakest.score > 0 ? sum : 0;
	return weakest;
}

static bool
wants_more(const Search *search)
{
	return search->nhits < search->wanted && search->nominees < MAX_NOMINEES;
}

/* The row has a subject, a version, an id and a type. */
static void
add_hit(Search *search, Row row, Evidence evidence)
{
	MemoryContext scratch = MemoryContextSwitchTo(search->memory);
	const char *detail = evidence.detail;

	if (detail != NULL)
		evidence.detail =
			pnstrdup(detail, pg_mbcliplen(detail, (int) strlen(detail), DETAIL_BYTES));
	*ARRAY_PUSH(search->hits, search->nhits) =
		(Hit){row_text(row, 0), row_int(row, 1), row_int(row, 2), row_text(row, 3), evidence};
	MemoryContextSwitchTo(scratch);
}

static bool
is_first_sight(Search *search, const char *subject)
{
	if (map_get_text(&search->seen, subject) != NULL)
		return false;

	MemoryContext scratch = MemoryContextSwitchTo(search->memory);

	map_put_text(&search->seen, pstrdup(subject), search);
	MemoryContextSwitchTo(scratch);
	return true;
}

#define SELECT_HITS                                                                                \
	"SELECT v.subject, v.version, v.id, s.schema_type, v.key FROM schemareg.versions v "           \
	"JOIN schemareg.schemas s ON s.id = v.id AND s.context = v.context WHERE v.state = 'live' "

static bool
consider(Search *search, const char *subject)
{
	if (!is_first_sight(search, subject))
		return true;

	Rows latest = QUERY(SELECT_HITS "AND v.subject = $1 AND v.version <= $2 "
									"ORDER BY v.version DESC LIMIT 1",
						arg_text(subject), arg_int(PG_INT32_MAX));
	Evidence evidence = {0};

	search->nominees++;
	if (latest.count > 0 && strncmp(subject, search->query, strlen(search->query)) == 0)
		evidence =
			(Evidence){strcmp(subject, search->query) == 0 ? SCORE_EXACT : SCORE_PREFIX, "name"};
	else if (latest.count > 0 && search->terms->count > 0)
		evidence = weigh_subject(search, subject, latest.items[0]);
	if (evidence.score > 0)
		add_hit(search, latest.items[0], evidence);
	return wants_more(search);
}

static bool
consider_row(Row row, void *state)
{
	return consider(state, row_text(row, 0));
}

/* Each subject with a prefix that is like a pattern, at one probe each whatever its history. */
static void
nominate_like(Search *search, const char *prefix, const char *pattern)
{
	QUERY_EACH(
		consider_row, search,
		"WITH RECURSIVE walk (subject) AS ("
		"SELECT min(subject) FROM schemareg.versions WHERE state <> 'purged' AND subject >= $1 "
		"UNION ALL SELECT (SELECT min(subject) FROM schemareg.versions "
		"WHERE state <> 'purged' AND subject > walk.subject) FROM walk "
		"WHERE starts_with(subject, $1)) "
		"SELECT subject FROM (SELECT * FROM walk LIMIT $3) walk "
		"WHERE starts_with(subject, $1) AND subject LIKE $2 LIMIT $4",
		arg_text(prefix), arg_text(pattern), arg_int(MAX_NOMINEES), arg_int(2 * search->wanted));
}

static void
find_holders(Search *search, const char *context, int id, const char *matched)
{
	Rows rows = QUERY(SELECT_HITS "AND v.id = $1 AND ($2 IS NULL OR v.context = $2) LIMIT $3",
					  arg_int(id), arg_text(context), arg_int(search->wanted));

	for (int i = 0; i < rows.count && wants_more(search); i++)
		if (is_first_sight(search, row_text(rows.items[i], 0)))
			add_hit(search, rows.items[i], (Evidence){SCORE_EXACT, matched, search->query});
}

/* A guid may be cut short after its first group of digits. */
static void
find_by_guid(Search *search)
{
	const char *lowest = "00000000-0000-0000-0000-000000000000";
	const char *highest = "ffffffff-ffff-ffff-ffff-ffffffffffff";
	size_t length = strlen(search->query);

	if (length < strcspn(lowest, "-") || length > strlen(lowest))
		return;
	for (size_t i = 0; i < length; i++)
		if (lowest[i] == '-' ? search->query[i] != '-'
							 : !isxdigit((unsigned char) search->query[i]))
			return;

	Rows rows =
		QUERY("SELECT context, id FROM schemareg.schemas "
			  "WHERE guid BETWEEN $1::uuid AND $2::uuid LIMIT $3",
			  arg_text(psprintf("%s%s", search->query, lowest + length)),
			  arg_text(psprintf("%s%s", search->query, highest + length)), arg_int(search->wanted));

	for (int i = 0; i < rows.count; i++)
		find_holders(search, row_text(rows.items[i], 0), row_int(rows.items[i], 1), "guid");
}

static void
find_by_id(Search *search)
{
	size_t length = strlen(search->query);

	if (length <= 10 && strspn(search->query, "0123456789") == length &&
		strtoll(search->query, NULL, 10) <= PG_INT32_MAX)
		find_holders(search, NULL, (int) strtoll(search->query, NULL, 10), "id");
}

static bool
is_an_owners(const Search *search, int term)
{
	Evidence best[MAX_TERMS] = {0};

	for (int i = 0; i < search->owners.count; i++)
		weigh_owner(search, best, search->owners.items[i]);
	return best[term].score > 0;
}

/* A word of an owner's stands for any number of subjects. */
static int
rarest_term(const Search *search)
{
	int rarest = 0;
	int64 fewest = PG_INT64_MAX;

	for (int t = 0; search->terms->count > 1 && t < search->terms->count; t++)
	{
		Rows counted = QUERY("SELECT count(*) FROM (SELECT FROM generate_series(0, $2) k, LATERAL "
							 "(SELECT FROM schemareg.search_words WHERE kind = k AND word >= $1 "
							 "AND word < " PAST("$1") " LIMIT $3) words LIMIT $3) some_words",
							 arg_text(search->terms->items[t]->text), arg_int(WORD_OF_DOC),
							 arg_int(MAX_COUNTED));
		int64 count = row_bigint(counted.items[0], 0) + (is_an_owners(search, t) ? MAX_COUNTED : 0);

		if (count < fewest)
		{
			fewest = count;
			rarest = t;
		}
	}
	return rarest;
}

/* In pages as long as the result, since a cursor would fetch many more. */
static void
nominate_by_word(Search *search, WordKind kind, const char *term)
{
	const char *word = term;
	const char *subject = "";

	while (wants_more(search))
	{
		Rows page =
			QUERY("SELECT word, subject FROM schemareg.search_words WHERE kind = $1 "
				  "AND (kind, word, subject) > ($1, $2, $3) AND word >= $2 AND word < " PAST(
					  "$4") " ORDER BY kind, word, subject LIMIT $5",
				  arg_int(kind), arg_text(word), arg_text(subject), arg_text(term),
				  arg_int(search->wanted));
		MemoryContext scratch =
			AllocSetContextCreate(search->memory, "schemareg nominee", ALLOCSET_DEFAULT_SIZES);

		for (int i = 0; i < page.count && wants_more(search); i++)
		{
			word = row_text(page.items[i], 0);
			subject = row_text(page.items[i], 1);
			MemoryContextSwitchTo(scratch);
			consider(search, subject);
			MemoryContextSwitchTo(search->memory);
			MemoryContextReset(scratch);
		}
		MemoryContextDelete(scratch);
		if (page.count < search->wanted)
			break;
	}
}

static void
nominate(Search *search)
{
	Rows owners = QUERY("SELECT pattern, role, contact FROM schemareg.subject_owners");

	for (int i = 0; i < owners.count; i++)
		if (weigh_owner(search, (Evidence[MAX_TERMS]){0}, owners.items[i]))
			*ARRAY_PUSH(search->owners.items, search->owners.count) = owners.items[i];

	const char *term = search->terms->items[rarest_term(search)]->text;

	for (WordKind kind = WORD_OF_SUBJECT; kind < WORD_OF_DOC; kind++)
		nominate_by_word(search, kind, term);
	for (int i = 0; i < search->owners.count && wants_more(search); i++)
	{
		const char *pattern = row_text(search->owners.items[i], 0);

		nominate_like(search, pnstrdup(pattern, strcspn(pattern, "%_\\")), pattern);
	}
	nominate_by_word(search, WORD_OF_DOC, term);
}

static int
by_rank(const void *first, const void *second)
{
	const Hit *a = first;
	const Hit *b = second;

	return a->evidence.score != b->evidence.score ? b->evidence.score - a->evidence.score
												  : strcmp(a->subject, b->subject);
}

static void
run_search(Search *search)
{
	if (search->terms->count > MAX_TERMS)
		refuse(REFUSE_OVER_LIMIT, psprintf("a query may have at most %d words", MAX_TERMS));
	if (search->query[0] == '\0')
		return;

	find_by_id(search);
	find_by_guid(search);
	if (wants_more(search))
		nominate_like(search, search->query, "%");
	if (wants_more(search) && search->terms->count > 0)
		nominate(search);
	if (search->nhits > 0)
		qsort(search->hits, search->nhits, sizeof(Hit), by_rank);
}

Datum
schemareg_search(PG_FUNCTION_ARGS)
{
	ResultSet *result = result_of_call(fcinfo);

	operation_begin();

	const char *query =
		TextDatumGetCString(DirectFunctionCall1(btrim1, required_datum(fcinfo, 0, "query")));
	Search search = {query, words_in(query),
					 .wanted = DatumGetInt32(required_datum(fcinfo, 1, "max_rows")),
					 .memory = CurrentMemoryContext};

	if (search.wanted < 1 || search.wanted > MAX_HITS)
		refuse(REFUSE_INVALID_ARGUMENT, psprintf("max_rows must be from 1 to %d", MAX_HITS));
	run_search(&search);
	for (const Hit *hit = search.hits; hit < search.hits + search.nhits; hit++)
		RESULT_ROW(result, arg_text(hit->subject), arg_int(hit->version), arg_int(hit->id),
				   arg_text(hit->schema_type), arg_text(hit->evidence.matched),
				   arg_text(hit->evidence.detail), arg_int(hit->evidence.score));
	operation_end();
	return (Datum) 0;
}
