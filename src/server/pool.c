/*
 * pool.c
 *	  Starts the executors, and moves jobs and replies through their queues.
 *
 * An executor is sent several jobs at a time, so that it does not sleep between
 * them.  When one turns out to be slow, those behind it are taken back.
 *
 * A job cannot be removed from a queue, so taking back goes through one shared
 * counter, "claimed".  Jobs are numbered, and an executor runs number n only if it
 * can move the counter from n - 1 to n.  The listener takes jobs back by moving it
 * to the last number sent, after which the executor's attempts on them fail and it
 * drops them.  Both moves are compare-and-swap, so each job runs once.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/ipc.h"
#include "storage/shm_mq.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "server/pool.h"
#include "server/server.h"

/* Twice this many small jobs fit a queue, so sending one to a busy executor never stalls. */
#define MAX_PIPELINE 16
#define SMALL_JOB 4096

#define SLOW_JOB_MS 5
#define RESTART_MS 1000

/* Who may run a job, and the jobs waiting for them, oldest first. */
typedef struct Lane
{
	const char *kind;
	dlist_head waiting;
	struct Executor *executors;
	int count;
} Lane;

typedef struct Executor
{
	Lane *lane;
	TimestampTz started_at;
	dsm_segment *segment; /* NULL while there is no worker */
	Channel *channel;
	BackgroundWorkerHandle *worker;
	shm_mq_handle *jobs;
	shm_mq_handle *replies;
	bool is_ready;

	dlist_head sent; /* the jobs that await a reply, in order */
	int sent_count;
	uint64 last_number;
	Job *half_sent;			/* the last of them, if the queue was full */
	TimestampTz busy_since; /* with the first of them */

	Answer *reply; /* the one being received */
	size_t received;
} Executor;

static Executor executors[1 + MAX_READERS];
static int executor_count;
static Lane writes = {.kind = "writer"};
static Lane reads = {.kind = "reader"};
static TimestampTz now;

static void
terminate_executors(int code, Datum unused)
{
	for (int i = 0; i < executor_count; i++)
		if (executors[i].worker != NULL)
			TerminateBackgroundWorker(executors[i].worker);
}

static void
init_lane(Lane *lane, int count)
{
	dlist_init(&lane->waiting);
	lane->executors = &executors[executor_count];
	lane->count = count;
	executor_count += count;
	for (int i = 0; i < count; i++)
		lane->executors[i].lane = lane;
}

void
pool_init(void)
{
	init_lane(&writes, 1);
	init_lane(&reads, http_readers);
	before_shmem_exit(terminate_executors, 0);
}

static void
report_no_slot(void)
{
	static bool was_reported = false;

	if (!was_reported)
		ereport(WARNING, errmsg("pg_schemareg could not start all of its workers"),
				errhint("It needs %d of max_worker_processes. Raise that, or lower "
						"schemareg.http_readers.",
						1 + executor_count));
	was_reported = true;
}

static void
start_executor(Executor *executor)
{
	MemoryContext outer = MemoryContextSwitchTo(TopMemoryContext);
	dsm_segment *segment = dsm_create(sizeof(Channel), 0);
	Channel *channel = dsm_segment_address(segment);
	BackgroundWorker worker = server_worker(executor->lane->kind, "schemareg_executor_main");
	shm_mq *jobs = shm_mq_create(channel->jobs, QUEUE_SIZE);
	shm_mq *replies = shm_mq_create(channel->replies, QUEUE_SIZE);

	pg_atomic_init_u64(&channel->claimed, 0);
	channel->is_writer = executor->lane == &writes;
	shm_mq_set_sender(jobs, MyProc);
	shm_mq_set_receiver(replies, MyProc);
	worker.bgw_main_arg = UInt32GetDatum(dsm_segment_handle(segment));
	worker.bgw_notify_pid = MyProcPid;

	executor->started_at = now;
	if (RegisterDynamicBackgroundWorker(&worker, &executor->worker))
	{
		executor->segment = segment;
		executor->channel = channel;
		executor->jobs = shm_mq_attach(jobs, segment, executor->worker);
		executor->replies = shm_mq_attach(replies, segment, executor->worker);
		dlist_init(&executor->sent);
	}
	else
	{
		dsm_detach(segment);
		report_no_slot();
	}
	MemoryContextSwitchTo(outer);
}

static Job *
pop_sent(Executor *executor)
{
	Assert(executor->sent_count > 0);
	executor->sent_count--;
	return dlist_container(Job, node, dlist_pop_head_node(&executor->sent));
}

/*
 * Put the jobs after number "last_kept" back at the front of the lane.
 */
static void
requeue_after(Executor *executor, uint64 last_kept)
{
	while (executor->sent_count > 0)
	{
		Job *job = dlist_tail_element(Job, node, &executor->sent);

		if (job->header.number <= last_kept)
			break;
		dlist_delete(&job->node);
		executor->sent_count--;
		dlist_push_head(&executor->lane->waiting, &job->node);
	}
}

/*
 * Only the job that the executor had started is lost with it.
 */
static void
bury_executor(Executor *executor)
{
	requeue_after(executor, pg_atomic_read_u64(&executor->channel->claimed));
	while (executor->sent_count > 0)
	{
		Job *job = pop_sent(executor);

		job->done(job, answer_failure(NULL, 503, "The request's worker was stopped. Try again."));
	}
	if (executor->reply != NULL)
		answer_release(executor->reply);
	shm_mq_detach(executor->jobs);
	shm_mq_detach(executor->replies);
	dsm_detach(executor->segment);
	pfree(executor->worker);
	*executor = (Executor){.lane = executor->lane, .started_at = executor->started_at};
}

static void
take_piece(Executor *executor, const char *piece, size_t size)
{
	if (executor->reply == NULL)
	{
		executor->reply = answer_allocate((const ReplyHeader *) piece);
		executor->received = 0;
		piece += sizeof(ReplyHeader);
		size -= sizeof(ReplyHeader);
	}

	Answer *answer = executor->reply;

	Assert(executor->received + size <= answer->header.body_length);
	memcpy(answer->body + executor->received, piece, size);
	executor->received += size;
	if (executor->received < answer->header.body_length)
		return;

	Job *job = pop_sent(executor);

	executor->reply = NULL;
	executor->busy_since = now;
	if (answer->header.needs_writer)
	{
		answer_release(answer);
		dlist_push_tail(&writes.waiting, &job->node);
	}
	else
		job->done(job, answer);
}

/*
 * Called again with the same job for as long as the queue is full.
 */
static void
send_job(Executor *executor, Job *job)
{
	shm_mq_iovec parts[] = {{(char *) &job->header, sizeof(JobHeader)},
							{job->payload, job->length}};
	bool is_sent = shm_mq_sendv(executor->jobs, parts, 2, true, true) == SHM_MQ_SUCCESS;

	executor->half_sent = is_sent ? NULL : job;
}

static bool
is_slow(const Executor *executor)
{
	return executor->sent_count > 0 &&
		   TimestampDifferenceExceeds(executor->busy_since, now, SLOW_JOB_MS);
}

static void
take_back_unstarted(Executor *executor)
{
	uint64 first = dlist_head_element(Job, node, &executor->sent)->header.number;

	/* This fails unless the executor is still at the first job. */
	if (pg_atomic_compare_exchange_u64(&executor->channel->claimed, &first, executor->last_number))
		requeue_after(executor, first);
}

static void
tend_executor(Executor *executor)
{
	Size size;
	void *piece;
	shm_mq_result result;

	if (executor->segment == NULL)
	{
		if (now < executor->started_at ||
			TimestampDifferenceExceeds(executor->started_at, now, RESTART_MS))
			start_executor(executor);
		return;
	}
	if (executor->half_sent != NULL)
		send_job(executor, executor->half_sent);
	while ((result = shm_mq_receive(executor->replies, &size, &piece, true)) == SHM_MQ_SUCCESS)
		take_piece(executor, piece, size);

	if (result == SHM_MQ_DETACHED)
		bury_executor(executor);
	else if (!executor->is_ready)
		executor->is_ready = shm_mq_get_sender(shm_mq_get_queue(executor->replies)) != NULL;
	else if (executor->sent_count > 1 && executor->half_sent == NULL && is_slow(executor))
		take_back_unstarted(executor);
}

static Executor *
choose_executor(const Lane *lane, const Job *job)
{
	Executor *best = NULL;
	int limit = job->length <= SMALL_JOB ? MAX_PIPELINE : 1;

	for (Executor *next = lane->executors; next < lane->executors + lane->count; next++)
		if (next->is_ready && next->sent_count < limit && next->half_sent == NULL && !is_slow(next))
		{
			best = next;
			limit = next->sent_count;
		}
	return best;
}

static void
dispatch(Lane *lane)
{
	while (!dlist_is_empty(&lane->waiting))
	{
		Job *job = dlist_head_element(Job, node, &lane->waiting);
		Executor *executor = choose_executor(lane, job);

		if (executor == NULL && now < job->header.deadline)
			return;
		dlist_delete(&job->node);
		if (executor == NULL)
		{
			job->done(job, answer_failure(NULL, 503,
										  "No %s was free within schemareg.http_wait_timeout. "
										  "Try again.",
										  lane->kind));
			continue;
		}
		Assert(executor->half_sent == NULL && executor->sent_count < MAX_PIPELINE);
		if (executor->sent_count++ == 0)
			executor->busy_since = now;
		job->header.number = ++executor->last_number;
		dlist_push_tail(&executor->sent, &job->node);
		send_job(executor, job);
	}
}

void
pool_submit(Job *job)
{
	dlist_push_tail(&reads.waiting, &job->node);
}

static long
lane_due_in(Lane *lane)
{
	long due_in = RESTART_MS;

	for (int i = 0; i < lane->count; i++)
		if (lane->executors[i].sent_count > 1)
			due_in = SLOW_JOB_MS;
	if (dlist_is_empty(&lane->waiting))
		return due_in;

	Job *oldest = dlist_head_element(Job, node, &lane->waiting);

	return Min(due_in, TimestampDifferenceMilliseconds(now, oldest->header.deadline));
}

long
pool_run(void)
{
	now = GetCurrentTimestamp();
	for (int i = 0; i < executor_count; i++)
		tend_executor(&executors[i]);
	dispatch(&writes);
	dispatch(&reads);
	return Min(lane_due_in(&writes), lane_due_in(&reads));
}

bool
pool_is_ready(void)
{
	for (int i = 0; i < reads.count; i++)
		if (reads.executors[i].is_ready)
			return writes.executors[0].is_ready;
	return false;
}

int
pool_waiting_jobs(void)
{
	int count = 0;
	dlist_iter iter;

	dlist_foreach (iter, &reads.waiting)
		count++;
	dlist_foreach (iter, &writes.waiting)
		count++;
	return count;
}
