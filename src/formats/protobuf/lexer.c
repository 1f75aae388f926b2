/*
 * lexer.c
 *	  Splitting .proto text into tokens, as protoc does.
 *
 * Confluent also lets a word hold hyphens.  They are read here, so that what it
 * stored can be imported, and refused by the strict checks.
 */
#include <string.h>

#include "formats/protobuf/lexer.h"
#include "formats/protobuf/literal.h"

#define LONGEST_QUOTATION 40

static bool
is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static bool
is_letter(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static size_t
word_length(const char *text)
{
	size_t length = 0;

	if (!is_letter(text[0]))
		return 0;
	while (is_letter(text[length]) || is_digit(text[length]) || text[length] == '-')
		length++;
	return length;
}

bool
lexer_is_word(const char *text, size_t length)
{
	return length > 0 && word_length(text) == length;
}

bool
lexer_ends_line(const char *at)
{
	return at[0] == '\n' || (at[0] == '\r' && at[1] != '\n');
}

/*
 * Move on by some bytes.  Columns count characters.
 */
static void
advance(Lexer *lexer, size_t length)
{
	for (const char *stop = lexer->token + length; lexer->token < stop; lexer->token++)
	{
		char c = *lexer->token;

		if (lexer_ends_line(lexer->token))
		{
			lexer->place.line++;
			lexer->place.column = 1;
		}
		else if ((c & 0xC0) != 0x80)
			lexer->place.column++;
	}
}

static void
skip_block_comment(Lexer *lexer)
{
	const char *c = lexer->token + 2;

	while (c < lexer->end && !(c[0] == '*' && c[1] == '/'))
		c++;
	if (c == lexer->end)
		proto_invalid(&lexer->place, "unterminated comment");
	advance(lexer, c + 2 - lexer->token);
}

static void
skip_blanks(Lexer *lexer)
{
	for (;;)
	{
		const char *c = lexer->token;

		if (c[0] == ' ' || (c[0] >= '\t' && c[0] <= '\r'))
			advance(lexer, 1);
		else if (c[0] == '/' && c[1] == '/')
			advance(lexer, strcspn(c, "\r\n"));
		else if (c[0] == '/' && c[1] == '*')
			skip_block_comment(lexer);
		else
			return;
	}
}

static size_t
number_length(const Lexer *lexer)
{
	const char *text = lexer->token;
	size_t length = literal_number_length(text);

	if (is_letter(text[length]) || is_digit(text[length]) || text[length] == '.')
		proto_invalid(&lexer->place, "malformed number");
	return length;
}

static size_t
string_length(const Lexer *lexer)
{
	const char *c = lexer->token + 1;

	for (; c < lexer->end && *c != *lexer->token && *c != '\n'; c++)
		if (*c == '\\' && c + 1 < lexer->end)
			c++;
	if (c == lexer->end || *c == '\n')
		proto_invalid(&lexer->place, "unterminated string");
	return c + 1 - lexer->token;
}

static void
refuse_character(const Lexer *lexer)
{
	const char *c = lexer->token;
	size_t length = 1;

	while (length < 4 && (c[length] & 0xC0) == 0x80)
		length++;
	if (length > 1 && utf8_valid_length(c, length) == length)
		proto_invalid(&lexer->place, "unexpected character \"%.*s\"", (int) length, c);
	proto_invalid(&lexer->place, "unexpected byte 0x%02X", (unsigned char) *c);
}

void
lexer_next(Lexer *lexer)
{
	advance(lexer, lexer->length);
	skip_blanks(lexer);

	const char *c = lexer->token;

	lexer->kind = TOKEN_SYMBOL;
	lexer->length = 1;
	if (c == lexer->end)
	{
		lexer->kind = TOKEN_END;
		lexer->length = 0;
	}
	else if (is_letter(*c))
	{
		lexer->kind = TOKEN_WORD;
		lexer->length = word_length(c);
	}
	else if (is_digit(*c) || (*c == '.' && is_digit(c[1])))
	{
		lexer->kind = TOKEN_NUMBER;
		lexer->length = number_length(lexer);
	}
	else if (*c == '"' || *c == '\'')
	{
		lexer->kind = TOKEN_STRING;
		lexer->length = string_length(lexer);
	}
	else if ((unsigned char) *c < ' ' || (unsigned char) *c > '~')
		refuse_character(lexer);
}

Lexer
lexer_start(const ProtoFile *file, const char *text, size_t length)
{
	Lexer lexer = {.token = text, .end = text + length, .place = {file, 1, 1}};

	if (strncmp(text, "\xEF\xBB\xBF", 3) == 0)
		lexer.token += 3;
	lexer_next(&lexer);
	return lexer;
}

Lexer
lexer_peek(const Lexer *lexer)
{
	Lexer ahead = *lexer;

	lexer_next(&ahead);
	return ahead;
}

bool
lexer_at(const Lexer *lexer, const char *text)
{
	return lexer->token[0] == text[0] && lexer->length == strlen(text) &&
		   memcmp(lexer->token, text, lexer->length) == 0;
}

bool
lexer_accept(Lexer *lexer, const char *text)
{
	if (!lexer_at(lexer, text))
		return false;
	lexer_next(lexer);
	return true;
}

void
lexer_expect(Lexer *lexer, const char *text)
{
	if (!lexer_accept(lexer, text))
		lexer_unexpected(lexer, string_printf("\"%s\"", text));
}

void
lexer_unexpected(const Lexer *lexer, const char *wanted)
{
	if (lexer->kind == TOKEN_END)
		proto_invalid(&lexer->place, "expected %s but found the end of the text", wanted);
	if (lexer->kind == TOKEN_STRING)
		proto_invalid(&lexer->place, "expected %s but found a string", wanted);
	proto_invalid(&lexer->place, "expected %s but found \"%.*s\"", wanted,
				  lexer->length > LONGEST_QUOTATION ? LONGEST_QUOTATION : (int) lexer->length,
				  lexer->token);
}

char *
lexer_word(Lexer *lexer, const char *wanted)
{
	if (lexer->kind != TOKEN_WORD)
		lexer_unexpected(lexer, wanted);

	char *word = string_copy(lexer->token, lexer->length);

	lexer_next(lexer);
	return word;
}

/*
 * Words joined by dots, perhaps with one in front.
 */
char *
lexer_dotted_name(Lexer *lexer, const char *wanted)
{
	Bytes name = {0};

	if (!lexer_at(lexer, "."))
	{
		char *word = lexer_word(lexer, wanted);

		if (!lexer_at(lexer, "."))
			return word;
		bytes_append_text(&name, word);
	}
	while (lexer_accept(lexer, "."))
	{
		bytes_append_char(&name, '.');
		bytes_append_text(&name, lexer_word(lexer, wanted));
	}
	return bytes_text(&name);
}

/*
 * Adjacent strings are one.
 */
Literal
lexer_string(Lexer *lexer, const char *wanted)
{
	Bytes value = {0};

	if (lexer->kind != TOKEN_STRING)
		lexer_unexpected(lexer, wanted);
	for (; lexer->kind == TOKEN_STRING; lexer_next(lexer))
		literal_unescape(&value, lexer->token + 1, lexer->length - 2);
	return literal_string(bytes_text(&value), value.length);
}

/*
 * A string that must be text, such as a name.
 */
const char *
lexer_text(Lexer *lexer, const char *wanted)
{
	Place place = lexer->place;
	Literal value = lexer_string(lexer, wanted);

	if (!literal_is_text(&value))
		proto_invalid(&place, "%s must be UTF-8 without a zero byte", wanted);
	return value.text;
}

int
lexer_integer(Lexer *lexer, const char *wanted)
{
	bool negative = lexer_accept(lexer, "-");
	uint64_t magnitude;

	if (lexer->kind != TOKEN_NUMBER)
		lexer_unexpected(lexer, wanted);
	if (!literal_magnitude(lexer->token, lexer->length, &magnitude) ||
		magnitude > (uint64_t) INT32_MAX + negative)
		lexer_unexpected(lexer, string_printf("%s, a 32-bit integer,", wanted));
	lexer_next(lexer);
	return (int) (negative ? -(int64_t) magnitude : (int64_t) magnitude);
}
