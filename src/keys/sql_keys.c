/*
 * sql_keys.c
 *	  The SQL functions that change encryption keys.  The last argument of each is the reason.
 */
#include "postgres.h"

#include "backend/call.h"
#include "backend/operation.h"
#include "catalog/arguments.h"
#include "keys/dek.h"

PG_FUNCTION_INFO_V1(schemareg_create_kek);
PG_FUNCTION_INFO_V1(schemareg_update_kek);
PG_FUNCTION_INFO_V1(schemareg_delete_kek);
PG_FUNCTION_INFO_V1(schemareg_undelete_kek);
PG_FUNCTION_INFO_V1(schemareg_create_dek);
PG_FUNCTION_INFO_V1(schemareg_rewrap_dek);
PG_FUNCTION_INFO_V1(schemareg_delete_dek);
PG_FUNCTION_INFO_V1(schemareg_undelete_dek);

static void
begin(FunctionCallInfo fcinfo)
{
	operation_begin();
	operation_set_reason(optional_text(fcinfo, PG_NARGS() - 1));
}

/* The arguments kms_props and doc, from position n, as the members that are not NULL. */
static Jv *
details(FunctionCallInfo fcinfo, int n)
{
	Jv *json = jv_object();

	if (!PG_ARGISNULL(n))
		jv_set(json, "kmsProps", optional_json(fcinfo, n));
	if (!PG_ARGISNULL(n + 1))
		jv_set(json, "doc", jv_string(optional_text(fcinfo, n + 1)));
	return json;
}

Datum
schemareg_create_kek(PG_FUNCTION_ARGS)
{
	begin(fcinfo);

	Jv *json = details(fcinfo, 3);

	jv_set(json, "name", jv_string(required_text(fcinfo, 0, "name")));
	jv_set(json, "kmsType", jv_string(required_text(fcinfo, 1, "kms_type")));
	jv_set(json, "kmsKeyId", jv_string(required_text(fcinfo, 2, "kms_key_id")));
	kek_create(kek_from_json(json));
	operation_end();
	PG_RETURN_VOID();
}

Datum
schemareg_update_kek(PG_FUNCTION_ARGS)
{
	begin(fcinfo);
	kek_update(required_text(fcinfo, 0, "name"), details(fcinfo, 1));
	operation_end();
	PG_RETURN_VOID();
}

Datum
schemareg_delete_kek(PG_FUNCTION_ARGS)
{
	begin(fcinfo);
	kek_delete(required_text(fcinfo, 0, "name"), optional_bool(fcinfo, 1));
	operation_end();
	PG_RETURN_VOID();
}

Datum
schemareg_undelete_kek(PG_FUNCTION_ARGS)
{
	begin(fcinfo);
	kek_undelete(required_text(fcinfo, 0, "name"));
	operation_end();
	PG_RETURN_VOID();
}

static Subject
subject_argument(FunctionCallInfo fcinfo)
{
	return dek_subject(subject_parse(required_text(fcinfo, 1, "subject")));
}

/* From kek_name, subject, encrypted_key_material, version and algorithm. */
static Dek
dek_arguments(FunctionCallInfo fcinfo)
{
	Jv *json = jv_object();

	jv_set(json, "encryptedKeyMaterial",
		   jv_string(required_text(fcinfo, 2, "encrypted_key_material")));
	jv_set(json, "version", jv_integer(DatumGetInt32(required_datum(fcinfo, 3, "version"))));
	jv_set(json, "algorithm", jv_string(required_text(fcinfo, 4, "algorithm")));
	return dek_from_json(required_text(fcinfo, 0, "kek_name"), subject_argument(fcinfo), json);
}

/* From kek_name, subject, version and algorithm. */
static DekId
id_arguments(FunctionCallInfo fcinfo)
{
	return dek_id(required_text(fcinfo, 0, "kek_name"), subject_argument(fcinfo),
				  required_text(fcinfo, 3, "algorithm"), required_version(fcinfo, 2, "version"));
}

Datum
schemareg_create_dek(PG_FUNCTION_ARGS)
{
	begin(fcinfo);
	dek_create(dek_arguments(fcinfo));
	operation_end();
	PG_RETURN_VOID();
}

Datum
schemareg_rewrap_dek(PG_FUNCTION_ARGS)
{
	begin(fcinfo);
	dek_rewrap(dek_arguments(fcinfo));
	operation_end();
	PG_RETURN_VOID();
}

Datum
schemareg_delete_dek(PG_FUNCTION_ARGS)
{
	begin(fcinfo);
	dek_delete(id_arguments(fcinfo), optional_bool(fcinfo, 4));
	operation_end();
	PG_RETURN_VOID();
}

Datum
schemareg_undelete_dek(PG_FUNCTION_ARGS)
{
	begin(fcinfo);
	dek_undelete(id_arguments(fcinfo));
	operation_end();
	PG_RETURN_VOID();
}
