/*
 * content.h
 *	  What an id stands for: a text, its references, metadata and rule set.
 */
#ifndef SCHEMAREG_CONTENT_H
#define SCHEMAREG_CONTENT_H

#include "backend/member.h"
#include "formats/base/format.h"

/* Absent parts are NULL.  The JSON has Confluent's shapes, as the cleaners below leave it. */
typedef struct Content
{
	const Format *format;
	const char *text; /* NULL once erased */
	const Jv *references;
	const Jv *metadata;
	const Jv *rule_set;

	/* While a set of files is reviewed: by subject, the versions that it would add.  Else NULL. */
	const Map *planned;
	const Map *subjects_in_set; /* then also all that its files are for */
} Content;

#define VERSION_PROPERTY "confluent:version"

/* The keys of a rule set's lists, in order, ending in NULL. */
extern const char *const rule_lists[];

/* NULL is Avro.  An unknown type is refused. */
extern const Format *format_for_type(const char *schema_type);

/*
 * Check a caller's JSON, drop unknown fields and empty collections, and fill in
 * defaults.  NULL and JSON's null give NULL, and so do no references.
 */
extern Jv *references_clean(const Jv *references);
extern Jv *metadata_clean(const Jv *metadata);
extern Jv *rule_set_clean(const Jv *rule_set);

/* In order of subject and version, without repeats. */
extern const Jv *references_normalize(const Jv *references);

/* The later wins.  Either may be NULL. */
extern const Jv *metadata_merge(const Jv *earlier, const Jv *later);
extern const Jv *rule_set_merge(const Jv *earlier, const Jv *later);

/* NULL if the property is absent. */
extern const char *metadata_property(const Jv *metadata, const char *key);

/* A copy with the property set, or removed if "value" is NULL. */
extern const Jv *metadata_with_property(const Jv *metadata, const char *key, const char *value);

/* Confluent's MD5 fingerprint as a UUID.  It narrows a search; content_equal decides. */
extern const char *content_guid(const Content *content);
extern bool content_equal(const Content *a, const Content *b);

/* Whether a rule, or a KEK, may be called so. */
extern bool is_rule_name(const char *name);

/* Give each domain rule that names a key of a KMS, and no KEK, a KEK named for that key. */
extern const Jv *rule_set_name_keks(const Jv *rule_set);

#endif
