/*
 * defaults.c
 *	  Field defaults: how they are spelled, which are valid, and their normal form.
 */
#include "formats/avro/schema.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formats/base/digits.h"

typedef struct Check
{
	Map *verdicts; /* a field, or a record and a value, to one of the two below */
	Budget *budget;
	int depth;
} Check;

static const bool valid = true;
static const bool invalid = false;

/* As Java prints it: plain from 0.001 up to ten million, else scientific. */
static Jv *
java_number(double value, bool single)
{
	if (!isfinite(value))
		return float_to_json(value, single);

	Digits digits = digits_of_float(value, single);
	int magnitude = (int) (digits.count + digits.exponent - 1);

	if (magnitude >= -3 && magnitude < 7)
		return digits_to_number(digits, 1);
	digits.exponent -= magnitude;
	return jv_number(string_printf("%sE%d", digits_to_number(digits, 1)->text, magnitude));
}

/* The stored text has every number with a fraction or exponent as a double.  Works in place. */
Jv *
avro_respell_numbers(Jv *value)
{
	if (value->kind == JV_NUMBER && strpbrk(value->text, ".eE") != NULL)
		return java_number(strtod(value->text, NULL), false);
	for (int i = 0; i < value->count; i++)
	{
		Jv **child = value->kind == JV_ARRAY ? &value->items[i] : &value->members[i].value;

		host_check();
		*child = avro_respell_numbers(*child);
	}
	return value;
}

/* The number that a string default of a float or double stands for, or NULL. */
Jv *
avro_float_default(const Jv *string)
{
	const char *start = string->text + strspn(string->text, " \t\r\n");
	const char *unsigned_start = start + (*start == '+' || *start == '-');
	char *end;
	double value = strtod(start, &end);

	if (end == start)
		return NULL;

	/* strtod knows more words than Java does, and Java allows a suffix. */
	if (strspn(unsigned_start, "0123456789.") > 0)
		end += *end != '\0' && strchr("fFdD", *end) != NULL;
	else if (strncmp(unsigned_start, isnan(value) ? "NaN" : "Infinity", end - unsigned_start) !=
				 0 ||
			 end - unsigned_start != (isnan(value) ? 3 : 8))
		return NULL;
	end += strspn(end, " \t\r\n");
	return end == string->text + string->length ? java_number(value, false) : NULL;
}

static bool is_valid(Check *check, const AvroType *type, const Jv *value);

/* A default that needs itself never ends, so it is invalid until it has been shown valid. */
static bool
has_valid_default(Check *check, const AvroField *field)
{
	if (field->default_value == NULL)
		return false;

	/* These can only be "NaN" and the infinities by now. */
	if (field->default_value->kind == JV_STRING &&
		(field->type->kind == AV_FLOAT || field->type->kind == AV_DOUBLE))
		return true;
	if (field->default_value->count == 0 && field->default_value->kind != JV_OBJECT)
		return is_valid(check, field->type, field->default_value);

	const bool *verdict = map_get_pair(check->verdicts, field, NULL);

	if (verdict == NULL)
	{
		map_put_pair(check->verdicts, field, NULL, &invalid);
		verdict = is_valid(check, field->type, field->default_value) ? &valid : &invalid;
		map_put_pair(check->verdicts, field, NULL, verdict);
	}
	return *verdict;
}

/* Remembered, or nested unions of records would take exponential time. */
static bool
is_valid_record(Check *check, const AvroType *record, const Jv *object)
{
	const bool *verdict = map_get_pair(check->verdicts, record, object);

	if (verdict != NULL)
		return *verdict;
	budget_spend(check->budget, 20);
	verdict = &valid;
	for (int i = 0; i < record->count && *verdict; i++)
	{
		const AvroField *field = &record->fields[i];
		const Jv *given = jv_get_of_length(object, field->name, field->name_length);

		budget_spend(check->budget, 1 + (int64_t) field->name_length / 16);
		if (given != NULL ? !is_valid(check, field->type, given) : !has_valid_default(check, field))
			verdict = &invalid;
	}
	map_put_pair(check->verdicts, record, object, verdict);
	return *verdict;
}

static const AvroType *
first_valid_branch(Check *check, const AvroType *type, const Jv *value)
{
	for (int i = 0; i < type->count; i++)
		if (is_valid(check, type->branches[i], value))
			return type->branches[i];
	return NULL;
}

static bool
is_valid_compound(Check *check, const AvroType *type, const Jv *value)
{
	if (type->kind == AV_UNION)
		return first_valid_branch(check, type, value) != NULL;
	if (value->kind != (type->kind == AV_ARRAY ? JV_ARRAY : JV_OBJECT))
		return false;
	if (type->kind == AV_RECORD)
		return is_valid_record(check, type, value);
	for (int i = 0; i < value->count; i++)
		if (!is_valid(check, type->element,
					  value->kind == JV_ARRAY ? value->items[i] : value->members[i].value))
			return false;
	return true;
}

/* As lax as Confluent: any string will do for an enum or a fixed.  The review warns of those. */
static bool
is_valid(Check *check, const AvroType *type, const Jv *value)
{
	budget_spend(check->budget, 1);
	switch (type->kind)
	{
		case AV_NULL:
			return value->kind == JV_NULL;
		case AV_BOOLEAN:
			return value->kind == JV_BOOLEAN;
		case AV_INT:
			return value->kind == JV_INTEGER && value->integer == (int32_t) value->integer;
		case AV_LONG:
			return value->kind == JV_INTEGER;
		case AV_FLOAT:
		case AV_DOUBLE:
			return value->kind == JV_INTEGER || value->kind == JV_NUMBER;
		case AV_BYTES:
		case AV_STRING:
		case AV_ENUM:
		case AV_FIXED:
			return value->kind == JV_STRING;
		default:
			break;
	}
	avro_check_depth(++check->depth);

	bool result = is_valid_compound(check, type, value);

	check->depth--;
	return result;
}

/* The record's first field whose default does not suit its type, or NULL. */
const AvroField *
avro_find_invalid_default(const AvroType *record, Map *verdicts, Budget *budget)
{
	Check check = {verdicts, budget, 0};

	for (int i = 0; i < record->count; i++)
		if (record->fields[i].default_value != NULL &&
			!has_valid_default(&check, &record->fields[i]))
			return &record->fields[i];
	return NULL;
}

static const Jv *
retyped_number(const Jv *value, bool single)
{
	double number = value->kind == JV_INTEGER ? (double) value->integer : strtod(value->text, NULL);

	if (single)
		number = value->kind == JV_INTEGER ? (float) value->integer : strtof(value->text, NULL);
	return isfinite(number) ? avro_respell_numbers(java_number(number, single)) : value;
}

/* What does not suit its type is kept as it is. */
static const Jv *
retyped(Check *check, const AvroType *type, const Jv *value)
{
	if (type != NULL && type->kind == AV_UNION)
		type = first_valid_branch(check, type, value);
	if (type == NULL)
		return value;
	host_check();
	if ((type->kind == AV_FLOAT || type->kind == AV_DOUBLE) &&
		(value->kind == JV_INTEGER || value->kind == JV_NUMBER))
		return retyped_number(value, type->kind == AV_FLOAT);
	if (type->kind == AV_ARRAY && value->kind == JV_ARRAY)
	{
		Jv *array = jv_array();

		for (int i = 0; i < value->count; i++)
			jv_append(array, retyped(check, type->element, value->items[i]));
		return array;
	}
	if ((type->kind != AV_MAP && type->kind != AV_RECORD) || value->kind != JV_OBJECT)
		return value;

	Jv *object = jv_object();

	for (int i = 0; i < value->count; i++)
	{
		const JvMember *member = &value->members[i];
		const AvroField *field = map_get(&type->index, member->key, member->key_length);
		const AvroType *inner = type->kind == AV_MAP ? type->element : field ? field->type : NULL;

		jv_add(object, member->key, member->key_length, retyped(check, inner, member->value));
	}
	return object;
}

/* The default with each float and double spelled as one. */
const Jv *
avro_retype_default(const AvroField *field, Budget *budget)
{
	Map verdicts = {0};
	Check check = {&verdicts, budget, 0};

	return retyped(&check, field->type, field->default_value);
}
