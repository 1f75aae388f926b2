/*
 * codec_libraries.c
 *	  The codecs of the Avro specification that avro-c lacks.
 *
 * Each library is called for a whole block at once, so it holds no memory when the
 * host raises an error.  A block does not say how large it will be: the buffer doubles.
 */
#include "formats/avro/codec.h"

#include <string.h>

#include <bzlib.h>
#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>

#define FIRST_CAPACITY ((size_t) 16 << 10)

/* What xz -9 needs for its dictionary, and a little more. */
#define XZ_MEMORY ((uint64_t) 80 << 20)

/* *size comes as the room in "out", and leaves as what was written. */
typedef CodecOutcome (*Inflater)(const char *data, size_t length, char *out, size_t *size);

static CodecOutcome
inflate_zstandard(const char *data, size_t length, char *out, size_t *size)
{
	*size = ZSTD_decompress(out, *size, data, length);
	if (!ZSTD_isError(*size))
		return DECODED;
	return ZSTD_getErrorCode(*size) == ZSTD_error_dstSize_tooSmall ? TOO_LARGE : CORRUPT;
}

static CodecOutcome
inflate_bzip2(const char *data, size_t length, char *out, size_t *size)
{
	unsigned written = (unsigned) *size;
	int status = BZ2_bzBuffToBuffDecompress(out, &written, (char *) data, (unsigned) length, 0, 0);

	*size = written;
	return status == BZ_OK ? DECODED : status == BZ_OUTBUFF_FULL ? TOO_LARGE : CORRUPT;
}

static CodecOutcome
inflate_xz(const char *data, size_t length, char *out, size_t *size)
{
	lzma_stream stream = {.next_in = (const uint8_t *) data,
						  .avail_in = length,
						  .next_out = (uint8_t *) out,
						  .avail_out = *size};
	lzma_ret status = lzma_stream_decoder(&stream, XZ_MEMORY, LZMA_CONCATENATED);

	if (status == LZMA_OK)
		status = lzma_code(&stream, LZMA_FINISH);
	*size -= stream.avail_out;

	CodecOutcome outcome = status == LZMA_STREAM_END ? DECODED
						   : stream.avail_out == 0	 ? TOO_LARGE
													 : CORRUPT;

	lzma_end(&stream);
	return outcome;
}

static Inflater
inflater_named(const char *name)
{
	return strcmp(name, "zstandard") == 0 ? inflate_zstandard
		   : strcmp(name, "bzip2") == 0	  ? inflate_bzip2
		   : strcmp(name, "xz") == 0	  ? inflate_xz
										  : NULL;
}

bool
avro_has_codec_library(const char *name)
{
	return inflater_named(name) != NULL;
}

CodecOutcome
avro_run_codec_library(const char *name, const char *data, size_t length, char **out, size_t *size)
{
	for (size_t room = FIRST_CAPACITY; room <= (size_t) MAX_BLOCK_MIB << 20; room *= 2)
	{
		host_check();
		*out = host_alloc(room);
		*size = room;

		CodecOutcome outcome = inflater_named(name)(data, length, *out, size);

		if (outcome != TOO_LARGE)
			return outcome;
		host_free(*out);
	}
	return TOO_LARGE;
}
