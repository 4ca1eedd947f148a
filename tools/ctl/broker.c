#include "tools/ctl/broker.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/file.h>
#include <unistd.h>

#include "tools/common/places.h"

void broker_choose(struct broker *broker, const char *nats_url, const char *data_dir)
{
    g_autofree char *url_path = data_dir ? private_url_path(data_dir) : NULL;
    const char *from_environment = g_getenv("NATS_URL");
    /* A server that is starting has no URL yet, and another folder's is not the one meant. */
    bool means_folder = url_path && (is_private_url(from_environment) ||
                                     access(url_path, F_OK) == 0 || errno == EACCES);
    *broker = (struct broker){0};
    if (nats_url)
        broker->url = g_strdup(nats_url);
    else if (from_environment && *from_environment && !means_folder)
        broker->url = g_strdup(from_environment);
    else
        broker->data_dir = data_dir ? g_strdup(data_dir) : default_data_dir();
}

static bool fail_without_private_server(const struct broker *broker, const char *evidence,
                                        struct sc_error *error)
{
    return sc_fail(error, SC_CODE_UNAVAILABLE,
                   "no server is running on the data folder %s%s; start `engine-server` on it, "
                   "or name another server with --data DIR or --nats URL",
                   broker->data_dir, evidence);
}

static bool engine_runs_on(const char *data_dir)
{
    g_autofree char *path = g_build_filename(data_dir, "engine.db.lock", NULL);
    int lock = open(path, O_RDONLY | O_CLOEXEC);
    if (lock < 0)
        return false;
    bool held = flock(lock, LOCK_SH | LOCK_NB) != 0;
    close(lock);
    return held;
}

/* A server that restarts may give its broker another port and secret. */
static bool read_private_url(struct broker *broker, struct sc_error *error)
{
    g_free(broker->url);
    broker->url = private_url(broker->data_dir);
    if (broker->url)
        return true;
    g_autofree char *path = private_url_path(broker->data_dir);
    if (access(path, R_OK) != 0 && errno == EACCES)
        return sc_fail(error, SC_CODE_INVALID,
                       "may not read %s; run this as the folder's owner, or give --nats URL", path);
    if (engine_runs_on(broker->data_dir))
        return sc_fail(error, SC_CODE_UNAVAILABLE,
                       "the server on the data folder %s has no private broker; name the one that "
                       "it uses with --nats URL or NATS_URL",
                       broker->data_dir);
    return fail_without_private_server(broker, "", error);
}

static natsConnection *connect_to(struct broker *broker, struct sc_error *error)
{
    natsOptions *options = sc_link_options(broker->url, "engine-ctl", error);
    if (!options)
        return NULL;
    natsOptions_SetSendAsap(options, true);
    natsOptions_SetFailRequestsOnDisconnect(options, true);
    natsConnection *nats = sc_access_connect(options, broker->url, &broker->access, error);
    natsOptions_Destroy(options);
    broker->inbox_prefix = sc_inbox_prefix(broker->url, &broker->access);
    if (nats && !sc_permits_inboxes(nats, &broker->inbox_prefix, error))
        g_clear_pointer(&nats, natsConnection_Destroy);
    return nats;
}

static void disconnect(struct broker *broker)
{
    g_clear_pointer(&broker->notices, natsSubscription_Destroy);
    g_clear_pointer(&broker->nats, natsConnection_Destroy);
}

/* The old connection is kept until there is a new one: it may know other members of a cluster. */
static bool connect_anew(struct broker *broker, struct sc_error *error)
{
    if (broker->data_dir && !read_private_url(broker, error))
        return false;
    natsConnection *nats = connect_to(broker, error);
    if (nats) {
        disconnect(broker);
        broker->nats = nats;
        return true;
    }
    if (broker->data_dir)
        return fail_without_private_server(broker, " (the broker that it last had is gone)", error);
    if (error->code == SC_CODE_UNAVAILABLE)
        return sc_fail(error, SC_CODE_UNAVAILABLE,
                       "no server is running: %s; start the broker and `engine-server`, or correct "
                       "--nats or NATS_URL",
                       error->message);
    return false;
}

bool broker_reach(struct broker *broker, struct sc_error *error)
{
    if (!sc_link_is_up(broker->nats) && !connect_anew(broker, error))
        return false;
    /* If this fails, polling finds what the notices would have told. */
    if (broker->notices_subject && !broker->notices)
        natsConnection_SubscribeSync(&broker->notices, broker->nats, broker->notices_subject);
    return true;
}

void broker_release(struct broker *broker)
{
    disconnect(broker);
    g_free(broker->data_dir);
    g_free(broker->url);
}
