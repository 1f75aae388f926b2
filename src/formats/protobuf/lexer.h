/*
 * lexer.h
 *	  The tokens of .proto text.
 */
#ifndef SCHEMAREG_PROTOBUF_LEXER_H
#define SCHEMAREG_PROTOBUF_LEXER_H

#include "formats/protobuf/model.h"

typedef enum TokenKind
{
	TOKEN_END,
	TOKEN_WORD,
	TOKEN_NUMBER, /* without its sign */
	TOKEN_STRING, /* with its quotes and escapes */
	TOKEN_SYMBOL,
} TokenKind;

/* Copy it to look ahead. */
typedef struct Lexer
{
	TokenKind kind;
	const char *token;
	size_t length;
	Place place;
	const char *end;
} Lexer;

/* The text ends in a zero byte. */
extern Lexer lexer_start(const ProtoFile *file, const char *text, size_t length);
extern void lexer_next(Lexer *lexer);
extern Lexer lexer_peek(const Lexer *lexer);

/* Test for, step over or insist on a word or a symbol. */
extern bool lexer_at(const Lexer *lexer, const char *text);
extern bool lexer_accept(Lexer *lexer, const char *text);
extern void lexer_expect(Lexer *lexer, const char *text);
extern void lexer_unexpected(const Lexer *lexer, const char *wanted) __attribute__((noreturn));

/* Each takes its tokens, or says that it expected "wanted". */
extern char *lexer_word(Lexer *lexer, const char *wanted);
extern char *lexer_dotted_name(Lexer *lexer, const char *wanted);
extern Literal lexer_string(Lexer *lexer, const char *wanted);
extern const char *lexer_text(Lexer *lexer, const char *wanted);
extern int lexer_integer(Lexer *lexer, const char *wanted);

/* Whether the text would be read as one word. */
extern bool lexer_is_word(const char *text, size_t length);

/* Whether this byte is the last of a line's end: LF, CRLF or CR. */
extern bool lexer_ends_line(const char *at);

#endif
