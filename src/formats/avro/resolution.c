/*
 * resolution.c
 *	  Which part of a reader's schema goes with which part of a writer's.
 *
 * Comparing, reviewing and decoding all match types and fields by these rules.
 */
#include "formats/avro/schema.h"

#include <string.h>

static const struct
{
	AvroKind writer;
	AvroKind reader;
} promotions[] = {
	{AV_INT, AV_LONG},	  {AV_INT, AV_FLOAT},	 {AV_INT, AV_DOUBLE},	{AV_LONG, AV_FLOAT},
	{AV_LONG, AV_DOUBLE}, {AV_FLOAT, AV_DOUBLE}, {AV_STRING, AV_BYTES}, {AV_BYTES, AV_STRING},
};

bool
avro_promotes(AvroKind writer, AvroKind reader)
{
	for (size_t i = 0; i < sizeof(promotions) / sizeof(promotions[0]); i++)
		if (promotions[i].writer == writer && promotions[i].reader == reader)
			return true;
	return false;
}

/* Namespaces count only in aliases, and only the reader's aliases count. */
bool
avro_names_match(const AvroType *reader, const AvroType *writer)
{
	return strcmp(reader->name, writer->name) == 0 ||
		   map_get_text(&reader->alias_set, writer->full_name) != NULL;
}

/* The field of the writer's record that a reader's field takes its value from, or NULL. */
const AvroField *
avro_writer_field(const AvroField *field, const AvroType *writer, bool *is_ambiguous)
{
	const AvroField *found = map_get(&writer->index, field->name, field->name_length);

	for (int i = 0; field->aliases != NULL && i < field->aliases->count; i++)
	{
		const Jv *alias = field->aliases->items[i];
		const AvroField *aliased = map_get(&writer->index, alias->text, alias->length);

		if (found == NULL)
			found = aliased;
		else if (aliased != NULL && is_ambiguous != NULL)
			*is_ambiguous = true;
	}
	return found;
}

/* The field of the reader's record that answers to a writer's field, or NULL. */
const AvroField *
avro_reader_field(const AvroType *reader, const AvroField *field)
{
	const AvroField *found = map_get(&reader->index, field->name, field->name_length);

	return found != NULL ? found
						 : map_get(&reader->field_by_alias, field->name, field->name_length);
}

static AvroNamesakes
namesakes_of(const AvroType *reader, const char *name)
{
	const AvroNamesakes *found = map_get_text(&reader->namesakes, name);

	return found != NULL ? *found : (AvroNamesakes){0};
}

/* Position 0 is the branch of the same full name; then come those of its short name or alias. */
static const AvroType *
next_named_candidate(const AvroType *reader, const AvroType *writer, int *cursor)
{
	const AvroType *const *slot = map_get_text(&reader->index, writer->full_name);
	const AvroType *exact = slot != NULL && (*slot)->kind == writer->kind ? *slot : NULL;

	if (*cursor == 0 && ++*cursor && exact != NULL)
		return exact;

	AvroNamesakes by_name = namesakes_of(reader, writer->name);
	AvroNamesakes by_alias = namesakes_of(reader, writer->full_name);
	int count = by_name.count + (writer->space[0] != '\0' ? by_alias.count : 0);

	while (*cursor <= count)
	{
		int at = (*cursor)++ - 1;
		const AvroType *branch =
			at < by_name.count ? by_name.types[at] : by_alias.types[at - by_name.count];

		if (branch != exact && branch->kind == writer->kind && avro_names_match(branch, writer))
			return branch;
	}
	return NULL;
}

/*
 * The branches of a reader's union that could read a writer's type, one per call
 * and then NULL.  The first is the one that a decoder takes.  "*cursor" starts at 0.
 */
const AvroType *
avro_candidate_branch(const AvroType *reader, const AvroType *writer, int *cursor)
{
	if (IS_NAMED(writer->kind))
		return next_named_candidate(reader, writer, cursor);
	if ((*cursor)++ > 0)
		return NULL;
	return reader->unnamed[writer->kind] != NULL ? reader->unnamed[writer->kind]
												 : avro_first_matching_branch(reader, writer);
}

/*
 * The specification says to take the first branch that matches, and fastavro does,
 * though a later one has the writer's very type.  Java's decoder and ours prefer that
 * one.  The writer's type has no name.
 */
const AvroType *
avro_first_matching_branch(const AvroType *reader, const AvroType *writer)
{
	const AvroType *const *earliest = NULL;

	/* Slots in "branches" give the order. */
	for (AvroKind kind = AV_NULL; kind < AV_UNION; kind++)
	{
		if (reader->unnamed[kind] == NULL ||
			(kind != writer->kind && !avro_promotes(writer->kind, kind)))
			continue;

		const AvroType *const *slot = map_get_text(&reader->index, avro_kind_names[kind]);

		if (earliest == NULL || slot < earliest)
			earliest = slot;
	}
	return earliest != NULL ? *earliest : NULL;
}

/* Whether such a library reads a branch of a union as an earlier one, even with that very union. */
bool
avro_is_shadowed(const AvroType *type, const AvroType *branch)
{
	return IS_PRIMITIVE(branch->kind) && avro_first_matching_branch(type, branch) != branch;
}
