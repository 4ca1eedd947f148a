/* A steady load under a short retention, with what the engine holds printed as it goes. */
#include <glib/gstdio.h>
#include <inttypes.h>
#include <stdio.h>

#include "engine/runtime/db.h"
#include "proto/client/message.h"
#include "proto/json.h"
#include "proto/subjects.h"
#include "proto/times.h"
#include "tools/bench/asking.h"
#include "tools/bench/measures.h"

enum { STARTS_PER_SECOND = 1000, SAMPLES = 6, SAMPLE_SECONDS = 20 };

static const char *const definitions[] = {
    "{'type':'child','steps':[{'name':'a','subject':'bench.echo'}]}",
    ("{'type':'parent','steps':[{'name':'a','subject':'bench.echo'},"
     "{'name':'b','wait':'go'},{'name':'c','workflow':'child'}]}"),
    NULL,
};

/* Signals the run too, at its first step. */
static void work(natsConnection *nats, natsSubscription *commands G_GNUC_UNUSED, natsMsg *command,
                 void *unused G_GNUC_UNUSED)
{
    const char *id = sc_message_header(command, SC_HEADER_INSTANCE_ID);
    g_autofree char *signal = g_strdup_printf("{\"instance_id\":\"%s\",\"name\":\"go\"}", id);
    natsConnection_PublishString(nats, SC_SUBJECT_INSTANCES_SIGNAL, signal);
    natsConnection_PublishString(nats, natsMsg_GetReply(command), "\"synthetic\"");
    sc_message_free(command);
}

static void start_one(struct server *server, int64_t number)
{
    g_autofree char *body = g_strdup_printf("{\"type\":\"parent\",\"instance_id\":\"%" PRId64
                                            "\",\"labels\":{\"id\":\"%" PRId64 "\"}}",
                                            number, number);
    natsConnection_PublishString(server->nats, SC_SUBJECT_START, body);
}

static void print_size(const char *name, const char *path, const char *suffix)
{
    g_autofree char *file = g_strconcat(path, suffix, NULL);
    GStatBuf status;
    printf(" %s=%.1fMB", name, g_stat(file, &status) == 0 ? (double)status.st_size / 1e6 : 0);
}

static void print_stream(struct server *server)
{
    natsMsg *answer = NULL;
    natsConnection_RequestString(&answer, server->nats, "$JS.API.STREAM.INFO.STEPCHAIN_CATCH", "",
                                 5000);
    struct sc_span count =
        answer ? sc_json_follow(sc_message_body(answer), "/state/messages") : SC_NO_SPAN;
    printf(" stream=%.*s\n", SC_SPAN_ARGS(count));
    sc_message_free(answer);
}

static bool print_sample(struct server *server, const char *path, struct sc_error *error)
{
    struct db *db = db_open_reader(path, error);
    if (!db)
        return false;
    db_begin(db);
    db_rows tables =
        db_query(db, "SELECT name FROM sqlite_schema WHERE type = 'table'", DB_NO_VALUES);
    while (db_next(&tables)) {
        g_autofree char *sql = g_strconcat("SELECT count(*) FROM ", db_text(&tables, 0), NULL);
        printf(" %s=%" PRId64, db_text(&tables, 0), db_scalar(db, sql, DB_NO_VALUES));
    }
    bool sound = db_commit(db, error);
    db_close(db);
    print_size("file", path, "");
    print_size("wal", path, "-wal");
    print_stream(server);
    return sound;
}

static bool keep_starting(struct server *server, const char *path, struct sc_error *error)
{
    int64_t began_ns = sc_monotonic_ns(), started = 0;
    for (int sample = 1; sample <= SAMPLES; sample++) {
        for (; started < (int64_t)sample * SAMPLE_SECONDS * STARTS_PER_SECOND; started++) {
            if (sc_monotonic_ns() < began_ns + started * SC_SECOND / STARTS_PER_SECOND)
                nats_Sleep(5);
            start_one(server, started);
        }
        printf("%3d s:", sample * SAMPLE_SECONDS);
        if (!print_sample(server, path, error))
            return false;
    }
    return true;
}

bool measure_retention(const struct trials *trials, struct sc_error *error)
{
    g_autoptr(server_t) server = server_start_empty(
        (struct launch){.data_dir = trials->fill.data_dir, .retention = "10s"}, error);
    if (!server || !define_workflows(server, definitions, error))
        return false;
    natsSubscription *commands = NULL;
    natsConnection_Subscribe(&commands, server->nats, "bench.echo", work, NULL);
    g_autofree char *path = database_path(server->data_dir);
    bool measured = keep_starting(server, path, error);
    natsSubscription_Destroy(commands);
    return measured;
}
