/*
 * option_wire.c
 *	  Encoding options for a descriptor, and reading them back.
 */
#include <string.h>

#include "formats/protobuf/features.h"
#include "formats/protobuf/option_wire.h"
#include "formats/protobuf/wire.h"

static const ProtoSchema *
standard_schema(OptionTypes *types)
{
	static const char text[] = "import \"confluent/meta.proto\";";

	if (types->standard == NULL)
		types->standard = proto_load(&(SchemaSource){.text = text, .length = sizeof(text) - 1});
	return types->standard;
}

/*
 * The schema's own idea of the options message comes first, since it knows the
 * schema's extensions.
 */
static const Message *
options_message(OptionTypes *types, const Options *options)
{
	const Message *message = proto_message_named(types->resolver.schema, options->type_name);

	return message != NULL ? message
						   : proto_message_named(standard_schema(types), options->type_name);
}

static const Field *
find_extension(OptionTypes *types, const char *scope, const char *name, const char *target)
{
	const Symbol *symbol = proto_resolve(&types->resolver, scope, name, SYMBOL_EXTENSION);

	if (symbol == NULL && strstr(name, "confluent.") != NULL)
		symbol = map_get_text(&standard_schema(types)->symbols, name + (name[0] == '.'));
	if (symbol == NULL || symbol->kind != SYMBOL_EXTENSION)
		return NULL;

	const Field *field = symbol->node;

	return strcmp(field->extend->target->full_name, target) == 0 ? field : NULL;
}

const Field *
proto_option_member(OptionTypes *types, const Options *options, const Message *message,
					const char *key)
{
	if (key[0] == '[')
		return find_extension(types, options->scope, string_copy(key + 1, strlen(key) - 2),
							  message->full_name);

	const Field *field = map_get_text(&message->by_key, key);

	if (field != NULL && strcmp(field->name, key) == 0)
		return field;

	/* The text format calls a group by its type. */
	field = map_get_text(&message->by_key, proto_lower_case(key));
	return field != NULL && field->type == TYPE_GROUP ? field : NULL;
}

const Field *
proto_option_field(OptionTypes *types, const Options *options, const Option *option)
{
	const char *name = option->parts[0].name;

	if (option->parts[0].is_extension)
		return find_extension(types, options->scope, name, options->type_name);
	if (options->field != NULL &&
		(proto_option_is(option, "default") || proto_option_is(option, "json_name")))
		return NULL;
	return proto_option_member(types, options, options_message(types, options), name);
}

Literal
proto_option_value(const Option *option)
{
	Literal value = option->value;

	for (int i = option->nparts - 1; i > 0; i--)
	{
		const NamePart *part = &option->parts[i];
		Literal outer = {.kind = LITERAL_AGGREGATE};

		literal_append(&outer, part->is_extension ? string_printf("[%s]", part->name) : part->name,
					   value);
		value = outer;
	}
	return value;
}

static bool
encode_field(OptionTypes *types, const Options *options, const Field *field, const Literal *value,
			 Bytes *out)
{
	int count;
	const Literal *items = literal_items(value, &count);

	host_check();
	if (field == NULL || field->number < 1 || field->number > MAX_FIELD_NUMBER ||
		(value->kind == LITERAL_LIST && !field->repeated))
		return false;
	for (const Literal *item = items; count-- > 0; item++)
	{
		Scalar scalar;

		if (field->message != NULL && item->kind == LITERAL_AGGREGATE)
		{
			size_t opened = wire_open(out, field->number, field->type == TYPE_GROUP);

			for (int i = 0; i < item->count; i++)
			{
				const Literal *member = &item->items[i];

				if (!encode_field(types, options,
								  proto_option_member(types, options, field->message, member->key),
								  member, out))
					return false;
			}
			wire_close(out, field->number, field->type == TYPE_GROUP, opened);
		}
		else if (literal_to_scalar(item, field, &scalar) &&
				 (field->type != TYPE_STRING ||
				  utf8_valid_length(scalar.text, scalar.length) == scalar.length))
		{
			wire_write_tag(out, field->number, proto_types[field->type].wire);
			wire_write_scalar(out, field->type, scalar);
		}
		else
			return false;
	}
	return true;
}

bool
proto_encode_option(OptionTypes *types, const Options *options, const Option *option, Bytes *out)
{
	if (proto_option_sets_features(options, option))
		return proto_encode_features(options, option, out);

	size_t before = out->length;
	Literal value = proto_option_value(option);

	if (encode_field(types, options, proto_option_field(types, options, option), &value, out))
		return true;
	bytes_truncate(out, before);
	return false;
}

static void
check_read(const char *error)
{
	if (error != NULL)
		host_raise(FAULT_INVALID_SCHEMA, "the descriptor holds malformed options: %s", error);
}

static Literal decode_field(OptionTypes *types, const Field *field, Records run, int depth);

/*
 * Confluent prints the value of these two parameters before their key.
 */
static void
order_parameter(const Message *type, Literal *entry)
{
	if (entry->count != 2 || entry->items[0].kind != LITERAL_STRING ||
		strcmp(type->full_name, "confluent.Meta.ParamsEntry") != 0)
		return;

	Literal key = entry->items[0];

	if (strcmp(key.text, "precision") == 0 || strcmp(key.text, "scale") == 0)
	{
		entry->items[0] = entry->items[1];
		entry->items[1] = key;
	}
}

static Literal
decode_aggregate(OptionTypes *types, const Message *type, Record whole, int depth)
{
	Literal aggregate = {.kind = LITERAL_AGGREGATE};
	Records records;

	proto_check_depth(depth);
	check_read(wire_split(whole.data, whole.value, &records));
	for (int i = 0; i < records.count;)
	{
		Records run = wire_run(records, i);
		const Field *field = proto_field_numbered(type, run.items->number);

		i += run.count;
		if (field == NULL)
			continue;

		Literal list = decode_field(types, field, run, depth);
		const char *key = field->extend != NULL		  ? string_printf("[%s]", field->full_name)
						  : field->type == TYPE_GROUP ? field->message->name
													  : field->name;

		budget_spend(&types->resolver.budget, (int64_t) (strlen(key) + whole.value / 64));
		if (list.count > 0)
			literal_append(&aggregate, key, field->repeated ? list : list.items[0]);
	}
	order_parameter(type, &aggregate);
	return aggregate;
}

static void
decode_packed(Literal *list, const Field *field, const Record *packed)
{
	Record item = {.wire = proto_types[field->type].wire};

	for (const char *at = packed->data, *end = at + packed->value; at < end;)
	{
		check_read(wire_read_value(&at, end, &item));
		literal_append(list, NULL, literal_from_scalar(field, wire_scalar(field->type, &item)));
	}
}

/*
 * Text can give a standard option only a constant of its enum, and a library sets any other aside.
 */
static bool
is_unknown_choice(const Field *field, const Record *record)
{
	return field->extend == NULL && field->enumeration != NULL &&
		   proto_constant_numbered(field->enumeration, (int32_t) record->value) == NULL;
}

/*
 * The values of a field as a list.  Any that do not fit its definition are left out.
 */
static Literal
decode_field(OptionTypes *types, const Field *field, Records run, int depth)
{
	Literal list = {.kind = LITERAL_LIST};
	bool repeated = field->repeated;
	int kept = 0;

	for (int i = 0; i < run.count; i++)
		if ((run.items[i].wire == proto_types[field->type].wire &&
			 (depth > 0 || !is_unknown_choice(field, &run.items[i]))) ||
			(repeated && proto_is_packable(field->type) && run.items[i].wire == WIRE_LENGTH))
			run.items[kept++] = run.items[i];
	run.count = kept;
	if (kept == 0 || field->type == TYPE_NAMED)
		return list;
	if (!repeated)
	{
		run.items[0] = field->message != NULL ? wire_join(run) : run.items[kept - 1];
		run.count = 1;
	}

	for (const Record *record = run.items; record < run.items + run.count; record++)
	{
		if (field->message != NULL)
			literal_append(&list, NULL,
						   decode_aggregate(types, field->message, *record, depth + 1));
		else if (record->wire != proto_types[field->type].wire)
			decode_packed(&list, field, record);
		else
			literal_append(&list, NULL,
						   literal_from_scalar(field, wire_scalar(field->type, record)));
	}
	return list;
}

typedef struct Setting
{
	const Field *field;
	Records run;
} Setting;

/*
 * Confluent's order: as descriptor.proto declares them, and then extensions.
 */
static int
compare_settings(const void *a, const void *b)
{
	const Field *x = ((const Setting *) a)->field;
	const Field *y = ((const Setting *) b)->field;

	if (x->extend != NULL || y->extend != NULL)
		return ORDER_OF(x->extend != NULL, y->extend != NULL);
	return ORDER_OF(x->place.line, y->place.line);
}

/*
 * An extension's full name, with a dot in front if it would mean another without.
 */
const char *
proto_extension_name(OptionTypes *types, const Options *options, const Field *field)
{
	const Symbol *symbol =
		proto_resolve(&types->resolver, options->scope, field->full_name, SYMBOL_EXTENSION);

	return symbol == NULL || symbol->node == field ? field->full_name
												   : string_printf(".%s", field->full_name);
}

void
proto_decode_options(OptionTypes *types, Options *options)
{
	Setting *settings = NULL;
	int count = 0;
	Records records;

	if (options->encoded_length == 0)
		return;
	check_read(wire_split(options->encoded, options->encoded_length, &records));
	for (int i = 0; i < records.count;)
	{
		Records run = wire_run(records, i);
		const Field *field =
			proto_field_numbered(options_message(types, options), run.items->number);

		if (field == NULL)
			field = proto_field_numbered(
				proto_message_named(standard_schema(types), options->type_name), run.items->number);
		if (run.items->number == proto_features_number(options))
			proto_decode_features(options, run);
		else if (field != NULL)
			*ARRAY_PUSH(settings, count) = (Setting){field, run};
		i += run.count;
	}

	settings = proto_sorted(settings, count, sizeof(Setting), compare_settings);
	for (int i = 0; i < count; i++)
	{
		const Field *field = settings[i].field;
		Literal list = decode_field(types, field, settings[i].run, 0);

		for (int j = 0; j < list.count; j++)
			proto_add_option(
				options, field->extend ? proto_extension_name(types, options, field) : field->name,
				field->extend != NULL, list.items[j]);
	}
	options->encoded = NULL;
	options->encoded_length = 0;
}
