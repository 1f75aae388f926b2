/*
 * attempt.c
 *	  Turning an error into a value, for the callers that answer with it.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/resowner.h"

#include "backend/attempt.h"

static ErrorData *
in_subtransaction(void (*work)(void *state), void *state, bool keeps)
{
	MemoryContext memory = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *volatile error = NULL;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(memory);

	PG_TRY();
	{
		work(state);
		if (keeps)
			ReleaseCurrentSubTransaction();
		else
			RollbackAndReleaseCurrentSubTransaction();
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(memory);
		error = CopyErrorData();
		FlushErrorState();
		RollbackAndReleaseCurrentSubTransaction();
	}
	PG_END_TRY();

	MemoryContextSwitchTo(memory);
	CurrentResourceOwner = owner;

	if (error != NULL && error->sqlerrcode == ERRCODE_QUERY_CANCELED)
		ReThrowError(error);
	return error;
}

ErrorData *
attempt(void (*work)(void *state), void *state)
{
	return in_subtransaction(work, state, true);
}

void
rehearse(void (*work)(void *state), void *state)
{
	ErrorData *error = in_subtransaction(work, state, false);

	if (error != NULL)
		ReThrowError(error);
}

static bool
blames_data(int sqlstate)
{
	int category = ERRCODE_TO_CATEGORY(sqlstate);

	return category == ERRCODE_DATA_EXCEPTION ||
		   category == ERRCODE_INTEGRITY_CONSTRAINT_VIOLATION ||
		   category == ERRCODE_PROGRAM_LIMIT_EXCEEDED;
}

bool
attempt_pure(void (*work)(void *state), void *state, const char **error)
{
	MemoryContext memory = CurrentMemoryContext;

	if (error == NULL)
	{
		work(state);
		return true;
	}

	*error = NULL;
	PG_TRY();
	{
		work(state);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(memory);
		if (!blames_data(geterrcode()))
			PG_RE_THROW();
		*error = CopyErrorData()->message;
		FlushErrorState();
	}
	PG_END_TRY();
	return *error == NULL;
}
