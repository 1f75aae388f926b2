/*
 * options.c
 *	  The argument "options" of serialize() and deserialize().
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "backend/changes.h"
#include "backend/member.h"
#include "backend/refusal.h"
#include "messages/options.h"

#define MAX_CACHE_BYTES ((Size) 4 * 1024 * 1024)

/* Whether the option has the second of its two values. */
static bool
is_chosen(const Jv *options, const char *name, const char *usual, const char *other)
{
	const char *value = member_text(options, name);

	if (value != NULL && strcmp(value, usual) != 0 && strcmp(value, other) != 0)
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("the option \"%s\" must be \"%s\" or \"%s\", not \"%s\"", name, usual,
						other, value));
	return value != NULL && strcmp(value, other) == 0;
}

CodecOptions
codec_options(const Jv *given)
{
	static const char *const names[] = {"unions", "encoding", "field_names", "connect_types", NULL};

	if (value_of_kind(given, "options", JV_OBJECT) == NULL)
		return (CodecOptions){0};
	if (member_unknown(given, names) != NULL)
		refuse_worded(
			REFUSE_INVALID_ARGUMENT,
			(Wording){.message = psprintf("unknown option \"%s\"", member_unknown(given, names)),
					  .hint = "The options are unions, encoding, field_names and connect_types."});

	CodecOptions options = {
		.format = {.wrapped_unions = is_chosen(given, "unions", "plain", "wrapped"),
				   .avro_json = is_chosen(given, "encoding", "plain", "avro_json"),
				   .proto_names = is_chosen(given, "field_names", "json", "proto")},
		.connect_types = member_bool(given, "connect_types", false),
	};

	if (options.connect_types && (options.format.wrapped_unions || options.format.avro_json))
		refuse(REFUSE_INVALID_ARGUMENT,
			   "the option \"connect_types\" cannot go with wrapped unions or avro_json");
	return options;
}

/* Describing a schema takes longer than decoding one of its messages. */
const ValueType *
cached_value_type(const char *context, int id, const Schema *schema, const char *message_name)
{
	static MemoryContext memory;
	static Map types;
	static uint64 filled_at;

	if (memory == NULL)
		memory = AllocSetContextCreate(TopMemoryContext, "schemareg value types",
									   ALLOCSET_START_SMALL_SIZES);
	if (filled_at != changes_seen().ids ||
		MemoryContextMemAllocated(memory, false) > MAX_CACHE_BYTES)
	{
		types = (Map){0};
		filled_at = changes_seen().ids;
		MemoryContextReset(memory);
	}

	const char *key = psprintf("%d:%s:%s", id, context, message_name != NULL ? message_name : "");
	const ValueType *type = map_get_text(&types, key);

	if (type != NULL)
		return type;

	MemoryContext caller = MemoryContextSwitchTo(memory);

	type = schema->format->value_type(schema, message_name);
	map_put_text(&types, pstrdup(key), type);
	MemoryContextSwitchTo(caller);
	return type;
}
