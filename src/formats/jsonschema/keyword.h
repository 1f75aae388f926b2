/*
 * keyword.h
 *	  The keywords of the five drafts.
 */
#ifndef SCHEMAREG_JSONSCHEMA_KEYWORD_H
#define SCHEMAREG_JSONSCHEMA_KEYWORD_H

#include "formats/base/json.h"

typedef enum JsDraft
{
	DRAFT_4,
	DRAFT_6,
	DRAFT_7,
	DRAFT_2019,
	DRAFT_2020,
} JsDraft;

static inline bool
js_is_modern(JsDraft draft)
{
	return draft >= DRAFT_2019;
}

/* In the byte order of their names. */
typedef enum JsKeywordId
{
	KW_ANCHOR,
	KW_COMMENT,
	KW_DEFS,
	KW_DYNAMIC_ANCHOR,
	KW_DYNAMIC_REF,
	KW_ID,
	KW_RECURSIVE_ANCHOR,
	KW_RECURSIVE_REF,
	KW_REF,
	KW_SCHEMA,
	KW_VOCABULARY,
	KW_ADDITIONAL_ITEMS,
	KW_ADDITIONAL_PROPERTIES,
	KW_ALL_OF,
	KW_ANY_OF,
	KW_CONST,
	KW_CONTAINS,
	KW_DEFAULT,
	KW_DEFINITIONS,
	KW_DEPENDENCIES,
	KW_DEPENDENT_REQUIRED,
	KW_DEPENDENT_SCHEMAS,
	KW_DEPRECATED,
	KW_DESCRIPTION,
	KW_ELSE,
	KW_ENUM,
	KW_EXAMPLES,
	KW_EXCLUSIVE_MAXIMUM,
	KW_EXCLUSIVE_MINIMUM,
	KW_FORMAT,
	KW_DRAFT4_ID,
	KW_IF,
	KW_ITEMS,
	KW_MAX_CONTAINS,
	KW_MAX_ITEMS,
	KW_MAX_LENGTH,
	KW_MAX_PROPERTIES,
	KW_MAXIMUM,
	KW_MIN_CONTAINS,
	KW_MIN_ITEMS,
	KW_MIN_LENGTH,
	KW_MIN_PROPERTIES,
	KW_MINIMUM,
	KW_MULTIPLE_OF,
	KW_NOT,
	KW_ONE_OF,
	KW_PATTERN,
	KW_PATTERN_PROPERTIES,
	KW_PREFIX_ITEMS,
	KW_PROPERTIES,
	KW_PROPERTY_NAMES,
	KW_READ_ONLY,
	KW_REQUIRED,
	KW_THEN,
	KW_TITLE,
	KW_TYPE,
	KW_UNEVALUATED_ITEMS,
	KW_UNEVALUATED_PROPERTIES,
	KW_UNIQUE_ITEMS,
	KW_WRITE_ONLY,
	KEYWORD_COUNT,
} JsKeywordId;

/* What a keyword's value must be. */
typedef enum JsOperand
{
	TAKES_ANY,
	TAKES_ARRAY,
	TAKES_BOOLEAN,
	TAKES_COUNT,
	TAKES_DEFINITIONS, /* anything, but an object holds schemas */
	TAKES_ITEMS,	   /* a schema, or before 2020-12 a list of them */
	TAKES_LIMIT,	   /* a number, but a boolean in draft 4 */
	TAKES_NUMBER,
	TAKES_OBJECT,
	TAKES_SCHEMA,
	TAKES_SCHEMA_LIST,
	TAKES_SCHEMA_MAP,
	TAKES_TEXT,
} JsOperand;

/* Keywords that act together. */
typedef enum JsFamily
{
	FAMILY_NONE, /* annotations and identifiers */
	FAMILY_TYPE,
	FAMILY_OBJECT,
	FAMILY_ARRAY,
	FAMILY_STRING,
	FAMILY_NUMBER,
	FAMILY_ENUM,
	FAMILY_CONST,
	FAMILY_ALL_OF,
	FAMILY_ANY_OF,
	FAMILY_ONE_OF,
	FAMILY_NOT,
	FAMILY_CONDITIONAL,
	FAMILY_REFERENCE,
	FAMILY_COUNT,
} JsFamily;

typedef struct JsKeyword
{
	const char *name;
	JsOperand takes;
	JsFamily family;
	JsDraft first;
	JsDraft last;
} JsKeyword;

/* Indexed by JsKeywordId. */
extern const JsKeyword js_keywords[KEYWORD_COUNT];

/* NULL if the member's key means nothing in this draft. */
extern const JsKeyword *js_keyword(const JvMember *member, JsDraft draft);

/* What the value should have been, as in "a number", or NULL if it is fine. */
extern const char *js_keyword_misuse(const JsKeyword *keyword, const Jv *value, JsDraft draft);

/* The draft that a schema's "$schema" names, or else "otherwise". */
extern JsDraft js_draft_of(const Jv *schema, JsDraft otherwise);

#endif
