#include "tests/simulator/actors.h"

#include "proto/bounds.h"
#include "proto/subjects.h"
#include "tests/simulator/model.h"
#include "tests/simulator/network.h"
#include "tests/simulator/process.h"

enum { RUNS = 3 };

/* No two results, signals or resolutions have the same value. */
static int last_value;

/* ---- Workers ---- */

static void send_later(void *packet)
{
    network_send(*(struct packet *)packet);
}

static void send_after(int delay_ms, struct packet packet)
{
    after_ms(delay_ms, send_later, memcpy(sim_new(struct packet), &packet, sizeof packet));
}

static const char *const outcomes[] = {
    [DEED_COMPLETE] = "completed", [DEED_WARN] = "completed_with_warnings",
    [DEED_FAIL] = "failed",        [DEED_ACCEPT] = "accepted",
    [DEED_GARBLE] = "completed",   [DEED_REBUFF] = "busy",
};

static const char *too_deep(void)
{
    return memset(sim_allocate(SC_PAYLOAD_DEPTH_MAX + 2), '[', SC_PAYLOAD_DEPTH_MAX + 1);
}

static struct packet reply_to(const struct command *command, enum deed deed)
{
    int value = ++last_value;
    return (struct packet){
        .subject = command->reply,
        .body = deed == DEED_GARBLE ? (one_in(3) ? too_deep() : "{") : sim_text("%d", value),
        .header = SC_HEADER_OUTCOME,
        .header_value = outcomes[deed],
        .deed = deed,
        .about = command->step_id,
        .attempt = command->attempt,
        .value = value,
    };
}

static struct packet event_for(const struct command *command, enum deed deed)
{
    struct packet event = reply_to(command, deed);
    event.subject = SC_SUBJECT_STEP_COMPLETED;
    event.body = sim_text("{'step_id':'%s','outcome':'%s','attempt':%d,'result':%d}",
                          command->step_id, outcomes[deed], command->attempt, event.value);
    return event;
}

static void work_slowly(const struct command *command)
{
    int takes_ms = below(2500);
    for (int at_ms = 200; at_ms < takes_ms && !one_in(6); at_ms += 200)
        send_after(at_ms, (struct packet){.subject = SC_SUBJECT_HEARTBEAT,
                                          .body = sim_text("{'step_id':'%s'}", command->step_id)});
    send_after(takes_ms,
               (one_in(2) ? event_for : reply_to)(command, one_in(4) ? DEED_FAIL : DEED_COMPLETE));
}

static void misbehave(const struct command *command)
{
    static const enum deed deeds[] = {DEED_WARN,   DEED_FAIL,   DEED_FAIL, DEED_FAIL, DEED_GARBLE,
                                      DEED_REBUFF, DEED_ACCEPT, DEED_NONE, DEED_NONE};
    enum deed deed = deeds[below(G_N_ELEMENTS(deeds))];
    if (deed != DEED_NONE)
        network_send(reply_to(command, deed));
    if ((deed == DEED_NONE || deed == DEED_ACCEPT) && !one_in(3))
        work_slowly(command);
}

/* In each trial the workers of one subject are away for the first while. */
static bool finds_nobody(const struct command *command)
{
    return !sim.is_calm && g_str_has_suffix(command->subject, sim_text("s%d", sim.seed % 7)) &&
           sim.now_ns < SC_HOUR + sim.seed % 3000 * SC_MILLISECOND;
}

void worker_receive(void *context)
{
    const struct command *command = context;
    if (finds_nobody(command)) {
        struct packet nobody = reply_to(command, DEED_REBUFF);
        nobody.header = "Status";
        network_send(nobody);
    } else if (fault_one_in(3, "worker misbehaves")) {
        misbehave(command);
    } else {
        network_send(reply_to(command, DEED_COMPLETE));
        if (fault_one_in(12, "worker answers twice"))
            send_after(below(500), event_for(command, one_in(3) ? DEED_FAIL : DEED_COMPLETE));
    }
}

/* ---- Clients and the operator ---- */

static void request(const char *subject, enum deed deed, const char *about, const char *members)
{
    network_send((struct packet){.subject = subject,
                                 .reply = "client",
                                 .body = sim_text("{%s}", members),
                                 .deed = deed,
                                 .about = about,
                                 .value = last_value});
}

/* Now and then under an id that is taken, with another request. */
static void start(void *context G_GNUC_UNUSED)
{
    const char *id = sim_text("r%d", below(RUNS));
    int number = one_in(6);
    network_send((struct packet){
        .subject = SC_SUBJECT_START,
        .reply = one_in(3) ? NULL : "client",
        .body = sim_text(
            "{'type':'p','instance_id':'%s','request':%s,'priority':%d,'labels':{'l':'%s'}}", id,
            plan_request(number), below(2), id),
        .deed = DEED_START,
        .about = id,
        .value = number});
}

static void give_signal(const char *id)
{
    last_value++;
    request(SC_SUBJECT_INSTANCES_SIGNAL, DEED_SIGNAL, id,
            sim_text("'instance_id':'%s','name':'go','value':%d", id, last_value));
}

static void resolve(const char *id)
{
    last_value++;
    request(SC_SUBJECT_INSTANCES_RESOLVE, DEED_RESOLVE, id,
            sim_text("'instance_id':'%s','step':'s%d','index':%s,'result':%d,'note':'%d'", id,
                     below(STEPS_MAX), one_in(4) ? "1" : "null", last_value, last_value));
}

static void set_paused(const char *type, bool paused)
{
    request(paused ? SC_SUBJECT_DISPATCH_PAUSE : SC_SUBJECT_DISPATCH_RESUME,
            paused ? DEED_PAUSE : DEED_RESUME, type, sim_text("'type':'%s'", type));
}

/* In half of the trials nobody repairs anything, and the model can be strictest. */
static void operate(void)
{
    const char *id = model_any_run(), *run = sim_text("'instance_id':'%s'", id);
    bool repairs = sim.seed % 2;
    int roll = below(20);
    if (roll < 2)
        request(SC_SUBJECT_INSTANCES_CANCEL, DEED_CANCEL, id, run);
    else if (roll < 5)
        give_signal(id);
    else if (roll < 8)
        set_paused(one_in(2) ? "p" : "c", roll == 5);
    else if (roll < 9)
        request(SC_SUBJECT_DISPATCH_RATE, DEED_NONE, NULL,
                sim_text("'subject':'do.s%d','rate':'5/s'", below(STEPS_MAX)));
    else if (roll < 11)
        request(one_in(4) ? SC_SUBJECT_STATS_REBUILD : SC_SUBJECT_STATUS, DEED_NONE, NULL, "");
    else if (roll < 13)
        request(SC_SUBJECT_INSTANCES_WHY, DEED_NONE, NULL, run);
    else if (roll < 17 && repairs)
        request(SC_SUBJECT_INSTANCES_RETRY, DEED_RETRY, id, run);
    else if (repairs)
        resolve(id);
}

static void act(void *context G_GNUC_UNUSED)
{
    if (sim.is_calm)
        return;
    if (process_is_up() && fault_one_in(30, "kill between turns"))
        process_kill();
    else if (network_is_up() && fault_one_in(40, "broker lost"))
        network_break();
    else if (fault_one_in(100, "wall clock jumps an hour"))
        sim.wall_ahead_ns += SC_HOUR;
    else
        operate();
    after_ms(below(400), act, NULL);
}

void actors_begin(void)
{
    last_value = OTHERWISE;
    for (int i = 1 + below(RUNS + 1); i > 0; i--)
        after_ms(one_in(2) ? 0 : below(1500), start, NULL);
    after_ms(below(400), act, NULL);
}

void actors_tidy_up(void)
{
    set_paused("p", false);
    set_paused("c", false);
    struct sc_span open =
        process_ask(SC_SUBJECT_INSTANCES_LIST, sim_text("{'status':'in_progress'}"));
    for (struct sc_json_walk run = sc_json_walk(sc_json_member(open, "instances"));
         sc_json_next(&run);)
        give_signal(text_in(run.value, "/instance_id"));
}
