/* The engine's process: its turns, and its reading of the stream. A kill rolls a turn back. */
#include "tests/simulator/process.h"

#include "engine/engine.h"
#include "engine/intake/copies.h"
#include "proto/client/message.h"
#include "proto/subjects.h"
#include "tests/simulator/bare_service.h"
#include "tests/simulator/model.h"
#include "tests/simulator/network.h"

/* Of one life, in any trial. */
enum { TURNS_MAX = 5000 };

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

struct life {
    GArray *letters, *done;
    int64_t turn_due_ns;
    unsigned stream_read, turns;
    bool is_catching;
};

static struct life *living; /* NULL while the process is down */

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

static struct sc_span handle(const struct packet *packet)
{
    natsMsg *message = message_of(packet), *reply;
    promise(bare_hear(message, &reply), "the engine serves every subject");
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
    db_begin(bare.db);
    bare.role->turn_begins(bare.engine);
    for (unsigned i = 0; i < living->letters->len; i++)
        deliver(g_array_index(living->letters, struct letter, i));
    g_array_set_size(living->letters, 0);
    while (timers_fire_one(&bare.timers, sim.now_ns))
        continue;
    bare.role->turn_ends(bare.engine);

    bool commits = !fault_one_in(120, "kill before a commit");
    if (!commits)
        db_run(bare.db, "ROLLBACK TO turn", DB_NO_VALUES);
    struct sc_error error;
    promise(db_commit(bare.db, &error), error.message);
    if (commits && let_turn_out())
        want_turn(timers_next(&bare.timers));
    else
        process_kill();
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
        copies_judge(bare.engine, copies, INT64_MAX);
    }
    copies_caught_up(bare.engine, bare.engine->link);
    copies_all_read(bare.engine, sim.now_ns);
}

/* Its letter goes behind the originals. One that comes behind it waits for the next round. */
static void read_the_stream(void *life)
{
    if (life != living)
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

/* ---- Life ---- */

static void note_sent(natsMsg *message)
{
    g_array_append_vals(living->done, &(struct deed_done){.sent = message}, 1);
}

static void release_done(void *done)
{
    natsMsg_Destroy(((struct deed_done *)done)->sent);
}

static void begin_life(void)
{
    living = sim_new(struct life);
    *living = (struct life){
        .letters = g_array_new(false, false, sizeof(struct letter)),
        .done = g_array_new(false, false, sizeof(struct deed_done)),
        .turn_due_ns = TIMER_NEVER,
    };
    g_array_set_clear_func(living->done, release_done);
}

static void end_life(void)
{
    engine_close(bare.engine);
    g_array_unref(living->letters);
    g_array_unref(living->done);
    living = NULL;
}

static void boot(void *context G_GNUC_UNUSED)
{
    trace("the engine starts");
    struct engine_settings settings = ENGINE_DEFAULTS;
    settings.window_commands = 1 + sim.seed % 4;
    settings.run_memory_mib = sim.seed % 5 < 2 ? 0 : 1;
    struct sc_error error;
    begin_life();
    struct engine *engine = engine_open(&bare.host, &settings, &error);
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
    end_life();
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
    bare.role->link_changed(bare.engine, false);
    model_see_hearing(false);
}

static void regain_link(void)
{
    bare.role->link_changed(bare.engine, true);
    model_see_hearing(true);
}

void process_change_link(bool up)
{
    post((struct letter){.call = up ? regain_link : lose_link});
}

struct sc_span process_ask(const char *subject, const char *body)
{
    struct sc_error error;
    db_begin(bare.db);
    struct sc_span answer =
        handle(&(struct packet){.subject = subject, .reply = "me", .body = body});
    promise(db_commit(bare.db, &error), error.message);
    trace("%s %s: %s", subject, body, answer.text);
    return answer;
}

void process_begin(void)
{
    bare_begin_trial();
    bool was_calm = sim.is_calm;
    sim.is_calm = true;
    boot(NULL);
    sim.is_calm = was_calm;
}

void process_end(void)
{
    end_life();
    bare_end_trial();
}

void process_open_disk(void)
{
    struct sc_error error;
    bare.send = note_sent;
    bare.read_stream_soon = process_stream_grew;
    promise(bare_open_disk(&error), error.message);
}

void process_close_disk(void)
{
    db_close(bare.db);
}
