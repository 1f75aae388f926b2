/*
 * review_fields.c
 *	  Warnings about a field whose type, label or oneof changes.
 */
#include <string.h>

#include "formats/protobuf/generate.h"
#include "formats/protobuf/review.h"

#define NEW_NUMBER_HINT "Add a field with a new number, and reserve the old one."

static const char *
field_path(Review *review, const Field *field)
{
	return proto_path(&review->paths, field->parent, field->name);
}

static bool
holds_every_value(FieldType now, FieldType before)
{
	const TypeTraits *to = &proto_types[now];
	const TypeTraits *from = &proto_types[before];

	return !(now == TYPE_STRING && before == TYPE_BYTES) && to->min <= from->min &&
		   to->max >= from->max;
}

bool
proto_same_encoding(const Field *a, const Field *b)
{
	if (proto_is_map(a) && proto_is_map(b))
		return proto_same_encoding(proto_map_key(a), proto_map_key(b)) &&
			   proto_same_encoding(proto_map_value(a), proto_map_value(b));
	if (proto_types[a->type].family != proto_types[b->type].family)
		return false;
	return a->type != TYPE_MESSAGE || b->type != TYPE_MESSAGE ||
		   strcmp(proto_local_name(a->message), proto_local_name(b->message)) == 0;
}

/*
 * The name of a field of "before" whose number "now" lacks, or NULL.
 */
static const char *
unmatched_field(Review *review, const Message *now, const Message *before)
{
	budget_spend(&review->budget, before->fields.count);
	for (int i = 0; i < before->fields.count; i++)
		if (proto_field_numbered(now, before->fields.items[i]->number) == NULL)
			return before->fields.items[i]->name;
	return NULL;
}

static const char *
last_word(const char *name)
{
	const char *underscore = strrchr(name, '_');

	return underscore != NULL ? underscore + 1 : name;
}

/*
 * The same for a constant, or one that means something else in "now".  Names that
 * differ in a prefix only, as when an enum is renamed, mean the same.
 */
static const char *
unmatched_constant(Review *review, const Enum *now, const Enum *before)
{
	budget_spend(&review->budget, before->nconstants);
	for (int i = 0; i < before->nconstants; i++)
	{
		const Constant *old = &before->constants[i];
		const Constant *constant = proto_constant_numbered(now, old->number);

		if (constant == NULL ||
			(proto_constant_numbered(before, old->number) == old && old->number != 0 &&
			 strcmp(last_word(old->name), last_word(constant->name)) != 0))
			return old->name;
	}
	return NULL;
}

/*
 * What a named type loses when it is exchanged for another definition.  A type of
 * the own file that keeps its name is reviewed where it is declared.
 */
static const char *
lost_in_swap(Review *review, const Field *now, const Field *before)
{
	bool same_name = strcmp(proto_type_text(now), proto_type_text(before)) == 0;

	if (now->type != before->type)
		return NULL;
	if (now->message != NULL && !proto_is_group(now) &&
		(!same_name ||
		 (now->message->place.file->path == NULL) != (before->message->place.file->path == NULL)))
		return unmatched_field(review, now->message, before->message);
	if (now->type == TYPE_ENUM && (!same_name || now->enumeration->place.file->path != NULL ||
								   before->enumeration->place.file->path != NULL))
		return unmatched_constant(review, now->enumeration, before->enumeration);
	return NULL;
}

/*
 * "now" and "before" are the fields themselves, or their maps' keys or values.
 */
static void
review_values(Review *review, const Field *field, const Field *now, const Field *before)
{
	const char *lost = lost_in_swap(review, now, before);

	if (!holds_every_value(now->type, before->type))
		proto_warn(
			review, now->type == TYPE_STRING ? BYTES_TO_STRING : LOSSY_PROMOTION,
			field_path(review, field),
			string_printf("Field \"%s\" changes from %s to %s, which cannot hold every value in "
						  "existing messages: %s.",
						  field->name, proto_type_text(before), proto_type_text(now),
						  now->type == TYPE_STRING ? "bytes that are not UTF-8 will fail to parse"
												   : "some will be cut short or change sign"),
			NEW_NUMBER_HINT);
	else if (lost != NULL)
		proto_warn(review, TYPE_SWAPPED, field_path(review, field),
				   string_printf(
					   "Field \"%s\" now has type %s, which is another definition than the earlier "
					   "%s and has no counterpart to its \"%s\".",
					   field->name, proto_type_text(now), proto_type_text(before), lost),
				   NEW_NUMBER_HINT);
}

/*
 * compare.c sees neither a group nor anything inside one.
 */
static bool
is_in_group(const Field *field)
{
	const Message *message = field->parent;

	while (message != NULL && !message->is_implied)
		message = message->parent;
	return message != NULL || proto_is_group(field);
}

/*
 * Whether compare.c looks at the types of the two.
 */
static bool
types_are_compared(const Field *now, const Field *before)
{
	if (is_in_group(now) || is_in_group(before))
		return false;
	if (now->oneof == NULL || before->oneof == NULL)
		return now->oneof == before->oneof;
	return strcmp(now->oneof->name, before->oneof->name) == 0;
}

static void
warn_of_required(Review *review, const Field *field)
{
	proto_warn(
		review, BECAME_REQUIRED, field_path(review, field),
		string_printf(
			"Field \"%s\" becomes required, so existing messages without it will fail to parse.",
			field->name),
		"Leave it optional, and check for it in the application.");
}

void
proto_review_new_field(Review *review, const Field *field)
{
	if (field->label == LABEL_REQUIRED && is_in_group(field))
		warn_of_required(review, field);
}

/*
 * A proto2 enum field that states no default has its enum's first constant.
 */
static void
review_implied_default(Review *review, const Field *now, const Field *before)
{
	if (now->type != TYPE_ENUM || before->type != TYPE_ENUM || now->repeated ||
		now->default_value != NULL || before->default_value != NULL ||
		now->enumeration->nconstants == 0 || before->enumeration->nconstants == 0)
		return;

	const Constant *first = now->enumeration->constants;
	const Constant *old = before->enumeration->constants;

	if (first->number != old->number)
		proto_warn(
			review, FIRST_CONSTANT_CHANGED, field_path(review, now),
			string_printf(
				"Where field \"%s\" is absent it will read as %s instead of %s, since its enum has another first constant.",
				now->name, first->name, old->name),
			"Keep the first constant first, or give the field a default.");
}

/*
 * The general rule of this name compares two declared defaults.  Here one side has the
 * type's own.
 */
static void
review_lone_default(Review *review, const Field *now, const Field *before)
{
	if ((now->default_value == NULL) == (before->default_value == NULL) ||
		!proto_has_implied_value(now) || !proto_has_implied_value(before) ||
		proto_absences_agree(before, now))
		return;

	warnings_add(&review->warnings, "default_changed", field_path(review, now),
				 string_printf("Where field \"%s\" is absent it will read as %s instead of %s, so "
							   "one message means two things to old and new consumers.",
							   now->name, example_excerpt(proto_implied_value(now)),
							   example_excerpt(proto_implied_value(before))),
				 "Keep the default, and have producers write the new value.");
}

/*
 * A change of syntax has its own warning, and compare.c refuses to leave a oneof.
 */
static void
review_presence(Review *review, const Field *now, const Field *before)
{
	if (before->has_presence && !now->has_presence && !now->repeated && before->oneof == NULL &&
		!proto_syntax_changes(now->place.file, before->place.file))
		proto_warn(
			review, PRESENCE_LOST, field_path(review, now),
			string_printf("Field \"%s\" can no longer be told to be absent, so where existing "
						  "messages lack it, it will read as %s.",
						  now->name, example_excerpt(proto_implied_value(now))),
			now->place.file->edition == NO_EDITION ? "Keep it optional."
												   : "Keep its presence EXPLICIT.");
}

bool
proto_syntax_changes(const ProtoFile *now, const ProtoFile *before)
{
	return now->edition == NO_EDITION && before->edition == NO_EDITION &&
		   now->proto3 != before->proto3;
}

/*
 * "now" and "before" are as for review_values.
 */
static void
review_features(Review *review, const Field *field, const Field *now, const Field *before)
{
	if (now->type != before->type ||
		(now->place.file->edition == NO_EDITION && before->place.file->edition == NO_EDITION))
		return;
	if (now->type == TYPE_STRING && now->checks_utf8 && !before->checks_utf8)
		proto_warn(
			review, UTF8_ENFORCED, field_path(review, field),
			string_printf(
				"Field \"%s\" must now be UTF-8, so an existing message with other bytes in it will fail to parse.",
				field->name),
			"Keep features.utf8_validation = NONE, unless every producer wrote UTF-8.");
	if (now->type == TYPE_ENUM && before->enumeration->is_open && !now->enumeration->is_open)
		proto_warn(
			review, ENUM_CLOSED, field_path(review, field),
			string_printf(
				"The enum of field \"%s\" becomes closed, so a number that it does not list will read as absent.",
				field->name),
			"Keep features.enum_type = OPEN.");
}

/*
 * How Protobuf's JSON mapping spells a value of a type that shares its encoding with others.
 */
static const char *
json_form(const Field *field)
{
	if (field->type == TYPE_BOOL)
		return "true or false";
	if (field->type == TYPE_ENUM)
		return "a constant's name";
	if (field->type == TYPE_BYTES)
		return "base64";
	if (field->type == TYPE_STRING)
		return "text";
	return proto_types[field->type].max > UINT32_MAX ? "a number in quotes" : "a bare number";
}

static void
review_json_type(Review *review, const Field *now, const Field *before)
{
	bool are_maps = proto_is_map(now) && proto_is_map(before);
	const char *to = json_form(are_maps ? proto_map_value(now) : now);
	const char *from = json_form(are_maps ? proto_map_value(before) : before);

	if (now->repeated != before->repeated || proto_is_map(now) != proto_is_map(before))
	{
		to = proto_is_map(now) ? "an object" : "an array";
		from = !before->repeated ? "one value" : proto_is_map(before) ? "an object" : "an array";
	}
	if (strcmp(to, from) != 0)
		proto_warn(review, JSON_TYPE_CHANGED, field_path(review, now),
				   string_printf("In JSON, field \"%s\" changes from %s to %s, which can break "
								 "consumers that read it as JSON.",
								 now->name, from, to),
				   "If any does, add a field with a new name and number instead.");
}

void
proto_review_field(Review *review, const Field *now, const Field *before)
{
	int given = review->warnings.count;

	if (!proto_same_encoding(now, before))
	{
		if (!types_are_compared(now, before))
			proto_warn(review, WIRE_TYPE_CHANGED, field_path(review, now),
					   string_printf(
						   "Field \"%s\" changes from %s to %s, so its values in existing messages "
						   "will be lost. The check of compatibility does not look at groups, or "
						   "at fields that enter or leave a oneof.",
						   now->name, proto_type_text(before), proto_type_text(now)),
					   NEW_NUMBER_HINT);
		return;
	}
	if (proto_is_map(now) && proto_is_map(before))
	{
		review_values(review, now, proto_map_key(now), proto_map_key(before));
		review_values(review, now, proto_map_value(now), proto_map_value(before));
		review_features(review, now, proto_map_key(now), proto_map_key(before));
		review_features(review, now, proto_map_value(now), proto_map_value(before));
	}
	else
	{
		review_values(review, now, now, before);
		review_features(review, now, now, before);
	}

	if (before->repeated && !now->repeated)
		proto_warn(review, REPEATED_TO_SINGULAR, field_path(review, now),
				   string_printf("Field \"%s\" is no longer repeated, so in existing messages %s.",
								 now->name,
								 before->packed ? "its values will be skipped"
								 : now->message ? "its values will be merged into one"
												: "all but the last value will be lost"),
				   NEW_NUMBER_HINT);
	if (now->label == LABEL_REQUIRED && before->label != LABEL_REQUIRED)
		warn_of_required(review, now);
	review_implied_default(review, now, before);
	review_lone_default(review, now, before);
	review_presence(review, now, before);

	/* Where the data itself is harmed, its JSON is the lesser matter. */
	if (review->warnings.count == given)
		review_json_type(review, now, before);
}

void
proto_review_json_name(Review *review, const Field *now, const Field *before)
{
	if (strcmp(now->json_name, before->json_name) != 0)
		proto_warn(review, JSON_NAME_CHANGED, field_path(review, now),
				   string_printf(
					   "The JSON name of field \"%s\" changes from \"%s\" to \"%s\", which breaks "
					   "consumers that read it as JSON%s.",
					   now->name, before->json_name, now->json_name,
					   strcmp(now->name, before->name) != 0
						   ? ", and existing messages if the meaning is new too"
						   : ""),
				   string_printf("Keep it with [json_name = \"%s\"].", before->json_name));
}

void
proto_review_message_set(Review *review, const Message *now, const Message *before)
{
	static const char option[] = "message_set_wire_format";

	if (proto_option_is_true(&now->options, option) !=
		proto_option_is_true(&before->options, option))
		proto_warn(review, WIRE_TYPE_CHANGED, proto_path(&review->paths, now, NULL),
				   string_printf("The option %s of %s changes, so its extensions in existing "
								 "messages will be lost.",
								 option, now->name),
				   "Keep the option as it was.");
}

void
proto_review_oneof(Review *review, const Oneof *oneof, const Message *message,
				   const Message *latest)
{
	const Oneof *source = NULL;

	for (int i = 0; i < oneof->fields.count; i++)
	{
		const Field *before = proto_field_numbered(latest, oneof->fields.items[i]->number);

		if (before == NULL || before->oneof == NULL || before->oneof == source)
			continue;
		if (source != NULL)
		{
			proto_warn(
				review, ONEOFS_MERGED, proto_path(&review->paths, message, oneof->name),
				string_printf("Oneof \"%s\" holds fields of both \"%s\" and \"%s\", so an existing "
							  "message that sets one of each will lose a value.",
							  oneof->name, source->name, before->oneof->name),
				"Keep the oneofs apart, or give the merged one fields with new numbers.");
			return;
		}
		source = before->oneof;
	}
}
