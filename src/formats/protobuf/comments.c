/*
 * comments.c
 *	  Which comment of a .proto text is about which field.
 *
 * As protoc has it, a field's leading comment is the last block above it, unless a
 * blank line parts them, and a comment that starts on the line where a statement
 * ends trails that statement.  A field's doc is the two together.
 */
#include "formats/protobuf/comments.h"

#include <string.h>

#include "formats/base/outline.h"
#include "formats/protobuf/lexer.h"

/* The comments between two tokens. */
typedef struct Gap
{
	Bytes trailing; /* of the token before */
	Bytes leading;	/* of the token after */
} Gap;

static bool
is_blank(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

/* Add one line, without the run of "marker" and the one space that it starts with. */
static void
add_line(Bytes *comment, const char *start, const char *end, char marker)
{
	while (start < end && marker == '*' && is_blank(*start))
		start++;
	while (start < end && *start == marker)
		start++;
	start += start < end && *start == ' ';
	while (end > start && is_blank(end[-1]))
		end--;

	if (comment->length > 0)
		bytes_append_char(comment, '\n');
	bytes_append(comment, start, end - start);
}

/* Add the comment that starts at "at", and return its end.  The lexer has seen that it has one. */
static const char *
add_comment(Bytes *comment, const char *at)
{
	if (at[1] == '/')
	{
		const char *end = at + strcspn(at, "\r\n");

		add_line(comment, at, end, '/');
		return end;
	}

	const char *end = strstr(at + 2, "*/");

	for (at += 2; at < end;)
	{
		const char *stop = at;

		while (stop < end && !lexer_ends_line(stop))
			stop++;
		add_line(comment, at, stop, '*');
		at = stop + 1;
	}
	return end + 2;
}

static Gap
read_gap(const char *at, const char *end)
{
	Gap gap = {0};
	bool on_first_line = true;
	bool after_block = false;
	int line_ends = 0; /* since the last comment */

	while (at < end)
	{
		if (*at != '/')
		{
			line_ends += lexer_ends_line(at++);
			on_first_line = on_first_line && line_ends == 0;
			continue;
		}

		/* Only line comments on adjacent lines make one block. */
		if (line_ends > 1 || after_block || at[1] == '*')
			gap.leading = (Bytes){0};
		after_block = at[1] == '*';
		at = add_comment(on_first_line ? &gap.trailing : &gap.leading, at);
		line_ends = 0;
	}
	if (line_ends > 1)
		gap.leading = (Bytes){0};
	return gap;
}

static void
attach(Declaration *field, Bytes comment)
{
	while (comment.length > 0 && comment.data[comment.length - 1] == '\n')
		bytes_truncate(&comment, comment.length - 1);
	if (comment.length > 0)
		field->comment = field->comment == NULL
							 ? comment.data
							 : string_printf("%s\n%s", field->comment, comment.data);
}

void
proto_attach_comments(const ProtoFile *file, const char *text, const Map *fields)
{
	Lexer lexer = lexer_start(file, text, strlen(text));
	const char *gap_start = lexer.token;
	Declaration *open = NULL; /* the field whose statement this is */
	bool has_ended = false;	  /* the token before was its last */
	int brackets = 0;

	for (; lexer.kind != TOKEN_END; lexer_next(&lexer))
	{
		TextPlace place = {lexer.place.line, lexer.place.column};
		Declaration *starting = map_get(fields, &place, sizeof(place));
		Gap gap = has_ended || starting != NULL ? read_gap(gap_start, lexer.token) : (Gap){0};

		host_check();
		if (has_ended)
		{
			attach(open, gap.trailing);
			open = NULL;
		}
		if (starting != NULL && open == NULL)
		{
			attach(starting, gap.leading);
			open = starting;
		}
		brackets += lexer_at(&lexer, "[") - lexer_at(&lexer, "]");
		has_ended =
			open != NULL && brackets == 0 && (lexer_at(&lexer, ";") || lexer_at(&lexer, "{"));
		gap_start = lexer.token + lexer.length;
	}
}
