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
	size_t bytes;
	bool submitted; /* what is stored was within the limits of its day */
} Closure;

/* A schema is parsed once for each name that it goes by, so each name counts. */
static void
check_referenced_size(size_t bytes)
{
	if (bytes > (size_t) max_schema_kb * 1024)
		host_raise(FAULT_OVER_LIMIT,
				   "the schemas that the references reach are together longer than "
				   "schemareg.max_schema_size, which is %d kB",
				   max_schema_kb);
}

static const char *
reference_name(const Jv *reference)
{
	const char *name = jv_get_text(reference, "name");

	if (name == NULL)
		elog(ERROR, "a reference in schemareg.schemas has no name");
	return name;
}

static void
check_target(const Closure *closure, const char *name, const Version *target)
{
	if (target->content.format != closure->format || target->content.text == NULL)
		host_raise(FAULT_INVALID_SCHEMA, "reference \"%s\" names version %d of \"%s\", %s", name,
				   target->version, target->subject,
				   target->content.text == NULL
					   ? "whose text was erased"
					   : psprintf("which is %s, not %s", target->content.format->name,
								  closure->format->name));
}

/*
 * Depth first, so that each dependency follows those that it needs.  A row is read
 * only for a name that is new: where files import each other densely, few are.
 */
static void
add_dependency(Closure *closure, const char *name, const Version *target)
{
	const Jv *references = target->content.references;

	host_check();
	check_target(closure, name, target);
	if (map_get_text(&closure->names, name) != NULL)
		return;
	if (++closure->reached > MAX_DEPENDENCIES)
		host_raise(FAULT_OVER_LIMIT, "the references reach more than the limit of %d schemas",
				   MAX_DEPENDENCIES);
	closure->bytes += strlen(target->content.text);
	if (closure->submitted)
		check_referenced_size(closure->bytes);
	map_put_text(&closure->names, name, target);

	for (int i = 0; references != NULL && i < references->count; i++)
	{
		const char *inner = reference_name(references->items[i]);

		if (map_get_text(&closure->names, inner) == NULL)
			add_dependency(closure, inner, store_target(target, i));
	}
	*ARRAY_PUSH(closure->items, closure->count) =
		(Dependency){name, target->subject, target->version, target->content.text};
}

static const Schema *
parse_closure(Closure closure, const Content *content, Versions targets, ParseOptions options)
{
	const Jv *references = content->references;

	if (references != NULL && (references->kind != JV_ARRAY || references->count != targets.count))
		elog(ERROR, "a referenced version is missing from schemareg.versions");
	for (int i = 0; references != NULL && i < targets.count; i++)
		add_dependency(&closure, reference_name(references->items[i]), targets.items[i]);
	return content->format->parse(&(SchemaSource){content->text, strlen(content->text),
												  closure.items, closure.count, options.strict,
												  options.validate_fields});
}

const Schema *
parse_with_targets(const Content *content, Versions targets, ParseOptions options)
{
	return parse_closure((Closure){.format = content->format}, content, targets, options);
}

static Version *
find_target(const Content *content, const char *subject, int number)
{
	Version *planned = content->planned != NULL ? map_get_text(content->planned, subject) : NULL;

	if (planned != NULL && planned->version == number)
		return planned;
	return store_version(subject, number, STATE_DELETED);
}

static void
resolve_references(Parsed *parsed, const char *context, const Content *content, bool strict)
{
	const Jv *references = content->references;

	if (references->count > MAX_DEPENDENCIES)
		host_raise(FAULT_OVER_LIMIT, "the schema has %d references, and the limit is %d",
				   references->count, MAX_DEPENDENCIES);

	Jv *resolved = jv_copy(references);
	size_t bytes = 0;

	for (int i = 0; i < resolved->count; i++)
	{
		Jv *reference = resolved->items[i];
		Subject subject = subject_parse_in(context, jv_get_text(reference, "subject"));
		int number = member_int(reference, "version", 0);
		Version *target = find_target(content, subject.qualified, number);

		if (target == NULL || (strict && target->state != STATE_LIVE))
			host_raise(FAULT_INVALID_SCHEMA,
					   "reference \"%s\" names version %d of \"%s\", which %s",
					   jv_get_text(reference, "name"), number, subject.qualified,
					   target == NULL ? "does not exist" : "is deleted");
		bytes += target->content.text == NULL ? 0 : strlen(target->content.text);
		check_referenced_size(bytes);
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
		resolve_references(&parsed, context, content, options.strict);
	parsed.schema = parse_closure((Closure){.format = content->format, .submitted = true}, content,
								  parsed.targets, options);
	return parsed;
}
