/*
 * string_formats.c
 *	  JSON Schema's "format" as an assertion, each by the grammar of its RFC.
 */
#include "formats/jsonschema/string_formats.h"

#include <arpa/inet.h>
#include <string.h>

#include "formats/base/iso8601.h"
#include "formats/jsonschema/pattern.h"

#define DIGITS "0123456789"
#define HEX DIGITS "abcdefABCDEF"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define URI_PLAIN LETTERS DIGITS "-._~!$&'()*+,;="

#define MINUTES_PER_DAY (24 * 60)

static bool
is_one_of(char c, const char *set)
{
	return c != '\0' && strchr(set, c) != NULL;
}

/* Whether the text starts as the shape does, in which 9 is a digit and x a hex digit. */
static bool
has_shape(const char *text, const char *shape)
{
	for (; *shape != '\0'; text++, shape++)
		if (*shape == '9'	? !is_one_of(*text, DIGITS)
			: *shape == 'x' ? !is_one_of(*text, HEX)
							: *text != *shape)
			return false;
	return true;
}

static int
two_digits(const char *text)
{
	return (text[0] - '0') * 10 + text[1] - '0';
}

static bool
starts_with_date(const char *text)
{
	return has_shape(text, "9999-99-99") && iso_parse(text, 10, ISO_DATE, &(Moment){0});
}

static bool
is_date(const char *text)
{
	return starts_with_date(text) && text[10] == '\0';
}

/* Only the last minute of a day in UTC can have a leap second. */
static bool
is_time(const char *text)
{
	if (!has_shape(text, "99:99:99") || two_digits(text) > 23 || two_digits(text + 3) > 59)
		return false;

	const char *zone = text + 8;
	int minutes = two_digits(text) * 60 + two_digits(text + 3) + MINUTES_PER_DAY;

	if (has_shape(zone, ".9"))
		zone += 1 + strspn(zone + 1, DIGITS);
	if (is_one_of(*zone, "+-") && has_shape(zone + 1, "99:99") && zone[6] == '\0' &&
		two_digits(zone + 1) <= 23 && two_digits(zone + 4) <= 59)
		minutes += (*zone == '+' ? -1 : 1) * (two_digits(zone + 1) * 60 + two_digits(zone + 4));
	else if (!is_one_of(*zone, "Zz") || zone[1] != '\0')
		return false;
	return two_digits(text + 6) <= (minutes % MINUTES_PER_DAY == MINUTES_PER_DAY - 1 ? 60 : 59);
}

static bool
is_date_time(const char *text)
{
	return starts_with_date(text) && is_one_of(text[10], "Tt") && is_time(text + 11);
}

/* Numbers with units, which come in this order.  Gives what follows them. */
static const char *
skip_units(const char *text, const char *units)
{
	for (; *units != '\0'; units++)
	{
		size_t digits = strspn(text, DIGITS);

		if (digits > 0 && text[digits] == *units)
			text += digits + 1;
	}
	return text;
}

static bool
is_duration(const char *text)
{
	if (*text++ != 'P' || *text == '\0')
		return false;
	if (*skip_units(text, "W") == '\0')
		return true;
	text = skip_units(text, "YMD");
	return *text == '\0' ||
		   (*text == 'T' && text[1] != '\0' && *skip_units(text + 1, "HMS") == '\0');
}

static bool
is_uuid(const char *text)
{
	return has_shape(text, "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx") && text[36] == '\0';
}

static bool
is_ipv4(const char *text)
{
	return inet_pton(AF_INET, text, &(struct in_addr){0}) == 1;
}

static bool
is_ipv6(const char *text)
{
	struct in6_addr address;

	return inet_pton(AF_INET6, text, &address) == 1;
}

static bool
is_hostname(const char *text)
{
	if (strlen(text) > 253)
		return false;
	for (;; text++)
	{
		size_t length = strspn(text, LETTERS DIGITS "-");

		if (length == 0 || length > 63 || text[0] == '-' || text[length - 1] == '-')
			return false;
		text += length;
		if (*text != '.')
			return *text == '\0';
	}
}

/* A quoted string, or atoms with dots between.  Gives what follows, or NULL. */
static const char *
skip_local_part(const char *text)
{
	if (*text == '"')
	{
		for (text++; *text != '"'; text += 1 + (*text == '\\'))
			if (*text < ' ' || *text > '~' || (*text == '\\' && text[1] == '\0'))
				return NULL;
		return text + 1;
	}
	for (;; text++)
	{
		size_t length = strspn(text, LETTERS DIGITS "!#$%&'*+-/=?^_`{|}~");

		if (length == 0)
			return NULL;
		text += length;
		if (*text != '.')
			return text;
	}
}

static bool
is_email(const char *text)
{
	const char *domain = skip_local_part(text);

	if (domain == NULL || *domain++ != '@')
		return false;
	if (*domain != '[' || domain[strlen(domain) - 1] != ']')
		return is_hostname(domain);

	const char *address = string_copy(domain + 1, strlen(domain) - 2);

	return has_shape(address, "IPv6:") ? is_ipv6(address + strlen("IPv6:")) : is_ipv4(address);
}

/* Plain characters, percent escapes and those of "more".  Gives what follows them. */
static const char *
skip_uri_part(const char *text, const char *more, bool international)
{
	while (is_one_of(*text, URI_PLAIN) || is_one_of(*text, more) || has_shape(text, "%xx") ||
		   (international && (unsigned char) *text >= 0x80))
		text++;
	return text;
}

/* NULL if there is none. */
static const char *
skip_authority(const char *text, bool international)
{
	const char *after_user = skip_uri_part(text, ":", international);

	if (*after_user == '@')
		text = after_user + 1;
	if (*text == '[')
	{
		const char *end = strchr(text, ']');

		if (end == NULL || !is_ipv6(string_copy(text + 1, end - text - 1)))
			return NULL;
		text = end + 1;
	}
	else
		text = skip_uri_part(text, "", international);
	if (*text == ':')
		text += 1 + strspn(text + 1, DIGITS);
	return *text == '\0' || is_one_of(*text, "/?#") ? text : NULL;
}

static bool
is_reference(const char *text, bool needs_scheme, bool international)
{
	size_t scheme = is_one_of(*text, LETTERS) ? strspn(text, LETTERS DIGITS "+-.") : 0;

	if (scheme > 0 && text[scheme] == ':')
		text += scheme + 1;
	else if (needs_scheme || text[strcspn(text, ":/?#")] == ':')
		return false;
	if (has_shape(text, "//"))
		text = skip_authority(text + 2, international);
	if (text == NULL)
		return false;
	text = skip_uri_part(text, ":@/?", international);
	return *(*text == '#' ? skip_uri_part(text + 1, ":@/?", international) : text) == '\0';
}

static bool
is_uri(const char *text)
{
	return is_reference(text, true, false);
}

static bool
is_uri_reference(const char *text)
{
	return is_reference(text, false, false);
}

static bool
is_iri(const char *text)
{
	return is_reference(text, true, true);
}

static bool
is_iri_reference(const char *text)
{
	return is_reference(text, false, true);
}

static bool
is_json_pointer(const char *text)
{
	for (const char *tilde = strchr(text, '~'); tilde != NULL; tilde = strchr(tilde + 1, '~'))
		if (!is_one_of(tilde[1], "01"))
			return false;
	return *text == '\0' || *text == '/';
}

static bool
is_relative_json_pointer(const char *text)
{
	size_t digits = *text == '0' ? 1 : strspn(text, DIGITS);

	return digits > 0 && (strcmp(text + digits, "#") == 0 || is_json_pointer(text + digits));
}

static bool
is_regex(const char *text)
{
	return !js_pattern_compile(text, strlen(text))->is_malformed;
}

static const struct
{
	const char *name;
	bool (*check)(const char *text);
} formats[] = {
	{"date-time", is_date_time},
	{"date", is_date},
	{"time", is_time},
	{"duration", is_duration},
	{"uuid", is_uuid},
	{"email", is_email},
	{"hostname", is_hostname},
	{"ipv4", is_ipv4},
	{"ipv6", is_ipv6},
	{"uri", is_uri},
	{"uri-reference", is_uri_reference},
	{"iri", is_iri},
	{"iri-reference", is_iri_reference},
	{"json-pointer", is_json_pointer},
	{"relative-json-pointer", is_relative_json_pointer},
	{"regex", is_regex},
};

bool
js_has_format(const char *format, const Jv *string, Budget *budget)
{
	for (size_t i = 0; i < sizeof(formats) / sizeof(*formats); i++)
	{
		if (strcmp(formats[i].name, format) != 0)
			continue;
		budget_spend(budget, (int64_t) string->length);
		return strlen(string->text) == string->length && formats[i].check(string->text);
	}
	return true;
}
