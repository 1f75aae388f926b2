/*
 * audited_tables.c
 *	  Which tables are audited, and what each says about a change to it.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "audit/audit.h"
#include "backend/digest.h"
#include "backend/direct.h"
#include "backend/refusal.h"
#include "catalog/columns.h"
#include "catalog/config.h"
#include "catalog/content.h"
#include "catalog/mode.h"
#include "governance/governance.h"
#include "registry/scopes.h"

static void
check_version(Change *change)
{
	const char *state = jv_get_text(change->after, "state");
	const char *former = jv_get_text(change->before, "state");
	bool imported = member_bool(change->after, "imported", false);

	if (change->before == NULL)
		jv_set(change->after, "key", jv_integer(change->seq));

	if (former != NULL && strcmp(state, former) == 0)
		change->action = jv_equal(jv_get(change->before, "warnings_sha256"),
								  jv_get(change->after, "warnings_sha256"))
							 ? "update_source"
							 : "acknowledge";
	else if (strcmp(state, "live") != 0)
		change->action = strcmp(state, "deleted") == 0 ? "delete" : "purge";
	else if (former != NULL && strcmp(former, "deleted") == 0)
		change->action = "restore";
	else if (imported)
		change->action = "import";
	change->touches_ids = change->before != NULL || imported;
}

/* The log never holds a text, only hashes that tie a version to its row of schemas. */
static void
extend_version(Jv *image)
{
	static const struct
	{
		int column;
		Oid type;
	} hashed[] = {{SCHEMAS_SHA256, TEXTOID},		{SCHEMAS_GUID, UUIDOID},
				  {SCHEMAS_TYPE, TEXTOID},			{SCHEMAS_REFS, JSONBOID},
				  {SCHEMAS_REF_KEYS, INT8ARRAYOID}, {SCHEMAS_METADATA, JSONBOID},
				  {SCHEMAS_RULE_SET, JSONBOID}};
	const char *context = jv_get_text(image, "context");
	Rows rows = context == NULL
					? (Rows){0}
					: DIRECT_READ((Probe){"schemas_pkey"}, arg_int(member_int(image, "id", 0)),
								  arg_text(context));

	if (rows.count == 0)
		return;

	Row row = rows.items[0];
	Jv *content = jv_array();

	for (size_t i = 0; i < lengthof(hashed); i++)
		jv_append(content,
				  row.nulls[hashed[i].column]
					  ? jv_null()
					  : jv_sorted(datum_json(row.values[hashed[i].column], hashed[i].type)));

	const char *text = jv_text(content);

	jv_set(image, "sha256", content->items[0]);
	jv_set(image, "content_sha256", jv_string(sha256_hex(text, strlen(text))));
}

static void
check_mode(Change *change)
{
	mode_check_change(change);
	governance_check_mode(change);
}

static void
check_binding(Change *change)
{
	if (change->before == NULL)
		jv_set(change->after, "key", jv_integer(change->seq));
	else if (change->after != NULL &&
			 jv_equal(jv_get(change->before, "bound_at"), jv_get(change->after, "bound_at")))
		change->action = "migrate_table";
}

/* A key that goes, or whose material is replaced, may leave messages unreadable. */
static void
check_key(Change *change)
{
	bool is_kek = strcmp(change->relation, "keks") == 0;
	bool deleted = member_bool(change->after, "deleted", false);
	const char *verb = "create";

	if (change->after == NULL)
		verb = "purge";
	else if (change->before != NULL && deleted != member_bool(change->before, "deleted", false))
		verb = deleted ? "delete" : "undelete";
	else if (change->before != NULL)
		verb = is_kek ? "update" : "rewrap";
	change->action = psprintf("%s_%s", verb, is_kek ? "kek" : "dek");
	change->alert = change->after == NULL || strcmp(verb, "rewrap") == 0;
}

const AuditedTable audited_tables[] = {
	{
		.relation = "versions",
		.key = {"key"},
		.columns = COLUMNS("key", "subject", "version", "context", "id", "state", "imported",
						   "created_at", "created_by", "changed_at", "source_sha256", "source_path",
						   "source_name", "deleted_with"),
		.hashed_columns = COLUMNS("warnings"),
		.subject_column = "subject",
		.set_action = "register",
		.former_columns = COLUMNS("identity"),
		.check = check_version,
		.extend = extend_version,
	},
	{
		.relation = "contexts",
		.key = {"context"},
		.columns = COLUMNS("context"),
		.set_action = "create_context",
		.drop_action = "delete_context",
	},
	{
		.relation = "config",
		.key = {"scope"},
		.columns = COLUMNS("scope", "compatibility", "temporary_level", "expires_at", "settings"),
		.subject_column = "scope",
		.set_action = "set_config",
		.drop_action = "reset_config",
		.plain_dml = true,
		.check = config_check_change,
	},
	{
		.relation = "modes",
		.key = {"scope"},
		.columns = COLUMNS("scope", "mode"),
		.subject_column = "scope",
		.set_action = "set_mode",
		.drop_action = "reset_mode",
		.plain_dml = true,
		.check = check_mode,
	},
	{
		.relation = "policy_rules",
		.key = {"pattern", "rule"},
		.columns = COLUMNS("pattern", "rule", "options", "severity", "author"),
		.subject_column = "pattern",
		.set_action = "set_policy",
		.drop_action = "drop_policy",
		.check = governance_check_policy,
	},
	{
		.relation = "schema_waivers",
		.key = {"subject", "fingerprint"},
		.columns = COLUMNS("subject", "fingerprint", "reason", "granted_by", "granted_at",
						   "used_by_version"),
		.subject_column = "subject",
		.set_action = "waive",
		.drop_action = "drop_waiver",
		.check = governance_check_waiver,
	},
	{
		.relation = "subject_owners",
		.key = {"pattern", "role"},
		.columns = COLUMNS("pattern", "role", "contact"),
		.subject_column = "pattern",
		.set_action = "grant_subjects",
		.drop_action = "revoke_subjects",
	},
	{
		.relation = "subject_consumers",
		.key = {"subject", "consumer"},
		.columns = COLUMNS("subject", "consumer", "version", "version_key", "fields", "declared_by",
						   "declared_at"),
		.subject_column = "subject",
		.set_action = "declare_consumer",
		.drop_action = "drop_consumer",
	},
	{
		.relation = "audit_hooks",
		.key = {"function"},
		.columns = COLUMNS("function", "author"),
		.set_action = "add_audit_hook",
		.drop_action = "drop_audit_hook",
	},
	{
		.relation = "bound_tables",
		.key = {"key"},
		.columns =
			COLUMNS("key", "schema_name", "table_name", "subject", "subject_follows", "style",
					"schema_type", "options", "on_change", "digest", "bound_by", "bound_at"),
		.subject_column = "subject",
		.set_action = "bind_table",
		.drop_action = "unbind_table",
		.check = check_binding,
	},
	{
		.relation = "subject_deprecations",
		.key = {"subject"},
		.columns = COLUMNS("subject", "sunset", "successor", "deprecated_at"),
		.subject_column = "subject",
		.set_action = "deprecate",
		.drop_action = "undeprecate",
	},
	{
		.relation = "keks",
		.key = {"name"},
		.columns = COLUMNS("name", "kms_type", "kms_key_id", "doc", "deleted", "changed_at"),
		.hashed_columns = COLUMNS("kms_props"),
		.check = check_key,
	},
	{
		.relation = "deks",
		.key = {"kek_name", "subject", "algorithm", "version"},
		.columns = COLUMNS("kek_name", "subject", "algorithm", "version", "deleted", "created_at"),
		.hashed_columns = COLUMNS("encrypted_key_material"),
		.subject_column = "subject",
		.check = check_key,
	},
	{
		.relation = "associations",
		.key = {"resource_id", "association_type"},
		.columns = COLUMNS("resource_id", "association_type", "topic", "namespace", "subject",
						   "guid", "created_at"),
		.subject_column = "subject",
		.set_action = "associate",
		.drop_action = "dissociate",
	},
	{0},
};
