/*
 * validate_scalars.c
 *	  The keywords that judge a value without a subschema.
 *
 * "format" is an annotation, as the specification makes it by default, unless it is asked for.
 */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "formats/jsonschema/string_formats.h"
#include "formats/jsonschema/validate.h"

/* Enough for any message, since the values in one are cut short. */
#define MESSAGE_BYTES 4096

void
js_violation(JsValidator *validator, const JsPath *path, const char *rule, const char *fmt, ...)
{
	char *message = host_alloc(MESSAGE_BYTES);
	const char *dotted = js_path_dotted(path);
	va_list args;

	va_start(args, fmt);
	vsnprintf(message, MESSAGE_BYTES, fmt, args);
	va_end(args);

	budget_spend(&validator->budget, 50 + (int64_t) strlen(dotted));
	findings_add(validator->violations, SEVERITY_ERROR, rule, dotted,
				 string_copy(message, strlen(message)), NULL);
	host_free(message);
}

bool
js_check_range(JsValidator *validator, JsRange range, int64_t count, const JsPath *path,
			   const char *rule, const char *unit)
{
	if (range.min.is_set && count < range.min.value)
		return VIOLATION(validator, path, string_printf("min_%s", rule),
						 "The number of %s is %" PRId64 ", below the minimum of %" PRId64 ".", unit,
						 count, range.min.value);
	if (range.max.is_set && count > range.max.value)
		return VIOLATION(validator, path, string_printf("max_%s", rule),
						 "The number of %s is %" PRId64 ", above the maximum of %" PRId64 ".", unit,
						 count, range.max.value);
	return true;
}

static bool
has_type(const JsNode *node, const Jv *value)
{
	if (value->kind != JV_NUMBER)
		return (node->types & js_value_type(value)) != 0;
	if ((node->types & JS_NUMBER) != JS_INTEGER)
		return (node->types & JS_NUMBER) != 0;

	/* Draft 4 goes by the spelling, so 1.0 is no integer there. */
	return node->resource->draft == DRAFT_4 ? strpbrk(value->text, ".eE") == NULL
											: js_number_is_whole(value);
}

static bool
check_string(JsValidator *validator, const JsStringRules *rules, const Jv *value,
			 const JsPath *path)
{
	bool valid = true;

	if (rules->length.min.is_set || rules->length.max.is_set)
	{
		int64_t characters = 0;

		budget_spend(&validator->budget, (int64_t) value->length / 16);
		for (size_t i = 0; i < value->length; i++)
			characters += (value->text[i] & 0xC0) != 0x80;
		REQUIRE(validator, valid,
				js_check_range(validator, rules->length, characters, path, "length", "characters"));
	}
	if (validator->asserts_formats && rules->format != NULL &&
		!js_has_format(rules->format, value, &validator->budget))
		REQUIRE(validator, valid,
				VIOLATION(validator, path, "format",
						  "The string %s does not have the format \"%s\".", js_value_excerpt(value),
						  rules->format));
	if (rules->pattern != NULL && !js_pattern_matches(rules->pattern, value->text, value->length,
													  &validator->matcher, &validator->budget))
		return VIOLATION(validator, path, "pattern", "The string %s does not match the pattern %s.",
						 js_value_excerpt(value),
						 js_quote(rules->pattern->text, rules->pattern->length));
	return valid;
}

static void
pay_to_read(JsValidator *validator, const Jv *number)
{
	if (number->kind == JV_NUMBER)
		budget_spend(&validator->budget, 4 + (int64_t) number->length / 4);
}

static bool
check_limit(JsValidator *validator, const Jv *limit, bool is_upper, bool is_exclusive,
			const Jv *value, const JsPath *path)
{
	static const struct
	{
		const char *rule;
		const char *relation;
	} kinds[2][2] = {
		{{"minimum", "at least"}, {"exclusive_minimum", "greater than"}},
		{{"maximum", "at most"}, {"exclusive_maximum", "less than"}},
	};

	if (limit == NULL)
		return true;
	pay_to_read(validator, limit);

	int room = is_upper ? js_number_compare(limit, value) : js_number_compare(value, limit);

	return room > 0 || (room == 0 && !is_exclusive) ||
		   VIOLATION(validator, path, kinds[is_upper][is_exclusive].rule,
					 "The number %s must be %s %s.", js_value_excerpt(value),
					 kinds[is_upper][is_exclusive].relation, js_value_excerpt(limit));
}

static bool
check_number(JsValidator *validator, const JsNumberRules *rules, const Jv *value,
			 const JsPath *path)
{
	bool valid = true;

	for (int is_upper = 0; is_upper <= 1; is_upper++)
	{
		const JsBound *bound = is_upper ? &rules->max : &rules->min;

		REQUIRE(validator, valid,
				check_limit(validator, bound->inclusive, is_upper, bound->flagged, value, path));
		REQUIRE(validator, valid,
				check_limit(validator, bound->exclusive, is_upper, true, value, path));
	}
	if (rules->multiple_of == NULL)
		return valid;

	pay_to_read(validator, rules->multiple_of);
	if (!js_number_divides(rules->multiple_of, value, &validator->budget))
		return VIOLATION(validator, path, "multiple_of", "The number %s is not a multiple of %s.",
						 js_value_excerpt(value), js_value_excerpt(rules->multiple_of));
	return valid;
}

bool
js_check_scalars(JsValidator *validator, const JsNode *node, const Jv *value, const JsPath *path)
{
	bool valid = true;

	if (node->types == 0)
		return VIOLATION(validator, path, "not_allowed", "The schema allows no value here.");
	pay_to_read(validator, value);
	if (!has_type(node, value))
		return VIOLATION(validator, path, "type", "The value %s is not of type %s.",
						 js_value_excerpt(value), js_types_text(node->types, " or "));

	if (node->choices != NULL && !js_set_contains(&node->choices->set, value, &validator->budget))
		REQUIRE(validator, valid,
				VIOLATION(validator, path, "enum", "The value %s is not one of %s.",
						  js_value_excerpt(value), js_value_excerpt(node->choices->list)));
	if (node->constant != NULL && !js_set_contains(&node->constant->set, value, &validator->budget))
		REQUIRE(validator, valid,
				VIOLATION(validator, path, "const", "The value %s is not %s.",
						  js_value_excerpt(value),
						  js_value_excerpt(node->constant->list->items[0])));

	if (node->string != NULL && value->kind == JV_STRING)
		return check_string(validator, node->string, value, path) && valid;
	if (node->number != NULL && js_is_number(value))
		return check_number(validator, node->number, value, path) && valid;
	return valid;
}
