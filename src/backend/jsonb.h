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

#endif
