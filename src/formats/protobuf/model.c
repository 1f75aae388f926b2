/*
 * model.c
 *	  Facts about Protobuf's types, and small questions about the tree.
 */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats/base/text_place.h"
#include "formats/protobuf/model.h"

const TypeTraits proto_types[] = {
	[TYPE_NAMED] = {NULL, WIRE_LENGTH, TYPE_MESSAGE, 0, 0},
	[TYPE_DOUBLE] = {"double", WIRE_FIXED64, TYPE_DOUBLE, 0, 0},
	[TYPE_FLOAT] = {"float", WIRE_FIXED32, TYPE_FLOAT, 0, 0},
	[TYPE_INT64] = {"int64", WIRE_VARINT, TYPE_INT64, INT64_MIN, INT64_MAX},
	[TYPE_UINT64] = {"uint64", WIRE_VARINT, TYPE_INT64, 0, UINT64_MAX},
	[TYPE_INT32] = {"int32", WIRE_VARINT, TYPE_INT64, INT32_MIN, INT32_MAX},
	[TYPE_FIXED64] = {"fixed64", WIRE_FIXED64, TYPE_FIXED64, 0, UINT64_MAX},
	[TYPE_FIXED32] = {"fixed32", WIRE_FIXED32, TYPE_FIXED32, 0, UINT32_MAX},
	[TYPE_BOOL] = {"bool", WIRE_VARINT, TYPE_INT64, 0, 1},
	[TYPE_STRING] = {"string", WIRE_LENGTH, TYPE_BYTES, 0, 0},
	[TYPE_GROUP] = {NULL, WIRE_GROUP, TYPE_GROUP, 0, 0},
	[TYPE_MESSAGE] = {NULL, WIRE_LENGTH, TYPE_MESSAGE, 0, 0},
	[TYPE_BYTES] = {"bytes", WIRE_LENGTH, TYPE_BYTES, 0, 0},
	[TYPE_UINT32] = {"uint32", WIRE_VARINT, TYPE_INT64, 0, UINT32_MAX},
	[TYPE_ENUM] = {NULL, WIRE_VARINT, TYPE_INT64, INT32_MIN, INT32_MAX},
	[TYPE_SFIXED32] = {"sfixed32", WIRE_FIXED32, TYPE_FIXED32, INT32_MIN, INT32_MAX},
	[TYPE_SFIXED64] = {"sfixed64", WIRE_FIXED64, TYPE_FIXED64, INT64_MIN, INT64_MAX},
	[TYPE_SINT32] = {"sint32", WIRE_VARINT, TYPE_SINT64, INT32_MIN, INT32_MAX},
	[TYPE_SINT64] = {"sint64", WIRE_VARINT, TYPE_SINT64, INT64_MIN, INT64_MAX},
};

const char *const proto_labels[] = {"", "optional", "required", "repeated"};

/*
 * Refuse the schema, saying where.
 */
void
proto_invalid(const Place *place, const char *fmt, ...)
{
	char cause[1024];
	va_list args;

	va_start(args, fmt);
	(void) vsnprintf(cause, sizeof(cause), fmt, args);
	va_end(args);

	Bytes message = {0};

	bytes_append(&message, cause, utf8_valid_length(cause, strlen(cause)));
	if (place->line > 0)
		bytes_printf(&message, " at line %d, column %d", place->line, place->column);
	if (place->file->path != NULL)
		bytes_printf(&message, " in import \"%s\"", place->file->path);
	else
		fault_site_at((TextPlace){place->line, place->column});
	host_raise(FAULT_INVALID_SCHEMA, "%s", bytes_text(&message));
}

void
proto_check_depth(int depth)
{
	host_check();
	if (depth > MAX_NESTING)
		host_raise(FAULT_OVER_LIMIT, "schema is nested more than %d levels deep", MAX_NESTING);
}

/*
 * A budget in bytes handled.  A long name that is repeated in every full name
 * below it could otherwise turn a small text into gigabytes.
 */
Budget
proto_budget(size_t size, const char *work)
{
	return (Budget){.steps_left = (32 << 20) + 16 * (int64_t) size, .work = work};
}

/*
 * TYPE_NAMED if the word is no scalar type.
 */
FieldType
proto_scalar_named(const char *keyword)
{
	for (int type = TYPE_DOUBLE; type <= TYPE_SINT64; type++)
		if (proto_types[type].keyword != NULL && strcmp(proto_types[type].keyword, keyword) == 0)
			return (FieldType) type;
	return TYPE_NAMED;
}

bool
proto_is_packable(FieldType type)
{
	return proto_types[type].wire != WIRE_LENGTH && type != TYPE_GROUP;
}

bool
proto_is_map_key(FieldType type)
{
	return type == TYPE_STRING || (proto_types[type].max != 0 && type != TYPE_ENUM);
}

/*
 * Written as map<>, or as a repeated entry message.
 */
bool
proto_is_map(const Field *field)
{
	return field->type == TYPE_MESSAGE && field->message->is_map_entry && field->repeated;
}

Field *
proto_map_key(const Field *field)
{
	return field->message->fields.items[0];
}

Field *
proto_map_value(const Field *field)
{
	return field->message->fields.items[1];
}

/*
 * The type as people know it, without the label.
 */
const char *
proto_type_text(const Field *field)
{
	if (proto_is_map(field))
		return string_printf("map<%s, %s>", proto_type_text(proto_map_key(field)),
							 proto_type_text(proto_map_value(field)));
	if (field->message != NULL)
		return field->message->full_name;
	if (field->enumeration != NULL)
		return field->enumeration->full_name;
	return field->type == TYPE_NAMED ? field->type_name : proto_types[field->type].keyword;
}

/*
 * The full name without the package.
 */
const char *
proto_local_name(const Message *message)
{
	const char *name = message->full_name + strlen(message->place.file->package);

	return name + (name[0] == '.');
}

char *
proto_camel_case(const char *name, bool capital)
{
	char *result = host_alloc(strlen(name) + 1);

	for (char *end = result; *name != '\0'; name++)
	{
		if (*name != '_')
			*end++ = (char) (capital && *name >= 'a' && *name <= 'z' ? *name - 'a' + 'A' : *name);
		capital = *name == '_';
	}
	return result;
}

char *
proto_lower_case(const char *name)
{
	char *result = string_copy(name, strlen(name));

	for (char *c = result; *c != '\0'; c++)
		if (*c >= 'A' && *c <= 'Z')
			*c += 'a' - 'A';
	return result;
}

/*
 * A field or a known extension, or NULL.
 */
Field *
proto_field_numbered(const Message *message, int number)
{
	Field **fields = message->numbered.items;
	int low = 0;
	int high = message->numbered.count;

	if (number >= 1 && number <= high && fields[number - 1]->number == number)
		return fields[number - 1];
	while (low < high)
	{
		int middle = low + (high - low) / 2;

		if (fields[middle]->number == number)
			return fields[middle];
		if (fields[middle]->number < number)
			low = middle + 1;
		else
			high = middle;
	}
	return NULL;
}

const Constant *
proto_constant_numbered(const Enum *enumeration, int number)
{
	return map_get(&enumeration->by_number, &number, sizeof(number));
}

void
proto_add_field(Fields *fields, Field *field)
{
	*ARRAY_PUSH(fields->items, fields->count) = field;
}

void
proto_add_message(Messages *messages, Message *message)
{
	*ARRAY_PUSH(messages->items, messages->count) = message;
}

typedef struct SortSlot
{
	const char *item;
	int (*compare)(const void *, const void *);
} SortSlot;

static int
compare_slots(const void *a, const void *b)
{
	const SortSlot *x = a;
	const SortSlot *y = b;
	int order = x->compare(x->item, y->item);

	return order != 0 ? order : ORDER_OF(x->item, y->item);
}

/*
 * A sorted copy of an array, with equal items in their first order.
 */
void *
proto_sorted(const void *items, int count, size_t size, int (*compare)(const void *, const void *))
{
	SortSlot *slots = host_alloc(count * sizeof(SortSlot) + 1);
	char *result = host_alloc(count * size + 1);

	for (int i = 0; i < count; i++)
		slots[i] = (SortSlot){(const char *) items + i * size, compare};
	qsort(slots, count, sizeof(SortSlot), compare_slots);
	for (int i = 0; i < count; i++)
		memcpy(result + i * size, slots[i].item, size);
	host_free(slots);
	return result;
}

static int
compare_fields(const void *a, const void *b)
{
	return ORDER_OF((*(Field *const *) a)->number, (*(Field *const *) b)->number);
}

Fields
proto_sorted_fields(Fields fields)
{
	return (Fields){proto_sorted(fields.items, fields.count, sizeof(Field *), compare_fields),
					fields.count};
}

static int
compare_ranges(const void *a, const void *b)
{
	const Range *x = a;
	const Range *y = b;

	if (x->name != NULL && y->name != NULL)
		return strcmp(x->name, y->name);
	if (x->name != NULL || y->name != NULL)
		return x->name != NULL ? 1 : -1;
	return ORDER_OF(x->start, y->start);
}

/*
 * Numbers by their start, then names.
 */
Ranges
proto_sorted_ranges(Ranges ranges)
{
	return (Ranges){proto_sorted(ranges.items, ranges.count, sizeof(Range), compare_ranges),
					ranges.count};
}

/*
 * The numbers alone, sorted and without overlaps, for proto_ranges_hold.
 */
Ranges
proto_merged_ranges(Ranges ranges)
{
	Ranges sorted = proto_sorted_ranges(ranges);
	int count = 0;

	for (int i = 0; i < sorted.count && sorted.items[i].name == NULL; i++)
	{
		if (count == 0 || sorted.items[i].start > sorted.items[count - 1].end)
			sorted.items[count++] = sorted.items[i];
		else if (sorted.items[i].end > sorted.items[count - 1].end)
			sorted.items[count - 1].end = sorted.items[i].end;
	}
	return (Ranges){sorted.items, count};
}

static int
compare_number_with_range(const void *key, const void *item)
{
	int number = *(const int *) key;
	const Range *range = item;

	return number < range->start ? -1 : number > range->end;
}

bool
proto_ranges_hold(Ranges merged, int number)
{
	return bsearch(&number, merged.items, merged.count, sizeof(Range), compare_number_with_range) !=
		   NULL;
}

void
proto_add_option(Options *options, const char *name, bool is_extension, Literal value)
{
	Option *option = ARRAY_PUSH(options->items, options->count);

	*ARRAY_PUSH(option->parts, option->nparts) = (NamePart){name, is_extension};
	option->value = value;
}

/*
 * Whether it is the standard option of that name.
 */
bool
proto_option_is(const Option *option, const char *name)
{
	return option->nparts == 1 && !option->parts[0].is_extension &&
		   strcmp(option->parts[0].name, name) == 0;
}

/*
 * The last setting of a standard option, or NULL.
 */
const Literal *
proto_option(const Options *options, const char *name)
{
	for (int i = options->count - 1; i >= 0; i--)
		if (proto_option_is(&options->items[i], name))
			return &options->items[i].value;
	return NULL;
}

bool
proto_option_is_true(const Options *options, const char *name)
{
	const Literal *value = proto_option(options, name);

	return value != NULL && value->kind == LITERAL_WORD && strcmp(value->text, "true") == 0;
}

bool
proto_is_group(const Field *field)
{
	return field->type == TYPE_GROUP && field->message->is_implied;
}
