/*
 * codec.h
 *	  Decompressing the blocks of an Avro container file.
 */
#ifndef SCHEMAREG_AVRO_CODEC_H
#define SCHEMAREG_AVRO_CODEC_H

#include "formats/base/buffer.h"

extern bool avro_has_codec(const char *name);

/* Append the block's contents to "out".  "what" names the block in errors. */
extern void avro_decompress(const char *name, const char *data, size_t length, const char *what,
							Bytes *out);

#endif
