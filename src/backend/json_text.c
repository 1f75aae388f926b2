/*
 * json_text.c
 *	  JSON text to the formats' values, through PostgreSQL's parser.
 *
 * The parser unescapes a string byte by byte, which is a third of its time.  A text with no
 * backslash has nothing to unescape, and its strings are what stands between its quotes.
 * Then the parser only checks them, and they are cut from one copy of the text.
 */
#include "postgres.h"

#include "common/jsonapi.h"
#include "mb/pg_wchar.h"

#include "backend/json_text.h"
#include "formats/base/format.h"

/* From PostgreSQL 16, the parser's callbacks return a status. */
#if PG_VERSION_NUM >= 160000
#define CallbackResult JsonParseErrorType
#define GO_ON return JSON_SUCCESS
#else
#define CallbackResult void
#define GO_ON (void) 0
#endif

typedef struct Builder
{
	Jv *root;
	const char *key; /* of the member whose value comes next */
	char *uncut;	 /* what is left of the copy, or NULL if the parser gives the strings */
	int depth;
	Jv **open; /* the arrays and objects that have not ended */
} Builder;

/* Strings are asked for in the order of the text, each after the parser has checked it. */
static const char *
next_string(Builder *builder, const char *unescaped)
{
	if (builder->uncut == NULL)
		return unescaped;

	char *start = strchr(builder->uncut, '"') + 1;
	char *end = strchr(start, '"');

	*end = '\0';
	builder->uncut = end + 1;
	return start;
}

static void
add_value(Builder *builder, Jv *value)
{
	Jv *parent = builder->depth > 0 ? builder->open[builder->depth - 1] : NULL;

	if (parent == NULL)
		builder->root = value;
	else if (parent->kind == JV_ARRAY)
		jv_append(parent, value);
	else
		jv_set(parent, builder->key, value);
}

static void
open_value(Builder *builder, Jv *value)
{
	if (builder->depth == MAX_NESTING)
		host_raise(FAULT_OVER_LIMIT, "invalid JSON: nesting is over the limit of %d levels",
				   MAX_NESTING);
	add_value(builder, value);
	builder->open[builder->depth++] = value;
}

static CallbackResult
start_object(void *builder)
{
	open_value(builder, jv_object());
	GO_ON;
}

static CallbackResult
start_array(void *builder)
{
	open_value(builder, jv_array());
	GO_ON;
}

static CallbackResult
end_value(void *builder)
{
	((Builder *) builder)->depth--;
	GO_ON;
}

static CallbackResult
start_member(void *builder, char *key, bool is_null)
{
	((Builder *) builder)->key = next_string(builder, key);
	GO_ON;
}

static CallbackResult
take_scalar(void *builder, char *token, JsonTokenType type)
{
	add_value(builder, type == JSON_TOKEN_STRING   ? jv_string(next_string(builder, token))
					   : type == JSON_TOKEN_NUMBER ? jv_number(token)
					   : type == JSON_TOKEN_NULL   ? jv_null()
												   : jv_boolean(type == JSON_TOKEN_TRUE));
	GO_ON;
}

Jv *
json_text_try_parse(const char *text, size_t length)
{
	Jv *open[MAX_NESTING];
	Builder builder = {.open = open};
	JsonSemAction actions = {.semstate = &builder,
							 .object_start = start_object,
							 .object_end = end_value,
							 .array_start = start_array,
							 .array_end = end_value,
							 .object_field_start = start_member,
							 .scalar = take_scalar};

	if (!pg_verify_mbstr(PG_UTF8, text, (int) length, true))
		return NULL;
	if (memchr(text, '\\', length) == NULL)
		builder.uncut = string_copy(text, length);

	JsonLexContext *lexer = makeJsonLexContextCstringLen(
#if PG_VERSION_NUM >= 170000
		NULL,
#endif
		unconstify(char *, text), (int) length, PG_UTF8, builder.uncut == NULL);

	return pg_parse_json(lexer, &actions) == JSON_SUCCESS ? builder.root : NULL;
}
