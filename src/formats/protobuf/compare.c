/*
 * compare.c
 *	  Whether a reader can read a writer's data, by Confluent's rules.
 *
 * Messages and oneofs pair by name, and fields by number.  Groups, extensions,
 * options and enums are never examined.  What these rules miss is in review.c.
 */
#include <string.h>

#include "formats/protobuf/paths.h"
#include "formats/protobuf/protobuf.h"

typedef enum Rule
{
	PACKAGE_CHANGED,
	MESSAGE_REMOVED,
	REQUIRED_FIELD_ADDED,
	REQUIRED_FIELD_REMOVED,
	FIELD_KIND_CHANGED,
	FIELD_SCALAR_KIND_CHANGED,
	FIELD_NUMERIC_LABEL_CHANGED,
	FIELD_NAMED_TYPE_CHANGED,
	ONEOF_FIELD_REMOVED,
	MULTIPLE_FIELDS_MOVED_TO_ONEOF,
	FIELD_MOVED_TO_EXISTING_ONEOF,
} Rule;

#define NEW_NUMBER_HINT "Keep the type, or add a field with a new number and reserve the old one."

/* Each effect follows "so a consumer on the reader's schema", and precedes "the writer's". */
static const struct
{
	const char *name;
	const char *effect;
	const char *hints[2]; /* where the writer is new, and where the reader is */
} rules[] = {
	[PACKAGE_CHANGED] = {"PACKAGE_CHANGED",
						 "does not know the names of types written with",
						 {"Keep the package, or register the file under a new subject."}},
	[MESSAGE_REMOVED] =
		{"MESSAGE_REMOVED",
		 "cannot read a message of that type written with",
		 {"Declare the message in a file of its own and import it, or use a BACKWARD level.",
		  "Keep the message, and mark it with option deprecated = true."}},
	[REQUIRED_FIELD_ADDED] = {"REQUIRED_FIELD_ADDED",
							  "rejects messages written with",
							  {"Keep the required field.", "Make the new field optional."}},
	[REQUIRED_FIELD_REMOVED] = {"REQUIRED_FIELD_REMOVED",
								"loses a value that is mandatory in",
								{"Make the new field optional.", "Keep the required field."}},
	[FIELD_KIND_CHANGED] = {"FIELD_KIND_CHANGED",
							"cannot read it in messages written with",
							{NEW_NUMBER_HINT}},
	[FIELD_SCALAR_KIND_CHANGED] = {"FIELD_SCALAR_KIND_CHANGED",
								   "cannot read it in messages written with",
								   {NEW_NUMBER_HINT}},
	[FIELD_NUMERIC_LABEL_CHANGED] =
		{"FIELD_NUMERIC_LABEL_CHANGED",
		 "may misread it in messages written with",
		 {"Keep the label, or add a field with a new number and reserve the old one."}},
	[FIELD_NAMED_TYPE_CHANGED] = {"FIELD_NAMED_TYPE_CHANGED",
								  "may misread it in messages written with",
								  {NEW_NUMBER_HINT}},
	[ONEOF_FIELD_REMOVED] = {"ONEOF_FIELD_REMOVED",
							 "sees that oneof as unset in some messages written with",
							 {"Add the field outside the oneof, or use a BACKWARD level.",
							  "Keep the field in the oneof, and mark it [deprecated = true]."}},
	[MULTIPLE_FIELDS_MOVED_TO_ONEOF] = {"MULTIPLE_FIELDS_MOVED_TO_ONEOF",
										"keeps only one of their values in messages written with",
										{"Leave the fields in the oneof.",
										 "Give the oneof fields with new numbers instead."}},
	[FIELD_MOVED_TO_EXISTING_ONEOF] = {"FIELD_MOVED_TO_EXISTING_ONEOF",
									   "keeps only one of their values in messages written with",
									   {"Leave the field in the oneof.",
										"Give the oneof a field with a new number instead."}},
};

typedef struct Comparison
{
	Paths reader_paths;
	Paths writer_paths;
	const char *reader; /* "new" or "old" */
	const char *writer;
	bool reader_is_new;
	Findings *findings;
	int breaks;	  /* findings, and repeats of an imported type's */
	Map imported; /* each pair of imported messages, to whether they differ */
	int depth;
	Budget budget;
} Comparison;

/* What a finding is about.  Confluent's path has the oneof and the number, and ours the name. */
typedef struct Spot
{
	const Message *message;
	const Oneof *oneof;
	const Field *field;
	bool in_reader;
} Spot;

static void compare_messages(Comparison *cmp, const Message *reader, const Message *writer);

static const char *
confluent_path(Spot spot)
{
	Bytes path = {0};

	bytes_printf(&path, "#/%s", proto_local_name(spot.message));
	for (char *dot = strchr(path.data, '.'); dot != NULL; dot = strchr(dot, '.'))
		*dot = '/';
	if (spot.oneof != NULL)
		bytes_printf(&path, "/%s", spot.oneof->name);
	if (spot.field != NULL)
		bytes_printf(&path, "/%d", spot.field->number);
	return path.data;
}

/*
 * "fact" is the start of a sentence, which says how the schemas differ.
 */
static void
report(Comparison *cmp, Rule rule, Spot spot, char *fact)
{
	const char *name = spot.field ? spot.field->name : spot.oneof ? spot.oneof->name : NULL;
	const char *path =
		proto_path(spot.in_reader ? &cmp->reader_paths : &cmp->writer_paths, spot.message, name);
	const char *hint = rules[rule].hints[cmp->reader_is_new];
	Finding *finding =
		findings_add(cmp->findings, SEVERITY_ERROR, proto_lower_case(rules[rule].name), path,
					 string_printf("%s, so a consumer on the %s schema %s the %s one.", fact,
								   cmp->reader, rules[rule].effect, cmp->writer),
					 hint != NULL ? hint : rules[rule].hints[0]);

	for (char *quote = strchr(fact, '"'); quote != NULL; quote = strchr(quote, '"'))
		*quote = '\'';
	finding->verbose = string_printf("{errorType:\"%s\", description:\"%s, at path '%s'\"}",
									 rules[rule].name, fact, confluent_path(spot));
	cmp->breaks++;
	budget_spend(&cmp->budget, (int64_t) (strlen(path) + strlen(finding->verbose)));
}

static void
report_field_change(Comparison *cmp, Rule rule, const Field *field, const char *as_read,
					const char *as_written)
{
	report(cmp, rule, (Spot){field->parent, field->oneof, field, true},
		   string_printf("Field \"%s\" (number %d) is %s in the %s schema and %s in the %s one",
						 field->name, field->number, as_written, cmp->writer, as_read,
						 cmp->reader));
}

static bool
same_source(const ProtoFile *a, const ProtoFile *b)
{
	if (a->path == NULL || b->path == NULL)
		return a->path == b->path;
	return a->subject != NULL && b->subject != NULL && strcmp(a->subject, b->subject) == 0 &&
		   a->version == b->version;
}

/*
 * Whether two types of one name are incompatible.  Those of the own files are
 * compared where they are declared.  A pair that is still being compared passes.
 */
static bool
imported_types_differ(Comparison *cmp, const Message *reader, const Message *writer)
{
	if (same_source(reader->place.file, writer->place.file))
		return false;

	bool *differ = map_get_pair(&cmp->imported, reader, writer);

	if (differ == NULL)
	{
		int before = cmp->breaks;

		differ = host_alloc(sizeof(bool));
		map_put_pair(&cmp->imported, reader, writer, differ);
		compare_messages(cmp, reader, writer);
		*differ = cmp->breaks > before;
	}
	return *differ;
}

static void
compare_named_types(Comparison *cmp, const Field *field, const Field *reader, const Field *writer,
					const Field *written)
{
	bool resolved = reader->message != NULL && writer->message != NULL;

	if (resolved ? strcmp(proto_local_name(reader->message), proto_local_name(writer->message)) != 0
				 : strcmp(reader->type_name, writer->type_name) != 0)
		report_field_change(cmp, FIELD_NAMED_TYPE_CHANGED, field, proto_type_text(field),
							proto_type_text(written));
	else if (resolved && imported_types_differ(cmp, reader->message, writer->message))
		report(cmp, FIELD_NAMED_TYPE_CHANGED, (Spot){field->parent, field->oneof, field, true},
			   string_printf("Field \"%s\" (number %d) is of type %s, whose definition for the %s "
							 "schema is not compatible with that for the %s one",
							 field->name, field->number, proto_type_text(reader), cmp->reader,
							 cmp->writer));
}

static const char *
kind_text(const Field *field)
{
	return string_printf("%s%s", field->type == TYPE_GROUP ? "delimited " : "",
						 proto_type_text(field));
}

/*
 * "reader" and "writer" are the fields themselves, or their maps' keys or values.
 */
static void
compare_types(Comparison *cmp, const Field *field, const Field *written, const Field *reader,
			  const Field *writer)
{
	FieldType read_as = proto_types[reader->type].family;
	FieldType written_as = proto_types[writer->type].family;

	if (proto_is_map(reader) != proto_is_map(writer) ||
		(read_as == TYPE_MESSAGE) != (written_as == TYPE_MESSAGE))
		report_field_change(cmp, FIELD_KIND_CHANGED, field, kind_text(field), kind_text(written));
	else if (proto_is_map(reader))
	{
		compare_types(cmp, field, written, proto_map_key(reader), proto_map_key(writer));
		compare_types(cmp, field, written, proto_map_value(reader), proto_map_value(writer));
	}
	else if (read_as == TYPE_MESSAGE || (read_as == TYPE_GROUP && written_as == TYPE_GROUP))
		compare_named_types(cmp, field, reader, writer, written);
	else if (read_as != written_as)
		report_field_change(cmp, FIELD_SCALAR_KIND_CHANGED, field, proto_type_text(field),
							proto_type_text(written));
	else if (reader == field && read_as != TYPE_BYTES && reader->label != LABEL_NONE &&
			 writer->label != LABEL_NONE && reader->label != writer->label)
		report_field_change(cmp, FIELD_NUMERIC_LABEL_CHANGED, field, proto_labels[reader->label],
							proto_labels[writer->label]);
}

/*
 * The field with this number, if it is one that the rules see.
 */
static const Field *
seen_field(const Message *message, int number)
{
	const Field *field = proto_field_numbered(message, number);

	return field != NULL && field->extend == NULL && !proto_is_group(field) ? field : NULL;
}

static void
compare_moves_into(Comparison *cmp, const Oneof *oneof, const Message *reader,
				   const Message *writer)
{
	const Field *moved = NULL;
	int nmoved = 0;
	int nexisting = 0;

	for (int i = 0; i < oneof->fields.count; i++)
	{
		const Field *field = oneof->fields.items[i];
		const Field *written =
			seen_field(reader, field->number) == field ? seen_field(writer, field->number) : NULL;

		if (written != NULL && written->oneof != NULL)
			nexisting++;
		else if (written != NULL && nmoved++ == 0)
			moved = field;
	}
	if (nmoved > 1)
		report(
			cmp, MULTIPLE_FIELDS_MOVED_TO_ONEOF, (Spot){reader, oneof, NULL, true},
			string_printf("Oneof \"%s\" of the %s schema holds %d fields that can be set together "
						  "in the %s one",
						  oneof->name, cmp->reader, nmoved, cmp->writer));
	else if (moved != NULL && nexisting > 0)
		report(cmp, FIELD_MOVED_TO_EXISTING_ONEOF, (Spot){reader, oneof, NULL, true},
			   string_printf("Oneof \"%s\" of the %s schema holds field \"%s\", which can be set "
							 "together with its other fields in the %s one",
							 oneof->name, cmp->reader, moved->name, cmp->writer));
}

static void
compare_oneofs(Comparison *cmp, const Message *reader, const Message *writer)
{
	Map by_name = {0};

	for (int i = 0; i < reader->noneofs; i++)
	{
		compare_moves_into(cmp, reader->oneofs[i], reader, writer);
		map_put_text(&by_name, reader->oneofs[i]->name, reader->oneofs[i]);
	}
	for (int i = 0; i < writer->noneofs; i++)
	{
		const Oneof *oneof = map_get_text(&by_name, writer->oneofs[i]->name);

		for (int j = 0; oneof != NULL && j < writer->oneofs[i]->fields.count; j++)
		{
			const Field *written = writer->oneofs[i]->fields.items[j];
			const Field *field = seen_field(reader, written->number);

			if (seen_field(writer, written->number) != written)
				continue;
			if (field != NULL && field->oneof != NULL &&
				strcmp(field->oneof->name, oneof->name) == 0)
				compare_types(cmp, field, written, field, written);
			else
				report(cmp, ONEOF_FIELD_REMOVED, (Spot){writer, written->oneof, written, false},
					   string_printf("Field \"%s\" (number %d) is in oneof \"%s\" in the %s schema "
									 "but not in the %s one",
									 written->name, written->number, oneof->name, cmp->writer,
									 cmp->reader));
		}
	}
}

static void
report_required(Comparison *cmp, const Field *field, bool in_reader, bool in_other_oneof)
{
	report(cmp, in_reader ? REQUIRED_FIELD_ADDED : REQUIRED_FIELD_REMOVED,
		   (Spot){field->parent, NULL, field, in_reader},
		   string_printf("Field \"%s\" (number %d) is required in the %s schema and %s the %s one",
						 field->name, field->number, in_reader ? cmp->reader : cmp->writer,
						 in_other_oneof ? "part of a oneof in" : "absent from",
						 in_reader ? cmp->writer : cmp->reader));
}

static void
compare_plain_fields(Comparison *cmp, const Message *reader, const Message *writer)
{
	for (int i = 0; i < reader->numbered.count; i++)
	{
		const Field *field = seen_field(reader, reader->numbered.items[i]->number);

		if (field == NULL || field->oneof != NULL)
			continue;

		const Field *written = seen_field(writer, field->number);

		if (written != NULL && written->oneof == NULL)
			compare_types(cmp, field, written, field, written);
		else if (field->label == LABEL_REQUIRED)
			report_required(cmp, field, true, written != NULL);
	}
	for (int i = 0; i < writer->numbered.count; i++)
	{
		const Field *written = writer->numbered.items[i];

		if (written->label == LABEL_REQUIRED && seen_field(writer, written->number) != NULL &&
			seen_field(reader, written->number) == NULL)
			report_required(cmp, written, false, false);
	}
}

static void
compare_messages(Comparison *cmp, const Message *reader, const Message *writer)
{
	Map by_name = {0};

	proto_check_depth(cmp->depth++);
	budget_spend(&cmp->budget, (int64_t) reader->numbered.count + writer->numbered.count +
								   reader->nested.count + writer->nested.count);
	compare_oneofs(cmp, reader, writer);
	compare_plain_fields(cmp, reader, writer);

	for (int i = 0; i < reader->nested.count; i++)
		map_put_text(&by_name, reader->nested.items[i]->name, reader->nested.items[i]);

	Map last = {0};

	for (int i = 0; i < writer->nested.count; i++)
		map_put_text(&last, writer->nested.items[i]->name, writer->nested.items[i]);
	for (int i = 0; i < writer->nested.count; i++)
	{
		const Message *written = writer->nested.items[i];
		const Message *message = map_get_text(&by_name, written->name);

		if (map_get_text(&last, written->name) != written)
			continue;
		if (message != NULL)
			compare_messages(cmp, message, written);
		else if (!proto_option_is_true(&written->options, "map_entry"))
			report(cmp, MESSAGE_REMOVED, (Spot){written, NULL, NULL, false},
				   string_printf("Message \"%s\" is in the %s schema but not in the %s one",
								 proto_local_name(written), cmp->writer, cmp->reader));
	}
	cmp->depth--;
}

static const char *
package_text(const ProtoFile *file)
{
	return file->package[0] != '\0' ? string_printf("\"%s\"", file->package) : "not stated";
}

void
proto_compare(const Schema *reader_base, const Schema *writer_base, CompareOptions options,
			  Findings *findings)
{
	const ProtoSchema *reader = (const ProtoSchema *) reader_base;
	const ProtoSchema *writer = (const ProtoSchema *) writer_base;
	Comparison cmp = {
		.reader_paths.schema = reader,
		.writer_paths.schema = writer,
		.reader = options.reader_is_new ? "new" : "old",
		.writer = options.reader_is_new ? "old" : "new",
		.reader_is_new = options.reader_is_new,
		.findings = findings,
		.budget = proto_budget(reader->size + writer->size, "comparing the schemas"),
	};

	if (strcmp(reader->file->package, writer->file->package) != 0)
		report(&cmp, PACKAGE_CHANGED, (Spot){&reader->file->top, NULL, NULL, true},
			   string_printf("The package is %s in the %s schema and %s in the %s one",
							 package_text(writer->file), cmp.writer, package_text(reader->file),
							 cmp.reader));
	compare_messages(&cmp, &reader->file->top, &writer->file->top);
}
