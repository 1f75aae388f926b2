/*
 * config.h
 *	  Compatibility levels and the other settings of a subject or context.
 */
#ifndef SCHEMAREG_CONFIG_H
#define SCHEMAREG_CONFIG_H

#include "datatype/timestamp.h"

#include "catalog/subject.h"
#include "formats/base/json.h"

typedef struct Level
{
	const char *name;
	bool backward;
	bool forward;
	bool transitive;
} Level;

/* In any letter case.  An unknown name is refused. */
extern const Level *level_named(const char *name);

/* The same, with NULL for NULL. */
extern const Level *optional_level(const char *name);

/* Whether "level" checks everything that "other" does. */
extern bool level_includes(const Level *level, const Level *other);

typedef struct Config
{
	const char *scope;		/* NULL for the built-in default */
	const Level *level;		/* in effect now; never NULL */
	const Level *permanent; /* NULL if the record names none */
	const Level *temporary; /* NULL if there is none, or it has lapsed */
	TimestampTz expires_at; /* 0 without a temporary level */
	const Jv *settings;		/* an object of Confluent's other config fields */
} Config;

/* A copy, with the level in effect worked out. */
extern Config *config_make(Config fields);

/* The scope's own record, or NULL. */
extern Config *config_record(Subject scope);

/* The first record among the subject, its context and all contexts, or the default. */
extern Config *config_in_effect(Subject scope);

/* What would be in effect without the scope's own record. */
extern Config *config_inherited(Subject scope);

/* The settings, with the level under "level_key". */
extern Jv *config_json(const Config *config, const char *level_key);

/* The fields of a caller's config other than its level, as a record stores them. */
extern Jv *settings_clean(const Jv *given);

/* Refuse what REST would silently drop from a ConfigUpdate. */
extern void config_check_names(const Jv *patch);

/* From an image of a row of schemareg.config.  NULL for none, or one that has lapsed. */
extern Config *config_from_image(const Jv *image);

/* The subject that this one is an alias for, or itself. */
extern Subject config_follow_alias(Subject subject);

#endif
