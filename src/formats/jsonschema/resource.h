/*
 * resource.h
 *	  The documents of one schema, and finding what a "$ref" points at.
 */
#ifndef SCHEMAREG_JSONSCHEMA_RESOURCE_H
#define SCHEMAREG_JSONSCHEMA_RESOURCE_H

#include "formats/jsonschema/schema.h"

typedef struct JsCatalog
{
	JsResource *root;
	Map by_uri;
	Map by_json;   /* keyed by the pair (json, NULL) */
	Map documents; /* a reference's name, as written, to its resource */
	Budget *budget;
} JsCatalog;

typedef struct JsTarget
{
	JsResource *resource; /* NULL if no document has the URI */
	const Jv *json;		  /* NULL if the document has no such part */
	const char *anchor;	  /* the fragment, if that is a name */
} JsTarget;

/* Parse the schema and its references, and note every identifier in them. */
extern void js_catalog_fill(JsCatalog *catalog, const SchemaSource *source);

/* The resource that starts at a subschema, or else the enclosing one. */
extern JsResource *js_resource_at(const JsCatalog *catalog, const Jv *json, JsResource *enclosing);

extern JsTarget js_catalog_find(JsCatalog *catalog, JsResource *from, const char *reference);

/* The key in a file's outline of the first "$ref" with this value. */
static inline const char *
js_reference_key(const char *reference)
{
	return string_printf("$ref %s", reference);
}

#endif
