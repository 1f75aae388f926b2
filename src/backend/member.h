/*
 * member.h
 *	  Reading the members of a caller's JSON, as leniently as Confluent does.
 */
#ifndef SCHEMAREG_MEMBER_H
#define SCHEMAREG_MEMBER_H

#include "formats/base/json.h"

/* NULL if absent or null, refused if of another kind.  "name" is for the error. */
extern const Jv *value_of_kind(const Jv *value, const char *name, JvKind kind);
extern const Jv *member_of_kind(const Jv *object, const char *key, JvKind kind);

/* The same, with scalars coerced.  A zero byte in a text is refused. */
extern const char *member_text(const Jv *object, const char *key);
extern int member_int(const Jv *object, const char *key, int absent);
extern bool member_bool(const Jv *object, const char *key, bool absent);

/* A sorted set of strings, and a sorted map to strings.  Empty if absent. */
extern Jv *member_set(const Jv *object, const char *key);
extern Jv *member_map(const Jv *object, const char *key);

/* The first key that is not among "known", which ends in NULL; or else NULL. */
extern const char *member_unknown(const Jv *object, const char *const *known);

/* Whether a text is NULL or only white space. */
extern bool text_is_blank(const char *text);

/* Set a member to an array or object, or remove it if that is NULL or empty. */
extern void set_unless_empty(Jv *object, const char *key, const Jv *collection);

/* Set a member to a string, or to null if that is NULL. */
extern void set_text_or_null(Jv *object, const char *key, const char *text);

/* A new object with the members of both, the later winning.  Either may be NULL. */
extern Jv *object_merge(const Jv *earlier, const Jv *later);

#endif
