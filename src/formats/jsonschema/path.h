/*
 * path.h
 *	  A place in a schema or a payload, kept as a chain on the stack and spelled
 *	  out only when there is something to report.
 */
#ifndef SCHEMAREG_JSONSCHEMA_PATH_H
#define SCHEMAREG_JSONSCHEMA_PATH_H

#include "formats/base/buffer.h"

/* How a step in a schema moves in the data. */
typedef enum JsStep
{
	STEP_NONE,
	STEP_PROPERTY,	   /* .name */
	STEP_ANY_PROPERTY, /* {} */
	STEP_ITEM,		   /* [index] */
	STEP_ANY_ITEM,	   /* [] */
} JsStep;

/* NULL is the root. */
typedef struct JsPath
{
	const struct JsPath *parent;
	const char *keyword; /* may be NULL */
	const char *name;	 /* may be NULL */
	JsStep step;
	int position; /* in an array, counted from 1; else 0 */
} JsPath;

/* As in #/properties/lines/items.  Nothing is escaped, as in Confluent's messages. */
extern const char *js_path_pointer(const JsPath *path);

/* As in lines[].sku. */
extern const char *js_path_dotted(const JsPath *path);

#endif
