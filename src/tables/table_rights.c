/*
 * table_rights.c
 *	  The table that a call names, and what the caller may do with it.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"

#include "backend/call.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "tables/row_type.h"
#include "tables/table_rights.h"

Oid
required_relation(FunctionCallInfo fcinfo)
{
	Oid relation = DatumGetObjectId(required_datum(fcinfo, 0, "relation"));

	if (OidIsValid(relation))
		LockRelationOid(relation, AccessShareLock);
	if (get_rel_name(relation) == NULL)
		refuse(REFUSE_NOT_FOUND, psprintf("there is no relation with OID %u", relation));
	if (!OidIsValid(get_rel_type_id(relation)))
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("%s is not a table, a view or a composite type", relation_name(relation)));
	return relation;
}

static bool
caller_owns(Oid relation)
{
#if PG_VERSION_NUM >= 160000
	return object_ownercheck(RelationRelationId, relation, operation_caller());
#else
	return pg_class_ownercheck(relation, operation_caller());
#endif
}

void
require_table_owner(Oid relation, const char *action)
{
	if (!caller_owns(relation))
		refuse_worded(
			REFUSE_NOT_ALLOWED,
			(Wording){psprintf("permission denied to %s table %s", action, relation_name(relation)),
					  psprintf("Role \"%s\" does not own it.",
							   GetUserNameFromId(operation_caller(), false))});
}

void
require_table_visible(Oid relation)
{
	const AclMode any = ACL_SELECT | ACL_INSERT | ACL_UPDATE;
	Oid caller = operation_caller();

	if (get_rel_relkind(relation) != RELKIND_COMPOSITE_TYPE && !caller_owns(relation) &&
		pg_class_aclcheck(relation, caller, any) != ACLCHECK_OK &&
		pg_attribute_aclcheck_all(relation, caller, any, ACLMASK_ANY) != ACLCHECK_OK)
		refuse_worded(
			REFUSE_NOT_ALLOWED,
			(Wording){psprintf("permission denied to describe table %s", relation_name(relation)),
					  psprintf("Role \"%s\" may neither read nor write it.",
							   GetUserNameFromId(caller, false))});
}
