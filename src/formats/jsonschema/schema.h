/*
 * schema.h
 *	  A loaded JSON Schema: a graph of nodes that mean what the specification says.
 *
 * Validation, review and the list of fields work on this graph.  Confluent's
 * verdicts come from a coarser view of it, which is in shape.h.
 */
#ifndef SCHEMAREG_JSONSCHEMA_SCHEMA_H
#define SCHEMAREG_JSONSCHEMA_SCHEMA_H

#include "formats/jsonschema/keyword.h"
#include "formats/jsonschema/path.h"
#include "formats/jsonschema/pattern.h"
#include "formats/jsonschema/value.h"

/*
 * References can lead deeper than any text nests.  These many subschemas within one
 * another fit in PostgreSQL's default stack of 2 MB.
 */
#define JS_MAX_COMPARISON_DEPTH 1500
#define JS_MAX_VALIDATION_DEPTH 2000

typedef struct JsNode JsNode;

typedef struct JsNodes
{
	const JsNode **items;
	int count;
} JsNodes;

/* A document, or a subschema with an "$id" of its own. */
typedef struct JsResource
{
	const Jv *json;
	struct JsResource *top;	  /* the whole document that it is in, or itself */
	const char *uri;		  /* without a fragment; relative, or empty, if no "$id" says more */
	const char *document;	  /* the name of the reference that it came in; NULL in the root */
	const char *assumed_name; /* a file: URI that was taken to mean this document, or NULL */
	JsDraft draft;
	Map anchors;		 /* name to Jv */
	Jv *dynamic_names;	 /* an object whose keys are its dynamic anchors; "" is the recursive one */
	Map dynamic_anchors; /* name to JsNode, once it is entered */
	bool is_entered;	 /* one of its nodes is loaded */
} JsResource;

/* A count that a keyword may give. */
typedef struct JsCount
{
	bool is_set;
	int64_t value;
} JsCount;

typedef struct JsRange
{
	JsCount min;
	JsCount max;
} JsRange;

/* A member of "properties", "patternProperties" or a keyword of dependencies. */
typedef struct JsEntry
{
	const char *name;
	size_t length;
	const JsNode *node;
	const JsPattern *pattern; /* the name, compiled */
	const Jv *names;		  /* a dependency's array of strings */
	bool is_required;
} JsEntry;

typedef struct JsEntries
{
	JsEntry *items;
	int count;
	Map by_name;
} JsEntries;

typedef struct JsObjectRules
{
	JsEntries properties;
	JsEntries patterns;
	JsEntries required; /* names only, each once */
	JsEntries dependent_names;
	JsEntries dependent_schemas;
	const JsNode *additional;
	const JsNode *unevaluated;
	const JsNode *names;
	JsRange size;
} JsObjectRules;

typedef struct JsArrayRules
{
	JsNodes tuple;
	const JsNode *rest;		  /* for the items after the tuple, or for all if there is none */
	const JsNode *additional; /* "additionalItems" as written, even where it has no effect */
	const JsNode *unevaluated;
	const JsNode *contains;
	JsRange matches; /* of "contains"; the minimum is set whenever that is */
	JsRange size;
	bool has_tuple; /* which may be empty */
	bool unique;
} JsArrayRules;

typedef struct JsStringRules
{
	JsRange length;
	const JsPattern *pattern;
	const char *format;
} JsStringRules;

/* The lower or the upper end of the numbers allowed. */
typedef struct JsBound
{
	const Jv *inclusive;
	const Jv *exclusive;
	bool flagged; /* draft 4's way to make "inclusive" exclusive */
} JsBound;

typedef struct JsNumberRules
{
	JsBound min;
	JsBound max;
	const Jv *multiple_of;
} JsNumberRules;

/* The values of "enum", or the one of "const". */
typedef struct JsChoices
{
	const Jv *list;
	JsValueSet set;
} JsChoices;

/* Subschemas that apply to the same value as their parent. */
typedef struct JsLogic
{
	JsNodes all_of;
	JsNodes any_of;
	JsNodes one_of;
	const JsNode *negated;
	const JsNode *condition;
	const JsNode *then;
	const JsNode *otherwise;
} JsLogic;

typedef struct JsReference
{
	const char *text;
	const JsNode *target; /* NULL only in an imported schema that names a missing document */
	const char *anchor;	  /* the dynamic anchor that may take the target's place, or NULL */
} JsReference;

/* A group of rules is NULL when the schema has none of its keywords. */
struct JsNode
{
	const Jv *json;
	const JsResource *resource;
	int types;	  /* those that "type" allows; none for the schema false */
	int families; /* a bit for each JsFamily that has a keyword here */
	const JsObjectRules *object;
	const JsArrayRules *array;
	const JsStringRules *string;
	const JsNumberRules *number;
	const JsChoices *choices;
	const JsChoices *constant;
	const JsLogic *logic;
	const JsReference *ref;
	const JsReference *dynamic_ref;
};

typedef struct JsSchema
{
	Schema base;
	const Jv *json; /* with its numbers respelled */
	const JsNode *root;
	JsDraft draft;
	const JsPattern **unmatchable; /* patterns that PCRE2 could not compile */
	int nunmatchable;
	int64_t nnodes;
} JsSchema;

static inline bool
js_has(const JsNode *node, JsFamily family)
{
	return (node->families & (1 << family)) != 0;
}

static inline bool
js_is_false(const JsNode *node)
{
	return node != NULL && node->json->kind == JV_BOOLEAN && !node->json->boolean;
}

static inline bool
js_is_true(const JsNode *node)
{
	return node != NULL && node->json->kind == JV_BOOLEAN && node->json->boolean;
}

static inline const JsEntry *
js_entry(const JsEntries *entries, const char *name, size_t length)
{
	return map_get(&entries->by_name, name, length);
}

/* load.c */
extern const Schema *js_parse(const SchemaSource *source);

/* compare.c */
extern void js_compare(const Schema *reader, const Schema *writer, CompareOptions options,
					   Findings *findings);

/* review.c */
extern const char *const js_review_rules[];
extern void js_review(const Schema *proposed, SchemaHistory history, Findings *findings);

/* fields.c */
extern void js_list_fields(const Schema *schema, SchemaFields *fields);

/* tags.c */
extern void js_list_tags(const Schema *schema, TaggedEntities *entities);
extern const char *js_edit_tags(const Schema *schema, const TaggedEntities *add,
								const TaggedEntities *remove);

/* value_type.c */
extern const struct ValueType *js_value_type_of(const Schema *schema, const char *message_name);

/* message.c */
extern bool js_validate(const Schema *schema, const MessageOptions *options, const Jv *value,
						Findings *violations);
extern void js_encode(const Schema *schema, const MessageOptions *options, const Jv *value,
					  Bytes *out);
extern Jv *js_decode(const Schema *writer, const Schema *reader, const MessageOptions *options,
					 const char *data, size_t length);

#endif
