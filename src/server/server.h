/*
 * server.h
 *	  The HTTP server's settings and workers.
 *
 * One listener owns the sockets and the response cache, and never waits for
 * SQL.  It starts the executors, which run the requests that it cannot answer.
 */
#ifndef SCHEMAREG_SERVER_H
#define SCHEMAREG_SERVER_H

#include "postmaster/bgworker.h"

/* A text that is not set is empty. */
extern char *http_database;
extern char *http_address;
extern int http_port;
extern char *http_anonymous_role;
extern char *http_allowed_origins;
extern int http_readers;
extern int http_max_connections;
extern int http_cache_kb;
extern int http_idle_timeout_ms;
extern int http_wait_timeout_ms;
extern int http_statement_timeout_ms;
extern char *http_cert_file;
extern char *http_key_file;
extern char *http_ca_file;
extern char *http_crl_file;
extern bool http_require_client_cert;
extern bool http_console;
extern char *oauth_issuer;
extern char *oauth_audience;
extern char *oauth_jwks;
extern char *oauth_claim;
extern char *oauth_roles;

/* Defines the settings and, when preloading with a database set, registers the listener. */
extern void server_init(void);

/* A worker that is not restarted, and appears as "pg_schemareg <kind>". */
extern BackgroundWorker server_worker(const char *kind, const char *function);

extern PGDLLEXPORT void schemareg_listener_main(Datum unused);
extern PGDLLEXPORT void schemareg_executor_main(Datum segment_handle);

#endif
