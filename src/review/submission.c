/*
 * submission.c
 *	  Reading a caller's schema from SQL.
 */
#include "postgres.h"

#include "utils/formatting.h"

#include "backend/refusal.h"
#include "catalog/arguments.h"
#include "review/submission.h"

Content
content_from_sql(const char *text, const char *schema_type, const Jv *references)
{
	/* Over REST a blank text means the latest one.  Here it is more likely an empty file. */
	if (text_is_blank(text))
		refuse(REFUSE_INVALID_SCHEMA, "the text is empty");
	return (Content){format_for_type(asc_toupper(schema_type, strlen(schema_type))), text,
					 references_clean(references), NULL, NULL};
}

Submission
submission_from_call(FunctionCallInfo fcinfo)
{
	Submission submission = {.subject = required_subject(fcinfo, 0)};

	submission.content =
		content_from_sql(required_text(fcinfo, 1, "schema"),
						 required_text(fcinfo, 2, "schema_type"), optional_json(fcinfo, 3));
	return submission;
}
