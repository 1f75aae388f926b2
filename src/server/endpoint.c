/*
 * endpoint.c
 *	  Binds the address in the settings, and starts libmicrohttpd without threads.
 */
#include "postgres.h"

#include <sys/resource.h>
#include <unistd.h>

#include "access/xact.h"
#include "common/ip.h"
#include "utils/acl.h"
#include "utils/memutils.h"

#include "server/connection.h"
#include "server/auth/credentials.h"
#include "server/endpoint.h"
#include "server/exchange.h"
#include "server/freshness.h"
#include "server/server.h"

/* For PostgreSQL's own files. */
#define RESERVED_DESCRIPTORS 128

#define TLS_PRIORITIES "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"

static char *first_settings = NULL;
static bool is_open = false;
static bool is_exposed = false;

/* Until the next reload. */
static bool has_reported = false;
static bool needs_reload = false;

static bool
uses_tls(void)
{
	return http_cert_file[0] != '\0';
}

/*
 * The settings that one listener cannot change.
 */
static char *
fixed_settings(void)
{
	return psprintf("%s %d %d %d %d", http_address, http_port, uses_tls(), http_readers,
					http_max_connections);
}

static void
report_failure(const char *cause)
{
	if (!has_reported)
		ereport(WARNING,
				errmsg("pg_schemareg could not listen on address \"%s\", port %d: %s", http_address,
					   http_port, cause),
				errhint("It starts once that is put right. A change of settings needs only a "
						"reload."));
	has_reported = true;
}

static bool
is_loopback(const struct sockaddr *address)
{
	if (address->sa_family == AF_INET6)
		return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *) address)->sin6_addr);
	return ntohl(((const struct sockaddr_in *) address)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

static int
bind_socket(const struct addrinfo *address)
{
	int on = 1;
	int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) == 0 &&
		bind(fd, address->ai_addr, address->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0)
		return fd;
	report_failure(strerror(errno));
	if (fd >= 0)
		close(fd);
	return -1;
}

static int
open_socket(void)
{
	struct addrinfo hints = {.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM};
	struct addrinfo *addresses;
	const char *host = strcmp(http_address, "*") == 0 ? "0.0.0.0" : http_address;
	int error = getaddrinfo(host, psprintf("%d", http_port), &hints, &addresses);

	if (error != 0)
	{
		report_failure(gai_strerror(error));
		return -1;
	}
	is_exposed = !is_loopback(addresses->ai_addr);

	int fd = bind_socket(addresses);

	freeaddrinfo(addresses);
	return fd;
}

/*
 * The usual soft limit is 1,024 descriptors, for the sake of select(), which we do not use.
 */
static int
affordable_connections(void)
{
	struct rlimit files;
	int overhead = SPARE_CONNECTIONS + RESERVED_DESCRIPTORS;
	rlim_t wanted = http_max_connections + overhead;

	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = Max(files.rlim_cur, Min(wanted, files.rlim_max));
	setrlimit(RLIMIT_NOFILE, &files);
	if (files.rlim_cur >= wanted)
		return http_max_connections;

	int affordable = Max((int) files.rlim_cur - overhead, 1);

	ereport(WARNING,
			errmsg("the limit on open files leaves pg_schemareg %d HTTP connections", affordable));
	return affordable;
}

/*
 * The library will not start TLS without a source of certificates.  tls.c replaces this one.
 */
static int
offer_no_certificate(void)
{
	return -1;
}

static struct MHD_Daemon *
start_daemon(int fd)
{
	int limit = affordable_connections();
	struct MHD_OptionItem tls[] = {
		{MHD_OPTION_HTTPS_CERT_CALLBACK, 0, offer_no_certificate},
		{MHD_OPTION_HTTPS_PRIORITIES, 0, TLS_PRIORITIES},
		{MHD_OPTION_END, 0, NULL},
	};
	struct MHD_OptionItem options[] = {
		{MHD_OPTION_LISTEN_SOCKET, fd, NULL},
		{MHD_OPTION_CONNECTION_LIMIT, limit + SPARE_CONNECTIONS, NULL},
		{MHD_OPTION_CONNECTION_MEMORY_LIMIT, 2 * MAX_HEADER_SIZE, NULL},
		{MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1, NULL},
		{MHD_OPTION_NOTIFY_CONNECTION, (intptr_t) exchange_on_connection, NULL},
		{MHD_OPTION_URI_LOG_CALLBACK, (intptr_t) exchange_on_target, NULL},
		{MHD_OPTION_NOTIFY_COMPLETED, (intptr_t) exchange_on_completed, NULL},
		{uses_tls() ? MHD_OPTION_ARRAY : MHD_OPTION_END, 0, tls},
		{MHD_OPTION_END, 0, NULL},
	};
	unsigned int flags = MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | (uses_tls() ? MHD_USE_TLS : 0);
	struct MHD_Daemon *daemon = MHD_start_daemon(flags, 0, NULL, NULL, exchange_on_request, NULL,
												 MHD_OPTION_ARRAY, options, MHD_OPTION_END);

	if (daemon == NULL)
		ereport(ERROR, errmsg("pg_schemareg could not start libmicrohttpd %s", MHD_get_version()));
	connections_set_limit(limit);
	return daemon;
}

/*
 * Nothing is served with less protection than the settings ask for.
 */
static const char *
prepare_tls(void)
{
	if (!uses_tls())
		return http_ca_file[0] != '\0' || http_key_file[0] != '\0'
				   ? "TLS needs schemareg.http_cert_file"
				   : NULL;
	return tls_load() ? NULL : "its TLS files could not be loaded; reload when they can";
}

struct MHD_Daemon *
endpoint_open(void)
{
	if (first_settings == NULL)
		first_settings = MemoryContextStrdup(TopMemoryContext, fixed_settings());
	if (needs_reload)
		return NULL;

	const char *problem = prepare_tls();

	if (problem != NULL)
	{
		needs_reload = true;
		report_failure(problem);
		return NULL;
	}

	int fd = open_socket();

	if (fd < 0)
		return NULL;

	struct MHD_Daemon *daemon = start_daemon(fd);

	is_open = true;
	ereport(LOG, errmsg("pg_schemareg is serving database \"%s\" by %s on address \"%s\", port %d",
						http_database, uses_tls() ? "HTTPS" : "HTTP", http_address, http_port));
	return daemon;
}

bool
endpoint_reload(void)
{
	has_reported = needs_reload = false;
	if (first_settings != NULL && strcmp(first_settings, fixed_settings()) != 0)
		return false;
	if (!is_open || prepare_tls() == NULL)
		return true;
	if (uses_tls())
		ereport(WARNING, errmsg("pg_schemareg keeps the TLS files that it loaded before"));
	return uses_tls();
}

static bool
anonymous_can_write(void)
{
	MemoryContext outer = CurrentMemoryContext;

	if (uses_tls() && http_ca_file[0] != '\0' && http_require_client_cert)
		return false;
	StartTransactionCommand();

	bool can_write =
		role_has_rights_of(get_role_oid(http_anonymous_role, true), "schemareg_writer");

	CommitTransactionCommand();
	MemoryContextSwitchTo(outer);
	return can_write;
}

void
endpoint_check_exposure(void)
{
	static bool was_checked = false;
	static uint64 checked_at;
	static bool could_write = false;
	uint64 access = freshness_stamp().access;

	if (!is_exposed || (was_checked && access == checked_at))
		return;
	if (!was_checked && !uses_tls())
		ereport(WARNING,
				errmsg("pg_schemareg takes passwords without TLS on address \"%s\"", http_address),
				errhint("Set schemareg.http_cert_file and schemareg.http_key_file."));

	bool can_write = anonymous_can_write();

	if (can_write && !could_write)
		ereport(WARNING,
				errmsg("anyone who can reach address \"%s\" can change the schema registry",
					   http_address),
				errhint("Unset schemareg.http_anonymous_role, or name a role that can only read."));
	was_checked = true;
	checked_at = access;
	could_write = can_write;
}
