#include "engine/runtime/outbox.h"

#include <inttypes.h>

#include "proto/client/link.h"
#include "proto/subjects.h"
#include "proto/times.h"

enum { UNDER_WAY_MAX = 4096 };
static const int64_t first_pause_ns = 250 * SC_MILLISECOND, longest_pause_ns = 4 * SC_SECOND;

struct outbox {
    struct service *service;
    outbox_answered *answered;
    void *context;
    char *inbox;
    GHashTable *under_way; /* struct sending, by id */
    struct timer refill;
};

struct sending {
    struct outbox *outbox;
    int64_t id;
    int64_t pause_ns;
    struct timer repeat;
};

static void send_row(void *context)
{
    struct sending *sending = context;
    struct service *service = sending->outbox->service;
    g_auto(db_rows) row =
        db_query(service_db(service), "SELECT subject, headers, body FROM outbox WHERE id = ?",
                 DB_INT(sending->id));
    if (!db_next(&row))
        return;
    g_autofree char *reply = g_strdup_printf("%s.%" PRId64, sending->outbox->inbox, sending->id);
    g_auto(GStrv) headers = g_strsplit(db_text(&row, 1), "\n", -1);
    service_send(service, sc_message_new(db_text(&row, 0), reply, db_span(&row, 2),
                                         (const char *const *)headers));
    service_set_timer(service, &sending->repeat, sc_monotonic_ns() + sending->pause_ns);
    sending->pause_ns = MIN(2 * sending->pause_ns, longest_pause_ns);
}

static void refill(void *context)
{
    struct outbox *outbox = context;
    g_auto(db_rows) rows = db_query(service_db(outbox->service),
                                    "SELECT id FROM outbox AS this WHERE NOT EXISTS"
                                    " (SELECT 1 FROM outbox WHERE key = this.after) ORDER BY id",
                                    DB_NO_VALUES);
    while (g_hash_table_size(outbox->under_way) < UNDER_WAY_MAX && db_next(&rows)) {
        int64_t id = db_int(&rows, 0);
        if (g_hash_table_contains(outbox->under_way, &id))
            continue;
        struct sending *sending = g_new(struct sending, 1);
        *sending =
            (struct sending){outbox, id, first_pause_ns, {.fire = send_row, .context = sending}};
        g_hash_table_insert(outbox->under_way, &sending->id, sending);
        send_row(sending);
    }
}

/* Timers fire after the turn's messages, so one pass serves all of them. */
static void refill_soon(struct outbox *outbox)
{
    service_set_timer(outbox->service, &outbox->refill, 0);
}

bool outbox_withdraw(struct outbox *outbox, const char *key)
{
    struct db *db = service_db(outbox->service);
    refill_soon(outbox);
    int64_t id = db_scalar(db, "DELETE FROM outbox WHERE key = ? RETURNING id", DB_TEXT(key));
    struct sending *sending = g_hash_table_lookup(outbox->under_way, &id);
    if (sending) {
        service_set_timer(outbox->service, &sending->repeat, TIMER_NEVER);
        g_hash_table_remove(outbox->under_way, &id);
    }
    return id != 0;
}

void outbox_put(struct outbox *outbox, struct outbox_request request)
{
    g_autoptr(GString) headers = g_string_new("");
    for (const char *const *pair = request.headers; pair && pair[0]; pair += 2) {
        if (pair[1])
            g_string_append_printf(headers, "%s%s\n%s", headers->len > 0 ? "\n" : "", pair[0],
                                   pair[1]);
    }
    outbox_withdraw(outbox, request.key);
    db_run(service_db(outbox->service),
           "INSERT INTO outbox (key, after, subject, headers, body) VALUES (?, ?, ?, ?, ?)",
           DB_TEXT(request.key), DB_TEXT(request.after), DB_TEXT(request.subject),
           DB_TEXT(headers->str), DB_SPAN(request.body));
}

/* A responder that does not speak our envelope refuses as any NATS service does. */
static bool is_refusal(natsMsg *reply, struct sc_span *answer, struct sc_error *refusal)
{
    if (sc_answer_check(answer, refusal))
        return false;
    struct sc_span body = *answer;
    struct sc_error not_json;
    if (sc_payload_validate(&body, &not_json) && sc_json_member(body, "code").text &&
        sc_json_member(body, "success").text)
        return true;
    const char *complaint = sc_message_header(reply, SC_HEADER_SERVICE_ERROR);
    if (complaint)
        sc_error_set(refusal, SC_CODE_INVALID, "%s", complaint);
    return complaint != NULL;
}

static char *key_of(const struct outbox *outbox, natsMsg *reply)
{
    int64_t id = g_ascii_strtoll(natsMsg_GetSubject(reply) + strlen(outbox->inbox) + 1, NULL, 10);
    g_auto(db_rows) row =
        db_query(service_db(outbox->service), "SELECT key FROM outbox WHERE id = ?", DB_INT(id));
    return db_next(&row) ? g_strdup(db_text(&row, 0)) : NULL;
}

static void hear_reply(void *context, natsMsg *reply)
{
    struct outbox *outbox = context;
    if (natsMsg_IsNoResponders(reply))
        return;
    struct sc_span answer = sc_message_body(reply);
    struct sc_error refusal;
    bool refused = is_refusal(reply, &answer, &refusal);
    g_autofree char *key = key_of(outbox, reply);
    if (!key || (refused && refusal.code == SC_CODE_UNAVAILABLE))
        return;
    outbox_withdraw(outbox, key);
    outbox->answered(outbox->context, key, answer, refused ? &refusal : NULL);
}

struct outbox *outbox_open(struct service *service, outbox_answered *answered, void *context)
{
    g_autofree char *unique = g_uuid_string_random();
    struct outbox *outbox = g_new(struct outbox, 1);
    *outbox = (struct outbox){
        .service = service,
        .answered = answered,
        .context = context,
        .inbox = g_strconcat("_INBOX.", unique, NULL),
        .under_way = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free),
        .refill = {.fire = refill, .context = outbox},
    };
    g_autofree char *replies = g_strconcat(outbox->inbox, ".*", NULL);
    service_listen(service, replies, hear_reply, outbox);
    refill_soon(outbox);
    return outbox;
}

void outbox_close(struct outbox *outbox)
{
    if (!outbox)
        return;
    g_hash_table_destroy(outbox->under_way);
    g_free(outbox->inbox);
    g_free(outbox);
}
