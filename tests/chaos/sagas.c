#include "tests/chaos/sagas.h"

#include <stdatomic.h>

#include "tests/chaos/ledger.h"
#include "tests/chaos/questions.h"

enum { OPEN_MAX = 8, ROUND_PAUSE_US = 100000, STRIDE = 3 };

/* The payment names the last step's effect. After "hang" the worker gives no answer. */
enum payment { PAYS_AT_ONCE, PAYS_WHEN_ASKED, CANCELS_WHEN_ASKED, CANCELS_WHEN_HUNG };

/* A story is what the contract says that the ledger must hold. A child that has completed is not
 * undone. The items, a and b, run at once, so either may be first. */
static const struct fate {
    const char *name, *fails_at, *stumbles_at;
    enum payment payment;
    const char *status;
    bool has_child;
    const char *story;
} fates[] = {
    {"paid early", "", "reserve", PAYS_AT_ONCE, "completed", true,
     "reserve a b pack label invoice ship "},
    {"paid late", "", "invoice", PAYS_WHEN_ASKED, "completed", true,
     "reserve a b pack label invoice ship "},
    {"cancelled in a wait", "", "", CANCELS_WHEN_ASKED, "cancelled", true,
     "reserve a b pack label invoice -invoice -b -a -reserve apology "},
    {"cancelled within a step", "", "", CANCELS_WHEN_HUNG, "cancelled", true,
     "reserve a b pack label invoice hang -hang -invoice -b -a -reserve apology "},
    {"failed at the first step", "reserve", "", PAYS_AT_ONCE, "compensated", false, "apology "},
    {"failed in the child", "label", "", PAYS_WHEN_ASKED, "compensated", true,
     "reserve a b pack -pack -b -a -reserve apology "},
    {"failed in the program", "invoice", "reserve", PAYS_AT_ONCE, "compensated", true,
     "reserve a b pack label -b -a -reserve apology "},
    {"failed at the last step", "ship", "", PAYS_WHEN_ASKED, "compensated", true,
     "reserve a b pack label invoice -invoice -b -a -reserve apology "},
};
enum { FATES = G_N_ELEMENTS(fates) };
G_STATIC_ASSERT(FATES % STRIDE != 0);

/* What has been acknowledged is never sent again, so its loss cannot be hidden. */
struct order {
    int number; /* 0 for a free place */
    bool started, paid, cancelled;
};

static int first_fate;
static GThread *customer;
static atomic_int begun, ended;
static atomic_bool closing, gone;

static const struct fate *fate_of(int number)
{
    return &fates[(first_fate + number * STRIDE) % FATES];
}

/* ---- The customer ---- */

/* `more` is further members of the request. NULL if it is to be sent again, or came too late. */
static cJSON *tell(struct line *line, const struct order *order, const char *verb, const char *more)
{
    g_autofree char *subject = g_strconcat("workflow.v1.", verb, NULL);
    g_autofree char *body = g_strdup_printf("{'instance_id':'order-%d'%s}", order->number, more);
    cJSON *answer = NULL;
    enum sc_status status = line_ask(line, subject, g_strdelimit(body, "'", '"'), &answer);
    bool may_be_late = !g_str_equal(verb, "start");
    REQUIRE(status == SC_OK || is_unanswered(status) || (status == SC_CONFLICT && may_be_late),
            "order-%d, which was %sacknowledged, is refused on %s: %s", order->number,
            order->started ? "" : "not ", subject, sc_last_error());
    return answer;
}

static void start(struct line *line, struct order *order)
{
    const struct fate *fate = fate_of(order->number);
    g_autofree char *more =
        g_strdup_printf(",'type':'order','request':{'saga':'order-%d','items':['a','b'],"
                        "'fails_at':'%s','stumbles_at':'%s'}",
                        order->number, fate->fails_at, fate->stumbles_at);
    g_autoptr(cJSON) answer = tell(line, order, "start", more);
    order->started = answer != NULL;
    tally(cJSON_IsTrue(member(answer, "duplicate")), "sagas whose start was taken unanswered");
}

static void pay(struct line *line, struct order *order, const char *effect)
{
    g_autofree char *more = g_strdup_printf(",'name':'paid','value':'%s'", effect);
    g_autoptr(cJSON) answer = tell(line, order, "instances.signal", more);
    order->paid = answer != NULL;
}

static void cancel(struct line *line, struct order *order)
{
    g_autoptr(cJSON) answer = tell(line, order, "instances.cancel", "");
    order->cancelled = answer != NULL;
}

static bool has_hung(const struct order *order)
{
    g_autofree char *id = g_strdup_printf("order-%d", order->number);
    g_autofree char *story = ledger_story(id);
    return strstr(story, "hang");
}

static bool awaits_payment(const cJSON *run)
{
    const cJSON *step;
    cJSON_ArrayForEach (step, member(run, "steps")) {
        if (g_str_equal(text_of(step, "name"), "payment"))
            return g_str_equal(text_of(step, "status"), "in_progress");
    }
    return false;
}

static void decide(struct line *line, struct order *order, const cJSON *run)
{
    enum payment payment = fate_of(order->number)->payment;
    /* A payment may have been taken though its answer was lost. */
    if (payment == CANCELS_WHEN_HUNG && has_hung(order)) {
        cancel(line, order);
    } else if (!order->paid && (payment == PAYS_AT_ONCE || awaits_payment(run))) {
        if (payment == CANCELS_WHEN_ASKED)
            cancel(line, order);
        else
            pay(line, order, payment == CANCELS_WHEN_HUNG ? "hang" : "ship");
    }
}

static void follow(struct line *line, struct order *order)
{
    g_autoptr(cJSON) answer = tell(line, order, "instances.get", "");
    const cJSON *run = member(answer, "instance");
    if (*text_of(run, "ended_at")) {
        *order = (struct order){0};
        ended++;
    } else if (run && !order->cancelled) {
        decide(line, order, run);
    }
}

static bool wants_more(void)
{
    return !closing || begun < FATES;
}

static void *shop(void *unused G_GNUC_UNUSED)
{
    struct line line = {0};
    struct order orders[OPEN_MAX] = {0};
    for (; wants_more() || ended < begun; g_usleep(ROUND_PAUSE_US)) {
        for (struct order *order = orders; order < orders + OPEN_MAX; order++) {
            if (order->number == 0 && wants_more())
                order->number = ++begun;
            if (order->number > 0)
                (order->started ? follow : start)(&line, order);
        }
    }
    line_close(&line);
    gone = true;
    return NULL;
}

void sagas_begin(int seed)
{
    first_fate = seeded(seed, 0, FATES);
    define_workflow("parcel");
    define_workflow("order");
    customer = g_thread_new("customer", shop, NULL);
}

int sagas_ended(void)
{
    return ended;
}

void sagas_finish(void)
{
    closing = true;
    for (int before = ended; !gone; before = ended)
        AWAIT(gone || ended > before, "%d sagas stay open", begun - ended);
    g_thread_join(customer);
}

/* ---- The audit ---- */

static void audit_saga(int number)
{
    const struct fate *fate = fate_of(number);
    g_autofree char *id = g_strdup_printf("order-%d", number);
    g_autoptr(cJSON) answer = ask("workflow.v1.instances.get", "{'instance_id':'%s'}", id);
    const cJSON *run = member(answer, "instance");
    REQUIRE(g_str_equal(text_of(run, "status"), fate->status), "%s (%s) is \"%s\", not %s: %s", id,
            fate->name, text_of(run, "status"), fate->status, text_of(run, "error"));

    g_autofree char *entered = ledger_story(id);
    g_autoptr(GString) story = g_string_new(entered);
    g_string_replace(story, "reserve b a ", "reserve a b ", 1);
    REQUIRE(g_str_equal(story->str, fate->story), "%s (%s) had the effects \"%s\", not \"%s\"", id,
            fate->name, entered, fate->story);
    tally(1, "sagas %s", fate->name);
}

static void audit_count(const char *type, int expected)
{
    g_autofree char *filter = g_strdup_printf("'type':'%s'", type);
    g_autoptr(cJSON) runs = ask_instances("workflow.v1.instances.list", filter);
    REQUIRE(cJSON_GetArraySize(runs) == expected, "there are %d runs of %s, not %d",
            cJSON_GetArraySize(runs), type, expected);
}

static void tally_ledger(const char *name, const char *sql)
{
    g_autofree char *count = database_value(LEDGER_FILE, sql);
    tally((int)strtol(count, NULL, 10), "ledger: %s", name);
}

void sagas_audit(void)
{
    int children = 0;
    for (int number = 1; number <= begun; number++) {
        audit_saga(number);
        children += fate_of(number)->has_child;
    }
    audit_count("order", begun);
    audit_count("parcel", children);
    tally(begun, "sagas");
    tally_ledger("effects", "SELECT count(effect) FROM entries");
    tally_ledger("undos", "SELECT count(undone_id) FROM entries");
    tally_ledger("repeated commands that did nothing", "SELECT sum(repeats) FROM entries");
}
