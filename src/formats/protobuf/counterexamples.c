/*
 * counterexamples.c
 *	  The search for Protobuf messages that harm a reader.
 *
 * The walk pairs fields by number, as the wire does, whatever their types are
 * called.  It starts at the first message and then at those that no field leads to,
 * goes breadth first, and enters each pair of messages once.  A field is first read
 * in its own message, which shows what becomes of it, and then in the whole, which
 * shows that nothing elsewhere gets in the way.
 */
#include <string.h>

#include "formats/protobuf/codec.h"
#include "formats/protobuf/generate.h"
#include "formats/protobuf/link.h"
#include "formats/protobuf/paths.h"
#include "formats/protobuf/protobuf.h"
#include "formats/protobuf/wire.h"

/* A message of the writer's, and the reader's type for it. */
typedef struct Spot
{
	const struct Spot *outer;
	const Message *writer;
	const Message *reader;
	const Field *field; /* of the outer writer's message */
	const char *path;
	int depth;
	struct Spot *next;
} Spot;

typedef struct Search
{
	const ProtoSchema *writer;
	const ProtoSchema *reader;
	Spot *last;
	Map visited;
	Map enums; /* pairs that agree on every number */
	Budget *budget;
	Counterexamples *found;
} Search;

/* One message of a spot, as each side sees it. */
typedef struct Trial
{
	Bytes message;
	const Jv *written;
	Reading read;
} Trial;

/* The key and the value of a map are no step of a path. */
static const char *
member_path(const Spot *spot, const char *name)
{
	if (spot->reader->is_map_entry)
		return spot->path;
	return string_printf("%s%s%s", spot->path, spot->path[0] != '\0' ? "." : "", name);
}

static void
enqueue(Search *search, Spot spot)
{
	if (map_get_pair(&search->visited, spot.writer, spot.reader) != NULL)
		return;

	Spot *copy = host_alloc(sizeof(Spot));

	*copy = spot;
	budget_spend(search->budget, 16 + (int64_t) strlen(spot.path));
	map_put_pair(&search->visited, spot.writer, spot.reader, copy);
	search->last = search->last->next = copy;
}

/*
 * "fields" holds the field of this number, or leaves it out on purpose.  The reader is
 * also given whatever else it requires, so that a failure is this field's doing.
 */
static Trial
try_message(Search *search, const Spot *spot, Bytes fields, int number)
{
	Trial trial = {0};
	Bytes offered = {0};

	proto_put_required(&offered, spot->reader, NULL, proto_field_numbered(spot->reader, number), 0,
					   search->budget);
	bytes_append(&offered, bytes_text(&fields), fields.length);
	proto_put_required(&trial.message, spot->writer, spot->reader,
					   proto_field_numbered(spot->writer, number), 0, search->budget);
	bytes_append(&trial.message, bytes_text(&fields), fields.length);
	trial.written =
		proto_read_fields(search->writer, spot->writer, trial.message, search->budget).value;
	trial.read = proto_read_fields(search->reader, spot->reader, offered, search->budget);
	return trial;
}

static const Jv *
value_of(const Jv *message, const Field *field)
{
	return jv_get_of_length(message, field->key, field->key_length);
}

/* As a library writes it: in the order of the numbers, and without the message indexes. */
static Bytes
encode_payload(Search *search, const Message *type, const Jv *value)
{
	Bytes framed = {0};
	Bytes payload = {0};
	uint64_t count;
	uint64_t index;

	proto_encode(&search->writer->base, &(MessageOptions){type->full_name}, value, &framed);

	const char *at = framed.data;
	const char *end = at + framed.length;

	wire_read_varint(&at, end, &count);
	for (uint64_t i = 0; i < wire_unzigzag(count); i++)
		wire_read_varint(&at, end, &index);
	bytes_append(&payload, at, end - at);
	return payload;
}

/* Keep the example if the whole message does to the reader what the one at the spot does. */
static void
confirm(Search *search, const Spot *spot, Bytes message, Counterexample example)
{
	if (!counterexample_is_wanted(search->found, &example))
		return;
	for (; spot->outer != NULL; spot = spot->outer)
	{
		Bytes outer = {0};

		proto_put_required(&outer, spot->outer->writer, spot->outer->reader, spot->field, 0,
						   search->budget);
		proto_put_nested(&outer, spot->field, message, search->budget);
		message = outer;
	}

	example.value = proto_read_written(search->writer, spot->writer, message, search->budget).value;
	if (example.value == NULL ||
		!proto_validate(&search->writer->base, &(MessageOptions){spot->writer->full_name},
						example.value, NULL))
		return;
	example.payload = encode_payload(search, spot->writer, example.value);

	Reading read = proto_read_fields(search->reader, spot->reader, example.payload, search->budget);

	if (read.error != NULL ? example.effect != EFFECT_BREAKS && !search->found->field_by_field
						   : example.effect == EFFECT_BREAKS)
		return;
	if (spot->path[0] != '\0')
		example.detail = string_printf("%s The message is of type %s.", example.detail,
									   proto_local_name(spot->writer));
	counterexample_add(search->found, example);
}

static void
report_failure(Search *search, const Spot *spot, const Field *field, const Trial *trial)
{
	static const char subject[] = "Protobuf message ";
	const char *path = member_path(spot, field->name);
	const char *cause = strstr(trial->read.error, subject);

	cause = cause != NULL ? string_printf("it %s", cause + strlen(subject)) : trial->read.error;
	confirm(search, spot, trial->message,
			(Counterexample){
				.path = path, .effect = EFFECT_BREAKS, .detail = detail_of_failure(path, cause)});
}

static void
report_reading(Search *search, const Spot *spot, const Field *field, const Trial *trial,
			   Effect effect, const Jv *read, const Jv *written)
{
	const char *path = member_path(spot, field->name);

	confirm(search, spot, trial->message,
			(Counterexample){
				.path = path, .effect = effect, .detail = detail_of_reading(path, read, written)});
}

static bool
is_real(const Field *field)
{
	return field->type == TYPE_FLOAT || field->type == TYPE_DOUBLE;
}

static bool
is_text(const Field *field)
{
	return field->type == TYPE_STRING || field->type == TYPE_BYTES;
}

static bool
is_negative(const Field *field, Scalar scalar)
{
	return proto_types[field->type].min < 0 && (int64_t) scalar.integer < 0;
}

/* A number that has a new name means the same, unless either name has gone to another number. */
static bool
constants_agree(const Enum *written, const Enum *read, int number)
{
	const Constant *before = proto_constant_numbered(written, number);
	const Constant *after = proto_constant_numbered(read, number);
	const Constant *moved = before != NULL ? map_get_text(&read->by_name, before->name) : NULL;
	const Constant *taken = after != NULL ? map_get_text(&written->by_name, after->name) : NULL;

	return (moved == NULL || moved->number == number) && (taken == NULL || taken->number == number);
}

/* Whether one value, as JSON on each side, is the same number or the same bytes. */
static bool
values_agree(const Field *source, const Jv *written, const Field *field, const Jv *read)
{
	Scalar a;
	Scalar b;

	if (source->message != NULL || field->message != NULL || is_text(source) != is_text(field) ||
		is_real(source) != is_real(field) || proto_scalar_from_json(source, written, &a) != NULL ||
		proto_scalar_from_json(field, read, &b) != NULL)
		return false;
	if (is_text(source))
		return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
	if (is_real(source))
		return a.real == b.real || jv_equal(written, read);
	return a.integer == b.integer && is_negative(source, a) == is_negative(field, b) &&
		   (source->enumeration == NULL || field->enumeration == NULL ||
			constants_agree(source->enumeration, field->enumeration, (int) a.integer));
}

/* A single value is as good as a list of it alone. */
static bool
fields_agree(const Field *source, const Jv *written, const Field *field, const Jv *read)
{
	bool written_is_list = source->repeated && written->kind == JV_ARRAY;
	bool read_is_list = field->repeated && read->kind == JV_ARRAY;
	int count = written_is_list ? written->count : 1;

	if (count != (read_is_list ? read->count : 1))
		return false;
	for (int i = 0; i < count; i++)
		if (!values_agree(source, written_is_list ? written->items[i] : written, field,
						  read_is_list ? read->items[i] : read))
			return false;
	return true;
}

static bool
names_are_crossed(const Spot *spot, const Field *source, const Field *field)
{
	const Field *moved = map_get_text(&spot->reader->by_key, source->name);
	const Field *taken = map_get_text(&spot->writer->by_key, field->name);

	return strcmp(source->name, field->name) != 0 &&
		   ((moved != NULL && moved != field) || (taken != NULL && taken != source));
}

/* Whether the reader has no use for the bytes that the source is written in. */
static bool
is_skipped(const Field *source, const Field *field)
{
	WireType wire = source->packed ? WIRE_LENGTH : proto_types[source->type].wire;

	return wire != proto_types[field->type].wire &&
		   !(wire == WIRE_LENGTH && field->repeated && proto_is_packable(field->type));
}

/* False if the field comes through.  "fields" holds the source alone. */
static bool
try_field(Search *search, const Spot *spot, const Field *source, const Field *field, Bytes fields)
{
	Trial trial = try_message(search, spot, fields, source->number);
	const Jv *written = value_of(trial.written, source);
	const Jv *read = value_of(trial.read.value, field);

	if (written == NULL)
		return false;

	/* Libraries differ on a map's entry that is not shaped like one. */
	if (trial.read.error != NULL && proto_is_map(field) && source->message != NULL &&
		!proto_is_map(source))
		return false;
	if (trial.read.error != NULL)
		report_failure(search, spot, field, &trial);
	else if (read == NULL || is_skipped(source, field) ||
			 (field->repeated && read->count == 0 && field->enumeration != NULL))
		report_reading(search, spot, field, &trial, EFFECT_STARVES, read, written);
	else if (!fields_agree(source, written, field, read))
		report_reading(search, spot, field, &trial, EFFECT_MISREADS, read, written);
	else if (!names_are_crossed(spot, source, field))
		return false;
	else
	{
		const char *path = member_path(spot, field->name);

		confirm(search, spot, trial.message,
				(Counterexample){.path = path,
								 .effect = EFFECT_MISREADS,
								 .detail = string_printf(
									 "The reader gets %s for \"%s\", which was written as \"%s\".",
									 example_excerpt(read), path, source->name)});
	}
	return true;
}

static bool
try_scalar(Search *search, const Spot *spot, const Field *source, const Field *field, Scalar value)
{
	Bytes fields = {0};

	/* No library writes this, and what an absent field reads as is tried apart. */
	if (!source->repeated && !source->has_presence && !spot->writer->is_map_entry &&
		wire_scalar_is_zero(source->type, value))
		return false;
	proto_put_scalars(&fields, source, &value, 1);
	return try_field(search, spot, source, field, fields);
}

static bool
try_constants(Search *search, const Spot *spot, const Field *source, const Field *field)
{
	const Enum *written = source->enumeration;
	const Enum *read = field->enumeration;
	bool all_agree = true;

	if (read != NULL && map_get_pair(&search->enums, written, read) != NULL)
		return false;
	for (int i = 0; i < written->nconstants; i++)
	{
		int number = written->constants[i].number;

		budget_spend(search->budget, 4);
		if (read != NULL && constants_agree(written, read, number) &&
			(read->is_open || proto_constant_numbered(read, number) != NULL))
			continue;
		all_agree = false;
		if (try_scalar(search, spot, source, field, (Scalar){.integer = (int64_t) number}))
			return true;
	}
	if (all_agree)
		map_put_pair(&search->enums, written, read, written);
	return false;
}

/* The values that another type is likeliest to harm, the plainest first. */
static bool
try_edge_values(Search *search, const Spot *spot, const Field *source, const Field *field)
{
	static const int64_t integers[] = {1, 2, -1, 1000000, 3000000000, 5000000000, -5000000000};
	const TypeTraits *traits = &proto_types[source->type];

	if (source->enumeration != NULL)
		return try_constants(search, spot, source, field);
	if (source->type == field->type)
		return false;
	if (traits->max == 0)
		return try_scalar(search, spot, source, field, proto_plain_scalar(source)) ||
			   (source->type == TYPE_BYTES &&
				try_scalar(search, spot, source, field, (Scalar){.text = "\xff", .length = 1}));

	for (size_t i = 0; i < sizeof(integers) / sizeof(*integers); i++)
		if (integers[i] >= traits->min &&
			(integers[i] < 0 || (uint64_t) integers[i] <= traits->max) &&
			try_scalar(search, spot, source, field, (Scalar){.integer = integers[i]}))
			return true;
	return try_scalar(search, spot, source, field, (Scalar){.integer = traits->max}) ||
		   try_scalar(search, spot, source, field, (Scalar){0});
}

/* One value, or two for a list.  A message has its first plain field set, to tell it from none. */
static Bytes
plain_field(Search *search, const Field *source, const Field *field)
{
	const Message *type = source->message;
	Bytes fields = {0};
	Bytes contents = {0};
	const Field *shown = NULL;

	if (type == NULL)
	{
		Scalar plain = proto_plain_scalar(source);

		proto_put_scalars(&fields, source, (Scalar[]){plain, plain}, 1 + source->repeated);
		return fields;
	}
	for (int i = 0; i < type->numbered.count && shown == NULL && type->well_known != KNOWN_ANY; i++)
		if (type->numbered.items[i]->message == NULL)
			shown = type->numbered.items[i];
	proto_put_required(&contents, type, field != NULL ? field->message : NULL, shown, 0,
					   search->budget);
	if (shown != NULL)
		proto_put_plain(&contents, shown, NULL, 0, search->budget);

	/* Libraries write both halves of an entry, and the trial must be of what they write. */
	if (type->is_map_entry && proto_map_value(source)->type != TYPE_NAMED)
		proto_put_plain(&contents, proto_map_value(source), NULL, 0, search->budget);
	for (int i = 0; i <= source->repeated; i++)
		proto_put_nested(&fields, source, contents, search->budget);
	return fields;
}

bool
proto_absences_agree(const Field *source, const Field *field)
{
	return values_agree(source, proto_implied_value(source), field, proto_implied_value(field));
}

static void
try_omission(Search *search, const Spot *spot, const Field *source, const Field *field)
{
	bool is_needed = field->label == LABEL_REQUIRED && source->label != LABEL_REQUIRED;
	bool may_differ = proto_has_implied_value(source) && proto_has_implied_value(field) &&
					  proto_types[source->type].family == proto_types[field->type].family &&
					  (source->default_value != NULL || field->default_value != NULL ||
					   source->enumeration != NULL || field->enumeration != NULL);

	if (!is_needed && (!may_differ || proto_absences_agree(source, field)))
		return;

	Trial trial = try_message(search, spot, (Bytes){0}, source->number);
	const char *path = member_path(spot, field->name);

	if (is_needed && trial.read.error != NULL)
		report_failure(search, spot, field, &trial);
	else if (!is_needed && trial.read.value != NULL)
		confirm(search, spot, trial.message,
				(Counterexample){
					.path = path,
					.effect = EFFECT_MISREADS,
					.detail = string_printf(
						"The reader takes the absent \"%s\" for %s, where the writer means %s.",
						path, example_excerpt(proto_implied_value(field)),
						example_excerpt(proto_implied_value(source)))});
}

static void
search_field(Search *search, const Spot *spot, const Field *source, const Field *field)
{
	bool nests = source->message != NULL && field->message != NULL && source->type == field->type;
	bool loses_items = source->repeated && !field->repeated;

	if (source->type == TYPE_NAMED || field->type == TYPE_NAMED)
		return;
	try_omission(search, spot, source, field);
	if (nests)
		enqueue(search, (Spot){spot, source->message, field->message, source,
							   string_printf("%s%s", member_path(spot, field->name),
											 proto_path_suffix(field)),
							   spot->depth + 1});
	else if (source->message == NULL && !is_skipped(source, field) &&
			 try_edge_values(search, spot, source, field))
		return;

	if (loses_items || is_skipped(source, field) || names_are_crossed(spot, source, field) ||
		(!nests && (source->message != NULL || source->enumeration != NULL) &&
		 source->type != field->type))
		try_field(search, spot, source, field, plain_field(search, source, field));
}

/* The reader skips the number, but looks for the value under another, or in a oneof. */
static void
try_lost_field(Search *search, const Spot *spot, const Field *source, const Map *oneofs)
{
	const Field *namesake = map_get_text(&spot->reader->by_key, source->name);

	if (namesake != NULL && strcmp(namesake->name, source->name) != 0)
		namesake = NULL;
	if (source->type == TYPE_NAMED ||
		(namesake == NULL &&
		 (source->oneof == NULL || map_get_text(oneofs, source->oneof->name) == NULL)))
		return;

	Trial trial = try_message(search, spot, plain_field(search, source, NULL), source->number);
	const Jv *written = value_of(trial.written, source);
	const Jv *read = namesake != NULL ? value_of(trial.read.value, namesake) : NULL;

	if (written != NULL && trial.read.value != NULL && !jv_equal(written, read))
		report_reading(search, spot, source, &trial, EFFECT_STARVES, read, written);
}

static void
try_absent_field(Search *search, const Spot *spot, const Field *field)
{
	bool is_required = field->label == LABEL_REQUIRED;
	Counterexample example = {.path = member_path(spot, field->name),
							  .effect = is_required ? EFFECT_BREAKS : EFFECT_STARVES,
							  .is_absence = !is_required};

	if (field->extend != NULL || !counterexample_is_wanted(search->found, &example))
		return;

	Trial trial = try_message(search, spot, (Bytes){0}, field->number);

	if (is_required != (trial.read.error != NULL))
		return;
	example.detail = is_required
						 ? detail_of_failure(example.path, "it is required, but missing")
						 : detail_of_reading(example.path, value_of(trial.read.value, field), NULL);
	confirm(search, spot, trial.message, example);
}

/* Two members of the reader's oneof that the writer may set together: the later one wins. */
static void
try_oneof(Search *search, const Spot *spot, const Oneof *oneof)
{
	const Field *first = NULL;
	const Field *second = NULL;

	for (int i = 0; i < oneof->fields.count && second == NULL; i++)
	{
		const Field *source = proto_field_numbered(spot->writer, oneof->fields.items[i]->number);

		if (source == NULL || source->type == TYPE_NAMED || source == first)
			continue;
		if (first == NULL)
			first = source;
		else if (source->oneof == NULL || source->oneof != first->oneof)
			second = source;
	}
	if (second == NULL)
		return;

	const Field *lost = first->number < second->number ? first : second;
	const Field *kept = lost == first ? second : first;
	const Field *field = proto_field_numbered(spot->reader, lost->number);
	Bytes fields = plain_field(search, lost, field);

	proto_put_plain(&fields, kept, proto_field_numbered(spot->reader, kept->number), 0,
					search->budget);

	Trial trial = try_message(search, spot, fields, lost->number);
	const Jv *written = value_of(trial.written, lost);

	if (written != NULL && trial.read.value != NULL && value_of(trial.read.value, field) == NULL)
		report_reading(search, spot, field, &trial, EFFECT_STARVES, NULL, written);
}

static void
search_spot(Search *search, const Spot *spot)
{
	const Message *writer = spot->writer;
	const Message *reader = spot->reader;
	Map oneofs = {0};

	budget_spend(search->budget, 4 * ((int64_t) writer->numbered.count + reader->numbered.count));
	for (int i = 0; i < reader->noneofs; i++)
		map_put_text(&oneofs, reader->oneofs[i]->name, reader->oneofs[i]);

	for (int i = 0; i < writer->numbered.count; i++)
	{
		const Field *source = writer->numbered.items[i];
		const Field *field = proto_field_numbered(reader, source->number);

		if (field != NULL)
			search_field(search, spot, source, field);
		else
			try_lost_field(search, spot, source, &oneofs);
	}
	for (int i = 0; i < reader->numbered.count; i++)
		if (proto_field_numbered(writer, reader->numbered.items[i]->number) == NULL)
			try_absent_field(search, spot, reader->numbered.items[i]);
	for (int i = 0; i < reader->noneofs; i++)
		try_oneof(search, spot, reader->oneofs[i]);
}

static void
search_from(Search *search, const Message *writer, const Message *reader, const char *path)
{
	Spot start = {0};

	search->last = &start;
	enqueue(search, (Spot){.writer = writer, .reader = reader, .path = path});
	for (const Spot *spot = start.next; spot != NULL; spot = spot->next)
	{
		if (spot->depth > MAX_SEARCH_DEPTH)
			search->found->cut_short = "the schemas nest deeper than the search goes";
		else
			search_spot(search, spot);
	}
	search->last = NULL;
}

void
proto_find_counterexamples(const Schema *reader, const Schema *writer, Counterexamples *found)
{
	Search search = {.writer = (const ProtoSchema *) writer,
					 .reader = (const ProtoSchema *) reader,
					 .budget = &found->budget,
					 .found = found};
	Messages roots = proto_path_roots(&(Paths){.schema = search.reader});
	Messages written = search.writer->file->top.nested;

	for (int i = 0; i < roots.count; i++)
	{
		const char *name = proto_local_name(roots.items[i]);
		const Message *type = proto_own_message(search.writer, name);

		/* A first message that is only renamed still gets the payloads of the other. */
		if (i == 0 && type == NULL && written.count > 0 &&
			proto_own_message(search.reader, proto_local_name(written.items[0])) == NULL)
			type = written.items[0];
		if (type != NULL && !type->is_map_entry)
			search_from(&search, type, roots.items[i], i > 0 ? name : "");
	}

	/* Any message can be a payload, though the reader may use it only within a new one. */
	for (int i = 0; i < written.count; i++)
	{
		const Message *own = written.items[i];
		const char *name = proto_local_name(own);
		const Message *type = proto_own_message(search.reader, name);

		if (own != NULL && !own->is_map_entry && type != NULL && !type->is_map_entry)
			search_from(&search, own, type, i > 0 ? name : "");
	}
}
