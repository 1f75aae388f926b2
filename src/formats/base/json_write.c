/*
 * json_write.c
 *	  JSON values as compact text.
 */
#include "formats/base/json.h"

static const bool needs_escape[256] = {[0 ... ' ' - 1] = true, ['"'] = true, ['\\'] = true};

static void
write_escape(Bytes *out, unsigned char c)
{
	static const char letters[] = {['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n', ['\f'] = 'f',
								   ['\r'] = 'r', ['"'] = '"',  ['\\'] = '\\'};

	if (letters[c] != '\0')
		bytes_append(out, (char[]){'\\', letters[c]}, 2);
	else
		bytes_printf(out, "\\u%04X", c);
}

void
jv_write_string(Bytes *out, const char *text, size_t length)
{
	size_t written = 0;

	bytes_reserve(out, length + 2);
	bytes_append_char(out, '"');
	for (size_t i = 0; i < length; i++)
	{
		unsigned char c = text[i];

		if (!needs_escape[c])
			continue;
		bytes_append(out, text + written, i - written);
		write_escape(out, c);
		written = i + 1;
	}
	if (written < length)
		bytes_append(out, text + written, length - written);
	bytes_append_char(out, '"');
}

/* printf would take longer than all the rest of a message. */
static void
write_integer(Bytes *out, int64_t value)
{
	char text[20];
	char *start = text + sizeof(text);
	uint64_t magnitude = value < 0 ? -(uint64_t) value : (uint64_t) value;

	do
		*--start = (char) ('0' + magnitude % 10);
	while ((magnitude /= 10) > 0);
	if (value < 0)
		*--start = '-';
	bytes_append(out, start, text + sizeof(text) - start);
}

static void
write_container(Bytes *out, const Jv *value)
{
	bool is_array = value->kind == JV_ARRAY;

	host_check();
	bytes_append_char(out, is_array ? '[' : '{');
	for (int i = 0; i < value->count; i++)
	{
		if (i > 0)
			bytes_append_char(out, ',');
		if (!is_array)
		{
			jv_write_string(out, value->members[i].key, value->members[i].key_length);
			bytes_append_char(out, ':');
		}
		jv_write(out, is_array ? value->items[i] : value->members[i].value);
	}
	bytes_append_char(out, is_array ? ']' : '}');
}

void
jv_write(Bytes *out, const Jv *value)
{
	switch (value->kind)
	{
		case JV_NULL:
			bytes_append_text(out, "null");
			break;
		case JV_BOOLEAN:
			bytes_append_text(out, value->boolean ? "true" : "false");
			break;
		case JV_INTEGER:
			write_integer(out, value->integer);
			break;
		case JV_NUMBER:
			bytes_append(out, value->text, value->length);
			break;
		case JV_STRING:
			jv_write_string(out, value->text, value->length);
			break;
		case JV_ARRAY:
		case JV_OBJECT:
			write_container(out, value);
			break;
	}
}

char *
jv_text(const Jv *value)
{
	Bytes out = {0};

	jv_write(&out, value);
	return out.data;
}
