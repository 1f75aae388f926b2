/*
 * tls.c
 *	  Loads certificates and verifies clients' ones.
 *
 * libmicrohttpd cannot change its certificates, so each session is given ours
 * in place of the library's, and keeps them alive through a reload.
 */
#include "postgres.h"

#include <gnutls/x509.h>

#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "server/server.h"
#include "server/tls.h"

/* From libpq/libpq.h, which would make Kerberos's headers a requirement of the build. */
extern bool check_ssl_key_file_permissions(const char *ssl_key_file, bool isServerStart);

typedef struct Certificates
{
	int references;
	gnutls_certificate_credentials_t credentials;
	bool is_mutual;
} Certificates;

static Certificates *current = NULL;

static void
release(Certificates *certificates)
{
	if (certificates == NULL || --certificates->references > 0)
		return;
	gnutls_certificate_free_credentials(certificates->credentials);
	pfree(certificates);
}

static bool
report_file(const char *what, const char *path, int error)
{
	ereport(
		WARNING, errcode(ERRCODE_CONFIG_FILE_ERROR),
		errmsg("pg_schemareg could not load %s \"%s\": %s", what, path, gnutls_strerror(error)));
	return false;
}

/*
 * GnuTLS gives the number of items that it found in a list.
 */
static bool
check_list(const char *what, const char *path, int count)
{
	return count > 0 || report_file(what, path, count < 0 ? count : GNUTLS_E_NO_CERTIFICATE_FOUND);
}

static bool
load_files(gnutls_certificate_credentials_t credentials)
{
	const char *key_file = http_key_file[0] != '\0' ? http_key_file : http_cert_file;

	if (!check_ssl_key_file_permissions(key_file, false))
		return false;

	int result = gnutls_certificate_set_x509_key_file(credentials, http_cert_file, key_file,
													  GNUTLS_X509_FMT_PEM);

	if (result < 0)
		return report_file("the certificate, or the key for", http_cert_file, result);
	if (http_ca_file[0] == '\0')
		return true;

	result = gnutls_certificate_set_x509_trust_file(credentials, http_ca_file, GNUTLS_X509_FMT_PEM);
	if (!check_list("the authorities", http_ca_file, result))
		return false;
	if (http_crl_file[0] == '\0')
		return true;

	result = gnutls_certificate_set_x509_crl_file(credentials, http_crl_file, GNUTLS_X509_FMT_PEM);
	return check_list("the revocation list", http_crl_file, result);
}

bool
tls_load(void)
{
	Certificates *loaded = MemoryContextAlloc(TopMemoryContext, sizeof(Certificates));

	*loaded = (Certificates){.references = 1, .is_mutual = http_ca_file[0] != '\0'};
	if (gnutls_certificate_allocate_credentials(&loaded->credentials) < 0)
		ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"));
	if (!load_files(loaded->credentials))
	{
		release(loaded);
		return false;
	}
	release(current);
	current = loaded;
	return true;
}

static void
use_current(TlsPeer *peer)
{
	if (gnutls_credentials_set(peer->session, GNUTLS_CRD_CERTIFICATE, current->credentials) < 0)
		ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"));
	current->references++;
	release(peer->certificates);
	peer->certificates = current;
	peer->verified_until = DT_NOBEGIN;
}

void
tls_peer_open(TlsPeer *peer, gnutls_session_t session)
{
	peer->session = session;
	use_current(peer);

	/* The handshake goes on without one, for health checks and for an error that can be read. */
	if (current->is_mutual)
		gnutls_certificate_server_set_request(session, GNUTLS_CERT_REQUEST);
}

void
tls_peer_close(TlsPeer *peer)
{
	release(peer->certificates);
}

/*
 * GnuTLS gives a name in the syntax of RFC 4514: a backslash before each special
 * character, \00 for a zero byte, and # before the hex of what is not text.
 */
static bool
unescape_name(const char *escaped, char name[NAMEDATALEN])
{
	size_t length = 0;

	if (escaped[0] == '#')
		return false;
	for (const char *c = escaped; *c != '\0'; c++)
	{
		if (*c == '\\' && (*++c == '\0' || isxdigit((unsigned char) *c)))
			return false;
		if (length == NAMEDATALEN - 1)
			return false;
		name[length++] = *c;
	}
	name[length] = '\0';
	return length > 0;
}

/*
 * A name that is repeated, holds a zero byte or is too long for a role could be misread.
 */
static bool
read_name(TlsPeer *peer, const gnutls_datum_t *der)
{
	gnutls_x509_crt_t certificate;
	char escaped[2 * NAMEDATALEN];
	size_t length = sizeof(escaped);
	size_t unused = 0;

	if (gnutls_x509_crt_init(&certificate) < 0)
		return false;

	bool is_clear =
		gnutls_x509_crt_import(certificate, der, GNUTLS_X509_FMT_DER) == 0 &&
		gnutls_x509_crt_get_dn_by_oid(certificate, GNUTLS_OID_X520_COMMON_NAME, 0, 0, escaped,
									  &length) == 0 &&
		length == strlen(escaped) && unescape_name(escaped, peer->name) &&
		gnutls_x509_crt_get_dn_by_oid(certificate, GNUTLS_OID_X520_COMMON_NAME, 1, 0, NULL,
									  &unused) == GNUTLS_E_REQUESTED_DATA_NOT_AVAILABLE;

	if (is_clear)
		peer->verified_until =
			time_t_to_timestamptz(gnutls_x509_crt_get_expiration_time(certificate));
	else
		peer->name[0] = '\0';
	gnutls_x509_crt_deinit(certificate);
	return is_clear;
}

static const char *
verify_chain(gnutls_session_t session)
{
	gnutls_typed_vdata_st purpose = {GNUTLS_DT_KEY_PURPOSE_OID,
									 (unsigned char *) GNUTLS_KP_TLS_WWW_CLIENT, 0};
	unsigned int status;

	if (gnutls_certificate_verify_peers(session, &purpose, 1, &status) < 0)
		return "The client certificate cannot be read.";
	if (status & GNUTLS_CERT_REVOKED)
		return "The client certificate is revoked.";
	if (status & (GNUTLS_CERT_EXPIRED | GNUTLS_CERT_NOT_ACTIVATED))
		return "The client certificate has expired, or is not valid yet.";
	if (status & GNUTLS_CERT_PURPOSE_MISMATCH)
		return "The client certificate is not meant for clients.";
	return status == 0 ? NULL : "The client certificate is not from a trusted authority.";
}

const char *
tls_peer_verify(TlsPeer *peer, TimestampTz now)
{
	if (peer->session == NULL)
		return NULL;
	if (peer->certificates != current)
		use_current(peer);
	if (now < peer->verified_until)
		return NULL;

	unsigned int count;
	const gnutls_datum_t *chain = gnutls_certificate_get_peers(peer->session, &count);

	peer->name[0] = '\0';
	if (!current->is_mutual)
		return NULL;
	if (chain == NULL)
		return http_require_client_cert ? "A client certificate is required." : NULL;

	const char *refusal = verify_chain(peer->session);

	if (refusal == NULL && !read_name(peer, chain))
		return "The client certificate needs one common name, of at most 63 bytes.";
	return refusal;
}
