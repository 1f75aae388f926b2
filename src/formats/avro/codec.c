/*
 * codec.c
 *	  Decompressing the blocks of an Avro container file, with avro-c's codecs.
 *
 * avro-c's file reader also parses the schema and the values, and is not safe on
 * hostile input, so only its codecs are used.  They trust their allocator never to
 * fail, so ours stops a compression bomb by jumping out of them.
 */
#include "formats/avro/codec.h"

#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <avro/allocation.h>

/* The checksum after a snappy block.  avro-c reads it without looking at the length. */
#define SNAPPY_TRAILER 4

/*
 * libavro exports the codec functions, but installs no header for them.  This is
 * struct avro_codec_t_ of its lang/c/src/codec.h.  The Makefile takes only the
 * releases in AVRO_C_RELEASES: to add one, compare the struct and the three
 * prototypes with that header, and run the unit tests.
 */
typedef struct Codec
{
	const char *name;
	int type;
	int64_t capacity;
	int64_t length; /* of "output" */
	void *output;
	void *state;
} Codec;

extern int avro_codec(Codec *codec, const char *name);
extern int avro_codec_decode(Codec *codec, void *data, int64_t length);
extern int avro_codec_reset(Codec *codec);

typedef struct Decompression
{
	Codec codec;
	jmp_buf too_large;
	char *output; /* in the host's memory */
	size_t length;
} Decompression;

static void *
bounded_allocator(void *arg, void *block, size_t old_size, size_t size)
{
	Decompression *job = arg;

	if (size == 0 && block != NULL)
	{
		free(block);
		return NULL;
	}

	void *resized = size <= (size_t) MAX_BLOCK_MIB << 20 ? realloc(block, size + 1) : NULL;

	if (resized == NULL)
		longjmp(job->too_large, 1);
	return resized;
}

static CodecOutcome
decode_block(Decompression *job, const char *name, const char *data, size_t length)
{
	if (setjmp(job->too_large) != 0)
		return TOO_LARGE;
	if (avro_codec(&job->codec, name) != 0)
		return UNKNOWN_CODEC;
	if (data == NULL)
		return DECODED;
	if ((strcmp(name, "snappy") == 0 && length <= SNAPPY_TRAILER) ||
		avro_codec_decode(&job->codec, (void *) data, (int64_t) length) != 0)
		return CORRUPT;
	job->length = job->codec.length;
	job->output = host_try_alloc(job->length + 1);
	if (job->output == NULL)
		return TOO_LARGE;
	memcpy(job->output, job->codec.output, job->length);
	return DECODED;
}

/* avro-c's allocator is process-wide, so nothing may jump out of here before it is put back. */
static CodecOutcome
run_codec(Decompression *job, const char *name, const char *data, size_t length)
{
	struct avro_allocator_state theirs = AVRO_CURRENT_ALLOCATOR;

	avro_set_allocator(bounded_allocator, job);

	CodecOutcome outcome = decode_block(job, name, data, length);

	if (outcome != UNKNOWN_CODEC)
		avro_codec_reset(&job->codec);
	AVRO_CURRENT_ALLOCATOR = theirs;
	return outcome;
}

bool
avro_has_codec(const char *name)
{
	Decompression job = {0};

	return avro_has_codec_library(name) || run_codec(&job, name, NULL, 0) == DECODED;
}

void
avro_decompress(const char *name, const char *data, size_t length, const char *what, Bytes *out)
{
	Decompression job = {0};
	CodecOutcome outcome =
		avro_has_codec_library(name)
			? avro_run_codec_library(name, data, length, &job.output, &job.length)
			: run_codec(&job, name, data, length);

	if (outcome == TOO_LARGE)
		host_raise(FAULT_OVER_LIMIT, "the %s decompresses to more than the limit of %d MiB", what,
				   MAX_BLOCK_MIB);
	if (outcome != DECODED)
		host_raise(FAULT_INVALID_PAYLOAD, "the %s is not valid %s data", what, name);
	bytes_append(out, job.output, job.length);
	host_free(job.output);
}
