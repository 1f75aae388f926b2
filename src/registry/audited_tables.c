/*
 * audited_tables.c
 *	  Which tables are audited, and what each says about a change to it.
 */
#include "postgres.h"

#include "audit/audit.h"
#include "backend/digest.h"
#include "backend/refusal.h"
#include "catalog/config.h"
#include "catalog/content.h"
#include "catalog/mode.h"
#include "governance/governance.h"
#include "registry/scopes.h"

static void
check_version(Change *change)
{
	const char *state = jv_get_text(change->after, "state");
	bool imported = member_bool(change->after, "imported", false);

	if (change->before == NULL)
		jv_set(change->after, "key", jv_integer(change->seq));

	if (strcmp(state, "live") != 0)
		change->action = strcmp(state, "deleted") == 0 ? "delete" : "purge";
	else if (imported)
		change->action = "import";
	change->touches_ids = change->before != NULL || imported;
}

/* The log never holds a text, only hashes that tie a version to its row of schemas. */
static void
extend_version(Jv *image)
{
	Rows rows = QUERY("SELECT sha256, guid::text, schema_type, refs, to_jsonb(ref_keys), metadata, "
					  "rule_set FROM schemareg.schemas WHERE id = $1 AND context = $2",
					  arg_int(member_int(image, "id", 0)), arg_text(jv_get_text(image, "context")));

	if (rows.count == 0)
		return;

	Jv *content = jv_array();

	for (int i = 0; i < 3; i++)
		jv_append(content, jv_string(row_text(rows.items[0], i)));
	for (int i = 3; i < 7; i++)
		jv_append(content,
				  rows.items[0].nulls[i] ? jv_null() : jv_sorted(row_json(rows.items[0], i)));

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

const AuditedTable audited_tables[] = {
	{"versions", {"key"}, "subject", "register", NULL, false, check_version, extend_version},
	{"contexts", {"context"}, NULL, "create_context", "delete_context", false, NULL, NULL},
	{"config", {"scope"}, "scope", "set_config", "reset_config", true, config_check_change, NULL},
	{"modes", {"scope"}, "scope", "set_mode", "reset_mode", true, check_mode, NULL},
	{"policy_rules",
	 {"pattern", "rule"},
	 "pattern",
	 "set_policy",
	 "drop_policy",
	 false,
	 governance_check_policy,
	 NULL},
	{"schema_waivers",
	 {"subject", "fingerprint"},
	 "subject",
	 "waive",
	 "drop_waiver",
	 false,
	 governance_check_waiver,
	 NULL},
	{"subject_owners",
	 {"pattern", "role"},
	 "pattern",
	 "grant_subjects",
	 "revoke_subjects",
	 false,
	 NULL,
	 NULL},
	{"subject_consumers",
	 {"subject", "consumer"},
	 "subject",
	 "declare_consumer",
	 "drop_consumer",
	 false,
	 NULL,
	 NULL},
	{"audit_hooks", {"function"}, NULL, "add_audit_hook", "drop_audit_hook", false, NULL, NULL},
	{0},
};
