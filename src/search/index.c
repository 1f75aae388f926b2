/*
 * index.c
 *	  The derived tables behind the view "fields" and search().
 *
 * A version has nearly the fields of the one before it.  So a row stands for one field
 * throughout a span of a subject's versions, taken in the order of their keys, and a
 * registration writes only what it changes.  A new version has the highest key, so it
 * closes the open spans that it lacks and opens its own.  Anything else that alters a
 * version's fields rebuilds its subject.  A change of state alters nothing: the view
 * joins the spans with the live versions.
 *
 * No span leaves its block of version numbers, so that listing one version reads few rows
 * of the others, however long the history.  Positions keep a version's fields in order,
 * and have gaps for those to come.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "common/hashfn.h"
#include "utils/memutils.h"

#include "audit/audit.h"
#include "backend/attempt.h"
#include "backend/datum.h"
#include "backend/direct.h"
#include "backend/result.h"
#include "catalog/parse.h"
#include "search/index.h"
#include "search/words.h"

#define STILL_OPEN PG_INT64_MAX
#define POSITION_GAP (1 << 20)

/* The view lists a version that is past one of these by parsing it. */
#define MAX_INDEXED_FIELDS 20000
#define MAX_INDEXED_BYTES (4 << 20)
#define MAX_ENTRY_BYTES 2000

/* The columns of plain_fields and tagged_fields. */
enum
{
	SPAN_FROM_KEY = 2,
	SPAN_POSITION = 4,
	SPAN_FIELD
};

static const struct
{
	const char *name;
	const char *primary_key;
} span_tables[] = {
	{"plain_fields", "plain_fields_pkey"},
	{"tagged_fields", "tagged_fields_pkey"},
};

typedef struct Span
{
	const FieldRow *field;
	int64 position;
	int64 from_key; /* of an open one */
	bool goes_on;	/* it is open, and the new version has it too */
} Span;

typedef struct Spans
{
	Span *items;
	int count;
} Spans;

FieldRow
field_row_from(Row row, int first, bool has_tags)
{
	const Jv *tags = has_tags ? datum_json(row.values[first + 7], TEXTARRAYOID) : NULL;

	return (FieldRow){row_text(row, first),		row_text(row, first + 1),
					  row_text(row, first + 2), row_bool(row, first + 3),
					  row_text(row, first + 4), row_text(row, first + 5),
					  row_bool(row, first + 6), tags != NULL && tags->count > 0 ? tags : NULL};
}

/* Equal for equal rows, and for no others. */
static Bytes
spelling_of(const FieldRow *field)
{
	const char *texts[] = {field->path, field->name, field->type, field->default_value, field->doc};
	Bytes spelling = {0};

	bytes_append_char(&spelling, (char) (field->nullable + 2 * field->deprecated));
	for (size_t i = 0; i < lengthof(texts); i++)
	{
		bytes_append_char(&spelling, (char) (texts[i] != NULL));
		if (texts[i] != NULL)
			bytes_append(&spelling, texts[i], strlen(texts[i]) + 1);
	}
	for (int i = 0; field->tags != NULL && i < field->tags->count; i++)
		bytes_append(&spelling, field->tags->items[i]->text,
					 strlen(field->tags->items[i]->text) + 1);
	return spelling;
}

static bool
fits_an_index(FieldRows rows)
{
	size_t bytes = 0;

	for (const FieldRow *row = rows.items; row < rows.items + rows.count; row++)
	{
		const char *texts[] = {row->path, row->type, row->default_value, row->doc};

		for (size_t i = 0; i < lengthof(texts); i++)
			bytes += texts[i] != NULL ? strlen(texts[i]) : 0;
		for (int i = 0; row->tags != NULL && i < row->tags->count; i++)
		{
			bytes += row->tags->items[i]->length + 8;
			if (row->tags->items[i]->length > MAX_ENTRY_BYTES)
				return false;
		}
		if (strlen(row->path) > MAX_ENTRY_BYTES || bytes > MAX_INDEXED_BYTES)
			return false;
	}
	return rows.problem == NULL && rows.count <= MAX_INDEXED_FIELDS;
}

/* The spans that a version needs, without their positions.  False if it cannot have any. */
static bool
plan_spans(FieldRows rows, Spans *spans)
{
	if (!fits_an_index(rows))
		return false;
	if (rows.summary != NULL)
	{
		FieldRow *own = palloc0(sizeof(FieldRow));

		own->doc = string_copy(
			rows.summary, utf8_valid_length(rows.summary, strnlen(rows.summary, MAX_ENTRY_BYTES)));
		ARRAY_PUSH(spans->items, spans->count)->field = own;
	}
	for (int i = 0; i < rows.count; i++)
		ARRAY_PUSH(spans->items, spans->count)->field = &rows.items[i];
	return true;
}

static Spans
open_spans(const Version *version)
{
	Spans spans = {0};

	for (size_t tagged = 0; tagged < lengthof(span_tables); tagged++)
	{
		Rows rows =
			DIRECT_READ((Probe){span_tables[tagged].primary_key}, arg_text(version->subject),
						arg_int(BLOCK_OF(version->version)), arg_bigint(STILL_OPEN));
		FieldRow *fields = palloc(sizeof(FieldRow) * rows.count);

		for (int i = 0; i < rows.count; i++)
		{
			fields[i] = field_row_from(rows.items[i], SPAN_FIELD, tagged);
			*ARRAY_PUSH(spans.items, spans.count) =
				(Span){&fields[i], row_bigint(rows.items[i], SPAN_POSITION),
					   row_bigint(rows.items[i], SPAN_FROM_KEY)};
		}
	}
	return spans;
}

/* An open span goes on if the new version has its field, in order, with room for those before. */
static void
match_spans(Spans open, Spans wanted)
{
	Map by_spelling = {0};
	int64 last = 0;
	int waiting = 0; /* the new fields since that position */

	for (int i = 0; i < open.count; i++)
	{
		Bytes spelling = spelling_of(open.items[i].field);

		map_put(&by_spelling, spelling.data, spelling.length, &open.items[i]);
	}
	for (int i = 0; i <= wanted.count; i++)
	{
		Bytes spelling = i < wanted.count ? spelling_of(wanted.items[i].field) : (Bytes){0};
		Span *same =
			i < wanted.count ? map_get(&by_spelling, spelling.data, spelling.length) : NULL;

		if (i < wanted.count && (same == NULL || same->position <= last + waiting))
		{
			waiting++;
			continue;
		}

		int64 gap = same != NULL ? (same->position - last) / (waiting + 1) : POSITION_GAP;

		for (; waiting > 0; waiting--)
			wanted.items[i - waiting].position = last += Min(gap, POSITION_GAP);
		if (same == NULL)
			break;
		same->goes_on = wanted.items[i].goes_on = true;
		last = same->position;
	}
}

/* Close the open spans that end at this version, by replacing their rows, and open the new. */
static void
write_spans(const Version *version, Spans open, Spans wanted, bool tagged)
{
	Inserter *inserter = NULL;
	Arg subject = arg_text(version->subject);
	Arg block = arg_int(BLOCK_OF(version->version));

	for (int i = 0; i < open.count + wanted.count; i++)
	{
		bool closes = i < open.count;
		const Span *span = closes ? &open.items[i] : &wanted.items[i - open.count];
		const FieldRow *field = span->field;

		if (span->goes_on || (field->tags != NULL) != tagged)
			continue;
		if (inserter == NULL)
			inserter = direct_insert_begin(span_tables[tagged].name);
		if (closes)
			DIRECT_DELETE(span_tables[tagged].primary_key, subject, block, arg_bigint(STILL_OPEN),
						  arg_bigint(span->position));
		DIRECT_INSERT(inserter, subject, block, arg_bigint(closes ? span->from_key : version->key),
					  arg_bigint(closes ? version->key : STILL_OPEN), arg_bigint(span->position),
					  arg_text(field->path), arg_text(field->name), arg_text(field->type),
					  arg_bool(field->nullable), arg_text(field->default_value),
					  arg_text(field->doc), arg_bool(field->deprecated),
					  tagged ? arg_tags(field->tags) : (Arg){0});
	}
	if (inserter != NULL)
		direct_insert_end(inserter);
}

static void
append_version(const Version *version, FieldRows rows)
{
	Spans open = open_spans(version);
	Spans wanted = {0};
	const FieldRow **opened = palloc(sizeof(FieldRow *) * (rows.count + 1));
	int nopened = 0;

	if (!plan_spans(rows, &wanted))
		QUERY("INSERT INTO schemareg.unindexed_versions VALUES ($1, $2)",
			  arg_text(version->subject), arg_bigint(version->key));
	match_spans(open, wanted);
	write_spans(version, open, wanted, false);
	write_spans(version, open, wanted, true);

	for (const Span *span = wanted.items; span < wanted.items + wanted.count; span++)
		if (!span->goes_on)
			opened[nopened++] = span->field;
	if (open.count == 0)
		words_add_subject(version->subject);
	words_add_rows(version->subject, opened, nopened);
}

void
index_add(const Version *version, const Schema *schema)
{
	if (version->is_revived)
	{
		index_rebuild(version->subject);
		return;
	}

	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "schemareg index", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	append_version(version, field_rows_of(version, schema));
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}

typedef struct Reading
{
	Row row;
	const Version *version;
	FieldRows rows;
} Reading;

static void
read_fields(void *state)
{
	Reading *reading = state;

	reading->version = version_from_row(reading->row);
	version_text(reading->version);
	reading->rows = field_rows_of(
		reading->version, parse_with_targets(&reading->version->content,
											 store_targets(reading->version), (ParseOptions){0}));
}

/* In a restore, a version's references may be yet to come. */
static Reading
read_version(Row row)
{
	Version *named = palloc(sizeof(Version));

	*named = (Version){
		.key = row_bigint(row, 0), .subject = row_text(row, 1), .version = row_int(row, 3)};

	Reading reading = {row, named};
	ErrorData *error = attempt(read_fields, &reading);

	if (error != NULL && ERRCODE_TO_CATEGORY(error->sqlerrcode) == ERRCODE_INSUFFICIENT_RESOURCES)
		ReThrowError(error);
	if (error != NULL)
		reading.rows = (FieldRows){.problem = error->message};
	return reading;
}

#define VERSIONS_BY_KEY                                                                            \
	SELECT_VERSIONS "WHERE v.subject = $1 AND v.state <> 'purged' ORDER BY v.version / 16, v.key"

void
index_add_stored(Row row)
{
	Reading reading = read_version(row);

	append_version(reading.version, reading.rows);
}

static bool
append_stored(Row row, void *state)
{
	index_add_stored(row);
	return true;
}

/* A word is found from a row's text, since its table is not indexed by subject. */
static bool
forget_words(Row row, void *subject)
{
	FieldRow field = field_row_from(row, 0, true);

	words_remove_row(subject, &field);
	return true;
}

void
index_rebuild(const char *subject)
{
	QUERY_EACH(forget_words, unconstify(char *, subject),
			   "SELECT path, name, type, nullable, default_value, doc, deprecated, tags "
			   "FROM schemareg.field_spans WHERE subject = $1",
			   arg_text(subject));
	QUERY("WITH plain AS (DELETE FROM schemareg.plain_fields WHERE subject = $1), "
		  "tagged AS (DELETE FROM schemareg.tagged_fields WHERE subject = $1) "
		  "DELETE FROM schemareg.unindexed_versions WHERE subject = $1",
		  arg_text(subject));
	QUERY_EACH(append_stored, NULL, VERSIONS_BY_KEY, arg_text(subject));
}

/*
 * To check a history in one pass, each span adds its hash at its first key and takes it
 * away at its end.  The running sum at a version's key must be that of its fields.
 */
typedef struct Step
{
	int block;
	int64 key;
	uint64 change;
} Step;

typedef struct Check
{
	const char *subject;
	MemoryContext memory;
	Step *steps;
	int nsteps;
	int taken;
	uint64 sum;
	int64 last_key; /* a later version may be younger than the spans that were read */
	bool is_current;
} Check;

/* What a version without spans counts as. */
static const FieldRow no_field = {0};

static uint64
hash_of(const FieldRow *field)
{
	Bytes spelling = spelling_of(field);

	return hash_bytes_extended((const unsigned char *) spelling.data, (int) spelling.length, 0);
}

static bool
note_span(Row row, void *state)
{
	Check *check = state;
	FieldRow field = field_row_from(row, 2, !row.nulls[9]);
	uint64 hash = hash_of(&field);
	MemoryContext scratch = MemoryContextSwitchTo(check->memory);

	*ARRAY_PUSH(check->steps, check->nsteps) = (Step){row_int(row, 10), row_bigint(row, 0), hash};
	*ARRAY_PUSH(check->steps, check->nsteps) = (Step){row_int(row, 10), row_bigint(row, 1), -hash};
	MemoryContextSwitchTo(scratch);
	check->is_current = words_have_row(check->subject, &field);
	return check->is_current;
}

static int
by_key(const void *first, const void *second)
{
	const Step *a = first;
	const Step *b = second;

	if (a->block != b->block)
		return a->block > b->block ? 1 : -1;
	return (a->key > b->key) - (a->key < b->key);
}

static bool
check_version(Row row, void *state)
{
	Check *check = state;

	if (row_bigint(row, 0) > check->last_key)
		return true;

	Reading reading = read_version(row);
	Spans wanted = {0};
	uint64 sum = plan_spans(reading.rows, &wanted) ? 0 : hash_of(&no_field);

	for (int i = 0; i < wanted.count; i++)
		sum += hash_of(wanted.items[i].field);

	Step here = {BLOCK_OF(reading.version->version), reading.version->key};

	while (check->taken < check->nsteps && by_key(&check->steps[check->taken], &here) <= 0)
		check->sum += check->steps[check->taken++].change;
	check->is_current = sum == check->sum;
	return check->is_current;
}

bool
index_is_current(const char *subject)
{
	Check check = {subject, CurrentMemoryContext, .last_key = audit_head().seq};

	check.is_current = words_have_subject(subject);
	if (!check.is_current)
		return false;
	QUERY_EACH(
		note_span, &check,
		"SELECT from_key, until_key, path, name, type, nullable, default_value, doc, "
		"deprecated, tags, block FROM schemareg.field_spans WHERE subject = $1 UNION ALL "
		"SELECT key, key + 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, version / 16 "
		"FROM schemareg.unindexed_versions u JOIN schemareg.versions USING (key) WHERE u.subject = $1",
		arg_text(subject));
	if (!check.is_current)
		return false;
	if (check.nsteps > 0)
		qsort(check.steps, check.nsteps, sizeof(Step), by_key);
	QUERY_EACH(check_version, &check, VERSIONS_BY_KEY, arg_text(subject));
	return check.is_current;
}
