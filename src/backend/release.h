/*
 * release.h
 *	  Whether the database's SQL objects are of the library's release.
 *
 * They are not between installing new files and ALTER EXTENSION UPDATE.  No
 * entry point has to ask: operation_lock refuses every change then, and a query
 * that names something which is not there yet is refused in the same words.
 */
#ifndef SCHEMAREG_RELEASE_H
#define SCHEMAREG_RELEASE_H

/* These need a transaction, but no operation. */
extern bool sql_is_current(void);
extern void require_current_sql(void);

/* The two halves of that: the database's release, or NULL if it is the library's; the refusal. */
extern const char *sql_other_release(void);
extern void refuse_other_release(const char *release) __attribute__((noreturn));

#endif
