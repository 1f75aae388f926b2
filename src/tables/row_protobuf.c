/*
 * row_protobuf.c
 *	  The Protobuf schema of a row.
 *
 * A column's position would make a poor number, since a restore closes the gaps
 * that dropped columns leave.  So it only numbers a first version.  After that a
 * field or constant keeps the number that the earlier version gives it, a new
 * one goes above every number used so far, and the rest are reserved.
 */
#include "postgres.h"

#include "utils/formatting.h"

#include "formats/protobuf/model.h"
#include "tables/escape.h"
#include "tables/former.h"
#include "tables/row_schema.h"

#define TIMESTAMP_IMPORT "google/protobuf/timestamp.proto"
#define META_IMPORT "confluent/meta.proto"
#define LAST_IMPLEMENTATION_NUMBER 19999

typedef struct ProtoWriter
{
	const RowSchemaRequest *request;
	const char *package;
	Map messages; /* the earlier file's, by name */
	Map enums;
	Map natural; /* the names that the row's types would have by themselves */
	Map scope;	 /* the names of types and of constants, which share one */
	Map names;	 /* a type's oid, to the name that it got */
	Jv *imports; /* as keys */
	Bytes body;
} ProtoWriter;

/* A field or a constant. */
typedef struct Member
{
	const char *sql_name;
	const char *former_name; /* before this transaction, or NULL */
	const char *spelling;
	int number;
} Member;

typedef struct Members
{
	Member *items;
	int count;
	Ranges reserved;
} Members;

static const struct
{
	const char *type;
	const char *import; /* of a message, which also cannot hold every value */
} scalars[ROW_OTHER + 1] = {
	[ROW_BOOLEAN] = {"bool"},
	[ROW_SMALLINT] = {"int32"},
	[ROW_INTEGER] = {"int32"},
	[ROW_BIGINT] = {"int64"},
	[ROW_REAL] = {"float"},
	[ROW_DOUBLE] = {"double"},
	[ROW_DECIMAL] = {"string"},
	[ROW_NUMERIC] = {"string"},
	[ROW_TEXT] = {"string"},
	[ROW_BYTES] = {"bytes"},
	[ROW_UUID] = {"string"},
	[ROW_DATE] = {".google.type.Date", "google/type/date.proto"},
	[ROW_TIME] = {".google.type.TimeOfDay", "google/type/timeofday.proto"},
	[ROW_TIMESTAMP] = {".google.protobuf.Timestamp", TIMESTAMP_IMPORT},
	[ROW_TIMESTAMPTZ] = {".google.protobuf.Timestamp", TIMESTAMP_IMPORT},
	[ROW_INTERVAL] = {"string"},
	[ROW_JSONB] = {"string"},
	[ROW_OTHER] = {"string"},
};

/* protoc refuses two members whose names differ only in case and underscores. */
static const char *
folded(const char *name)
{
	return proto_lower_case(proto_camel_case(name, false));
}

static const char *
claim_member(Map *siblings, Map *scope, const char *spelling)
{
	while (map_get_text(siblings, folded(spelling)) != NULL ||
		   map_get_text(scope, spelling) != NULL)
		spelling = psprintf("%s" ESCAPED_NOTHING, spelling);
	map_put_text(siblings, folded(spelling), spelling);
	map_put_text(scope, spelling, spelling);
	return spelling;
}

static void
reserve(Members *members, int number)
{
	*ARRAY_PUSH(members->reserved.items, members->reserved.count) =
		(Range){.start = number, .end = number};
}

/* A renamed member takes its number first, so that two can swap names. */
static void
inherit_numbers(Members *members, Members earlier)
{
	Map by_name = {0};

	for (int i = 0; i < earlier.count; i++)
		if (earlier.items[i].sql_name != NULL)
			map_put_text(&by_name, earlier.items[i].sql_name, &earlier.items[i]);

	for (int pass = 0; pass < 2; pass++)
		for (Member *member = members->items; member < members->items + members->count; member++)
		{
			const char *name = pass == 0 ? member->former_name : member->sql_name;
			Member *match = name != NULL ? map_get_text(&by_name, name) : NULL;

			if (member->number != 0 || match == NULL || match->number == 0)
				continue;
			member->number = match->number;
			if (strcmp(match->sql_name, member->sql_name) == 0)
				member->spelling = match->spelling;
			match->number = 0;
		}

	for (int i = 0; i < earlier.reserved.count; i++)
		if (earlier.reserved.items[i].name == NULL)
			*ARRAY_PUSH(members->reserved.items, members->reserved.count) =
				earlier.reserved.items[i];
	for (int i = 0; i < earlier.count; i++)
		if (earlier.items[i].number != 0)
			reserve(members, earlier.items[i].number);
}

/* A range that runs to the end is no sign of use. */
static int
highest_number(const Members *members)
{
	int highest = 0;

	for (int i = 0; i < members->count; i++)
		highest = Max(highest, members->items[i].number);
	for (int i = 0; i < members->reserved.count; i++)
		if (members->reserved.items[i].end < MAX_FIELD_NUMBER)
			highest = Max(highest, members->reserved.items[i].end);
	return Min(highest, MAX_FIELD_NUMBER);
}

/* Those that keep their spelling claim it first, so that a newcomer is the one to give way. */
static void
complete_members(Members *members, const char *prefix, Map *siblings, Map *scope)
{
	int number = highest_number(members);

	for (Member *member = members->items; member < members->items + members->count; member++)
		if (member->spelling != NULL)
			member->spelling = claim_member(siblings, scope, member->spelling);

	for (Member *member = members->items; member < members->items + members->count; member++)
	{
		host_check();
		if (member->spelling == NULL)
			member->spelling = claim_member(
				siblings, scope, psprintf("%s%s", prefix, name_escape(member->sql_name)));
		if (member->number != 0)
			continue;
		if (++number >= LITERALS_NUMBER && number <= LAST_IMPLEMENTATION_NUMBER)
			number = LAST_IMPLEMENTATION_NUMBER + 1;
		member->number = number;
	}
}

static void
write_reserved(ProtoWriter *writer, const Members *members)
{
	Ranges ranges = proto_merged_ranges(members->reserved);

	for (const Range *range = ranges.items; range < ranges.items + ranges.count; range++)
		bytes_printf(&writer->body, "  reserved %d%s;\n", range->start,
					 range->end > range->start ? psprintf(" to %d", range->end) : "");
}

/* The registry keeps no comments, so a doc is an option of Confluent's. */
static const char *
doc_option(ProtoWriter *writer, const char *owner, const char *comment)
{
	Bytes text = {0};

	jv_set(writer->imports, META_IMPORT, jv_null());
	bytes_printf(&text, "(confluent.%s_meta) = {doc: \"", owner);
	for (const unsigned char *c = (const unsigned char *) comment; *c != '\0'; c++)
	{
		if (*c < ' ' || *c == '"' || *c == '\\')
			bytes_printf(&text, "\\%03o", *c);
		else
			bytes_append_char(&text, (char) *c);
	}
	bytes_append_text(&text, "\"}");
	return text.data;
}

static const char *
name_of(const ProtoWriter *writer, const RowType *type)
{
	return map_get(&writer->names, &type->oid, sizeof(Oid));
}

static void
open_definition(ProtoWriter *writer, const char *keyword, const RowType *type)
{
	bytes_printf(&writer->body, "%s %s {\n", keyword, name_of(writer, type));
	if (type->comment != NULL)
		bytes_printf(&writer->body, "  option %s;\n", doc_option(writer, keyword, type->comment));
}

static void
write_enum(ProtoWriter *writer, const RowType *type)
{
	const char *name = name_of(writer, type);
	const char *prefix = psprintf("%s_", asc_toupper(name, strlen(name)));
	const Enum *earlier = map_get_text(&writer->enums, name);
	Members members = {0};
	Members known = {0};
	Map siblings = {0};

	for (int i = 0; i < type->nlabels; i++)
		*ARRAY_PUSH(members.items, members.count) =
			(Member){type->labels[i].name, earlier != NULL && writer->request->follow_renames
											   ? former_label(type->labels[i].oid)
											   : NULL};
	for (int i = 0; earlier != NULL && i < earlier->nconstants; i++)
	{
		const Constant *constant = &earlier->constants[i];

		if (constant->number != 0)
			*ARRAY_PUSH(known.items, known.count) = (Member){
				constant_unescape(name, constant->name), NULL, constant->name, constant->number};
		known.reserved = earlier->reserved;
	}
	inherit_numbers(&members, known);

	/* A label of only underscores would be left with no name once the prefix is taken off. */
	map_put_text(&siblings, folded(prefix), prefix);
	open_definition(writer, "enum", type);
	bytes_printf(&writer->body, "  %s = 0;\n",
				 claim_member(&siblings, &writer->scope, psprintf("%sUNSPECIFIED", prefix)));
	complete_members(&members, prefix, &siblings, &writer->scope);
	write_reserved(writer, &members);
	for (int i = 0; i < members.count; i++)
		bytes_printf(&writer->body, "  %s = %d;\n", members.items[i].spelling,
					 members.items[i].number);
	bytes_append_text(&writer->body, "}\n");
}

static Members
members_of_message(const Message *message)
{
	Members members = {.reserved = message->reserved};

	for (int i = 0; i < message->fields.count; i++)
	{
		const Field *field = message->fields.items[i];

		if (field->number != LITERALS_NUMBER)
			*ARRAY_PUSH(members.items, members.count) =
				(Member){name_unescape(field->name), NULL, field->name, field->number};
	}
	return members;
}

static Members
number_columns(const ProtoWriter *writer, const RowType *type, const Message *earlier)
{
	Members members = {0};
	Map siblings = {0};
	bool *is_used = palloc0(type->nattributes + 1);

	for (const RowColumn *column = type->columns; column < type->columns + type->ncolumns; column++)
	{
		Member *member = ARRAY_PUSH(members.items, members.count);

		member->sql_name = column->name;
		if (earlier == NULL)
			member->number = column->number;
		else if (writer->request->follow_renames)
			member->former_name = former_column_name(type->relation, column->number);
		is_used[column->number] = true;
	}
	if (earlier != NULL)
		inherit_numbers(&members, members_of_message(earlier));
	for (int number = 1; earlier == NULL && number <= type->nattributes; number++)
		if (!is_used[number] && !type->is_key)
			reserve(&members, number);

	map_put_text(&siblings, folded(LITERALS_FIELD), type);
	map_put_text(&siblings, folded(LITERALS_FIELD "_entry"), type);
	complete_members(&members, "", &siblings, &(Map){0});
	return members;
}

/* True if the field cannot hold every value of the column. */
static bool
write_field(ProtoWriter *writer, const RowColumn *column, const Member *member)
{
	bool is_array = column->type->kind == ROW_ARRAY;
	const RowType *type = is_array ? column->type->element : column->type;
	const char *import = type->name == NULL ? scalars[type->kind].import : NULL;
	bool is_message = import != NULL || type->kind == ROW_COMPOSITE;
	Bytes *body = &writer->body;

	bytes_append_text(body, is_array						 ? "  repeated "
							: column->not_null || is_message ? "  "
															 : "  optional ");
	if (type->name == NULL)
		bytes_append_text(body, scalars[type->kind].type);
	else
		bytes_printf(body, "%s%s.%s", writer->package[0] != '\0' ? "." : "", writer->package,
					 name_of(writer, type));
	bytes_printf(body, " %s = %d", member->spelling, member->number);
	if (column->comment != NULL)
		bytes_printf(body, " [%s]", doc_option(writer, "field", column->comment));
	bytes_append_text(body, ";\n");

	if (import != NULL)
		jv_set(writer->imports, import, jv_null());
	return is_array || import != NULL;
}

static void
write_message(ProtoWriter *writer, const RowType *type)
{
	const Message *earlier = map_get_text(&writer->messages, name_of(writer, type));
	Members members = number_columns(writer, type, earlier);
	bool has_literals = earlier != NULL && proto_field_numbered(earlier, LITERALS_NUMBER) != NULL;

	open_definition(writer, "message", type);
	write_reserved(writer, &members);
	for (int i = 0; i < type->ncolumns; i++)
		has_literals |= write_field(writer, &type->columns[i], &members.items[i]);
	if (has_literals && writer->request->literals)
		bytes_printf(&writer->body, "  map<string, string> %s = %d;\n", LITERALS_FIELD,
					 LITERALS_NUMBER);
	bytes_append_text(&writer->body, "}\n");
}

/* Removing a message is a break even if nothing uses it, so its shell stays. */
static void
write_unused(ProtoWriter *writer, const Message *earlier)
{
	Members members = {0};

	inherit_numbers(&members, members_of_message(earlier));
	bytes_printf(&writer->body, "message %s {\n  option deprecated = true;\n", earlier->name);
	write_reserved(writer, &members);
	bytes_append_text(&writer->body, "}\n");
}

static const char *
natural_name(const RowType *type)
{
	const char *name = proto_camel_case(name_escape(type->name), true);

	return name[0] >= 'A' && name[0] <= 'Z' ? name : psprintf("Type%s", name);
}

/* The name that the earlier file gave the type of a column, if it was of the same sort. */
static const char *
earlier_name(const ProtoWriter *writer, const Message *message, const RowColumn *column,
			 const RowType *type)
{
	const Field *field =
		message != NULL ? map_get_text(&message->by_key, name_escape(column->name)) : NULL;

	if (field == NULL)
		return NULL;
	if (type->kind == ROW_ENUM)
		return field->enumeration != NULL &&
					   map_get_text(&writer->enums, field->enumeration->name) == field->enumeration
				   ? field->enumeration->name
				   : NULL;
	return field->message != NULL &&
				   map_get_text(&writer->messages, field->message->name) == field->message
			   ? field->message->name
			   : NULL;
}

/* Renaming a type in SQL changes no message, so it keeps the name that readers know. */
static void
name_types(ProtoWriter *writer, const RowType *type, const char *name)
{
	host_check();
	while (map_get_text(&writer->scope, name) != NULL)
		name = psprintf("%s_", name);
	map_put_text(&writer->scope, name, type);
	map_put(&writer->names, &type->oid, sizeof(Oid), name);

	for (const RowColumn *column = type->columns; column < type->columns + type->ncolumns; column++)
	{
		const RowType *inner =
			column->type->kind == ROW_ARRAY ? column->type->element : column->type;

		if (inner->name == NULL || name_of(writer, inner) != NULL)
			continue;

		const char *own = natural_name(inner);
		const char *known =
			earlier_name(writer, map_get_text(&writer->messages, name), column, inner);

		if (known != NULL && map_get_text(&writer->scope, known) == NULL &&
			map_get_text(&writer->natural, known) == NULL)
			own = known;
		name_types(writer, inner, own);
	}
}

const char *
row_protobuf_schema(const RowSchemaRequest *request)
{
	const ProtoFile *file =
		request->earlier != NULL ? ((const ProtoSchema *) request->earlier)->file : NULL;
	Messages earlier = file != NULL ? file->top.nested : (Messages){0};
	ProtoWriter writer = {request, file != NULL ? file->package : name_escape(request->row->schema),
						  .imports = jv_object()};
	const char *name = earlier.count > 0 ? earlier.items[0]->name : natural_name(request->row);
	List *types = NIL;
	Bytes text = {0};

	if (request->space != NULL)
		writer.package = request->space;
	for (int i = 0; i < earlier.count; i++)
		map_put_text(&writer.messages, earlier.items[i]->name, earlier.items[i]);
	for (int i = 0; file != NULL && i < file->top.nenums; i++)
		map_put_text(&writer.enums, file->top.enums[i]->name, file->top.enums[i]);

	row_named_types(request->row, &(Map){0}, &types);
	for (int i = 1; i < list_length(types); i++)
		map_put_text(&writer.natural, natural_name(list_nth(types, i)), list_nth(types, i));
	name_types(&writer, request->row, request->name != NULL ? request->name : name);

	for (int i = 0; i < list_length(types); i++)
	{
		const RowType *type = list_nth(types, i);

		(type->kind == ROW_ENUM ? write_enum : write_message)(&writer, type);
	}
	for (int i = 0; i < earlier.count; i++)
		if (map_get_text(&writer.scope, earlier.items[i]->name) == NULL)
			write_unused(&writer, earlier.items[i]);

	const Jv *imports = jv_sorted(writer.imports);

	bytes_append_text(&text, "syntax = \"proto3\";\n");
	if (writer.package[0] != '\0')
		bytes_printf(&text, "package %s;\n", writer.package);
	for (int i = 0; i < imports->count; i++)
		bytes_printf(&text, "import \"%s\";\n", imports->members[i].key);
	bytes_append_text(&text, writer.body.data);
	return text.data;
}
