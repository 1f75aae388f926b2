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

/* For codec.c and codec_libraries.c. */

#define MAX_BLOCK_MIB 64

typedef enum CodecOutcome
{
	DECODED,
	UNKNOWN_CODEC,
	CORRUPT,
	TOO_LARGE,
} CodecOutcome;

extern bool avro_has_codec_library(const char *name);
extern CodecOutcome avro_run_codec_library(const char *name, const char *data, size_t length,
										   char **out, size_t *size);

#endif
