/*
 * avro_file.c
 *	  read_avro_file(): the records of an Avro container file, one per call.
 */
#include "postgres.h"

#include "funcapi.h"

#include "backend/jsonb.h"
#include "formats/avro/container.h"

PG_FUNCTION_INFO_V1(schemareg_read_avro_file);

Datum
schemareg_read_avro_file(PG_FUNCTION_ARGS)
{
	if (SRF_IS_FIRSTCALL())
	{
		FuncCallContext *first = SRF_FIRSTCALL_INIT();
		MemoryContext caller = MemoryContextSwitchTo(first->multi_call_memory_ctx);
		const bytea *file = PG_GETARG_BYTEA_PP(0);

		first->user_fctx = avro_container_open(VARDATA_ANY(file), VARSIZE_ANY_EXHDR(file));
		MemoryContextSwitchTo(caller);
	}

	FuncCallContext *calls = SRF_PERCALL_SETUP();
	const Jv *record = avro_container_next(calls->user_fctx);

	if (record == NULL)
		SRF_RETURN_DONE(calls);
	SRF_RETURN_NEXT(calls, jv_to_jsonb(record));
}
