/*
 * executor.c
 *	  A worker that runs the listener's jobs, each in a transaction of its own.
 *
 * A reader's transactions are read-only, so it never waits for the writer's
 * lock: it hands back a request that turns out to need it.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "postmaster/interrupt.h"
#include "storage/ipc.h"
#include "storage/latch.h"
#include "storage/proc.h"
#include "storage/shm_mq.h"
#include "tcop/tcopprot.h"
#include "utils/guc.h"
#include "utils/inval.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/timeout.h"
#include "utils/timestamp.h"

#include "server/auth/credentials.h"
#include "server/metrics.h"
#include "server/protocol.h"
#include "server/server.h"

static Channel *channel;
static shm_mq_handle *jobs;
static shm_mq_handle *replies;
static MemoryContext job_memory;
static volatile sig_atomic_t is_cancellable = false;

/*
 * A cancel during the commit would cut short the wait for a synchronous
 * standby, and we would acknowledge an id that a failover can lose.
 */
static void
handle_cancel(SIGNAL_ARGS)
{
	if (is_cancellable)
		StatementCancelHandler(postgres_signal_arg);
}

static const char *
next_field(const char **cursor)
{
	const char *field = *cursor;

	*cursor += strlen(field) + 1;
	return field;
}

static RestRequest
unpack_request(const JobHeader *job, const char *payload, size_t length)
{
	RestRequest request = {.origin = {"http", job->login, job->address}};
	const char *cursor = payload;

	request.target = next_field(&cursor);
	request.method = next_field(&cursor);

	const char *content_type = next_field(&cursor);
	const char *accept = next_field(&cursor);

	request.content_type = content_type[0] != '\0' ? content_type : NULL;
	request.accept = accept[0] != '\0' ? accept : NULL;
	request.body = cursor;
	request.body_length = length - (cursor - payload) - 1;
	return request;
}

static RestResponse
check_login(const Credentials *credentials)
{
	LoginVerdict *verdict = palloc(sizeof(LoginVerdict));

	*verdict = credentials_check(credentials);
	return (RestResponse){
		.status = 200, .body = (char *) verdict, .body_length = sizeof(LoginVerdict)};
}

static void
begin_job(const JobHeader *job)
{
	SetCurrentStatementStartTimestamp();
	StartTransactionCommand();
	MemoryContextSwitchTo(job_memory);
	if (!channel->is_writer)
		XactReadOnly = true;

	TimestampTz now = GetCurrentStatementStartTimestamp();

	LockTimeout = Max(1, TimestampDifferenceMilliseconds(now, job->deadline));
	is_cancellable = true;
	enable_timeout_after(STATEMENT_TIMEOUT, http_statement_timeout_ms);
	if (job->kind != JOB_LOGIN)
		SetUserIdAndSecContext(job->role, SECURITY_LOCAL_USERID_CHANGE);
	PushActiveSnapshot(GetTransactionSnapshot());
}

static void
stop_timeouts(void)
{
	is_cancellable = false;
	disable_all_timeouts(false);
	QueryCancelPending = false;
}

/*
 * Deferred triggers run in the commit, so the caller's role holds until after it.
 */
static void
commit_job(void)
{
	PopActiveSnapshot();
	stop_timeouts();
	CommitTransactionCommand();
	SetUserIdAndSecContext(GetSessionUserId(), 0);

	/* Termination also ends the wait for a standby.  Exit before acknowledging. */
	CHECK_FOR_INTERRUPTS();
}

static ErrorData *
abort_job(void)
{
	HOLD_INTERRUPTS();
	stop_timeouts();
	MemoryContextSwitchTo(job_memory);

	ErrorData *error = CopyErrorData();

	FlushErrorState();
	AbortOutOfAnyTransaction();
	MemoryContextSwitchTo(job_memory);
	RESUME_INTERRUPTS();
	return error;
}

/*
 * Fills in the response, or returns the error that rolled the job back.
 */
static ErrorData *
try_job(const JobHeader *job, const RestRequest *request, RestResponse *response)
{
	ErrorData *volatile error = NULL;

	PG_TRY();
	{
		begin_job(job);
		if (job->kind == JOB_LOGIN)
			*response = check_login((const Credentials *) (job + 1));
		else if (job->kind == JOB_METRICS)
			*response = metrics_from_registry();
		else
			*response = rest_handle(request);
		commit_job();
	}
	PG_CATCH();
	{
		error = abort_job();
	}
	PG_END_TRY();
	return error;
}

static void
send_reply(const ReplyHeader *header, const char *body)
{
	size_t sent = Min(header->body_length, REPLY_PIECE);
	shm_mq_iovec first[] = {{(const char *) header, sizeof(ReplyHeader)}, {body, sent}};
	shm_mq_result result = shm_mq_sendv(replies, first, sent > 0 ? 2 : 1, false, true);

	for (; result == SHM_MQ_SUCCESS && sent < header->body_length; sent += REPLY_PIECE)
		result = shm_mq_send(replies, Min(header->body_length - sent, REPLY_PIECE), body + sent,
							 false, true);
	if (result != SHM_MQ_SUCCESS)
		proc_exit(0);
}

static void
run_job(const JobHeader *job, size_t size)
{
	RestRequest request = {.method = "GET", .target = "login", .body = ""};
	RestResponse response;

	if (job->kind != JOB_LOGIN)
		request = unpack_request(job, (const char *) (job + 1), size - sizeof(JobHeader));
	pgstat_report_activity(STATE_RUNNING, request.target);

	ErrorData *error = try_job(job, &request, &response);

	if (error != NULL && error->sqlerrcode == ERRCODE_READ_ONLY_SQL_TRANSACTION &&
		!channel->is_writer)
	{
		send_reply(&(ReplyHeader){.needs_writer = true}, NULL);
		return;
	}
	if (error != NULL)
		response = rest_error_response(&request, error);
	if (error != NULL && response.status == 500)
	{
		error->elevel = LOG;
		ThrowErrorData(error);
	}

	ReplyHeader header = reply_header(&response);

	send_reply(&header, response.body);
}

static void
wait_for_job(void)
{
	pgstat_report_activity(STATE_IDLE, NULL);

	/* Autovacuum goes by these counts. */
	long flush_in = pgstat_report_stat(false);
	int events = WL_LATCH_SET | WL_EXIT_ON_PM_DEATH | (flush_in > 0 ? WL_TIMEOUT : 0);

	if (WaitLatch(MyLatch, events, flush_in, PG_WAIT_EXTENSION) & WL_TIMEOUT)
		pgstat_report_stat(true);
	ResetLatch(MyLatch);
	AcceptInvalidationMessages();
}

/*
 * The listener takes our attaching to the replies as the sign that we are ready.
 */
static void
attach_to_listener(dsm_handle handle)
{
	dsm_segment *segment = dsm_attach(handle);

	if (segment == NULL)
		proc_exit(0);
	channel = dsm_segment_address(segment);
	shm_mq_set_receiver((shm_mq *) channel->jobs, MyProc);
	jobs = shm_mq_attach((shm_mq *) channel->jobs, segment, NULL);
	shm_mq_set_sender((shm_mq *) channel->replies, MyProc);
	replies = shm_mq_attach((shm_mq *) channel->replies, segment, NULL);
}

void
schemareg_executor_main(Datum segment_handle)
{
	pqsignal(SIGHUP, SignalHandlerForConfigReload);
	pqsignal(SIGINT, handle_cancel);
	pqsignal(SIGTERM, die);
	BackgroundWorkerUnblockSignals();
	BackgroundWorkerInitializeConnection(http_database, NULL, 0);
	SetConfigOption("default_transaction_isolation", "read committed", PGC_SUSET, PGC_S_OVERRIDE);
	SetConfigOption("search_path", "pg_catalog, pg_temp", PGC_SUSET, PGC_S_OVERRIDE);

	MemoryContextSwitchTo(TopMemoryContext);
	job_memory = AllocSetContextCreate(TopMemoryContext, "schemareg job", 256 * 1024, 256 * 1024,
									   ALLOCSET_DEFAULT_MAXSIZE);
	attach_to_listener(DatumGetUInt32(segment_handle));

	for (;;)
	{
		CHECK_FOR_INTERRUPTS();
		if (ConfigReloadPending)
		{
			ConfigReloadPending = false;
			ProcessConfigFile(PGC_SIGHUP);
		}

		Size size;
		void *message;
		shm_mq_result result = shm_mq_receive(jobs, &size, &message, true);

		if (result == SHM_MQ_DETACHED)
			proc_exit(0);
		if (result == SHM_MQ_WOULD_BLOCK)
		{
			wait_for_job();
			continue;
		}

		const JobHeader *job = message;
		uint64 previous = job->number - 1;

		if (pg_atomic_compare_exchange_u64(&channel->claimed, &previous, job->number))
			run_job(job, size);
		MemoryContextSwitchTo(TopMemoryContext);
		MemoryContextReset(job_memory);
	}
}
