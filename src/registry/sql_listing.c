/*
 * sql_listing.c
 *	  The SQL forms of REST's formats, tags, and check against one version.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "backend/member.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "backend/result.h"
#include "catalog/arguments.h"
#include "catalog/listing.h"
#include "catalog/parse.h"
#include "registry/registry.h"
#include "registry/tagging.h"

PG_FUNCTION_INFO_V1(schemareg_format_schema);
Datum
schemareg_format_schema(PG_FUNCTION_ARGS)
{
	operation_begin();

	int id = DatumGetInt32(required_datum(fcinfo, 0, "id"));
	const char *context = context_parse(required_text(fcinfo, 2, "context"));
	Version *version = store_version_with_id(context, id, NULL, STATE_PURGED);

	if (version == NULL)
		refuse(REFUSE_ID_NOT_FOUND, psprintf("%d", id));

	const char *style = required_text(fcinfo, 1, "format");
	const char *printed =
		strcmp(style, "canonical") == 0
			? version->content.format->print(parse_version(version), PRINT_CANONICAL)
			: version_text_as(version, style);

	operation_end();
	PG_RETURN_TEXT_P(cstring_to_text(printed));
}

PG_FUNCTION_INFO_V1(schemareg_is_compatible_with);
Datum
schemareg_is_compatible_with(PG_FUNCTION_ARGS)
{
	operation_begin();

	Submission submission = submission_from_call(fcinfo);
	Verdict verdict = registry_check(&submission, required_version(fcinfo, 4, "version"));

	operation_end();
	PG_RETURN_BOOL(verdict.compatible);
}

PG_FUNCTION_INFO_V1(schemareg_tags);
Datum
schemareg_tags(PG_FUNCTION_ARGS)
{
	ResultSet *result = result_of_call(fcinfo);

	operation_begin();

	const Schema *schema = parse_version(store_require_version(
		required_subject(fcinfo, 0).qualified, required_version(fcinfo, 1, "version"), STATE_LIVE));
	TaggedEntities entities = {0};

	schema->format->list_tags(schema, &entities);
	for (int i = 0; i < entities.count; i++)
	{
		const TaggedEntity *entity = &entities.items[i];

		for (int j = 0; j < entity->tags->count; j++)
			RESULT_ROW(result, arg_text(entity->path), arg_text(entity_type(entity)),
					   arg_text(entity->tags->items[j]->text));
	}
	operation_end();
	return (Datum) 0;
}

PG_FUNCTION_INFO_V1(schemareg_edit_tags);
Datum
schemareg_edit_tags(PG_FUNCTION_ARGS)
{
	operation_begin();
	operation_set_reason(optional_text(fcinfo, 3));

	const Jv *edit = value_of_kind(optional_json(fcinfo, 1), "edit", JV_OBJECT);

	if (edit == NULL)
		refuse(REFUSE_NULL_ARGUMENT, "edit");

	Match match =
		tags_edit(required_subject(fcinfo, 0), required_version(fcinfo, 2, "version"), edit);

	operation_end();
	PG_RETURN_INT32(match.version->id);
}
