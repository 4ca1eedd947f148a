#include "engine/runtime/outbox.h"
#include "proto/subjects.h"
#include "tests/runtime/rig.h"

struct change {
    struct rig *rig;
    struct outbox_request request; /* with no subject, it is withdrawn */
    bool withdrawn;
};

static void make_change(void *argument, struct db *db G_GNUC_UNUSED)
{
    struct change *change = argument;
    if (change->request.subject)
        outbox_put(change->rig->outbox, change->request);
    else
        change->withdrawn = outbox_withdraw(change->rig->outbox, change->request.key);
}

static bool apply(struct rig *rig, struct outbox_request request)
{
    struct change change = {rig, request, false};
    ck_assert(service_call(rig->service, make_change, &change));
    return change.withdrawn;
}

/* Its body is its key. */
static void put(struct rig *rig, const char *subject, const char *key, const char *after)
{
    apply(rig, (struct outbox_request){
                   .key = key, .after = after, .subject = subject, .body = sc_span_of(key)});
}

static bool withdraw(struct rig *rig, const char *key)
{
    return apply(rig, (struct outbox_request){.key = key});
}

/* Waits for a request with that body, and fails if one with the other comes first. */
static const struct call *expect_before(struct responder *responder, const char *body,
                                        const char *other)
{
    for (;;) {
        const struct call *call = next_call(responder);
        ck_assert_pstr_ne(call->body, other);
        if (g_str_equal(call->body, body))
            return call;
    }
}

/* Whatever was under way has come up for a repeat by the time a newer request is repeated. */
static void assert_not_sent(struct rig *rig, const char *body)
{
    struct responder *responder = responder_open(rig->world, "to.*");
    put(rig, "to.marker", "marker", NULL);
    for (int i = 0; i < 3; i++)
        expect_before(responder, "marker", body);
    withdraw(rig, "marker");
}

TEST(a_request_is_repeated_unchanged_until_answered_and_its_answer_counts_once)
{
    g_autoptr(rig_t) rig = rig_open();
    apply(rig, (struct outbox_request){.key = "a",
                                       .subject = "to.a",
                                       .headers = (const char *[]){"No", NULL, "Id", "7", NULL},
                                       .body = SC_LITERAL("0.10")});
    struct responder *responder = responder_open(rig->world, "to.a");
    const struct call *first = next_call(responder), *second = next_call(responder);
    ck_assert_str_eq(second->body, "0.10");
    ck_assert_str_eq(sc_message_header(second->message, "Id"), "7");
    ck_assert_ptr_null(sc_message_header(second->message, "No"));
    call_complete(first, "one");
    call_complete(second, "two");
    WAIT_UNTIL(*rig_notes(rig));
    assert_not_sent(rig, "0.10");
    ck_assert_str_eq(rig_notes(rig), "a: one");
}

static const struct {
    const char *body, *error, *status, *note;
} replies[] = {
    {"", NULL, NULL, "a: "},
    {"{'success':true}", NULL, NULL, "a: {'success':true}"},
    {"{'success':false,'code':'conflict','message':'no'}", "no", "409", "a: conflict: no"},
    {"{'success':false,'code':'odd'}", NULL, NULL, "a: invalid: {'success':false,'code':'odd'}"},
    {"{'success':false}", NULL, NULL, "a: invalid: {'success':false}"},
    {"", "broken", "500", "a: invalid: broken"},
    {"", "starting", "503", "a: later"},
    {"{'success':false,'code':'unavailable','message':'full'}", NULL, NULL, "a: later"},
};

TEST_ROUNDS(any_reply_is_an_answer_unless_it_says_unavailable, G_N_ELEMENTS(replies))
{
    g_autoptr(rig_t) rig = rig_open();
    struct responder *responder = responder_open(rig->world, "to.a");
    put(rig, "to.a", "a", NULL);
    const struct call *call = next_call(responder);
    call_reply(call, json("%s", replies[_i].body),
               ARGS(SC_HEADER_SERVICE_ERROR, replies[_i].error, SC_HEADER_SERVICE_ERROR_CODE,
                    replies[_i].status));
    call_complete(call, "later");
    WAIT_UNTIL(*rig_notes(rig));
    ck_assert_str_eq(rig_notes(rig), json("%s", replies[_i].note));
}

static const struct {
    const char *headers[5], *note;
} verdicts[] = {
    {{SC_HEADER_OUTCOME, "failed", SC_HEADER_MESSAGE, "no ledger"}, "no ledger"},
    {{"x-workflow-outcome", "failed"}, "no reason was given"},
    {{SC_HEADER_SERVICE_ERROR, ""}, "no reason was given"},
    {{SC_HEADER_OUTCOME, "busy"}, "a: later"},
    {{SC_HEADER_OUTCOME, "completed_with_warnings"}, "a: first"},
};

TEST_ROUNDS(a_workers_failure_is_a_refusal_and_its_busy_no_answer, G_N_ELEMENTS(verdicts))
{
    g_autoptr(rig_t) rig = rig_open();
    struct responder *responder = responder_open(rig->world, "to.a");
    put(rig, "to.a", "a", NULL);
    const struct call *call = next_call(responder);
    call_reply(call, "first", verdicts[_i].headers);
    call_complete(call, "later");
    WAIT_UNTIL(*rig_notes(rig));
    assert_contains(rig_notes(rig), verdicts[_i].note);
}

TEST(requests_and_their_order_outlive_the_service)
{
    g_autoptr(rig_t) rig = rig_open();
    put(rig, "to.a", "a", NULL);
    put(rig, "to.b", "b", "a");
    rig_restart(rig);
    struct responder *responder = responder_open(rig->world, "to.*");
    expect_before(responder, "a", "b");
    call_complete(expect_before(responder, "a", "b"), "");
    expect_before(responder, "b", NULL);
}

TEST(a_withdrawn_request_stops_and_frees_the_one_behind_it)
{
    g_autoptr(rig_t) rig = rig_open();
    put(rig, "to.a", "a", NULL);
    put(rig, "to.b", "b", "a");
    ck_assert(withdraw(rig, "a"));
    ck_assert(!withdraw(rig, "a"));
    next_call(responder_open(rig->world, "to.b"));
    assert_not_sent(rig, "a");
}

TEST(an_answer_to_a_replaced_request_does_not_count)
{
    g_autoptr(rig_t) rig = rig_open();
    struct responder *old = responder_open(rig->world, "to.old");
    struct responder *new = responder_open(rig->world, "to.new");
    put(rig, "to.old", "a", NULL);
    const struct call *replaced = next_call(old);
    put(rig, "to.new", "a", NULL);
    call_complete(replaced, "old");
    call_complete(next_call(new), "new");
    WAIT_UNTIL(*rig_notes(rig));
    ck_assert_str_eq(rig_notes(rig), "a: new");
}

static void overfill(void *context, struct db *db G_GNUC_UNUSED)
{
    const struct rig *rig = context;
    for (int i = 0; i <= OUTBOX_WINDOW; i++) {
        const char *key = textf("%d", i);
        outbox_put(rig->outbox, (struct outbox_request){
                                    .key = key, .subject = "to.full", .body = sc_span_of(key)});
    }
}

TEST(a_full_window_holds_up_only_its_own_subject)
{
    g_autoptr(rig_t) rig = rig_open();
    struct responder *responder = responder_open(rig->world, "to.*");
    const char *excess = textf("%d", OUTBOX_WINDOW);
    ck_assert(service_call(rig->service, overfill, rig));
    put(rig, "to.other", "other", NULL);
    expect_before(responder, "other", excess);
    call_complete(expect_before(responder, "0", excess), "");
    expect_before(responder, excess, NULL);
}
