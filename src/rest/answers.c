/*
 * answers.c
 *	  Writing a response's body, and versions in Confluent's shape.
 */
#include "postgres.h"

#include "backend/datum.h"
#include "backend/refusal.h"
#include "catalog/parse.h"
#include "registry/tagging.h"
#include "rest/route.h"

/* A list is built in memory, so one that is longer must be paged. */
#define MAX_LIST_MB 256

void
answer_header(Call *call, const char *name, const char *value)
{
	Assert(strpbrk(value, "\r\n") == NULL);
	bytes_printf(&call->headers, "%s%s:%s", call->headers.length > 0 ? "\n" : "", name, value);
	Assert(call->headers.length <= MAX_EXTRA_HEADERS);
}

void
answer_json(Call *call, const Jv *value)
{
	jv_write(&call->answer, value);
}

void
answer_list_begin(Call *call)
{
	/* This places the buffer in the call's memory, where it stays as visitors extend it. */
	bytes_append_char(&call->answer, '[');
}

void
answer_list_add(Call *call, const Jv *item)
{
	if (call->answer.length > (size_t) MAX_LIST_MB * 1024 * 1024)
		refuse(REFUSE_OVER_LIMIT,
			   psprintf("the list is over the limit of %d MB; page it with offset and limit",
						MAX_LIST_MB));

	if (call->answer.data[call->answer.length - 1] != '[')
		bytes_append_char(&call->answer, ',');
	jv_write(&call->answer, item);
}

void
answer_list_end(Call *call)
{
	bytes_append_char(&call->answer, ']');
}

static void
list_row(const Jv *row, void *call)
{
	answer_list_add(call, row);
}

ResultSet *
answer_rows_begin(Call *call, const char *declared_by)
{
	answer_list_begin(call);
	return result_as_json(declared_by, list_row, call);
}

static void
write_row(const Jv *row, void *call)
{
	answer_json(call, row);
}

ResultSet *
answer_one_row(Call *call, const char *declared_by)
{
	/* The buffer must be in the call's memory before a row's memory extends it. */
	bytes_append(&call->answer, "", 0);
	return result_as_json(declared_by, write_row, call);
}

void
answer_query(Call *call, const char *sql, const Arg *args)
{
	answer_list_begin(call);
	query_as_json(list_row, call, sql, args);
	answer_list_end(call);
}

void
answer_query_row(Call *call, const char *sql, const Arg *args)
{
	bytes_append(&call->answer, "", 0);
	query_as_json(write_row, call, sql, args);
}

void
answer_list_text(const char *text, void *call)
{
	answer_list_add(call, jv_string(text));
}

void
answer_list_number(int number, void *call)
{
	answer_list_add(call, jv_integer(number));
}

static void
set_if_present(Jv *object, const char *key, const Jv *value)
{
	if (value != NULL)
		jv_set(object, key, value);
}

Jv *
version_json(const Version *version)
{
	const Content *content = &version->content;
	Jv *json = jv_object();

	jv_set(json, "subject", jv_string(version->subject));
	jv_set(json, "version", jv_integer(version->version));
	jv_set(json, "id", jv_integer(version->id));
	jv_set(json, "guid", jv_string(version->guid));
	jv_set(json, "schemaType", jv_string(content->format->name));
	set_if_present(json, "references", content->references);

	/* Cleaning puts back the order of keys, which jsonb does not keep. */
	set_if_present(json, "metadata", metadata_clean(content->metadata));
	set_if_present(json, "ruleSet", rule_set_clean(content->rule_set));
	set_if_present(json, "schema", content->text != NULL ? jv_string(content->text) : NULL);
	jv_set(json, "ts", jv_integer(time_milliseconds(version->changed_at)));
	jv_set(json, "deleted", jv_boolean(version->state != STATE_LIVE));
	return json;
}

const char *
version_text_as_asked(const Call *call, const Version *version)
{
	return version_text_as(version, query_text(call, "format"));
}

static Jv *
qualified_references(const Version *version)
{
	Jv *references = jv_copy(version->content.references);

	for (int i = 0; i < references->count; i++)
	{
		Jv *reference = references->items[i];
		Subject subject = subject_parse_in(version->context, jv_get_text(reference, "subject"));

		jv_set(reference, "subject", jv_string(subject.qualified));
	}
	return references;
}

Jv *
version_json_as_asked(const Call *call, const Version *version)
{
	Jv *json = version_json(version);
	const char *reference_format = query_text(call, "referenceFormat");
	const Jv *wanted_tags = query_values(call, "findTags");

	jv_set(json, "schema", jv_string(version_text_as_asked(call, version)));

	if (version->content.references != NULL && reference_format != NULL &&
		pg_strcasecmp(reference_format, "qualified") == 0)
		jv_set(json, "references", qualified_references(version));

	if (wanted_tags->count > 0)
	{
		const Jv *tags = tags_json(tags_find(parse_version(version), wanted_tags));

		set_if_present(json, "schemaTags", tags->count > 0 ? tags : NULL);
	}
	return json;
}
