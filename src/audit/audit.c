/*
 * audit.c
 *	  Appending to the audit log's hash chain.
 */
#include "postgres.h"

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "audit/audit.h"
#include "audit/events.h"
#include "backend/changes.h"
#include "backend/digest.h"
#include "backend/direct.h"
#include "backend/operation.h"

#define HASH_COLUMN 15

AuditHead
audit_head(void)
{
	Rows rows = DIRECT_READ(((Probe){"audit_log_pkey", .backward = true, .limit = 1}));

	if (rows.count == 0)
		return (AuditHead){0};

	const Datum *columns = rows.items->values;

	return audit_head_from_row((Row){(Datum[]){columns[0], columns[HASH_COLUMN]}, (bool[2]){0}});
}

AuditHead
audit_head_from_row(Row row)
{
	AuditHead head = {.seq = row_bigint(row, 0)};
	bytea *hash = DatumGetByteaPP(row.values[1]);

	if (VARSIZE_ANY_EXHDR(hash) == sizeof(head.hash))
		memcpy(head.hash, VARDATA_ANY(hash), sizeof(head.hash));
	return head;
}

static const Jv *
text_or_null(const char *text)
{
	return text == NULL ? jv_null() : jv_string(text);
}

/*
 * The hash covers the previous hash and then the row's columns as one compact
 * JSON array with sorted keys.  Stored logs depend on these bytes.
 */
AuditHead
audit_chain(const AuditHead *previous, const AuditEntry *entry)
{
	const Change *change = &entry->change;
	const Jv *const columns[] = {
		jv_integer(change->seq),
		jv_string(time_text(entry->at)),
		jv_string(entry->actor),
		jv_string(entry->login),
		text_or_null(entry->client_addr),
		jv_string(entry->front),
		jv_string(change->action),
		text_or_null(change->subject),
		jv_string(change->relation),
		change->before == NULL ? jv_null() : jv_sorted(change->before),
		change->after == NULL ? jv_null() : jv_sorted(change->after),
		text_or_null(change->old_level),
		text_or_null(change->new_level),
		text_or_null(entry->reason),
		jv_boolean(change->alert),
	};
	Jv *row = jv_array();
	Bytes input = {0};
	AuditHead head = {.seq = change->seq};

	for (size_t i = 0; i < lengthof(columns); i++)
		jv_append(row, columns[i]);
	bytes_append(&input, previous->hash, sizeof(previous->hash));
	jv_write(&input, row);
	sha256_of(input.data, input.length, head.hash);
	return head;
}

/* NULL on a Unix socket. */
static const char *
session_peer(void)
{
	static const char *peer;

	if (peer == NULL)
		peer = MemoryContextStrdup(
			TopMemoryContext,
			row_text(QUERY("SELECT coalesce(host(inet_client_addr()), '')").items[0], 0));
	return peer[0] == '\0' ? NULL : peer;
}

static AuditEntry
entry_for(const Change *change)
{
	Origin origin = operation_origin();

	if (origin.login == NULL)
		origin.login = GetUserNameFromId(GetAuthenticatedUserId(), false);
	if (origin.client_addr == NULL)
		origin.client_addr = session_peer();

	return (AuditEntry){
		*change,		   GetCurrentTimestamp(), GetUserNameFromId(operation_caller(), false),
		origin.login,	   origin.client_addr,	  origin.front,
		operation_reason()};
}

void
audit_append(const AuditHead *head, const Change *change)
{
	AuditEntry entry = entry_for(change);
	AuditHead next = audit_chain(head, &entry);
	Inserter *log = direct_insert_begin("audit_log");

	DIRECT_INSERT(log, arg_bigint(change->seq), arg_time(entry.at), arg_text(entry.actor),
				  arg_text(entry.login), arg_text(entry.client_addr), arg_text(entry.front),
				  arg_text(change->action), arg_text(change->subject), arg_text(change->relation),
				  arg_json(change->before), arg_json(change->after), arg_text(change->old_level),
				  arg_text(change->new_level), arg_text(entry.reason), arg_bool(change->alert),
				  arg_bytea(next.hash, sizeof(next.hash)));
	direct_insert_end(log);
	changes_announce(change->touches_ids);
	events_announce(&entry, &next);

	/* The row is not stored yet, so whatever a hook has made this process cache is stale. */
	changes_announce(change->touches_ids);
}
