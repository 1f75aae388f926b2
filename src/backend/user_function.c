/*
 * user_function.c
 *	  Rules and audit hooks that users write.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/namespace.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"
#include "utils/varlena.h"

#include "backend/jsonb.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "backend/user_function.h"

#define MAX_ARGUMENTS 3

/*
 * Each takes a row type of ours.  So only a function written for the purpose can
 * be adopted, and an admin cannot have just any function run as its owner.
 */
static const struct
{
	const char *types;
	const char *call; /* %s is the name */
} shapes[] = {
	[FUNCTION_RULE] = {"text, schemareg.fields[], jsonb",
					   "SELECT to_jsonb(result) FROM %s($1, $2, $3) AS result"},
	[FUNCTION_HOOK] = {"schemareg.audit_log", "SELECT NULL::jsonb WHERE %s($1) IS NULL"},
};

/* Drops an argument list, which says nothing new. */
static List *
name_parts(const char *name)
{
	bool quoted = false;
	size_t length = 0;

	for (; name[length] != '\0' && (quoted || name[length] != '('); length++)
		quoted ^= name[length] == '"';
	return textToQualifiedNameList(cstring_to_text_with_len(name, (int) length));
}

const char *
user_function_stored_name(const char *name)
{
	char *schema;
	char *function;

	DeconstructQualifiedName(name_parts(name), &schema, &function);
	return quote_qualified_identifier(schema, function);
}

static Datum
signature_of(const char *name, FunctionRole role)
{
	return CStringGetTextDatum(psprintf("%s(%s)", name, shapes[role].types));
}

const char *
user_function_qualify(const char *name, FunctionRole role)
{
	LOCAL_FCINFO(call, 1);

	name = user_function_stored_name(name);
	InitFunctionCallInfoData(*call, NULL, 1, InvalidOid, NULL, NULL);
	call->args[0] = (NullableDatum){signature_of(name, role), false};

	Oid oid = DatumGetObjectId(to_regprocedure(call));

	if (call->isnull)
		return name;
	return quote_qualified_identifier(get_namespace_name(get_func_namespace(oid)),
									  get_func_name(oid));
}

/* Reads the catalog directly, since the extension's owner may have no USAGE on the schema. */
static Rows
find_function(const char *name, FunctionRole role)
{
	return QUERY("SELECT pg_get_userbyid(p.proowner)::text, "
				 "has_function_privilege($3::bigint::oid, p.oid, 'EXECUTE'), "
				 "p.prorettype = 'text'::regtype OR p.proargnames[4:] = '{path,message}', "
				 "EXISTS (SELECT FROM unnest(p.proconfig) setting "
				 "WHERE setting ~ '^search_path=' AND setting !~ '\\mpg_temp\"?$') "
				 "FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace "
				 "WHERE n.nspname = (parse_ident($1))[1]::name "
				 "AND p.proname = (parse_ident($1))[2]::name AND p.prokind = 'f' "
				 "AND n.nspname NOT LIKE 'pg\\_temp\\_%' AND oidvectortypes(p.proargtypes) = $2",
				 arg_text(name), arg_text(shapes[role].types), arg_bigint(operation_caller()));
}

UserFunction
user_function_adopt(const char *name, FunctionRole role)
{
	name = user_function_stored_name(name);

	Rows found = find_function(name, role);

	if (found.count == 0)
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("there is no function %s(%s)", name, shapes[role].types));
	if (!row_bool(found.items[0], 1))
		refuse(REFUSE_NOT_ALLOWED, psprintf("permission denied for function %s", name));
	if (role == FUNCTION_RULE && !row_bool(found.items[0], 2))
		refuse(
			REFUSE_INVALID_ARGUMENT,
			psprintf("function %s must return text, SETOF text or TABLE (path text, message text)",
					 name));
	if (row_bool(found.items[0], 3))
		tell_client(
			WARNING,
			(Wording){.message = psprintf(
						  "the search_path of function %s does not end with pg_temp", name),
					  .detail = "A caller's temporary table can stand in for one that it names.",
					  .hint = "Add pg_temp to the end of its SET search_path."});
	return (UserFunction){role, name, row_text(found.items[0], 0)};
}

const char *
user_function_problem(UserFunction function)
{
	Rows found = find_function(function.name, function.role);

	/* No signal tells that a function has come, gone or changed hands. */
	operation_expires_at(GetCurrentTimestamp());

	if (found.count == 0)
		return psprintf("Function %s(%s) no longer exists.", function.name,
						shapes[function.role].types);

	const char *owner = row_text(found.items[0], 0);

	if (strcmp(owner, function.author) != 0)
		return psprintf("Function %s has passed from role \"%s\" to \"%s\".", function.name,
						function.author, owner);
	return NULL;
}

/* The statement names the function, so it has no place among the kept plans of query.h. */
static Jv *
run_statement(const char *sql, const Arg *args)
{
	MemoryContext caller_memory = CurrentMemoryContext;
	Oid types[MAX_ARGUMENTS];
	Datum values[MAX_ARGUMENTS];
	int count = 0;
	Jv *rows = jv_array();

	for (; args[count].type != InvalidOid; count++)
	{
		types[count] = args[count].type;
		values[count] = args[count].value;
	}

	SPI_connect();
	if (SPI_execute_with_args(sql, count, types, values, NULL, false, 0) != SPI_OK_SELECT)
		elog(ERROR, "could not run %s", sql);
	MemoryContextSwitchTo(caller_memory);
	for (uint64 i = 0; i < SPI_processed; i++)
	{
		bool is_null;
		Datum row = SPI_getbinval(SPI_tuptable->vals[i], SPI_tuptable->tupdesc, 1, &is_null);

		if (!is_null)
			jv_append(rows, jv_from_jsonb(row));
	}
	SPI_finish();
	return rows;
}

Jv *
user_function_run(UserFunction function, const Arg *args)
{
	const char *sql =
		psprintf(shapes[function.role].call, user_function_stored_name(function.name));

	operation_delegate(get_role_oid(function.author, false));

	Jv *rows = run_statement(sql, args);

	operation_end();
	return rows;
}

Arg
arg_selected(Rows rows)
{
	return (Arg){(Oid) row_bigint(rows.items[0], 1), rows.items[0].values[0], false};
}
