/*
 * listener.c
 *	  The worker that owns the sockets: wait, handle signals, move everything on.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "catalog/pg_database.h"
#include "commands/dbcommands.h"
#include "miscadmin.h"
#include "postmaster/interrupt.h"
#include "storage/ipc.h"
#include "storage/latch.h"
#include "storage/lwlock.h"
#include "storage/shmem.h"
#include "tcop/tcopprot.h"
#include "utils/guc.h"
#include "utils/memutils.h"
#include "utils/syscache.h"
#include "utils/wait_event.h"

#include "server/cache.h"
#include "server/connection.h"
#include "server/endpoint.h"
#include "server/exchange.h"
#include "server/auth/jwks.h"
#include "server/auth/login.h"
#include "server/server.h"

#define RETRY_MS 500

/* The postmaster starts a worker again unless it exits with 0. */
#define EXIT_TO_RESTART 1

static bool
database_takes_connections(void)
{
	StartTransactionCommand();

	Oid database = get_database_oid(http_database, true);
	HeapTuple row = SearchSysCacheCopy1(DATABASEOID, ObjectIdGetDatum(database));
	bool is_usable = row != NULL && ((Form_pg_database) GETSTRUCT(row))->datallowconn;

	CommitTransactionCommand();
	return is_usable;
}

static void
wait_for_database(void)
{
	BackgroundWorkerInitializeConnection(NULL, NULL, 0);
	if (database_takes_connections())
		return;
	ereport(WARNING,
			errmsg("pg_schemareg is waiting for database \"%s\", which does not exist or takes no "
				   "connections",
				   http_database),
			errhint("Create it, or correct schemareg.database and restart the server."));
	while (!database_takes_connections())
	{
		(void) WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, RETRY_MS,
						 PG_WAIT_EXTENSION);
		ResetLatch(MyLatch);
		CHECK_FOR_INTERRUPTS();
	}
}

/*
 * A failure to connect is fatal, and a process connects only once.  So a flag
 * tells the next listener that this one failed, and that one waits for the
 * database instead of failing again each second.
 */
static void
connect_to_database(void)
{
	bool is_found;

	LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);

	bool *is_connecting = ShmemInitStruct("pg_schemareg listener", sizeof(bool), &is_found);

	LWLockRelease(AddinShmemInitLock);
	if (is_found && *is_connecting)
	{
		*is_connecting = false;
		wait_for_database();
		proc_exit(EXIT_TO_RESTART);
	}
	*is_connecting = true;
	BackgroundWorkerInitializeConnection(http_database, NULL, 0);
	*is_connecting = false;
}

static void
reload(void)
{
	ConfigReloadPending = false;
	ProcessConfigFile(PGC_SIGHUP);
	freshness_note_reload();
	cache_trim();
	jwks_load();
	if (endpoint_reload())
		return;
	ereport(LOG, errmsg("pg_schemareg is restarting its listener with the new settings"));
	proc_exit(EXIT_TO_RESTART);
}

static WaitEventSet *
create_wait_set(void)
{
#if PG_VERSION_NUM >= 170000
	WaitEventSet *events = CreateWaitEventSet(NULL, 3);
#else
	WaitEventSet *events = CreateWaitEventSet(TopMemoryContext, 3);
#endif

	AddWaitEventToSet(events, WL_LATCH_SET, PGINVALID_SOCKET, MyLatch, NULL);
	AddWaitEventToSet(events, WL_EXIT_ON_PM_DEATH, PGINVALID_SOCKET, NULL, NULL);
	return events;
}

static struct MHD_Daemon *
open_endpoint(WaitEventSet *events)
{
	struct MHD_Daemon *daemon = endpoint_open();

	if (daemon != NULL)
		AddWaitEventToSet(events, WL_SOCKET_READABLE,
						  MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, NULL,
						  NULL);
	return daemon;
}

/*
 * One round of work.  Gives the milliseconds that may pass before the next.
 */
static long
serve(struct MHD_Daemon *daemon)
{
	MHD_UNSIGNED_LONG_LONG library_due_in;

	MHD_run(daemon);
	connections_close_idle();

	long due_in = pool_run();
	long logins_due_in = login_run();

	if (exchanges_were_resumed())
		return 0;
	if (logins_due_in >= 0)
		due_in = Min(due_in, logins_due_in);
	if (MHD_get_timeout(daemon, &library_due_in) == MHD_YES && (long) library_due_in < due_in)
		due_in = (long) library_due_in;
	return due_in;
}

void
schemareg_listener_main(Datum unused)
{
	pqsignal(SIGHUP, SignalHandlerForConfigReload);
	pqsignal(SIGINT, SIG_IGN);
	pqsignal(SIGTERM, die);
	BackgroundWorkerUnblockSignals();
	connect_to_database();
	freshness_init();
	cache_init();
	login_init();
	pool_init();

	WaitEventSet *events = create_wait_set();
	MemoryContext round =
		AllocSetContextCreate(TopMemoryContext, "schemareg round", ALLOCSET_DEFAULT_SIZES);
	struct MHD_Daemon *daemon = NULL;

	MemoryContextSwitchTo(round);
	jwks_load();
	for (;;)
	{
		MemoryContextSwitchTo(round);
		MemoryContextReset(round);
		ResetLatch(MyLatch);
		CHECK_FOR_INTERRUPTS();
		if (ConfigReloadPending)
			reload();
		if (daemon == NULL)
			daemon = open_endpoint(events);

		/* This also keeps an idle listener from holding up the invalidation queue. */
		endpoint_check_exposure();

		long due_in = daemon != NULL ? serve(daemon) : RETRY_MS;
		WaitEvent event;

		(void) WaitEventSetWait(events, due_in, &event, 1, PG_WAIT_EXTENSION);
	}
}
