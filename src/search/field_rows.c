/*
 * field_rows.c
 *	  A version's fields, as the view "fields" shows them.
 */
#include "postgres.h"

#include "backend/attempt.h"
#include "backend/call.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "backend/result.h"
#include "catalog/arguments.h"
#include "catalog/parse.h"
#include "catalog/source.h"
#include "formats/base/outline.h"
#include "review/comments.h"
#include "review/field_tags.h"
#include "review/repeats.h"
#include "search/field_rows.h"

PG_FUNCTION_INFO_V1(schemareg_schema_fields);
PG_FUNCTION_INFO_V1(schemareg_version_fields);

typedef struct Listing
{
	const Version *version;
	const Schema *schema;
	bool of_id; /* without the comments, which belong to a version */
	FieldRows rows;
} Listing;

static void
list_fields(void *state)
{
	Listing *listing = state;
	const Version *version = listing->version;
	const Schema *schema = listing->schema != NULL ? listing->schema : parse_version(version);
	Versions targets = store_targets(version);
	AlignedFields fields = !listing->of_id && file_format_of(schema->format)->comments_are_docs
							   ? fields_with_comments(schema, source_of(version).text, targets)
							   : fields_of(schema);
	const Jv **tags = tags_of_fields(fields, &version->content, targets);
	FieldRow *rows = host_alloc(sizeof(FieldRow) * fields.count);
	Repeats repeats = {0};

	for (int i = 0; i < fields.count; i++)
	{
		const SchemaField *field = fields.items[i].field;

		rows[i] = (FieldRow){field->path,
							 field->name,
							 repeats_text(&repeats, field->type),
							 field->nullable,
							 repeats_json(&repeats, field->default_value),
							 repeats_text(&repeats, field->doc),
							 field->deprecated,
							 tags[i]};
	}
	listing->rows = (FieldRows){rows, fields.count, schema->format->summary(schema)};
}

/* One version that is past a limit must fail neither its registration nor a search of all. */
static FieldRows
list_within_limits(Listing listing)
{
	ErrorData *error = attempt(list_fields, &listing);

	if (error == NULL)
		return listing.rows;
	if (ERRCODE_TO_CATEGORY(error->sqlerrcode) != ERRCODE_PROGRAM_LIMIT_EXCEEDED)
		ReThrowError(error);
	return (FieldRows){.problem = error->message};
}

FieldRows
field_rows_of(const Version *version, const Schema *schema)
{
	return list_within_limits((Listing){version, schema});
}

Arg
arg_tags(const Jv *tags)
{
	return arg_texts(tags != NULL ? tags : jv_array());
}

static void
add_rows(FunctionCallInfo fcinfo, const Version *version, bool of_id)
{
	ResultSet *result = result_of_call(fcinfo);
	FieldRows rows = list_within_limits((Listing){version, NULL, of_id});

	if (rows.problem != NULL)
		tell_client(WARNING, (Wording){.message = psprintf(
										   "the fields of version %d of \"%s\" are left out: %s",
										   version->version, version->subject, rows.problem)});

	/* schema_fields() has no column for the tags. */
	for (const FieldRow *row = rows.items; row < rows.items + rows.count; row++)
		RESULT_ROW(result, arg_text(row->path), arg_text(row->name), arg_text(row->type),
				   arg_bool(row->nullable), arg_text(row->default_value), arg_text(row->doc),
				   arg_bool(row->deprecated), arg_tags(row->tags));
}

Datum
schemareg_schema_fields(PG_FUNCTION_ARGS)
{
	operation_begin();
	add_rows(fcinfo, required_id(fcinfo), true);
	operation_end();
	return (Datum) 0;
}

/* It follows no alias, since the view "fields" calls it with each subject as it is stored. */
Datum
schemareg_version_fields(PG_FUNCTION_ARGS)
{
	operation_begin();

	Subject subject = subject_parse(required_text(fcinfo, 0, "subject"));

	add_rows(fcinfo,
			 store_require_version(subject.qualified, required_version(fcinfo, 1, "version"),
								   STATE_LIVE),
			 false);
	operation_end();
	return (Datum) 0;
}
