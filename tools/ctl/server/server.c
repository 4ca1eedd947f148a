/* The verbs about the server as a whole. */
#include "proto/alerts.h"
#include "proto/answer.h"
#include "proto/client/permits.h"
#include "proto/client/servers.h"
#include "proto/subjects.h"
#include "tools/common/places.h"
#include "tools/ctl/output.h"
#include "tools/ctl/server/backup.h"
#include "tools/ctl/server/doctor.h"
#include "tools/ctl/server/ui.h"
#include "tools/ctl/stats/alerts.h"
#include "tools/ctl/table.h"
#include "tools/ctl/verbs.h"

enum { NAP_MS = 50 };

static const char *as_broker(struct sc_span broker, struct sc_arena *arena)
{
    return joined(text_in(broker, "/url", arena), ", private to ", text_in(broker, "/data", arena),
                  arena);
}

static const char *as_catch(struct sc_span state, struct sc_arena *arena)
{
    const char *word = as_text(state, arena);
    if (strcmp(word, "on") == 0)
        return "on: a start that is published while the engine is down is kept";
    if (strcmp(word, "off") == 0)
        return "off: without JetStream, a start that is published while the engine is down is lost";
    return word;
}

static const char *as_open_runs(struct sc_span engine, struct sc_arena *arena)
{
    const char *open = text_in(engine, "/open_runs", arena);
    if (sc_json_integer_at(engine, "/queued_runs") == 0)
        return open;
    return sc_arena_printf(arena, "%s, of which %s queued", open,
                           text_in(engine, "/queued_runs", arena));
}

static const char *as_paused(struct sc_span engine, struct sc_arena *arena)
{
    return joined(as_list(array_in(engine, "/paused"), arena), ", and ",
                  is_true_in(engine, "/all_paused") ? "any new type" : "", arena);
}

static const char *as_retention(struct sc_span value, struct sc_arena *arena)
{
    if (!is_given(value))
        return "";
    return sc_arena_printf(arena, "finished runs are kept for %s",
                           sc_duration_text(sc_json_integer_at(value, "")).text);
}

static void print_status(struct sc_span status)
{
    static const struct column fields[] = {
        {"Broker", "/broker", as_broker, PLAIN},
        {"Version", "/engine/version", as_text, PLAIN},
        {"Open runs", "/engine", as_open_runs, PLAIN},
        {"Paused", "/engine", as_paused, PLAIN},
        {"Rates", "/engine/rates", as_list, PLAIN},
        {"Retention", "/engine/retention_ns", as_retention, PLAIN},
        {"Catch", "/engine/catch", as_catch, PLAIN},
        {"Alerts", "/alerts", as_alerts_status, PLAIN},
        {0},
    };
    static const struct column role_columns[] = {
        {"ROLE", "/role", as_text, PLAIN},   {"STATE", "/state", as_text, STATUS},
        {"HOST", "/host", as_text, PLAIN},   {"PROCESS", "/pid", as_text, RIGHT},
        {"SINCE", "/since", as_time, PLAIN}, {0},
    };
    static const struct column subject_columns[] = {
        {"SUBJECT", "/subject", as_text, PLAIN},
        {"UNANSWERED", "/unanswered", as_text, RIGHT},
        {"WAITING", "/waiting", as_text, RIGHT},
        {"NO WORKER", "/no_worker", as_text, RIGHT},
        {0},
    };
    print_fields(fields, status);
    print_section(role_columns, array_in(status, "/roles"));
    print_section(subject_columns, array_in(status, "/engine/subjects"));
}

/* A role that is missing until `expected_until_ns`, on the wall clock, may be on its way. */
static struct sc_span find_claim(struct ctl *ctl, const struct role *role,
                                 int64_t expected_until_ns)
{
    for (;; nats_Sleep(NAP_MS)) {
        struct sc_span claim =
            session_probe(ctl->session, role->presence_subject, "{}", &ctl->arena);
        if (claim.text || sc_wall_clock_ns() >= expected_until_ns)
            return claim;
    }
}

static const char *state_of(struct ctl *ctl, const struct role *role, struct sc_span claim)
{
    struct sc_error denial;
    if (claim.text)
        return "up";
    return sc_permits(ctl->session->broker.nats, role->presence_subject, &denial) ? "down"
                                                                                  : "unknown";
}

static void add_roles(struct ctl *ctl, cJSON *status)
{
    cJSON *rows = cJSON_AddArrayToObject(status, "roles");
    int64_t expected_until_ns = 0;
    for (int i = 0; i < ROLE_COUNT; i++) {
        struct sc_span claim = find_claim(ctl, &roles[i], expected_until_ns);
        int64_t since_ns = sc_json_instant_at(claim, "/serving_since");
        cJSON *row = sc_add_object_item(rows);
        sc_add_text(row, "role", roles[i].name);
        sc_add_text(row, "state", state_of(ctl, &roles[i], claim));
        sc_add_json(row, "host", sc_json_member(claim, "host"));
        sc_add_json(row, "pid", sc_json_member(claim, "pid"));
        sc_add_instant(row, "since", since_ns);
        /* The roles of one server start one after another. */
        int64_t now_ns = sc_wall_clock_ns();
        int64_t began_ns = claim.text && since_ns == 0 ? now_ns : MIN(since_ns, now_ns);
        expected_until_ns = MAX(expected_until_ns, began_ns + SESSION_GRACE_NS);
    }
}

static bool status(struct ctl *ctl, struct sc_error *error)
{
    if (!session_connect(ctl->session, error))
        return false;
    struct sc_span engine = ctl_ask(ctl, SC_SUBJECT_STATUS, cJSON_CreateObject(), error);
    if (!ctl->session->broker.url)
        return false;
    cJSON *status = engine.text ? sc_answer_new() : sc_refusal_new(error);
    cJSON *broker = body_with("url", sc_public_url(ctl->session->broker.url).text);
    sc_add_text(broker, "data", ctl->session->broker.data_dir);
    cJSON_AddItemToObject(status, "broker", broker);
    add_roles(ctl, status);
    sc_add_json(status, "engine", engine);
    sc_add_json(status, "alerts",
                session_probe(ctl->session, SC_ALERT_SUBJECT_STATUS, "{}", &ctl->arena));
    (ctl->json ? print_json : print_status)(json_of(status, &ctl->arena));
    return engine.text != NULL;
}

static bool env(struct ctl *ctl, struct sc_error *error)
{
    /* NATS_URL is most likely what this verb printed for an earlier server. */
    if (!ctl_flag(ctl, "data")) {
        g_autofree char *data_dir = default_data_dir();
        struct broker *broker = &ctl->session->broker;
        struct sc_access access = broker->access;
        broker_release(broker);
        broker_choose(broker, ctl_flag(ctl, "nats"), data_dir);
        if (!broker->data_dir)
            broker->access = access;
    }
    if (!session_connect(ctl->session, error))
        return false;
    const char *url = ctl->session->broker.url;
    return say_outcome(ctl, json_of(body_with("NATS_URL", url), &ctl->arena), "export NATS_URL=%s",
                       shell_word(url, &ctl->arena));
}

const struct verb server_verbs[] = {
    {
        .name = "status",
        .summary = "show the broker, the roles and the subjects that have work",
        .details = LINES("The exit status is 0 only if the engine answers.",
                         "A role is unknown if the broker does not let you ask it."),
        .examples = LINES("engine-ctl status"),
        .run = status,
    },
    {
        .name = "doctor",
        .summary = "check the broker, roles, workers, disk and databases, and say what to do",
        .details = LINES("It changes nothing, and sends nothing to a step's subject.",
                         "The exit status is 1 if there is a fault; warnings leave it 0."),
        .examples =
            LINES("engine-ctl doctor", "engine-ctl doctor --data /srv/stepchain --thorough"),
        .flags =
            FLAGS({"thorough", NULL, NULL, "also check each index, and each artifact's digest"}),
        .run = doctor,
    },
    {
        .name = "backup",
        .operands = "DIR",
        .summary = "copy the databases and artifacts to a new folder, while the server runs",
        .details = LINES("It reads the data folder, so run it on the server's machine."),
        .examples = LINES("engine-ctl backup /backups/monday --data /srv/stepchain"),
        .run = back_up,
    },
    {
        .name = "restore",
        .operands = "DIR",
        .summary = "fill a new data folder from a backup; its server comes up paused",
        .examples = LINES("engine-ctl restore /backups/monday --data /srv/stepchain",
                          "engine-ctl restore /backups/monday --check"),
        .flags = FLAGS({"check", NULL, NULL, "only check that the backup is whole"}),
        .run = restore,
    },
    {
        .name = "env",
        .summary = "print `export NATS_URL=…` for workers and other clients",
        .details = LINES("The URL has the private broker's secret in it."),
        .examples = LINES("eval \"$(engine-ctl env)\""),
        .run = env,
    },
    {
        .name = "ui",
        .summary = "print the link that opens the dashboard",
        .details = LINES("The link has the dashboard's secret in it. Once it has signed you in,",
                         "the address of any page can be shared."),
        .examples = LINES("engine-ctl ui"),
        .run = ui,
    },
    {0},
};
