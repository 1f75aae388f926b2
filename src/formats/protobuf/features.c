/*
 * features.c
 *	  The features of Protobuf editions.
 *
 * They are known from the table here, since the descriptor.proto that the extension
 * is built with may be older than editions.  Once they are resolved, a field of an
 * edition looks like the field of proto2 or proto3 that behaves as it does.
 */
#include "formats/protobuf/features.h"

#include <string.h>

#include "formats/protobuf/literal.h"
#include "formats/protobuf/option_wire.h"

/* Features and their values are numbered as in FeatureSet. */
typedef enum Feature
{
	PRESENCE = 1,
	ENUM_TYPE,
	REPEATED_ENCODING,
	UTF8_VALIDATION,
	MESSAGE_ENCODING,
	JSON_FORMAT,
	NAMING_STYLE, /* from here on they are new in 2024, and bear on the source alone */
	SYMBOL_VISIBILITY,
	FEATURES_END,
} Feature;

enum
{
	PRESENCE_IMPLICIT = 2,
	PRESENCE_REQUIRED = 3,
	ENUM_OPEN = 1,
	REPEATED_PACKED = 1,
	UTF8_VERIFY = 2,
	MESSAGE_DELIMITED = 2,
	JSON_ALLOW = 1,
	VALUES_END = 5,
};

static const struct
{
	const char *name;
	const char *targets; /* besides a file; NULL for any */
	int usual;
	const char *values[VALUES_END];
} features[FEATURES_END] = {
	[PRESENCE] = {"field_presence", "Field", 1, {NULL, "EXPLICIT", "IMPLICIT", "LEGACY_REQUIRED"}},
	[ENUM_TYPE] = {"enum_type", "Enum", 1, {NULL, "OPEN", "CLOSED"}},
	[REPEATED_ENCODING] = {"repeated_field_encoding", "Field", 1, {NULL, "PACKED", "EXPANDED"}},
	[UTF8_VALIDATION] = {"utf8_validation", "Field", 2, {NULL, NULL, "VERIFY", "NONE"}},
	[MESSAGE_ENCODING] = {"message_encoding", "Field", 1, {NULL, "LENGTH_PREFIXED", "DELIMITED"}},
	[JSON_FORMAT] = {"json_format", "Message Enum", 1, {NULL, "ALLOW", "LEGACY_BEST_EFFORT"}},
	[NAMING_STYLE] = {"enforce_naming_style", NULL, 1, {NULL, "STYLE2024", "STYLE_LEGACY"}},
	[SYMBOL_VISIBILITY] = {"default_symbol_visibility",
						   "",
						   2,
						   {NULL, "EXPORT_ALL", "EXPORT_TOP_LEVEL", "LOCAL_ALL", "STRICT"}},
};

/* Each one's value, or 0 where it is not set. */
typedef struct FeatureSet
{
	int values[FEATURES_END];
} FeatureSet;

/* "Field" for google.protobuf.FieldOptions. */
static const char *
target_of(const Options *options)
{
	const char *name = strrchr(options->type_name, '.') + 1;

	return string_copy(name, strlen(name) - strlen("Options"));
}

int
proto_features_number(const Options *options)
{
	static const struct
	{
		const char *target;
		int number;
	} numbers[] = {{"File", 50},		   {"Message", 12}, {"Field", 21},
				   {"Oneof", 1},		   {"Enum", 7},		{"EnumValue", 2},
				   {"ExtensionRange", 50}, {"Service", 34}, {"Method", 35}};

	for (size_t i = 0; options->has_features && i < sizeof(numbers) / sizeof(*numbers); i++)
		if (strcmp(target_of(options), numbers[i].target) == 0)
			return numbers[i].number;
	return 0;
}

bool
proto_option_sets_features(const Options *options, const Option *option)
{
	return options->has_features && !option->parts[0].is_extension &&
		   strcmp(option->parts[0].name, "features") == 0;
}

static Feature
feature_named(const char *name)
{
	Feature feature = PRESENCE;

	while (feature < FEATURES_END && strcmp(features[feature].name, name) != 0)
		feature++;
	return feature;
}

/* 0 if it is none of the feature's. */
static int
value_named(Feature feature, const Literal *literal)
{
	for (int value = 1; literal->kind == LITERAL_WORD && value < VALUES_END; value++)
		if (features[feature].values[value] != NULL &&
			strcmp(features[feature].values[value], literal->text) == 0)
			return value;
	return 0;
}

static void
add_option(FeatureSet *set, const Option *option)
{
	Literal given = proto_option_value(option);

	for (int i = 0; given.kind == LITERAL_AGGREGATE && i < given.count; i++)
	{
		Feature feature = feature_named(given.items[i].key);

		if (feature < FEATURES_END)
			set->values[feature] = value_named(feature, &given.items[i]);
	}
}

static FeatureSet
written_in(const Options *options)
{
	FeatureSet set = {0};

	for (int i = 0; i < options->count; i++)
		if (proto_option_sets_features(options, &options->items[i]))
			add_option(&set, &options->items[i]);
	return set;
}

static FeatureSet
overridden(FeatureSet outer, const Options *options)
{
	FeatureSet own = written_in(options);

	for (Feature feature = PRESENCE; feature < FEATURES_END; feature++)
		if (own.values[feature] != 0)
			outer.values[feature] = own.values[feature];
	return outer;
}

static FeatureSet
of_file(const ProtoFile *file)
{
	FeatureSet usual = {0};

	for (Feature feature = PRESENCE; feature < FEATURES_END; feature++)
		usual.values[feature] = features[feature].usual;
	return overridden(usual, &file->top.options);
}

bool
proto_needs_unique_json_names(const Message *message)
{
	if (message->place.file->edition == NO_EDITION)
		return message->place.file->proto3;
	while (message->parent != NULL && written_in(&message->options).values[JSON_FORMAT] == 0)
		message = message->parent;
	return written_in(&message->options).values[JSON_FORMAT] <= JSON_ALLOW;
}

/* As protoc does, for the key and the value that map<> implies. */
static void
pass_on_to_entry(const Field *map)
{
	for (int i = 0; i < map->options.count; i++)
	{
		for (int j = 0; proto_option_sets_features(&map->options, &map->options.items[i]) && j < 2;
			 j++)
		{
			Options *options = &map->message->fields.items[j]->options;

			*ARRAY_PUSH(options->items, options->count) = map->options.items[i];
		}
	}
}

static void
resolve_field(Field *field, FeatureSet of_its_file)
{
	const ProtoFile *file = field->place.file;

	field->checks_utf8 = file->proto3;
	if (file->edition == NO_EDITION)
		return;

	FeatureSet set = overridden(of_its_file, &field->options);
	int presence = set.values[PRESENCE];
	bool in_entry = field->parent->is_map_entry;

	field->checks_utf8 = set.values[UTF8_VALIDATION] == UTF8_VERIFY;
	field->packed = field->repeated && proto_is_packable(field->type) &&
					set.values[REPEATED_ENCODING] == REPEATED_PACKED;
	field->has_presence =
		!field->repeated && (presence != PRESENCE_IMPLICIT || field->message != NULL ||
							 field->oneof != NULL || field->extend != NULL);
	if (!field->repeated && field->oneof == NULL && !in_entry && presence != PRESENCE_IMPLICIT)
		field->label = presence == PRESENCE_REQUIRED ? LABEL_REQUIRED : LABEL_OPTIONAL;
	if (field->message != NULL && field->message->is_implied && field->message->is_map_entry)
		pass_on_to_entry(field);
	else if (field->type == TYPE_MESSAGE && !proto_is_map(field) && !in_entry &&
			 set.values[MESSAGE_ENCODING] == MESSAGE_DELIMITED)
		field->type = TYPE_GROUP;
}

/* The messages of one file stand together, each after its parent. */
void
proto_resolve_features(const ProtoSchema *schema, Budget *budget)
{
	FeatureSet outer = {0};

	for (int i = 0; i < schema->messages.count; i++)
	{
		const Message *message = schema->messages.items[i];
		const ProtoFile *file = message->place.file;

		budget_spend(budget, 1);
		if (message->parent == NULL)
			outer = of_file(file);
		for (int j = 0; j < message->nenums; j++)
			message->enums[j]->is_open =
				file->edition == NO_EDITION
					? file->proto3
					: overridden(outer, &message->enums[j]->options).values[ENUM_TYPE] == ENUM_OPEN;
		for (int j = 0; j < message->fields.count; j++)
			resolve_field(message->fields.items[j], outer);
		for (int j = 0; j < message->nextends; j++)
			for (int k = 0; k < message->extends[j]->fields.count; k++)
				resolve_field(message->extends[j]->fields.items[k], outer);
	}
}

static bool
can_be_set_on(Feature feature, const char *target)
{
	const char *targets = features[feature].targets;

	return targets == NULL || strcmp(target, "File") == 0 ||
		   strstr(string_printf(" %s ", targets), string_printf(" %s ", target)) != NULL;
}

static void
check_setting(const Options *options, const Place *place, const Literal *setting, FeatureSet *seen)
{
	Feature feature = feature_named(setting->key);

	if (feature == FEATURES_END || (feature >= NAMING_STYLE && place->file->edition < EDITION_2024))
		proto_invalid(place, "this edition has no feature \"%s\"", setting->key);
	if (seen->values[feature] != 0)
		proto_invalid(place, "feature \"%s\" is set twice", setting->key);
	seen->values[feature] = value_named(feature, setting);
	if (seen->values[feature] == 0)
		proto_invalid(place, "feature \"%s\" takes a value such as %s", setting->key,
					  features[feature].values[features[feature].usual]);
	if (!can_be_set_on(feature, target_of(options)))
		proto_invalid(place, "feature \"%s\" cannot be set in %s", setting->key,
					  options->type_name);
	if (feature == PRESENCE && options->field == NULL && seen->values[feature] == PRESENCE_REQUIRED)
		proto_invalid(place, "LEGACY_REQUIRED can be set on a field, and not for a whole file");
}

/* A key in brackets is a feature of one language's, which its own tools check. */
static void
check_options(const ProtoFile *file, const Options *options)
{
	FeatureSet seen = {0};

	for (int n = 0; n < options->count; n++)
	{
		const Option *option = &options->items[n];
		const Place *place = file->from_descriptor ? &file->top.place : &option->place;
		Literal given = proto_option_value(option);

		if (proto_option_is(option, "packed"))
			proto_invalid(place,
						  "editions have features.repeated_field_encoding in place of \"packed\"");
		if (file->edition >= EDITION_2024 &&
			(proto_option_is(option, "ctype") || proto_option_is(option, "java_multiple_files")))
			proto_invalid(place, "edition 2024 has no option \"%s\"", option->parts->name);
		if (!proto_option_sets_features(options, option))
			continue;
		if (given.kind != LITERAL_AGGREGATE)
			proto_invalid(place, "name a feature, as in features.field_presence = IMPLICIT");
		for (int i = 0; i < given.count; i++)
			if (given.items[i].key[0] != '[')
				check_setting(options, place, &given.items[i], &seen);
	}
}

static bool
holds_strings(const Field *field)
{
	return proto_is_map(field)
			   ? holds_strings(proto_map_key(field)) || holds_strings(proto_map_value(field))
			   : field->type == TYPE_STRING;
}

/* The rest of a sentence on what is wrong with a field's features, or NULL. */
static const char *
field_problem(const Field *field)
{
	FeatureSet own = written_in(&field->options);
	bool is_implicit = !field->repeated && !field->has_presence;

	if (is_implicit && field->default_value != NULL)
		return "has implicit presence, and so cannot have a default";
	if (is_implicit && field->enumeration != NULL && !field->enumeration->is_open)
		return "has implicit presence, and so needs an open enum";
	if (field->parent->is_map_entry)
		return NULL;
	if (own.values[PRESENCE] != 0 &&
		(field->repeated || field->oneof != NULL || field->extend != NULL))
		return "is repeated, in a oneof or an extension, and so cannot set its presence";
	if (own.values[PRESENCE] == PRESENCE_IMPLICIT && field->message != NULL)
		return "is a message, and so cannot have implicit presence";
	if (own.values[REPEATED_ENCODING] != 0 && !field->repeated)
		return "is not repeated, and so cannot set repeated_field_encoding";
	if (own.values[REPEATED_ENCODING] == REPEATED_PACKED && !field->packed)
		return "cannot be packed: only repeated numbers can";
	if (own.values[UTF8_VALIDATION] != 0 && !holds_strings(field))
		return "is no string, and so cannot set utf8_validation";
	if (own.values[MESSAGE_ENCODING] != 0 && (field->message == NULL || proto_is_map(field)))
		return "is a scalar or a map, and so cannot set message_encoding";
	return NULL;
}

static void
check_fields(Fields fields)
{
	for (int i = 0; i < fields.count; i++)
	{
		const Field *field = fields.items[i];
		const char *problem = field_problem(field);

		if (problem != NULL)
			proto_invalid(&field->place, "field \"%s\" %s", field->name, problem);
	}
}

void
proto_check_features(const ProtoSchema *schema)
{
	if (schema->file->edition == NO_EDITION)
		return;
	for (int i = 0; i < schema->noptions; i++)
		check_options(schema->file, schema->options[i]);
	for (int i = 0; i < schema->messages.count; i++)
	{
		const Message *message = schema->messages.items[i];

		if (message->place.file != schema->file)
			continue;
		check_fields(message->fields);
		for (int j = 0; j < message->nextends; j++)
			check_fields(message->extends[j]->fields);
	}
}

bool
proto_encode_features(const Options *options, const Option *option, Bytes *out)
{
	FeatureSet set = {0};
	int number = proto_features_number(options);
	size_t before = out->length;

	add_option(&set, option);
	for (Feature feature = PRESENCE; feature < NAMING_STYLE; feature++)
	{
		if (set.values[feature] == 0)
			continue;

		size_t opened = wire_open(out, number, false);

		wire_write_tag(out, (int) feature, WIRE_VARINT);
		wire_write_scalar(out, TYPE_ENUM, (Scalar){.integer = (uint64_t) set.values[feature]});
		wire_close(out, number, false, opened);
	}
	return out->length > before;
}

static void
read_feature_set(FeatureSet *set, const Record *whole)
{
	Records records;

	if (whole->wire != WIRE_LENGTH || wire_split(whole->data, whole->value, &records) != NULL)
		host_raise(FAULT_INVALID_SCHEMA, "the descriptor holds malformed features");
	for (int i = 0; i < records.count; i++)
	{
		const Record *record = &records.items[i];

		if (record->number >= NAMING_STYLE)
			continue;
		if (record->wire != WIRE_VARINT || record->value >= VALUES_END ||
			features[record->number].values[record->value] == NULL)
			host_raise(FAULT_INVALID_SCHEMA, "the descriptor gives feature \"%s\" an unknown value",
					   features[record->number].name);
		set->values[record->number] = (int) record->value;
	}
}

void
proto_decode_features(Options *options, Records run)
{
	FeatureSet set = {0};

	for (int i = 0; i < run.count; i++)
		read_feature_set(&set, &run.items[i]);
	for (Feature feature = PRESENCE; feature < NAMING_STYLE; feature++)
	{
		if (set.values[feature] == 0)
			continue;
		proto_add_option(options, "features", false,
						 literal_word(features[feature].values[set.values[feature]]));

		Option *option = &options->items[options->count - 1];

		*ARRAY_PUSH(option->parts, option->nparts) = (NamePart){features[feature].name, false};
	}
}
