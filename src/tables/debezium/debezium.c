/*
 * debezium.c
 *	  The names and records that Debezium gives a table.
 *
 * The prediction takes the same two steps as the real thing: the connector makes
 * a Connect schema, and the converter writes that as Avro.  Where Debezium's
 * behaviour is odd, the oddity is followed.  test/e2e/kafka compares the two.
 */
#include "postgres.h"

#include "tables/debezium/debezium.h"

#include "catalog/pg_collation.h"
#include "mb/pg_wchar.h"
#include "utils/formatting.h"
#include "utils/lsyscache.h"

#include "backend/refusal.h"
#include "tables/debezium/envelope.h"
#include "tables/debezium/table.h"

#define MAX_TOPIC_LENGTH 249

typedef struct Prediction
{
	const DebeziumOptions *options;
	const DebeziumTable *table;
	const char *topic;
} Prediction;

static bool
is_letter(pg_wchar c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static bool
is_digit(pg_wchar c)
{
	return c >= '0' && c <= '9';
}

/* Java replaces each UTF-16 code unit, and pads with two zeros or none. */
static void
append_replacement(Bytes *out, pg_wchar c, NameAdjustment adjustment)
{
	if (c > 0xFFFF)
	{
		append_replacement(out, 0xD800 + ((c - 0x10000) >> 10), adjustment);
		append_replacement(out, 0xDC00 + (c & 0x3FF), adjustment);
	}
	else if (adjustment == ADJUST_AVRO_UNICODE)
		bytes_printf(out, c <= 0xFF ? "_u00%x" : "_u%x", c);
	else
		bytes_append_char(out, '_');
}

/* Keeps letters, and after the first place digits and the characters in "kept". */
static char *
adjusted(const char *name, NameAdjustment adjustment, const char *kept)
{
	Bytes out = {0};

	if (adjustment == ADJUST_NONE)
		return pstrdup(name);
	for (const char *at = name; *at != '\0'; at += pg_utf_mblen((const unsigned char *) at))
	{
		pg_wchar c = utf8_to_unicode((const unsigned char *) at);
		bool is_valid = is_letter(c) || (at > name && (is_digit(c) || strchr(kept, *at) != NULL));

		if (!is_valid)
			append_replacement(&out, c, adjustment);
		if (is_valid || (is_digit(c) && adjustment == ADJUST_AVRO))
			bytes_append_char(&out, *at);
	}
	return bytes_text(&out);
}

static char *
topic_of(const char *schema, const char *table, const DebeziumOptions *options)
{
	const char *delimiter = options->topic_delimiter;

	/* The prefix is valid as it is.  Nothing after it is in the first place. */
	const char *rest = adjusted(psprintf("x%s%s%s", schema, delimiter, table), ADJUST_AVRO, ".-");

	return pnstrdup(psprintf("%s%s%s", options->topic_prefix, delimiter, rest + 1),
					MAX_TOPIC_LENGTH);
}

/* The converter lets more through, but then the registry refuses the schema. */
static bool
is_avro_name(const char *name, size_t length)
{
	for (size_t i = 0; i < length; i++)
	{
		if (!is_letter(name[i]) && name[i] != '_' && !(i > 0 && is_digit(name[i])))
			return false;
	}
	return length > 0;
}

static void __attribute__((noreturn))
refuse_table(const Prediction *prediction, const char *cause, const char *hint)
{
	refuse_worded(REFUSE_INVALID_ARGUMENT,
				  (Wording){.message = psprintf("Debezium would fail on table \"%s\": %s",
												prediction->table->name, cause),
							.hint = hint});
}

static const char *
record_name(const Prediction *prediction, const char *suffix)
{
	NameAdjustment adjustment = prediction->options->schema_names;
	const char *name = adjusted(psprintf("%s.%s", prediction->topic, suffix), adjustment, ".");

	for (const char *part = name; *part != '\0'; part += *part == '.')
	{
		size_t length = strcspn(part, ".");

		if (!is_avro_name(part, length))
			refuse_table(prediction, psprintf("\"%s\" is not a valid Avro name", name),
						 adjustment == ADJUST_NONE && strchr(name, '-') != NULL
							 ? "Set \"schema.name.adjustment.mode\" to \"avro\"."
							 : "Each part between its dots must start with a letter.");
		part += length;
	}
	return name;
}

static const char *
field_name(const DebeziumColumn *column, const DebeziumOptions *options)
{
	return adjusted(column->name, options->field_names, "");
}

static void
check_letter_case(const Prediction *prediction)
{
	Map seen = {0};
	ListCell *cell;

	foreach (cell, prediction->table->columns)
	{
		const char *name = ((DebeziumColumn *) lfirst(cell))->name;
		const char *lower = str_tolower(name, strlen(name), DEFAULT_COLLATION_OID);
		const char *other = map_get_text(&seen, lower);

		if (other != NULL)
			refuse_table(prediction,
						 psprintf("columns \"%s\" and \"%s\" differ only by case", other, name),
						 "Rename one of them.");
		map_put_text(&seen, lower, name);
	}
}

static void
check_field_names(const Prediction *prediction, const ConnectSchema *record)
{
	Map seen = {0};
	ListCell *cell;

	foreach (cell, record->fields)
	{
		const char *name = ((ConnectField *) lfirst(cell))->name;

		if (!is_avro_name(name, strlen(name)))
			refuse_table(prediction, psprintf("\"%s\" is not a valid Avro field name", name),
						 "Rename it, or set \"field.name.adjustment.mode\" to \"avro\".");
		if (map_get_text(&seen, name) != NULL)
			refuse_table(prediction, psprintf("two fields would be named \"%s\"", name), NULL);
		map_put_text(&seen, name, name);
	}
}

static ConnectSchema *
record_of(const Prediction *prediction, const char *suffix, List *columns)
{
	ConnectSchema *record = connect_schema(CONNECT_STRUCT);
	ListCell *cell;

	record->name = record_name(prediction, suffix);
	foreach (cell, columns)
	{
		const DebeziumColumn *column = lfirst(cell);
		ConnectSchema *schema = debezium_type(column->type, column->typmod, prediction->options);

		host_check();
		if (schema == NULL)
			continue;
		schema->optional |= column->nullable;
		schema->default_value = debezium_default(column, schema, prediction->options->release);
		connect_add_field(record, field_name(column, prediction->options), schema);
	}
	check_field_names(prediction, record);
	return record;
}

static ConnectSchema *
value_of(const Prediction *prediction, bool flat)
{
	ConnectSchema *row = record_of(prediction, "Value", prediction->table->value_columns);
	ConnectSchema *envelope =
		debezium_envelope(record_name(prediction, "Envelope"), row, prediction->options);

	if (!flat)
		return envelope;
	row->fields =
		list_concat_copy(row->fields, debezium_added_fields(envelope, &prediction->options->flat));
	check_field_names(prediction, row);
	return row;
}

/* Kafka's own converters register nothing, which for a key is as if there were none. */
static bool
registers_avro(const ConverterOptions *converter, DebeziumPart part)
{
	const char *kafka = "org.apache.kafka.connect.";

	if (converter->other_class == NULL)
		return true;
	if (part == DEBEZIUM_KEY && strncmp(converter->other_class, kafka, strlen(kafka)) == 0)
		return false;
	refuse(REFUSE_INVALID_ARGUMENT,
		   psprintf("option \"%s.converter\" must be io.confluent.connect.avro.AvroConverter, "
					"since only its schemas are predicted",
					part == DEBEZIUM_KEY ? "key" : "value"));
}

char *
debezium_schema(Oid relation, DebeziumPart part, bool flat, const Jv *settings)
{
	const DebeziumOptions *options = debezium_read_options(settings);
	const DebeziumTable *table = debezium_read_table(relation, options);
	const ConverterOptions *converter =
		part == DEBEZIUM_KEY ? &options->key_converter : &options->value_converter;
	Prediction prediction = {options, table, topic_of(table->schema, table->name, options)};

	if (!flat && options->flat.asked_by != NULL)
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("option \"%s\" needs the style debezium_flat", options->flat.asked_by));
	check_letter_case(&prediction);
	if (!registers_avro(converter, part) || (part == DEBEZIUM_KEY && table->key_columns == NIL))
		return NULL;
	return connect_to_avro(part == DEBEZIUM_KEY ? record_of(&prediction, "Key", table->key_columns)
												: value_of(&prediction, flat),
						   converter->meta_data);
}

char *
debezium_subject(Oid relation, DebeziumPart part, const Jv *settings)
{
	const char *name = get_rel_name(relation);

	if (name == NULL)
		elog(ERROR, "cache lookup failed for relation %u", relation);

	const char *schema = get_namespace_name(get_rel_namespace(relation));

	return psprintf("%s-%s", topic_of(schema, name, debezium_read_options(settings)),
					part == DEBEZIUM_KEY ? "key" : "value");
}

char *
debezium_column(Oid relation, DebeziumPart part, bool flat, const Jv *settings, const char *path)
{
	if (part == DEBEZIUM_VALUE && !flat)
	{
		if (strncmp(path, "before.", 7) != 0 && strncmp(path, "after.", 6) != 0)
			return NULL;
		path = strchr(path, '.') + 1;
	}

	const DebeziumOptions *options = debezium_read_options(settings);
	char *field = pnstrdup(path, strcspn(path, ".[{"));
	ListCell *cell;

	foreach (cell, debezium_read_table(relation, options)->columns)
	{
		const DebeziumColumn *column = lfirst(cell);

		if (strcmp(field_name(column, options), field) == 0)
			return pstrdup(column->name);
	}
	return *field != '\0' ? field : NULL;
}
