/*
 * style.c
 *	  The ways of turning a table into schemas, and the subjects that they go under.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/formatting.h"
#include "utils/lsyscache.h"

#include "backend/refusal.h"
#include "catalog/config.h"
#include "catalog/parse.h"
#include "tables/debezium/debezium.h"
#include "tables/escape.h"
#include "tables/row_schema.h"
#include "tables/style.h"

const char *const part_names[] = {[PART_VALUE] = "value", [PART_KEY] = "key"};

static const DebeziumPart debezium_parts[] = {
	[PART_VALUE] = DEBEZIUM_VALUE, [PART_KEY] = DEBEZIUM_KEY};

static const Style styles[] = {
	{"row"},
	{"debezium", .is_debezium = true},
	{"debezium_flat", .is_debezium = true, .is_flat = true},
};

static const struct
{
	const Format *format;
	const char *(*write)(const RowSchemaRequest *request);
} row_writers[] = {
	{&avro_format, row_avro_schema},
	{&jsonschema_format, row_json_schema},
	{&protobuf_format, row_protobuf_schema},
};

Part
part_named(const char *name)
{
	for (Part part = PART_VALUE; part <= PART_KEY; part++)
		if (pg_strcasecmp(name, part_names[part]) == 0)
			return part;
	refuse(REFUSE_INVALID_ARGUMENT,
		   psprintf("unknown part \"%s\": the parts are value and key", name));
}

static bool
is_identifier(const char *text)
{
	return strcmp(name_escape(name_unescape(text)), text) == 0;
}

static bool
is_dotted_name(const char *text)
{
	const char *dot = strchr(text, '.');

	host_check();
	return dot == NULL ? is_identifier(text)
					   : is_identifier(pnstrdup(text, dot - text)) && is_dotted_name(dot + 1);
}

static Jv *
row_options(const Jv *options)
{
	const char *name = member_text(options, "name");
	const char *space = member_text(options, "namespace");
	Jv *kept = jv_object();
	const char *key = member_unknown(
		options, (const char *const[]){"name", "namespace", "literals", "subject", NULL});

	if (key != NULL)
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("unknown option \"%s\": the style row takes \"name\", \"namespace\", "
						"\"literals\" and \"subject\"",
						key));
	if (name != NULL && !is_identifier(name))
		refuse(
			REFUSE_INVALID_ARGUMENT,
			psprintf("the option \"name\" must be an identifier such as Order, not \"%s\"", name));
	if (space != NULL && !is_dotted_name(space))
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("the option \"namespace\" must be a name such as com.shop, not \"%s\"",
						space));

	if (name != NULL)
		jv_set(kept, "name", jv_string(name));
	if (space != NULL)
		jv_set(kept, "namespace", jv_string(space));
	if (!member_bool(options, "literals", true))
		jv_set(kept, "literals", jv_boolean(false));
	return kept;
}

Style
style_make(const char *name, const char *schema_type, const Jv *options)
{
	Style style = {0};

	for (size_t i = 0; i < lengthof(styles); i++)
		if (pg_strcasecmp(name, styles[i].name) == 0)
			style = styles[i];
	if (style.name == NULL)
		refuse(
			REFUSE_INVALID_ARGUMENT,
			psprintf("unknown style \"%s\": the styles are row, debezium and debezium_flat", name));

	style.format = format_for_type(asc_toupper(schema_type, strlen(schema_type)));
	if (style.is_debezium && style.format != &avro_format)
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("the style %s gives only AVRO, not %s", style.name, style.format->name));

	options = value_of_kind(options, "options", JV_OBJECT);
	if (options == NULL)
		options = jv_object();
	style.options = style.is_debezium ? debezium_kept_options(options) : row_options(options);
	return style;
}

static bool
is_from_this_transaction(const Version *version)
{
	Rows rows = QUERY("SELECT xmin::text::bigint FROM schemareg.versions WHERE key = $1",
					  arg_bigint(version->key));

	return TransactionIdIsCurrentTransactionId((TransactionId) row_bigint(rows.items[0], 0));
}

static const char *
row_schema(const Style *style, const RowType *row, const char *subject)
{
	const Version *latest =
		subject != NULL ? store_version(config_follow_alias(subject_parse(subject)).qualified,
										LATEST_VERSION, STATE_LIVE)
						: NULL;
	RowSchemaRequest request = {row, jv_get_text(style->options, "name"),
								jv_get_text(style->options, "namespace"),
								member_bool(style->options, "literals", true)};
	size_t i = 0;

	if (latest != NULL && latest->content.format == style->format)
	{
		request.earlier = parse_version(latest);
		request.follow_renames = !is_from_this_transaction(latest);
	}
	while (row_writers[i].format != style->format)
		i++;
	return row_writers[i].write(&request);
}

const char *
style_schema(const Style *style, Oid relation, Part part, const char *subject)
{
	if (style->is_debezium)
		return debezium_schema(relation, debezium_parts[part], style->is_flat, style->options);

	const RowType *row =
		part == PART_KEY ? row_type_of_key(relation) : row_type_of_relation(relation);

	return row != NULL ? row_schema(style, row, subject) : NULL;
}

const char *
style_subject(const Style *style, Oid relation)
{
	if (style->is_debezium)
		return debezium_subject(relation, DEBEZIUM_VALUE, style->options);
	return psprintf("%s.%s-value", get_namespace_name(get_rel_namespace(relation)),
					get_rel_name(relation));
}

const char *
style_column(const Style *style, Oid relation, Part part, const char *path)
{
	if (path[0] == '\0')
		return NULL;
	if (style->is_debezium)
		return debezium_column(relation, debezium_parts[part], style->is_flat, style->options,
							   path);

	/* JSON Schema takes any name as it is, dots and all. */
	if (get_attnum(relation, path) > 0)
		return path;
	return name_unescape(pnstrdup(path, strcspn(path, ".[{")));
}
