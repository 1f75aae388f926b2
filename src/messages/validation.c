/*
 * validation.c
 *	  Whether a value, or a framed message, fits a subject.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "backend/json_text.h"
#include "backend/jsonb.h"
#include "backend/operation.h"
#include "backend/result.h"
#include "catalog/arguments.h"
#include "messages/frame.h"
#include "messages/subject_cache.h"
#include "messages/validation.h"

PG_FUNCTION_INFO_V1(schemareg_is_valid);
PG_FUNCTION_INFO_V1(schemareg_validate);
PG_FUNCTION_INFO_V1(schemareg_is_valid_message);
PG_FUNCTION_INFO_V1(schemareg_validate_message);

/* One value against one schema, for host_try. */
typedef struct Validation
{
	const Schema *schema;
	MessageOptions options;
	const Jv *value;
	bool fits;
} Validation;

/* One message against one schema, likewise. */
typedef struct Reading
{
	const bytea *message;
	Framed framed;
	const Schema *schema;
	MessageOptions options;
	Findings *violations;
	bool fits;
} Reading;

static void
stamp_version(Findings *violations, int version)
{
	for (int i = 0; violations != NULL && i < violations->count; i++)
		violations->items[i].version = version;
}

static void
attempt_value(void *argument)
{
	Validation *validation = argument;

	validation->fits = validation->schema->format->validate(
		validation->schema, &validation->options, validation->value, NULL);
}

/*
 * A fault, such as a message name that this version lacks, only rules the
 * version out: a new one must not fail the producers of an older one.
 */
static bool
fits_version(const CachedSubject *cached, const CachedVersion *version, Validation validation)
{
	Fault fault;

	validation.schema = cached_schema(cached, version);
	return host_try(attempt_value, &validation, &fault) && validation.fits;
}

/* A long history must not pile up its schemas and its attempts' memory. */
static bool
fits_older_version(const CachedSubject *cached, const CachedVersion *newest, Validation validation)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "schemareg validation", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	const CachedVersion *end = cached->versions + cached->count;
	bool fits = false;

	for (const CachedVersion *version = newest + 1; !fits && version < end; version++)
	{
		fits = version->live && !version->erased && fits_version(cached, version, validation);
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return fits;
}

bool
value_is_valid(Contract contract, const Jv *value, Findings *violations)
{
	require_reader();

	bool pinned = contract.version != ANY_LIVE_VERSION;
	const CachedSubject *cached = cached_subject(DEFAULT_CONTEXT, contract.subject);
	const CachedVersion *version =
		cached_version(cached, pinned ? contract.version : LATEST_VERSION, STATE_LIVE);
	Validation validation = {
		.options = {contract.message_name, .asserts_formats = cached->asserts_formats},
		.value = value};

	if (!pinned && ((!version->erased && fits_version(cached, version, validation)) ||
					fits_older_version(cached, version, validation)))
		return true;

	/* The newest version gives the reasons, or raises the fault that ruled it out. */
	const Schema *schema = cached_schema(cached, version);
	bool fits = schema->format->validate(schema, &validation.options, value, violations);

	stamp_version(violations, version->version);
	return fits;
}

static bool
violated(Findings *violations, int version, const char *message)
{
	if (violations != NULL)
		findings_add(violations, SEVERITY_ERROR, "invalid_message", "", message, NULL)->version =
			version;
	return false;
}

static bool
violated_by_fault(Findings *violations, int version, Fault fault)
{
	return violated(violations, version,
					psprintf("%c%s.", pg_ascii_toupper(fault.message[0]), fault.message + 1));
}

static void
read_frame(void *argument)
{
	Reading *reading = argument;

	reading->framed = frame_read(reading->message);
}

static void
read_payload(void *argument)
{
	Reading *reading = argument;
	const Format *format = reading->schema->format;
	Framed framed = reading->framed;

	if (!format->payload_is_json)
	{
		format->check_payload(reading->schema, framed.payload, framed.length);
		reading->fits = true;
		return;
	}

	const Jv *value = json_text_try_parse(framed.payload, framed.length);

	if (value == NULL)
		value = jv_parse(framed.payload, framed.length, (JvSyntax){.fault = FAULT_INVALID_PAYLOAD});
	reading->fits =
		format->validate(reading->schema, &reading->options, value, reading->violations);
}

/* The version that a message names, a live one if it can be.  NULL if there is none. */
static const CachedVersion *
named_version(const CachedSubject *cached, Framed framed)
{
	const CachedVersion *deleted = NULL;

	for (int i = 0; i < cached->count; i++)
	{
		const CachedVersion *version = &cached->versions[i];

		if (framed.guid != NULL ? memcmp(framed.guid, &version->guid, sizeof(pg_uuid_t)) != 0
								: framed.id != version->id)
			continue;
		if (version->live)
			return version;
		deleted = version;
	}
	return deleted;
}

bool
message_is_valid(Contract contract, const bytea *message, Findings *violations)
{
	require_reader();

	bool pinned = contract.version != ANY_LIVE_VERSION;
	const CachedSubject *cached = cached_subject(DEFAULT_CONTEXT, contract.subject);
	const CachedVersion *wanted =
		cached_version(cached, pinned ? contract.version : LATEST_VERSION, STATE_LIVE);
	Reading reading = {.message = message,
					   .options.asserts_formats = cached->asserts_formats,
					   .violations = violations};
	Fault fault;

	if (!host_try(read_frame, &reading, &fault))
		return violated_by_fault(violations, 0, fault);

	const CachedVersion *version = named_version(cached, reading.framed);

	if (version == NULL)
		return violated(violations, 0,
						psprintf("Schema %s does not belong to subject \"%s\".",
								 frame_label(reading.framed), cached->subject));
	if (!version->live)
		return violated(violations, version->version,
						psprintf("Schema %s is version %d, which was deleted.",
								 frame_label(reading.framed), version->version));
	if (pinned && version->id != wanted->id)
		return violated(violations, version->version,
						psprintf("Schema %s is version %d, and version %d is required.",
								 frame_label(reading.framed), version->version, wanted->version));

	reading.schema = cached_schema(cached, version);
	if (!host_try(read_payload, &reading, &fault))
		return violated_by_fault(violations, version->version, fault);
	stamp_version(violations, version->version);
	return reading.fits;
}

/* The four SQL functions take the subject, the payload and the version in that order. */
static Contract
contract_from_call(FunctionCallInfo fcinfo)
{
	return (Contract){
		.subject = required_text(fcinfo, 0, "subject"),
		.version = PG_ARGISNULL(2) ? ANY_LIVE_VERSION : required_version(fcinfo, 2, "version"),
		.message_name = PG_NARGS() > 3 ? optional_text(fcinfo, 3) : NULL,
	};
}

static Datum
return_violations(FunctionCallInfo fcinfo, Findings violations)
{
	ResultSet *result = result_of_call(fcinfo);

	for (int i = 0; i < violations.count; i++)
	{
		const Finding *violation = &violations.items[i];

		RESULT_ROW(result, arg_text(violation->path), arg_text(violation->message),
				   arg_nonzero(violation->version));
	}
	return (Datum) 0;
}

Datum
schemareg_is_valid(PG_FUNCTION_ARGS)
{
	Contract contract = contract_from_call(fcinfo);

	if (PG_ARGISNULL(1))
		PG_RETURN_NULL();
	PG_RETURN_BOOL(value_is_valid(contract, jv_from_jsonb(PG_GETARG_DATUM(1)), NULL));
}

Datum
schemareg_validate(PG_FUNCTION_ARGS)
{
	Contract contract = contract_from_call(fcinfo);
	Findings violations = {0};

	if (!PG_ARGISNULL(1))
		value_is_valid(contract, jv_from_jsonb(PG_GETARG_DATUM(1)), &violations);
	return return_violations(fcinfo, violations);
}

Datum
schemareg_is_valid_message(PG_FUNCTION_ARGS)
{
	Contract contract = contract_from_call(fcinfo);

	if (PG_ARGISNULL(1))
		PG_RETURN_NULL();
	PG_RETURN_BOOL(message_is_valid(contract, PG_GETARG_BYTEA_PP(1), NULL));
}

Datum
schemareg_validate_message(PG_FUNCTION_ARGS)
{
	Contract contract = contract_from_call(fcinfo);
	Findings violations = {0};

	if (!PG_ARGISNULL(1))
		message_is_valid(contract, PG_GETARG_BYTEA_PP(1), &violations);
	return return_violations(fcinfo, violations);
}
