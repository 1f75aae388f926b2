/*
 * container.c
 *	  Reading the records of an Avro object container file.
 *
 * A file is a header, which holds the schema and names the codec, and then blocks
 * of records.  The header and every block end in the file's own sync marker.
 */
#include "formats/avro/container.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "formats/avro/codec.h"
#include "formats/avro/message.h"

#define MAGIC "Obj\x01"
#define MAGIC_LENGTH 4
#define SYNC_LENGTH 16

/* The registry's default for a schema's text, which bounds the memory of parsing it. */
#define MAX_SCHEMA_MIB 8

struct AvroContainer
{
	AvroInput file;
	const Schema *schema;
	const char *codec;
	const char *sync;
	Bytes decompressed;
	AvroInput block; /* its allowance of values carries over from block to block */
	int64_t block_number;
	int64_t records_left; /* in the block */
	char block_name[64];
};

typedef struct SchemaParse
{
	SchemaSource source;
	const Schema *schema;
} SchemaParse;

__attribute__((noreturn)) static void
refuse(const AvroInput *input, const char *problem)
{
	avro_refuse_input(input, FAULT_INVALID_PAYLOAD, NULL, problem);
}

static AvroRaw
take_counted(AvroInput *input)
{
	return avro_take_bytes(input, avro_take_long(input, NULL), NULL);
}

static bool
is_key(AvroRaw key, const char *name)
{
	return key.length == strlen(name) && memcmp(key.data, name, key.length) == 0;
}

static void
parse_schema(void *arg)
{
	SchemaParse *parse = arg;

	parse->schema = avro_parse(&parse->source);
}

static const Schema *
file_schema(AvroRaw text)
{
	if (text.data == NULL)
		host_raise(FAULT_INVALID_PAYLOAD, "the Avro file's header has no schema");
	if (text.length > (size_t) MAX_SCHEMA_MIB << 20)
		host_raise(FAULT_OVER_LIMIT, "the Avro file's schema is over the limit of %d MiB",
				   MAX_SCHEMA_MIB);

	SchemaParse parse = {.source = {.text = string_copy(text.data, text.length),
									.length = text.length,
									.any_names = true}};
	Fault fault;

	if (!host_try(parse_schema, &parse, &fault))
		host_raise(fault.kind == FAULT_OVER_LIMIT ? FAULT_OVER_LIMIT : FAULT_INVALID_PAYLOAD,
				   "the Avro file's schema is not valid: %s", fault.message);
	return parse.schema;
}

static void
read_header(AvroContainer *container)
{
	AvroInput *file = &container->file;
	AvroRaw schema = {0};

	container->codec = "null";
	for (int64_t count; (count = avro_take_block_count(file, NULL)) > 0;)
	{
		while (count-- > 0)
		{
			AvroRaw key = take_counted(file);
			AvroRaw value = take_counted(file);

			host_check();
			if (is_key(key, "avro.schema"))
				schema = value;
			else if (is_key(key, "avro.codec"))
				container->codec = string_copy(value.data, value.length);
		}
	}
	container->sync = avro_take_bytes(file, SYNC_LENGTH, NULL).data;
	if (!avro_has_codec(container->codec))
		host_raise(
			FAULT_INVALID_PAYLOAD,
			"the Avro file's codec, %s, is not supported; null, deflate, snappy, bzip2, xz, zstandard and lzma are",
			avro_quoted(container->codec));
	container->schema = file_schema(schema);
}

AvroContainer *
avro_container_open(const char *data, size_t length)
{
	if (length < MAGIC_LENGTH || memcmp(data, MAGIC, MAGIC_LENGTH) != 0)
		host_raise(
			FAULT_INVALID_PAYLOAD,
			"the bytes are not an Avro container file, which starts with \"Obj\" and byte 1");

	AvroContainer *container = host_alloc(sizeof(AvroContainer));

	container->file =
		(AvroInput){"Avro file", data, data + MAGIC_LENGTH, data + length, INT64_MAX, 0};
	container->block = (AvroInput){.what = container->block_name, .values_left = FREE_VALUES};

	/* Allocated now, so that it lasts as long as the container. */
	bytes_text(&container->decompressed);
	read_header(container);
	return container;
}

static void
read_block(AvroContainer *container)
{
	AvroInput *file = &container->file;
	AvroInput *block = &container->block;
	int64_t count = avro_take_long(file, NULL);
	AvroRaw data = take_counted(file);

	if (count < 0)
		refuse(file, "a block has a negative count of records");
	if (memcmp(avro_take_bytes(file, SYNC_LENGTH, NULL).data, container->sync, SYNC_LENGTH) != 0)
		refuse(file, "a block does not end in the file's sync marker");
	snprintf(container->block_name, sizeof(container->block_name), "Avro file's block %" PRId64,
			 ++container->block_number);
	if (strcmp(container->codec, "null") != 0)
	{
		bytes_truncate(&container->decompressed, 0);
		avro_decompress(container->codec, data.data, data.length, block->what,
						&container->decompressed);
		data.data = container->decompressed.data;
		data.length = container->decompressed.length;
	}
	block->start = block->at = data.data;
	block->end = data.data + data.length;
	block->values_left += VALUES_PER_BYTE * (int64_t) data.length;
	if (count > block->values_left)
		avro_refuse_input(block, FAULT_OVER_LIMIT, NULL,
						  "it holds more records than the limit for its size");
	container->records_left = count;
}

Jv *
avro_container_next(AvroContainer *container)
{
	host_check();
	while (container->records_left == 0)
	{
		if (container->block.at != container->block.end)
			refuse(&container->block, "bytes are left over after its last record");
		if (container->file.at == container->file.end)
			return NULL;
		host_check();
		read_block(container);
	}
	container->records_left--;
	return avro_take_value(&container->block, avro_root(container->schema));
}
