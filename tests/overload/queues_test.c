/* What waits in memory is bounded, and a backlog keeps no operator waiting. */
#include "engine/intake/ledger.h"
#include "engine/runtime/mailbox.h"
#include "tests/support/responder.h"

extern const char engine_store_schema_sql[];

static GString *delivered;

static void note(void *name, natsMsg *message G_GNUC_UNUSED)
{
    g_string_append(delivered, name);
}

static void post(struct mailbox *mailbox, const char *name, int count, bool is_urgent)
{
    for (int i = 0; i < count; i++)
        mailbox_post(mailbox, (struct letter){note, (void *)name, .is_urgent = is_urgent});
}

static const char *deliver(struct mailbox *mailbox, size_t count)
{
    delivered = g_string_new("");
    mailbox_deliver(mailbox, count);
    return keep(g_string_free(delivered, false));
}

TEST(without_a_backlog_an_urgent_letter_keeps_its_place)
{
    struct mailbox mailbox = {0};
    post(&mailbox, ".", 2, false);
    post(&mailbox, "a", 1, true);
    post(&mailbox, ".", 1, false);
    ck_assert_str_eq(deliver(&mailbox, 10), "..a.");
}

TEST(urgent_letters_overtake_a_backlog_in_their_own_order_and_do_not_starve_it)
{
    struct mailbox mailbox = {0};
    post(&mailbox, ".", 10, false);
    post(&mailbox, "a", 1, true);
    post(&mailbox, ".", MAILBOX_BACKLOG_LETTERS, false);
    post(&mailbox, "b", 3, true);
    ck_assert_str_eq(deliver(&mailbox, 6), "abb...");
    ck_assert_str_eq(deliver(&mailbox, 6), "b.....");
    post(&mailbox, "c", 1, true);
    mailbox_close(&mailbox);
    ck_assert_str_eq(deliver(&mailbox, 6), "");
}

TEST(a_full_route_drops_its_own_letters_only_and_until_one_is_delivered)
{
    struct mailbox mailbox = {0};
    struct allowance flooded = {0}, other = {0};
    struct letter letter = {note, (void *)".", .allowance = &flooded};
    int taken = 0;
    while (taken <= MAILBOX_ROUTE_MESSAGES_MAX && mailbox_post(&mailbox, letter))
        taken++;
    ck_assert_int_eq(taken, MAILBOX_ROUTE_MESSAGES_MAX);
    ck_assert(mailbox_post(&mailbox, (struct letter){.allowance = &other}));
    deliver(&mailbox, 1);
    ck_assert(mailbox_post(&mailbox, letter));
    mailbox_close(&mailbox);
}

TEST(headers_count_against_the_allowance_of_their_route)
{
    enum { HEADER_BYTES = 1000000, FITTING = MAILBOX_ROUTE_BYTES_MAX / HEADER_BYTES + 1 };
    g_autoptr(world_t) world = world_open_broker(ARGS(NULL));
    natsSubscription *subscription = NULL;
    natsConnection_SubscribeSync(&subscription, world->nats, "a");
    natsMsg *sent = sc_message_new("a", NULL, SC_LITERAL(""),
                                   ARGS("Padding", keep(g_strnfill(HEADER_BYTES, 'x'))));
    struct mailbox mailbox = {0};
    struct allowance allowance = {0};
    for (int i = 0; i <= FITTING; i++) {
        struct letter letter = {.allowance = &allowance};
        natsConnection_PublishMsg(world->nats, sent);
        ck_assert_int_eq(
            natsSubscription_NextMsg(&letter.message, subscription, PATIENCE_NS / SC_MILLISECOND),
            NATS_OK);
        ck_assert_int_eq(mailbox_post(&mailbox, letter), i < FITTING);
        if (i == FITTING)
            natsMsg_Destroy(letter.message);
    }
    mailbox_close(&mailbox);
    natsMsg_Destroy(sent);
    natsSubscription_Destroy(subscription);
}

static natsMsg *numbered(int number)
{
    char body[16];
    g_snprintf(body, sizeof body, "%d", number);
    return sc_message_new("a", NULL, sc_span_of(body), NULL);
}

static void await(struct ledger *ledger, int number, int64_t now_ns)
{
    natsMsg *message = numbered(number);
    ledger_await_copy(ledger, message, true, now_ns);
    natsMsg_Destroy(message);
}

static bool strike(struct ledger *ledger, int number)
{
    natsMsg *copy = numbered(number);
    bool was_awaited = ledger_strike(ledger, copy);
    natsMsg_Destroy(copy);
    return was_awaited;
}

TEST(refusals_past_what_the_ledger_holds_are_still_judged_once)
{
    enum { TWICE = -1, LOST = -2, LATER = -3 };
    struct sc_error error;
    nats_Open(-1);
    struct db *db = db_open_writer(textf("%s/engine.db", scratch_folder()),
                                   ARGS(engine_store_schema_sql), &error);
    db_begin(db);
    db_run(db,
           "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)"
           " INSERT INTO awaited_copies SELECT randomblob(32), 1 FROM n",
           DB_INT(LEDGER_HELD_MAX - 1));
    struct ledger *ledger = ledger_new(db, 1);
    await(ledger, LATER, 3);
    await(ledger, TWICE, 2);
    await(ledger, TWICE, 2);
    await(ledger, LOST, 2);
    ck_assert(strike(ledger, TWICE));
    ledger_expire(ledger, 2);
    ck_assert(strike(ledger, TWICE));
    ck_assert(!strike(ledger, TWICE));

    ledger_expire(ledger, 3);
    ledger_free(ledger);
    ledger = ledger_new(db, 4);
    ck_assert(!strike(ledger, LOST));
    ck_assert(strike(ledger, LATER));
    ledger_free(ledger);
    ck_assert(db_commit(db, &error));
    db_close(db);
}
