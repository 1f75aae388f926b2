/*
 * target.c
 *	  The path and query of a request, split and decoded.
 *
 * Splitting comes first, so that an escaped slash or ampersand stays text.
 */
#include "postgres.h"

#include "common/string.h"
#include "utils/builtins.h"

#include "backend/refusal.h"
#include "formats/base/buffer.h"
#include "rest/target.h"

static void
refuse_part(const char *kind, int position, const char *fault)
{
	refuse(REFUSE_INVALID_ARGUMENT, psprintf("%s %d of the URL %s", kind, position, fault));
}

/*
 * Undo percent-encoding once.  "kind" and "position" say where a fault is.
 */
static char *
decode(const char *text, size_t length, char plus, const char *kind, int position)
{
	char *decoded = palloc(length + 1);
	size_t used = 0;

	for (size_t i = 0; i < length; i++)
	{
		if (text[i] == '+')
			decoded[used++] = plus;
		else if (text[i] != '%')
			decoded[used++] = text[i];
		else if (i + 2 < length && isxdigit((unsigned char) text[i + 1]) &&
				 isxdigit((unsigned char) text[i + 2]))
		{
			used += hex_decode(text + i + 1, 2, decoded + used);
			i += 2;
		}
		else
			refuse_part(kind, position, "has a % without two hexadecimal digits; write it as %25");
	}
	decoded[used] = '\0';

	if (strlen(decoded) < used)
		refuse_part(kind, position, "has a zero byte");
	if (utf8_valid_length(decoded, used) < used)
		refuse_part(kind, position, "is not UTF-8");
	return decoded;
}

static void
add_parameter(Target *target, const char *pair, size_t length)
{
	const char *equals = memchr(pair, '=', length);
	size_t name_length = equals != NULL ? (size_t) (equals - pair) : length;
	size_t value_start = Min(name_length + 1, length);
	Parameter *parameter = ARRAY_PUSH(target->parameters, target->nparameters);

	parameter->name = decode(pair, name_length, ' ', "parameter", target->nparameters);
	parameter->value =
		decode(pair + value_start, length - value_start, ' ', "parameter", target->nparameters);
}

const char *
target_path(const char *text)
{
	size_t scheme = pg_strncasecmp(text, "http://", 7) == 0	   ? 7
					: pg_strncasecmp(text, "https://", 8) == 0 ? 8
															   : 0;

	return scheme > 0 ? text + scheme + strcspn(text + scheme, "/?") : text;
}

Target
target_parse(const char *text)
{
	Target target = {0};

	text = target_path(text);
	for (text += strspn(text, "/"); *text != '\0' && *text != '?'; text += strspn(text, "/"))
	{
		size_t length = strcspn(text, "/?");
		const char *segment = decode(text, length, '+', "segment", target.nsegments + 1);

		*ARRAY_PUSH(target.segments, target.nsegments) = segment;
		text += length;
	}

	while (*text != '\0')
	{
		size_t length = strcspn(++text, "&");

		if (length > 0)
			add_parameter(&target, text, length);
		text += length;
	}
	return target;
}

bool
integer_parse(const char *text, int *value)
{
	char *end;

	errno = 0;
	*value = strtoint(text, &end, 10);
	return errno == 0 && end != text && *end == '\0' && !isspace((unsigned char) text[0]);
}
