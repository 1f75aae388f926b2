/*
 * warnings.c
 *	  Changes that pass a compatibility check and still harm data.
 *
 * These are the ones that show in a list of fields or in a comparison.  Each
 * format adds its own.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "catalog/parse.h"
#include "review/field_names.h"
#include "review/older_versions.h"
#include "review/repeats.h"
#include "review/warnings.h"

static const char *const own_rules[] = {
	"likely_rename",
	"unit_changed",
	"default_changed",
	"breaks_older_version",
	"unchecked_break",
	"consumer_affected",
	"review_incomplete",
	"harms_old_consumers",
	"harms_new_consumers",
	"subject_deprecated",
	"reference_deprecated",
	"breaks_referrer",
	NULL,
};

static void
append_names(Jv *list, const char *const *names)
{
	for (; *names != NULL; names++)
		jv_append(list, jv_string(*names));
}

const Jv *
warning_rules(void)
{
	Jv *list = jv_array();

	append_names(list, own_rules);
	for (const Format *const *format = all_formats; *format != NULL; format++)
		append_names(list, (*format)->review_rules);
	return list;
}

bool
warning_needs_history(const char *rule)
{
	for (const char *const *own = own_rules; *own != NULL; own++)
		if (strcmp(*own, rule) == 0)
			return strcmp(rule, "breaks_older_version") == 0;
	return true;
}

static void
warn_of_rename(const SchemaField *before, const SchemaField *after, Findings *findings)
{
	findings_add(findings, SEVERITY_WARNING, "likely_rename", after->path,
				 psprintf("Field \"%s\" is gone and \"%s\" is new, which looks like a rename. "
						  "Readers take them for two fields, so no value crosses from one to the "
						  "other.",
						  before->path, after->path),
				 psprintf("Write both fields until every consumer reads \"%s\".", after->path));
}

static const char *
unit_text(const Unit *unit)
{
	return unit != NULL ? unit->name : "no unit";
}

static void
warn_of_unit(const SchemaField *before, const SchemaField *after, Findings *findings)
{
	UnitChange change;

	if (!fields_differ_in_unit(before, after, &change))
		return;

	const char *evidence =
		strcmp(before->name, after->name) == 0
			? psprintf("The doc of \"%s\" gave %s and now gives %s.", after->path,
					   unit_text(change.before), unit_text(change.after))
			: psprintf("Field \"%s\" gives %s and \"%s\" gives %s.", before->path,
					   unit_text(change.before), after->path, unit_text(change.after));

	findings_add(findings, SEVERITY_WARNING, "unit_changed", after->path,
				 psprintf("%s If the unit has changed, whoever takes one for the other is off by a "
						  "factor and sees no error.",
						  evidence),
				 "Put a new unit in a new field, unconnected to the old one, and write both for a "
				 "time.");
}

/*
 * 0, 0.0 and 0e0 are one value.  A record's default gains and loses members
 * along with the record, and that changes no value.
 */
static bool
defaults_agree(const Jv *a, const Jv *b, bool of_record)
{
	if (of_record && a->kind == JV_OBJECT && b->kind == JV_OBJECT)
	{
		host_check();
		for (int i = 0; i < a->count; i++)
		{
			const Jv *other = jv_get(b, a->members[i].key);

			if (other != NULL && !defaults_agree(a->members[i].value, other, true))
				return false;
		}
		return true;
	}
	if (a->kind != JV_NUMBER && b->kind != JV_NUMBER)
		return jv_equal(a, b);
	return (a->kind == JV_INTEGER || a->kind == JV_NUMBER) &&
		   (b->kind == JV_INTEGER || b->kind == JV_NUMBER) &&
		   strtod(jv_text(a), NULL) == strtod(jv_text(b), NULL);
}

static void
warn_of_default(const SchemaField *before, const SchemaField *after, bool of_record,
				Repeats *repeats, Findings *findings)
{
	if (before->default_value == NULL || after->default_value == NULL ||
		defaults_agree(before->default_value, after->default_value, of_record))
		return;

	findings_add(findings, SEVERITY_WARNING, "default_changed", after->path,
				 psprintf("The default of \"%s\" changes from %s to %s, so a message that lacks "
						  "the field means one thing to old consumers and another to new ones.",
						  after->path, repeats_json(repeats, before->default_value),
						  repeats_json(repeats, after->default_value)),
				 "Keep the default, and have producers write the new value.");
}

/* Whether the next field is its own, and not that of its items or values. */
static bool
is_record(AlignedFields fields, int i)
{
	return i + 1 < fields.count && fields.items[i + 1].parent == &fields.items[i] &&
		   fields.items[i + 1].field->path[strlen(fields.items[i].field->path)] == '.';
}

/* A type that is used at several paths is spoken of at the first. */
static void
warn_of_fields(const Alignment *alignment, Findings *findings)
{
	Repeats repeats = {0};
	Map seen = {0};

	for (int i = 0; i < alignment->after.count; i++)
	{
		const AlignedField *item = &alignment->after.items[i];
		const AlignedField *earlier = item->partner != NULL ? item->partner : item->lookalike;

		host_check();
		if (earlier == NULL)
			continue;

		bool is_renamed = strcmp(earlier->field->name, item->field->name) != 0;

		if ((!is_renamed && !item->differs.default_value && !item->differs.doc) ||
			map_get_pair(&seen, earlier->field->declaration, item->field->declaration) != NULL)
			continue;
		map_put_pair(&seen, earlier->field->declaration, item->field->declaration, item);

		if (item->differs.default_value)
			warn_of_default(earlier->field, item->field, is_record(alignment->after, i), &repeats,
							findings);
		if (is_renamed && item->partner == NULL)
			warn_of_rename(earlier->field, item->field, findings);
		warn_of_unit(earlier->field, item->field, findings);
	}
}

/* The parsed version that a format's review is looking at. */
typedef struct Lender
{
	Versions versions;
	MemoryContext memory;
} Lender;

static const Schema *
lend_version(void *arg, int position)
{
	Lender *lender = arg;

	if (position == 0)
		return parse_version(lender->versions.items[0]);

	MemoryContextReset(lender->memory);

	MemoryContext caller = MemoryContextSwitchTo(lender->memory);
	const Schema *schema = parse_version_in_passing(lender->versions.items[position]);

	MemoryContextSwitchTo(caller);
	return schema;
}

/* A format sees its own versions, back to the last change of format. */
static void
warn_by_format(const Review *review, Versions versions, Findings *findings)
{
	const Format *format = review->schema->format;
	Lender lender = {versions, AllocSetContextCreate(CurrentMemoryContext, "schemareg history",
													 ALLOCSET_DEFAULT_SIZES)};
	SchemaHistory history = {0, lend_version, &lender};
	int first = findings->count;

	while (history.count < versions.count &&
		   versions.items[history.count]->content.format == format &&
		   (history.count == 0 || format->reviews_history))
		history.count++;

	format->review(review->schema, history, findings);
	MemoryContextDelete(lender.memory);
	for (Finding *item = findings->items + first; item < findings->items + findings->count; item++)
		if (item->version > 0 && item->version <= history.count)
			item->version = versions.items[item->version - 1]->version;
}

/* Under NONE, say what the default level would have. */
static void
warn_of_unchecked_breaks(Review *review, Findings *findings)
{
	Findings breaks = {0};

	review_level(review, level_named("BACKWARD"), &breaks);
	for (int i = 0; i < breaks.count; i++)
	{
		Finding *finding = findings_restate(findings, &breaks.items[i], SEVERITY_WARNING);

		finding->rule = "unchecked_break";
		finding->message = psprintf("Only the level NONE lets this pass. %s", finding->message);
	}
}

void
warn_of_changes(Review *review, Versions versions, Findings *findings)
{
	const Level *level = review->config->level;
	const Version *latest = review_earlier(review, STATE_LIVE, 0);
	int first = findings->count;

	if (latest != NULL && latest->content.format == review->schema->format)
		warn_of_fields(review_alignment(review, latest), findings);
	for (int i = first; latest != NULL && i < findings->count; i++)
		findings->items[i].version = latest->version;

	warn_by_format(review, versions, findings);

	/* A compatibility group exists so that versions may break with each other. */
	if (!level->backward && !level->forward)
		warn_of_unchecked_breaks(review, findings);
	else if (!level->transitive && jv_get(review->config->settings, "compatibilityGroup") == NULL)
		warn_of_older_versions(review, versions, findings);
}

static bool
passes_against(Review *review, const Version *earlier, const char *level)
{
	Findings breaks = {0};

	review_compare(review, review->schema, earlier, level_named(level), &breaks);
	return !findings_have_error(&breaks);
}

void
state_rollout_order(Review *review, Findings *findings)
{
	/* By whether it passes backward, then forward. */
	static const char *const orders[2][2] = {
		{"No order of deployment is safe: neither side can read the other's messages.",
		 "Deploy producers first: existing consumers can read the new messages, but a consumer on "
		 "this schema cannot read the existing ones."},
		{"Deploy consumers first: a consumer on this schema can read existing messages, but "
		 "existing consumers cannot read the new ones.",
		 "Deploy in any order: each side can read the other's messages."},
	};
	const Version *latest = review_earlier(review, STATE_LIVE, 0);

	if (latest == NULL)
		return;

	bool backward = passes_against(review, latest, "BACKWARD");
	bool forward = passes_against(review, latest, "FORWARD");

	const char *hint =
		findings->count > 0 ? "This is about decoding alone: no order settles the warnings." : NULL;

	findings_add(findings, SEVERITY_INFO, "rollout_order", "", orders[backward][forward], hint)
		->version = latest->version;
}
