/*
 * review_changes.c
 *	  Changes between two Avro schemas that the check passes and that harm data.
 *
 * The walk pairs types as a consumer on the new schema would when it reads old
 * messages.  Where that fails outright the check speaks, and this says nothing.
 */
#include "formats/avro/review.h"

#include <stdlib.h>
#include <string.h>

#define NEW_FIELD_HINT "Keep this field as it was, and add a new one for the new meaning."

/* An enum's default that has one of these in its name is there to be fallen back on. */
static const char *const catch_all_words[] = {
	"UNKNOWN", "UNSPECIFIED", "UNDEFINED", "UNRECOGNI", "UNSUPPORTED", "OTHER", "INVALID", NULL};

static void
review_decimal(AvroReview *review, const AvroType *new, const AvroType *old, const AvroPath *at)
{
	if (new->scale != old->scale)
		avro_warn(
			review, "decimal_changed", at,
			string_printf("changes its decimal scale from %d to %d. Messages hold only the "
						  "digits, so every old amount is read with its point moved %d places.",
						  old->scale, new->scale, abs(new->scale - old->scale)),
			NEW_FIELD_HINT);
	else if (new->precision < old->precision)
		avro_warn(
			review, "decimal_changed", at,
			string_printf("narrows its decimal precision from %d to %d, so old amounts may not "
						  "fit, and some consumers round or refuse those.",
						  old->precision, new->precision),
			"Keep the precision.");
}

static const char *
meaning_text(const AvroType *type)
{
	return type->logical != NULL ? type->logical->name
								 : string_printf("plain %s", avro_kind_names[type->kind]);
}

static void
warn_of_meaning(AvroReview *review, const char *from, const char *to, const AvroPath *at)
{
	avro_warn(review, "logical_type_changed", at,
			  string_printf("changes from %s to %s. The check ignores logical types, so old values "
							"are taken for what they are not, or fail in the consumer.",
							from, to),
			  NEW_FIELD_HINT);
}

static void
review_logical(AvroReview *review, const AvroType *new, const AvroType *old, const AvroPath *at)
{
	const AvroLogical *before = old->logical;
	const AvroLogical *after = new->logical;

	if (before == NULL && after == NULL)
	{
		/* Kafka Connect and Debezium say here what a plain number stands for. */
		const char *old_name = jv_get_text(old->properties, "connect.name");
		const char *new_name = jv_get_text(new->properties, "connect.name");

		if (old_name != NULL && new_name != NULL && strcmp(old_name, new_name) != 0)
			warn_of_meaning(review, avro_quoted(old_name), avro_quoted(new_name), at);
	}
	else if (before == after)
		review_decimal(review, new, old, at);
	else if (before != NULL && after != NULL && before->meaning == after->meaning)
		avro_warn(
			review, "time_unit_changed", at,
			string_printf("changes from %s to %s. Messages hold only the count, so old and new "
						  "consumers are each off by a factor of %s on the other's values.",
						  before->name, after->name,
						  abs(before->decimals - after->decimals) == 3 ? "1,000" : "1,000,000"),
			NEW_FIELD_HINT);
	else if (after != NULL || old->kind != AV_STRING) /* a UUID is still the same string */
		warn_of_meaning(review, meaning_text(old), meaning_text(new), at);
}

static bool
rounds(const AvroType *new, const AvroType *old)
{
	return (new->kind == AV_FLOAT && old->kind != AV_FLOAT) ||
		   (new->kind == AV_DOUBLE && old->kind == AV_LONG);
}

static void
review_promotion(AvroReview *review, const AvroType *new, const AvroType *old, const AvroPath *at)
{
	if (rounds(new, old))
		avro_warn(review, "lossy_promotion", at,
				  string_printf("changes from %s to %s, which rounds old values above %s.",
								avro_kind_names[old->kind], avro_kind_names[new->kind],
								new->kind == AV_FLOAT ? "16,777,216" : "9,007,199,254,740,992"),
				  old->kind == AV_INT ? "Use double, which holds every int."
									  : "Keep long, alone or in a union with the new type.");
	else if (new->kind == AV_STRING && old->kind == AV_BYTES)
		avro_warn(review, "bytes_to_string", at,
				  "changes from bytes to string, so an old value that is not UTF-8 fails or is "
				  "garbled.",
				  "Keep bytes, unless every value ever written was UTF-8.");
}

/* Some of the symbols of "type" that "other" lacks, or NULL if there is none. */
static const char *
symbols_not_in(AvroReview *review, const AvroType *type, const AvroType *other)
{
	Bytes list = {0};
	int count = 0;

	for (int i = 0; i < type->count; i++)
	{
		const Jv *symbol = type->symbols[i];

		budget_spend(&review->budget, 1 + (int64_t) symbol->length / 16);
		if (map_get(&other->index, symbol->text, symbol->length) == NULL && ++count <= 10)
			bytes_printf(&list, "%s%s", count > 1 ? ", " : "", avro_shown(symbol));
	}
	if (count > 10)
		bytes_printf(&list, " and %d more", count - 10);
	return list.data;
}

bool
avro_is_catch_all(const Jv *symbol)
{
	for (const char *const *word = catch_all_words; *word != NULL; word++)
		if (strcasestr(symbol->text, *word) != NULL)
			return true;
	return false;
}

static void
review_enum(AvroReview *review, const AvroType *new, const AvroType *old, const AvroPath *at)
{
	const char *lost = new->default_symbol != NULL ? symbols_not_in(review, old, new) : NULL;
	const char *gained = old->default_symbol != NULL ? symbols_not_in(review, new, old) : NULL;

	if (lost != NULL)
		avro_warn(review, "enum_default_swallows_symbol", at,
				  string_printf("loses %s from its enum, so old messages with that value silently "
								"read as the default, %s.",
								lost, avro_shown(new->default_symbol)),
				  "Keep the symbol for as long as such messages exist, and stop writing it.");
	if (gained != NULL && !avro_is_catch_all(old->default_symbol))
	{
		/* Only a note: this is how enums are meant to grow. */
		Finding *note = avro_warn(
			review, "new_symbol_reads_as_default", at,
			string_printf("gains %s in its enum, which consumers on the old schema read as its "
						  "default, %s.",
						  gained, avro_shown(old->default_symbol)),
			"Upgrade consumers before producers write the new symbol.");

		if (note != NULL)
			note->severity = SEVERITY_INFO;
	}
}

static void
review_name(AvroReview *review, const AvroType *new, const AvroType *old, const AvroPath *at)
{
	if (strcmp(new->name, old->name) != 0)
	{
		if (!avro_names_match(old, new))
			avro_warn(
				review, "one_way_alias", at,
				string_printf("has its %s renamed from %s to %s by an alias, which consumers on "
							  "the old schema do not have, so they can refuse new messages.",
							  avro_kind_names[new->kind], avro_quoted(old->full_name),
							  avro_quoted(new->full_name)),
				"Upgrade every consumer before any producer.");
		return;
	}
	if (strcmp(new->space, old->space) == 0 ||
		map_get_text(&new->alias_set, old->full_name) != NULL)
		return;

	/* Nested types usually move with the one around them, and once is enough to say so. */
	const char *move = string_printf("moved from %s to %s", old->space, new->space);

	if (map_get_text(&review->moves, move) != NULL)
		return;
	map_put_text(&review->moves, move, move);
	avro_warn(review, "namespace_changed", at,
			  string_printf("has its %s moved from %s to %s. The check ignores namespaces, but "
							"consumers that pick classes or union branches by full name fail.",
							avro_kind_names[new->kind], avro_quoted(old->full_name),
							avro_quoted(new->full_name)),
			  "Keep the namespace, or add the old full name to the type's aliases.");
}

static void
review_field_alias(AvroReview *review, const AvroType *new, const AvroField *field,
				   const AvroField *source, const AvroPath *at)
{
	const char *old_name = avro_quoted(source->name);

	if (avro_reader_field(new, source) != field)
	{
		avro_warn(review, "shared_alias", at,
				  string_printf("has the alias %s, which another field also answers to. Most "
								"decoders fill only one of the two from an old message.",
								old_name),
				  "Remove the alias, and give this field a default.");
		return;
	}
	for (int i = 0; source->aliases != NULL && i < source->aliases->count; i++)
		if (strcmp(source->aliases->items[i]->text, field->name) == 0)
			return;
	avro_warn(
		review, "one_way_alias", at,
		string_printf(
			"was %s, and consumers on the old schema cannot follow the alias: they %s.", old_name,
			source->default_value != NULL ? "silently read the default in place of every new value"
										  : "cannot read new messages"),
		"Upgrade every consumer before any producer, or write both fields for a time.");
}

/* Moving a logical type from beside a field's type to inside it changes no value. */
static bool
repairs_logical_type(const AvroField *field, const AvroField *source)
{
	const AvroLogical *meant = avro_logical_named(jv_get_text(source->properties, "logicalType"));
	const AvroType *after = field->type;
	const AvroType *before = source->type;

	if (meant == NULL || meant->kind == AV_FIXED || meant->meaning == MEANING_DECIMAL)
		return false;
	after = after->kind == AV_UNION ? after->unnamed[meant->kind] : after;
	before = before->kind == AV_UNION ? before->unnamed[meant->kind] : before;
	return after != NULL && before != NULL && after->logical == meant && before->logical == NULL;
}

static void
review_fields(AvroReview *review, const AvroType *new, const AvroType *old, const AvroPath *at)
{
	for (int i = 0; i < new->count; i++)
	{
		const AvroField *field = &new->fields[i];
		const AvroField *source = avro_writer_field(field, old, NULL);
		AvroPath here = {at, field->name, NULL, 0};

		budget_spend(&review->budget, 1 + (int64_t) field->name_length / 16 +
										  (field->aliases != NULL ? field->aliases->count : 0));
		if (source == NULL)
			continue;
		if (strcmp(source->name, field->name) != 0)
			review_field_alias(review, new, field, source, &here);
		if (!repairs_logical_type(field, source))
			avro_review_changes(review, field->type, source->type, &here);
	}
}

/* Java's decoder looks for the old type itself.  Others stop at the first that it promotes to. */
static void
review_branch_order(AvroReview *review, const AvroType *first, const AvroType *old,
					const AvroPath *at)
{
	if (rounds(first, old) || (first->kind == AV_STRING && old->kind == AV_BYTES) ||
		first->logical != old->logical)
		avro_warn(review, "wrong_union_branch", at,
				  string_printf("has the branch %s before %s. Libraries that take the first branch "
								"that matches, as fastavro does, read old values as that, which "
								"changes or refuses some.",
								meaning_text(first), meaning_text(old)),
				  string_printf("Put %s first.", avro_kind_names[old->kind]));
}

/* The check takes any branch that can read the old type, but a decoder takes the closest name. */
static void
review_branch(AvroReview *review, const AvroType *new, const AvroType *old, bool was_shadowed,
			  const AvroPath *at)
{
	int cursor = 0;
	const AvroType *taken = avro_candidate_branch(new, old, &cursor);

	if (taken == NULL)
		return;
	avro_review_changes(review, taken, old, at);
	if (avro_is_shadowed(new, taken) && taken->kind == old->kind && !was_shadowed)
		review_branch_order(review, avro_first_matching_branch(new, old), old, at);

	const AvroType *other = avro_candidate_branch(new, old, &cursor);

	if (other == NULL || avro_can_read(taken, old, &review->budget))
		return;
	while (other != NULL && !avro_can_read(other, old, &review->budget))
		other = avro_candidate_branch(new, old, &cursor);
	if (other != NULL)
		avro_warn(review, "wrong_union_branch", at,
				  string_printf("passes the check only through its branch %s. A decoder takes %s "
								"instead, which cannot read old messages.",
								avro_quoted(other->full_name), avro_quoted(taken->full_name)),
				  "Make the branch that the decoder takes compatible with the old type.");
}

static void
review_named(AvroReview *review, const AvroType *new, const AvroType *old, const AvroPath *at)
{
	if (map_get_pair(&review->visited, new, old) != NULL)
		return;
	map_put_pair(&review->visited, new, old, new);
	budget_spend(&review->budget,
				 10 + (int64_t) (strlen(new->full_name) + strlen(old->full_name)) / 4);
	if (avro_names_match(new, old))
		review_name(review, new, old, at);
	if (new->kind == AV_RECORD)
		review_fields(review, new, old, at);
	else if (new->kind == AV_ENUM)
		review_enum(review, new, old, at);
	else
		review_logical(review, new, old, at);
}

void
avro_review_changes(AvroReview *review, const AvroType *new, const AvroType *old,
					const AvroPath *at)
{
	if (new == old)
		return;
	budget_spend(&review->budget, 1);
	avro_check_depth(++review->depth);
	if (old->kind == AV_UNION)
	{
		for (int i = 0; i < old->count; i++)
		{
			if (new->kind == AV_UNION)
				review_branch(review, new, old->branches[i],
							  avro_is_shadowed(old, old->branches[i]), at);
			else
				avro_review_changes(review, new, old->branches[i], at);
		}
	}
	else if (new->kind == AV_UNION)
		review_branch(review, new, old, false, at);
	else if (IS_NAMED(new->kind) && new->kind == old->kind)
		review_named(review, new, old, at);
	else if (!IS_PRIMITIVE(new->kind) && new->kind == old->kind)
		avro_review_changes(review, new->element, old->element,
							&(AvroPath){at, NULL, new->kind == AV_ARRAY ? "[]" : "{}", 0});
	else if (new->kind == old->kind || avro_promotes(old->kind, new->kind))
	{
		review_logical(review, new, old, at);
		review_promotion(review, new, old, at);
	}
	review->depth--;
}
