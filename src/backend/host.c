/*
 * host.c
 *	  Memory, errors and interrupts for the formats, inside a backend.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "backend/refusal.h"
#include "formats/base/buffer.h"

/* Where the innermost host_try wants a fault; NULL outside one. */
static Fault *awaited_fault;

static const Refusal fault_refusals[] = {
	[FAULT_INVALID_SCHEMA] = REFUSE_INVALID_SCHEMA,
	[FAULT_INVALID_PAYLOAD] = REFUSE_INVALID_PAYLOAD,
	[FAULT_INVALID_ARGUMENT] = REFUSE_INVALID_ARGUMENT,
	[FAULT_OVER_LIMIT] = REFUSE_OVER_LIMIT,
};

static void
check_size(size_t size)
{
	if (!AllocSizeIsValid(size))
		host_raise(FAULT_OVER_LIMIT, "a value needs more than 1 GB of memory");
}

void *
host_alloc(size_t size)
{
	check_size(size);

	/* Faster than palloc0 for the few bytes of a JSON value. */
	return memset(palloc(size), 0, size);
}

void *
host_realloc(void *block, size_t size)
{
	check_size(size);
	return block == NULL ? palloc(size) : repalloc(block, size);
}

void *
host_try_alloc(size_t size)
{
	return AllocSizeIsValid(size) ? palloc_extended(size, MCXT_ALLOC_NO_OOM) : NULL;
}

void
host_free(void *block)
{
	if (block != NULL)
		pfree(block);
}

void
host_raise(FaultKind kind, const char *fmt, ...)
{
	Bytes message = {0};
	va_list args;

	/* The formats write for the C library's printf; PostgreSQL's lacks %td and %jd. */
	va_start(args, fmt);
	bytes_vprintf(&message, fmt, args);
	va_end(args);

	if (awaited_fault == NULL)
		refuse(fault_refusals[kind], message.data);

	/* Jump to host_try without starting an error, so that there is none to clean up. */
	*awaited_fault = (Fault){kind, message.data};
	PG_RE_THROW();
}

bool
host_try(void (*work)(void *arg), void *arg, Fault *fault)
{
	Fault *outer = awaited_fault;
	MemoryContext memory = CurrentMemoryContext;

	fault->message = NULL;
	awaited_fault = fault;
	PG_TRY();
	{
		work(arg);
	}
	PG_CATCH();
	{
		awaited_fault = outer;
		if (fault->message == NULL)
			PG_RE_THROW();
		MemoryContextSwitchTo(memory);
	}
	PG_END_TRY();
	awaited_fault = outer;
	return fault->message == NULL;
}

void
host_check(void)
{
	CHECK_FOR_INTERRUPTS();
	check_stack_depth();
}

bool
host_stack_is_low(void)
{
	return stack_is_too_deep();
}
