/*
 * host.c
 *	  Memory, errors and interrupts for the formats, inside a backend.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "backend/attempt.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "backend/settings.h"
#include "backend/work.h"
#include "formats/base/buffer.h"

/* A host_try, and what was open when it began. */
typedef struct Catcher
{
	Fault *fault;
	sigjmp_buf *handler;
	ErrorContextCallback *error_context; /* a running statement has one of its own */
	int operations;						 /* an open cursor counts as one */
} Catcher;

/* NULL outside host_try. */
static Catcher *innermost_catcher;

static const Refusal fault_refusals[] = {
	[FAULT_INVALID_SCHEMA] = REFUSE_INVALID_SCHEMA,
	[FAULT_INVALID_PAYLOAD] = REFUSE_INVALID_PAYLOAD,
	[FAULT_INVALID_ARGUMENT] = REFUSE_INVALID_ARGUMENT,
	[FAULT_OVER_LIMIT] = REFUSE_OVER_LIMIT,
};

/* Whether host_try_alloc last failed for the limit, which the library's user cannot tell. */
static bool library_met_limit;

/* Not a fault, which host_try's callers would take for a verdict on their input. */
__attribute__((noreturn)) static void
raise_over_work_memory(void)
{
	library_met_limit = false;
	refuse_worded(
		REFUSE_OVER_LIMIT,
		(Wording){.message = psprintf("the call needs more memory than "
									  "schemareg.max_work_memory, which is %d kB",
									  max_work_kb),
				  .hint = "Send less in one call, or have a superuser raise the setting."});
}

static uint64 bytes_allocated;

uint64_t
host_allocated(void)
{
	return bytes_allocated;
}

/* Every allocation makes both checks, so that a loop that allocates cannot forget them. */
static inline void
take_step(size_t bytes)
{
	bytes_allocated += bytes;
	CHECK_FOR_INTERRUPTS();
	if (!work_allows(bytes))
		raise_over_work_memory();
}

static void
check_size(size_t size)
{
	if (!AllocSizeIsValid(size))
		host_raise(FAULT_OVER_LIMIT, "a value needs more than 1 GB of memory");
}

void *
host_alloc(size_t size)
{
	take_step(size);
	check_size(size);

	/* Faster than palloc0 for the few bytes of a JSON value. */
	return memset(palloc(size), 0, size);
}

void *
host_realloc(void *block, size_t size)
{
	size_t held = block == NULL ? 0 : GetMemoryChunkSpace(block);

	take_step(size - Min(size, held));
	check_size(size);
	return block == NULL ? palloc(size) : repalloc(block, size);
}

/* A library is stopped for a cancel by denying it memory.  host_raise then gives the true cause. */
void *
host_try_alloc(size_t size)
{
	if ((QueryCancelPending || ProcDiePending) && INTERRUPTS_CAN_BE_PROCESSED())
		return NULL;

	library_met_limit = !work_allows(size);
	if (library_met_limit || !AllocSizeIsValid(size))
		return NULL;
	return palloc_extended(size, MCXT_ALLOC_NO_OOM);
}

void
host_free(void *block)
{
	if (block != NULL)
		pfree(block);
}

/* A bare jump undoes nothing, so it must not pass anything that PostgreSQL would unwind. */
static bool
can_jump_to(const Catcher *catcher)
{
	return catcher != NULL && catcher->handler == PG_exception_stack &&
		   catcher->error_context == error_context_stack &&
		   catcher->operations == operation_depth();
}

void
host_raise(FaultKind kind, const char *fmt, ...)
{
	Bytes message = {0};
	va_list args;

	CHECK_FOR_INTERRUPTS();
	if (library_met_limit)
		raise_over_work_memory();

	/* The formats write for the C library's printf; PostgreSQL's lacks %td and %jd. */
	va_start(args, fmt);
	bytes_vprintf(&message, fmt, args);
	va_end(args);

	if (!can_jump_to(innermost_catcher))
		refuse(fault_refusals[kind], message.data);

	/* Jump to host_try without starting an error, so that there is none to clean up. */
	*innermost_catcher->fault = (Fault){kind, message.data};
	PG_RE_THROW();
}

bool
host_try(void (*work)(void *arg), void *arg, Fault *fault)
{
	Catcher *outer = innermost_catcher;
	Catcher catcher = {fault, NULL, error_context_stack, operation_depth()};
	MemoryContext memory = CurrentMemoryContext;

	fault->message = NULL;
	innermost_catcher = &catcher;
	PG_TRY();
	{
		catcher.handler = PG_exception_stack;
		work(arg);
	}
	PG_CATCH();
	{
		innermost_catcher = outer;
		if (fault->message == NULL)
			PG_RE_THROW();
		MemoryContextSwitchTo(memory);
	}
	PG_END_TRY();
	innermost_catcher = outer;
	return fault->message == NULL;
}

bool
host_is_trying(void)
{
	return innermost_catcher != NULL;
}

void
host_check(void)
{
	take_step(0);
	check_stack_depth();
}

bool
host_stack_is_low(void)
{
	return stack_is_too_deep();
}
