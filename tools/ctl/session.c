#include "tools/ctl/session.h"

#include <assert.h>
#include <glib.h>

#include "proto/alerts.h"
#include "proto/answer.h"
#include "proto/bounds.h"
#include "proto/client/message.h"
#include "proto/client/servers.h"
#include "proto/json.h"
#include "proto/reports.h"
#include "proto/schedules.h"
#include "proto/subjects.h"
#include "reporting/compute/command.h"
#include "tools/common/ask.h"
#include "tools/ctl/interrupt.h"
#include "tools/ctl/output.h"

#define FIRST_TRY_NS SC_SECOND
#define LONGEST_TRY_NS (8 * SC_SECOND)
#define PATIENCE_NS (15 * SC_SECOND) /* with a role that is there, and slow */
#define PROBE_NS (500 * SC_MILLISECOND)

enum { NAP_MS = 50 };

const struct role roles[] = {
    [ROLE_ENGINE] = {"engine", SC_WORKFLOW_PREFIX, SC_SUBJECT_PRESENCE},
    [ROLE_REPORTING] = {"reporting", SC_REPORTING_PREFIX, SC_REPORT_SUBJECT_PRESENCE},
    [ROLE_SCHEDULER] = {"scheduler", SC_SCHEDULER_PREFIX, SC_SUBJECT_SCHEDULER_PRESENCE},
    /* Nodes are many and claim nothing, but any of them turns away what is no command. */
    [ROLE_COMPUTE] = {"compute", COMPUTE_SUBJECT_SUBMIT, COMPUTE_SUBJECT_SUBMIT},
    [ROLE_ALERTS] = {"alerts", SC_ALERTS_PREFIX, SC_ALERT_SUBJECT_PRESENCE},
};

struct request {
    const char *subject, *body;
    bool once;
    int64_t try_ns;
    struct sc_arena *arena;
    struct sc_span answer;
    struct sc_error denial;
};

enum fate {
    SUCCEEDED,
    FAILED,   /* for good */
    PUT_OFF,  /* there is no broker, or the role cannot take it now */
    UNHEARD,  /* nothing subscribes to the subject */
    SILENCED, /* something does, and said nothing */
};

struct session *session_new(const char *nats_url, const char *data_dir)
{
    struct session *session = g_new0(struct session, 1);
    broker_choose(&session->broker, nats_url, data_dir);
    return session;
}

void session_free(struct session *session)
{
    if (session)
        broker_release(&session->broker);
    g_free(session);
}

bool session_connect(struct session *session, struct sc_error *error)
{
    int64_t began_ns = sc_monotonic_ns();
    while (!broker_reach(&session->broker, error)) {
        if (error->code != SC_CODE_UNAVAILABLE || sc_monotonic_ns() - began_ns > SESSION_GRACE_NS)
            return false;
        nats_Sleep(NAP_MS);
    }
    return true;
}

static natsStatus exchange(struct session *session, struct request *request, int64_t timeout_ns)
{
    struct sc_question question = {request->subject, sc_span_of(request->body), NULL};
    return ask_once(session->broker.nats, &session->broker.inbox_prefix, question,
                    timeout_ns / SC_MILLISECOND, request->arena, &request->answer,
                    &request->denial);
}

struct sc_span session_probe(struct session *session, const char *subject, const char *body,
                             struct sc_arena *arena)
{
    struct request request = {.subject = subject, .body = body, .arena = arena};
    struct sc_error ignored;
    if (exchange(session, &request, PROBE_NS) != NATS_OK)
        return SC_NO_SPAN;
    bool is_json = sc_json_validate(&request.answer, SC_MESSAGE_DEPTH_MAX, &ignored);
    return is_json ? request.answer : SC_LITERAL("{}");
}

static enum fate try_request(struct session *session, struct request *request,
                             struct sc_error *error)
{
    if (!broker_reach(&session->broker, error))
        return error->code == SC_CODE_UNAVAILABLE ? PUT_OFF : FAILED;
    int64_t left_ns = session->waiting ? session->wait_ends_ns - sc_monotonic_ns() : INT64_MAX;
    switch (exchange(session, request, CLAMP(left_ns, FIRST_TRY_NS, request->try_ns))) {
    case NATS_OK:
        session->was_answered = true;
        session->met_silence = false;
        if (sc_answer_check(&request->answer, error))
            return SUCCEEDED;
        return error->code == SC_CODE_UNAVAILABLE ? PUT_OFF : FAILED;
    case NATS_NO_RESPONDERS:
        return UNHEARD;
    case NATS_NOT_PERMITTED:
        *error = request->denial;
        return FAILED;
    case NATS_MAX_PAYLOAD:
        sc_error_set(error, SC_CODE_TOO_LARGE,
                     "the request has %zu bytes, and the broker takes %ld; make it smaller",
                     strlen(request->body),
                     (long)natsConnection_GetMaxPayload(session->broker.nats));
        return FAILED;
    default:
        session->met_silence = true;
        request->try_ns = MIN(2 * request->try_ns, LONGEST_TRY_NS);
        return SILENCED;
    }
}

bool session_finds(struct session *session, const struct role *role)
{
    SC_ARENA(arena);
    return session_probe(session, role->presence_subject, "{}", &arena).text != NULL;
}

static bool any_is_running(struct session *session)
{
    for (int i = 0; i < ROLE_COUNT; i++) {
        if (session_finds(session, &roles[i]))
            return true;
    }
    return false;
}

static const struct role *role_serving(const char *subject)
{
    int i = 0;
    while (i < ROLE_COUNT && !g_str_has_prefix(subject, roles[i].prefix))
        i++;
    assert(i < ROLE_COUNT);
    return &roles[i];
}

/* Says why there was no answer. True if the role may be there, so that one may still come. */
static bool diagnose(struct session *session, const char *subject, struct sc_error *error)
{
    const struct role *role = role_serving(subject);
    struct sc_public_url url = sc_public_url(session->broker.url);
    SC_ARENA(arena);
    struct request probe = {.subject = role->presence_subject, .body = "{}", .arena = &arena};
    natsStatus status = exchange(session, &probe, PROBE_NS);
    if (status == NATS_NOT_PERMITTED)
        return sc_fail(error, SC_CODE_UNAVAILABLE,
                       "the %s role does not answer on %s; it may be down or stalled, and this "
                       "user may not ask which",
                       role->name, subject);
    if (status != NATS_NO_RESPONDERS) {
        sc_error_set(error, SC_CODE_UNAVAILABLE,
                     "the %s role does not answer on %s, and may be stalled or overloaded; look at "
                     "the server's log",
                     role->name, subject);
        return true;
    }
    if (any_is_running(session))
        return sc_fail(error, SC_CODE_UNAVAILABLE,
                       "the %s role is not running on the broker at %s; start `engine-server` with "
                       "%s in its --role",
                       role->name, url.text, role->name);
    return sc_fail(error, SC_CODE_UNAVAILABLE,
                   "no server is running: the broker at %s is up, but no engine-server answers "
                   "there; start `engine-server` with that broker's URL",
                   url.text);
}

static bool may_wait_on(const struct session *session, struct sc_error *error)
{
    if (interrupted())
        return sc_fail(error, SC_CODE_UNAVAILABLE, "interrupted");
    return !session->waiting || sc_monotonic_ns() < session->wait_ends_ns ||
           sc_fail(error, SC_CODE_UNAVAILABLE, "the --timeout has passed");
}

static bool persist(struct session *session, struct request *request, struct sc_error *error)
{
    int64_t began_ns = sc_monotonic_ns();
    bool outage_told = false;
    for (;; nats_Sleep(NAP_MS)) {
        enum fate fate = try_request(session, request, error);
        if (fate == SUCCEEDED || fate == FAILED)
            return fate == SUCCEEDED;
        if (!may_wait_on(session, error))
            return false;
        int64_t waited_ns = sc_monotonic_ns() - began_ns;
        bool last_try = request->once && fate == SILENCED;
        if (outage_told || (waited_ns < SESSION_GRACE_NS && !last_try))
            continue;
        bool hopeful = fate != PUT_OFF && diagnose(session, request->subject, error);
        if (session->waiting && !last_try) {
            complain("still waiting, though %s", error->message);
            outage_told = true;
        } else if (last_try || !hopeful || waited_ns >= PATIENCE_NS) {
            return false;
        }
    }
}

static struct sc_span ask(struct session *session, struct request request, cJSON *body,
                          struct sc_error *error)
{
    g_autofree char *text = sc_json_finish(body);
    request.body = text;
    session->met_silence = false;
    if (!g_utf8_validate(text, -1, NULL)) {
        sc_error_set(error, SC_CODE_INVALID, "an argument is not UTF-8; convert it to that");
        return SC_NO_SPAN;
    }
    return persist(session, &request, error) ? request.answer : SC_NO_SPAN;
}

struct sc_span session_ask(struct session *session, const char *subject, cJSON *body,
                           struct sc_arena *arena, struct sc_error *error)
{
    struct request request = {.subject = subject, .try_ns = FIRST_TRY_NS, .arena = arena};
    return ask(session, request, body, error);
}

struct sc_span session_ask_once(struct session *session, const char *subject, cJSON *body,
                                struct sc_arena *arena, struct sc_error *error)
{
    return session_ask_slow(session, subject, body, PATIENCE_NS, arena, error);
}

struct sc_span session_ask_slow(struct session *session, const char *subject, cJSON *body,
                                int64_t patience_ns, struct sc_arena *arena, struct sc_error *error)
{
    struct request request = {
        .subject = subject, .once = true, .try_ns = patience_ns, .arena = arena};
    return ask(session, request, body, error);
}

void session_begin_waiting(struct session *session, const char *notices, int64_t timeout_ns)
{
    interrupt_defer();
    session->waiting = true;
    session->wait_ends_ns = timeout_ns > 0 ? sc_monotonic_ns() + timeout_ns : INT64_MAX;
    session->broker.notices_subject = notices;
}

/* Takes no longer than a nap. */
static bool notice_came(natsSubscription *notices, const char *member, const char *id)
{
    natsMsg *notice = NULL;
    natsStatus status = natsSubscription_NextMsg(&notice, notices, NAP_MS);
    if (status != NATS_OK) {
        if (status != NATS_TIMEOUT)
            nats_Sleep(NAP_MS);
        return false;
    }
    SC_ARENA(arena);
    struct sc_error ignored;
    struct sc_span body = sc_message_body(notice);
    bool ours = sc_json_validate(&body, SC_MESSAGE_DEPTH_MAX, &ignored) &&
                g_strcmp0(sc_json_text(sc_json_member(body, member), &arena), id) == 0;
    sc_message_free(notice);
    return ours;
}

bool session_pause(struct session *session, int64_t pause_ns, const char *member, const char *id,
                   struct sc_error *error)
{
    for (int64_t end_ns = sc_monotonic_ns() + pause_ns; may_wait_on(session, error);) {
        if (sc_monotonic_ns() >= end_ns || notice_came(session->broker.notices, member, id))
            return true;
    }
    return false;
}
