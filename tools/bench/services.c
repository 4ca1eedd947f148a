#include "tools/bench/services.h"

#include <math.h>

#include "proto/times.h"

struct service_model {
    const char *prefix;
    double median_ms;
    double fails, warns; /* the chance, for each command */
    const char *failure, *warning;
};

static const struct service_model models[] = {
    {"accounts.", 15, 0.002, 0, "that address is already registered", NULL},
    {"carrier.", 900, 0.02, 0.01, "the carrier's API answered 502", "the postcode was corrected"},
    {"depot.", 20000, 0.005, 0.02, "the shelf is empty", "a substitute was packed"},
    {"docs.", 350, 0.003, 0.005, "the template has no such field", "a font was missing"},
    {"ledger.", 25, 0.001, 0, "the period is closed", NULL},
    {"mail.", 120, 0.02, 0.01, "the relay refused the connection", "the mailbox is nearly full"},
    {"pay.", 450, 0.03, 0, "the gateway timed out", NULL},
    {"risk.", 80, 0.008, 0.02, "the score is above the limit", "flagged for a later review"},
    {"stock.", 30, 0.01, 0, "out of stock", NULL},
    {"warehouse.", 25000, 0.01, 0, "the query ran out of memory", NULL},
};

/* The last of each service's workers is the slow one. */
enum { WORKERS = 3 };

static const struct service_model *model_of(const char *subject)
{
    for (size_t i = 0; i < G_N_ELEMENTS(models); i++) {
        if (g_str_has_prefix(subject, models[i].prefix))
            return &models[i];
    }
    g_error("no synthetic service answers on %s", subject);
}

static const char *worker_name(const struct service_model *model, int worker)
{
    char name[32];
    g_snprintf(name, sizeof name, "%.*s-%d", (int)strlen(model->prefix) - 1, model->prefix,
               worker + 1);
    return g_intern_string(name);
}

/* Log-logistic, so that the 99th percentile is about five times the median. */
static int64_t duration_around(GRand *random, double median_ms)
{
    double share = g_rand_double_range(random, 0.0001, 0.9999);
    return (int64_t)(median_ms * pow(share / (1 - share), 0.35) * 1000) * 1000;
}

static bool chance(GRand *random, double probability)
{
    return g_rand_double(random) < probability;
}

static void suffer_incident(GRand *random, const char *subject, int64_t before_end_ns,
                            struct response *response)
{
    if (before_end_ns < 11 * SC_HOUR || before_end_ns >= 13 * SC_HOUR)
        return;
    if (before_end_ns < 12 * SC_HOUR && g_str_has_prefix(subject, "carrier."))
        *response = (struct response){{.kind = ANSWER_NO_RESPONDER}, SC_MILLISECOND};
    if (!g_str_has_prefix(subject, "pay.") || chance(random, 0.2))
        return;
    response->answer.kind = ANSWER_FAILED;
    response->answer.message = "the gateway answered 503";
    bool is_lost = chance(random, 0.3) || response->after_ns == NEVER;
    response->after_ns = is_lost ? NEVER : 8 * response->after_ns;
}

struct response services_respond(GRand *random, const char *subject, int64_t before_end_ns)
{
    const struct service_model *model = model_of(subject);
    int worker = g_rand_int_range(random, 0, WORKERS);
    double of_subject = 0.5 + (g_str_hash(subject) % 16) / 10.0;
    struct response response = {
        .answer = {.worker = worker_name(model, worker),
                   .result = SC_LITERAL("{\"ok\":true,\"reference\":\"synthetic\"}")},
        .after_ns = duration_around(random, model->median_ms * of_subject *
                                                (worker == WORKERS - 1 ? 1.8 : 1)),
    };
    struct answer *answer = &response.answer;
    if (chance(random, model->fails)) {
        answer->kind = ANSWER_FAILED;
        answer->message = model->failure;
    } else if (chance(random, model->warns)) {
        answer->kind = ANSWER_WARNED;
        answer->message = model->warning;
    } else if (chance(random, 0.0003)) {
        answer->kind = ANSWER_UNUSABLE;
        answer->reason = SC_REASON_INVALID_ANSWER;
        answer->message = "the reply's body: is not JSON";
    } else if (chance(random, 0.002)) {
        response.after_ns = NEVER;
    }
    suffer_incident(random, subject, before_end_ns, &response);
    return response;
}
