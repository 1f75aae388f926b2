/*
 * generate.c
 *	  The smallest message of a Protobuf type, and a plausible one.
 */
#include "formats/protobuf/generate.h"

#include <string.h>

#include "formats/protobuf/codec.h"
#include "formats/protobuf/wire.h"

#define SAMPLE_STEPS 20000000
#define SAMPLE_BYTES 4

typedef struct Generator
{
	Sampler *sampler;
	Budget budget;
} Generator;

static void put_sample_fields(Generator *gen, const Message *type, const char *name, Bytes *out);

void
proto_put_scalars(Bytes *out, const Field *field, const Scalar *values, int count)
{
	size_t opened = field->packed ? wire_open(out, field->number, false) : 0;

	for (int i = 0; i < count; i++)
	{
		if (!field->packed)
			wire_write_tag(out, field->number, proto_types[field->type].wire);
		wire_write_scalar(out, field->type, values[i]);
	}
	if (field->packed)
		wire_close(out, field->number, false, opened);
}

void
proto_put_nested(Bytes *out, const Field *field, Bytes contents, Budget *budget)
{
	size_t opened = wire_open(out, field->number, field->type == TYPE_GROUP);

	budget_spend(budget, 16 + (int64_t) contents.length);
	bytes_append(out, bytes_text(&contents), contents.length);
	wire_close(out, field->number, field->type == TYPE_GROUP, opened);
}

Scalar
proto_plain_scalar(const Field *field)
{
	Scalar scalar = {.integer = 1, .real = 1.5, .text = "a", .length = 1};

	for (int i = 0; field->enumeration != NULL && i < field->enumeration->nconstants; i++)
	{
		scalar.integer = (int64_t) field->enumeration->constants[i].number;
		if (scalar.integer != 0 || field->label == LABEL_REQUIRED || i > 0)
			break;
	}
	return scalar;
}

bool
proto_has_implied_value(const Field *field)
{
	return !field->repeated && field->message == NULL && field->type != TYPE_NAMED &&
		   field->oneof == NULL && field->label != LABEL_REQUIRED && !field->parent->is_map_entry;
}

const Jv *
proto_implied_value(const Field *field)
{
	const Jv *declared = proto_declared_default(field);
	Scalar zero = {.text = ""};

	if (field->enumeration != NULL && field->enumeration->nconstants > 0)
		zero.integer = (int64_t) field->enumeration->constants[0].number;
	return declared != NULL ? declared : proto_scalar_to_json(field, zero);
}

/* The plain value, unless it is a constant that the reader lacks and another is not. */
static Scalar
shared_scalar(const Field *field, const Field *as_read, Budget *budget)
{
	const Enum *written = field->enumeration;
	const Enum *read = as_read != NULL ? as_read->enumeration : NULL;

	for (int i = 0; written != NULL && read != NULL && i < written->nconstants; i++)
	{
		int number = written->constants[i].number;

		budget_spend(budget, 1);
		if ((number != 0 || field->has_presence) && proto_constant_numbered(read, number) != NULL)
			return (Scalar){.integer = (int64_t) number};
	}
	return proto_plain_scalar(field);
}

void
proto_put_plain(Bytes *out, const Field *field, const Field *as_read, int depth, Budget *budget)
{
	Bytes contents = {0};

	budget_spend(budget, 16);
	if (field->message == NULL)
	{
		proto_put_scalars(out, field, (Scalar[]){shared_scalar(field, as_read, budget)}, 1);
		return;
	}
	proto_put_required(&contents, field->message, as_read != NULL ? as_read->message : NULL, NULL,
					   depth + 1, budget);
	proto_put_nested(out, field, contents, budget);
}

void
proto_put_required(Bytes *out, const Message *type, const Message *reader, const Field *except,
				   int depth, Budget *budget)
{
	if (depth >= MAX_NESTING)
		host_raise(FAULT_OVER_LIMIT, "the required fields of %s nest more than %d levels deep",
				   type->full_name, MAX_NESTING);

	budget_spend(budget, type->numbered.count);
	for (int i = 0; i < type->numbered.count; i++)
	{
		const Field *field = type->numbered.items[i];
		const Field *as_read = reader != NULL ? proto_field_numbered(reader, field->number) : NULL;
		bool reader_requires = as_read != NULL && as_read->label == LABEL_REQUIRED &&
							   field->oneof == NULL && depth < MAX_SEARCH_DEPTH / 10;

		/* The entry of a map always has its value. */
		if (field != except && (field->label == LABEL_REQUIRED || reader_requires ||
								(type->is_map_entry && field->message != NULL)))
			proto_put_plain(out, field, as_read, depth, budget);
	}
}

static Scalar
sample_scalar(Sampler *sampler, const Field *field, const char *name)
{
	const Enum *enumeration = field->enumeration;

	if (field->type == TYPE_STRING)
	{
		const char *text = sample_text(sampler, name);

		return (Scalar){.text = text, .length = strlen(text)};
	}
	if (field->type == TYPE_BYTES)
		return (Scalar){.text = sample_bytes(sampler, SAMPLE_BYTES), .length = SAMPLE_BYTES};
	if (field->type == TYPE_FLOAT || field->type == TYPE_DOUBLE)
		return (Scalar){.real = sample_real(sampler, name)};
	if (field->type == TYPE_BOOL)
		return (Scalar){.integer = sample_below(sampler, 2)};
	if (enumeration == NULL || enumeration->nconstants == 0)
		return (Scalar){
			.integer = sample_integer(sampler, name, proto_types[field->type].max > UINT32_MAX)};

	/* By convention the first constant of an open enum means "unspecified". */
	int first = enumeration->is_open && enumeration->nconstants > 1;
	int64_t index = first + sample_below(sampler, enumeration->nconstants - first);

	return (Scalar){.integer = (int64_t) enumeration->constants[index].number};
}

static void
put_sample_value(Generator *gen, const Field *field, const char *name, Bytes *out)
{
	Bytes contents = {0};

	if (field->message == NULL)
	{
		proto_put_scalars(out, field, (Scalar[]){sample_scalar(gen->sampler, field, name)}, 1);
		return;
	}
	put_sample_fields(gen, field->message, name, &contents);
	proto_put_nested(out, field, contents, &gen->budget);
}

/* The types whose fields cannot hold just any value.  False if it is not one of them. */
static bool
put_sample_of_well_known(Generator *gen, const Message *type, Bytes *out)
{
	Scalar first = {.text = "id", .length = 2};

	switch (type->well_known)
	{
		case KNOWN_ANY:
			return true;
		case KNOWN_TIMESTAMP:
			first.integer = sample_moment(gen->sampler, ISO_TIMESTAMP).seconds;
			break;
		case KNOWN_DURATION:
			first.integer = sample_integer(gen->sampler, NULL, false);
			break;
		case KNOWN_DECIMAL:
			first = (Scalar){
				.text = string_printf("%c", (int) sample_integer(gen->sampler, NULL, false)),
				.length = 1};
			break;
		case KNOWN_FIELD_MASK:
			break;
		default:
			return false;
	}
	proto_put_scalars(out, type->numbered.items[0], &first, 1);
	return true;
}

static int
sample_occurrences(Generator *gen, const Message *type, const Field *field, const Field **chosen)
{
	if (field->label == LABEL_REQUIRED || type->is_map_entry)
		return 1;
	if (field->extend != NULL || field->type == TYPE_NAMED || !sampler_has_room(gen->sampler))
		return 0;
	if (field->oneof != NULL)
	{
		Fields members = field->oneof->fields;

		if (chosen[field->oneof->index] == NULL)
			chosen[field->oneof->index] = members.items[sample_below(gen->sampler, members.count)];
		return chosen[field->oneof->index] == field;
	}
	if (field->repeated)
		return sample_count(gen->sampler);
	return !field->has_presence || sample_presence(gen->sampler);
}

/* "name" is that of the field which holds the message.  A wrapper or an entry goes by it. */
static void
put_sample_fields(Generator *gen, const Message *type, const char *name, Bytes *out)
{
	const Field **chosen = host_alloc(type->noneofs * sizeof(Field *));

	if (put_sample_of_well_known(gen, type, out))
		return;
	if (!type->is_map_entry && !sampler_has_room(gen->sampler))
	{
		proto_put_required(out, type, NULL, NULL, 0, &gen->budget);
		return;
	}

	budget_spend(&gen->budget, type->numbered.count);
	gen->sampler->depth++;
	for (int i = 0; i < type->numbered.count; i++)
	{
		const Field *field = type->numbered.items[i];
		const char *own_name = type->is_map_entry				? (i > 0 ? name : NULL)
							   : type->well_known != KNOWN_NONE ? name
																: field->name;

		for (int n = sample_occurrences(gen, type, field, chosen); n > 0; n--)
			put_sample_value(gen, field, own_name, out);
	}
	gen->sampler->depth--;
}

const Jv *
proto_sample(const Schema *base, Sampler *sampler)
{
	const ProtoSchema *schema = (const ProtoSchema *) base;
	Generator gen = {sampler, {SAMPLE_STEPS, "making up a value"}};
	Messages top = schema->file->top.nested;
	Bytes message = {0};

	if (top.count == 0)
		return NULL;
	put_sample_fields(&gen, top.items[0], NULL, &message);
	return proto_read_written(schema, top.items[0], message, &gen.budget).value;
}
