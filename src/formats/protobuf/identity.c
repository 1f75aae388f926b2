/*
 * identity.c
 *	  When two submissions are the same schema.
 *
 * One file reaches the registry as its text, as a descriptor, and as text that a
 * client made from a descriptor.  All are one version, so they are compared by
 * what a descriptor keeps.  Two texts that people wrote still differ if they are
 * spelled differently, as they do in Confluent.
 */
#include <string.h>

#include "formats/protobuf/features.h"
#include "formats/protobuf/literal.h"
#include "formats/protobuf/print.h"

typedef struct View
{
	OptionTypes types;
	bool by_value;	  /* defaults by their value, and no json_name that goes without saying */
	bool common_only; /* only the options that Confluent takes from a descriptor */
} View;

bool
proto_option_is_custom(const Option *option)
{
	const char *name = option->parts[0].name;

	return option->parts[0].is_extension &&
		   strncmp(name + (name[0] == '.'), "confluent.", strlen("confluent.")) != 0;
}

static bool
is_common(const Option *option)
{
	static const char *const dropped[] = {"lazy", "message_set_wire_format", "php_generic_services",
										  "unverified_lazy", "weak"};

	for (size_t i = 0; i < sizeof(dropped) / sizeof(*dropped); i++)
		if (proto_option_is(option, dropped[i]))
			return false;
	return !proto_option_is_custom(option);
}

static void
add_pseudo_options(const View *view, const Field *field, Options *result)
{
	const Literal *json_name = proto_option(&field->options, "json_name");
	Scalar scalar;

	if (field->default_value != NULL && !view->by_value)
		proto_add_option(result, "default", false, *field->default_value);
	else if (field->default_value != NULL && !field->place.file->proto3 && !field->repeated &&
			 literal_to_scalar(field->default_value, field, &scalar))
		proto_add_option(result, "default", false, literal_from_scalar(field, scalar));

	if (json_name != NULL &&
		(!view->by_value || (field->extend == NULL &&
							 strcmp(field->json_name, proto_camel_case(field->name, false)) != 0)))
		proto_add_option(result, "json_name", false, *json_name);
}

/*
 * The options as they come back from a descriptor, then those that it cannot hold.
 */
static Options
view_options(void *arg, const Options *options)
{
	View *view = arg;
	Options decoded = {.type_name = options->type_name,
					   .scope = options->scope,
					   .has_features = options->has_features};
	Options undefined = {0};
	Options result = {0};
	Bytes encoded = {0};

	for (int i = 0; i < options->count; i++)
	{
		const Option *option = &options->items[i];

		if (options->field != NULL &&
			(proto_option_is(option, "default") || proto_option_is(option, "json_name")))
			continue;
		if (!proto_encode_option(&view->types, options, option, &encoded) && !view->common_only)
			*ARRAY_PUSH(undefined.items, undefined.count) = *option;
	}
	decoded.encoded = encoded.data;
	decoded.encoded_length = encoded.length;
	proto_decode_options(&view->types, &decoded);

	for (int i = 0; i < decoded.count; i++)
		if (!view->common_only || is_common(&decoded.items[i]))
			*ARRAY_PUSH(result.items, result.count) = decoded.items[i];
	for (int i = 0; i < undefined.count; i++)
		*ARRAY_PUSH(result.items, result.count) = undefined.items[i];
	if (options->field != NULL)
		add_pseudo_options(view, options->field, &result);
	return result;
}

static const char *
print_view(const ProtoSchema *schema, bool common_only)
{
	View view = {
		.types.resolver = proto_resolver(schema), .by_value = true, .common_only = common_only};
	Imports imports = proto_needed_imports(schema);

	return proto_print(schema, (PrintPlan){.resolved = true,
										   .collapsed = true,
										   .imports = &imports,
										   .rewrite = view_options,
										   .arg = &view});
}

/*
 * Whether the text could have been printed from a descriptor.
 */
static bool
looks_generated(const ProtoSchema *schema, const char *text)
{
	View view = {.types.resolver = proto_resolver(schema)};

	for (int i = 0; i < schema->messages.count; i++)
	{
		const Message *message = schema->messages.items[i];

		if (message->place.file == schema->file && message->is_implied && message->is_map_entry)
			return false;
	}
	return strcmp(text, proto_print(schema, (PrintPlan){.resolved = true,
														.rewrite = view_options,
														.arg = &view})) == 0;
}

bool
proto_equivalent(const Schema *submitted, const Schema *stored)
{
	const ProtoSchema *a = (const ProtoSchema *) submitted;
	const ProtoSchema *b = (const ProtoSchema *) stored;
	const char *a_text = proto_print(a, (PrintPlan){0});
	const char *b_text = proto_print(b, (PrintPlan){0});
	bool descriptor = a->file->from_descriptor;

	if (strcmp(a_text, b_text) == 0)
		return true;
	if (!descriptor && !looks_generated(a, a_text) && !looks_generated(b, b_text))
		return false;
	return strcmp(print_view(a, descriptor), print_view(b, descriptor)) == 0;
}

/*
 * What most options come to depends on the descriptor.proto that the extension was
 * built with.  These are in every one, and Confluent's own come with the extension.
 */
static bool
is_in_every_build(const Option *option)
{
	static const char *const names[] = {"csharp_namespace",	   "default",
										"deprecated",		   "go_package",
										"java_multiple_files", "java_outer_classname",
										"java_package",		   "json_name",
										"objc_class_prefix",   "php_namespace",
										"ruby_package",		   "swift_prefix"};

	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++)
		if (proto_option_is(option, names[i]))
			return true;
	return option->parts[0].is_extension && !proto_option_is_custom(option);
}

static Options
identifying_options(void *view, const Options *options)
{
	Options viewed = view_options(view, options);
	Options result = {0};

	for (int i = 0; i < viewed.count; i++)
		if (is_in_every_build(&viewed.items[i]) ||
			proto_option_sets_features(options, &viewed.items[i]))
			*ARRAY_PUSH(result.items, result.count) = viewed.items[i];
	return result;
}

const char *
proto_identity(const ProtoSchema *schema)
{
	View view = {.types.resolver = proto_resolver(schema), .by_value = true, .common_only = true};

	return proto_print(schema, (PrintPlan){.resolved = true,
										   .collapsed = true,
										   .imports = &(Imports){0},
										   .rewrite = identifying_options,
										   .arg = &view});
}
