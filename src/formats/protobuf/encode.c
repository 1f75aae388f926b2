/*
 * encode.c
 *	  From JSON to a message's bytes.
 *
 * Validating is encoding without keeping the bytes, so the two cannot disagree.
 * Fields are written in the order of their numbers, as Protobuf's libraries do.
 */
#include <stdlib.h>
#include <string.h>

#include "formats/protobuf/codec.h"
#include "formats/protobuf/link.h"
#include "formats/protobuf/protobuf.h"
#include "formats/protobuf/wire.h"

#define FEW_FIELDS 24

#define ENCODE_STEPS 200000000
#define LONGEST_SHOWN_VALUE 60

typedef struct Encoder
{
	const ProtoSchema *schema;
	Bytes *out;
	bool raises;
	Findings *violations; /* NULL to stop at the first */
	bool failed;
	Budget budget;
} Encoder;

/* A member of an object, and the field that it names. */
typedef struct Given
{
	const Field *field;
	const JvMember *member;
} Given;

static void encode_message(Encoder *enc, const Message *type, const Jv *value, const Step *at);

static bool
should_stop(const Encoder *enc)
{
	return enc->failed && enc->violations == NULL;
}

static void
reject(Encoder *enc, const Step *at, const char *rule, const char *problem)
{
	enc->failed = true;
	if (!enc->raises && enc->violations == NULL)
		return;

	const char *path = proto_step_path(at);
	char *message = at == NULL ? string_printf("the value %s", problem)
							   : string_printf("field \"%s\" %s", path, problem);

	if (enc->raises)
		host_raise(FAULT_INVALID_PAYLOAD, "%s", message);
	budget_spend(&enc->budget, (int64_t) strlen(message) * 4);
	message[0] += 'A' - 'a';
	findings_add(enc->violations, SEVERITY_ERROR, rule, path, string_printf("%s.", message), NULL);
}

static void
reject_value(Encoder *enc, const Step *at, const Jv *value, const char *problem)
{
	bool is_short = value->kind == JV_STRING || value->kind == JV_NUMBER
						? value->length <= LONGEST_SHOWN_VALUE
						: value->kind != JV_ARRAY && value->kind != JV_OBJECT;

	reject(
		enc, at, "invalid_value",
		string_printf("%s, but is %s", problem, is_short ? jv_text(value) : jv_kind_name(value)));
}

typedef enum Framing
{
	TAGGED,
	TAGGED_UNLESS_ZERO,
	PACKED,
} Framing;

static void
encode_value(Encoder *enc, const Field *field, const Jv *value, Framing framing, const Step *at)
{
	budget_spend(&enc->budget, 1);
	if (field->message != NULL)
	{
		size_t opened = wire_open(enc->out, field->number, field->type == TYPE_GROUP);

		encode_message(enc, field->message, value, at);
		wire_close(enc->out, field->number, field->type == TYPE_GROUP, opened);
		return;
	}

	Scalar scalar;
	const char *problem = proto_scalar_from_json(field, value, &scalar);

	if (problem != NULL)
		reject_value(enc, at, value, problem);
	else if (framing != TAGGED_UNLESS_ZERO || !wire_scalar_is_zero(field->type, scalar))
	{
		if (framing != PACKED)
			wire_write_tag(enc->out, field->number, proto_types[field->type].wire);
		wire_write_scalar(enc->out, field->type, scalar);
	}
}

static Jv *
map_key(const Field *key, const JvMember *member)
{
	bool is_true = strcmp(member->key, "true") == 0;

	if (key->type == TYPE_BOOL && (is_true || strcmp(member->key, "false") == 0) &&
		strlen(member->key) == member->key_length)
		return jv_boolean(is_true);
	return jv_string_of_length(member->key, member->key_length);
}

static void
encode_map(Encoder *enc, const Field *field, const Jv *object, const Step *at)
{
	const Field *key = proto_map_key(field);
	Map seen = {0};

	for (int i = 0; i < object->count && !should_stop(enc); i++)
	{
		Step step = proto_step(at, object->members[i].key, true, 0);
		size_t opened = wire_open(enc->out, field->number, false);

		encode_value(enc, key, map_key(key, &object->members[i]), TAGGED, &step);

		/* "1" and "1.0" are two keys to JSON, and one to Protobuf. */
		size_t length = key->type != TYPE_STRING ? enc->out->length - opened : 0;

		if (length > 0 && map_get(&seen, enc->out->data + opened, length) != NULL)
			reject(enc, &step, "duplicate_field", "repeats a key of its map");
		if (length > 0)
			map_put(&seen, string_copy(enc->out->data + opened, length), length, field);

		encode_value(enc, proto_map_value(field), object->members[i].value, TAGGED, &step);
		wire_close(enc->out, field->number, false, opened);
	}
}

static void
encode_array(Encoder *enc, const Field *field, const Jv *array, const Step *at)
{
	bool packed = field->packed && array->count > 0;
	size_t opened = packed ? wire_open(enc->out, field->number, false) : 0;

	for (int i = 0; i < array->count && !should_stop(enc); i++)
	{
		Step step = proto_step(at, NULL, false, i);

		encode_value(enc, field, array->items[i], packed ? PACKED : TAGGED, &step);
	}
	if (packed)
		wire_close(enc->out, field->number, false, opened);
}

static void
encode_field(Encoder *enc, const Field *field, const Jv *value, const Step *at)
{
	if (field->number < 1 || field->number > MAX_FIELD_NUMBER)
		reject(enc, at, "invalid_value", "has a number that cannot be written");
	else if (!field->repeated)
		encode_value(enc, field, value, field->has_presence ? TAGGED : TAGGED_UNLESS_ZERO, at);
	else if (value->kind != (proto_is_map(field) ? JV_OBJECT : JV_ARRAY))
		reject_value(enc, at, value,
					 proto_is_map(field) ? "must be an object" : "must be an array");
	else if (proto_is_map(field))
		encode_map(enc, field, value, at);
	else
		encode_array(enc, field, value, at);
}

static int
compare_given(const void *a, const void *b)
{
	const Given *x = a;
	const Given *y = b;

	return x->field != y->field ? ORDER_OF(x->field->number, y->field->number)
								: ORDER_OF(x->member, y->member);
}

/* For the few fields of most messages, qsort costs more than encoding them. */
static void
sort_given(Given *given, int count)
{
	if (count > FEW_FIELDS)
		qsort(given, count, sizeof(Given), compare_given);
	for (int i = 1; i < count; i++)
	{
		Given next = given[i];
		int at = i;

		for (; at > 0 && compare_given(&given[at - 1], &next) > 0; at--)
			given[at] = given[at - 1];
		given[at] = next;
	}
}

/*
 * Pair the object's members with fields, in order.  A null is the same as no member.
 */
static int
match_members(Encoder *enc, const Message *type, const Jv *object, Given *given, const Step *at)
{
	int count = 0;

	for (int i = 0; i < object->count && !should_stop(enc); i++)
	{
		const JvMember *member = &object->members[i];
		const Field *field = map_get(&type->by_key, member->key, member->key_length);

		if (field == NULL)
		{
			Step step = proto_step(at, member->key, false, 0);

			reject(enc, &step, "unknown_field",
				   string_printf("is not in message %s", type->full_name));
		}
		else if (member->value->kind != JV_NULL || (!field->repeated && proto_takes_null(field)))
			given[count++] = (Given){field, member};
	}
	sort_given(given, count);
	return count;
}

static void
check_required(Encoder *enc, const Message *type, const Given *given, int count, const Step *at)
{
	budget_spend(&enc->budget, type->numbered.count);
	for (int i = 0, next = 0; i < type->numbered.count && !should_stop(enc); i++)
	{
		const Field *field = type->numbered.items[i];

		while (next < count && given[next].field->number < field->number)
			next++;
		if (field->label == LABEL_REQUIRED && (next == count || given[next].field != field))
		{
			Step step = proto_step(at, field->name, false, 0);

			reject(enc, &step, "missing_field", "is required, but missing");
		}
	}
}

static void
encode_fields(Encoder *enc, const Message *type, const Jv *object, const Step *at)
{
	Given *given = host_alloc(object->count * sizeof(Given) + 1);
	int count = match_members(enc, type, object, given, at);
	Map oneofs = {0};

	for (int i = 0; i < count && !should_stop(enc); i++)
	{
		const Field *field = given[i].field;
		const char *rival = field->oneof != NULL ? map_get_pair(&oneofs, field->oneof, NULL) : NULL;
		Step step = proto_step(at, given[i].member->key, false, 0);

		if (i > 0 && given[i - 1].field == field)
			reject(enc, &step, "duplicate_field",
				   string_printf("is also given as \"%s\"", given[i - 1].member->key));
		else if (rival != NULL)
			reject(enc, &step, "oneof_conflict",
				   string_printf("cannot be set with \"%s\": both are in oneof \"%s\"", rival,
								 field->oneof->name));
		else
			encode_field(enc, field, given[i].member->value, &step);
		if (field->oneof != NULL)
			map_put_pair(&oneofs, field->oneof, NULL, field->name);
	}
	if (!type->place.file->proto3)
		check_required(enc, type, given, count, at);
	host_free(given);
}

static void
encode_any(Encoder *enc, const Message *any, const Jv *object, const Step *at)
{
	const Jv *url = jv_get(object, ANY_TYPE_KEY);
	const Jv *bytes = jv_get(object, ANY_BYTES_KEY);
	const Message *type =
		url != NULL && url->kind == JV_STRING ? proto_any_type(enc->schema, url->text) : NULL;
	bool is_opaque = url != NULL && bytes != NULL && object->count == 2;
	Step step = proto_step(at, ANY_TYPE_KEY, false, 0);

	if (object->count == 0)
		return;
	if (type == NULL && !is_opaque)
	{
		reject_value(
			enc, &step, url != NULL ? url : jv_null(),
			"must be a URL that ends in the name of a message of the schema or its imports");
		return;
	}
	encode_field(enc, any->numbered.items[0], url, &step);
	step.name = is_opaque ? ANY_BYTES_KEY : ANY_VALUE_KEY;
	if (is_opaque)
	{
		encode_field(enc, any->numbered.items[1], bytes, &step);
		return;
	}

	size_t before = enc->out->length;
	size_t opened = wire_open(enc->out, 2, false);
	Jv *rest = jv_object();

	for (int i = 0; i < object->count; i++)
		if (object->members[i].value != url || strcmp(object->members[i].key, ANY_TYPE_KEY) != 0)
			jv_add(rest, object->members[i].key, object->members[i].key_length,
				   object->members[i].value);
	if (type->well_known == KNOWN_NONE)
		encode_fields(enc, type, rest, at);
	else if (rest->count == 1 && jv_get(rest, ANY_VALUE_KEY) != NULL)
		encode_message(enc, type, rest->members[0].value, &step);
	else
		reject(enc, at, "invalid_value", "must have \"" ANY_VALUE_KEY "\" alone beside its type");

	if (enc->out->length == opened)
		bytes_truncate(enc->out, before);
	else
		wire_close(enc->out, 2, false, opened);
}

static void
encode_message(Encoder *enc, const Message *type, const Jv *value, const Step *at)
{
	static const int value_fields[] = {
		[JV_NULL] = 0,	  [JV_INTEGER] = 1, [JV_NUMBER] = 1, [JV_STRING] = 2,
		[JV_BOOLEAN] = 3, [JV_OBJECT] = 4,	[JV_ARRAY] = 5};

	if (type->well_known == KNOWN_WRAPPER)
		encode_field(enc, type->numbered.items[0], value, at);
	else if (type->well_known == KNOWN_VALUE)
		encode_field(enc, type->numbered.items[value_fields[value->kind]], value, at);
	else if (proto_has_short_form(type) &&
			 (type->well_known != KNOWN_DECIMAL || value->kind != JV_OBJECT))
	{
		Jv *object = jv_object();
		const char *problem = proto_expand_short_form(type, value, object);

		if (problem != NULL)
			reject_value(enc, at, value, problem);
		else
			encode_fields(enc, type, object, at);
	}
	else if (value->kind != JV_OBJECT)
		reject_value(enc, at, value, "must be an object");
	else if (type->well_known == KNOWN_ANY)
		encode_any(enc, type, value, at);
	else
		encode_fields(enc, type, value, at);
}

const Message *
proto_chosen_message(const ProtoSchema *schema, const char *name)
{
	Messages top = schema->file->top.nested;

	if (name == NULL && top.count == 0)
		host_raise(FAULT_INVALID_ARGUMENT, "the schema declares no message");
	if (name == NULL)
		return top.items[0];

	const Message *message = proto_own_message(schema, name + (name[0] == '.'));

	if (message == NULL || message->is_map_entry)
		host_raise(FAULT_INVALID_ARGUMENT, "the schema declares no message named \"%s\"", name);
	return message;
}

bool
proto_validate(const Schema *schema, const MessageOptions *options, const Jv *value,
			   Findings *violations)
{
	Encoder enc = {.schema = (const ProtoSchema *) schema,
				   .out = &(Bytes){0},
				   .violations = violations,
				   .budget = {ENCODE_STEPS, "fitting the value to the schema"}};

	encode_message(&enc, proto_chosen_message(enc.schema, message_options(options).message_name),
				   value, NULL);
	return !enc.failed;
}

/*
 * A count, then the position of each message from the outermost inward.
 */
static void
write_indexes(Bytes *out, const Message *message, int count)
{
	if (message->parent == NULL)
	{
		wire_write_varint(out, wire_zigzag(count));
		return;
	}
	write_indexes(out, message->parent, count + 1);
	wire_write_varint(out, wire_zigzag(message->index));
}

void
proto_encode(const Schema *schema, const MessageOptions *options, const Jv *value, Bytes *out)
{
	Encoder enc = {.schema = (const ProtoSchema *) schema,
				   .out = out,
				   .raises = true,
				   .budget = {ENCODE_STEPS, "fitting the value to the schema"}};
	const Message *message =
		proto_chosen_message(enc.schema, message_options(options).message_name);

	/* The first message of the file is abbreviated to a count of none. */
	if (message->parent->parent == NULL && message->index == 0)
		wire_write_varint(out, 0);
	else
		write_indexes(out, message, 0);
	encode_message(&enc, message, value, NULL);
}
