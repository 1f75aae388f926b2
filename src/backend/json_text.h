/*
 * json_text.h
 *	  JSON text to the formats' values, through PostgreSQL's parser.
 */
#ifndef SCHEMAREG_JSON_TEXT_H
#define SCHEMAREG_JSON_TEXT_H

#include "formats/base/json.h"

/*
 * What jv_parse gives for plain JSON, in much less time.  On NULL use jv_parse, which
 * takes more, such as \u0000, and says what is wrong and where.
 */
extern Jv *json_text_try_parse(const char *text, size_t length);

#endif
