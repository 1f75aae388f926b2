/*
 * arguments.c
 *	  What a handler reads from a request's path, query and body.
 */
#include "postgres.h"

#include "backend/attempt.h"
#include "backend/datum.h"
#include "backend/refusal.h"
#include "registry/tagging.h"
#include "rest/route.h"

const char *
path_text(const Call *call, const char *name)
{
	const char *path = call->route->path;
	const char *placeholder = strstr(path, psprintf("/{%s}", name));
	int position = 0;

	if (placeholder == NULL)
		return NULL;
	for (; path < placeholder; path++)
		position += *path == '/';
	return call->target.segments[position];
}

const char *
path_context(const Call *call)
{
	return call->context != NULL ? call->context : DEFAULT_CONTEXT;
}

Subject
path_scope(const Call *call)
{
	const char *context = path_context(call);
	const char *text = path_text(call, "subject");

	return text != NULL ? subject_parse_in(context, text) : subject_of(context, "");
}

Subject
path_subject(const Call *call)
{
	return config_follow_alias(path_scope(call));
}

/*
 * Without the spaces and control characters around it, as Java trims.
 */
static char *
trimmed(const char *text)
{
	size_t end = strlen(text);
	size_t start = 0;

	while (start < end && (unsigned char) text[start] <= ' ')
		start++;
	while (end > start && (unsigned char) text[end - 1] <= ' ')
		end--;
	return pnstrdup(text + start, end - start);
}

int
version_parse(const char *text)
{
	const char *word = trimmed(text);
	int version;

	if (pg_strcasecmp(word, "latest") == 0)
		return LATEST_VERSION;
	if (!integer_parse(word, &version) || (version <= 0 && version != LATEST_VERSION))
		refuse(REFUSE_INVALID_VERSION, text);
	return version;
}

int
path_version(const Call *call)
{
	return version_parse(path_text(call, "version"));
}

const char *
query_text(const Call *call, const char *name)
{
	for (int i = 0; i < call->target.nparameters; i++)
	{
		if (strcmp(call->target.parameters[i].name, name) == 0)
			return call->target.parameters[i].value;
	}
	return NULL;
}

bool
query_flag(const Call *call, const char *name)
{
	const char *text = query_text(call, name);

	return text != NULL && pg_strcasecmp(text, "true") == 0;
}

Jv *
query_values(const Call *call, const char *name)
{
	Jv *values = jv_array();

	for (int i = 0; i < call->target.nparameters; i++)
	{
		if (strcmp(call->target.parameters[i].name, name) == 0)
			jv_append(values, jv_string(call->target.parameters[i].value));
	}
	return values;
}

VersionState
query_visibility(const Call *call)
{
	return query_flag(call, "deleted") ? STATE_DELETED : STATE_LIVE;
}

const char *
query_subject_prefix(const Call *call, const char *absent)
{
	const char *prefix = query_text(call, "subjectPrefix");

	if (call->context == NULL)
		return prefix != NULL ? prefix : absent;
	if (prefix != NULL && prefix_spans_contexts(prefix))
		return prefix;
	return subject_parse_in(call->context, prefix != NULL ? prefix : "").qualified;
}

Submission
body_submission(const Call *call)
{
	const Jv *body = call->body;
	Submission submission = {0};

	submission.subject = path_subject(call);
	submission.content.rule_set = rule_set_clean(jv_get(body, "ruleSet"));
	submission.content.metadata = metadata_clean(jv_get(body, "metadata"));
	submission.content.text = member_text(body, "schema");
	submission.content.references = references_clean(jv_get(body, "references"));
	submission.content.format = format_for_type(member_text(body, "schemaType"));

	int version = member_int(body, "version", 0);

	submission.version = Max(version, LATEST_VERSION);
	submission.id = member_int(body, "id", -1);
	submission.has_id = submission.id >= 0;
	submission.normalize = query_flag(call, "normalize");
	submission.tags_to_add = member_tags(body, "schemaTagsToAdd");
	submission.tags_to_remove = member_tags(body, "schemaTagsToRemove");
	submission.propagate_tags = member_bool(body, "propagateSchemaTags", false);
	return submission;
}

int64
query_count(const Call *call, const char *name, int64 absent)
{
	const char *text = query_text(call, name);
	char *end;

	if (text == NULL)
		return absent;

	int64 count = strtoll(text, &end, 10);

	if (end == text || *end != '\0' || count < 0)
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("\"%s\" must be a whole number from 0, not \"%s\"", name, text));
	return count;
}

int64
query_limit(const Call *call)
{
	int64 limit = query_count(call, "limit", MAX_PAGE_ROWS);

	return Min(limit, MAX_PAGE_ROWS);
}

Arg
page_limit(const Call *call)
{
	return arg_int(call->page.limit > 0 ? Min(call->page.limit, MAX_PAGE_ROWS) : MAX_PAGE_ROWS);
}

Arg
page_offset(const Call *call)
{
	return arg_int(call->page.offset);
}

const char *
query_required(const Call *call, const char *name)
{
	const char *text = query_text(call, name);

	if (text == NULL)
		refuse(REFUSE_INVALID_ARGUMENT, psprintf("the query parameter \"%s\" is required", name));
	return text;
}

void
body_takes_only(const Call *call, const char *const *members)
{
	Jv *others = object_merge(call->body, NULL);
	Bytes listed = {0};

	jv_remove(others, "reason");

	const char *key = member_unknown(others, members);

	for (; key != NULL && *members != NULL; members++)
		bytes_printf(&listed, "\"%s\"%s", *members, members[1] != NULL ? ", " : " and ");
	if (key != NULL)
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("unknown member \"%s\": the body takes %s\"reason\"", key,
						bytes_text(&listed)));
	operation_set_reason(member_text(call->body, "reason"));
}

const char *
body_text(const Call *call, const char *name)
{
	const char *text = member_text(call->body, name);

	if (text == NULL)
		refuse(REFUSE_INVALID_ARGUMENT, psprintf("the body needs the member \"%s\"", name));
	return text;
}

typedef struct GivenTime
{
	const char *text;
	TimestampTz time;
} GivenTime;

static void
parse_time(void *state)
{
	GivenTime *given = state;

	given->time = time_from_text(given->text);
}

TimestampTz
body_time(const Call *call, const char *name)
{
	GivenTime given = {member_text(call->body, name), 0};

	if (given.text != NULL && (attempt(parse_time, &given) != NULL || given.time <= 0))
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("\"%s\" must be a future time such as 2040-01-31T18:00:00Z, not \"%s\"",
						name, given.text));
	return given.time;
}
