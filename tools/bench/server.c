#include "tools/bench/server.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "proto/answer.h"
#include "proto/times.h"
#include "tools/common/places.h"

enum { ANSWER_PATIENCE_MS = 120000, NAP_MS = 20 };

static void end_with_parent(void *unused G_GNUC_UNUSED)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

static bool spawn(struct server *server, const char *program, const char *data_dir,
                  const char *retention, const char *log_path, struct sc_error *error)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self);
    g_autofree char *path = g_build_filename(folder, program, NULL);
    const char *const arguments[] = {path,     "--data",      data_dir,  "--role",
                                     "engine", "--retention", retention, NULL};
    g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "NATS_URL");
    int log = open(log_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (log < 0)
        return sc_fail(error, SC_CODE_INVALID, "cannot write %s: %s", log_path, g_strerror(errno));
    g_autoptr(GError) fault = NULL;
    bool spawned =
        g_spawn_async_with_fds(NULL, (char **)arguments, environment, G_SPAWN_DO_NOT_REAP_CHILD,
                               end_with_parent, NULL, &server->process, -1, log, log, &fault);
    close(log);
    return spawned || sc_fail(error, SC_CODE_UNAVAILABLE, "%s", fault->message);
}

static bool await_readiness(struct server *server, const char *log_path, struct sc_error *error)
{
    for (;; nats_Sleep(NAP_MS)) {
        bool has_ended = waitpid(server->process, NULL, WNOHANG) != 0;
        g_autofree char *log = NULL;
        g_file_get_contents(log_path, &log, NULL, NULL);
        if (has_ended) {
            server->process = 0;
            return sc_fail(error, SC_CODE_UNAVAILABLE, "the server ended: %s", log ? log : "");
        }
        if (log && strstr(log, "ready: "))
            return true;
    }
}

static bool connect_to(struct server *server, const char *data_dir, struct sc_error *error)
{
    g_autofree char *url = private_url(data_dir);
    if (!url)
        return sc_fail(error, SC_CODE_UNAVAILABLE, "the server has no private broker");
    natsOptions *options = sc_link_options(url, "engine-bench", error);
    if (!options)
        return false;
    server->nats = sc_link_connect(options, url, error);
    natsOptions_Destroy(options);
    return server->nats != NULL;
}

struct server *server_start(const char *program, const char *data_dir, const char *retention,
                            struct sc_error *error)
{
    g_autoptr(server_t) server = g_new0(struct server, 1);
    g_autofree char *log_path = g_build_filename(data_dir, "bench.log", NULL);
    bool serves = spawn(server, program, data_dir, retention, log_path, error) &&
                  await_readiness(server, log_path, error) && connect_to(server, data_dir, error);
    return serves ? g_steal_pointer(&server) : NULL;
}

void server_stop(struct server *server)
{
    natsConnection_Destroy(server->nats);
    if (server->process != 0) {
        kill(server->process, SIGTERM);
        waitpid(server->process, NULL, 0);
    }
    g_free(server);
}

struct sc_span server_ask(struct server *server, const char *subject, const char *body,
                          struct sc_arena *arena, struct sc_error *error)
{
    natsMsg *reply = NULL;
    natsStatus status =
        natsConnection_RequestString(&reply, server->nats, subject, body, ANSWER_PATIENCE_MS);
    if (status != NATS_OK) {
        sc_error_set(error, SC_CODE_UNAVAILABLE, "%s: %s", subject, natsStatus_GetText(status));
        return SC_NO_SPAN;
    }
    struct sc_span answer = sc_span_of(sc_arena_copy(arena, sc_message_body(reply)));
    natsMsg_Destroy(reply);
    return sc_answer_check(&answer, error) || sc_fail_within(error, "%s", body) ? answer
                                                                                : SC_NO_SPAN;
}

int64_t server_cpu_ns(const struct server *server)
{
    clockid_t clock;
    struct timespec used = {0};
    if (clock_getcpuclockid(server->process, &clock) == 0)
        clock_gettime(clock, &used);
    return used.tv_sec * SC_SECOND + used.tv_nsec;
}
