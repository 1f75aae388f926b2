/*
 * parser.h
 *	  What parse.c shares with names.c.
 */
#ifndef SCHEMAREG_AVRO_PARSER_H
#define SCHEMAREG_AVRO_PARSER_H

#include "formats/avro/schema.h"

/* Where the parser is, for errors.  Any member may be NULL. */
typedef struct Place
{
	const char *reference;
	const AvroType *type;
	const char *field;
	const char *unchecked_field; /* a name that is not yet fit to be said in an error */
} Place;

/* A type with a check that must wait for the end of the text. */
typedef struct Pending
{
	AvroType *type;
	Place place;
} Pending;

typedef struct Parser
{
	AvroSchema *schema;
	bool strict;
	bool any_names;
	Place place;
	Pending *pending;
	int npending;
	Bytes full_name; /* scratch */
	Budget budget;
} Parser;

extern void avro_refuse(const Parser *parser, const char *fmt, ...) HOST_PRINTF(2, 3)
	__attribute__((noreturn));

/* The primitive of this name, or AV_UNDEFINED. */
extern AvroKind avro_primitive_named(const char *name);

/* Refuse a field name or a symbol, called "what", that is no identifier. */
extern void avro_check_identifier(const Parser *parser, const char *what, const Jv *name);

/* The named type that a name means within a namespace.  It may be AV_UNDEFINED as yet. */
extern const AvroType *avro_use_name(Parser *parser, const Jv *name, const char *space);

/*
 * The node for the definition in "json", with its names, doc and aliases.  For a
 * second definition of a name this is a node outside the schema, whose "number"
 * leads to the first.
 */
extern AvroType *avro_define_name(Parser *parser, AvroKind kind, const Jv *json, const char *space);

/* The "aliases" of a type or field without repeats, or NULL.  "set" gets each of them. */
extern const Jv *avro_parse_aliases(Parser *parser, const Jv *json, const char *space, Map *set);

/* The member if it is a string, else NULL. */
extern const Jv *avro_string_member(const Jv *json, const char *key);

#endif
