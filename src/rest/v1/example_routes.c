/*
 * example_routes.c
 *	  The routes under /schemareg/v1 that make up messages.
 */
#include "postgres.h"

#include "backend/refusal.h"
#include "messages/sample.h"
#include "rest/route.h"
#include "review/counterexamples.h"

static void
counterexamples(Call *call)
{
	Submission submission = body_submission(call);

	counterexamples_list(&submission, answer_rows_begin(call, "counterexamples"));
	answer_list_end(call);
}

static int64
seed_parse(const char *text)
{
	char *end;

	errno = 0;

	int64 seed = strtoll(text, &end, 10);

	if (errno != 0 || end == text || *end != '\0')
		refuse(REFUSE_INVALID_ARGUMENT,
			   "the query parameter \"seed\" must be an integer of at most 64 bits");
	return seed;
}

static void
sample(Call *call)
{
	const char *text = query_text(call, "seed");
	int64 seed = text != NULL ? seed_parse(text) : 0;
	Jv *answer = jv_object();

	jv_set(answer, "value",
		   sample_of_version(path_subject(call), path_version(call), text != NULL ? &seed : NULL));
	answer_json(call, answer);
}

const Route example_routes[] = {
	{"POST", "/schemareg/v1/subjects/{subject}/counterexamples", counterexamples, TAKES_BODY,
	 REST_CACHE_NEVER},
	{"GET", "/schemareg/v1/subjects/{subject}/versions/{version}/sample", sample, TAKES_NOTHING,
	 REST_CACHE_NEVER},
	{0},
};
