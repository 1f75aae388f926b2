/*
 * encode.c
 *	  Checking a JSON value against an Avro schema, and writing it in binary.
 *
 * One walk does both, so that whatever validates can be encoded.
 */
#include "formats/avro/message.h"

#include <string.h>

#include "formats/base/digits.h"
#include "formats/base/invariant.h"

/* Each value in the payload earns steps.  Trying branches and filling defaults only spend them. */
#define ENCODE_STEPS 20000000
#define STEPS_PER_VALUE 200

typedef struct Encoder
{
	Bytes *out;			  /* NULL when only checking */
	Findings *violations; /* NULL to stop at the first */
	bool raises;		  /* at the first violation */
	bool in_default;	  /* values are spelled as in a schema */
	bool trusts_defaults; /* of absent fields */
	bool in_trial;
	MessageOptions options;
	int depth;
	Budget *budget;
	Map *choices; /* a union and a value to its Choice */
} Encoder;

typedef struct Choice
{
	int branch; /* or -1 */
	bool is_wrapped;
} Choice;

/* Gives false.  The problem is only worked out if anyone will read it. */
#define REJECT(enc, path, rule, problem)                                                           \
	(((enc)->raises || (enc)->violations != NULL) && reject(enc, path, rule, problem))

static bool encode_value(Encoder *enc, const AvroType *type, const Jv *value, const AvroPath *at);

static bool
reject(Encoder *enc, const AvroPath *at, const char *rule, const char *problem)
{
	const char *path = avro_path_text(at);

	if (enc->raises && at == NULL)
		host_raise(FAULT_INVALID_PAYLOAD, "the value %s", problem);
	if (enc->raises)
		host_raise(FAULT_INVALID_PAYLOAD, "field %s %s", avro_quoted(path), problem);
	budget_spend(enc->budget, STEPS_PER_VALUE / 2 + (int64_t) strlen(path) / 4);
	findings_add(enc->violations, SEVERITY_ERROR, rule, path,
				 at == NULL ? string_printf("The value %s.", problem)
							: string_printf("Field %s %s.", avro_quoted(path), problem),
				 NULL);
	return false;
}

static bool
reject_value(Encoder *enc, const AvroPath *at, const Jv *value, const char *problem)
{
	return REJECT(enc, at, "invalid_value",
				  string_printf("%s, but is %s", problem, avro_shown(value)));
}

static void
put(Encoder *enc, const void *data, size_t length)
{
	if (enc->out != NULL)
		bytes_append(enc->out, data, length);
}

/* Zigzag, then seven bits to a byte. */
void
avro_put_long(Bytes *out, int64_t value)
{
	uint64_t bits = (uint64_t) value << 1 ^ (value < 0 ? UINT64_MAX : 0);
	unsigned char bytes[10];
	size_t length = 0;

	if (out == NULL)
		return;
	for (; bits >= 0x80; bits >>= 7)
		bytes[length++] = (unsigned char) (bits | 0x80);
	bytes[length++] = (unsigned char) bits;
	bytes_append(out, bytes, length);
}

static void
put_counted(Encoder *enc, const char *data, size_t length)
{
	avro_put_long(enc->out, (int64_t) length);
	put(enc, data, length);
}

static bool
is_number(const Jv *value)
{
	return value->kind == JV_INTEGER || value->kind == JV_NUMBER;
}

static bool
encode_float(Encoder *enc, const AvroType *type, const Jv *value, const AvroPath *at)
{
	bool single = type->kind == AV_FLOAT;
	double number;

	if (!float_from_json(value, single, &number))
	{
		if (!is_number(value))
			return reject_value(enc, at, value, "must be a number");
		if (!enc->in_default)
			return REJECT(enc, at, "invalid_value",
						  string_printf("is %s, which a %s would round to %s", avro_shown(value),
										avro_kind_names[type->kind],
										avro_shown(float_to_json(number, single))));
	}

	float narrow = single ? (float) number : 0;
	uint32_t narrow_bits;
	uint64_t bits;
	unsigned char bytes[8];

	memcpy(&narrow_bits, &narrow, sizeof(narrow_bits));
	memcpy(&bits, &number, sizeof(bits));
	for (int i = 0; i < 8; i++)
		bytes[i] = (unsigned char) ((single ? narrow_bits : bits) >> (8 * i));
	put(enc, bytes, single ? 4 : 8);
	return true;
}

/* A default is given as bytes, whatever the logical type, and not all bytes are a decimal. */
static const char *
bytes_from_default(const Encoder *enc, const AvroType *type, const Jv *value, AvroRaw *raw)
{
	const char *problem = avro_bytes_from_default(value, raw);

	if (problem == NULL && avro_is_decimal(type))
	{
		budget_spend(enc->budget, 4 * (int64_t) raw->length);
		avro_decimal_to_json(type, *raw, &problem);
	}
	return problem;
}

static const char *
raw_from_avro_json(const AvroType *type, const Jv *value, AvroRaw *raw)
{
	const char *problem = NULL;

	if (type->kind == AV_INT || type->kind == AV_LONG)
		problem = avro_integer_from_json(type, value, raw);
	else if (type->kind != AV_STRING || value->kind != JV_STRING)
		problem = avro_bytes_from_default(value, raw);
	else
		*raw = (AvroRaw){.data = value->text, .length = value->length};

	/* A fixed of another size is the caller's to refuse. */
	if (problem != NULL || (type->kind == AV_FIXED && raw->length != (size_t) type->count))
		return problem;
	return avro_logical_problem(type, *raw);
}

static const char *
raw_from_json(const Encoder *enc, const AvroType *type, const Jv *value, AvroRaw *raw)
{
	if (enc->options.avro_json && !enc->in_default)
		return raw_from_avro_json(type, value, raw);
	if (type->logical != NULL && !enc->in_default)
		return avro_logical_from_json(type, value, raw);
	if (type->kind == AV_INT || type->kind == AV_LONG)
		return avro_integer_from_json(type, value, raw);
	if (type->kind != AV_STRING)
		return enc->in_default ? bytes_from_default(enc, type, value, raw)
							   : avro_bytes_from_json(value, raw);
	if (value->kind != JV_STRING)
		return "must be a string";
	*raw = (AvroRaw){.data = value->text, .length = value->length};
	return NULL;
}

/* An int, long, bytes, string or fixed, with or without a logical type. */
static bool
encode_raw(Encoder *enc, const AvroType *type, const Jv *value, const AvroPath *at)
{
	AvroRaw raw = {0};
	const char *problem = raw_from_json(enc, type, value, &raw);

	if (enc->in_default || (enc->in_trial && type->kind != AV_STRING))
		budget_spend(enc->budget, (int64_t) raw.length / 8);
	if (problem != NULL)
		return reject_value(enc, at, value, problem);
	if (type->kind == AV_INT || type->kind == AV_LONG)
		avro_put_long(enc->out, raw.integer);
	else if (type->kind != AV_FIXED)
		put_counted(enc, raw.data, raw.length);
	else if (type->precision > 0 && !enc->in_default && !enc->options.avro_json)
	{
		budget_spend(enc->budget, type->count);
		for (size_t i = raw.length; i < (size_t) type->count; i++)
			put(enc, (unsigned char) raw.data[0] < 0x80 ? "\x00" : "\xFF", 1);
		put(enc, raw.data, raw.length);
	}
	else if (raw.length == (size_t) type->count)
		put(enc, raw.data, raw.length);
	else
		return REJECT(enc, at, "invalid_value",
					  string_printf("must have %d bytes, but has %zu", type->count, raw.length));
	return true;
}

static bool
encode_symbol(Encoder *enc, const AvroType *type, const Jv *value, const AvroPath *at)
{
	Jv **symbol =
		value->kind == JV_STRING ? map_get(&type->index, value->text, value->length) : NULL;

	if (value->kind == JV_STRING)
		budget_spend(enc->budget, (int64_t) value->length / 16);
	if (symbol == NULL)
		return REJECT(enc, at, "invalid_value",
					  string_printf("must be a symbol of %s, but is %s", avro_type_phrase(type),
									avro_shown(value)));
	avro_put_long(enc->out, symbol - type->symbols);
	return true;
}

static bool
encode_elements(Encoder *enc, const AvroType *type, const Jv *value, const AvroPath *at)
{
	bool is_map = type->kind == AV_MAP;
	bool fits = true;

	if (value->kind != (is_map ? JV_OBJECT : JV_ARRAY))
		return reject_value(enc, at, value, is_map ? "must be an object" : "must be an array");
	if (value->count > 0)
		avro_put_long(enc->out, value->count);
	for (int i = 0; i < value->count && (fits || enc->violations != NULL); i++)
	{
		AvroPath here = {at, is_map ? value->members[i].key : NULL, NULL, i};

		if (is_map)
		{
			budget_spend(enc->budget,
						 enc->in_default ? (int64_t) value->members[i].key_length / 8 : 0);
			put_counted(enc, value->members[i].key, value->members[i].key_length);
		}
		fits &= encode_value(enc, type->element, is_map ? value->members[i].value : value->items[i],
							 &here);
	}
	avro_put_long(enc->out, 0);
	return fits;
}

static bool
encode_absent_field(Encoder *enc, const AvroField *field, const AvroPath *at)
{
	if (field->default_value == NULL)
		return REJECT(enc, at, "missing_field", "is missing, and has no default");
	if (enc->trusts_defaults)
		return true;

	Encoder inner = *enc;

	inner.violations = NULL;
	inner.raises = false;
	inner.in_default = true;
	return encode_value(&inner, field->type, field->default_value, at) ||
		   REJECT(enc, at, "missing_field", "is missing, and its default does not suit its type");
}

static int
count_known_keys(Encoder *enc, const AvroType *record, const Jv *object)
{
	int known = 0;

	for (int i = 0; i < object->count; i++)
	{
		budget_spend(enc->budget, 1 + (int64_t) object->members[i].key_length / 16);
		known +=
			map_get(&record->index, object->members[i].key, object->members[i].key_length) != NULL;
	}
	return known;
}

static bool
encode_record(Encoder *enc, const AvroType *type, const Jv *value, const AvroPath *at)
{
	bool fits = true;
	int used = 0;

	if (value->kind != JV_OBJECT)
		return reject_value(enc, at, value, "must be an object");
	for (int i = 0; i < type->count && (fits || enc->violations != NULL); i++)
	{
		const AvroField *field = &type->fields[i];
		const Jv *given = jv_get_of_length(value, field->name, field->name_length);
		AvroPath here = {at, field->name, NULL, 0};

		used += given != NULL;
		fits &= given != NULL ? encode_value(enc, field->type, given, &here)
							  : encode_absent_field(enc, field, &here);
	}
	if (used == value->count || enc->in_default)
		return fits;
	for (int i = 0; i < value->count && (enc->raises || enc->violations != NULL); i++)
	{
		const JvMember *member = &value->members[i];

		enc->budget->steps_left += STEPS_PER_VALUE;
		if (map_get(&type->index, member->key, member->key_length) == NULL)
			reject(enc, &(AvroPath){at, member->key, NULL, 0}, "unknown_field",
				   "is not in the schema");
	}
	return false;
}

/* Whether a branch takes this kind of JSON value at all. */
static bool
takes_kind(const Encoder *enc, const AvroType *type, const Jv *value)
{
	if (type->logical != NULL && !enc->in_default)
	{
		AvroMeaning meaning = type->logical->meaning;

		if (meaning == MEANING_DURATION)
			return value->kind == JV_OBJECT;
		return is_number(value) ? meaning != MEANING_UUID
								: value->kind == JV_STRING && meaning >= MEANING_UUID;
	}
	switch (type->kind)
	{
		case AV_NULL:
			return value->kind == JV_NULL;
		case AV_BOOLEAN:
			return value->kind == JV_BOOLEAN;
		case AV_INT:
		case AV_LONG:
			return is_number(value);
		case AV_FLOAT:
		case AV_DOUBLE:
			return is_number(value) ||
				   (value->kind == JV_STRING && float_from_json(value, false, &(double){0}));
		case AV_ARRAY:
			return value->kind == JV_ARRAY;
		case AV_MAP:
		case AV_RECORD:
			return value->kind == JV_OBJECT;
		default:
			return value->kind == JV_STRING;
	}
}

/* The branch that a value such as {"long": 5} names, or -1. */
static int
wrapped_branch(const Encoder *enc, const AvroType *type, const Jv *value)
{
	if (enc->in_default || value->kind != JV_OBJECT || value->count != 1)
		return -1;

	const JvMember *member = &value->members[0];
	const AvroType **slot = map_get(&type->index, member->key, member->key_length);
	const AvroNamesakes *namesakes = map_get(&type->namesakes, member->key, member->key_length);

	if (slot == NULL && namesakes != NULL && namesakes->count == 1)
		slot = map_get_text(&type->index, namesakes->types[0]->full_name);
	return slot != NULL ? (int) (slot - type->branches) : -1;
}

static bool
try_branch(const Encoder *enc, const AvroType *branch, const Jv *value)
{
	Encoder trial = *enc;

	trial.out = NULL;
	trial.violations = NULL;
	trial.raises = false;
	trial.in_trial = true;
	return encode_value(&trial, branch, value, NULL);
}

/* Exact types go before a double, and that before a float.  A default takes them in order. */
static int
preference(const Encoder *enc, const AvroType *branch)
{
	return enc->in_default ? 0 : branch->kind == AV_FLOAT ? 2 : branch->kind == AV_DOUBLE;
}

static Choice
find_fitting_branch(const Encoder *enc, const AvroType *type, const Jv *value, int wrapped)
{
	for (int rank = 0; rank <= 2; rank++)
		for (int i = 0; i < type->count; i++)
			if (preference(enc, type->branches[i]) == rank &&
				takes_kind(enc, type->branches[i], value) &&
				try_branch(enc, type->branches[i], value))
				return (Choice){i, false};
	if (wrapped >= 0 && try_branch(enc, type->branches[wrapped], value->members[0].value))
		return (Choice){wrapped, true};
	return (Choice){-1, false};
}

/* What a trial learns of nested unions is kept, or they would take exponential time. */
static Choice
choose_branch(const Encoder *enc, const AvroType *type, const Jv *value, int wrapped)
{
	Choice *known = value->count > 0 ? map_get_pair(enc->choices, type, value) : NULL;

	if (known != NULL)
		return *known;

	Choice choice = find_fitting_branch(enc, type, value, wrapped);

	if (value->count > 0 && enc->in_trial)
	{
		budget_spend(enc->budget, 10);
		known = host_alloc(sizeof(Choice));
		*known = choice;
		map_put_pair(enc->choices, type, value, known);
	}
	return choice;
}

/* For an object that fits no branch: the record that knows most of its keys, or -1. */
static int
closest_record(Encoder *enc, const AvroType *type, const Jv *value)
{
	int closest = -1;
	int most = 0;

	for (int i = 0; value->kind == JV_OBJECT && i < type->count; i++)
	{
		const AvroType *branch = type->branches[i];
		int known = branch->kind == AV_RECORD ? count_known_keys(enc, branch, value) : 0;

		if (known > most)
		{
			closest = i;
			most = known;
		}
	}
	return closest;
}

static bool
encode_wrapped_union(Encoder *enc, const AvroType *type, const Jv *value, const AvroPath *at)
{
	const AvroType **null = value->kind == JV_NULL ? map_get_text(&type->index, "null") : NULL;
	int branch = null != NULL ? (int) (null - type->branches) : wrapped_branch(enc, type, value);

	if (branch < 0)
		return REJECT(
			enc, at, "invalid_value",
			string_printf("must name a branch of %s, as in {\"string\": \"a\"}, but is %s",
						  avro_type_phrase(type), avro_shown(value)));
	avro_put_long(enc->out, branch);
	return null != NULL || encode_value(enc, type->branches[branch], value->members[0].value, at);
}

/*
 * Plain JSON does not say which branch a value is for, so that is worked out.
 *
 * Most unions, such as a nullable field, have one branch that takes the value's
 * kind, and it is written at once.  Only where several do is each tried, without
 * output.  A value that fits as it is wins over reading it as a wrapper such as
 * {"long": 5}, because a map or record may really have that one key.
 */
static bool
encode_union(Encoder *enc, const AvroType *type, const Jv *value, const AvroPath *at)
{
	int wrapped = wrapped_branch(enc, type, value);
	Choice choice = {wrapped, true};
	int candidates = wrapped >= 0;

	budget_spend(enc->budget, type->count / 4);
	for (int i = 0; i < type->count; i++)
	{
		if (takes_kind(enc, type->branches[i], value))
		{
			choice = (Choice){i, false};
			candidates++;
		}
	}
	if (candidates > 1)
	{
		choice = choose_branch(enc, type, value, wrapped);
		if (choice.branch >= 0 && enc->out == NULL)
			return true;

		/* Go on into the likeliest branch, to say what is wrong there. */
		if (choice.branch < 0 && (enc->raises || enc->violations != NULL))
			choice =
				(Choice){wrapped >= 0 ? wrapped : closest_record(enc, type, value), wrapped >= 0};
	}
	if (choice.branch < 0)
		return REJECT(enc, at, "invalid_value",
					  string_printf("must fit a branch of %s, but is %s", avro_type_phrase(type),
									avro_shown(value)));
	Assert(choice.branch < type->count && (!choice.is_wrapped || value->count == 1));
	avro_put_long(enc->out, choice.branch);
	return encode_value(enc, type->branches[choice.branch],
						choice.is_wrapped ? value->members[0].value : value, at);
}

static bool
encode_nested(Encoder *enc, const AvroType *type, const Jv *value, const AvroPath *at)
{
	if (++enc->depth > MAX_NESTING)
		host_raise(FAULT_OVER_LIMIT,
				   "the value, with its defaults, nests past the limit of %d levels", MAX_NESTING);

	bool fits = type->kind == AV_RECORD ? encode_record(enc, type, value, at)
										: encode_elements(enc, type, value, at);

	enc->depth--;
	return fits;
}

static bool
encode_value(Encoder *enc, const AvroType *type, const Jv *value, const AvroPath *at)
{
	budget_spend(enc->budget, enc->in_trial || enc->in_default ? 1 : -STEPS_PER_VALUE);
	switch (type->kind)
	{
		case AV_NULL:
			return value->kind == JV_NULL || reject_value(enc, at, value, "must be null");
		case AV_BOOLEAN:
			if (value->kind != JV_BOOLEAN)
				return reject_value(enc, at, value, "must be true or false");
			put(enc, value->boolean ? "\x01" : "\x00", 1);
			return true;
		case AV_FLOAT:
		case AV_DOUBLE:
			return encode_float(enc, type, value, at);
		case AV_ENUM:
			return encode_symbol(enc, type, value, at);
		case AV_UNION:
			if ((enc->options.wrapped_unions || enc->options.avro_json) && !enc->in_default)
				return encode_wrapped_union(enc, type, value, at);
			return encode_union(enc, type, value, at);
		case AV_ARRAY:
		case AV_MAP:
		case AV_RECORD:
			return encode_nested(enc, type, value, at);
		default:
			return encode_raw(enc, type, value, at);
	}
}

static bool
encode_root(Encoder enc, const Schema *schema, const Jv *value)
{
	enc.budget = &(Budget){ENCODE_STEPS, "fitting the value to the schema"};
	enc.choices = &(Map){0};
	return encode_value(&enc, avro_root(schema), value, NULL);
}

bool
avro_validate(const Schema *schema, const MessageOptions *options, const Jv *value,
			  Findings *violations)
{
	return encode_root((Encoder){.violations = violations, .options = message_options(options)},
					   schema, value);
}

void
avro_encode_as(const AvroType *type, const Jv *value, Bytes *out)
{
	encode_root((Encoder){.out = out, .raises = true}, &(AvroSchema){.root = type}.base, value);
}

/* Under a schema that is only bytes, Confluent's serializers write them without their length. */
void
avro_encode(const Schema *schema, const MessageOptions *options, const Jv *value, Bytes *out)
{
	size_t start = out->length;

	encode_root((Encoder){.out = out, .raises = true, .options = message_options(options)}, schema,
				value);
	if (avro_root(schema)->kind != AV_BYTES)
		return;

	const char *content = out->data + start;
	int64_t length;

	avro_scan_long(&content, out->data + out->length, &length);
	memmove(out->data + start, content, length);
	out->length = start + length;
	out->data[out->length] = '\0';
}

bool
avro_encode_default(const AvroType *type, const Jv *value, Bytes *out, Budget *budget)
{
	Encoder enc = {.out = out,
				   .in_default = true,
				   .trusts_defaults = out == NULL,
				   .budget = budget,
				   .choices = &(Map){0}};

	return encode_value(&enc, type, value, NULL);
}
