/*
 * review_mistakes.c
 *	  What a valid Avro schema can say that does not do what its author meant.
 */
#include "formats/avro/review.h"

#include <string.h>

#include "formats/avro/message.h"

/* The standard logical type that this name is, letter case and underscores aside; or NULL. */
static const AvroLogical *
intended_logical(const char *name)
{
	char respelled[32];

	if (name == NULL || strnlen(name, sizeof(respelled)) == sizeof(respelled))
		return NULL;
	for (size_t i = 0; i <= strlen(name); i++)
		respelled[i] = (char) (name[i] == '_'					  ? '-'
							   : name[i] >= 'A' && name[i] <= 'Z' ? name[i] - 'A' + 'a'
																  : name[i]);
	return avro_logical_named(respelled);
}

static const char *
logical_hint(const AvroLogical *logical)
{
	if (logical->meaning == MEANING_DECIMAL)
		return "Write \"decimal\" on bytes or a fixed, with an integer \"precision\" that fits and a "
			   "\"scale\" from 0 up to the precision.";
	if (logical->kind == AV_FIXED)
		return string_printf("Write \"%s\" on a fixed of size %d.", logical->name,
							 logical->fixed_size);
	return string_printf("Write \"%s\" on the type \"%s\".", logical->name,
						 avro_kind_names[logical->kind]);
}

/* A logical type of someone's own is no mistake; a standard one that is ill formed is. */
static void
review_logical(AvroReview *review, const AvroType *type, const AvroPath *at)
{
	const char *name = jv_get_text(type->properties, "logicalType");
	const AvroLogical *intended = type->logical == NULL ? intended_logical(name) : NULL;

	if (intended != NULL)
		avro_warn(
			review, "invalid_logical_type", at,
			string_printf("has the logical type %s in a form that readers ignore, so they see "
						  "a plain %s.",
						  avro_quoted(name), avro_kind_names[type->kind]),
			logical_hint(intended));
}

static bool
carries_logical(const AvroType *type, const AvroLogical *logical)
{
	host_check();
	if (type->kind == AV_ARRAY || type->kind == AV_MAP)
		return carries_logical(type->element, logical);
	for (int i = 0; type->kind == AV_UNION && i < type->count; i++)
		if (carries_logical(type->branches[i], logical))
			return true;
	return type->logical == logical;
}

static void
review_misplaced_logical(AvroReview *review, const AvroField *field, const AvroPath *at)
{
	const AvroLogical *logical = intended_logical(jv_get_text(field->properties, "logicalType"));

	if (logical == NULL || carries_logical(field->type, logical))
		return;
	avro_warn(
		review, "misplaced_logical_type", at,
		string_printf("has \"logicalType\" beside its type, where it does nothing: readers see "
					  "a plain value and no %s.",
					  logical->name),
		string_printf("Move it inside the type, as in \"type\": {\"type\": \"%s\", "
					  "\"logicalType\": \"%s\"}.",
					  avro_kind_names[logical->kind], logical->name));
}

static const AvroType *
first_non_null(const AvroType *type)
{
	if (type->kind != AV_UNION || type->count == 0)
		return type;
	return type->branches[type->count > 1 && type->branches[0]->kind == AV_NULL];
}

/* Why a default that suits the underlying type is no value of the logical one, or NULL. */
static const char *
logical_problem(AvroReview *review, const AvroType *type, const Jv *value)
{
	AvroRaw raw = {0};

	if (type->logical == NULL || !avro_encode_default(type, value, NULL, &review->budget))
		return NULL;
	if (value->kind != JV_STRING)
		avro_integer_from_json(type, value, &raw);
	else if (type->kind == AV_STRING)
		raw = (AvroRaw){.data = value->text, .length = value->length};
	else
		avro_bytes_from_default(value, &raw);
	return avro_logical_problem(type, raw);
}

/* Whether the default of a decimal is a number in text, which a reader takes for its bytes. */
static bool
is_decimal_in_text(const AvroType *type, const Jv *value)
{
	return avro_is_decimal(type) && value->kind == JV_STRING &&
		   strspn(value->text, "-.0123456789") == value->length;
}

static void
review_default(AvroReview *review, const AvroField *field, const AvroPath *at)
{
	const AvroType *type = field->type;
	const Jv *value = field->default_value;

	if (value == NULL)
		return;

	const AvroType *meant = first_non_null(type);
	const char *problem = logical_problem(review, meant, value);

	if (is_decimal_in_text(meant, value))
		avro_warn(review, "unusable_default", at,
				  string_printf("has a default, %s, that readers take for the bytes of a decimal "
								"and not for its digits, so they fail or see another amount.",
								avro_shown(value)),
				  "Write the unscaled value in two's complement, one character per byte: zero is "
				  "\"\\u0000\".");
	else if (!avro_encode_default(type, value, NULL, &review->budget))
		avro_warn(review, "unusable_default", at,
				  string_printf("has a default, %s, that is not a valid %s, so a consumer fails or "
								"misreads as soon as it needs the default.",
								avro_shown(value), avro_type_phrase(type)),
				  "Use one of an enum's symbols, and for bytes or a fixed exactly one character up "
				  "to \\u00FF per byte.");
	else if (problem != NULL)
		avro_warn(review, "unusable_default", at,
				  string_printf("has a default, %s, that its logical type %s cannot hold: it %s.",
								avro_shown(value), meant->logical->name, problem),
				  avro_is_decimal(meant)
					  ? "Write one character per byte, and not base64: zero is \"\\u0000\"."
					  : "Give a valid value, or make the field nullable with the default null.");
	else if (type->kind == AV_UNION &&
			 !avro_encode_default(type->branches[0], value, NULL, &review->budget))
		avro_warn(review, "default_not_first_branch", at,
				  string_printf("has a default, %s, that does not suit the first branch of its "
								"union. Avro libraries before 1.12 refuse or misread that.",
								avro_shown(value)),
				  "Put the default's branch first.");
}

void
avro_review_mistakes(AvroReview *review, const AvroType *type, const AvroPath *at)
{
	if (IS_NAMED(type->kind))
	{
		if (map_get_pair(&review->visited, type, NULL) != NULL)
			return;
		map_put_pair(&review->visited, type, NULL, type);
	}
	budget_spend(&review->budget, 1);
	avro_check_depth(++review->depth);
	review_logical(review, type, at);
	if (type->kind == AV_ARRAY || type->kind == AV_MAP)
		avro_review_mistakes(review, type->element,
							 &(AvroPath){at, NULL, type->kind == AV_ARRAY ? "[]" : "{}", 0});
	for (int i = 0; type->kind == AV_UNION && i < type->count; i++)
		avro_review_mistakes(review, type->branches[i], at);
	for (int i = 0; type->kind == AV_RECORD && i < type->count; i++)
	{
		const AvroField *field = &type->fields[i];
		AvroPath here = {at, field->name, NULL, 0};

		review_misplaced_logical(review, field, &here);
		review_default(review, field, &here);
		avro_review_mistakes(review, field->type, &here);
	}
	review->depth--;
}
