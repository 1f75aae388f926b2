/*
 * test_avro_container.c
 *	  Avro container files: those of Java and avro-c, and damaged ones.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include <avro.h>

#include "avro_support.h"
#include "formats/avro/container.h"
#include "formats/avro/message.h"

#define SYNC "0123456789abcdef"

/* The records as JSON lines, with each one's memory released before the next is read. */
static const char *
read_all(Bytes file)
{
	AvroContainer *container = avro_container_open(file.data, file.length);
	Bytes lines = {0};

	bytes_text(&lines);
	for (uint64_t mark = host_mark();; host_release(mark))
	{
		const Jv *record = avro_container_next(container);

		if (record == NULL)
			return lines.data;
		bytes_printf(&lines, "%s\n", jv_text(record));
	}
}

static Bytes
from_base64(const char *text)
{
	const char *alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	Bytes bytes = {0};
	unsigned bits = 0;

	for (int i = 0; text[i] != '\0' && text[i] != '='; i++)
	{
		bits = bits << 6 | (unsigned) (strchr(alphabet, text[i]) - alphabet);
		if (i % 4 != 0)
			bytes_append_char(&bytes, (char) (bits >> (6 - 2 * (i % 4))));
	}
	return bytes;
}

/* Avro's own JSON encoding wraps the value of a union in the name of its branch. */
static const Jv *
unwrapped(const AvroType *type, const Jv *value)
{
	if (type->kind == AV_UNION && value->kind == JV_OBJECT)
		return unwrapped(*(const AvroType **) map_get_text(&type->index, value->members[0].key),
						 value->members[0].value);
	if (type->kind != AV_RECORD)
		return value;

	Jv *object = jv_object();

	for (const AvroField *field = type->fields; field < type->fields + type->count; field++)
		jv_set(object, field->name, unwrapped(field->type, jv_get(value, field->name)));
	return object;
}

TEST(files_and_records_of_the_java_library_decode_to_their_values)
{
	const Jv *files = corpus_read("avro-data.jsonl");
	int nrecords = 0;

	if (files == NULL)
		return;
	for (int i = 0; i < files->count; i++)
	{
		const Schema *schema = schema_with(jv_get_text(files->items[i], "schema"), NULL);
		const Jv *records = jv_get(files->items[i], "records");
		Bytes lines = {0};

		test_case("%s", jv_get_text(files->items[i], "name"));
		for (int j = 0; j < records->count; j++, nrecords++)
		{
			const Jv *json = jv_get(records->items[j], "json");
			const char *hex = jv_get_text(records->items[j], "hex");
			const char *expected = jv_text(unwrapped(avro_root(schema), json));
			Bytes bytes = from_hex(hex);
			Bytes out = {0};

			CHECK_TEXT(jv_text(avro_format.decode(schema, NULL, NULL, bytes.data, bytes.length)),
					   expected);
			avro_format.encode(schema, NULL, json, &out);
			CHECK_TEXT(to_hex(&out), hex);
			bytes_printf(&lines, "%s\n", expected);
		}
		CHECK_TEXT(read_all(from_base64(jv_get_text(files->items[i], "container_base64"))),
				   lines.data);
	}
	CHECK(nrecords >= 21);
}

/* The numbers from 0 up, in blocks of 200 bytes. */
static Bytes
written_by_avro_c(const char *codec, int count)
{
	char *data;
	size_t length;
	FILE *stream = open_memstream(&data, &length);
	avro_file_writer_t writer;
	avro_value_t value;
	Bytes file = {0};

	CHECK_INT(avro_file_writer_create_with_codec_fp(stream, "", 0, avro_schema_int(), &writer,
													codec, 200),
			  0);
	avro_generic_int_new(&value, 0);
	for (int i = 0; i < count; i++)
	{
		avro_value_set_int(&value, i);
		avro_file_writer_append_value(writer, &value);
	}
	avro_value_decref(&value);
	avro_file_writer_close(writer);
	fclose(stream);
	bytes_append(&file, data, length);
	free(data);
	return file;
}

static const char *const codecs[] = {"null", "deflate", "snappy", "lzma"};

TEST(every_codec_is_read_across_blocks)
{
	Bytes expected = {0};

	for (int i = 0; i < 300; i++)
		bytes_printf(&expected, "%d\n", i);
	for (int i = 0; i < lengthof(codecs); i++)
	{
		test_case("%s", codecs[i]);
		CHECK_TEXT(read_all(written_by_avro_c(codecs[i], 300)), expected.data);
		CHECK_TEXT(read_all(written_by_avro_c(codecs[i], 0)), "");
	}
}

static void
put_counted(Bytes *file, const char *data, size_t length)
{
	avro_put_long(file, (int64_t) length);
	bytes_append(file, data, length);
}

static Bytes
file_of(const char *schema, const char *codec, int64_t count, Bytes block)
{
	const char *header[] = {"avro.schema", requote(schema), "avro.codec", codec};
	Bytes file = {0};

	bytes_append_text(&file, "Obj\x01\x04");
	for (int i = 0; i < lengthof(header); i++)
		put_counted(&file, header[i], strlen(header[i]));
	bytes_append(&file, "\0" SYNC, 17);
	avro_put_long(&file, count);
	put_counted(&file, block.data, block.length);
	bytes_append_text(&file, SYNC);
	return file;
}

TEST(a_damaged_file_gets_an_error_that_names_the_damage)
{
	Bytes file = file_of("'int'", "null", 2, from_hex("0204"));

	CHECK_TEXT(read_all(file), "1\n2\n");
	file.data[file.length - 1] = 'x';
	CHECK_FAULT(FAULT_INVALID_PAYLOAD, "sync marker", read_all(file));
	file.length--;
	CHECK_FAULT(FAULT_INVALID_PAYLOAD, "ends too soon", read_all(file));
	CHECK_FAULT(FAULT_INVALID_PAYLOAD, "not an Avro container", read_all(from_hex("4f62")));
	CHECK_FAULT(FAULT_INVALID_PAYLOAD, "no schema",
				read_all(from_hex("4f626a01 00 00112233445566778899aabbccddeeff")));
	CHECK_FAULT(FAULT_INVALID_PAYLOAD, "schema is not valid",
				read_all(file_of("'Int'", "null", 0, from_hex(""))));
	CHECK_FAULT(FAULT_INVALID_PAYLOAD, "\"brotli\", is not supported",
				read_all(file_of("'int'", "brotli", 0, from_hex(""))));
	CHECK_FAULT(FAULT_INVALID_PAYLOAD, "left over",
				read_all(file_of("'int'", "null", 1, from_hex("0204"))));
	CHECK_FAULT(FAULT_INVALID_PAYLOAD, "block 1 at byte 2",
				read_all(file_of("'int'", "null", 3, from_hex("0204"))));
	CHECK_FAULT(FAULT_INVALID_PAYLOAD, "negative count",
				read_all(file_of("'int'", "null", -1, from_hex(""))));
	CHECK_FAULT(FAULT_OVER_LIMIT, "more records",
				read_all(file_of("'null'", "null", 1000000000, from_hex(""))));
	for (int i = 1; i < lengthof(codecs); i++)
	{
		test_case("%s", codecs[i]);
		CHECK_FAULT(FAULT_INVALID_PAYLOAD, "block 1 is not valid",
					read_all(file_of("'int'", codecs[i], 1, from_hex(""))));
		CHECK_FAULT(FAULT_INVALID_PAYLOAD, "block 1 is not valid",
					read_all(file_of("'int'", codecs[i], 1, from_hex("07ffff"))));
		CHECK_FAULT(FAULT_INVALID_PAYLOAD, "block 1 is not valid",
					read_all(file_of("'int'", codecs[i], 1, from_hex("07ffffffffffff"))));
	}
}

/* Raw deflate of so many MiB of zeros.  A full flush makes a piece that can be repeated. */
static Bytes
deflated_zeros(int mebibytes)
{
	unsigned char piece[4096];
	z_stream stream = {.next_in = host_alloc(1 << 20),
					   .avail_in = 1 << 20,
					   .next_out = piece,
					   .avail_out = sizeof(piece)};
	Bytes block = {0};

	deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -15, 8, Z_DEFAULT_STRATEGY);
	deflate(&stream, Z_FULL_FLUSH);
	for (int i = 0; i < mebibytes; i++)
		bytes_append(&block, piece, stream.total_out);
	deflateEnd(&stream);
	bytes_append(&block, "\x03\x00", 2);
	return block;
}

TEST(a_compression_bomb_is_stopped_and_the_allocator_put_back)
{
	avro_allocator_t allocator = AVRO_CURRENT_ALLOCATOR.alloc;

	CHECK_INT(strlen(read_all(file_of(FIXED(1048576), "deflate", 2, deflated_zeros(2)))),
			  2 * (2 * 1048576 + 6));
	CHECK_FAULT(FAULT_OVER_LIMIT, "64 MiB",
				read_all(file_of("'int'", "deflate", 1, deflated_zeros(2000))));
	CHECK_FAULT(FAULT_OVER_LIMIT, "64 MiB",
				read_all(file_of("'int'", "snappy", 1, from_hex("ffffffff0f 00000000"))));
	CHECK(AVRO_CURRENT_ALLOCATOR.alloc == allocator);
}
