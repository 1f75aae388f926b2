/*
 * options.c
 *	  Reading a connector's configuration.
 *
 * Users paste the whole of it, so each setting is one of three kinds: it is
 * followed, it is known to leave schemas alone, or it is refused.  An unknown
 * one is refused too, since a misspelt mode would silently predict the wrong
 * schema.  No error quotes the value of a setting that is not followed, which
 * may be a password.
 */
#include "postgres.h"

#include "tables/debezium/options.h"

#include "common/string.h"

#include "backend/refusal.h"
#include "tables/debezium/debezium.h"

#define UNWRAP_CLASS "io.debezium.transforms.ExtractNewRecordState"

typedef struct Reading
{
	Jv *unread; /* what nothing has asked for yet */
	Jv *kept;
} Reading;

/* In both tables, a name that ends in * stands for all that start so. */
static const char *const without_effect[] = {
	"add.headers*",
	"connection.*",
	"connector.class",
	"consumer.*",
	"custom.*",
	"database.*",
	"driver.*",
	"errors.*",
	"event.*",
	"exactly.once.support",
	"executor.*",
	"extended.headers.enabled",
	"flush.lsn.source",
	"guardrail.*",
	"header.converter*",
	"heartbeat.*",
	"include.schema.*",
	"incremental.snapshot.*",
	"internal.*",
	"legacy.snapshot.*",
	"lsn.*",
	"max.*",
	"message.prefix.*",
	"name",
	"notification.*",
	"offset*",
	"openlineage.*",
	"plugin.name",
	"poll.interval.ms",
	"predicates*",
	"producer.*",
	"provide.transaction.metadata",
	"publication.autocreate.mode",
	"publish.via.partition.root",
	"query.fetch.size",
	"queue.*",
	"read.only",
	"replace.null.with.default",
	"replica.identity.*",
	"retriable.*",
	"schema.exclude.list",
	"schema.include.list",
	"schema.refresh.mode",
	"signal.*",
	"skip.messages.without.change",
	"skipped.operations",
	"slot.*",
	"snapshot.*",
	"statistics.*",
	"status.update.interval.ms",
	"streaming.delay.ms",
	"table.*",
	"tasks.*",
	"tombstones.on.delete",
	"topic.cache.size",
	"topic.creation.*",
	"topic.heartbeat.*",
	"topic.transaction",
	"transaction.boundary*",
	"unavailable.value.placeholder",
	"xmin.fetch.interval.ms",
	/* Those of a converter. */
	"auto.register.schemas",
	"basic.auth.*",
	"bearer.auth.*",
	"enhanced.avro.schema.support",
	"latest.*",
	"normalize.schemas",
	"schema.registry.*",
	"schemas.*",
	"use.latest.version",
	NULL,
};

/* Each changes a schema or a subject, unless it has the value given here. */
static const struct
{
	const char *name;
	const char *harmless;
} not_followed[] = {
	{"column.mask.*", ""},
	{"column.propagate.source.type", ""},
	{"column.truncate.*", ""},
	{"context.name.strategy", "io.confluent.kafka.serializers.context.NullContextNameStrategy"},
	{"converters", ""},
	{"datatype.propagate.source.type", ""},
	{"drop.fields.header.name", ""},
	{"key.subject.name.strategy", "io.confluent.kafka.serializers.subject.TopicNameStrategy"},
	{"negate", "false"},
	{"post.processors", ""},
	{"predicate", ""},
	{"route.by.field", ""},
	{"scrub.invalid.names", "false"},
	{"sourceinfo.struct.maker", "io.debezium.connector.postgresql.PostgresSourceInfoStructMaker"},
	{"topic.naming.strategy", "io.debezium.schema.SchemaTopicNamingStrategy"},
	{"transaction.metadata.factory",
	 "io.debezium.pipeline.txmetadata.DefaultTransactionMetadataFactory"},
	{"value.subject.name.strategy", "io.confluent.kafka.serializers.subject.TopicNameStrategy"},
};

char *
debezium_trimmed(const char *text, size_t length)
{
	while (length > 0 && (unsigned char) text[length - 1] <= ' ')
		length--;
	for (; length > 0 && (unsigned char) *text <= ' '; length--)
		text++;
	return pnstrdup(text, length);
}

static void __attribute__((noreturn))
refuse_option(const char *name, const char *problem, const char *hint)
{
	refuse_worded(REFUSE_INVALID_ARGUMENT,
				  (Wording){.message = psprintf("option \"%s\" %s", name, problem), .hint = hint});
}

/* Connect takes a number or a boolean for its text.  NULL for null. */
static const char *
text_of(const char *name, const Jv *value)
{
	if (value == NULL || value->kind == JV_NULL)
		return NULL;
	if (value->kind == JV_ARRAY || value->kind == JV_OBJECT)
		refuse_option(name, psprintf("must be a string, not %s", jv_kind_name(value)),
					  strcmp(name, "config") == 0
						  ? "Pass the object under \"config\" as the options."
						  : "A list is one string, with commas.");
	return value->kind == JV_STRING ? debezium_trimmed(value->text, value->length) : jv_text(value);
}

static const char *
take_text(Reading *reading, const char *name, const char *otherwise)
{
	const Jv *value = jv_get(reading->unread, name);
	const char *text = text_of(name, value);

	if (text == NULL)
		return otherwise;
	jv_set(reading->kept, name, value);
	jv_remove(reading->unread, name);
	return text;
}

/* An empty list is as good as none. */
static const char *
take_list(Reading *reading, const char *name)
{
	const char *text = take_text(reading, name, "");

	return *text != '\0' ? text : NULL;
}

/* The position of the value among "choices", which are joined by ", ". */
static int
take_choice(Reading *reading, const char *name, const char *choices, int otherwise)
{
	const char *text = take_text(reading, name, NULL);

	if (text == NULL)
		return otherwise;
	for (int position = 0, at = 0; choices[at] != '\0'; position++)
	{
		size_t length = strcspn(choices + at, ",");

		if (strlen(text) == length && pg_strncasecmp(choices + at, text, length) == 0)
			return position;
		at += (int) (length + strspn(choices + at + length, ", "));
	}
	refuse_option(name, psprintf("cannot be \"%s\"", text), psprintf("Use one of: %s.", choices));
}

static bool
take_boolean(Reading *reading, const char *name, bool otherwise)
{
	return take_choice(reading, name, "false, true", otherwise) == 1;
}

static int
take_money_scale(Reading *reading)
{
	const char *name = "money.fraction.digits";
	const char *text = take_text(reading, name, "2");
	char *end;
	int scale = strtoint(text, &end, 10);

	if (end == text || *end != '\0' || scale < 0 || scale > 19)
		refuse_option(name, psprintf("must be a number from 0 to 19, not \"%s\"", text), NULL);
	return scale;
}

/* The one option that is ours.  It is written 3.6, 3.6.1 or 3.6.1.Final. */
static int
take_release(Reading *reading)
{
	const char *name = "debezium.version";
	const char *text = take_text(reading, name, "3.7");

	if (strncmp(text, "3.", 2) != 0 || text[2] < '4' || text[2] > '7' ||
		(text[3] != '\0' && text[3] != '.'))
		refuse_option(name, psprintf("must be a release from 3.4 to 3.7, not \"%s\"", text), NULL);
	return 300 + text[2] - '0';
}

static const char *
take_topic_part(Reading *reading, const char *name, const char *otherwise)
{
	const char *text = take_text(reading, name, otherwise);

	if (text == NULL || *text == '\0')
		refuse_option(name, "is missing",
					  "Give the connector's settings as the options, as in "
					  "'{\"topic.prefix\": \"shop\"}'.");
	for (const char *at = text; *at != '\0'; at++)
	{
		if (IS_HIGHBIT_SET(*at) || (!isalnum((unsigned char) *at) && strchr("._-", *at) == NULL))
			refuse_option(name, psprintf("cannot be \"%s\"", text),
						  "A topic's name has only letters, digits, dots, hyphens and "
						  "underscores.");
	}
	return text;
}

/* Naming an Avro converter in the connector's own settings also adjusts the fields' names. */
static ConverterOptions
take_converter(Reading *reading, const char *name, bool meta_data, NameAdjustment *field_names)
{
	const char *class = take_list(reading, name);

	if (class != NULL && strcmp(class, "io.confluent.connect.avro.AvroConverter") == 0)
	{
		class = NULL;
		if (*field_names == ADJUST_NONE)
			*field_names = ADJUST_AVRO;
	}
	return (ConverterOptions){
		.other_class = class,
		.meta_data = take_boolean(reading, psprintf("%s.connect.meta.data", name), meta_data),
	};
}

/* What the settings of ExtractNewRecordState start with, or "" if it is not named. */
static const char *
take_transforms(Reading *reading)
{
	const char *names = take_list(reading, "transforms");

	if (names == NULL)
		return "";

	const char *class = take_text(reading, psprintf("transforms.%s.type", names), "");

	if (strcmp(class, UNWRAP_CLASS) != 0)
		refuse_option("transforms", "can name only one transform, of type " UNWRAP_CLASS,
					  "Leave out a transform that changes neither the topic nor the schemas.");
	return psprintf("transforms.%s.", names);
}

static FlatOptions
take_flat_options(Reading *reading, const char *prefix)
{
	int first = reading->kept->count;
	int deletes =
		take_choice(reading, psprintf("%sdelete.tombstone.handling.mode", prefix),
					"tombstone, drop, delete-to-tombstone, rewrite, rewrite-with-tombstone", 0);
	FlatOptions flat = {.marks_deletes = deletes >= 3};

	flat.add_fields = take_list(reading, psprintf("%sadd.fields", prefix));
	flat.add_fields_prefix = take_text(reading, psprintf("%sadd.fields.prefix", prefix), "__");
	if (*prefix != '\0')
		flat.asked_by = "transforms";
	else if (reading->kept->count > first)
		flat.asked_by = reading->kept->members[first].key;
	return flat;
}

static bool
is_named(const char *name, const char *pattern)
{
	size_t length = strlen(pattern);

	return strncmp(name, pattern, pattern[length - 1] == '*' ? length - 1 : length + 1) == 0;
}

/* The name of a setting within its converter or transform. */
static const char *
own_name(const char *name, const char *flat_prefix)
{
	const char *const prefixes[] = {"key.converter.", "value.converter.", flat_prefix};

	for (size_t i = 0; i < lengthof(prefixes); i++)
	{
		if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
			return name + strlen(prefixes[i]);
	}
	return name;
}

static void
check_unread(const char *name, const Jv *value, const char *flat_prefix)
{
	const char *own = own_name(name, flat_prefix);

	for (const char *const *pattern = without_effect; *pattern != NULL; pattern++)
	{
		if (is_named(own, *pattern))
			return;
	}

	const char *text = text_of(name, value);

	if (text == NULL)
		return;
	for (size_t i = 0; i < lengthof(not_followed); i++)
	{
		if (!is_named(own, not_followed[i].name))
			continue;
		if (strcmp(text, not_followed[i].harmless) == 0)
			return;
		refuse_option(name, "changes what Debezium registers in a way that cannot be predicted",
					  "Leave it out to get the schemas of a connector without it.");
	}
	refuse_option(name, "is not a known setting of Debezium's PostgreSQL connector",
				  "Check its spelling, or leave it out if it has no effect on schemas.");
}

static DebeziumOptions *
read_options(Reading *reading, const Jv *settings)
{
	const char *adjustments = "none, avro, avro_unicode";
	DebeziumOptions *options = palloc0(sizeof(DebeziumOptions));

	if (settings->kind != JV_OBJECT)
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("options must be an object, not %s", jv_kind_name(settings)));
	*reading = (Reading){.unread = jv_copy(settings), .kept = jv_object()};

	/* Connect's REST API wraps the settings, and this is the error that says so. */
	text_of("config", jv_get(settings, "config"));

	options->release = take_release(reading);
	options->topic_prefix = take_topic_part(reading, "topic.prefix", NULL);
	options->topic_delimiter = take_topic_part(reading, "topic.delimiter", ".");
	options->publication = take_text(reading, "publication.name", "dbz_publication");
	options->schema_names = take_choice(reading, "schema.name.adjustment.mode", adjustments, 0);
	options->field_names = take_choice(reading, "field.name.adjustment.mode", adjustments, 0);
	options->key_columns = take_list(reading, "message.key.columns");
	options->included_columns = take_list(reading, "column.include.list");
	options->excluded_columns = take_list(reading, "column.exclude.list");
	if (options->included_columns != NULL && options->excluded_columns != NULL)
		refuse_option("column.exclude.list", "cannot be used with \"column.include.list\"", NULL);

	options->decimals = take_choice(reading, "decimal.handling.mode", "precise, double, string", 0);
	options->times = take_choice(
		reading, "time.precision.mode",
		"adaptive, adaptive_time_microseconds, microseconds, nanoseconds, isostring, connect", 0);
	options->money_scale = take_money_scale(reading);
	options->binary_as_string =
		take_choice(reading, "binary.handling.mode", "bytes, base64, base64-url-safe, hex", 0) > 0;
	options->interval_as_string =
		take_choice(reading, "interval.handling.mode", "numeric, string", 0) > 0;
	options->hstore_as_map = take_choice(reading, "hstore.handling.mode", "json, map", 0) > 0;
	options->includes_unknown_types = take_boolean(reading, "include.unknown.datatypes", false);

	bool meta_data = take_boolean(reading, "connect.meta.data", true);
	const char *flat_prefix = take_transforms(reading);

	options->key_converter =
		take_converter(reading, "key.converter", meta_data, &options->field_names);
	options->value_converter =
		take_converter(reading, "value.converter", meta_data, &options->field_names);
	options->flat = take_flat_options(reading, flat_prefix);

	for (int i = 0; i < reading->unread->count; i++)
	{
		host_check();
		check_unread(reading->unread->members[i].key, reading->unread->members[i].value,
					 flat_prefix);
	}
	return options;
}

DebeziumOptions *
debezium_read_options(const Jv *settings)
{
	Reading reading;

	return read_options(&reading, settings);
}

Jv *
debezium_kept_options(const Jv *options)
{
	Reading reading;

	read_options(&reading, options);
	return reading.kept;
}
