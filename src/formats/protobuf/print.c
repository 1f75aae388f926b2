/*
 * print.c
 *	  Printing declarations.
 *
 * Each section of a block starts with a line break: the first ends the line of
 * the brace, and the others leave an empty line.  Messages keep their order under
 * every plan, because payloads address them by position.
 */
#include <stdio.h>
#include <string.h>

#include "formats/protobuf/print.h"

typedef struct Job
{
	Printer out;
	PrintPlan plan;
	Edition edition;
} Job;

static const char *const visibilities[] = {"", "local ", "export "};

static void print_message_body(Job *job, const Message *message);

static void
print_number(Job *job, int number)
{
	char text[16];

	(void) snprintf(text, sizeof(text), "%d", number);
	print_text(&job->out, text);
}

/*
 * The empty line before a section is indented as the block's brace is.
 */
static void
start_section(Job *job, int count)
{
	if (count == 0)
		return;

	int level = job->out.level;

	job->out.level -= level > 0;
	print_line(&job->out, "");
	job->out.level = level;
}

static void
open_block(Job *job, const char *keyword, const char *name)
{
	print_text(&job->out, keyword);
	print_text(&job->out, name);
	print_text(&job->out, " {");
	job->out.level++;
}

static void
close_block(Job *job)
{
	job->out.level--;
	print_line(&job->out, "}");
}

static int
rank_among_field_options(const Option *option)
{
	return proto_option_is(option, "json_name") ? 2 : proto_option_is(option, "default");
}

static int
compare_field_options(const void *a, const void *b)
{
	return rank_among_field_options(a) - rank_among_field_options(b);
}

static Options
planned_options(const Job *job, const Options *written)
{
	Options options = job->plan.rewrite ? job->plan.rewrite(job->plan.arg, written) : *written;

	if (written->field != NULL && !job->plan.sorted && options.count > 1)
		options.items =
			proto_sorted(options.items, options.count, sizeof(Option), compare_field_options);
	return options;
}

static void
print_option_section(Job *job, const Options *written)
{
	Options options = planned_options(job, written);

	start_section(job, options.count);
	print_option_statements(&job->out, options);
}

static void
print_type_name(Job *job, const char *written, const char *full_name)
{
	print_text(&job->out, job->plan.resolved ? "." : "");
	print_text(&job->out, job->plan.resolved ? full_name : written);
}

static void
print_range(Job *job, const Range *range, int max)
{
	if (range->name != NULL)
	{
		if (job->edition != NO_EDITION)
			print_text(&job->out, range->name);
		else
			print_quoted(&job->out, range->name, strlen(range->name));
		return;
	}

	int end = range->end < max ? range->end : max;

	print_number(job, range->start);
	if (!range->has_end || (job->plan.resolved && end == range->start))
		return;
	print_text(&job->out, " to ");
	if (end == max)
		print_text(&job->out, "max");
	else
		print_number(job, end);
}

static int
compare_range_kinds(const void *a, const void *b)
{
	return ORDER_OF(((const Range *) a)->name != NULL, ((const Range *) b)->name != NULL);
}

static void
print_ranges(Job *job, const char *keyword, Ranges ranges, int max)
{
	if (job->plan.sorted)
		ranges = proto_sorted_ranges(ranges);
	else if (job->plan.resolved)
		ranges.items = proto_sorted(ranges.items, ranges.count, sizeof(Range), compare_range_kinds);
	for (int i = 0; i < ranges.count; i++)
	{
		const Range *range = &ranges.items[i];

		print_text(&job->out, range->continues && !job->plan.resolved ? ", " : keyword);
		print_range(job, range, max);
		if (i + 1 < ranges.count && range[1].continues && !job->plan.resolved)
			continue;
		if (range->options != NULL)
			print_option_list(&job->out, planned_options(job, range->options));
		print_line(&job->out, ";");
	}
}

static void
print_field_type(Job *job, const Field *field)
{
	if (field->message != NULL && !proto_is_group(field))
		print_type_name(job, field->type_name, field->message->full_name);
	else if (field->type == TYPE_ENUM)
		print_type_name(job, field->type_name, field->enumeration->full_name);
	else
		print_text(&job->out, proto_is_group(field) ? "group" : proto_type_text(field));
}

static bool
is_printed_as_map(const Job *job, const Message *entry)
{
	return proto_entry_collapses(entry) && (entry->is_implied || job->plan.collapsed);
}

static void
print_field(Job *job, const Field *field)
{
	Printer *out = &job->out;

	if (proto_is_map(field) && is_printed_as_map(job, field->message))
	{
		print_text(out, "map<");
		print_field_type(job, proto_map_key(field));
		print_text(out, ", ");
		print_field_type(job, proto_map_value(field));
		print_text(out, ">");
	}
	else
	{
		Label label = job->edition != NO_EDITION && !field->repeated ? LABEL_NONE : field->label;

		print_text(out, proto_labels[label]);
		print_text(out, label != LABEL_NONE ? " " : "");
		print_field_type(job, field);
	}
	print_text(out, " ");
	print_text(out, proto_is_group(field) ? field->message->name : field->name);
	print_text(out, " = ");
	print_number(job, field->number);
	print_option_list(out, planned_options(job, &field->options));
	if (!proto_is_group(field))
	{
		print_line(out, ";");
		return;
	}
	open_block(job, "", "");
	print_message_body(job, field->message);
	close_block(job);
}

/*
 * Those of the fields that are in this oneof, or in none, and are groups or are not.
 */
static void
print_field_section(Job *job, Fields fields, const Oneof *oneof, bool groups)
{
	int printed = 0;

	if (job->plan.sorted)
		fields = proto_sorted_fields(fields);
	for (int i = 0; i < fields.count; i++)
	{
		if (fields.items[i]->oneof != oneof || proto_is_group(fields.items[i]) != groups)
			continue;
		start_section(job, printed++ == 0);
		print_field(job, fields.items[i]);
	}
}

typedef struct RankedOneof
{
	const Oneof *oneof;
	int rank;
} RankedOneof;

static int
compare_oneofs(const void *a, const void *b)
{
	return ORDER_OF(((const RankedOneof *) a)->rank, ((const RankedOneof *) b)->rank);
}

static void
print_oneofs(Job *job, const Message *message)
{
	RankedOneof *oneofs = NULL;
	int count = 0;

	for (int i = 0; i < message->noneofs; i++)
	{
		const Oneof *oneof = message->oneofs[i];

		if (oneof->fields.count > 0 || !job->plan.collapsed)
			*ARRAY_PUSH(oneofs, count) = (RankedOneof){
				oneof, job->plan.sorted ? proto_sorted_fields(oneof->fields).items[0]->number : 0};
	}
	if (count == 0)
		return;
	oneofs = proto_sorted(oneofs, count, sizeof(RankedOneof), compare_oneofs);
	start_section(job, count);
	for (int i = 0; i < count; i++)
	{
		const Oneof *oneof = oneofs[i].oneof;

		open_block(job, "oneof ", oneof->name);
		print_option_section(job, &oneof->options);
		print_field_section(job, oneof->fields, oneof, false);
		print_field_section(job, oneof->fields, oneof, true);
		close_block(job);
	}
}

static void
print_extends(Job *job, const Message *parent)
{
	Extend **extends = NULL;
	int count = 0;
	Map by_target = {0};

	for (int i = 0; i < parent->nextends && !job->plan.no_extensions; i++)
	{
		const Extend *written = parent->extends[i];
		Extend *extend =
			job->plan.resolved ? map_get_pair(&by_target, written->target, NULL) : NULL;

		if (extend == NULL && job->plan.collapsed && written->fields.count == 0)
			continue;
		if (extend == NULL)
		{
			extend = host_alloc(sizeof(Extend));
			*extend = (Extend){.target_name = written->target_name, .target = written->target};
			*ARRAY_PUSH(extends, count) = extend;
			map_put_pair(&by_target, written->target, NULL, extend);
		}
		for (int j = 0; j < written->fields.count; j++)
			proto_add_field(&extend->fields, written->fields.items[j]);
	}
	start_section(job, count);
	for (int i = 0; i < count; i++)
	{
		print_text(&job->out, "extend ");
		print_type_name(job, extends[i]->target_name, extends[i]->target->full_name);
		open_block(job, "", "");
		print_field_section(job, extends[i]->fields, NULL, false);
		print_field_section(job, extends[i]->fields, NULL, true);
		close_block(job);
	}
}

static int
compare_constants(const void *a, const void *b)
{
	return ORDER_OF(((const Constant *) a)->number, ((const Constant *) b)->number);
}

/*
 * By number, except where order has a meaning: the first constant is the default,
 * and the first of several aliases is the name that JSON uses.
 */
static const Constant *
sorted_constants(const Enum *enumeration)
{
	int count = enumeration->nconstants;
	Constant *sorted =
		proto_sorted(enumeration->constants, count, sizeof(Constant), compare_constants);
	int first =
		enumeration->place.file->proto3 || count == 0 ? 0 : enumeration->constants[0].number;

	for (int i = 0; i < count; i++)
	{
		if (sorted[i].number == first)
		{
			Constant constant = sorted[i];

			memmove(sorted + 1, sorted, i * sizeof(Constant));
			sorted[0] = constant;
			break;
		}
	}
	return sorted;
}

static void
print_enum(Job *job, const Enum *enumeration)
{
	Options options = planned_options(job, &enumeration->options);
	const Constant *constants =
		job->plan.sorted ? sorted_constants(enumeration) : enumeration->constants;

	print_text(&job->out, visibilities[enumeration->visibility]);
	open_block(job, "enum ", enumeration->name);
	start_section(job, enumeration->reserved.count + options.count + enumeration->nconstants);
	print_ranges(job, "reserved ", enumeration->reserved, INT32_MAX);
	print_option_statements(&job->out, options);
	for (int i = 0; i < enumeration->nconstants; i++)
	{
		print_text(&job->out, constants[i].name);
		print_text(&job->out, " = ");
		print_number(job, constants[i].number);
		print_option_list(&job->out, planned_options(job, &constants[i].options));
		print_line(&job->out, ";");
	}
	close_block(job);
}

static void
print_types(Job *job, const Message *parent)
{
	int printed = 0;

	for (int i = 0; i < parent->nested.count; i++)
	{
		const Message *message = parent->nested.items[i];

		if (is_printed_as_map(job, message))
			continue;
		start_section(job, printed++ == 0);
		print_text(&job->out, visibilities[message->visibility]);
		open_block(job, "message ", message->name);
		print_message_body(job, message);
		close_block(job);
	}
	for (int i = 0; i < parent->nenums; i++)
	{
		start_section(job, printed++ == 0);
		print_enum(job, parent->enums[i]);
	}
}

static void
print_message_body(Job *job, const Message *message)
{
	start_section(job, message->reserved.count);
	print_ranges(job, "reserved ", message->reserved, MAX_FIELD_NUMBER);
	print_option_section(job, &message->options);
	print_field_section(job, message->fields, NULL, false);
	print_oneofs(job, message);
	print_field_section(job, message->fields, NULL, true);
	if (!job->plan.no_extensions)
	{
		start_section(job, message->extension_ranges.count);
		print_ranges(job, "extensions ", message->extension_ranges, MAX_FIELD_NUMBER);
	}
	print_extends(job, message);
	print_types(job, message);
}

static void
print_rpc(Job *job, const Rpc *rpc)
{
	Options options = planned_options(job, &rpc->options);

	print_text(&job->out, "rpc ");
	print_text(&job->out, rpc->name);
	for (int side = 0; side < 2; side++)
	{
		print_text(&job->out, side == 0 ? " (" : " returns (");
		print_text(&job->out, rpc->streams[side] ? "stream " : "");
		print_type_name(job, rpc->type_names[side], rpc->types[side]->full_name);
		print_text(&job->out, ")");
	}
	if (options.count > 0)
	{
		print_line(&job->out, " {");
		job->out.level++;
		print_option_statements(&job->out, options);
		job->out.level--;
		print_text(&job->out, "}");
	}
	print_line(&job->out, ";");
}

static void
print_service(Job *job, const Service *service)
{
	open_block(job, "service ", service->name);
	print_option_section(job, &service->options);
	start_section(job, service->nrpcs);
	for (int i = 0; i < service->nrpcs; i++)
		print_rpc(job, &service->rpcs[i]);
	close_block(job);
}

static int
compare_import_kinds(const void *a, const void *b)
{
	return ORDER_OF(((const Import *) a)->kind, ((const Import *) b)->kind);
}

static int
compare_imports(const void *a, const void *b)
{
	int order = compare_import_kinds(a, b);

	return order != 0 ? order : strcmp(((const Import *) a)->path, ((const Import *) b)->path);
}

static void
print_imports(Job *job, const ProtoSchema *schema)
{
	static const char *const keywords[] = {"import ", "import public ", "import weak ",
										   "import option "};
	const Imports *imports = job->plan.imports != NULL ? job->plan.imports : &schema->file->imports;
	const Import *sorted = proto_sorted(imports->items, imports->count, sizeof(Import),
										job->plan.sorted ? compare_imports : compare_import_kinds);
	int printed = 0;

	for (int i = 0; i < imports->count; i++)
	{
		if (!proto_import_is_kept(schema, &sorted[i]) ||
			(job->plan.sorted && i > 0 && compare_imports(&sorted[i - 1], &sorted[i]) == 0))
			continue;
		start_section(job, printed++ == 0);
		print_text(&job->out, keywords[sorted[i].kind]);
		print_quoted(&job->out, sorted[i].path, strlen(sorted[i].path));
		print_line(&job->out, ";");
	}
}

const char *
proto_print(const ProtoSchema *schema, PrintPlan plan)
{
	const ProtoFile *file = schema->file;
	Job job = {.out.budget = proto_budget(schema->size, "printing the schema"),
			   .plan = plan,
			   .edition = file->edition};

	if (file->edition != NO_EDITION)
		print_line(&job.out,
				   file->edition == EDITION_2023 ? "edition = \"2023\";" : "edition = \"2024\";");
	if (file->syntax != NULL && (file->proto3 || !plan.collapsed))
		print_line(&job.out, string_printf("syntax = \"%s\";", file->syntax));
	if (file->package[0] != '\0')
		print_line(&job.out, string_printf("package %s;", file->package));
	print_imports(&job, schema);
	print_option_section(&job, &file->top.options);
	print_types(&job, &file->top);
	print_extends(&job, &file->top);
	start_section(&job, file->nservices);
	for (int i = 0; i < file->nservices; i++)
		print_service(&job, &file->services[i]);
	return bytes_text(&job.out.text);
}
