/*
 * impact.c
 *	  What messages in a proposed schema would do to each declared consumer.
 */
#include "postgres.h"

#include "backend/call.h"
#include "backend/operation.h"
#include "backend/result.h"
#include "governance/impact.h"
#include "review/field_names.h"
#include "review/proposal.h"

PG_FUNCTION_INFO_V1(schemareg_impact);

/* What a writer's schema does to a reader of the whole of one version. */
typedef struct Harms
{
	List *items; /* of Impact, without a consumer */
	Map paths;
} Harms;

/* The first harm found at a path stands for all of them. */
static void
add_harm(Harms *harms, const char *path, const char *effect, const char *message)
{
	if (map_get_text(&harms->paths, path) != NULL)
		return;

	Impact *harm = palloc(sizeof(Impact));

	*harm = (Impact){NULL, path, effect, message};
	harms->items = lappend(harms->items, harm);
	map_put_text(&harms->paths, path, harm);
}

/* The reader is on the "after" side, since only its aliases count. */
static void
find_missing_fields(const Alignment *alignment, Harms *harms)
{
	for (int i = 0; i < alignment->after.count; i++)
	{
		const SchemaField *field = alignment->after.items[i].field;

		if (!field_is_unmatched(&alignment->after.items[i]))
			continue;
		if (field->required && field->default_value == NULL)
			add_harm(
				harms, field->path, "breaks",
				psprintf("New messages lack \"%s\", which it cannot do without.", field->path));
		else
			add_harm(harms, field->path, "starves",
					 psprintf("New messages lack \"%s\", so it reads %s and sees no error.",
							  field->path,
							  field->default_value != NULL ? jv_text(field->default_value)
														   : "no value"));
	}
}

/* A finding about the items of an array or the values of a map is about that field. */
static const char *
field_path(const char *path)
{
	size_t length = strlen(path);

	while (length > 0 && strchr("[]{}", path[length - 1]) != NULL)
		length--;
	return pnstrdup(path, length);
}

static bool
is_retyped(const AlignedField *item)
{
	return item->partner != NULL &&
		   (strcmp(item->field->type, item->partner->field->type) != 0 ||
			!jv_equal(item->field->symbols, item->partner->field->symbols));
}

/* One field of a named type, wherever that type is used. */
static const char *
definition_key(const AlignedField *item)
{
	return psprintf("%s %s %s %s", item->parent != NULL ? item->parent->field->type : "",
					item->field->name, item->field->type, item->partner->field->type);
}

/*
 * A format speaks of a named type once, at the first path that leads to it.  A
 * consumer may read it by another, so repeat the harm wherever the same field
 * changes from the same type to the same other one.
 */
static void
spread_harms(const Alignment *alignment, Harms *harms)
{
	Map by_definition = {0};

	for (int i = 0; harms->items != NIL && i < alignment->after.count; i++)
	{
		const AlignedField *item = &alignment->after.items[i];

		if (!is_retyped(item))
			continue;

		const Impact *here = map_get_text(&harms->paths, item->field->path);
		const Impact *elsewhere = map_get_text(&by_definition, definition_key(item));

		if (here != NULL)
			map_put_text(&by_definition, definition_key(item), here);
		else if (elsewhere != NULL)
			add_harm(harms, item->field->path, elsewhere->effect, elsewhere->message);
	}
}

/* By number or by alias, a field can be fed from one with another name. */
static void
find_wrong_sources(const Alignment *alignment, Harms *harms)
{
	Map written = {0};

	for (int i = 0; i < alignment->before.count; i++)
		map_put_text(&written, alignment->before.items[i].field->path, alignment);

	for (int i = 0; i < alignment->after.count; i++)
	{
		const SchemaField *field = alignment->after.items[i].field;
		const AlignedField *source = alignment->after.items[i].partner;

		if (source == NULL || strcmp(source->field->name, field->name) == 0)
			continue;
		if (map_get_text(&written, field->path) != NULL ||
			field_names_differ_in_unit(field_name_parse(field->name),
									   field_name_parse(source->field->name)))
			add_harm(harms, field->path, "misreads",
					 psprintf("It takes the value of \"%s\" for \"%s\".", source->field->path,
							  field->path));
	}
}

/*
 * The format's review knows which changes of type keep the bytes and alter their
 * meaning.  It speaks of a new reader and old data, so the sides are swapped.
 */
static void
find_misreadings(const Schema *reader, const Schema *writer, const Alignment *alignment,
				 Harms *harms)
{
	Findings warnings = {0};
	Map suspects = {0};

	reader->format->review(reader, &writer, 1, &warnings);
	for (int i = 0; i < warnings.count; i++)
		if (warnings.items[i].version != 0)
			map_put_text(&suspects, field_path(warnings.items[i].path), alignment);

	for (int i = 0; warnings.count > 0 && i < alignment->after.count; i++)
	{
		const AlignedField *item = &alignment->after.items[i];
		const SchemaField *field = item->field;

		if (!is_retyped(item) || map_get_text(&suspects, field->path) == NULL)
			continue;
		add_harm(harms, field->path, "misreads",
				 strcmp(field->type, item->partner->field->type) != 0
					 ? psprintf("\"%s\" is written as %s and read as %s, with no error.",
								field->path, item->partner->field->type, field->type)
					 : psprintf("\"%s\" can hold symbols that it takes for others, with no error.",
								field->path));
	}
}

/*
 * Confluent's forward check refuses some additions that a reader skips.  NULL
 * if this is one, and the reader misses nothing.
 */
static const char *
effect_of_break(const Finding *finding, AlignedFields reader)
{
	/* A new first message is an addition only if the reader's own is still there. */
	bool replaces = finding->path[0] == '\0' && (reader.count == 0 || reader.items[0].top == NULL);

	if (strcmp(finding->rule, "oneof_field_removed") == 0)
		return "starves";
	if (strcmp(finding->rule, "required_field_removed") == 0 ||
		(strcmp(finding->rule, "message_removed") == 0 && !replaces))
		return NULL;
	return "breaks";
}

/* The check repeats a finding in an imported type at each field that leads to it. */
static bool
is_echo(const Finding *finding, const Map *unchanged)
{
	return strcmp(finding->rule, "field_named_type_changed") == 0 &&
		   map_get_text(unchanged, field_path(finding->path)) != NULL;
}

static void
add_breaks(const Findings *breaks, AlignedFields reader, Harms *harms)
{
	Map unchanged = {0};
	bool broken = false;

	for (int i = 0; breaks->count > 0 && i < reader.count; i++)
		if (reader.items[i].partner != NULL && !is_retyped(&reader.items[i]))
			map_put_text(&unchanged, reader.items[i].field->path, breaks);

	/* An echo comes after its cause. */
	for (int i = 0; i < breaks->count; i++)
	{
		const Finding *item = &breaks->items[i];
		const char *effect = effect_of_break(item, reader);

		if (effect == NULL || (!broken && is_echo(item, &unchanged)))
			continue;
		broken = broken || strcmp(effect, "breaks") == 0;
		add_harm(harms, field_path(item->path), effect, item->message);
	}
}

static Harms *
harms_to_version(const Review *review, const Schema *writer, int64 key)
{
	const Version *version =
		versions_from_rows(QUERY(SELECT_VERSIONS "WHERE v.key = $1", arg_bigint(key))).items[0];
	Harms *harms = palloc0(sizeof(Harms));
	Findings breaks = {0};

	/* Once a version is purged, its text or that of a reference may have been erased. */
	if (version->content.text == NULL ||
		(version->state == STATE_PURGED && version->content.references != NULL))
		return harms;

	const Schema *reader = parse_version(version);
	bool same_format = reader->format == writer->format;
	Alignment alignment = same_format ? align_schemas(writer, reader) : (Alignment){0};

	find_missing_fields(&alignment, harms);
	review_compare(review, writer, version, level_named("FORWARD"), &breaks);
	add_breaks(&breaks, alignment.after, harms);
	find_wrong_sources(&alignment, harms);
	if (same_format)
		find_misreadings(reader, writer, &alignment, harms);
	spread_harms(&alignment, harms);
	return harms;
}

static bool
consumer_reads(const Consumer *consumer, const char *path)
{
	for (int i = 0; consumer->fields != NULL && i < consumer->fields->count; i++)
	{
		const char *declared = consumer->fields->items[i]->text;

		if (path_is_within(path, declared) || path_is_within(declared, path))
			return true;
	}
	return consumer->fields == NULL;
}

static List *
impacts_on(List *consumers, const Review *review, const Schema *writer)
{
	List *impacts = NIL;
	Map by_version = {0};
	ListCell *consumer_cell;
	ListCell *harm_cell;

	foreach (consumer_cell, consumers)
	{
		const Consumer *consumer = lfirst(consumer_cell);
		const Harms *harms = map_get(&by_version, &consumer->version_key, sizeof(int64));

		if (harms == NULL)
		{
			harms = harms_to_version(review, writer, consumer->version_key);
			map_put(&by_version, &consumer->version_key, sizeof(int64), harms);
		}
		foreach (harm_cell, harms->items)
		{
			const Impact *harm = lfirst(harm_cell);

			host_check();
			if (!consumer_reads(consumer, harm->path))
				continue;

			Impact *impact = palloc(sizeof(Impact));

			*impact = (Impact){consumer, harm->path, harm->effect, harm->message};
			impacts = lappend(impacts, impact);
		}
	}
	return impacts;
}

List *
impact_of_submission(const Submission *submission)
{
	Subject subject = submission->subject;
	Proposal proposal =
		proposal_make(subject, config_in_effect(subject), submission->content, false, true);
	Review review = {
		.subject = subject, .schema = proposal.parsed.schema, .config = proposal.config};

	return impacts_on(consumers_of(subject.qualified), &review, review.schema);
}

static const char *
impact_key(const Impact *impact)
{
	return psprintf("%p %s %s", (const void *) impact->consumer, impact->path, impact->message);
}

void
impact_report(Review *review, const char *rule, Severity severity, Findings *findings)
{
	List *consumers = consumers_of(review->subject.qualified);
	List *impacts = impacts_on(consumers, review, review->schema);
	const Version *latest = impacts != NIL ? review_earlier(review, STATE_LIVE, 0) : NULL;
	List *existing = latest != NULL ? impacts_on(consumers, review, parse_version(latest)) : NIL;
	Map known = {0};
	ListCell *cell;

	foreach (cell, existing)
		map_put_text(&known, impact_key(lfirst(cell)), latest);

	foreach (cell, impacts)
	{
		const Impact *impact = lfirst(cell);
		const Consumer *consumer = impact->consumer;

		if (map_get_text(&known, impact_key(impact)) == NULL)
			findings_add(
				findings, severity, rule, impact->path,
				psprintf("Consumer \"%s\" %s. %s", consumer->name, impact->effect, impact->message),
				psprintf("It reads with version %d, and was declared by \"%s\".", consumer->version,
						 consumer->declared_by))
				->version = consumer->version;
	}
}

void
impact_list(const Submission *submission, ResultSet *result)
{
	List *impacts = impact_of_submission(submission);
	ListCell *cell;

	foreach (cell, impacts)
	{
		const Impact *impact = lfirst(cell);

		RESULT_ROW(result, arg_text(impact->consumer->name), arg_text(impact->path),
				   arg_text(impact->effect), arg_int(impact->consumer->version),
				   arg_text(impact->consumer->declared_by), arg_text(impact->message));
	}
}

Datum
schemareg_impact(PG_FUNCTION_ARGS)
{
	operation_begin();

	Submission submission = submission_from_call(fcinfo);

	impact_list(&submission, result_of_call(fcinfo));
	operation_end();
	return (Datum) 0;
}
