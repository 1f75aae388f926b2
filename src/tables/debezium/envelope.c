/*
 * envelope.c
 *	  The envelope of a change event, and what is kept of it when the event is flattened.
 */
#include "postgres.h"

#include "tables/debezium/envelope.h"

#include "backend/refusal.h"

typedef struct PlainField
{
	const char *name;
	ConnectType type;
	bool optional;
	int since; /* the first release that has it */
} PlainField;

static const PlainField source_head[] = {
	{"version", CONNECT_STRING},
	{"connector", CONNECT_STRING},
	{"name", CONNECT_STRING},
	{"ts_ms", CONNECT_INT64},
	{NULL},
};

static const PlainField source_tail[] = {
	{"db", CONNECT_STRING},
	{"sequence", CONNECT_STRING, true},
	{"ts_us", CONNECT_INT64, true},
	{"ts_ns", CONNECT_INT64, true},
	{"schema", CONNECT_STRING},
	{"table", CONNECT_STRING},
	{"txId", CONNECT_INT64, true},
	{"lsn", CONNECT_INT64, true},
	{"xmin", CONNECT_INT64, true},
	{"origin", CONNECT_STRING, true, 305},
	{"origin_lsn", CONNECT_INT64, true, 305},
	{NULL},
};

static const PlainField transaction_fields[] = {
	{"id", CONNECT_STRING},
	{"total_order", CONNECT_INT64},
	{"data_collection_order", CONNECT_INT64},
	{NULL},
};

static const PlainField envelope_tail[] = {
	{"op", CONNECT_STRING},
	{"ts_ms", CONNECT_INT64, true},
	{"ts_us", CONNECT_INT64, true},
	{"ts_ns", CONNECT_INT64, true},
	{NULL},
};

static void
add_plain_fields(ConnectSchema *record, const PlainField *fields, int release)
{
	for (const PlainField *field = fields; field->name != NULL; field++)
	{
		ConnectSchema *schema = connect_schema(field->type);

		schema->optional = field->optional;
		if (field->since <= release)
			connect_add_field(record, field->name, schema);
	}
}

static ConnectSchema *
source(int release)
{
	ConnectSchema *record =
		connect_named(CONNECT_STRUCT, "io.debezium.connector.postgresql.Source");
	ConnectSchema *snapshot = connect_named(CONNECT_STRING, "io.debezium.data.Enum");

	connect_set_parameter(snapshot, "allowed",
						  "true,first,first_in_data_collection,last_in_data_collection,last,false,"
						  "incremental");
	snapshot->default_value = jv_string("false");
	add_plain_fields(record, source_head, release);
	connect_add_field(record, "snapshot", connect_optional(snapshot));
	add_plain_fields(record, source_tail, release);
	return record;
}

ConnectSchema *
debezium_envelope(const char *name, const ConnectSchema *row, const DebeziumOptions *options)
{
	ConnectSchema *envelope = connect_named(CONNECT_STRUCT, name);
	ConnectSchema *transaction = connect_named(CONNECT_STRUCT, "event.block");

	envelope->version = 2;
	add_plain_fields(transaction, transaction_fields, options->release);
	connect_add_field(envelope, "before", connect_optional(row));
	connect_add_field(envelope, "after", connect_optional(row));
	connect_add_field(envelope, "source", source(options->release));
	connect_add_field(envelope, "transaction", connect_optional(transaction));
	add_plain_fields(envelope, envelope_tail, options->release);
	return envelope;
}

static void __attribute__((noreturn)) refuse_added_field(const char *entry, const char *problem)
{
	refuse(REFUSE_INVALID_ARGUMENT,
		   psprintf("option \"add.fields\" has \"%s\", which %s", entry, problem));
}

/* Where a field is looked for when its name stands alone. */
static const ConnectSchema *
usual_parent(const ConnectSchema *envelope, const char *name)
{
	const ConnectSchema *transaction = connect_field(envelope, "transaction");

	if (connect_field(transaction, name) != NULL)
		return transaction;
	return connect_field(envelope, name) != NULL ? envelope : connect_field(envelope, "source");
}

/* An entry is field or struct.field, and then perhaps :new_name.  One that is not found is skipped.
 */
static void
add_field(ConnectSchema *added, const ConnectSchema *envelope, const char *entry,
		  const char *prefix)
{
	char *new_name = pstrdup(entry);
	char *name = strsep(&new_name, ":");
	const char *outer = strchr(name, '.') != NULL ? strsep(&name, ".") : NULL;
	const ConnectSchema *parent =
		outer != NULL ? connect_field(envelope, outer) : usual_parent(envelope, name);

	if (parent == NULL || parent->type != CONNECT_STRUCT)
		refuse_added_field(entry, "is not in the envelope");

	const ConnectSchema *found = connect_field(parent, name);

	if (found == NULL && (found = connect_field(envelope, name)) == NULL)
		return;
	if (found->type >= CONNECT_ARRAY)
		refuse_added_field(entry, "is not a single value");

	ConnectSchema *schema = connect_optional(found);

	schema->default_value = NULL;
	if (new_name == NULL)
		new_name = outer != NULL ? psprintf("%s_%s", outer, name) : name;
	connect_add_field(added, psprintf("%s%s", prefix, new_name), schema);
}

List *
debezium_added_fields(const ConnectSchema *envelope, const FlatOptions *options)
{
	ConnectSchema *added = connect_schema(CONNECT_STRUCT);
	char *entries = options->add_fields != NULL ? pstrdup(options->add_fields) : NULL;

	if (options->marks_deletes)
		connect_add_field(added, "__deleted", connect_optional(connect_schema(CONNECT_STRING)));
	while (entries != NULL)
	{
		const char *entry = strsep(&entries, ",");

		host_check();
		add_field(added, envelope, debezium_trimmed(entry, strlen(entry)),
				  options->add_fields_prefix);
	}
	return added->fields;
}
