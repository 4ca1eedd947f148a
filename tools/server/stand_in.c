#include "tools/server/stand_in.h"

#include "engine/runtime/connection.h"
#include "engine/runtime/log.h"
#include "engine/runtime/presence.h"
#include "engine/runtime/request.h"
#include "proto/alerts.h"
#include "proto/client/message.h"
#include "proto/reports.h"
#include "proto/schedules.h"
#include "proto/subjects.h"

enum { MISSED_BYTES_MAX = 64 << 20, MISSED_BYTES_EACH = 512, ENDINGS_MAX = 16 };

/* Not the subjects of commands, for which no responder is the right answer. */
static const struct {
    enum role_id id;
    const char *name, *prefix, *endings[ENDINGS_MAX];
} roles[] = {
    {ROLE_ENGINE,
     "engine",
     SC_WORKFLOW_PREFIX,
     {"start", "trigger", "status", "events.*", "steps.*", "definitions.*", "instances.*",
      "dispatch.*", "stats.*", "workers.*", "refused.*"}},
    {ROLE_REPORTING,
     "reporting",
     SC_REPORTING_PREFIX,
     {"ops.*", "definitions.*", "instances.*", "results.*", "files.*"}},
    {ROLE_SCHEDULER, "scheduler", SC_SCHEDULER_PREFIX, {"jobs.*", "calendars.*"}},
    {ROLE_ALERTS, "alerts", SC_ALERTS_PREFIX, {"rules.*", "history", "status"}},
};

struct stand_in {
    struct host *host;
    struct connection *connection;
    struct presence *claims[G_N_ELEMENTS(roles)];
    GStringChunk *subjects;
    size_t missed_bytes;
    bool has_overflowed;
};

static size_t weight_of(natsMsg *message)
{
    return (size_t)natsMsg_GetDataLength(message) + MISSED_BYTES_EACH;
}

static void refuse(const struct stand_in *stand_in, natsMsg *message)
{
    if (!natsMsg_GetReply(message))
        return;
    struct request request;
    request_open(&request, message, NULL, 0);
    sc_error_set(&request.error, SC_CODE_UNAVAILABLE,
                 "the server's disk is full or failing; work resumes by itself once it can write");
    connection_publish(stand_in->connection, request_reply(&request, false));
    request_close(&request);
}

static void hear(natsConnection *nats G_GNUC_UNUSED, natsSubscription *subscription G_GNUC_UNUSED,
                 natsMsg *message, void *context)
{
    struct stand_in *stand_in = context;
    const char *subject = natsMsg_GetSubject(message);
    if (!g_str_equal(subject, SC_SUBJECT_START) &&
        !g_str_equal(subject, SC_SUBJECT_STEP_COMPLETED)) {
        refuse(stand_in, message);
    } else if (stand_in->missed_bytes < MISSED_BYTES_MAX) {
        refuse(stand_in, message);
        stand_in->missed_bytes += weight_of(message);
        g_queue_push_tail(&stand_in->host->missed, g_steal_pointer(&message));
    } else if (!stand_in->has_overflowed) {
        /* No answer is the true one: the stream's copy may take effect. */
        stand_in->has_overflowed = true;
        log_warning("server", "memory holds no more starts and answers by event; further ones are "
                              "left to the broker's stream");
    }
    sc_message_free(message);
}

static bool stand_in_for(struct stand_in *stand_in, size_t role, struct sc_error *error)
{
    g_autofree char *presence = g_strconcat(roles[role].prefix, "presence", NULL);
    stand_in->claims[role] =
        presence_claim(stand_in->host, roles[role].name,
                       g_string_chunk_insert(stand_in->subjects, presence), error);
    for (const char *const *end = roles[role].endings; stand_in->claims[role] && *end; end++) {
        g_autofree char *subject = g_strconcat(roles[role].prefix, *end, NULL);
        connection_subscribe(stand_in->connection, subject, hear, stand_in);
    }
    return stand_in->claims[role] != NULL;
}

struct stand_in *stand_in_open(struct host *host, const struct options *options,
                               struct sc_error *error)
{
    struct stand_in *stand_in = g_new(struct stand_in, 1);
    *stand_in = (struct stand_in){.host = host, .subjects = g_string_chunk_new(256)};
    for (const GList *link = host->missed.head; link; link = link->next)
        stand_in->missed_bytes += weight_of(link->data);
    stand_in->connection = connection_open(
        host, (struct connection_settings){.role = "server", .ordered = true}, error);
    bool sound = stand_in->connection != NULL;
    for (size_t role = 0; sound && role < G_N_ELEMENTS(roles); role++)
        sound = !options->runs[roles[role].id] || stand_in_for(stand_in, role, error);
    if (!sound) {
        stand_in_close(stand_in);
        return NULL;
    }
    connection_flush(stand_in->connection);
    return stand_in;
}

void stand_in_close(struct stand_in *stand_in)
{
    if (!stand_in)
        return;
    connection_close(stand_in->connection);
    for (size_t role = 0; role < G_N_ELEMENTS(roles); role++)
        presence_release(stand_in->claims[role]);
    g_string_chunk_free(stand_in->subjects);
    g_free(stand_in);
}
