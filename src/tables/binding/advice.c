/*
 * advice.c
 *	  From a finding about a field to the column that caused it, and the safe way.
 *
 * The change is read from the two schemas and not from the DDL, so it is found
 * however it came about: through a domain, a parent, or an earlier transaction.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "catalog/parse.h"
#include "tables/former.h"
#include "tables/row_type.h"
#include "tables/binding/table_review.h"

#define SIDE_BY_SIDE "write both, and drop the old one once no consumer reads it."

typedef struct Advice
{
	const char *change;	  /* what the column does, as in "is dropped"; NULL if that is not known */
	const char *safe_way; /* NULL to keep the gate's hint */
} Advice;

typedef struct Advisor
{
	const TableReview *review;
	Map now; /* of SchemaField, by path */
	Map earlier;
	int earlier_version;
	Map new_names; /* of the columns that this transaction has renamed */
	Map old_names;
} Advisor;

const char *
finding_column(const TableReview *review, const Finding *finding)
{
	return style_column(&review->binding->style, review->relation, review->part, finding->path);
}

static Map
fields_by_path(const Schema *schema)
{
	SchemaFields fields = {0};
	Map by_path = {0};

	schema->format->list_fields(schema, &fields);
	for (int i = 0; i < fields.count; i++)
		map_put_text(&by_path, fields.items[i].path, &fields.items[i]);
	return by_path;
}

static void
find_renames(Advisor *advisor)
{
	Oid relation = advisor->review->relation;
	const char *name;

	for (AttrNumber column = 1; (name = get_attname(relation, column, true)) != NULL; column++)
	{
		const char *old = former_column_name(relation, column);

		if (old == NULL || strcmp(old, name) == 0 || get_attnum(relation, name) != column)
			continue;
		map_put_text(&advisor->new_names, old, name);
		map_put_text(&advisor->old_names, name, old);
	}
}

static bool
lacks_a_symbol(const SchemaField *field, const SchemaField *other)
{
	Map symbols = {0};

	if (field->symbols == NULL || other->symbols == NULL)
		return false;
	for (int i = 0; i < field->symbols->count; i++)
		map_put_text(&symbols, jv_text(field->symbols->items[i]), field);
	for (int i = 0; i < other->symbols->count; i++)
		if (map_get_text(&symbols, jv_text(other->symbols->items[i])) == NULL)
			return true;
	return false;
}

static const char *
check_constraint(const Advisor *advisor, const char *column)
{
	return psprintf("ALTER TABLE %s ADD CHECK (%s IS NOT NULL)",
					relation_name(advisor->review->relation), quote_identifier(column));
}

static Advice
advise_on_new(const Advisor *advisor, const char *column, const SchemaField *now)
{
	if (now->nullable || now->default_value != NULL)
		return (Advice){"is new"};
	return (Advice){
		"is new, and NOT NULL with no default that a schema can carry",
		psprintf("Add the column as nullable, or with a constant default%s. To require a value "
				 "all the same, use %s.",
				 advisor->review->binding->style.is_debezium
					 ? " (Debezium sees none on an array, a domain or bytea)"
					 : "",
				 check_constraint(advisor, column))};
}

static Advice
advise_on_changed(const Advisor *advisor, const char *column, const SchemaField *was,
				  const SchemaField *now)
{
	if (was->nullable && !now->nullable)
		return (Advice){"becomes NOT NULL",
						psprintf("Leave the column nullable, and use %s, which changes no schema.",
								 check_constraint(advisor, column))};
	if (!was->nullable && now->nullable)
		return (Advice){"becomes nullable", "Keep NOT NULL. Add a nullable column, " SIDE_BY_SIDE};
	if (lacks_a_symbol(now, was))
		return (Advice){"loses an enum label",
						"Keep the label, and add another with ALTER TYPE ... ADD VALUE."};
	if (lacks_a_symbol(was, now))
		return (Advice){"gains an enum label",
						"Add a nullable column of text or of a new enum, " SIDE_BY_SIDE};
	return (Advice){strcmp(was->type, now->type) != 0
						? psprintf("changes its type from %s to %s", was->type, now->type)
						: "changes its type",
					"Keep the type. Add a nullable column of the new type, " SIDE_BY_SIDE};
}

static Advice
advise(const Advisor *advisor, const char *column, const char *path)
{
	size_t length = strlen(path);

	while (length > 2 && strncmp(path + length - 2, "[]", 2) == 0)
		length -= 2;

	const SchemaField *was = map_get(&advisor->earlier, path, length);
	const SchemaField *now = map_get(&advisor->now, path, length);
	const char *old_name = map_get_text(&advisor->old_names, column);
	const char *new_name = map_get_text(&advisor->new_names, column);
	const char *rename = "Keep the name. Add a nullable column with the new name, " SIDE_BY_SIDE;

	if (was != NULL && now != NULL)
		return advise_on_changed(advisor, column, was, now);
	if (now != NULL && old_name != NULL)
		return (Advice){psprintf("is renamed from \"%s\"", old_name), rename};
	if (was != NULL && new_name != NULL)
		return (Advice){psprintf("is renamed to \"%s\"", new_name), rename};
	if (now != NULL)
		return advise_on_new(advisor, column, now);
	if (was != NULL)
		return (Advice){"is dropped", "First give the column a constant default, and drop it "
									  "once every consumer has that version."};
	return (Advice){0};
}

static bool
compare_with(Advisor *advisor, int number)
{
	const Submission *submission = &advisor->review->submission;

	if (number == advisor->earlier_version)
		return true;

	const Version *version = store_version(submission->subject.qualified, number, STATE_DELETED);

	if (version == NULL || version->content.text == NULL)
		return false;
	if (advisor->earlier_version == 0)
	{
		advisor->now = fields_by_path(
			parse_content(submission->subject.context, &submission->content, (ParseOptions){0})
				.schema);
		find_renames(advisor);
	}
	advisor->earlier = fields_by_path(parse_version(version));
	advisor->earlier_version = number;
	return true;
}

static void
reword(Advisor *advisor, Finding *finding)
{
	const TableReview *review = advisor->review;
	const char *column = finding_column(review, finding);
	Advice advice = {0};

	if (column == NULL)
		return;
	if (finding->severity == SEVERITY_ERROR && finding->version > 0 &&
		compare_with(advisor, finding->version))
		advice = advise(advisor, column, finding->path);

	if (advice.change != NULL && review->part == PART_KEY)
		advice = (Advice){"changes the table's key",
						  "Keep the key as it is. Rows with another key belong in another topic, "
						  "so publish them from a new table."};
	finding->message =
		advice.change != NULL
			? psprintf("Column \"%s\" %s. %s", column, advice.change, finding->message)
			: psprintf("Column \"%s\": %s", column, finding->message);
	if (advice.safe_way != NULL)
		finding->hint = advice.safe_way;
}

void
advise_on_columns(TableReview *review)
{
	const Style *style = &review->binding->style;
	bool has_envelope = style->is_debezium && !style->is_flat && review->part == PART_VALUE;
	Findings given = review->findings;
	Advisor advisor = {review};
	Map reported = {0};

	for (int i = 0; i < given.count; i++)
		map_put_text(&reported, psprintf("%s %s", given.items[i].rule, given.items[i].path),
					 review);

	review->findings = (Findings){0};
	for (Finding *finding = given.items; finding < given.items + given.count; finding++)
	{
		/* An envelope holds the row twice. */
		if (has_envelope && strncmp(finding->path, "before.", 7) == 0 &&
			map_get_text(&reported, psprintf("%s after.%s", finding->rule, finding->path + 7)))
			continue;
		reword(&advisor, finding);
		*ARRAY_PUSH(review->findings.items, review->findings.count) = *finding;
	}
}
