/*
 * work.h
 *	  Holding each call to schemareg.max_work_memory, and counting what it does.
 *
 * host_alloc, host_check and the queries come through here, so code that uses
 * any of them is bounded without asking.  Name a memory context "schemareg ...",
 * and make it a child of the current one, for it to count towards the call.
 */
#ifndef SCHEMAREG_WORK_H
#define SCHEMAREG_WORK_H

/* A step that allocates nothing counts as much as this many bytes. */
#define WORK_PER_STEP 32

extern uint64 work_done;
extern uint64 work_measured_until;

extern bool work_measure(size_t wanted);

/* Count a step that took that much memory.  The next work_allows takes it into account. */
static inline void
work_count(size_t bytes)
{
	work_done += WORK_PER_STEP + bytes;
}

/* Count a step, and say whether the call may take that much more memory.  Never jumps. */
static inline bool
work_allows(size_t bytes)
{
	work_count(bytes);
	return likely(work_done < work_measured_until) || work_measure(bytes);
}

/* A parent for memory that outlives the current context only because calls still use it. */
extern MemoryContext work_shared_memory(void);

#endif
