/*
 * table_routes.c
 *	  The routes for tables' schemas and bindings, each of which is one SQL function.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "utils/lsyscache.h"
#include "utils/varlena.h"

#include "backend/member.h"
#include "backend/refusal.h"
#include "rest/route.h"

/* {table} is spelled as in SQL, and is in the schema public unless it names another. */
static Arg
path_relation(const Call *call)
{
	const char *text = path_text(call, "table");
	Oid relation = InvalidOid;
	List *names;

	if (text == NULL)
		return (Arg){REGCLASSOID, 0, true};
	if (SplitIdentifierString(pstrdup(text), '.', &names) && names != NIL &&
		list_length(names) <= 2)
		relation = get_relname_relid(
			llast(names),
			get_namespace_oid(list_length(names) == 2 ? linitial(names) : "public", true));
	if (!OidIsValid(relation))
		refuse(REFUSE_NOT_FOUND, psprintf("table %s does not exist", text));
	return (Arg){REGCLASSOID, ObjectIdGetDatum(relation), false};
}

static Arg
subject_in_context(const Call *call, const char *subject)
{
	if (subject == NULL || call->context == NULL)
		return arg_text(subject);
	return arg_text(subject_parse_in(call->context, subject).qualified);
}

static void
list_bindings(Call *call)
{
	ANSWER_QUERY(call, "SELECT * FROM schemareg.table_bindings ORDER BY relation, subject");
}

static void
list_findings(Call *call)
{
	ANSWER_QUERY(call, "SELECT * FROM schemareg.check_tables($1)", path_relation(call));
}

static void
get_schema(Call *call)
{
	const char *options = query_text(call, "options");

	ANSWER_ROW(call,
			   "SELECT schemareg.table_schema($1, coalesce($2, 'row'), schema_type, "
			   "coalesce($4, 'value'), $5::jsonb) AS schema, schema_type "
			   "FROM upper(coalesce($3, 'AVRO')) AS schema_type",
			   path_relation(call), arg_text(query_text(call, "style")),
			   arg_text(query_text(call, "schema_type")), arg_text(query_text(call, "part")),
			   arg_text(options));
}

static void
put_binding(Call *call)
{
	const Jv *body = call->body;

	BODY_TAKES(call, "subject", "style", "schema_type", "options", "on_change");

	Rows bound =
		QUERY("SELECT schemareg.bind_table($1, $2, coalesce($3, 'row'), "
			  "coalesce($4, 'AVRO'), $5, $6, $7)",
			  path_relation(call), subject_in_context(call, member_text(body, "subject")),
			  arg_text(member_text(body, "style")), arg_text(member_text(body, "schema_type")),
			  arg_json(jv_get(body, "options")), arg_text(member_text(body, "on_change")),
			  arg_text(member_text(body, "reason")));

	ANSWER_ROW(call, "SELECT * FROM schemareg.table_bindings WHERE subject = $1",
			   arg_text(row_text(bound.items[0], 0)));
}

static void
delete_binding(Call *call)
{
	ANSWER_ROW(call, "SELECT schemareg.unbind_table($1, $2) AS unbound", path_relation(call),
			   subject_in_context(call, query_text(call, "subject")));
}

static void
get_ddl(Call *call)
{
	ANSWER_ROW(call,
			   "SELECT schemareg.table_ddl($1, "
			   "CASE cardinality(parse_ident($2)) WHEN 1 THEN 'public.' ELSE '' END || $2, $3) "
			   "AS ddl",
			   arg_text(path_subject(call).qualified), arg_text(path_text(call, "table")),
			   arg_int(path_version(call)));
}

/* No signal tells of a change to a table. */
const Route table_routes[] = {
	{"GET", "/schemareg/v1/tables", list_bindings, TAKES_NOTHING, REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/tables/findings", list_findings, TAKES_NOTHING, REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/tables/{table}/findings", list_findings, TAKES_NOTHING,
	 REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/tables/{table}/schema", get_schema, TAKES_NOTHING, REST_CACHE_NEVER},
	{"PUT", "/schemareg/v1/tables/{table}/binding", put_binding, TAKES_BODY, REST_CACHE_NEVER},
	{"DELETE", "/schemareg/v1/tables/{table}/binding", delete_binding, TAKES_NOTHING,
	 REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/subjects/{subject}/versions/{version}/ddl/{table}", get_ddl,
	 TAKES_NOTHING, REST_CACHE_NEVER},
	{0},
};
