/*
 * login.h
 *	  The listener's side of logging in: what it remembers, and how it slows guessing.
 */
#ifndef SCHEMAREG_LOGIN_H
#define SCHEMAREG_LOGIN_H

#include "server/auth/credentials.h"
#include "server/pool.h"
#include "server/auth/token.h"

/* One for each connection, zeroed at first and used again for each request. */
typedef struct Attempt
{
	/* The caller sets these. */
	LoginMethod method;
	const char *claim; /* a Basic header, a token, or a certificate's name */
	const char *address;
	TimestampTz started_at;
	void (*done)(struct Attempt *attempt, Answer *refusal);

	/* Who it is, if "done" got no refusal. */
	Oid role;
	char user[MAX_LOGIN_BYTES + 1]; /* the role's name, or a token's subject */

	TokenHolder holder; /* once a token has been checked */
	Digest key;
	Digest proven;	/* the key of the connection's last good login */
	bool is_exempt; /* from the limits on guessing */
	TimestampTz penalty_ends_at;
	dlist_node node;
} Attempt;

extern void login_init(void);

/* Calls "done" once, perhaps before it returns. */
extern void login_start(Attempt *attempt);

/* Answer the failures whose delay is over.  Gives the milliseconds until the next, or -1. */
extern long login_run(void);

/* Whether the claim has been accepted before, though it may not be now. */
extern bool login_is_familiar(const Attempt *attempt);

#endif
