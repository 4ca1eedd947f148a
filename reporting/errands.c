#include "reporting/errands.h"

#include "proto/answer.h"
#include "proto/reports.h"
#include "proto/subjects.h"
#include "reporting/callers.h"
#include "reporting/deliver/deliveries.h"
#include "reporting/deliver/hold.h"
#include "reporting/jobs.h"
#include "reporting/runs.h"

#define DEFINE "define/"

static const char *const as_owner[] = {SC_HEADER_OWNER, SC_REPORT_OWNER, NULL};

/* An errand's key in the outbox is its prefix and what it is about. */
static const struct {
    const char *prefix;
    errand_listener *listener; /* NULL where any answer will do */
    const char *after;
    const char *const *headers;
} kinds[] = {
    [ERRAND_DEFINE_WORKFLOW] = {DEFINE, runs_hear_definition, NULL, NULL},
    [ERRAND_START] = {"start/", runs_hear_start, DEFINE SC_REPORT_WORKFLOW_TYPE, as_owner},
    [ERRAND_START_AGAIN] = {"start-again/", runs_hear_last_start, DEFINE SC_REPORT_WORKFLOW_TYPE,
                            as_owner},
    [ERRAND_CHECK_RUN] = {"check/", runs_hear_check, NULL, NULL},
    [ERRAND_CANCEL_RUN] = {"cancel/", NULL, NULL, NULL},
    [ERRAND_PULSE_CALLER] = {"pulse/", callers_hear_pulse, NULL, NULL},
    [ERRAND_CHECK_CALLER] = {"check-caller/", callers_hear_run, NULL, NULL},
    [ERRAND_TELL_CALLER] = {"tell/", callers_hear_answer, NULL, NULL},
    [ERRAND_KEEP_JOB] = {"job/", jobs_hear_answer, NULL, NULL},
    [ERRAND_ANNOUNCE] = {"announce/", deliveries_hear_answer, NULL, NULL},
    [ERRAND_CHECK_PAUSE] = {"pause/", hold_hear_status, NULL, NULL},
};

void errand_put(struct reporting *reporting, enum errand errand, const char *about,
                const char *subject, cJSON *body)
{
    errand_put_headed(reporting, errand, about, subject, kinds[errand].headers, body);
}

void errand_put_headed(struct reporting *reporting, enum errand errand, const char *about,
                       const char *subject, const char *const *headers, cJSON *body)
{
    g_autofree char *key = g_strconcat(kinds[errand].prefix, about, NULL);
    g_autofree char *text = sc_json_finish(body);
    outbox_put(reporting->outbox, (struct outbox_request){.key = key,
                                                          .after = kinds[errand].after,
                                                          .subject = subject,
                                                          .headers = headers,
                                                          .body = sc_span_of(text)});
}

void errand_withdraw(struct reporting *reporting, enum errand errand, const char *about)
{
    g_autofree char *key = g_strconcat(kinds[errand].prefix, about, NULL);
    outbox_withdraw(reporting->outbox, key);
}

void errands_forget(struct db *db, enum errand errand)
{
    outbox_forget(db, kinds[errand].prefix);
}

void errand_answered(void *context, const char *key, struct sc_span answer,
                     const struct sc_error *refusal)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (kinds[i].listener && g_str_has_prefix(key, kinds[i].prefix))
            kinds[i].listener(context, key + strlen(kinds[i].prefix), answer, refusal);
    }
}
