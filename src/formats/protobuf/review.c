/*
 * review.c
 *	  Changes that pass Confluent's rules and still corrupt data.
 *
 * Types pair by their name below the package.  Numbers are checked against the
 * whole history, since old messages outlive the version that wrote them; all else
 * against the newest version.  What compare.c refuses is not repeated here.
 */
#include <string.h>

#include "formats/protobuf/link.h"
#include "formats/protobuf/protobuf.h"
#include "formats/protobuf/review.h"

const char *const proto_review_rules[] = {
	[NUMBER_REUSED] = "number_reused",
	[NUMBER_NOT_RESERVED] = "number_not_reserved",
	[RESERVATION_DROPPED] = "reservation_dropped",
	[RENUMBERED] = "renumbered",
	[LOSSY_PROMOTION] = "lossy_promotion",
	[BYTES_TO_STRING] = "bytes_to_string",
	[REPEATED_TO_SINGULAR] = "repeated_to_singular",
	[BECAME_REQUIRED] = "became_required",
	[WIRE_TYPE_CHANGED] = "wire_type_changed",
	[ONEOFS_MERGED] = "oneofs_merged",
	[TYPE_SWAPPED] = "type_swapped",
	[JSON_NAME_CHANGED] = "json_name_changed",
	[FIRST_CONSTANT_CHANGED] = "first_constant_changed",
	[SYNTAX_CHANGED] = "syntax_changed",
	[JSON_TYPE_CHANGED] = "json_type_changed",
	[PRESENCE_LOST] = "presence_lost",
	[UTF8_ENFORCED] = "utf8_enforced",
	[ENUM_CLOSED] = "enum_closed",
	NULL,
};

/* A field or an enum's constant, since numbers have the same hazards in both. */
typedef struct Member
{
	const void *node; /* NULL if there is none */
	const char *name;
	int number;
} Member;

/* A message or an enum: one of the two is set, unless the schema has no such type. */
typedef struct Owner
{
	const Message *message;
	const Enum *enumeration;
} Owner;

void
proto_warn(Review *review, Rule rule, const char *path, const char *message, const char *hint)
{
	warnings_add(&review->warnings, proto_review_rules[rule], path, message, hint);
}

static const char *
member_path(Review *review, Owner owner, const char *name)
{
	if (owner.message != NULL)
		return proto_path(&review->paths, owner.message, name);

	const Field *use = map_get_pair(&review->enum_uses, owner.enumeration, NULL);

	return use != NULL ? proto_path(&review->paths, use->parent, use->name)
					   : owner.enumeration->name;
}

static const char *
member_text(Owner owner, Member member)
{
	if (owner.message != NULL)
		return string_printf("field \"%s\"", member.name);
	return string_printf("constant %s of enum %s", member.name, owner.enumeration->name);
}

static Member
field_member(const Field *field)
{
	return field && !field->extend ? (Member){field, field->name, field->number} : (Member){0};
}

static Member
constant_member(const Constant *constant)
{
	return constant ? (Member){constant, constant->name, constant->number} : (Member){0};
}

static int
member_count(Owner owner)
{
	return owner.message != NULL ? owner.message->fields.count : owner.enumeration->nconstants;
}

static Member
member_at(Owner owner, int i)
{
	return owner.message != NULL ? field_member(owner.message->fields.items[i])
								 : constant_member(&owner.enumeration->constants[i]);
}

static Member
member_numbered(Owner owner, int number)
{
	if (owner.enumeration != NULL)
		return constant_member(proto_constant_numbered(owner.enumeration, number));
	return field_member(owner.message ? proto_field_numbered(owner.message, number) : NULL);
}

static Member
member_named(Owner owner, const char *name)
{
	Member member = owner.message
						? field_member(map_get_text(&owner.message->by_key, name))
						: constant_member(map_get_text(&owner.enumeration->by_name, name));

	return member.node != NULL && strcmp(member.name, name) == 0 ? member : (Member){0};
}

static Ranges
reserved_numbers(Owner owner)
{
	return proto_merged_ranges(owner.message ? owner.message->reserved
											 : owner.enumeration->reserved);
}

/*
 * The type of the same kind and name in another version's own file.
 */
static Owner
counterpart(Review *review, const ProtoSchema *schema, Owner owner)
{
	const char *full_name = owner.message ? owner.message->full_name : owner.enumeration->full_name;
	const Place *place = owner.message ? &owner.message->place : &owner.enumeration->place;
	const char *local = full_name + strlen(place->file->package);
	const char *package = schema->file->package;
	const char *name =
		string_printf("%s%s%s", package, package[0] ? "." : "", local + (local[0] == '.'));
	const Symbol *symbol = map_get_text(&schema->symbols, name);

	budget_spend(&review->budget, (int64_t) strlen(name));
	if (symbol == NULL || symbol->place->file != schema->file ||
		symbol->kind != (owner.message != NULL ? SYMBOL_MESSAGE : SYMBOL_ENUM))
		return (Owner){0};
	return owner.message != NULL ? (Owner){symbol->node, NULL} : (Owner){NULL, symbol->node};
}

/*
 * Numbers that an older version used, the newest lacks, and the proposal takes up.
 */
static void
review_older_numbers(Review *review, Owner now, Owner older)
{
	Owner latest = counterpart(review, review->latest, now);

	for (int i = 0; i < member_count(older); i++)
	{
		Member before = member_at(older, i);
		Member member = member_numbered(now, before.number);

		if (member.node == NULL || member_numbered(latest, before.number).node != NULL ||
			map_get_pair(&review->explained, member.node, NULL) != NULL)
			continue;
		map_put_pair(&review->explained, member.node, NULL, member.node);

		Member namesake = member_named(older, member.name);

		if (namesake.node != NULL && namesake.number == member.number &&
			(now.message == NULL || proto_same_encoding(member.node, before.node)))
			continue;
		proto_warn(
			review, NUMBER_REUSED, member_path(review, now, member.name),
			string_printf("Number %d is given to %s, but in an earlier version it was \"%s\"%s%s. "
						  "Values that were written then will be lost or take the new meaning.",
						  member.number, member_text(now, member), before.name,
						  now.message != NULL ? ", of type " : "",
						  now.message != NULL ? proto_type_text(before.node) : ""),
			string_printf("Use a number that no version has used, and add \"reserved %d;\".",
						  member.number));
	}
}

/*
 * The usual way to change a type: the old field stays as old_x or as deprecated,
 * and a new number takes the name.
 */
static bool
is_retired(Owner now, Member before)
{
	const Field *heir = now.message != NULL ? member_numbered(now, before.number).node : NULL;
	const char *name = heir != NULL ? proto_lower_case(heir->name) : "";

	return heir != NULL && (proto_option_is_true(&heir->options, "deprecated") ||
							strncmp(name, "old_", 4) == 0 || strstr(name, "_old") != NULL ||
							strstr(name, "legacy") != NULL || strstr(name, "deprecated") != NULL);
}

static void
review_lost_member(Review *review, Owner now, Ranges reserved, Member before)
{
	Member namesake = member_named(now, before.name);

	if (namesake.node != NULL && namesake.number != before.number && !is_retired(now, before))
		proto_warn(
			review, RENUMBERED, member_path(review, now, before.name),
			string_printf("The number of %s changes from %d to %d. Only the number is on the wire, "
						  "so its values in existing messages will be lost or misread.",
						  member_text(now, before), before.number, namesake.number),
			string_printf("Keep number %d.", before.number));
	else if (member_numbered(now, before.number).node == NULL &&
			 !proto_ranges_hold(reserved, before.number))
		proto_warn(
			review, NUMBER_NOT_RESERVED, member_path(review, now, before.name),
			string_printf("The %s is dropped and its number, %d, is not reserved, so a later "
						  "version could give its values in existing messages a new meaning.",
						  member_text(now, before), before.number),
			string_printf("Add \"reserved %d;\".", before.number));
}

/*
 * The first number of the range that the sorted ranges do not hold, or one past its end.
 */
static int64_t
first_uncovered(Ranges ranges, int *next, const Range *range)
{
	int64_t number = range->start;

	for (; *next < ranges.count && ranges.items[*next].start <= number; (*next)++)
	{
		if (ranges.items[*next].end >= range->end)
			return (int64_t) range->end + 1;
		if (ranges.items[*next].end >= number)
			number = (int64_t) ranges.items[*next].end + 1;
	}
	return number;
}

/*
 * Numbers that "older" reserved, the newest version lacks, and the proposal takes up.
 */
static void
review_reserved_numbers(Review *review, Owner now, Owner older)
{
	Ranges reserved = reserved_numbers(older);

	if (reserved.count == 0)
		return;

	Owner latest = counterpart(review, review->latest, now);

	for (int i = 0; i < member_count(now); i++)
	{
		Member member = member_at(now, i);

		if (!proto_ranges_hold(reserved, member.number) ||
			member_numbered(latest, member.number).node != NULL ||
			map_get_pair(&review->explained, member.node, NULL) != NULL)
			continue;
		map_put_pair(&review->explained, member.node, NULL, member.node);
		proto_warn(
			review, NUMBER_REUSED, member_path(review, now, member.name),
			string_printf(
				"Number %d was reserved and is now given to %s. Values in messages from before the reservation will take the new meaning.",
				member.number, member_text(now, member)),
			"Keep the reservation, and use another number.");
	}
}

static void
review_reservations(Review *review, Owner now, Owner latest)
{
	Ranges before = reserved_numbers(latest);
	Ranges kept = reserved_numbers(now);
	Ranges taken = {0};

	if (before.count == 0)
		return;
	for (int i = 0; i < kept.count; i++)
		*ARRAY_PUSH(taken.items, taken.count) = kept.items[i];
	for (int i = 0; i < member_count(now); i++)
	{
		int number = member_at(now, i).number;

		*ARRAY_PUSH(taken.items, taken.count) = (Range){.start = number, .end = number};
	}

	taken = proto_merged_ranges(taken);
	for (int i = 0, next = 0; i < before.count; i++)
	{
		int64_t number = first_uncovered(taken, &next, &before.items[i]);

		if (number <= before.items[i].end)
			proto_warn(review, RESERVATION_DROPPED, member_path(review, now, NULL),
					   string_printf(
						   "Number %d of %s is no longer reserved, so a later version could use "
						   "it again.",
						   (int) number, now.message ? now.message->name : now.enumeration->name),
					   "Keep the reservation.");
	}
}

/*
 * A reserved name keeps the keys and symbols in old JSON from taking a new meaning.
 */
static void
review_reserved_names(Review *review, Owner now, Owner latest)
{
	Ranges before = latest.message ? latest.message->reserved : latest.enumeration->reserved;
	Ranges after = now.message ? now.message->reserved : now.enumeration->reserved;
	Map kept = {0};

	for (int i = 0; i < after.count; i++)
		if (after.items[i].name != NULL)
			map_put_text(&kept, after.items[i].name, &after.items[i]);
	for (int i = 0; i < before.count; i++)
		if (before.items[i].name != NULL && map_get_text(&kept, before.items[i].name) == NULL)
			proto_warn(
				review, RESERVATION_DROPPED, member_path(review, now, NULL),
				string_printf("The name \"%s\" of %s is no longer reserved, so in old JSON it "
							  "can take a new meaning.",
							  before.items[i].name,
							  now.message ? now.message->name : now.enumeration->name),
				"Keep the reservation.");
}

/*
 * A name only reaches JSON through a field.  A file that imports the enum gets its own warning.
 */
static void
review_constant_name(Review *review, Owner now, Owner latest, Member before)
{
	Member member = member_numbered(now, before.number);

	if (member.node != NULL && member_named(now, before.name).node == NULL &&
		member_named(latest, member.name).node == NULL &&
		map_get_pair(&review->enum_uses, now.enumeration, NULL) != NULL)
		proto_warn(
			review, JSON_NAME_CHANGED, member_path(review, now, NULL),
			string_printf(
				"Number %d of enum %s changes from %s to %s. That breaks consumers that read "
				"it as JSON, and existing messages if the meaning is new too.",
				before.number, now.enumeration->name, before.name, member.name),
			"Keep the old name as an alias, with option allow_alias, or use a new number.");
}

/*
 * "member" is the field that now has the number of "before".
 */
static void
review_heir(Review *review, Owner now, Owner latest, Member member, Member before)
{
	bool is_renamed = strcmp(member.name, before.name) != 0 && !is_retired(now, before);

	/* They are two fields, and one of them is renumbered: that is the whole cause. */
	if (is_renamed && (member_named(now, before.name).node != NULL ||
					   member_named(latest, member.name).node != NULL))
		return;

	proto_review_field(review, member.node, before.node);
	if (is_renamed || strcmp(member.name, before.name) == 0)
		proto_review_json_name(review, member.node, before.node);
}

static void
review_against_latest(Review *review, Owner now, Owner latest)
{
	Ranges reserved = reserved_numbers(now);

	for (int i = 0; i < member_count(latest); i++)
	{
		Member before = member_at(latest, i);
		Member member = member_numbered(now, before.number);

		review_lost_member(review, now, reserved, before);
		if (now.message == NULL)
			review_constant_name(review, now, latest, before);
		else if (member.node != NULL)
			review_heir(review, now, latest, member, before);
	}
	review_reservations(review, now, latest);
	review_reserved_names(review, now, latest);
	if (now.message != NULL)
		proto_review_message_set(review, now.message, latest.message);
	for (int i = 0; now.message != NULL && i < member_count(now); i++)
		if (member_numbered(latest, member_at(now, i).number).node == NULL)
			proto_review_new_field(review, member_at(now, i).node);
	for (int i = 0; now.message != NULL && i < now.message->noneofs; i++)
		proto_review_oneof(review, now.message->oneofs[i], now.message, latest.message);
}

typedef void TypeReview(Review *review, Owner now, Owner before);

static void
review_type(Review *review, Owner before, TypeReview *look)
{
	Owner now = counterpart(review, review->proposed, before);

	if (now.message != NULL || now.enumeration != NULL)
		look(review, now, before);
}

/*
 * Look at each type that the proposal shares with one version of the history.
 */
static void
review_version(Review *review, SchemaHistory history, int version, TypeReview *look)
{
	const ProtoSchema *schema = (const ProtoSchema *) history.at(history.arg, version - 1);

	review->warnings.version = version;
	review->budget = proto_budget(schema->size + review->proposed->size, "reviewing the schema");
	for (int i = 0; i < schema->messages.count; i++)
	{
		const Message *message = schema->messages.items[i];

		if (message->place.file != schema->file)
			continue;
		if (message->parent != NULL && !message->is_map_entry)
			review_type(review, (Owner){message, NULL}, look);
		for (int j = 0; j < message->nenums; j++)
			review_type(review, (Owner){NULL, message->enums[j]}, look);
	}
}

void
proto_review(const Schema *proposed, SchemaHistory history, Findings *findings)
{
	if (history.count == 0)
		return;

	Review review = {.proposed = (const ProtoSchema *) proposed,
					 .latest = (const ProtoSchema *) history.at(history.arg, 0),
					 .paths.schema = (const ProtoSchema *) proposed,
					 .warnings = {findings, &review.budget}};

	for (int i = review.proposed->messages.count - 1; i >= 0; i--)
	{
		const Message *message = review.proposed->messages.items[i];

		for (int j = message->fields.count - 1; j >= 0 && !message->is_map_entry; j--)
		{
			const Field *field = message->fields.items[j];
			const Field *value = proto_is_map(field) ? proto_map_value(field) : field;

			if (value->enumeration != NULL)
				map_put_pair(&review.enum_uses, value->enumeration, NULL, field);
		}
	}

	/* Old fields go before reservations: they can name what a reserved number used to be. */
	for (int version = 2; version <= history.count; version++)
		review_version(&review, history, version, review_older_numbers);
	for (int version = 1; version <= history.count; version++)
		review_version(&review, history, version, review_reserved_numbers);
	review_version(&review, history, 1, review_against_latest);

	if (proto_syntax_changes(review.proposed->file, review.latest->file))
		proto_warn(&review, SYNTAX_CHANGED, "",
				   string_printf(
					   "The syntax changes to %s, which changes what an absent field, an unknown "
					   "enum number and a string that is not UTF-8 mean.",
					   review.proposed->file->proto3 ? "proto3" : "proto2"),
				   "Keep the syntax, or register the file under a new subject.");
}
