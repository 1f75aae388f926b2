/*
 * message.h
 *	  A whole message: its frame, and the schema that the frame names.
 */
#ifndef SCHEMAREG_MESSAGE_H
#define SCHEMAREG_MESSAGE_H

#include "fmgr.h"

#include "formats/base/format.h"
#include "messages/frame.h"

typedef struct Opened
{
	Framed framed;
	const Schema *writer;
	const char *context; /* with the id, where the writer's schema was found */
	int id;
} Opened;

/*
 * Refuses a bad frame, and a schema that is unknown or erased.  If "error" is
 * not NULL, the result is false instead, and *error says why.
 */
extern bool message_open(const char *context, const bytea *message, Opened *opened,
						 const char **error);

extern bytea *message_make(const Schema *schema, int id, const MessageOptions *options,
						   const Jv *value);

/* The result of a function with the columns "value" and "error".  Either may be NULL. */
extern Datum message_outcome(FunctionCallInfo fcinfo, const void *value, const char *error);

#endif
