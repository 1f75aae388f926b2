/*
 * schema.h
 *	  An Avro schema in memory: a graph in which each named type is one node.
 */
#ifndef SCHEMAREG_AVRO_SCHEMA_H
#define SCHEMAREG_AVRO_SCHEMA_H

#include "formats/base/format.h"

/* Names let types nest deeper than their text does.  This bounds a walk that follows them. */
#define MAX_TYPE_DEPTH 2500

typedef enum AvroKind
{
	AV_NULL,
	AV_BOOLEAN,
	AV_INT,
	AV_LONG,
	AV_FLOAT,
	AV_DOUBLE,
	AV_BYTES,
	AV_STRING,
	AV_ARRAY,
	AV_MAP,
	AV_UNION,
	AV_RECORD,
	AV_ENUM,
	AV_FIXED,
	AV_UNDEFINED, /* while parsing: a name that was used before its definition */
} AvroKind;

#define IS_PRIMITIVE(kind) ((kind) <= AV_STRING)
#define IS_NAMED(kind) ((kind) >= AV_RECORD)

/* What the values of a logical type stand for. */
typedef enum AvroMeaning
{
	MEANING_DECIMAL,
	MEANING_BIG_DECIMAL,
	MEANING_UUID,
	MEANING_DURATION,
	MEANING_DATE,
	MEANING_TIME,
	MEANING_LOCAL_TIMESTAMP,
	MEANING_TIMESTAMP,
} AvroMeaning;

typedef struct AvroLogical
{
	const char *name;
	AvroMeaning meaning;
	AvroKind kind;	/* the primitive that it annotates, or AV_FIXED if none */
	int fixed_size; /* of a fixed that it annotates: 0 for none, -1 for any */
	int decimals;	/* of a second */
} AvroLogical;

typedef enum AvroOrder
{
	ORDER_ASCENDING,
	ORDER_DESCENDING,
	ORDER_IGNORE,
} AvroOrder;

typedef struct AvroType AvroType;

typedef struct AvroField
{
	const char *name;
	size_t name_length;
	const AvroType *type;
	const Jv *doc; /* each of these four may be NULL */
	const Jv *default_value;
	const Jv *aliases;
	const Jv *properties;
	AvroOrder order;
} AvroField;

/* The branches of a union that answer to one name. */
typedef struct AvroNamesakes
{
	const AvroType **types;
	int count;
} AvroNamesakes;

struct AvroType
{
	AvroKind kind;
	const Jv *properties;		/* an object, or NULL */
	const AvroLogical *logical; /* NULL unless it is known and well formed */
	int precision;
	int scale;

	/* Named types. */
	int number; /* its position in the schema's "named" */
	const char *name;
	const char *space; /* "" for no namespace */
	const char *full_name;
	const Jv *doc;
	const Jv *aliases;	/* full names, or NULL */
	Map alias_set;		/* a full name to its item in "aliases" */
	bool is_referenced; /* the top-level type of a dependency */

	int count; /* of fields, symbols, branches or, in a fixed, bytes */
	Map index; /* a name to its element of "fields", "symbols" or "branches" */
	union
	{
		const AvroType *element; /* array, map */
		struct
		{
			AvroField *fields;
			Map field_by_alias;
			bool is_error;
		};
		struct
		{
			Jv **symbols;
			const Jv *default_symbol;
		};
		struct
		{
			const AvroType **branches;
			const AvroType *unnamed[AV_UNION]; /* the branch of each kind, or NULL */
			Map namesakes;					   /* by short name, and by alias */
		};
	};
};

typedef struct AvroSchema
{
	Schema base;
	const AvroType *root;
	AvroType **named; /* those of dependencies too */
	int nnamed;
	Map by_full_name;
} AvroSchema;

static inline const AvroType *
avro_root(const Schema *schema)
{
	return ((const AvroSchema *) schema)->root;
}

static inline bool
avro_is_decimal(const AvroType *type)
{
	return type->logical != NULL && (type->logical->meaning == MEANING_DECIMAL ||
									 type->logical->meaning == MEANING_BIG_DECIMAL);
}

/* A step down from the root.  These are chained on the stack, and the root is NULL. */
typedef struct AvroPath
{
	const struct AvroPath *parent;
	const char *name;	/* of a field or key; else NULL */
	const char *suffix; /* "[]" or "{}"; else NULL */
	int64_t index;		/* of an item, if both are NULL */
} AvroPath;

/* schema.c */
extern const char *const avro_kind_names[];
extern const char *const avro_order_names[];
extern char *avro_path_text(const AvroPath *path);
extern char *avro_quoted(const char *text);
extern const char *avro_shown(const Jv *value);
extern const char *avro_type_text(const AvroType *type);
extern const char *avro_type_phrase(const AvroType *type);
extern void avro_check_depth(int depth);

/* logical.c */
extern const AvroLogical *avro_logical_named(const char *name);
extern void avro_recognize_logical(AvroType *type);

/* resolution.c */
extern bool avro_promotes(AvroKind writer, AvroKind reader);
extern bool avro_names_match(const AvroType *reader, const AvroType *writer);
extern const AvroField *avro_writer_field(const AvroField *field, const AvroType *writer,
										  bool *is_ambiguous);
extern const AvroField *avro_reader_field(const AvroType *reader, const AvroField *field);
extern const AvroType *avro_candidate_branch(const AvroType *reader, const AvroType *writer,
											 int *cursor);
extern bool avro_is_shadowed(const AvroType *type, const AvroType *branch);
extern const AvroType *avro_first_matching_branch(const AvroType *reader, const AvroType *writer);

/* defaults.c */
extern Jv *avro_respell_numbers(Jv *value);
extern Jv *avro_float_default(const Jv *string);
extern const AvroField *avro_find_invalid_default(const AvroType *record, Map *verdicts,
												  Budget *budget);
extern const Jv *avro_retype_default(const AvroField *field, Budget *budget);

/* The members of avro_format, each in the file of its name. */
extern const Schema *avro_parse(const SchemaSource *source);
extern const char *avro_print(const Schema *schema, PrintStyle style);
extern const char *avro_print_as(const Schema *schema, const char *name);
extern void avro_compare(const Schema *reader, const Schema *writer, CompareOptions options,
						 Findings *findings);
extern void avro_list_fields(const Schema *schema, SchemaFields *fields);
extern void avro_list_tags(const Schema *schema, TaggedEntities *entities);
extern const char *avro_edit_tags(const Schema *schema, const TaggedEntities *add,
								  const TaggedEntities *remove);

/* The verdict of "compare" on a pair of types. */
extern bool avro_can_read(const AvroType *reader, const AvroType *writer, Budget *budget);

/* The canonical text, with the properties of the types and fields that "overrides" maps. */
extern const char *avro_print_edited(const Schema *schema, const Map *overrides);

#endif
