/*
 * jsonb.h
 *	  Between jsonb and the formats' JSON values, without going through text.
 */
#ifndef SCHEMAREG_JSONB_H
#define SCHEMAREG_JSONB_H

#include "formats/base/json.h"

/* Detoasts.  Nesting past MAX_NESTING is over a limit. */
extern Jv *jv_from_jsonb(Datum jsonb);

/* What jsonb cannot hold, such as a zero byte, is refused with its path. */
extern Datum jv_to_jsonb(const Jv *value);

/*
 * JSON text through PostgreSQL's own parser, in under half the time of jv_parse
 * and jv_to_jsonb.  On false use those, which say what is wrong and where.
 */
extern bool jsonb_try_parse(const char *text, size_t length, Datum *jsonb);

#endif
