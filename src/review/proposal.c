/*
 * proposal.c
 *	  Making a submitted schema canonical, and finding the version that it stands for.
 */
#include "postgres.h"

#include "common/string.h"
#include "utils/memutils.h"

#include "review/proposal.h"

Proposal
proposal_make(Subject subject, const Config *config, Content content, bool normalize, bool strict)
{
	if (text_is_blank(content.text))
		host_raise(FAULT_INVALID_SCHEMA, "Empty schema");

	ParseOptions options = {strict && member_bool(config->settings, "validateNewSchemas", true),
							strict && member_bool(config->settings, "validateFields", false)};
	Parsed parsed = parse_content(subject.context, &content, options);
	Source source = {.text = content.text};

	content.references = parsed.references;
	content.text =
		content.format->print(parsed.schema, normalize ? PRINT_NORMALIZED : PRINT_CANONICAL);

	/* What is judged and stored is the normal form, not what was sent. */
	if (normalize)
	{
		content.references = references_normalize(content.references);
		parsed = parse_content(subject.context, &content, (ParseOptions){0});
	}

	return (Proposal){
		.subject = subject,
		.config = config,
		.content = content,
		.parsed = parsed,
		.identity = schema_identity(parsed.schema),
		.source = source,
		.level = config->level,
		.group = jv_get_text(config->settings, "compatibilityGroup"),
	};
}

/* The number in a version stamp, or false if there is no such stamp. */
static bool
stamp_of(const Jv *metadata, int *number)
{
	const char *stamp = metadata_property(metadata, VERSION_PROPERTY);
	char *end;

	if (stamp == NULL || stamp[0] == '\0')
		return false;
	*number = strtoint(stamp, &end, 10);
	return *end == '\0';
}

static const Jv *
without_stamp(const Jv *metadata)
{
	return metadata_with_property(metadata, VERSION_PROPERTY, NULL);
}

/* A stamp on one side only does not count, as long as it names this version. */
static bool
metadata_equivalent(const Jv *submitted, const Version *version)
{
	int asked = 0;
	int stored = 0;
	bool submitted_has = stamp_of(submitted, &asked);

	if (submitted_has == stamp_of(version->content.metadata, &stored))
		return jv_equal(submitted, version->content.metadata);
	return (!submitted_has || asked == version->version) &&
		   jv_equal(without_stamp(submitted), without_stamp(version->content.metadata));
}

/* In memory of its own, since many versions may have one identity. */
static bool
texts_equivalent(const Proposal *proposal, const Version *version)
{
	MemoryContext scratch = AllocSetContextCreate(CurrentMemoryContext, "schemareg equivalence",
												  ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	bool equivalent = version->content.format->equivalent(proposal->parsed.schema,
														  parse_version_in_passing(version));

	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return equivalent;
}

static bool
is_equivalent(const Proposal *proposal, const Version *version)
{
	const Content *submitted = &proposal->content;
	const Content *stored = &version->content;

	return submitted->format == stored->format && jv_equal(submitted->rule_set, stored->rule_set) &&
		   (submitted->references == NULL || jv_equal(submitted->references, stored->references)) &&
		   metadata_equivalent(submitted->metadata, version) && texts_equivalent(proposal, version);
}

Match
proposal_match(const Proposal *proposal, Version *version)
{
	if (version == NULL)
		return (Match){0};
	if (content_equal(&proposal->content, &version->content))
		return (Match){.version = version, .exact = true};
	return (Match){.version = is_equivalent(proposal, version) ? version : NULL};
}

Match
proposal_find(const Proposal *proposal, VersionState up_to)
{
	Versions alike = store_with_identity(proposal->subject.qualified, proposal->identity, up_to);

	for (int i = 0; i < alike.count; i++)
		if (content_equal(&proposal->content, &alike.items[i]->content))
			return (Match){.version = alike.items[i], .exact = true};
	for (int i = 0; i < alike.count; i++)
		if (is_equivalent(proposal, alike.items[i]))
			return (Match){.version = alike.items[i]};
	return (Match){0};
}
