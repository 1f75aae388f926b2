/*
 * metrics.c
 *	  Counts requests in the listener, and prints the counts with the registry's gauges.
 */
#include "postgres.h"

#include "access/xlog.h"
#include "lib/stringinfo.h"

#include "backend/query.h"
#include "server/cache.h"
#include "server/connection.h"
#include "server/metrics.h"

#define METRICS_TYPE "text/plain; version=0.0.4"

/* Statuses and Confluent's codes are each a few dozen. */
#define MAX_LABELS 64

typedef struct Tally
{
	int count;
	int labels[MAX_LABELS];
	uint64 totals[MAX_LABELS];
} Tally;

static const int64 latency_bounds_us[] = {100,	 250,	 1000,	 2500,	  10000,
										  25000, 100000, 250000, 1000000, 10000000};

static uint64 counts[COUNT_KINDS];
static Tally by_status;
static Tally by_error_code;
static uint64 by_latency[lengthof(latency_bounds_us) + 1];
static int64 total_latency_us;

void
metrics_count(Count count)
{
	counts[count]++;
}

static void
tally_add(Tally *tally, int label)
{
	int i = 0;

	while (i < tally->count && tally->labels[i] != label)
		i++;
	if (i == MAX_LABELS)
		return;
	if (i == tally->count)
		tally->labels[tally->count++] = label;
	tally->totals[i]++;
}

void
metrics_count_answer(const Answer *answer, int64 microseconds)
{
	size_t bucket = 0;

	tally_add(&by_status, answer->header.status);
	if (answer->header.error_code != 0)
		tally_add(&by_error_code, answer->header.error_code);
	while (bucket < lengthof(latency_bounds_us) && microseconds > latency_bounds_us[bucket])
		bucket++;
	by_latency[bucket]++;
	total_latency_us += Max(microseconds, 0);
}

static void
print_heading(StringInfo out, const char *name, const char *type, const char *help)
{
	appendStringInfo(out, "# HELP schemareg_%s %s\n# TYPE schemareg_%s %s\n", name, help, name,
					 type);
}

static void
print_metric(StringInfo out, const char *name, const char *type, const char *help, uint64 value)
{
	print_heading(out, name, type, help);
	appendStringInfo(out, "schemareg_%s " UINT64_FORMAT "\n", name, value);
}

static void
print_tally(StringInfo out, const char *name, const char *help, const char *label,
			const Tally *tally)
{
	print_heading(out, name, "counter", help);
	for (int i = 0; i < tally->count; i++)
		appendStringInfo(out, "schemareg_%s{%s=\"%d\"} " UINT64_FORMAT "\n", name, label,
						 tally->labels[i], tally->totals[i]);
}

static void
print_latency(StringInfo out)
{
	const char *name = "http_request_duration_seconds";
	uint64 total = 0;

	print_heading(out, name, "histogram", "Time from a request's last byte to its answer.");
	for (size_t i = 0; i < lengthof(by_latency); i++)
	{
		const char *bound = i < lengthof(latency_bounds_us)
								? psprintf("%g", (double) latency_bounds_us[i] / USECS_PER_SEC)
								: "+Inf";

		total += by_latency[i];
		appendStringInfo(out, "schemareg_%s_bucket{le=\"%s\"} " UINT64_FORMAT "\n", name, bound,
						 total);
	}
	appendStringInfo(out, "schemareg_%s_sum %.6f\nschemareg_%s_count " UINT64_FORMAT "\n", name,
					 (double) total_latency_us / USECS_PER_SEC, name, total);
}

Answer *
metrics_complete(Answer *from_registry)
{
	StringInfo out = makeStringInfo();

	print_tally(out, "http_requests_total", "Requests answered.", "status", &by_status);
	print_tally(out, "http_refusals_total", "Errors answered.", "error_code", &by_error_code);
	print_latency(out);
	print_metric(out, "http_cache_hits_total", "counter", "Requests answered from the cache.",
				 counts[COUNT_CACHE_HITS]);
	print_metric(out, "http_cache_misses_total", "counter", "Requests given to a worker.",
				 counts[COUNT_CACHE_MISSES]);
	print_metric(out, "http_cache_bytes", "gauge", "Memory in the cache.", cache_size());
	print_metric(out, "http_login_failures_total", "counter", "Logins checked and refused.",
				 counts[COUNT_LOGIN_FAILURES]);
	print_metric(out, "http_connections", "gauge", "Open connections.", connections_count());
	print_metric(out, "http_waiting_requests", "gauge", "Requests that wait for a worker.",
				 pool_waiting_jobs());
	print_metric(out, "is_primary", "gauge", "1 on a primary, 0 on a standby.",
				 !RecoveryInProgress());
	appendBinaryStringInfo(out, from_registry->body, (int) from_registry->header.body_length);
	answer_release(from_registry);
	return answer_from_text(200, METRICS_TYPE, out->data);
}

/*
 * The count, and when it may next change by itself.  Every subject has to be
 * looked at only if a whole context, whose scope ends in a colon, is on NONE.
 */
static const char subjects_on_none[] =
	"WITH loose AS (SELECT scope FROM schemareg.config"
	"  WHERE compatibility = 'NONE' OR (temporary_level = 'NONE' AND expires_at > now()))"
	" SELECT CASE WHEN EXISTS (SELECT FROM loose WHERE scope LIKE '%:')"
	"  THEN (SELECT count(*) FROM schemareg.subjects WHERE compatibility = 'NONE')"
	"  ELSE (SELECT count(*) FROM loose WHERE schemareg.get_compatibility(scope) = 'NONE' AND"
	"   EXISTS (SELECT FROM schemareg.versions WHERE subject = scope AND state = 'live')) END,"
	" (SELECT min(expires_at) FROM schemareg.config WHERE expires_at > now())";

RestResponse
metrics_from_registry(void)
{
	StringInfo out = makeStringInfo();

	operation_begin();

	Row row = QUERY(subjects_on_none).items[0];
	TimestampTz next_lapse = row_bigint(row, 1);

	operation_end();
	print_metric(out, "subjects_on_none", "gauge", "Subjects whose level in effect is NONE.",
				 row_bigint(row, 0));
	return (RestResponse){
		.status = 200,
		.content_type = METRICS_TYPE,
		.body = out->data,
		.body_length = out->len,
		.caching = REST_CACHE_UNTIL_ANY_CHANGE,
		.valid_until = next_lapse != 0 ? next_lapse : DT_NOEND,
	};
}
