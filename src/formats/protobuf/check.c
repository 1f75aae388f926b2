/*
 * check.c
 *	  Refusing what protoc refuses for its meaning.
 *
 * Linking has already refused repeated names and numbers.  Custom options are not
 * checked, and unknown ones pass, since each release of protoc adds some.
 */
#include <string.h>

#include "formats/protobuf/features.h"
#include "formats/protobuf/link.h"
#include "formats/protobuf/literal.h"
#include "formats/protobuf/option_wire.h"

#define FIRST_IMPLEMENTATION_NUMBER 19000
#define LAST_IMPLEMENTATION_NUMBER 19999

typedef struct Reservations
{
	Ranges numbers;
	Map names;
} Reservations;

static void
check_ranges(Ranges ranges, const char *owner, int lowest)
{
	Ranges sorted = proto_sorted_ranges(ranges);

	for (int i = 0; i < sorted.count && sorted.items[i].name == NULL; i++)
	{
		const Range *range = &sorted.items[i];

		if (range->start < lowest)
			proto_invalid(&range->place, "a range of \"%s\" starts below %d", owner, lowest);
		if (range->end < range->start)
			proto_invalid(&range->place, "range %d to %d of \"%s\" ends before it starts",
						  range->start, range->end, owner);
		if (i > 0 && range->start <= range[-1].end)
			proto_invalid(&range->place, "ranges of \"%s\" overlap at number %d", owner,
						  range->start);
	}
}

static Reservations
index_reservations(Ranges reserved)
{
	Reservations index = {.numbers = proto_merged_ranges(reserved)};

	for (int i = 0; i < reserved.count; i++)
	{
		const Range *range = &reserved.items[i];

		if (range->name == NULL)
			continue;
		if (map_get_text(&index.names, range->name) != NULL)
			proto_invalid(&range->place, "name \"%s\" is reserved twice", range->name);
		map_put_text(&index.names, range->name, range);
	}
	return index;
}

static void
check_not_reserved(const Reservations *reserved, const char *name, int number, const Place *place)
{
	if (proto_ranges_hold(reserved->numbers, number))
		proto_invalid(place, "\"%s\" uses reserved number %d", name, number);
	if (map_get_text(&reserved->names, name) != NULL)
		proto_invalid(place, "name \"%s\" is reserved", name);
}

/*
 * The name that code generators give a constant: without its enum's name in
 * front, and in Pascal case.
 */
static const char *
generated_name(const char *lower_enum_name, const char *constant_name)
{
	const char *whole = proto_lower_case(constant_name);
	const char *rest = whole;

	for (const char *c = lower_enum_name; *c != '\0'; c++)
	{
		rest += strspn(rest, "_");
		if (*rest++ != *c)
			return proto_camel_case(whole, true);
	}
	rest += strspn(rest, "_");
	return proto_camel_case(*rest != '\0' ? rest : whole, true);
}

static void
check_open_enum(const Enum *enumeration)
{
	const char *prefix = proto_lower_case(proto_camel_case(enumeration->name, false));
	Map seen = {0};

	if (enumeration->constants[0].number != 0)
		proto_invalid(&enumeration->constants[0].place,
					  "the first constant of enum \"%s\" must be zero %s", enumeration->name,
					  enumeration->place.file->proto3 ? "in proto3" : "unless it is CLOSED");
	for (int i = 0; i < enumeration->nconstants; i++)
	{
		const Constant *constant = &enumeration->constants[i];
		const char *name = generated_name(prefix, constant->name);
		const Constant *twin = map_get_text(&seen, name);

		if (twin != NULL && twin->number != constant->number)
			proto_invalid(&constant->place,
						  "constants \"%s\" and \"%s\" differ only in case or in the enum's prefix",
						  twin->name, constant->name);
		map_put_text(&seen, name, constant);
	}
}

static void
check_enum(const Enum *enumeration)
{
	bool allow_alias = proto_option_is_true(&enumeration->options, "allow_alias");
	Reservations reserved = index_reservations(enumeration->reserved);

	if (enumeration->nconstants == 0)
		proto_invalid(&enumeration->place, "enum \"%s\" has no constants", enumeration->name);
	check_ranges(enumeration->reserved, enumeration->full_name, INT32_MIN);
	for (int i = 0; i < enumeration->nconstants; i++)
	{
		const Constant *constant = &enumeration->constants[i];
		const Constant *first = proto_constant_numbered(enumeration, constant->number);

		check_not_reserved(&reserved, constant->name, constant->number, &constant->place);
		if (first != constant && !allow_alias)
			proto_invalid(&constant->place,
						  "constants \"%s\" and \"%s\" share number %d without option allow_alias",
						  first->name, constant->name, constant->number);
	}
	if (allow_alias && enumeration->by_number.count == (size_t) enumeration->nconstants)
		proto_invalid(&enumeration->place, "enum \"%s\" sets allow_alias but has no aliases",
					  enumeration->name);
	if (enumeration->is_open)
		check_open_enum(enumeration);
}

/* Numbers for names, and True or t, are taken only inside an aggregate. */
static bool
is_plain_value_of(const Literal *value, const Field *field)
{
	Scalar scalar;

	if (!literal_to_scalar(value, field, &scalar))
		return false;
	if (field->type == TYPE_BOOL)
		return strcmp(value->text, "true") == 0 || strcmp(value->text, "false") == 0;
	return field->type != TYPE_ENUM || value->kind == LITERAL_WORD;
}

static void
check_default(const Field *field)
{
	if (field->place.file->proto3)
		proto_invalid(&field->place, "field \"%s\" cannot have a default in proto3", field->name);
	if (field->repeated || field->message != NULL)
		proto_invalid(&field->place, "field \"%s\" is %s and cannot have a default", field->name,
					  field->repeated ? "repeated" : "a message");
	if (!is_plain_value_of(field->default_value, field))
		proto_invalid(&field->place, "the default of field \"%s\" is no value of type %s",
					  field->name, proto_type_text(field));
}

static void
check_field_options(const Field *field)
{
	const Literal *json_name = proto_option(&field->options, "json_name");

	if (field->default_value != NULL)
		check_default(field);
	if (json_name != NULL && !literal_is_text(json_name))
		proto_invalid(&field->place, "the json_name of field \"%s\" is not text", field->name);
	if (proto_option_is_true(&field->options, "packed") && !field->packed)
		proto_invalid(&field->place, "field \"%s\" cannot be packed: only repeated numbers can",
					  field->name);
}

static void
check_field(const Field *field)
{
	bool proto3 = field->place.file->proto3;
	bool in_message_set =
		field->extend != NULL &&
		proto_option_is_true(&field->extend->target->options, "message_set_wire_format");

	if (field->number < 1 || (field->number > MAX_FIELD_NUMBER && !in_message_set))
		proto_invalid(&field->place, "field \"%s\" has number %d, which is not from 1 to %d",
					  field->name, field->number, MAX_FIELD_NUMBER);
	if (field->number >= FIRST_IMPLEMENTATION_NUMBER && field->number <= LAST_IMPLEMENTATION_NUMBER)
		proto_invalid(&field->place,
					  "field \"%s\" has number %d, but %d to %d are reserved for Protobuf itself",
					  field->name, field->number, FIRST_IMPLEMENTATION_NUMBER,
					  LAST_IMPLEMENTATION_NUMBER);
	if (proto_is_group(field) && proto3)
		proto_invalid(&field->place, "group \"%s\" is not allowed in proto3", field->message->name);
	if (proto_is_group(field) && (field->message->name[0] < 'A' || field->message->name[0] > 'Z'))
		proto_invalid(&field->place, "group \"%s\" must start with a capital",
					  field->message->name);
	if (proto3 && field->extend == NULL && field->enumeration != NULL &&
		!field->enumeration->is_open)
		proto_invalid(&field->place, "%s enum \"%s\" cannot be used in a proto3 message",
					  field->enumeration->place.file->edition == NO_EDITION ? "proto2" : "closed",
					  field->enumeration->full_name);
	if (field->parent->is_map_entry && field->enumeration != NULL &&
		field->enumeration->nconstants > 0 && field->enumeration->constants[0].number != 0)
		proto_invalid(&field->place, "the first constant of enum \"%s\" must be zero in a map",
					  field->enumeration->full_name);
	check_field_options(field);
}

/*
 * "ranges" remembers each target's merged extension ranges.
 */
static void
check_extend(const Extend *extend, Map *ranges)
{
	const Message *target = extend->target;
	Ranges *allowed = map_get_pair(ranges, target, NULL);

	if (allowed == NULL)
	{
		allowed = host_alloc(sizeof(Ranges));
		*allowed = proto_merged_ranges(target->extension_ranges);
		map_put_pair(ranges, target, NULL, allowed);
	}
	if (extend->place.file->proto3 && strcmp(target->place.file->package, "google.protobuf") != 0)
		proto_invalid(&extend->place, "proto3 may only extend options, not \"%s\"",
					  target->full_name);
	for (int i = 0; i < extend->fields.count; i++)
	{
		const Field *field = extend->fields.items[i];

		check_field(field);
		if (field->label == LABEL_REQUIRED)
			proto_invalid(&field->place, "extension \"%s\" cannot be required", field->name);
		if (!proto_ranges_hold(*allowed,
							   field->number < MAX_FIELD_NUMBER ? field->number : MAX_FIELD_NUMBER))
			proto_invalid(&field->place, "\"%s\" does not declare %d as an extension number",
						  target->full_name, field->number);
	}
}

static void
check_json_names(const Message *message)
{
	Map seen = {0};

	for (int i = 0; i < message->fields.count; i++)
	{
		const Field *field = message->fields.items[i];
		const char *name = proto_camel_case(field->name, false);
		const Field *twin = map_get_text(&seen, name);

		if (twin != NULL)
			proto_invalid(&field->place, "fields \"%s\" and \"%s\" have the same JSON name",
						  twin->name, field->name);
		map_put_text(&seen, name, field);
	}
}

static void
check_numbers(const Message *message)
{
	Reservations reserved = index_reservations(message->reserved);
	Ranges extensions = proto_merged_ranges(message->extension_ranges);
	Ranges both = {0};

	if (message->place.file->proto3 && extensions.count > 0)
		proto_invalid(&extensions.items[0].place, "extension ranges are not allowed in proto3");
	for (int i = 0; i < message->reserved.count; i++)
		*ARRAY_PUSH(both.items, both.count) = message->reserved.items[i];
	for (int i = 0; i < message->extension_ranges.count; i++)
		*ARRAY_PUSH(both.items, both.count) = message->extension_ranges.items[i];
	check_ranges(both, message->full_name, 1);
	if (extensions.count > 0 && extensions.items[extensions.count - 1].end > MAX_FIELD_NUMBER &&
		!proto_option_is_true(&message->options, "message_set_wire_format"))
		proto_invalid(&extensions.items[extensions.count - 1].place,
					  "an extension range of \"%s\" ends above %d", message->full_name,
					  MAX_FIELD_NUMBER);

	for (int i = 0; i < message->fields.count; i++)
	{
		const Field *field = message->fields.items[i];

		check_not_reserved(&reserved, field->name, field->number, &field->place);
		if (proto_ranges_hold(extensions, field->number))
			proto_invalid(&field->place,
						  "field \"%s\" uses number %d, which is kept for extensions", field->name,
						  field->number);
	}
}

static void
check_message(const Message *message, Map *extension_ranges)
{
	host_check();
	for (int i = 0; i < message->fields.count; i++)
		check_field(message->fields.items[i]);
	check_numbers(message);
	if (proto_needs_unique_json_names(message))
		check_json_names(message);
	if (message->parent != NULL && proto_option_is_true(&message->options, "map_entry") &&
		(!message->is_map_entry || message->other_use != NULL))
		proto_invalid(&message->place,
					  "message \"%s\" sets map_entry but is not the key and value of a repeated "
					  "field beside it: write map<K, V> instead",
					  message->name);

	for (int i = 0; i < message->noneofs; i++)
		if (message->oneofs[i]->fields.count == 0)
			proto_invalid(&message->oneofs[i]->place, "oneof \"%s\" has no fields",
						  message->oneofs[i]->name);
	for (int i = 0; i < message->nenums; i++)
		check_enum(message->enums[i]);
	for (int i = 0; i < message->nextends; i++)
		check_extend(message->extends[i], extension_ranges);
}

static void
check_standard_options(OptionTypes *types, const Options *options)
{
	Map seen = {0};

	for (const Option *option = options->items; option < options->items + options->count; option++)
	{
		if (option->nparts > 1 || option->parts->is_extension)
			continue;

		const char *name = option->parts->name;
		const Field *field = proto_option_field(types, options, option);
		bool is_single = field != NULL ? !field->repeated
									   : options->field != NULL && (strcmp(name, "default") == 0 ||
																	strcmp(name, "json_name") == 0);

		if (is_single && map_get_text(&seen, name) != NULL)
			proto_invalid(&option->place, "option \"%s\" is set twice", name);
		map_put_text(&seen, name, option);
		if (is_single && field != NULL && field->message == NULL &&
			!is_plain_value_of(&option->value, field))
			proto_invalid(&option->place, "option \"%s\" takes a value of type %s", name,
						  proto_type_text(field));
	}
}

void
proto_check(const ProtoSchema *schema)
{
	const ProtoFile *file = schema->file;
	Map extension_ranges = {0};
	OptionTypes types = {.resolver = proto_resolver(schema)};

	if (file->second_package.file != NULL)
		proto_invalid(&file->second_package, "the package is stated twice");
	if (strchr(file->package, '-') != NULL)
		proto_invalid(&file->top.place, "package \"%s\" holds a hyphen", file->package);
	proto_check_features(schema);
	for (int i = 0; i < schema->messages.count; i++)
		if (schema->messages.items[i]->place.file == file)
			check_message(schema->messages.items[i], &extension_ranges);

	/* A descriptor's options were decoded by their types. */
	for (int i = 0; i < schema->noptions && !file->from_descriptor; i++)
		check_standard_options(&types, schema->options[i]);
}

void
proto_check_imports(const ProtoSchema *schema)
{
	for (int i = 1; i < schema->nfiles; i++)
	{
		const ProtoFile *file = schema->files[i];

		if (file->first_use != NULL && !file->visible)
			proto_invalid(file->first_use, "a type of \"%s\" is used without importing that file",
						  file->path);
	}
}
