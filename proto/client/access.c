#include "proto/client/access.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "proto/buffer.h"
#include "proto/client/link.h"
#include "proto/client/nkey.h"
#include "proto/client/servers.h"
#include "proto/names.h"
#include "proto/random.h"

static void fill(const char **member, const char *variable)
{
    const char *value = getenv(variable);
    if (!*member && value && *value)
        *member = value;
}

void sc_access_fill_from_environment(struct sc_access *access)
{
#define FILL(member, option, variable, ...) fill(&access->member, variable);
    SC_ACCESS_SETTINGS(FILL)
}

/* `access` with the URL's credentials in place of its own. The arena owns what is new. */
static bool settle(const char *url, struct sc_access *access, struct sc_arena *arena,
                   struct sc_error *error)
{
    struct sc_servers servers = {0};
    if (url && !sc_servers_read(url, &servers, arena, error))
        return false;
    if (servers.user || servers.token) {
        access->user = servers.user;
        access->password = servers.password;
        access->token = servers.token;
    } else if (access->user && !access->password && !access->token) {
        /* As the nats CLI takes it. */
        access->token = access->user;
        access->user = NULL;
    }
    return true;
}

struct sc_inbox sc_inbox_prefix(const char *url, const struct sc_access *access)
{
    SC_ARENA(arena);
    struct sc_access settled = *access;
    struct sc_error told_on_connecting;
    struct sc_inbox prefix = {"_INBOX"};
    if (access->inbox_prefix)
        snprintf(prefix.text, SC_INBOX_PREFIX_BYTES_MAX + 1, "%s", access->inbox_prefix);
    else if (settle(url, &settled, &arena, &told_on_connecting) && settled.user &&
             !sc_name_fault(settled.user))
        snprintf(prefix.text, sizeof prefix.text, "_INBOX.%s", settled.user);
    return prefix;
}

struct sc_inbox sc_inbox_new(const struct sc_inbox *prefix)
{
    char token[24 + 1];
    sc_random_hex(token, sizeof token);
    struct sc_inbox inbox;
    snprintf(inbox.text, sizeof inbox.text, "%.*s.%s", SC_INBOX_PREFIX_BYTES_MAX, prefix->text,
             token);
    return inbox;
}

/* A file's name is left out where it looks like what the file should hold. */
static bool check_file(const char *option, const char *path, struct sc_error *error)
{
    if (!path || access(path, R_OK) == 0)
        return true;
    const char *cause = strerror(errno);
    if (strstr(path, "-----") || sc_nkey_find_seed(path))
        return sc_fail(error, SC_CODE_INVALID, "%s takes the name of a file, not its content",
                       option);
    return sc_fail(error, SC_CODE_INVALID, "%s: cannot read %s: %s", option, path, cause);
}

static const char *combination_fault(const struct sc_access *access)
{
    if (access->password && !access->user)
        return "a password needs a user: give --user or NATS_USER";
    if (access->user && access->token)
        return "give a user and a password, or a token, but not both";
    if (access->creds && access->nkey)
        return "give --creds (NATS_CREDS) or --nkey (NATS_NKEY), but not both";
    if (!access->tlscert != !access->tlskey)
        return "a client certificate needs both --tlscert (NATS_CERT) and --tlskey (NATS_KEY)";
    if (access->inbox_prefix && (sc_subject_fault(access->inbox_prefix) ||
                                 strlen(access->inbox_prefix) > SC_INBOX_PREFIX_BYTES_MAX))
        return "--inbox-prefix (NATS_INBOX_PREFIX) must be a subject of up to 100 bytes with no "
               "wildcard, such as _INBOX.billing";
    return NULL;
}

static bool check(const struct sc_access *access, struct sc_error *error)
{
    const char *fault = combination_fault(access);
    if (fault)
        return sc_fail(error, SC_CODE_INVALID, "%s", fault);
#define CHECK_FILE(member, option, variable, placeholder, is_file, help)                           \
    (!(is_file) || check_file("--" option " (" variable ")", access->member, error)) &&
    return SC_ACCESS_SETTINGS(CHECK_FILE) true;
}

/* libnats writes these into its greeting's JSON as they are. */
static const char *escaped(const char *text, struct sc_arena *arena)
{
    SC_BUFFER(string);
    sc_buffer_add_string(&string, text);
    return text && !string.failed
               ? sc_arena_copy(arena, (struct sc_span){string.text + 1, string.length - 2})
               : NULL;
}

static bool took(natsStatus status, const char *what, struct sc_error *error)
{
    return status == NATS_OK ||
           sc_fail(error, SC_CODE_INVALID, "%s (%s)", what, sc_link_cause(status).text);
}

static bool add_key(natsOptions *options, const struct sc_access *access, struct sc_error *error)
{
    const char *path = access->creds ? access->creds : access->nkey;
    return !path || sc_nkey_use(options, path, access->creds != NULL, error);
}

static bool add_tls(natsOptions *options, const struct sc_access *access, struct sc_error *error)
{
    return (!access->tlsca || took(natsOptions_LoadCATrustedCertificates(options, access->tlsca),
                                   "--tlsca (NATS_CA) must hold certificates in PEM", error)) &&
           (!access->tlscert ||
            took(natsOptions_LoadCertificatesChain(options, access->tlscert, access->tlskey),
                 "--tlscert (NATS_CERT) and --tlskey (NATS_KEY) must be a certificate and its key, "
                 "in PEM with no passphrase",
                 error)) &&
           (!(access->tlsca || access->tlscert) ||
            took(natsOptions_SetSecure(options, true), "cannot use TLS", error));
}

natsConnection *sc_access_connect(natsOptions *options, const char *url,
                                  const struct sc_access *access, struct sc_error *error)
{
    SC_ARENA(arena);
    struct sc_access settled = *access;
    bool ready = settle(url, &settled, &arena, error) && check(&settled, error) &&
                 took(natsOptions_SetUserInfo(options, escaped(settled.user, &arena),
                                              escaped(settled.password, &arena)),
                      "cannot use the password", error) &&
                 took(natsOptions_SetToken(options, escaped(settled.token, &arena)),
                      "cannot use the token", error) &&
                 took(natsOptions_SetCustomInboxPrefix(options, sc_inbox_prefix(url, access).text),
                      "cannot use the inbox prefix", error) &&
                 add_key(options, &settled, error) && add_tls(options, &settled, error);
    return ready ? sc_link_connect(options, url, error) : NULL;
}
