/* The verbs about alert rules. */
#include "tools/ctl/stats/alerts.h"

#include <inttypes.h>

#include "proto/alerts.h"
#include "tools/ctl/output.h"
#include "tools/ctl/verbs.h"
#include "tools/ctl/workflows/definitions.h"

#define TEST_PATIENCE_NS (15 * SC_SECOND)
#define TEST_POLL_NS (100 * SC_MILLISECOND)

static bool define(struct ctl *ctl, struct sc_error *error)
{
    for (unsigned i = 0; ctl_operand(ctl, i); i++) {
        struct sc_span answer =
            put_definition(ctl, SC_ALERT_SUBJECT_RULES_PUT, ctl_operand(ctl, i), error);
        if (!say_outcome(ctl, answer, "%s is %s", text_in(answer, "/name", &ctl->arena),
                         is_true_in(answer, "/changed") ? "stored" : "unchanged"))
            return false;
    }
    return true;
}

static const char *as_trouble(struct sc_span rule, struct sc_arena *arena)
{
    int64_t undelivered = sc_json_integer_at(rule, "/undelivered");
    return joined(as_brief(sc_json_member(rule, "cause"), arena), "; ",
                  undelivered > 0 ? count_text(undelivered, "undelivered notice", arena) : "",
                  arena);
}

static bool list(struct ctl *ctl, struct sc_error *error)
{
    static const struct column columns[] = {
        {"RULE", "/name", as_text, PLAIN},
        {"STATE", "/state", as_text, STATUS},
        {"VALUE", "/value_text", as_text, RIGHT},
        {"SEVERITY", "/severity", as_text, PLAIN},
        {"FIRES WHEN", "/condition", as_text, PLAIN},
        {"TROUBLE", "", as_trouble, PLAIN},
        {0},
    };
    static const struct listing listing = {
        SC_ALERT_SUBJECT_RULES_LIST, "rules", STORED_ROWS, columns,
        "There are no alert rules; `engine-ctl alert define FILE` stores one."};
    return print_listing(ctl, &listing, NULL, error);
}

static void print_rule(struct sc_span rule)
{
    static const struct column fields[] = {
        {"Rule", "/name", as_text, PLAIN},
        {"About", "/description", as_text, PLAIN},
        {"Fires when", "/condition", as_text, PLAIN},
        {"Severity", "/severity", as_text, PLAIN},
        {"Notifies", "/notify", as_list, PLAIN},
        {"State", "/state", as_text, STATUS},
        {"Value", "/value_text", as_text, PLAIN},
        {"Evaluated", "/evaluated_at", as_time, PLAIN},
        {"Trouble", "", as_trouble, PLAIN},
        {0},
    };
    static const struct column columns[] = {
        {"STATE", "/state", as_text, STATUS},
        {"SINCE", "/since", as_time, PLAIN},
        {"FINDING", "/text", as_text, PLAIN},
        {0},
    };
    print_fields(fields, rule);
    print_section(columns, array_in(rule, "/alerts"));
}

static bool show(struct ctl *ctl, struct sc_error *error)
{
    struct sc_span answer = ctl_ask_by_name(ctl, SC_ALERT_SUBJECT_RULES_GET, error);
    if (!answer.text)
        return false;
    if (ctl_flag(ctl, "definition"))
        print_json(sc_json_follow(answer, "/rule/definition"));
    else if (ctl->json)
        print_json(answer);
    else
        print_rule(sc_json_member(answer, "rule"));
    return true;
}

static bool remove_rule(struct ctl *ctl, struct sc_error *error)
{
    struct sc_span answer =
        ctl_remove_by_name(ctl, SC_ALERT_SUBJECT_RULES_GET, SC_ALERT_SUBJECT_RULES_REMOVE, error);
    return say_outcome(ctl, answer, "%s is removed", ctl_operand(ctl, 0));
}

static bool is_in_state(struct sc_span delivery, enum sc_notice_state state)
{
    SC_ARENA(arena);
    return sc_word_value(&sc_notice_states, text_in(delivery, "/state", &arena)) == (int)state;
}

static const char *as_not_taken(struct sc_span deliveries, struct sc_arena *arena)
{
    const char *text = "";
    for (struct sc_json_walk one = sc_json_walk(array_in(deliveries, "")); sc_json_next(&one);) {
        if (!is_in_state(one.value, SC_NOTICE_TAKEN))
            text =
                joined(text, "; ",
                       joined(sc_arena_printf(arena, "%s %s", text_in(one.value, "/target", arena),
                                              text_in(one.value, "/state", arena)),
                              ": ", as_brief(sc_json_member(one.value, "cause"), arena), arena),
                       arena);
    }
    return text;
}

static bool history(struct ctl *ctl, struct sc_error *error)
{
    static const struct column columns[] = {
        {"WHEN", "/at", as_time, PLAIN},
        {"NOTICE", "/text", as_text, PLAIN},
        {"NOT TAKEN", "/deliveries", as_not_taken, PLAIN},
        {0},
    };
    static const struct listing listing = {SC_ALERT_SUBJECT_HISTORY, "history", RECENT_ROWS,
                                           columns, "There have been no notices."};
    return print_listing(ctl, &listing, body_with("name", ctl_operand(ctl, 0)), error);
}

/* Of the deliveries, how many were not taken; and of those, how many have had no answer at all. */
struct shortfall {
    int64_t not_taken, unanswered;
};

static struct shortfall shortfall_of(struct sc_span deliveries)
{
    struct shortfall shortfall = {0};
    for (struct sc_json_walk one = sc_json_walk(deliveries); sc_json_next(&one);) {
        shortfall.not_taken += !is_in_state(one.value, SC_NOTICE_TAKEN);
        shortfall.unanswered += is_in_state(one.value, SC_NOTICE_WAITING) &&
                                !is_given(sc_json_member(one.value, "cause"));
    }
    return shortfall;
}

/* The notice's entry in the history, once every target has answered or the time is up. */
static struct sc_span await_answers(struct ctl *ctl, const char *id, struct sc_error *error)
{
    int64_t until_ns = sc_monotonic_ns() + flag_duration(ctl, "timeout", TEST_PATIENCE_NS);
    for (;; nats_Sleep(TEST_POLL_NS / SC_MILLISECOND)) {
        struct sc_span page = ctl_ask(ctl, SC_ALERT_SUBJECT_HISTORY, body_with("id", id), error);
        if (!page.text)
            return SC_NO_SPAN;
        if (shortfall_of(array_in(page, "/history/0/deliveries")).unanswered == 0 ||
            sc_monotonic_ns() >= until_ns)
            return page;
    }
}

static bool test(struct ctl *ctl, struct sc_error *error)
{
    static const struct column columns[] = {
        {"TARGET", "/target", as_text, PLAIN},
        {"STATE", "/state", as_text, STATUS},
        {"CAUSE", "/cause", as_text, PLAIN},
        {0},
    };
    struct sc_span sent =
        session_ask_once(ctl->session, SC_ALERT_SUBJECT_RULES_TEST,
                         body_with("name", ctl_operand(ctl, 0)), &ctl->arena, error);
    struct sc_span page =
        sent.text ? await_answers(ctl, text_in(sent, "/id", &ctl->arena), error) : SC_NO_SPAN;
    if (!page.text)
        return false;
    struct sc_span deliveries = array_in(page, "/history/0/deliveries");
    if (ctl->json)
        print_json(page);
    else
        print_table(columns, deliveries);
    if (sc_json_count(deliveries) == 0)
        return sc_fail(error, SC_CODE_CONFLICT, "the rule's `notify` is empty, so it tells nobody");
    int64_t not_taken = shortfall_of(deliveries).not_taken;
    return not_taken == 0 ||
           sc_fail(error, SC_CODE_CONFLICT,
                   "%s did not take the notice; one that is waiting is tried again, after any "
                   "earlier notices, and a subject's listener must reply",
                   count_text(not_taken, "target", &ctl->arena));
}

/* ---- For status and doctor ---- */

/* Of the counts in the role's status that are bad news. */
static const char *troubles_in(struct sc_span status, struct sc_arena *arena)
{
    static const char *const counts[][2] = {
        {"/firing", "firing"}, {"/blind", "blind"}, {"/undelivered", "with undelivered notices"}};
    const char *text = "";
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        int64_t count = sc_json_integer_at(status, counts[i][0]);
        if (count > 0)
            text = joined(text, ", ", sc_arena_printf(arena, "%" PRId64 " %s", count, counts[i][1]),
                          arena);
    }
    return text;
}

const char *as_alerts_status(struct sc_span status, struct sc_arena *arena)
{
    if (!is_true_in(status, "/success"))
        return "";
    return joined(count_text(sc_json_integer_at(status, "/rules"), "rule", arena), ", ",
                  troubles_in(status, arena), arena);
}

void check_alerts(struct checkup *checkup)
{
    SC_ARENA(arena);
    struct sc_span status =
        session_probe(checkup->ctl->session, SC_ALERT_SUBJECT_STATUS, "{}", &arena);
    if (!is_true_in(status, "/success"))
        return;
    bool is_well = !*troubles_in(status, &arena);
    add_finding(checkup, "alerts", is_well ? VERDICT_OK : VERDICT_WARNING,
                is_well ? NULL : "`engine-ctl alert list` and `engine-ctl alert history` say more.",
                "%s", as_alerts_status(status, &arena));
}

const struct verb alert_verbs[] = {
    {
        .name = "alert define",
        .operands = "FILE...",
        .summary = "store alert rules, each in place of its namesake",
        .details =
            LINES("`engine-ctl check FILE` validates a rule with no server. For example:",
                  "{\"name\": \"orders\", \"metric\": \"failure_rate\", \"above\": \"5%\",",
                  " \"query\": {\"type\": \"order\"}, \"notify\": [{\"webhook\": \"ops\"}]}"),
        .examples = LINES("engine-ctl alert define alerts/orders.json"),
        .run = define,
    },
    {
        .name = "alert list",
        .summary = "list the rules, with their present state and value",
        .examples = LINES("engine-ctl alert list"),
        .flags = FLAGS(PAGING_FLAGS(STORED_ROWS)),
        .run = list,
    },
    {
        .name = "alert show",
        .operands = "RULE",
        .summary = "show a rule, and each of its groups that is pending or firing",
        .examples = LINES("engine-ctl alert show orders"),
        .flags = FLAGS({"definition", NULL, NULL, "print only the rule, as a file would hold it"}),
        .finder = "alert list",
        .run = show,
    },
    {
        .name = "alert remove",
        .operands = "RULE",
        .summary = "remove a rule; if it is firing, its targets are told that it is withdrawn",
        .examples = LINES("engine-ctl alert remove orders"),
        .finder = "alert list",
        .run = remove_rule,
    },
    {
        .name = "alert history",
        .operands = "[RULE]",
        .summary = "list the notices, newest first, and the targets that have not taken them",
        .examples = LINES("engine-ctl alert history", "engine-ctl alert history orders --limit 5"),
        .flags = FLAGS(PAGING_FLAGS(RECENT_ROWS)),
        .run = history,
    },
    {
        .name = "alert test",
        .operands = "RULE",
        .summary = "send a test notice to a rule's targets, and say whether each took it",
        .details = LINES("The exit status is 0 only if all did."),
        .examples = LINES("engine-ctl alert test orders"),
        .flags = FLAGS({"timeout", "DURATION", duration_fault, "wait this long (default 15s)"}),
        .finder = "alert list",
        .run = test,
    },
    {0},
};
