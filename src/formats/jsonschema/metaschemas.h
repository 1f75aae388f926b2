/*
 * metaschemas.h
 *	  The schemas of schemas, which a "$ref" may name without a reference.
 */
#ifndef SCHEMAREG_JS_METASCHEMAS_H
#define SCHEMAREG_JS_METASCHEMAS_H

/* The text of a draft's metaschema or of one of its vocabularies.  NULL for any other URI. */
extern const char *js_metaschema(const char *uri);

#endif
