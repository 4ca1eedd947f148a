/* POST /api/SUBJECT: a request of the contract, and its answer, both passed on as they are. */
#include "proto/alerts.h"
#include "proto/reports.h"
#include "proto/schedules.h"
#include "proto/subjects.h"
#include "tools/dashboard/site.h"

/* What the pages use, and no more: the secret cannot define, start or remove anything. */
static const char *const allowed[] = {
    SC_SUBJECT_STATUS,
    SC_SUBJECT_STATS_QUERY,
    SC_SUBJECT_STATS_LABELS,
    SC_SUBJECT_WORKERS_LIST,
    SC_SUBJECT_REFUSED_LIST,
    SC_SUBJECT_DEFINITIONS_LIST,
    SC_SUBJECT_INSTANCES_LIST,
    SC_SUBJECT_INSTANCES_GET,
    SC_SUBJECT_INSTANCES_HISTORY,
    SC_SUBJECT_INSTANCES_WHY,
    SC_SUBJECT_INSTANCES_RETRY,
    SC_SUBJECT_INSTANCES_CANCEL,
    SC_SUBJECT_INSTANCES_SIGNAL,
    SC_SUBJECT_INSTANCES_RESOLVE,
    SC_REPORT_SUBJECT_DEFINITIONS_LIST,
    SC_REPORT_SUBJECT_DEFINITIONS_GET,
    SC_REPORT_SUBJECT_INSTANCES_LIST,
    SC_REPORT_SUBJECT_INSTANCES_GET,
    SC_REPORT_SUBJECT_RESULTS_GET,
    SC_REPORT_SUBJECT_RERUN,
    SC_REPORT_SUBJECT_CANCEL,
    SC_SUBJECT_JOBS_LIST,
    SC_SUBJECT_JOBS_GET,
    SC_SUBJECT_JOBS_HISTORY,
    SC_SUBJECT_JOBS_PAUSE,
    SC_SUBJECT_JOBS_RESUME,
    SC_ALERT_SUBJECT_RULES_LIST,
    SC_ALERT_SUBJECT_HISTORY,
    NULL,
};

bool serve_relay(struct site *site, struct exchange *exchange, struct sc_error *error)
{
    const char *subject = exchange->path + strlen(RELAY_PATH);
    if (!g_strv_contains(allowed, subject))
        return sc_fail(error, SC_CODE_NOT_FOUND, "the dashboard does not ask on that subject");
    SC_ARENA(arena);
    struct sc_span answer = site_ask(site, subject, exchange->body, &arena, error);
    if (answer.text)
        http_respond(exchange, 200, "application/json", answer);
    return answer.text != NULL;
}
