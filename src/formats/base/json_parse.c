/*
 * json_parse.c
 *	  JSON text to values, through jansson.
 *
 * jansson rounds numbers and refuses comments, so one pass goes before it.  That
 * pass blanks the comments, and sets each number aside that is not a short
 * integer, leaving in its place a real whose value is the number's position in
 * the list.  Text that needs neither is parsed where it lies.
 *
 * This is the only file that includes jansson.
 */
#include "formats/base/format.h"

#include <setjmp.h>
#include <string.h>

#include "formats/base/text_place.h"

/* PostgreSQL exports a json_object of its own, and calling that would crash. */
#define json_object json_object_must_not_be_called
#include <jansson.h>
#undef json_object

/* Any integer of this many characters fits in 64 bits. */
#define SHORT_INTEGER 18

#define SCRATCH_BLOCK_SIZE 8000

/* A token that jansson does not get to see. */
typedef struct SetAside
{
	Jv *value;
	size_t text_end;	 /* where it ends in the caller's text */
	size_t prepared_end; /* where its stand-in ends in what jansson reads */
} SetAside;

typedef struct Input
{
	const char *text;
	size_t length;
	JvSyntax syntax;
	Bytes prepared; /* empty while nothing has had to change */
	size_t copied;	/* how much of the text "prepared" accounts for */
	SetAside *set_aside;
	int nset_aside;
} Input;

typedef struct ScratchBlock
{
	struct ScratchBlock *previous;
	char data[];
} ScratchBlock;

/* Holds jansson's tree, which is dropped whole.  Its allocator takes no argument. */
static struct
{
	ScratchBlock *block;
	char *next;
	size_t left;
	jmp_buf out_of_memory;
} scratch;

__attribute__((noreturn)) static void
raise_at(const Input *input, FaultKind kind, size_t offset, const char *problem)
{
	int line = 1;
	int column = 1;

	for (size_t i = 0; i < offset && i < input->length; i++)
	{
		if (input->text[i] == '\n')
		{
			line++;
			column = 1;
		}
		else if ((input->text[i] & 0xC0) != 0x80)
			column++;
	}
	fault_site_at((TextPlace){line, column});
	host_raise(kind, "invalid JSON at line %d, column %d: %s", line, column, problem);
}

/* Start a replacement of the text from "start" to "end". */
static void
cut_out(Input *input, size_t start, size_t end)
{
	bytes_append(&input->prepared, input->text + input->copied, start - input->copied);
	input->copied = end;
}

static void
set_aside(Input *input, size_t start, size_t end, Jv *value)
{
	host_check();
	cut_out(input, start, end);
	bytes_printf(&input->prepared, " %d.0 ", input->nset_aside);
	*ARRAY_PUSH(input->set_aside, input->nset_aside) =
		(SetAside){value, end, input->prepared.length};
}

/* Each of the next functions takes the offset of a token, and returns the one after it. */
static size_t
pass_string(const Input *input, size_t at)
{
	const char *end = input->text + input->length;
	const char *quote = input->text + at;

	while ((quote = memchr(quote + 1, '"', end - quote - 1)) != NULL)
	{
		const char *escapes = quote;

		while (escapes[-1] == '\\')
			escapes--;
		if ((quote - escapes) % 2 == 0)
			return quote - input->text + 1;
	}
	return input->length;
}

static size_t
pass_comment(Input *input, size_t start)
{
	const char *text = input->text;
	size_t end = start + 2;

	if (end > input->length || (text[start + 1] != '/' && text[start + 1] != '*'))
		return start + 1;
	if (!input->syntax.comments)
		raise_at(input, input->syntax.fault, start, "comments are not allowed");
	if (text[start + 1] == '/')
	{
		while (end < input->length && text[end] != '\n' && text[end] != '\r')
			end++;
	}
	else
	{
		while (end + 1 < input->length && (text[end] != '*' || text[end + 1] != '/'))
			end++;
		end += 2;
		if (end > input->length)
			raise_at(input, input->syntax.fault, start, "the comment is never closed");
	}
	cut_out(input, start, end);
	for (size_t i = start; i < end; i++)
		bytes_append_char(&input->prepared, ' ');
	return end;
}

static bool
next_is(const Input *input, size_t at, char one, char other)
{
	return at < input->length && (input->text[at] == one || input->text[at] == other);
}

static size_t
pass_digits(const Input *input, size_t start)
{
	size_t at = start;

	while (at < input->length && input->text[at] >= '0' && input->text[at] <= '9')
		at++;
	if (at == start)
		raise_at(input, input->syntax.fault, at, "a digit is missing from the number");
	return at;
}

static size_t
pass_number(Input *input, size_t start)
{
	size_t digits = start + (input->text[start] == '-');
	size_t integer_end = pass_digits(input, digits);
	size_t end = integer_end;

	if (input->text[digits] == '0' && integer_end > digits + 1)
		raise_at(input, input->syntax.fault, start, "a number cannot have leading zeros");
	if (next_is(input, end, '.', '.'))
		end = pass_digits(input, end + 1);
	if (next_is(input, end, 'e', 'E'))
		end = pass_digits(input, end + 1 + next_is(input, end + 1, '+', '-'));
	if (end != integer_end || end - start > SHORT_INTEGER)
		set_aside(input, start, end, jv_number(string_copy(input->text + start, end - start)));
	return end;
}

/* Returns "start" if there is no such word there. */
static size_t
pass_non_finite(Input *input, size_t start)
{
	static const char *const words[] = {"NaN", "Infinity", "-Infinity"};

	for (size_t i = 0; input->syntax.non_finite && i < sizeof(words) / sizeof(words[0]); i++)
	{
		size_t end = start + strlen(words[i]);

		if (end <= input->length && memcmp(input->text + start, words[i], end - start) == 0)
		{
			set_aside(input, start, end, jv_string(words[i]));
			return end;
		}
	}
	return start;
}

static size_t
pass_scalar(Input *input, size_t start)
{
	char c = input->text[start];
	size_t end = pass_non_finite(input, start);

	if (end > start)
		return end;
	if (c == '-' || (c >= '0' && c <= '9'))
		return pass_number(input, start);

	/* A word is jansson's to judge. */
	for (end++; end < input->length && input->text[end] >= 'a' && input->text[end] <= 'z';)
		end++;
	return end;
}

static void
prepare(Input *input)
{
	int depth = 0;

	for (size_t at = 0; at < input->length;)
	{
		switch (input->text[at])
		{
			case ' ':
			case '\t':
			case '\r':
			case '\n':
			case ',':
			case ':':
				at++;
				continue;
			case '/':
				at = pass_comment(input, at);
				continue;
			case '[':
			case '{':
				if (++depth > MAX_NESTING)
					raise_at(input, FAULT_OVER_LIMIT, at,
							 string_printf("nesting is over the limit of %d levels", MAX_NESTING));
				at++;
				break;
			case ']':
			case '}':
				depth--;
				at++;
				break;
			case '"':
				at = pass_string(input, at);
				break;
			case '\0':
				raise_at(input, input->syntax.fault, at, "unexpected zero byte; is this UTF-16?");
			default:
				at = pass_scalar(input, at);
		}
		if (depth <= 0 && input->syntax.trailing_text && at < input->length)
			input->length = at;
	}
	if (input->prepared.data != NULL)
		cut_out(input, input->length, input->length);
}

/* Jumps rather than return NULL, which jansson's lexer does not always check for. */
static void *
scratch_alloc(size_t size)
{
	size = (size + 7) & ~(size_t) 7;
	if (size > scratch.left)
	{
		size_t capacity = size > SCRATCH_BLOCK_SIZE ? size : SCRATCH_BLOCK_SIZE;
		ScratchBlock *block = host_try_alloc(sizeof(ScratchBlock) + capacity);

		if (block == NULL)
			longjmp(scratch.out_of_memory, 1);
		block->previous = scratch.block;
		scratch.block = block;
		scratch.next = block->data;
		scratch.left = capacity;
	}
	scratch.next += size;
	scratch.left -= size;
	return scratch.next - size;
}

static void
scratch_ignore_free(void *block)
{
	(void) block;
}

static void
scratch_release(void)
{
	while (scratch.block != NULL)
	{
		ScratchBlock *block = scratch.block;

		scratch.block = block->previous;
		host_free(block);
	}
}

/* jansson's allocator is process-wide, so nothing may jump out of here before it is put back. */
static json_t *
load(const char *text, size_t length, json_error_t *error)
{
	json_malloc_t their_alloc;
	json_free_t their_free;

	scratch.block = NULL;
	scratch.left = 0;
	json_get_alloc_funcs(&their_alloc, &their_free);
	if (setjmp(scratch.out_of_memory) != 0)
	{
		json_set_alloc_funcs(their_alloc, their_free);
		scratch_release();
		host_raise(FAULT_OVER_LIMIT, "there is not enough memory to parse the JSON");
	}
	json_set_alloc_funcs(scratch_alloc, scratch_ignore_free);

	json_t *tree = json_loadb(text, length, JSON_DECODE_ANY | JSON_ALLOW_NUL, error);

	json_set_alloc_funcs(their_alloc, their_free);
	return tree;
}

/* Give jansson's complaint at its place in the caller's text. */
__attribute__((noreturn)) static void
raise_syntax_error(const Input *input, json_error_t *error)
{
	size_t position = error->position;
	size_t end = position;
	char *quotation = strstr(error->text, " near '");

	for (int i = 0; i < input->nset_aside && input->set_aside[i].prepared_end <= position + 1; i++)
	{
		const SetAside *token = &input->set_aside[i];
		bool is_culprit = position < token->prepared_end;

		end = token->text_end + (is_culprit ? 0 : position - token->prepared_end);
		if (is_culprit && quotation != NULL)
			*quotation = '\0';
	}
	if (json_error_code(error) == json_error_invalid_utf8)
		raise_at(input, input->syntax.fault, end, "the text is not valid UTF-8");
	error->text[utf8_valid_length(error->text, strlen(error->text))] = '\0';
	raise_at(input, input->syntax.fault, end > 0 ? end - 1 : 0, error->text);
}

static Jv *convert(const Input *input, json_t *node);

/* Most values are strings, so each shares one block with its text. */
static Jv *
convert_string(json_t *node)
{
	size_t length = json_string_length(node);
	Jv *string = host_realloc(NULL, sizeof(Jv) + length + 1);

	*string = (Jv){.kind = JV_STRING, .length = length};
	string->text = memcpy(string + 1, json_string_value(node), length + 1);
	return string;
}

static Jv *
convert_array(const Input *input, json_t *node)
{
	Jv *array = jv_array();
	size_t count = json_array_size(node);

	host_check();
	for (size_t i = 0; i < count; i++)
		jv_append(array, convert(input, json_array_get(node, i)));
	return array;
}

static Jv *
convert_object(const Input *input, json_t *node)
{
	Jv *object = jv_object();

	host_check();
	for (void *at = json_object_iter(node); at != NULL; at = json_object_iter_next(node, at))
	{
		const char *key = json_object_iter_key(at);
		size_t length = strlen(key);

		jv_add(object, string_copy(key, length), length,
			   convert(input, json_object_iter_value(at)));
	}
	return object;
}

static Jv *
convert(const Input *input, json_t *node)
{
	switch (json_typeof(node))
	{
		case JSON_OBJECT:
			return convert_object(input, node);
		case JSON_ARRAY:
			return convert_array(input, node);
		case JSON_STRING:
			return convert_string(node);
		case JSON_INTEGER:
			return jv_integer(json_integer_value(node));
		case JSON_REAL:
			return input->set_aside[(int) json_real_value(node)].value;
		case JSON_NULL:
			return jv_null();
		default:
			return jv_boolean(json_is_true(node));
	}
}

Jv *
jv_parse(const char *text, size_t length, JvSyntax syntax)
{
	Input input = {.text = text, .length = length, .syntax = syntax};
	json_error_t error;

	if (length >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0)
	{
		input.text += 3;
		input.length -= 3;
	}
	if (length >= 2 && (memcmp(text, "\xFF\xFE", 2) == 0 || memcmp(text, "\xFE\xFF", 2) == 0))
		raise_at(&input, syntax.fault, 0, "the text is UTF-16, and must be UTF-8");
	if (input.length == 0)
		raise_at(&input, syntax.fault, 0, "the text is empty");
	prepare(&input);

	json_t *tree = input.prepared.data != NULL
					   ? load(input.prepared.data, input.prepared.length, &error)
					   : load(input.text, input.length, &error);
	Jv *value = tree != NULL ? convert(&input, tree) : NULL;

	scratch_release();
	if (value == NULL)
		raise_syntax_error(&input, &error);
	if (input.prepared.data != NULL)
		host_free(input.prepared.data);
	return value;
}
