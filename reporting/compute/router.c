#include "reporting/compute/router.h"

#include <unistd.h>

#include "engine/runtime/connection.h"
#include "proto/answer.h"
#include "proto/bounds.h"
#include "proto/client/message.h"
#include "proto/subjects.h"
#include "proto/times.h"
#include "reporting/compute/command.h"

enum { PROBE_TIMEOUT_MS = 2000 };

/* For which an app that was there is taken to be restarting. */
static const int64_t absence_grace_ns = 5 * SC_MINUTE;

struct router {
    struct connection *connection;
    const char *const *apps;
    char *description;

    /* Of each app that was found on another node: when it was first missed since, or 0. Only the
     * thread that hears commands uses it. */
    GHashTable *missed_since_ns;
};

static void reply(struct router *router, natsMsg *request, const char *body,
                  const char *const *headers)
{
    const char *inbox = natsMsg_GetReply(request);
    if (inbox && !sc_subject_fault(inbox))
        connection_publish(router->connection,
                           sc_message_new(inbox, NULL, sc_span_of(body), headers));
}

/* A command that names no app goes to sql, which says what is wrong with it. */
static const char *app_of(struct sc_span command, struct sc_arena *arena)
{
    struct sc_error ignored;
    const char *app = command.text && sc_json_validate(&command, SC_MESSAGE_DEPTH_MAX, &ignored)
                          ? sc_json_text(sc_json_member(command, "app"), arena)
                          : NULL;
    return app && !sc_name_fault(app) ? app : SQL_APP;
}

/* A worker turns away what is no command, and that is answer enough. */
static bool is_served(struct router *router, const char *app, const char *subject)
{
    if (g_strv_contains(router->apps, app))
        return true;
    natsMsg *answer = NULL;
    bool served = natsConnection_RequestString(&answer, connection_nats(router->connection),
                                               subject, "", PROBE_TIMEOUT_MS) == NATS_OK;
    sc_message_free(answer);
    if (served)
        g_hash_table_insert(router->missed_since_ns, g_strdup(app), g_new0(int64_t, 1));
    return served;
}

static bool may_return(struct router *router, const char *app)
{
    int64_t *since_ns = g_hash_table_lookup(router->missed_since_ns, app);
    if (since_ns && *since_ns == 0)
        *since_ns = sc_monotonic_ns();
    return since_ns && sc_monotonic_ns() - *since_ns < absence_grace_ns;
}

static void pass_on(struct router *router, natsMsg *command, const char *subject)
{
    const char **names = NULL;
    int count = 0;
    natsMsgHeader_Keys(command, &names, &count);
    g_autofree const char **headers = g_new0(const char *, 2 * (size_t)count + 1);
    for (size_t i = 0; i < (size_t)count; i++) {
        headers[2 * i] = names[i];
        headers[2 * i + 1] = sc_message_header(command, names[i]);
    }
    connection_publish(router->connection, sc_message_new(subject, natsMsg_GetReply(command),
                                                          sc_message_body(command), headers));
    free((void *)names);
}

static void turn_away(struct router *router, natsMsg *command, const char *app)
{
    g_autofree char *message =
        g_strdup_printf("no compute node has the app \"%s\"; a node gets it from a section [app "
                        "%s] of its --config file",
                        app, app);
    const char *const failed[] = {SC_HEADER_OUTCOME, "failed", SC_HEADER_MESSAGE, message, NULL};
    const char *const busy[] = {SC_HEADER_OUTCOME, "busy", NULL};
    reply(router, command, "", may_return(router, app) ? busy : failed);
}

static void route(natsConnection *nats G_GNUC_UNUSED, natsSubscription *subscription G_GNUC_UNUSED,
                  natsMsg *command, void *context)
{
    struct router *router = context;
    SC_ARENA(arena);
    const char *app = app_of(sc_message_body(command), &arena);
    const char *subject = sc_arena_printf(&arena, COMPUTE_APP_PREFIX "%s", app);
    if (is_served(router, app, subject))
        pass_on(router, command, subject);
    else
        turn_away(router, command, app);
    sc_message_free(command);
}

static char *describe(const char *const *apps, int slots)
{
    cJSON *node = sc_answer_new();
    sc_add_text(node, "host", g_get_host_name());
    sc_add_integer(node, "pid", getpid());
    sc_add_instant(node, "serving_since", sc_wall_clock_ns());
    sc_add_integer(node, "slots", slots);
    cJSON_AddItemToObject(node, "apps",
                          cJSON_CreateStringArray(apps, (int)g_strv_length((GStrv)apps)));
    return sc_json_finish(node);
}

static void answer_roll_call(natsConnection *nats G_GNUC_UNUSED,
                             natsSubscription *subscription G_GNUC_UNUSED, natsMsg *request,
                             void *context)
{
    struct router *router = context;
    reply(router, request, router->description, NULL);
    sc_message_free(request);
}

struct router *router_open(struct host *host, const char *const *apps, int slots,
                           struct sc_error *error)
{
    struct connection *connection =
        connection_open(host, (struct connection_settings){.role = "compute"}, error);
    if (!connection)
        return NULL;
    struct router *router = g_new(struct router, 1);
    *router = (struct router){connection, apps, describe(apps, slots),
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    connection_share(connection, COMPUTE_SUBJECT_SUBMIT, "workers", route, router);
    connection_subscribe(connection, COMPUTE_SUBJECT_NODES, answer_roll_call, router);
    connection_flush(connection);
    return router;
}

void router_close(struct router *router)
{
    if (!router)
        return;
    connection_close(router->connection);
    g_hash_table_unref(router->missed_since_ns);
    g_free(router->description);
    g_free(router);
}
