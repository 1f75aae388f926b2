/*
 * schema_routes.c
 *	  The routes under /schemas.
 */
#include "postgres.h"

#include "backend/member.h"
#include "backend/refusal.h"
#include "rest/handlers.h"

static Version *
require_id(const Call *call)
{
	const char *id_text = path_text(call, "id");
	const char *subject_text = query_text(call, "subject");
	Subject subject =
		subject_parse_in(path_context(call), subject_text != NULL ? subject_text : "");
	Version *version = NULL;
	int id;

	if (integer_parse(id_text, &id))
		version = search_id(id, subject.name[0] != '\0' ? config_follow_alias(subject) : subject);
	if (version == NULL)
		refuse(REFUSE_ID_NOT_FOUND, id_text);
	return version;
}

typedef struct SchemaList
{
	Call *call;
	const SchemaAssociations *associations;
} SchemaList;

static bool
has_wanted_association(const char *subject, void *state)
{
	const SchemaAssociations *associations = ((SchemaList *) state)->associations;
	const Jv *matching = map_get_text(&associations->by_subject, subject);

	return matching != NULL ? matching->count > 0 : associations->admits_unassociated;
}

static void
add_schema(const Version *version, const Jv *aliases, void *state)
{
	SchemaList *list = state;
	Jv *json = version_json(version);

	if (aliases != NULL)
		jv_set(json, "aliases", aliases);
	if (list->associations != NULL)
		set_unless_empty(json, "associations",
						 map_get_text(&list->associations->by_subject, version->subject));
	answer_list_add(list->call, json);
}

void
rest_list_schemas(Call *call)
{
	SchemaList list = {call, query_schema_associations(call)};
	SchemaFilter filter = {
		.prefix = query_subject_prefix(call, ""),
		.up_to = query_visibility(call),
		.latest_only = query_flag(call, "latestOnly"),
		.aliases = query_flag(call, "aliases"),
		.rule_type = query_text(call, "ruleType"),
		.admits = list.associations != NULL ? has_wanted_association : NULL,
	};

	answer_list_begin(call);
	list_schemas(&filter, page_capped(call->page), add_schema, &list);
	answer_list_end(call);
}

void
rest_list_types(Call *call)
{
	answer_list_begin(call);
	for (const Format *const *format = all_formats; *format != NULL; format++)
		answer_list_text((*format)->name, call);
	answer_list_end(call);
}

void
rest_get_id(Call *call)
{
	Version *version = require_id(call);
	Jv *json = version_json_as_asked(call, version);

	jv_remove(json, "id");
	if (query_flag(call, "fetchMaxId"))
	{
		jv_set(json, "maxId", jv_integer(search_highest_id(version->context)));
		call->caching = REST_CACHE_UNTIL_ANY_CHANGE;
	}
	answer_json(call, json);
}

void
rest_get_id_text(Call *call)
{
	bytes_append_text(&call->answer, version_text_as_asked(call, require_id(call)));
}

static void
add_holder_subject(const char *subject, int version, void *call)
{
	answer_list_text(subject, call);
}

static void
add_holder(const char *subject, int version, void *call)
{
	Jv *json = jv_object();

	jv_set(json, "subject", jv_string(subject));
	jv_set(json, "version", jv_integer(version));
	answer_list_add(call, json);
}

static void
answer_holders(Call *call, NamedNumberVisitor add)
{
	Version *version = require_id(call);

	answer_list_begin(call);
	list_holders(version, query_visibility(call), call->page, add, call);
	answer_list_end(call);
}

void
rest_list_id_subjects(Call *call)
{
	answer_holders(call, add_holder_subject);
}

void
rest_list_id_versions(Call *call)
{
	answer_holders(call, add_holder);
}

void
rest_get_guid(Call *call)
{
	Version *version = search_guid(path_text(call, "guid"));

	if (version == NULL)
		refuse(REFUSE_ID_NOT_FOUND, path_text(call, "guid"));

	Jv *json = version_json_as_asked(call, version);

	jv_remove(json, "id");
	jv_remove(json, "subject");
	jv_remove(json, "version");
	answer_json(call, json);
}

static void
add_context_id(const char *context, int id, void *call)
{
	Jv *json = jv_object();

	jv_set(json, "context", jv_string(context));
	jv_set(json, "id", jv_integer(id));
	answer_list_add(call, json);
}

void
rest_list_guid_ids(Call *call)
{
	answer_list_begin(call);
	list_guid_ids(path_text(call, "guid"), add_context_id, call);
	answer_list_end(call);
}
