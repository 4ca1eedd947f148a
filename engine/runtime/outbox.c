#include "engine/runtime/outbox.h"

#include <inttypes.h>

#include "engine/runtime/log.h"
#include "proto/client/message.h"
#include "proto/subjects.h"
#include "proto/times.h"

static const int64_t first_pause_ns = 250 * SC_MILLISECOND, longest_pause_ns = 4 * SC_SECOND;

struct outbox {
    struct service *service;
    outbox_answered *answered;
    void *context;
    char *inbox;
    GHashTable *lanes;     /* struct lane, by subject */
    GHashTable *under_way; /* struct sending, by id */
};

/* The requests of one subject. It exists while some are under way, or may be ready to go. */
struct lane {
    struct outbox *outbox;
    char *subject;
    int under_way;
    bool silence_logged;
    struct timer refill;
};

struct sending {
    struct lane *lane;
    int64_t id;
    int64_t pause_ns;
    struct timer repeat;
};

static void send_row(void *context)
{
    struct sending *sending = context;
    struct lane *lane = sending->lane;
    struct service *service = lane->outbox->service;
    g_auto(db_rows) row = db_query(
        service_db(service), "SELECT headers, body FROM outbox WHERE id = ?", DB_INT(sending->id));
    if (!db_next(&row))
        return;
    g_autofree char *reply = g_strdup_printf("%s.%" PRId64, lane->outbox->inbox, sending->id);
    g_auto(GStrv) headers = g_strsplit(db_text(&row, 0), "\n", -1);
    service_send(service, sc_message_new(lane->subject, reply, db_span(&row, 1),
                                         (const char *const *)headers));
    if (sending->pause_ns == longest_pause_ns && !lane->silence_logged) {
        lane->silence_logged = true;
        log_warning("outbox", "a request on %s has no answer yet; repeating it until it has",
                    lane->subject);
    }
    service_set_timer(service, &sending->repeat, sc_monotonic_ns() + sending->pause_ns);
    sending->pause_ns = MIN(2 * sending->pause_ns, longest_pause_ns);
}

/* Even the first send is a timer's, because a turn fires only so many. */
static void begin_sending(struct lane *lane, int64_t id)
{
    struct sending *sending = g_new(struct sending, 1);
    *sending = (struct sending){lane, id, first_pause_ns, {.fire = send_row, .context = sending}};
    g_hash_table_insert(lane->outbox->under_way, &sending->id, sending);
    lane->under_way++;
    service_set_timer(lane->outbox->service, &sending->repeat, sc_monotonic_ns());
}

static void refill(void *context)
{
    struct lane *lane = context;
    struct outbox *outbox = lane->outbox;
    g_auto(db_rows) rows = db_query(service_db(outbox->service),
                                    "SELECT id FROM outbox AS this WHERE subject = ? AND NOT EXISTS"
                                    " (SELECT 1 FROM outbox WHERE key = this.after) ORDER BY id",
                                    DB_TEXT(lane->subject));
    while (lane->under_way < OUTBOX_WINDOW && db_next(&rows)) {
        int64_t id = db_int(&rows, 0);
        if (!g_hash_table_contains(outbox->under_way, &id))
            begin_sending(lane, id);
    }
    db_rows_close(&rows);
    if (lane->under_way == 0)
        g_hash_table_remove(outbox->lanes, lane->subject);
}

/* Timers fire after the turn's messages, so one pass serves all of them. */
static void refill_soon(struct outbox *outbox, const char *subject)
{
    struct lane *lane = g_hash_table_lookup(outbox->lanes, subject);
    if (!lane) {
        lane = g_new(struct lane, 1);
        *lane = (struct lane){outbox, g_strdup(subject), .refill = {refill, lane}};
        g_hash_table_insert(outbox->lanes, lane->subject, lane);
    }
    service_set_timer(outbox->service, &lane->refill, 0);
}

static void refill_each(struct outbox *outbox, db_rows subjects)
{
    while (db_next(&subjects))
        refill_soon(outbox, db_text(&subjects, 0));
    db_rows_close(&subjects);
}

static void lane_free(void *lane)
{
    g_free(((struct lane *)lane)->subject);
    g_free(lane);
}

bool outbox_withdraw(struct outbox *outbox, const char *key)
{
    struct db *db = service_db(outbox->service);
    int64_t id = db_scalar(db, "DELETE FROM outbox WHERE key = ? RETURNING id", DB_TEXT(key));
    if (id == 0)
        return false;
    refill_each(outbox, db_query(db, "SELECT subject FROM outbox WHERE after = ?", DB_TEXT(key)));
    struct sending *sending = g_hash_table_lookup(outbox->under_way, &id);
    if (sending) {
        sending->lane->under_way--;
        refill_soon(outbox, sending->lane->subject);
        service_set_timer(outbox->service, &sending->repeat, TIMER_NEVER);
        g_hash_table_remove(outbox->under_way, &id);
    }
    return true;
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
    refill_soon(outbox, request.subject);
}

static bool says_it_failed(struct sc_span body)
{
    struct sc_error not_json;
    return sc_payload_validate(&body, &not_json) &&
           sc_span_equal(sc_json_member(body, "success"), SC_LITERAL("false"));
}

/* As a NATS service refuses, or a worker that takes the request for a step's command. */
static bool headers_refuse(natsMsg *reply, struct sc_error *refusal)
{
    SC_ARENA(arena);
    const char *complaint = sc_foreign_header(reply, SC_HEADER_SERVICE_ERROR, &arena);
    const char *status = sc_foreign_header(reply, SC_HEADER_SERVICE_ERROR_CODE, &arena);
    const char *message = sc_foreign_header(reply, SC_HEADER_MESSAGE, &arena);
    int outcome = sc_word_value(&sc_outcomes, sc_foreign_header(reply, SC_HEADER_OUTCOME, &arena));
    if (!complaint && outcome != SC_OUTCOME_FAILED && outcome != SC_OUTCOME_BUSY)
        return false;
    bool unavailable = complaint ? g_strcmp0(status, "503") == 0 : outcome == SC_OUTCOME_BUSY;
    if (!message || !*message)
        message = complaint && *complaint ? complaint : "no reason was given";
    sc_error_set(refusal, unavailable ? SC_CODE_UNAVAILABLE : SC_CODE_INVALID, "%s", message);
    return true;
}

/* A responder need not speak our envelope, or know our codes. Only one that says that it is
 * unavailable is asked again. */
static bool is_refusal(natsMsg *reply, struct sc_span *answer, struct sc_error *refusal)
{
    if (sc_answer_check(answer, refusal) || !says_it_failed(*answer))
        return headers_refuse(reply, refusal);
    if (refusal->code == SC_CODE_UNAVAILABLE &&
        !sc_span_equal(sc_json_member(*answer, "code"), SC_LITERAL("\"unavailable\"")))
        sc_error_set(refusal, SC_CODE_INVALID, "%.*s", SC_SPAN_ARGS(*answer));
    return true;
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
    if (sc_is_no_responders(reply))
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
    struct outbox *outbox = g_new(struct outbox, 1);
    *outbox = (struct outbox){
        .service = service,
        .answered = answered,
        .context = context,
        .inbox = g_strdup(service_new_inbox(service).text),
        .under_way = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free),
        .lanes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, lane_free),
    };
    g_autofree char *replies = g_strconcat(outbox->inbox, ".*", NULL);
    service_listen(service, replies, hear_reply, outbox);
    refill_each(outbox,
                db_query(service_db(service), "SELECT DISTINCT subject FROM outbox", DB_NO_VALUES));
    return outbox;
}

void outbox_forget(struct db *db, const char *key_prefix)
{
    db_run(db, "DELETE FROM outbox WHERE instr(key, ?) = 1", DB_TEXT(key_prefix));
}

void outbox_close(struct outbox *outbox)
{
    if (!outbox)
        return;
    g_hash_table_destroy(outbox->under_way);
    g_hash_table_destroy(outbox->lanes);
    g_free(outbox->inbox);
    g_free(outbox);
}
