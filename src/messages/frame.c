/*
 * frame.c
 *	  The bytes that open a message and name its schema, in Confluent's wire format.
 */
#include "postgres.h"

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

#include "fmgr.h"
#include "port/pg_bswap.h"
#include "utils/builtins.h"

#include "messages/frame.h"

#define MAGIC_ID 0
#define MAGIC_GUID 1

PG_FUNCTION_INFO_V1(schemareg_message_id);
PG_FUNCTION_INFO_V1(schemareg_message_guid);

Framed
frame_read(const bytea *message)
{
	const char *data = VARDATA_ANY(message);
	size_t length = VARSIZE_ANY_EXHDR(message);

	if (length == 0)
		host_raise(FAULT_INVALID_PAYLOAD, "the message is empty");
	if (data[0] != MAGIC_ID && data[0] != MAGIC_GUID)
		host_raise(FAULT_INVALID_PAYLOAD,
				   "the message is not in Confluent's wire format: its first byte is 0x%02x, not "
				   "0x00 or 0x01",
				   (unsigned char) data[0]);

	bool by_guid = data[0] == MAGIC_GUID;
	size_t prefix = 1 + (by_guid ? sizeof(pg_uuid_t) : sizeof(int32));

	if (length < prefix)
		host_raise(FAULT_INVALID_PAYLOAD,
				   "the message ends inside its schema %s, after %zu of %zu bytes",
				   by_guid ? "guid" : "id", length, prefix);

	uint32 id;

	memcpy(&id, data + 1, sizeof(id));
	return (Framed){
		.guid = by_guid ? (const pg_uuid_t *) (data + 1) : NULL,
		.id = by_guid ? 0 : (int32) pg_ntoh32(id),
		.payload = data + prefix,
		.length = length - prefix,
	};
}

void
frame_write(Bytes *out, int id)
{
	uint32 big_endian = pg_hton32((uint32) id);

	bytes_append_char(out, MAGIC_ID);
	bytes_append(out, &big_endian, sizeof(big_endian));
}

char *
frame_key(Framed framed)
{
	if (framed.guid == NULL)
		return psprintf("%d", framed.id);
	return DatumGetCString(DirectFunctionCall1(uuid_out, PointerGetDatum(framed.guid)));
}

char *
frame_label(Framed framed)
{
	return psprintf("%s %s", framed.guid != NULL ? "guid" : "id", frame_key(framed));
}

/* Reads no more of a large, toasted message than its prefix. */
static Framed
read_prefix(FunctionCallInfo fcinfo)
{
	return frame_read(PG_GETARG_BYTEA_P_SLICE(0, 0, 1 + sizeof(pg_uuid_t)));
}

Datum
schemareg_message_id(PG_FUNCTION_ARGS)
{
	Framed framed = read_prefix(fcinfo);

	if (framed.guid != NULL)
		PG_RETURN_NULL();
	PG_RETURN_INT32(framed.id);
}

Datum
schemareg_message_guid(PG_FUNCTION_ARGS)
{
	Framed framed = read_prefix(fcinfo);

	if (framed.guid == NULL)
		PG_RETURN_NULL();
	PG_RETURN_POINTER(framed.guid);
}
