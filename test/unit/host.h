/*
 * host.h
 *	  Controls of the host that the unit tests, fuzzers and benchmarks link.
 */
#ifndef SCHEMAREG_TEST_HOST_H
#define SCHEMAREG_TEST_HOST_H

#include <setjmp.h>
#include <stdint.h>

#include "formats/base/host.h"

/* Where host_raise goes.  Push one, then call setjmp on its "jump". */
typedef struct HostCatcher
{
	struct HostCatcher *outer;
	jmp_buf jump;
} HostCatcher;

extern void host_push_catcher(HostCatcher *catcher);

/* Only when nothing was raised: host_raise pops the catcher that it jumps to. */
extern void host_pop_catcher(void);

extern Fault host_last_fault(void);

/* Free every block. */
extern void host_reset(void);

/* Free the blocks first allocated since a mark, as resetting a memory context would. */
extern uint64_t host_mark(void);
extern void host_release(uint64_t mark);

/* Bytes held now, and bytes ever asked for: a measure of work that no clock disturbs. */
extern size_t host_bytes_held(void);
extern uint64_t host_bytes_allocated(void);

/* Calls of host_check so far. */
extern uint64_t host_checks(void);

#endif
