#include "tools/dashboard/ends.h"

#include <inttypes.h>

#include "proto/client/link.h"
#include "proto/json.h"
#include "proto/names.h"
#include "proto/subjects.h"
#include "proto/vocabulary.h"

enum { NOTICE_DEPTH_MAX = 128 };

struct ends {
    struct connection *connection;
    GMutex lock;
    bool is_listening;
    GHashTable *types;
    GHashTable *counts; /* from a series' labels to its int64_t */
};

struct ends *ends_new(struct connection *connection)
{
    struct ends *ends = g_new(struct ends, 1);
    *ends = (struct ends){
        .connection = connection,
        .types = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    return ends;
}

void ends_free(struct ends *ends)
{
    if (!ends)
        return;
    g_hash_table_unref(ends->types);
    g_hash_table_unref(ends->counts);
    g_free(ends);
}

static const char *type_label(struct ends *ends, const char *type)
{
    if (g_hash_table_contains(ends->types, type))
        return type;
    if (g_hash_table_size(ends->types) == METRIC_TYPES_MAX)
        return "(other)";
    g_hash_table_add(ends->types, g_strdup(type));
    return type;
}

/* Any client can publish a notice, so only words of the contract become labels. */
static void count(struct ends *ends, struct sc_span notice, int by)
{
    SC_ARENA(arena);
    const char *type = sc_json_text(sc_json_member(notice, "type"), &arena);
    const char *status = sc_json_text(sc_json_member(notice, "status"), &arena);
    const char *reason = sc_json_text(sc_json_member(notice, "failure_reason"), &arena);
    if (!type || sc_name_fault(type) ||
        sc_word_value(&sc_run_statuses, status) < SC_RUN_COMPLETED ||
        (reason && sc_word_value(&sc_reasons, reason) < 0))
        return;
    g_mutex_lock(&ends->lock);
    const char *labels = sc_arena_printf(&arena, "type=\"%s\",status=\"%s\",failure_reason=\"%s\"",
                                         type_label(ends, type), status, reason ? reason : "");
    int64_t *total = g_hash_table_lookup(ends->counts, labels);
    if (!total) {
        total = g_new0(int64_t, 1);
        g_hash_table_insert(ends->counts, g_strdup(labels), total);
    }
    *total += by;
    g_mutex_unlock(&ends->lock);
}

static void on_notice(natsConnection *nats G_GNUC_UNUSED,
                      natsSubscription *subscription G_GNUC_UNUSED, natsMsg *message, void *ends)
{
    struct sc_span notice = sc_message_body(message);
    struct sc_error ignored;
    if (sc_json_validate(&notice, NOTICE_DEPTH_MAX, &ignored))
        count(ends, notice, 1);
    natsMsg_Destroy(message);
}

void ends_listen(struct ends *ends)
{
    g_mutex_lock(&ends->lock);
    if (!ends->is_listening)
        connection_subscribe(ends->connection, SC_FINISHED_PREFIX "*", on_notice, ends);
    ends->is_listening = true;
    g_mutex_unlock(&ends->lock);
}

void ends_expect(struct ends *ends, struct sc_span like)
{
    count(ends, like, 0);
}

void ends_write(struct ends *ends, const char *metric, struct sc_buffer *out)
{
    g_mutex_lock(&ends->lock);
    GHashTableIter series;
    g_hash_table_iter_init(&series, ends->counts);
    for (void *labels, *total; g_hash_table_iter_next(&series, &labels, &total);)
        sc_buffer_printf(out, "%s{%s} %" PRId64 "\n", metric, (char *)labels, *(int64_t *)total);
    g_mutex_unlock(&ends->lock);
}
