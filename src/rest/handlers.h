/*
 * handlers.h
 *	  The handlers of Confluent's routes.  routes.c gives each its path.
 */
#ifndef SCHEMAREG_HANDLERS_H
#define SCHEMAREG_HANDLERS_H

#include "rest/route.h"

/* subject_routes.c */
extern void rest_list_subjects(Call *call);
extern void rest_lookup(Call *call);
extern void rest_delete_subject(Call *call);
extern void rest_find_by_metadata(Call *call);
extern void rest_list_versions(Call *call);
extern void rest_register(Call *call);
extern void rest_get_version(Call *call);
extern void rest_get_version_text(Call *call);
extern void rest_list_referrers(Call *call);
extern void rest_delete_version(Call *call);
extern void rest_edit_tags(Call *call);
extern void rest_check_compatibility(Call *call);

/* schema_routes.c */
extern void rest_list_schemas(Call *call);
extern void rest_list_types(Call *call);
extern void rest_get_id(Call *call);
extern void rest_get_id_text(Call *call);
extern void rest_list_id_subjects(Call *call);
extern void rest_list_id_versions(Call *call);
extern void rest_get_guid(Call *call);
extern void rest_list_guid_ids(Call *call);

/* scope_routes.c */
extern void rest_get_config(Call *call);
extern void rest_put_config(Call *call);
extern void rest_delete_config(Call *call);
extern void rest_get_mode(Call *call);
extern void rest_put_mode(Call *call);
extern void rest_delete_mode(Call *call);
extern void rest_list_contexts(Call *call);
extern void rest_delete_context(Call *call);

/* association_routes.c */
typedef struct SchemaAssociations
{
	Map by_subject; /* arrays of those that match; an empty one if the subject has only others */
	bool admits_unassociated;
} SchemaAssociations;

/* What the filters of GET /schemas select, or NULL if it has none. */
extern const SchemaAssociations *query_schema_associations(const Call *call);

/* about_routes.c */
extern void rest_root(Call *call);
extern void rest_cluster_id(Call *call);
extern void rest_server_version(Call *call);
extern void rest_deployment(Call *call);

#endif
