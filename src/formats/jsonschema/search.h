/*
 * search.h
 *	  Looking for a witness: a message that one JSON Schema accepts and another refuses.
 */
#ifndef SCHEMAREG_JSONSCHEMA_SEARCH_H
#define SCHEMAREG_JSONSCHEMA_SEARCH_H

#include "formats/base/counterexample.h"
#include "formats/base/sampler.h"
#include "formats/jsonschema/example.h"
#include "formats/jsonschema/inclusion.h"

typedef struct JsSearch JsSearch;

/* Set the members up to "arg", and then call js_search_prepare. */
struct JsSearch
{
	const JsSchema *reader;
	const JsSchema *writer;
	bool tries_undeclared; /* properties that the writer allows and does not name */

	/* For each way in which the reader refuses a message.  That may hold js_wildcard. */
	void (*on_witness)(JsSearch *search, const Jv *message, const Finding *violation);

	/* For each place that is searched, with the subschemas of both sides.  May be NULL. */
	void (*on_place)(JsSearch *search, JsNodes olds, JsNodes news, const JsPath *path);
	void *arg;

	bool is_done; /* set it to stop the search */
	JsValidator validator;
	JsExamples examples;
	JsProver prover;
	Map visited; /* keyed by the nodes of both sides */
};

extern void js_search_prepare(JsSearch *search, Budget budget);
extern void js_search(JsSearch *search);
extern JsNodes js_bearing_on(JsSearch *search, JsNodes nodes);

/* The members of jsonschema_format.  The second is in sample.c. */
extern void js_find_counterexamples(const Schema *reader, const Schema *writer,
									Counterexamples *found);
extern const Jv *js_sample(const Schema *schema, Sampler *sampler);

#endif
