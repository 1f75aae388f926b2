/*
 * login.c
 *	  Remembers good logins, has an executor check the others, and delays failures.
 *
 * One login is checked at a time, so that a flood of them takes at most one
 * reader.  A password that a connection has not used before waits its turn and
 * obeys the limits even if we know it to be good: an instant yes would let a
 * guesser read "not yet" as no.
 */
#include "postgres.h"

#include "common/base64.h"
#include "mb/pg_wchar.h"
#include "utils/hsearch.h"
#include "utils/json.h"
#include "utils/timestamp.h"

#include "server/freshness.h"
#include "server/auth/login.h"
#include "server/metrics.h"
#include "server/server.h"

#define PENALTY_MS 1000

/* With this many failures serving their delay, an address has no more passwords looked at. */
#define MAX_FAILURES_OF_USER 8
#define MAX_FAILURES_OF_ADDRESS 32

#define MAX_KNOWN_LOGINS 10000

typedef struct KnownLogin
{
	Digest key;
	uint64 access; /* of the stamp that it was checked at */
	LoginVerdict verdict;
	char user[MAX_LOGIN_BYTES + 1];
} KnownLogin;

static HTAB *known;
static dlist_head waiting = DLIST_STATIC_INIT(waiting);
static dlist_head penalized = DLIST_STATIC_INIT(penalized);

/* The check that an executor has now, if "attempt" is set. */
static struct
{
	Attempt *attempt;
	Job job;
	Credentials credentials;
	uint64 access;
} check;

static void advance(void);

void
login_init(void)
{
	HASHCTL options = {.keysize = sizeof(Digest), .entrysize = sizeof(KnownLogin)};

	hash_destroy(known);
	known = hash_create("schemareg logins", 64, &options, HASH_ELEM | HASH_BLOBS);
}

/*
 * The method is part of the key, so that no header can pass for a certificate's name.
 */
static Digest
key_of(const Attempt *attempt)
{
	Digest key = {0};

	if (attempt->method != LOGIN_ANONYMOUS)
		key = digest_of(attempt->claim);
	key.bytes[0] = attempt->method;
	return key;
}

bool
login_is_familiar(const Attempt *attempt)
{
	Digest key = key_of(attempt);

	return hash_search(known, &key, HASH_FIND, NULL) != NULL;
}

static bool
admit_if_known(Attempt *attempt)
{
	const KnownLogin *login = hash_search(known, &attempt->key, HASH_FIND, NULL);

	if (login == NULL || login->access != freshness_stamp().access ||
		attempt->started_at >= login->verdict.valid_until)
		return false;
	attempt->role = login->verdict.role;
	attempt->proven = attempt->key;
	strlcpy(attempt->user, login->user, sizeof(attempt->user));
	attempt->done(attempt, NULL);
	return true;
}

static bool
set_user(Credentials *credentials, const char *name, size_t length)
{
	if (length >= NAMEDATALEN || !pg_verify_mbstr(PG_UTF8, name, (int) length, true))
		return false;
	memcpy(credentials->user, name, length);
	return true;
}

static bool
decode_basic(const char *header, Credentials *credentials)
{
	if (pg_strncasecmp(header, "Basic ", 6) != 0)
		return false;

	const char *encoded = header + 6 + strspn(header + 6, " ");
	char pair[NAMEDATALEN + MAX_PASSWORD_LENGTH + 1] = "";
	int length = pg_b64_decode(encoded, (int) strlen(encoded), (void *) pair, sizeof(pair) - 1);
	const char *colon = strchr(pair, ':');
	bool is_valid =
		length == (int) strlen(pair) && colon != NULL &&
		set_user(credentials, pair, colon - pair) &&
		strlcpy(credentials->password, colon + 1, MAX_PASSWORD_LENGTH + 1) <= MAX_PASSWORD_LENGTH;

	explicit_bzero(pair, sizeof(pair));
	return is_valid;
}

static bool
decode_claim(const Attempt *attempt, Credentials *credentials)
{
	*credentials = (Credentials){.method = attempt->method};
	if (attempt->method == LOGIN_PASSWORD)
		return decode_basic(attempt->claim, credentials);

	const char *name = attempt->method == LOGIN_ANONYMOUS ? http_anonymous_role
					   : attempt->method == LOGIN_TOKEN	  ? attempt->holder.role
														  : attempt->claim;

	return set_user(credentials, name, strlen(name));
}

static bool
has_failed_too_often(const Attempt *attempt)
{
	int of_address = 0;
	int of_user = 0;
	dlist_iter iter;

	dlist_foreach (iter, &penalized)
	{
		const Attempt *failure = dlist_container(Attempt, node, iter.cur);

		if (strcmp(failure->address, attempt->address) != 0)
			continue;
		of_address++;
		of_user += strcmp(failure->user, attempt->user) == 0;
	}
	return of_user >= MAX_FAILURES_OF_USER || of_address >= MAX_FAILURES_OF_ADDRESS;
}

static void
penalize(Attempt *attempt, const char *reason)
{
	StringInfoData user;

	initStringInfo(&user);
	escape_json(&user, attempt->method == LOGIN_TOKEN ? attempt->holder.role : attempt->user);
	ereport(LOG, errmsg("HTTP login failed for role %s from %s", user.data, attempt->address),
			errdetail("%s", reason));
	metrics_count(COUNT_LOGIN_FAILURES);
	attempt->penalty_ends_at = TimestampTzPlusMilliseconds(GetCurrentTimestamp(), PENALTY_MS);
	dlist_push_tail(&penalized, &attempt->node);
}

static void
remember(Attempt *attempt, const LoginVerdict *verdict)
{
	if (hash_get_num_entries(known) >= MAX_KNOWN_LOGINS)
		login_init();

	KnownLogin *login = hash_search(known, &attempt->key, HASH_ENTER, NULL);

	login->access = check.access;
	login->verdict = *verdict;
	strlcpy(login->user, attempt->user, sizeof(login->user));
	if (attempt->method == LOGIN_TOKEN)
		login->verdict.valid_until = Min(verdict->valid_until, attempt->holder.expires_at);
}

static void
apply_verdict(Attempt *attempt, const LoginVerdict *verdict)
{
	if (OidIsValid(verdict->role))
	{
		remember(attempt, verdict);
		attempt->role = verdict->role;
		attempt->proven = attempt->key;
		attempt->done(attempt, NULL);
		return;
	}
	hash_search(known, &attempt->key, HASH_REMOVE, NULL);
	attempt->proven = (Digest){0};
	if (attempt->method == LOGIN_ANONYMOUS)
		attempt->done(attempt,
					  answer_failure(NULL, 401, "schemareg.http_anonymous_role cannot be used. %s",
									 verdict->reason));
	else
		penalize(attempt, verdict->reason);
}

static void
finish_check(Job *job, Answer *answer)
{
	Attempt *attempt = check.attempt;

	check.attempt = NULL;
	if (answer->header.status == 200)
	{
		LoginVerdict verdict;

		memcpy(&verdict, answer->body, sizeof(LoginVerdict));
		answer_release(answer);
		apply_verdict(attempt, &verdict);
	}
	else
		attempt->done(attempt, answer);
	advance();
}

static void
start_check(Attempt *attempt)
{
	const KnownLogin *earlier = hash_search(known, &attempt->key, HASH_FIND, NULL);

	if (earlier != NULL)
		check.credentials.matched = earlier->verdict.verifier;
	check.attempt = attempt;
	check.access = freshness_stamp().access;
	check.job = (Job){
		.header.kind = JOB_LOGIN,
		.header.deadline = TimestampTzPlusMilliseconds(attempt->started_at, http_wait_timeout_ms),
		.payload = (const char *) &check.credentials,
		.length = sizeof(Credentials),
		.done = finish_check,
	};
	pool_submit(&check.job);
}

/*
 * A signature cannot be guessed, so this refusal is neither delayed nor vague.
 * It is checked when its turn comes, by the keys and settings of that moment.
 */
static bool
refuse_bad_token(Attempt *attempt)
{
	const char *problem = token_check(attempt->claim, attempt->started_at, &attempt->holder);

	if (problem == NULL)
		return false;
	ereport(LOG, errmsg("HTTP login failed for a token from %s", attempt->address),
			errdetail("%s", problem));
	metrics_count(COUNT_LOGIN_FAILURES);
	attempt->done(attempt, answer_failure(NULL, 401, "%s", problem));
	return true;
}

static void
advance(void)
{
	while (check.attempt == NULL && !dlist_is_empty(&waiting))
	{
		Attempt *attempt = dlist_container(Attempt, node, dlist_pop_head_node(&waiting));

		if (attempt->method == LOGIN_TOKEN &&
			(admit_if_known(attempt) || refuse_bad_token(attempt)))
			continue;

		bool is_readable = decode_claim(attempt, &check.credentials);

		strlcpy(attempt->user,
				attempt->method == LOGIN_TOKEN ? attempt->holder.subject : check.credentials.user,
				sizeof(attempt->user));
		if (!is_readable)
			attempt->done(attempt,
						  answer_failure(NULL, 401,
										 "The credentials cannot be read. Send Basic ones, "
										 "with a role's name in UTF-8 and its password."));
		else if (!attempt->is_exempt && has_failed_too_often(attempt))
			attempt->done(attempt, answer_failure(NULL, 429, "Too many failed logins. Try later."));
		else if (!admit_if_known(attempt))
			start_check(attempt);
	}
	if (check.attempt == NULL)
		explicit_bzero(&check.credentials, sizeof(Credentials));
}

void
login_start(Attempt *attempt)
{
	attempt->key = key_of(attempt);
	attempt->is_exempt = attempt->method != LOGIN_PASSWORD ||
						 memcmp(&attempt->key, &attempt->proven, sizeof(Digest)) == 0;
	if (!attempt->is_exempt)
		dlist_push_tail(&waiting, &attempt->node);
	else if (admit_if_known(attempt))
		return;
	else if (attempt->method == LOGIN_TOKEN)
		dlist_push_tail(&waiting, &attempt->node);
	else
		dlist_push_head(&waiting, &attempt->node);
	advance();
}

long
login_run(void)
{
	while (!dlist_is_empty(&penalized))
	{
		Attempt *attempt = dlist_head_element(Attempt, node, &penalized);
		long left =
			TimestampDifferenceMilliseconds(GetCurrentTimestamp(), attempt->penalty_ends_at);

		if (left > 0)
			return left;
		dlist_delete(&attempt->node);
		attempt->done(attempt,
					  answer_failure(NULL, 401, "Login failed. The server's log has the reason."));
	}
	return -1;
}
