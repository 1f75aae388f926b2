/*
 * format.h
 *	  The table of functions that each schema format fills in.
 *
 * No code above this layer branches on the format.  A parsed schema is never
 * written to again, so that the host can keep it in a cache while the memory of
 * later calls comes and goes.
 */
#ifndef SCHEMAREG_FORMAT_H
#define SCHEMAREG_FORMAT_H

#include "formats/base/finding.h"
#include "formats/base/json.h"

/* Levels of nesting in a schema or a payload. */
#define MAX_NESTING 500

typedef struct Format Format;
struct Counterexamples;
struct Sampler;
struct ValueType;

/* The first member of each format's own schema struct. */
typedef struct Schema
{
	const Format *format;
} Schema;

/* A schema reached through references, directly or not. */
typedef struct Dependency
{
	const char *name;
	const char *subject; /* qualified */
	int version;
	const char *text;
} Dependency;

typedef struct SchemaSource
{
	const char *text; /* ends in a zero byte */
	size_t length;
	const Dependency *dependencies; /* each name once, and after those that it needs */
	int ndependencies;
	bool strict;		  /* false for lookups, imports and what is already stored */
	bool any_names;		  /* as in an Avro container file, whose readers check none */
	bool validate_fields; /* the config field validateFields */
} SchemaSource;

/* Every style is UTF-8 without a zero byte. */
typedef enum PrintStyle
{
	PRINT_CANONICAL, /* what the registry stores and returns */
	PRINT_NORMALIZED,

	/*
	 * The same for any two schemas that are equivalent.  Its hash is stored to
	 * find a version without parsing the subject's history, so changing it
	 * needs an upgrade script.
	 */
	PRINT_IDENTITY,
} PrintStyle;

typedef struct CompareOptions
{
	bool reader_is_new; /* a backward check; decides which side messages call new */
	bool lenient;		/* compatibilityPolicy is LENIENT */
} CompareOptions;

/* A field at any depth.  A recursive type is not entered a second time. */
typedef struct SchemaField
{
	const char *path; /* lines[].sku in an array, prices{}.amount in a map */
	const char *name;
	const char *type;  /* in the format's own words, without the null branch */
	const char *owner; /* the type that declares it, where a schema has several tops; else NULL */
	int depth;		   /* 0 for a top-level field */
	int number;		   /* what identifies it on the wire, if not its name; else 0 */
	bool nullable;
	bool required; /* every message must carry it */
	bool deprecated;
	bool floating; /* its values, or its items, are binary floating point */
	const Jv *default_value;
	const char *doc;
	const Jv *aliases;		 /* an array of strings, or NULL */
	const Jv *symbols;		 /* an enum's values as an array, or NULL */
	const Jv *tags;			 /* inline ones, as the text gives them; or NULL */
	const char *record;		 /* the full name of its type, or the referenced document that has it */
	const void *declaration; /* the same at each path that leads to one field of one type */
	const void *node;		 /* the format's own, for its key_fields */
} SchemaField;

typedef struct SchemaFields
{
	SchemaField *items; /* parents before their children */
	int count;
} SchemaFields;

/* The inline tags of one record or field. */
typedef struct TaggedEntity
{
	const char *path; /* Confluent's entityPath */
	bool is_record;
	const Jv *tags; /* an array of strings */
} TaggedEntity;

typedef struct TaggedEntities
{
	TaggedEntity *items;
	int count;
} TaggedEntities;

/* The earlier versions of a subject, which may be too many to hold parsed at once. */
typedef struct SchemaHistory
{
	int count;

	/* Newest first, from 0.  Any but the newest is good only until the next call. */
	const Schema *(*at)(void *arg, int position);
	void *arg;
} SchemaHistory;

/* For schemas that are all parsed already. */
extern SchemaHistory schema_history_of(const Schema *const *newest_first, int count);

/* How a value stands for a message.  Where one is taken, NULL is the same as {0}. */
typedef struct MessageOptions
{
	const char *message_name; /* picks the Protobuf message to write; NULL is the first */
	bool wrapped_unions;	  /* an Avro union's value names its branch, as in {"long": 5} */
	bool avro_json;			  /* the same, and all else is spelled as in Avro's own JSON encoding */
	bool proto_names;	  /* Protobuf fields are read under their names, and not their JSON names */
	bool asserts_formats; /* JSON Schema's "format" is a rule */
} MessageOptions;

static inline MessageOptions
message_options(const MessageOptions *given)
{
	return given != NULL ? *given : (MessageOptions){0};
}

struct Format
{
	const char *name; /* Confluent's schemaType */

	/* Raises FAULT_INVALID_SCHEMA or FAULT_OVER_LIMIT. */
	const Schema *(*parse)(const SchemaSource *source);

	const char *(*print)(const Schema *schema, PrintStyle style);

	/* For the REST parameter "format".  NULL if the name means nothing to this format. */
	const char *(*print_as)(const Schema *schema, const char *name);

	/* Whether a submission stands for a stored schema that has the same identity. */
	bool (*equivalent)(const Schema *submitted, const Schema *stored);

	/* Add an error for each reason why the reader cannot read the writer's data. */
	void (*compare)(const Schema *reader, const Schema *writer, CompareOptions options,
					Findings *findings);

	/*
	 * Add warnings that only this format can give: changes that pass and still
	 * corrupt data.  "history" may be empty.  A finding's
	 * version is set to its position in the history, counted from 1, or to 0.
	 */
	void (*review)(const Schema *proposed, SchemaHistory history, Findings *findings);

	/* The rule names that "review" can give, ending in NULL. */
	const char *const *review_rules;

	/* Whether "review" looks past the newest version. */
	bool reviews_history;

	void (*list_fields)(const Schema *schema, SchemaFields *fields);

	/* What it says of itself as a whole, for a search: its name and its doc.  May give NULL. */
	const char *(*summary)(const Schema *schema);

	/* Whether metadata names a field as in $.customer.email, and not by its record and name. */
	bool fields_go_by_path;

	void (*list_tags)(const Schema *schema, TaggedEntities *entities);

	/* The text with tags added and removed.  An unknown path is FAULT_INVALID_SCHEMA. */
	const char *(*edit_tags)(const Schema *schema, const TaggedEntities *add,
							 const TaggedEntities *remove);

	/*
	 * Whether "encode" would take the value.  Adds an error per violation, with
	 * a path such as lines[2].sku, or stops at the first if "violations" is NULL.
	 */
	bool (*validate)(const Schema *schema, const MessageOptions *options, const Jv *value,
					 Findings *violations);

	/* Append what follows the id in the wire format.  Raises FAULT_INVALID_PAYLOAD. */
	void (*encode)(const Schema *schema, const MessageOptions *options, const Jv *value,
				   Bytes *out);

	/*
	 * The reverse, as "reader" would see it if that is not NULL.  It passes over what
	 * stock deserializers do, such as unknown fields and bytes after the value.
	 */
	Jv *(*decode)(const Schema *writer, const Schema *reader, const MessageOptions *options,
				  const char *data, size_t length);

	/* Raises unless every byte is as the schema says.  NULL if the payload is JSON. */
	void (*check_payload)(const Schema *writer, const char *data, size_t length);

	/* Whether a payload is the value's JSON text, which "decode" does not hold to its writer. */
	bool payload_is_json;

	/* What the values of "encode" and "decode" stand for.  It shares no memory with the schema. */
	const struct ValueType *(*value_type)(const Schema *schema, const char *message_name);

	/* The message that a payload holds.  NULL in a format whose schemas have only one. */
	const char *(*message_name)(const Schema *schema, const char *data, size_t length);

	/* Call it through counterexamples_search. */
	void (*find_counterexamples)(const Schema *reader, const Schema *writer,
								 struct Counterexamples *found);

	/* A plausible value that "encode" takes, or NULL if none was found. */
	const Jv *(*sample)(const Schema *schema, struct Sampler *sampler);
};

extern const Format avro_format;
extern const Format jsonschema_format;
extern const Format protobuf_format;

/* Every format, ending in NULL. */
extern const Format *const all_formats[];

/* NULL for an unknown schemaType. */
extern const Format *format_named(const char *name);

/* Bounds the work of one comparison, listing or validation. */
typedef struct Budget
{
	int64_t steps_left;
	const char *work;			/* for the error, as in "comparing the schemas" */
	uint64_t allocated_at_most; /* by host_allocated's count, or 0 */
} Budget;

/* For a search, which must give up before it uses up the memory of the call that it advises. */
extern Budget search_budget(int64_t steps, uint64_t bytes);

/* Calls host_check, and raises FAULT_OVER_LIMIT once the steps are used up. */
extern void budget_spend(Budget *budget, int64_t steps);

#endif
