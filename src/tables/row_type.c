/*
 * row_type.c
 *	  Reading a row type from the catalogs.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/relation.h"
#include "access/table.h"
#include "catalog/pg_enum.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "commands/comment.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "rewrite/rewriteHandler.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "backend/refusal.h"
#include "formats/base/buffer.h"
#include "formats/base/map.h"
#include "tables/row_type.h"

/* The most that Avro decimals are read with; numeric(1000,-1000) has twice as many. */
#define MAX_DECIMAL_DIGITS 1000

static const struct
{
	Oid type;
	RowKind kind;
} builtin_kinds[] = {
	{BOOLOID, ROW_BOOLEAN},
	{INT2OID, ROW_SMALLINT},
	{INT4OID, ROW_INTEGER},
	{INT8OID, ROW_BIGINT},
	{MONEYOID, ROW_BIGINT},
	{FLOAT4OID, ROW_REAL},
	{FLOAT8OID, ROW_DOUBLE},
	{NUMERICOID, ROW_NUMERIC},
	{TEXTOID, ROW_TEXT},
	{VARCHAROID, ROW_TEXT},
	{BPCHAROID, ROW_TEXT},
	{BYTEAOID, ROW_BYTES},
	{UUIDOID, ROW_UUID},
	{DATEOID, ROW_DATE},
	{TIMEOID, ROW_TIME},
	{TIMESTAMPOID, ROW_TIMESTAMP},
	{TIMESTAMPTZOID, ROW_TIMESTAMPTZ},
	{INTERVALOID, ROW_INTERVAL},
	{JSONBOID, ROW_JSONB},
};

static const RowType *read_type(Map *known, Oid oid, int32 modifier);

char *
relation_name(Oid relation)
{
	return quote_qualified_identifier(get_namespace_name(get_rel_namespace(relation)),
									  get_rel_name(relation));
}

char *
row_value_text(const RowType *type, Datum value)
{
	Oid output;
	bool is_varlena;
	int level = NewGUCNestLevel();

	if (type->kind == ROW_INTERVAL)
		(void) set_config_option("IntervalStyle", "iso_8601", PGC_USERSET, PGC_S_SESSION,
								 GUC_ACTION_SAVE, true, 0, false);
	getTypeOutputInfo(type->oid, &output, &is_varlena);

	char *text = OidOutputFunctionCall(output, value);

	AtEOXact_GUC(false, level);
	return text;
}

static FormData_pg_type
type_form(Oid oid)
{
	HeapTuple tuple = SearchSysCache1(TYPEOID, ObjectIdGetDatum(oid));

	if (!HeapTupleIsValid(tuple))
		elog(ERROR, "cache lookup failed for type %u", oid);

	FormData_pg_type form = *(Form_pg_type) GETSTRUCT(tuple);

	ReleaseSysCache(tuple);
	return form;
}

static bool
domain_is_not_null(Oid oid)
{
	for (FormData_pg_type form = type_form(oid); form.typtype == TYPTYPE_DOMAIN;
		 form = type_form(form.typbasetype))
		if (form.typnotnull)
			return true;
	return false;
}

/* Anything but literals and the server's own immutable casts, which could be a user's code. */
static bool
is_computed(Node *node, void *unused)
{
	if (node == NULL || IsA(node, Const))
		return false;
	if (IsA(node, FuncExpr))
	{
		const FuncExpr *call = (FuncExpr *) node;

		if (call->funcformat == COERCE_EXPLICIT_CALL || call->funcid >= FirstUnpinnedObjectId ||
			func_volatile(call->funcid) != PROVOLATILE_IMMUTABLE)
			return true;
	}
	else if (!IsA(node, List) && !IsA(node, RelabelType) && !IsA(node, ArrayExpr))
		return true;
	return expression_tree_walker(node, is_computed, unused);
}

static void
read_default(Relation relation, RowColumn *column)
{
	Node *node = build_column_default(relation, column->number);

	while (node != NULL && IsA(node, CoerceToDomain))
		node = (Node *) ((CoerceToDomain *) node)->arg;
	if (node == NULL || is_computed(node, NULL))
		return;

	const Const *value = castNode(
		Const, evaluate_expr((Expr *) node, exprType(node), exprTypmod(node), exprCollation(node)));

	column->has_default = !value->constisnull;
	column->default_value = value->constvalue;
}

static bool
holds_no_null(Relation relation, int index)
{
	const FormData_pg_attribute *attribute = TupleDescAttr(RelationGetDescr(relation), index);
	char kind = relation->rd_rel->relkind;

	/* An outer join in a view gives NULLs even of a NOT NULL domain. */
	if (kind != RELKIND_RELATION && kind != RELKIND_PARTITIONED_TABLE &&
		kind != RELKIND_FOREIGN_TABLE)
		return false;
#if PG_VERSION_NUM >= 180000
	if (TupleDescCompactAttr(RelationGetDescr(relation), index)->attnullability ==
		ATTNULLABLE_INVALID)
		return false;
#endif
	return attribute->attnotnull || domain_is_not_null(attribute->atttypid);
}

static RowColumn
read_column(Map *known, Relation relation, int index, bool constrained)
{
	const FormData_pg_attribute *attribute = TupleDescAttr(RelationGetDescr(relation), index);
	RowColumn column = {
		.name = pstrdup(NameStr(attribute->attname)),
		.number = attribute->attnum,
		.type = read_type(known, attribute->atttypid, attribute->atttypmod),
		.declared_type = attribute->atttypid,
		.declared_modifier = attribute->atttypmod,
		.not_null = constrained && holds_no_null(relation, index),
		.comment = GetComment(RelationGetRelid(relation), RelationRelationId, attribute->attnum),
	};

	if (column.comment == NULL && column.declared_type != column.type->oid)
		column.comment = GetComment(column.declared_type, TypeRelationId, 0);
	if (column.not_null && !attribute->attgenerated && !attribute->attidentity)
		read_default(relation, &column);
	return column;
}

static void
read_composite(Map *known, Oid oid, bool constrained, RowType *type)
{
	Relation relation = relation_open(oid, AccessShareLock);
	TupleDesc desc = RelationGetDescr(relation);

	if (!OidIsValid(relation->rd_rel->reltype))
		refuse(REFUSE_INVALID_ARGUMENT,
			   psprintf("%s is not a table, a view or a composite type", relation_name(oid)));

	type->kind = ROW_COMPOSITE;
	type->oid = relation->rd_rel->reltype;
	type->modifier = -1;
	type->relation = oid;
	type->name = pstrdup(RelationGetRelationName(relation));
	type->schema = get_namespace_name(RelationGetNamespace(relation));
	type->comment = relation->rd_rel->relkind == RELKIND_COMPOSITE_TYPE
						? GetComment(type->oid, TypeRelationId, 0)
						: GetComment(oid, RelationRelationId, 0);
	type->nattributes = desc->natts;
	type->columns = palloc(sizeof(RowColumn) * desc->natts);
	for (int i = 0; i < desc->natts; i++)
		if (!TupleDescAttr(desc, i)->attisdropped)
			type->columns[type->ncolumns++] = read_column(known, relation, i, constrained);
	relation_close(relation, NoLock);
}

static void
read_enum(const FormData_pg_type *form, RowType *type)
{
	Relation catalog = table_open(EnumRelationId, AccessShareLock);
	Relation index = index_open(EnumTypIdSortOrderIndexId, AccessShareLock);
	ScanKeyData key;
	HeapTuple tuple;

	type->kind = ROW_ENUM;
	type->name = pstrdup(NameStr(form->typname));
	type->schema = get_namespace_name(form->typnamespace);
	type->comment = GetComment(type->oid, TypeRelationId, 0);
	ScanKeyInit(&key, Anum_pg_enum_enumtypid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(type->oid));

	SysScanDesc scan = systable_beginscan_ordered(catalog, index, NULL, 1, &key);

	while ((tuple = systable_getnext_ordered(scan, ForwardScanDirection)) != NULL)
	{
		const FormData_pg_enum *label = (Form_pg_enum) GETSTRUCT(tuple);

		*ARRAY_PUSH(type->labels, type->nlabels) =
			(RowLabel){pstrdup(NameStr(label->enumlabel)), label->oid};
	}
	systable_endscan_ordered(scan);
	index_close(index, AccessShareLock);
	table_close(catalog, AccessShareLock);
}

/* The modifier holds the precision above a signed scale of eleven bits. */
static void
read_decimal(RowType *type)
{
	int packed = type->modifier - VARHDRSZ;
	int precision = (packed >> 16) & 0xFFFF;
	int scale = ((packed & 0x7FF) ^ 1024) - 1024;
	int digits = scale < 0 ? precision - scale : Max(precision, scale);

	if (digits > MAX_DECIMAL_DIGITS)
		return;
	type->kind = ROW_DECIMAL;
	type->precision = digits;
	type->scale = Max(scale, 0);
}

static void
read_array(Map *known, Oid element, RowType *type)
{
	type->kind = ROW_ARRAY;
	type->element = read_type(known, element, type->modifier);
	if (type->element->kind != ROW_ARRAY)
		return;

	RowType *as_text = palloc(sizeof(RowType));

	*as_text = (RowType){ROW_OTHER, type->element->oid, type->element->modifier};
	type->element = as_text;
}

static const RowType *
read_type(Map *known, Oid oid, int32 modifier)
{
	host_check();
	oid = getBaseTypeAndTypmod(oid, &modifier);

	RowType *type = map_get(known, &oid, sizeof(oid));

	if (type != NULL)
		return type;

	FormData_pg_type form = type_form(oid);

	type = palloc(sizeof(RowType));
	*type = (RowType){ROW_OTHER, oid, modifier};
	for (size_t i = 0; i < lengthof(builtin_kinds); i++)
		if (builtin_kinds[i].type == oid)
			type->kind = builtin_kinds[i].kind;

	if (type->kind == ROW_NUMERIC && modifier >= VARHDRSZ)
		read_decimal(type);
	else if (form.typtype == TYPTYPE_ENUM)
		read_enum(&form, type);
	else if (form.typtype == TYPTYPE_COMPOSITE)
		read_composite(known, form.typrelid, false, type);
	else if (OidIsValid(form.typelem) && get_array_type(form.typelem) == oid)
		read_array(known, form.typelem, type);

	if (type->name != NULL)
		map_put(known, &type->oid, sizeof(type->oid), type);
	return type;
}

const RowType *
row_type_of(Oid type, int32 modifier)
{
	return read_type(&(Map){0}, type, modifier);
}

const RowType *
row_type_of_relation(Oid relation)
{
	RowType *type = palloc0(sizeof(RowType));

	read_composite(&(Map){0}, relation, true, type);
	return type;
}

const RowType *
row_type_of_tuple(Oid oid, int32 modifier)
{
	if (oid != RECORDOID)
		return row_type_of_relation(get_typ_typrelid(oid));

	TupleDesc desc = lookup_rowtype_tupdesc_copy(oid, modifier);
	RowType *type = palloc(sizeof(RowType));
	Map known = {0};

	*type = (RowType){ROW_COMPOSITE, oid, modifier, .nattributes = desc->natts};
	for (int i = 0; i < desc->natts; i++)
	{
		const FormData_pg_attribute *attribute = TupleDescAttr(desc, i);

		if (!attribute->attisdropped)
			*ARRAY_PUSH(type->columns, type->ncolumns) = (RowColumn){
				.name = NameStr(attribute->attname),
				.number = (AttrNumber) (i + 1),
				.type = read_type(&known, attribute->atttypid, attribute->atttypmod),
				.declared_type = attribute->atttypid,
				.declared_modifier = attribute->atttypmod,
			};
	}
	return type;
}

const RowType *
row_type_of_key(Oid oid)
{
	RowType *key = unconstify(RowType *, row_type_of_relation(oid));
	Relation relation = relation_open(oid, NoLock);
	List *indexes = RelationGetIndexList(relation);
	const RowColumn *columns = key->columns;
	int ncolumns = key->ncolumns;

	relation_close(relation, NoLock);
	key->columns = NULL;
	for (int i = 0; i < list_length(indexes); i++)
	{
		HeapTuple tuple = SearchSysCache1(INDEXRELID, ObjectIdGetDatum(list_nth_oid(indexes, i)));

		if (!HeapTupleIsValid(tuple))
			continue;

		const FormData_pg_index *index = (Form_pg_index) GETSTRUCT(tuple);

		if (index->indisprimary || (index->indisreplident && key->columns == NULL))
		{
			key->columns = palloc(sizeof(RowColumn) * index->indnkeyatts);
			key->ncolumns = 0;
			for (int k = 0; k < index->indnkeyatts; k++)
				for (int c = 0; c < ncolumns; c++)
					if (columns[c].number == index->indkey.values[k])
						key->columns[key->ncolumns++] = columns[c];
		}
		ReleaseSysCache(tuple);
	}
	key->name = psprintf("%s_key", key->name);
	key->is_key = true;
	return key->columns != NULL ? key : NULL;
}
