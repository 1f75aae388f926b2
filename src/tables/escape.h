/*
 * escape.h
 *	  Names and labels that Avro and Protobuf forbid, mapped there and back.
 *
 * A character outside [A-Za-z0-9_], or a leading digit, becomes _xHHHH_, as in
 * SQL/XML.  A name's spelling does not depend on its neighbours, so a new column
 * never renames an old one, and a reader needs no table to map it back.
 */
#ifndef SCHEMAREG_ESCAPE_H
#define SCHEMAREG_ESCAPE_H

/* Stands for no character.  It spells the empty label, and tells twins apart. */
#define ESCAPED_NOTHING "_x0000_"

extern char *name_escape(const char *name);

/* Takes any name: what is not a well-formed escape stands for itself. */
extern char *name_unescape(const char *spelling);

/* The label that a constant of a Protobuf enum stands for; NULL if it lacks the enum's prefix. */
extern char *constant_unescape(const char *enum_name, const char *constant);

#endif
