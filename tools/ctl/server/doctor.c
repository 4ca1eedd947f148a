#include "tools/ctl/server/doctor.h"

#include "proto/answer.h"
#include "proto/bounds.h"
#include "proto/client/permits.h"
#include "proto/client/servers.h"
#include "proto/subjects.h"
#include "tools/ctl/cells.h"
#include "tools/ctl/output.h"
#include "tools/ctl/runs/step_subjects.h"
#include "tools/ctl/server/listeners.h"
#include "tools/ctl/stats/alerts.h"

enum { CHECK_WIDTH = 9, VERDICT_WIDTH = 7 };

static const char *const verdicts[] = {"ok", "warning", "fault"};

/* People get each finding at once, as a check of large files takes a while. */
void add_finding(struct checkup *checkup, const char *check, enum verdict verdict,
                 const char *advice, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *finding = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    checkup->faults += verdict == VERDICT_FAULT;
    cJSON *row = sc_add_object_item(checkup->findings);
    sc_add_text(row, "check", check);
    sc_add_text(row, "verdict", verdicts[verdict]);
    sc_add_text(row, "finding", finding);
    sc_add_text(row, "advice", advice);
    if (checkup->ctl->json)
        return;
    say("%-*s  %-*s  %s", VERDICT_WIDTH, verdicts[verdict], CHECK_WIDTH, check, finding);
    if (advice)
        say("%-*s  %-*s  -> %s", VERDICT_WIDTH, "", CHECK_WIDTH, "", advice);
}

static bool check_broker(struct checkup *checkup)
{
    struct session *session = checkup->ctl->session;
    struct sc_error error;
    if (!session_connect(session, &error)) {
        add_finding(checkup, "broker", VERDICT_FAULT,
                    "Nothing runs without it. The server's log says why it is away.", "%s",
                    error.message);
        return false;
    }
    int64_t max_payload = natsConnection_GetMaxPayload(session->broker.nats);
    /* An undo carries a request, an input and a result. */
    bool roomy = max_payload > (int64_t)3 * SC_PAYLOAD_BYTES_MAX;
    add_finding(checkup, "broker", roomy ? VERDICT_OK : VERDICT_WARNING,
                roomy ? NULL
                      : "Steps with large payloads will fail; set its max_payload to 1MB or more.",
                "%s takes messages of up to %" G_GINT64_FORMAT " KiB",
                sc_public_url(session->broker.url).text, max_payload / 1024);
    return true;
}

/* The engine's status, if it answers. The other roles are not needed everywhere. */
static struct sc_span check_roles(struct checkup *checkup)
{
    struct ctl *ctl = checkup->ctl;
    struct sc_error error;
    struct sc_span status = ctl_ask(ctl, SC_SUBJECT_STATUS, cJSON_CreateObject(), &error);
    if (!status.text) {
        bool may_ask = sc_permits(ctl->session->broker.nats, SC_SUBJECT_STATUS, &error);
        add_finding(checkup, "roles", VERDICT_FAULT,
                    may_ask ? "No run moves until the engine answers." : "Run this as an operator.",
                    "%s", error.message);
        return status;
    }
    const char *missing = "";
    for (int i = ROLE_ENGINE + 1; i < ROLE_COUNT; i++) {
        if (!session_finds(ctl->session, &roles[i]))
            missing = joined(missing, ",", roles[i].name, &ctl->arena);
    }
    if (*missing)
        add_finding(
            checkup, "roles", VERDICT_WARNING,
            sc_arena_printf(&ctl->arena,
                            "For reports, schedules and alerts, run `engine-server --role %s`.",
                            missing),
            "the engine answers, but not %s", missing);
    else
        add_finding(checkup, "roles", VERDICT_OK, NULL, "all are up");
    return status;
}

static void check_jetstream(struct checkup *checkup, struct sc_span status)
{
    const char *state = text_in(status, "/catch", &checkup->ctl->arena);
    if (strcmp(state, "on") == 0)
        add_finding(checkup, "jetstream", VERDICT_OK, NULL,
                    "starts and answers are kept while the engine is down");
    else if (strcmp(state, "off") == 0)
        add_finding(
            checkup, "jetstream", VERDICT_WARNING,
            "Start the broker with -js. If it has that, the engine's log says what is in the way.",
            "what is published while the engine is down is lost");
    else
        add_finding(
            checkup, "jetstream", VERDICT_WARNING,
            "This passes in seconds; if not, look at the logs of the broker and the engine.",
            "the engine is still reading what was kept for it, and sends nothing meanwhile");
}

static void check_dispatch(struct checkup *checkup, struct sc_span status)
{
    const char *types = as_list(array_in(status, "/paused"), &checkup->ctl->arena);
    if (*types || is_true_in(status, "/all_paused"))
        add_finding(checkup, "dispatch", VERDICT_WARNING,
                    "`engine-ctl resume TYPE` or `engine-ctl resume --all` ends that.",
                    "paused: %s", *types ? types : "any type that is defined from now on");
    else
        add_finding(checkup, "dispatch", VERDICT_OK, NULL, "nothing is paused");
}

/* Whether there are none. */
static bool check_runs_that_are(struct checkup *checkup, const char *status)
{
    SC_ARENA(arena);
    struct sc_error error;
    cJSON *filter = body_with("status", status);
    sc_add_integer(filter, "limit", SC_PAGE_DEFAULT);
    struct sc_span page =
        session_ask(checkup->ctl->session, SC_SUBJECT_INSTANCES_LIST, filter, &arena, &error);
    int64_t count = (int64_t)sc_json_count(array_in(page, "/instances"));
    if (!page.text)
        add_finding(checkup, "runs", VERDICT_FAULT, "Look at the server's log.", "%s",
                    error.message);
    else if (count > 0)
        add_finding(checkup, "runs", VERDICT_WARNING,
                    sc_arena_printf(&arena,
                                    "`engine-ctl list --status %s`, and then `engine-ctl why RUN`.",
                                    status),
                    "%s%s ended %s", is_given(sc_json_member(page, "cursor")) ? "at least " : "",
                    count_text(count, "run", &arena), status);
    return page.text && count == 0;
}

static void check_runs(struct checkup *checkup)
{
    bool none_failed = check_runs_that_are(checkup, "failed");
    if (check_runs_that_are(checkup, "compensation_failed") && none_failed)
        add_finding(checkup, "runs", VERDICT_OK, NULL, "none is waiting to be repaired");
}

/* The engine knows where its commands find nobody. Takes those out of `subjects`. */
static void check_awaited_workers(struct checkup *checkup, struct sc_span status, GTree *subjects)
{
    struct sc_arena *arena = &checkup->ctl->arena;
    for (struct sc_json_walk row = sc_json_walk(array_in(status, "/subjects"));
         sc_json_next(&row);) {
        const char *subject = text_in(row.value, "/subject", arena);
        int64_t turned_away = sc_json_integer_at(row.value, "/no_worker");
        if (turned_away == 0)
            continue;
        add_finding(
            checkup, "workers", VERDICT_FAULT, "Start one; the commands then go by themselves.",
            "no worker serves %s, with %s waiting", subject,
            count_text(turned_away + sc_json_integer_at(row.value, "/waiting"), "command", arena));
        g_tree_remove(subjects, subject);
    }
}

static void check_workers(struct checkup *checkup, struct sc_span status)
{
    struct sc_error error;
    g_autoptr(GTree) subjects = step_subjects(checkup->ctl, &error);
    if (!subjects) {
        add_finding(checkup, "workers", VERDICT_FAULT, "Look at the server's log.", "%s",
                    error.message);
        return;
    }
    int found_before = cJSON_GetArraySize(checkup->findings);
    check_awaited_workers(checkup, status, subjects);
    g_autoptr(GPtrArray) listeners = listeners_find(&checkup->ctl->session->broker);
    if (!listeners) {
        add_finding(
            checkup, "workers", VERDICT_WARNING,
            "Let this user publish to $SYS.REQ.ACCOUNT.PING.CONNZ.",
            "the broker does not list all subscribers, so subjects with no work are not checked");
        return;
    }
    for (GTreeNode *node = g_tree_node_first(subjects); node; node = g_tree_node_next(node)) {
        const char *subject = g_tree_node_key(node);
        if (!listeners_hear(listeners, subject))
            add_finding(checkup, "workers", VERDICT_WARNING,
                        "Start a worker before a run needs it.",
                        "nothing subscribes to %s, which %s uses", subject,
                        (const char *)g_tree_node_value(node));
    }
    if (cJSON_GetArraySize(checkup->findings) == found_before)
        add_finding(checkup, "workers", VERDICT_OK, NULL,
                    "the workflows use %s, and each has a subscriber",
                    count_text(g_tree_nnodes(subjects), "subject", &checkup->ctl->arena));
}

bool doctor(struct ctl *ctl, struct sc_error *error)
{
    struct checkup checkup = {ctl, cJSON_CreateArray(), 0};
    struct sc_span status = check_broker(&checkup) ? check_roles(&checkup) : SC_NO_SPAN;
    if (status.text) {
        check_jetstream(&checkup, status);
        check_dispatch(&checkup, status);
        check_workers(&checkup, status);
        check_runs(&checkup);
        check_alerts(&checkup);
    }
    check_files(&checkup);

    cJSON *answer = cJSON_CreateObject();
    cJSON_AddBoolToObject(answer, "success", checkup.faults == 0);
    cJSON_AddItemToObject(answer, "findings", checkup.findings);
    struct sc_span json = json_of(answer, &ctl->arena);
    if (ctl->json)
        print_json(json);
    return checkup.faults == 0 || sc_fail(error, SC_CODE_CONFLICT, "found %s",
                                          count_text(checkup.faults, "fault", &ctl->arena));
}
