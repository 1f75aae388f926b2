/*
 * subject.c
 *	  Subject names, contexts, and the scopes of config and mode records.
 */
#include "postgres.h"

#include "backend/refusal.h"
#include "catalog/subject.h"

static bool
is_qualified(const char *text)
{
	return text[0] == ':' && text[1] == '.';
}

Subject
subject_of(const char *context, const char *name)
{
	/* A bare name that looks qualified would be read back as another subject. */
	bool bare = strcmp(context, DEFAULT_CONTEXT) == 0 && name[0] != '\0' && !is_qualified(name);

	return (Subject){context, name, bare ? name : psprintf(":%s:%s", context, name)};
}

Subject
subject_parse_in(const char *context, const char *text)
{
	if (!is_qualified(text))
		return subject_of(context, text);

	size_t length = strcspn(text + 1, ":");
	const char *end = text + 1 + length;

	return subject_of(pnstrdup(text + 1, length), *end == ':' ? end + 1 : end);
}

Subject
subject_parse(const char *text)
{
	return subject_parse_in(DEFAULT_CONTEXT, text);
}

const char *
context_parse(const char *text)
{
	const char *start = text[0] == ':' ? text + 1 : text;
	size_t length = strcspn(start, ":");

	if (start[length] == ':' && start[length + 1] != '\0')
		refuse(REFUSE_INVALID_ARGUMENT, psprintf("context \"%s\" has a colon in its name", text));
	return psprintf("%s%.*s", start[0] == '.' ? "" : ".", (int) length, start);
}

bool
has_control_character(const char *text)
{
	for (const unsigned char *c = (const unsigned char *) text; *c != '\0'; c++)
		if (*c < 0x20 || *c == 0x7F || (*c == 0xC2 && c[1] <= 0x9F))
			return true;
	return false;
}

void
scope_check(Subject scope)
{
	size_t length = strlen(scope.qualified);

	if (length > MAX_SUBJECT_BYTES)
		refuse(REFUSE_OVER_LIMIT,
			   psprintf("the subject name is %zu bytes long, and the limit is %d", length,
						MAX_SUBJECT_BYTES));
	if (has_control_character(scope.qualified))
		refuse(REFUSE_INVALID_SUBJECT, scope.qualified, "it has a control character");
	if (strcmp(scope.name, "__GLOBAL") == 0 || strcmp(scope.name, "__EMPTY") == 0)
		refuse(REFUSE_INVALID_SUBJECT, scope.qualified, "the name is reserved");
	if (strncmp(scope.qualified, ":*:", 3) == 0)
		refuse(REFUSE_INVALID_SUBJECT, scope.qualified, ":*: stands for every context");
	if (strcmp(scope.context, GLOBAL_CONTEXT) == 0 && scope.name[0] != '\0')
		refuse(REFUSE_INVALID_SUBJECT, scope.qualified, "the context .__GLOBAL holds no subjects");
}

void
subject_check(Subject subject)
{
	scope_check(subject);
	if (subject.name[0] == '\0')
		refuse(REFUSE_INVALID_SUBJECT, subject.qualified, "the name is empty");
}

Subject
scope_as_stored(const char *text)
{
	if (text == NULL)
		refuse(REFUSE_NULL_ARGUMENT, "scope");

	Subject scope = subject_parse(text);

	scope_check(scope);
	if (strcmp(scope.qualified, text) != 0)
		refuse(REFUSE_INVALID_SUBJECT, text, psprintf("write it as \"%s\"", scope.qualified));
	return scope;
}
