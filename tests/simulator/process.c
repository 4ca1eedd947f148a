/* It stands in for engine/runtime/service.c and the thread of engine/intake/catch.c. A turn is a
 * savepoint, which a kill rolls back. */
#include "tests/simulator/process.h"

#include "engine/engine.h"
#include "engine/intake/catch.h"
#include "engine/intake/copies.h"
#include "proto/client/link.h"
#include "proto/subjects.h"
#include "tests/simulator/model.h"
#include "tests/simulator/network.h"

extern const char engine_store_schema_sql[];

/* Of one life, in any trial. */
enum { TURNS_MAX = 5000 };

struct route {
    const char *subject; /* or, with a listener, up to its first * */
    request_handler *handler;
    service_listener *listener;
};

/* One of these is set. */
struct letter {
    struct packet *packet;
    void (*call)(void);
};

/* What a turn did, in order. It counts only if the turn commits. */
struct deed_done {
    struct packet *heard;
    struct sc_span answer;
    natsMsg *sent;
};

struct service {
    const struct service_role *role;
    struct engine *engine;
    struct timers timers;
    GArray *routes, *letters, *done;
    int64_t turn_due_ns;
    unsigned link, stream_read, turns;
    bool is_catching;
};

static struct host machine;
static struct db *db;
static struct service *living; /* NULL while the process is down */

/* ---- Turns ---- */

static void take_turn(void *context);

static void want_turn(int64_t due_ns)
{
    if (due_ns >= living->turn_due_ns)
        return;
    living->turn_due_ns = MAX(due_ns, sim.now_ns);
    at_instant(living->turn_due_ns, take_turn, NULL);
}

static void post(struct letter letter)
{
    if (!living)
        return;
    g_array_append_val(living->letters, letter);
    want_turn(sim.now_ns + below(3) * SC_MILLISECOND);
}

static natsMsg *message_of(const struct packet *packet)
{
    return sc_message_new(packet->subject, packet->reply,
                          sc_span_of(packet->body ? packet->body : ""),
                          (const char *const[]){packet->header, packet->header_value, NULL});
}

static const struct route *route_for(const char *subject)
{
    for (unsigned i = 0;; i++) {
        promise(i < living->routes->len, "the engine serves every subject");
        const struct route *route = &g_array_index(living->routes, struct route, i);
        size_t fixed = strcspn(route->subject, "*");
        if (route->subject[fixed]
                ? strncmp(subject, route->subject, fixed) == 0 && strchr(subject + fixed, '.')
                : g_str_equal(subject, route->subject))
            return route;
    }
}

static struct sc_span handle(const struct packet *packet)
{
    const struct route *route = route_for(packet->subject);
    natsMsg *message = message_of(packet), *reply = NULL;
    if (route->listener) {
        route->listener(living->engine, message);
    } else {
        struct request request;
        request_open(&request, message, db, service_max_payload(living));
        reply = request_reply(&request, route->handler(living->engine, &request));
        request_close(&request);
    }
    const char *answer = reply ? sc_arena_copy(&sim.memory, sc_message_body(reply)) : NULL;
    natsMsg_Destroy(message);
    natsMsg_Destroy(reply);
    return sc_span_of(answer);
}

static unsigned note_heard(struct packet *packet)
{
    g_array_append_vals(living->done, &(struct deed_done){.heard = packet}, 1);
    return living->done->len - 1;
}

static void deliver(struct letter letter)
{
    if (letter.call) {
        letter.call();
        return;
    }
    unsigned place = note_heard(letter.packet);
    struct sc_span answer = handle(letter.packet);
    g_array_index(living->done, struct deed_done, place).answer = answer;
}

static const char *kept(const char *text)
{
    return text ? sc_arena_copy(&sim.memory, sc_span_of(text)) : NULL;
}

static void let_out(natsMsg *message, bool is_published)
{
    const char *subject = kept(natsMsg_GetSubject(message));
    struct command command = {subject,
                              kept(natsMsg_GetReply(message)),
                              kept(sc_message_header(message, SC_HEADER_STEP_ID)),
                              kept(sc_message_header(message, SC_HEADER_INSTANCE_ID)),
                              sc_span_of(sc_arena_copy(&sim.memory, sc_message_body(message))),
                              0};
    if (command.step_id) {
        command.attempt =
            (int)g_ascii_strtoll(sc_message_header(message, SC_HEADER_ATTEMPT), NULL, 10);
        model_see_command(&command, is_published && network_is_up());
        if (is_published)
            network_carry_command(&command);
    } else if (g_str_has_prefix(subject, SC_FINISHED_PREFIX)) {
        model_see_end(command.body);
    } else if (is_published) {
        network_carry_echo((struct packet){.subject = subject, .body = command.body.text});
    }
}

/* False if the process died on the way. */
static bool let_turn_out(void)
{
    for (unsigned i = 0; i < living->done->len; i++) {
        natsMsg *sent = g_array_index(living->done, struct deed_done, i).sent;
        if (sent && g_str_has_prefix(natsMsg_GetSubject(sent), SC_FINISHED_PREFIX))
            model_foresee_end(sc_message_body(sent));
    }
    bool is_alive = true;
    for (unsigned i = 0; i < living->done->len; i++) {
        const struct deed_done *done = &g_array_index(living->done, struct deed_done, i);
        is_alive =
            is_alive && !(done->sent && fault_one_in(150, "kill between a commit and a send"));
        if (done->sent)
            let_out(done->sent, is_alive);
        else
            model_hear(done->heard, done->answer);
    }
    g_array_set_size(living->done, 0);
    model_see_commit();
    return is_alive;
}

static void take_turn(void *context G_GNUC_UNUSED)
{
    if (!living || living->turn_due_ns > sim.now_ns)
        return;
    living->turn_due_ns = TIMER_NEVER;
    promise(++living->turns < TURNS_MAX, "the engine rests when it has nothing to do");
    db_begin(db);
    living->role->turn_begins(living->engine);
    for (unsigned i = 0; i < living->letters->len; i++)
        deliver(g_array_index(living->letters, struct letter, i));
    g_array_set_size(living->letters, 0);
    while (timers_fire_one(&living->timers, sim.now_ns))
        continue;
    living->role->turn_ends(living->engine);

    bool commits = !fault_one_in(120, "kill before a commit");
    if (!commits)
        db_run(db, "ROLLBACK TO turn", DB_NO_VALUES);
    struct sc_error error;
    promise(db_commit(db, &error), error.message);
    if (commits && let_turn_out())
        want_turn(timers_next(&living->timers));
    else
        process_kill();
}

/* ---- What the engine calls ---- */

static void release_done(void *done)
{
    natsMsg_Destroy(((struct deed_done *)done)->sent);
}

struct service *service_open(struct host *host G_GNUC_UNUSED, const struct service_role *role,
                             void *context, struct sc_error *error G_GNUC_UNUSED)
{
    living = sim_new(struct service);
    *living = (struct service){
        .role = role,
        .engine = context,
        .routes = g_array_new(false, false, sizeof(struct route)),
        .letters = g_array_new(false, false, sizeof(struct letter)),
        .done = g_array_new(false, false, sizeof(struct deed_done)),
        .turn_due_ns = TIMER_NEVER,
    };
    g_array_set_clear_func(living->done, release_done);
    return living;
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
    g_array_unref(service->letters);
    g_array_unref(service->done);
    living = NULL;
}

void service_route(struct service *service, const char *subject, request_handler *handler)
{
    g_array_append_vals(service->routes, &(struct route){subject, handler, NULL}, 1);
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
    g_array_append_vals(service->routes, &(struct route){kept(subject), NULL, listener}, 1);
}

/* Only the start makes a call, which changes no row. */
bool service_call(struct service *service, service_work *work, void *argument)
{
    service->role->turn_begins(service->engine);
    work(argument, db);
    return true;
}

size_t service_max_payload(const struct service *service G_GNUC_UNUSED)
{
    return 1 << 20;
}

struct db *service_db(const struct service *service G_GNUC_UNUSED)
{
    return db;
}

void service_send(struct service *service, natsMsg *message)
{
    g_array_append_vals(service->done, &(struct deed_done){.sent = message}, 1);
}

void service_set_timer(struct service *service, struct timer *timer, int64_t due_ns)
{
    timers_set(&service->timers, timer, due_ns);
}

/* ---- The catch: it reads the stream from its beginning at each start ---- */

static void judge_the_stream(void)
{
    const GPtrArray *stream = network_stream();
    for (; living->stream_read < stream->len; living->stream_read++) {
        struct packet *packet = stream->pdata[living->stream_read];
        int64_t sequence = living->stream_read + 1;
        g_autoptr(GArray) copies = copies_new();
        g_array_append_vals(copies, &(struct copy){message_of(packet), sequence, sequence}, 1);
        note_heard(packet);
        copies_judge(living->engine, copies);
    }
    copies_caught_up(living->engine, living->link);
    copies_all_read(living->engine, sim.now_ns);
}

/* Its letter goes behind the originals. One that comes behind it waits for the next round. */
static void read_the_stream(void *service)
{
    if (service != living)
        return;
    living->is_catching = false;
    if (network_is_up()) {
        post((struct letter){.call = judge_the_stream});
        living->turn_due_ns = sim.now_ns;
        take_turn(NULL);
    }
}

void process_stream_grew(void)
{
    if (living && !living->is_catching) {
        living->is_catching = true;
        after_ms(below(200), read_the_stream, living);
    }
}

struct catch *catch_open(struct engine *engine G_GNUC_UNUSED)
{
    return NULL;
}

void catch_read_first(struct catch *catch G_GNUC_UNUSED)
{
}

void catch_start(struct catch *catch G_GNUC_UNUSED)
{
    process_stream_grew();
}

void catch_again(struct catch *catch G_GNUC_UNUSED, unsigned link)
{
    living->link = link;
    process_stream_grew();
}

void catch_close(struct catch *catch G_GNUC_UNUSED)
{
}

/* ---- Life ---- */

static void boot(void *context G_GNUC_UNUSED)
{
    trace("the engine starts");
    struct engine_settings settings = ENGINE_DEFAULTS;
    settings.window_commands = 1 + sim.seed % 4;
    settings.run_memory_mib = sim.seed % 5 < 2 ? 0 : 1;
    struct sc_error error;
    struct engine *engine = engine_open(&machine, &settings, &error);
    promise(engine && engine_start(engine, &error), error.message);
    model_see_hearing(network_is_up());
    if (let_turn_out())
        want_turn(sim.now_ns);
    else
        process_kill();
}

void process_kill(void)
{
    trace("the engine dies");
    engine_close(living->engine);
    model_see_hearing(false);
    after_ms(below(4) ? below(100) : below(4000), boot, NULL);
}

bool process_is_up(void)
{
    return living != NULL;
}

void process_receive(struct packet *packet)
{
    post((struct letter){.packet = packet});
}

static void lose_link(void)
{
    living->role->link_changed(living->engine, false);
    model_see_hearing(false);
}

static void regain_link(void)
{
    living->role->link_changed(living->engine, true);
    model_see_hearing(true);
}

void process_change_link(bool up)
{
    post((struct letter){.call = up ? regain_link : lose_link});
}

struct sc_span process_ask(const char *subject, const char *body)
{
    struct sc_error error;
    db_begin(db);
    struct sc_span answer =
        handle(&(struct packet){.subject = subject, .reply = "me", .body = body});
    promise(db_commit(db, &error), error.message);
    trace("%s %s: %s", subject, body, answer.text);
    return answer;
}

void process_begin(void)
{
    db_run(db, "SAVEPOINT trial", DB_NO_VALUES);
    bool was_calm = sim.is_calm;
    sim.is_calm = true;
    boot(NULL);
    sim.is_calm = was_calm;
}

void process_end(void)
{
    engine_close(living->engine);
    db_run(db, "ROLLBACK TO trial", DB_NO_VALUES);
    db_run(db, "RELEASE trial", DB_NO_VALUES);
}

void process_open_disk(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "engine.db", NULL);
    struct sc_error error;
    machine.data_dir = folder;
    db = db_open_writer(path, (const char *const[]){engine_store_schema_sql, NULL}, &error);
    promise(db, error.message);
    db_script(db, "PRAGMA temp_store = MEMORY; BEGIN; UPDATE engine SET inbox = 'inbox'");
}

void process_close_disk(void)
{
    db_close(db);
}
