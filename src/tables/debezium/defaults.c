/*
 * defaults.c
 *	  What Debezium makes of a column's default.
 *
 * It evaluates nothing.  It takes the expression as PostgreSQL prints it, puts
 * a placeholder for what looks like a call, otherwise cuts out the first quoted
 * text, and hands that to Java's parser for the column's type.  If the parser
 * fails there is no default.  So ('a' || 'b') gives "a", and (1 = 1) false.
 * Whether a field has a default decides verdicts, so each oddity is followed.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/lsyscache.h"

#include "formats/base/unscaled.h"
#include "tables/debezium/table.h"

#define DIGITS "0123456789"
#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

/* A column's precision and scale cannot add up to more; an exponent in a text could. */
#define MAX_DECIMAL_DIGITS 4096

typedef struct Reading
{
	const char *text; /* the placeholder, or what was cut out */
	const DebeziumColumn *column;
	const ConnectSchema *schema;
} Reading;

/* The length of the first line, as the dot of Java's regular expressions sees it. */
static size_t
line_length(const char *text)
{
	const char *at = text;

	while (*at != '\0' && *at != '\n' && *at != '\r' && strncmp(at, "\xC2\x85", 2) != 0 &&
		   strncmp(at, "\xE2\x80\xA8", 3) != 0 && strncmp(at, "\xE2\x80\xA9", 3) != 0)
		at++;
	return at - text;
}

bool
debezium_is_call(const char *expression)
{
	const char *name = expression + (*expression == '(');
	const char *end = name + strspn(name, LETTERS DIGITS "_.");

	return end > name && *end == '(' && memchr(end, ')', line_length(end)) != NULL;
}

static bool
is_generated(const char *expression)
{
	static const char *const keywords[] = {"CURRENT_TIMESTAMP", "CURRENT_TIME", "CURRENT_DATE",
										   "LOCALTIME", "LOCALTIMESTAMP"};

	for (size_t i = 0; i < lengthof(keywords); i++)
	{
		if (pg_strcasecmp(expression, keywords[i]) == 0)
			return true;
	}
	return debezium_is_call(expression);
}

/* The string constant that starts at "open". */
static const char *
whole_literal(const char *open)
{
	Bytes text = {0};

	for (const char *at = open + 1; *at != '\0'; at++)
	{
		if (*at == '\'' && *++at != '\'')
			return bytes_text(&text);
		bytes_append_char(&text, *at);
	}
	return NULL;
}

/*
 * The first string constant, or all of a text that has none.  Before 3.7 it is
 * what lies between the first two quotes that share a line, so 'it''s' gives "it".
 */
static const char *
literal_of(const char *expression, int release)
{
	const char *open = strchr(expression, '\'');

	if (open == NULL)
		return strncmp(expression, "NULL::", 6) == 0 ? NULL : expression;
	if (release >= 307)
		return whole_literal(open);
	for (const char *close; (close = strchr(open + 1, '\'')) != NULL; open = close)
	{
		const char *literal = pnstrdup(open + 1, close - open - 1);

		if (literal[line_length(literal)] == '\0')
			return literal;
	}
	return NULL;
}

static Jv *
read_string(const Reading *reading)
{
	return jv_string(reading->text);
}

static Jv *
read_boolean(const Reading *reading)
{
	return jv_boolean(pg_strcasecmp(reading->text, "true") == 0);
}

static Jv *
read_integer(const Reading *reading)
{
	const char *digits = reading->text + (*reading->text == '-' || *reading->text == '+');
	ConnectType type = reading->schema->type;

	if (*digits == '\0' || digits[strspn(digits, DIGITS)] != '\0')
		return NULL;
	errno = 0;

	int64 value = strtoll(reading->text, NULL, 10);

	if (errno != 0 || (type == CONNECT_INT32 && value != (int32) value) ||
		(type == CONNECT_INT16 && value != (int16) value))
		return NULL;
	return jv_integer(value);
}

/* As BigDecimal's constructor reads it: the zeros at the end are kept, since they are its scale. */
static bool
parse_decimal(const char *text, Digits *digits)
{
	const char *whole = text + (*text == '-' || *text == '+');
	int whole_count = (int) strspn(whole, DIGITS);
	const char *fraction = whole + whole_count + (whole[whole_count] == '.');
	int fraction_count = (int) strspn(fraction, DIGITS);
	const char *end = fraction + fraction_count;
	int64 exponent = 0;

	if (*end == 'e' || *end == 'E')
	{
		const char *power = end + 1 + (end[1] == '-' || end[1] == '+');
		size_t count = strspn(power, DIGITS);

		if (count == 0 || count > 9)
			return false;
		exponent = strtoll(end + 1, NULL, 10);
		end = power + count;
	}
	*digits = (Digits){
		.negative = *text == '-',
		.text = psprintf("%.*s%.*s", whole_count, whole, fraction_count, fraction),
		.count = whole_count + fraction_count,
		.exponent = exponent - fraction_count,
	};
	return digits->count > 0 && *end == '\0';
}

static Jv *
read_float(const Reading *reading)
{
	const char *text = debezium_trimmed(reading->text, strlen(reading->text));
	const char *word = text + (*text == '-' || *text == '+');
	bool single = reading->schema->type == CONNECT_FLOAT32;
	Digits digits;

	if (!parse_decimal(text, &digits) && strcmp(word, "NaN") != 0 && strcmp(word, "Infinity") != 0)
		return NULL;
	return connect_float(single ? strtof(text, NULL) : strtod(text, NULL), single);
}

/* Avro spells bytes as the characters of Latin-1. */
static Jv *
bytes_value(const char *data, size_t length)
{
	Bytes text = {0};

	for (size_t i = 0; i < length; i++)
	{
		unsigned char byte = data[i];

		if (byte >= 0x80)
			bytes_append_char(&text, (char) (0xC0 | byte >> 6));
		bytes_append_char(&text, (char) (byte >= 0x80 ? 0x80 | (byte & 0x3F) : byte));
	}
	return jv_string_of_length(bytes_text(&text), text.length);
}

/* As BigDecimal.toPlainString, which never uses an exponent. */
static Jv *
plain_decimal(Digits digits, int64 scale)
{
	int64 whole = digits.count > 0 ? digits.count + digits.exponent : 0;
	Bytes text = {0};

	if (digits.negative && digits.count > 0)
		bytes_append_char(&text, '-');
	for (int64 i = whole > 0 ? 0 : whole - 1; i < whole + scale; i++)
	{
		if (i == whole)
			bytes_append_char(&text, '.');
		bytes_append_char(&text, (char) (i >= 0 && i < digits.count ? digits.text[i] : '0'));
	}
	return jv_string(text.data);
}

/* A value takes the column's scale, if it has one, and is dropped rather than rounded. */
static Jv *
read_numeric(const Reading *reading)
{
	const ConnectSchema *schema = reading->schema;
	Digits digits;

	if (schema->type == CONNECT_STRUCT || !parse_decimal(reading->text, &digits))
		return NULL;

	int64 scale = reading->column->typmod < 0 ? Max(-digits.exponent, 0) : schema->scale;

	digits = digits_trimmed(digits);
	if (digits.count > 0 && -digits.exponent > scale)
		return NULL;
	if (schema->type == CONNECT_FLOAT64)
		return connect_float(digits.count > 0 ? strtod(reading->text, NULL) : 0, false);
	if (Max(unscaled_precision(digits, scale), scale) > MAX_DECIMAL_DIGITS)
		host_raise(FAULT_OVER_LIMIT, "the default of column \"%s\" is over the limit of %d digits",
				   reading->column->name, MAX_DECIMAL_DIGITS);
	if (schema->type == CONNECT_STRING)
		return plain_decimal(digits, scale);

	Unscaled unscaled;
	const char *problem = unscaled_from_digits(digits, scale, &unscaled);

	if (problem != NULL)
		host_raise(FAULT_OVER_LIMIT, "the default of column \"%s\" %s", reading->column->name,
				   problem);
	return bytes_value(unscaled.data, unscaled.length);
}

/* Little-endian, without the bytes that are zero at the high end. */
static Jv *
read_bits(const Reading *reading)
{
	const char *text = reading->text;
	size_t length = strlen(text);
	bool is_one_fixed_bit = length == 1 && reading->column->type == BITOID;

	if (reading->schema->type == CONNECT_BOOLEAN)
	{
		bool is_number = length > 0 && text[strspn(text, "01")] == '\0';

		if (is_one_fixed_bit || is_number)
			return jv_boolean(strchr(text, '1') != NULL);
		return NULL;
	}

	char *bytes = palloc0(length / 8 + 1);
	size_t used = is_one_fixed_bit ? 1 : 0;

	for (size_t bit = 0; bit < length; bit++)
	{
		if (text[length - 1 - bit] != '1')
			continue;
		bytes[bit / 8] = (char) (bytes[bit / 8] | 1 << bit % 8);
		used = bit / 8 + 1;
	}
	return bytes_value(bytes, used);
}

static Jv *
read_uuid(const Reading *reading)
{
	static const char form[] = "00000000-0000-0000-0000-000000000000";
	char *text = pstrdup(reading->text);

	if (strlen(text) != strlen(form))
		return NULL;
	for (size_t i = 0; form[i] != '\0'; i++)
	{
		if (form[i] == '-' ? text[i] != '-' : !isxdigit((unsigned char) text[i]))
			return NULL;
		text[i] = (char) pg_ascii_tolower(text[i]);
	}
	return jv_string(text);
}

static Jv *
read_time(const Reading *reading)
{
	return debezium_time_default(reading->text, reading->column, reading->schema);
}

/* Only 'label'::type will do, and a quote in the label stays doubled. */
static Jv *
read_label(const DebeziumColumn *column)
{
	const char *text = column->default_text;
	const char *cast = NULL;

	for (const char *at = text; (at = strstr(at, "::")) != NULL; at++)
		cast = at;
	if (cast == NULL || cast - text < 2 || *text != '\'' || cast[-1] != '\'')
		return NULL;
	return jv_string(pnstrdup(text + 1, cast - text - 2));
}

/* No other type has a default, and neither has a domain over one of these. */
static const struct
{
	Oid type;
	const char *placeholder;
	Jv *(*read)(const Reading *reading);
} readers[] = {
	{BOOLOID, "false", read_boolean},
	{INT2OID, "0", read_integer},
	{INT4OID, "0", read_integer},
	{INT8OID, "0", read_integer},
	{FLOAT4OID, "0.0", read_float},
	{FLOAT8OID, "0.0", read_float},
	{NUMERICOID, "0.0", read_numeric},
	{TEXTOID, "", read_string},
	{VARCHAROID, "", read_string},
	{BPCHAROID, "", read_string},
	{XMLOID, "", read_string},
	{JSONOID, "{}", read_string},
	{JSONBOID, "{}", read_string},
	{BITOID, "00", read_bits},
	{VARBITOID, "0", read_bits},
	{UUIDOID, "00000000-0000-0000-0000-000000000000", read_uuid},
	{DATEOID, "1970-01-01", read_time},
	{TIMEOID, "00:00", read_time},
	{TIMESTAMPOID, "1970-01-01", read_time},
	{TIMESTAMPTZOID, "1970-01-01", read_time},
	{INTERVALOID, "epoch", read_time},
};

Jv *
debezium_default(const DebeziumColumn *column, const ConnectSchema *schema, int release)
{
	const char *expression = column->default_text;

	if (expression == NULL)
		return NULL;
	if (type_is_enum(column->type))
		return read_label(column);
	for (size_t i = 0; i < lengthof(readers); i++)
	{
		if (readers[i].type != column->type)
			continue;

		const char *text =
			is_generated(expression) ? readers[i].placeholder : literal_of(expression, release);

		return text != NULL ? readers[i].read(&(Reading){text, column, schema}) : NULL;
	}
	return NULL;
}
