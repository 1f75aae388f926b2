/*
 * binding.h
 *	  The stored rows that tie tables to subjects.
 *
 * A binding holds its table's name, which is what survives a dump and restore.
 * DDL leaves the name stale until the transaction commits, so binding_relation()
 * is the only way from a binding to its table.  All of this needs an operation.
 */
#ifndef SCHEMAREG_BINDING_H
#define SCHEMAREG_BINDING_H

#include "nodes/pg_list.h"

#include "catalog/subject.h"
#include "tables/style.h"

typedef enum OnChange
{
	ON_CHANGE_REGISTER,
	ON_CHANGE_CHECK,
	ON_CHANGE_WARN,
} OnChange;

typedef struct Binding
{
	int64 key; /* the audit position at which it was made */
	const char *schema_name;
	const char *table_name;
	const char *subject;  /* of the values, qualified */
	bool subject_follows; /* the table's name, as a Debezium topic does */
	Style style;
	OnChange on_change;
	const char *digest; /* of the table's schemas when they were last judged */
	const char *bound_by;
} Binding;

extern OnChange on_change_named(const char *name);

/* These see every committed binding, whatever the isolation level.  One that is absent is NULL. */
extern List *bindings_all(void);
extern Binding *binding_of_subject(const char *subject);
extern Binding *binding_with_key(int64 key);

/*
 * Pointers to the keys of those under a relation's present or former name, which
 * may be of a table that has replaced it.  This alone needs no operation.
 */
extern List *binding_keys_near(Oid relation);

/* Those whose table it is now. */
extern List *bindings_of(Oid relation);

/* The oldest of those in a style and format, which a call without options speaks of; or NULL. */
extern const Binding *binding_in_style(Oid relation, const char *style, const char *schema_type);

/*
 * The table that has the binding's name, since a topic goes by name and a swap
 * of tables is a migration like any other; else the one that this transaction
 * has renamed; else InvalidOid.  Takes AccessShareLock.
 */
extern Oid binding_relation(const Binding *binding);

/* The table's stored name, quoted where SQL needs it. */
extern const char *binding_table(const Binding *binding);

/* Take the present name of a table, and the subject that follows from it. */
extern void binding_aim(Binding *binding, Oid relation);

/* The rest need the writer's lock, and make no checks. */

/* Add it, or replace the one that has its key. */
extern void binding_store(Binding *binding, Oid relation);

/* After a migration: its name, subject and digest. */
extern void binding_update(const Binding *binding);
extern void binding_remove(const Binding *binding);

/* Whether the event triggers that report DDL exist and fire. */
extern bool bindings_are_watched(void);

#endif
