/*
 * dump.c
 *	  The lines that Kafka's command-line consumers print, as keys and values.
 *
 * "kcat -J" prints an envelope whose "key" and "payload" are strings of JSON.
 * That of "rpk topic consume" has "value" for "payload", and leaves out a null.
 * kafka-console-consumer prints optional labels, the key, a separator of the
 * user's choice, and the value or the word null.
 */
#include "postgres.h"

#include "common/string.h"

#include "backend/refusal.h"
#include "import/dump.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define CONSUMER_TOTAL "Processed a total of "
#define KCAT_REMARK "% "
#define OFFSET_LABEL "Offset:"

#define HOW_TO_DUMP                                                                                \
	"Dump the whole topic again, with \"kcat -C -J -e\" or with kafka-console-consumer and "       \
	"\"--from-beginning --property print.key=true\"."

typedef struct Piece
{
	const char *text;
	size_t length;
	Jv *value;
} Piece;

static void __attribute__((noreturn))
refuse_line(const Dump *dump, const char *problem, const char *detail)
{
	refuse_worded(REFUSE_INVALID_ARGUMENT,
				  (Wording){.message = psprintf("line %d of the dump %s", dump->line, problem),
							.detail = detail,
							.hint = HOW_TO_DUMP});
}

static bool
starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The length of the object that opens "text", judged by its braces alone. */
static size_t
object_length(const Dump *dump, const char *text)
{
	int depth = 0;
	bool in_string = false;

	for (size_t i = 0; text[i] != '\0'; i++)
	{
		if (in_string && text[i] == '\\' && text[i + 1] != '\0')
			i++;
		else if (text[i] == '"')
			in_string = !in_string;
		else if (!in_string && text[i] == '{')
			depth++;
		else if (!in_string && text[i] == '}' && --depth == 0)
			return i + 1;
	}
	refuse_line(dump, "is cut short", "It ends inside a JSON object.");
}

static void
parse_piece(void *argument)
{
	Piece *piece = argument;

	piece->value =
		jv_parse(piece->text, piece->length, (JvSyntax){.fault = FAULT_INVALID_ARGUMENT});
}

/* "what" names the piece for an error.  JSON's null gives NULL. */
static const Jv *
parse_object(const Dump *dump, const char *what, const char *text, size_t length)
{
	Piece piece = {text, length, NULL};
	Fault fault;

	if (!host_try(parse_piece, &piece, &fault))
		refuse_line(dump, "is malformed", psprintf("In its %s: %s.", what, fault.message));
	if (piece.value->kind != JV_OBJECT && piece.value->kind != JV_NULL)
		refuse_line(dump, "is malformed",
					psprintf("Its %s is %s, not an object.", what, jv_kind_name(piece.value)));
	return piece.value->kind == JV_NULL ? NULL : piece.value;
}

static const Jv *
envelope_part(const Dump *dump, const Jv *envelope, const char *name)
{
	const Jv *part = jv_get(envelope, name);

	if (part == NULL || part->kind == JV_NULL)
		return NULL;
	if (part->kind == JV_STRING)
		return parse_object(dump, name, part->text, part->length);

	/* People unwrap these with jq. */
	const char *text = jv_text(part);

	return parse_object(dump, name, text, strlen(text));
}

static TopicRecord
read_envelope(Dump *dump, const Jv *envelope)
{
	const Jv *offset = jv_get(envelope, "offset");
	bool has_offset = offset != NULL && offset->kind == JV_INTEGER;
	const char *value = jv_get(envelope, "payload") != NULL ? "payload" : "value";

	if (has_offset)
	{
		if (offset->integer < dump->min_offset)
			refuse_line(dump, "is out of order",
						psprintf("Its offset is %s, and an earlier line has a later or equal one.",
								 jv_text(offset)));
		dump->min_offset = Min(offset->integer, PG_INT64_MAX - 1) + 1;
	}
	return (TopicRecord){envelope_part(dump, envelope, "key"), envelope_part(dump, envelope, value),
						 has_offset ? offset->integer : -1};
}

/* The labels stand before the key. */
static int64
labelled_offset(const char *line, const char *key)
{
	const char *label = strstr(pnstrdup(line, key - line), OFFSET_LABEL);

	return label != NULL ? strtoll(label + strlen(OFFSET_LABEL), NULL, 10) : -1;
}

/* "rest" is what follows the key. */
static const Jv *
read_console_value(const Dump *dump, const char *rest)
{
	const char *value = strchr(rest, '{');

	if (value == NULL && pg_str_endswith(rest, "null"))
		return NULL;
	if (value == NULL)
		refuse_line(dump, "is cut short", "It has a key and no value.");
	(void) object_length(dump, value);
	return parse_object(dump, "value", value, strlen(value));
}

const char *
record_type(const Jv *key)
{
	const char *type = jv_get_text(key, "type");

	return type != NULL && (strcmp(type, "KEK") == 0 || strcmp(type, "DEK") == 0)
			   ? type
			   : jv_get_text(key, "keytype");
}

static TopicRecord
read_record(Dump *dump, const char *line)
{
	const char *start = strchr(line, '{');

	if (start == NULL)
		refuse_line(dump, "is not a record of the _schemas topic", "It holds no JSON object.");

	size_t length = object_length(dump, start);
	const Jv *first = parse_object(dump, "first object", start, length);
	TopicRecord record = {first, NULL, labelled_offset(line, start)};

	if (jv_get(first, "payload") != NULL || jv_get(first, "key") != NULL)
	{
		if (start[length] != '\0')
			refuse_line(dump, "is malformed", "Text follows the record.");
		record = read_envelope(dump, first);
	}
	else if (record_type(first) != NULL)
		record.value = read_console_value(dump, start + length);

	if (record_type(record.key) == NULL)
		refuse_line(dump, "has no key", "Every record of _schemas has a key with a \"keytype\".");
	return record;
}

/* The next line, without white space at its end. */
static char *
read_line(Dump *dump)
{
	const char *start = dump->next;
	const char *end = memchr(start, '\n', dump->end - start);

	dump->line++;
	dump->next = end != NULL ? end + 1 : dump->end;
	for (end = dump->next; end > start && strchr(" \t\r\n", end[-1]) != NULL;)
		end--;

	char *line = pnstrdup(start, end - start);

	return starts_with(line, BYTE_ORDER_MARK) ? line + strlen(BYTE_ORDER_MARK) : line;
}

/* The consumer's last words are the only sign of whole lines gone missing. */
static void
check_total(const Dump *dump, const char *line)
{
	long total = strtol(line + strlen(CONSUMER_TOTAL), NULL, 10);

	if (total > dump->records)
		refuse_line(dump, "shows that records are missing",
					psprintf("The consumer read %ld, and the dump has %d.", total, dump->records));
}

bool
dump_next(Dump *dump, TopicRecord *record)
{
	while (dump->next < dump->end)
	{
		const char *line = read_line(dump);

		host_check();
		if (starts_with(line, CONSUMER_TOTAL))
			check_total(dump, line);
		else if (starts_with(line, KCAT_REMARK "ERROR"))
			refuse_line(dump, "says that kcat failed", line);
		else if (line[0] != '\0' && !starts_with(line, KCAT_REMARK))
		{
			*record = read_record(dump, line);
			dump->records++;
			return true;
		}
	}
	if (dump->records == 0)
		refuse_worded(REFUSE_INVALID_ARGUMENT,
					  (Wording){.message = "the dump holds no records", .hint = HOW_TO_DUMP});
	return false;
}
