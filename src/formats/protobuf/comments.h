/*
 * comments.h
 *	  Which comment of a .proto text is about which field.
 */
#ifndef SCHEMAREG_PROTOBUF_COMMENTS_H
#define SCHEMAREG_PROTOBUF_COMMENTS_H

#include "formats/protobuf/model.h"

/* "fields" maps the TextPlace of each field's first token to its Declaration. */
extern void proto_attach_comments(const ProtoFile *file, const char *text, const Map *fields);

#endif
