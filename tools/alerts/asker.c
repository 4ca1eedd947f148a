#include "tools/alerts/asker.h"

#include "tools/common/ask.h"
#include "tools/common/json.h"

enum { PATIENCE_MS = 5000 };

struct asker {
    natsConnection *nats;
    struct host *host;
    GHashTable *outcomes; /* by subject and body; by the subject alone for a silence */
    struct sc_arena arena;
};

struct outcome {
    struct sc_span answer;
    struct sc_error error;
};

struct asker *asker_new(struct service *service, struct host *host)
{
    struct asker *asker = g_new(struct asker, 1);
    *asker = (struct asker){
        .nats = service_nats(service),
        .host = host,
        .outcomes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    return asker;
}

void asker_free(struct asker *asker)
{
    g_hash_table_destroy(asker->outcomes);
    sc_arena_release(&asker->arena);
    g_free(asker);
}

/* Says whether there was a reply, or the broker forbade the request. */
static bool request(struct asker *asker, const char *subject, const char *body,
                    struct outcome *outcome)
{
    struct sc_span answer;
    struct sc_inbox prefix = sc_inbox_prefix(asker->host->nats_url, &asker->host->access);
    if (host_wait(asker->host, 0))
        return false;
    natsStatus status =
        ask_once(asker->nats, &prefix, (struct sc_question){subject, sc_span_of(body), NULL},
                 PATIENCE_MS, &asker->arena, &answer, &outcome->error);
    if (status != NATS_OK)
        return status == NATS_NOT_PERMITTED;
    if (sc_answer_check(&answer, &outcome->error))
        outcome->answer = answer;
    return true;
}

struct sc_span asker_ask(struct asker *asker, const char *role, const char *subject, cJSON *body,
                         struct sc_error *error)
{
    SC_ARENA(arena);
    const char *text = json_of(body, &arena).text;
    const char *question = sc_arena_printf(&arena, "%s %s", subject, text);
    struct outcome *outcome = g_hash_table_lookup(asker->outcomes, question);
    if (!outcome)
        outcome = g_hash_table_lookup(asker->outcomes, subject);
    if (!outcome) {
        outcome = g_new0(struct outcome, 1);
        bool replied = request(asker, subject, text, outcome);
        if (!replied)
            sc_error_set(&outcome->error, SC_CODE_UNAVAILABLE, "%s does not answer", role);
        g_hash_table_insert(asker->outcomes, g_strdup(replied ? question : subject), outcome);
    }
    if (!outcome->answer.text)
        *error = outcome->error;
    return outcome->answer;
}
