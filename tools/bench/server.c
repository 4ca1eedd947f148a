#include "tools/bench/server.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "proto/client/link.h"
#include "tools/common/places.h"

enum { NAP_MS = 5 };

static void end_with_parent(void *unused G_GNUC_UNUSED)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

static bool spawn(struct server *server, const struct launch *launch, const char *log_path,
                  struct sc_error *error)
{
    g_autofree char *path = built_path(launch->program ? launch->program : REAL_SERVER);
    const char *roles = launch->roles ? launch->roles : "engine";
    const char *retention = launch->retention ? launch->retention : "3650d";
    const char *const arguments[] = {path,  "--data",      launch->data_dir, "--role",
                                     roles, "--retention", retention,        NULL};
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

struct server *server_start(struct launch launch, struct sc_error *error)
{
    g_autoptr(server_t) server = g_new0(struct server, 1);
    server->data_dir = launch.data_dir;
    g_autofree char *log_path = g_build_filename(launch.data_dir, "bench.log", NULL);
    bool serves = spawn(server, &launch, log_path, error) &&
                  await_readiness(server, log_path, error) &&
                  connect_to(server, launch.data_dir, error);
    return serves ? g_steal_pointer(&server) : NULL;
}

struct server *server_start_empty(struct launch launch, struct sc_error *error)
{
    g_autoptr(temp_folder_t) folder = temp_folder_new(launch.data_dir, error);
    launch.data_dir = folder;
    struct server *server = folder ? server_start(launch, error) : NULL;
    if (server)
        server->own_folder = g_steal_pointer(&folder);
    return server;
}

static void end_by(struct server *server, int signal)
{
    natsConnection_Destroy(server->nats);
    if (server->process != 0) {
        kill(server->process, signal);
        waitpid(server->process, NULL, 0);
    }
    g_clear_pointer(&server->own_folder, temp_folder_free);
    g_free(server);
}

void server_stop(struct server *server)
{
    end_by(server, SIGTERM);
}

void server_kill(struct server *server)
{
    end_by(server, SIGKILL);
}
