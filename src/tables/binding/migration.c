/*
 * migration.c
 *	  What becomes of bindings when DDL commits.
 *
 * Whoever ran the DDL may have no right in the registry, so must not be able to
 * hold its lock.  The work is therefore done twice.  The first pass takes no lock
 * on the registry, and tells the client all that there is to tell.  The second
 * takes the lock, judges again, writes, and says nothing unless it fails.
 *
 * The first pass also locks every table.  So tables are locked before the registry
 * is, as in any other migration, and two commits cannot deadlock over it.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "backend/operation.h"
#include "backend/refusal.h"
#include "backend/write_lock.h"
#include "tables/binding/enforce.h"
#include "tables/binding/migration.h"

/* What a migration comes to for one binding. */
typedef struct Outcome
{
	const Binding *before;
	Binding after;
	const char *unbound_because; /* NULL if the binding stays */
	List *reviews;				 /* of the schemas that are to be judged */
} Outcome;

static bool
changes_subject(const Outcome *outcome)
{
	return strcmp(outcome->after.subject, outcome->before->subject) != 0;
}

/*
 * NULL if there is nothing to judge or record.  An index, a grant or a storage
 * parameter changes no schema, so it neither waits for the registry's writer nor
 * fails for a drift that it did not cause.
 */
static Outcome *
outcome_of(const Migration *migration)
{
	const Binding *before = binding_with_key(migration->key);

	if (before == NULL)
		return NULL;

	Outcome *outcome = palloc(sizeof(Outcome));
	Binding *after = &outcome->after;
	Oid relation = binding_relation(before);

	*outcome = (Outcome){before, *before};
	if (!OidIsValid(relation))
	{
		outcome->unbound_because = "The table has been dropped.";
		return outcome;
	}
	binding_aim(after, relation);
	if (changes_subject(outcome) && binding_of_subject(after->subject) != NULL)
	{
		outcome->unbound_because = "Its new name has a binding of its own.";
		return outcome;
	}

	after->digest = table_digest(after, relation);
	if (changes_subject(outcome) || strcmp(after->digest, before->digest) != 0)
		outcome->reviews = table_reviews(after, relation);
	outcome->reviews =
		list_concat(outcome->reviews, partition_reviews(after, migration->partitions));

	bool is_renamed = strcmp(binding_table(after), binding_table(before)) != 0;

	return outcome->reviews != NIL || is_renamed ? outcome : NULL;
}

static void
foretell(const Outcome *outcome)
{
	const Binding *before = outcome->before;

	if (outcome->unbound_because != NULL)
		tell_client(WARNING, (Wording){psprintf("table %s is no longer bound to \"%s\"",
												binding_table(before), before->subject),
									   psprintf("%s The subject and its versions stay.",
												outcome->unbound_because)});
	else if (changes_subject(outcome))
		tell_client(WARNING,
					(Wording){psprintf("table %s is now bound to \"%s\"",
									   binding_table(&outcome->after), outcome->after.subject),
							  psprintf("Debezium names a topic after its table, so consumers of "
									   "\"%s\" get no more of its changes.",
									   before->subject)});
	enforce_reviews(outcome->reviews, true);
}

static void
record(const Outcome *outcome)
{
	if (operation_reason() == NULL)
		operation_set_reason(psprintf("DDL on %s", binding_table(outcome->before)));
	if (outcome->unbound_because != NULL)
	{
		binding_remove(outcome->before);
		return;
	}
	enforce_reviews(outcome->reviews, false);
	register_reviewed(outcome->reviews);
	binding_update(&outcome->after);
}

/* The transaction may have dropped the role that it ran DDL as. */
static Oid
actor_of(const Migration *migration, Oid committer)
{
	bool exists = SearchSysCacheExists1(AUTHOID, ObjectIdGetDatum(migration->actor));

	return exists ? migration->actor : committer;
}

/* Returns the migrations that had an outcome. */
static List *
run_pass(List *migrations, bool locks, void (*act)(const Outcome *outcome))
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "schemareg table", ALLOCSET_DEFAULT_SIZES);
	List *material = NIL;
	ListCell *cell;

	PushActiveSnapshot(GetTransactionSnapshot());
	foreach (cell, migrations)
	{
		MemoryContext outer = MemoryContextSwitchTo(scratch);

		operation_begin_vouched(actor_of(lfirst(cell), GetUserId()), extension_owner());
		if (locks)
			operation_lock();

		const Outcome *outcome = outcome_of(lfirst(cell));

		if (outcome != NULL)
			act(outcome);
		operation_end();
		MemoryContextSwitchTo(outer);
		if (outcome != NULL)
			material = lappend(material, lfirst(cell));
		MemoryContextReset(scratch);
	}
	PopActiveSnapshot();
	MemoryContextDelete(scratch);
	return material;
}

static void
record_all(void *migrations)
{
	(void) run_pass(migrations, true, record);
}

void
migrations_commit(List *migrations, bool is_prepare)
{
	List *material = run_pass(migrations, false, foretell);

	if (material == NIL)
		return;
	if (is_prepare)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot PREPARE a transaction that changes the schema of a bound table"),
				errdetail("It would hold the registry's lock until it is committed."));
	write_lock_at_commit(record_all, material);
}
