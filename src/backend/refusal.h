/*
 * refusal.h
 *	  The errors that the registry raises, as SQL and REST each word them.
 */
#ifndef SCHEMAREG_REFUSAL_H
#define SCHEMAREG_REFUSAL_H

/* Each comment lists the strings that refuse() takes. */
typedef enum Refusal
{
	REFUSE_SUBJECT_NOT_FOUND,	/* subject */
	REFUSE_VERSION_NOT_FOUND,	/* version, subject */
	REFUSE_ID_NOT_FOUND,		/* id or guid */
	REFUSE_SCHEMA_NOT_FOUND,	/* subject */
	REFUSE_SUBJECT_WAS_DELETED, /* subject */
	REFUSE_SUBJECT_IS_LIVE,		/* subject */
	REFUSE_VERSION_WAS_DELETED, /* subject, version */
	REFUSE_VERSION_IS_LIVE,		/* subject, version */
	REFUSE_NO_CONFIG,			/* scope */
	REFUSE_NO_MODE,				/* scope */
	REFUSE_INCOMPATIBLE,		/* message */
	REFUSE_POLICY,				/* message */
	REFUSE_INVALID_SCHEMA,		/* cause */
	REFUSE_WRONG_VERSION,		/* version asked for, next version */
	REFUSE_INVALID_VERSION,		/* version */
	REFUSE_INVALID_LEVEL,		/* level */
	REFUSE_INVALID_MODE,		/* cause */
	REFUSE_BY_MODE,				/* subject, context, what it is */
	REFUSE_IMPORT_CLASH,		/* message */
	REFUSE_REFERENCED,			/* subject, version, referrer */
	REFUSE_INVALID_SUBJECT,		/* subject, cause */
	REFUSE_OVER_LIMIT,			/* message */
	REFUSE_INVALID_RULE_SET,	/* cause */
	REFUSE_CONTEXT_NOT_EMPTY,	/* context */
	REFUSE_INVALID_ARGUMENT,	/* message; a JSON value of the wrong type too */
	REFUSE_NULL_ARGUMENT,		/* argument's name */
	REFUSE_INVALID_PAYLOAD,		/* message */
	REFUSE_NOT_FOUND,			/* message; for what Confluent does not have */
	REFUSE_NOT_ALLOWED,			/* message */
	REFUSE_NEEDS_UPDATE,		/* the database's release, the library's */

	/* "key" is what REST calls it, and "described" what SQL does. */
	REFUSE_INVALID_KEY,		/* field, cause */
	REFUSE_KEY_NOT_FOUND,	/* key, described */
	REFUSE_KEY_EXISTS,		/* key, described */
	REFUSE_KEY_IS_LIVE,		/* key, described */
	REFUSE_KEK_WAS_DELETED, /* KEK */
	REFUSE_KEK_HAS_DEKS,	/* KEK, subject */

	REFUSE_INVALID_ASSOCIATION,	  /* member, cause */
	REFUSE_ASSOCIATION_EXISTS,	  /* type, resource id, subject */
	REFUSE_ASSOCIATION_NOT_FOUND, /* resource id */
	REFUSE_SUBJECT_ASSOCIATED,	  /* subject, topic, resource id */
	REFUSE_NO_LIVE_VERSION,		  /* subject */
} Refusal;

typedef struct Wording
{
	const char *message;
	const char *detail; /* the rest may be NULL */
	const char *hint;
	const char *rest; /* the REST message; NULL joins the three above */
} Wording;

/* Every further argument is a string. */
extern void refuse(Refusal refusal, ...) __attribute__((noreturn));
extern void refuse_worded(Refusal refusal, Wording wording) __attribute__((noreturn));

/* A WARNING or NOTICE.  Unlike ereport's, it cannot fail on what the client's encoding lacks. */
extern void tell_client(int level, Wording wording);

typedef struct RestError
{
	int status;
	int code;
	const char *message;
} RestError;

/*
 * How REST reports an error that was just caught, whether ours or PostgreSQL's.
 * A read-only transaction, a lock timeout, a cancellation and a serialization
 * failure are retriable 503s; anything unknown is a 500.
 */
extern RestError refusal_for_rest(const ErrorData *error);

#endif
