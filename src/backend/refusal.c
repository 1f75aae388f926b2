/*
 * refusal.c
 *	  Each error's SQLSTATE, HTTP status, Confluent code and wording.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "utils/memutils.h"

#include "backend/refusal.h"
#include "formats/base/buffer.h"

/* Messages quote callers' text, which may be megabytes long. */
#define MAX_WORDING_BYTES (64 * 1024)

typedef struct RefusalKind
{
	const char *name; /* sent as the error's constraint name */
	int sqlstate;
	int code;		 /* Confluent's; its first three digits are the HTTP status */
	Wording wording; /* $1, $2 and $3 stand for refuse()'s strings */
} RefusalKind;

#define PERMANENT_HINT "Pass permanent => true to delete it permanently."
#define SOFT_FIRST_HINT "Delete it first without permanent."

/* The REST wording is Confluent's to the letter, since scripts match on it. */
static const RefusalKind kinds[] = {
	[REFUSE_SUBJECT_NOT_FOUND] = {"subject_not_found",
								  ERRCODE_NO_DATA_FOUND,
								  40401,
								  {"subject \"$1\" not found", .rest = "Subject '$1' not found."}},
	[REFUSE_VERSION_NOT_FOUND] = {"version_not_found",
								  ERRCODE_NO_DATA_FOUND,
								  40402,
								  {"version $1 of \"$2\" not found",
								   .rest = "Version $1 not found."}},
	[REFUSE_ID_NOT_FOUND] = {"id_not_found",
							 ERRCODE_NO_DATA_FOUND,
							 40403,
							 {"schema $1 not found", .rest = "Schema $1 not found"}},
	[REFUSE_SCHEMA_NOT_FOUND] = {"schema_not_found",
								 ERRCODE_NO_DATA_FOUND,
								 40403,
								 {"no version of \"$1\" has this schema",
								  .rest = "Schema not found"}},
	[REFUSE_SUBJECT_WAS_DELETED] =
		{"subject_was_deleted",
		 ERRCODE_NO_DATA_FOUND,
		 40404,
		 {"subject \"$1\" is already deleted", .hint = PERMANENT_HINT,
		  .rest = "Subject '$1' was soft deleted.Set permanent=true to delete permanently"}},
	[REFUSE_SUBJECT_IS_LIVE] =
		{"subject_is_live",
		 ERRCODE_NO_DATA_FOUND,
		 40405,
		 {"subject \"$1\" has not been deleted", .hint = SOFT_FIRST_HINT,
		  .rest = "Subject '$1' was not deleted first before being permanently deleted"}},
	[REFUSE_VERSION_WAS_DELETED] =
		{"version_was_deleted",
		 ERRCODE_NO_DATA_FOUND,
		 40406,
		 {"version $2 of \"$1\" is already deleted", .hint = PERMANENT_HINT,
		  .rest =
			  "Subject '$1' Version $2 was soft deleted.Set permanent=true to delete permanently"}},
	[REFUSE_VERSION_IS_LIVE] =
		{"version_is_live",
		 ERRCODE_NO_DATA_FOUND,
		 40407,
		 {"version $2 of \"$1\" has not been deleted", .hint = SOFT_FIRST_HINT,
		  .rest =
			  "Subject '$1' Version $2 was not deleted first before being permanently deleted"}},
	[REFUSE_NO_CONFIG] =
		{"no_config",
		 ERRCODE_NO_DATA_FOUND,
		 40408,
		 {"\"$1\" has no config of its own",
		  .rest = "Subject '$1' does not have subject-level compatibility configured"}},
	[REFUSE_NO_MODE] = {"no_mode",
						ERRCODE_NO_DATA_FOUND,
						40409,
						{"\"$1\" has no mode of its own",
						 .rest = "Subject '$1' does not have subject-level mode configured"}},
	[REFUSE_INCOMPATIBLE] = {"incompatible", ERRCODE_CHECK_VIOLATION, 40901, {.message = "$1"}},
	[REFUSE_POLICY] = {"against_policy", ERRCODE_CHECK_VIOLATION, 40901, {.message = "$1"}},
	[REFUSE_INVALID_SCHEMA] = {"invalid_schema",
							   ERRCODE_INVALID_PARAMETER_VALUE,
							   42201,
							   {"invalid schema: $1", .rest = "Invalid schema: $1"}},
	[REFUSE_WRONG_VERSION] = {"wrong_version",
							  ERRCODE_INVALID_PARAMETER_VALUE,
							  42201,
							  {"version $1 was asked for, but the next version is $2",
							   .rest = "Version is not one more than previous version"}},
	[REFUSE_INVALID_VERSION] =
		{"invalid_version",
		 ERRCODE_INVALID_PARAMETER_VALUE,
		 42202,
		 {"invalid version $1", .hint = "A version is a positive number, or -1 for the latest.",
		  .rest = "The specified version '$1' is not a valid version id. Allowed values are "
				  "between [1, 2^31-1] and the string \"latest\""}},
	[REFUSE_INVALID_LEVEL] =
		{"invalid_level",
		 ERRCODE_INVALID_PARAMETER_VALUE,
		 42203,
		 {"invalid compatibility level \"$1\"",
		  .hint =
			  "The levels are NONE, BACKWARD, FORWARD and FULL, the last three also with _TRANSITIVE.",
		  .rest = "Invalid compatibility level. Valid values are none, backward, forward, full, "
				  "backward_transitive, forward_transitive, and full_transitive"}},
	[REFUSE_INVALID_MODE] = {"invalid_mode",
							 ERRCODE_INVALID_PARAMETER_VALUE,
							 42204,
							 {"invalid mode: $1", .rest = "Invalid mode. $1"}},
	[REFUSE_BY_MODE] = {"refused_by_mode",
						ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
						42205,
						{"subject \"$1\" is $3",
						 .hint = "An admin can change the mode with set_mode().",
						 .rest = "Subject $1 in context $2 is $3"}},
	[REFUSE_IMPORT_CLASH] = {"import_clash",
							 ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
							 42205,
							 {.message = "$1"}},
	[REFUSE_REFERENCED] =
		{"still_referenced",
		 ERRCODE_FOREIGN_KEY_VIOLATION,
		 42206,
		 {"version $2 of \"$1\" is still referenced", "It is referenced by $3.",
		  "Delete the referring version first.",
		  "One or more references exist to the schema {magic=1,keytype=SCHEMA,subject=$1,version=$2}."}},
	[REFUSE_INVALID_SUBJECT] = {"invalid_subject",
								ERRCODE_INVALID_PARAMETER_VALUE,
								42208,
								{"invalid subject \"$1\": $2",
								 .rest = "The specified subject '$1' is not a valid. Cause: $2."}},
	[REFUSE_OVER_LIMIT] = {"over_limit", ERRCODE_PROGRAM_LIMIT_EXCEEDED, 42209, {.message = "$1"}},
	[REFUSE_INVALID_RULE_SET] = {"invalid_rule_set",
								 ERRCODE_INVALID_PARAMETER_VALUE,
								 42210,
								 {"invalid rule set: $1", .rest = "Invalid rule set: $1"}},
	[REFUSE_CONTEXT_NOT_EMPTY] = {"context_not_empty",
								  ERRCODE_FOREIGN_KEY_VIOLATION,
								  42211,
								  {"context \"$1\" is not empty",
								   .hint = "Delete its subjects permanently first.",
								   .rest = "The specified context '$1' is not empty."}},
	[REFUSE_INVALID_ARGUMENT] = {"invalid_argument",
								 ERRCODE_INVALID_PARAMETER_VALUE,
								 400,
								 {.message = "$1"}},
	[REFUSE_NULL_ARGUMENT] = {"null_argument",
							  ERRCODE_NULL_VALUE_NOT_ALLOWED,
							  422,
							  {.message = "$1 must not be null"}},
	[REFUSE_INVALID_PAYLOAD] = {"invalid_payload", ERRCODE_CHECK_VIOLATION, 422, {.message = "$1"}},
	[REFUSE_NOT_FOUND] = {"not_found", ERRCODE_NO_DATA_FOUND, 404, {.message = "$1"}},
	[REFUSE_NOT_ALLOWED] = {"not_allowed",
							ERRCODE_INSUFFICIENT_PRIVILEGE,
							40301,
							{.message = "$1"}},
	[REFUSE_NEEDS_UPDATE] =
		{"needs_update",
		 ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
		 50301,
		 {"pg_schemareg is at version $1 in this database, and its library at $2: "
		  "run ALTER EXTENSION pg_schemareg UPDATE",
		  .hint = "If the library is the older of the two, install the new files and restart."}},
	[REFUSE_INVALID_KEY] = {"invalid_key",
							ERRCODE_INVALID_PARAMETER_VALUE,
							42271,
							{"invalid \"$1\" of a key: $2",
							 .rest = "Invalid or missing value for field '$1' of key"}},
	[REFUSE_KEY_NOT_FOUND] = {"key_not_found",
							  ERRCODE_NO_DATA_FOUND,
							  40470,
							  {"$2 not found", .rest = "Key '$1' not found"}},
	[REFUSE_KEY_EXISTS] = {"key_exists",
						   ERRCODE_UNIQUE_VIOLATION,
						   40971,
						   {"$2 already exists",
							.rest = "Key '$1' already exists; use a different value"}},
	[REFUSE_KEY_IS_LIVE] =
		{"key_is_live",
		 ERRCODE_NO_DATA_FOUND,
		 40471,
		 {"$2 has not been deleted", .hint = SOFT_FIRST_HINT,
		  .rest = "Key '$1' was not deleted first before being permanently deleted"}},
	[REFUSE_KEK_WAS_DELETED] = {"kek_was_deleted",
								ERRCODE_NO_DATA_FOUND,
								40472,
								{"KEK \"$1\" is deleted", .hint = "Undelete it first.",
								 .rest = "Key '$1' must be undeleted first"}},
	[REFUSE_KEK_HAS_DEKS] = {"kek_has_deks",
							 ERRCODE_FOREIGN_KEY_VIOLATION,
							 42272,
							 {"KEK \"$1\" still has a DEK of \"$2\"",
							  .hint = "Delete its DEKs first.",
							  .rest = "One or more references exist to the key '$1'"}},
	[REFUSE_INVALID_ASSOCIATION] =
		{"invalid_association",
		 ERRCODE_INVALID_PARAMETER_VALUE,
		 42212,
		 {"invalid \"$1\" of an association: $2",
		  .rest = "The association specified an invalid value for property: '$1', detail: $2"}},
	[REFUSE_ASSOCIATION_EXISTS] =
		{"association_exists",
		 ERRCODE_UNIQUE_VIOLATION,
		 40903,
		 {"the $1 of resource \"$2\" is already associated with \"$3\"",
		  .hint = "Delete that association first.",
		  .rest = "An association of type '$1' already exists for resource '$2'"}},
	[REFUSE_ASSOCIATION_NOT_FOUND] = {"association_not_found",
									  ERRCODE_NO_DATA_FOUND,
									  40410,
									  {"resource \"$1\" has no such association",
									   .rest = "Association for '$1' not found."}},
	[REFUSE_SUBJECT_ASSOCIATED] = {"subject_associated",
								   ERRCODE_FOREIGN_KEY_VIOLATION,
								   40904,
								   {"topic $2 is associated with \"$1\"",
									.hint = "Delete the association of resource \"$3\" first.",
									.rest = "An association already exists for subject '$1'"}},
	[REFUSE_NO_LIVE_VERSION] = {"no_live_version",
								ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
								40907,
								{"\"$1\" has no live version",
								 .rest =
									 "No active (non-deleted) version exists for subject '$1'"}},
};

/* PostgreSQL's own errors, by SQLSTATE or by its class.  The first match counts. */
static const struct
{
	int sqlstate;
	int status;
	int code;
} server_errors[] = {
	{ERRCODE_INSUFFICIENT_PRIVILEGE, 403, 40301},
	{ERRCODE_READ_ONLY_SQL_TRANSACTION, 503, 50004},
	{ERRCODE_LOCK_NOT_AVAILABLE, 503, 50002},
	{ERRCODE_QUERY_CANCELED, 503, 50002},
	{ERRCODE_UNDEFINED_SCHEMA, 503, 50001},
	{ERRCODE_TRANSACTION_ROLLBACK, 503, 50001},
	{ERRCODE_OPERATOR_INTERVENTION, 503, 50001},
	{ERRCODE_INSUFFICIENT_RESOURCES, 503, 50001},
	{ERRCODE_PROGRAM_LIMIT_EXCEEDED, 422, 42209},
	{ERRCODE_DATA_EXCEPTION, 400, 400},
	{ERRCODE_INTEGRITY_CONSTRAINT_VIOLATION, 409, 409},
	{ERRCODE_PLPGSQL_ERROR, 409, 409},
};

/* The last refusal's wording for REST, which an ErrorData has no room for. */
static char *last_rest_message;

/* Cut to a size and to valid UTF-8, since a caller's bytes may be neither. */
static const char *
fit(const char *text)
{
	if (text == NULL)
		return NULL;

	size_t length = strlen(text);
	size_t kept = utf8_valid_length(text, Min(length, MAX_WORDING_BYTES));

	return kept == length ? text : psprintf("%.*s...", (int) kept, text);
}

/*
 * The same, with an escape for each character that the client's encoding lacks.
 * Sending one would raise another error in place of the message.
 */
static const char *
fit_client(const char *text)
{
	int encoding = pg_get_client_encoding();

	text = fit(text);
	if (text == NULL || encoding == PG_UTF8 || encoding == PG_SQL_ASCII)
		return text;

	Oid conversion = FindDefaultConversionProc(PG_UTF8, encoding);
	StringInfoData spelt;

	initStringInfo(&spelt);
	for (unsigned char *next = (unsigned char *) text; *next != '\0'; next += pg_utf_mblen(next))
	{
		unsigned char converted[MAX_CONVERSION_INPUT_LENGTH * MAX_CONVERSION_GROWTH + 1];
		int length = pg_utf_mblen(next);

		if (length == 1 ||
			pg_do_encoding_conversion_buf(conversion, PG_UTF8, encoding, next, length, converted,
										  sizeof(converted), true) == length)
			appendBinaryStringInfo(&spelt, (const char *) next, length);
		else
			appendStringInfo(&spelt, length < 4 ? "\\u%04x" : "\\U%08x", utf8_to_unicode(next));
	}
	return spelt.data;
}

void
tell_client(int level, Wording wording)
{
	const char *message = fit_client(wording.message);
	const char *detail = fit_client(wording.detail);
	const char *hint = fit_client(wording.hint);

	ereport(level, errmsg_internal("%s", message),
			detail != NULL ? errdetail_internal("%s", detail) : 0,
			hint != NULL ? errhint("%s", hint) : 0);
}

static char *
join_wording(const char *message, const char *detail, const char *hint)
{
	StringInfoData text;

	initStringInfo(&text);
	appendStringInfoString(&text, message);
	if (detail != NULL || hint != NULL)
		appendStringInfoChar(&text, '.');
	if (detail != NULL)
		appendStringInfo(&text, " %s", detail);
	if (hint != NULL)
		appendStringInfo(&text, " %s", hint);
	return text.data;
}

void
refuse_worded(Refusal refusal, Wording wording)
{
	const char *rest = wording.rest != NULL
						   ? wording.rest
						   : join_wording(wording.message, wording.detail, wording.hint);
	char *kept = MemoryContextStrdup(TopMemoryContext, fit(rest));

	if (last_rest_message != NULL)
		pfree(last_rest_message);
	last_rest_message = kept;

	const char *message = fit_client(wording.message);
	const char *detail = fit_client(wording.detail);
	const char *hint = fit_client(wording.hint);

	ereport(ERROR, errcode(kinds[refusal].sqlstate), errmsg_internal("%s", message),
			detail != NULL ? errdetail_internal("%s", detail) : 0,
			hint != NULL ? errhint("%s", hint) : 0,
			err_generic_string(PG_DIAG_SCHEMA_NAME, "schemareg"),
			err_generic_string(PG_DIAG_CONSTRAINT_NAME, kinds[refusal].name));
}

/* Replace $1, $2 and $3, reading only as many arguments as the pattern names. */
static const char *
fill(const char *pattern, va_list arguments)
{
	if (pattern == NULL)
		return NULL;

	StringInfoData text;

	initStringInfo(&text);
	for (const char *c = pattern; *c != '\0'; c++)
	{
		if (*c != '$')
		{
			appendStringInfoChar(&text, *c);
			continue;
		}

		va_list rest;
		const char *value = "";

		va_copy(rest, arguments);
		for (int n = *++c - '0'; n > 0; n--)
			value = va_arg(rest, const char *);
		va_end(rest);
		appendStringInfoString(&text, value);
	}
	return text.data;
}

void
refuse(Refusal refusal, ...)
{
	const Wording *pattern = &kinds[refusal].wording;
	va_list arguments;

	va_start(arguments, refusal);
	Wording wording = {fill(pattern->message, arguments), fill(pattern->detail, arguments),
					   fill(pattern->hint, arguments), fill(pattern->rest, arguments)};
	va_end(arguments);
	refuse_worded(refusal, wording);
}

static const RefusalKind *
kind_of(const ErrorData *error)
{
	if (error->constraint_name == NULL || last_rest_message == NULL)
		return NULL;

	for (size_t i = 0; i < lengthof(kinds); i++)
		if (kinds[i].sqlstate == error->sqlerrcode &&
			strcmp(kinds[i].name, error->constraint_name) == 0)
			return &kinds[i];
	return NULL;
}

RestError
refusal_for_rest(const ErrorData *error)
{
	const RefusalKind *kind = kind_of(error);

	if (kind != NULL)
		return (RestError){kind->code > 999 ? kind->code / 100 : kind->code, kind->code,
						   pstrdup(last_rest_message)};

	for (size_t i = 0; i < lengthof(server_errors); i++)
		if (server_errors[i].sqlstate == error->sqlerrcode ||
			server_errors[i].sqlstate == ERRCODE_TO_CATEGORY(error->sqlerrcode))
			return (RestError){server_errors[i].status, server_errors[i].code,
							   join_wording(error->message, NULL, error->hint)};

	return (RestError){500, 500, "Internal Server Error"};
}
