/*
 * host.h
 *	  What the formats need from the program that they are linked into.
 *
 * The formats include no PostgreSQL header.  A backend defines these functions
 * in src/backend/host.c; the unit tests and fuzzers have their own.  Memory
 * belongs to the host, which releases it wholesale, so nothing is freed by hand
 * and any function here may leave by a long jump unless it says otherwise.
 */
#ifndef SCHEMAREG_HOST_H
#define SCHEMAREG_HOST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HOST_PRINTF(fmt, args) __attribute__((format(printf, fmt, args)))

typedef enum FaultKind
{
	FAULT_INVALID_SCHEMA,
	FAULT_INVALID_PAYLOAD,
	FAULT_INVALID_ARGUMENT,
	FAULT_OVER_LIMIT,
} FaultKind;

typedef struct Fault
{
	FaultKind kind;
	const char *message;
} Fault;

/*
 * Zeroed memory, aligned for any scalar up to eight bytes.  Honours a cancel
 * request, and ends the call once it holds more than the host allows.
 */
extern void *host_alloc(size_t size);

/* Resize a block from host_alloc, or make one from NULL.  New bytes are not zeroed. */
extern void *host_realloc(void *block, size_t size);

/* For allocators handed to libraries: not zeroed, NULL on failure, and never jumps. */
extern void *host_try_alloc(size_t size);

/* Give a block back early.  Only for a library's allocator, or to bound a long loop. */
extern void host_free(void *block);

/* The bytes asked of host_alloc and host_realloc so far.  It never goes down. */
extern uint64_t host_allocated(void);

/* Raise a fault.  The message starts in lower case and names the cause and the place. */
extern void host_raise(FaultKind kind, const char *fmt, ...) HOST_PRINTF(2, 3)
	__attribute__((noreturn));

/*
 * Run "work", and return false with *fault filled in if it called host_raise.
 * Cancellation and lack of memory or stack are not caught.
 */
extern bool host_try(void (*work)(void *arg), void *arg, Fault *fault);

/* Honour a cancel request and check the stack.  Call on each recursion and in long loops. */
extern void host_check(void);

/* Whether the stack is near its end.  Never jumps, so a library's allocator can ask. */
extern bool host_stack_is_low(void);

#endif
