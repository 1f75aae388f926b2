/*
 * delete.c
 *	  Soft and permanent deletes, and erasing a text.
 */
#include "postgres.h"

#include "backend/operation.h"
#include "backend/refusal.h"
#include "catalog/mode.h"
#include "catalog/owners.h"
#include "catalog/source.h"
#include "governance/deprecation.h"
#include "governance/governance.h"
#include "registry/association.h"
#include "registry/derived.h"
#include "registry/registry.h"
#include "registry/scopes.h"

static void
begin_delete(Subject subject, bool permanent)
{
	if (permanent)
		require_right(RIGHT_ADMIN, psprintf("delete permanently from \"%s\"", subject.qualified));
	else
		require_subject_writer(subject, "delete from");
	operation_lock();

	if (!store_has_subject(subject.qualified, STATE_DELETED))
		refuse(REFUSE_SUBJECT_NOT_FOUND, subject.qualified);
}

static void
require_unreferenced(const Version *version, bool permanent, const char *except_subject)
{
	const Version *referrer =
		store_referrer(version, permanent ? STATE_DELETED : STATE_LIVE, except_subject);

	if (referrer != NULL)
		refuse(REFUSE_REFERENCED, version->subject, psprintf("%d", version->version),
			   psprintf("version %d of \"%s\"", referrer->version, referrer->subject));
}

/* A subject's config, mode and deprecation go with its last version. */
static void
forget_subject(Subject subject)
{
	if (store_has_subject(subject.qualified, STATE_DELETED))
		return;
	config_delete(subject);
	mode_delete(subject, false);
	deprecation_forget(subject);
}

static void
apply_delete(Subject subject, Versions versions, bool permanent, int64 batch)
{
	governance_check_delete(subject, versions, permanent);
	for (int i = 0; i < versions.count; i++)
	{
		if (permanent)
			store_set_state(versions.items[i], STATE_PURGED);
		else
			store_delete_with(versions.items[i], batch);
	}
	if (permanent)
		forget_subject(subject);
}

Versions
registry_delete_version(Subject subject, int version, bool permanent)
{
	begin_delete(subject, permanent);

	Version *target = store_require_version(subject.qualified, version, STATE_DELETED);
	const char *number = psprintf("%d", target->version);
	Versions deleted = {0};

	if (!permanent && target->state == STATE_DELETED)
		refuse(REFUSE_VERSION_WAS_DELETED, subject.qualified, number);
	mode_require_writable(subject);
	if (target->state == STATE_LIVE && !permanent)
		require_unassociated(subject, false);
	require_unreferenced(target, permanent, NULL);
	if (permanent && target->state == STATE_LIVE)
		refuse(REFUSE_VERSION_IS_LIVE, subject.qualified, number);

	*ARRAY_PUSH(deleted.items, deleted.count) = target;
	apply_delete(subject, deleted, permanent, 0);
	return deleted;
}

Versions
registry_delete_subject(Subject subject, bool permanent)
{
	begin_delete(subject, permanent);

	Versions history = store_history(subject.qualified, permanent ? STATE_DELETED : STATE_LIVE);
	Versions deleted = {0};

	if (history.count == 0)
		refuse(REFUSE_SUBJECT_WAS_DELETED, subject.qualified);
	mode_require_writable(subject);
	require_unassociated(subject, true);

	for (int i = history.count - 1; i >= 0; i--)
	{
		require_unreferenced(history.items[i], permanent, subject.qualified);
		if (permanent && history.items[i]->state == STATE_LIVE)
			refuse(REFUSE_SUBJECT_IS_LIVE, subject.qualified);
		*ARRAY_PUSH(deleted.items, deleted.count) = history.items[i];
	}
	apply_delete(subject, deleted, permanent, audit_head().seq + 1);
	return deleted;
}

void
registry_purge_deleted(Subject scope)
{
	Versions deleted = store_in_scope(scope, STATE_DELETED, 0);

	for (int i = 0; i < deleted.count; i++)
		governance_check_delete(subject_parse(deleted.items[i]->subject),
								(Versions){&deleted.items[i], 1}, true);

	/* References among the versions that go do not count, so the check comes last. */
	for (int i = 0; i < deleted.count; i++)
		store_set_state(deleted.items[i], STATE_PURGED);
	for (int i = 0; i < deleted.count; i++)
		require_unreferenced(deleted.items[i], true, NULL);
}

void
registry_delete_context(const char *context)
{
	Subject scope = subject_of(context, "");

	require_right(RIGHT_ADMIN, "delete a context");
	operation_lock();

	if (store_in_scope(scope, STATE_LIVE, 1).count > 0 ||
		store_in_scope(scope, STATE_DELETED, 1).count > 0)
		refuse(REFUSE_CONTEXT_NOT_EMPTY, context);
	QUERY("DELETE FROM schemareg.contexts WHERE context = $1", arg_text(context));
}

void
registry_erase(const Version *holder)
{
	require_right(RIGHT_ADMIN, "erase a schema");
	if (operation_reason() == NULL)
		refuse(REFUSE_NULL_ARGUMENT, "the reason for an erasure");
	operation_lock();

	holder = store_version_with_id(holder->context, holder->id, NULL, STATE_PURGED);
	if (holder->state != STATE_PURGED)
		refuse_worded(
			REFUSE_REFERENCED,
			(Wording){.message = psprintf("schema %d is still version %d of \"%s\"", holder->id,
										  holder->version, holder->subject),
					  .hint = "Delete each version that has this id permanently, then erase it."});

	QUERY("UPDATE schemareg.schemas SET schema = NULL WHERE id = $1 AND context = $2 "
		  "AND schema IS NOT NULL",
		  arg_int(holder->id), arg_text(holder->context));
	source_erase(holder->context, holder->id);
	derived_after_erasure(holder->id);
}
