/*
 * jsonschema_support.c
 *	  What the tests of JSON Schema share.
 */
#include "jsonschema_support.h"

#include <stdlib.h>
#include <string.h>

static const char *const drafts[][2] = {
	{"{M4", "http://json-schema.org/draft-04/schema#"},
	{"{M6", "http://json-schema.org/draft-06/schema#"},
	{"{M19", "https://json-schema.org/draft/2019-09/schema"},
	{"{M20", "https://json-schema.org/draft/2020-12/schema"},
};

const char *
spelled_out(const char *shorthand)
{
	Bytes text = {0};

	for (int i = 0; i < lengthof(drafts); i++)
	{
		if (strncmp(shorthand, drafts[i][0], strlen(drafts[i][0])) != 0)
			continue;
		bytes_printf(&text, "{\"$schema\":\"%s\"", drafts[i][1]);
		shorthand += strlen(drafts[i][0]);
		break;
	}
	for (; *shorthand != '\0'; shorthand++)
		bytes_append_char(&text, (char) (*shorthand == '\'' ? '"' : *shorthand));
	return bytes_text(&text);
}

const Schema *
load_text(const char *text, const Jv *references)
{
	SchemaSource source = {.text = text, .length = strlen(text), .strict = true};
	Dependency *dependencies = NULL;

	for (int i = 0; references != NULL && i < references->count; i++)
		*ARRAY_PUSH(dependencies, source.ndependencies) =
			(Dependency){.name = jv_get_text(references->items[i], "name"),
						 .text = jv_get_text(references->items[i], "schema")};
	source.dependencies = dependencies;
	return jsonschema_format.parse(&source);
}

const Schema *
load(const char *shorthand)
{
	return load_text(spelled_out(shorthand), NULL);
}

Findings
backward(const Schema *old, const Schema *new, bool lenient)
{
	Findings findings = {0};

	jsonschema_format.compare(new, old, (CompareOptions){true, lenient}, &findings);
	return findings;
}

static int
compare_texts(const void *a, const void *b)
{
	return strcmp(*(const char *const *) a, *(const char *const *) b);
}

const char *
sorted_and_joined(const char **texts, int count)
{
	Bytes joined = {0};

	if (count > 1)
		qsort(texts, count, sizeof(*texts), compare_texts);
	for (int i = 0; i < count; i++)
		bytes_printf(&joined, "%s%s", i > 0 ? "; " : "", texts[i]);
	return bytes_text(&joined);
}

const char *
differences(Findings findings)
{
	const char **texts = host_alloc((findings.count + 1) * sizeof(*texts));

	for (int i = 0; i < findings.count; i++)
	{
		const char *type = strchr(findings.items[i].verbose, '"') + 1;
		const char *path = strchr(type, '#');

		texts[i] = string_printf("%.*s %.*s", (int) strcspn(type, "\""), type,
								 (int) strcspn(path, "'"), path);
	}
	return sorted_and_joined(texts, findings.count);
}

const char *
rules_and_paths(Findings findings)
{
	Bytes joined = {0};

	for (int i = 0; i < findings.count; i++)
		bytes_printf(&joined, "%s%s%s%s", i > 0 ? "; " : "", findings.items[i].rule,
					 *findings.items[i].path != '\0' ? " " : "", findings.items[i].path);
	return bytes_text(&joined);
}

bool
accepts(const Schema *schema, const Jv *value)
{
	return jsonschema_format.validate(schema, NULL, value, NULL);
}

Findings
review_of(const Schema *old, const Schema *new)
{
	Findings findings = {0};

	jsonschema_format.review(new, schema_history_of(&old, 1), &findings);
	return findings;
}
