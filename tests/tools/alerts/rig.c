#include "tests/tools/alerts/rig.h"

#include <stdio.h>

#include "tests/support/database.h"
#include "tools/alerts/alerts.h"

/* Past the tick by more than the role waits for a minute's last facts. */
static const int64_t into_the_minute_ns = 30 * SC_SECOND;

struct world *world;
static struct host host;
static struct alerts *alerts;
static _Atomic int64_t tick_ns;

static struct {
    struct stand_in stand_in;
    natsSubscription *subscription;
} stand_ins[2];
static int stand_in_count;

int64_t read_wall_clock(void) __asm__("__wrap_sc_wall_clock_ns");
int64_t read_wall_clock(void)
{
    return tick_ns + into_the_minute_ns;
}

static void set_clock(const char *instant)
{
    int64_t instant_ns;
    ck_assert(sc_instant_parse(instant, &instant_ns));
    tick_ns = instant_ns;
}

static void start(void)
{
    static const struct webhooks none;
    struct sc_error error;
    alerts = alerts_open(&host, &none, &error);
    ck_assert_msg(alerts && alerts_start(alerts, &error), "%s", error.message);
}

void begin(const char *roles, const char *instant)
{
    world = roles ? world_open(roles) : world_open_broker(ARGS(NULL));
    host.data_dir = world->data;
    host.nats_url = world->url;
    stderr = fopen(textf("%s/alerts.log", world->folder), "ae");
    setvbuf(stderr, NULL, _IONBF, 0);
    set_clock(instant);
    start();
}

void end(void)
{
    alerts_close(alerts);
    ck_assert_msg(!host.halted, "%s", host.fault.message);
    for (int i = 0; i < stand_in_count; i++)
        natsSubscription_Destroy(stand_ins[i].subscription);
    world_close(world);
}

/* No answer tells when a blind rule was last tried. */
static bool is_evaluated(void)
{
    const char *behind = textf(
        "SELECT count(*) FROM rules WHERE tried_tick IS NOT %" G_GINT64_FORMAT, (int64_t)tick_ns);
    return sql_number(textf("%s/alerts.db", world->data), behind) == 0;
}

void jump_to(const char *instant)
{
    set_clock(instant);
    WAIT_UNTIL(is_evaluated());
}

void tick(void)
{
    jump_to(sc_instant_text(tick_ns + SC_MINUTE).text);
}

void restart_at(const char *instant)
{
    alerts_close(alerts);
    set_clock(instant);
    start();
    WAIT_UNTIL(is_evaluated());
}

const char *put_rule_named(const char *name, const char *members)
{
    const char *notify = strstr(members, "'notify'") ? "" : "'notify':[{'subject':'to.me'}],";
    const char *answer = world_ok(world, SC_ALERT_SUBJECT_RULES_PUT,
                                  json("{'name':'%s',%s%s}", name, notify, members));
    WAIT_UNTIL(is_evaluated());
    return answer;
}

void put_rule(const char *members)
{
    put_rule_named("r", members);
}

const char *rule_at(const char *pointer)
{
    return text_at(world_ok(world, SC_ALERT_SUBJECT_RULES_GET, json("{'name':'r'}")),
                   textf("/rule%s", pointer));
}

const char *events(void)
{
    const char *page = world_ok(world, SC_ALERT_SUBJECT_HISTORY, "{}"), *text = "";
    for (int i = count_at(page, "/history") - 1; i >= 0; i--)
        text =
            textf("%s%s%s", text, *text ? " " : "", text_at(page, textf("/history/%d/event", i)));
    return text;
}

const char *last_notice(void)
{
    return json_at(world_ok(world, SC_ALERT_SUBJECT_HISTORY, "{}"), "/history/0");
}

static void answer(natsConnection *nats, natsSubscription *subscription G_GNUC_UNUSED,
                   natsMsg *message, void *context)
{
    struct stand_in *stand_in = context;
    g_snprintf(stand_in->last_question, sizeof stand_in->last_question, "%.*s",
               SC_SPAN_ARGS(sc_message_body(message)));
    stand_in->questions++;
    natsConnection_PublishString(nats, natsMsg_GetReply(message), stand_in->answer);
    natsMsg_Destroy(message);
}

void answer_with(struct stand_in *stand_in, const char *answer)
{
    stand_in->answer = json("%s", answer);
}

struct stand_in *stand_in_on(const char *subject, const char *first_answer)
{
    ck_assert_int_lt(stand_in_count, (int)G_N_ELEMENTS(stand_ins));
    struct stand_in *stand_in = &stand_ins[stand_in_count].stand_in;
    answer_with(stand_in, first_answer);
    ck_assert_int_eq(natsConnection_Subscribe(&stand_ins[stand_in_count++].subscription,
                                              world->nats, subject, answer, stand_in),
                     NATS_OK);
    ck_assert_int_eq(natsConnection_Flush(world->nats), NATS_OK);
    return stand_in;
}
