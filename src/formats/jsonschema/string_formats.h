/*
 * string_formats.h
 *	  JSON Schema's "format" as an assertion.
 */
#ifndef SCHEMAREG_STRING_FORMATS_H
#define SCHEMAREG_STRING_FORMATS_H

#include "formats/base/format.h"

/* True for a format that is not known. */
extern bool js_has_format(const char *format, const Jv *string, Budget *budget);

#endif
