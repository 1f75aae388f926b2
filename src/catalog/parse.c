/*
 * parse.c
 *	  Resolving references, and handing a text to its format.
 */
#include "postgres.h"

#include "backend/settings.h"
#include "catalog/parse.h"

typedef struct Closure
{
	const Format *format;
	Dependency *items;
	int count;
	Map names; /* a name is taken by the first reference to use it */
	int reached;
} Closure;

/* Depth first, so that each dependency follows those that it needs. */
static void
add_dependencies(Closure *closure, const Jv *references, Versions targets)
{
	host_check();
	if (references != NULL && (references->kind != JV_ARRAY || references->count != targets.count))
		elog(ERROR, "a referenced version is missing from schemareg.versions");

	for (int i = 0; references != NULL && i < targets.count; i++)
	{
		const char *name = jv_get_text(references->items[i], "name");
		const Version *target = targets.items[i];

		if (name == NULL)
			elog(ERROR, "a reference in schemareg.schemas has no name");
		if (target->content.format != closure->format || target->content.text == NULL)
			host_raise(FAULT_INVALID_SCHEMA, "reference \"%s\" names version %d of \"%s\", %s",
					   name, target->version, target->subject,
					   target->content.text == NULL
						   ? "whose text was erased"
						   : psprintf("which is %s, not %s", target->content.format->name,
									  closure->format->name));
		if (map_get_text(&closure->names, name) != NULL)
			continue;
		if (++closure->reached > MAX_DEPENDENCIES)
			host_raise(FAULT_OVER_LIMIT, "the references reach more than the limit of %d schemas",
					   MAX_DEPENDENCIES);

		map_put_text(&closure->names, name, target);
		add_dependencies(closure, target->content.references, store_targets(target));
		*ARRAY_PUSH(closure->items, closure->count) =
			(Dependency){name, target->subject, target->version, target->content.text};
	}
}

const Schema *
parse_with_targets(const Content *content, Versions targets, ParseOptions options)
{
	Closure closure = {.format = content->format};

	add_dependencies(&closure, content->references, targets);
	return content->format->parse(&(SchemaSource){content->text, strlen(content->text),
												  closure.items, closure.count, options.strict,
												  options.validate_fields});
}

static void
resolve_references(Parsed *parsed, const char *context, const Jv *references, bool strict)
{
	if (references->count > MAX_DEPENDENCIES)
		host_raise(FAULT_OVER_LIMIT, "the schema has %d references, and the limit is %d",
				   references->count, MAX_DEPENDENCIES);

	Jv *resolved = jv_copy(references);

	for (int i = 0; i < resolved->count; i++)
	{
		Jv *reference = resolved->items[i];
		Subject subject = subject_parse_in(context, jv_get_text(reference, "subject"));
		int number = member_int(reference, "version", 0);
		Version *target = store_version(subject.qualified, number, STATE_DELETED);

		if (target == NULL || (strict && target->state != STATE_LIVE))
			host_raise(FAULT_INVALID_SCHEMA,
					   "reference \"%s\" names version %d of \"%s\", which %s",
					   jv_get_text(reference, "name"), number, subject.qualified,
					   target == NULL ? "does not exist" : "is deleted");
		jv_set(reference, "version", jv_integer(target->version));
		*ARRAY_PUSH(parsed->targets.items, parsed->targets.count) = target;
	}
	parsed->references = resolved;
}

Parsed
parse_content(const char *context, const Content *content, ParseOptions options)
{
	size_t length = strlen(content->text);
	Parsed parsed = {0};

	if (length > (size_t) max_schema_kb * 1024)
		host_raise(FAULT_OVER_LIMIT,
				   "the schema is %zu bytes long, and schemareg.max_schema_size is %d kB", length,
				   max_schema_kb);
	if (content->references != NULL)
		resolve_references(&parsed, context, content->references, options.strict);
	parsed.schema = parse_with_targets(content, parsed.targets, options);
	return parsed;
}
