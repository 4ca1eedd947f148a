#include "engine/runtime/host.h"

#include "engine/runtime/log.h"
#include "proto/client/client.h"
#include "proto/client/message.h"
#include "proto/times.h"

static const int64_t connect_pause_ns = 25 * SC_MILLISECOND;
static const int64_t quiet_wait_ns = SC_SECOND;

static void halt(struct host *host, const struct sc_error *fault, bool may_pass)
{
    g_mutex_lock(&host->lock);
    if (!host->halted || (host->only_suspended && !fault)) {
        host->fault = fault ? *fault : (struct sc_error){0};
        host->only_suspended = may_pass;
    }
    host->halted = true;
    g_cond_broadcast(&host->changed);
    g_mutex_unlock(&host->lock);
}

void host_halt(struct host *host, const struct sc_error *fault)
{
    halt(host, fault, false);
}

void host_suspend(struct host *host, const struct sc_error *fault)
{
    halt(host, fault, true);
}

bool host_resume(struct host *host, struct sc_error *cause)
{
    g_mutex_lock(&host->lock);
    bool resumes = host->only_suspended;
    if (resumes) {
        *cause = host->fault;
        host->fault.code = SC_CODE_NONE;
        host->halted = host->only_suspended = false;
    }
    g_mutex_unlock(&host->lock);
    return resumes;
}

void host_forget_missed(struct host *host)
{
    while (host->missed.length > 0)
        sc_message_free(g_queue_pop_head(&host->missed));
}

bool host_wait(struct host *host, int64_t timeout_ns)
{
    int64_t until_us = g_get_monotonic_time() + timeout_ns / 1000;
    g_mutex_lock(&host->lock);
    while (!host->halted && g_cond_wait_until(&host->changed, &host->lock, until_us))
        continue;
    bool halted = host->halted;
    g_mutex_unlock(&host->lock);
    return halted;
}

/* After an attempt that has failed with *error: says whether to make another, once it is time. */
static bool await_broker(struct host *host, const char *role, int64_t began_ns, bool *said,
                         const struct sc_error *error)
{
    if (error->code != SC_CODE_UNAVAILABLE)
        return false;
    if (!*said && sc_monotonic_ns() - began_ns >= quiet_wait_ns) {
        log_warning(role, "%s; waiting for it", error->message);
        *said = true;
    }
    return !host_wait(host, *said ? 8 * connect_pause_ns : connect_pause_ns);
}

natsConnection *host_connect(struct host *host, const char *role, natsOptions *options,
                             struct sc_error *error)
{
    int64_t began_ns = sc_monotonic_ns();
    bool said = false;
    natsConnection *connection;
    do
        connection = sc_access_connect(options, host->nats_url, &host->access, error);
    while (!connection && await_broker(host, role, began_ns, &said, error));
    return connection;
}

/* A role tries again and again, so the same complaint is logged once a minute. libnats calls all
 * such handlers on one thread. */
static bool is_news(const char *complaint)
{
    static struct {
        unsigned hash;
        int64_t quiet_until_ns;
    } told[61];
    unsigned hash = g_str_hash(complaint), slot = hash % G_N_ELEMENTS(told);
    int64_t now_ns = sc_monotonic_ns();
    if (told[slot].hash == hash && now_ns < told[slot].quiet_until_ns)
        return false;
    told[slot].hash = hash;
    told[slot].quiet_until_ns = now_ns + SC_MINUTE;
    return true;
}

void host_log_complaint(natsConnection *nats, natsSubscription *subscription G_GNUC_UNUSED,
                        natsStatus status, void *role)
{
    const char *cause = "";
    natsConnection_GetLastError(nats, &cause);
    struct sc_error complaint;
    sc_error_set(&complaint, SC_CODE_UNAVAILABLE, "NATS: %s %s", natsStatus_GetText(status), cause);
    if (is_news(complaint.message))
        log_warning(role, "%s", complaint.message);
}

struct sc_client *host_connect_client(struct host *host, const char *role, struct sc_error *error)
{
    int64_t began_ns = sc_monotonic_ns();
    bool said = false;
    struct sc_client *client;
    for (enum sc_status status;
         (status = sc_client_open(host->nats_url, &host->access, host_log_complaint, (void *)role,
                                  &client)) != SC_OK;) {
        sc_error_set(error, status == SC_UNAVAILABLE ? SC_CODE_UNAVAILABLE : SC_CODE_INVALID, "%s",
                     sc_last_error());
        if (!await_broker(host, role, began_ns, &said, error))
            break;
    }
    return client;
}
