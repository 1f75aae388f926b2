/*
 * host.c
 *	  The formats' host outside PostgreSQL.
 *
 * Each block is its own malloc, so that AddressSanitizer sees an overrun.  What
 * a backend would end with an uncatchable error aborts here: the formats' own
 * limits should always come first.
 */
#include "host.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* As palloc. */
#define MAX_BLOCK_SIZE 0x3fffffff

/* Three times PostgreSQL's default, because sanitizers make frames that much larger. */
#define MAX_STACK_DEPTH ((uintptr_t) 6 * 1024 * 1024)

typedef struct Block
{
	struct Block *older;
	struct Block *newer;
	size_t size;
	uint64_t serial;
} Block;

static Block blocks = {.older = &blocks, .newer = &blocks};
static uint64_t last_serial;
static size_t bytes_held;
static uint64_t bytes_allocated;
static uint64_t checks;
static uintptr_t stack_base;
static HostCatcher *innermost_catcher;
static Fault last_fault;

__attribute__((constructor)) static void
note_stack_base(void)
{
	stack_base = (uintptr_t) __builtin_frame_address(0);
}

__attribute__((noreturn)) static void
die(const char *why, const char *detail)
{
	fprintf(stderr, "%s%s\n", why, detail);
	abort();
}

static void *
link_block(Block *block, size_t size)
{
	block->size = size;
	block->older->newer = block;
	block->newer->older = block;
	bytes_held += size;
	bytes_allocated += size;
	return block + 1;
}

void *
host_try_alloc(size_t size)
{
	Block *block = size <= MAX_BLOCK_SIZE ? malloc(sizeof(Block) + size) : NULL;

	if (block == NULL)
		return NULL;
	*block = (Block){.older = blocks.older, .newer = &blocks, .serial = ++last_serial};
	return link_block(block, size);
}

void *
host_alloc(size_t size)
{
	return memset(host_realloc(NULL, size), 0, size);
}

static uint64_t bytes_allocated;

uint64_t
host_allocated(void)
{
	return bytes_allocated;
}

void *
host_realloc(void *block, size_t size)
{
	void *result = NULL;
	size_t held = block == NULL ? 0 : ((Block *) block - 1)->size;

	bytes_allocated += size > held ? size - held : 0;
	if (block == NULL)
		result = host_try_alloc(size);
	else if (size <= MAX_BLOCK_SIZE)
	{
		Block *moved = realloc((Block *) block - 1, sizeof(Block) + size);

		if (moved != NULL)
		{
			bytes_held -= moved->size;
			result = link_block(moved, size);
		}
	}
	if (result == NULL)
		die("out of memory", "");
	return result;
}

void
host_free(void *block)
{
	Block *header = (Block *) block - 1;

	header->older->newer = header->newer;
	header->newer->older = header->older;
	bytes_held -= header->size;
	free(header);
}

uint64_t
host_mark(void)
{
	return last_serial;
}

void
host_release(uint64_t mark)
{
	for (Block *block = blocks.older; block->serial > mark;)
	{
		Block *older = block->older;

		host_free(block + 1);
		block = older;
	}
}

void
host_reset(void)
{
	host_release(0);
}

size_t
host_bytes_held(void)
{
	return bytes_held;
}

uint64_t
host_bytes_allocated(void)
{
	return bytes_allocated;
}

void
host_push_catcher(HostCatcher *catcher)
{
	catcher->outer = innermost_catcher;
	innermost_catcher = catcher;
}

void
host_pop_catcher(void)
{
	innermost_catcher = innermost_catcher->outer;
}

Fault
host_last_fault(void)
{
	return last_fault;
}

void
host_raise(FaultKind kind, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);

	size_t size = (size_t) vsnprintf(NULL, 0, fmt, args) + 1;

	va_end(args);

	char *message = host_alloc(size);

	va_start(args, fmt);
	vsnprintf(message, size, fmt, args);
	va_end(args);

	HostCatcher *catcher = innermost_catcher;

	if (catcher == NULL)
		die("uncaught fault: ", message);
	last_fault = (Fault){kind, message};
	host_pop_catcher();
	longjmp(catcher->jump, 1);
}

bool
host_try(void (*work)(void *arg), void *arg, Fault *fault)
{
	HostCatcher catcher;

	host_push_catcher(&catcher);
	if (setjmp(catcher.jump) != 0)
	{
		*fault = last_fault;
		return false;
	}
	work(arg);
	host_pop_catcher();
	return true;
}

bool
host_stack_is_low(void)
{
	return (uintptr_t) __builtin_frame_address(0) + MAX_STACK_DEPTH < stack_base;
}

void
host_check(void)
{
	checks++;
	if (host_stack_is_low())
		die("stack depth limit exceeded", "");
}

uint64_t
host_checks(void)
{
	return checks;
}
