/*
 * work.c
 *	  Holding each call to schemareg.max_work_memory, and counting what it does.
 *
 * A running total of allocations would need every free and every reset of a
 * context to report, and would miss what palloc hands out directly.  So the
 * total only decides when to look, and the memory contexts say what is held.
 *
 * Nothing marks the start of a call either, which an entry point could forget.
 * PostgreSQL calls a function in a context that it resets for each row, and our
 * own contexts hang below that one.  The call's memory is therefore the first
 * context above the current one that is not ours, and all of ours beneath it.
 * The sorts and hash tables of the surrounding query are elsewhere.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "executor/instrument.h"
#include "funcapi.h"
#include "utils/memutils.h"

#include "backend/settings.h"
#include "backend/work.h"

#define WORK_BETWEEN_MEASURES ((uint64) 64 * 1024)

/* Visiting a buffer of a table or an index counts as much as this many bytes. */
#define WORK_PER_BUFFER 256

uint64 work_done;
uint64 work_measured_until;

static MemoryContext shared_memory;
static size_t peak_held;

static bool
is_ours(MemoryContext memory)
{
	return strncmp(memory->name, "schemareg", strlen("schemareg")) == 0;
}

/* A cache of ours hangs from one of these, whose other contents are not the call's. */
static bool
outlives_calls(MemoryContext memory)
{
	return memory == TopMemoryContext || memory == CacheMemoryContext ||
		   memory == TopTransactionContext;
}

static size_t
memory_held(void)
{
	MemoryContext call = CurrentMemoryContext;

	while (is_ours(call) && !outlives_calls(call->parent))
		call = call->parent;

	size_t held = outlives_calls(call) ? 0 : MemoryContextMemAllocated(call, false);

	for (MemoryContext child = call->firstchild; child != NULL; child = child->nextchild)
		if (is_ours(child))
			held += MemoryContextMemAllocated(child, true);
	return shared_memory == NULL ? held : held + MemoryContextMemAllocated(shared_memory, true);
}

bool
work_measure(size_t wanted)
{
	size_t held = memory_held() + wanted;

	/* After a refusal too, which leaves room to word it. */
	work_measured_until = work_done + WORK_BETWEEN_MEASURES;
	peak_held = Max(peak_held, held);
	return held <= (size_t) max_work_kb * 1024;
}

MemoryContext
work_shared_memory(void)
{
	if (shared_memory == NULL)
		shared_memory =
			AllocSetContextCreate(TopMemoryContext, "schemareg in use", ALLOCSET_SMALL_SIZES);
	return shared_memory;
}

/*
 * The work done by this backend so far, and the most that a call has held since
 * this was last asked.  The extension does not declare it: the growth test does.
 */
PG_FUNCTION_INFO_V1(schemareg_work_counters);
Datum
schemareg_work_counters(PG_FUNCTION_ARGS)
{
	TupleDesc desc;

	if (get_call_result_type(fcinfo, NULL, &desc) != TYPEFUNC_COMPOSITE || desc->natts != 2)
		elog(ERROR, "the function must be declared to return two bigints");

	int64 buffers = pgBufferUsage.shared_blks_hit + pgBufferUsage.shared_blks_read;
	Datum values[] = {Int64GetDatum((int64) work_done + buffers * WORK_PER_BUFFER),
					  Int64GetDatum((int64) peak_held)};

	peak_held = 0;
	return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(desc), values, (bool[]){false, false}));
}
