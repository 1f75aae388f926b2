/*
 * jsonb.c
 *	  Between jsonb and the formats' JSON values, without going through text.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/jsonb.h"

#include "backend/jsonb.h"
#include "formats/base/format.h"

/* The digits that a numeric holds before and after the decimal point. */
#define NUMERIC_WHOLE_DIGITS 131072
#define NUMERIC_FRACTION_DIGITS 16383

/* A number padded with more zeros than any double has is spelled with an exponent. */
#define MAX_PADDING_ZEROS 400

/* Any integer of this many digits fits in 64 bits. */
#define SHORT_INTEGER_DIGITS 18

/* One step of the way to a value.  The root is NULL. */
typedef struct Step
{
	const struct Step *parent;
	const JvMember *member; /* NULL for an array's item */
	int index;
} Step;

/*
 * A numeric of a few bytes can print as a hundred thousand zeros, so a value
 * full of them must not be kept as printed.  Takes over "printed".
 */
static char *
without_padding(char *printed)
{
	size_t start = strspn(printed, "-0.");
	size_t length = strlen(printed);
	size_t end = length;

	while (end > start && (printed[end - 1] == '0' || printed[end - 1] == '.'))
		end--;
	if (length - (end - start) <= MAX_PADDING_ZEROS)
		return printed;

	int point = (int) strcspn(printed, ".");
	int exponent = point - (int) end + ((int) end > point ? 1 : 0);
	Bytes spelling = {0};

	if (start == end)
		bytes_append_text(&spelling, "0.0");
	else
	{
		if (printed[0] == '-')
			bytes_append_char(&spelling, '-');
		for (size_t i = start; i < end; i++)
			if (printed[i] != '.')
				bytes_append_char(&spelling, printed[i]);
		bytes_printf(&spelling, "e%d", exponent);
	}
	pfree(printed);
	return bytes_text(&spelling);
}

static Jv *
from_numeric(Numeric number)
{
	char *printed = DatumGetCString(DirectFunctionCall1(numeric_out, NumericGetDatum(number)));
	const char *digits = printed + (printed[0] == '-');
	int64 magnitude = 0;
	int count = 0;

	for (; count < SHORT_INTEGER_DIGITS && digits[count] >= '0'; count++)
		magnitude = magnitude * 10 + (digits[count] - '0');
	if (digits[count] == '\0')
		return jv_integer(digits > printed ? -magnitude : magnitude);
	return jv_number(without_padding(printed));
}

static Jv *from_container(JsonbIterator **iterator, JsonbIteratorToken opening, int depth);

/* The value that begins with the token just read. */
static Jv *
from_token(JsonbIterator **iterator, JsonbIteratorToken token, const JsonbValue *value, int depth)
{
	if (token == WJB_BEGIN_ARRAY || token == WJB_BEGIN_OBJECT)
		return from_container(iterator, token, depth + 1);

	switch (value->type)
	{
		case jbvString:
			return jv_string_of_length(string_copy(value->val.string.val, value->val.string.len),
									   value->val.string.len);
		case jbvNumeric:
			return from_numeric(value->val.numeric);
		case jbvBool:
			return jv_boolean(value->val.boolean);
		default:
			return jv_null();
	}
}

static Jv *
from_container(JsonbIterator **iterator, JsonbIteratorToken opening, int depth)
{
	if (depth > MAX_NESTING)
		host_raise(FAULT_OVER_LIMIT, "the JSON value is nested more than %d levels deep",
				   MAX_NESTING);

	Jv *container = opening == WJB_BEGIN_ARRAY ? jv_array() : jv_object();

	for (;;)
	{
		JsonbValue value;
		JsonbIteratorToken token = JsonbIteratorNext(iterator, &value, false);

		host_check();
		if (token == WJB_END_ARRAY || token == WJB_END_OBJECT)
			return container;
		if (token != WJB_KEY)
		{
			jv_append(container, from_token(iterator, token, &value, depth));
			continue;
		}

		int key_length = value.val.string.len;
		const char *key = string_copy(value.val.string.val, key_length);

		token = JsonbIteratorNext(iterator, &value, false);
		jv_add(container, key, key_length, from_token(iterator, token, &value, depth));
	}
}

Jv *
jv_from_jsonb(Datum jsonb)
{
	Jsonb *stored = DatumGetJsonbP(jsonb);
	JsonbIterator *iterator = JsonbIteratorInit(&stored->root);
	JsonbValue value;
	Jv *root = from_container(&iterator, JsonbIteratorNext(&iterator, &value, false), 1);

	/* jsonb stores a lone scalar as an array of one. */
	return JB_ROOT_IS_SCALAR(stored) ? root->items[0] : root;
}

static void
append_path(StringInfo path, const Step *step)
{
	if (step == NULL)
		return;

	append_path(path, step->parent);
	if (step->member == NULL)
		appendStringInfo(path, "[%d]", step->index);
	else
		appendStringInfo(path, "%s%s", step->parent == NULL ? "" : ".", step->member->key);
}

static void
refuse_value(const Step *step, const char *what)
{
	StringInfoData path;

	if (step == NULL)
		host_raise(FAULT_INVALID_ARGUMENT, "jsonb cannot hold %s", what);

	initStringInfo(&path);
	append_path(&path, step);
	host_raise(FAULT_INVALID_ARGUMENT, "jsonb cannot hold %s, at \"%s\"", what, path.data);
}

static Numeric
to_numeric(const char *spelling, const Step *step)
{
	const char *digits = spelling + (spelling[0] == '-' ? 1 : 0);
	size_t whole = strcspn(digits, ".eE");
	size_t mantissa = strcspn(digits, "eE");
	size_t fraction = mantissa > whole ? mantissa - whole - 1 : 0;
	double exponent = digits[mantissa] == '\0' ? 0 : strtod(digits + mantissa + 1, NULL);

	/* numeric_in would refuse these too, but without saying where they are. */
	if ((double) whole + exponent > NUMERIC_WHOLE_DIGITS ||
		(double) fraction - exponent > NUMERIC_FRACTION_DIGITS)
		refuse_value(step, "a number outside the range of numeric");

	return DatumGetNumeric(DirectFunctionCall3(numeric_in, CStringGetDatum(spelling),
											   ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1)));
}

static void
to_string(JsonbValue *out, const char *text, size_t length)
{
	out->type = jbvString;
	out->val.string.val = unconstify(char *, text);
	out->val.string.len = (int) length;
}

/* jsonb keeps keys shortest first, and then in byte order. */
static inline int
compare_pairs(const JsonbPair *a, const JsonbPair *b)
{
	int length = a->key.val.string.len;

	if (length != b->key.val.string.len)
		return length - b->key.val.string.len;
	return memcmp(a->key.val.string.val, b->key.val.string.val, length);
}

#define ST_SORT sort_pairs
#define ST_ELEMENT_TYPE JsonbPair
#define ST_COMPARE(a, b) compare_pairs(a, b)
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

static void to_value(JsonbValue *out, const Jv *value, const Step *step);

static void
to_array(JsonbValue *out, const Jv *array, const Step *step)
{
	JsonbValue *items = palloc(sizeof(JsonbValue) * array->count);

	host_check();
	for (int i = 0; i < array->count; i++)
		to_value(&items[i], array->items[i], &(Step){.parent = step, .index = i});

	out->type = jbvArray;
	out->val.array.elems = items;
	out->val.array.nElems = array->count;
	out->val.array.rawScalar = false;
}

static void
to_object(JsonbValue *out, const Jv *object, const Step *step)
{
	JsonbPair *pairs = palloc(sizeof(JsonbPair) * object->count);

	host_check();
	for (int i = 0; i < object->count; i++)
	{
		const JvMember *member = &object->members[i];
		Step next = {.parent = step, .member = member};

		if (memchr(member->key, '\0', member->key_length) != NULL)
			refuse_value(&next, "a key with a zero byte (\\u0000)");
		to_string(&pairs[i].key, member->key, member->key_length);
		to_value(&pairs[i].value, member->value, &next);
	}
	sort_pairs(pairs, object->count);

	out->type = jbvObject;
	out->val.object.pairs = pairs;
	out->val.object.nPairs = object->count;
}

static void
to_value(JsonbValue *out, const Jv *value, const Step *step)
{
	switch (value->kind)
	{
		case JV_NULL:
			out->type = jbvNull;
			break;
		case JV_BOOLEAN:
			out->type = jbvBool;
			out->val.boolean = value->boolean;
			break;
		case JV_INTEGER:
			out->type = jbvNumeric;
			out->val.numeric = int64_to_numeric(value->integer);
			break;
		case JV_NUMBER:
			out->type = jbvNumeric;
			out->val.numeric = to_numeric(value->text, step);
			break;
		case JV_STRING:
			if (memchr(value->text, '\0', value->length) != NULL)
				refuse_value(step, "a string with a zero byte (\\u0000)");
			to_string(out, value->text, value->length);
			break;
		case JV_ARRAY:
			to_array(out, value, step);
			break;
		case JV_OBJECT:
			to_object(out, value, step);
			break;
	}
}

Datum
jv_to_jsonb(const Jv *value)
{
	JsonbValue root;

	to_value(&root, value, NULL);
	return JsonbPGetDatum(JsonbValueToJsonb(&root));
}

static bool
is_too_deep(Jsonb *jsonb)
{
	JsonbIterator *iterator = JsonbIteratorInit(&jsonb->root);
	JsonbValue value;
	int depth = 0;

	do
	{
		JsonbIteratorToken token = JsonbIteratorNext(&iterator, &value, false);

		CHECK_FOR_INTERRUPTS();
		depth += token == WJB_BEGIN_ARRAY || token == WJB_BEGIN_OBJECT;
		depth -= token == WJB_END_ARRAY || token == WJB_END_OBJECT;
	} while (depth > 0 && depth <= MAX_NESTING);
	return depth > 0;
}

bool
jsonb_try_parse(const char *text, size_t length, Datum *jsonb)
{
	MemoryContext caller = CurrentMemoryContext;

	if (!pg_verify_mbstr(PG_UTF8, text, (int) length, true))
		return false;

	/* jsonb_in holds nothing but memory, so its errors need no subtransaction. */
	PG_TRY();
	{
		*jsonb = DirectFunctionCall1(jsonb_in, CStringGetDatum(string_copy(text, length)));
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(caller);
		if (ERRCODE_TO_CATEGORY(geterrcode()) != ERRCODE_DATA_EXCEPTION &&
			geterrcode() != ERRCODE_STATEMENT_TOO_COMPLEX)
			PG_RE_THROW();
		FlushErrorState();
		*jsonb = (Datum) 0;
	}
	PG_END_TRY();

	/* A level takes two brackets. */
	return *jsonb != (Datum) 0 &&
		   (length / 2 <= MAX_NESTING || !is_too_deep(DatumGetJsonbP(*jsonb)));
}
