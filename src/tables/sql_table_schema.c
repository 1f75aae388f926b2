/*
 * sql_table_schema.c
 *	  table_schema().
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "backend/call.h"
#include "backend/member.h"
#include "backend/operation.h"
#include "backend/refusal.h"
#include "tables/binding/binding.h"
#include "tables/row_type.h"
#include "tables/style.h"
#include "tables/table_rights.h"

PG_FUNCTION_INFO_V1(schemareg_table_schema);

Datum
schemareg_table_schema(PG_FUNCTION_ARGS)
{
	const char *style_name = required_text(fcinfo, 1, "style");
	const char *schema_type = required_text(fcinfo, 2, "schema_type");
	Part part = part_named(required_text(fcinfo, 3, "part"));
	const Jv *options = value_of_kind(optional_json(fcinfo, 4), "options", JV_OBJECT);

	operation_begin();

	Oid relation = required_relation(fcinfo);

	require_table_visible(relation);

	const Binding *binding = binding_in_style(relation, style_name, schema_type);
	bool as_bound = binding != NULL && (options == NULL || options->count == 0) &&
					(part == PART_VALUE || binding->style.is_debezium);
	Style style = as_bound ? binding->style : style_make(style_name, schema_type, options);
	const char *subject = member_text(options, "subject");

	if (subject == NULL && binding != NULL && part == PART_VALUE)
		subject = binding->subject;

	const char *text = style_schema(&style, relation, part, subject);

	if (text == NULL)
		refuse_worded(REFUSE_INVALID_ARGUMENT,
					  (Wording){psprintf("table %s has no key", relation_name(relation)),
								.hint = "Give it a primary key."});
	operation_end();
	PG_RETURN_TEXT_P(cstring_to_text(text));
}
