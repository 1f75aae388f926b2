/*
 * attempt.h
 *	  Turning an error into a value, for the callers that answer with it.
 */
#ifndef SCHEMAREG_ATTEMPT_H
#define SCHEMAREG_ATTEMPT_H

/*
 * Run "work" in a subtransaction, and return its error or NULL.  A cancellation
 * is not caught.  Unlike host_try, this may surround SQL and users' functions.
 */
extern ErrorData *attempt(void (*work)(void *state), void *state);

/* Do the real work, so as to meet whatever it would, and roll it back.  Its error is raised. */
extern void rehearse(void (*work)(void *state), void *state);

/* Whether a host_try is open.  Needs nothing. */
extern bool host_is_trying(void);

/*
 * The same without a subtransaction, for work that holds nothing but memory, so
 * no query, operation or user's function.  Only an error that blames the data or
 * its size is caught: the result is then false, and *error is its message.  If
 * "error" is NULL, nothing is caught.
 */
extern bool attempt_pure(void (*work)(void *state), void *state, const char **error);

#endif
