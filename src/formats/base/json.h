/*
 * json.h
 *	  JSON values: the form of schemas, payloads and REST bodies in memory.
 *
 * Unlike jansson's own tree, this one keeps every number exact, and it can be
 * built from jsonb without going through text.
 */
#ifndef SCHEMAREG_JSON_H
#define SCHEMAREG_JSON_H

#include <stdint.h>

#include "formats/base/buffer.h"
#include "formats/base/map.h"

/* Names start with JV or jv, because PostgreSQL and jansson both use json_. */
typedef enum JvKind
{
	JV_NULL,
	JV_BOOLEAN,
	JV_INTEGER, /* written with no fraction or exponent, and within 64 bits */
	JV_NUMBER,	/* any other number, as its JSON spelling */
	JV_STRING,
	JV_ARRAY,
	JV_OBJECT,
} JvKind;

typedef struct Jv Jv;

typedef struct JvMember
{
	const char *key; /* ends in a zero byte */
	size_t key_length;
	Jv *value;
} JvMember;

struct Jv
{
	JvKind kind;
	int count; /* of items or members */
	union
	{
		bool boolean;
		int64_t integer;
		struct
		{
			const char *text; /* UTF-8 that ends in a zero byte; a string may hold others */
			size_t length;
		};
		Jv **items;
		struct
		{
			JvMember *members; /* in the order given, without repeated keys */
			Map *index;		   /* only on a large object */
		};
	};
};

typedef struct JvSyntax
{
	FaultKind fault;	/* what a syntax error is raised as */
	bool comments;		/* allow both kinds of C comment */
	bool trailing_text; /* ignore what follows the first value */
	bool non_finite;	/* read bare NaN, Infinity and -Infinity as strings */
} JvSyntax;

/* Skips a byte order mark.  An error gives line and column; deep nesting is over a limit. */
extern Jv *jv_parse(const char *text, size_t length, JvSyntax syntax);

/* Compact text, with numbers as they are spelled and strings escaped as Confluent does. */
extern void jv_write(Bytes *out, const Jv *value);
extern void jv_write_string(Bytes *out, const char *text, size_t length);
extern char *jv_text(const Jv *value);

/* Constructors keep the pointers that they are given. */
extern Jv *jv_null(void);
extern Jv *jv_boolean(bool value);
extern Jv *jv_integer(int64_t value);
extern Jv *jv_number(const char *spelling);
extern Jv *jv_string(const char *text);
extern Jv *jv_string_of_length(const char *text, size_t length);
extern Jv *jv_array(void);
extern Jv *jv_object(void);

/* Give an empty array or object so many items or members to fill in.  An object then needs
 * jv_index. */
extern void jv_resize(Jv *container, int count);
extern void jv_index(Jv *object);

extern void jv_append(Jv *array, const Jv *item);

/* Add a member whose key the caller knows to be new. */
extern void jv_add(Jv *object, const char *key, size_t key_length, const Jv *value);

/* Add a member, or replace its value in place. */
extern void jv_set(Jv *object, const char *key, const Jv *value);
extern void jv_remove(Jv *object, const char *key);

/* NULL if the key is absent, or if "object" is NULL or no object. */
extern Jv *jv_get(const Jv *object, const char *key);
extern Jv *jv_get_of_length(const Jv *object, const char *key, size_t key_length);

/* NULL unless the member is a string. */
extern const char *jv_get_text(const Jv *object, const char *key);

/* Deep copies.  The second orders every object's keys by UTF-16 code unit. */
extern Jv *jv_copy(const Jv *value);
extern Jv *jv_sorted(const Jv *value);

/* Key order does not count; the spelling of numbers does.  NULL equals only NULL. */
extern bool jv_equal(const Jv *a, const Jv *b);

/* "a string", "an object" and so on, for messages. */
extern const char *jv_kind_name(const Jv *value);

#endif
