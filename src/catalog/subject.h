/*
 * subject.h
 *	  Subject names, contexts, and the scopes of config and mode records.
 */
#ifndef SCHEMAREG_SUBJECT_H
#define SCHEMAREG_SUBJECT_H

#define MAX_SUBJECT_BYTES 1024
#define DEFAULT_CONTEXT "."
#define GLOBAL_CONTEXT ".__GLOBAL"
#define GLOBAL_SCOPE ":" GLOBAL_CONTEXT ":"

/* With an empty name it is a whole context, as the scope of a config or mode. */
typedef struct Subject
{
	const char *context;   /* "." or ".ctx" */
	const char *name;	   /* without the context */
	const char *qualified; /* as stored: "name", ":.ctx:name", ":.ctx:" or ":.:" */
} Subject;

extern Subject subject_parse(const char *text);

/* An unqualified text is read in "context". */
extern Subject subject_parse_in(const char *context, const char *text);

extern Subject subject_of(const char *context, const char *name);

/* "ctx", ".ctx" and ":.ctx:" all give ".ctx". */
extern const char *context_parse(const char *text);

/* Refuse a name that cannot be registered, or that cannot be given a config or mode. */
extern void subject_check(Subject subject);
extern void scope_check(Subject scope);

/* The scope in a row of config or modes, which must be valid and spelled as it is stored. */
extern Subject scope_as_stored(const char *text);

/* U+0000 to U+001F and U+007F to U+009F, in UTF-8. */
extern bool has_control_character(const char *text);

#endif
