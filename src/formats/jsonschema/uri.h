/*
 * uri.h
 *	  Resolving a URI reference against a base, by RFC 3986.
 */
#ifndef SCHEMAREG_JSONSCHEMA_URI_H
#define SCHEMAREG_JSONSCHEMA_URI_H

#include "formats/base/buffer.h"

/* The result has no fragment.  The base may be relative, or empty. */
extern const char *js_uri_resolve(const char *base, const char *reference);

/* What follows the "#", with its percent escapes decoded; empty if nothing does. */
extern Bytes js_uri_fragment(const char *reference);

#endif
