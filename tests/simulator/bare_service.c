#include "tests/simulator/bare_service.h"

#include "engine/intake/catch.h"
#include "tests/support/machine.h"

extern const char engine_store_schema_sql[];

struct route {
    char *subject; /* or, with a listener, up to its first * */
    request_handler *handler;
    service_listener *listener;
};

struct service bare;

/* ---- The database ---- */

bool bare_open_disk(struct sc_error *error)
{
    bare.host.data_dir = g_dir_make_tmp("stepchain-bare-XXXXXX", NULL);
    if (!bare.host.data_dir)
        return sc_fail(error, SC_CODE_UNAVAILABLE, "cannot make a temporary folder");
    g_autofree char *path = g_build_filename(bare.host.data_dir, "engine.db", NULL);
    bare.db = db_open_writer(path, (const char *const[]){engine_store_schema_sql, NULL}, error);
    if (bare.db)
        db_script(bare.db,
                  "PRAGMA temp_store = MEMORY; BEGIN; UPDATE engine SET inbox_token = 'inbox'");
    /* The open files last without their names, so a crash leaves nothing behind. Nor can the engine
     * then find that the disk is low. */
    remove_tree(bare.host.data_dir);
    return bare.db != NULL;
}

void bare_begin_trial(void)
{
    db_run(bare.db, "SAVEPOINT trial", DB_NO_VALUES);
}

void bare_end_trial(void)
{
    db_script(bare.db, "ROLLBACK TO trial; RELEASE trial");
}

WRAP(void, db_begin, struct db *db)
{
    db_run(db, "SAVEPOINT turn", DB_NO_VALUES);
}

bool real_db_commit(struct db *db, struct sc_error *error) __asm__("__real_db_commit");

WRAP(bool, db_commit, struct db *db, struct sc_error *error)
{
    db_run(db, "RELEASE turn", DB_NO_VALUES);
    return db_is_sound(db) || real_db_commit(db, error);
}

/* ---- Routes ---- */

static const struct route *route_for(const char *subject)
{
    for (unsigned i = 0; i < bare.routes->len; i++) {
        const struct route *route = &g_array_index(bare.routes, struct route, i);
        size_t fixed = strcspn(route->subject, "*");
        if (route->subject[fixed]
                ? strncmp(subject, route->subject, fixed) == 0 && strchr(subject + fixed, '.')
                : g_str_equal(subject, route->subject))
            return route;
    }
    return NULL;
}

bool bare_hear(natsMsg *message, natsMsg **reply)
{
    const struct route *route = route_for(natsMsg_GetSubject(message));
    *reply = NULL;
    if (route && route->listener) {
        route->listener(bare.engine, message);
    } else if (route) {
        struct request request;
        request_open(&request, message, bare.db, BARE_MAX_PAYLOAD);
        *reply = request_reply(&request, route->handler(bare.engine, &request));
        request_close(&request);
    }
    return route != NULL;
}

static void release_route(void *route)
{
    g_free(((struct route *)route)->subject);
}

void service_route(struct service *service, const char *subject, request_handler *handler)
{
    g_array_append_vals(service->routes, &(struct route){g_strdup(subject), handler, NULL}, 1);
}

void service_route_urgent(struct service *service, const char *subject, request_handler *handler)
{
    service_route(service, subject, handler);
}

void service_route_query(struct service *service, const char *subject, request_handler *handler)
{
    service_route(service, subject, handler);
}

void service_listen(struct service *service, const char *subject, service_listener *listener,
                    void *context G_GNUC_UNUSED)
{
    g_array_append_vals(service->routes, &(struct route){g_strdup(subject), NULL, listener}, 1);
}

/* ---- The rest of the service ---- */

struct service *service_open(struct host *host G_GNUC_UNUSED, const struct service_role *role,
                             void *context, struct sc_error *error G_GNUC_UNUSED)
{
    bare.role = role;
    bare.engine = context;
    bare.timers = (struct timers){0};
    bare.routes = g_array_new(false, false, sizeof(struct route));
    g_array_set_clear_func(bare.routes, release_route);
    return &bare;
}

bool service_start(struct service *service G_GNUC_UNUSED, struct sc_error *error G_GNUC_UNUSED)
{
    return true;
}

void service_stop(struct service *service)
{
    timers_release(&service->timers);
}

void service_close(struct service *service)
{
    g_array_unref(service->routes);
}

/* Only the start makes a call, which changes no row. */
bool service_call(struct service *service, service_work *work, void *argument)
{
    service->role->turn_begins(service->engine);
    work(argument, service->db);
    return true;
}

size_t service_max_payload(const struct service *service G_GNUC_UNUSED)
{
    return BARE_MAX_PAYLOAD;
}

struct db *service_db(const struct service *service)
{
    return service->db;
}

void service_send(struct service *service, natsMsg *message)
{
    if (message)
        service->send(message);
}

void service_set_timer(struct service *service, struct timer *timer, int64_t due_ns)
{
    timers_set(&service->timers, timer, due_ns);
}

/* ---- The catch ---- */

struct catch *catch_open(struct engine *engine G_GNUC_UNUSED)
{
    return NULL;
}

void catch_read_first(struct catch *catch G_GNUC_UNUSED)
{
}

void catch_start(struct catch *catch G_GNUC_UNUSED)
{
    if (bare.read_stream_soon)
        bare.read_stream_soon();
}

void catch_again(struct catch *catch, unsigned link G_GNUC_UNUSED)
{
    catch_start(catch);
}

void catch_close(struct catch *catch G_GNUC_UNUSED)
{
}
