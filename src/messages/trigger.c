/*
 * trigger.c
 *	  validate_payload(column, subject [, version [, message_name]]) on a user's table.
 *
 * Nothing is kept between rows: most statements insert only one, and reading
 * the arguments costs less than finding a cache would.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "commands/trigger.h"
#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "backend/call.h"
#include "backend/jsonb.h"
#include "backend/refusal.h"
#include "catalog/store.h"
#include "messages/validation.h"

#define MAX_VIOLATIONS_SHOWN 10

PG_FUNCTION_INFO_V1(schemareg_validate_payload);

static void __attribute__((noreturn))
refuse_definition(const TriggerData *call, const char *problem)
{
	refuse_worded(
		REFUSE_INVALID_ARGUMENT,
		(Wording){.message = psprintf("trigger \"%s\" on \"%s\" %s", call->tg_trigger->tgname,
									  RelationGetRelationName(call->tg_relation), problem),
				  .hint = "Define it as BEFORE INSERT OR UPDATE ... FOR EACH ROW EXECUTE FUNCTION "
						  "schemareg.validate_payload('column', 'subject')."});
}

static Form_pg_attribute
find_column(const TriggerData *call, const char *name)
{
	TupleDesc columns = RelationGetDescr(call->tg_relation);
	int number = SPI_fnumber(columns, name);

	if (number <= 0)
		refuse_definition(call, psprintf("names column \"%s\", which does not exist", name));

	Form_pg_attribute column = TupleDescAttr(columns, number - 1);

	/* It would read as NULL, and so pass. */
	if (column->attgenerated != '\0' && (column->attgenerated != ATTRIBUTE_GENERATED_STORED ||
										 !TRIGGER_FIRED_AFTER(call->tg_event)))
		refuse_definition(call, psprintf("cannot see generated column \"%s\": only an AFTER "
										 "trigger can, and only a stored one",
										 name));
	return column;
}

static NullableDatum
column_value(const TriggerData *call, HeapTuple row, const FormData_pg_attribute *column)
{
	NullableDatum cell;

	cell.value =
		heap_getattr(row, column->attnum, RelationGetDescr(call->tg_relation), &cell.isnull);
	return cell;
}

/* The subject with each {column} filled in, or NULL with the name of a column that is NULL. */
static char *
fill_subject(const TriggerData *call, HeapTuple row, const char **null_column)
{
	Bytes subject = {0};

	for (const char *next = call->tg_trigger->tgargs[1]; *next != '\0'; next++)
	{
		if (next[0] != '{' || next[1] == '{')
		{
			bytes_append_char(&subject, *next);
			if ((next[0] == '{' || next[0] == '}') && next[1] == next[0])
				next++;
			continue;
		}

		const char *end = strchr(next, '}');

		if (end == NULL)
			refuse_definition(call, "has a \"{\" without a \"}\" in its subject");

		const char *name = pnstrdup(next + 1, end - next - 1);
		const char *value =
			SPI_getvalue(row, RelationGetDescr(call->tg_relation), find_column(call, name)->attnum);

		if (value == NULL)
		{
			*null_column = name;
			return NULL;
		}
		bytes_append_text(&subject, value);
		next = end;
	}
	return bytes_text(&subject);
}

static int
pinned_version(const TriggerData *call)
{
	const char *text = call->tg_trigger->tgnargs > 2 ? call->tg_trigger->tgargs[2] : "any";

	if (pg_strcasecmp(text, "any") == 0)
		return ANY_LIVE_VERSION;
	if (pg_strcasecmp(text, "latest") == 0)
		return LATEST_VERSION;

	char *end;
	long version = strtol(text, &end, 10);

	if (*end != '\0' || version > PG_INT32_MAX || (version < 1 && version != LATEST_VERSION))
		refuse_definition(
			call, psprintf("has the version \"%s\", not a number, \"latest\" or \"any\"", text));
	return (int) version;
}

/* Marking a row as published must keep working after its version is deleted. */
static bool
update_leaves_payload(const TriggerData *call, const FormData_pg_attribute *column, Datum payload,
					  const char *subject)
{
	NullableDatum before = column_value(call, call->tg_trigtuple, column);
	const char *null_column;

	/* The first comparison spares reading a toasted value that the UPDATE did not name. */
	if (before.isnull || !(datumIsEqual(before.value, payload, false, -1) ||
						   datum_image_eq(before.value, payload, false, -1)))
		return false;

	const char *subject_before = fill_subject(call, call->tg_trigtuple, &null_column);

	return subject_before != NULL && strcmp(subject, subject_before) == 0;
}

static bool
payload_is_valid(Contract contract, Oid type, Datum payload, Findings *violations)
{
	if (type == BYTEAOID)
		return message_is_valid(contract, DatumGetByteaPP(payload), violations);
	if (type == JSONBOID)
		return value_is_valid(contract, jv_from_jsonb(payload), violations);

	const char *json = TextDatumGetCString(payload);

	return value_is_valid(contract,
						  jv_parse(json, strlen(json), (JvSyntax){.fault = FAULT_INVALID_PAYLOAD}),
						  violations);
}

static void __attribute__((noreturn))
refuse_payload(const TriggerData *call, Contract contract, Findings violations)
{
	Bytes detail = {0};
	int shown = Min(violations.count, MAX_VIOLATIONS_SHOWN);
	int version = shown > 0 ? violations.items[0].version : 0;

	if (version != 0)
		bytes_printf(&detail, "Against version %d:", version);
	for (int i = 0; i < shown; i++)
	{
		const Finding *violation = &violations.items[i];

		bytes_printf(&detail, "%s%s%s%s", detail.length > 0 ? "\n" : "", violation->path,
					 violation->path[0] != '\0' ? ": " : "", violation->message);
	}
	if (violations.count > shown)
		bytes_printf(&detail, "\nAnd %d more.", violations.count - shown);

	refuse_worded(
		REFUSE_INVALID_PAYLOAD,
		(Wording){.message = psprintf("column \"%s\" of \"%s\" does not fit subject \"%s\"",
									  call->tg_trigger->tgargs[0],
									  RelationGetRelationName(call->tg_relation), contract.subject),
				  .detail = bytes_text(&detail)});
}

static Oid
payload_type(const TriggerData *call, const FormData_pg_attribute *column)
{
	Oid type = getBaseType(column->atttypid);

	if (type != JSONBOID && type != BYTEAOID && type != JSONOID && type != TEXTOID &&
		type != VARCHAROID)
		refuse_definition(call,
						  psprintf("needs a jsonb, json, text or bytea column, and \"%s\" is %s",
								   NameStr(column->attname), format_type_be(type)));
	return type;
}

Datum
schemareg_validate_payload(PG_FUNCTION_ARGS)
{
	const TriggerData *call = required_trigger(fcinfo);
	const Trigger *trigger = call->tg_trigger;

	if (!TRIGGER_FIRED_FOR_ROW(call->tg_event) || TRIGGER_FIRED_BY_DELETE(call->tg_event))
		refuse_definition(call, "must fire for each row that is inserted or updated");
	if (trigger->tgnargs < 2 || trigger->tgnargs > 4)
		refuse_definition(call, "needs two to four arguments");

	bool is_update = TRIGGER_FIRED_BY_UPDATE(call->tg_event);
	HeapTuple row = is_update ? call->tg_newtuple : call->tg_trigtuple;
	const FormData_pg_attribute *column = find_column(call, trigger->tgargs[0]);
	Oid type = payload_type(call, column);
	NullableDatum payload = column_value(call, row, column);
	const char *null_column = NULL;
	Contract contract = {fill_subject(call, row, &null_column), pinned_version(call),
						 trigger->tgnargs > 3 ? trigger->tgargs[3] : NULL};
	Findings violations = {0};

	/* A NULL payload is a tombstone. */
	if (payload.isnull)
		return PointerGetDatum(row);
	if (contract.subject == NULL)
		refuse(REFUSE_NULL_ARGUMENT,
			   psprintf("column \"%s\", which names the subject,", null_column));
	if (is_update && update_leaves_payload(call, column, payload.value, contract.subject))
		return PointerGetDatum(row);

	if (!payload_is_valid(contract, type, payload.value, &violations))
		refuse_payload(call, contract, violations);
	return PointerGetDatum(row);
}
