/*
 * scope_routes.c
 *	  The routes under /config, /mode and /contexts.
 */
#include "postgres.h"

#include "backend/refusal.h"
#include "catalog/mode.h"
#include "registry/scopes.h"
#include "rest/handlers.h"

/*
 * The two widest scopes answer with the built-in default when they have no record.
 */
static bool
has_builtin_default(Subject scope)
{
	return scope.name[0] == '\0' && (strcmp(scope.context, DEFAULT_CONTEXT) == 0 ||
									 strcmp(scope.context, GLOBAL_CONTEXT) == 0);
}

/*
 * "config" is NULL if the scope has no record, which is refused as "missing".
 */
static void
answer_config(Call *call, Subject scope, const Config *config, Refusal missing)
{
	if (config == NULL && !has_builtin_default(scope))
		refuse(missing, scope.qualified);

	Config builtin = {.level = level_named("BACKWARD"), .settings = jv_object()};

	answer_json(call,
				jv_sorted(config_json(config != NULL ? config : &builtin, "compatibilityLevel")));
}

void
rest_get_config(Call *call)
{
	Subject scope = path_scope(call);
	bool inherit = query_flag(call, "defaultToGlobal");

	answer_config(call, scope, inherit ? config_in_effect(scope) : config_record(scope),
				  REFUSE_NO_CONFIG);
}

void
rest_put_config(Call *call)
{
	Config *config = config_update(path_scope(call), call->body, 0);
	Jv *json = jv_sorted(config_json(config, "compatibility"));

	if (config->permanent == NULL && config->temporary == NULL &&
		member_text(call->body, "compatibility") == NULL)
		jv_remove(json, "compatibility");
	answer_json(call, json);
}

void
rest_delete_config(Call *call)
{
	Subject scope = path_scope(call);

	answer_config(call, scope, config_delete(scope), REFUSE_SUBJECT_NOT_FOUND);
}

/*
 * "name" may be NULL.
 */
static void
answer_mode_name(Call *call, const char *name)
{
	Jv *json = jv_object();

	if (name != NULL)
		jv_set(json, "mode", jv_string(name));
	answer_json(call, json);
}

static void
answer_mode(Call *call, Subject scope, const Mode *mode, Refusal missing)
{
	if (mode == NULL && !has_builtin_default(scope))
		refuse(missing, scope.qualified);
	answer_mode_name(call, mode != NULL ? mode->name : "READWRITE");
}

void
rest_get_mode(Call *call)
{
	Subject scope = path_scope(call);
	bool inherit = query_flag(call, "defaultToGlobal");

	answer_mode(call, scope, inherit ? mode_in_effect(scope) : mode_record(scope), REFUSE_NO_MODE);
}

void
rest_put_mode(Call *call)
{
	Subject scope = path_scope(call);
	const char *name = member_text(call->body, "mode");

	scope_check(scope);
	if (jv_get(call->body, "mode") == NULL)
		refuse(REFUSE_INVALID_MODE, "the request has no member \"mode\"");

	if (name != NULL)
		mode_set(scope, mode_named(name), query_flag(call, "force"));
	else
		mode_delete(scope, false);
	answer_mode_name(call, name);
}

void
rest_delete_mode(Call *call)
{
	Subject scope = path_scope(call);
	bool recursive = query_flag(call, "recursive") && scope.name[0] == '\0';
	const Mode *previous = mode_delete(scope, recursive);

	if (previous == NULL && recursive && !has_builtin_default(scope))
		answer_mode_name(call, NULL);
	else
		answer_mode(call, scope, previous, REFUSE_SUBJECT_NOT_FOUND);
}

void
rest_list_contexts(Call *call)
{
	const char *prefix = query_text(call, "contextPrefix");

	answer_list_begin(call);
	list_contexts(prefix != NULL ? prefix : "", call->page, answer_list_text, call);
	answer_list_end(call);
}

void
rest_delete_context(Call *call)
{
	registry_delete_context(context_parse(path_text(call, "context")));
	call->status = 204;
}
