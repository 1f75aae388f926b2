/*
 * server.c
 *	  Defines the HTTP server's settings and registers its listener.
 */
#include "postgres.h"

#include <limits.h>

#include "miscadmin.h"
#include "utils/guc.h"

#include "server/pool.h"
#include "server/server.h"
#include "server/auth/token.h"

char *http_database;
char *http_address;
int http_port;
char *http_anonymous_role;
char *http_allowed_origins;
int http_readers;
int http_max_connections;
int http_cache_kb;
int http_idle_timeout_ms;
int http_wait_timeout_ms;
int http_statement_timeout_ms;
char *http_cert_file;
char *http_key_file;
char *http_ca_file;
char *http_crl_file;
bool http_require_client_cert;
bool http_console;
char *oauth_issuer;
char *oauth_audience;
char *oauth_jwks;
char *oauth_claim;
char *oauth_roles;

#define DAY_MS (24 * 60 * 60 * 1000)

static const struct
{
	const char *name;
	char **value;
	const char *initial;
	const char *description;
	GucStringCheckHook check;
} text_settings[] = {
	{"schemareg.http_address", &http_address, "127.0.0.1", "The address to serve HTTP on."},
	{"schemareg.http_anonymous_role", &http_anonymous_role, "",
	 "The role of a request without credentials."},
	{"schemareg.http_allowed_origins", &http_allowed_origins, "",
	 "The web origins whose pages may change the registry."},
	{"schemareg.http_cert_file", &http_cert_file, "",
	 "The server's certificate chain. Setting it turns TLS on."},
	{"schemareg.http_key_file", &http_key_file, "", "The private key of the server's certificate."},
	{"schemareg.http_ca_file", &http_ca_file, "",
	 "The authorities that sign clients' certificates. Setting it turns mutual TLS on."},
	{"schemareg.http_crl_file", &http_crl_file, "", "The list of revoked client certificates."},
	{"schemareg.oauth_issuer", &oauth_issuer, "", "The issuer that a bearer token must name."},
	{"schemareg.oauth_audience", &oauth_audience, "",
	 "The audience that a bearer token must name."},
	{"schemareg.oauth_jwks", &oauth_jwks, "", "The JWKS file with the issuer's public keys."},
	{"schemareg.oauth_claim", &oauth_claim, "sub", "The claim that names a token's holder."},
	{"schemareg.oauth_roles", &oauth_roles, "",
	 "The role for each value of that claim, as value=role pairs.", token_check_roles},
};

static const struct
{
	const char *name;
	int *value;
	int initial;
	int min;
	int max;
	int unit;
	const char *description;
} number_settings[] = {
	{"schemareg.http_port", &http_port, 8081, 1, 65535, 0, "The port to serve HTTP on."},
	{"schemareg.http_readers", &http_readers, 2, 1, MAX_READERS, 0,
	 "The number of workers that run reads."},
	{"schemareg.http_max_connections", &http_max_connections, 2048, 8, 100000, 0,
	 "The number of HTTP connections past which the longest idle is closed."},
	{"schemareg.http_cache_size", &http_cache_kb, 32 * 1024, 0, MAX_KILOBYTES, GUC_UNIT_KB,
	 "The memory for cached HTTP answers."},
	{"schemareg.http_idle_timeout", &http_idle_timeout_ms, 30000, 100, DAY_MS, GUC_UNIT_MS,
	 "How long a client has to start a request, to send it, or to take the answer."},
	{"schemareg.http_wait_timeout", &http_wait_timeout_ms, 10000, 10, DAY_MS, GUC_UNIT_MS,
	 "How long a request waits for a worker or a lock."},
	{"schemareg.http_statement_timeout", &http_statement_timeout_ms, 60000, 10, DAY_MS, GUC_UNIT_MS,
	 "How long a request may run."},
};

static void
define_settings(void)
{
	/* Only a preloaded library may define a setting that needs a restart. */
	DefineCustomStringVariable(
		"schemareg.database", "The database whose registry is served over HTTP.", NULL,
		&http_database, "",
		process_shared_preload_libraries_in_progress ? PGC_POSTMASTER : PGC_SIGHUP, 0, NULL, NULL,
		NULL);
	for (size_t i = 0; i < lengthof(text_settings); i++)
		DefineCustomStringVariable(text_settings[i].name, text_settings[i].description, NULL,
								   text_settings[i].value, text_settings[i].initial, PGC_SIGHUP, 0,
								   text_settings[i].check, NULL, NULL);
	for (size_t i = 0; i < lengthof(number_settings); i++)
		DefineCustomIntVariable(number_settings[i].name, number_settings[i].description, NULL,
								number_settings[i].value, number_settings[i].initial,
								number_settings[i].min, number_settings[i].max, PGC_SIGHUP,
								number_settings[i].unit, NULL, NULL, NULL);
	DefineCustomBoolVariable("schemareg.http_require_client_cert",
							 "Whether mutual TLS refuses a client without a certificate.", NULL,
							 &http_require_client_cert, true, PGC_SIGHUP, 0, NULL, NULL, NULL);
	DefineCustomBoolVariable("schemareg.http_console", "Whether the web console is served.", NULL,
							 &http_console, true, PGC_SIGHUP, 0, NULL, NULL, NULL);
}

BackgroundWorker
server_worker(const char *kind, const char *function)
{
	BackgroundWorker worker = {
		.bgw_flags = BGWORKER_SHMEM_ACCESS | BGWORKER_BACKEND_DATABASE_CONNECTION,
		.bgw_start_time = BgWorkerStart_ConsistentState,
		.bgw_restart_time = BGW_NEVER_RESTART,
		.bgw_library_name = "pg_schemareg",
	};

	snprintf(worker.bgw_name, BGW_MAXLEN, "pg_schemareg %s", kind);
	strlcpy(worker.bgw_type, worker.bgw_name, BGW_MAXLEN);
	strlcpy(worker.bgw_function_name, function, BGW_MAXLEN);
	return worker;
}

void
server_init(void)
{
	define_settings();

	/* Nothing may write while pg_upgrade has the server running. */
	if (!process_shared_preload_libraries_in_progress || http_database[0] == '\0' ||
		IsBinaryUpgrade)
		return;

	BackgroundWorker listener = server_worker("listener", "schemareg_listener_main");

	listener.bgw_restart_time = 1;
	RegisterBackgroundWorker(&listener);
}
