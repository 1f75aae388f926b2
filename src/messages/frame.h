/*
 * frame.h
 *	  The bytes that open a message and name its schema, in Confluent's wire format.
 */
#ifndef SCHEMAREG_FRAME_H
#define SCHEMAREG_FRAME_H

#include "utils/uuid.h"

#include "formats/base/buffer.h"

typedef struct Framed
{
	const pg_uuid_t *guid; /* NULL if the message names an id */
	int id;
	const char *payload; /* with Protobuf's message indexes */
	size_t length;
} Framed;

/* Points into the message.  Raises FAULT_INVALID_PAYLOAD. */
extern Framed frame_read(const bytea *message);

extern void frame_write(Bytes *out, int id);

/* "id 7" or "guid ...", for messages; and the same without the word. */
extern char *frame_label(Framed framed);
extern char *frame_key(Framed framed);

#endif
